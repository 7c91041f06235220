"""Reads one configuration of one system, from its root to the frozen model."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from statecert.base.diagnostics import Diagnostic, InputError
from statecert.base.sentences import ListedSentence
from statecert.base.source import Span
from statecert.base.spelling import with_article
from statecert.frontend.accounting.consequences import with_consequences
from statecert.frontend.accounting.sweep import Sweep
from statecert.frontend.behaviour.reader import Behaviour
from statecert.frontend.expressions.calls import text_of
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.reach import Reach, reach_of
from statecert.frontend.instance.roles import Roles, Supply
from statecert.frontend.instance.tree import Instance
from statecert.frontend.instance.world import World
from statecert.frontend.properties.catalogue import undecidable
from statecert.frontend.properties.ranges import without_spare_inputs
from statecert.frontend.properties.reader import Properties, with_strict_deadlines
from statecert.frontend.properties.types import bounds_to_prove
from statecert.frontend.semantic.declarations import Declaration
from statecert.frontend.semantic.kinds import DATA, Binding, Kind
from statecert.model.chart import State, Transition
from statecert.model.expr import FALSE, variables_of
from statecert.model.system import Attribute, Link, Logic, Premise, Role, System


class Options(NamedTuple):
    extra_formulas: Sequence[tuple[Logic, Span]]
    initial_names: Collection[str]
    untimed: bool
    ordered: bool
    sentences: Sequence[ListedSentence] = ()


class Reading(NamedTuple):
    """A system, or the reasons why there is none."""

    system: System | None
    diagnostics: tuple[Diagnostic, ...]
    unfitting: dict[Span, InputError]  # the formulas with a name that it does not have
    used_initial_names: frozenset[str]
    has_claims: bool  # a requirement with something to check is claimed of it


def read_system(world: World, cases: Sequence[Declaration], options: Options) -> Reading:
    problems, system, unfitting, used, has_claims = world.ledger.problems, None, {}, frozenset[str](), True
    with problems.collecting():
        reach = reach_of(world)
        expressions = Expressions(reach)
        behaviour = Behaviour(reach, expressions, options.initial_names, options.untimed, options.ordered)
        used = used.union(*(each.topology.used_initial_names for each in behaviour.charts))
        placed = list(map(world.place, cases))
        properties = Properties(reach, behaviour, expressions, placed, options.extra_formulas, options.sentences)
        unfitting, has_claims = properties.stated.unfitting, properties.constraints.has_requirements
        system = _assembled(reach, expressions, behaviour, properties, options)
    return Reading(None if problems.errors else system, tuple(problems.found), unfitting, used, has_claims)


def _assembled(
    reach: Reach, expressions: Expressions, behaviour: Behaviour, properties: Properties, options: Options
) -> System:
    world, data = reach.world, expressions.data
    data.faults.finish()
    for claim in Sweep(world, properties.holders).lost_claims:
        what = "the bound of a type" if claim.kind in DATA else with_article(claim.kind)
        reason = f"{what} in this place is not checked"
        lost = undecidable(claim.name, text_of(claim), claim.feature.own.extent, reason)
        properties.catalogue.add(lost, claim.name or lost.id)
    data.check_guesses()
    machines, rendezvous = behaviour.machines()
    elements: dict[Instance, State | Transition] = {}
    for chart in behaviour.charts:
        elements |= {**chart.states, **chart.transitions}
    system = System(
        world.root.path,
        world.root.span,
        machines,
        (),
        expressions.events.frozen(),
        properties.catalogue.properties(),
        tuple(properties.stated.fairness),
        (*properties.stated.assumptions, *properties.constraints.contracts.assumed),
        rendezvous,
        tuple(dict.fromkeys(Link(name, elements.get(target)) for name, target in properties.claims.links)),
        options.untimed,
        start_order=behaviour.start_order,
        contracts=tuple(properties.constraints.contracts.to_prove),
        faults=behaviour.faults.faults(),
        hypotheses=tuple(behaviour.faults.hypotheses()),
    )
    system = replace(
        system,
        properties=(*system.properties, *bounds_to_prove(expressions, system.statements(), properties.bounded_names)),
    )
    attributes = [*_attributes(reach.roles, expressions, behaviour, properties), *_flags(behaviour)]
    used = (
        *behaviour.read_values,
        *(each.flag for each in behaviour.checks.found.values()),
        *variables_of(*system.formulas),
    )
    kept = (each.target for copies in data.kept_payloads.values() for each in copies)
    resets = (term for term, each in data.attributes.items() if each.role is Role.VARIABLE)
    system = replace(system, attributes=tuple(without_spare_inputs(attributes, (*used, *kept, *resets))))
    system = behaviour.with_delays(system)
    if system.faults and not world.ledger.problems.errors:
        from statecert.transform.faults import with_faults

        system = with_faults(system)
    fields = sum(term.sort is expressions.strings.sort for term in expressions.events.types)
    places = sum(each.term.sort is expressions.strings.sort for each in system.attributes)
    expressions.strings.close(places + fields * (1 + 2 * sum(each.capacity for each in system.machines)))
    system = replace(system, premises=(*behaviour.premises, *_held(reach, expressions)))
    gaps = {each.term: data.gaps[each.term] for each in system.attributes if each.term in data.gaps}
    return with_consequences(with_strict_deadlines(system), world.ledger, gaps)


def _attributes(
    roles: Roles, expressions: Expressions, behaviour: Behaviour, properties: Properties
) -> Iterator[Attribute]:
    for term, attribute in expressions.data.attributes.items():
        value = expressions.data.values.get(term)
        is_input = value and attribute.role is Role.INPUT
        is_undirected = is_input and value and not any(each.facing or roles.guest_of(each) for each in value.members)
        is_unchosen = is_undirected and term not in behaviour.read_values and term not in properties.read_by_formulas
        yield replace(attribute, is_unchosen=True) if is_unchosen else attribute


def _flags(behaviour: Behaviour) -> Iterator[Attribute]:
    return (Attribute(each.flag, each.span, Role.VARIABLE, FALSE) for each in behaviour.checks.found.values())


def _held(reach: Reach, expressions: Expressions) -> Iterator[Premise]:
    data = expressions.data
    for value in (*(value for value, _ in data.names.values()), *data.values.values()):
        is_lasting = value.holder.holder.kind not in (Kind.CALC, Kind.CONSTRAINT) and not value.holder.action
        if value.supply is Supply.NAME and value.given and value.given.binding is Binding.INITIAL and is_lasting:
            name = value.holder.path.removeprefix(f"{reach.survey.root.path}.")
            text = f"{name} is held at its first value, {value.given.term.span.one_line}, as nothing assigns it"
            yield Premise(text, value.holder.span)
