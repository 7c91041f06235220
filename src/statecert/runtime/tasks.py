"""A piece of work that any process can do, and what becomes of it."""

import pickle
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import Any, Generic, Protocol, TypeVar

from statecert.base.diagnostics import RECURSION_LIMIT, Diagnostic, InputError
from statecert.base.records import record

T = TypeVar("T")
Announce = Callable[[str, float], None]  # what is being begun, and the seconds that it may take

_SUBJECTS_KEPT = 3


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


@record
class Failure:
    reason: str
    is_bug: bool = False
    was_stopped: bool = False  # from outside, or by the operating system
    refusal: tuple[Diagnostic, ...] = ()  # of input that cannot be verified


INTERRUPTED = Failure("the run was interrupted")


class Executor(Protocol):
    def run(self, tasks: Sequence[Task[T]]) -> list[T | Failure]: ...

    def close(self) -> None: ...


class Performer:
    """Keeps what it has prepared for the last few subjects."""

    def __init__(self, announce: Announce) -> None:
        self._announce = announce
        self._prepared: dict[bytes, object] = {}
        sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))

    def perform(self, task: Task[T]) -> T | Failure:
        key = task.subject.packed
        try:
            prepared = self._prepared.pop(key, None) or pickle.loads(key)(self._announce)
            self._prepared = dict([*self._prepared.items(), (key, prepared)][-_SUBJECTS_KEPT:])
            return task.work(prepared)
        except InputError as refusal:
            return Failure(str(refusal), refusal=refusal.diagnostics)
        except MemoryError:
            self._prepared.clear()
            return Failure("memory ran out")
        except Exception as bug:  # it becomes an unknown verdict and W_INTERNAL, never a success
            self._prepared.pop(key, None)
            place = traceback.extract_tb(bug.__traceback__)[-1]
            where = f"{PurePath(place.filename).name}:{place.lineno}"
            return Failure(f"statecert failed ({type(bug).__name__} at {where}: {bug})", is_bug=True)
