"""Writes output files whole, or not at all."""

import os
import sys
from argparse import ArgumentTypeError
from collections.abc import Iterable
from pathlib import Path

from statecert.base.diagnostics import Code, error
from statecert.cli.process import send


def file_name(text: str) -> str:
    """An unset variable in a script must not pass for a flag that was left out."""
    if not text:
        raise ArgumentTypeError("expected the name of a file")
    return text


def check_destinations(outputs: Iterable[str | None], inputs: Iterable[str]) -> None:
    """Before the work, so that none of it is lost to a mistyped path."""
    taken = {os.path.realpath(name): "it is an input" for name in inputs}
    for name in (each for each in outputs if each and each != "-"):
        try:
            problem = "it is a folder" if name.endswith(("/", os.sep)) else _problem_with(Path(name), taken)
        except OSError as failure:
            problem = failure.strerror
        if problem:
            raise error(Code.E_IO, f"cannot write {name}: {problem}")


def _problem_with(path: Path, taken: dict[str, str]) -> str | None:
    if path.is_char_device():
        return None
    real = os.path.realpath(path)
    folder = Path(real).parent
    if path.is_dir():
        return "it is a folder"
    if not folder.is_dir():
        return "it is in a folder that does not exist"
    if not (path.is_fifo() or os.access(folder, os.W_OK)):
        return "it is in a folder that is read-only"
    problem = taken.get(real)
    if not problem and path.is_file() and not path.stat().st_mode & 0o222:  # a rename would replace it all the same
        return "it is read-only"
    taken[real] = "it is named for two outputs"
    return problem


def is_stream(name: str) -> bool:
    """What is written there cannot be replaced."""
    return name == "-" or (os.path.exists(name) and not os.path.isfile(name))  # noqa: PTH110, PTH113


def write(name: str, text: str | bytes) -> None:
    """Text is UTF-8 in any locale, on standard output too."""
    content, path = text.encode(errors="backslashreplace") if isinstance(text, str) else text, Path(name)
    if name == "-":
        send(sys.stdout, content)
        return
    try:
        if is_stream(name):
            path.write_bytes(content)
        else:
            _replace(Path(os.path.realpath(path)), content)
    except OSError as failure:
        raise error(Code.E_IO, f"cannot write {name}: {failure.strerror}") from None


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".statecert-{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
