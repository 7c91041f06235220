"""When the search must stop, or give a rival its turn. A single BDD operation cannot be interrupted."""

from collections.abc import Callable

from oxidd.bcdd import BCDDManager

from statecert.engines.base import WORK_BETWEEN_PAUSES, Deadline


class OutOfTimeError(Exception):
    pass


class Clock:
    """Turns are counted in new nodes, not in seconds, so that results repeat."""

    def __init__(self) -> None:
        self.deadline = Deadline(0)
        self.favourite_search: int | None = None  # which way of searching has been the quickest
        self._manager: BCDDManager | None = None
        self._rival: Callable[[], None] | None = None
        self._turn = self._pause_at = 0

    def start(self, deadline: Deadline, rival: Callable[[], None] | None, manager: BCDDManager | None) -> None:
        """The rival is called between turns, and may end the search by raising an exception."""
        self.deadline, self._rival, self._turn, self._manager = deadline, rival, WORK_BETWEEN_PAUSES, None
        if manager:
            self.watch(manager)

    def watch(self, manager: BCDDManager) -> None:
        self._manager, self._pause_at = manager, manager.approx_num_inner_nodes() + self._turn

    def check(self) -> None:
        if self.deadline.left <= 0:
            raise OutOfTimeError
        while self._rival and self._manager and self._manager.approx_num_inner_nodes() > self._pause_at:
            self._pause_at += self._turn
            self._rival()
