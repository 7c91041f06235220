"""The verification of one system, as separate pieces of work."""

from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from statecert.analysis.intervals import Interval
from statecert.base.records import record
from statecert.engines.base import LONGEST_COUNT, Deadline
from statecert.model.expr import Expr
from statecert.model.system import Logic, Property, System
from statecert.runtime.tasks import Announce, Subject
from statecert.simulate.runs import Run
from statecert.transform.mutants import Mutation, mutations_of
from statecert.verify.certification import certified
from statecert.verify.dead_parts import DeadParts
from statecert.verify.explanations import Explainer
from statecert.verify.findings import Findings
from statecert.verify.mutation import judge_mutant
from statecert.verify.options import VerifyOptions
from statecert.verify.progress import Progress
from statecert.verify.reachability import Reachability
from statecert.verify.refutation import Refutation
from statecert.verify.results import Finding, Outcome, PropertyResult, Range, SystemResult, Verdict
from statecert.verify.side_conditions import SideConditionChecks, SideConditions
from statecert.verify.survey import Survey
from statecert.verify.unchosen import Unchosen
from statecert.verify.verdicts import Judge, Selection
from statecert.verify.workbench import Workbench


@record
class Checked:
    result: SystemResult
    side_conditions: SideConditions


class Judged(NamedTuple):
    result: PropertyResult
    findings: tuple[Finding, ...] = ()

    @property
    def is_settled(self) -> bool:
        """Whether more time could add nothing."""
        return self.result.verdict in (Verdict.PROVED, Verdict.VIOLATED) and not self.result.may_be_vacuous


