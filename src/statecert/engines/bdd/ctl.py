"""CTL over fair runs. A set here is one of configurations, so it may depend on the inputs."""

from statecert.engines.bdd.bits import Bdd
from statecert.engines.bdd.closure import backward
from statecert.engines.bdd.cycles import fair_states
from statecert.engines.bdd.graph import Graph
from statecert.engines.bdd.traps import Traps
from statecert.engines.bdd.walks import Walk
from statecert.engines.formulas import existential
from statecert.model.expr import TRUE, Expr, Op


class Ctl:
    def __init__(self, graph: Graph, reachable: Bdd, fair: Bdd, traps: Traps | None) -> None:
        """`traps` is that of this very graph, if it has one."""
        self._graph, self._reachable, self._fair, self._traps = graph, reachable, fair, traps
        self._continued = graph.preimage(fair, reachable)
        self._sets: dict[Expr, Bdd] = {}
        self._staying: dict[Expr, Bdd] = {}

    def where(self, formula: Expr) -> Bdd:
        if formula not in self._sets:
            self._sets[formula] = self._compute(formula) & self._reachable
        return self._sets[formula]

    def _compute(self, formula: Expr) -> Bdd:
        graph, op = self._graph, formula.op
        if not formula.is_temporal:
            return graph.space.encode(formula)
        if op is Op.ALL_RUNS:
            return self.where(existential(formula))
        if op is Op.SOME_RUN:
            return self._on_some_run(formula.args[0])
        sets = [self.where(arg) for arg in formula.args]
        match op:
            case Op.NOT:
                return ~sets[0]
            case Op.AND | Op.OR:
                return graph.space.all_of(sets) if op is Op.AND else graph.space.any_of(sets)
            case Op.IMPLIES:
                return sets[0].imp(sets[1])
            case Op.EQ:
                return sets[0].equiv(sets[1])
        return sets[0].ite(sets[1], sets[2])

    def _confined(self, condition: Expr) -> tuple[Graph, Bdd]:
        """The graph and the states of the runs along which the condition holds."""
        graph, allowed = self._graph, self.where(condition)
        states, valid = graph.states_of(allowed), graph.space.valid_inputs
        return graph if states & valid == allowed & valid else graph.where(allowed), states

    def _on_some_run(self, along: Expr) -> Bdd:
        graph, last = self._graph, self.where(along.args[-1])
        if along.op is Op.GLOBALLY:
            self._staying[along] = fair_states(*self._confined(along.args[0]))
            return graph.preimage(self._staying[along], last)
        goal = last & self._continued
        if along.op is Op.NEXT:
            return graph.preimage(graph.states_of(goal), self._reachable)
        before = along.args[0] if along.op is Op.UNTIL else TRUE
        if before is TRUE and self._traps:
            leading = self._reachable & ~self._traps.among(self._reachable, graph.states_of(goal))
        else:
            confined, states = self._confined(before)
            leading = backward(confined, graph.states_of(goal), states)
        return goal | graph.preimage(leading, self.where(before))

    def explain(self, formula: Expr, holds: bool, walk: Walk) -> bool:
        """Extends the walk to show that the formula has that truth value where it stands. False if no run can."""
        walk.here &= self.where(formula) if holds else ~self.where(formula)
        op, args = formula.op, formula.args
        if not formula.is_temporal:
            return True
        if op is Op.NOT:
            return self.explain(args[0], not holds, walk)
        if op is Op.ALL_RUNS:
            return self.explain(existential(formula), holds, walk)
        if op is Op.SOME_RUN:
            return holds and self._show(args[0], walk)
        claims = [(arg, holds != (op is Op.IMPLIES and position == 0)) for position, arg in enumerate(args)]
        true_here = [
            (arg, truth)
            for arg, truth in claims
            if (walk.here & (self.where(arg) if truth else ~self.where(arg))).satisfiable()
        ]
        if op not in (Op.AND, Op.OR, Op.IMPLIES):
            return False
        if (op is Op.AND) == holds:  # every operand is needed, and one run can show only one that is temporal
            true_here = [claim for claim in true_here if claim[0].is_temporal]
        here = walk.here
        for arg, truth in sorted(true_here, key=lambda claim: claim[0].is_temporal):
            walk.here = here
            if self.explain(arg, truth, walk):
                return True
        walk.here = here
        return False

    def _show(self, along: Expr, walk: Walk) -> bool:
        graph, goal = self._graph, self.where(along.args[-1]) & self._continued
        if along.op is Op.GLOBALLY:
            walk.loop(self._confined(along.args[0])[0], self._staying[along])
            return True
        if along.op is Op.NEXT:
            walk.take_any(graph, goal)
        else:
            confined, states = self._confined(along.args[0] if along.op is Op.UNTIL else TRUE)
            walk.go_to(confined, goal, states)
        self.explain(along.args[-1], True, walk)
        return True
