"""Values with their dimensions, and the rules for combining them."""

from fractions import Fraction
from typing import NamedTuple

from statecert.base.diagnostics import Code, error
from statecert.base.source import Span
from statecert.frontend.library import NONE, PERCENT, Dimension, Unit, dimension_text
from statecert.model.build import rebuild
from statecert.model.expr import REAL, Expr, Op, Value, const, node

_MOST_BITS = 8192


class Typed(NamedTuple):
    expr: Expr
    dimension: Dimension | None = NONE  # none while nothing has said what it is
    unit: Unit | None = None  # of a plain number that fsmc's `Real [m]` declares


def operation(op: Op, *args: Expr) -> Expr:
    """Only constants are folded, so that no division by zero and no implication is lost."""
    whole = node(op, *args)
    is_constant = all(arg.op is Op.CONST for arg in args)
    if not is_constant or (op in (Op.DIV, Op.MOD) and args[1].value == 0):
        return whole
    folded = rebuild(whole, list(args))
    return const(folded.value, whole.sort)


def check_size(expr: Expr, span: Span) -> None:
    """Repeated products double the digits of a constant each time."""
    if expr.op is Op.CONST and max(abs(expr.value.numerator), expr.value.denominator).bit_length() > _MOST_BITS:
        raise error(Code.E_LIMIT, f"this number needs more than {_MOST_BITS} bits", span)


def _number(value: Value) -> Expr:
    return const(int(value) if value == int(value) else value)


def scaled(expr: Expr, factor: Fraction) -> Expr:
    return expr if factor == 1 else operation(Op.MUL, expr, _number(factor))


def in_base_units(value: Typed) -> Typed:
    unit = value.unit
    if unit is None:
        return value
    expr = scaled(value.expr, unit.factor)
    return Typed(operation(Op.ADD, expr, const(unit.offset)) if unit.offset else expr, unit.dimension)


class Dimensions:
    """A variable whose type names no dimension takes the first that it meets."""

    def __init__(self) -> None:
        self.learnt: dict[Expr, Dimension] = {}
        self.with_reals: dict[Expr, Span] = {}  # what is added to, compared with or assigned to a Real, or is one

    def of(self, value: Typed) -> Dimension | None:
        if value.dimension == NONE and value.expr.op is Op.CONST and value.expr.value == 0:
            return None
        return self.learnt.get(value.expr) if value.dimension is None else value.dimension

    def with_unit(self, value: Typed, unit: Unit, span: Span) -> Typed:
        """`delay [s]`, where `delay` is a duration already, is common and means `delay`."""
        known = self.of(in_base_units(value))
        if not known:
            self.aligned(value, Typed(const(1)), span)
            return in_base_units(Typed(value.expr, NONE, unit))
        if known != unit.dimension or (unit != value.unit and unit.factor != 1):
            raise error(Code.E_TYPE, f"this value has a unit already ({dimension_text(known)})", span)
        return in_base_units(value)

    def aligned(self, left: Typed, right: Typed, span: Span) -> tuple[Typed, Expr]:
        """Both in the left one's terms, for adding, comparing or assigning."""
        if REAL in (left.expr.sort, right.expr.sort):
            self.with_reals.setdefault(left.expr, span)
            self.with_reals.setdefault(right.expr, span)
        if left.unit and (right.unit not in (None, left.unit) or self.of(right)):
            base = in_base_units(right)
            self._same(left.unit.dimension, base.dimension, span)
            shifted = operation(Op.SUB, base.expr, const(left.unit.offset)) if left.unit.offset else base.expr
            return left, scaled(shifted, 1 / left.unit.factor)
        if right.unit and self.of(left):
            right = in_base_units(right)
        dimensions = self.of(left), self.of(right)
        self._same(*dimensions, span)
        known = next((each for each in dimensions if each is not None), None)
        if known is not None:
            self.learnt |= {each.expr: known for each in (left, right) if each.dimension is None}
        both_plain = left.dimension == right.dimension == NONE
        return Typed(left.expr, NONE if both_plain else known, left.unit or right.unit), right.expr

    @staticmethod
    def _same(left: Dimension | None, right: Dimension | None, span: Span) -> None:
        if left is not None and right is not None and left != right:
            example = "20 ['%']" if PERCENT in (left, right) else "5 [m]"
            hint = f"give the number its unit, as in {example}" if NONE in (left, right) else None
            raise error(Code.E_TYPE, f"this mixes {dimension_text(left)} with {dimension_text(right)}", span, hint)
