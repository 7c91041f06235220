"""What a part promises the rest of its system, and under which assumptions."""

from collections.abc import Sequence
from typing import NamedTuple

from statecert.base.source import Span
from statecert.model.expr import Expr, Op, looks_ahead, node


class Share(NamedTuple):
    """What one instance adds to a property."""

    owner: str  # the path of the instance that states it
    formula: Expr
    is_required: bool = False  # by a requirement that is no contract, and so under its own assumptions alone


class Contract(NamedTuple):
    """One formula that verdicts may rest on."""

    name: str  # such as `commands of control`
    part: str  # its path
    text: str
    span: Span
    premises: tuple[Expr, ...]  # conditions on one configuration
    promise: Expr  # in LTL
    outputs: frozenset[Expr] = frozenset()  # that the part sets, if nothing proves the promise
    proved_in: str | None = None  # the path of the part whose system has it as a property, with the same span
    is_premise: bool = False  # the part itself relies on it, and the system around it proves it

    @property
    def formula(self) -> Expr:
        return as_long_as(self.premises, self.promise)


def as_long_as(premises: Sequence[Expr], promise: Expr) -> Expr:
    """A promise about the future is kept on the runs where the premises never fail."""
    if not premises:
        return promise
    holds = premises[0] if len(premises) == 1 else node(Op.AND, *premises)
    if promise.op is Op.GLOBALLY and not looks_ahead(*promise.args):
        return node(Op.GLOBALLY, node(Op.IMPLIES, node(Op.HISTORICALLY, holds), promise.args[0]))
    return node(Op.IMPLIES, node(Op.GLOBALLY, holds), promise)


def conjunction(one: Expr, other: Expr) -> Expr:
    """Of two formulas. That of two invariants is one."""
    if one is other:
        return one
    if one.op is other.op is Op.GLOBALLY:
        return node(Op.GLOBALLY, node(Op.AND, one.args[0], other.args[0]))
    return node(Op.AND, one, other)


def is_within(path: str, part: str) -> bool:
    return path == part or path.startswith((f"{part}.", f"{part}#"))
