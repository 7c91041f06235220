"""Looks for a counterexample to one formula, by the cheapest question that settles it."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from statecert.base.records import record
from statecert.engines.base import Answer, Deadline, Goal, Moment
from statecert.lower.monitor import Monitor, monitor_of
from statecert.model.build import all_of, and_, implies, not_, substitute
from statecert.model.expr import FALSE, TRUE, Expr, Fact, Op, atoms_of, names_a_time, node, speaks_of_step
from statecert.model.system import Logic
from statecert.simulate.choices import NotARunError
from statecert.simulate.runs import NO, YES, Run
from statecert.verify.restrictions import with_true_lengths
from statecert.verify.shapes import invariant_of, is_shown_by_finite_runs, temporal_conjuncts
from statecert.verify.side_conditions import SideConditions, assumption_monitors
from statecert.verify.workbench import ALL_FAIRNESS, Workbench

_MOST_ATOMS_TRIED, _MOST_IN_ONE_MONITOR = 6, 4


@record
class Refutation:
    answer: Answer
    needs_no_fairness: bool = False  # the lack of fair runs plays no part in it
    is_by_prefix: bool = False  # the search was for a finite run


class Refutations(NamedTuple):
    minimal: Iterator[frozenset[Expr]]  # the least sets of faults with which there is a counterexample
    among: Callable[[Expr], Refutation]  # the runs that keep a limit on their faults


class Refuter:
    """For one property, and for formulas made from its parts."""

    def __init__(
        self,
        bench: Workbench,
        known: SideConditions,
        subject: Expr,
        logic: Logic,
        engine: str,
        without: frozenset[int] = frozenset(),
    ) -> None:
        """`without` numbers the assumptions to leave out: those of fairness first, then the others."""
        self._bench, self._subject, self._logic = bench, subject, logic
        self._may_round = known.rounds_a_timer is not False and bool(bench.lowered.facts(Fact.ROUNDED))
        self._known, self._settings = known, (subject, logic, engine, without)
        assumptions, fair = bench.system.assumptions if logic is Logic.LTL else (), len(bench.system.fairness)
        self.is_timed = names_a_time(subject)
        unfair = frozenset(number for number in without if number < fair)
        self.has_dead_ends = known.has_timeless_ends if self.is_timed else known.has_dead_ends
        if known.fills_a_queue and self.has_dead_ends:  # they may be of our making, and must not hide a finite run
            self.has_dead_ends = False
            if logic is Logic.CTL and any(is_shown_by_finite_runs(subject, each) for each in (True, False)):
                unfair = ALL_FAIRNESS
        self.engine, self._ignores_fairness = (
            bench.engine([subject], engine, self.is_timed, unfair),
            unfair is ALL_FAIRNESS,
        )
        self.assumed = assumption_monitors(bench, frozenset(n - fair for n in without)) if assumptions else []

    def about(self, formula: Expr) -> "Refuter":
        """For just that one of the formulas made from the parts."""
        other = copy(self)
        other.engine = self._bench.narrowed(self.engine, formula)
        return other

    def refute(self, formula: Expr, deadline: Deadline, among: Expr = TRUE) -> Refutation:
        """By a run that keeps `among` true, which is a limit on the faults that have occurred."""
        return self.despite_rounding(formula, self._refute(formula, deadline, among), deadline, among)

    def despite_rounding(self, formula: Expr, found: Refutation, deadline: Deadline, among: Expr = TRUE) -> Refutation:
        """Rounding a timer either way adds runs. So no such run may break a property, or be what makes it hold."""
        if not self._may_round or found.answer.exists is None:
            return found
        is_universal = self._logic is Logic.LTL or along_one_run(formula) or is_shown_by_finite_runs(formula, False)
        if is_universal and found.answer.exists:
            with_no_rounding = Refuter(with_true_lengths(self._bench), self._known, *self._settings)
            exact = with_no_rounding._refute(formula, deadline, among)
            if exact.answer.exists is not False:
                return exact
        elif is_universal or (
            found.answer.exists and is_shown_by_finite_runs(formula, True) and self._known.passes_timer_limit is False
        ):
            return found
        why = "the answer may hinge on how a timer is rounded, whose length is no whole number of ticks or has no bound"
        return Refutation(Answer(None, found.answer.engine, reason=why))

    def _refute(self, formula: Expr, deadline: Deadline, among: Expr) -> Refutation:
        lowered, (formula, invariant) = self._bench.lowered, self._as_asked(formula, among is not TRUE)
        prefix_will_do = not self.assumed and not self.has_dead_ends
        if invariant is not None:
            kept = lowered.define(invariant) if among is TRUE else implies(among, lowered.define(invariant))
            answer = self._break(kept, speaks_of_step(invariant), deadline)
            if answer.exists is False or prefix_will_do:
                return Refutation(answer, needs_no_fairness=True, is_by_prefix=True)
        if self._logic is Logic.CTL and among is TRUE:
            return self._refute_ctl(formula, deadline)
        if len(parts := temporal_conjuncts(formula)) > _MOST_IN_ONE_MONITOR:
            return self._refute_any(parts, deadline, among)
        opposite = self._monitor(node(Op.NOT, formula), "negated")
        if opposite.always_settles and invariant is None and (prefix_will_do or not self.is_timed):
            answer = self.engine.reach(Goal(and_(opposite.settled, among), Moment.CONFIGURATION), [opposite], deadline)
            if answer.exists is False or prefix_will_do:
                return Refutation(answer, needs_no_fairness=not self.is_timed, is_by_prefix=True)
        keeping = [] if among is TRUE else [self._monitor(node(Op.GLOBALLY, among), "among")]
        return Refutation(self.engine.fair_run([*self.assumed, *keeping, opposite], deadline))

    def _refute_any(self, formulas: Sequence[Expr], deadline: Deadline, among: Expr) -> Refutation:
        found: list[Refutation] = []
        for formula in formulas:
            found.append(self._refute(formula, deadline, among))
            if found[-1].answer.exists:
                return found[-1]
        if undecided := [each.answer for each in found if each.answer.exists is None]:
            return Refutation(min(undecided, key=lambda each: -1 if each.depth is None else each.depth))
        return Refutation(Answer(False, found[-1].answer.engine), all(each.needs_no_fairness for each in found))

    def _as_asked(self, formula: Expr, counts_faults: bool) -> tuple[Expr, Expr | None]:
        """With its condition, if it is an invariant. A fault is counted after its step, so that must be taken."""
        invariant = invariant_of(formula)
        if not counts_faults:
            return formula, invariant
        linear = (as_linear(formula) or formula) if self._logic is Logic.CTL else formula
        return linear, None if invariant is None or speaks_of_step(invariant) else invariant

    def _monitor(self, formula: Expr, prefix: str) -> Monitor:
        lowered = self._bench.lowered
        return monitor_of(lowered.define(formula), lowered, self._bench.system.tick, prefix)

    def for_all_faults(self, tallies: Sequence[Expr], deadline: Deadline) -> "Refutations | None":
        """It puts the same question as `refute`, once for every set of faults. None where BDDs cannot answer it."""
        bdd, (formula, invariant) = self.engine.bdd, self._as_asked(self._subject, True)
        prefix_will_do, goal = not self.assumed and not self.has_dead_ends, None
        if bdd is None or self._may_round:
            return None
        if invariant is not None and prefix_will_do:
            goal, watching = Goal(not_(self._bench.lowered.define(invariant)), Moment.CONFIGURATION), []
        else:
            watching = [*self.assumed, opposite := self._monitor(node(Op.NOT, formula), "negated")]
            goal = Goal(opposite.settled, Moment.CONFIGURATION) if opposite.always_settles and prefix_will_do else None
        if (family := bdd.family(goal, watching, tallies, deadline)) is None:
            return None

        def refute(among: Expr) -> Refutation:
            answer = bdd.answer_of(family, among, deadline)
            return Refutation(answer, goal is not None and not self.is_timed, goal is not None)

        return Refutations(family.minimal(), refute)

    def _refute_ctl(self, formula: Expr, deadline: Deadline) -> Refutation:
        answer = self.engine.refute_ctl(self._bench.lowered.define(formula), deadline)
        if answer.allows_dead_ends or self.has_dead_ends is False:
            return Refutation(
                answer, answer.allows_dead_ends and bool(self.has_dead_ends) and is_shown_by_finite_runs(formula, True)
            )
        return Refutation(
            Answer(None, answer.engine, reason="the solver decides CTL only where every run can go on fairly")
        )

    def _break(self, invariant: Expr, needs_step: bool, deadline: Deadline) -> Answer:
        atoms = atoms_of(invariant)
        goal = Goal(not_(invariant), Moment.STEP if atoms or needs_step else Moment.CONFIGURATION)
        answer = self.engine.reach(goal, (), deadline)
        if answer.path and 0 < len(atoms) <= _MOST_ATOMS_TRIED:
            # A configuration that breaks it whatever comes next may be one step nearer.
            cases = (dict(zip(atoms, values, strict=True)) for values in product((TRUE, FALSE), repeat=len(atoms)))
            certain = all_of(substitute(goal.condition, case) for case in cases)
            nearer = (
                self.engine.reach(Goal(certain, Moment.CONFIGURATION), (), deadline) if certain is not FALSE else None
            )
            if nearer and nearer.path and len(nearer.path.steps) < len(answer.path.steps):
                one_more = self.engine.reach(replace(goal, condition=certain), (), deadline)
                return one_more if one_more.path else answer
        return answer

    def confirmed(self, formula: Expr, answer: Answer, cuts: bool = True) -> Run | None:
        """The counterexample as the simulator takes it, cut where the formula is lost. Raises NotARunError."""
        if answer.path is None:
            return None
        run, system = self._bench.replayed(answer.path, [self._subject]), self._bench.system
        if any(fact is Fact.ROUNDED for step in (run.start, *run.steps) for fact, _ in step.facts):
            raise NotARunError("it rounds a timer")
        if run.loop_start is not None and not self._ignores_fairness and (neglected := run.unfairness(self.is_timed)):
            raise NotARunError(f"its loop is not fair to {neglected}")
        if self._logic is Logic.CTL:
            linear = along_one_run(formula)
            if linear and run.truth(linear, looks_back=True) != NO:
                raise NotARunError("it does not break the property")
            return run
        if run.truth(formula) != NO or any(run.truth(each.formula) != YES for each in system.assumptions):
            raise NotARunError("it does not break the property, or does not meet the assumptions")
        return run.cut_where(formula, NO) if cuts else run


def as_linear(formula: Expr) -> Expr | None:
    """The LTL formula that says the same as a CTL one, where that is evident."""
    if speaks_of_step(formula):
        return None
    return along_one_run(formula) if (invariant := invariant_of(formula)) is None else node(Op.GLOBALLY, invariant)


def along_one_run(formula: Expr) -> Expr | None:
    """The LTL formula that one run breaks if it breaks this CTL formula, where there is such a one."""
    op, args = formula.op, formula.args
    if not formula.is_temporal:
        return formula
    if op is Op.ALL_RUNS and args[0].op in (Op.GLOBALLY, Op.NEXT):
        inner = along_one_run(args[0].args[0])
        return node(args[0].op, inner) if inner else None
    if op is Op.ALL_RUNS:
        return None if any(arg.is_temporal for arg in args[0].args) else args[0]
    asked = [each for each in args if each.is_temporal]
    if op is Op.AND or (op is Op.OR and not asked[1:]) or (op is Op.IMPLIES and not args[0].is_temporal):
        parts = list(map(along_one_run, args))
        return None if None in parts else node(op, *filter(None, parts))
    return None
