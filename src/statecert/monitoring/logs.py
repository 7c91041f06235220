"""Reads a log as a stream, and gives its entries to the monitor."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from io import TextIOWrapper
from os import PathLike, fspath
from pathlib import Path
from typing import Protocol

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.source import Source, Span
from statecert.model.system import System
from statecert.monitoring.entries import fields_of
from statecert.monitoring.monitor import Monitor
from statecert.monitoring.result import MonitorResult
from statecert.monitoring.times import pop_time
from statecert.simulate.values import whole_if_possible

LONGEST_LINE = 1_000_000  # characters
Line = str | Mapping[str, object]


class Follower(Protocol):
    def follow(self, line: Line, number: int) -> MonitorResult | None: ...

    def at_the_end(self) -> MonitorResult: ...


def monitor_log(system: System, log: str | PathLike[str] | Iterable[Line], tolerance_ms: float) -> MonitorResult:
    tolerance = whole_if_possible(Fraction(str(tolerance_ms)))
    if tolerance < 0:
        raise ValueError("tolerance_ms must be at least 0")
    return follow_log(log, lambda first: Monitor(system, pop_time(fields_of(first)) is not None, tolerance))


def follow_log(log: str | PathLike[str] | Iterable[Line], follower_for: Callable[[Line], Follower]) -> MonitorResult:
    """The follower is made from the first entry."""
    if not isinstance(log, str | PathLike):
        return _followed(follower_for, log, "<log>")
    name = "<stdin>" if fspath(log) == "-" else fspath(log)
    if fspath(log) == "-" and sys.stdin is None:
        raise error(Code.E_IO, "cannot read standard input: it is closed")
    return _followed(follower_for, _lines_of(fspath(log), name), name)


def _lines_of(path: str, name: str) -> Iterator[str]:
    try:
        with (
            TextIOWrapper(sys.stdin.buffer, "utf-8-sig")
            if path == "-"
            else Path(path).open(encoding="utf-8-sig") as file
        ):
            yield from iter(partial(file.readline, LONGEST_LINE + 1), "")
    except OSError as failure:
        raise error(Code.E_IO, f"cannot read {name}: {failure.strerror}") from None
    except UnicodeDecodeError:
        hint = "save it with the encoding UTF-8"
        raise error(Code.E_IO, f"cannot read {name}: it is not UTF-8 text", help=hint) from None


def _followed(follower_for: Callable[[Line], Follower], lines: Iterable[Line], name: str) -> MonitorResult:
    monitor = None
    for number, line in enumerate(lines, 1):
        try:
            if isinstance(line, str):
                if len(line) > LONGEST_LINE:
                    raise error(Code.E_LIMIT, f"this line is longer than {LONGEST_LINE:,} characters")
                if not (line := line.removeprefix("\ufeff").strip()):
                    continue
            monitor = monitor or follower_for(line)
            if result := monitor.follow(line, number):
                return result
        except InputError as failure:
            span = _span(name, number, str(line))
            raise InputError(*(replace(each, span=span) for each in failure.diagnostics)) from None
    if monitor is None:
        raise error(Code.E_IO, f"{name} has no entries")
    return monitor.at_the_end()


def _span(name: str, number: int, text: str) -> Span:
    """The lines before it were not kept, so empty ones stand in for them."""
    return Span(Source(name, "\n" * (number - 1) + text), number - 1, number - 1 + len(text))
