"""The lemmas of interval arithmetic: how the bounds on some variables bound their sum."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from operator import getitem
from typing import NamedTuple

from statecert.engines.abstraction.predicates import Cut, Predicate, Predicates
from statecert.model.build import all_of, implies, not_
from statecert.model.expr import INT, TRUE, Expr, Number, Op

_MOST_COMBINATIONS = 600


class _Limit(NamedTuple):
    """A term is at most this much, under a condition."""

    most: Number
    is_reached: bool
    condition: Expr


def interval_lemmas(form: Expr, cuts: Mapping[Expr, Sequence[Cut]], predicates: Predicates) -> Iterator[Expr]:
    factors = predicates.sums[form].factors
    if len(factors) < 2 or any(term.op is not Op.VAR for term in factors):
        return
    for sign in (1, -1):
        limits = [_limits(term, sign * factor, cuts.get(term, ()), predicates) for term, factor in factors.items()]
        if prod(map(len, limits)) > _MOST_COMBINATIONS:
            continue
        places = product(*(range(len(each)) for each in limits))
        implied = {place: _tightest(cuts[form], sign, list(map(getitem, limits, place))) for place in places}
        for place, cut in implied.items():
            looser = ((*place[:n], place[n] + 1, *place[n + 1 :]) for n in range(len(place)))
            if cut and all(implied.get(each) != cut for each in looser):
                atom = predicates.atom(Predicate(form, cut))
                premise = all_of(each.condition for each in map(getitem, limits, place))
                yield implies(premise, atom if sign > 0 else not_(atom))


def _tightest(cuts: Sequence[Cut], sign: int, limits: Sequence[_Limit]) -> Cut | None:
    """The first cut that the sum is below; or, for the limits of its negative, the last that it is not below."""
    most, is_reached = sum(each.most for each in limits), all(each.is_reached for each in limits)
    if sign > 0:
        return next(iter(cuts[bisect_left(cuts, Cut(most, is_reached)) :]), None)
    return next(reversed(cuts[: bisect_right(cuts, Cut(-most, not is_reached))]), None)


def _limits(term: Expr, factor: Number, cuts: Sequence[Cut], predicates: Predicates) -> list[_Limit]:
    """For that multiple of the variable, the tightest first."""
    found = []
    for cut in cuts:
        atom = predicates.atom(Predicate(term, cut))
        if factor > 0:
            found.append(_Limit(factor * cut.bound, cut.is_inclusive, atom))
        elif term.sort is INT:
            found.append(_Limit(factor * (cut.bound + 1), True, not_(atom)))
        else:
            found.append(_Limit(factor * cut.bound, not cut.is_inclusive, not_(atom)))
    known = predicates.system.variable[term]
    end = None if predicates.is_on_state(term) else known.high if factor > 0 else known.low
    found = [each for each in found if end is None or each[:2] < (factor * end, True)]
    return sorted(found, key=lambda each: each[:2]) + ([] if end is None else [_Limit(factor * end, True, TRUE)])
