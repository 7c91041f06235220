"""The results as JSON. `results.schema.json` describes the same keys."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from statecert.base.diagnostics import Diagnostic
from statecert.model.expr import Number
from statecert.requirements.fingerprints import fingerprints
from statecert.requirements.matrix import RequirementResult
from statecert.simulate.traces import Trace, TraceStep
from statecert.verify.results import OUTCOMES, CutSets, FaultResult, Mutant, PropertyResult, Range, SystemResult
from statecert.version import __version__

if TYPE_CHECKING:
    from statecert.results.outcome import Results

SCHEMA = 1
Json = dict[str, Any]


def results_json(results: "Results") -> Json:
    return {
        "schema": SCHEMA,
        "version": __version__,
        "result": OUTCOMES[results.exit_code],
        "exit_code": results.exit_code,
        "failures": list(results.failures),
        "files": {
            "read": list(results.files),
            "passed_over": [{"file": name, "reason": reason} for name, reason in results.passed_over],
        },
        "left_out": [{"system": system, "id": name} for system, name in results.left_out],
        "systems": _systems(results),
        "requirements": [
            _requirement(each) | {"waived": bool(results.waiver_of(each.id))} for each in results.requirements
        ],
        "diagnostics": [
            diagnostic_json(each.diagnostic)
            | {"system": name, "trace": trace_json(each.trace), "waived": bool(results.waiver_of(each.diagnostic))}
            | {"instances": [{"system": system, "message": message} for system, message in each.instances]}
            for name, each in results.findings()
        ],
        "waivers": [each.as_json() for each in results.waivers],
        "changes": None
        if results.changes is None
        else [each._asdict() | {"waived": bool(results.waiver_of(each))} for each in results.changes],
    }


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


def _systems(results: "Results") -> list[Json]:
    """An assembly of parts with no behaviour has an entry just for its topology."""
    from statecert.results.topology import topology_json

    graphs = {each.system: {"topology": topology_json(each)} for each in results.topologies}
    verified = [_system(each) | graphs.pop(each.name, {}) for each in results.systems]
    return verified + [_system(SystemResult(name)) | graph for name, graph in graphs.items()]


def _system(system: SystemResult) -> Json:
    extras: Json = {}
    if system.mutants is not None:
        extras |= {"mutation_score": system.mutation_score, "mutants": [_mutant(each) for each in system.mutants]}
    if system.faults:
        extras |= {"faults": [_fault(each) for each in system.faults], "mission_hours": system.mission_hours}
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
        "premises": list(system.premises),
        "environment": list(system.environment),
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
        "file": found.span.in_its_file.source.name,
        "line": found.span.in_its_file.line,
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
        "assumes": list(found.assumes),
        "rests_on": list(found.rests_on),
        "witness": trace_json(found.witness),
        "has_certificate": found.certificate is not None,
        **(_cut_sets(found.cut_sets) if found.cut_sets else {}),
    }


def _cut_sets(found: CutSets) -> Json:
    is_unknown = found.reason and not found.sets  # an empty list would say that nothing breaks it
    return {
        "cut_sets": None if is_unknown else [list(each.faults) for each in found.sets],
        "cut_sets_complete": found.is_complete,
        "cut_sets_complete_to": found.complete_to,
        "cut_sets_reason": found.reason,
        "cut_set_traces": [trace_json(each.trace) for each in found.sets],
        "probability": found.probability,
        "probability_is_lower_bound": not found.is_complete,
        "importance": [asdict(each) for each in found.importance],
    }


def _fault(fault: FaultResult) -> Json:
    fields = {name: value for name, value in vars(fault).items() if name not in ("span", "rate")}
    return fields | {"rate_per_hour": fault.rate, "file": fault.span.source.name, "line": fault.span.line}


def _requirement(row: RequirementResult) -> Json:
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
        "columns": dict(row.columns),
        "derived": row.is_derived,
        "unknown": row.is_unknown,
        "fingerprints": fingerprints(row.linked),
    }


def step_json(step: TraceStep) -> Json:
    fields = {name: value for name, value in vars(step).items() if name != "time"}
    lists = {name: [dict(vars(each)) for each in fields[name]] for name in ("transitions", "faults")}
    return fields | lists | {"time_s": _number(step.time)}


def trace_json(trace: Trace | None) -> Json | None:
    if trace is None:
        return None
    steps = [step_json(each) for each in trace.steps]
    return {
        "start": step_json(trace.start),
        "steps": steps,
        "loop_start": trace.loop_start,
        "last_inputs": trace.last_inputs,
        "parameters": trace.parameters,
        "failure": trace.failure and asdict(trace.failure),
        "messages": [asdict(each) for each in trace.messages],
    }
