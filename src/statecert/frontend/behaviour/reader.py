"""Reads the behaviour of one system."""

from collections import Counter, defaultdict
from collections.abc import Collection

from statecert.base.source import Span
from statecert.frontend.behaviour.actions import Actions
from statecert.frontend.behaviour.calculations import Calculations
from statecert.frontend.behaviour.checks import Checks
from statecert.frontend.behaviour.delays import Delays
from statecert.frontend.behaviour.environment import Environment
from statecert.frontend.behaviour.faults import FaultReader
from statecert.frontend.behaviour.machines import MachineReader, Readers
from statecert.frontend.behaviour.outline import Outline
from statecert.frontend.behaviour.routing import Routing
from statecert.frontend.behaviour.sending import Sending
from statecert.frontend.behaviour.state_reads import check_state_reads
from statecert.frontend.behaviour.topology import Topology
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.annotations import directives_in
from statecert.frontend.instance.effects import changes_something
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.roles import Supply
from statecert.frontend.instance.tree import Instance
from statecert.frontend.semantic.kinds import STEPS, Kind
from statecert.model.build import any_of
from statecert.model.chart import Machine, Shape
from statecert.model.expr import FALSE, Expr, Fact, atom
from statecert.model.statements import Assign, Block, Havoc
from statecert.model.system import Attribute, Premise, Rendezvous, Role, System

_IN_ORDER = "regions, machines and the steps of actions go in the order of the text"


