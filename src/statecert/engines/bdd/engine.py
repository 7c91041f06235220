"""The symbolic engine. It decides every question about a system that can be made finite."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TypeVar

from oxidd.util import DDMemoryError

from statecert.analysis.finite import Finite
from statecert.engines.base import Answer, Deadline, Goal, Induction, Moment
from statecert.engines.bdd.bits import Bdd
from statecert.engines.bdd.clock import Clock, OutOfTimeError
from statecert.engines.bdd.conditions import condition_of
from statecert.engines.bdd.ctl import Ctl
from statecert.engines.bdd.cycles import at_rest, cycling, fair_states
from statecert.engines.bdd.exploration import Exploration, UnboundedError
from statecert.engines.bdd.graph import Graph
from statecert.engines.bdd.layers import TooLongError
from statecert.engines.bdd.space import MOST_NODES, Space
from statecert.engines.bdd.traps import Traps
from statecert.engines.bdd.walks import LONGEST_PATH, Walk
from statecert.lower.monitor import Monitor, recorder_of
from statecert.lower.transition_system import Decision, Path
from statecert.model.build import all_of, substitute
from statecert.model.expr import Expr, Op, atoms_of, node, variables_of

NAME = "bdd"
_FEW_GOALS = 4
_STEPS_FROM_ANYWHERE = 2  # most commands cannot repeat even from unreachable states, which are cheaper to ask
T = TypeVar("T")


class BddEngine:
    def __init__(
        self, finite: Finite, observed: Iterable[Expr], takes_shortcuts: bool, like: "BddEngine | None"
    ) -> None:
        """`like` is the engine of a system that differs a little, and lends what they have in common."""
        self._finite, self._takes_shortcuts, self._like = finite, takes_shortcuts, like
        self._clock: Clock = like._clock if like else Clock()
        self.rival: Callable[[], None] | None = None  # gets turns while the states are being explored
        self.has_given_up = False  # exploring ran out of time or memory once, and would again
        self.wants_paths = True
        self._observed = [self._rewritten(each) for each in observed]

    def _rewritten(self, formula: Expr) -> Expr:
        if not formula.is_temporal:
            return self._finite.rewrite(formula)
        return node(formula.op, *map(self._rewritten, formula.args), value=formula.value)

    @cached_property
    def graph(self) -> Graph:
        system, lender = self._finite.system, self._like
        if lender and lender.has_graph and lender.graph.space.can_hold(system):
            self._clock.watch(lender.graph.space.manager)
            return Graph(system, lender.graph.space, self._takes_shortcuts, lender.graph)
        return Graph(system, Space(system, self._observed, self._clock), self._takes_shortcuts, None)

    @cached_property
    def _exploration(self) -> Exploration:
        graph, lender = self.graph, self._like
        if lender and lender.has_explored_all and lender.graph.has_the_steps_of(graph):
            return lender._exploration
        return Exploration(graph, bool(self._finite.guessed))

    @property
    def has_graph(self) -> bool:
        return "graph" in vars(self)

    @property
    def has_explored_all(self) -> bool:
        return self.has_graph and self._exploration.is_complete

    @property
    def has_overflowed(self) -> bool:
        return self.has_graph and self._exploration.overflows

    @property
    def reachable(self) -> Bdd:
        return self._exploration.everything()

    @cached_property
    def _fair(self) -> Bdd:
        return fair_states(self.graph, self.reachable)

    def induction_for(self, goal: Goal) -> Induction:
        """The reachable states as the invariant, for a goal that has been found not to be among them."""
        rewritten = Goal(self._finite.rewrite(goal.condition), goal.moment)
        return Induction(
            self._finite.system, rewritten, condition_of(self.reachable, self.graph.space, self._finite.system)
        )

    def _attempt(self, deadline: Deadline, work: Callable[[], T], give_up: Callable[[Answer], T]) -> T:
        self._clock.start(deadline, self.rival, self.graph.space.manager if self.has_graph else None)
        try:
            try:
                return work()
            except DDMemoryError:
                if self.has_graph:
                    self.graph.space.manager.gc()
                return work()
        except DDMemoryError:
            reason = f"the limit of {MOST_NODES:,} BDD nodes was reached"
        except OutOfTimeError:
            reason = deadline.reason
        except TooLongError:
            reason = f"no run of up to {LONGEST_PATH:,} steps shows it"
        except UnboundedError:
            reason = "the data has no bound that could be found"
        self.has_given_up = not (self.has_explored_all or self.has_overflowed)
        return give_up(Answer(None, NAME, reason=reason))

    def _answer(self, deadline: Deadline, work: Callable[[], Answer]) -> Answer:
        return self._attempt(deadline, work, lambda answer: answer)

    def _shown(self, walk: Walk, extend: Callable[[], object]) -> Answer:
        """Something is known to exist, even if its path cannot be had."""
        try:
            if not self.wants_paths or extend() is False:
                return Answer(True, NAME)
            return Answer(True, NAME, walk.path().mapped(self._finite.lift))
        except TooLongError:
            return Answer(True, NAME, reason=f"it has more than {LONGEST_PATH:,} steps")
        except OutOfTimeError:
            return Answer(True, NAME, reason=self._clock.deadline.reason)

    def _watched(self, monitors: Sequence[Monitor]) -> Graph:
        rewrite = self._finite.rewrite
        return self.graph.watched_by(
            [
                replace(each, constraint=rewrite(each.constraint), fairness=tuple(map(rewrite, each.fairness)))
                for each in monitors
            ]
        )

    def _options(self, graph: Graph, goal: Goal) -> list[tuple[int, Bdd]]:
        """For each command, when its step meets the goal."""
        condition, commands = self._finite.rewrite(goal.condition), graph.system.commands
        positions = dict.fromkeys((*(n for n, _ in graph.instances(condition)), *graph.mentioning(condition)))
        return [(position, graph.factor(commands[position].meets(condition)).function) for position in positions]

    def _meeting(self, graph: Graph, goal: Goal) -> Bdd:
        """The configurations that meet the goal, or that have a step which does."""
        space = graph.space
        if goal.moment is not Moment.CONFIGURATION and goal.condition.op is Op.OR:
            return space.any_of(self._meeting(graph, Goal(each, goal.moment)) for each in goal.condition.args)
        if goal.moment is Moment.CONFIGURATION:
            found = graph.factor(self._finite.rewrite(goal.condition)).function
        else:
            found = space.any_of(when for _, when in self._options(graph, goal))
        return found.exists(space.cube(space.choices)) & space.valid_inputs

    def _at_start(self, goal: Goal) -> Bdd:
        graph = self.graph
        if goal.moment is not Moment.START_OR_STEP:
            return graph.space.false
        return (
            graph.factor(graph.system.start.meets(self._finite.rewrite(goal.condition))).function
            & graph.space.valid_inputs
        )

    def explores_all(self, deadline: Deadline) -> bool:
        self._attempt(deadline, lambda: self.reachable, lambda _: None)
        return self.has_explored_all

    def survey(self, goals: Sequence[Goal], deadline: Deadline) -> list[Answer]:
        def is_reachable(goal: Goal) -> Answer:
            self._clock.check()
            found = self._at_start(goal).satisfiable() or self._exploration.meets(self._meeting(self.graph, goal))
            return Answer(found, NAME)

        if len(goals) > _FEW_GOALS:  # one search is cheaper than resuming it for each
            self.explores_all(deadline)
        return [self._answer(deadline, partial(is_reachable, goal)) for goal in goals]

    def reach(self, goal: Goal, watching: Sequence[Monitor], deadline: Deadline) -> Answer:
        return self._answer(deadline, partial(self._reach, goal, watching))

    def _reach(self, goal: Goal, watching: Sequence[Monitor]) -> Answer:
        if (at_start := self._at_start(goal)).satisfiable():
            system, space = self.graph.system, self.graph.space
            values = space.values(space.pick(at_start), (each.term for each in (*system.inputs, *system.choices)))
            return Answer(True, NAME, Path(Decision(None, values), (), values).mapped(self._finite.lift))
        graph, exploration = self._watched(watching), self._exploration
        targets, everywhere, walk = self._meeting(graph, goal), graph.space.true, Walk(graph, graph.initial)
        if self.has_given_up:  # a short path may still be found, one step at a time
            if not walk.go_to(graph, targets, everywhere, True, graph.overflows):
                raise UnboundedError
        elif self._is_ruled_out_roughly(graph, watching, targets) or not (
            exploration.meets_watched(graph, targets) if watching else exploration.meets(targets)
        ):
            return Answer(False, NAME)
        if self.wants_paths and self._finite.guessed and not exploration.is_complete:
            try:  # only a path that is found before any bound is passed is sure to be a shortest one
                if graph.start_overflows or not walk.go_to(graph, targets, everywhere, True, graph.overflows):
                    exploration.everything()
            except TooLongError:
                raise UnboundedError from None

        def extend() -> None:
            walk.go_to(graph, targets, everywhere, must_be_shortest=True)
            if goal.moment is not Moment.CONFIGURATION:
                walk.end_with(self._options(graph, goal))

        return self._shown(walk, extend)

    def _is_ruled_out_roughly(self, graph: Graph, watching: Sequence[Monitor], targets: Bdd) -> bool:
        """A deadline's clock gets tied to every timer, so first those that the property is not near may do anything."""
        if not (self._takes_shortcuts and any(each.clocks for each in watching) and self.has_explored_all):
            return False
        read = {term.name for term in variables_of(*(each.constraint for each in watching))}
        near = {name for names in graph.system.affinities if read.intersection(names) for name in names}
        far = [term for term in graph.timers if term.name not in near]
        return bool(far) and not self._exploration.may_meet(graph, targets, graph.space.bits(far))

    def fair_run(self, watching: Sequence[Monitor], deadline: Deadline) -> Answer:
        def find() -> Answer:
            graph, reachable = self._watched(watching), self.reachable
            space, restful = graph.space, at_rest(graph)
            reached = self._exploration.watched(graph, restful)
            can_rest = (reached & restful).satisfiable()
            lasting = space.encode(all_of(each.lasting for each in watching if self._takes_shortcuts))
            if not can_rest and not (fair := cycling(graph, reached & lasting)).satisfiable():
                return Answer(False, NAME)
            walk = Walk(graph, graph.initial)

            def extend() -> None:
                if watching and watching[-1].always_settles:  # a finite run shows it, so make that part short
                    walk.end_in(graph, fair_states(graph, reachable & space.encode(watching[-1].settled)))
                elif can_rest:
                    walk.come_to_rest(graph, reachable)
                else:
                    walk.end_in(graph, fair)

            return self._shown(walk, extend)

        return self._answer(deadline, find)

    def refute_ctl(self, formula: Expr, deadline: Deadline) -> Answer:
        def find() -> Answer:
            if self._is_plain_reachability(formula):
                goal = self.graph.space.encode(self._finite.rewrite(formula.args[0].args[0]))
                return Answer(not (goal & self._fair).satisfiable(), NAME)
            recorder, memory = recorder_of(atoms_of(formula))
            graph = self._watched([recorder] if memory else [])
            ctl, stated = Ctl(graph, self.reachable, self._fair), self._rewritten(substitute(formula, memory))
            failing = graph.initial & ~ctl.where(stated) & graph.space.valid_inputs
            if not failing.satisfiable():
                return Answer(False, NAME)
            walk = Walk(graph, failing)
            return self._shown(walk, partial(ctl.explain, stated, False, walk))

        return self._answer(deadline, find)

    def _is_plain_reachability(self, formula: Expr) -> bool:
        """`EF p` from the only initial configuration needs no search of its own."""
        is_simple = formula.op is Op.SOME_RUN and formula.args[0].op is Op.FINALLY and not atoms_of(formula)
        is_simple = is_simple and not formula.args[0].args[0].is_temporal and not self._finite.system.inputs
        return is_simple and self._takes_shortcuts and self.graph.starts_in_one_state

    def _path_to(self, targets: Bdd) -> Answer:
        graph = self.graph
        if not (targets & self.reachable & graph.space.valid_inputs).satisfiable():
            return Answer(False, NAME)
        walk = Walk(graph, graph.initial)
        return self._shown(walk, partial(walk.go_to, graph, targets, graph.space.true))

    @cached_property
    def _traps(self) -> Traps:
        return Traps(self.graph, self.reachable)

    def trap(self, condition: Expr, escape: Expr, deadline: Deadline) -> Answer:
        def find() -> Answer:
            graph = self.graph
            escaping = graph.states_of(self._meeting(graph, Goal(escape, Moment.STEP)))
            return self._path_to(self._traps.among(graph.space.encode(self._finite.rewrite(condition)), escaping))

        return self._answer(deadline, find)

    def livelock(self, command: int, deadline: Deadline) -> Answer:
        def find() -> Answer:
            graph = self.graph
            move, spinning = graph.relations[command].move, graph.space.valid_inputs
            # Bounds that are only a guess may leave out the very states that spin.
            covers_all_states = not self._finite.guessed or self.has_explored_all
            for _ in range(_STEPS_FROM_ANYWHERE if self._takes_shortcuts and covers_all_states else 0):
                spinning &= move.preimage(spinning, keeps_inputs=True)
            spinning &= self.reachable if spinning.satisfiable() else spinning
            while (narrower := spinning & move.preimage(spinning, keeps_inputs=True)) != spinning:
                self._clock.check()
                spinning = narrower
            if not spinning.satisfiable():
                return Answer(False, NAME)
            walk = Walk(graph, graph.initial)
            return self._shown(walk, partial(walk.spin, graph, command, spinning))

        return self._answer(deadline, find)

    def dead_end(self, deadline: Deadline) -> Answer:
        return self._answer(deadline, lambda: self._path_to(~self.graph.preimage(self._fair, keeps_inputs=True)))

    def count(self, deadline: Deadline) -> int | None:
        def count() -> int | None:
            variables = self.graph.space.manager.num_vars()
            return self.reachable.sat_count(variables) >> (variables - len(self.graph.state_bits))

        return None if self._finite.merges_configurations else self._attempt(deadline, count, lambda _: None)
