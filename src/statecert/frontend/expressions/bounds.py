"""The bounds that types such as `Natural` and `uint8` set, and whether an expression evidently keeps within them."""

from collections.abc import Callable
from math import inf
from typing import Any

from statecert.frontend.semantic.datatypes import DataType
from statecert.model.expr import Expr, Op, const, fold, node

Interval = tuple[Any, Any]  # numbers, or infinities
ANY: Interval = (-inf, inf)


def interval_of(declared: DataType) -> Interval:
    return -inf if declared.low is None else declared.low, inf if declared.high is None else declared.high


def limits(value: Expr, declared: DataType) -> tuple[Expr, ...]:
    low = () if declared.low is None else (node(Op.LE, const(declared.low), value),)
    return low if declared.high is None else (*low, node(Op.LE, value, const(declared.high)))


def limits_text(name: str, declared: DataType) -> str:
    ends = ((">=", declared.low), ("<=", declared.high))
    return " && ".join(f"{name} {sign} {end}" for sign, end in ends if end is not None)


def is_within(value: Expr, declared: DataType, known: Callable[[Expr], Interval]) -> bool:
    """Whether that follows from its form alone, given the bounds of the variables."""

    def combine(part: Expr, operands: list[Interval]) -> Interval:
        if not operands or not part.sort.is_numeric:
            return (part.value, part.value) if part.op is Op.CONST else known(part)
        (a, b), (c, d) = operands[-2:]
        if part.op is Op.ITE:
            return min(a, c), max(b, d)
        if part.op in (Op.ADD, Op.SUB):
            return (a + c, b + d) if part.op is Op.ADD else (a - d, b - c)
        if part.op is Op.MUL:
            products = [x * y if x and y else 0 for x in (a, b) for y in (c, d)]
            return min(products), max(products)
        size = max(abs(c), abs(d)) - 1
        return (max(min(a, 0), -size), min(max(b, 0), size)) if part.op is Op.MOD else ANY

    (low, high), (least, most) = fold(value, combine, {}), interval_of(declared)
    return bool(least <= low and high <= most)
