"""CTL over fair runs. A set here is one of configurations, so it may depend on the inputs."""

from collections.abc import Sequence

from statecert.engines.explicit.graph import Fair, Graph
from statecert.engines.explicit.kernels.terms import Term
from statecert.engines.explicit.sets import EVERYTHING, having, inside, join, meet, outside, where
from statecert.engines.explicit.space import Task
from statecert.engines.explicit.walks import Walk
from statecert.engines.formulas import existential
from statecert.model.expr import Expr, Op


class Ctl:
    def __init__(self, graph: Graph, fairness: Sequence[Expr], continued: Term) -> None:
        """`continued` holds the configurations that a fair run goes on from."""
        self._graph, self._space, self._fairness = graph, graph.space, fairness
        self._continued = continued
        self._sets: dict[Expr, Term] = {}
        self._staying: dict[Expr, Fair] = {}

    def where(self, formula: Expr) -> Task[Term]:
        if formula not in self._sets:
            self._sets[formula] = yield from self._compute(formula)
        return self._sets[formula]

    def _compute(self, formula: Expr) -> Task[Term]:
        op = formula.op
        if not formula.is_temporal:
            return where(self._space, formula)
        if op is Op.ALL_RUNS:
            return (yield from self.where(existential(formula)))
        along, sets = formula.args[0] if op is Op.SOME_RUN else formula, []
        for each in along.args:
            sets.append((yield from self.where(each)))
        match op:
            case Op.SOME_RUN:
                return (yield from self._on_some_run(along, sets))
            case Op.NOT:
                return outside(sets[0])
            case Op.AND | Op.OR:
                return meet(*sets) if op is Op.AND else join(*sets)
            case Op.IMPLIES:
                return join(outside(sets[0]), sets[1])
            case Op.EQ:
                sets.append(outside(sets[1]))
        return join(meet(sets[0], sets[1]), meet(outside(sets[0]), sets[2]))

    def _on_some_run(self, along: Expr, sets: list[Term]) -> Task[Term]:
        graph, last = self._graph, sets[-1]
        if along.op is Op.NEXT:
            return (yield from graph.leading_into((yield from graph.states(meet(last, self._continued)))))
        if along.op is Op.GLOBALLY:
            self._staying[along] = yield from graph.fair(self._fairness, last)
            states = self._staying[along].states
            found = meet(last, (yield from graph.leading_into(states)))
        else:
            before, goal = sets[0] if along.op is Op.UNTIL else EVERYTHING, meet(last, self._continued)
            states = yield from graph.reaching(goal, before)
            found = join(goal, meet(before, (yield from graph.leading_into(states))))
        return meet(inside(states), found) if found.reads_inputs else inside(states)

    def _claimed(self, formula: Expr, holds: bool) -> Term:
        return self._sets[formula] if holds else outside(self._sets[formula])

    def explain(self, formula: Expr, holds: bool, walk: Walk) -> Task[bool]:
        """Extends the walk to show that the formula has that truth value where it stands. False if no run can."""
        walk.narrowed(self._claimed(formula, holds))
        op, args = formula.op, formula.args
        if not formula.is_temporal:
            return True
        if op in (Op.NOT, Op.ALL_RUNS):
            return (
                yield from self.explain(
                    *((args[0], not holds) if op is Op.NOT else (existential(formula), holds)), walk
                )
            )
        if op is Op.SOME_RUN:
            return holds and (yield from self._show(args[0], walk))
        if op not in (Op.AND, Op.OR, Op.IMPLIES):
            return False
        claims = [(arg, holds != (op is Op.IMPLIES and position == 0)) for position, arg in enumerate(args)]
        true_here = [claim for claim in claims if walk.allows(self._claimed(*claim))]
        if (op is Op.AND) == holds:  # every operand is needed, and one run can show only one that is temporal
            true_here = [claim for claim in true_here if claim[0].is_temporal]
        before = walk.narrowed(EVERYTHING)
        for arg, truth in sorted(true_here, key=lambda claim: claim[0].is_temporal):
            if (yield from self.explain(arg, truth, walk)):
                return True
            walk.widen(before)
        return False

    def _show(self, along: Expr, walk: Walk) -> Task[bool]:
        last = self._sets[along.args[-1]]
        if along.op is Op.GLOBALLY:
            fair = self._staying[along]
            resting = meet(inside(fair.states), last, having(self._space.steps_where(walk.resting(self._fairness))))
            yield from walk.loop(fair, self._fairness, last, (yield from self._graph.first(resting)) is not None)
            return True
        if along.op is Op.NEXT:
            yield from walk.take(None, meet(last, self._continued))
        else:
            yield from walk.go_to(
                meet(last, self._continued), self._sets[along.args[0]] if along.op is Op.UNTIL else EVERYTHING
            )
        yield from self.explain(along.args[-1], True, walk)
        return True
