"""Which systems the text that did not parse could touch. Only its names and its place are known."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache

from statecert.base.diagnostics import Code, Diagnostic
from statecert.base.records import lazy
from statecert.base.source import Span
from statecert.base.spelling import shortenings
from statecert.frontend.semantic.declarations import Declaration, declared
from statecert.frontend.semantic.kinds import Kind
from statecert.frontend.semantic.mentions import declarations_in
from statecert.frontend.semantic.model import SemanticModel
from statecert.syntax import tree
from statecert.syntax.skipping import names_written

_INERT = frozenset({Kind.ANALYSIS, Kind.USE_CASE, Kind.VIEW, Kind.VIEWPOINT, Kind.RENDERING, Kind.CALC})
_ONLY_TYPES = frozenset({Kind.ATTRIBUTE, Kind.ENUM, Kind.ITEM, Kind.CALC, Kind.CONSTRAINT, Kind.METADATA})
_MOST_NAMED = 5


def _overlap(one: Span, other: Span) -> bool:
    return one.source is other.source and one.start < other.end and other.start < one.end


def _packages_around(declaration: Declaration) -> list[str]:
    return [each.label for each in declaration.lineage() if each.kind is Kind.PACKAGE and each.owner]


class _Hole:
    """One piece of skipped text, in its place."""

    def __init__(self, skipped: tree.Skipped, file: Declaration) -> None:
        self.skipped, self.file, self.home = skipped, file, file
        span = skipped.span
        while inner := next(
            (e for e in self.home.members if _overlap(e.extent, span) and e.extent.end > span.end), None
        ):
            self.home = inner
        self.is_in_package = self.home.kind is Kind.PACKAGE
        continued = [e for each in self.home.members if _overlap(each.extent, span) for e in each.descendants()]
        self.tops = {each.outermost for each in continued} if self.is_in_package else {self.home.outermost}
        self.named: set[Declaration] = set()  # the members of packages that it could act on or use
        self.unresolved: set[str] = set()
        for chain in skipped.chains if self.home.outermost.kind not in _INERT else ():
            found = file.binder.scopes.resolve(tree.Name(span, chain), self.home)
            kinds = file.binder.inheritance.classifiers
            self.named.update(each.outermost for one in declarations_in(found) for each in kinds(one))
            self.unresolved.update(shortenings(chain[-1]) if found.target is None or skipped.imports else ())


class Damage:
    def __init__(self, model: SemanticModel) -> None:
        self._model, self._names_in = model, cache(names_written)
        self._holes = [_Hole(each, file) for file, skipped in model.skipped.items() for each in skipped]
        self._lost: dict[_Hole, list[str]] = defaultdict(list)

    def touches(self, name: str, root: Declaration, covered: Collection[Declaration]) -> bool:
        """Whether any of it could bear on that system, which is then not to be read."""
        mentions = self._model.mentions
        around = [each for each in mentions.around(root, covered) if each.kind not in _INERT]
        reach = mentions.named_from([root.outermost, *around])
        handles = {e for e in reach if not e.is_definition or e.kind not in _ONLY_TYPES} | {root.outermost}
        aliases = (each for each in self._links if each.name and (target := self._target(each)) and target in handles)
        spellings = {key for e in (*handles, *aliases) for n in (e.label, e.short_name) if n for key in shortenings(n)}
        found = [
            hole
            for hole in self._holes
            if not hole.tops.isdisjoint(reach)
            or not hole.named.isdisjoint(handles)
            or not hole.unresolved.isdisjoint(spellings)
            or (hole.is_in_package and any(self._could_hide(hole, each) for each in reach))
        ]
        for hole in found:
            self._lost[hole].append(name)
        return bool(found)

    @lazy
    def _links(self) -> list[Declaration]:
        return [link for file in self._model.files for each in file.descendants() for link in each.links]

    def _target(self, link: Declaration) -> Declaration | None:
        found = declared(self._model.binder.scopes.link(link))
        return found and found.outermost

    @lazy
    def _imported(self) -> set[str]:
        return {name for each in self._links for name in self._names_in(each.extent)}

    def _could_hide(self, hole: _Hole, top: Declaration) -> bool:
        """Whether it could declare, or import, what a name in that member of a package means."""
        skipped, packages, used = hole.skipped, _packages_around(hole.home), self._names_in(top.extent)
        is_same_file = top.document is hole.file.document
        is_around = packages[0] in _packages_around(top) if packages else is_same_file
        if skipped.imports and (is_around or not self._imported.isdisjoint(packages[:1])):
            return True
        if packages and not is_around and used.isdisjoint(packages) and self._imported.isdisjoint(packages):
            return False
        # What a file declares comes before all that others do.
        own = top.owner.by_name if top.owner and not is_same_file else {}
        imported = (name for scope in top.lineage() for each in scope.links for name in self._names_in(each.extent))
        return any(name in skipped.declares and name not in own for name in (*used, *imported))

    def sifted(self, diagnostics: Collection[Diagnostic], given: Collection[Diagnostic]) -> Iterator[Diagnostic]:
        """Without those that skipping may have caused. The `given` ones, of parsing, say what they cost."""
        broken = [top.extent for hole in self._holes for top in hole.tops]
        missing = {name for hole in self._holes for name in hole.skipped.declares}
        lost = dict(self._lost)
        for each in diagnostics:
            span = each.span
            if span is None:
                yield each
            elif each in given:
                hole = next((e for e in lost if _overlap(e.skipped.span, span._replace(end=span.end + 1))), None)
                yield replace(each, notes=(*each.notes, _cost(lost.pop(hole)))) if hole else each
            elif not any(_overlap(span, top) for top in broken):
                if each.code is not Code.E_UNKNOWN_NAME or missing.isdisjoint(self._names_in(span)):
                    yield each


def _cost(names: list[str]) -> str:
    shown = ", ".join(names[:_MOST_NAMED]) + (f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else "")
    return f"this could bear on {shown}, which {'are' if names[1:] else 'is'} not verified"
