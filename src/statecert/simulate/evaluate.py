"""The value of an expression."""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, assert_never

from statecert.model.expr import Expr, Op, Value
from statecert.model.operators import Kind


def _remainder(left: int, right: int) -> int:
    return left - right * int(Fraction(left, right))


_NEUTRAL = {Op.AND: True, Op.OR: False}
_STRICT: dict[Op, Callable[..., Any]] = {
    Op.EQ: operator.eq,
    Op.LT: operator.lt,
    Op.LE: operator.le,
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.DIV: Fraction,
    Op.MOD: _remainder,
}


def evaluate(expression: Expr, look_up: Callable[[Expr], Value]) -> Value:
    """Variables, atoms and earlier values come from `look_up`. A zero divisor raises ZeroDivisionError."""
    known: dict[Expr, Value] = {}

    def value(part: Expr) -> Value:
        if part not in known:
            known[part] = compute(part)
        return known[part]

    def compute(part: Expr) -> Value:
        op, args = part.op, part.args
        result: Value
        match op.kind:
            case Kind.LEAF:
                result = part.value if op is Op.CONST else look_up(part)
            case Kind.MEMORY:
                result = look_up(part)
            case Kind.COMPARISON | Kind.ARITHMETIC:
                result = _STRICT[op](*[value(arg) for arg in args])
            case Kind.CONNECTIVE if op is Op.NOT:
                result = not value(args[0])
            case Kind.CONNECTIVE if op is Op.IMPLIES:
                result = not value(args[0]) or value(args[1])
            case Kind.CONNECTIVE:
                result = _NEUTRAL[op]
                for arg in args:
                    if value(arg) != result:
                        return not result
            case Kind.CONDITIONAL:
                result = value(args[1] if value(args[0]) else args[2])
            case Kind.MEMBERSHIP:
                result = part.value[0] <= value(args[0]) <= part.value[1]
            case Kind.TEMPORAL | Kind.QUANTIFIER:
                raise AssertionError("this has no value at one moment")
            case _:
                assert_never(op.kind)
        return result

    return value(expression)
