"""What actions do."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import assert_never

from statecert.base.records import entity
from statecert.base.source import Span
from statecert.model.expr import Expr, Number


@entity
class Assign:
    span: Span
    target: Expr
    value: Expr
    is_implied: bool = False  # by a declaration or a constraint, and not written as an action


@entity
class Havoc:
    """The target takes any value within the bounds."""

    span: Span
    target: Expr
    low: Number | None = None
    high: Number | None = None
    is_implied: bool = False


@entity
class If:
    span: Span
    condition: Expr
    when_true: Block
    when_false: Block = ()


@entity
class Opaque(If):
    """An action that the model does not spell out. To all but running code, it is `if true` around its outputs."""

    name: str = ""


@entity
class Faulty(If):
    """What a fault does in place of `when_false`, which is what the model says."""


@entity
class Send:
    span: Span
    event: str
    payload: tuple[tuple[Expr, Expr], ...]  # each field of the event, with its value
    receivers: tuple[tuple[str, str | None], ...]  # each machine, with the port it arrives through
    mishap: tuple[str, str] | None = None  # if it only tells what a fault does to a message: its name, and what
    meant: tuple[tuple[str, str | None], ...] | None = None  # the receivers that the sender meant, if others


@entity
class LoopLimit:
    """Reached when a loop is still running after its last unrolled round."""

    span: Span


@entity
class AnyOrder:
    """Steps of an action that conflict, and that no succession orders. Exactly one of the blocks runs."""

    span: Span
    orders: tuple[Block, ...]  # the first is the order of the text


Statement = Assign | Havoc | If | Send | LoopLimit | AnyOrder
Block = tuple[Statement, ...]


def blocks_in(statement: Statement) -> tuple[Block, ...]:
    match statement:
        case Assign() | Havoc() | Send() | LoopLimit():
            return ()
        case If():
            return statement.when_true, statement.when_false
        case AnyOrder():
            return statement.orders
        case _:
            assert_never(statement)


def each_replaced(block: Block, replacement: Callable[[Statement], Block]) -> Block:
    """The rounds of an unrolled loop stay one statement, by which the exports know it."""
    done = {each: replacement(each) for each in dict.fromkeys(block)}
    return tuple(new for each in block for new in done[each])


def statements_in(block: Iterable[Statement]) -> Iterator[Statement]:
    for statement in block:
        yield statement
        for inner in blocks_in(statement):
            yield from statements_in(inner)


def read_by(statement: Statement) -> tuple[Expr, ...]:
    """The expressions that the statement itself evaluates."""
    match statement:
        case Assign():
            return (statement.value,)
        case If():
            return (statement.condition,)
        case Send():
            return tuple(value for _, value in statement.payload)
        case Havoc() | LoopLimit() | AnyOrder():
            return ()
        case _:
            assert_never(statement)


def is_implied(statement: Statement) -> bool:
    """Whether the reader made all of it, so that it is no part of what the model's author wrote as an action."""
    match statement:
        case Assign() | Havoc():
            return statement.is_implied
        case Opaque() | Send() | LoopLimit():
            return False
        case If() | AnyOrder():
            inner = [each for block in blocks_in(statement) for each in block]
            return bool(inner) and all(map(is_implied, inner))
        case _:
            assert_never(statement)


def as_written(block: Block) -> Block:
    """The block's own statements in the order of the text, without the implied ones."""
    return tuple(each for one in block for each in _spliced(one) if not is_implied(each))


def _spliced(statement: Statement) -> Block:
    if isinstance(statement, AnyOrder | Faulty):
        return as_written(statement.when_false if isinstance(statement, Faulty) else statement.orders[0])
    return (statement,)
