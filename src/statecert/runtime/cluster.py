"""Sends tasks to a Dask scheduler."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf
from threading import Lock
from time import monotonic
from typing import Any, TypeVar

from statecert.base.diagnostics import Code, error
from statecert.runtime.tasks import INTERRUPTED, OUT_OF_BUDGET, Failure, OnOutcome, Task
from statecert.runtime.workers import OnProgress, Workers
from statecert.version import __version__

T = TypeVar("T")

_SECONDS_TO_CONNECT = 10
_TICK = 0.5
_LOST = Failure("the cluster has lost its scheduler or its last worker", ends_the_run=True)
_one_at_a_time = Lock()
# Dask cannot stop a task, so its worker hands each on to a process of ours. It has too many threads to fork.
_stoppable = Workers(1, lambda _: None, may_fork=False)


def _perform(task: Task[T], version: str) -> T | Failure:
    if version != __version__:
        return Failure(f"a worker has statecert {__version__}, and not {version}")
    with _one_at_a_time:
        return _stoppable.run([task])[0]


class Cluster:
    """An Executor. Dask gives the task of a worker that dies to another."""

    def __init__(
        self,
        address: str,
        on_progress: OnProgress,
        on_outcome: OnOutcome = lambda *_: None,
        ends: float = inf,
        patience: float = _SECONDS_TO_CONNECT,
    ) -> None:
        """No work is waited for after `ends`, nor once there has been no worker for `patience` seconds."""
        try:
            from distributed import Client
        except ImportError:
            hint = "install statecert with its extra, as in: pip install '.[cluster]'"
            raise error(Code.E_IO, "--cluster needs Dask, which is not installed", help=hint) from None
        try:
            self._client: Any = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
            self._client.wait_for_workers(1, timeout=_SECONDS_TO_CONNECT)
        except (OSError, ValueError):
            hint = "start one with 'dask scheduler', and workers with 'dask worker ADDRESS --nthreads 1'"
            raise error(Code.E_IO, f"no Dask scheduler with a worker answers at {address}", help=hint) from None
        self._on_progress, self._on_outcome, self._ends = on_progress, on_outcome, ends
        self._patience, self._had_a_worker = min(patience, _SECONDS_TO_CONNECT), monotonic()
        self._stopped_by: Failure | None = None

    def run(self, tasks: Sequence[Task[T]]) -> list[T | Failure]:
        outcomes: dict[int, T | Failure] = {}
        try:
            if not self._stopped_by:
                self._stopped_by = self._gather(tasks, outcomes)
        except KeyboardInterrupt:
            self._stopped_by = INTERRUPTED
        return [outcomes.get(position, self._stopped_by or INTERRUPTED) for position in range(len(tasks))]

    def _gather(self, tasks: Sequence[Task[T]], outcomes: dict[int, T | Failure]) -> Failure | None:
        """Gives the reason if it has to stop before all are done."""
        if (left := self._ends - monotonic()) <= 0:
            return OUT_OF_BUDGET
        limited = (replace(task, seconds=min(task.seconds, left)) for task in tasks)
        pending = dict(enumerate(self._client.submit(_perform, task, __version__, pure=False) for task in limited))
        while pending:
            with suppress(Exception):  # only a wait; the outcome is read below
                next(iter(pending.values())).exception(timeout=_TICK)
            if self._client.status != "running":
                return _LOST
            for position in [position for position, future in pending.items() if future.done()]:
                outcomes[position] = _outcome(pending.pop(position))
                self._had_a_worker = monotonic()
                self._on_outcome(tasks[position], outcomes[position])
                self._on_progress(f"on the cluster ({len(outcomes)} of {len(tasks)} done)")
            if pending and (reason := self._reason_to_stop()):
                return reason
            self._on_progress(f"on the cluster ({len(outcomes)} of {len(tasks)} done)")
        return None

    def _reason_to_stop(self) -> Failure | None:
        now = monotonic()
        with suppress(OSError, AttributeError):  # the scheduler has gone
            if now > self._had_a_worker + _TICK and self._client.nthreads():
                self._had_a_worker = now
        if now > self._had_a_worker + self._patience:
            return _LOST
        return OUT_OF_BUDGET if now > self._ends + _TICK else None

    def close(self) -> None:
        """The scheduler forgets the tasks of a client that has gone."""
        with suppress(OSError):
            self._client.close(timeout=self._patience)


def _outcome(future: Any) -> Any:
    try:
        return future.result(timeout=_SECONDS_TO_CONNECT)
    except Exception as failure:  # such as a task that has killed several workers
        return Failure(f"the cluster could not do it ({type(failure).__name__})")
