"""A piece of work that any process can do, and what becomes of it."""

import gc
import pickle
import sys
import traceback
from collections.abc import Callable, Sequence
from math import inf
from pathlib import PurePath
from time import monotonic
from typing import Any, Generic, Protocol, TypeVar

from statecert.base.diagnostics import RECURSION_LIMIT, Code, Diagnostic, InputError
from statecert.base.records import record

T = TypeVar("T")
# Given what is being begun and the seconds that it may take, it answers with fewer if the task has no more.
Announce = Callable[[str, float], float | None]

TOO_DEEP = Diagnostic(Code.E_LIMIT, "the model is nested too deep, or a formula or an expression in it is too long")
_SUBJECTS_KEPT = 3
_LEAST_SECONDS = 0.01
_SECONDS_BETWEEN_COLLECTIONS = 0.25


@record
class Subject:
    """What several tasks work on, as a packed function that prepares it."""

    name: str
    packed: bytes

    @staticmethod
    def of(name: str, prepare: Callable[[Announce], object]) -> "Subject":
        return Subject(name, pickle.dumps(prepare))


@record
class Task(Generic[T]):
    subject: Subject
    work: Callable[[Any], T]  # given the prepared subject
    seconds: float = inf  # for all of it


@record
class Failure:
    reason: str
    is_bug: bool = False
    was_stopped: bool = False  # from outside, or by the operating system
    refusal: tuple[Diagnostic, ...] = ()  # of input that cannot be verified
    ends_the_run: bool = False  # no task after it is done either


INTERRUPTED = Failure("the run was interrupted", ends_the_run=True)
OUT_OF_BUDGET = Failure("the time budget was used up", ends_the_run=True)
OnOutcome = Callable[[Task[Any], object], None]


def failure_of(bug: BaseException) -> Failure:
    place = traceback.extract_tb(bug.__traceback__)[-1]
    where = f"{PurePath(place.filename).name}:{place.lineno}"
    return Failure(f"statecert failed ({type(bug).__name__} at {where}: {bug})", is_bug=True)


class Executor(Protocol):
    def run(self, tasks: Sequence[Task[T]]) -> list[T | Failure]: ...

    def close(self) -> None: ...


class Performer:
    """Keeps what it has prepared for the last few subjects."""

    def __init__(self, tell: Callable[[str, float], None]) -> None:
        self._tell, self._ends = tell, inf
        self._prepared: dict[bytes, object] = {}
        self._next_collection = 0.0
        sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))

    def _announce(self, activity: str, seconds: float) -> float:
        granted = min(seconds, max(round(self._ends - monotonic(), 2), _LEAST_SECONDS))
        self._tell(activity, granted)
        return granted

    def _make_room(self) -> None:
        """A subject that was dropped lies in cycles, and the collector does not see the memory of its solvers."""
        if len(self._prepared) >= _SUBJECTS_KEPT and monotonic() >= self._next_collection:
            gc.collect()
            self._next_collection = monotonic() + _SECONDS_BETWEEN_COLLECTIONS

    def perform(self, task: Task[T]) -> T | Failure:
        key, self._ends = task.subject.packed, monotonic() + task.seconds
        try:
            if key not in self._prepared:
                self._make_room()
            prepared = self._prepared.pop(key, None) or pickle.loads(key)(self._announce)
            self._prepared = dict([*self._prepared.items(), (key, prepared)][-_SUBJECTS_KEPT:])
            return task.work(prepared)
        except InputError as refusal:
            return Failure(str(refusal), refusal=refusal.diagnostics)
        except MemoryError:
            self._prepared.clear()
            return Failure("memory ran out")
        except RecursionError:
            self._prepared.pop(key, None)
            return Failure(TOO_DEEP.message, refusal=(TOO_DEEP,))
        except Exception as bug:  # it becomes an unknown verdict and W_INTERNAL, never a success
            self._prepared.pop(key, None)
            return failure_of(bug)
