"""One formula, followed along a log: each step leaves what the rest of the run must satisfy."""

from collections.abc import Iterable, Set
from fractions import Fraction
from itertools import product
from typing import NamedTuple, assert_never

from statecert.model.build import Substitution, rebuild
from statecert.model.expr import (
    FALSE,
    REAL,
    TRUE,
    Expr,
    Fact,
    Number,
    Op,
    Value,
    atom,
    const,
    default_value,
    fold,
    node,
    speaks_of_step,
    var,
    walk,
)
from statecert.model.normal_form import Clock, Form, Junction, Next, Now, Timed, Until, normal_form
from statecert.model.operators import Measure
from statecert.simulate.values import whole_if_possible


class _Obligation(NamedTuple):
    form: Form | None
    low: Number = 0  # of a window that has begun, how far off its ends are
    high: Number | None = None
    memory: tuple[Expr | None, ...] = ()  # without a form: what is known of the past


Residual = frozenset[frozenset[_Obligation]]  # all the obligations of any one member
Letter = tuple[Value | None, ...]  # the value of each condition at one step; none where it is not known

_MET: Residual = frozenset({frozenset()})
BROKEN: Residual = frozenset()
_ELAPSED, _EVENT = var("#milliseconds", REAL), atom(Fact.ANY_EVENT)
_CLOCK = Clock(_ELAPSED, lambda seconds: whole_if_possible(seconds * 1000), Fraction(1, 10**12))


class Abstraction:
    """Gives a variable to each thing that the formulas read of one step."""

    def __init__(self) -> None:
        self.names: dict[Expr, Expr] = {}

    def of(self, formula: Expr) -> Expr:
        if formula.op is Op.CONST:
            return formula
        if formula.is_temporal or any(part.op is Op.PREVIOUS for part in walk([formula])):
            return node(formula.op, *map(self.of, formula.args), value=formula.value)
        name = str(len(self.names))
        is_of_step = formula.op is Op.ATOM and speaks_of_step(formula)  # which `prev` reads as false at the start
        return self.names.setdefault(formula, atom(Fact.FIRED, name) if is_of_step else var(name, formula.sort))

    def values(self, letter: Letter, is_event: bool) -> dict[Expr, Expr]:
        pairs = zip(self.names.values(), letter, strict=True)
        return {term: const(value, term.sort) for term, value in pairs if value is not None} | {_EVENT: const(is_event)}


def is_safety(formula: Expr) -> bool:
    """Whether every run that breaks it has a beginning that does."""
    for form in normal_form(formula, _CLOCK, "#").forms:
        runs_out = isinstance(form, Timed) and form.high is not None and form.measure is not Measure.EVENTS
        if isinstance(form, Until | Timed) and form.must_end and not runs_out:
            return False
    return True


class Progression:
    def __init__(self, formula: Expr) -> None:
        self._normal = normal = normal_form(formula, _CLOCK, "#")
        earlier = [part for part in fold(formula, _in_order, {}) if part.op is Op.PREVIOUS]
        self._remembered = {each: each.args[0] for each in earlier}
        self._remembered |= {each.term: each.following for each in normal.histories}
        self._earlier = earlier
        memory = (*[None] * len(earlier), *(const(default_value(e.term.sort)) for e in normal.histories))
        self.first = self._with(_obliged(_begun(normal.root)), memory)

    def _with(self, residual: Residual, memory: tuple[Expr | None, ...]) -> Residual:
        if not memory or residual == _MET:
            return residual
        return frozenset(option | {_Obligation(None, memory=memory)} for option in residual)

    def rest_of(self, residual: Residual, values: dict[Expr, Expr], milliseconds: Number) -> tuple[Residual, bool]:
        """And whether it depends on the time."""
        guesses, rests, has_used_time = self._normal.guesses, [], False
        for option, guessed in product(residual, product((FALSE, TRUE), repeat=len(guesses))):
            memory = next((each.memory for each in option if each.form is None), ())
            known = values | {term: each for term, each in zip(self._remembered, memory, strict=False) if each}
            for term in (each for each in self._earlier if each not in known):  # at the start
                if first := FALSE if speaks_of_step(term) else known.get(term.args[0]):
                    known[term] = first
            known |= zip(guesses, guessed, strict=True)
            step = _Step(Substitution(known), milliseconds)
            owed = [*option, *(_begun(form) for term, form in guesses.items() if known[term] is TRUE)]
            rest = _all(step.rest(each) for each in owed)
            rests.append(self._with(rest, tuple(map(step.value, self._remembered.values()))))
            has_used_time |= step.has_used_time
        return _any(rests), has_used_time


