"""Elements in their places. A definition used twice gives two nodes, each with its own features."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Set
from dataclasses import replace
from functools import lru_cache
from typing import Generic, Protocol, TypeVar

from statecert.base.diagnostics import MAX_NESTING, Code, error
from statecert.base.source import Span
from statecert.syntax import tree
from statecert.syntax.tree import Element

DIRECTIONS = frozenset({"in", "out", "inout"})
ACTION_ROLES = frozenset({"entry", "do", "exit"})
VALUE_KINDS = frozenset({"attribute", "reference", "item"})  # of a value, or a structure of values
_ROLES = ACTION_ROLES | {"subject", "return", "objective"}  # a body has at most one of each
_NOT_FEATURES = frozenset({"import", "expose", "alias", "doc", "comment", "rep", "filter", "dependency"})
_NEVER_MERGED = frozenset({"constraint", "transition"})  # though two unrelated generals give them the same name
_STANCES = frozenset({"assert", "not", "assume", "require"})  # the most specific declaration that has one decides
_TAKES_ITS_TARGETS_NAME = ACTION_ROLES | {"perform", "exhibit"}


T = TypeVar("T")
Declared = list[tuple[Element, "Layer | None"]]  # the declarations of one feature, each with where it is written


@lru_cache(maxsize=4096)
def quoted(name: str) -> str:
    if re.fullmatch(r"[^\W\d]\w*(\[\d+\])?", name):
        return name
    return "'" + name.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n").replace("\r", "\\r") + "'"


def path_parts(text: str) -> tuple[str, ...]:
    """Of a name given on the command line."""
    return tuple(part.strip("'") for part in text.replace("::", ".").split("."))


def last_name(reference: tree.Reference) -> str:
    return (reference.name if isinstance(reference, tree.Member) else reference).parts[-1]


def name_of(element: Element) -> str | None:
    if element.name or element.short_name:
        return element.name or element.short_name
    if element.redefines:
        return last_name(element.redefines[0])
    return last_name(element.references) if element.references and element.modifiers & _TAKES_ITS_TARGETS_NAME else None


def only_names_a_requirement(element: Element) -> bool:
    """By the grammar `satisfy requirement r;` declares an empty `r`. Whoever writes it means the `r` that there is."""
    is_claim = element.kind == "satisfy" or "verify" in element.modifiers
    is_bare = not (element.typed_by or element.specializes or element.references or element.redefines)
    return is_claim and is_bare and bool(element.name) and all(each.kind == "doc" for each in element.body)


class Layer:
    """One of the declarations that describe a node: its own, one that it redefines, or that of a type."""

    __slots__ = ("element", "hidden", "inherits", "node", "outer")

    def __init__(self, node: Node, element: Element, outer: Layer | None, inherits: Set[Element] = frozenset()) -> None:
        self.node, self.element = node, element
        self.outer = outer  # where the declaration is written, which is where its names are looked up
        self.inherits = inherits  # this declaration and the more general ones
        self.hidden: Element | None = None  # a member that lookups pass over

    @property
    def around(self) -> Layer:
        """Where the names in its own heading are looked up."""
        return self.outer or self

    def scope_of_value(self) -> Layer:
        """In `in x = x`, the second `x` is the one further out."""
        outer = self.around
        scope = Layer(outer.node, outer.element, outer.outer, outer.inherits)
        scope.hidden = self.element
        return scope


class Resolver(Protocol):
    system: Node | None  # the one being read

    def generals(self, layer: Layer) -> list[Node]:
        """The types of a declaration, what it specializes, and what it refers to."""

    def find(self, reference: tree.Expression, scope: Layer, skip: Element | None = None) -> Node | None: ...


class _Lazy(Generic[T]):
    """Like `cached_property`, but without its lock, and nothing is kept while the node's generals are being found."""

    def __init__(self, compute: Callable[[Node], T]) -> None:
        self._compute = compute

    def __get__(self, node: Node, _: type) -> T:
        found = self._compute(node)
        if not node.is_expanding:
            setattr(node, self._compute.__name__, found)
        return found


