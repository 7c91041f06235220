"""What all the stages that elaborate one system share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from statecert.base.diagnostics import Code, did_you_mean, error
from statecert.base.source import Span
from statecert.elaborate.annotations import Annotations
from statecert.elaborate.datatypes import DataTypes
from statecert.elaborate.names import Names, scopes
from statecert.elaborate.nodes import Layer, Node
from statecert.elaborate.parts import Structure
from statecert.elaborate.problems import Problems, unsupported
from statecert.elaborate.references import is_context_word
from statecert.elaborate.wiring import Wiring
from statecert.syntax import tree

MAX_EXPANSIONS = 200_000
_MOST_COMPARISONS = 20_000  # of names, for suggestions: comparing all with all takes quadratic time
_FSMC_PREFIXES = frozenset({"in", "out", "reg", "local", "service", "context", "self", "this", "that"})
_PAYLOAD_PREFIXES = frozenset({"payload", "cmd", "event"})


def _part_around(scope: Layer) -> Node | None:
    """What `this` is in a behaviour or a constraint. In the body of a value it is that value, as fsmc has it."""
    owners = (each for each in scope.node.lineage() if each.kind in ("part", "attribute", "item", "port"))
    return owner if (owner := next(owners, None)) and owner.kind == "part" else None


class Foresight(NamedTuple):
    """What an early part of the text needs to know of a later one. A system is read again until this is right."""

    assigned: frozenset[str] | None = None  # the paths of the attributes that actions assign
    outlasting: frozenset[str] = frozenset()  # and of the features of actions that are read after those have run
    strings: tuple[str, ...] = ()
    tick: Fraction = Fraction(0)  # known only once something needs it


@dataclass(eq=False, repr=False)
class Context:
    """The project, the parts of one system, and what one reading of it has found so far."""

    names: Names
    annotations: Annotations
    structure: Structure
    wiring: Wiring
    types: DataTypes
    foresight: Foresight
    problems: Problems = field(default_factory=Problems)
    payload: Node | None = None  # of the transition being read
    needs_tick: bool = False
    _expansions: int = 0
    _comparisons: int = 0
    _declared: dict[tuple[Node, tuple[str, ...]], list[str]] = field(default_factory=dict)

    def spend(self, span: Span, amount: int = 1) -> None:
        """Calls, loops and names for expressions can multiply a short text."""
        self._expansions += amount
        if self._expansions > MAX_EXPANSIONS:
            raise error(Code.E_LIMIT, f"calls and loops expand to more than {MAX_EXPANSIONS} steps", span)

    @contextmanager
    def accepting(self, payload: Node) -> Iterator[None]:
        before, self.payload = self.payload, payload
        try:
            yield
        finally:
            self.payload = before

    def find_all(self, reference: tree.Expression, scope: Layer) -> list[Node]:
        if found := self.wiring.instances.named(reference, scope):
            return found
        if is_context_word(reference):
            owners = [layer.node for layer in scopes(scope) if layer.node.kind != "constraint"]
            return [_part_around(scope) or owners[0]] if reference.span.text == "this" else owners[:1]
        if not isinstance(reference, tree.Member):
            return []
        base = reference.base
        if isinstance(base, tree.Name) and not self.names.find(base, scope):
            part = _part_around(scope) if base.parts == ("this",) else None
            if part and reference.name.parts[-1] in part.members:
                return self.wiring.instances.denoted(part.members[reference.name.parts[-1]][:1])
            if base.parts[0] in _FSMC_PREFIXES:
                return self.wiring.instances.named(reference.name, scope)
            owners_found = [self.payload] if self.payload and base.parts[0] in _PAYLOAD_PREFIXES else []
        else:
            owners_found = self.find_all(base, scope)
        return self.wiring.instances.denoted(self.names.member(owner, reference.name) for owner in owners_found)

    def find(self, reference: tree.Expression, scope: Layer) -> Node | None:
        found = self.find_all(reference, scope)
        if len(found) > 1:
            raise unsupported("one value taken from several parts", reference.span, "name one, as in wheels#(1)")
        return found[0] if found else None

    def require(self, reference: tree.Expression, scope: Layer, what: str) -> Node:
        found = self.find(reference, scope)
        if found is None:
            raise self.names.unknown(reference, scope, what)
        return found

    def undeclared(self, reference: tree.Expression, scope: Layer, what: str) -> str:
        """The name, if it may be used without a declaration as in fsmc's dialect."""
        if not isinstance(reference, tree.Name) or len(reference.parts) > 1 or self.names.lost_import(reference, scope):
            raise self.names.unknown(reference, scope, what)
        self.names.find(reference, scope)  # refuses an ambiguous name
        return reference.parts[0]

    def near_miss(self, name: str, scope: Layer, *kinds: str) -> str | None:
        """A suggestion, if an undeclared name looks like a slip for a declared one of these kinds."""
        for layer in scopes(scope):
            if (layer.node, kinds) not in self._declared:
                written = (each.element for each in layer.node.features)
                named = (e for e in written if e.kind in kinds or (e.is_definition and f"{e.kind} def" in kinds))
                self._declared[layer.node, kinds] = [each.name for each in named if each.name]
        known = [self._declared[layer.node, kinds] for layer in scopes(scope)]
        self._comparisons += sum(map(len, known))
        is_affordable = self._comparisons <= _MOST_COMPARISONS
        return did_you_mean(name, (each for names in known for each in names)) if is_affordable else None
