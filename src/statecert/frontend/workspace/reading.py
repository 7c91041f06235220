"""Reads and parses the inputs, and the files that they import."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from statecert.base.diagnostics import Diagnostic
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


def read_workspace(places: Sequence[Place], import_dirs: Sequence[str | PathLike[str]], format: str) -> Workspace:
    if format not in FORMATS:
        raise ValueError(f"format must be one of {', '.join(FORMATS)}")
    problems, inputs, imported = Problems(), list[SourceTree](), list[SourceTree]()
    sources = [each for each in places if isinstance(each, Source)]
    paths = [path for each in places if not isinstance(each, Source) for path in files.model_files(Path(each), format)]
    for path in files.distinct(paths):
        with problems.collecting():
            sources.append(files.read_source(path, format != "auto"))
    for source in sources:
        with problems.collecting():
            inputs.append(parse_as(source, notation_of(source, format)))
    with problems.collecting():
        imports = Imports(paths, list(map(Path, import_dirs)))
        for parsed in inputs:
            imports.note(parsed)
        while needed := imports.next_source():
            sources.append(needed)
            with problems.collecting():
                imported.append(parse_as(needed, "sysml2"))
                imports.note(imported[-1])
    return Workspace(tuple(sources), tuple(inputs), tuple(imported), tuple(problems.found))
