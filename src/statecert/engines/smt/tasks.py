"""Methods take turns in one thread. Turns are counted in Z3's units of work, not in seconds, so results repeat."""

from collections.abc import Callable, Generator
from math import inf
from typing import Generic, TypeVar

from statecert.base.records import entity

T = TypeVar("T")
Task = Generator[int, None, T]  # yields the work to charge it with; a refund is negative

_SMALLEST_SHARE = 5  # one part in so many


class GaveUpError(Exception):
    """One method cannot go on. The message is the reason, for the user."""


class OutOfTimeError(Exception):
    """No method can go on."""


def finish(task: Task[T]) -> T:
    while True:
        try:
            next(task)
        except StopIteration as stop:
            result: T = stop.value
            return result


@entity
class Fading(Generic[T]):
    """A task that succeeds early if at all. Its share of a race shrinks as it works."""

    task: Task[T]
    patience: int


def race(*entrants: Task[T] | Fading[T]) -> Task[T]:
    """The result of the first task to finish. If all give up, so does the race, for the reason of the first task."""
    spent = dict.fromkeys(entrants, 0)
    reasons: dict[Task[T] | Fading[T], str] = {}

    def charge(entrant: Task[T] | Fading[T]) -> int:
        work = spent[entrant]
        return work * min(_SMALLEST_SHARE, 1 + work // entrant.patience) if isinstance(entrant, Fading) else work

    while spent:
        entrant = min(spent, key=charge)
        try:
            work = next(entrant.task if isinstance(entrant, Fading) else entrant)
        except StopIteration as stop:
            result: T = stop.value
            return result
        except GaveUpError as failure:
            reasons[entrant] = str(failure)
            del spent[entrant]
        else:
            spent[entrant] += work
            yield work
    raise GaveUpError(reasons[entrants[0]])


def delayed(work: int, task: Task[T]) -> Task[T]:
    """Lets its rivals do that much first."""
    yield work
    return (yield from task)


def as_long_as(is_wanted: Callable[[], bool], task: Task[T], allowed: float = inf) -> Task[T | None]:
    """The task's result; or None if it gives up, stops being wanted first, or needs more work than is allowed."""
    while allowed > 0 and is_wanted():
        try:
            work = next(task)
        except StopIteration as stop:
            result: T = stop.value
            return result
        except GaveUpError:
            break
        allowed -= work
        yield work
    return None


def within(work: int, task: Task[T]) -> Task[T | None]:
    return as_long_as(lambda: True, task, work)


def together(*tasks: Task[None]) -> Task[None]:
    """Runs each task to its end."""
    spent = dict.fromkeys(tasks, 0)
    while spent:
        task = min(spent, key=spent.__getitem__)
        work = next(task, None)
        if work is None:
            del spent[task]
        else:
            spent[task] += work
            yield work
