"""Shortens a long run for a reader. Only steps like those that are shown are left out, so the cause stays."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from statecert.model.text import counted, duration_text
from statecert.model.witness import Cause
from statecert.simulate.traces import Trace, TraceStep

LONGEST_IN_FULL = 40
_LONGEST_FOLDED = 80  # beyond that, frequent steps go even where they have no period
_FIRST_KEPT, _LAST_KEPT, _RARE, _SHORTEST_FOLD, _MOST_PERIODS_TRIED = 10, 20, 3, 4, 64


class Fold(NamedTuple):
    steps: range  # those left out
    period: int | None = None  # they repeat that many steps before them


def folded(trace: Trace) -> list[int | Fold]:
    """The numbers of the steps to show, the start being 0, with a fold for each stretch between them."""
    steps = (trace.start, *trace.steps)
    if len(steps) <= LONGEST_IN_FULL:
        return list(range(len(steps)))
    kept = {0, len(steps) - 1, *(trace.failure.steps if trace.failure else ())}
    kept |= set() if trace.loop_start is None else {trace.loop_start + 1}
    codes: dict[Hashable, int] = {}
    shapes = [codes.setdefault(n if n in kept else _shape(each), len(codes)) for n, each in enumerate(steps)]
    found = list(_periodic(shapes, _next_alike(shapes), 0, len(steps)))
    return found if len(found) <= _LONGEST_FOLDED else list(_thinned(found, [_kind(each) for each in steps], kept))


def fold_text(trace: Trace, fold: Fold) -> str:
    """With what those steps change in all."""
    first, last = fold.steps[0], fold.steps[-1]
    if fold.period:
        model = f"step {first - 1}" if fold.period == 1 else f"steps {first - fold.period} to {first - 1}"
        text = f"steps {first} to {last} repeat {model}, {counted(len(fold.steps) // fold.period, 'time')}"
    else:
        text = f"steps {first} to {last} are left out, each like an earlier one"
    inside, old, new = trace.steps[first - 1 : last], dict[str, str | None](), {}
    for name, values in (change for step in inside for change in step.changes.items()):
        old.setdefault(name, values[0])
        new[name] = values[1]
    effects = [f"{name} goes from {old[name]} to {value}" for name, value in new.items() if value != old[name]]
    if (time := inside[-1].time) and any(each.cause == Cause.WAIT.value for each in inside):
        effects.append(f"then t = {duration_text(time)}")
    return "; ".join((text, *effects))


def _kind(step: TraceStep) -> Hashable:
    """What a step does, but for numbers: a round that counts is still a round."""
    changes = tuple((name, _unless_number(new)) for name, (_, new) in step.changes.items())
    fired = tuple(each.path for each in step.transitions)
    return step.cause, step.machines, step.event, fired, changes, step.outcome, step.order


def _shape(step: TraceStep) -> Hashable:
    length = step.summary if step.cause == Cause.WAIT.value else None
    return _kind(step), length, tuple(step.states.values()), tuple(map(_unless_number, step.reads.values()))


def _unless_number(value: str) -> str | None:
    return None if value.lstrip("-")[:1].isdigit() else value


def _next_alike(shapes: Sequence[int]) -> list[int]:
    following, seen = [len(shapes)] * len(shapes), dict[int, int]()
    for position in reversed(range(len(shapes))):
        following[position], seen[shapes[position]] = seen.get(shapes[position], len(shapes)), position
    return following


def _periodic(shapes: Sequence[int], following: Sequence[int], start: int, end: int) -> Iterator[int | Fold]:
    while start < end:
        best, other, reach, tried = Fold(range(0)), following[start], start, 0
        while 2 * other - start <= end and tried < _MOST_PERIODS_TRIED:
            if other >= reach:  # a period inside a known stretch is a multiple of its period
                period, stop, tried = other - start, other, tried + 1
                while stop < end and shapes[stop] == shapes[stop - period]:
                    stop += 1
                reach = stop - period
                rounds = Fold(range(other, stop - (stop - other) % period), period)
                best = max(best, rounds, key=lambda each: len(each.steps))
            other = following[other]
        if len(best.steps) < _SHORTEST_FOLD:
            yield start
            start += 1
        else:
            yield from _periodic(shapes, following, start, best.steps.start)
            yield best
            start = best.steps.stop


def _thinned(found: Sequence[int | Fold], kinds: Sequence[Hashable], kept: set[int]) -> Iterator[int | Fold]:
    counts, firsts = Counter(kinds), {kind: number for number, kind in reversed(list(enumerate(kinds)))}
    ends = {each for each in (*found[:_FIRST_KEPT], *found[-_LAST_KEPT:]) if isinstance(each, int)}
    shown = kept | ends | {*firsts.values(), *(n for n, kind in enumerate(kinds) if counts[kind] <= _RARE)}
    for is_shown, group in groupby(range(len(kinds)), key=shown.__contains__):
        numbers = list(group)
        yield from numbers if is_shown or len(numbers) < _SHORTEST_FOLD else [Fold(range(numbers[0], numbers[-1] + 1))]
