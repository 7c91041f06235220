"""The answers of the BDD engine, in one order of the variables and with one way of exploring."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial

from statecert.analysis.finite import Finite
from statecert.engines.base import Answer, Goal, Moment
from statecert.engines.bdd.bits import Bdd
from statecert.engines.bdd.clock import OutOfTimeError
from statecert.engines.bdd.ctl import Ctl
from statecert.engines.bdd.cycles import at_rest, cycling, fair_states
from statecert.engines.bdd.exploration import Exploration, UnboundedError
from statecert.engines.bdd.graph import Graph
from statecert.engines.bdd.layers import BreadthFirst, Effort, TooLongError
from statecert.engines.bdd.traps import Traps
from statecert.engines.bdd.walks import LONGEST_PATH, Walk
from statecert.lower.monitor import Monitor, recorder_of, rewritten
from statecert.lower.transition_system import Decision, Path
from statecert.model.build import all_of, substitute
from statecert.model.expr import Expr, Op, atoms_of, variables_of

NAME = "bdd"
_STEPS_FROM_ANYWHERE = 2  # most commands cannot repeat even from unreachable states, which are cheaper to ask


class Checker:
    """Fixpoints are taken inside the exploration's enclosure, and what they find is then shown to be reachable."""

    def __init__(self, finite: Finite, graph: Graph, exploration: Exploration) -> None:
        self._finite, self.graph, self.exploration = finite, graph, exploration
        self._takes_shortcuts, self._clock = graph.takes_shortcuts, graph.clock
        self._from_the_start = BreadthFirst(graph, graph.initial & graph.space.valid_inputs, graph.space.true)
        self.wants_paths = True

    @cached_property
    def _fair(self) -> Bdd:
        return fair_states(self.graph, self.exploration.enclosure())

    @cached_property
    def _traps(self) -> Traps:
        return Traps(self.graph, self.exploration)

    def walk(self, graph: Graph, start: Bdd | None = None) -> Walk:
        exploration = self.exploration
        region = exploration.found if exploration.is_exact else graph.space.true
        return Walk(graph, start or graph.initial, self._from_the_start, region)

    def shown(self, walk: Walk, extend: Callable[[], object]) -> Answer:
        """Something is known to exist, even if its path cannot be had."""
        self._clock.end_the_race()
        try:
            if not self.wants_paths or extend() is False:
                return Answer(True, NAME)
            return Answer(True, NAME, walk.path().mapped(self._finite.lift), is_shortest=walk.is_shortest)
        except TooLongError:
            return Answer(True, NAME, reason=f"it has more than {LONGEST_PATH:,} steps")
        except OutOfTimeError:
            return Answer(True, NAME, reason=self._clock.deadline.reason)

    def watched(self, monitors: Sequence[Monitor]) -> Graph:
        return self.graph.watched_by(rewritten(monitors, self._finite.rewrite))

    def options(self, graph: Graph, goal: Goal) -> list[tuple[int, Bdd]]:
        """For each command, when its step meets the goal."""
        condition, commands = self._finite.rewrite(goal.condition), graph.system.commands
        positions = dict.fromkeys((*(n for n, _ in graph.instances(condition)), *graph.mentioning(condition)))
        return [(position, graph.factor(commands[position].meets(condition)).function) for position in positions]

    def meeting(self, graph: Graph, goal: Goal) -> Bdd:
        """The configurations that meet the goal, or that have a step which does."""
        space = graph.space
        if goal.moment is not Moment.CONFIGURATION and goal.condition.op is Op.OR:
            return space.any_of(self.meeting(graph, Goal(each, goal.moment)) for each in goal.condition.args)
        if goal.moment is Moment.CONFIGURATION:
            found = graph.factor(self._finite.rewrite(goal.condition)).function
        else:
            found = space.any_of(when for _, when in self.options(graph, goal))
        return found.exists(space.cube(space.choices)) & space.valid_inputs

    def _at_start(self, goal: Goal) -> Bdd:
        graph = self.graph
        if goal.moment is not Moment.START_OR_STEP:
            return graph.space.false
        return (
            graph.factor(graph.system.start.meets(self._finite.rewrite(goal.condition))).function
            & graph.space.valid_inputs
        )

    def is_reachable(self, goal: Goal) -> Answer:
        self._clock.check()
        found = self._at_start(goal).satisfiable() or self.exploration.meets(self.meeting(self.graph, goal))
        return Answer(found, NAME)

    def reach(
        self, goal: Goal, watching: Sequence[Monitor], explores: bool = True, effort: Effort | None = None
    ) -> Answer:
        """Without exploring, a short path may still be found, one step at a time."""
        if (at_start := self._at_start(goal)).satisfiable():
            system, space = self.graph.system, self.graph.space
            values = space.values(space.pick(at_start), (each.term for each in (*system.inputs, *system.choices)))
            return Answer(True, NAME, Path(Decision(None, values), (), values).mapped(self._finite.lift))
        graph, exploration = self.watched(watching), self.exploration
        targets, has_clocks = self.meeting(graph, goal), any(each.clocks for each in watching)
        if explores and has_clocks and self._takes_shortcuts:  # it is far cheaper to add a clock to what is known
            with suppress(UnboundedError):
                exploration.enclosure()
        if explores and (
            (has_clocks and self._is_ruled_out_roughly(graph, watching, targets))
            or not (exploration.meets_watched(graph, targets) if watching else exploration.meets(targets))
        ):
            return Answer(False, NAME)
        walk = self.walk(graph)
        if not (explores or walk.go_straight_to(graph, targets, graph.overflows)):
            raise UnboundedError
        if self.wants_paths and self._finite.guessed and not exploration.is_complete:
            try:  # only a path that is found before any bound is passed is sure to be a shortest one
                if graph.start_overflows or not walk.go_straight_to(graph, targets, graph.overflows):
                    exploration.enclosure()
            except TooLongError:
                raise UnboundedError from None

        def extend() -> None:
            walk.go_to(graph, targets, graph.space.true, effort or (Effort.SHORT if watching else Effort.SHORTEST))
            if goal.moment is not Moment.CONFIGURATION:
                walk.end_with(self.options(graph, goal))

        return self.shown(walk, extend)

    def _is_ruled_out_roughly(self, graph: Graph, watching: Sequence[Monitor], targets: Bdd) -> bool:
        """A deadline's clock gets tied to every timer, so first those that the property is not near may do anything."""
        if not (self._takes_shortcuts and self.exploration.is_complete):
            return False
        read = {term.name for term in variables_of(*(each.constraint for each in watching))}
        near = {name for names in graph.system.affinities if read.intersection(names) for name in names}
        far = [term for term in graph.timers if term.name not in near]
        return bool(far) and not self.exploration.may_meet(graph, targets, graph.space.bits(far))

    def fair_run(self, watching: Sequence[Monitor]) -> Answer:
        graph, exploration = self.watched(watching), self.exploration
        space, restful, enclosure = graph.space, at_rest(graph), exploration.enclosure()
        reached = exploration.watched(graph, restful)
        can_rest = exploration.confirms(graph, reached & restful)
        lasting = space.encode(all_of(each.lasting for each in watching if self._takes_shortcuts))
        if not can_rest and not exploration.confirms(graph, fair := cycling(graph, reached & lasting)):
            return Answer(False, NAME)
        walk = self.walk(graph)

        def extend() -> None:
            if watching and watching[-1].always_settles:  # a finite run shows it, so make that part short
                walk.end_in(graph, fair_states(graph, enclosure & space.encode(watching[-1].settled)))
            elif can_rest:
                walk.come_to_rest(graph, enclosure)
            else:
                walk.end_in(graph, fair)

        return self.shown(walk, extend)

    def refute_ctl(self, formula: Expr) -> Answer:
        if self._is_plain_reachability(formula):
            goal = self.graph.space.encode(self._finite.rewrite(formula.args[0].args[0]))
            return Answer(not self.exploration.meets(goal & self._fair), NAME)
        recorder, memory = recorder_of(atoms_of(formula))
        graph, stated = self.watched([recorder] if memory else []), self._finite.rewritten(substitute(formula, memory))
        ctl = Ctl(graph, self.exploration.enclosure(), self._fair, None if memory else self._traps)
        failing = graph.initial & ~ctl.where(stated) & graph.space.valid_inputs
        if not failing.satisfiable():
            return Answer(False, NAME)
        walk = self.walk(graph, failing)
        return self.shown(walk, partial(ctl.explain, stated, False, walk))

    def _is_plain_reachability(self, formula: Expr) -> bool:
        """`EF p` from the only initial configuration needs no search of its own."""
        is_simple = formula.op is Op.SOME_RUN and formula.args[0].op is Op.FINALLY and not atoms_of(formula)
        is_simple = is_simple and not formula.args[0].args[0].is_temporal and not self._finite.system.inputs
        return is_simple and self._takes_shortcuts and self.graph.starts_in_one_state

    def _path_to(self, targets: Bdd) -> Answer:
        graph = self.graph
        if not self.exploration.meets(graph.states_of(targets)):
            return Answer(False, NAME)
        walk = self.walk(graph)
        return self.shown(walk, partial(walk.go_to, graph, targets, graph.space.true))

    def trap(self, condition: Expr, escape: Expr) -> Answer:
        graph = self.graph
        escaping = graph.states_of(self.meeting(graph, Goal(escape, Moment.STEP)))
        return self._path_to(self._traps.among(graph.space.encode(self._finite.rewrite(condition)), escaping))

    def livelock(self, command: int) -> Answer:
        graph = self.graph
        move, spinning = graph.relations[command].move, graph.space.valid_inputs
        # Bounds that are only a guess may leave out the very states that spin.
        covers_all_states = not self._finite.guessed or self.exploration.is_complete
        for _ in range(_STEPS_FROM_ANYWHERE if self._takes_shortcuts and covers_all_states else 0):
            spinning &= move.preimage(spinning, keeps_inputs=True)
        spinning &= self.exploration.enclosure() if spinning.satisfiable() else spinning
        while (narrower := spinning & move.preimage(spinning, keeps_inputs=True)) != spinning:
            self._clock.check()
            spinning = narrower
        if not (spinning.satisfiable() and self.exploration.meets(spinning)):
            return Answer(False, NAME)
        walk = self.walk(graph)
        return self.shown(walk, partial(walk.spin, graph, command, spinning))

    def dead_end(self) -> Answer:
        enclosure = self.exploration.enclosure()
        return self._path_to(enclosure & ~self.graph.preimage(self._fair, enclosure))

    def count(self) -> int:
        variables = self.graph.space.manager.num_vars()
        return self.exploration.enclosure().sat_count(variables) >> (variables - len(self.graph.state_bits))
