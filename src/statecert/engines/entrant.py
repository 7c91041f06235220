"""An engine as the portfolio races it.

An entrant can get at a question in two ways. It can take the floor, and work until it is done or its time is up; if
it pauses now and then, the others get their turns meanwhile. Or it can take such turns, each with a limit on its work.
Turns fall due by work and not by the clock, so the same engine wins and the same trace is shown on every run.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import field
from math import inf
from typing import TYPE_CHECKING, Self

from statecert.base.records import entity, record

if TYPE_CHECKING:
    from statecert.analysis.finite import Finite, Infinite
    from statecert.engines.base import Answer, Deadline, Engine
    from statecert.lower.transition_system import TransitionSystem
    from statecert.model.expr import Expr


@entity
class Problem:
    """One slice of a system, and how it may be worked on."""

    system: TransitionSystem
    observed: Sequence[Expr]  # the formulas that may be asked about, with their parts
    reductions: bool
    bound: int | None
    hints: Callable[[TransitionSystem], list[Expr]]  # conditions that are likely to be invariants
    _finite: dict[int | None, Finite | Infinite] = field(default_factory=dict, init=False)

    def finite(self, guess: int | None) -> Finite | Infinite:
        """With that guess for the bounds that intervals miss; with none, a generous one."""
        from statecert.analysis.finite import Infinite, finite

        if guess not in self._finite:
            unguessed = (each for each in self._finite.values() if isinstance(each, Infinite) or not each.guessed)
            self._finite[guess] = next(unguessed, None) or finite(
                self.system, self.observed, True, self.reductions, guess
            )
        return self._finite[guess]


@record
class Request:
    """How one question is put."""

    wants_paths: bool
    is_search: bool  # for a finite path, which may be found though the states are too many to explore
    is_forced: bool  # there is no other entrant
    knows_all_states: Callable[[], bool]  # whether some entrant does by now
    pause: Callable[[], None]  # to be called on the floor after each `WORK_BETWEEN_PAUSES`; it may raise


@record
class Turn:
    engine: Callable[[], Engine]  # called when it falls due
    due: float  # the work done on the floor by then, in BDD nodes, which take about a microsecond each
    work: float  # in the engine's own units
    seconds: float = inf


class Entrant:
    takes_the_floor = False
    head_start: float = 0  # by how much its turns come earlier once it has overtaken another
    leads_other_slices = False  # of the same system, once it has
    patience_for_a_count: float = inf  # the work that the floor may then do just to count the states

    def __init__(self, problem: Problem, like: Self | None) -> None:
        """`like` is the entrant for a system that differs a little, and may lend what they have in common."""
        self.problem = problem

    def follow(self, others: Mapping[str, Entrant], name: str) -> None:
        """Meets the entrants for the first slice of the same system, among which it would have that name."""

    @property
    def knows_all_states(self) -> bool:
        return False

    def floor(self, request: Request, deadline: Deadline) -> Iterator[tuple[Engine, Deadline]]:
        """Its attempts, each with its share of the time. The next is asked for only if one leaves the question open."""
        return iter(())

    def turns(self, request: Request) -> Iterator[Turn]:
        """The next is asked for only if one leaves the question open."""
        return iter(())

    def is_worth_a_turn(self, request: Request) -> bool:
        """Asked when a turn falls due."""
        return True

    def refusal(self) -> Answer | None:
        """Why it takes no question about this problem, if that is so."""
        return None

    def stated(self, answer: Answer) -> Answer:
        """With the guarantees that hold of all its answers."""
        return answer

    def count(self, request: Request, deadline: Deadline, was_overtaken: bool) -> int | None:
        """The reachable configurations. `was_overtaken` says that whoever had the floor once lost a question."""
        return None
