"""Finds the other files that the input needs. They are split into tokens, and only those that are needed get parsed."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, pairwise
from pathlib import Path

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.source import Source
from statecert.frontend import library
from statecert.frontend.workspace import files
from statecert.frontend.workspace.archives import archives_in, dependencies_of
from statecert.syntax import tree
from statecert.syntax.lexer import Token, tokenize, unquote
from statecert.syntax.parser import GRAMMAR
from statecert.syntax.tables import load_tables

OWN_LIBRARY = "Statecert"  # what it declares is built in


class Imports:
    """From the folders, what declares any name in use. Failing that, from beside an input, an imported package."""

    def __init__(self, given: list[Path], inputs: list[Path], folders: list[Path]) -> None:
        """`inputs` are the models in what is `given`."""
        for folder in folders:
            if not folder.exists():
                raise error(Code.E_IO, f"cannot search {folder} for imports: there is no such folder")
        self._own = list(files.distinct(inputs))
        places = dict.fromkeys((*(e for e in given if e.is_dir()), *(e.parent for e in inputs if str(e) != "-")))
        folders = list(files.distinct([*folders, *(each for place in places for each in dependencies_of(place))]))
        found = [path for folder in folders for path in files.model_files(folder)]
        found += [path for folder in given for path in files.model_files(folder / files.INSTALLED) if path.exists()]
        found += [path for folder in (*folders, *given) for path in archives_in(folder)]
        self._searched = list(files.distinct([*self._own, *found]))
        self._offered = _offers(self._searched[len(self._own) :])
        self._beside: dict[Source, set[str]] | None = None
        self._used, self._declared, self._imported = set[str](), set[str](), set[str]()
        self._nested: set[str] = set()
        self._inner_names = cache(_package_members)
        self._members, self._needed = set[str](), set[str]()  # the names of all elements; those of types and imports

    def note(self, parsed: tree.SourceTree) -> None:
        if self._offered:
            self._used |= {unquote(each.text) for each in _tokens(parsed.source) if each.kind == "NAME"}
        self._declared |= {name for each in parsed.elements for name in (each.name, each.short_name) if name}
        for element in (each for root in parsed.elements for each in tree.elements_in(root)):
            self._members.update(filter(None, (element.name, element.short_name)))
            generals = (each for each in (*element.typed_by, *element.specializes) if isinstance(each, tree.Name))
            self._needed.update(name for each in generals if not is_built_in(each.parts[0]) for name in each.parts)
            if isinstance(element.detail, tree.Import):
                self._imported.add((parts := element.detail.target.parts)[0])
                self._needed.update(() if is_built_in(parts[0]) else parts)
            elif element.name and element.body:
                self._nested.add(element.name)

    def next_source(self) -> Source | None:
        wanted = self._used - self._declared
        if found := next((each for each, names in self._offered.items() if not names.isdisjoint(wanted)), None):
            return _take(self._offered, found)
        lost = {name for name in self._imported - self._declared - self._nested if not is_built_in(name)}
        lacking = {
            name for name in self._needed - self._members if not is_built_in(name) and not library.anywhere(name)
        }
        if reopening := self._reopening(self._offered, lacking):
            return _take(self._offered, reopening[0])
        if (lost or lacking) and self._beside is None:
            self._beside = _offers(list(files.distinct([*self._searched, *self._neighbours()]))[len(self._searched) :])
        beside = self._beside or {}
        # Nobody chose these files, so a package that two of them declare is taken from neither.
        declaring = ([each for each, names in beside.items() if name in names] for name in sorted(lost))
        reopening_it = (self._reopening(beside, {name}) for name in sorted(lacking))
        return next((_take(beside, each[0]) for each in chain(declaring, reopening_it) if len(each) == 1), None)

    def _reopening(self, offers: dict[Source, set[str]], names: set[str]) -> list[Source]:
        """The files that go on with a package that is known, and declare one of the names in it."""
        sharing = (each for each, tops in offers.items() if names and not tops.isdisjoint(self._declared))
        return [each for each in sharing if not names.isdisjoint(self._inner_names(each))]

    def _neighbours(self) -> Iterator[Path]:
        for folder in dict.fromkeys(path.parent for path in self._own if str(path) != "-"):
            yield from sorted(folder.glob("*.sysml"))


def is_built_in(package: str) -> bool:
    return package == OWN_LIBRARY or library.package(package) is not None


def _take(offers: dict[Source, set[str]], source: Source) -> Source:
    del offers[source]
    return source


def _offers(paths: Iterable[Path]) -> dict[Source, set[str]]:
    found = {}
    for path in paths:
        try:
            sources = files.sources_in(path)
        except InputError:  # it offers nothing, so an import of what it declares is not found, and is unread
            continue
        for source in sources:
            found[source] = {name for name, depth in _declared_names(source) if not depth and not is_built_in(name)}
    return found


def _tokens(source: Source) -> list[Token]:
    return tokenize(source, load_tables(GRAMMAR).terminals)[0]


def _package_members(source: Source) -> set[str]:
    return {name for name, _ in _declared_names(source)}


def _declared_names(source: Source) -> Iterator[tuple[str, int]]:
    """What a file and its packages declare, each with the number of braces around it."""
    bodies, is_package = list[bool](), False
    for before, token in pairwise(_tokens(source)):
        if before.kind == "{":
            bodies.append(is_package and all(bodies[-1:]))
        elif before.kind == "}":
            del bodies[-1:]
        is_package = before.kind == "package" or (is_package and before.kind not in (";", "{", "}"))
        is_declared = before.kind in ("<", ">") or (before.kind.isalpha() and before.kind not in ("import", "NAME"))
        if token.kind == "NAME" and is_declared and all(bodies[-1:]):
            yield unquote(token.text), len(bodies)
