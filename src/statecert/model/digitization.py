"""How fine a tick must be, for runs in whole ticks to stand for all runs in continuous time.

Rounding every moment of a run to a tick keeps each bound that says "at most" or "at least". An *open* bound, one that
says "more than" or "less than", survives only some ways to round. The mean of k such ways keeps k of them, and lies on
a tick that is k times finer.
"""

from fractions import Fraction
from functools import cache
from math import inf
from typing import NamedTuple

from statecert.model.expr import Expr, Op, names_a_time, node
from statecert.model.operators import PAST, WINDOWED, Measure, Window

MOST_PARTS = 8  # into which a tick is divided

# The operand that is asked at any number of points, by the operator and the truth value that it must have.
_REPEATED = {(op, True): 0 for op in (Op.GLOBALLY, Op.THROUGHOUT, Op.HISTORICALLY, Op.HISTORICALLY_WITHIN)}
_REPEATED |= {(op, False): 0 for op in (Op.FINALLY, Op.WITHIN, Op.ONCE, Op.ONCE_WITHIN)}
_REPEATED |= {(op, holds): int(not holds) for op in (Op.UNTIL, Op.WEAK_UNTIL, Op.SINCE) for holds in (True, False)}
_REPEATED |= {(Op.RELEASE, True): 1, (Op.RELEASE, False): 0}
_AT_ONE_POINT = frozenset({Op.NOT, Op.AND, Op.OR, Op.IMPLIES, Op.EQ, Op.ITE})


class _Bounds(NamedTuple):
    """Those that are measured from one point, and need the other end rounded the same way, count as one."""

    rounds_up: frozenset[bool] = frozenset()
    elsewhere: float = 0

    @property
    def total(self) -> float:
        return len(self.rounds_up) + self.elsewhere


def _open_ends(formula: Expr, holds: bool) -> tuple[bool, bool]:
    """Of its own window: the beginning, and the end."""
    if formula.op not in WINDOWED or formula.value.measure is not Measure.TIME:
        return False, False
    window, is_universal = formula.value, (formula.op, holds) in _REPEATED
    return is_universal and window.low > 0, window.high is not None and is_universal != window.is_strict


def open_bounds(formula: Expr, holds: bool) -> float:
    """How many a run may have to meet, to give the formula that value. Infinite if one can recur."""

    @cache
    def of(part: Expr, holds: bool) -> _Bounds:
        if not part.is_temporal:
            return _Bounds()
        op = part.op
        operands = [(n, of(arg, each)) for n, arg in enumerate(part.args) for each in op.polarities(n, holds)]
        if op in _AT_ONE_POINT:
            counts = [each.elsewhere for _, each in operands]
            needs_one = op in ((Op.OR, Op.IMPLIES) if holds else (Op.AND,))
            ways = frozenset(way for _, each in operands for way in each.rounds_up)
            return _Bounds(ways, max(counts) if needs_one else sum(counts))
        low, high = _open_ends(part, holds)
        own = [False] * low + ([part.value.is_strict == (op in PAST)] if high else [])
        repeated = _REPEATED.get((op, holds))
        return _Bounds(frozenset(own), sum(inf if n == repeated and e.total else e.total for n, e in operands))

    return of(formula, holds).total if names_a_time(formula) else 0


def with_closed_bounds(formula: Expr, holds: bool, tick: Fraction) -> Expr:
    """If a run gives the formula that value, then the same run in whole ticks gives it to this one."""

    @cache
    def of(part: Expr, holds: bool) -> Expr:
        op, args = part.op, part.args
        if not part.is_temporal:
            return part
        if op in (Op.EQ, Op.ITE):
            otherwise = node(Op.NOT, args[1]) if op is Op.EQ else args[2]
            cases = node(Op.AND, args[0], args[1]), node(Op.AND, node(Op.NOT, args[0]), otherwise)
            return of(node(Op.OR, *cases), holds)
        value, (low, high) = part.value, _open_ends(part, holds)
        if low or high:
            value = Window(value.measure, value.high, value.low + tick * low, value.is_strict != high)
        return node(op, *(of(arg, holds != op.negates(n)) for n, arg in enumerate(args)), value=value)

    return of(formula, holds)
