"""The standard streams and the signals of the command's process."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import inf
from threading import current_thread, main_thread
from time import monotonic
from typing import TextIO

from statecert.base.diagnostics import Code, Diagnostic, error

_NAMES = {"stdout": "standard output", "stderr": "standard error"}
_SAME_REQUEST = 1.0  # seconds; `timeout` signals a process, and then its whole group


def prepare_streams() -> list[Diagnostic]:
    """Gives the errors for those that are closed, and puts streams that discard everything in their place."""
    closed = [name for name in _NAMES if getattr(sys, name) is None]
    for name in closed:
        setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_WRONLY), "w"))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    return [Diagnostic(Code.E_IO, f"cannot write to {_NAMES[name]}: it is closed") for name in closed]


def send(stream: TextIO, content: str | bytes) -> None:
    """Raises InputError, once, if the stream is full or its reader has gone."""
    try:
        if isinstance(content, str):
            stream.write(content)
        elif isinstance(stream, io.TextIOWrapper):
            stream.flush()
            stream.buffer.write(content)
        else:
            stream.write(content.decode())
        stream.flush()
    except OSError as failure:
        with suppress(OSError):  # or Python tries again as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        name = _NAMES["stdout" if stream is sys.stdout else "stderr"]
        raise error(Code.E_IO, f"cannot write to {name}: {failure.strerror}") from None


@contextmanager
def interruptible() -> Iterator[None]:
    """SIGTERM, with which a pipeline cancels a job, acts like Ctrl-C."""
    last = -inf

    def interrupt(*_: object) -> None:
        nonlocal last
        if monotonic() > last + _SAME_REQUEST:
            last = monotonic()
            raise KeyboardInterrupt

    numbers = (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ()
    before = {each: signal.signal(each, interrupt) for each in numbers if signal.getsignal(each) is not signal.SIG_IGN}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
