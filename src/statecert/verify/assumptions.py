"""What the verdicts of a system take for granted, in words."""

from collections.abc import Iterator
from dataclasses import replace

from statecert.model.chart import Event
from statecert.model.contracts import Contract
from statecert.model.system import Attribute, Logic, System
from statecert.model.text import counted, formula_text
from statecert.verify.findings import listed
from statecert.verify.results import SystemResult


def with_assumptions(result: SystemResult, system: System) -> SystemResult:
    premises, ranges = tuple(_premises(system)), _ranges(system)
    stated = {logic: tuple(_stated(system, logic)) for logic in Logic}
    assumed = {logic.value: (*premises, *stated[logic], *(f"the range {each}" for each in ranges)) for logic in Logic}
    properties = tuple(replace(each, assumes=assumed[each.logic]) for each in result.properties)
    return replace(result, properties=properties, assumptions=stated[Logic.LTL], environment=ranges, premises=premises)


def contract_text(contract: Contract) -> str:
    if contract.is_premise:
        return f"{contract.name}: {contract.text}"
    state = "has no behaviour yet" if contract.proved_in is None else "is verified alone"
    return f"the contract {contract.name}, which {state}: {contract.text}"


def _ranges(system: System) -> tuple[str, ...]:
    of_faults = {term for each in system.faults for term in each.variables}
    declared = (each for each in system.attributes if not each.is_internal and each.term not in of_faults)
    owners: tuple[Attribute | Event, ...] = (*declared, *system.events)
    return tuple(formula_text(limit, lambda term: term.name) for each in owners for limit in each.ranges)


def _premises(system: System) -> Iterator[str]:
    yield from dict.fromkeys(each.text for each in system.premises)
    if system.faults and all(each.part for each in system.hypotheses):
        yield f"there are no faults but the {len(system.faults):,} that the model declares"
    for limit in system.hypotheses:
        faults = counted(len(limit.among), "declared fault") + f" of {limit.part}" * bool(limit.part)
        yield f"at most {limit.most} of the {faults} {'occurs' if limit.most == 1 else 'occur'}"
    with_regions = (each for each in system.written_machines if each.has_regions and not each.written)
    if ordered := [each.name for each in with_regions if each.is_ordered]:
        yield f"the regions of {listed(ordered)} fire and enter in the order of the text, and exit from last to first"
    for run in system.start_order:
        if len(run) > 1:
            yield f"{listed([system.machine[each].name for each in run])} start in that order"


def _stated(system: System, logic: Logic) -> Iterator[str]:
    yield from (f"this keeps happening: {each.text}" for each in system.fairness)
    if logic is Logic.LTL:
        stated = (each for each in system.assumptions if not each.contract)
        yield from (f"LTL properties are checked on the runs where: {each.text}" for each in stated)
    yield from dict.fromkeys(contract_text(each.contract) for each in system.assumptions if each.contract)
    for each in system.machines:
        if each.declared_capacity and system.queued[each]:
            yield f"the queue of {each.name} holds {each.capacity}, and a step that would overfill it is not taken"
    if system.untimed:
        yield "a timer may expire at any moment (--untimed)"