class Node:
    def __init__(self, resolver: Resolver, parent: Node | None, written: Declared) -> None:
        self.resolver, self.parent = resolver, parent
        self.declarations = [Layer(self, element, outer) for element, outer in written]  # the most specific first
        self.own = own = self.declarations[0]
        self.element = element = own.element
        self.name, self.modifiers, self.valued = name_of(element), element.modifiers, own if element.value else None
        for layer in self.declarations[1:]:
            self.name = self.name or name_of(layer.element)
            is_restated = not self.modifiers.isdisjoint(_STANCES)
            self.modifiers |= layer.element.modifiers - _STANCES if is_restated else layer.element.modifiers
            self.valued = self.valued or (layer if layer.element.value else None)
        self.depth: int = parent.depth + 1 if parent else 0
        # Neither it nor anything around it is inherited.
        self.is_as_written: bool = parent is None or (parent.is_as_written and own.outer is parent.own)
        self.bound: Node | None = None  # what a subject or a connected feature stands for
        self.locals: dict[str, Node] = {}
        self.is_expanding = False
        self._missing: list[tuple[tree.Reference, Layer]] = []
        self._path: tuple[Node | None, str] | None = None  # with the system that it was made in
        if self.depth > 2 * MAX_NESTING:
            raise error(Code.E_LIMIT, "this element contains itself, or is nested too deep", self.span)

    @property
    def span(self) -> Span:
        return self.element.name_span or self.element.span

    @property
    def is_system(self) -> bool:
        return self.resolver.system is self

    @_Lazy
    def kind(self) -> str:
        """A usage written without a keyword is of the kind of what it redefines, or of its type."""
        if self.element.kind != "reference":
            return self.element.kind
        return next((layer.element.kind for layer in self.layers if layer.element.kind != "reference"), "reference")

    @_Lazy
    def direction(self) -> str | None:
        return next((word for layer in self.declarations for word in layer.element.modifiers & DIRECTIONS), None)

    @_Lazy
    def layers(self) -> list[Layer]:
        """Each before those it inherits from."""
        if self.is_expanding:  # a cycle of generals ends here
            return self.declarations
        self.is_expanding = True
        try:
            return self._with_generals()
        finally:
            self.is_expanding = False

    @property
    def makeup(self) -> tuple[Element, ...]:
        """Equal for nodes that are made of the same declarations, so that one answer serves them all."""
        return tuple(layer.element for layer in self.layers)

    @property
    def missing(self) -> list[tuple[tree.Reference, Layer]]:
        """The generals that are not in the model. The resolver adds them while it finds the layers."""
        return self._missing if self.layers else []

    def _with_generals(self) -> list[Layer]:
        element = self.element
        inherits = element.typed_by or element.specializes or element.references or element.value
        if not inherits and len(self.declarations) == 1 and not only_names_a_requirement(element):
            self.own.inherits = {element}
            return self.declarations
        found = list(self.declarations)
        below: set[Element] = set()
        for layer in reversed(self.declarations):
            below.add(layer.element)
            inherited = [each for general in self.resolver.generals(layer) for each in general.layers]
            below.update(each.element for each in inherited)
            layer.inherits = set(below)
            position = len(self.declarations)
            found[position:position] = [Layer(self, each.element, each.outer, each.inherits) for each in inherited]
        own = {layer.element for layer in self.declarations}
        latest = {layer.element: layer for layer in found if layer.element not in own}
        return [*self.declarations, *(layer for layer in found if latest.get(layer.element) is layer)]

    @_Lazy
    def features(self) -> list[Node]:
        """Inherited ones first. One that is redefined keeps its place."""
        layers = self.layers
        if len(layers) > 1 or any(each.redefines for each in self.element.body):
            return [Node(self.resolver, self, _effective(slot)) for slot in _slots(layers)]
        return [Node(self.resolver, self, [(e, self.own)]) for e in self.element.body if e.kind not in _NOT_FEATURES]

    @_Lazy
    def members(self) -> dict[str, list[Node]]:
        found: dict[str, list[Node]] = {}
        for feature in self.features:
            for layer in feature.declarations:
                for name in (name_of(layer.element), layer.element.short_name):
                    if name and feature not in found.setdefault(name, [])[-1:]:
                        found[name].append(feature)
        return found

    @_Lazy
    def feature_of(self) -> dict[Element, Node]:
        return {layer.element: feature for feature in self.features for layer in feature.declarations}

    def with_role(self, role: str) -> list[Node]:
        return [feature for feature in self.features if role in feature.modifiers]

    def detached(self, element: Element, outer: Layer | None = None) -> Node:
        """A node for an element that is part of this one without being a member, such as a transition's effect."""
        return Node(self.resolver, self, [(element, outer or self.own)])

    def copy(self, name: str | None = None) -> Node:
        twin = Node(self.resolver, self.parent, [(layer.element, layer.outer) for layer in self.declarations])
        twin.name = name or self.name
        return twin

    def lineage(self) -> Iterator[Node]:
        """The node and those that contain it, innermost first."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    @property
    def is_recursive(self) -> bool:
        """Whether it lies inside another use of its own declaration."""
        if self.is_as_written or self.parent is None:
            return False
        return any(each.element is self.element for each in self.parent.lineage())

    @property
    def label(self) -> str:
        return self.name or f"{self.element.kind}@{self.span.line}:{self.span.column}"

    @_Lazy
    def names(self) -> tuple[str, ...]:
        return (*self.parent.names, self.label) if self.parent else ()

    @property
    def path(self) -> str:
        """From the system, if it is in one; else from the outermost package."""
        system, parent = self.resolver.system, self.parent
        if self._path is None or self._path[0] is not system:
            path = quoted(self.name) if self.name else self.label
            if system is not self and parent and parent.parent:
                path = f"{parent.path}{'::' if parent.element.kind == 'package' else '.'}{path}"
            self._path = system, path
        return self._path[1]

    def __repr__(self) -> str:
        return f"Node({self.path})"


def written_nodes(scope: Node) -> Iterator[Node]:
    """Every element below the scope, where it is written, in the order of the text."""
    pending = [scope]
    while pending:
        node = pending.pop()
        if node is not scope:
            yield node
        for element in reversed(node.element.body):
            if (feature := node.feature_of.get(element)) and feature.element is element:
                pending.append(feature)


def _slots(layers: list[Layer]) -> list[Declared]:
    slots: list[Declared] = []
    by_key: dict[str, Declared] = {}
    for layer in reversed(layers):
        inherited, parameters = dict(by_key), [slot for slot in slots if slot[0][0].modifiers & DIRECTIONS]
        written = [_unchained(each) for each in layer.element.body if each.kind not in _NOT_FEATURES]
        keyed = [(element, list(_keys(element))) for element in written]
        names = {key for _, keys in keyed for key in keys}
        position = 0
        for element, keys in keyed:
            known = by_key if element.redefines else inherited
            slot = next((known[key] for key in keys if key in known), None)
            if slot and element.kind in _NEVER_MERGED and not element.redefines and not _is_from(slot, layer):
                slot = None
            if element.modifiers & DIRECTIONS:
                if slot is None and layer.element.kind in ("action", "calc", "state", "constraint"):
                    slot = _same_parameter(element, parameters[position:], names)
                position += 1
            if slot is None:
                slots.append(slot := [])
            slot.insert(0, (element, layer))
            by_key.update(dict.fromkeys(keys, slot))
    return slots


def _keys(element: Element) -> Iterator[str]:
    """An element takes the place of an inherited one that has one of its keys."""
    roles = element.modifiers & _ROLES
    yield from (f"#{role}" for role in roles)
    yield from map(last_name, element.redefines)
    if element.name or element.short_name:
        yield from (name for name in (element.name, element.short_name) if name)
    elif not roles and (name := name_of(element)):
        yield name


def _is_from(slot: Declared, layer: Layer) -> bool:
    return any(owner and owner.element in layer.inherits for _, owner in slot)


def _effective(slot: Declared) -> Declared:
    """A new entry, do or exit action replaces the inherited one, unless it is empty or names what it redefines."""
    element = slot[0][0]
    is_action = element.modifiers & ACTION_ROLES
    has_content = element.body or element.references or element.typed_by or element.detail
    return slot[:1] if is_action and has_content and not element.redefines else slot


def _same_parameter(element: Element, later: list[Declared], names: set[str]) -> Declared | None:
    """Parameters that do not match by name match by position."""
    if later and not element.redefines:
        inherited = later[0][0][0]
        if inherited.modifiers & element.modifiers & DIRECTIONS and name_of(inherited) not in names:
            return later[0]
    return None


def _unchained(element: Element) -> Element:
    """`:>> a.b = 1` as `:>> a { :>> b = 1; }`."""
    while element.redefines and isinstance(chain := element.redefines[0], tree.Member):
        if not isinstance(chain.base, tree.Name | tree.Member):
            break
        inner = replace(element, redefines=(chain.name,))
        element = Element("reference", element.span, redefines=(chain.base,), body=(inner,))
    return element
