"""Finds and reads the files of a project."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from io import TextIOWrapper
from pathlib import Path
from typing import NamedTuple

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.source import Source
from statecert.frontend.workspace.archives import archived_sources
from statecert.frontend.workspace.notations import BY_ENDING, EXPORT_MARK
from statecert.syntax.directives import SIGN_OF_A_STAY

MAX_FILE_BYTES = 20_000_000
INSTALLED = "sysand_env"  # the folder in which early versions of sysand put dependencies
_SIGN_OF_A_CLAIM = re.compile(f"fsm|{SIGN_OF_A_STAY.pattern}")
_UNREAD_MODELS = (".kerml", ".kpar", ".xmi", ".slx")
_OTHER_FORMATS = {
    ".xml": "XML",
    ".xmi": "XMI",
    ".slx": "Stateflow",
    ".json": "JSON",
    ".dot": "DOT",
}


class Found(NamedTuple):
    models: list[Path]
    passed_over: dict[Path, str]  # the files that could have been models, each with the reason


def model_files(path: Path, format: str = "sysml2") -> list[Path]:
    """A file itself, or the models in a folder."""
    return search(path, format).models


def search(path: Path, format: str) -> Found:
    if not os.path.isdir(path):  # noqa: PTH112 (reading it says what is wrong with it)
        return Found([path], {})
    found = sorted(_files_below(path))
    is_beside_sysml = format in ("auto", "sysml2") and any(each.suffix.lower() == ".sysml" for each in found)
    reasons = {each: _why_not_a_model(each, format, is_beside_sysml) for each in found}
    models = sorted((each for each in found if not reasons[each]), key=lambda each: each.suffix.lower() != ".sysml")
    return Found(models, {each: reason for each, reason in reasons.items() if reason})


def _files_below(folder: Path) -> Iterator[Path]:
    """Through links too, and with the folders that cannot be listed and the links that lead nowhere."""
    pending, seen = [folder], set[Path]()
    for each in pending:
        if each.resolve() in seen:
            continue
        seen.add(each.resolve())
        try:
            entries = sorted(entry for entry in each.iterdir() if not entry.name.startswith("."))
            for entry in entries:
                if entry.is_dir():
                    pending.append(entry)
                elif entry.suffix.lower() in (*BY_ENDING, *_UNREAD_MODELS) or not entry.exists():
                    yield entry
        except OSError:
            yield each


def _why_not_a_model(path: Path, format: str, is_beside_sysml: bool) -> str | None:
    """Beside SysML, and in Markdown, a diagram that claims nothing is an illustration, and an export is a copy."""
    notation = BY_ENDING.get(path.suffix.lower())
    if os.path.isdir(path) or (notation is None and not path.suffix):  # noqa: PTH112
        return None  # it is or may be a folder; reading it reports why it cannot be listed
    if notation is None:
        return "files of its kind are not taken from a folder" if path.exists() else "it is a link that leads nowhere"
    if format not in ("auto", notation):
        return f"it is not {format}"
    if notation in ("sysml2", "scxml"):
        return None
    needs_a_claim = is_beside_sysml or notation == "markdown"
    no_model = "no diagram in it has a directive or a stay" if needs_a_claim else "it has no state diagram"
    try:
        source = read_source(path)
    except InputError:  # reading it again reports why
        return None if notation != "markdown" or _may_claim(path) else no_model
    if needs_a_claim and not _SIGN_OF_A_CLAIM.search(source.text):
        return no_model
    if is_beside_sysml and notation != "markdown" and EXPORT_MARK in source.text:
        return "it is an export"
    from statecert.syntax.diagrams.documents import has_state_diagram

    return None if has_state_diagram(source, notation, needs_a_claim) else no_model


def _may_claim(path: Path) -> bool:
    """Of a file in any encoding. It takes a few letters of ASCII, between which UTF-16 puts zeros."""
    try:
        with path.open(encoding="latin-1") as file:
            text = file.read(MAX_FILE_BYTES + 1)
    except OSError:
        return True
    return len(text) > MAX_FILE_BYTES or bool(_SIGN_OF_A_CLAIM.search(text.replace("\0", "")))


def sources_in(path: Path, is_sysml: bool = False) -> list[Source]:
    return archived_sources(path) if path.suffix.lower() == ".kpar" else [read_source(path, is_sysml)]


def distinct(paths: Iterable[Path]) -> Iterator[Path]:
    seen: set[str] = set()
    for path in paths:
        if (real := os.path.realpath(path)) not in seen:
            seen.add(real)
            yield path


def read_source(path: Path, is_sysml: bool = False) -> Source:
    name = "<stdin>" if str(path) == "-" else str(path)
    if not is_sysml and (other := _OTHER_FORMATS.get(path.suffix.lower())):
        raise error(
            Code.E_UNSUPPORTED,
            f"{name}: {other} input is not supported",
            help="give SysML v2 text, Mermaid or PlantUML; for SCXML under another ending, add --format scxml",
        )
    if str(path) == "-" and sys.stdin is None:
        raise error(Code.E_IO, "cannot read standard input: it is closed")
    try:
        with (
            TextIOWrapper(sys.stdin.buffer, "utf-8-sig")
            if str(path) == "-"
            else path.open(encoding="utf-8-sig") as file
        ):
            text = file.read(MAX_FILE_BYTES + 1)
    except OSError as failure:
        raise error(Code.E_IO, f"cannot read {name}: {failure.strerror}") from None
    except UnicodeDecodeError:
        raise error(
            Code.E_IO, f"cannot read {name}: it is not UTF-8 text", help="save it with the encoding UTF-8"
        ) from None
    if len(text) > MAX_FILE_BYTES:
        raise error(Code.E_LIMIT, f"{name} is longer than {MAX_FILE_BYTES:,} characters")
    return Source(name, text)
