"""What the world outside does to a system: its external events and rendezvous, and the size of its queues."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.source import Span
from statecert.frontend.behaviour.payloads import ranges_of
from statecert.frontend.behaviour.routing import Arrival, Routing, items_for
from statecert.frontend.behaviour.sending import Sending, narrows
from statecert.frontend.expressions.events import EventType
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.annotations import directives_in
from statecert.frontend.instance.ledger import Gap
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.kinds import Kind, Modifier
from statecert.model.chart import Signal
from statecert.syntax.directives import Directive, items

MAX_QUEUE = 64


class Meeting(NamedTuple):
    """One step gives the event to all the machines."""

    event: EventType
    machines: list[Instance]
    is_frame: bool


class Environment:
    def __init__(self, reach: Reach, expressions: Expressions, routing: Routing, sending: Sending) -> None:
        self._reach, self._world, self._survey, self._ledger = reach, reach.world, reach.survey, reach.world.ledger
        self._expressions, self._events, self._routing, self._sending = (
            expressions,
            expressions.events,
            routing,
            sending,
        )
        self._forced: dict[Instance, list[EventType]] = {machine: [] for machine in reach.survey.machines}
        self._ranged: set[EventType] = set()
        self._ports: dict[Instance, list[Instance]] = {}
        self.meetings: list[Meeting] = []
        self.capacity: dict[Instance, int] = {}
        self.declared_capacity: dict[Instance, int] = {}  # by what holds the directive
        for holder in reach.survey.holders:  # outer ones first, so that an inner capacity wins
            for directive, scope in directives_in(holder, "external", "sync", "frame", "queue"):
                with self._ledger.reading():
                    self._read(directive, scope)
        for send, scope in reach.outside_sends:
            self._take_as_external(send, scope)
        for send, scope, failure in reach.idle_sends:
            if self._may_arrive(send, scope):
                self._ledger.add(Gap(failure))

    def _read(self, directive: Directive, scope: Scope) -> None:
        machines = self._survey.machines_at(scope.instance)
        if directive.word == "queue":
            (number,) = directive.match(r"=?\s*0*([1-9]\d{0,8})", "N, with N at least 1")
            if number and int(number.text) > MAX_QUEUE:
                raise error(Code.E_LIMIT, f"a queue can hold at most {MAX_QUEUE} events", number)
            self.declared_capacity[scope.instance] = int(number.text if number else 0)
            self.capacity |= dict.fromkeys(machines, self.declared_capacity[scope.instance])
            return
        expected = "Event, Event [between part, part]" if directive.word != "external" else "Event, Event"
        listed, between = directive.match(r"(.+?)(?:\s+\[?between\s+(.+?)\]?)?", expected)
        if listed is None or not items(listed) or (between and directive.word == "external"):
            raise directive.malformed(expected)
        if between:
            members = {each for item in items(between) for each in self._members(_name(item, scope), scope, machines)}
            machines = [each for each in machines if each in members]
        for item in items(listed):
            event = self.event(_name(item, scope), scope, machines)
            is_frame = directive.word == "frame"
            takers = [each for each in machines if not is_frame or each in self._acceptors_of(event)]
            if directive.word == "external" or (is_frame and len(takers) < 2):
                for machine in machines:
                    self._forced[machine].append(event)
            else:
                self._add_meeting(event, takers, item, is_frame)

    def _acceptors_of(self, event: EventType) -> set[Instance]:
        return {each for kind in self._kinds_of(event) for each in self._routing.acceptors_of(kind)}

    def _members(self, name: terms.Reference, scope: Scope, machines: list[Instance]) -> list[Instance]:
        parts, count = set(self._world.find(name, scope)), len(name.names)  # with the subsets of a multiplicity

        def is_named(part: Instance) -> bool:
            return part in parts or name.names in (part.names[-count:], (*part.names[-count:-1], part.feature.name))

        if not (found := [each for each in machines if any(map(is_named, each.lineage()))]):
            raise self._world.unknown(name._replace(path=()), scope, "a part that holds a machine")
        return found

    def event(self, name: terms.Reference, scope: Scope, machines: list[Instance]) -> EventType:
        accepted = dict.fromkeys(event for machine in machines for event, _ in self._routing.accepted.get(machine, ()))
        found = [event for event in accepted if event.names[-len(name.names) :] == name.names]
        if len(found) != 1 and (declared := self._world.find(name, scope)):
            found = [self._events.declared(declared[0])]
        if len(found) > 1:
            raise error(
                Code.E_AMBIGUOUS_NAME, f"'{name.span.text}' could be {found[0].path} or {found[1].path}", name.span
            )
        if not found:
            raise self._world.unknown(name, scope, "an event", (event.names[-1] for event in accepted))
        if not any(found[0].is_a(each) for each in accepted):
            raise error(Code.E_DIRECTIVE, f"no machine here accepts {name.span.text}", name.span)
        return found[0]

    def _add_meeting(self, event: EventType, machines: list[Instance], span: Span, is_frame: bool) -> None:
        if len(machines) < 2:
            raise error(
                Code.E_DIRECTIVE, "a rendezvous needs two machines or more", span, "write @fsm:sync in their part"
            )
        kinds = list(self._kinds_of(event))
        for machine in machines:
            if any((machine, each) in self._routing.senders for each in (event, *kinds)):
                raise error(Code.E_DIRECTIVE, f"{span.text} is sent to {machine.path}, so it is not external", span)
            if any(port and event.is_a(wanted) for wanted, port in self._routing.accepted.get(machine, ())):
                self._ledger.unread(f"a {'frame' if is_frame else 'rendezvous'} on an event accepted with 'via'", span)
        self.meetings += [Meeting(self._with_ranges(each), machines, is_frame) for each in kinds]

    def _take_as_external(self, send: terms.Send, scope: Scope) -> None:
        """A send from outside the system to something in it."""
        world, root = self._world, self._survey.root
        named = [each for one in terms.items_of(send.to) for each in world.find(one, scope)] if send.to else []
        named += [root for each in named if world.may_be_the_root(each)]
        for port in world.find(send.via, scope) if send.via else ():
            named += self._reach.ports.wired_to(port.port or port)
        if not send.payload or not (inside := [each for each in named if world.is_inside(each)]):
            return
        try:
            events = [self._sending.event(send.payload, scope)[0]]
        except InputError:  # it could be any
            events = list(self._events.known.values())
        for receiver in inside:
            for machine in self._survey.machines_at(receiver.part if receiver.kind is Kind.PORT else receiver):
                self._forced[machine] += events

    def _may_arrive(self, send: terms.Send, scope: Scope) -> bool:
        try:
            event = self._sending.event(send.payload, scope)[0] if send.payload else None
            return event is None or bool(self._routing.reached(event, send, scope, scope.instance.part))
        except InputError:  # then nothing says that it does not
            return bool(self._survey.machines)

    def _kinds_of(self, event: EventType) -> Iterator[EventType]:
        key, world = event.keys[0], self._world
        special = [] if isinstance(key, str) else world.model.specializations.get(key, [])
        kinds = [event, *(self._events.declared(world.place(each)) for each in special), *self._events.kinds[key]]
        yield from dict.fromkeys([each for each in kinds if not each.is_abstract] or kinds)

    def external(self, machine: Instance) -> tuple[Signal, ...]:
        found: dict[Signal, None] = {}
        shared = [each.event for each in self.meetings if machine in each.machines]
        for wanted, port in dict.fromkeys(self._routing.accepted.get(machine, ())):
            with self._ledger.reading():
                kinds = [each for each in self._kinds_of(wanted) if self._is_external(machine, each, port)]
                kinds += [kind for each in self._forced[machine] for kind in self._kinds_of(each) if kind.is_a(wanted)]
                for kind in (view for each in kinds if each not in shared for view in self._as_taken_in(each, port)):
                    found[Signal(self._with_ranges(kind).path, port.path if port else None)] = None
        return tuple(found)

    def ways_in(
        self, event: EventType, machines: list[Instance], ports: list[Instance], ends: Collection[Arrival]
    ) -> list[tuple[Instance, Signal]]:
        """How it can arrive at those machines, at or beyond those ports, and at those ends."""
        wires, carries = self._reach.ports, event.keys.__contains__
        beyond = {e for each in ports for e in (*wires.reached_from(each, carries), *wires.inside(each, carries))}
        beyond.update(port for _, port in ends if port)
        takers = {
            *(machine for machine, _ in ends),
            *(e for each in beyond for e in self._survey.machines_in(each.part)),
        }
        found = [
            (machine, Signal(self._with_ranges(kind).path, port.path if port else None))
            for machine in self._survey.machines
            for wanted, port in self._routing.accepted.get(machine, ())
            if machine in machines or (not beyond.isdisjoint(port.lineage()) if port else machine in takers)
            for kind in self._kinds_of(event)
            if kind.is_a(wanted)
        ]
        return list(dict.fromkeys(found))

    def has_a_queue(self, machine: Instance) -> bool:
        return any(receiver is machine for receiver, _ in self._routing.senders)

    def _is_external(self, machine: Instance, event: EventType, port: Instance | None) -> bool:
        is_open = self._reach.ports.is_open
        if port:
            return is_open(port, event.keys.__contains__)
        if (machine, event) not in self._routing.senders:
            return True
        taking = (e for e in self._ports_of(machine) if any(i.facing is not Modifier.OUT for i in items_for(e, event)))
        return any(is_open(each, event.keys.__contains__) for each in taking)

    def _ports_of(self, machine: Instance) -> list[Instance]:
        if (owner := self._survey.owner(machine)) not in self._ports:
            self._ports[owner] = ports = [each for each in owner.fields if each.kind is Kind.PORT]
            for port in ports:
                ports += [each for each in port.fields if each.kind is Kind.PORT and not each.is_recursive]
        return self._ports[owner]

    def _as_taken_in(self, event: EventType, port: Instance | None) -> list[EventType]:
        taking = [each for each in items_for(port, event) if each.facing is not Modifier.OUT] if port else []
        if not taking or not all(narrows(each, event) for each in taking):
            return [event]
        return [self._events.narrowed(event, each) for each in taking]

    def _with_ranges(self, event: EventType) -> EventType:
        if event not in self._ranged:
            self._ranged.add(event)
            own = self._events.known.get(event.keys[1]) if event.example and isinstance(event.keys[0], str) else None
            event.ranges += dict.fromkeys(
                each for one in (own, event) if one for each in ranges_of(self._expressions, one)
            )
        return event


def _name(text: Span, scope: Scope) -> terms.Reference:
    written = scope.declaration.formula(text)
    if not isinstance(written, terms.Reference):
        raise error(Code.E_DIRECTIVE, "expected a name", text)
    return written
