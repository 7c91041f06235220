"""Elaborates one system, from its root to the frozen model."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from statecert.base.diagnostics import Diagnostic, InputError
from statecert.base.source import Span
from statecert.elaborate import omissions, slips
from statecert.elaborate.actions import Actions
from statecert.elaborate.annotations import Annotations
from statecert.elaborate.bystanders import Bystanders
from statecert.elaborate.catalogue import UNNUMBERED, Catalogue
from statecert.elaborate.claims import Claims
from statecert.elaborate.constraints import Constraints
from statecert.elaborate.context import Context, Foresight
from statecert.elaborate.datatypes import DataTypes
from statecert.elaborate.doubles import check_doubles
from statecert.elaborate.environment import Environment
from statecert.elaborate.events import Events
from statecert.elaborate.expressions import Expressions
from statecert.elaborate.formulas import Formulas
from statecert.elaborate.lower_bounds import bounds_to_prove
from statecert.elaborate.machines import MachineReader, Readers
from statecert.elaborate.names import Names
from statecert.elaborate.nodes import Layer, Node
from statecert.elaborate.outline import Outline
from statecert.elaborate.parts import PORTIONS, Parts, Structure
from statecert.elaborate.payloads import ranges_of
from statecert.elaborate.problems import unsupported
from statecert.elaborate.ranges import Ranges
from statecert.elaborate.routing import Routing
from statecert.elaborate.sending import Sending
from statecert.elaborate.stated import StatedProperties
from statecert.elaborate.stray_sends import Site, StraySends
from statecert.elaborate.topology import Topology
from statecert.elaborate.vocabulary import Vocabulary
from statecert.elaborate.wiring import Wiring
from statecert.model.chart import Machine, Shape, State, Transition
from statecert.model.expr import Fact, Op, Sort, atom
from statecert.model.system import Logic, Rendezvous, System
from statecert.syntax import tree
from statecert.syntax.tree import Element

_MOST_READINGS = 8


class Surroundings(NamedTuple):
    """What the project knows before any system is read."""

    names: Names
    annotations: Annotations
    parts: Parts
    satisfactions: list[Node]
    outside_constraints: list[Node]  # asserted outside every system
    outside_connectors: list[Node]
    actions_of_parts: list[Node]
    sends_between: Mapping[Element, list[Site]]
    specializations: Mapping[Element, list[Node]]
    extra_formulas: Sequence[tuple[Logic, Span]]
    initial_names: Collection[str]
    untimed: bool


@dataclass(eq=False, repr=False)
class Elaborated:
    """A system, or the reasons why there is none, and what other systems need to know of it."""

    system: System | None = None
    diagnostics: list[Diagnostic] = field(default_factory=list)
    unfitting: dict[Span, tuple[Diagnostic, ...]] = field(default_factory=dict)  # extra formulas about other things
    used_initial_names: set[str] = field(default_factory=set)
    targets: dict[Node, list[Node]] = field(default_factory=dict)  # what each machine assigns
    settled: dict[Node, bool] = field(default_factory=dict)  # the attributes that are no inputs; true for variables


def elaborate_system(root: Node, cases: list[Node], around: Surroundings) -> Elaborated:
    around.names.system = root
    try:
        structure = _structure(root, around)
        wiring = Wiring(around.names, structure, around.outside_connectors)
        foresight = Foresight()
        for _ in range(_MOST_READINGS):
            reading = _Reading(structure, wiring, foresight, around)
            with reading.context.problems.collecting():
                reading.read(cases)
            if (foresight := reading.hindsight()) is reading.context.foresight:
                result = replace(reading.result, diagnostics=list(reading.context.problems.found))
                return replace(result, system=None) if reading.context.problems.has_errors else result
        raise AssertionError("the roles of the attributes do not settle")
    except InputError as failure:
        return Elaborated(diagnostics=list(failure.diagnostics))
    finally:
        around.names.system = None


def _context(structure: Structure, wiring: Wiring, foresight: Foresight, around: Surroundings) -> Context:
    strings = Sort("String", foresight.strings or ("(any)",))
    return Context(around.names, around.annotations, structure, wiring, DataTypes(around.names, strings), foresight)


def _structure(root: Node, around: Surroundings) -> Structure:
    def count(written: tree.Expression, layer: Layer) -> int | None:
        context = _context(Structure(root), Wiring(around.names, Structure(root)), Foresight(frozenset()), around)
        number = Expressions(context, Events(context)).value(written, layer.around).expr
        return number.value if number.op is Op.CONST and type(number.value) is int else None

    return around.parts.structure(root, count)


class _Reading:
    def __init__(self, structure: Structure, wiring: Wiring, foresight: Foresight, around: Surroundings) -> None:
        self.context = context = _context(structure, wiring, foresight, around)
        events, routing = Events(context), Routing(context)
        expressions = Expressions(context, events)
        actions = Actions(context, expressions, Sending(context, events, expressions, routing))
        self._readers, self._around = Readers(context, events, expressions, routing, actions, around.untimed), around
        self._queue_places = 0
        self.result = Elaborated()

    def read(self, cases: list[Node]) -> None:
        structure, readers = self.context.structure, self._readers
        charts = self._read_machines()
        states = [node for each in charts for node in each.outline.drafts]
        holders = list(dict.fromkeys((*structure.parts, *states, *self._parts_in(states))))
        environment = Environment(readers, holders, self._around.specializations)
        external = [environment.external(each) for each in structure.machines]
        machines = [
            chart.machine(name, signals, environment.capacity.get(chart.outline.node))
            for chart, name, signals in zip(charts, _short_names(structure), external, strict=True)
        ]
        self._queue_places = 2 * sum(machine.capacity for machine in machines)
        for owner in (*holders, *(node for chart in charts for node in chart.transitions)):
            slips.check_body(self.context, owner)
        omissions.check_stray_constraints(self.context, holders)
        is_outlined = all(len(chart.transitions) == len(chart.outline.transitions) for chart in charts)
        if is_outlined or not self.context.problems.has_errors:  # else formulas would miss the broken transitions
            system = self._with_properties(machines, charts, holders, cases)
            by_node = dict(zip(structure.machines, machines, strict=True))
            meetings = (
                Rendezvous(event.path, tuple(map(by_node.__getitem__, nodes))) for event, nodes in environment.meetings
            )
            self.result.system = replace(system, rendezvous=tuple(dict.fromkeys(meetings)))
            Bystanders(readers).check_own(holders)
            omissions.check_unknown_parts(self.context)
            omissions.check_unresolved_parts(self.context)
            omissions.check_loose_bindings(readers)
            omissions.check_unjoined(readers)
            check_doubles(readers, holders)
            omissions.check_unread_properties(self.context, self._unread(holders))
            Bystanders(readers).check_others(holders, self._around.actions_of_parts)
            StraySends(readers, environment).check(holders, self._around.sends_between)
            readers.expressions.data.check_guesses()
            self.result.settled = readers.expressions.data.settled

    def _parts_in(self, states: list[Node]) -> Iterator[Node]:
        for state in states:
            for part in self._around.parts.nested(state) if state.kind == "state" else ():
                if self._around.parts.holds_machines(part):
                    raise unsupported(
                        "a part with a machine inside a state", part.span, "move it to the enclosing part"
                    )
                yield from _structure(part, self._around).parts

    def _unread(self, holders: list[Node]) -> set[Element]:
        read = {layer.element for holder in holders for layer in holder.layers}
        return self._around.parts.covered(self.context.structure.root) - read

    def _read_machines(self) -> list[MachineReader]:
        charts = []
        for root in self.context.structure.machines:
            outline = Outline(self.context, root)
            charts.append(
                MachineReader(self._readers, outline, Topology(self.context, outline, self._around.initial_names))
            )
            self.result.used_initial_names |= charts[-1].topology.used_initial_names
        for chart in charts:
            chart.read_triggers()
        targets = self._readers.expressions.data.targets
        for chart in charts:
            before = len(targets)
            chart.read_behaviour()
            self.result.targets[chart.outline.node] = targets[before:]
        return charts

    def _with_properties(
        self, machines: list[Machine], charts: list[MachineReader], holders: list[Node], cases: list[Node]
    ) -> System:
        context, readers, root = self.context, self._readers, self.context.structure.root
        states = {node: state for chart in charts for node, state in chart.states.items()}
        transitions = {node: each for chart in charts for node, each in chart.transitions.items()}
        active = {
            node: atom(Fact.PASSED if s.shape is Shape.CHOICE else Fact.ACTIVE, s.path) for node, s in states.items()
        }
        fired = {node: atom(Fact.FIRED, each.path) for node, each in transitions.items() if node.name}
        readers.expressions.calls.states = {node: state.path for node, state in states.items()}
        catalogue = Catalogue()
        formulas = Formulas(readers.expressions, Vocabulary(readers, active | fired, holders))
        stated, constraints = (
            StatedProperties(context, formulas, catalogue, active),
            Constraints(readers, catalogue, active),
        )
        elements: dict[Node, State | Transition] = {**states, **transitions}
        claims = Claims(context, constraints, elements)
        for holder in (*holders, *transitions):
            with context.problems.collecting():
                stated.read(holder)
                claims.read_links(holder)
            with context.problems.collecting():
                constraints.read_assertions(holder)
        claims.read_satisfactions([*holders, *transitions], self._around.satisfactions)
        for constraint in self._around.outside_constraints:
            with context.problems.collecting():
                constraints.read_if_about_the_system(constraint)
        for case in cases:
            with context.problems.collecting():
                omissions.check_case(readers, claims.read_case(case))
        for logic, span in self._around.extra_formulas:
            try:
                catalogue.add(stated.plain(logic.value + UNNUMBERED, span, span, root, logic))
            except InputError as failure:
                self.result.unfitting[span] = failure.diagnostics
        for event in list(readers.events.known.values()):
            with context.problems.collecting():
                event.ranges += ranges_of(readers.expressions, event)
        Ranges(readers.expressions, constraints).read_attributes()
        idle_states = sorted((each for each in self._unread(holders) if each.kind == "state"), key=lambda e: e.span.key)
        declarations = dict.fromkeys((*(layer.element for each in holders for layer in each.layers), *idle_states))
        portions = (each.element for holder in holders for each in holder.features if each.modifiers & PORTIONS)
        beside = (layer.element for holder in holders for each in holder.with_role("perform") for layer in each.layers)
        expanded = readers.expressions.calls.expanded
        for owner in dict.fromkeys((*readers.actions.performed, *expanded, *declarations, *portions, *beside)):
            constraints.leave_undecided(owner)
        system = System(
            root.path,
            root.span,
            tuple(machines),
            tuple(readers.expressions.data.attributes.values()),
            readers.events.frozen(),
            catalogue.properties(),
            tuple(stated.fairness),
            tuple(stated.assumptions),
            links=tuple(claims.links),
            untimed=self._around.untimed,
        )
        bounds = tuple(bounds_to_prove(system, readers.expressions.data.least))
        return replace(system, properties=system.properties + bounds)

    def hindsight(self) -> Foresight:
        """The same object if this reading assumed nothing wrong."""
        expressions, assumed = self._readers.expressions, self.context.foresight
        data, strings = expressions.data, self.context.types.strings
        fields = {
            term
            for event in self._readers.events.known.values()
            for term in event.fields.values()
            if term.sort is strings
        }
        # Strings that the model never spells out must be able to differ wherever they are held.
        places = sum(term.sort is strings for term in data.attributes) + len(fields) * (1 + self._queue_places)
        others = (f"(other {number})" for number in range(1, 2 + places * expressions.compares_open_strings))
        spelt = (*expressions.strings, *others) if expressions.strings or places else ()
        system = self.result.system
        tick = assumed.tick or (system.tick if system and self.context.needs_tick else assumed.tick)
        outlasting = assumed.outlasting | data.held | (data.outlasting & data.assigned)
        found = Foresight(frozenset(data.assigned), outlasting, spelt, tick)
        roles_fit = all(answer == (path in data.assigned) for path, answer in data.taken_as_assigned.items())
        return assumed if roles_fit and found._replace(assigned=assumed.assigned) == assumed else found


def _short_names(structure: Structure) -> list[str]:
    """The part's name where that tells the machines apart."""
    owners = [structure.owner(machine) for machine in structure.machines]
    shares = Counter(owners)
    prefix = f"{structure.root.path}."
    return [
        (owner if shares[owner] == 1 and owner is not structure.root else machine).path.removeprefix(prefix)
        for machine, owner in zip(structure.machines, owners, strict=True)
    ]
