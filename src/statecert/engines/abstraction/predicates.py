"""Conditions on hidden numbers, rewritten over predicates of one shape: a linear form below a bound."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import product
from math import ceil, floor, gcd, lcm
from typing import NamedTuple

from statecert.analysis.hiding import MOST_VALUES_LISTED
from statecert.engines.smt.linear import Linear, number
from statecert.engines.smt.tasks import GaveUpError
from statecert.lower.transition_system import TransitionSystem
from statecert.model.build import and_, any_of, eq, le, lt, not_, or_, rebuild, substitute
from statecert.model.expr import COMPARISONS, FALSE, INT, TRUE, Expr, Number, Op, const, fold, variables_of, walk

_MOST_CASES = 128
_PREDICATES_BETWEEN_PAUSES = 3_000


class Cut(NamedTuple):
    """In the order of these, each predicate on a form implies the next."""

    bound: Number
    is_inclusive: bool


class Predicate(NamedTuple):
    form: Expr  # a sum with whole factors that share no divisor, of which the first is positive
    cut: Cut


Cases = dict[frozenset[tuple[Expr, Number]], tuple[Linear, Expr]]  # each value that a number can have, and when


class Predicates:
    def __init__(self, system: TransitionSystem, hidden: frozenset[Expr], pause: Callable[[], None]) -> None:
        """`pause` is called now and then, and may raise."""
        self.system, self.hidden, self._pause, self._made = system, hidden, pause, 0
        self.of: dict[Expr, Predicate] = {}  # for each comparison that has been made here
        self.sums: dict[Expr, Linear] = {}  # for each form
        self._variables: dict[Expr, frozenset[Expr]] = {}
        self._state = frozenset(each.term for each in system.state)
        self._rank = {term: position for position, term in enumerate(system.variable)}
        self._done: dict[Expr, Expr | Cases] = {}
        self._listed: dict[Expr, Expr | Cases] = {}

    def variables(self, form: Expr) -> frozenset[Expr]:
        if form not in self._variables:
            self._variables[form] = frozenset(variables_of(form))
        return self._variables[form]

    def is_on_state(self, form: Expr) -> bool:
        return self.variables(form) <= self._state

    def atom(self, predicate: Predicate) -> Expr:
        form, (bound, is_inclusive) = predicate
        found = (le if is_inclusive else lt)(form, number(bound))
        self.of[found] = predicate
        self.sums.setdefault(form, Linear({form: 1}))
        return found

    def within(self, *conditions: Expr) -> list[Predicate]:
        """Those of conditions that are already rewritten."""
        return [self.of[part] for part in walk(conditions) if part in self.of]

    def is_negative(self, total: Linear, or_zero: bool) -> Expr:
        """As a predicate, its negation or a constant."""
        self._made += 1
        if self._made % _PREDICATES_BETWEEN_PAUSES == 0:
            self._pause()
        if not total.terms:
            return const(total.constant < 0 or (or_zero and total.constant == 0))
        terms = sorted(total.terms, key=lambda term: self._rank.setdefault(term, len(self._rank)))
        if total.factors[terms[0]] < 0:
            return not_(self.is_negative(total.scaled(-1), not or_zero))
        factors = [Fraction(total.factors[term]) for term in terms]
        scale = Fraction(lcm(*(each.denominator for each in factors)), gcd(*(each.numerator for each in factors)))
        form = Linear({term: each * scale for term, each in zip(terms, factors, strict=True)})
        bound, written = -total.constant * scale, form.expression()
        self.sums[written] = form
        if written.sort is INT:
            return self.atom(Predicate(written, Cut(floor(bound) if or_zero else ceil(bound) - 1, True)))
        return self.atom(Predicate(written, Cut(bound, or_zero)))

    def below(self, total: Linear, cut: Cut) -> Expr:
        return self.is_negative(total.plus(Linear.of(number(cut.bound)), -1), cut.is_inclusive)

    def rewritten(self, expression: Expr) -> Expr:
        """For one that is not a hidden number."""
        found = fold(expression, self._combine, self._done)
        assert isinstance(found, Expr)
        return found

    def cases(self, value: Expr) -> list[tuple[Linear, Expr]]:
        """Exactly one of the conditions holds."""
        return list(self._as_cases(fold(value, self._combine, self._done)).values())

    def after(self, form: Expr, updates: Mapping[Expr, Expr]) -> list[tuple[Linear, Expr]]:
        return self.cases(substitute(form, updates))

    def _combine(self, part: Expr, operands: list[Expr | Cases]) -> Expr | Cases:
        if part in self.hidden:
            return _only(Linear({part: 1}))
        plain = [each for each in operands if isinstance(each, Expr)]
        return rebuild(part, plain) if len(plain) == len(operands) else self._lifted(part, operands)

    def _as_cases(self, value: Expr | Cases) -> Cases:
        found = fold(value, self._list, self._listed) if isinstance(value, Expr) else value
        if isinstance(found, Expr):
            raise GaveUpError("a hidden number meets one that has too many values to be listed")
        return found

    def _list(self, part: Expr, operands: list[Expr | Cases]) -> Expr | Cases:
        """The values of a number that is not hidden."""
        if not part.sort.is_numeric:
            return part
        if part.op is Op.CONST:
            return _only(Linear.of(part))
        if part.op is not Op.VAR:
            return part if any(isinstance(each, Expr) for each in operands[-2:]) else self._lifted(part, operands)
        known = self.system.variable.get(part)
        if part in self.hidden or known is None or (known.high or 0) - (known.low or 0) >= MOST_VALUES_LISTED:
            return part  # an obstacle only if its value is needed
        values = map(const, range(int(known.low or 0), int(known.high or 0) + 1))
        return _gathered([(Linear.of(each), eq(part, each)) for each in values])

    def _lifted(self, part: Expr, operands: list[Expr | Cases]) -> Expr | Cases:
        left, right = (list(self._as_cases(each).values()) for each in operands[-2:])
        if part.op is Op.ITE:
            test = operands[0]
            assert isinstance(test, Expr)
            sides = ((test, left), (not_(test), right))
            return _gathered([(value, and_(side, when)) for side, cases in sides for value, when in cases])
        if len(left) * len(right) > 4 * _MOST_CASES:
            raise GaveUpError("a number has too many cases to be abstracted")
        pairs = [
            (a, b, when) for (a, one), (b, other) in product(left, right) if (when := and_(one, other)) is not FALSE
        ]
        if part.op in COMPARISONS:
            return any_of(and_(when, self._compared(part.op, a.plus(b, -1))) for a, b, when in pairs)
        return _gathered([(_computed(part, a, b), when) for a, b, when in pairs])

    def _compared(self, op: Op, difference: Linear) -> Expr:
        if op is Op.EQ:
            return and_(self.is_negative(difference, True), not_(self.is_negative(difference, False)))
        return self.is_negative(difference, op is Op.LE)


def _only(value: Linear) -> Cases:
    return _gathered([(value, TRUE)])


def _gathered(cases: list[tuple[Linear, Expr]]) -> Cases:
    found: Cases = {}
    for value, when in cases:
        if when is not FALSE:
            key = frozenset(value.factors.items())
            found[key] = value, or_(found[key][1], when) if key in found else when
    if len(found) > _MOST_CASES:
        raise GaveUpError("a number has too many cases to be abstracted")
    return found


def _computed(part: Expr, left: Linear, right: Linear) -> Linear:
    if part.op in (Op.ADD, Op.SUB):
        return left.plus(right, 1 if part.op is Op.ADD else -1)
    return Linear.of(rebuild(part, [left.expression(), right.expression()]))
