"""An LTL formula as extra state: a tableau whose variables are the obligations still open."""

from collections.abc import Iterable
from dataclasses import field, replace
from fractions import Fraction
from typing import assert_never

from statecert.base.records import record
from statecert.lower.transition_system import Command, TransitionSystem, Variable
from statecert.model.build import all_of, and_, any_of, eq, implies, ite, le, lt, not_, or_, sub
from statecert.model.expr import BOOL, FALSE, INT, ONE, TRUE, ZERO, Expr, Fact, Op, atom, const, var, walk

Claim = tuple[Expr, bool]  # a formula, and whether it must hold or fail


@record
class Monitor:
    """A run satisfies the formula if the monitor can follow it and meets each fairness condition infinitely often."""

    state: tuple[Variable, ...]
    initial: dict[Expr, Expr]
    following: dict[Expr, Expr]  # for each state variable, the choice that is its next value
    constraint: Expr  # on a step
    fairness: tuple[Expr, ...]
    settled: Expr  # nothing is open: every continuation satisfies the formula
    always_settles: bool  # on every run that satisfies the formula
    clocks: tuple[Expr, ...] = ()  # the state variables that count ticks
    can_wait: bool = False  # it can stay in its first state on any step
    lasting: Expr = TRUE  # on every run that satisfies the formula, it can come to keep this true for good
    # The state variables that only add demands when they are true; each with its counter, which is zero otherwise.
    obligations: dict[Expr, Expr | None] = field(default_factory=dict)
    ignores_repeats: bool = False  # the formula cannot see a step that takes no time and changes nothing it reads

    def choices(self) -> list[Variable]:
        return [replace(variable, term=self.following[variable.term]) for variable in self.state]


def monitor_of(formula: Expr, system: TransitionSystem, tick: Fraction, prefix: str) -> Monitor:
    """The formula's atoms must all speak of steps. Monitors that run together need different prefixes."""
    ticks = next((command.ticks for command in system.commands if command.ticks is not ZERO), ZERO)
    return _Tableau(prefix, ite(atom(Fact.TIME_PASSES), ticks, ZERO), tick).build(formula)


