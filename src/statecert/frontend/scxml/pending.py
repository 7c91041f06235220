"""What a chart has sent to itself and not yet got: its external queue, and its delayed events.

A machine's own queue stands for the internal one. These wait in variables, and a timer in a hidden region passes each
on when the machine is idle. So they come after all internal events, and the environment can get in before them.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from statecert.base.source import Span
from statecert.frontend.scxml.data import Hidden, blank, implied
from statecert.frontend.scxml.events import Events
from statecert.frontend.scxml.regions import Region, region
from statecert.model.build import eq, ite, or_
from statecert.model.chart import DEFAULT_QUEUE_CAPACITY, Block, Event, If, Machine, Send, State, Trigger
from statecert.model.expr import INT, Expr, const, enumeration
from statecert.model.text import duration_text
from statecert.syntax.scxml.markup import Node

Payload = tuple[tuple[Expr, Expr], ...]

EXCESS = Event("'one event too many'", "one event too many")
_PHASE = enumeration("phase", ("free", "starting", "running", "due"))
_FREE, _STARTING, _RUNNING, _DUE = (const(each, _PHASE) for each in range(4))


class Delayed(NamedTuple):
    node: Node
    event: str
    seconds: Fraction
    id: str
    is_renewed: bool  # so one of it runs, and at most one more is due


class _Slot(NamedTuple):
    """Room for one event."""

    name: str
    mark: Expr  # its first value says that the slot is free
    fields: dict[Expr, Expr]  # for each field of a payload, the variable that holds it


class Pending:
    def __init__(self, machine: str, events: Events, hidden: Hidden, capacity: int | None, untimed: bool) -> None:
        self._machine, self._events, self._hidden, self._untimed = machine, events, hidden, untimed
        self._declared, self._capacity = capacity, capacity or DEFAULT_QUEUE_CAPACITY
        self._limit = f"{machine}#pending"
        self.undelayed: dict[str, Span] = {}
        self.delayed: dict[Delayed, None] = {}
        self.cancelled_ids: set[str] = set()

    def _slot(self, name: str, mark: Expr, events: list[str], span: Span) -> _Slot:
        fields = (each for event in events for each in self._events.fields(event))
        held = {each: self._hidden.variable(f"{name}#{each.name}", each.sort, span) for each in fields}
        return _Slot(name, self._hidden.variable(name, mark.sort, span), held)

    def _places(self) -> list[_Slot]:
        """Of the external queue."""
        if not self.undelayed:
            return []
        mark = blank(enumeration(f"{self._machine}#external", ("(empty)", *self.undelayed)))
        names = (f"{self._machine}#external{number + 1}" for number in range(self._capacity))
        return [self._slot(each, mark, list(self.undelayed), next(iter(self.undelayed.values()))) for each in names]

    def _timers(self, sent: Delayed) -> list[_Slot]:
        stem = f"{self._machine}#send{list(self.delayed).index(sent) + 1}"
        count = 2 if sent.is_renewed else self._capacity
        return [self._slot(f"{stem}_{number + 1}", _FREE, [sent.event], sent.node.span) for number in range(count)]

    def _into_first_free(self, slots: list[_Slot], mark: Expr, payload: Payload, span: Span) -> Block:
        block: Block = (Send(span, EXCESS.path, (), ((self._limit, None),)),)
        for slot in reversed(slots):
            kept = (implied(span, slot.fields[field], value) for field, value in payload)
            block = (If(span, eq(slot.mark, blank(mark.sort)), (implied(span, slot.mark, mark), *kept), block),)
        return block

    def queued(self, span: Span, event: str, payload: Payload) -> Block:
        self.undelayed.setdefault(event, span)
        places = self._places()
        mark = const(list(self.undelayed).index(event) + 1, places[0].mark.sort)
        return self._into_first_free(places, mark, payload, span)

    def started(self, sent: Delayed, payload: Payload) -> Block:
        self.delayed[sent] = None
        return self._into_first_free(self._timers(sent), _STARTING, payload, sent.node.span)

    def cancelled(self, name: str, span: Span) -> Block:
        """One that is due is as good as queued, and cannot be called back."""
        self.cancelled_ids.add(name)
        slots = (slot for sent in self.delayed if name and sent.id == name for slot in self._timers(sent))
        return tuple(
            implied(span, term, ite(or_(eq(slot.mark, _STARTING), eq(slot.mark, _RUNNING)), blank(term.sort), term))
            for slot in slots
            for term in (*slot.fields.values(), slot.mark)
        )

    def cleared(self, span: Span) -> Block:
        slots = (*self._places(), *(slot for sent in self.delayed for slot in self._timers(sent)))
        return tuple(each for slot in slots for each in _emptied(slot, span))

    def _delivery(self, event: str, slot: _Slot, span: Span) -> Send:
        payload = tuple((field, slot.fields[field]) for field in self._events.fields(event))
        return Send(span, self._events.path(event), payload, ((self._machine, None),))

    def _after(self, found: Region, seconds: Fraction, source: State, target: State, effect: Block) -> None:
        trigger, delay = (Trigger.UNSCHEDULED, None) if self._untimed else (Trigger.TIMER, seconds)
        found.add(source, target, trigger, delay=delay, effect=effect)

    def regions(self) -> Iterator[Region]:
        """A timer starts only when a state is entered, so each follows its variable in a step of its own."""
        yield from (self._timer(sent, slot) for sent in self.delayed for slot in self._timers(sent))
        if places := self._places():
            span, head = next(iter(self.undelayed.values())), places[0]
            found = region(f"{head.name}#timer", "", span, "sent", *(f"{each} queued" for each in self.undelayed))
            idle, *waiting = found.state.children
            moved = [
                implied(span, here, there)
                for slot, behind in pairwise(places)
                for here, there in zip(_terms(slot), _terms(behind), strict=True)
            ]
            for number, (place, (event, own)) in enumerate(zip(waiting, self.undelayed.items(), strict=True), 1):
                found.add(idle, place, Trigger.URGENT, guard=eq(head.mark, const(number, head.mark.sort)))
                found.add(place, idle, Trigger.URGENT, guard=eq(head.mark, blank(head.mark.sort)))
                effect = (self._delivery(event, head, own), *moved, *_emptied(places[-1], span))
                self._after(found, Fraction(0), place, idle, effect)
            yield found

    def _timer(self, sent: Delayed, slot: _Slot) -> Region:
        span, event, can_be_cancelled = sent.node.span, sent.event, bool(sent.id) and sent.id in self.cancelled_ids
        places = f"no {event}", f"{event} in {duration_text(sent.seconds)}", *[f"{event} queued"] * can_be_cancelled
        found = region(f"{slot.name}#timer", "", span, *places)
        off, on, last = *found.state.children[:2], found.state.children[-1]
        for place in found.state.children:
            if place is not off:
                found.add(place, off, Trigger.URGENT, guard=eq(slot.mark, _FREE))
            if place in (off, on):
                started = (implied(span, slot.mark, _RUNNING),)
                found.add(place, on, Trigger.URGENT, guard=eq(slot.mark, _STARTING), effect=started)
        if can_be_cancelled:
            self._after(found, sent.seconds, on, last, (implied(span, slot.mark, _DUE),))
        effect = (self._delivery(event, slot, span), *_emptied(slot, span))
        self._after(found, Fraction(0) if can_be_cancelled else sent.seconds, last, off, effect)
        return found

    def limit(self) -> Iterator[Machine]:
        """A machine whose queue is always full. A send that finds no room goes there, and so meets the queue bound."""
        for span in [*(each.node.span for each in self.delayed), *self.undelayed.values()][:1]:
            held = self._hidden.variable(f"{self._limit}#held", INT, span, const(self._capacity))
            top, transitions = region(f"{self._limit}#top", "pending sends", span, "full")
            yield Machine(
                self._limit, top.name, top, tuple(transitions), (), self._declared, True, held, is_stand_in=True
            )


def _terms(slot: _Slot) -> list[Expr]:
    return [slot.mark, *slot.fields.values()]


def _emptied(slot: _Slot, span: Span) -> Block:
    return tuple(implied(span, term, blank(term.sort)) for term in _terms(slot))
