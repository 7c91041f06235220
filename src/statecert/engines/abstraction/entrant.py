"""The abstraction as an entrant. It is imported for every system, so it imports its engine late."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from statecert.engines.base import Deadline, Engine
from statecert.engines.entrant import Entrant, Request, Turn

if TYPE_CHECKING:
    from statecert.engines.abstraction.engine import AbstractionEngine
    from statecert.model.expr import Expr

_SHARE = 0.6  # of the time, before the solver gets the rest
_TURNS = ((1_000_000, 1_500_000), (6_000_000, 6_000_000))  # when each is due, and its work
_PAUSES_FOR_THE_SOLVER = 20  # after which its first turn is due


class Abstractions(Entrant):
    """Takes the floor where numbers keep a system from being finite, and turns where they make its states many."""

    takes_the_floor = True
    head_start = _TURNS[0][0]

    @cached_property
    def _hidden(self) -> frozenset[Expr]:
        from statecert.analysis.hiding import hidden_numbers

        return hidden_numbers(self.problem.system, self.problem.observed)

    @cached_property
    def engine(self) -> AbstractionEngine:
        from statecert.engines.abstraction.engine import AbstractionEngine

        return AbstractionEngine(self.problem.system, self.problem.observed, self.problem.reductions)

    def floor(self, request: Request, deadline: Deadline) -> Iterator[tuple[Engine, Deadline]]:
        if request.is_forced:
            yield self.engine, deadline
        elif self.problem.reductions and self._hidden and not request.knows_all_states():
            # One machine has little control for BDDs to save.
            machines = {each.stimulus.machines for each in self.problem.system.commands[1:]}
            for _ in range(_PAUSES_FOR_THE_SOLVER if len(machines) < 2 else 0):
                request.pause()
            self.engine.rival = request.pause
            try:
                yield self.engine, deadline.first(deadline.left * _SHARE)
            finally:
                self.engine.rival = None

    def turns(self, request: Request) -> Iterator[Turn]:
        return (Turn(lambda: self.engine, *each) for each in _TURNS)

    def is_worth_a_turn(self, request: Request) -> bool:
        stores_numbers = (each.term in self._hidden for each in self.problem.system.state)
        return self.problem.reductions and not request.knows_all_states() and any(stores_numbers)
