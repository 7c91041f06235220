"""What was verified, by what, and how to do it again."""

import platform
import shutil
from collections.abc import Iterator
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from statecert.base.source import Source
from statecert.report.document import Block, Excerpt, Facts, Heading, Table, Text, code, faint, lines
from statecert.report.subject import Subject
from statecert.version import __version__

_LIBRARIES = (("Z3", "z3-solver"), ("pySMT", "pysmt"), ("OxiDD", "oxidd"), ("llvmlite", "llvmlite"), ("Lark", "lark"))


def _content(name: str) -> bytes | None:
    try:
        return Path(name).read_bytes() if Path(name).is_file() else None
    except OSError:
        return None


def _model_digest(source: Source) -> Text:
    """The file's, so that sha256sum agrees, provided that the file still holds what was verified."""
    content = _content(source.name)
    text = None if content is None else content.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    if content is not None and text == source.text:
        return code(sha256(content).hexdigest())
    digest = sha256(source.text.encode(errors="backslashreplace")).hexdigest()
    return lines(code(digest), faint("of the text as it was read; no file holds it now"))


def _program(name: str) -> Text:
    content = _content(shutil.which(name) or "")
    return name if content is None else [f"{name}, a program with the SHA-256 ", code(sha256(content).hexdigest())]


def identity(subject: Subject) -> Iterator[Block]:
    call, remarks = subject.call, dict(subject.project.requirement_lists)
    rows: list[tuple[Text, ...]] = [(each.name, "model", _model_digest(each)) for each in subject.project.sources]
    for role, name in call.other_files:
        content = _content(name)
        digest = "not a file that can be read" if content is None else code(sha256(content).hexdigest())
        rows.append((lines(name, faint(remarks[name]) if name in remarks else None), role, digest))
    yield Heading(3, "Inputs")
    yield Table(("File", "Role", "SHA-256"), rows, "inputs")
    yield Heading(3, "Tools and options")
    libraries = ", ".join(f"{title} {version(name)}" for title, name in _LIBRARIES)
    engines = {each.engine or "" for each in subject.results.properties}
    external = sorted(each for each in engines if each.lower().startswith(("nuxmv", "nusmv")))
    yield Facts(
        [
            ("Tool", f"statecert {__version__}, on Python {platform.python_version()}"),
            ("Solvers and parser", libraries),
            ("External checker", lines(*map(_program, external))),
            *call.options,
        ]
    )
    if call.command:
        yield Heading(3, "To repeat this run")
        yield Excerpt(call.command)
