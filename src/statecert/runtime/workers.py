"""Worker processes. A solver runs in one of these, so that it can be stopped whatever it is doing."""

import gc
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from threading import Thread
from time import monotonic, sleep
from typing import Any, TypeVar

from statecert.base.records import record
from statecert.runtime.tasks import INTERRUPTED, OUT_OF_BUDGET, Failure, OnOutcome, Performer, Subject, Task

T = TypeVar("T")
OnProgress = Callable[[str], None]

_LEAST_GRACE = 2.0  # seconds beyond a deadline, in which an engine should have noticed it by itself
_TICK = 0.5


@record
class _Begun:
    activity: str
    seconds: float


def _leave(*_: object) -> None:
    """By an exception, so that an outside checker is stopped too. A finalizer swallows that, and the kill follows."""
    sys.unraisablehook = lambda _: None
    sys.exit(1)


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C stops
    signal.signal(signal.SIGTERM, _leave)
    gc.freeze()  # what the parent holds is no garbage, and looking at it would copy its pages
    Thread(target=_follow_parent, daemon=True).start()
    performer = Performer(lambda activity, seconds: connection.send(_Begun(activity, seconds)))
    subject = Subject("", b"")
    while True:
        task = connection.recv()
        subject = task.subject if task.subject.packed else subject  # it is sent only when it changes
        connection.send(performer.perform(replace(task, subject=subject)))


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        sleep(_LEAST_GRACE)
        os._exit(1)


def _start(process: BaseProcess) -> None:
    """A daemon, as in Dask or a pool, may start none for fear of orphans. Ours end when their parent does."""
    parent = multiprocessing.current_process()
    is_daemon, parent.daemon = parent.daemon, False
    try:
        process.start()
    finally:
        parent.daemon = is_daemon


class _Worker:
    def __init__(self, may_fork: bool) -> None:
        context: Any = multiprocessing.get_context("fork" if may_fork and sys.platform == "linux" else "spawn")
        self.connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        _start(self._process)
        theirs.close()
        self._subject = b""
        self.position: int | None = None  # of the task that it is doing
        self.activity, self.seconds, self.overdue = "", 0.0, inf

    def give(self, position: int, task: Task[T]) -> None:
        self.position, self.activity, self.overdue = position, task.subject.name, inf
        is_known, self._subject = self._subject == task.subject.packed, task.subject.packed
        self.connection.send(replace(task, subject=replace(task.subject, packed=b"")) if is_known else task)

    def note(self, begun: _Begun, system: str) -> None:
        self.activity, self.seconds = f"{system}: {begun.activity}", begun.seconds
        self.overdue = monotonic() + begun.seconds * 1.1 + _LEAST_GRACE

    def stop(self) -> int | None:
        if self.position is not None:
            self._process.terminate()
            self._process.join(_TICK)
        self._process.kill()
        self._process.join()
        self.connection.close()
        code: int | None = self._process.exitcode
        return code


class Workers:
    """An Executor. Processes are started only as there is work for them."""

    def __init__(
        self,
        jobs: int,
        on_progress: OnProgress,
        may_fork: bool = True,
        on_outcome: OnOutcome = lambda *_: None,
        ends: float = inf,
    ) -> None:
        """No work goes on after `ends`, a time of `monotonic`."""
        self._jobs, self._on_progress, self._may_fork = jobs, on_progress, may_fork
        self._on_outcome, self._ends = on_outcome, ends
        self._workers: list[_Worker] = []
        self._is_interrupted = False

    def run(self, tasks: Sequence[Task[T]]) -> list[T | Failure]:
        outcomes: dict[int, T | Failure] = {}
        try:
            pending = deque(() if self._is_interrupted else range(len(tasks)))
            self._hand_out(pending, tasks)
            # An engine that has reached the end of the budget gets a moment to say how far it came.
            while any(each.position is not None for each in self._workers) and monotonic() < self._ends + _TICK:
                self._collect(tasks, outcomes)
                self._hand_out(pending, tasks)
        except KeyboardInterrupt:
            self._is_interrupted = True
        if len(outcomes) < len(tasks):
            self.close()
        missing = INTERRUPTED if self._is_interrupted else OUT_OF_BUDGET
        return [outcomes.get(position, missing) for position in range(len(tasks))]

    def _hand_out(self, pending: deque[int], tasks: Sequence[Task[T]]) -> None:
        while pending and (left := self._ends - monotonic()) > 0:
            worker = next((each for each in self._workers if each.position is None), None)
            if worker is None and len(self._workers) == self._jobs:
                return
            if worker is None:
                self._workers.append(worker := _Worker(self._may_fork))
            try:
                task = tasks[pending[0]]
                worker.give(pending[0], replace(task, seconds=min(task.seconds, left)))
                pending.popleft()
            except OSError:  # it died while it was idle
                self._retire(worker)

    def _collect(self, tasks: Sequence[Task[T]], outcomes: dict[int, T | Failure]) -> None:
        busy = [each for each in self._workers if each.position is not None]
        ready = wait([each.connection for each in busy], _TICK)
        for worker in busy:
            position = worker.position or 0
            if worker.connection in ready:
                try:
                    message = worker.connection.recv()
                except (EOFError, OSError):
                    reason = f"its process ended with status {self._retire(worker)}, as when memory runs out"
                    outcomes[position] = Failure(reason, was_stopped=True)
                    continue
                if isinstance(message, _Begun):
                    worker.note(message, tasks[position].subject.name)
                else:
                    outcomes[position], worker.position = message, None
                    self._on_outcome(tasks[position], message)
            elif monotonic() > worker.overdue:
                self._retire(worker)
                outcomes[position] = Failure(f"the time limit of {worker.seconds:g} s was reached", was_stopped=True)
        self._on_progress(
            f"{busy[0].activity} ({len(outcomes)} of {len(tasks)} done)" if len(tasks) > 1 else busy[0].activity
        )

    def _retire(self, worker: _Worker) -> int | None:
        self._workers.remove(worker)
        return worker.stop()

    def close(self) -> None:
        for worker in list(self._workers):
            self._retire(worker)
