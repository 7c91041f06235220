"""Sends tasks to a Dask scheduler."""

from collections.abc import Sequence
from threading import Lock
from typing import Any, TypeVar

from statecert.base.diagnostics import Code, error
from statecert.runtime.tasks import INTERRUPTED, Failure, Task
from statecert.runtime.workers import OnProgress, Workers
from statecert.version import __version__

T = TypeVar("T")

_SECONDS_TO_CONNECT = 10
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

    def __init__(self, address: str, on_progress: OnProgress) -> None:
        try:
            from distributed import Client
        except ImportError:
            hint = "install statecert with its extra, as in: pip install '.[cluster]'"
            raise error(Code.E_IO, "--cluster needs Dask, which is not installed", help=hint) from None
        try:
            self._client: Any = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
            self._client.wait_for_workers(1, timeout=_SECONDS_TO_CONNECT)
        except (OSError, ValueError) as failure:
            hint = "start one with 'dask scheduler', and workers with 'dask worker ADDRESS --nthreads 1'"
            raise error(
                Code.E_IO, f"no Dask scheduler with a worker answers at {address}: {failure}", help=hint
            ) from None
        self._on_progress, self._is_interrupted = on_progress, False

    def run(self, tasks: Sequence[Task[T]]) -> list[T | Failure]:
        asked = () if self._is_interrupted else tasks
        futures = [self._client.submit(_perform, task, __version__, pure=False) for task in asked]
        outcomes: list[T | Failure] = []
        try:
            for future in futures:
                outcomes.append(self._outcome(future, f"on the cluster ({len(outcomes)} of {len(tasks)} done)"))
        except KeyboardInterrupt:
            self._is_interrupted = True
            self._client.cancel(futures)
        return outcomes + [INTERRUPTED] * (len(tasks) - len(outcomes))

    def _outcome(self, future: Any, activity: str) -> Any:
        while True:
            self._on_progress(activity)
            try:
                return future.result(timeout=1)
            except TimeoutError:
                continue
            except Exception as failure:  # such as a task that has killed several workers
                return Failure(f"the cluster could not do it ({type(failure).__name__}: {failure})")

    def close(self) -> None:
        self._client.close()
