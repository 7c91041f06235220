"""What kind of value a feature holds, as far as its declarations say."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from statecert.frontend.dialect import names as dialect
from statecert.frontend.library import Entry, entry
from statecert.frontend.library.units import NONE, Dimension, dimension_of
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration
from statecert.frontend.semantic.features import Feature
from statecert.frontend.semantic.kinds import DATA, Kind, Modifier
from statecert.model.expr import BOOL, INT, REAL, Expr, Sort, const

DEEPEST_FIELD = 4
STRING = Sort("String")  # stands for the enumeration of the strings that one system uses


class DataType(NamedTuple):
    sort: Sort | None  # none if the value or the use decides
    dimension: Dimension | None = None
    low: int | None = None
    high: int | None = None
    unit: terms.Term | None = None  # of fsmc's `Real [m]`
    doubt: terms.Named | Entry | None = None  # a type of it that is not found, or that has no meaning here

    @property
    def is_bounded(self) -> bool:
        return (self.low, self.high) != (None, None)


UNTYPED = DataType(None)
_SCALARS = {  # each before those that it specializes
    "Boolean": DataType(BOOL, NONE),
    "String": DataType(STRING, NONE),
    "Positive": DataType(INT, NONE, 1),
    "Natural": DataType(INT, NONE, 0),
    "Integer": DataType(INT, NONE),
    "Real": DataType(REAL),
}
_ANY_NUMBER = ("ScalarValues::Number", "ScalarValues::NumericalValue")
_SAYS_NOTHING = ("Base", "Attributes", "Items", "Ports", "Occurrences", "Objects", "ScalarValues::ScalarValue")


def is_enumeration(declaration: Declaration | None) -> bool:
    return declaration is not None and declaration.kind is Kind.ENUM and declaration.is_definition


def is_enumerated(feature: Feature) -> bool:
    return any(map(is_enumeration, feature.classifiers))


def fields_of(feature: Feature) -> list[Feature]:
    return [each for each in feature.usages if each.kind in DATA and not is_enumeration(each.own.owner)]


def _literals_of(enumeration: Declaration) -> list[Declaration]:
    members = (each for each in enumeration.members if each.kind in (Kind.ENUM, Kind.REFERENCE))
    return [each for each in members if not each.ancestry.redefines]


class DataTypes:
    def __init__(self) -> None:
        self._scalars: dict[Feature, DataType | None] = {}
        self._sorts: dict[Declaration, Sort] = {}
        self._positions: dict[Declaration, int] = {}
        self._flaws: dict[Sort, UnreadError] = {}

    def _sort(self, enumeration: Declaration) -> Sort:
        if enumeration not in self._sorts:
            literals = _literals_of(enumeration)
            names = tuple(each.written_name or each.extent.one_line.strip("=; ") for each in literals)
            self._sorts[enumeration] = sort = Sort(enumeration.label, names or ("(none)",))
            self._positions |= {each: position for position, each in enumerate(literals)}
            if flaw := _flaw_in(enumeration, literals):
                self._flaws[sort] = UnreadError(flaw, enumeration.span)
        return self._sorts[enumeration]

    def check(self, sort: Sort) -> None:
        if sort in self._flaws:
            raise self._flaws[sort]

    def literal(self, declaration: Declaration) -> Expr | None:
        if declaration.owner is None or not is_enumeration(declaration.owner):
            return None
        sort = self._sort(declaration.owner)
        return const(self._positions[declaration], sort) if declaration in self._positions else None

    def scalar(self, feature: Feature) -> DataType | None:
        """None for a part, a port, or a value with fields."""
        if feature not in self._scalars:
            self._scalars[feature] = self._scalar(feature)
        return self._scalars[feature]

    def _scalar(self, feature: Feature) -> DataType | None:
        if feature.kind not in DATA:
            return None
        if enumeration := next(filter(is_enumeration, (feature.own.owner, *feature.classifiers)), None):
            return DataType(self._sort(enumeration), NONE)
        known = [*filter(None, map(of_library, feature.library)), *filter(None, map(of_dialect, feature.missing))]
        if not known and not fields_of(feature):  # a model may stub the few types that it needs
            known = [_SCALARS[e.label]._replace(low=None) for e in feature.classifiers if _is_stub(e)]
        lost = next((each for each in feature.missing if not of_dialect(each)), None)
        if known:
            unit = next((each.unit for each in feature.declarations if each.unit), None)
            return _narrowest(known)._replace(unit=unit)
        if fields_of(feature) or feature.kind in (Kind.ITEM, Kind.PORT):
            return None
        other = next((each for each in feature.library if not each.path.startswith(_SAYS_NOTHING)), None)
        return DataType(None, doubt=lost or other)

    def may_leave_bounds(self, feature: Feature) -> bool:
        """Whether its type has bounds, and it is given anything but a number within them."""
        kind, value = self.scalar(feature) or UNTYPED, feature.valued and feature.valued.value
        if isinstance(value, terms.Literal) and isinstance(number := value.value, int):
            return (kind.low is not None and number < kind.low) or (kind.high is not None and number > kind.high)
        return kind.is_bounded and value is not None

    def leaves(self, feature: Feature, depth: int = 0) -> Iterator[tuple[Feature, ...]]:
        """The way from a value down to each of its single values, and to each collection of such."""
        found = self.scalar(feature)
        if found and (depth or found.sort):
            yield ()
        elif depth < DEEPEST_FIELD:
            for field in fields_of(feature):
                kind = self.scalar(field)
                if field.name and (field.is_single or kind) and not (kind or UNTYPED).doubt:
                    yield from ((field, *rest) for rest in self.leaves(field, depth + 1))


@cache
def of_library(general: Entry) -> DataType | None:
    if found := next((each for name, each in _SCALARS.items() if general.is_a(f"ScalarValues::{name}")), None):
        return found
    if general.path in _ANY_NUMBER:
        return DataType(REAL)
    return DataType(REAL, dimension_of(general)) if general.is_a("Quantities::ScalarQuantityValue") else None


def of_dialect(missing: terms.Named) -> DataType | None:
    if missing.rivals or missing.name not in dialect.TYPES:
        # People write `VoltageValue` for what the library has only as `ISQ::voltage`.
        name = missing.name.removesuffix("Value")
        quantity = (
            entry("ISQ").member(name[:1].lower() + name[1:]) if name != missing.name and not missing.rivals else None
        )
        return of_library(quantity) if quantity else None
    sort, low, high = dialect.TYPES[missing.name]
    return DataType(sort, None if sort is REAL else NONE, low, high)


def _is_stub(declaration: Declaration) -> bool:
    return declaration.is_definition and declaration.name in _SCALARS and not declaration.ancestry.generals


def _narrowest(types: list[DataType]) -> DataType:
    first = min(types, key=lambda each: (not each.dimension, each.sort is REAL))
    lows = [each.low for each in types if each.low is not None]
    highs = [each.high for each in types if each.high is not None]
    return first._replace(low=max(lows, default=None), high=min(highs, default=None))


def _flaw_in(enumeration: Declaration, literals: list[Declaration]) -> str | None:
    if any(is_enumeration(each) for each in enumeration.binder.inheritance.classifiers(enumeration)[1:]):
        return "an enumeration that inherits literals"
    if not literals:
        return "an enumeration with no literals"
    values = [_plain(each.value) for each in literals if each.value and Modifier.REF not in each.modifiers]
    if len(values) > 1 and (None in values or len(set(values)) < len(values) or len({v and v[1] for v in values}) > 1):
        return "an enumeration whose literals may have the same value"
    return None


def _plain(value: terms.Term) -> tuple[object, str] | None:
    """A constant, with its unit."""
    match value:
        case terms.Literal():
            return value.value, ""
        case terms.Unary(operator="-", operand=terms.Literal(value=int(number))):
            return -number, ""
        case terms.Quantity(value=terms.Literal()):
            return value.value.value, value.unit.span.text  # type: ignore[union-attr]
    return None
