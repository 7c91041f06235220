"""The requirements of a system with its design taken away: all that they name may change freely."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from statecert.model.build import and_, implies, not_
from statecert.model.expr import BOOL, Expr, Fact, Op, atoms_of, fold, node, speaks_of_step, var, variables_of, walk
from statecert.model.operators import WINDOWED, Measure
from statecert.model.system import Attribute, Logic, Property, Role, System


def without_design(system: System) -> tuple[System, dict[str, str]]:
    """Its properties are the sentences, the contracts and what is linked to a requirement. The rest have a reason."""
    promised = [(each.contract, each.formula) for each in system.assumptions if each.contract]
    stated = [each for each in system.properties if each.sentence or each.requirements]
    stated += [Property(each.name, Logic.LTL, formula, each.text, each.span) for each, formula in promised]
    reasons = {each: reason for each in stated if (reason := _obstacle(each))}
    stated = [each for each in stated if each not in reasons]
    atoms = atoms_of(*(each.formula for each in stated))
    free = {each: var(_name_of(each, atoms), BOOL) for each in atoms}
    nesting = dict.fromkeys(_nesting(system, free))

    def freed(formula: Expr) -> Expr:
        return fold(formula, lambda part, args: node(part.op, *args, value=part.value) if args else part, dict(free))

    properties = tuple(replace(each, formula=freed(each.formula)) for each in stated)
    ranges = [limit for each in system.attributes for limit in each.ranges]
    read, fixed = set(variables_of(*(each.formula for each in properties), *ranges)), set(system.parameters)
    attributes = [
        each
        if each in fixed
        else Attribute(
            each.term, each.span, Role.INPUT, None, each.ranges if each.role is Role.INPUT else (), each.unit
        )
        for each in system.attributes
        if each.term in read
    ]
    attributes += [
        Attribute(term, system.span, Role.INPUT, ranges=tuple(e for e in nesting if variables_of(e)[0] is term))
        for term in free.values()
    ]
    left_out = {each.id: reason for each, reason in reasons.items()}
    return System(system.name, system.span, (), tuple(attributes), (), properties), left_out


def _name_of(atom: Expr, all_atoms: list[Expr]) -> str:
    is_alone = sum(each.name == atom.name for each in all_atoms) == 1
    return atom.name if is_alone or atom.value[0] is Fact.ACTIVE else f"{atom.name}#{atom.value[0].name.lower()}"


def _obstacle(found: Property) -> str | None:
    parts = list(walk([found.formula]))
    if any(each.op in WINDOWED and each.value.measure is Measure.EVENTS for each in parts):
        return "it counts events"
    if any(each.op is Op.PREVIOUS and speaks_of_step(each) for each in parts):
        return "it has prev of an event"
    return found.undecidable or ("it is CTL, which speaks of a design" if found.logic is Logic.CTL else None)


def _nesting(system: System, free: dict[Expr, Expr]) -> Iterator[Expr]:
    """Which of the states can be active together is part of what their names mean."""
    for machine in system.machines:
        active = {atom.name: term for atom, term in free.items() if atom.value[0] is Fact.ACTIVE}
        for outer, inner in combinations((each for each in machine.states if each.path in active), 2):
            if machine.contains(outer, inner):
                yield implies(active[inner.path], active[outer.path])
            elif not machine.orthogonal(outer, inner):
                yield not_(and_(active[outer.path], active[inner.path]))
