"""The traceability matrix: for each requirement, what is linked to it and what that shows."""

from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from statecert.base.source import Span
from statecert.model.chart import State, Transition, Trigger
from statecert.model.system import Project, Property, Requirement
from statecert.verify.findings import listed
from statecert.verify.results import PropertyResult, SystemResult, Verdict


class Status(StrEnum):
    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"
    VACUOUS = "vacuous"
    PASSED = "passed"
    UNVERIFIED = "unverified"
    UNTRACED = "untraced"


class RequirementResult(NamedTuple):
    id: str
    text: str
    status: Status
    states: tuple[str, ...]
    transitions: tuple[str, ...]
    properties: tuple[PropertyResult, ...]
    parents: tuple[str, ...] = ()
    reason: str | None = None
    level: str | None = None
    span: Span | None = None  # where the model first names it
    listed_at: str | None = None
    is_derived: bool = False
    is_unknown: bool = False  # links name it, and nothing states it
    linked: tuple[State | Transition | Property, ...] = ()
    columns: tuple[tuple[str, str], ...] = ()  # the other cells of its row in a list, each with its header

    @property
    def verification(self) -> str:
        """The status, with the properties that decide it."""
        return f"{self.status.upper()} ({self.details})" if self.details else self.status.upper()

    @property
    def details(self) -> str:
        deciding = [each.id for each in self.properties if _decides(each, self.status)]
        return ", ".join(dict.fromkeys([*deciding, *filter(None, [self.reason])]))


def _decides(found: PropertyResult, status: Status) -> bool:
    if status is Status.FAILED:
        return found.verdict is Verdict.VIOLATED
    if status is Status.INCONCLUSIVE:
        return found.verdict is not Verdict.PROVED
    return found.vacuous or status is Status.PASSED


def trace_requirements(project: Project, results: Sequence[SystemResult]) -> tuple[RequirementResult, ...]:
    elements: dict[str, list[tuple[State | Transition | None, SystemResult]]] = defaultdict(list)
    properties: dict[str, list[PropertyResult]] = defaultdict(list)
    claims: dict[str, list[Property]] = defaultdict(list)
    for system, result in zip(project.systems, results, strict=True):
        for claim in system.properties:
            for name in claim.requirements:
                claims[name].append(claim)
        for link in system.links:
            elements[link.requirement].append((link.element, result))
        for found in result.properties:
            for name in found.requirements:
                properties[name].append(found)
    return _with_gaps_named(
        [_row(each, elements[each.id], properties[each.id], claims[each.id], project) for each in project.requirements]
    )


def _with_gaps_named(rows: list[RequirementResult]) -> tuple[RequirementResult, ...]:
    """A group passes on the properties that it has, so it says which of its members have none."""
    gaps: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        for parent in () if row.properties else row.parents:
            gaps[parent].append(row.id)
    return tuple(
        row._replace(reason=f"no property for {listed(gaps[row.id], 'and')}")
        if row.status is Status.PASSED and row.id in gaps and not row.reason
        else row
        for row in rows
    )


def is_unknown(requirement: Requirement, project: Project) -> bool:
    """Without a list, a link that gives a text states the requirement."""
    if requirement.is_declared or requirement.listed_at:
        return False
    return bool(project.requirement_lists) or not requirement.text


def _row(
    requirement: Requirement,
    linked: list[tuple[State | Transition | None, SystemResult]],
    properties: list[PropertyResult],
    claims: list[Property],
    project: Project,
) -> RequirementResult:
    transitions = [each for each, _ in linked if isinstance(each, Transition)]
    states = [each for each, _ in linked if isinstance(each, State)]
    states += [end for each in transitions for end in (each.source, each.target) if end]
    doubts = [
        f"{each.name} is {'not reached within the default bounds' if found.is_cut_short else 'dead'}"
        for each, found in linked
        if each and (each.path in found.unreachable_states or each.path in found.dead_transitions)
        if each.path not in found.live_elsewhere
    ]
    doubts += [
        "it is not decided whether its elements are reached"
        for each, found in linked
        if each and not found.checks_decided
    ]
    doubts += [f"it is not decided whether {each.id} is vacuous" for each in properties if each.may_be_vacuous]
    doubts += [f"{name} has properties for it too, and was not verified" for name in requirement.also_in if properties]
    doubts += [f"--only leaves out {listed(list(requirement.left_out))}"] if requirement.left_out else []
    doubts += ["several requirements have this ID"] if properties and requirement.is_ambiguous else []
    doubts += ["part of the input could not be read"] if properties and project.has_errors else []
    reason = next(iter(doubts), None)
    status = _status(properties, reason is not None, bool(linked) or requirement.is_claimed)
    reason = reason if status is Status.INCONCLUSIVE else "the model says 'not satisfy'" if requirement.denied else None
    unknown = is_unknown(requirement, project)
    has_no_source = bool(project.requirement_lists) and not (requirement.listed_at or requirement.parents or unknown)
    return RequirementResult(
        requirement.id,
        requirement.text or next((each.description for each in properties if each.description), ""),
        status,
        tuple(dict.fromkeys(each.name for each in states)),
        tuple(dict.fromkeys(map(_described, transitions))),
        tuple(properties),
        requirement.parents,
        reason,
        requirement.level,
        requirement.span if requirement.span.source.text else None,
        requirement.listed_at,
        requirement.is_derived or has_no_source,
        unknown,
        (*(each for each, _ in linked if each), *claims),
        requirement.columns,
    )


def _described(transition: Transition) -> str:
    if not transition.is_named or transition.target is None or transition.trigger is Trigger.INITIAL:
        return transition.name
    return f"{transition.name} ({transition.source.name} -> {transition.target.name})"


def _status(properties: list[PropertyResult], is_in_doubt: bool, is_linked: bool) -> Status:
    verdicts = {each.verdict for each in properties}
    if Verdict.VIOLATED in verdicts:
        return Status.FAILED
    if verdicts - {Verdict.PROVED} or is_in_doubt:
        return Status.INCONCLUSIVE
    if properties:
        return Status.VACUOUS if any(each.vacuous for each in properties) else Status.PASSED
    return Status.UNVERIFIED if is_linked else Status.UNTRACED
