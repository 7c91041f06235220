"""The syntax tree. It records what was written and gives it no meaning."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from statecert.base.source import Source, Span
from statecert.syntax.directives import Directive

if TYPE_CHECKING:
    from statecert.base.sequences import Protocol

# Ends that no state's name can hide.
START, DONE, TERMINATE = "(start)", "(done)", "(terminate)"

# Expressions. Parentheses leave no node.


class Literal(NamedTuple):
    span: Span
    value: bool | int | Fraction | str  # a Fraction if written with a point or an exponent


class Name(NamedTuple):
    """`a::b::c`, with quotes and escapes removed."""

    span: Span
    parts: tuple[str, ...]


class Member(NamedTuple):
    """`base.name`"""

    span: Span
    base: Expression
    name: Name


class Unary(NamedTuple):
    span: Span
    operator: str  # `not` (also for `!`), `-`, `+`, `~`
    operand: Expression


class Binary(NamedTuple):
    span: Span
    operator: str  # as written, but `and` also for `&&` and `&`, `or` for `||` and `|`, `**` for `^`
    left: Expression
    right: Expression


class Conditional(NamedTuple):
    span: Span
    condition: Expression
    when_true: Expression
    when_false: Expression


class Argument(NamedTuple):
    name: Name | None
    value: Expression


class Call(NamedTuple):
    span: Span
    callee: Expression
    arguments: tuple[Argument, ...]
    is_new: bool = False


class Quantity(NamedTuple):
    """`value [unit]`, and fsmc's `500 ms` in a time trigger."""

    span: Span
    value: Expression
    unit: Expression


class Index(NamedTuple):
    """`base#(position)`"""

    span: Span
    base: Expression
    position: Expression


class Sequence(NamedTuple):
    """`(a, b)`; empty for `()` and `null`."""

    span: Span
    items: tuple[Expression, ...]


class Unbounded(NamedTuple):
    """`*`"""

    span: Span


class Body(NamedTuple):
    """`{ in x; x > 0 }`. `s->f { ... }` arrives as the call `f(s, { ... })`."""

    span: Span
    calculation: Element


class Unread(NamedTuple):
    """A valid expression of which only the operands are kept, such as a cast."""

    span: Span
    description: str  # a noun phrase, as in "a cast with 'as'"
    operands: tuple[Expression, ...] = ()


Expression = (
    Literal
    | Name
    | Member
    | Unary
    | Binary
    | Conditional
    | Call
    | Quantity
    | Index
    | Sequence
    | Unbounded
    | Body
    | Unread
)
Reference = Name | Member

# What is particular to one kind of element.


class Import(NamedTuple):
    """Kind `import`."""

    target: Name
    members: bool  # `::*`
    recursive: bool  # `::**`
    takes_all: bool = False  # `import all`, which takes private members too
    is_filtered: bool = False


class Text(NamedTuple):
    """Kinds `doc`, `comment` and `rep`. The text is without its delimiters and the leading stars of its lines."""

    text: str


class About(NamedTuple):
    """Kind `metadata`, written `@T` or `metadata m : T`; `T` is in `typed_by` either way."""

    targets: tuple[Name, ...]


class Connector(NamedTuple):
    """Kinds `connection`, `interface`, `binding`, `flow`, `message`, `allocation` and `dependency`, with ends."""

    ends: tuple[Reference, ...]
    payload: Reference | None = None  # the type after `of`
    sizes: tuple[Expression, ...] = ()  # every bound in the multiplicities of the ends


class Accept(NamedTuple):
    """Kind `accept`, and the trigger of a transition."""

    span: Span
    kind: str  # `event`, `when`, `after`, `at` or `every`
    event: Reference | None = None
    payload_name: str | None = None
    argument: Expression | None = None  # the condition or the time
    via: Expression | None = None


class Transition(NamedTuple):
    """Kind `transition` if that word, a trigger or an effect is written, else `succession`.

    A lone `then b;` has only a target, and a lone `first a;` only a source.
    """

    source: Reference | None = None
    trigger: Accept | None = None
    guard: Expression | None = None
    is_else: bool = False  # `else b;` and fsmc's `if else`
    effect: Element | None = None
    target: Reference | None = None
    history: str | None = None  # `shallow` or `deep`, for fsmc's `S[H]` and `S[H*]`
    priority: Expression | None = None  # fsmc's `priority = 1`


class Assignment(NamedTuple):
    """Kind `assign`. `n += 2` and `n++` arrive as `n := n + 2` and `n := n + 1`."""

    target: Expression
    value: Expression


class Send(NamedTuple):
    """Kind `send`."""

    payload: Expression | None
    via: Expression | None
    to: Expression | None


