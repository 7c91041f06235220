"""The values that a number can take: their bounds, and their common divisor. Guards play no part in it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from math import gcd, inf, lcm
from typing import TYPE_CHECKING, NamedTuple

from statecert.model.build import substitute
from statecert.model.expr import INT, Expr, Number, Op, conjuncts, fold, variables_of
from statecert.model.statements import Assign, Havoc, Send

if TYPE_CHECKING:
    from statecert.model.system import System

Bound = Number | float  # a float is infinite
_ROUNDS = 24  # before a bound that still moves is given up


def common_divisor(numbers: Iterable[Bound]) -> Fraction:
    """The greatest, of the finite ones. It is zero if they all are."""
    finite = [Fraction(each) for each in numbers if not isinstance(each, float)]
    denominator = lcm(*(each.denominator for each in finite))
    return Fraction(gcd(*(int(each * denominator) for each in finite)), denominator)


class Spread(NamedTuple):
    low: Bound
    high: Bound
    grain: Fraction
    is_whole: bool  # every value is a multiple of the grain

    @property
    def is_bounded(self) -> bool:
        return -inf < self.low and self.high < inf

    def join(self, other: Spread) -> Spread:
        return self.within(other, min(self.low, other.low), max(self.high, other.high))

    def within(self, other: Spread, low: Bound, high: Bound) -> Spread:
        """Of a sum of multiples of the two."""
        return Spread(low, high, common_divisor((self.grain, other.grain)), self.is_whole and other.is_whole)


class Interval(NamedTuple):
    low: Bound = -inf
    high: Bound = inf
    is_exact: bool = True  # it is closed, and all of it is allowed


def interval_of(term: Expr, ranges: Iterable[Expr]) -> Interval:
    low, high, is_exact = Interval()
    for part in (part for each in ranges for part in conjuncts(substitute(each, {})) if term in variables_of(part)):
        is_simple = part.op in (Op.LT, Op.LE, Op.EQ) and term in part.args and Op.CONST in (e.op for e in part.args)
        is_exact = is_exact and is_simple and part.op is not Op.LT
        if is_simple:
            is_upper = part.args[0] is term
            end = part.args[is_upper].value
            high = min(high, end) if is_upper or part.op is Op.EQ else high
            low = max(low, end) if not is_upper or part.op is Op.EQ else low
    return Interval(low, high, is_exact)


def _open(term: Expr, allowed: Interval) -> Spread:
    low, high, is_exact = allowed
    if term.sort is INT:
        return Spread(low, high, Fraction(1), True)
    # An open interval needs a multiple of the grain inside it.
    return Spread(low, high, common_divisor((low, high)) / (1 if is_exact else 2), low == high)


def _point(value: Number) -> Spread:
    return Spread(value, value, abs(Fraction(value)), True)


def _source(term: Expr, ranges: Sequence[Expr]) -> Spread:
    for options in (substitute(each, {}).args for each in ranges if each.op is Op.OR):  # as variants give
        points = [interval_of(term, [each]) for each in options]
        if points and all(each.low == each.high for each in points):
            return reduce(Spread.join, (_point(Fraction(each.low)) for each in points))
    return _open(term, interval_of(term, ranges))


class Spreads:
    def __init__(self, system: System, asked: Iterable[Expr]) -> None:
        """For those expressions and their parts."""
        self._sources = _sources_in(system)
        self._known: dict[Expr, Spread | None] = {}
        terms = [each for each in variables_of(*asked) if each.sort.is_numeric]
        for term in terms:
            read = variables_of(*(each for each in self._sources[term] if isinstance(each, Expr)))
            terms += [each for each in read if each.sort.is_numeric and each not in terms]
        self._known = dict.fromkeys(terms)
        for _ in terms:
            self._known = self._next()
        early, rounds = self._known, 0
        while (grown := self._joined(self._next())) != self._known:
            rounds += 1
            if rounds > _ROUNDS:
                grown = {term: _widened(early[term], self._known[term], new) for term, new in grown.items()}
            self._known = grown
        if rounds > _ROUNDS:  # this wins back a bound that `min` or `max` keeps
            narrower = self._next()
            for term, known in self._known.items():
                if known and (bounds := narrower[term]):
                    self._known[term] = known._replace(low=bounds.low, high=bounds.high)
        self._done = dict(self._known)

    def of(self, expression: Expr) -> Spread:
        return fold(expression, _combined, self._done) or _point(0)

    def _next(self) -> dict[Expr, Spread | None]:
        done = dict(self._known)
        return {
            term: reduce(
                _either, (e if isinstance(e, Spread) else fold(e, _combined, done) for e in self._sources[term]), None
            )
            for term in self._known
        }

    def _joined(self, fresh: dict[Expr, Spread | None]) -> dict[Expr, Spread | None]:
        """A grain that has been given up stays as it is."""
        found = {}
        for term, old in self._known.items():
            new = _either(old, fresh[term])
            is_kept = old and new and not old.is_whole and old.grain
            found[term] = new._replace(grain=old.grain) if old and new and is_kept else new
        return found


def _widened(early: Spread | None, old: Spread | None, new: Spread | None) -> Spread | None:
    if old is None or new is None:
        return new
    low, high = -inf if new.low < old.low else old.low, inf if new.high > old.high else old.high
    if new.grain == old.grain:
        return new._replace(low=low, high=high)
    return Spread(low, high, (early or old).grain or new.grain, False)


def _sources_in(system: System) -> dict[Expr, list[Expr | Spread]]:
    from statecert.model.system import Role

    found: dict[Expr, list[Expr | Spread]] = defaultdict(list)
    for each in (each for each in system.attributes if each.term.sort.is_numeric):
        if each.initial:
            found[each.term].append(substitute(each.initial, {}))
        if each.role is Role.INPUT or (each.role is Role.VARIABLE and not each.initial):
            found[each.term].append(_source(each.term, each.ranges))
    external = [each.event for machine in system.machines for each in machine.external]
    for event in map(system.event.__getitem__, (*external, *(each.event for each in system.rendezvous))):
        for field in (each for each in event.fields if each.sort.is_numeric):
            found[field].append(_source(field, event.ranges))
    for statement in system.statements():
        if isinstance(statement, Assign):
            found[statement.target].append(substitute(statement.value, {}))
        elif isinstance(statement, Havoc):
            low, high = statement.low, statement.high
            allowed = Interval(-inf if low is None else low, inf if high is None else high)
            found[statement.target].append(_open(statement.target, allowed))
        elif isinstance(statement, Send):
            for field, value in statement.payload:
                found[field].append(substitute(value, {}))
    return found


def _either(one: Spread | None, other: Spread | None) -> Spread | None:
    return one.join(other) if one and other else one or other


def _combined(part: Expr, operands: list[Spread | None]) -> Spread | None:
    """None is for what has no value so far."""
    if not part.sort.is_numeric or part.op is Op.VAR:
        return None
    if part.op is Op.CONST:
        return _point(part.value)
    a, b = operands[-2:]
    if part.op is Op.ITE:
        test = part.args[0]
        if a and b and test.op in (Op.LT, Op.LE) and set(test.args) == set(part.args[1:]):
            pick = min if test.args[0] is part.args[1] else max
            return a.within(b, pick(a.low, b.low), pick(a.high, b.high))
        return _either(a, b)
    if a is None or b is None:
        return None
    match part.op:
        case Op.ADD:
            return a.within(b, a.low + b.low, a.high + b.high)
        case Op.SUB:
            return a.within(b, a.low - b.high, a.high - b.low)
        case Op.MUL:
            return _tamed(_product(a, b))
        case Op.MOD:
            most = max(-b.low, b.high)
            return a.within(b, max(min(a.low, 0), -most), min(max(a.high, 0), most))
        case Op.DIV if b.is_bounded and b.low * b.high > 0:
            low, high, _, _ = _product(a, Spread(1 / Fraction(b.high), 1 / Fraction(b.low), b.grain, False))
            return _tamed(Spread(low, high, common_divisor((low, high)), False))
    return Spread(-inf, inf, Fraction(0), False)


def _product(a: Spread, b: Spread) -> Spread:
    ends = [x * y if x and y else 0 for x in (a.low, a.high) for y in (b.low, b.high)]
    return Spread(min(ends), max(ends), a.grain * b.grain, a.is_whole and b.is_whole)


def _tamed(spread: Spread) -> Spread:
    """Squaring a number round after round would soon fill the memory."""

    def is_huge(number: Bound) -> bool:
        return not isinstance(number, float) and max(abs(number.numerator), number.denominator) >> 128 > 0

    low, high = -inf if is_huge(spread.low) else spread.low, inf if is_huge(spread.high) else spread.high
    return Spread(low, high, Fraction(0), False) if is_huge(spread.grain) else spread._replace(low=low, high=high)