def _in_order(part: Expr, below: list[dict[Expr, None]]) -> dict[Expr, None]:
    """Each `prev` after those inside it."""
    return {each: None for found in below for each in found} | ({part: None} if part.op is Op.PREVIOUS else {})


def _obliged(obligation: _Obligation) -> Residual:
    return frozenset({frozenset({obligation})})


def _any(residuals: Iterable[Residual]) -> Residual:
    found = BROKEN
    for residual in residuals:
        if residual == _MET:
            return _MET
        found = _weakest(found | residual) if found else residual
    return found


def _all(residuals: Iterable[Residual]) -> Residual:
    found = _MET
    for residual in residuals:
        if not residual:
            return BROKEN
        if residual != _MET:
            found = residual if found == _MET else _weakest({_strictest(a | b) for a in found for b in residual})
    return found


def _weakest(options: Set[frozenset[_Obligation]]) -> Residual:
    return frozenset(options if len(options) == 1 else (a for a in options if not any(b < a for b in options)))


def _strictest(obligations: frozenset[_Obligation]) -> frozenset[_Obligation]:
    """Of several open windows of one formula, only the one that asks the most is kept."""
    kept: dict[Form | None, Number] = {}
    for form, low, high, _ in obligations:
        if isinstance(form, Timed) and high is not None and not low:
            kept[form] = (max if form.is_universal else min)(high, kept.get(form, high))
    return frozenset(each for each in obligations if each.high is None or each.low or each.high == kept[each.form])


class _Step:
    def __init__(self, known: Substitution, milliseconds: Number) -> None:
        self._known, self._milliseconds = known, milliseconds
        self.has_used_time = False

    def value(self, expression: Expr) -> Expr | None:
        found = self._known(expression)
        if found.op is not Op.CONST and _ELAPSED in walk([found]):
            self.has_used_time = True
            found = fold(found, rebuild, {_ELAPSED: const(self._milliseconds)})
        return found if found.op is Op.CONST else None

    def _now(self, form: Form) -> Residual:
        return self.rest(_begun(form))

    def rest(self, obligation: _Obligation) -> Residual:
        match form := obligation.form:
            case None:
                return _MET
            case Now():
                return BROKEN if self._known(form.condition) is FALSE else _MET
            case Junction():
                return (_all if form.needs_all else _any)(map(self._now, form.operands))
            case Next():
                return _obliged(_begun(form.operand))
            case Until():
                return _any([self._now(form.goal), _all([self._now(form.meanwhile), _obliged(obligation)])])
            case Timed():
                return self._window(form, obligation.low, obligation.high)
        assert_never(form)

    def _window(self, form: Timed, low: Number, high: Number | None) -> Residual:
        combine, neutral, decisive = (_all, _MET, BROKEN) if form.is_universal else (_any, BROKEN, _MET)
        goal = self._now(form.operand)
        if goal == decisive and not low:
            return goal
        spent = (self.value(form.spent) or FALSE).value
        if high is not None and high < spent:
            later = neutral
        else:
            later = _obliged(_Obligation(form, max(low - spent, 0), None if high is None else high - spent))
        return combine([goal if not low or low < spent else neutral, later])


def _begun(form: Form) -> _Obligation:
    return _Obligation(form, form.low, form.high) if isinstance(form, Timed) else _Obligation(form)