class Behaviour:
    def __init__(
        self, reach: Reach, expressions: Expressions, initial: Collection[str], untimed: bool, ordered: bool
    ) -> None:
        self._survey, self._data = reach.survey, expressions.data
        self.routing, self.checks = Routing(reach), Checks(reach.survey.root)
        self._delays = Delays(reach.survey.root, reach.ports.hops, expressions, untimed)
        sending = Sending(reach, expressions, self.routing, self.checks, self._delays)
        actions = Actions(reach, expressions, sending, self.checks)
        self.passed_on, self.unexplored_orders = actions.passing.found, actions.ordering.unexplored
        expressions.calls.after_statements = Calculations(expressions, actions, self.checks).after
        readers = Readers(expressions, self.routing, actions, untimed)
        self.premises = [Premise(f"{_IN_ORDER} (--ordered)")] if ordered else []
        self._ordered = [reach.survey.root] if ordered else self._read_order()
        in_order = {machine for holder in self._ordered for machine in reach.survey.machines_at(holder)}
        self.charts: list[MachineReader] = []
        self.states: dict[Instance, Expr] = {}  # the atom for each
        for machine in reach.survey.machines:
            topology, owned = Topology(outline := Outline(machine), initial), reach.survey.activities.get(machine, [])
            self.charts.append(MachineReader(readers, outline, topology, owned, machine in in_order))
            self.premises += topology.premises
            for flag, span in topology.flags.items():
                self._data.attributes[flag] = Attribute(flag, span, Role.VARIABLE, FALSE, is_internal=True)
            for state, draft in outline.drafts.items():
                if draft.parent:  # else it is a join, which has become a guard
                    self.states[state] = atom(Fact.PASSED if draft.shape is Shape.CHOICE else Fact.ACTIVE, draft.path)
        expressions.calls.states = {state: each for state, each in self.states.items() if state.kind is Kind.STATE}
        for chart in self.charts:
            chart.read_triggers()
        for chart in self.charts:
            chart.read_behaviour()
        self._read_sketches()
        self._environment = Environment(reach, expressions, self.routing, sending)
        self.external = {each: self._environment.external(each) for each in reach.survey.machines}
        self._mishaps, self.declared_faults = sending.mishaps, reach.faults.declared.values()
        self.faults = FaultReader(reach, expressions, self._environment, self.external, self._mishaps)
        self.read_values = set(self._data.attributes)
        self.actions: dict[Instance, Expr] = {}  # that each action of an activity is running
        self.transitions: dict[Instance, Expr] = {}
        for chart in self.charts:
            for action, points in chart.activities.points.items():
                self.actions[action] = any_of(atom(Fact.ACTIVE, each.path) for each in points)
            for edge, (path, _) in chart.paths.items():
                if edge.written and edge.written.instance:
                    self.transitions[edge.written.instance] = atom(Fact.FIRED, path)

    def _read_sketches(self) -> None:
        """A sketch says only what may follow what. `@fsm:unscheduled` reads any machine's bare transitions so."""
        survey, marked = self._survey, dict[Instance, Span]()
        for holder in survey.holders:
            for directive, _ in directives_in(holder, "unscheduled"):
                with holder.world.ledger.reading():
                    directive.match("", "with nothing after it")
                    marked |= dict.fromkeys(survey.machines_at(holder), directive.span)
        acting = {machine for action, machine in survey.actions if changes_something(action)}
        for chart in self.charts:
            machine = chart.outline.instance
            is_sketch = machine not in acting and not chart.has_conditions
            if (is_sketch or machine in marked) and chart.unschedule():
                text = f"in {machine.path}, a transition with no trigger and no guard may fire at any time"
                self.premises.append(Premise(text + ", as it is a sketch" * is_sketch, marked.get(machine)))

    def _read_order(self) -> list[Instance]:
        found = []
        for holder in self._survey.holders:
            for directive, _ in directives_in(holder, "ordered"):
                with holder.world.ledger.reading():
                    directive.match("", "with nothing after it")
                    found.append(holder)
                    self.premises.append(Premise(f"in {holder.path}, {_IN_ORDER}", directive.span))
        return found

    @property
    def start_order(self) -> tuple[tuple[str, ...], ...]:
        runs = (tuple(each.path for each in self._survey.machines_in(holder)) for holder in self._ordered)
        return tuple(dict.fromkeys(run for run in runs if len(run) > 1))

    def machines(self) -> tuple[tuple[Machine, ...], tuple[Rendezvous, ...]]:
        """Once every value of the system has been read."""
        resets, capacity = self._resets(), self._environment.capacity
        frozen = {
            machine: chart.machine(name, self.external[machine], capacity.get(machine), resets)
            for machine, chart, name in zip(self._survey.machines, self.charts, self._short_names(), strict=True)
        }
        meetings = tuple(
            Rendezvous(each.event.path, tuple(map(frozen.__getitem__, each.machines)), each.is_frame)
            for each in self._environment.meetings
        )
        guards = {chart.paths[edge][0]: guard for chart in self.charts for edge, guard in chart.written_guards.items()}
        check_state_reads(
            self._survey.root.world.ledger, frozen.values(), meetings, guards, self._data.attributes.values()
        )
        return tuple(frozen.values()), tuple(dict.fromkeys(meetings))

    def with_delays(self, system: System) -> System:
        capacities = self._environment.declared_capacity
        return self._delays.added_to(system, capacities, self._mishaps.transits(capacities))

    def _resets(self) -> dict[Instance, Block]:
        """A value of a state gets its first value at each entry."""
        found: dict[Instance, Block] = defaultdict(tuple)
        for term, attribute in self._data.attributes.items():
            value = self._data.values.get(term)
            if value is None or attribute.role is not Role.VARIABLE or value.holder.action:
                continue
            state = next((each for each in value.holder.lineage() if each in self.states), None)
            if state and all(each.is_in(state) for each in value.members) and value.supply is not Supply.PARAMETER:
                kind, first = self._data.types[term], attribute.initial
                span = attribute.span
                found[state] += (
                    Assign(span, term, first, True) if first else Havoc(span, term, kind.low, kind.high, True),
                )
        return found

    def _short_names(self) -> list[str]:
        """The part's name where that tells the machines apart."""
        survey = self._survey
        owners = list(map(survey.owner, survey.machines))
        shares = Counter(
            owner for owner, machine in zip(owners, survey.machines, strict=True) if machine.kind not in STEPS
        )
        everything = Counter(owners)
        named = (
            owner
            if (everything if machine.kind in STEPS else shares)[owner] == 1 and owner is not survey.root
            else machine
            for machine, owner in zip(survey.machines, owners, strict=True)
        )
        return [each.path.removeprefix(f"{survey.root.path}.") for each in named]
