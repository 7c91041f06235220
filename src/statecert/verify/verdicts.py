"""Decides one property, in the light of what the built-in checks found."""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from statecert.base.diagnostics import Code, Diagnostic
from statecert.engines.base import Answer, Deadline, Goal, Moment
from statecert.model.build import any_of, divides_by_zero
from statecert.model.expr import FALSE, TRUE, Expr, Op, atoms_of, names_a_time, node
from statecert.model.system import Logic, Property, System
from statecert.model.text import formula_text
from statecert.simulate.runs import Run
from statecert.verify.between_ticks import with_closed_windows
from statecert.verify.explanations import failed_conjunct
from statecert.verify.findings import guessed_start, listed
from statecert.verify.hints import silence
from statecert.verify.refutation import Refutation, Refuter, along_one_run
from statecert.verify.restrictions import in_text_order
from statecert.verify.results import Finding, PropertyResult, Verdict
from statecert.verify.shapes import asks_for_a_finite_run, demands, invariant_of, is_shown_by_finite_runs
from statecert.verify.side_conditions import ORDER_LIMIT, SideConditions
from statecert.verify.workbench import ALL_FAIRNESS, Workbench

_QUEUE_BOUND = "a queue can fill its default capacity, and runs beyond it were not explored"
_ORDERS_LEFT_OUT = f"other orders were left out of a step that passes {ORDER_LIMIT}"
_OPEN_ENDS = "it fails if the end of a window is moved by an instant, as from G[<=d] to G[<d]"
_MOST_IMPLICATIONS = 2000


def unknown(claim: Property, reason: str) -> PropertyResult:
    notes = (claim.remark,) if claim.remark else ()
    result = PropertyResult(claim.id, claim.logic.value, claim.text, claim.span, claim.requirements, Verdict.UNKNOWN)
    return replace(result, reason=reason, notes=notes, description=claim.description)


def left_open(result: PropertyResult, claim: Property, reason: str) -> PropertyResult:
    """In place of a verdict that cannot stand."""
    return replace(unknown(claim, reason), engine=result.engine)


class Selection(NamedTuple):
    """Only the runs count that keep the condition, which is a limit on the faults that have occurred."""

    condition: Expr
    deadline: Deadline
    refutation: Refutation | None = None  # if it is known already


