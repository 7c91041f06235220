"""The properties that a finite run can break, followed step by step: each step leaves what the rest must satisfy."""

from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass
from typing import assert_never

from statecert.model.expr import Expr, Number, Op, node, walk
from statecert.model.system import Logic, Property, System
from statecert.simulate.values import whole_if_possible
from statecert.verify.shapes import invariant_of

Obligation = tuple[Expr, bool, Number | None]  # a formula, whether it must hold or fail, and what is left of its bound
Residual = frozenset[frozenset[Obligation]]  # all the obligations of any one member
Letter = tuple[bool | None, ...]  # the truth of each condition at one step; none where it is not known

_MET: Residual = frozenset({frozenset()})
_BROKEN: Residual = frozenset()


@dataclass(frozen=True, eq=False)
class MonitorState:
    """Of each property. Equal states are one object."""

    residuals: tuple[Residual, ...]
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
        self._states: dict[tuple[Residual, ...], MonitorState] = {}
        self._next: dict[tuple[object, ...], MonitorState] = {}
        self._timeless: dict[tuple[Residual, Letter, bool], Residual] = {}
        self.first = self.state(tuple(_obliged(each, True) for each in formulas))

    @property
    def size(self) -> int:
        return len(self._next)

    def forget(self) -> None:
        self._states, self._next, self._timeless = {}, {}, {}

    def state(self, residuals: tuple[Residual, ...]) -> MonitorState:
        if residuals not in self._states:
            broken = frozenset(number for number, residual in enumerate(residuals) if not residual)
            self._states[residuals] = MonitorState(residuals, broken)
        return self._states[residuals]

    def after(self, before: MonitorState, letter: Letter, is_event: bool, milliseconds: Number = 0) -> MonitorState:
        key = before, letter, is_event
        found = self._next.get(key) or self._next.get((*key, milliseconds))
        if found is None:
            rests = [self._rest_of(residual, letter, is_event, milliseconds) for residual in before.residuals]
            found = self.state(tuple([rest for rest, _ in rests]))
            self._next[(*key, milliseconds) if any(is_timed for _, is_timed in rests) else key] = found
        return found

    def _rest_of(
        self, residual: Residual, letter: Letter, is_event: bool, milliseconds: Number
    ) -> tuple[Residual, bool]:
        """And whether it depends on the time. Most properties have no deadline running, and need no second look."""
        key = residual, letter, is_event
        if key in self._timeless:
            return self._timeless[key], False
        step = _Progression(dict(zip(self.conditions, letter, strict=True)), is_event, milliseconds)
        rest = step.rest_of(residual)
        if not step.has_used_time:
            self._timeless[key] = rest
        return rest, step.has_used_time

    def heeds_time(self, before: MonitorState, letter: Letter) -> bool:
        """Whether it matters how long a wait is, once `after` has been asked about it."""
        return (before, letter, False) not in self._next

    def on_arrival(self, before: MonitorState, letter: Letter) -> MonitorState:
        """Marks those as broken that no next step can save."""
        broken = self.after(before, letter, False).broken
        if len(broken) == len(before.broken):
            return before
        return self.state(tuple(_BROKEN if number in broken else each for number, each in enumerate(before.residuals)))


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
    return all(_is_safety(arg, each) for position, arg in enumerate(args) for each in op.polarities(position, holds))


def _obliged(formula: Expr, holds: bool, left: Number | None = None) -> Residual:
    return frozenset({frozenset({(formula, holds, left)})})


def _any(residuals: Iterable[Residual]) -> Residual:
    found = _BROKEN
    for residual in residuals:
        if residual == _MET:
            return _MET
        found = _weakest(found | residual) if found else residual
    return found


def _all(residuals: Iterable[Residual]) -> Residual:
    found = _MET
    for residual in residuals:
        if not residual:
            return _BROKEN
        if residual != _MET:
            found = residual if found == _MET else _weakest({_strictest(a | b) for a in found for b in residual})
    return found


def _weakest(options: Set[frozenset[Obligation]]) -> Residual:
    return frozenset(options if len(options) == 1 else (a for a in options if not any(b < a for b in options)))


def _strictest(obligations: frozenset[Obligation]) -> frozenset[Obligation]:
    """Of several bounds on one formula, only the one that asks the most is kept."""
    kept: dict[tuple[Expr, bool], Number] = {}
    for formula, holds, left in obligations:
        if left is not None:
            kept[formula, holds] = (min if holds else max)(left, kept.get((formula, holds), left))
    return frozenset(each for each in obligations if each[2] is None or each[2] == kept[each[0], each[1]])


class _Progression:
    def __init__(self, truths: dict[Expr, bool | None], is_event: bool, milliseconds: Number) -> None:
        self._truths, self._is_event, self._milliseconds = truths, is_event, milliseconds
        self.has_used_time = False

    def rest_of(self, residual: Residual) -> Residual:
        return _any(_all(self._rest(*obligation) for obligation in option) for option in residual)

    def _rest(self, formula: Expr, holds: bool, left: Number | None = None) -> Residual:
        op, args = formula.op, formula.args
        both: Callable[[Iterable[Residual]], Residual] = _all if holds else _any
        either: Callable[[Iterable[Residual]], Residual] = _any if holds else _all

        def now(part: Expr, as_is: bool = True) -> Residual:
            return self._rest(part, holds == as_is)

        if not formula.is_temporal:
            return _MET if self._truths[formula] in (None, holds) else _BROKEN
        match op:
            case Op.NOT:
                return now(args[0], as_is=False)
            case Op.AND | Op.OR:
                return (both if op is Op.AND else either)(map(now, args))
            case Op.IMPLIES:
                return either(map(now, args, (False, True)))
            case Op.EQ:
                return either(both(now(arg, as_is) for arg in args) for as_is in (True, False))
            case Op.ITE:
                return either(
                    both([now(args[0], as_is), now(arg)]) for as_is, arg in ((True, args[1]), (False, args[2]))
                )
            case Op.NEXT:
                return _obliged(args[0], holds)
            case Op.WITHIN_TIME | Op.WITHIN_EVENTS:
                goal, is_timed = now(args[0]), op is Op.WITHIN_TIME
                if goal == (_MET if holds else _BROKEN):
                    return goal
                self.has_used_time |= is_timed
                bound = whole_if_possible(formula.value * (1000 if is_timed else 1)) if left is None else left
                left = bound - (self._milliseconds if is_timed else self._is_event)
                return either([goal, _obliged(formula, holds, left) if left >= 0 else _BROKEN if holds else _MET])
            case Op.GLOBALLY | Op.RELEASE:
                return both([now(args[-1]), either([*map(now, args[:-1]), _obliged(formula, holds)])])
            case Op.FINALLY | Op.UNTIL | Op.WEAK_UNTIL:
                return either([now(args[-1]), both([*map(now, args[:-1]), _obliged(formula, holds)])])
            case Op.CONST | Op.VAR | Op.ATOM | Op.LT | Op.LE | Op.AMONG | Op.ADD | Op.SUB | Op.MUL | Op.DIV | Op.MOD:
                raise AssertionError("this has no temporal operand")
            case Op.ALL_RUNS | Op.SOME_RUN:
                raise AssertionError("this is not LTL")
            case _:
                assert_never(op)
