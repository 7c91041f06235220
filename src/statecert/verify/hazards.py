"""Gives a system's result its faults, and each property its cut sets with their probabilities."""

from collections.abc import Mapping
from dataclasses import replace
from math import prod

from statecert.base.diagnostics import Code, Diagnostic
from statecert.model.system import Property, System
from statecert.verify.cut_sets import has_cut_sets
from statecert.verify.options import VerifyOptions
from statecert.verify.probability import quantified
from statecert.verify.results import CutSet, CutSets, FaultResult, Finding, PropertyResult, SystemResult, Verdict
from statecert.verify.shapes import is_shown_by_finite_runs


def with_hazards(
    result: SystemResult, system: System, searched: Mapping[int, CutSets], options: VerifyOptions
) -> SystemResult:
    hours = options.mission_hours
    faults = tuple(
        FaultResult(e.name, e.mode.value, e.effect, e.span, e.probability_in(hours), e.rate, e.causes, e.description)
        for e in system.faults
    )
    result = replace(result, faults=faults, mission_hours=hours)
    if not options.finds_cut_sets:
        return result
    figures = {each.name: each.probability for each in faults if each.probability is not None}
    properties, findings = [], list(result.findings)
    unsearched = list(system.left_out)
    for number, (claim, found) in enumerate(zip(system.properties, result.properties, strict=True)):
        sets = searched.get(number) or _by_the_verdict(system, claim, found)
        properties.append(replace(found, cut_sets=sets and _with_figures(sets, figures)))
        is_safe = found.verdict is Verdict.PROVED and not system.hypotheses
        if not sets and not is_safe and not is_shown_by_finite_runs(claim.formula, True):  # faults only add runs
            unsearched.append(claim.id)
        if sets and sets.reason and found.verdict in (Verdict.PROVED, Verdict.VIOLATED):
            message = f"The cut sets of {claim.id} are {extent_of(sets)}."
            findings.append(Finding(Diagnostic(Code.W_UNDECIDED, message, claim.span)))
    return replace(result, properties=tuple(properties), findings=tuple(findings), unsearched=tuple(unsearched))


def extent_of(found: CutSets) -> str:
    if found.complete_to is None:
        return "complete"
    extent = f"complete only up to order {found.complete_to}" if found.complete_to >= 0 else "not known"
    return f"{extent}: {found.reason}" if found.reason else f"{extent}, as asked"


def _by_the_verdict(system: System, claim: Property, found: PropertyResult) -> CutSets | None:
    if claim.observer or not has_cut_sets(claim):
        return None
    if found.verdict is Verdict.PROVED and not system.hypotheses:
        return CutSets(())
    if found.verdict is Verdict.VIOLATED and not system.faults:
        return CutSets((CutSet((), found.trace),))
    return CutSets((), -1, found.reason or "the search was not made")


def _with_figures(found: CutSets, figures: Mapping[str, float]) -> CutSets:
    sets = tuple(
        replace(each, probability=prod(map(figures.__getitem__, each.faults), start=1.0))
        if figures.keys() >= set(each.faults)
        else each
        for each in found.sets
    )
    needed = {name for each in sets for name in each.faults}
    if not needed <= figures.keys() or (not sets and not found.is_complete):
        return replace(found, sets=sets)
    figures = {name: each for name, each in figures.items() if name in needed}
    probability, importance = quantified([each.faults for each in sets], figures) or (None, ())
    return replace(found, sets=sets, probability=probability, importance=importance)
