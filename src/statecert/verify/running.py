"""Plans the tasks of a verification and puts their outcomes together. One that fails leaves the others standing."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from math import inf
from time import monotonic
from typing import Any, TypeVar

from statecert.base.diagnostics import Code, Diagnostic
from statecert.model.system import System
from statecert.runtime.tasks import INTERRUPTED, Executor, Failure, OnOutcome, Subject, Task
from statecert.runtime.workers import OnProgress, Workers
from statecert.simulate.traces import Narrator
from statecert.transform.mutants import mutations_of
from statecert.verify.alternatives import variants_of
from statecert.verify.assumptions import with_assumptions
from statecert.verify.composition import across_contracts
from statecert.verify.instances import across_instances
from statecert.verify.options import VerifyOptions
from statecert.verify.results import (
    Alternative,
    CutSets,
    Finding,
    Mutant,
    Outcome,
    PropertyResult,
    SystemResult,
    Verdict,
)
from statecert.verify.side_conditions import SideConditions
from statecert.verify.verdicts import unknown
from statecert.verify.verifier import Judged, Verifier, subject_of

T = TypeVar("T")
Stages = Generator[list[Task[Any]], list[Any], T]  # it yields tasks that can run side by side, and gets their outcomes
OnVerdict = Callable[[str, PropertyResult], None]  # with the name of its system

_SYSTEMS_AT_ONCE_ON_A_CLUSTER = 64
_LEAST_FIRST_TRY = 1.0  # seconds


def verify_systems(
    systems: Sequence[System],
    options: VerifyOptions,
    on_progress: OnProgress = lambda _: None,
    on_verdict: OnVerdict = lambda *_: None,
) -> tuple[SystemResult, ...]:
    def on_outcome(task: Task[Any], outcome: object) -> None:
        if isinstance(outcome, Judged) and (outcome.is_settled or task.seconds == inf):
            if outcome.result.verdict is Verdict.PROVED and task.subject.name in pieces:  # another may yet undo it
                return
            on_verdict(task.subject.name, outcome.result)

    pieces = {each.name for each in systems if each.whole}
    width = _SYSTEMS_AT_ONCE_ON_A_CLUSTER if options.cluster else options.jobs
    plans = [_Plan(each, options) for each in systems]
    try:
        with closing(_executor(options, on_progress, on_outcome)) as executor:
            for stages in _rounds(systems, options):
                for first in range(0, len(plans), width):
                    _drive([stages(each) for each in plans[first : first + width] if each.has_work], executor)
    except KeyboardInterrupt:  # between two tasks
        for each in plans:
            each.stop(INTERRUPTED)
    results = across_contracts(systems, across_instances(systems, [each.result() for each in plans]))
    if options.finds_cut_sets or any(each.faults for each in systems):
        from statecert.verify.hazards import with_hazards

        return tuple(
            with_hazards(result, system, plan.cut_sets, options)
            for system, result, plan in zip(systems, results, plans, strict=True)
        )
    return results


def verify_system(system: System, options: VerifyOptions) -> SystemResult:
    return verify_systems([system], options)[0]


def _rounds(systems: Sequence[System], options: VerifyOptions) -> list[Callable[["_Plan"], Stages[None]]]:
    """With a budget, one hard property or system must not take the time of the easy ones. Half goes to a first try."""
    if options.budget is None:
        return [_Plan.everything]
    tasks = sum(len(each.properties) + 1 for each in systems)
    share = max(options.budget / 2 / max(tasks / options.jobs, 1), _LEAST_FIRST_TRY)
    first = [partial(_Plan.verdicts, seconds=share)] if share < options.timeout else []
    return [*first, _Plan.verdicts, _Plan.the_rest]


def _executor(options: VerifyOptions, on_progress: OnProgress, on_outcome: OnOutcome) -> Executor:
    ends = inf if options.budget is None else monotonic() + options.budget
    if options.cluster:
        from statecert.runtime.cluster import Cluster

        return Cluster(options.cluster, on_progress, on_outcome, ends, options.timeout)
    return Workers(options.jobs, on_progress, on_outcome=on_outcome, ends=ends)


def _drive(plans: list[Stages[None]], executor: Executor) -> None:
    asked = {plan: tasks for plan in plans if (tasks := next(plan, None)) is not None}
    while asked:
        outcomes = iter(executor.run([task for tasks in asked.values() for task in tasks]))
        for plan, tasks in list(asked.items()):
            try:
                asked[plan] = plan.send([next(outcomes) for _ in tasks])
            except StopIteration:
                del asked[plan]


class _Plan:
    """The work on one system. It has a result at any moment, in which what is not done yet is undecided."""

    def __init__(self, system: System, options: VerifyOptions) -> None:
        self._system, self._options = system, options
        self._subject: Subject | None = None
        self._seconds = inf  # for each task
        self._known = SideConditions()
        self._judged: dict[int, Judged] = {}
        self._result = SystemResult(system.name, checks_decided=False)
        self._findings: dict[Finding, None] = {}
        self.cut_sets: dict[int, CutSets] = {}  # of the properties that needed a search
        self.has_work = not system.unread_behaviour

    def result(self) -> SystemResult:
        system = self._system
        if system.unread_behaviour:
            return with_assumptions(_not_verified(system), system)
        judged = [
            self._judged.get(n) or Judged(unknown(c, INTERRUPTED.reason)) for n, c in enumerate(system.properties)
        ]
        findings = (*self._result.findings, *(one for each in judged for one in each.findings), *self._findings)
        result = replace(self._result, properties=tuple(each.result for each in judged), findings=findings)
        return with_assumptions(result, system)

    def stop(self, failure: Failure) -> None:
        if self.has_work:
            message = f"Not all the work was done: {failure.reason}."
            self._findings[Finding(Diagnostic(Code.W_UNDECIDED, message, self._system.span))] = None

    def everything(self) -> Stages[None]:
        yield from self.verdicts()
        yield from self.the_rest()

    def verdicts(self, seconds: float = inf) -> Stages[None]:
        self._seconds = seconds
        if self._open() and not self._known.is_decided:
            (known,) = yield from self._with_retry([Verifier.side_conditions])
            self._known = self._known if isinstance(known, Failure) else self._known.joined(known)
        yield from self._judge()
        self._seconds, self._subject = inf, None

    def the_rest(self) -> Stages[None]:
        yield from self._checks()
        yield from self._count()
        yield from self._evidence()
        if self._options.finds_cut_sets and self._system.faults:
            yield from self._cut_sets()
        if self._options.tries_alternatives:
            self._result = replace(self._result, alternatives=(yield from self._alternatives(self.result())))
        if self._options.mutates:
            self._result = replace(self._result, mutants=(yield from self._mutants(self.result())))
        self._subject, self.has_work = None, False

    def _run(self, works: Sequence[Callable[[Any], T]], subject: Subject | None = None) -> Stages[list[T | Failure]]:
        if not works:
            return []
        self._subject = self._subject or subject_of(self._system, self._options)
        outcomes: list[T | Failure] = yield [Task(subject or self._subject, work, self._seconds) for work in works]
        for failure in (each for each in outcomes if isinstance(each, Failure)):
            if failure.ends_the_run:
                self.stop(failure)
            bug = Diagnostic(
                Code.W_INTERNAL, f"{failure.reason}.", self._system.span, help="please report this, with the model"
            )
            self._findings |= dict.fromkeys(map(Finding, (bug,) if failure.is_bug else failure.refusal))
        return outcomes

    def _with_retry(self, works: Sequence[Callable[[Verifier], T]]) -> Stages[list[T | Failure]]:
        """What had to be stopped was most likely one huge BDD operation, so the solver gets a try on its own."""
        outcomes = yield from self._run(works)
        stopped = [number for number, each in enumerate(outcomes) if isinstance(each, Failure) and each.was_stopped]
        if stopped and self._options.engine == "auto" and not self._options.avoids_bdd and self._seconds == inf:
            self._options, self._subject = replace(self._options, avoids_bdd=True), None
            for number, outcome in zip(stopped, (yield from self._run([works[each] for each in stopped])), strict=True):
                outcomes[number] = outcome
        return outcomes

    def _open(self) -> list[int]:
        judged = self._judged
        return [n for n in range(len(self._system.properties)) if n not in judged or not judged[n].is_settled]

    def _judge(self) -> Stages[None]:
        asked = self._open()
        judged = yield from self._with_retry([partial(Verifier.property, position=n, known=self._known) for n in asked])
        for number, each in zip(asked, judged, strict=True):
            earlier = self._judged.get(number)
            is_bug = isinstance(each, Failure) and each.is_bug
            found = Judged(unknown(self._system.properties[number], each.reason)) if isinstance(each, Failure) else each
            has_said_more = earlier and earlier.result.verdict is not Verdict.UNKNOWN
            if is_bug or not (has_said_more and found.result.verdict is Verdict.UNKNOWN):
                self._judged[number] = found

    def _checks(self) -> Stages[None]:
        (checked,) = yield from self._with_retry([Verifier.built_in_checks])
        if isinstance(checked, Failure):
            message = f"The built-in checks are not decided: {checked.reason}."
            if not checked.refusal and not checked.ends_the_run:
                self._findings[Finding(Diagnostic(Code.W_UNDECIDED, message, self._system.span))] = None
            return
        self._result, before, self._known = checked.result, self._known, self._known.joined(checked.side_conditions)
        if self._known != before:  # a verdict may have waited for just that
            yield from self._judge()

    def _count(self) -> Stages[None]:
        if self._known.fills_a_queue is False and self._known.passes_order_limit is self._known.rounds_a_timer is False:
            (count,) = yield from self._run([Verifier.count])
            self._result = replace(self._result, reachable_states=None if isinstance(count, Failure) else count)

    def _evidence(self) -> Stages[None]:
        options, judged = self._options, self._judged
        is_asked = options.explains or options.certifies
        proved = [n for n, each in judged.items() if is_asked and each.result.verdict is Verdict.PROVED]
        explained = yield from self._run(
            [partial(Verifier.evidence, position=n, known=self._known, result=judged[n].result) for n in proved]
        )
        for number, each in zip(proved, explained, strict=True):
            result = _without_evidence(judged[number].result, each, options) if isinstance(each, Failure) else each
            judged[number] = judged[number]._replace(result=result)

    def _cut_sets(self) -> Stages[None]:
        from statecert.verify.cut_sets import CutSetSearch, has_cut_sets

        system, options = self._system, self._options
        asked = [n for n, each in enumerate(system.properties) if has_cut_sets(each) and not each.undecidable]
        asked = [n for n in asked if system.hypotheses or self._judged[n].result.verdict is not Verdict.PROVED]
        options = replace(options, engine="auto") if options.engine == "nuxmv" else options
        subject = Subject.of(system.name, partial(CutSetSearch, system, options))
        found = yield from self._run([partial(CutSetSearch.of, position=n) for n in asked], subject)
        for number, each in zip(asked, found, strict=True):
            self.cut_sets[number] = CutSets((), -1, each.reason) if isinstance(each, Failure) else each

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
