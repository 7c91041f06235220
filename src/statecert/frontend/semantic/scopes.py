"""Name resolution, after KerML 8.2.3.5: own members, then inherited ones, then imports, then the namespace around."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from statecert.frontend import library
from statecert.frontend.library import Entry
from statecert.frontend.library.table import owners_of
from statecert.frontend.semantic.declarations import Declaration, Target
from statecert.frontend.semantic.inheritance import Inheritance
from statecert.frontend.semantic.kinds import Kind, Modifier
from statecert.frontend.semantic.terms import Reference
from statecert.frontend.workspace.imports import OWN_LIBRARY
from statecert.syntax import tree

Fits = Callable[[Target], bool]


class Access(IntEnum):
    OUTSIDE = 0
    HEIR = 1
    INSIDE = 2


class Found(NamedTuple):
    targets: list[Target]
    scope: Declaration | None
    lost_import: Declaration | None


def _is_visible(member: Declaration, access: Access) -> bool:
    words = member.modifiers
    return access >= (Access.INSIDE if Modifier.PRIVATE in words else Modifier.PROTECTED in words)


def _anything(_: Target) -> bool:
    return True


class Scopes:
    def __init__(self, inheritance: Inheritance) -> None:
        self._inheritance = inheritance
        self._roots: dict[str, list[Declaration]] = defaultdict(list)  # the top-level members of all files
        self._openings: dict[tuple[str, ...], list[Declaration]] = defaultdict(list)  # of each package
        self._package_names: dict[Declaration, tuple[str, ...]] = {}
        self._linked: dict[Declaration, Reference | None] = {}
        self._unsettled: list[Declaration] = []  # the links that were resolved for one another just now
        self._depth: int | None = None  # how many ancestries were open when the last of them was asked for
        self._known: dict[tuple[Declaration, str], list[Target]] = {}
        self.synonyms: set[frozenset[str | None]] = set()  # the name and the short name of each element with both
        self._below: dict[Declaration, list[Declaration]] = {}

    def add_file(self, file: Declaration) -> None:
        for name, members in file.by_name.items():
            self._roots[name] += members
        self._add_packages(file, ())

    def _add_packages(self, owner: Declaration, names: tuple[str, ...]) -> None:
        for each in owner.members:
            if each.kind is Kind.PACKAGE:
                self._package_names[each] = path = (*names, each.label)
                self._openings[path].append(each)
                self._add_packages(each, path)

    def resolve(self, name: tree.Name, home: Declaration, fits: Fits = _anything) -> Reference:
        """`fits` passes over what the last name cannot mean, such as the declaration that is being resolved."""
        is_global = name.parts[0] == "$" and name.span.text.startswith("$")  # '$' is a name like any other
        names = name.parts[is_global:]
        if is_global:
            found, scope, lost = self._global(names[0], home, _anything), None, None
        else:
            found, scope, lost = self.lexical(names[0], home, fits if len(names) == 1 else self._can_qualify)
        nearest = self._followed(name, names, home, Found(found, scope, lost))
        if nearest.target is None and nearest.path and not nearest.rivals and scope:
            # As in the pilot, `Domain::X` is looked for in the package too, when an imported `Domain` has no X.
            packages = [e for e in self._global(names[0], home, _anything) if e.kind is Kind.PACKAGE]
            if (outermost := self._followed(name, names, home, Found(packages, None, lost))).target:
                return outermost
        return nearest

    def _followed(self, name: tree.Name, names: tuple[str, ...], home: Declaration, first: Found) -> Reference:
        found, scope, lost = first
        path: list[Target] = []
        for following in (*names[1:], None):
            if len(found := self.distinct(found)) != 1:
                break
            path.append(found[0])
            found = self.member(found[0], following, home) if following else []
        rivals = tuple(each for each in found if isinstance(each, Declaration))
        return Reference(name.span, names, home, tuple(path), scope, rivals, lost)

    def _can_qualify(self, found: Target) -> bool:
        """In `:>> drive = drive::fast`, the second `drive` is the inherited one."""
        return not (isinstance(found, Declaration) and found.syntax.redefines and self._inheritance.is_open(found))

    def distinct(self, found: list[Target]) -> list[Target]:
        """Packages of one name are one, as are features that redefine the same. The model's own come first."""
        if len(found) < 2:
            return found
        own = [each for each in dict.fromkeys(found) if isinstance(each, Declaration)]
        named = [each for each in own if not each.is_anonymous]
        own = [e for e in own if not named or any(one in named for one in self._inheritance.redefined(e))]
        own = [each for each in own if each.kind is not Kind.PACKAGE] or own[:1]
        own = [each for each in own if each.kind not in (Kind.FLOW, Kind.MESSAGE)] or own
        kept: list[Declaration] = []
        for each in sorted(own, key=lambda one: -len(self._inheritance.redefined(one))):
            chain = self._inheritance.redefined(each)
            is_twin = not each.is_anonymous and any(each.owner is other.owner for other in kept)
            if is_twin or not any(set(chain) & set(self._inheritance.redefined(other)) for other in kept):
                kept.append(each)
        is_only_referred_to = all(each.is_anonymous for each in kept)
        return [*(kept[:1] if is_only_referred_to else kept)] or found[:1]

    def lexical(self, name: str, home: Declaration, fits: Fits) -> Found:
        found = self._innermost(name, home, fits)
        scope, first = found.scope, next(iter(found.targets), None)
        if scope is None or scope.owner is None or not isinstance(first, Declaration) or first.owner is scope:
            return found
        bodies = self._inheritance.classifiers(scope)
        is_renamed = first.owner in bodies and any(name in each.renamed for each in bodies)
        if not is_renamed and not (scope.filters_imports and first.owner not in bodies):
            return found
        # What is redefined is not inherited. Filters are not evaluated, so the name could mean either.
        further = self.lexical(name, scope.owner, fits)
        if not any(isinstance(each, Declaration) for each in further.targets):
            return found
        return further if is_renamed else found._replace(targets=[*found.targets, *further.targets])

    def _innermost(self, name: str, home: Declaration, fits: Fits) -> Found:
        lost = None
        for scope in home.lineage():
            if not (scope.members or scope.links or scope.kind is Kind.PACKAGE or self._inheritance.generals(scope)):
                continue
            found = self._in_scope(scope, name)
            if found and not all(map(fits, found)):
                found = self._in(scope, name, Access.INSIDE, home, set(), fits)
            if found:
                return Found(found, scope, lost)
            lost = lost or (self._lost_import(scope, name, Access.INSIDE, set()) if scope.links else None)
        return Found(self._global(name, home, fits), None, lost)

    def _in_scope(self, scope: Declaration, name: str) -> list[Target]:
        if (found := self._known.get((scope, name))) is None:
            cuts = self._inheritance.cuts
            found = self._in(scope, name, Access.INSIDE, scope, set(), _anything)
            if cuts == self._inheritance.cuts and not self._unsettled:  # else what it rests on is still being prepared
                self._known[scope, name] = found
        return found

    def _global(self, name: str, viewer: Declaration, fits: Fits) -> list[Target]:
        roots = _nearest(self._roots.get(name, []), viewer)
        found = next((found for group in roots if (found := self._unaliased(group, fits))), [])
        return found or list(filter(None, [library.package(name)]))

    def member(self, owner: Target, name: str, viewer: Declaration) -> list[Target]:
        """What `owner::name` or `owner.name` means. A private member is found too, if nothing else is."""
        if isinstance(owner, Entry):
            return list(filter(None, [owner.member(name)]))
        for access in (Access.OUTSIDE, Access.INSIDE):
            if found := self._in(owner, name, access, viewer, set(), _anything):
                return found
        return self.from_library(owner, name)

    def from_library(self, owner: Declaration, name: str) -> list[Target]:
        entries = [each for general in self._inheritance.classifiers(owner) for each in _entries_of(general)]
        return next(([found] for each in entries if (found := each.member(name))), [])

    def inherited(
        self, heir: Declaration, name: str, visited: set[Declaration], fits: Fits = _anything
    ) -> list[Target]:
        generals = self._inheritance.generals(heir)
        return [each for general in generals for each in self._in(general, name, Access.HEIR, general, visited, fits)]

    def _in(
        self, space: Declaration, name: str, access: Access, viewer: Declaration, visited: set[Declaration], fits: Fits
    ) -> list[Target]:
        openings = self._openings[self._package_names[space]] if space in self._package_names else ()
        groups = _nearest(openings, viewer) if len(openings) > 1 else [[space]]
        for group in groups:
            found: list[Target] = []
            for each in group:
                if each not in visited:
                    visited.add(each)
                    found += self._in_body(each, name, access, visited, fits)
            if found:
                return found
        return []

    def _in_body(
        self, space: Declaration, name: str, access: Access, visited: set[Declaration], fits: Fits
    ) -> list[Target]:
        if own := space.by_name.get(name):
            if found := self._unaliased([each for each in own if _is_visible(each, access)], fits):
                return found
        if space.kind is not Kind.PACKAGE and (found := self.inherited(space, name, visited, fits)):
            return [each for each in found if isinstance(each, Entry) or _is_visible(each, access)]
        return self._imported(space, name, access, visited, fits) if space.links else []

    def _unaliased(self, members: list[Declaration], fits: Fits) -> list[Target]:
        found = (self._target_of(each) if each.kind is Kind.ALIAS else each for each in members)
        return [each for each in found if each and fits(each)]

    def _imported(
        self, space: Declaration, name: str, access: Access, visited: set[Declaration], fits: Fits
    ) -> list[Target]:
        """Names hide wildcards, and `::**` takes the outermost."""
        named: list[Target] = []
        wildcard: list[Target] = []
        for link in space.links:
            detail = link.syntax.detail
            if not isinstance(detail, tree.Import) or not _is_visible(link, access):
                continue
            last, is_wildcard = detail.target.parts[-1], detail.members or detail.recursive
            if not (is_wildcard or name == last or self._may_be_synonyms(name, last)):
                continue
            if (target := self._target_of(link)) is None:
                continue
            if not detail.members and (name == last or {name, last} == {target.name, target.short_name}):
                named.append(target)
            if isinstance(target, Entry):
                wildcard += filter(None, [target.member(name)]) if detail.members or detail.recursive else ()
            elif detail.members or detail.recursive:
                level = Access.INSIDE if detail.takes_all else Access.OUTSIDE
                spaces = self._spaces_below(target) if detail.recursive else [target]
                # What the types below inherit may depend on the links or the generals that are being resolved.
                if detail.recursive and (self._unsettled or self._inheritance.depth):
                    spaces = [each for each in spaces if each.kind is Kind.PACKAGE or name in each.by_name]
                wildcard += next((x for each in spaces if (x := self._in(each, name, level, link, visited, fits))), [])
        return [each for each in named if fits(each)] or [each for each in wildcard if fits(each)]

    def _may_be_synonyms(self, name: str, other: str) -> bool:
        """An import by one name brings the element's other name too. This spares resolving every import to see."""
        return frozenset((name, other)) in self.synonyms or not owners_of(name).isdisjoint(owners_of(other))

    def _spaces_below(self, top: Declaration) -> list[Declaration]:
        if top not in self._below:
            self._below[top] = spaces = [*self._openings.get(self._package_names.get(top, ()), [top])]
            for space in spaces:
                filled = (each for each in space.members if each.members or each.links)
                spaces += [each for each in filled if _is_visible(each, Access.OUTSIDE)]
        return self._below[top]

    def link(self, link: Declaration) -> Reference | None:
        """What an import or an alias names. None while that is being resolved, when it offers nothing."""
        if link not in self._linked:
            start, outer, self._depth = len(self._unsettled), self._depth, self._inheritance.depth
            self._unsettled.append(link)
            self._resolve_link(link)
            if outer != self._depth:  # an ancestry is worked out only once, so it needs a final answer
                self._settle(start)
            self._depth = outer
        elif self._linked[link] is None:
            self._inheritance.cuts += 1
        return self._linked[link]

    def _settle(self, start: int) -> None:
        """Each link was resolved without those that were waiting for it, and may find more now that they are known."""
        for _ in self._unsettled[start + 1 :]:
            if not [each for each in self._unsettled[start:] if self._linked[each] != self._resolve_link(each)]:
                break
        del self._unsettled[start:]

    def _resolve_link(self, link: Declaration) -> Reference | None:
        self._linked[link] = None
        detail = link.syntax.detail
        written = detail.target if isinstance(detail, tree.Import) else link.syntax.references
        if isinstance(written, tree.Name) and link.owner:
            found = self.resolve(written, link.owner)
            if found.target is None and link.kind is Kind.ALIAS and len(found.names) == 1 and not found.rivals:
                found = found._replace(path=tuple(filter(None, [library.anywhere(found.name)])))
            self._linked[link] = found
        return self._linked[link]

    def _target_of(self, link: Declaration) -> Target | None:
        found = self.link(link)
        return found.target if found else None

    def _lost_import(
        self, space: Declaration, name: str, access: Access, visited: set[Declaration]
    ) -> Declaration | None:
        visited.add(space)
        for link in space.links:
            detail = link.syntax.detail
            is_wildcard = isinstance(detail, tree.Import) and (detail.members or detail.recursive)
            offered = detail.target.parts[-1] if isinstance(detail, tree.Import) else link.name
            found = self.link(link) if (is_wildcard or name == offered) and _is_visible(link, access) else None
            if found is None or found.names[0] == OWN_LIBRARY:
                continue
            if found.target is None and not (found.path and isinstance(found.path[0], Entry)):
                return link
            if is_wildcard and isinstance(found.target, Declaration) and found.target not in visited:
                if further := self._lost_import(found.target, name, Access.OUTSIDE, visited):
                    return further
        return None

    def spaces_around(self, home: Declaration) -> Iterator[Declaration]:
        """Those whose members can be named there without a qualifier."""
        pending, seen = [each for scope in home.lineage() for each in self._inheritance.classifiers(scope)], set()
        for space in pending:
            if space not in seen:
                seen.add(space)
                yield space
                targets = (self._target_of(each) for each in space.links if each.kind is Kind.IMPORT)
                pending += [each for each in targets if isinstance(each, Declaration) and each.kind is Kind.PACKAGE]


