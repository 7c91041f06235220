"""A bounded first-in first-out queue as state variables: for each position, a signal and its payload."""

from collections.abc import Mapping, Sequence

from statecert.lower.store import Store
from statecert.lower.transition_system import Variable
from statecert.model.build import and_, eq, ite, le, not_
from statecert.model.chart import Machine, Signal
from statecert.model.expr import BOOL, FALSE, TRUE, Expr, Fact, const, default_value, enumeration, var
from statecert.model.system import System

EMPTY = "(empty)"


def _blank(term: Expr) -> Expr:
    return const(default_value(term.sort), term.sort)


class Queue:
    def __init__(self, system: System, machine: Machine, label: str, signals: Sequence[Signal]) -> None:
        self.signals = list(signals)
        self.name = f"{machine.path}#{label}"
        self._machine = machine
        literals = (f"{signal.event} via {signal.port}" if signal.port else signal.event for signal in signals)
        sort = enumeration(self.name, (EMPTY, *literals))
        self._fields = list(dict.fromkeys(field for signal in signals for field in system.event[signal.event].fields))
        self.variables: list[Variable] = []
        self._slots: list[list[Expr]] = []  # the signal first, then the fields
        for position in range(1, machine.capacity + 1 if signals else 0):
            place = f"position {position} in the {label} of {machine.path}"
            slot = [Variable(var(f"{self.name}{position}", sort), f"the event at {place}")]
            for field in self._fields:
                term = var(f"{self.name}{position}#{field.name}", field.sort)
                slot.append(Variable(term, f"{field.name} at {place}", carries=field))
            self.variables += slot
            self._slots.append([variable.term for variable in slot])
        # A twin of each signal is filled in the order of the text: whether sends fit does not depend on their order.
        self._with_twins = [[*slot, var(f"{slot[0].name}#twin", sort)] for slot in self._slots]
        counted = range(len(self._slots) if machine.declared_capacity else 0)
        self._sent = [var(f"{self.name}#sent{number + 1}", BOOL) for number in counted]  # at least so many in this step
        self.scratch = {slot[-1]: slot[0] for slot in self._with_twins} | dict.fromkeys(self._sent, FALSE)
        self.idle = {term: _blank(term) for slot in self._with_twins for term in slot}

    @property
    def is_empty(self) -> Expr:
        return eq(self._slots[0][0], _blank(self._slots[0][0])) if self._slots else TRUE

    def _code(self, signal: Signal) -> Expr:
        return const(self.signals.index(signal) + 1, self._slots[0][0].sort)

    def peek(self, position: Expr, signal: Signal) -> tuple[Expr, dict[Expr, Expr]]:
        """Whether the signal is at that position, counted from 1, before the step; and its payload."""
        found = self._slots[-1]
        for number, slot in reversed(list(enumerate(self._slots[:-1], 1))):
            found = [ite(eq(position, const(number)), here, later) for here, later in zip(slot, found, strict=True)]
        return eq(found[0], self._code(signal)), dict(zip(self._fields, found[1:], strict=True))

    def has(self, store: Store, position: Expr) -> Expr:
        found = FALSE
        for number, slot in enumerate(self._slots, 1):
            found = ite(eq(position, const(number)), not_(eq(store[slot[0]], _blank(slot[0]))), found)
        return found

    def remove(self, store: Store, position: Expr) -> None:
        slots = self._with_twins
        followers = [*slots[1:], [_blank(term) for term in slots[0]]]
        for number, (slot, follower) in enumerate(zip(slots, followers, strict=True), 1):
            for term, successor in zip(slot, follower, strict=True):
                store[term] = ite(le(position, const(number)), store.peek(successor), store[term])

    def append(self, store: Store, signal: Signal, payload: Mapping[Expr, Expr]) -> None:
        entry = [self._code(signal), *(payload.get(field, _blank(field)) for field in self._fields)]
        _put(store, self._slots, entry)
        store.overfill(self._machine.path, _put(store, [slot[-1:] for slot in self._with_twins], entry[:1]))
        if held := self._machine.in_transit:
            for room, (*_, twin) in enumerate(reversed(self._with_twins), 1):
                is_taken = not_(eq(store.peek(twin), _blank(twin)))
                store.overfill(self._machine.path, and_(is_taken, le(const(room), store[held])))
        store.accesses.writes[self.name].append(store.path)

    def send(self, store: Store, signal: Signal, payload: Mapping[Expr, Expr]) -> None:
        self.append(store, signal, payload)
        if self._sent:
            store.fail(Fact.QUEUE_OVERFLOW, self._machine.path, store[self._sent[-1]])
            for term, value in zip(self._sent, [TRUE, *map(store.peek, self._sent)], strict=False):
                store[term] = value


def _put(store: Store, slots: Sequence[Sequence[Expr]], entry: Sequence[Expr]) -> Expr:
    """Into the first free slot. Returns when there is none."""
    previous_is_taken = TRUE
    for slot in slots:
        is_free = eq(store[slot[0]], _blank(slot[0]))
        for term, value in zip(slot, entry, strict=True):
            store[term] = ite(and_(previous_is_taken, is_free), value, store[term])
        previous_is_taken = not_(is_free)
    return previous_is_taken
