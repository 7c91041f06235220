"""How large numbers can get, and arithmetic that all checkers agree on."""

from collections.abc import Callable

from statecert.analysis.intervals import EVERYTHING, Interval, point
from statecert.base.diagnostics import Code, error
from statecert.model.build import eq, ite, lt, rebuild, sub
from statecert.model.expr import INT, ONE, ZERO, Expr, Op, fold, node


def _remainder(left: Interval, right: Interval) -> Interval:
    size = max(-right.low, right.high, 1) - 1
    return Interval(max(-size, min(left.low, 0)), min(size, max(left.high, 0)))


def _difference(left: Interval, right: Interval) -> Interval:
    return left.plus(right.times(point(-1)))


_ARITHMETIC: dict[Op, Callable[[Interval, Interval], Interval]] = {Op.ADD: Interval.plus, Op.SUB: _difference}
_ARITHMETIC |= {Op.MUL: Interval.times, Op.MOD: _remainder}


class Extents:
    """An interval for each number, from its form alone: guards do not narrow it."""

    def __init__(self) -> None:
        self._known: dict[Expr, Interval] = {}
        self._portable: dict[Expr, Expr] = {}

    def declare(self, term: Expr, interval: Interval) -> None:
        self._known[term] = interval

    def __getitem__(self, expression: Expr) -> Interval:
        return fold(expression, self._combine, self._known)

    @staticmethod
    def _combine(part: Expr, operands: list[Interval]) -> Interval:
        if not part.sort.is_numeric or part.op in (Op.VAR, Op.DIV):
            return EVERYTHING
        if part.op is Op.CONST:
            return point(part.value)
        left, right = operands[-2:]
        if part.op is Op.ITE:
            return left.join(right)
        return _ARITHMETIC[part.op](left, right)

    def portable(self, expression: Expr) -> Expr:
        """The same value, with no zero divisor and no remainder of a negative number: checkers differ on those."""
        return fold(expression, self._rewrite, self._portable)

    def _rewrite(self, part: Expr, operands: list[Expr]) -> Expr:
        if part.op is Op.IMPLIES:
            return node(Op.IMPLIES, *operands)
        part = rebuild(part, operands)
        if part.op not in (Op.DIV, Op.MOD) or list(part.args) != operands:
            return part
        left, right = operands
        if part.op is Op.DIV:
            return ite(eq(right, ZERO), ZERO, node(Op.DIV, left, ite(eq(right, ZERO), ONE, right)))
        if part.sort is not INT:
            raise error(Code.E_UNSUPPORTED, "SMV has no remainder of Real numbers")
        return self._remainder(left, right)

    def _remainder(self, left: Expr, right: Expr) -> Expr:
        return self._remainder_by_positive(left, self._magnitude(right, ite(eq(right, ZERO), ONE, right)))

    def _magnitude(self, number: Expr, unless_negative: Expr) -> Expr:
        return ite(lt(number, ZERO), sub(ZERO, number), unless_negative) if self[number].low < 0 else unless_negative

    def _remainder_by_positive(self, left: Expr, divisor: Expr) -> Expr:
        remainder = node(Op.MOD, left, divisor)
        if self[left].low >= 0:
            return remainder
        return ite(lt(left, ZERO), sub(ZERO, node(Op.MOD, sub(ZERO, left), divisor)), remainder)
