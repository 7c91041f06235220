"""The BDD engine and the solver as entrants. Their libraries are imported only when a question needs them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from statecert.analysis.finite import GUESSES, Finite, Infinite
from statecert.engines.base import LONGEST_COUNT, Answer, Deadline, Engine
from statecert.engines.entrant import Entrant, Problem, Request, Turn
from statecert.engines.smt.method import Method

if TYPE_CHECKING:
    from statecert.engines.bdd.engine import BddEngine

_SHARE_IF_FINITE, _SHARE_IF_IN_DOUBT = 0.75, 0.6  # of the time, before the others get the rest
_LONGEST_SEARCH = 10.0  # seconds, for a short path after exploring has failed
# When each is due, its work, and at most the seconds.
_SOLVER_TURNS = ((2_000_000, 1_500_000, 3.0), (8_000_000, 3_000_000, 5.0), (26_000_000, 6_000_000, 8.0))


class Bdds(Entrant):
    """Takes the floor where the system can be made finite, with wider guesses for its bounds as they prove wrong."""

    takes_the_floor = True

    def __init__(self, problem: Problem, like: Self | None) -> None:
        super().__init__(problem, like)
        self._lender = like.engine if like and problem.reductions else None
        self._guesses: list[int | None] = list(GUESSES[-1 - len(like._guesses) :] if like else GUESSES)
        self.engine: BddEngine | None = None
        self._guess()

    def _guess(self) -> None:
        from statecert.engines.bdd.engine import BddEngine  # only a worker needs oxidd

        problem = self.problem
        self._finite = reduced = problem.finite(self._guesses.pop(0))
        if isinstance(reduced, Finite):
            self.engine = BddEngine(reduced, problem.observed, problem.reductions, self._lender)

    @property
    def knows_all_states(self) -> bool:
        return bool(self.engine and self.engine.has_explored_all)

    def floor(self, request: Request, deadline: Deadline) -> Iterator[tuple[Engine, Deadline]]:
        while (
            (engine := self.engine)
            and isinstance(self._finite, Finite)
            and (request.is_search or request.is_forced or not engine.has_given_up)
        ):
            is_in_doubt = self._finite.guessed and not engine.has_explored_all
            seconds = deadline.left * (_SHARE_IF_IN_DOUBT if is_in_doubt else _SHARE_IF_FINITE)
            seconds = min(seconds / 3, _LONGEST_SEARCH) if engine.has_given_up else seconds
            engine.wants_paths, engine.rival = request.wants_paths, request.pause
            try:
                yield engine, deadline if request.is_forced else deadline.first(seconds)
            finally:
                engine.rival = None
            if not (engine.has_overflowed and self._guesses):
                return
            self._guess()

    def refusal(self) -> Answer | None:
        if not isinstance(self._finite, Infinite):
            return None
        reason = f"the BDD engine needs finite data, and {self._finite.culprit.name} cannot be made finite"
        return self.stated(Answer(None, "bdd", reason=reason))

    def stated(self, answer: Answer) -> Answer:
        return replace(answer, allows_dead_ends=True)

    def count(self, request: Request, deadline: Deadline, was_overtaken: bool) -> int | None:
        if was_overtaken and not self.knows_all_states:
            if not (self.engine and self.engine.has_graph):
                return None
            deadline = deadline.first(min(deadline.left, LONGEST_COUNT))
        counts = (engine.count(deadline) for engine, _ in self.floor(request, deadline))
        return next((count for count in counts if count is not None), None)


class Solver(Entrant):
    """Takes a few turns until all states are known, and then the floor for what the others leave open."""

    takes_the_floor = True
    head_start = _SOLVER_TURNS[0][0]
    method = Method.AUTO

    @cached_property
    def engine(self) -> Engine:
        from statecert.engines.smt.engine import SmtEngine

        system = self.problem.system
        return SmtEngine(system, self.method, self.problem.bound, self.problem.hints(system))

    def floor(self, request: Request, deadline: Deadline) -> Iterator[tuple[Engine, Deadline]]:
        # Where all states are known, an optional question that is too hard for the others is not worth a solver's time.
        if request.wants_paths or not request.knows_all_states():
            yield self.engine, deadline

    def turns(self, request: Request) -> Iterator[Turn]:
        return (Turn(lambda: self.engine, *each) for each in _SOLVER_TURNS)

    def is_worth_a_turn(self, request: Request) -> bool:
        return not request.knows_all_states()


class BoundedSearch(Solver):
    method = Method.BMC


class Induction(Solver):
    method = Method.INDUCTION
