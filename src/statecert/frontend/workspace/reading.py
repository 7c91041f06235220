"""Reads and parses the inputs, and the files that they import."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from statecert.base.diagnostics import Diagnostic, InputError
from statecert.base.records import entity
from statecert.base.source import Source
from statecert.frontend.problems import Problems
from statecert.frontend.workspace import files
from statecert.frontend.workspace.imports import Imports
from statecert.frontend.workspace.notations import FORMATS, notation_of, parse_as
from statecert.syntax.tree import SourceTree

Place = str | PathLike[str] | Source


@entity
class Workspace:
    sources: tuple[Source, ...]  # also those that do not parse
    inputs: tuple[SourceTree, ...]
    imported: tuple[SourceTree, ...]  # their systems are not verified
    diagnostics: tuple[Diagnostic, ...]
    passed_over: tuple[tuple[str, str], ...] = ()  # files in the folders, each with the reason
    charts: tuple[Source, ...] = ()  # in SCXML, which has a reader of its own


def read_workspace(places: Sequence[Place], import_dirs: Sequence[str | PathLike[str]], format: str) -> Workspace:
    if format not in FORMATS:
        raise ValueError(f"format must be one of {', '.join(FORMATS)}")
    problems, inputs, imported = Problems(), list[SourceTree](), list[SourceTree]()
    sources = [each for each in places if isinstance(each, Source)]
    given = [Path(each) for each in places if not isinstance(each, Source)]
    paths, passed_over = _search(given, format)
    for path in paths:
        try:
            sources += files.sources_in(path, format != "auto")
        except InputError as failure:
            problems.refuse(failure)
            imported += _glimpse(path)
    notations = {source: notation_of(source, format) for source in sources}
    charts = tuple(source for source in sources if notations[source] == "scxml")
    for source in (each for each in sources if each not in charts):
        inputs += _parsed(source, notations[source], problems)
    with problems.collecting():
        imports = Imports(given, paths, list(map(Path, import_dirs)))
        for parsed in inputs:
            imports.note(parsed)
        while needed := imports.next_source():
            sources.append(needed)
            for parsed in _parsed(needed, "sysml2", problems):
                imported.append(parsed)
                imports.note(parsed)
    return Workspace(tuple(sources), tuple(inputs), tuple(imported), tuple(problems.found), passed_over, charts)


def _search(given: list[Path], format: str) -> tuple[list[Path], tuple[tuple[str, str], ...]]:
    """The models, and the files that are passed over, each with the reason."""
    paths, reasons = list[Path](), dict[Path, str]()
    for each in given:
        found = files.search(each, format)
        installed = {path for path in found.models if files.INSTALLED in path.relative_to(each).parts}
        paths += (path for path in found.models if path not in installed)
        reasons |= found.passed_over | dict.fromkeys(sorted(installed), "it is an installed dependency")
    paths = list(files.distinct(paths))
    return paths, tuple((str(each), reasons[each]) for each in list(files.distinct([*paths, *reasons]))[len(paths) :])


def _parsed(source: Source, notation: str, problems: Problems) -> list[SourceTree]:
    with problems.collecting():
        parsed, diagnostics = parse_as(source, notation)
        problems.add(*diagnostics)
        return [parsed]
    return []


def _glimpse(path: Path) -> list[SourceTree]:
    """A model in another encoding is not read, but the names in it tell what it could touch."""
    from statecert.syntax.skipping import nothing_of

    try:
        with path.open(encoding="utf-8", errors="ignore") as file:
            text = file.read(files.MAX_FILE_BYTES) if path.suffix.lower() == ".sysml" else ""
    except OSError:
        return []
    return [nothing_of(Source(str(path), text.replace("\0", "")))]
