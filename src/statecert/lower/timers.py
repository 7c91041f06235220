"""The ticks that a timer starts with.

A length between two ticks is rounded either way, which covers every run in continuous time: move each moment of such a
run down to a tick. Timers that start at one moment with the same fraction of a tick are then rounded the same way.
"""

from fractions import Fraction
from math import ceil, floor

from statecert.lower.store import Store
from statecert.lower.transition_system import Variable
from statecert.model.build import add, and_, eq, ite, le, lt, mul, not_, sub, substitute
from statecert.model.chart import Transition, Varying
from statecert.model.expr import BOOL, FALSE, INT, ONE, ZERO, Expr, Fact, Op, const, var, variables_of
from statecert.model.lengths import Length
from statecert.model.system import System

_MOST_COMPARISONS = 200  # with constants. So few keep a Real finite, as they only cut its range into classes


def in_ticks(tolerance: Expr) -> Expr:
    """The input that stands for a tolerance."""
    return var(f"{tolerance.name}#ticks", INT)


class Timers:
    def __init__(self, system: System) -> None:
        self._system, self._lengths = system, system.lengths
        self.inputs: dict[Expr, Variable] = {}  # for each tolerance, what takes its place
        for rest, each in self._lengths.tolerances.items():
            low, high = self._bounds(rest, system.tick)
            self.inputs[each.term] = Variable(in_ticks(each.term), f"the ticks from {each.term.name}", low, high)
        # A parameter keeps its fraction of a tick, so the way it is rounded can change only in a wait.
        parameters = {each.term for each in system.parameters} if self._lengths.of else set()
        steady = (each.rest for each in self._lengths.of.values() if self._may_round(each))
        self._goes_up = {
            rest: var(f"#rounds_up{number}", BOOL)
            for number, rest in enumerate(dict.fromkeys(e for e in steady if parameters.issuperset(variables_of(e))), 1)
        }
        self.variables = [Variable(each, "a parameter is rounded up to a tick") for each in self._goes_up.values()]

    def _may_round(self, length: Length) -> bool:
        return not (length.rest in self._lengths.tolerances or self._lengths.spreads.of(length.rest).is_whole)

    def round_afresh(self, store: Store) -> None:
        for term in self._goes_up.values():
            store[term] = store.coin(f"{term.name}#next", "a parameter is rounded up from now on", term)

    def first_ticks(self, store: Store, timer: Transition) -> Expr:
        if not isinstance(timer.delay, Varying):
            return const(self._system.ticks(timer.delay or Fraction(0)))
        length, tick, spreads = self._lengths.of[timer], self._system.tick, self._lengths.spreads
        store.read(timer.delay.seconds, timer.span)
        ticks, rest = substitute(self._exactly(length.whole, tick), store.values), substitute(length.rest, store.values)
        is_rounded = FALSE
        if tolerance := self._lengths.tolerances.get(length.rest):
            ticks = add(ticks, in_ticks(tolerance.term))
        elif length.rest is not ZERO:
            spread = spreads.of(length.rest)
            unit = spread.grain if spread.is_whole and spread.grain else tick
            is_clipped = not spread.is_bounded  # then the rest is all of it
            low, high = (0, length.longest // unit) if is_clipped else self._bounds(length.rest, unit)
            units = _floor(rest, unit, low, high)
            ticks, is_inside = add(ticks, mul(units, const(unit // tick))), lt(const(low * unit), rest)
            if self._may_round(length):
                is_rounded = and_(is_inside, lt(rest, const(high * unit)), not_(eq(rest, mul(units, const(unit)))))
                ticks = add(ticks, ite(and_(is_rounded, self._rounds_up(store, length.rest, rest)), ONE, ZERO))
        if not length.is_positive:
            ticks = ite(lt(ticks, ZERO), ZERO, ticks)
        is_too_long = lt(const(length.longest), rest) if length.is_limited else FALSE
        store.note(Fact.TIMER_LIMIT, timer.path, is_too_long)
        for condition in (is_rounded, is_too_long):
            store.note_rounding(timer.path, condition, ticks)
        return ticks

    def _rounds_up(self, store: Store, written: Expr, value: Expr) -> Expr:
        if written in self._goes_up:
            return store[self._goes_up[written]]
        if value not in store.roundings:
            store.roundings[value] = store.coin(store.fresh_name("#up"), "a timer is rounded up to a tick", None)
        return store.roundings[value]

    def _bounds(self, part: Expr, unit: Fraction) -> tuple[int, int]:
        spread = self._lengths.spreads.of(part)
        return floor(Fraction(spread.low) / unit), ceil(Fraction(spread.high) / unit)

    def _exactly(self, part: Expr, unit: Fraction) -> Expr:
        """How many units it is, as an Integer. It is bounded, and its grain is a multiple of the unit."""
        spreads = self._lengths.spreads
        if (spread := spreads.of(part)).low == spread.high:
            return const(int(Fraction(spread.low) / unit))
        if part.sort is INT and unit.numerator == 1:
            return mul(part, const(unit.denominator))
        if part.args and all(spreads.of(each).is_bounded for each in part.args[-2:]):
            left, right = part.args[-2:]
            if part.op is Op.MUL and right.op is Op.CONST:
                return self._exactly(left, unit / right.value)
            if part.op in (Op.ITE, Op.ADD, Op.SUB):
                left, right = self._exactly(left, unit), self._exactly(right, unit)
                return (
                    ite(part.args[0], left, right)
                    if part.op is Op.ITE
                    else {Op.ADD: add, Op.SUB: sub}[part.op](left, right)
                )
        return mul(_floor(part, spread.grain, *self._bounds(part, spread.grain)), const(int(spread.grain / unit)))


def _floor(value: Expr, unit: Fraction, low: int, high: int) -> Expr:
    """The whole units in a value, or the nearer of the two bounds. No engine need divide for it."""
    if low >= high:
        return const(low)
    if high - low <= _MOST_COMPARISONS:
        middle = (low + high + 1) // 2
        below, above = _floor(value, unit, low, middle - 1), _floor(value, unit, middle, high)
        return ite(lt(value, const(middle * unit)), below, above)
    left, units = sub(value, const(low * unit)), const(low)
    for weight in (1 << bit for bit in reversed(range((high - low).bit_length()))):
        fits = le(const(weight * unit), left)
        left, units = sub(left, ite(fits, const(weight * unit), ZERO)), add(units, ite(fits, const(weight), ZERO))
    return ite(lt(value, const(high * unit)), units, const(high))
