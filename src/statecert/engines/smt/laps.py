"""A stretch of a path that comes back to the same control, with each number moved by a fixed amount."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import ceil, floor

from statecert.base.records import record
from statecert.engines.smt.linear import Linear, number
from statecert.engines.smt.preimage import along, compared
from statecert.engines.smt.relation import Relation, Values, equal_to
from statecert.model.build import add, all_of, and_, eq, evaluator, le, lt, mul, sub, substitute
from statecert.model.expr import ONE, TRUE, Expr, Number, Op, conjuncts, var, variables_of


@record
class Lap:
    """From each state in the cube, a path leads to that state with `shift` added.

    The cube is convex in the direction of the shift: if it holds for the first and the last of several laps, it
    holds for all of them.
    """

    cube: Expr
    shift: Mapping[Expr, Number]

    def moved(self, condition: Expr, laps: Expr) -> Expr:
        """The condition, of the state that many laps later."""
        return substitute(condition, {term: add(term, mul(number(size), laps)) for term, size in self.shift.items()})

    def can_repeat(self, laps: Expr) -> Expr:
        return and_(le(ONE, laps), self.cube, self.moved(self.cube, sub(laps, ONE)))

    def most_laps(self, values: Values) -> int | None:
        """From a state in the cube. None if there is no end to them."""
        limits, value = [], evaluator(values)
        for literal in conjuncts(self.cube):
            if (test := compared(literal)) is None:
                continue
            excess = Linear.difference(test).scaled(1 if test is literal else -1)
            slope = _slope(excess, self.shift)
            if test.op is Op.EQ and slope:
                limits.append(1)
            elif slope > 0:
                room = Fraction(-value(excess.expression()).value, slope)
                is_strict = (test.op is Op.LT) == (test is literal)
                limits.append(ceil(room) if is_strict else floor(room) + 1)
        return min(limits, default=None)


def lap_of(relation: Relation, frames: Sequence[Values], terms: Sequence[Expr], ends_in: Expr = TRUE) -> Lap | None:
    """The lap is over `terms`. The relation's other state variables are taken to be as in the first frame."""
    first, last = frames[0], frames[-1]
    control = [term for term in terms if not term.sort.is_numeric]
    goals = {term: var(f"{term.name}#goal", term.sort) for term in terms if term.sort.is_numeric}
    if any(first[term] != last[term] for term in control):
        return None
    shift = {term: last[term] - first[term] for term in goals if last[term] != first[term]}
    reached = {goal: last[term] for term, goal in goals.items()}
    end = and_(ends_in, equal_to(last, control), *(eq(term, goal) for term, goal in goals.items()))
    cube = along(relation, [{**values, **reached} for values in frames], end)[0]
    cube = substitute(cube, {goal: add(term, number(shift.get(term, 0))) for term, goal in goals.items()})
    literals = [_convex(literal, shift, first) for literal in conjuncts(cube)]
    if None in literals:
        return None
    return Lap(and_(equal_to(first, control), all_of(filter(None, literals))), shift)


def _slope(total: Linear, shift: Mapping[Expr, Number]) -> Number:
    return sum(factor * shift.get(term, 0) for term, factor in total.factors.items())


def _convex(literal: Expr, shift: Mapping[Expr, Number], values: Values) -> Expr | None:
    test = compared(literal)
    if test is None:
        return literal if shift.keys().isdisjoint(variables_of(literal)) else None
    difference = Linear.difference(test)
    if not shift.keys().isdisjoint(variables_of(*(term for term in difference.terms if term.op is not Op.VAR))):
        return None
    if test.op is Op.EQ and test is not literal and _slope(difference, shift):
        below = lt(*test.args)
        return below if evaluator(values)(below) is TRUE else lt(*reversed(test.args))
    return literal
