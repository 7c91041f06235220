"""Finds bounds that intervals miss, as for a count of busy regions, by exploring the states."""

from collections.abc import Sequence
from itertools import count

from statecert.analysis.finite import GUESSES, Finite, finite
from statecert.engines.base import WORK_BETWEEN_PAUSES, Deadline
from statecert.lower.transition_system import TransitionSystem
from statecert.model.expr import Expr

_MOST_SECONDS, _MOST_NODES = 20.0, 2_000_000


def with_confirmed_guesses(system: TransitionSystem, observed: Sequence[Expr]) -> Finite | None:
    """None if no guess holds, or if the search is hard. That is judged by its work, so that exports repeat."""
    from statecert.engines.bdd.clock import OutOfTimeError
    from statecert.engines.bdd.engine import BddEngine

    pauses = count(1)

    def give_up() -> None:
        if next(pauses) * WORK_BETWEEN_PAUSES >= _MOST_NODES:
            raise OutOfTimeError

    deadline = Deadline(_MOST_SECONDS)
    for guess in GUESSES:
        if not isinstance(reduction := finite(system, observed, may_guess=True, guess=guess), Finite):
            return None
        engine = BddEngine(reduction, observed, takes_shortcuts=True, like=None)
        engine.rival = give_up
        if engine.explores_all(deadline):
            return reduction
        if not engine.has_overflowed:
            return None
    return None
