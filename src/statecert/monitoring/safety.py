"""The properties that a finite run can break, followed step by step: each step leaves what the rest must satisfy."""

from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass

from statecert.model.expr import Expr, Number, Op, node, walk
from statecert.model.system import Logic, Property, System
from statecert.simulate.values import whole_if_possible
from statecert.verify.shapes import invariant_of

Duty = tuple[Expr, bool, Number | None]  # a formula, whether it must hold or fail, and what is left of its bound
Debt = frozenset[frozenset[Duty]]  # all the duties of any one member
Letter = tuple[bool | None, ...]  # the truth of each condition at one step; none where it is not known

_PAID: Debt = frozenset({frozenset()})
_BROKEN: Debt = frozenset()
_BOUNDED = (Op.WITHIN_TIME, Op.WITHIN_EVENTS)


@dataclass(frozen=True, eq=False)
class Standing:
    """Of each property. Equal standings are one object."""

    debts: tuple[Debt, ...]
    broken: frozenset[int]


class Safety:
    def __init__(self, system: System, has_time: bool) -> None:
        self.monitored: list[Property] = []
        self.not_monitored: dict[str, str] = {}
        formulas = []
        for claim in system.properties:
            invariant = invariant_of(claim.formula)
            if reason := _obstacle(claim, invariant is not None, system.untimed, has_time):
                self.not_monitored[claim.id] = reason
            else:
                self.monitored.append(claim)
                formulas.append(claim.formula if invariant is None else node(Op.GLOBALLY, invariant))
        operands = (arg for part in walk(formulas) if part.is_temporal for arg in part.args)
        self.conditions = list(dict.fromkeys(each for each in (*formulas, *operands) if not each.is_temporal))
        self.names_a_time = any(each.names_a_time for each in self.monitored)
        self._standings: dict[tuple[Debt, ...], Standing] = {}
        self._next: dict[tuple[object, ...], Standing] = {}
        self._timeless: dict[tuple[Debt, Letter, bool], Debt] = {}
        self.first = self.standing(tuple(_owing(each, True) for each in formulas))

    @property
    def size(self) -> int:
        return len(self._next)

    def forget(self) -> None:
        self._standings, self._next, self._timeless = {}, {}, {}

    def standing(self, debts: tuple[Debt, ...]) -> Standing:
        if debts not in self._standings:
            broken = frozenset(number for number, debt in enumerate(debts) if not debt)
            self._standings[debts] = Standing(debts, broken)
        return self._standings[debts]

    def after(self, before: Standing, letter: Letter, is_event: bool, milliseconds: Number = 0) -> Standing:
        key = before, letter, is_event
        found = self._next.get(key) or self._next.get((*key, milliseconds))
        if found is None:
            rests = [self._rest_of(debt, letter, is_event, milliseconds) for debt in before.debts]
            found = self.standing(tuple([rest for rest, _ in rests]))
            self._next[(*key, milliseconds) if any(is_timed for _, is_timed in rests) else key] = found
        return found

    def _rest_of(self, debt: Debt, letter: Letter, is_event: bool, milliseconds: Number) -> tuple[Debt, bool]:
        """And whether it depends on the time. Most properties have no deadline running, and need no second look."""
        key = debt, letter, is_event
        if key in self._timeless:
            return self._timeless[key], False
        step = _Progression(dict(zip(self.conditions, letter, strict=True)), is_event, milliseconds)
        rest = step.rest_of(debt)
        if not step.has_used_time:
            self._timeless[key] = rest
        return rest, step.has_used_time

    def heeds_time(self, before: Standing, letter: Letter) -> bool:
        """Whether it matters how long a wait is, once `after` has been asked about it."""
        return (before, letter, False) not in self._next

    def on_arrival(self, before: Standing, letter: Letter) -> Standing:
        """Marks those as broken that no next step can save."""
        broken = self.after(before, letter, False).broken
        if len(broken) == len(before.broken):
            return before
        return self.standing(tuple(_BROKEN if number in broken else each for number, each in enumerate(before.debts)))


