"""What an abstraction knows of the hidden numbers. It only ever grows."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import NamedTuple, TypeVar

from statecert.base.records import record
from statecert.engines.abstraction.predicates import Cut, Predicate, Predicates
from statecert.engines.smt.linear import Linear
from statecert.model.expr import Expr, Number, Op, variables_of

T = TypeVar("T")
_MOST_GUESSED_CUTS = 12  # of one form
_LONGEST_ORBIT = 50


class Witness(NamedTuple):
    """A command with terms in the place of some hidden inputs and choices: one way in which it can surely be taken."""

    command: int
    terms: tuple[tuple[Expr, Expr], ...]


@record
class Precision:
    tracked: tuple[Predicate, ...] = ()  # the predicates whose truth is part of the abstract state
    asked: tuple[Predicate, ...] = ()  # the others that questions read
    lemmas: tuple[Expr, ...] = ()  # valid clauses of predicates
    witnesses: tuple[Witness, ...] = ()
    has_extremes: bool = False

    def knowing(self, lemmas: Iterable[Expr] = (), witnesses: Iterable[Witness] = ()) -> Precision:
        return replace(self, lemmas=_with(self.lemmas, lemmas), witnesses=_with(self.witnesses, witnesses))

    def reading(self, read: Sequence[Predicate], predicates: Predicates) -> Precision:
        others = (each for each in read if not predicates.is_on_state(each.form))
        return replace(self.tracking(read, predicates, guesses=True), asked=_with(self.asked, others))

    def tracking(self, wanted: Iterable[Predicate], predicates: Predicates, guesses: bool = False) -> Precision:
        """Those that speak only of the state, and the same for what is copied into their variables.

        With `guesses`, bounds are also passed on through sums.
        """
        tracked = dict.fromkeys(self.tracked)
        cuts, seen = Counter(each.form for each in tracked), set(tracked)
        pending = deque((each, frozenset[Expr]()) for each in wanted)
        while pending:
            predicate, after = pending.popleft()
            form = predicate.form
            # Following a form back to itself would count a counter out, which is for refinement to decide.
            if predicate in seen or form in after or (after and cuts[form] >= _MOST_GUESSED_CUTS):
                continue
            if predicates.is_on_state(form) and (form.op is Op.VAR or not after):
                seen.add(predicate)
                tracked[predicate] = None
                cuts[form] += 1
                pending += ((each, after | {form}) for each in _sources(predicate, predicates))
            if form.op is not Op.VAR and guesses:
                pending += ((each, after | {form}) for each in _parts(predicate, predicates))
        return replace(self, tracked=tuple(tracked))

    def with_extremes(self, predicates: Predicates) -> Precision:
        """Knows what happens while the operands of sums stay at the ends of their ranges."""
        sums = [each for predicate in self.tracked for each in _sources(predicate, predicates)]
        terms = variables_of(*(each.form for each in (*sums, *self.tracked) if each.form.op is not Op.VAR))
        ends = [
            (term, Cut(end, is_inclusive))
            for term in terms
            for end in _ends(term, predicates)
            for is_inclusive in (False, True)
        ]
        points = [each for term, cut in ends for each in predicates.within(predicates.below(Linear({term: 1}), cut))]
        orbits = [each for predicate in self.tracked for each in _orbits(predicate, predicates)]
        return replace(self.tracking((*points, *orbits), predicates), has_extremes=True)


def _with(known: tuple[T, ...], more: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys((*known, *more)))


def _ends(term: Expr, predicates: Predicates) -> list[Number]:
    known = predicates.system.variable[term]
    return [end for end in (known.low, known.high) if end is not None]


def _values(form: Expr, predicates: Predicates) -> Iterator[Linear]:
    """That a step can give it."""
    read = predicates.variables(form)
    for command in predicates.system.commands:
        yield from () if read.isdisjoint(command.updates) else (e for e, _ in predicates.after(form, command.updates))


def _sources(predicate: Predicate, predicates: Predicates) -> Iterator[Predicate]:
    """What decides it one step earlier."""
    for value in _values(predicate.form, predicates):
        yield from predicates.within(predicates.below(value, predicate.cut))


def _parts(predicate: Predicate, predicates: Predicates) -> Iterator[Predicate]:
    """The ranges of its variables; and for a weighted mean, the bound that it keeps if each of them does."""
    factors, (bound, is_inclusive) = predicates.sums[predicate.form].factors, predicate.cut
    is_bounded = all(term.op is Op.VAR and len(_ends(term, predicates)) == 2 for term in factors)
    is_mean = all(factor > 0 for factor in factors.values()) and (is_bounded or bound == 0)
    for term in (term for term in factors if term.op is Op.VAR):
        known = predicates.system.variable[term]
        cuts = [Cut(end, is_upper) for end, is_upper in ((known.low, False), (known.high, True)) if end is not None]
        for cut in [*cuts, Cut(Fraction(bound) / sum(factors.values()), is_inclusive)] if is_mean else cuts:
            yield from predicates.within(predicates.below(Linear({term: 1}), cut))


def _orbits(predicate: Predicate, predicates: Predicates) -> Iterator[Predicate]:
    """For a variable that is computed from itself: the bounds from which that many extreme steps take it across."""
    term = predicate.form
    if term.op is not Op.VAR or len(ends := _ends(term, predicates)) < 2:
        return
    for value, pick in product(_values(term, predicates), (min, max)):
        others = {other: _ends(other, predicates) for other in value.terms if other is not term and other.op is Op.VAR}
        if value.factors.get(term, 0) <= 0 or any(len(others.get(each, ())) < 2 for each in value.without(term).terms):
            continue
        rest = value.constant + sum(
            pick(value.factors[other] * end for end in found) for other, found in others.items()
        )
        bounds = [predicate.cut.bound]
        while ends[0] < bounds[-1] < ends[1] and len(bounds) <= _LONGEST_ORBIT:
            bounds.append(Fraction(bounds[-1] - rest) / value.factors[term])
        for bound in bounds[1:-1] if len(bounds) <= _LONGEST_ORBIT else ():
            yield from predicates.within(predicates.below(Linear({term: 1}), Cut(bound, predicate.cut.is_inclusive)))
