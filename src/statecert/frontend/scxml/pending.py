"""What a chart has sent to itself and not yet got: its external queue, and its delayed events.

A machine's own queue stands for the internal one. These wait in variables, and a timer in a hidden region passes each
on when the machine is idle. So they come after all internal events, and the environment can get in before them.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from statecert.base.source import Span
from statecert.frontend.problems import UnreadError
from statecert.frontend.scxml.data import Hidden, blank, has, implied
from statecert.frontend.scxml.delayed import Delayed, needs_one_timer
from statecert.frontend.scxml.events import Events
from statecert.frontend.scxml.regions import Region, region
from statecert.model.build import not_
from statecert.model.chart import DEFAULT_QUEUE_CAPACITY, Event, Machine, State, Trigger
from statecert.model.expr import INT, Expr, Sort, const, enumeration
from statecert.model.statements import Block, If, Send
from statecert.model.text import duration_text

Payload = tuple[tuple[Expr, Expr], ...]

EXCESS = Event("'one event too many'", "one event too many")
_RUNNING = 1  # the mark of a timer, unless it is free or is to be started


class _Pool(NamedTuple):
    """The delayed sends that share their timers."""

    event: str
    id: str


class _Slot(NamedTuple):
    """Room for one event."""

    mark: Expr  # its first value says that the slot is free
    fields: dict[Expr, Expr]  # for each field of a payload, the variable that holds it

    @property
    def terms(self) -> list[Expr]:
        return [self.mark, *self.fields.values()]

    def is_marked(self, number: int) -> Expr:
        return has(self.mark, const(number, self.mark.sort))

    def emptied(self, span: Span) -> Block:
        return tuple(implied(span, term, blank(term.sort)) for term in self.terms)


class Pending:
    def __init__(self, machine: str, events: Events, hidden: Hidden, capacity: int | None, untimed: bool) -> None:
        self._machine, self._events, self._hidden, self._untimed = machine, events, hidden, untimed
        self._declared, self._capacity = capacity, capacity or DEFAULT_QUEUE_CAPACITY
        self._limit = f"{machine}#pending"
        self.undelayed: dict[str, Span] = {}
        self.delayed: dict[_Pool, list[Delayed]] = {}
        self.cancelled_ids: set[str] = set()

    def _held(self, name: str, events: list[str], span: Span) -> dict[Expr, Expr]:
        fields = (each for event in events for each in self._events.fields(event))
        return {each: self._hidden.variable(f"{name}#{each.name}", each.sort, span) for each in fields}

    def _slots(self, stem: str, count: int, marks: Sort, events: list[str], span: Span) -> list[_Slot]:
        names = (f"{stem}{number + 1}" for number in range(count))
        return [_Slot(self._hidden.variable(each, marks, span), self._held(each, events, span)) for each in names]

    def _places(self) -> list[_Slot]:
        """Of the external queue."""
        if not self.undelayed:
            return []
        stem, span = f"{self._machine}#external", next(iter(self.undelayed.values()))
        marks = enumeration(stem, ("(empty)", *self.undelayed))
        return self._slots(stem, self._capacity, marks, list(self.undelayed), span)

    def _timers(self, pool: _Pool) -> list[_Slot]:
        stem, sends = f"{self._machine}#send{list(self.delayed).index(pool) + 1}_", self.delayed[pool]
        marks = enumeration(stem, ("free", "running", *(f"start{number + 1}" for number in range(len(sends)))))
        may_guess = not self._declared and pool.event not in self._events.external
        count = 1 if needs_one_timer(sends, may_guess) else self._capacity
        return self._slots(stem, count, marks, [pool.event], sends[0].span)

    def _into_first_free(self, slots: list[_Slot], mark: int, payload: Payload, span: Span) -> Block:
        block: Block = (Send(span, EXCESS.path, (), ((self._limit, None),)),)
        for slot in reversed(slots):
            kept = (implied(span, slot.fields[field], value) for field, value in payload)
            block = (
                If(span, slot.is_marked(0), (implied(span, slot.mark, const(mark, slot.mark.sort)), *kept), block),
            )
        return block

    def queued(self, span: Span, event: str, payload: Payload) -> Block:
        self.undelayed.setdefault(event, span)
        return self._into_first_free(self._places(), list(self.undelayed).index(event) + 1, payload, span)

    def started(self, sent: Delayed, payload: Payload) -> Block:
        sends = self.delayed.setdefault(pool := _Pool(sent.event, sent.id), [])
        sends += [] if sent in sends else [sent]
        return self._into_first_free(self._timers(pool), _RUNNING + 1 + sends.index(sent), payload, sent.span)

    def cancelled(self, name: str, span: Span) -> Block:
        self.cancelled_ids.add(name)
        pools = [pool for pool in self.delayed if name and pool.id == name]
        # It is due in the step that sends it, but a timer could queue it only once the machine is idle.
        if any(each.seconds == 0 for pool in pools for each in self.delayed[pool]):
            what = f"cancelling {name}, which has a delay of zero and so may be queued already,"
            raise UnreadError(what, span, "give the <send> a longer delay")
        return tuple(each for pool in pools for slot in self._timers(pool) for each in slot.emptied(span))

    def cleared(self, span: Span) -> Block:
        slots = (*self._places(), *(slot for pool in self.delayed for slot in self._timers(pool)))
        return tuple(each for slot in slots for each in slot.emptied(span))

    def _delivery(self, event: str, held: dict[Expr, Expr], span: Span) -> Send:
        payload = tuple((field, held[field]) for field in self._events.fields(event))
        return Send(span, self._events.path(event), payload, ((self._machine, None),))

    def _after(self, found: Region, seconds: Fraction, source: State, target: State, effect: Block) -> None:
        trigger, delay = (Trigger.UNSCHEDULED, None) if self._untimed else (Trigger.TIMER, seconds)
        found.add(source, target, trigger, delay=delay, effect=effect)

    def regions(self) -> Iterator[Region]:
        """A timer starts only when a state is entered, so each follows its variable in a step of its own."""
        yield from (self._timer(pool, slot) for pool in self.delayed for slot in self._timers(pool))
        if places := self._places():
            span, head = next(iter(self.undelayed.values())), places[0]
            queued = [(f"{event} queued", own) for event, own in self.undelayed.items()]
            found = region(f"{head.mark.name}#timer", "", ("nothing queued", span), *queued)
            idle, *waiting = found.state.children
            pairs = (each for slot, behind in pairwise(places) for each in zip(slot.terms, behind.terms, strict=True))
            moved = (*(implied(span, *each) for each in pairs), *places[-1].emptied(span))
            for number, (place, event) in enumerate(zip(waiting, self.undelayed, strict=True), 1):
                found.add(idle, place, Trigger.URGENT, guard=head.is_marked(number))
                found.add(place, idle, Trigger.URGENT, guard=head.is_marked(0))
                self._after(found, Fraction(0), place, idle, (self._delivery(event, head.fields, place.span), *moved))
            yield found

    def _timer(self, pool: _Pool, slot: _Slot) -> Region:
        """An event that can be cancelled is first queued, for no time. From then on it is too late to cancel it."""
        sends, event, name = self.delayed[pool], pool.event, slot.mark.name
        span, can_be_cancelled = sends[0].span, bool(pool.id) and pool.id in self.cancelled_ids
        places = [(f"{event} in {duration_text(each.seconds)}", each.span) for each in sends]
        found = region(
            f"{name}#timer", "", (f"no {event}", span), *places, *[(f"{event} queued", span)] * can_be_cancelled
        )
        off, *running = found.state.children
        started, expired = implied(span, slot.mark, const(_RUNNING, slot.mark.sort)), slot.emptied(span)
        due = self._held(f"{name}#due", [event] * can_be_cancelled, span)
        for number, (on, sent) in enumerate(zip(running, sends, strict=False), _RUNNING + 1):
            found.add(off, on, Trigger.URGENT, guard=slot.is_marked(number), effect=(started,))
            found.add(on, off, Trigger.URGENT, guard=not_(slot.is_marked(_RUNNING)))
            if can_be_cancelled:
                kept = (implied(span, due[field], slot.fields[field]) for field in due)
                self._after(found, sent.seconds, on, running[-1], (*kept, *expired))
            else:
                self._after(found, sent.seconds, on, off, (self._delivery(event, slot.fields, sent.span), *expired))
        if can_be_cancelled:
            forgotten = (implied(span, each, blank(each.sort)) for each in due.values())
            self._after(found, Fraction(0), running[-1], off, (self._delivery(event, due, span), *forgotten))
        return found

    def limit(self) -> Iterator[Machine]:
        """A machine whose queue is always full. A send that finds no room goes there, and so meets the queue bound."""
        for span in [*(each[0].span for each in self.delayed.values()), *self.undelayed.values()][:1]:
            held = self._hidden.variable(f"{self._limit}#held", INT, span, const(self._capacity))
            top, transitions = region(f"{self._limit}#top", "pending sends", ("full", span))
            yield Machine(
                self._limit, top.name, top, tuple(transitions), (), self._declared, True, held, is_stand_in=True
            )
