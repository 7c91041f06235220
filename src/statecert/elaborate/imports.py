"""Finds the other files that the input needs. They are scanned, and only those that are needed get parsed."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.source import Source
from statecert.elaborate import files, library

_IMPORTED = re.compile(r"\bimport\s+(?:all\s+)?(?:'([^'\n]*)'|(\w+))")
_PACKAGE = re.compile(r"\bpackage\s+(?:<[^>\n]*>\s*)?(?:'([^'\n]*)'|(\w+))")


def needed_sources(sources: list[Source], inputs: list[Path], folders: list[Path]) -> Iterator[Source]:
    """From the folders, what declares any name in use. Failing that, from beside an input, an imported package."""
    for folder in folders:
        if not folder.exists():
            raise error(Code.E_IO, f"cannot search {folder} for imports: there is no such folder")
    own = list(files.distinct(inputs))
    searched = list(files.distinct([*own, *(path for folder in folders for path in files.model_files(folder))]))
    offered = _offers(searched[len(own) :])
    beside: dict[Source, set[str]] | None = None
    used, declared, imported, packages = set[str](), set[str](), set[str](), set[str]()
    while sources:
        for source in sources:
            used |= _words_in(source) if offered else set()
            declared |= _top_level_names(source) if offered else set()
            imported |= {name for name in _matches(_IMPORTED, source) if not library.is_package(name)}
            packages |= _matches(_PACKAGE, source)
        sources = _take(offered, used - declared)
        if not sources and (lost := imported - packages - declared):
            if beside is None:
                beside = _offers(list(files.distinct([*searched, *_neighbours(own)]))[len(searched) :])
            # Nobody chose these files, so a package that two of them declare is taken from neither.
            sources = _take(beside, {name for name in lost if sum(name in each for each in beside.values()) == 1})
            packages |= lost & _top_level_names(sources[0]) if sources else set()
        yield from sources


def _take(offers: dict[Source, set[str]], wanted: set[str]) -> list[Source]:
    found = next((source for source, names in offers.items() if not names.isdisjoint(wanted)), None)
    if found is None:
        return []
    del offers[found]
    return [found]


def _neighbours(inputs: list[Path]) -> Iterator[Path]:
    for folder in dict.fromkeys(path.parent for path in inputs if str(path) != "-"):
        yield from sorted(folder.glob("*.sysml"))


def _offers(paths: Iterable[Path]) -> dict[Source, set[str]]:
    found = {}
    for path in paths:
        with suppress(InputError):  # if it was needed, the names that it declares are reported as unknown
            source = files.read_source(path)
            found[source] = {name for name in _top_level_names(source) if not library.is_package(name)}
    return found


def _matches(pattern: re.Pattern[str], source: Source) -> set[str]:
    code = re.sub(r"/\*.*?(?:\*/|\Z)|//[^\n]*", " ", source.text, flags=re.DOTALL)
    return {quoted or plain for quoted, plain in pattern.findall(code)}


def _words_in(source: Source) -> set[str]:
    """Every name in the text, and more."""
    return {*re.findall(r"\w+", source.text), *re.findall(r"'([^'\n]*)'", source.text)}


def _top_level_names(source: Source) -> set[str]:
    """What a file declares outside all braces, and more."""
    depth, found, is_named = 0, set[str](), False
    for token in re.finditer(r"""/\*.*?\*/|//[^\n]*|"[^"\n]*"|'[^'\n]*'|\w+|[{};:]""", source.text, re.DOTALL):
        text = token[0]
        depth += (text == "{") - (text == "}")
        if text in ("{", "}", ";", ":", "import"):
            is_named = text in (":", "import")
        elif depth == 0 and not is_named and text[0] not in '/"':
            found.add(text.strip("'"))
    return found - _KEYWORDS


_KEYWORDS = frozenset(
    """abstract action alias attribute calc comment connection constraint def doc enum for interface item library
    metadata package part port private public requirement standard state verification view""".split()
)