class If(NamedTuple):
    """Kind `if`. A branch is an `action` element or, after `else`, another `if`."""

    condition: Expression
    when_true: Element
    when_false: Element | None


class While(NamedTuple):
    """Kind `while`; `loop` has no condition."""

    condition: Expression | None
    body: Element
    until: Expression | None


class For(NamedTuple):
    """Kind `for`."""

    variable: Element
    values: Expression
    body: Element


class Satisfy(NamedTuple):
    """Kind `satisfy`. The requirement is in `references` or, after the word `requirement`, declared here."""

    by: Reference | None


class Formula(NamedTuple):
    """Kind `property`: fsmc's `assert property Name : F;`. The formula is left as text."""

    span: Span


class Names(NamedTuple):
    """Kind `defer` (fsmc's `defer A, B;`) and kind `terminate` (what it ends, if given)."""

    items: tuple[Expression, ...]


Detail = (
    Import
    | Text
    | About
    | Connector
    | Accept
    | Transition
    | Assignment
    | Send
    | If
    | While
    | For
    | Satisfy
    | Formula
    | Names
)


@dataclass(slots=True, eq=False)
class Element:
    """A declaration or a statement.

    `kind` is its keyword (`package`, `part`, `state`, `use case`, ...), or `reference` for a usage with none. The word
    that an introducer implies is filled in: `exhibit s` is a `state`, `perform a` and `entry a` are `action`s,
    `assert c` and `require c` are `constraint`s, `verify r` is a `requirement`; each has the introducer among its
    `modifiers` and the target in `references`. `alias a for b` has `b` there too.

    `modifiers` also holds directions, visibilities, `abstract`, `ref`, `end`, `variant`, `return`, `subject`, `not`,
    `parallel`, a leading `then`, `conjugated` for `: ~T`, fsmc's `history`, `deep` and `choice`, `final`,
    and `sequence` for an action whose steps run as written: a bare block, or one with fsmc's statements.
    """

    kind: str
    span: Span
    is_definition: bool = False
    name: str | None = None
    short_name: str | None = None
    name_span: Span | None = None
    modifiers: frozenset[str] = frozenset()
    tags: tuple[Reference, ...] = ()  # `#name` prefixes
    typed_by: tuple[Reference, ...] = ()
    specializes: tuple[Reference, ...] = ()  # also subsettings
    redefines: tuple[Reference, ...] = ()
    references: Reference | None = None
    multiplicity: tuple[Expression | None, Expression] | None = None  # lower bound if written, upper bound
    value: Expression | None = None
    value_operator: str | None = None  # `=`, `:=` or `default`
    body: tuple[Element, ...] = ()
    result: Expression | None = None  # the closing expression of a calculation or constraint
    detail: Detail | None = None


class Placement(NamedTuple):
    """A directive of a diagram, where the order of the text does not tell which element holds which."""

    directive: Directive
    around: list[Element]  # outermost first
    target: Element | Directive | None  # what it stands before; none if it speaks of the whole body


class Skipped(NamedTuple):
    """An error node: text that did not parse, and is in no element. Each field errs on the side of too much."""

    span: Span
    chains: tuple[tuple[str, ...], ...]  # the qualified names of what it could act on
    declares: frozenset[str]
    imports: bool = False


class SourceTree(NamedTuple):
    source: Source
    elements: tuple[Element, ...]
    directives: tuple[Span, ...]  # comments that start like one: from the `@` to the end of the line, or from a `/*`
    placements: tuple[Placement, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    is_drawn: bool = False  # its elements are state diagrams
    protocols: tuple[tuple[Protocol, list[Directive]], ...] = ()  # each with its links to requirements


def elements_in(root: Element) -> list[Element]:
    """The root and every element below it, effects and branches included, in no set order."""
    found = [root]
    for element in found:
        found += element.body
        if isinstance(element.detail, Transition | If | While | For):
            found += [each for each in element.detail if isinstance(each, Element)]
    return found


def references_in(*roots: object) -> Iterator[Reference]:
    return (each for each in everything_in(*roots) if isinstance(each, Reference))


def everything_in(*roots: object) -> Iterator[object]:
    """The elements, details and expressions at and below the roots, in no set order."""
    pending = list(roots)
    while pending:
        yield (found := pending.pop())
        if isinstance(found, Element):
            pending += filter(None, (*found.body, found.value, found.result, found.detail))
        elif isinstance(found, tuple) and not isinstance(found, Span | Name):
            pending += found


def last_name(reference: Reference) -> str:
    return (reference.name if isinstance(reference, Member) else reference).parts[-1]
