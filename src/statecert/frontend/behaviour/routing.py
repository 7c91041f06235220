"""Which machines a `send` reaches."""

from collections import defaultdict
from collections.abc import Container
from typing import NamedTuple

from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.base.source import Span
from statecert.frontend.expressions.events import EventType
from statecert.frontend.instance import anatomy
from statecert.frontend.instance.activities import waits
from statecert.frontend.instance.ports import Route, items_of
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.wiring import type_key
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.kinds import DATA, STEPS, Kind, Modifier

Arrival = tuple[Instance, Instance | None]  # a machine, and the port that an event comes through
Arrivals = list[tuple[Arrival, Route]]


class Sent(NamedTuple):
    """A send that a machine runs."""

    span: Span
    sender: Instance
    event: EventType
    ports: list[Instance]  # that it goes through
    arrivals: list[Arrival]


def items_for(port: Instance, event: EventType) -> list[Instance]:
    """Those of the port that the event could be."""
    return [each for each in items_of(port) if type_key(each) in event.keys or each.feature.identity in event.keys]


class Routing:
    def __init__(self, reach: Reach) -> None:
        self._world, self._survey, self._ports = reach.world, reach.survey, reach.ports
        self.accepted: dict[Instance, list[tuple[EventType, Instance | None]]] = defaultdict(list)  # by machine
        self.senders: dict[tuple[Instance, EventType], list[Instance]] = defaultdict(list)  # to a machine
        self.sent: list[Sent] = []
        self._listeners: dict[Instance | None, list[Instance]] = defaultdict(list)  # by port
        self._acceptors: dict[object, list[Instance]] = defaultdict(list)  # by event
        self._nested = {each for each in reach.survey.parts[1:] if each.kind is Kind.PART}
        self._owned: dict[Instance, list[Instance]] = defaultdict(list)
        for machine in reach.survey.machines:
            self._owned[reach.survey.owner(machine)].append(machine)

    def accept(self, machine: Instance, event: EventType, port: Instance | None) -> None:
        self.accepted[machine].append((event, port))
        self._listeners[port].append(machine)
        self._acceptors[event.keys[0]].append(machine)

    def acceptors_of(self, event: EventType) -> list[Instance]:
        return [each for key in event.keys for each in self._acceptors.get(key, ())]

    def is_sent(self, machine: Instance, event: EventType) -> bool:
        return any(receiver is machine and sent.is_a(event) for receiver, sent in self.senders)

    def port(self, via: terms.Term | None, scope: Scope) -> Instance | None:
        if via is None:
            return None
        found = self._world.require(via, scope, "a port")
        return (found.port or found) if found.kind in DATA else None

    def receivers(self, event: EventType, send: terms.Send, scope: Scope, sender: Instance) -> Arrivals:
        """Of a send that a machine runs."""
        if send.to and not send.via and self._is_read_from_payload(send.to, scope):
            if self.acceptors_of(event):
                raise UnreadError("a receiver that comes with a payload", send.to.span)
            return []  # whoever it is, no machine of the system would react
        own = self._survey.owner(sender)
        found = self.reached(event, send, scope, own)
        for (machine, _), _ in found:
            self.senders[machine, event].append(sender)
        arrivals = [each for each, _ in found]
        self.sent.append(Sent(scope.declaration.extent, sender, event, self.passed(event, send, scope), arrivals))
        others = self.acceptors_of(event)
        if (
            others
            and not self._interested([each for (each, _), _ in found], event, False)
            and self._ends_inside(event, send, scope, own, bool(found))
        ):
            message = (
                f"{self._survey.owner(others[0]).label} accepts {event.names[-1]}, and this send does not reach it"
            )
            hint = "say where it goes with 'to' or 'via'"
            self._world.ledger.problems.add(Diagnostic(Code.W_NO_EFFECT, message, scope.declaration.extent, help=hint))
        return found

    def _ends_inside(self, event: EventType, send: terms.Send, scope: Scope, own: Instance, is_received: bool) -> bool:
        """Whether it is not meant for the world outside. One that a machine gets through a port is in order."""
        if via := self.port(send.via, scope):
            ends = [each.part for each in self._ports.reached_from(via, event.keys.__contains__)]
            return not (is_received or send.to) and bool(ends) and self._nested.issuperset(ends)
        return is_received or self._nested.issuperset(self._addressed(send.to, scope, own) if send.to else [])

    def reached(self, event: EventType, send: terms.Send, scope: Scope, own: Instance) -> Arrivals:
        """What a send of the part `own` comes to."""
        named = self._addressed(send.to, scope, own) if send.to else []
        if send.via and self._world.is_absent(send.via, scope):
            return []
        if via := self.port(send.via, scope):
            found = self._through(event, via, own)
            return [
                (e, route) for e, route in found if not send.to or any(to is e[1] or e[0].is_in(to) for to in named)
            ]
        found = []
        for receiver in named:
            if receiver.kind is not Kind.PORT:
                found += [((machine, None), ()) for machine in self._machines_of(receiver, event, send)]
                continue
            ports = self._ports.inside(receiver, event.keys.__contains__)
            is_own = own.is_in(receiver.part)
            found += (inside := self._arriving(event, ports, own, must_land=not is_own))
            if is_own and not inside and (beyond := self._through(event, receiver, own)):
                found += beyond
                what = f"sending to {receiver.label}, a port of the sender that is connected,"
                self._world.ledger.doubt(what, scope.declaration.extent, f"write 'via {receiver.label}'")
        return found

    def passed(self, event: EventType, send: terms.Send, scope: Scope) -> list[Instance]:
        """The ports that it goes through, whether or not a machine gets it."""
        carries = event.keys.__contains__
        if send.via and not self._world.is_absent(send.via, scope) and (via := self.port(send.via, scope)):
            return [via, *self._ports.reached_from(via, carries)]
        named = (each for one in terms.items_of(send.to) for each in self._world.find(one, scope)) if send.to else ()
        return [each for one in named if one.kind is Kind.PORT for each in self._ports.inside(one, carries)]

    def _is_read_from_payload(self, to: terms.Term, scope: Scope) -> bool:
        found = [each for one in terms.items_of(to) for each in self._world.find(one, scope)]
        return any(Modifier.PAYLOAD in above.modifiers for each in found for above in each.lineage())

    def _addressed(self, to: terms.Term, scope: Scope, own: Instance) -> list[Instance]:
        if isinstance(to, terms.Sequence):
            return [each for item in to.items for each in self._addressed(item, scope, own)]
        if isinstance(to, terms.Context):
            return [own]
        if not (found := self._world.find(to, scope)) and not self._world.is_absent(to, scope):
            raise self._world.unknown(to, scope, "a part or a port")
        return [self._world.reached(each).port or each for each in found]

    def _through(self, event: EventType, port: Instance, own: Instance) -> Arrivals:
        ports = self._ports.reached_from(port, event.keys.__contains__)
        found = self._arriving(event, ports, own, must_land=True)
        if any(not arrival or not arrival.part.is_in(port.part) for (_, arrival), _ in found):
            self._check_direction(port, event, Modifier.IN)
        watchers = (each for each in self._listeners.get(port, ()) if self._survey.owner(each) is not own)
        heard = [(each, port) for each in dict.fromkeys(watchers) if self._listened(each, event, [port])]
        return found + [(each, ()) for each in heard if all(each[0] is not other for (other, _), _ in found)]

    def _accepts_from_anywhere(self, machine: Instance, event: EventType) -> bool:
        return any(port is None and event.is_a(wanted) for wanted, port in self.accepted.get(machine, ()))

    def _listened(self, machine: Instance, event: EventType, ports: Container[Instance]) -> Instance | None:
        return next((port for wanted, port in self.accepted[machine] if port in ports and event.is_a(wanted)), None)

    def _arriving(self, event: EventType, ports: dict[Instance, Route], own: Instance, must_land: bool) -> Arrivals:
        """A machine gets one copy, through the port that it listens on if there is one."""
        found: dict[Instance, Instance | None] = {}
        for machine in dict.fromkeys(each for port in ports for each in self._listeners.get(port, ())):
            heard = list(dict.fromkeys(port for port in ports if self._listened(machine, event, [port])))
            found |= {machine: self._listened(machine, event, ports)} if heard else {}
            if len(heard) > 1:
                what = f"an event that reaches {machine.label} through both {heard[0].label} and {heard[1].label}"
                self._world.ledger.doubt(what, heard[1].span)
        for port in ports:
            owned = self._owned.get(port.part, [])
            found |= {each: port for each in owned if each not in found and self._accepts_from_anywhere(each, event)}
            if must_land and not any(machine in found for machine in owned):
                found |= dict.fromkeys(self._interested(owned, event, self._ports.is_terminal(port)), port)
        for machine, way_in in found.items():
            if way_in and not own.is_in(way_in.part) and self._interested([machine], event, False):
                self._check_direction(way_in, event, Modifier.OUT)
        arrivals = sorted(found.items(), key=lambda item: self._survey.position[item[0]])
        return [((machine, port), ports[port] if port else ()) for machine, port in arrivals]

    def _check_direction(self, port: Instance, event: EventType, wrong: Modifier) -> None:
        if (items := items_for(port, event)) and all(each.facing is wrong for each in items):
            what = f"passing {event.names[-1]} against its direction, '{wrong}', in the port {port.label}"
            self._world.ledger.doubt(what, port.span, "conjugate one of the two ports, as in ': ~Definition'")

    def _machines_of(self, receiver: Instance, event: EventType, send: terms.Send) -> list[Instance]:
        machines, span = self._survey.position, (send.to or receiver).span
        if receiver in machines and receiver.kind is Kind.STATE:
            return [receiver]
        if receiver.kind in STEPS and waits(receiver):
            if found := [each for each in machines if each.kind in STEPS and self._survey.runs(each, receiver)]:
                return found
            raise UnreadError("sending to an action that is no activity of a part", span, "send it to the part")
        if receiver in self._survey.states and receiver.kind is Kind.STATE:
            raise UnreadError("sending to a substate", span, "if it is the target, write 'then' for 'to'")
        if receiver.feature.is_definition and receiver not in self._owned:
            raise error(Code.E_TYPE, f"{receiver.label} is a definition; send to a usage of it", span)
        for written, declaration in (
            anatomy.subsetted(receiver.feature) if receiver.modifiers & anatomy.REFERRING else ()
        ):
            parts = self._world.find(written, Scope(receiver, declaration))
            if any(self._interested(self._owned.get(each, []), event, False) for each in parts):
                hint = f"give {receiver.label} a value, as in '= {written.span.one_line}#(1)'"
                raise UnreadError(f"a receiver that may be any of {written.span.one_line}", span, hint)
        return self._interested(self._owned.get(receiver, []), event, True)

    def _interested(self, machines: list[Instance], event: EventType, must_land: bool) -> list[Instance]:
        """Of the machines of one part, those that accept the event. If none does, the first discards it."""
        accepting = [each for each in machines if any(event.is_a(wanted) for wanted, _ in self.accepted.get(each, ()))]
        return accepting or (machines[:1] if must_land else [])
