"""`--engine nuxmv`: the verdicts of nuXmv or NuSMV on the SMV export."""

from dataclasses import dataclass, replace

from statecert.engines.nuxmv.checker import Checker, Input, Report, find_checker
from statecert.engines.nuxmv.trace import UnreadableTraceError, read_paths
from statecert.export.smv.model import SmvModel, export_smv
from statecert.lower.transition_system import Path
from statecert.lower.witnesses import witness_of
from statecert.model.expr import Op
from statecert.model.influence import Influence
from statecert.model.system import Logic, Property, System
from statecert.simulate.choices import NotARunError
from statecert.simulate.replay import replay
from statecert.simulate.runs import NO, YES

_COMMANDS = {"LTL": "check_ltlspec", "CTL": "check_ctlspec", "INVAR": "check_invar"}


@dataclass(frozen=True)
class Outcome:
    """A verdict over the fair runs of the export. It says nothing of dropped steps, full queues or dead ends."""

    holds: bool | None
    engine: str
    reason: str | None = None  # when not known
    path: Path | None = None  # over `lower(system)`, and replayed: a lasso, or a finite path for an invariant


def run_nuxmv(
    system: System, timeout_seconds: float, bound: int | None = None, may_have_dead_ends: bool = False
) -> dict[str, Outcome]:
    """An outcome for each property ID. The time is for each property; the bound limits nuXmv on infinite models.

    An INVARSPEC ignores fairness, so it stands for an invariant only if every run has a fair continuation.
    """
    checker = find_checker()
    model = export_smv(system)
    model = replace(model, invariants={}) if may_have_dead_ends and not model.is_finite else model
    skipped = {each.id: reason for each in system.properties if (reason := _obstacle(each, model, checker))}
    asked = [each for each in system.properties if each.id not in skipped]
    reports = _ask(checker, model, asked, timeout_seconds, bound) if asked else {}
    return {
        each.id: Outcome(None, checker.name, skipped[each.id])
        if each.id in skipped
        else _outcome(each, model, reports, checker.name)
        for each in system.properties
    }


def _obstacle(claim: Property, model: SmvModel, checker: Checker) -> str | None:
    if claim.id in model.omitted:
        return model.omitted[claim.id]
    if not model.is_finite and not checker.is_nuxmv:
        return f"{checker.name} checks only finite models, and {model.why_infinite}"
    if not model.is_finite and claim.logic is Logic.CTL and claim.id not in model.invariants:
        return f"{checker.name} checks CTL only on finite models, and {model.why_infinite}"
    return None


def _ask(
    checker: Checker, model: SmvModel, asked: list[Property], seconds: float, bound: int | None
) -> dict[str, Report]:
    method = "" if model.is_finite else "_ic3" if bound is None else f"_ic3 -k {bound}"
    invariants = [each for each in asked if _is_invarspec(each, model)]
    asked = [each for each in asked if each not in invariants]
    probes = (model.no_run[each.id] for each in asked)
    added = {name: ("CTL" if model.is_finite and text == "FALSE" else "LTL", text) for name, text in probes}
    added |= {_checked_name(each, model): _restated(each, model) for each in asked if each.logic is Logic.LTL}
    added |= {_checked_name(each, model): ("INVAR", model.invariants[each.id]) for each in invariants}
    commands = {model.bounds_check: f"check_invar{method}"} if model.bounds_check else {}
    commands |= {name: _COMMANDS[logic] + method for name, (logic, _) in added.items()}
    commands |= {_checked_name(each, model): "check_ctlspec" for each in asked if each.logic is Logic.CTL}
    text = model.text + "".join(f"{logic}SPEC NAME {name} := {formula}\n" for name, (logic, formula) in added.items())
    named = {name: f"{command} -P {name}" for name, command in commands.items()}
    return checker.check(Input(text, model.order), "go" if model.is_finite else "go_msat", named, seconds)


def _is_invarspec(claim: Property, model: SmvModel) -> bool:
    """nuXmv refutes LTL only by a lasso, and a system with a counter that grows with time has none."""
    return not model.is_finite and claim.id in model.invariants


def _restated(claim: Property, model: SmvModel) -> tuple[str, str]:
    """The logic and the text in which an LTL property is checked."""
    if model.is_finite and claim.id in model.invariants:  # the same on fair runs, and with no tableau far quicker
        return "CTL", f"AG ({model.invariants[claim.id]})"
    # NuSMV warns of empty initial states also where a formula is a tautology, as the tableau of its negation has none.
    # With a conjunct that only the next step settles, that warning can only be about the model.
    return "LTL", f"({model.formulas[claim.id]}) & X TRUE"


def _checked_name(claim: Property, model: SmvModel) -> str:
    name = model.specifications[claim.id]
    is_restated = claim.logic is Logic.LTL or _is_invarspec(claim, model)
    return f"_{name}_checked" if is_restated else name  # no name in the export starts with `_`


def _outcome(claim: Property, model: SmvModel, reports: dict[str, Report], engine: str) -> Outcome:
    report = reports[_checked_name(claim, model)]
    no_run = Report(False) if _is_invarspec(claim, model) else reports[model.no_run[claim.id].name]
    ranges = reports[model.bounds_check] if model.bounds_check else Report(True)
    if report.holds is None:
        return Outcome(None, engine, report.reason)
    if ranges.holds is False and not model.is_finite:
        return Outcome(None, engine, f"{engine} does not compute with numbers of more than 32 bits")
    if ranges.holds is False:
        return Outcome(None, engine, "a variable left the range that was computed for it, which is a bug in statecert")
    if not report.holds and (claim.logic is Logic.LTL or _is_invariant(claim)):
        try:
            return Outcome(False, engine, path=_confirmed(claim, model, report))
        except (UnreadableTraceError, NotARunError) as problem:
            return Outcome(None, engine, f"the counterexample of {engine} could not be replayed: {problem}")
    if ranges.holds is None:
        return Outcome(None, engine, f"the ranges of the variables were not confirmed: {ranges.reason}")
    if report.holds and no_run.holds:
        return Outcome(None, engine, "no fair run meets the assumptions")
    if report.holds and no_run.holds is None:
        return Outcome(None, engine, f"no fair run was found: {no_run.reason}")
    return Outcome(report.holds, engine)


def _is_invariant(claim: Property) -> bool:
    formula = claim.formula
    return formula.op is Op.ALL_RUNS and formula.args[0].op is Op.GLOBALLY and not formula.args[0].args[0].is_temporal


def _confirmed(claim: Property, model: SmvModel, report: Report) -> Path:
    """The first reading of the trace that the simulator finds to be a counterexample."""
    system, lowered = model.legend.exported.source, model.legend.exported.lowered
    relevant = Influence(system).cone([claim.formula])
    problem = NotARunError("it does not break the property")
    for path in read_paths(report.trace, model.legend):
        try:
            run = replay(system, witness_of(path, system, lowered), relevant)
        except NotARunError as refusal:
            problem = refusal
            continue
        if claim.logic is Logic.CTL:
            if run.truth(claim.formula.args[0], looks_back=True) == NO:
                return path
        elif claim.id in model.invariants:
            if run.truth(claim.formula) == NO:
                return path
        elif (
            path.loop_start is not None
            and run.truth(claim.formula) == NO
            and all(run.truth(each.formula) == YES for each in system.assumptions)
            and run.unfairness(claim.names_a_time) is None
        ):
            return path
    raise problem
