"""LTL in the one normal form that the tableau, the exports and the monitor of logs share.

Negations are pushed down to conditions on one step, which leaves three operators on the future. The past becomes
history variables, which those conditions read.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from math import ceil
from typing import NamedTuple, assert_never

from statecert.base.diagnostics import Code, error
from statecert.base.records import entity, lazy
from statecert.model.build import and_, ite, le, lt, not_, or_, rebuild, sub
from statecert.model.expr import BOOL, FALSE, INT, ONE, TRUE, ZERO, Expr, Fact, Number, Op, Sort, atom, const, fold, var
from statecert.model.operators import PAST, Kind, Measure, Window

MOST_SLOTS = 64


class Clock(NamedTuple):
    elapsed: Expr  # in a step
    in_units: Callable[[Fraction], Number]  # of seconds
    grain: Number = 1  # the least time that can pass


@entity
class Now:
    condition: Expr
    must_end = True


@entity
class Junction:
    operands: tuple[Form, ...]
    needs_all: bool
    must_end = True


@entity
class Next:
    operand: Form
    must_end = True


@entity
class Until:
    meanwhile: Form
    goal: Form
    must_end: bool

    @property
    def is_unconditional(self) -> bool:
        return isinstance(self.meanwhile, Now) and self.meanwhile.condition is TRUE

    @property
    def is_endless(self) -> bool:
        return isinstance(self.goal, Now) and self.goal.condition is FALSE


@entity
class Timed:
    """The operand holds at some point of a window, or at all of them. The window is not empty."""

    operand: Form
    is_universal: bool
    must_end: bool  # else a run may stay in the window for ever
    measure: Measure
    spent: Expr  # by a step
    low: Number
    high: Number | None

    def is_open(self, until_open: Expr) -> Expr:
        """A wait that spans the beginning of the window lies in it."""
        has_begun = le(until_open, ZERO)
        return or_(has_begun, lt(until_open, self.spent)) if self.measure is Measure.TIME else has_begun


Form = Now | Junction | Next | Until | Timed


@entity
class History:
    """A variable that starts at false, or at zero."""

    term: Expr
    following: Expr
    high: Number | None = None
    is_timed: bool = False


@entity
class NormalForm:
    root: Form
    histories: list[History]
    # Where the past of a formula on the future is needed: a choice in each step, which if true demands that formula.
    guesses: dict[Expr, Form]

    @lazy
    def forms(self) -> list[Form]:
        """Each before its operands."""
        return list(forms_below([self.root, *self.guesses.values()]))[::-1]

    @lazy
    def _demands(self) -> Counter[Form]:
        found = Counter([self.root, *self.guesses.values(), *self.guesses.values()])
        for form in self.forms:
            for position, each in enumerate(_operands(form)):
                repeats = (isinstance(form, Until) and position == 0) or (isinstance(form, Timed) and form.is_universal)
                found[each] = min(2, found[each] + found[form] + repeats)
        return found

    def recurs(self, form: Form) -> bool:
        """Whether one run may demand it at several points."""
        return self._demands[form] > 1

    def slots(self, form: Timed) -> int:
        """How many windows must be followed at once, if those that overlap are followed as one. Raises InputError."""
        if not form.low or not self.recurs(form):
            return 1
        if form.high is None:  # one is met while the other collects those that begin
            return 1 if form.is_universal else 2
        # Those that are yet to open lie apart if universal. Else each goal can be put off until two span a width.
        low, width = int(form.low), int(form.high - form.low) + 1
        needed = (low - 2) // (width + 1) + 2 if form.is_universal else min(low, 2 * ceil(low / width)) + 1
        if needed > MOST_SLOTS:
            message = f"a window is so narrow and so far off that more than {MOST_SLOTS} can be open at once"
            raise error(Code.E_LIMIT, message, help="widen it, or say it with a past operator")
        return needed


def _operands(form: Form) -> tuple[Form, ...]:
    match form:
        case Now():
            return ()
        case Junction():
            return form.operands
        case Next() | Timed():
            return (form.operand,)
        case Until():
            return form.meanwhile, form.goal
    assert_never(form)


def forms_below(roots: Iterable[Form], seen: set[Form] | None = None) -> Iterator[Form]:
    """Each once, after its operands."""
    seen = set() if seen is None else seen
    for form in roots:
        if form not in seen:
            seen.add(form)
            yield from forms_below(_operands(form), seen)
            yield form


def normal_form(formula: Expr, clock: Clock, prefix: str) -> NormalForm:
    """The names of its variables begin with the prefix."""
    normaliser = _Normaliser(clock, prefix)
    root = normaliser.form(formula, True)
    return NormalForm(root, list(normaliser.histories.values()), normaliser.guesses)


def _looks_ahead(part: Expr, operands: list[bool]) -> bool:
    return (part.op.kind is Kind.TEMPORAL and part.op not in PAST) or any(operands)


class _Normaliser:
    def __init__(self, clock: Clock, prefix: str) -> None:
        self._clock, self._prefix = clock, prefix
        self.histories: dict[object, History] = {}
        self.guesses: dict[Expr, Form] = {}
        self._forms: dict[tuple[Expr, bool], Form] = {}
        self._truths: dict[tuple[Expr, bool], Expr] = {}
        self._ahead: dict[Expr, bool] = {}

    def _is_ahead(self, formula: Expr) -> bool:
        return formula.is_temporal and fold(formula, _looks_ahead, self._ahead)

    def form(self, formula: Expr, holds: bool) -> Form:
        while formula.op is Op.NOT:
            formula, holds = formula.args[0], not holds
        if (formula, holds) not in self._forms:
            self._forms[formula, holds] = self._translated(formula, holds)
        return self._forms[formula, holds]

    def _translated(self, formula: Expr, holds: bool) -> Form:
        op, args = formula.op, formula.args
        if op in PAST or not self._is_ahead(formula):
            truth = self._truth(formula, holds)
            return Now(truth if holds else not_(truth))

        def now(part: Expr, as_is: bool = True) -> Form:
            return self.form(part, holds == as_is)

        match op:
            case Op.AND | Op.OR:
                return Junction(tuple(map(now, args)), (op is Op.AND) == holds)
            case Op.IMPLIES:
                return Junction((now(args[0], as_is=False), now(args[1])), not holds)
            case Op.EQ | Op.ITE:
                otherwise = now(args[1], as_is=False) if op is Op.EQ else now(args[2])
                cases = (self.form(args[0], True), now(args[1])), (self.form(args[0], False), otherwise)
                return Junction(tuple(Junction(each, True) for each in cases), False)
            case Op.NEXT:
                return Next(now(args[0]))
            case Op.FINALLY | Op.GLOBALLY:
                if (op is Op.FINALLY) == holds:
                    return Until(Now(TRUE), now(args[0]), True)
                return Until(now(args[0]), Now(FALSE), False)
            case Op.UNTIL | Op.WEAK_UNTIL | Op.RELEASE:
                first, last, must_end = now(args[0]), now(args[1]), (op is Op.UNTIL) == holds
                if (op is Op.RELEASE) == holds:
                    return Until(last, Junction((first, last), True), must_end)
                return Until(first, last, must_end)
            case Op.WITHIN | Op.THROUGHOUT:
                return self._timed(formula.value, now(args[0]), op is Op.WITHIN, holds)
        raise AssertionError(f"{op.name} is not LTL, or has no temporal operand")

    def _in_units(self, window: Window) -> tuple[Expr, Number, Number | None, Number]:
        """What a step spends, both ends, and the grain."""
        low, high, grain = window.low, window.high, self._clock.grain
        if window.measure is Measure.TIME:
            spent, in_units = self._clock.elapsed, self._clock.in_units
            low, high = in_units(Fraction(low)), None if high is None else in_units(Fraction(high))
        else:
            spent, grain = ONE if window.measure is Measure.STEPS else ite(atom(Fact.ANY_EVENT), ONE, ZERO), 1
        return spent, low, high - grain if high is not None and window.is_strict else high, grain

    def _timed(self, window: Window, operand: Form, is_within: bool, holds: bool) -> Form:
        (spent, low, high, _), is_universal = self._in_units(window), is_within != holds
        if high is not None and high < low:
            return Now(const(is_universal))
        if window.measure is Measure.STEPS and 0 < low <= MOST_SLOTS:  # a flag for each step costs less than slots
            rest = window._replace(low=low - 1, high=None if high is None else high - 1, is_strict=False)
            return Next(self._timed(rest, operand, is_within, holds))
        if window.measure is Measure.STEPS and high == 0:
            return operand
        # Time and steps go on, but events may stop. That meets F[..] and G[..], and so breaks their negations.
        must_end = not is_universal if high is None else window.measure is not Measure.EVENTS or not holds
        return Timed(operand, is_universal, must_end, window.measure, spent, low, high)

    def _truth(self, formula: Expr, holds: bool) -> Expr:
        """A condition on this step. Where it has the value `holds`, so has the formula, and guesses can make it so."""
        if not formula.is_temporal:
            return formula
        key = formula, holds or not self._is_ahead(formula)
        if key not in self._truths:
            if formula.op in PAST:
                truth = self._past(formula, [self._truth(each, holds) for each in formula.args])
            elif not self._is_ahead(formula):
                truth = rebuild(formula, [self._truth(each, holds) for each in formula.args])
            else:
                demanded = self.form(formula, holds)
                guess = var(f"{self._prefix}guessed{len(self.guesses)}", BOOL)
                self.guesses[guess], truth = demanded, guess if holds else not_(guess)
            self._truths[key] = truth
        return self._truths[key]

    def _past(self, formula: Expr, operands: list[Expr]) -> Expr:
        op, last = formula.op, operands[-1]
        is_dual = op in (Op.WEAK_YESTERDAY, Op.HISTORICALLY, Op.HISTORICALLY_WITHIN)
        last, meanwhile = not_(last) if is_dual else last, operands[0] if op is Op.SINCE else TRUE
        if op in (Op.YESTERDAY, Op.WEAK_YESTERDAY):
            truth = self._history(last, BOOL, lambda term: History(term, last))
        elif formula.value is None:
            term = self._history((meanwhile, last), BOOL, lambda term: History(term, or_(last, and_(meanwhile, term))))
            truth = or_(last, and_(meanwhile, term))
        else:
            truth = self._recently(last, formula.value)
        return not_(truth) if is_dual else truth

    def _recently(self, condition: Expr, window: Window) -> Expr:
        """A timer that the condition restarts."""
        spent, _, high, grain = self._in_units(window)
        if high is None or high < 0:
            return FALSE

        def rest(left: Expr) -> Expr:
            return ite(and_(lt(ZERO, left), lt(spent, left)), sub(left, spent), ZERO)

        def timer(term: Expr) -> History:
            following = ite(condition, rest(const(high + grain)), rest(term))
            return History(term, following, high + grain, window.measure is Measure.TIME)

        return or_(condition, lt(ZERO, self._history((condition, window), INT, timer)))

    def _history(self, key: object, sort: Sort, make: Callable[[Expr], History]) -> Expr:
        if key not in self.histories:
            self.histories[key] = make(var(f"{self._prefix}past{len(self.histories)}", sort))
        return self.histories[key].term
