"""Plans the tasks of a verification and puts their outcomes together. One that fails leaves the others standing."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from statecert.base.diagnostics import Code, Diagnostic
from statecert.model.system import System
from statecert.runtime.tasks import INTERRUPTED, Executor, Failure, Subject, Task
from statecert.runtime.workers import OnProgress, Workers
from statecert.simulate.traces import Narrator
from statecert.transform.mutants import mutations_of
from statecert.verify.alternatives import variants_of
from statecert.verify.assumptions import with_assumptions
from statecert.verify.instances import across_instances
from statecert.verify.options import VerifyOptions
from statecert.verify.results import Alternative, Finding, Mutant, Outcome, PropertyResult, SystemResult, Verdict
from statecert.verify.side_conditions import SideConditions
from statecert.verify.verdicts import unknown
from statecert.verify.verifier import Checked, Verifier, subject_of

T = TypeVar("T")
Stages = Generator[list[Task[Any]], list[Any], T]  # it yields tasks that can run side by side, and gets their outcomes

_SYSTEMS_AT_ONCE_ON_A_CLUSTER = 64


def verify_systems(
    systems: Sequence[System], options: VerifyOptions, on_progress: OnProgress = lambda _: None
) -> tuple[SystemResult, ...]:
    width = _SYSTEMS_AT_ONCE_ON_A_CLUSTER if options.cluster else options.jobs
    with closing(_executor(options, on_progress)) as executor:
        groups = (systems[first : first + width] for first in range(0, len(systems), width))
        plans = ([_Plan(each, options).stages() for each in group] for group in groups)
        return across_instances(systems, [result for group in plans for result in _drive(group, executor)])


def verify_system(system: System, options: VerifyOptions) -> SystemResult:
    return verify_systems([system], options)[0]


def _executor(options: VerifyOptions, on_progress: OnProgress) -> Executor:
    if options.cluster:
        from statecert.runtime.cluster import Cluster

        return Cluster(options.cluster, on_progress)
    return Workers(options.jobs, on_progress)


def _drive(plans: list[Stages[SystemResult]], executor: Executor) -> list[SystemResult]:
    asked, results = {plan: next(plan) for plan in plans}, {}
    while asked:
        outcomes = iter(executor.run([task for tasks in asked.values() for task in tasks]))
        for plan, tasks in list(asked.items()):
            try:
                asked[plan] = plan.send([next(outcomes) for _ in tasks])
            except StopIteration as end:
                results[plan] = end.value
                del asked[plan]
    return [results[plan] for plan in plans]


class _Plan:
    def __init__(self, system: System, options: VerifyOptions) -> None:
        self._system, self._options = system, options
        self._subject = subject_of(system, options)
        self._findings: dict[Finding, None] = {}

    def stages(self) -> Stages[SystemResult]:
        if self._system.unread_behaviour:
            yield []
            return with_assumptions(_not_verified(self._system), self._system)
        checked = yield from self._checks()
        result, known = checked.result, checked.side_conditions
        result = with_assumptions((yield from self._properties(result, known)), self._system)
        if self._options.tries_alternatives:
            result = replace(result, alternatives=(yield from self._alternatives(result)))
        if self._options.mutates:
            result = replace(result, mutants=(yield from self._mutants(result)))
        return replace(result, findings=(*result.findings, *self._findings))

    def _run(
        self, works: Sequence[Callable[[Verifier], T]], subject: Subject | None = None
    ) -> Stages[list[T | Failure]]:
        outcomes: list[T | Failure] = yield [Task(subject or self._subject, work) for work in works]
        for failure in outcomes:
            if failure is INTERRUPTED:
                message = "The run was interrupted before all its work was done."
                self._findings[Finding(Diagnostic(Code.W_UNDECIDED, message, self._system.span))] = None
            elif isinstance(failure, Failure):
                bug = Diagnostic(
                    Code.W_INTERNAL, f"{failure.reason}.", self._system.span, help="please report this, with the model"
                )
                self._findings |= dict.fromkeys(map(Finding, (bug,) if failure.is_bug else failure.refusal))
        return outcomes

    def _with_retry(self, works: Sequence[Callable[[Verifier], T]]) -> Stages[list[T | Failure]]:
        """What had to be stopped was most likely one huge BDD operation, so the solver gets a try on its own."""
        outcomes = yield from self._run(works)
        stopped = [number for number, each in enumerate(outcomes) if isinstance(each, Failure) and each.was_stopped]
        if stopped and self._options.engine == "auto" and not self._options.avoids_bdd:
            self._options = replace(self._options, avoids_bdd=True)
            self._subject = subject_of(self._system, self._options)
            for number, outcome in zip(stopped, (yield from self._run([works[each] for each in stopped])), strict=True):
                outcomes[number] = outcome
        return outcomes

    def _checks(self) -> Stages[Checked]:
        (checked,) = yield from self._with_retry([Verifier.built_in_checks])
        if not isinstance(checked, Failure):
            return checked
        message = f"The built-in checks are not decided: {checked.reason}."
        findings = () if checked.refusal else (Finding(Diagnostic(Code.W_UNDECIDED, message, self._system.span)),)
        (known,) = yield from self._run([Verifier.side_conditions])
        result = SystemResult(self._system.name, findings=findings, checks_decided=False)
        return Checked(result, SideConditions() if isinstance(known, Failure) else known)

    def _properties(self, result: SystemResult, known: SideConditions) -> Stages[SystemResult]:
        claims, options = self._system.properties, self._options
        judged = yield from self._with_retry(
            [partial(Verifier.property, position=n, known=known) for n in range(len(claims))]
        )
        found = [
            unknown(claim, each.reason) if isinstance(each, Failure) else each[0]
            for claim, each in zip(claims, judged, strict=True)
        ]
        (count,) = yield from self._run([Verifier.count])
        more = [finding for each in judged if not isinstance(each, Failure) for finding in each[1]]
        proved = [
            n
            for n, each in enumerate(found)
            if each.verdict is Verdict.PROVED and (options.explains or options.certifies)
        ]
        explained = yield from self._run(
            [partial(Verifier.evidence, position=n, known=known, result=found[n]) for n in proved]
        )
        for number, outcome in zip(proved, explained, strict=True):
            found[number] = (
                _without_evidence(found[number], outcome, options) if isinstance(outcome, Failure) else outcome
            )
        is_whole = known.fills_a_queue is False and known.passes_order_limit is False
        count = count if is_whole and not isinstance(count, Failure) else None
        return replace(result, reachable_states=count, properties=tuple(found), findings=(*result.findings, *more))

    def _alternatives(self, result: SystemResult) -> Stages[tuple[Alternative, ...]]:
        found = []
        for rule, reading, system in variants_of(self._system):
            subject = subject_of(system, self._options)
            (assessed,) = yield from self._run([Verifier.side_conditions], subject)
            known = SideConditions() if isinstance(assessed, Failure) else assessed
            works = [
                partial(Verifier.verdict, position=number, known=known) for number in range(len(result.properties))
            ]
            verdicts = [
                Verdict.UNKNOWN if isinstance(each, Failure) else each
                for each in (yield from self._run(works, subject))
            ]
            changed = {
                old.id: new for old, new in zip(result.properties, verdicts, strict=True) if new is not old.verdict
            }
            found.append(Alternative(rule, reading, changed))
        return tuple(found)

    def _mutants(self, result: SystemResult) -> Stages[tuple[Mutant, ...]]:
        mutations = mutations_of(self._system, Narrator(self._system).name_of)
        dead = {*result.unreachable_states, *result.dead_transitions}
        proved = tuple(n for n, each in enumerate(result.properties) if each.verdict is Verdict.PROVED)
        alive = [number for number, each in enumerate(mutations) if not dead.issuperset(each.owners)]
        judged = yield from self._run([partial(Verifier.mutant, number=n, proved=proved) for n in alive if proved])
        outcomes: dict[int, tuple[Outcome, str | None]] = dict.fromkeys(alive, (Outcome.SURVIVED, None))
        for number, each in zip(alive, judged, strict=False):
            outcomes[number] = (Outcome.UNDECIDED, None) if isinstance(each, Failure) else each
        return tuple(
            Mutant(each.element, each.change, each.span, *outcomes.get(number, (Outcome.EQUIVALENT, None)))
            for number, each in enumerate(mutations)
        )


def _not_verified(system: System) -> SystemResult:
    """For a system with behaviour that was not read. What is left of it could show anything."""
    first = system.unread_behaviour[0]
    reason = f"{first.what} (line {first.span.line}) was not read"
    finding = Finding(Diagnostic(Code.W_UNDECIDED, f"The built-in checks are not run, as {reason}.", system.span))
    properties = tuple(unknown(each, each.undecidable or reason) for each in system.properties)
    return SystemResult(system.name, properties=properties, findings=(finding,), checks_decided=False)


def _without_evidence(result: PropertyResult, failure: Failure, options: VerifyOptions) -> PropertyResult:
    if failure.is_bug:  # two engines may have disagreed
        return replace(result, verdict=Verdict.UNKNOWN, vacuous=False, reason=failure.reason)
    return replace(result, no_certificate=failure.reason if options.certifies else None)