class _Tableau:
    def __init__(self, prefix: str, elapsed: Expr, tick: Fraction) -> None:
        self._prefix, self._elapsed, self._tick = prefix, elapsed, tick
        self._state: list[Variable] = []
        self._following: dict[Expr, Expr] = {}
        self._open: dict[Claim, Expr] = {}
        self._flags: list[Expr] = []
        self._now: dict[Claim, Expr] = {}
        self._rules: list[Expr] = []
        self._fairness: list[Expr] = []
        self._always_settles = True
        self._recurring: list[Expr] = []  # the formulas that may ask for their operands without end
        self._clocks: list[Expr] = []
        self._counters: dict[Expr, Expr] = {}

    def build(self, formula: Expr) -> Monitor:
        holds = True
        while formula.op is Op.NOT:
            formula, holds = formula.args[0], not holds
        root = self._obligation((formula, holds))
        finished: set[Claim] = set()
        while pending := [claim for claim in self._open if claim not in finished]:
            finished.update(pending)
            self._rules += [implies(self._open[claim], self._holds_now(claim)) for claim in pending]
        initial = {each.term: FALSE if each.term.sort is BOOL else ZERO for each in self._state} | {root: TRUE}
        return Monitor(
            tuple(self._state),
            initial,
            self._following,
            all_of(self._rules),
            tuple(self._fairness),
            not_(any_of(self._flags)),
            self._always_settles,
            tuple(self._clocks),
            formula.op is (Op.FINALLY if holds else Op.GLOBALLY),
            not_(any_of(self._passing())),
            {flag: self._counters.get(flag) for flag in self._flags},
            not any(part.op in (Op.ATOM, Op.NEXT, Op.WITHIN_EVENTS) for part in walk([formula])),
        )

    def _passing(self) -> list[Expr]:
        """The obligations that are raised only finitely often, and are met in the end."""
        recurring = set(walk(self._recurring))
        return [flag for (formula, _), flag in self._open.items() if formula not in recurring]

    def _declare(self, kind: str, high: int | None = None) -> Expr:
        term = var(f"#{self._prefix}#{kind}{len(self._state)}", BOOL if high is None else INT)
        self._state.append(Variable(term, "part of a tableau", None if high is None else 0, high))
        self._following[term] = var(f"{term.name}'", term.sort)
        if high is None:
            self._flags.append(term)
        return term

    def _obligation(self, claim: Claim) -> Expr:
        if claim not in self._open:
            self._open[claim] = self._declare("open")
        return self._open[claim]

    def _holds_now(self, claim: Claim) -> Expr:
        """A condition on this step, and on the obligations that it hands on."""
        if claim not in self._now:
            self._now[claim] = self._unfold(*claim)
        return self._now[claim]

    def _unfold(self, formula: Expr, holds: bool) -> Expr:
        op, args = formula.op, formula.args
        both, either = (all_of, any_of) if holds else (any_of, all_of)

        def now(part: Expr, as_is: bool = True) -> Expr:
            return self._holds_now((part, holds == as_is))

        if not formula.is_temporal:
            return formula if holds else not_(formula)
        match op:
            case Op.NOT:
                return now(args[0], as_is=False)
            case Op.AND | Op.OR:
                return (both if op is Op.AND else either)([now(arg) for arg in args])
            case Op.IMPLIES:
                return either([now(args[0], as_is=False), now(args[1])])
            case Op.EQ:
                return either([both([now(arg, as_is) for arg in args]) for as_is in (True, False)])
            case Op.ITE:
                return either(
                    both([now(args[0], as_is), now(arg)]) for as_is, arg in ((True, args[1]), (False, args[2]))
                )
            case Op.NEXT:
                return self._following[self._obligation((args[0], holds))]
            case Op.WITHIN_TIME | Op.WITHIN_EVENTS:
                self._recurring.append(formula)
                return self._within(formula, holds)
            case Op.GLOBALLY | Op.RELEASE:
                outer, inner = both, either
            case Op.FINALLY | Op.UNTIL | Op.WEAK_UNTIL:
                outer, inner = either, both
            case Op.CONST | Op.VAR | Op.ATOM | Op.LT | Op.LE | Op.AMONG | Op.ADD | Op.SUB | Op.MUL | Op.DIV | Op.MOD:
                raise AssertionError("this has no temporal operand")
            case Op.ALL_RUNS | Op.SOME_RUN:
                raise AssertionError("this is not LTL")
            case _:
                assert_never(op)
        pending = self._obligation((formula, holds))
        unfolded = outer([now(args[-1]), inner([*map(now, args[:-1]), self._following[pending]])])
        if (op in (Op.FINALLY, Op.UNTIL)) == holds:
            ends_here = all_of(map(now, args)) if op is Op.WEAK_UNTIL else now(args[-1])
            self._fairness.append(implies(pending, ends_here))
        else:
            self._always_settles = False
            self._recurring.append(formula)
        return unfolded

    def _within(self, formula: Expr, holds: bool) -> Expr:
        """Of several deadlines at once, the counter keeps the one that asks the most."""
        timed = formula.op is Op.WITHIN_TIME
        bound = formula.value // self._tick if timed else formula.value
        spent = self._elapsed if timed else ite(atom(Fact.ANY_EVENT), ONE, ZERO)
        pending, left = self._declare("open"), self._declare("time" if timed else "events", bound)
        goal, later, left_later = (
            self._holds_now((formula.args[0], holds)),
            self._following[pending],
            self._following[left],
        )

        def within(budget: Expr) -> Expr:
            if holds:
                return or_(goal, and_(later, le(left_later, sub(budget, spent))))
            return and_(goal, or_(lt(budget, spent), and_(later, le(sub(budget, spent), left_later))))

        self._rules.append(implies(pending, within(left)))
        # Any other value would do no better, and would only multiply the states.
        continued, begun = and_(pending, eq(left_later, sub(left, spent))), eq(left_later, sub(const(bound), spent))
        self._rules.append(ite(later, or_(continued, begun), eq(left_later, ZERO)))
        self._counters[pending] = left
        self._clocks += [left] if timed else []
        if timed and holds:  # the goal must come, even on a run where time stands still
            self._fairness.append(implies(pending, or_(goal, atom(Fact.TIME_PASSES))))
        elif holds:
            self._always_settles = False
        elif not timed:
            self._fairness.append(implies(pending, atom(Fact.ANY_EVENT)))
        return within(const(bound))


def with_monitors(system: TransitionSystem, monitors: Iterable[Monitor]) -> TransitionSystem:
    for monitor in monitors:
        system = replace(
            system,
            state=(*system.state, *monitor.state),
            choices=(*system.choices, *monitor.choices()),
            start=replace(system.start, updates={**system.start.updates, **monitor.initial}),
            commands=tuple(_watched(command, monitor) for command in system.commands),
            fairness=(*system.fairness, *monitor.fairness),
        )
    return system


def _watched(command: Command, monitor: Monitor) -> Command:
    guard = and_(command.guard, command.instantiate(monitor.constraint))
    return replace(command, guard=guard, updates={**command.updates, **monitor.following})


def recorder_of(atoms: Iterable[Expr]) -> tuple[Monitor, dict[Expr, Expr]]:
    """A monitor that remembers which atoms held of the last step, as CTL reads them; and the variable for each atom."""
    memory = {each: var(f"#last#{number}", BOOL) for number, each in enumerate(atoms)}
    following = {term: var(f"{term.name}'", BOOL) for term in memory.values()}
    copies = all_of(ite(each, following[term], not_(following[term])) for each, term in memory.items())
    state = tuple(Variable(term, f"the last step had {each.name}") for each, term in memory.items())
    return Monitor(state, dict.fromkeys(following, FALSE), following, copies, (), FALSE, False), memory
