"""The four searches of the explicit engine as entrants. Nothing else of it is imported before a turn falls due."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from math import inf, log10
from typing import TYPE_CHECKING, Self
from weakref import WeakKeyDictionary

from statecert.analysis.finite import GUESSES, Finite, Infinite
from statecert.engines.base import Answer, Deadline, Engine
from statecert.engines.entrant import Entrant, Problem, Request, Turn
from statecert.engines.explicit.timers import lengths_of
from statecert.lower.transition_system import TransitionSystem
from statecert.model.expr import ZERO

if TYPE_CHECKING:
    from statecert.engines.explicit.engine import ExplicitEngine
    from statecert.engines.explicit.independence import Independence
    from statecert.engines.explicit.questions import Explored, Questions

# Turns fall due in the work of the floor. The engine's own unit is a thousandth of that.
_FIRST_DUE, _FIRST_DUE_IF_VAST = 200_000, 4_000_000
_HEAD_START = 600_000
_VAST = 8  # digits, in the combinations of states that the environment can drive machines into
_VAST_QUEUES = 150  # digits, in the payloads that the queues can hold. BDDs are then slow even to begin
_FIRST_TURN, _GROWTH = 30_000_000, 1.2
_WORK_FOR_THE_COUNT = 300_000_000
_CHEAP, _DEAR, _WORTHWHILE_GAIN = 0.2, 20, 1.5
_DELAY_FOR_A_TICK, _SHORT_STRIDE, _MANY_LAPS = 1_000, 5, 2_000
_EXPLORED: WeakKeyDictionary[Problem, dict[bool, Explored]] = WeakKeyDictionary()


def _has_the_steps_of(system: TransitionSystem, other: TransitionSystem) -> bool:
    def steps(each: TransitionSystem) -> object:
        commands = [
            (c.offered, c.guard, c.updates, c.facts, c.faults, c.ticks, c.stimulus)
            for c in (each.start, *each.commands)
        ]
        return each.state, each.inputs, each.choices, each.input_ranges, commands

    return steps(system) == steps(other)


class States(Entrant):
    """Every state, with its timers as numbers."""

    head_start = _HEAD_START
    leads_other_slices = True
    patience_for_a_count = 200_000
    has_zones = False

    def __init__(self, problem: Problem, like: Self | None) -> None:
        super().__init__(problem, like)
        self._lender = like.problem if like and problem.reductions else None
        self._engine: ExplicitEngine | None = None
        self._obstacle: str | None = None
        self._debt = 0.0  # the price of the turns that it has had since it last finished a question
        self._mentors: tuple[list[States], Entrant | None] = [], None

    def follow(self, others: Mapping[str, Entrant], name: str) -> None:
        self._mentors = [each for each in others.values() if isinstance(each, States)], others.get(name)

    @property
    def _handicap(self) -> float:
        """More data multiplies the states of each variant alike. So one that was dear without it stays so."""
        variants, own = self._mentors
        done = [each._work_to_explore for each in variants if each._engine and each._engine.explored.is_enclosed]
        return min(max(own._work_to_explore / min(done), 1), _DEAR) if done and isinstance(own, States) else 1

    @property
    def _work_to_explore(self) -> int:
        """So far, with or without the reduction."""
        explorations = self._engine.explored.explorations.values() if self._engine else ()
        return max((each.work for each in explorations), default=1) or 1

    def refusal(self) -> Answer | None:
        finite = self.problem.finite(GUESSES[0])
        if isinstance(finite, Infinite):
            self._obstacle = f"the explicit engine needs finite data, and {finite.culprit.name} cannot be made finite"
        return Answer(None, "explicit", reason=self._obstacle) if self._obstacle else None

    @cached_property
    def _finite(self) -> Finite:
        finite = self.problem.finite(GUESSES[-1])  # a wide guess costs only bits
        assert isinstance(finite, Finite)
        return finite

    def _explored(self) -> Explored:
        from statecert.engines.explicit.questions import Explored
        from statecert.engines.explicit.space import Space

        own, system = _EXPLORED.setdefault(self.problem, {}), self._finite.system
        if self.has_zones not in own:
            lent = _EXPLORED.get(self._lender, {}).get(self.has_zones) if self._lender else None
            is_same = lent and _has_the_steps_of(system, lent.space.system)
            is_first = not self._mentors[0]
            own[self.has_zones] = lent if lent and is_same else Explored(Space(system, self.has_zones), is_first)
        return own[self.has_zones]

    def _questions(self, explored: Explored) -> Questions:
        from statecert.engines.explicit.questions import Questions

        return Questions(self._finite, explored)

    @property
    def _is_timed(self) -> bool:
        return self.problem.system.commands[0].ticks is not ZERO

    def _applies(self) -> bool:
        return self._is_timed or not self.has_zones

    def is_worth_a_turn(self, request: Request) -> bool:
        if self._engine is None and not self.refusal() and self._applies():
            from statecert.engines.explicit.encoding import UnfitError
            from statecert.engines.explicit.engine import ExplicitEngine
            from statecert.engines.explicit.native.kernel import OutOfMemoryError

            try:
                explored = self._explored()
                self._engine = ExplicitEngine(self._questions(explored), explored, bool(self._finite.guessed))
            except UnfitError as refusal:
                self._obstacle = str(refusal)
            except (OSError, OutOfMemoryError) as problem:  # as where memory may not be made executable
                self._obstacle = f"the explicit engine cannot run here ({problem or 'no memory is left'})"
        if self._engine:
            self._engine.questions.wants_paths = request.wants_paths
        return self._engine is not None

    def _engine_in_use(self) -> Engine:
        assert self._engine
        return self._engine

    @cached_property
    def _first_due(self) -> float:
        system = self.problem.system
        driven = (each for each in system.commands[1:] if not each.stimulus.cause.is_internal)
        queued = {name for names in system.runs for name in names}
        waiting = (each for each in system.state if each.term.name in queued and each.term.sort.is_numeric)
        if sum(log10((each.high or 1) - (each.low or 0) + 1) for each in waiting) > _VAST_QUEUES:
            return -_HEAD_START
        sorts = {term: term.sort for each in driven for term in each.updates if term.name not in queued}
        digits = sum(log10(max(len(sort.literals) - 1, 2)) for sort in sorts.values() if not sort.is_numeric)
        return (_FIRST_DUE_IF_VAST if digits > _VAST else _FIRST_DUE) + self._stride * _DELAY_FOR_A_TICK

    @cached_property
    def _stride(self) -> int:
        """The ticks of the shortest timer, if they are counted down. Zones would take that many at once."""
        system = self.problem.system
        return min(lengths_of(system), default=0) if self._is_timed and not self.has_zones else 0

    @cached_property
    def _laps(self) -> float:
        """How often the shortest timer can expire while the longest runs. BDDs can leap over that."""
        lengths = lengths_of(self.problem.system) if self._is_timed else set()
        return max(lengths, default=1) / min(lengths, default=1)

    @staticmethod
    def _dearness(engine: ExplicitEngine) -> float:
        return max(engine.questions.branching / 2.5, 1) ** 4

    def _least_price(self, explored: Explored) -> float:
        """Of its work, in that of the floor."""
        return _CHEAP * (min((explored.gain or 1) ** 2, _DEAR) if explored.is_reducing else 1)

    def turns(self, request: Request) -> Iterator[Turn]:
        """They get dearer as the search branches more, since it is then less likely to end."""
        self._debt, work = self._debt if self._engine and self._engine.is_paused else 0, float(_FIRST_TURN)
        while True:
            before = self._engine.work if self._engine else 0
            yield Turn(self._engine_in_use, self._first_due + self._debt, work)
            if not (self._engine and self._engine.is_paused):
                return
            price = self._least_price(self._engine.explored) * self._dearness(self._engine)
            price *= min(max(self._stride / _SHORT_STRIDE, 1), _DEAR)
            price *= max(self._laps / _MANY_LAPS, 1) if self._engine.questions.counts_laps else 1
            self._debt += (self._engine.work - before) / 1000 * min(price * self._handicap, 10)
            work *= _GROWTH

    def count(self, request: Request, deadline: Deadline, was_overtaken: bool) -> int | None:
        if was_overtaken and type(self) is States and self.is_worth_a_turn(request) and self._engine:
            return self._engine.count(deadline.first(deadline.left, _WORK_FOR_THE_COUNT / self._dearness(self._engine)))
        return None

    @property
    def knows_all_states(self) -> bool:
        return bool(self._engine and self._engine.explored.is_complete)


class Zones(States):
    """States with zones for their timers."""

    has_zones = True


class Reduction(States):
    """Only some of the orders in which machines can take their internal steps."""

    def _least_price(self, explored: Explored) -> float:
        return _CHEAP * (_DEAR if (explored.gain or inf) < _WORTHWHILE_GAIN else 1)

    def turns(self, request: Request) -> Iterator[Turn]:
        for turn in super().turns(request):
            yield turn
            if self._engine:
                self._engine.explored.is_reducing = self._engine.is_paused

    @cached_property
    def _independence(self) -> Independence:
        from statecert.engines.explicit.independence import Independence

        return Independence(self._finite.system)

    def _applies(self) -> bool:
        machines = {machine for each in self.problem.system.commands for machine in each.stimulus.machines}
        if not (self.problem.reductions and len(machines) > 1 and super()._applies()):
            return False
        return bool(self._independence.allowed(frozenset(), self.has_zones))

    def _questions(self, explored: Explored) -> Questions:
        from statecert.engines.explicit.reduction import ReducedQuestions

        return ReducedQuestions(self._finite, explored, self._independence)


class ReducedZones(Reduction):
    has_zones = True
