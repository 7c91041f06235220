"""Adds the observers of scenarios and protocols to a copy of a system, and gives those properties their formulas.

An observer has variables that nothing else reads, and statements beside each send and each take. It adds no machine
and no step, so the copy has the same runs. Its mark on a message travels as one more field of the payload.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from statecert.model.chart import Event, Machine, Receipt, State, Transition
from statecert.model.conversations import NEEDS_AN_OBSERVER, Scenario
from statecert.model.expr import TRUE, Expr, const
from statecert.model.statements import If, Send, Statement, statements_in
from statecert.model.system import Property, System
from statecert.transform.protocols.conformance import SessionWatcher
from statecert.transform.protocols.scenarios import ScenarioWatcher
from statecert.transform.protocols.watching import Mark, Watcher, is_at, route_of, sends_of
from statecert.transform.rewriting import Rewriting

_UNDER_ASSUMPTIONS = "it asks for a run that meets the assumptions, which CTL cannot say"


def with_observers(system: System) -> System:
    """For an export. The other properties keep their meaning."""
    properties, observed = [], system
    for claim in system.properties:
        if isinstance(claim.observer, Scenario) and claim.undecidable == NEEDS_AN_OBSERVER and system.assumptions:
            claim = replace(claim, undecidable=_UNDER_ASSUMPTIONS)
        elif claim.observer and claim.undecidable == NEEDS_AN_OBSERVER:
            watcher: Watcher = (
                ScenarioWatcher(system, claim, claim.observer)
                if isinstance(claim.observer, Scenario)
                else SessionWatcher(system, claim, claim.observer)
            )
            claim = watcher.claim()
            observed = watched(observed, watcher)
        properties.append(claim)
    return replace(observed, properties=tuple(properties))


def watched(system: System, watcher: Watcher, *claims: Property) -> System:
    """With those as its properties."""
    marking = _Marking(system, watcher)
    system = Rewriting(marking.transition, marking.statement, machine=marking.machine).of(system)
    events, attributes = tuple(map(marking.event, system.events)), (*system.attributes, *watcher.attributes)
    return replace(system, events=events, attributes=attributes, properties=claims)


class _Marking:
    def __init__(self, system: System, watcher: Watcher) -> None:
        self._system, self._watcher, self._field = system, watcher, watcher.field
        self._events, self._blank = {each.route.event for each in watcher.marks}, const(0, watcher.field.sort)
        self._senders = {each: machine for machine in system.machines for each in sends_of(machine)}
        self._places = {  # of the connections with delays, each of which keeps the mark of the message that it holds
            each: machine.region_of[transition.source]
            for machine in system.machines
            for transition in (machine.transitions if machine.in_transit else ())
            for each in statements_in(transition.effect)
        }
        self._kept = cache(self._variable_of)
        onsets = {each.path for each in watcher.injected}
        spurious = {delivery for each in watcher.injected for delivery in each.deliveries}
        self._faults = {path for way, path in system.gates if way in spurious or way[1].event in onsets}

    def _variable_of(self, place: State) -> Expr:
        return self._watcher.variable(f"mark in {place.path}", self._field.sort)

    def event(self, event: Event) -> Event:
        if event.path not in self._events:
            return event
        return replace(event, fields=(*event.fields, self._field), ranges=(*event.ranges, is_at(self._field, 0)))

    def statement(self, found: Statement) -> Statement:
        if isinstance(found, Send) and found.mishap and found in self._senders:
            # With a copy, as what is put in is rewritten in its turn.
            return If(found.span, TRUE, (*self._watcher.at_fault(), replace(self._marked(found))))
        return self._marked(found)

    def _marked(self, send: Statement) -> Statement:
        if not isinstance(send, Send) or send not in self._senders or send.event not in self._events:
            return send
        watcher, sender = self._watcher, self._senders[send]
        before, mark, after = tuple[Statement, ...](), self._blank, tuple[Statement, ...]()
        if sender.in_transit:
            mark = self._kept(self._places[send])
            after = (watcher.assign(mark, self._blank),)
        elif Mark(route := route_of(self._system, sender.path, send)) in watcher.number:
            as_a_copy = (), const(watcher.number[Mark(route)], self._field.sort)  # that a fault has made
            before, mark = as_a_copy if send.meant == () else watcher.at_send(route)
        return If(send.span, TRUE, (*before, replace(send, payload=(*send.payload, (self._field, mark))), *after))

    def transition(self, transition: Transition, machine: Machine) -> Transition:
        if transition.path in self._faults:
            return replace(transition, effect=(*transition.effect, *self._watcher.at_fault()))
        if not (machine.in_transit and transition.signal and transition.signal.event in self._events):
            return transition
        keeping = self._watcher.assign(self._kept(machine.region_of[transition.source]), self._field)
        return replace(transition, effect=(*transition.effect, keeping))

    def machine(self, machine: Machine) -> Machine:
        return replace(machine, receipts=(*machine.receipts, *self._receipts(machine.path)))

    def _receipts(self, machine: str) -> Iterator[tuple[str, Receipt]]:
        watcher = self._watcher
        for mark in (each for each in watcher.marks if any(path == machine for path, _ in each.route.arrivals)):
            receipt, has_it = watcher.at_receipt(machine, mark), is_at(self._field, watcher.number[mark])
            if blocks := (receipt.accepted, receipt.discarded) * bool(receipt.accepted):
                yield mark.route.event, Receipt(*((If(watcher.span, has_it, each),) for each in blocks))
