"""The questions that a search with partial-order reduction can answer. docs/engines.md argues each."""

from collections.abc import Sequence
from dataclasses import replace

from statecert.analysis.finite import Finite
from statecert.engines.base import Answer, Goal, Moment
from statecert.engines.explicit.encoding import UnfitError
from statecert.engines.explicit.exploration import Exploration, Limits, UnboundedError, ZoneExploration
from statecert.engines.explicit.graph import first_entry
from statecert.engines.explicit.independence import Independence
from statecert.engines.explicit.kernels.flooding import Flood
from statecert.engines.explicit.kernels.tapes import AmpleSet
from statecert.engines.explicit.livelocks import Spin
from statecert.engines.explicit.native.kernel import OutOfMemoryError, TooWideError
from statecert.engines.explicit.questions import NAME, Explored, Questions
from statecert.engines.explicit.sets import having, inside, outside
from statecert.engines.explicit.space import Gate, Space, Task
from statecert.lower.monitor import Monitor
from statecert.model.build import and_, any_of, eq, not_
from statecert.model.expr import TRUE, Expr, Fact, Op, atom, variables_of

_WORK_FOR_A_SHORTER_PATH = 1_000_000_000
_UNFIT = "partial-order reduction does not keep the answer to this question"


class ReducedQuestions(Questions):
    def __init__(self, finite: Finite, explored: Explored, independence: Independence) -> None:
        super().__init__(finite, explored)
        self._independence, self._unreduced = independence, Questions(finite, explored)
        self._has_zones = self._space.encoding.has_zones

    def _allowed(self, visible: frozenset[int]) -> frozenset[int]:
        """A search over zones cannot tell when it closes a cycle, so its ample sets must be unable to."""
        return self._independence.allowed(visible, is_static=self._has_zones)

    def _gate(self, allowed: frozenset[int]) -> Gate:
        space, first, numbers = self._space, None, dict[int, int]()
        if not allowed:
            raise UnfitError(_UNFIT)
        for number, each in reversed(list(enumerate(self._independence.candidates(allowed), 1))):
            first = AmpleSet(number=number, ready=space.test(each.ready).first, following=first)
            first.veto, first.steps = (
                space.test(each.veto).first,
                space.steps_where(dict.fromkeys(each.commands, TRUE)).first,
            )
            numbers |= dict.fromkeys(each.commands, number)
        return Gate(first, numbers)

    def _reduced(self, visible: frozenset[int] = frozenset(), aim: Expr = TRUE) -> Task[Exploration]:
        """One in which a step of a visible command never stands for others."""
        allowed = self._allowed(visible)

        def explore(space: Space, limits: Limits) -> Exploration:
            gate = self._gate(allowed)
            return (
                ZoneExploration(space.gated(gate), limits)
                if self._has_zones
                else Exploration(space, limits, gate.first)
            )

        yield from self._space.prepare()
        if allowed not in self._explored.explorations:
            self._explored.keep_only(None, self._allowed(frozenset()))
        return self._working_on(self._explored.exploration(allowed, explore, aim))

    def _whole(self, aim: Expr = TRUE) -> Task[Exploration]:
        return self._reduced()

    def _visible_to(self, goal: Goal) -> frozenset[int]:
        condition, independence = goal.condition, self._independence
        writers = independence.writers_of(read := variables_of(condition))
        if goal.moment is Moment.CONFIGURATION:
            return frozenset() if independence.are_of_one_machine(writers) else writers
        parts = condition.args if condition.op is Op.OR else (condition,)
        filling = (each.name for each in parts if each.op is Op.ATOM and each.value[0] is Fact.QUEUE_FULL)
        return writers.union(self._space.instances(condition) if read else (), *map(independence.of_machine, filling))

    def _watched(self, monitors: Sequence[Monitor], goal: Goal | None = None) -> Task[Exploration]:
        space, system = self._watched_space(monitors, self._space), self._space.system
        read = variables_of(*(each.constraint for each in space.monitors))
        reads_inputs = any(each.term in read for each in system.inputs)
        if system.commands[0].faults or reads_inputs or not all(each.ignores_repeats for each in monitors):
            raise UnfitError(_UNFIT)
        visible = self._independence.writers_of(read)
        if self._has_zones:
            space = self._watched_space(monitors, self._space.gated(self._gate(self._allowed(visible))))
            yield from space.prepare()
            return self._working_on(ZoneExploration(self._hopeful(space, goal), {}))
        if not space.monitors_read_only_the_state:
            raise UnfitError(_UNFIT)
        unwatched = (yield from (yield from self._reduced(visible)).graph()).listing
        assert isinstance(unwatched, Flood)
        return self._working_on(Exploration(space, {}, unwatched=unwatched))

    def _showing(self, goal: Goal, monitors: Sequence[Monitor], may_prune: bool = False) -> Task[Exploration]:
        if not monitors:
            return self._reduced(self._visible_to(goal), goal.condition if may_prune else TRUE)
        if len(monitors) > 1 or not monitors[0].always_settles or goal.condition is not monitors[0].settled:
            raise UnfitError(_UNFIT)
        return self._watched(monitors, goal)

    def _is_reachable(self, goal: Goal) -> Task[bool]:
        known = self._explored.explorations.get(self._allowed(frozenset()))
        if known and self._visible_to(goal):
            term, listing = self._meeting(self._space, goal), known.listing
            if (yield from first_entry(self._space, listing, term, listing.count)) is not None:
                return True
        return (yield from super()._is_reachable(goal))

    def _or_shorter(self, answer: Answer, unreduced: Task[Answer]) -> Task[Answer]:
        """The reduction puts steps first that a short path would not take."""
        meter, self._unreduced.wants_paths = self._space.meter, True
        if answer.path is None:
            return answer
        self.so_far, spent = replace(answer, is_shortest=False), 0
        try:
            while spent < _WORK_FOR_A_SHORTER_PATH:
                before = meter.work
                next(unreduced)
                spent += meter.work - before
                yield
        except StopIteration as end:
            return end.value if end.value.path else self.so_far
        except (OutOfMemoryError, TooWideError, UnboundedError):
            self._explored.drop_what_is_broken()
        return self.so_far

    def reach(self, goal: Goal, watching: Sequence[Monitor]) -> Task[Answer]:
        return (
            yield from self._or_shorter(
                (yield from super().reach(goal, watching)), self._unreduced.reach(goal, watching)
            )
        )

    def fair_run(self, watching: Sequence[Monitor]) -> Task[Answer]:
        """The reduction keeps little of the fairness of a run, so "no" must hold without the rest."""
        exploration = yield from self._watched(watching)
        graph, space = (yield from exploration.graph()), exploration.space
        kept = [each for each in self._fairness if each is atom(Fact.TIME_PASSES)]
        accepting = yield from graph.fair([*(each for monitor in space.monitors for each in monitor.fairness), *kept])
        if (yield from first_entry(space, exploration.listing, inside(accepting.states), exploration.roots)) is None:
            return Answer(False, NAME)
        answer = yield from self._fair_run(exploration)
        if not answer.exists:
            raise UnfitError(_UNFIT)
        if watching and watching[-1].always_settles:
            return (yield from self._or_shorter(answer, self._unreduced.fair_run(watching)))
        return answer

    def refute_ctl(self, formula: Expr) -> Task[Answer]:
        raise UnfitError(_UNFIT)

    def _trap(self, exploration: Exploration, condition: Expr, escape: Expr) -> Task[Answer]:
        """A trap is kept if no step leads out of it: then all that follows a trapped state is trapped too."""
        space, read, leaving = self._space, variables_of(condition), {}
        for position, command in enumerate(space.system.commands):
            changes = any_of(not_(eq(term, command.updates[term])) for term in read if term in command.updates)
            leaving[position] = and_(not_(space.instance(escape, command)), changes)
        graph = yield from exploration.graph()
        if variables_of(escape) or (yield from graph.first(having(space.steps_where(leaving)))) is not None:
            raise UnfitError(_UNFIT)
        return (yield from super()._trap(exploration, condition, escape))

    def dead_end(self) -> Task[Answer]:
        """Every state leads to one that is kept. So if those all have a fair run, all have."""
        graph = yield from (yield from self._reduced()).graph()
        fair = yield from self._fair_states(graph)
        if self._space.system.commands[0].faults or (yield from graph.first(outside(inside(fair.states)))) is not None:
            raise UnfitError(_UNFIT)
        return Answer(False, NAME)

    def _spinning(self, exploration: Exploration, spin: Spin, command: int) -> Task[Answer]:
        if self._has_zones:  # its steps may not be among those that are kept
            raise UnfitError(_UNFIT)
        return super()._spinning(exploration, spin, command)

    def count(self) -> Task[int | None]:
        raise UnfitError(_UNFIT)
