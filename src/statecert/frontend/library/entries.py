"""The elements of the library, and the resolution of names among them."""

from collections.abc import Callable, Iterable
from functools import cache, cached_property

from statecert.frontend.library import table


class Entry:
    """An element of the standard library. There is one object for each, so `is` compares them.

    `path` is its qualified name, in full names and without quotes. `kind` is its SysML keyword or, for an element of
    KerML, the nearest one. A package is no definition.
    """

    def __init__(self, row: table.Row) -> None:
        self.row = row
        self.name = row.name
        self.short_name = row.short_name or None
        self.path = f"{row.owner}::{row.name}" if row.owner else row.name
        self.kind = row.declaration.removeprefix("private ").removesuffix(" def")
        self.is_definition = row.declaration.endswith(" def")
        self._found: dict[str, Entry | None] = {}

    def __repr__(self) -> str:
        return f"<library {self.path}>"

    @property
    def owner(self) -> "Entry | None":
        return _declared(self.row.owner) if self.row.owner else None

    def is_a(self, path: str) -> bool:
        """Whether this is the element at `path`, or is typed by, specializes, subsets or redefines it at any remove."""
        return entry(path) in self._lineage

    def member(self, name: str) -> "Entry | None":
        """What `this::name` resolves to: an owned member, else an inherited one, else a publicly imported one."""
        if name not in self._found:
            owners = table.owners_of(name)
            if not owners:
                return None
            self._found[name] = None  # generals and imports can lead back here
            self._found[name] = self._own(name, owners) or self._inherited(name) or self._imported(name)
        return self._found[name]

    def member_names(self) -> Iterable[str]:
        """Every name and short name for which `member` finds something."""
        declared = table.names_by_owner()
        sources = _closure(self, lambda each: (*each._generals, *each._imports))
        names = dict.fromkeys(name for source in sources for name in declared.get(source.path, ()))
        return [name for name in names if not self._generals or self.member(name)]  # it may be redefined

    @cached_property
    def _generals(self) -> list["Entry"]:
        return [_declared(path) for path in (*self.row.redefines, *self.row.generals)]

    @cached_property
    def _imports(self) -> list["Entry"]:
        return [_declared(path) for path in self.row.imports]

    @cached_property
    def _lineage(self) -> dict["Entry", None]:
        return _closure(self, lambda each: each._generals)

    @cached_property
    def _redefined(self) -> dict["Entry", None]:
        return _closure(self, lambda each: map(_declared, each.row.redefines))

    def _own(self, name: str, owners: frozenset[str]) -> "Entry | None":
        if self.path not in owners:
            return None
        row = table.row(self.path, name)
        if row.declaration.startswith("private "):
            return None
        return _declared(row.generals[0] if row.declaration == "alias" else f"{self.path}::{name}")

    def _inherited(self, name: str) -> "Entry | None":
        """A redefined feature is not inherited, and gives way to its redefinition (KerML, `inheritedMemberships`)."""
        chosen = None
        for general in self._generals:
            found = general.member(name)
            if found is None or any(each.path in found.row.redefined_in for each in self._lineage):
                continue
            if chosen is None or chosen in found._redefined:
                chosen = found
        return chosen

    def _imported(self, name: str) -> "Entry | None":
        return next((found for each in self._imports if (found := each.member(name))), None)


def _closure(start: Entry, following: Callable[[Entry], Iterable[Entry]]) -> dict[Entry, None]:
    found = {start: None}
    pending = [start]
    for each in pending:
        new = dict.fromkeys(other for other in following(each) if other not in found)
        found |= new
        pending += new
    return found


@cache
def _declared(path: str) -> Entry:
    owner, _, name = path.rpartition("::")
    return Entry(table.row(owner, name))


def package(name: str) -> Entry | None:
    """A top-level package, by its name or short name."""
    if "" not in table.owners_of(name):
        return None
    row = table.row("", name)
    return _declared(row.generals[0] if row.declaration == "alias" else name)


@cache
def entry(path: str) -> Entry:
    """The element at a path, which may use short names, aliases and imports. `KeyError` if there is none."""
    owner, _, name = path.rpartition("::")
    found = entry(owner).member(name) if owner else package(name)
    return found or _declared(path)


_PREFERRED = """ScalarValues SI ISQ Time USCustomaryUnits NumericalFunctions RealFunctions SequenceFunctions
    ControlFunctions TrigFunctions""".split()


def anywhere(name: str) -> Entry | None:
    """A member of some top-level package, for a model that leaves out its imports."""
    declaring = [owner for owner in table.owners_of(name) if owner and "::" not in owner]
    if not declaring:
        return None
    declaring.sort(key=lambda owner: (not owner.endswith("Functions"), owner))
    return next((found for owner in (*_PREFERRED, *declaring) if (found := _declared(owner).member(name))), None)
