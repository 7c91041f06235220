"""An LTL formula as extra state: a tableau whose variables are the obligations still open."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import field, replace
from fractions import Fraction
from typing import assert_never

from statecert.base.records import record
from statecert.lower.transition_system import Command, TransitionSystem, Variable
from statecert.model.build import all_of, and_, any_of, eq, implies, ite, le, lt, not_, or_, sub
from statecert.model.expr import BOOL, FALSE, INT, TRUE, ZERO, Expr, Fact, Number, Op, atom, const, var, walk
from statecert.model.normal_form import (
    Clock,
    Form,
    Junction,
    Next,
    NormalForm,
    Now,
    Timed,
    Until,
    forms_below,
    normal_form,
)
from statecert.model.operators import PAST, WINDOWED, Measure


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
    clock = Clock(ite(atom(Fact.TIME_PASSES), ticks, ZERO), lambda seconds: seconds // tick)
    sees_repeats = any(
        part.op in (Op.ATOM, Op.NEXT, *PAST) or (part.op in WINDOWED and part.value.measure is not Measure.TIME)
        for part in walk([formula])
    )
    return _Tableau(prefix, normal_form(formula, clock, f"#{prefix}#")).build(not sees_repeats)


class _Tableau:
    def __init__(self, prefix: str, normal: NormalForm) -> None:
        self._prefix, self._normal = prefix, normal
        self._state: list[Variable] = []
        self._following: dict[Expr, Expr] = {}
        self._open: dict[Form, Expr] = {}
        self._counters: dict[Expr, Expr | None] = {}  # of each obligation
        self._now: dict[Form, Expr] = {}
        self._rules: list[Expr] = []
        self._fairness: list[Expr] = []
        self._clocks: list[Expr] = []

    def build(self, ignores_repeats: bool) -> Monitor:
        normal = self._normal
        root = self._obligation(normal.root)
        for guess, form in normal.guesses.items():
            self._following[self._declare("guess")] = guess
            self._rules.append(implies(guess, self._holds_now(form)))
        for history in normal.histories:
            following = self._add(history.term, "what a formula remembers", history.high)
            self._rules.append(eq(following, history.following))
            self._clocks += [history.term] if history.is_timed else []
        finished: set[Form] = set()
        while pending := [form for form in self._open if form not in finished]:
            finished.update(pending)
            self._rules += [implies(self._open[form], self._holds_now(form)) for form in pending]
        initial = {each.term: FALSE if each.term.sort is BOOL else ZERO for each in self._state} | {root: TRUE}
        forms, first = normal.forms, normal.root
        # These may ask for their operands without end. Other obligations are raised finitely often, and met in the end.
        sources = (each for each in forms if isinstance(each, Timed) or not each.must_end)
        recurring = set(forms_below([*sources, *normal.guesses.values()]))
        waits = isinstance(first, Until) and first.must_end and first.is_unconditional
        return Monitor(
            tuple(self._state),
            initial,
            self._following,
            all_of(self._rules),
            tuple(self._fairness),
            not_(any_of(self._counters)),
            all(each.must_end for each in forms),
            tuple(self._clocks),
            waits and not normal.histories,
            not_(any_of(flag for form, flag in self._open.items() if form not in recurring)),
            self._counters,
            ignores_repeats,
        )

    def _add(self, term: Expr, meaning: str, high: Number | None) -> Expr:
        """Its value after the step."""
        self._state.append(Variable(term, meaning, None if high is None else 0, high))
        self._following[term] = var(f"{term.name}'", term.sort)
        return self._following[term]

    def _declare(self, kind: str, high: Number | None = None) -> Expr:
        term = var(f"#{self._prefix}#{kind}{len(self._state)}", BOOL if high is None else INT)
        self._add(term, "part of a tableau", high)
        return term

    def _obligation(self, form: Form) -> Expr:
        if form not in self._open:
            self._open[form] = self._declare("open")
            self._counters[self._open[form]] = None
        return self._open[form]

    def _holds_now(self, form: Form) -> Expr:
        """A condition on this step, and on the obligations that it hands on."""
        if form not in self._now:
            self._now[form] = self._unfold(form)
        return self._now[form]

    def _unfold(self, form: Form) -> Expr:
        match form:
            case Now():
                return form.condition
            case Junction():
                return (all_of if form.needs_all else any_of)(map(self._holds_now, form.operands))
            case Next():
                return self._following[self._obligation(form.operand)]
            case Until():
                pending, goal = self._obligation(form), self._holds_now(form.goal)
                self._fairness += [implies(pending, goal)] if form.must_end else []
                return or_(goal, and_(self._holds_now(form.meanwhile), self._following[pending]))
            case Timed():
                return any_of([self._slot(form) for _ in range(self._normal.slots(form))])
        assert_never(form)

    def _slot(self, form: Timed) -> Expr:
        """Follows windows that are open at once as one, which asks as much as all of them. Gives that one begins."""
        low, high, spent, is_timed = form.low, form.high, form.spent, form.measure is Measure.TIME
        pending, name = self._declare("open"), form.measure.value
        later, goal = self._following[pending], self._holds_now(form.operand)
        left = None if high is None else self._declare(name, high)
        opens = self._declare(name, low) if low and (high is None or self._normal.recurs(form)) else None
        until_open = opens or (sub(left, const((high or 0) - low)) if left and low else ZERO)

        def rest(amount: Expr) -> Expr:
            return ite(le(spent, amount), sub(amount, spent), ZERO)

        def within(to_open: Expr, budget: Expr) -> Expr:
            asks_enough = [later]
            for counter, value, is_upper in ((left, sub(budget, spent), True), (opens, rest(to_open), False)):
                if counter:
                    pair = self._following[counter], value
                    compare = eq if low and not opens else le  # one counter for both ends cannot widen or narrow
                    asks_enough.append(compare(*pair[:: 1 if is_upper != form.is_universal else -1]))
            if not form.is_universal:
                return or_(and_(form.is_open(to_open), goal), all_of(asks_enough))
            is_over = lt(budget, spent) if left else FALSE
            return and_(implies(form.is_open(to_open), goal), or_(is_over, all_of(asks_enough)))

        self._rules.append(implies(pending, within(until_open, left or ZERO)))
        for counter, whole in ((left, high), (opens, low)):
            if counter:  # any other value would do no better, and would only multiply the states
                after, begin = self._following[counter], const(whole or 0)
                continued, begun = (sub(each, spent) if counter is left else rest(each) for each in (counter, begin))
                options = or_(and_(pending, eq(after, continued)), eq(after, begun))
                self._rules.append(ite(later, options, eq(after, ZERO)))
                self._clocks += [counter] if is_timed else []
        self._counters[pending] = left or opens
        if form.must_end and not form.is_universal:  # the goal must come, even on a run where time stands still
            runs_out = atom(Fact.TIME_PASSES) if is_timed and left else FALSE
            if form.measure is not Measure.STEPS or not left:
                self._fairness.append(implies(pending, or_(and_(form.is_open(until_open), goal), runs_out)))
        elif form.must_end and form.measure is Measure.EVENTS:
            self._fairness.append(implies(pending, atom(Fact.ANY_EVENT)))
        return within(const(low), const(high or 0))


def rewritten(monitors: Sequence[Monitor], rewrite: Callable[[Expr], Expr]) -> list[Monitor]:
    return [
        replace(each, constraint=rewrite(each.constraint), fairness=tuple(map(rewrite, each.fairness)))
        for each in monitors
    ]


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
