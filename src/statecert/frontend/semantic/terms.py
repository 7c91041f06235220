"""Expressions and the details of statements, with every name resolved, unresolved or ambiguous."""

from __future__ import annotations

from enum import StrEnum, auto
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from statecert.base.source import Span
from statecert.frontend.library import Entry

if TYPE_CHECKING:
    from statecert.frontend.semantic.declarations import Declaration


class Literal(NamedTuple):
    span: Span
    value: bool | int | Fraction | str


class Reference(NamedTuple):
    """`a::b::c`"""

    span: Span
    names: tuple[str, ...]
    home: Declaration  # where it is looked up
    path: tuple[Declaration | Entry, ...] = ()  # what the names mean, as far as they resolve
    scope: Declaration | None = None  # the namespace around it in which the first name was found
    rivals: tuple[Declaration, ...] = ()  # what the next name could be, if that is ambiguous
    lost_import: Declaration | None = None  # one that finds nothing, and that could have declared the first name

    @property
    def name(self) -> str:
        return self.names[-1]

    @property
    def target(self) -> Declaration | Entry | None:
        return self.path[-1] if len(self.path) == len(self.names) else None


class Member(NamedTuple):
    """`base.name`. If the base's declaration has no such member, what the base is bound to may."""

    span: Span
    base: Term
    name: str
    target: Declaration | Entry | None = None
    rivals: tuple[Declaration, ...] = ()


class Context(NamedTuple):
    """`self`, `this` or `that`."""

    span: Span
    word: str


class Unary(NamedTuple):
    span: Span
    operator: str
    operand: Term


class Binary(NamedTuple):
    span: Span
    operator: str
    left: Term
    right: Term


class Junction(NamedTuple):
    """`a and b and c`, flat, since generated models have long chains."""

    span: Span
    operator: str
    operands: tuple[Term, ...]


class Conditional(NamedTuple):
    span: Span
    condition: Term
    when_true: Term
    when_false: Term


class Call(NamedTuple):
    span: Span
    callee: Term
    arguments: tuple[Term, ...]
    names: tuple[str | None, ...]  # of each argument that has one
    is_new: bool = False


class Quantity(NamedTuple):
    span: Span
    value: Term
    unit: Term


class Index(NamedTuple):
    span: Span
    base: Term
    position: Term


class Sequence(NamedTuple):
    span: Span
    items: tuple[Term, ...]


class Element(NamedTuple):
    """What a collection that is given `whole` has at a position. At 0 that is its size."""

    span: Span
    whole: Term
    position: int


class Unbounded(NamedTuple):
    span: Span


class Body(NamedTuple):
    span: Span
    calculation: Declaration


class Uninterpreted(NamedTuple):
    span: Span
    description: str
    operands: tuple[Term, ...]


Named = Reference | Member
Link = Member | Index  # of a chain
Term = (
    Literal
    | Reference
    | Member
    | Context
    | Unary
    | Binary
    | Junction
    | Conditional
    | Call
    | Quantity
    | Index
    | Sequence
    | Element
    | Unbounded
    | Body
    | Uninterpreted
)


class Occasion(StrEnum):
    EVENT = auto()
    WHEN = auto()
    AFTER = auto()
    AT = auto()
    EVERY = auto()


class Accept(NamedTuple):
    span: Span
    occasion: Occasion
    event: Term | None
    payload: Declaration | None
    argument: Term | None  # the condition or the time
    via: Term | None
    leaves_owner: bool  # with no source, its transition leaves the state that it is written in


class Transition(NamedTuple):
    source: Term | None = None
    trigger: Accept | None = None
    guard: Term | None = None
    is_else: bool = False
    effect: Declaration | None = None
    target: Term | None = None
    history: str | None = None
    priority: Term | None = None


class Assignment(NamedTuple):
    target: Term
    value: Term


class Send(NamedTuple):
    payload: Term | None
    via: Term | None
    to: Term | None


class If(NamedTuple):
    condition: Term
    when_true: Declaration
    when_false: Declaration | None


class While(NamedTuple):
    condition: Term | None
    body: Declaration
    until: Term | None


class For(NamedTuple):
    counter: Declaration
    values: Term
    body: Declaration


class Connector(NamedTuple):
    ends: tuple[Term, ...]
    item: Term | None
    sizes: tuple[Term, ...]


class Satisfy(NamedTuple):
    by: Term | None


class Formula(NamedTuple):
    span: Span


class Listed(NamedTuple):
    """The events of a `defer`, what a `terminate` ends, or what metadata is about."""

    items: tuple[Term, ...]


Detail = Accept | Transition | Assignment | Send | If | While | For | Connector | Satisfy | Formula | Listed


def names_in(*roots: Term | Detail | None) -> list[Named | Index]:
    """Each whole chain of names at or below the roots, and no part of one."""
    names: list[Named | Index] = []
    pending: list[object] = [*reversed(roots)]
    while pending:
        found = pending.pop()
        if not isinstance(found, tuple) or isinstance(found, Span):
            continue
        if isinstance(found, Reference):
            names.append(found)
        elif isinstance(found, Link):
            names.append(found)
            while isinstance(found, Link):
                pending += [found.position] if isinstance(found, Index) else []
                found = found.base
            pending += [] if isinstance(found, Reference) else [found]
        elif isinstance(found, Body):
            pending.append(found.calculation.result)
        elif isinstance(found, Quantity):
            pending.append(found.value)
        else:
            pending += filter(None, found[::-1])
    return names


def library_calls_in(*roots: Term | Detail | None) -> list[Call]:
    """Those with arguments, of a function that the model does not declare."""
    calls: list[Call] = []
    pending: list[object] = [*roots]
    for found in pending:
        if isinstance(found, Call) and found.arguments and isinstance(found.callee, Reference):
            calls += [found] if isinstance(found.callee.target, Entry | None) else []
        if isinstance(found, tuple) and not isinstance(found, Span | Reference | Literal):
            pending += found
    return calls


def divides(term: object) -> bool:
    """Whether a division by anything but a literal is written in it, outside its units."""
    if isinstance(term, Binary) and term.operator in ("/", "%") and not isinstance(term.right, Literal):
        return True
    is_compound = isinstance(term, tuple) and not isinstance(term, Span | Reference | Literal)
    return divides(term.value) if isinstance(term, Quantity) else is_compound and any(map(divides, term))  # type: ignore[call-overload]


def base_of(term: Term) -> Term:
    """The start of a chain."""
    while isinstance(term, Link):
        term = term.base
    return term


def items_of(term: Term) -> tuple[Term, ...]:
    return term.items if isinstance(term, Sequence) else (term,)
