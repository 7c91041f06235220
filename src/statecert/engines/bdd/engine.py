"""The symbolic engine. It decides every question about a system that can be made finite."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

from oxidd.util import DDMemoryError

from statecert.analysis.finite import Finite
from statecert.analysis.monitors import without_constants
from statecert.engines.base import LONGEST_COUNT, Answer, Deadline, Goal, Induction
from statecert.engines.bdd.checker import NAME, Checker
from statecert.engines.bdd.clock import Clock, OutOfTimeError
from statecert.engines.bdd.conditions import condition_of
from statecert.engines.bdd.exploration import UnboundedError
from statecert.engines.bdd.family import Family
from statecert.engines.bdd.layers import TooLongError
from statecert.engines.bdd.strategies import Strategies
from statecert.engines.bdd.walks import LONGEST_PATH
from statecert.lower.monitor import Monitor
from statecert.model.expr import Expr

_FEW_GOALS = 4
_LEAD_OF_AN_APPROXIMATION = 8  # once it has won, the other engines are unlikely to do better
T = TypeVar("T")


class BddEngine:
    def __init__(
        self, finite: Finite, observed: Iterable[Expr], takes_shortcuts: bool, like: "BddEngine | None"
    ) -> None:
        """`like` is the engine of a system that differs a little, and lends what they have in common."""
        self._finite = finite
        self._clock: Clock = like._clock if like else Clock()
        rewritten, lender = list(map(finite.rewritten, observed)), like._strategies if like else None
        self._strategies: Strategies = Strategies(finite, rewritten, takes_shortcuts, self._clock, lender)
        self.rival: Callable[[], None] | None = None  # gets turns while the states are being explored
        self.has_given_up = False  # exploring ran out of time or memory once, and would again
        self.wants_paths = True

    @property
    def has_graph(self) -> bool:
        return bool(self._strategies.checkers)

    @property
    def has_explored_all(self) -> bool:
        return self._strategies.complete is not None

    @property
    def has_overflowed(self) -> bool:
        return any(each.exploration.overflows for each in self._strategies.checkers.values())

    def induction_for(self, goal: Goal) -> Induction | None:
        """The reachable states as the invariant, for a goal that has been found not to be among them."""
        if not (self.explores_all(self._clock.deadline) and (checker := self._strategies.complete)):
            return None
        finite = self._finite
        invariant = condition_of(checker.exploration.enclosure(), checker.graph.space, finite.system)
        return Induction(finite.system, Goal(finite.rewrite(goal.condition), goal.moment), invariant)

    def attempt(self, deadline: Deadline, work: Callable[[Checker], T], needs_all_states: bool = False) -> T | Answer:
        """What the work gives, or else an answer that says which limit was reached."""

        def with_paths_as_wanted(checker: Checker) -> T:
            checker.wants_paths = self.wants_paths
            return work(checker)

        self._clock.start(deadline, self.rival, _LEAD_OF_AN_APPROXIMATION if self._strategies.approximates else 1)
        race = partial(self._strategies.race, with_paths_as_wanted, needs_all_states)
        try:
            try:
                return race()
            except DDMemoryError:
                self._clock.manager.collect()
                return race()
        except DDMemoryError:
            reason = f"the limit of {self._clock.manager.capacity:,} BDD nodes was reached"
        except OutOfTimeError:
            reason = deadline.reason
        except TooLongError:
            reason = f"no run of up to {LONGEST_PATH:,} steps shows it"
        except UnboundedError:
            reason = "the data has no bound that could be found"
        self.has_given_up = not (self.has_explored_all or self.has_overflowed or self._strategies.approximates)
        return Answer(None, NAME, reason=reason)

    def explores_all(self, deadline: Deadline) -> bool:
        self.attempt(deadline, lambda checker: checker.exploration.enclosure(), needs_all_states=True)
        return self.has_explored_all

    def survey(self, goals: Sequence[Goal], deadline: Deadline) -> list[Answer]:
        answers: dict[Goal, Answer] = {}

        def all_at_once(checker: Checker) -> None:
            checker.exploration.enclosure()  # one search is cheaper than resuming it for each
            for goal in goals:
                answers[goal] = answers.get(goal) or checker.is_reachable(goal)

        if len(goals) > _FEW_GOALS:
            self.attempt(deadline, all_at_once)
        return [answers.get(goal) or self.attempt(deadline, partial(Checker.is_reachable, goal=goal)) for goal in goals]

    def reach(self, goal: Goal, watching: Sequence[Monitor], deadline: Deadline) -> Answer:
        watching = without_constants(watching, goal.condition)
        return self.attempt(deadline, lambda checker: checker.reach(goal, watching, explores=not self.has_given_up))

    def fair_run(self, watching: Sequence[Monitor], deadline: Deadline) -> Answer:
        return self.attempt(deadline, lambda checker: checker.fair_run(without_constants(watching)))

    def family(
        self, goal: Goal | None, watching: Sequence[Monitor], terms: Sequence[Expr], deadline: Deadline
    ) -> Family | None:
        """None if that is too hard."""
        watching = without_constants(watching, *[goal.condition] if goal else [])
        found = self.attempt(deadline, lambda checker: Family(checker, goal, watching, terms), needs_all_states=True)
        return None if isinstance(found, Answer) else found

    def answer_of(self, family: Family, among: Expr, deadline: Deadline) -> Answer:
        self.wants_paths = True
        return self.attempt(deadline, lambda _: family.answer(among))

    def refute_ctl(self, formula: Expr, deadline: Deadline) -> Answer:
        return self.attempt(deadline, lambda checker: checker.refute_ctl(formula))

    def trap(self, condition: Expr, escape: Expr, deadline: Deadline) -> Answer:
        return self.attempt(deadline, lambda checker: checker.trap(condition, escape))

    def livelock(self, command: int, deadline: Deadline) -> Answer:
        return self.attempt(deadline, lambda checker: checker.livelock(command))

    def dead_end(self, deadline: Deadline) -> Answer:
        return self.attempt(deadline, Checker.dead_end)

    def count(self, deadline: Deadline) -> int | None:
        if self._finite.merges_configurations:
            return None
        if self._strategies.approximates:
            deadline = deadline.first(min(deadline.left, LONGEST_COUNT))
        count = self.attempt(deadline, Checker.count, needs_all_states=True)
        return None if isinstance(count, Answer) else count