class Verifier:
    def __init__(self, system: System, options: VerifyOptions, announce: Announce) -> None:
        self._system, self._contracts = system, None
        if system.whole or any(each.contract for each in system.assumptions):
            from statecert.verify.contracts import Contracts

            self._contracts = Contracts(system, options.timeout, announce)
            system = self._contracts.system
        self.bench = Workbench(system, options, announce)
        self._unchosen = Unchosen(self.bench)
        bounds = self._contracts and self._contracts.bounds()
        self._bounds = [Workbench(each, options, announce) for each in bounds or ()]  # with fewer runs, and with more
        self._checked = self._bounds[1] if self._bounds else self.bench
        self._refutations: dict[int, Refutation | None] = {}
        self._decided_checks: SideConditionChecks | None = None

    def built_in_checks(self) -> Checked:
        bench = self._checked
        findings = Findings(bench)
        findings.side_checks = self._decided_checks or findings.side_checks
        survey = Survey(bench, findings)
        reachability, dead_parts = Reachability(survey), DeadParts(survey)
        reachability.check_what_is_left_out()
        dead_parts.check()
        reachability.check_what_happens()
        Progress(bench, findings).check()
        result = SystemResult(
            bench.system.name,
            unreachable_states=tuple(state.path for state in dead_parts.unreachable),
            dead_transitions=tuple(transition.path for transition in dead_parts.dead),
            findings=(*findings.found, *(self._contracts.findings() if self._contracts else ())),
            checks_decided=dead_parts.is_decided,
        )
        return Checked(self._with_ranges(result), findings.side_checks.side_conditions())

    def _with_ranges(self, result: SystemResult) -> SystemResult:
        def numeric(values: dict[Expr, Interval]) -> dict[str, Range]:
            return {term.name: known.bounds for term, known in values.items() if term in numbers}

        numbers = {each.term for each in self.bench.system.written_attributes if each.term.sort.is_numeric}
        ranges, unreachable = self.bench.ranges, set(result.unreachable_states)
        shown = (state for state in ranges.by_state if not state.is_implicit and state.path not in unreachable)
        by_state = {state.path: numeric(ranges.by_state[state]) for state in shown}
        return replace(result, ranges=numeric(ranges.overall), state_ranges=by_state)

    def side_conditions(self) -> SideConditions:
        checks = SideConditionChecks(self._checked)
        known = checks.side_conditions()
        self._decided_checks = checks if known.is_decided else None
        return known

    def property(self, position: int, known: SideConditions) -> Judged:
        claim = self.bench.system.properties[position]
        if claim.observer:
            from statecert.verify.conversations import judge_conversation

            return Judged(judge_conversation(self._system, claim, known, self.bench.options, self.bench.announce))
        if self._bounds and claim.logic is Logic.LTL:
            if found := self._between_bounds(position, known):
                return found
            known = self._exact_side_conditions
        judge = Judge(self._unchosen.bench_for(claim), known, claim)
        result = self._qualified(judge.result(), claim, known)
        if result.verdict is Verdict.PROVED:
            self._refutations[position] = judge.refutation
        return Judged(result, tuple(judge.findings))

    def _between_bounds(self, position: int, known: SideConditions) -> Judged | None:
        """A counterexample among fewer runs stands, and so does a proof over more."""
        claim = self.bench.system.properties[position]
        fewer, more = (Judge(Unchosen(each).bench_for(claim), known, claim) for each in self._bounds)
        result = fewer.result()
        is_proved = result.verdict is Verdict.PROVED and not result.vacuous and more.verdict().verdict is Verdict.PROVED
        if not is_proved and result.verdict is not Verdict.VIOLATED:
            return None
        self._refutations[position] = more.refutation
        return Judged(self._qualified(result, claim, known), tuple(fewer.findings))

    @cached_property
    def _exact_side_conditions(self) -> SideConditions:
        return SideConditionChecks(self.bench).side_conditions()

    def verdict(self, position: int, known: SideConditions) -> Verdict:
        if self._bounds or self.bench.system.properties[position].observer:
            return self.property(position, known).result.verdict
        claim = self.bench.system.properties[position]
        result = Judge(self._unchosen.bench_for(claim), known, claim).verdict()
        return self._qualified(result, claim, known).verdict

    def bench_for(self, claim: Property) -> Workbench:
        return self._unchosen.bench_for(claim)

    def judged(self, claim: Property, known: SideConditions, among: Selection) -> tuple[PropertyResult, Run | None]:
        judge = Judge(self.bench_for(claim), known, claim, among)
        return self._qualified(judge.verdict(), claim, known), judge.run

    def _qualified(self, result: PropertyResult, claim: Property, known: SideConditions) -> PropertyResult:
        result = self._unchosen.qualified(result, claim, known)
        return self._contracts.qualified(result, claim) if self._contracts else result

    def evidence(self, position: int, known: SideConditions, result: PropertyResult) -> PropertyResult:
        """For a proved property."""
        claim = self.bench.system.properties[position]
        if claim.observer:
            return replace(result, no_certificate=claim.undecidable if self.bench.options.certifies else None)
        bench = self._unchosen.bench_for(claim)
        if position not in self._refutations:  # it was proved in another process
            self.property(position, known)
        refutation = self._refutations.get(position)
        if bench.options.explains and not result.vacuous:
            result = Explainer(bench, known, claim).explained(result, bool(refutation and refutation.needs_no_fairness))
        return certified(result, claim, refutation, bench) if bench.options.certifies else result

    def count(self) -> int | None:
        bench = self.bench
        engine, deadline = bench.counting_engine(), bench.deadline("counting the configurations")
        # A few strings stand for all those that the model does not spell out.
        groups = (engine.system.state, (*engine.system.inputs, *engine.system.choices))
        if all(any(each.term.sort.name == "String" for each in group) for group in groups):
            return None
        return engine.count(deadline if engine is bench.engine() else Deadline(min(deadline.seconds, LONGEST_COUNT)))

    @cached_property
    def _mutations(self) -> list[Mutation]:
        return mutations_of(self.bench.system, self.bench.narrator.name_of)

    def mutant(self, number: int, proved: tuple[int, ...]) -> tuple[Outcome, str | None]:
        return judge_mutant(self.bench, self._mutations[number], proved)


def subject_of(system: System, options: VerifyOptions) -> Subject:
    return Subject.of(system.name, partial(Verifier, system, options))
