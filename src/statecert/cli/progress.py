"""Says what a long run is doing, and what it has found so far."""

import shutil
from contextlib import suppress
from time import monotonic
from typing import TextIO

from statecert.cli.style import printable
from statecert.verify.results import PropertyResult, verdict_word

_QUIET_AT_FIRST, _QUIET_IN_A_LOG = 2.0, 30.0  # seconds


class ProgressLine:
    def __init__(self, stream: TextIO, holds_data: bool = False) -> None:
        """A stream that a program reads as JSON gets nothing."""
        self._stream, self._is_terminal, self._started = stream, stream.isatty(), monotonic()
        self._is_silent = holds_data and not self._is_terminal
        self._next = _QUIET_AT_FIRST if self._is_terminal else _QUIET_IN_A_LOG
        self._is_showing = False
        self._held: list[str] = []  # a run that ends at once has only its report

    def verdict(self, system: str, found: PropertyResult) -> None:
        self._held.append(f"{verdict_word(found):<9} {found.id} in {system}")
        self._release()

    def show(self, activity: str) -> None:
        self._release()
        elapsed = monotonic() - self._started
        if elapsed < self._next:
            return
        line = printable(f"statecert, {elapsed:.0f} s: {activity}")
        self._write(line[: shutil.get_terminal_size().columns - 1] if self._is_terminal else f"{line}\n")
        self._next, self._is_showing = elapsed + (0.25 if self._is_terminal else _QUIET_IN_A_LOG), self._is_terminal

    def close(self) -> None:
        self._write("")

    def _release(self) -> None:
        if self._held and (elapsed := monotonic() - self._started) >= _QUIET_AT_FIRST:
            self._write("".join(printable(f"statecert, {elapsed:.0f} s: {each}") + "\n" for each in self._held))
            self._held.clear()

    def _write(self, text: str) -> None:
        text, self._is_showing = "\r\x1b[K" * self._is_showing + text, False
        if text and not self._is_silent:
            with suppress(OSError):  # the work goes on; printing its results fails too, and says so
                self._stream.write(text)
                self._stream.flush()
