"""What kind of value a feature holds, as far as its declaration says."""

from collections.abc import Iterator
from typing import NamedTuple

from statecert.elaborate import library
from statecert.elaborate.names import Names
from statecert.elaborate.nodes import Layer, Node, name_of
from statecert.elaborate.problems import unsupported
from statecert.elaborate.quantities import unit_of
from statecert.elaborate.units import NONE, Dimension, Unit, dimension_of_quantity
from statecert.model.expr import REAL, Expr, Sort, const
from statecert.syntax import tree
from statecert.syntax.tree import Element

DATA_KINDS = frozenset({"attribute", "reference", "enum", "item", "port"})
DEEPEST_FIELD = 4


class DataType(NamedTuple):
    sort: Sort | None  # none if the value or the use decides
    dimension: Dimension | None = None
    least: int | None = None
    unit: Unit | None = None  # of fsmc's `Real [m]`


def _literal_elements(enumeration: Element) -> list[Element]:
    return [each for each in enumeration.body if each.kind in ("enum", "reference") and not each.redefines]


def _is_enumeration(layer: Layer | None) -> bool:
    return layer is not None and layer.element.kind == "enum" and layer.element.is_definition


def is_enumerated(node: Node) -> bool:
    return any(map(_is_enumeration, node.layers))


def fields_of(node: Node) -> list[Node]:
    return [each for each in node.features if each.element.kind in DATA_KINDS and not each.element.is_definition]


class DataTypes:
    def __init__(self, names: Names, strings: Sort) -> None:
        self._names, self.strings = names, strings
        self._scalars: dict[Node, DataType | None] = {}
        self._enumerations: dict[Element, Sort] = {}

    def _enumeration(self, element: Element) -> Sort:
        if element not in self._enumerations:
            literals = [name_of(each) or each.span.one_line.strip("=; ") for each in _literal_elements(element)]
            if not literals:
                raise unsupported("an enumeration with no literals", element.name_span or element.span)
            self._enumerations[element] = Sort(name_of(element) or "enumeration", tuple(literals))
        return self._enumerations[element]

    def literal(self, node: Node) -> Expr | None:
        owner = node.own.outer
        if owner and _is_enumeration(owner) and node.element in (literals := _literal_elements(owner.element)):
            return const(literals.index(node.element), self._enumeration(owner.element))
        return None

    def scalar(self, node: Node) -> DataType | None:
        """None for a part, a port, or a value with fields."""
        if node not in self._scalars:
            self._scalars[node] = self._scalar(node)
        return self._scalars[node]

    def _scalar(self, node: Node) -> DataType | None:
        if enumerations := [layer.element for layer in node.layers if _is_enumeration(layer)]:
            if any(map(_literal_elements, enumerations[1:])):
                place = enumerations[0].name_span or enumerations[0].span
                raise unsupported("an enumeration that inherits literals", place, "list them all in one")
            return DataType(self._enumeration(enumerations[0]), NONE)
        names = [self._names.aliased(reference, layer.around) for reference, layer in node.missing]
        has_fields = bool(fields_of(node))
        names += [layer.element.name or "" for layer in node.layers if layer.element.is_definition and not has_fields]
        known = [found for name in names if (found := self._library_type(name))]
        if known:
            return next((each for each in known if each.dimension), known[0])._replace(unit=_declared_unit(node))
        if has_fields or node.kind not in ("attribute", "reference", "enum"):
            return None
        for reference, layer in node.missing:
            if reference in layer.element.typed_by:
                raise self._names.unknown(reference, layer.around, "a type", library.scalar_names())
        return DataType(None)

    def _library_type(self, name: str) -> DataType | None:
        if found := library.scalar(name):
            sort = self.strings if found[0] is library.STRING else found[0]
            return DataType(sort, None if sort is REAL else NONE, found[1])
        if dimension := dimension_of_quantity(name):
            return DataType(REAL, dimension)
        return DataType(REAL) if library.is_quantity(name) else None

    def leaves(self, node: Node, depth: int = 0) -> Iterator[tuple[Node, ...]]:
        """The way from a value down to each of its single values."""
        if self.scalar(node) and not (depth == 0 and self._is_bare_signal(node)):
            yield ()
        elif depth < DEEPEST_FIELD:
            for field in fields_of(node):
                if field.name and self._is_readable(field):
                    yield from ((field, *rest) for rest in self.leaves(field, depth + 1))

    def _is_bare_signal(self, node: Node) -> bool:
        found = self.scalar(node)
        return found is not None and found.sort is None

    def _is_readable(self, field: Node) -> bool:
        """A field of an unknown type is reported where it is read."""
        lost = any(reference in layer.element.typed_by for reference, layer in field.missing)
        names = (self._names.aliased(reference, layer.around) for reference, layer in field.missing)
        return is_single(field) and (not lost or any(map(self._library_type, names)))


def _multiplicity(node: Node) -> tree.Expression | None:
    return next((layer.element.multiplicity[1] for layer in node.declarations if layer.element.multiplicity), None)


def _declared_unit(node: Node) -> Unit | None:
    written = _multiplicity(node)
    is_count = isinstance(written, tree.Literal | tree.Unbounded)
    return None if written is None or is_count or not is_single(node) else unit_of(written)


def is_single(node: Node) -> bool:
    """fsmc writes a unit where SysML has the multiplicity."""
    written = _multiplicity(node)
    if isinstance(written, tree.Literal):
        return written.value == 1
    if isinstance(written, tree.Name):
        return not any(written.parts[0] in above.members for above in node.lineage() if above.kind != "state")
    return not isinstance(written, tree.Unbounded)
