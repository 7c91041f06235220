"""A system with its faults put in, and the design without them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from statecert.model.build import any_of, substitute
from statecert.model.chart import Machine, State, Transition
from statecert.model.expr import FALSE, Expr, const, default_value, fold, is_felt, node, variables_of
from statecert.model.faults import Mode
from statecert.model.influence import entered_at_start, read_at_start
from statecert.model.statements import Block, Faulty, is_implied
from statecert.model.system import Attribute, Property, Role, System
from statecert.transform.injector import with_injector, without_injector
from statecert.transform.rewriting import Rewriting


def with_faults(system: System) -> System:
    """For a system that reads whether each injected fault is present, as an input."""
    if not system.faults:
        return system
    if any(each.mode in (Mode.SILENT, Mode.SPURIOUS) for each in system.faults):
        system = _with_machines_affected(system)
    early = _present_at_start(system)

    def made(attribute: Attribute) -> Attribute:
        if attribute.term in late:
            return replace(attribute, role=Role.VARIABLE, initial=FALSE, is_internal=True)
        if attribute.term in early:
            return replace(attribute, role=Role.VARIABLE, is_internal=True)
        if attribute.term in own and attribute.initial:
            return replace(attribute, initial=substitute(attribute.initial, late), is_internal=True)
        return attribute

    injected = [each for each in system.faults if each.is_injected]
    late = {each.present: FALSE for each in injected if each.present not in early}
    own, present = {term for each in injected for term in each.variables}, {each.present for each in injected}
    first = (Attribute(each.present, each.span, Role.INPUT) for each in injected)
    attributes = (*first, *(each for each in system.attributes if each.term not in present))
    return with_injector(replace(system, attributes=tuple(map(made, attributes))))


def _with_machines_affected(system: System) -> System:
    """A part that is silent from the start takes up its first states, but runs none of their actions."""
    silenced = {
        m.path: any_of(each.present for each in system.faults if m.path in each.machines) for m in system.machines
    }
    first = {each: silenced[one.path] for one in system.machines for each in entered_at_start(one)}

    def unless_silent(block: Block, state: State) -> Block:
        is_needed = first.get(state, FALSE) is not FALSE and not all(map(is_implied, block))
        return (Faulty(state.span, first[state], tuple(filter(is_implied, block)), block),) if is_needed else block

    def transition(found: Transition, _: Machine) -> Transition:
        return replace(found, effect=unless_silent(found.effect, found.source)) if found.is_decision else found

    def machine(found: Machine) -> Machine:
        spurious = (each for fault in system.faults if fault.mode is Mode.SPURIOUS for each in fault.deliveries)
        signals = dict.fromkeys(signal for path, signal in spurious if path == found.path)
        return replace(found, silenced=silenced[found.path], external=(*found.external, *signals))

    return Rewriting(transition, state=lambda e: replace(e, entry=unless_silent(e.entry, e)), machine=machine).of(
        system
    )


def _present_at_start(system: System) -> set[Expr]:
    """Any other fault can as well occur in the first step."""
    own = {term for each in system.faults for term in each.variables}
    initials = (each.initial for each in system.attributes if each.initial and each.term not in own)
    read = set(variables_of(*initials, *(each for machine in system.machines for each in read_at_start(machine))))
    found = [each for each in system.faults if each.is_injected and each.present in read]
    for fault in found:
        found += (
            each for each in system.faults if fault.name in each.causes and each.is_injected and each not in found
        )
    return {each.present for each in found}


def without_faults(system: System) -> System:
    """Events that are faults stay. Assumptions are read with every injected fault absent."""
    if not system.faults:
        return system
    system, injected = without_injector(system), [each for each in system.faults if each.is_injected]
    gone = {term for each in injected for term in (each.present, *each.variables)}
    absent, done = {term: const(default_value(term.sort), term.sort) for term in gone}, dict[Expr, Expr]()
    spurious = {delivery for each in injected for delivery in each.deliveries}
    late = tuple(f"{each.path}#late" for each in injected)

    def healthy(expression: Expr) -> Expr:
        found = fold(expression, _as_written, done)
        return found if gone.isdisjoint(variables_of(found)) else substitute(found, absent)

    def claim(found: Property) -> Property:
        names_a_fault = not gone.isdisjoint(variables_of(fold(found.formula, _as_written, done)))
        reason = "it names an injected fault" if names_a_fault else found.undecidable
        return replace(found, formula=healthy(found.formula), shares=(), undecidable=reason)

    def machine(found: Machine) -> Machine:
        external = tuple(each for each in found.external if (found.path, each) not in spurious)
        return replace(found, silenced=FALSE, external=external)

    def attributes(every: Iterable[Attribute]) -> Iterator[Attribute]:
        kept = (each for each in every if each.term not in gone and not each.term.name.startswith(late))
        return (replace(each, initial=each.initial and healthy(each.initial)) for each in kept)

    design = replace(
        system,
        machines=tuple(each for each in system.machines if each.path not in late),
        attributes=tuple(attributes(system.attributes)),
        properties=tuple(map(claim, system.properties)),
        fairness=tuple(replace(each, formula=healthy(each.formula)) for each in system.fairness),
        assumptions=tuple(replace(each, formula=healthy(each.formula)) for each in system.assumptions),
        faults=tuple(each for each in system.faults if not each.is_injected),
        hypotheses=(),
    )
    return Rewriting(expression=healthy, machine=machine).of(design)


def _as_written(part: Expr, operands: list[Expr]) -> Expr:
    return operands[2] if is_felt(part) else node(part.op, *operands, value=part.value) if operands else part