class Judge:
    def __init__(
        self, bench: Workbench, known: SideConditions, claim: Property, selection: Selection | None = None
    ) -> None:
        self._bench, self._known, self._claim, self._selection = bench, known, claim, selection
        self._among = selection.condition if selection else TRUE
        self._deadline = selection.deadline if selection else bench.deadline(claim.id)
        self.refutation: Refutation | None = None
        self.run: Run | None = None  # the counterexample
        self.findings: list[Finding] = []

    def result(self) -> PropertyResult:
        result = self.verdict()
        return self._with_vacuity(result) if result.verdict is Verdict.PROVED else result

    def verdict(self) -> PropertyResult:
        claim, result = self._claim, self._decided()
        result = self._between_ticks(result) if result.verdict is Verdict.PROVED else result
        is_shown = self.run and (claim.logic is Logic.LTL or along_one_run(claim.formula))
        is_claimed = result.verdict is Verdict.PROVED or (result.verdict is Verdict.VIOLATED and not is_shown)
        return left_open(result, claim, claim.unprovable) if claim.unprovable and is_claimed else result

    def _between_ticks(self, proved: PropertyResult) -> PropertyResult:
        """If the proof may need whole ticks, half ticks show the commonest runs that break it."""
        system, claim = self._bench.system, self._claim
        wider = with_closed_windows(system, claim, self._known.rounds_a_timer is not False)
        if wider is None or (closed := self._judge_of(wider)._decided()).verdict is Verdict.PROVED:
            return proved
        finer = self._judge_of(replace(system, properties=(claim,), more_durations=(system.tick / 2,)))
        if (found := finer._decided()).verdict is Verdict.VIOLATED:
            self.run = finer.run
            return found
        why = _OPEN_ENDS if closed.verdict is Verdict.VIOLATED else closed.reason
        return left_open(proved, claim, f"no run in whole ticks breaks it, but one between ticks may: {why}")

    def _judge_of(self, system: System) -> "Judge":
        bench, selection = Workbench(system, self._bench.options, self._bench.announce), self._selection
        return Judge(bench, self._known, system.properties[0], selection and selection._replace(refutation=None))

    def _decided(self) -> PropertyResult:
        bench, claim = self._bench, self._claim
        if claim.undecidable:
            return unknown(claim, claim.undecidable)
        refuter = Refuter(bench, self._known, claim.formula, claim.logic, bench.options.engine)
        assumed = (each.formula for each in bench.system.assumptions if claim.logic is Logic.LTL)
        if bench.system.untimed and names_a_time(claim.formula, *assumed):
            return unknown(claim, "it or an assumption names a time, and --untimed leaves time out")
        if reason := self._division_by_zero():
            return unknown(claim, reason)
        refutation = (self._selection and self._selection.refutation) or (
            refuter.despite_rounding(claim.formula, self._ask_nuxmv(), self._deadline)
            if bench.options.engine == "nuxmv"
            else refuter.refute(claim.formula, self._deadline, self._among)
        )
        self.refutation, answer = refutation, refutation.answer
        result = replace(unknown(claim, answer.reason or "no engine could decide it"), engine=answer.engine)
        if answer.exists is None:
            is_searched = answer.depth is not None and (answer.depth > 0 or bench.options.bound == 0)
            return replace(result, verdict=Verdict.BOUNDED, bound=answer.depth) if is_searched else result
        if answer.exists and bench.options.engine == "nuxmv" and invariant_of(claim.formula) is not None:
            shortest = refuter.refute(claim.formula, self._deadline).answer  # its own trace is a lasso
            answer = shortest if shortest.path else answer
        if answer.exists and self._may_fail_for_lack_of_runs(refuter):
            return replace(result, reason="it fails on the fair runs, but that may be only because some are lacking")
        if answer.exists:
            return self._violated(result, self._confirmed(refuter, replace(refutation, answer=answer)), answer)
        verdict, reason = self._reservation(refutation, refuter)
        return replace(result, verdict=verdict, reason=reason)

    def _confirmed(self, refuter: Refuter, refutation: Refutation) -> Run | None:
        """Where faults are counted, those count too that the run needs in order to go on fairly."""
        return refuter.confirmed(self._claim.formula, refutation.answer, not self._selection or refutation.is_by_prefix)

    def _may_fail_for_lack_of_runs(self, refuter: Refuter) -> bool:
        """As `EF p` does, where a run reaches `p` and has no fair continuation."""
        bench, formula = self._bench, self._claim.formula
        if refuter.has_dead_ends is False or not asks_for_a_finite_run(formula, True):
            return False
        engine = bench.engine([formula], bench.options.engine, unfair=ALL_FAIRNESS)
        with engine.without_paths():
            return not engine.refute_ctl(bench.lowered.define(formula), self._deadline).exists

    def _ask_nuxmv(self) -> Refutation:
        from statecert.engines.nuxmv.engine import run_nuxmv

        system, options = self._bench.system, self._bench.options
        others = tuple(replace(each, undecidable="not asked") for each in system.properties if each is not self._claim)
        asked, may_end = replace(system, properties=(self._claim, *others)), self._known.has_dead_ends is not False
        outcome = run_nuxmv(asked, self._deadline.seconds, options.bound, may_end)[self._claim.id]
        exists = None if outcome.holds is None else not outcome.holds
        return Refutation(Answer(exists, outcome.engine, outcome.path, reason=outcome.reason))

    def _division_by_zero(self) -> str | None:
        bench, claim = self._bench, self._claim
        assumed = (*bench.system.fairness, *(bench.system.assumptions if claim.logic is Logic.LTL else ()))
        fault = bench.lowered.define(any_of(map(divides_by_zero, (claim.formula, *(each.formula for each in assumed)))))
        if fault is FALSE:
            return None
        goal = Goal(fault, Moment.STEP if atoms_of(fault) else Moment.CONFIGURATION)
        answer = bench.engine([claim.formula]).reach(goal, (), self._deadline)
        if answer.exists:
            run = bench.replayed(answer.path, [claim.formula]) if answer.path else None
            diagnostic = Diagnostic(
                Code.E_DIVISION_BY_ZERO, f"{claim.id}, or an assumption, can divide by zero.", claim.span
            )
            self.findings.append(Finding(diagnostic, bench.narrator.trace(run) if run else None))
        return None if answer.exists is False else "it or an assumption may divide by zero"

    def _violated(self, result: PropertyResult, run: Run | None, answer: Answer) -> PropertyResult:
        claim = self._claim
        is_finite = (
            is_shown_by_finite_runs(claim.formula, False)
            if claim.logic is Logic.CTL
            else run and run.loop_start is None
        )
        if self._known.fills_a_queue is not False and not is_finite:
            return replace(
                result, verdict=Verdict.BOUNDED, reason=f"it fails within the queue bound, but {_QUEUE_BOUND}"
            )
        if self._known.passes_order_limit is not False and not (is_finite or (run and claim.logic is Logic.LTL)):
            return replace(result, reason=f"it fails in the orders that were explored, but {_ORDERS_LEFT_OUT}")
        if run is None:
            no_run = "no single run can show it" if claim.logic is Logic.CTL else "the run that shows it never repeats"
            reason = f"the run that shows it is not given, as {answer.reason}" if answer.reason else no_run
            return replace(result, verdict=Verdict.VIOLATED, reason=reason)
        run, order = (run, None) if run.keeps_text_order else self._in_text_order_if_possible(run)
        self.run = run
        narrator, conjunct = self._bench.narrator, failed_conjunct(claim.formula, run, claim.logic is Logic.CTL)
        culprit = f"The part that fails is {formula_text(conjunct, narrator.name_of)}." if conjunct else None
        hints = guessed_start(run), silence(self._bench.system, claim.formula, run)
        notes = (*result.notes, *filter(None, (culprit, order, *hints)))
        is_ctl = claim.logic is Logic.CTL
        trace = narrator.counterexample(run, (is_ctl and along_one_run(claim.formula)) or claim.formula, is_ctl)
        return replace(result, verdict=Verdict.VIOLATED, reason=None, trace=trace, notes=notes)

    def _in_text_order_if_possible(self, run: Run) -> tuple[Run, str | None]:
        """Or else the same run, with a note."""
        claim, is_needed = self._claim, False
        if claim.logic is Logic.LTL or along_one_run(claim.formula):
            bench = in_text_order(self._bench)
            refuter = Refuter(bench, self._known, claim.formula, claim.logic, bench.options.engine)
            deadline = bench.deadline(f"a counterexample to {claim.id} in the order of the text")
            refutation = refuter.refute(claim.formula, deadline, self._among)
            if (answer := refutation.answer).exists and (found := self._confirmed(refuter, refutation)):
                return found, None
            is_needed = answer.exists is False
        steps = [str(number) for number, each in enumerate((run.start, *run.steps)) if each.overtakings]
        note = f"an order other than the text's, in step{'s' * (len(steps) > 1)} {listed(steps)}."
        advice = "If the implementation keeps the order of the text, say so with //@fsm:ordered or --ordered."
        return run, f"This needs {note} {advice}" if is_needed else f"This run takes {note}"

    def _reservation(self, refutation: Refutation, refuter: Refuter) -> tuple[Verdict, str | None]:
        """No counterexample exists. That is a proof only if no run is missing."""
        known, is_ltl = self._known, self._claim.logic is Logic.LTL
        meets_assumptions = known.meets_assumptions_in_time if refuter.is_timed else known.meets_assumptions
        doubts = (
            (known.drops_steps, "a step that cannot be taken was dropped"),
            (known.passes_order_limit, _ORDERS_LEFT_OUT),
            (known.passes_timer_limit, "a timer can be longer than any that was explored"),
            (_negated(known.starts), "the system has no initial configuration"),
            (_negated(meets_assumptions) if is_ltl else False, "no fair run meets the assumptions"),
            (not refutation.needs_no_fairness and refuter.has_dead_ends, "some runs have no fair continuation"),
        )
        for is_so, what in doubts:
            if is_so is not False:
                return Verdict.UNKNOWN, f"no run breaks it, but {what if is_so else f'it is not ruled out that {what}'}"
        if known.fills_a_queue is not False and (is_ltl or not is_shown_by_finite_runs(self._claim.formula, True)):
            return Verdict.BOUNDED, _QUEUE_BOUND if known.fills_a_queue else f"it is not ruled out that {_QUEUE_BOUND}"
        return Verdict.PROVED, None

    def _with_vacuity(self, result: PropertyResult) -> PropertyResult:
        claim, deadline = self._claim, self._bench.deadline(f"the vacuity of {self._claim.id}")
        refuter = Refuter(self._bench, self._known, claim.formula, claim.logic, "auto")
        asked = list(islice(demands(claim.formula, claim.logic is Logic.CTL), _MOST_IMPLICATIONS + 1))
        undecided = f"it has more than {_MOST_IMPLICATIONS} implications" if len(asked) > _MOST_IMPLICATIONS else None
        for condition, somewhere in dict.fromkeys(asked):
            answer = self._ever(refuter.about(somewhere), somewhere, deadline)
            if answer.exists is False:
                text = formula_text(condition, self._bench.narrator.name_of)
                text = "a condition on constants" if condition is FALSE else text
                return replace(result, vacuous=True, reason=f"{text} never holds where it is asked")
            undecided = undecided or (None if answer.exists else answer.reason or "no engine could tell")
        if undecided:
            message = f"It is not decided whether {claim.id} is vacuous: {undecided}."
            self.findings.append(Finding(Diagnostic(Code.W_UNDECIDED, message, claim.span)))
        return replace(result, may_be_vacuous=bool(undecided))

    def _ever(self, refuter: Refuter, somewhere: Expr, deadline: Deadline) -> Answer:
        along = somewhere.args[0] if somewhere.op is Op.SOME_RUN else somewhere
        if along.op is Op.FINALLY and not along.args[0].is_temporal and not refuter.assumed:
            condition = self._bench.lowered.define(along.args[0])
            if along is somewhere or not atoms_of(condition):
                goal = Goal(condition, Moment.STEP if atoms_of(condition) else Moment.CONFIGURATION)
                return refuter.engine.survey([goal], deadline)[0]
        with refuter.engine.without_paths():
            return refuter.refute(node(Op.NOT, somewhere), deadline).answer


def _negated(truth: bool | None) -> bool | None:
    return None if truth is None else not truth
