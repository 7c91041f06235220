"""The variables that hold a chart's data, and those that its translation adds."""

from collections.abc import Iterator

from statecert.base.source import Span
from statecert.frontend.scxml.values import Absent, Case, InexactError, Scalar, Value, merged, type_of
from statecert.model.build import and_, ite
from statecert.model.expr import (
    BOOL,
    INT,
    REAL,
    TRUE,
    Expr,
    Op,
    Sort,
    const,
    default_value,
    enumeration,
    node,
    var,
    variables_of,
)
from statecert.model.statements import Assign, Block
from statecert.model.system import Attribute, Role
from statecert.syntax.lexer import quoted

MOST_STRINGS = 64  # in one place


def blank(sort: Sort) -> Expr:
    return const(default_value(sort), sort)


def has(term: Expr, literal: Expr) -> Expr:
    """Not simplified to a test of membership, which is for the lowering alone."""
    return node(Op.EQ, term, literal)


def implied(span: Span, target: Expr, value: Expr) -> Assign:
    return Assign(span, target, value, is_implied=True)


class Hidden:
    """The variables that only carry out the rules."""

    def __init__(self) -> None:
        self.attributes: dict[Expr, Attribute] = {}

    def variable(self, name: str, sort: Sort, span: Span, initial: Expr | None = None) -> Expr:
        term = var(name, sort)
        self.attributes.setdefault(term, Attribute(term, span, Role.VARIABLE, initial or blank(sort), is_internal=True))
        return term

    def temporary(self, name: str, sort: Sort, span: Span) -> Expr:
        term = var(name, sort)
        self.attributes.setdefault(term, Attribute(term, span, Role.TEMPORARY, is_internal=True))
        return term


class Cell:
    """A place for a value: a `<data>`, or a field of an event. It has one variable for each type that it can hold.

    What it can hold grows as the chart is read, and the chart is read again until nothing grows.
    """

    def __init__(self, owner: str, name: str, span: Span, strings: Sort, declared: Sort | None = None) -> None:
        self._owner, self.name, self.span, self._strings, self._declared = owner, name, span, strings, declared
        self.holds: dict[Sort | str | Absent, None] = {declared: None} if declared else {}

    @property
    def path(self) -> str:
        return f"{self._owner}.{quoted(self.name)}"

    def _term(self, name: str, sort: Sort) -> Expr:
        return var(f"{self._owner}.{quoted(name)}", sort)

    @property
    def _sorts(self) -> dict[str, Sort]:
        held = {self._strings if isinstance(each, str) else each for each in self.holds}
        sorts = {"number": REAL if REAL in held else INT, "string": self._strings, "boolean": BOOL}
        return {kind: sort for kind, sort in sorts.items() if sort in held}

    @property
    def types(self) -> list[str]:
        return [*self._sorts, *(each.value for each in Absent if each in self.holds)]

    @property
    def sort(self) -> Sort | None:
        """If all its values have one, and so one variable says it all."""
        return next(iter(self._sorts.values()), None) if len(self.types) == 1 else None

    @property
    def _parts(self) -> dict[str, Expr]:
        sorts = enumerate(self._sorts.items())
        return {kind: self._term(f"{self.name} as {kind}" if n else self.name, sort) for n, (kind, sort) in sorts}

    @property
    def _tag(self) -> Expr | None:
        types = tuple(self.types)
        return self._term(f"typeof {self.name}", enumeration(" or ".join(types), types)) if types[1:] else None

    @property
    def terms(self) -> list[Expr]:
        return [*self._parts.values(), *filter(None, [self._tag])]

    def _string(self, text: str) -> Expr:
        """Formulas share the sort, and its literals are only added to."""
        if (spelt := f'"{text}"') not in self._strings.literals:
            object.__setattr__(self._strings, "literals", (*self._strings.literals, spelt))
        return const(self._strings.literals.index(spelt), self._strings)

    def read(self) -> Value:
        return merged(self._cases())

    def _cases(self) -> Iterator[Case]:
        tag, parts = self._tag, self._parts
        for position, kind in enumerate(self.types):
            has_it = has(tag, const(position, tag.sort)) if tag else TRUE
            if kind == "string":
                for text in (each for each in self.holds if isinstance(each, str)):
                    yield Case(and_(has_it, has(parts[kind], self._string(text))), text)
            else:
                yield Case(has_it, parts.get(kind) or Absent(kind))

    def _admit(self, scalar: Scalar) -> None:
        held = scalar.sort if isinstance(scalar, Expr) else scalar
        if self._declared and held is not self._declared and (held, self._declared) != (INT, REAL):
            what = "a fraction" if held is REAL else f"a value that may be {_described(scalar)}"
            raise InexactError(f"{what} for {self.name}, which is declared as {self._declared.name},")
        if held not in self.holds and len(self.holds) >= MOST_STRINGS:
            raise InexactError(f"{self.name}, which may hold more than {MOST_STRINGS} different strings,")
        self.holds[held] = None

    def filled(self, value: Value) -> list[tuple[Expr, Expr]]:
        """Each of its variables, with what that is when the cell has the value."""
        for _, scalar in value:
            self._admit(scalar)
        tag, parts = self._tag, self._parts
        found = {term: blank(term.sort) for term in self.terms}
        for position, (when, scalar) in enumerate(reversed(value)):
            kind = type_of(scalar)
            if tag:
                found[tag] = ite(when if position else TRUE, const(self.types.index(kind), tag.sort), found[tag])
            if not isinstance(scalar, Absent):
                term, given = parts[kind], self._string(scalar) if isinstance(scalar, str) else scalar
                given = const(given.value, term.sort) if given.op is Op.CONST else given
                found[term] = ite(when if position or tag else TRUE, given, found[term])
        return list(found.items())

    def assignment(self, value: Value, span: Span, hidden: Hidden) -> Block:
        pairs = self.filled(value)
        if len(pairs) < 2 or set(self.terms).isdisjoint(variables_of(*(given for _, given in pairs))):
            return tuple(Assign(span, term, given, is_implied=n > 0) for n, (term, given) in enumerate(pairs))
        held = {term: hidden.temporary(f"{term.name}#next", term.sort, span) for term, _ in pairs}
        return (
            *(implied(span, held[term], given) for term, given in pairs),
            *(Assign(span, term, held[term], is_implied=n > 0) for n, term in enumerate(held)),
        )


def _described(scalar: Scalar) -> str:
    return type_of(scalar) if isinstance(scalar, Absent) else f"a {type_of(scalar)}"