def _entries_of(declaration: Declaration) -> list[Entry]:
    implied = library.implied(declaration.kind, declaration.is_definition)
    is_package = declaration.kind is Kind.PACKAGE
    stated = [library.package(declaration.label)] if is_package else declaration.ancestry.library
    return list(filter(None, (*stated, implied)))


@cache
def _distance(file: str, other: str) -> tuple[int, int]:
    """How many folders lie above the file before one that holds the other, and whether the other lies further down."""
    here, there = (Path(each).absolute().parent for each in (file, other))
    steps, shared = next(
        ((n, each) for n, each in enumerate((here, *here.parents)) if there.is_relative_to(each)), (-1, here)
    )
    return steps % (len(here.parts) + 1), int(there != shared)


def _nearest(found: list[Declaration] | tuple[()], viewer: Declaration) -> Iterator[list[Declaration]]:
    """In groups: the package that the viewer is in, those of its file, then those of ever farther folders."""
    if len(found) < 2:
        yield list(found)
        return
    groups: dict[tuple[int, int], list[Declaration]] = defaultdict(list)
    for each in found:
        distance = _distance(viewer.span.source.name, each.span.source.name)
        is_around = each.kind is Kind.PACKAGE and each in viewer.lineage()
        groups[(-1 - is_around, 0) if each.document is viewer.document else distance].append(each)
    yield from (groups[each] for each in sorted(groups))