def _obstacle(claim: Property, is_invariant: bool, is_untimed: bool, has_time: bool) -> str | None:
    if claim.undecidable:
        return claim.undecidable
    if claim.logic is Logic.CTL and not is_invariant:
        return "it is CTL and no invariant, so it speaks of other runs than the logged one"
    if not is_invariant and not _is_safety(claim.formula, True):
        return "it asks for something to happen with no deadline, which a finite log cannot settle"
    if claim.names_a_time and (is_untimed or not has_time):
        return f"it names a time, and {'the model is untimed' if is_untimed else 'the log has no time_ms'}"
    return None


def _is_safety(formula: Expr, holds: bool) -> bool:
    op, args = formula.op, formula.args
    if not formula.is_temporal:
        return True
    if op in ((Op.FINALLY, Op.UNTIL) if holds else (Op.GLOBALLY, Op.WEAK_UNTIL, Op.RELEASE, Op.WITHIN_EVENTS)):
        return False
    if op is Op.EQ:
        return all(_is_safety(arg, value) for arg in args for value in (True, False))
    flips = (op is Op.NOT or (op is Op.IMPLIES and position == 0) for position in range(len(args)))
    return all(_is_safety(arg, holds != flip) for arg, flip in zip(args, flips, strict=True))


def _owing(formula: Expr, holds: bool, left: Number | None = None) -> Debt:
    return frozenset({frozenset({(formula, holds, left)})})


def _any(debts: Iterable[Debt]) -> Debt:
    found = _BROKEN
    for debt in debts:
        if debt == _PAID:
            return _PAID
        found = _weakest(found | debt) if found else debt
    return found


def _all(debts: Iterable[Debt]) -> Debt:
    found = _PAID
    for debt in debts:
        if not debt:
            return _BROKEN
        if debt != _PAID:
            found = debt if found == _PAID else _weakest({_strictest(a | b) for a in found for b in debt})
    return found


def _weakest(options: Set[frozenset[Duty]]) -> Debt:
    return frozenset(options if len(options) == 1 else (a for a in options if not any(b < a for b in options)))


def _strictest(duties: frozenset[Duty]) -> frozenset[Duty]:
    """Of several bounds on one formula, only the one that asks the most is kept."""
    kept: dict[tuple[Expr, bool], Number] = {}
    for formula, holds, left in duties:
        if left is not None:
            kept[formula, holds] = (min if holds else max)(left, kept.get((formula, holds), left))
    return frozenset(each for each in duties if each[2] is None or each[2] == kept[each[0], each[1]])


class _Progression:
    def __init__(self, truths: dict[Expr, bool | None], is_event: bool, milliseconds: Number) -> None:
        self._truths, self._is_event, self._milliseconds = truths, is_event, milliseconds
        self.has_used_time = False

    def rest_of(self, debt: Debt) -> Debt:
        return _any(_all(self._rest(*duty) for duty in option) for option in debt)

    def _rest(self, formula: Expr, holds: bool, left: Number | None = None) -> Debt:
        op, args = formula.op, formula.args
        both: Callable[[Iterable[Debt]], Debt] = _all if holds else _any
        either: Callable[[Iterable[Debt]], Debt] = _any if holds else _all

        def now(part: Expr, as_is: bool = True) -> Debt:
            return self._rest(part, holds == as_is)

        if not formula.is_temporal:
            return _PAID if self._truths[formula] in (None, holds) else _BROKEN
        if op is Op.NOT:
            return now(args[0], as_is=False)
        if op in (Op.AND, Op.OR):
            return (both if op is Op.AND else either)(map(now, args))
        if op is Op.IMPLIES:
            return either(map(now, args, (False, True)))
        if op is Op.EQ:
            return either(both(now(arg, as_is) for arg in args) for as_is in (True, False))
        if op is Op.NEXT:
            return _owing(args[0], holds)
        if op in _BOUNDED:
            goal, is_timed = now(args[0]), op is Op.WITHIN_TIME
            if goal == (_PAID if holds else _BROKEN):
                return goal
            self.has_used_time |= is_timed
            bound = whole_if_possible(formula.value * (1000 if is_timed else 1)) if left is None else left
            left = bound - (self._milliseconds if is_timed else self._is_event)
            return either([goal, _owing(formula, holds, left) if left >= 0 else _BROKEN if holds else _PAID])
        if op in (Op.GLOBALLY, Op.RELEASE):
            return both([now(args[-1]), either([*map(now, args[:-1]), _owing(formula, holds)])])
        return either([now(args[-1]), both([*map(now, args[:-1]), _owing(formula, holds)])])
