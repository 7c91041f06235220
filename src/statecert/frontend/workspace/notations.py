"""Which notation a file is in. The readers of diagrams are imported only when there is one."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from statecert.base.diagnostics import Diagnostic, InputError
from statecert.base.source import Source
from statecert.syntax.parser import MAX_ERRORS, parse
from statecert.syntax.tree import SourceTree

FORMATS = ("auto", "sysml2", "mermaid", "plantuml", "scxml")
EXPORT_MARK = "Exported by statecert"
BY_ENDING = {
    ending: notation
    for notation, endings in {
        "sysml2": ".sysml",
        "mermaid": ".mmd .mermaid",
        "plantuml": ".puml .plantuml .pu .wsd",
        "markdown": ".md .markdown",
        "scxml": ".scxml",
    }.items()
    for ending in endings.split()
}
_SIGNS = {
    "scxml": r"(?s)\A(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>)*+<(?:\w+:)?scxml\b",
    "markdown": r"(?im)^[ \t>]*(?:```|~~~)+[ \t]*(?:mermaid|plantuml|puml)\b",
    "plantuml": r"(?im)\A(?:[ \t]*(?:'.*)?\n)*+[ \t]*@startuml\b",
    "mermaid": r"(?i)\A\s*(?:---\n(?s:.*?)\n---\s*)?(?:%%\{(?s:.*?)\}%%\s*|%%.*\s*)*+(?:state|sequence)Diagram",
}


def notation_of(source: Source, format: str = "auto") -> str:
    """By the format given, else by the file's ending, else by its content."""
    ending = BY_ENDING.get(PurePath(source.name).suffix.lower())
    if format in ("sysml2", "scxml") or (format == "auto" and ending):
        return ending if format == "auto" and ending else format
    if format != "auto":
        return "markdown" if ending == "markdown" or re.search(_SIGNS["markdown"], source.text) else format
    return next((notation for notation, sign in _SIGNS.items() if re.search(sign, source.text)), "sysml2")


def parse_as(source: Source, notation: str) -> tuple[SourceTree, Sequence[Diagnostic]]:
    """All that parses, and what is wrong with the rest."""
    if notation != "sysml2":
        from statecert.syntax.diagrams.documents import parse_diagrams

        return parse_diagrams(source, notation)
    try:
        return parse(source), ()
    except InputError as failure:
        from statecert.syntax.skipping import without_errors

        parsed, late = without_errors(source)
        return parsed, (*failure.diagnostics, *late)[:MAX_ERRORS]
