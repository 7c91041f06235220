"""Finds and reads the files of a project."""

import sys
from collections.abc import Iterable, Iterator
from io import TextIOWrapper
from pathlib import Path

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.source import Source
from statecert.frontend.workspace.archives import archived_sources
from statecert.frontend.workspace.notations import BY_ENDING, EXPORT_MARK

MAX_FILE_BYTES = 20_000_000
INSTALLED = "sysand_env"  # the folder in which early versions of sysand put dependencies
_OTHER_FORMATS = {
    ".scxml": "SCXML",
    ".xml": "XML",
    ".xmi": "XMI",
    ".slx": "Stateflow",
    ".json": "JSON",
    ".dot": "DOT",
}


def model_files(path: Path, format: str = "sysml2") -> list[Path]:
    """A file itself, or the models in a folder."""
    if not path.is_dir():
        return [path]
    found = (each for each in path.rglob("*") if each.suffix.lower() in BY_ENDING and not each.is_dir())
    visible = sorted(each for each in found if not any(part.startswith(".") for part in each.relative_to(path).parts))
    texts = [each for each in visible if each.suffix.lower() == ".sysml" and format in ("auto", "sysml2")]
    notations = {"auto": {"mermaid", "plantuml", "markdown"}, "sysml2": set()}.get(format, {format})
    drawn = (each for each in visible if BY_ENDING[each.suffix.lower()] in notations)
    return texts + [each for each in drawn if _is_model(each, is_beside_sysml=bool(texts))]


def _is_model(path: Path, is_beside_sysml: bool) -> bool:
    """Beside SysML, and in Markdown, a diagram with no directive is an illustration, and an export is a copy."""
    notation = BY_ENDING[path.suffix.lower()]
    needs_directive = is_beside_sysml or notation == "markdown"
    try:
        source = read_source(path)
    except InputError:
        return notation != "markdown"  # reading it again reports why
    if needs_directive and "fsm" not in source.text:
        return False
    if is_beside_sysml and notation != "markdown" and EXPORT_MARK in source.text:
        return False
    from statecert.syntax.diagrams.documents import has_state_diagram

    return has_state_diagram(source, notation, needs_directive)


def sources_in(path: Path, is_sysml: bool = False) -> list[Source]:
    return archived_sources(path) if path.suffix.lower() == ".kpar" else [read_source(path, is_sysml)]


def distinct(paths: Iterable[Path]) -> Iterator[Path]:
    seen: set[Path] = set()
    for path in paths:
        if path.resolve() not in seen:
            seen.add(path.resolve())
            yield path


def read_source(path: Path, is_sysml: bool = False) -> Source:
    name = "<stdin>" if str(path) == "-" else str(path)
    if not is_sysml and (other := _OTHER_FORMATS.get(path.suffix.lower())):
        raise error(
            Code.E_UNSUPPORTED,
            f"{name}: {other} input is not supported",
            help="give SysML v2 text, Mermaid or PlantUML",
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
