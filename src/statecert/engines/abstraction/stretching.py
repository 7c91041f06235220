"""An abstract path that is not real often has the right steps, and only too few, as when a filter must fill."""

from collections.abc import Sequence
from functools import cached_property

from statecert.engines.abstraction.frames import Candidate
from statecert.engines.smt.schedules import Schedules
from statecert.engines.smt.solver import Session
from statecert.engines.smt.tasks import finish, within
from statecert.lower.monitor import Monitor
from statecert.lower.transition_system import Decision, Path, TransitionSystem

_REPEATS = ((2, 4, 8), (), (3, 24), (), (), (), (4,))  # for the first path of a question, the second, and so on
_LONGEST = 400  # steps
_WORK = 5_000_000


class Stretcher:
    def __init__(self, session: Session, system: TransitionSystem, monitors: Sequence[Monitor]) -> None:
        self._session, self._system, self._monitors, self._repeats = session, system, monitors, iter(_REPEATS)

    @cached_property
    def _schedules(self) -> Schedules:
        return Schedules(self._session, self._system, self._monitors)

    def path(self, candidate: Candidate) -> Path | None:
        """A real one that shows the same, made of the candidate's commands taken several times over."""
        known, steps = self._system.variable, candidate.path.steps
        visible = [Decision(each.command, {t: v for t, v in each.values.items() if t in known}) for each in steps]
        loop = [] if candidate.path.loop_start is None else visible[candidate.path.loop_start :] * 2
        for times in next(self._repeats, ()):
            search = self._schedules.path(visible * times, loop, candidate.goal)
            if 0 < len(steps) * times <= _LONGEST and (path := finish(within(_WORK, search))):
                return path
        return None
