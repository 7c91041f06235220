"""What is known, before any run, of the timers whose length varies."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from math import ceil, inf
from typing import TYPE_CHECKING

from statecert.base.records import record
from statecert.model.build import add, mul, substitute
from statecert.model.chart import Transition, Varying
from statecert.model.expr import ZERO, Expr, Op, const, variables_of
from statecert.model.spreads import Spreads, common_divisor, interval_of
from statecert.model.statements import Assign, Havoc, read_by

if TYPE_CHECKING:
    from statecert.model.system import System

# How much longer than every known duration a timer with no bound may be. Lengths between ticks cost more to explore.
_LIMIT_IF_WHOLE, _LIMIT_OTHERWISE = 1024, 8


@record
class Length:
    """In seconds. It is the sum of `whole`, which is a multiple of the grain, and `rest`, which need not be."""

    whole: Expr
    rest: Expr
    grain: Fraction
    longest: Fraction
    is_positive: bool
    is_limited: bool  # no bound was found, so `longest` is a limit of ours, and all of it is in `rest`


@record
class Tolerance:
    """An input that only sets timers, and may be anything in a closed interval. Its whole ticks stand for all of it."""

    term: Expr
    factor: Fraction  # seconds for each of its units


class Lengths:
    def __init__(self, system: System, known: list[Fraction]) -> None:
        """`known` are the durations that are constant."""
        timers = (each for each in system.transition.values())
        seconds = {each: substitute(each.delay.seconds, {}) for each in timers if isinstance(each.delay, Varying)}
        self.of: dict[Transition, Length] = {}
        self.tolerances: dict[Expr, Tolerance] = {}  # by the `rest` that they make
        if seconds:
            self.spreads = Spreads(system, seconds.values())
            spreads = map(self.spreads.of, seconds.values())
            ends = (Fraction(end) for each in spreads for end in (each.grain, each.high) if 0 < end < inf)
            self._scale = max((*map(abs, known), *ends), default=0) or Fraction(1)
            self.of = {timer: self._length(each) for timer, each in seconds.items()}
            self._find_tolerances(system)

    @property
    def durations(self) -> list[Fraction]:
        return [duration for each in self.of.values() for duration in (each.grain, each.longest)]

    def _length(self, seconds: Expr) -> Length:
        spread = self.spreads.of(seconds)
        if spread.high == inf:
            scale = ceil(self._scale / spread.grain) * spread.grain if spread.grain else self._scale
            limit = Fraction(scale) * (_LIMIT_IF_WHOLE if spread.is_whole else _LIMIT_OTHERWISE)
            return Length(ZERO, seconds, spread.grain, limit, spread.low > 0, is_limited=True)
        terms = list(_terms(seconds, Fraction(1))) if spread.is_bounded else [seconds]
        terms = terms if all(self.spreads.of(each).is_bounded for each in terms) else [seconds]
        is_whole = {each: self.spreads.of(each).is_whole and spread.is_bounded for each in terms}
        whole, rest = (reduce(add, (e for e in terms if is_whole[e] is wanted), ZERO) for wanted in (True, False))
        grain = common_divisor(self.spreads.of(each).grain for each in terms) or common_divisor([spread.high])
        longest = max(ceil(Fraction(spread.high) / grain), 0) * grain if grain else grain
        return Length(whole, rest, grain, longest, spread.low > 0, is_limited=False)

    def _find_tolerances(self, system: System) -> None:
        from statecert.model.system import Role

        inputs = {each.term: each for each in system.with_role(Role.INPUT) if not each.initial}
        rests = dict.fromkeys(each.rest for each in self.of.values() if not each.is_limited)
        others = [*system.formulas, *(each.rest if each.is_limited else each.whole for each in self.of.values())]
        others += [part for each in system.transition.values() for part in (each.guard, each.condition)]
        others += [each.initial for each in system.attributes if each.initial]
        others += [e for each in system.attributes for e in each.ranges if variables_of(e) != [each.term]]
        for statement in system.statements():
            others += (*read_by(statement), *([statement.target] if isinstance(statement, Assign | Havoc) else ()))
        for rest in rests:
            term, factor = rest.args if rest.op is Op.MUL else (rest, const(1))
            if term in inputs and factor.op is Op.CONST:
                is_private = term not in variables_of(*others, *(each for each in rests if each is not rest))
                if is_private and self.spreads.of(term).is_bounded and interval_of(term, inputs[term].ranges).is_exact:
                    self.tolerances[rest] = Tolerance(term, Fraction(factor.value))


def _terms(part: Expr, factor: Fraction) -> Iterator[Expr]:
    """Whose sum is the part, times the factor."""
    if part.op is Op.ADD or part.op is Op.SUB:
        yield from _terms(part.args[0], factor)
        yield from _terms(part.args[1], factor if part.op is Op.ADD else -factor)
    elif part.op is Op.MUL and (scale := next((each for each in part.args if each.op is Op.CONST), None)):
        yield from _terms(part.args[scale is part.args[0]], factor * scale.value)
    else:
        yield mul(part, const(factor))
