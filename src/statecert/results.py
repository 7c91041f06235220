"""The outcome of a verification, and its form in JSON."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from statecert.audit.matrix import RequirementResult
from statecert.diagnostics import Diagnostic
from statecert.model.expr import Number
from statecert.simulate.traces import Trace, TraceStep
from statecert.verification.results import Finding, Mutant, PropertyResult, Range, SystemResult, Verdict
from statecert.version import __version__

if TYPE_CHECKING:
    from statecert.audit.baseline import Change
    from statecert.audit.waivers import Waiver

SCHEMA = 1
OUTCOMES = {0: "passed", 1: "failed", 2: "input error", 3: "inconclusive"}
Json = dict[str, Any]


@dataclass(frozen=True)
class Results:
    systems: tuple[SystemResult, ...]
    requirements: tuple[RequirementResult, ...]
    input_diagnostics: tuple[Diagnostic, ...]
    failures: tuple[str, ...] = ()  # why the flags of the call make it fail, whatever the verdicts
    waivers: tuple["Waiver", ...] = ()
    changes: tuple["Change", ...] | None = None  # none without a baseline

    @property
    def properties(self) -> tuple[PropertyResult, ...]:
        return tuple(each for system in self.systems for each in system.properties)

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """Those about the input, then the findings of each system."""
        return tuple(finding.diagnostic for _, finding in self.findings())

    def findings(self) -> Iterator[tuple[str | None, Finding]]:
        """Each with the name of its system."""
        yield from ((None, Finding(each)) for each in self.input_diagnostics)
        yield from ((system.name, each) for system in self.systems for each in system.findings)

    def with_waivers(self, path: str | PathLike[str]) -> "Results":
        """With the waivers of a file, which change no verdict. Raises InputError if it cannot be read."""
        from statecert.audit.waivers import applied, read_waivers, unused_warnings

        findings = [(system, each.diagnostic) for system, each in self.findings()]
        waivers = applied(read_waivers(fspath(path)), findings, self.systems, self.requirements)
        warnings = unused_warnings(waivers) if self.systems else []
        return replace(self, waivers=waivers, input_diagnostics=(*self.input_diagnostics, *warnings))

    def compared_with(self, path: str | PathLike[str]) -> "Results":
        """With the changes since the run whose JSON is in that file. Raises InputError if it cannot be read."""
        from statecert.audit.baseline import changes_between, read_baseline

        return replace(self, changes=changes_between(read_baseline(fspath(path), SCHEMA), self._document()))

    def waiver_of(self, subject: Diagnostic | str) -> "Waiver | None":
        """The waiver in force for a finding, or for the requirement with that ID."""
        return self._waived.get(_key(subject))

    @cached_property
    def _waived(self) -> "dict[int | str, Waiver]":
        return {_key(subject): each for each in reversed(self.waivers) for subject in each.waived}

    @property
    def exit_code(self) -> int:
        """2 for input that could not be read, else 1 for a violation or an error, else 3 if inconclusive, else 0."""
        codes = {each.code for each in self.diagnostics}
        if any(code.is_input_error for code in codes):
            return 2
        is_violated = any(each.verdict is Verdict.VIOLATED for each in self.properties)
        if is_violated or self.failures or any(code.severity == "error" for code in codes):
            return 1
        is_open = any(each.verdict is not Verdict.PROVED or each.vacuous for each in self.properties)
        return 3 if is_open or any(code.is_inconclusive for code in codes) else 0

    def to_json(self) -> str:
        import json

        return json.dumps(self._document(), indent=1) + "\n"

    def _document(self) -> Json:
        return {
            "schema": SCHEMA,
            "version": __version__,
            "result": OUTCOMES[self.exit_code],
            "exit_code": self.exit_code,
            "failures": list(self.failures),
            "systems": [_system(each) for each in self.systems],
            "requirements": [
                _requirement(each) | {"waived": bool(self.waiver_of(each.id))} for each in self.requirements
            ],
            "diagnostics": [
                diagnostic_json(each.diagnostic)
                | {"system": name, "trace": trace_json(each.trace), "waived": bool(self.waiver_of(each.diagnostic))}
                for name, each in self.findings()
            ],
            "waivers": [each.as_json() for each in self.waivers],
            "changes": None if self.changes is None else [each._asdict() for each in self.changes],
        }


def _key(subject: Diagnostic | str) -> int | str:
    """Findings go by identity, as two systems can have equal ones."""
    return subject if isinstance(subject, str) else id(subject)


def diagnostic_json(diagnostic: Diagnostic) -> Json:
    span = diagnostic.span
    return {
        "name": diagnostic.code.name,
        "code": diagnostic.code.value,
        "severity": diagnostic.code.severity,
        "file": span.source.name if span else None,
        "line": span.line if span else None,
        "column": span.column if span else None,
        "message": diagnostic.message,
        "notes": list(diagnostic.notes),
        "help": diagnostic.help,
    }


def _number(number: Number | None) -> float | None:
    return None if number is None else int(number) if number.denominator == 1 else float(number)


def _ranges(ranges: Mapping[str, Range]) -> Json:
    return {name: [_number(bound) for bound in bounds] for name, bounds in ranges.items()}


def _system(system: SystemResult) -> Json:
    extras: Json = {}
    if system.mutants is not None:
        extras |= {"mutation_score": system.mutation_score, "mutants": [_mutant(each) for each in system.mutants]}
    if system.alternatives is not None:
        extras["alternatives"] = [asdict(each) for each in system.alternatives]
    return {
        "name": system.name,
        "reachable_states": system.reachable_states,
        "checks_decided": system.checks_decided and not system.is_cut_short,
        "unreachable_states": list(system.unreachable_states),
        "dead_transitions": list(system.dead_transitions),
        "ranges": _ranges(system.ranges),
        "state_ranges": {state: _ranges(ranges) for state, ranges in system.state_ranges.items() if ranges},
        "assumptions": list(system.assumptions),
        "properties": [_property(each) for each in system.properties],
        **extras,
    }


def _mutant(mutant: Mutant) -> Json:
    return {
        "element": mutant.element,
        "change": mutant.change,
        "file": mutant.span.source.name,
        "line": mutant.span.line,
        "outcome": mutant.outcome.value,
        "killer": mutant.killer,
    }


def _property(found: PropertyResult) -> Json:
    return {
        "id": found.id,
        "logic": found.logic,
        "formula": found.text,
        "description": found.description,
        "file": found.span.source.name,
        "line": found.span.line,
        "requirements": list(found.requirements),
        "verdict": found.verdict.value,
        "vacuous": found.vacuous,
        "engine": found.engine,
        "bound": found.bound,
        "reason": found.reason,
        "notes": list(found.notes),
        "trace": trace_json(found.trace),
        "hollow": found.hollow,
        "needs": found.needs,
        "witness": trace_json(found.witness),
        "has_certificate": found.certificate is not None,
    }


def _requirement(row: RequirementResult) -> Json:
    from statecert.audit.fingerprints import fingerprints

    return {
        "id": row.id,
        "text": row.text,
        "status": row.status.value,
        "reason": row.reason,
        "parents": list(row.parents),
        "states": list(row.states),
        "transitions": list(row.transitions),
        "properties": [each.id for each in row.properties],
        "level": row.level,
        "listed_at": row.listed_at,
        "derived": row.is_derived,
        "unknown": row.is_unknown,
        "fingerprints": fingerprints(row.linked),
    }


def step_json(step: TraceStep) -> Json:
    fields = {name: value for name, value in vars(step).items() if name != "time"}
    return fields | {"transitions": [asdict(each) for each in step.transitions], "time_s": _number(step.time)}


def trace_json(trace: Trace | None) -> Json | None:
    if trace is None:
        return None
    steps = [step_json(each) for each in trace.steps]
    return {
        "start": step_json(trace.start),
        "steps": steps,
        "loop_start": trace.loop_start,
        "last_inputs": trace.last_inputs,
    }
