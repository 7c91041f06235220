"""When the search must stop, or give a rival its turn. A single BDD operation cannot be interrupted."""

from collections.abc import Callable
from math import inf

from statecert.engines.base import WORK_BETWEEN_PAUSES, Deadline
from statecert.engines.bdd.manager import shared_manager

_WORK_OF_A_CHECK = 50  # nodes: many small operations make few new ones


class OutOfTimeError(Exception):
    pass


class EndOfTurnError(Exception):
    """Another way of answering the same question is due."""


class Clock:
    """Turns are counted in new nodes, not in seconds, so that results repeat."""

    def __init__(self) -> None:
        self.manager, self.deadline = shared_manager(), Deadline(0)
        self.turn_ends_at = inf
        self._rival: Callable[[], None] | None = None
        self._turn = self._pause_at = self._checks = 0

    def start(self, deadline: Deadline, rival: Callable[[], None] | None, lead: int = 1) -> None:
        """The rival is called between turns, and may end the search by raising an exception. `lead` stretches them."""
        self.deadline, self._rival, self._turn = deadline, rival, WORK_BETWEEN_PAUSES * lead
        self._pause_at = self.manager.work + self._turn

    def end_the_race(self) -> None:
        """The strategy that has the turn has won."""
        self.turn_ends_at = inf

    @property
    def work(self) -> int:
        return self.manager.work + self._checks * _WORK_OF_A_CHECK

    def check(self, counts: bool = True) -> None:
        """Unless the work so far `counts`, the rival has to wait for a whole turn from now."""
        if self.deadline.left <= 0:
            raise OutOfTimeError
        self._checks += 1
        work = self.manager.tidied_work()
        self._pause_at = self._pause_at if counts else max(self._pause_at, work + self._turn)
        if work + self._checks * _WORK_OF_A_CHECK > self.turn_ends_at:
            raise EndOfTurnError
        while self._rival and work > self._pause_at:
            self._rival()
            theirs, work = self.manager.work - work, self.manager.work
            self._pause_at += self._turn + theirs
            self.turn_ends_at += theirs
