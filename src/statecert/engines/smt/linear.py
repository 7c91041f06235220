"""Sums of multiples of terms."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce

from statecert.base.records import record
from statecert.model.build import add, mul
from statecert.model.expr import ONE, ZERO, Expr, Number, Op, const, fold


@record
class Linear:
    factors: dict[Expr, Number]  # none is zero; the constant is the factor of ONE; what is not linear counts as a term

    @staticmethod
    def of(expression: Expr) -> Linear:
        return fold(expression, _combine, {})

    @staticmethod
    def difference(comparison: Expr) -> Linear:
        """The left side less the right."""
        return Linear.of(comparison.args[0]).plus(Linear.of(comparison.args[1]), -1)

    @property
    def terms(self) -> list[Expr]:
        return [term for term in self.factors if term is not ONE]

    @property
    def constant(self) -> Number:
        return self.factors.get(ONE, 0)

    def plus(self, other: Linear, times: Number = 1) -> Linear:
        factors = dict(self.factors)
        for term, factor in other.factors.items():
            factors[term] = factors.get(term, 0) + times * factor
        return Linear({term: factor for term, factor in factors.items() if factor})

    def scaled(self, factor: Number) -> Linear:
        return Linear({}).plus(self, factor)

    def without(self, term: Expr) -> Linear:
        return Linear({other: factor for other, factor in self.factors.items() if other is not term})

    def root_in(self, term: Expr) -> Linear:
        """The value of the term that makes the sum zero."""
        return self.without(term).scaled(-1 / Fraction(self.factors[term]))

    def expression(self) -> Expr:
        return reduce(add, (mul(number(factor), term) for term, factor in self.factors.items()), ZERO)


def number(value: Number) -> Expr:
    """An Integer where it is whole, so that sums of Integers stay Integers."""
    return const(int(value) if value.denominator == 1 else value)


def _combine(part: Expr, args: list[Linear]) -> Linear:
    if part.op is Op.CONST:
        return Linear({ONE: part.value} if part.value else {})
    if part.op in (Op.ADD, Op.SUB):
        return args[0].plus(args[1], 1 if part.op is Op.ADD else -1)
    if part.op is Op.MUL:
        for one, other in (args, args[::-1]):
            if not one.terms:
                return other.scaled(one.constant)
    return Linear({part: 1})
