"""The choice among the engines, for one slice of a system."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from statecert.analysis.finite import GUESSES, Finite, Infinite, finite
from statecert.engines.base import Answer, Deadline, Engine, Goal
from statecert.engines.smt.method import Method
from statecert.lower.monitor import Monitor
from statecert.lower.transition_system import TransitionSystem
from statecert.model.expr import Expr
from statecert.verify.options import VerifyOptions

if TYPE_CHECKING:
    from statecert.engines.bdd.engine import BddEngine

_SHARE_IF_FINITE, _SHARE_IF_IN_DOUBT = 0.75, 0.6  # of the time, before the solver gets the rest
_LONGEST_SEARCH = 10.0  # seconds, for a short path after exploring has failed
LONGEST_COUNT = 5.0  # seconds, where states that no check needs are explored just for the count
_SOLVER_TURNS = ((1_500_000, 3.0), (3_000_000, 5.0), (6_000_000, 8.0))  # the work of each, and at most the seconds

T = TypeVar("T")


class _OvertakenError(Exception):
    """The solver has answered first."""


class Portfolio:
    """An Engine that asks the symbolic one where the system is finite, and the solver for what is left.

    Until all states are explored, the two take turns at any question that proves hard.
    """

    def __init__(
        self,
        system: TransitionSystem,
        observed: Sequence[Expr],
        options: VerifyOptions,
        hints: Callable[[TransitionSystem], list[Expr]],
        like: Portfolio | None,
    ) -> None:
        self.system, self._observed, self._options, self._hints = system, observed, options, hints
        self._engine, self._like = options.engine, like.bdd if like and options.reductions else None
        self._surveyed: dict[Goal, Answer] = {}
        self._wants_paths = True
        self._solver_leads: bool = like is not None and like._solver_leads
        self._guesses: list[int | None] = list(GUESSES[-1 - len(like._guesses) :] if like else GUESSES)
        self._finite: Finite | Infinite | None = None
        self.bdd: BddEngine | None = None
        if options.engine == "bdd" or (options.engine == "auto" and not options.avoids_bdd):
            self._make_finite()

    def _make_finite(self) -> None:
        from statecert.engines.bdd.engine import BddEngine  # only a worker needs oxidd

        optimises = self._options.reductions
        self._finite = reduced = finite(self.system, self._observed, True, optimises, self._guesses.pop(0))
        self.bdd = BddEngine(reduced, self._observed, optimises, self._like) if isinstance(reduced, Finite) else None

    @cached_property
    def solver(self) -> Engine:
        from statecert.engines.smt.engine import SmtEngine

        method = Method.AUTO if self._engine == "bdd" else Method(self._engine)
        return SmtEngine(self.system, method, self._options.bound, self._hints(self.system))

    @contextmanager
    def without_paths(self) -> Iterator[None]:
        """For questions of which only the answer is wanted."""
        before, self._wants_paths = self._wants_paths, False
        try:
            yield
        finally:
            self._wants_paths = before

    def _bdd_turns(self, deadline: Deadline, is_search: bool = False) -> Iterator[tuple[BddEngine, Deadline]]:
        while (
            self.bdd
            and isinstance(self._finite, Finite)
            and (is_search or not self.bdd.has_given_up or self._engine == "bdd")
        ):
            is_in_doubt = self._finite.guessed and not self.bdd.has_explored_all
            seconds = deadline.left * (_SHARE_IF_IN_DOUBT if is_in_doubt else _SHARE_IF_FINITE)
            seconds = min(seconds / 3, _LONGEST_SEARCH) if self.bdd.has_given_up else seconds
            self.bdd.wants_paths = self._wants_paths
            yield self.bdd, deadline if self._engine == "bdd" else deadline.first(seconds)
            if not (self.bdd.has_overflowed and self._guesses):
                return
            self._make_finite()

    def _turns(self, deadline: Deadline, is_search: bool = False) -> Iterator[tuple[Engine, Deadline]]:
        yield from self._bdd_turns(deadline, is_search)
        # Where all states are known, an optional question that is too hard for BDDs is not worth a solver's time.
        if self._engine != "bdd" and (self._wants_paths or not (self.bdd and self.bdd.has_explored_all)):
            yield self.solver, deadline

    def _race(
        self,
        engine: Engine,
        deadline: Deadline,
        question: Callable[[Engine, Deadline], T],
        is_decided: Callable[[T], bool],
    ) -> T:
        bdd, turns, outcomes = self.bdd, list(_SOLVER_TURNS), list[T]()
        if bdd is None or engine is not bdd or self._engine != "auto":
            return question(engine, deadline)

        def take_a_turn() -> None:
            if turns and not bdd.has_explored_all:
                work, seconds = turns.pop(0)
                outcomes.append(question(self.solver, deadline.first(min(seconds, deadline.left), work)))
                self._solver_leads |= is_decided(outcomes[-1])
                if is_decided(outcomes[-1]):
                    raise _OvertakenError

        bdd.rival = take_a_turn
        try:
            if self._solver_leads:
                take_a_turn()
            return question(bdd, deadline)
        except _OvertakenError:
            return outcomes[-1]
        finally:
            bdd.rival = None

    def _unanswered(self) -> Answer:
        culprit = self._finite.culprit.name if isinstance(self._finite, Infinite) else ""
        return Answer(None, "bdd", reason=f"the BDD engine needs finite data, and {culprit} cannot be made finite")

    def _ask(
        self, deadline: Deadline, question: Callable[[Engine, Deadline], Answer], is_search: bool = False
    ) -> Answer:
        answer = self._unanswered()
        for engine, share in self._turns(deadline, is_search):
            answer = self._race(engine, share, question, _is_decided)
            if _is_decided(answer):
                break
        return answer

    def survey(self, goals: Sequence[Goal], deadline: Deadline) -> list[Answer]:
        answers = {goal: self._unanswered() for goal in goals if goal not in self._surveyed}
        for engine, share in self._turns(deadline) if answers else ():
            asked = [goal for goal, answer in answers.items() if not _is_decided(answer)]
            found = self._race(engine, share, partial(_survey, asked), lambda found: all(map(_is_decided, found)))
            answers.update(zip(asked, found, strict=True))
            if all(map(_is_decided, found)):
                break
        self._surveyed |= answers
        return [self._surveyed[goal] for goal in goals]

    def reach(self, goal: Goal, watching: Sequence[Monitor], deadline: Deadline) -> Answer:
        return self._ask(deadline, lambda engine, share: engine.reach(goal, watching, share), is_search=True)

    def fair_run(self, watching: Sequence[Monitor], deadline: Deadline) -> Answer:
        return self._ask(deadline, lambda engine, share: engine.fair_run(watching, share))

    def refute_ctl(self, formula: Expr, deadline: Deadline) -> Answer:
        return self._ask(deadline, lambda engine, share: engine.refute_ctl(formula, share))

    def trap(self, condition: Expr, escape: Expr, deadline: Deadline) -> Answer:
        return self._ask(deadline, lambda engine, share: engine.trap(condition, escape, share))

    def livelock(self, command: int, deadline: Deadline) -> Answer:
        return self._ask(deadline, lambda engine, share: engine.livelock(command, share))

    def dead_end(self, deadline: Deadline) -> Answer:
        return self._ask(deadline, lambda engine, share: engine.dead_end(share))

    def count(self, deadline: Deadline) -> int | None:
        if self._solver_leads and not (self.bdd and self.bdd.has_explored_all):
            if not (self.bdd and self.bdd.has_graph):
                return None
            deadline = deadline.first(min(deadline.left, LONGEST_COUNT))
        counts = (engine.count(deadline) for engine, _ in self._bdd_turns(deadline))
        return next((count for count in counts if count is not None), None)


def _is_decided(answer: Answer) -> bool:
    return answer.exists is not None


def _survey(goals: Sequence[Goal], engine: Engine, deadline: Deadline) -> list[Answer]:
    return engine.survey(goals, deadline)
