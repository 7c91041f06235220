"""What a verification found, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from statecert.base.diagnostics import Code, Diagnostic
from statecert.base.source import Span
from statecert.model.expr import Number
from statecert.simulate.traces import Trace

Range = tuple[Number | None, Number | None]


class Verdict(StrEnum):
    PROVED = "proved"
    VIOLATED = "violated"
    BOUNDED = "bounded"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class CutSet:
    faults: tuple[str, ...]
    trace: Trace | None  # a counterexample that has no other fault, but those that these cause
    probability: float | None = None


@dataclass(frozen=True)
class Importance:
    fault: str
    birnbaum: float  # by how much the hazard is more likely with the fault than without
    criticality: float  # the share of the hazard's probability that would go with the fault


@dataclass(frozen=True)
class CutSets:
    """The minimal ones of a property, the smallest first."""

    sets: tuple[CutSet, ...]
    complete_to: int | None = None  # none if there are no others; else there may be larger ones, and at -1 any
    reason: str | None = None  # why the search ended there, unless it was asked to
    probability: float | None = None  # that all the faults of one of the sets occur
    importance: tuple[Importance, ...] = ()

    @property
    def is_complete(self) -> bool:
        return self.complete_to is None

    def covers(self, order: int) -> bool:
        return self.complete_to is None or self.complete_to >= order


@dataclass(frozen=True)
class FaultResult:
    name: str
    mode: str
    effect: str
    span: Span
    probability: float | None  # within the mission time
    rate: float | None  # per hour
    causes: tuple[str, ...]
    description: str | None


@dataclass(frozen=True)
class PropertyResult:
    id: str
    logic: str
    text: str
    span: Span
    requirements: tuple[str, ...]
    verdict: Verdict
    vacuous: bool = False
    engine: str | None = None
    bound: int | None = None  # the steps that were searched, if that is all that is known
    reason: str | None = None  # why it is bounded, unknown or vacuous, or violated without a trace
    trace: Trace | None = None
    notes: tuple[str, ...] = ()
    description: str | None = None
    hollow: str | None = None  # of a proved property: why it says less than it seems to
    needs: tuple[str, ...] | None = None  # the user's assumptions that its proof needs; none if not looked into
    witness: Trace | None = None  # a run that exercises a proved response
    certificate: str | None = None  # an SMT-LIB script
    no_certificate: str | None = None  # why there is none, if one was asked for
    may_be_vacuous: bool = False  # that could not be decided
    assumes: tuple[str, ...] = ()  # all that the verdict takes for granted, in words
    rests_on: tuple[str, ...] = ()  # of a proved property, the contracts that its proof may need
    cut_sets: CutSets | None = None  # if asked for, and if single runs can break it


class Outcome(StrEnum):
    KILLED = "killed"
    SURVIVED = "survived"
    EQUIVALENT = "equivalent"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Mutant:
    element: str  # the path of a state or a transition
    change: str
    span: Span
    outcome: Outcome
    killer: str | None = None  # the ID of a property


@dataclass(frozen=True)
class Alternative:
    """Another reading of a rule on which tools differ."""

    rule: str
    reading: str
    verdicts: Mapping[str, Verdict]  # of the properties whose verdicts change


@dataclass(frozen=True)
class Finding:
    diagnostic: Diagnostic
    trace: Trace | None = None
    element: str | None = None  # the path of the state or transition that it is about
    named: str | None = None  # or the machine or attribute that its message names
    instances: tuple[tuple[str, str], ...] = ()  # if it stands for several, the system and the message of each


@dataclass(frozen=True)
class SystemResult:
    name: str
    reachable_states: int | None = None
    unreachable_states: tuple[str, ...] = ()
    dead_transitions: tuple[str, ...] = ()
    ranges: Mapping[str, Range] = field(default_factory=dict)
    state_ranges: Mapping[str, Mapping[str, Range]] = field(default_factory=dict)
    properties: tuple[PropertyResult, ...] = ()
    findings: tuple[Finding, ...] = ()
    assumptions: tuple[str, ...] = ()  # what the verdicts take for granted, in words
    checks_decided: bool = True  # whether the two lists are known to be right
    mutants: tuple[Mutant, ...] | None = None  # none unless asked for
    alternatives: tuple[Alternative, ...] | None = None
    environment: tuple[str, ...] = ()  # the ranges assumed of inputs, payloads and open first values
    premises: tuple[str, ...] = ()  # what the reading of the text takes for granted, and where its order is assumed
    live_elsewhere: frozenset[str] = frozenset()  # of the two lists, those that are not dead in every instance
    faults: tuple[FaultResult, ...] = ()
    mission_hours: float | None = None
    unsearched: tuple[str, ...] = ()  # the properties that faults may break, and that have no cut sets

    @property
    def is_cut_short(self) -> bool:
        """Whether a bound of our own stopped some run, so that what was not reached need not be dead."""
        limits = (Code.W_QUEUE_BOUND, Code.W_LOOP_LIMIT, Code.W_ORDER_LIMIT, Code.W_TIMER_LIMIT)
        return any(each.diagnostic.code in limits for each in self.findings)

    @property
    def mutation_score(self) -> float | None:
        """The share of the mutants that are killed, in per cent, leaving out the equivalent ones."""
        outcomes = [each.outcome for each in self.mutants or () if each.outcome is not Outcome.EQUIVALENT]
        return 100 * outcomes.count(Outcome.KILLED) / len(outcomes) if outcomes else None


OUTCOMES = {0: "passed", 1: "failed", 2: "input error", 3: "inconclusive"}


def verdict_word(found: PropertyResult) -> str:
    return "vacuous" if found.vacuous else found.verdict.value
