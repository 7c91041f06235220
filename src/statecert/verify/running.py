"""Plans the tasks of a verification and puts their outcomes together. One that fails leaves the others standing."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from statecert.base.diagnostics import Code, Diagnostic
from statecert.model.chart import Event
from statecert.model.system import Attribute, System
from statecert.model.text import formula_text
from statecert.runtime.tasks import INTERRUPTED, Executor, Failure, Subject, Task
from statecert.runtime.workers import OnProgress, Workers
from statecert.simulate.traces import Narrator
from statecert.transform.mutants import mutations_of
from statecert.verify.alternatives import variants_of
from statecert.verify.circumstances import Circumstances
from statecert.verify.options import VerifyOptions
from statecert.verify.results import Alternative, Finding, Mutant, Outcome, PropertyResult, SystemResult, Verdict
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
        return tuple(
            result for group in groups for result in _drive([_Plan(each, options).stages() for each in group], executor)
        )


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
        checked = yield from self._checks()
        result, known = checked.result, checked.circumstances
        result = replace(result, assumptions=_assumptions_of(self._system), environment=_ranges_of(self._system))
        result = yield from self._properties(result, known)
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
        (known,) = yield from self._run([Verifier.circumstances])
        result = SystemResult(self._system.name, findings=findings, checks_decided=False)
        return Checked(result, Circumstances() if isinstance(known, Failure) else known)

    def _properties(self, result: SystemResult, known: Circumstances) -> Stages[SystemResult]:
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
        count = None if isinstance(count, Failure) or known.fills_a_queue is not False else count
        return replace(result, reachable_states=count, properties=tuple(found), findings=(*result.findings, *more))

    def _alternatives(self, result: SystemResult) -> Stages[tuple[Alternative, ...]]:
        found = []
        for rule, reading, system in variants_of(self._system):
            subject = subject_of(system, self._options)
            (assessed,) = yield from self._run([Verifier.circumstances], subject)
            known = Circumstances() if isinstance(assessed, Failure) else assessed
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


def _without_evidence(result: PropertyResult, failure: Failure, options: VerifyOptions) -> PropertyResult:
    if failure.is_bug:  # two engines may have disagreed
        return replace(result, verdict=Verdict.UNKNOWN, vacuous=False, reason=failure.reason)
    return replace(result, no_certificate=failure.reason if options.certifies else None)


def _ranges_of(system: System) -> tuple[str, ...]:
    owners: tuple[Attribute | Event, ...] = (*system.attributes, *system.events)
    return tuple(formula_text(limit, lambda term: term.name) for each in owners for limit in each.ranges)


def _assumptions_of(system: System) -> tuple[str, ...]:
    found = [f"this keeps happening: {each.text}" for each in system.fairness]
    found += [f"LTL properties are checked on the runs where: {each.text}" for each in system.assumptions]
    sizes = {
        each.name: each.declared_capacity for each in system.machines if each.declared_capacity and system.queued[each]
    }
    found += [
        f"the queue of {name} holds {size}, and a step that would overfill it is not taken"
        for name, size in sizes.items()
    ]
    return (*found, "a timer may expire at any moment (--untimed)") if system.untimed else tuple(found)
