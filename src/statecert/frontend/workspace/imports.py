"""Finds the other files that the input needs. They are split into tokens, and only those that are needed get parsed."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.source import Source
from statecert.frontend import library
from statecert.frontend.workspace import files
from statecert.syntax import tree
from statecert.syntax.lexer import Token, tokenize, unquote
from statecert.syntax.parser import GRAMMAR
from statecert.syntax.tables import load_tables

OWN_LIBRARY = "Statecert"  # what it declares is built in


class Imports:
    """From the folders, what declares any name in use. Failing that, from beside an input, an imported package."""

    def __init__(self, inputs: list[Path], folders: list[Path]) -> None:
        for folder in folders:
            if not folder.exists():
                raise error(Code.E_IO, f"cannot search {folder} for imports: there is no such folder")
        self._own = list(files.distinct(inputs))
        self._searched = list(files.distinct([*self._own, *(path for f in folders for path in files.model_files(f))]))
        self._offered = _offers(self._searched[len(self._own) :])
        self._beside: dict[Source, set[str]] | None = None
        self._used, self._declared, self._imported = set[str](), set[str](), set[str]()
        self._nested: set[str] = set()

    def note(self, parsed: tree.SourceTree) -> None:
        if self._offered:
            self._used |= {unquote(each.text) for each in _tokens(parsed.source) if each.kind == "NAME"}
        self._declared |= {name for each in parsed.elements for name in (each.name, each.short_name) if name}
        for element in (each for root in parsed.elements for each in tree.elements_in(root)):
            if isinstance(element.detail, tree.Import):
                self._imported.add(element.detail.target.parts[0])
            elif element.name and element.body:
                self._nested.add(element.name)

    def next_source(self) -> Source | None:
        if found := _take(self._offered, self._used - self._declared):
            return found
        lost = {name for name in self._imported - self._declared - self._nested if not is_built_in(name)}
        if lost and self._beside is None:
            self._beside = _offers(list(files.distinct([*self._searched, *self._neighbours()]))[len(self._searched) :])
        beside = self._beside or {}
        # Nobody chose these files, so a package that two of them declare is taken from neither.
        return _take(beside, {name for name in lost if sum(name in each for each in beside.values()) == 1})

    def _neighbours(self) -> Iterator[Path]:
        for folder in dict.fromkeys(path.parent for path in self._own if str(path) != "-"):
            yield from sorted(folder.glob("*.sysml"))


def is_built_in(package: str) -> bool:
    return package == OWN_LIBRARY or library.package(package) is not None


def _take(offers: dict[Source, set[str]], wanted: set[str]) -> Source | None:
    found = next((source for source, names in offers.items() if not names.isdisjoint(wanted)), None)
    if found:
        del offers[found]
    return found


def _offers(paths: Iterable[Path]) -> dict[Source, set[str]]:
    found = {}
    for path in paths:
        try:
            source = files.read_source(path)
        except InputError:  # it offers nothing, so an import of what it declares is not found, and is unread
            continue
        found[source] = {name for name in _top_level_names(source) if not is_built_in(name)}
    return found


def _tokens(source: Source) -> list[Token]:
    return tokenize(source, load_tables(GRAMMAR).terminals)[0]


def _top_level_names(source: Source) -> Iterator[str]:
    """What a file declares outside all braces."""
    depth = 0
    for before, token in pairwise(_tokens(source)):
        depth += (before.kind == "{") - (before.kind == "}")
        is_declared = before.kind in ("<", ">") or (before.kind.isalpha() and before.kind not in ("import", "NAME"))
        if depth == 0 and token.kind == "NAME" and is_declared:
            yield unquote(token.text)
