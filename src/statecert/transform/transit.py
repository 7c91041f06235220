"""A connection with a delay, as a machine. It has a ring of regions, one for each message that it can hold."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from statecert.base.records import record
from statecert.base.source import Span
from statecert.model.build import add, all_of, and_, any_of, eq, ite, lt, not_, sub
from statecert.model.chart import DEFAULT_QUEUE_CAPACITY, Event, Machine, Shape, Signal, State, Transition, Trigger
from statecert.model.expr import INT, ONE, TRUE, ZERO, Expr, Fact, atom, const, default_value, var
from statecert.model.statements import Assign, Block, If, Send
from statecert.model.system import Attribute, Role

Receivers = tuple[tuple[str, str | None], ...]


@record
class Transit:
    path: str
    name: str
    span: Span
    delays: tuple[Fraction, Fraction] | None  # the least and the most; none for any delay
    declared_capacity: int | None
    onward: Mapping[Signal, Receivers]  # for each kind of message that comes in
    keeps_order: bool = True


def machine_of(transit: Transit, events: Mapping[str, Event]) -> tuple[Machine, list[Attribute]]:
    """With its variables."""
    ring = _Ring(transit, events)
    return ring.machine(), [Attribute(each, transit.span, Role.VARIABLE, _blank(each)) for each in ring.variables]


def _blank(term: Expr) -> Expr:
    return const(default_value(term.sort), term.sort)


class _Ring:
    def __init__(self, transit: Transit, events: Mapping[str, Event]) -> None:
        self._transit, self._events, self._span = transit, events, transit.span
        self._size = transit.declared_capacity or DEFAULT_QUEUE_CAPACITY
        self._held, self._oldest = var(f"{transit.path}#held", INT), var(f"{transit.path}#oldest", INT)
        self.variables = [self._held, self._oldest]
        self._transitions: list[Transition] = []

    def machine(self) -> Machine:
        transit = self._transit
        whole = State(
            transit.path, transit.name, self._span, Shape.PARALLEL, tuple(map(self._place, range(self._size)))
        )
        top = State(f"{transit.path}#top", transit.name, self._span, children=(whole,), is_implicit=True)
        self._add("start", top, whole, Trigger.INITIAL)
        transitions, capacity = tuple(self._transitions), transit.declared_capacity
        return Machine(
            transit.path, transit.name, top, transitions, (), capacity, is_ordered=True, in_transit=self._held
        )

    def _add(self, name: str, source: State, target: State, trigger: Trigger, **more: object) -> None:
        path = f"{source.path}.{name}"
        self._transitions.append(Transition(path, name, self._span, source, target, trigger, **more))  # type: ignore[arg-type]

    def _assignments(self, values: Mapping[Expr, Expr]) -> Block:
        return tuple(Assign(self._span, *each, is_implied=True) for each in values.items())

    def _place(self, number: int) -> State:
        """A message is early until its least delay is over, may then arrive at any moment, and is due at the most."""
        transit, path = self._transit, f"{self._transit.path}.place{number + 1}"
        least, most = transit.delays or (Fraction(0), None)
        stages = [("Early", least)] * (least > 0) + [("Arriving", most and most - least)] * (least != most)
        timed = [(State(f"{path}.{name}", name, self._span), delay) for name, delay in stages]
        due = [State(f"{path}.Due", "Due", self._span)] if transit.delays else []
        empty = State(f"{path}.Empty", "Empty", self._span, marked_final=True)
        full = [*(state for state, _ in timed), *due]
        region = State(path, f"place{number + 1}", self._span, children=(empty, *full))
        self._add("start", region, empty, Trigger.INITIAL)
        for (state, delay), following in zip(timed, full[1:], strict=False):
            self._add("ages", state, following, Trigger.TIMER, delay=delay)
        fields = dict.fromkeys(field for each in transit.onward for field in self._events[each.event].fields)
        kind, kept = var(f"{path}#kind", INT), {field: var(f"{path}#{field.name}", field.sort) for field in fields}
        self.variables += [kind, *kept.values()]
        self._take_in(number, empty, full[0], kind, kept)
        delivery = tuple(self._delivery(number, kind, kept))
        is_oldest = eq(self._oldest, const(number)) if transit.keeps_order else TRUE
        for state in (each for each in full if each.name != "Early"):
            trigger = Trigger.URGENT if state in due else Trigger.UNSCHEDULED
            self._add("delivers", state, empty, trigger, guard=is_oldest, effect=delivery)
        return region

    def _take_in(self, number: int, empty: State, first: State, kind: Expr, kept: Mapping[Expr, Expr]) -> None:
        held, size = self._held, self._size
        is_next = any_of(and_(eq(self._oldest, const(n)), eq(held, const((number - n) % size))) for n in range(size))
        if not self._transit.keeps_order:  # any free place will do, so it is the first
            is_next = all_of(not_(atom(Fact.ACTIVE, f"{self._transit.path}.place{n + 1}.Empty")) for n in range(number))
        for code, signal in enumerate(self._transit.onward):
            values = {kind: const(code), held: ite(lt(held, const(size)), add(held, ONE), held)}
            values |= {kept[field]: field for field in self._events[signal.event].fields}
            effect = self._assignments(values)
            self._add(f"takes{code + 1}", empty, first, Trigger.EVENT, signal=signal, guard=is_next, effect=effect)

    def _delivery(self, number: int, kind: Expr, kept: Mapping[Expr, Expr]) -> Iterator[Assign | If]:
        held, onward = self._held, self._transit.onward
        for code, (signal, receivers) in enumerate(onward.items()):
            payload = tuple((field, kept[field]) for field in self._events[signal.event].fields)
            is_it = eq(kind, const(code)) if len(onward) > 1 else TRUE
            yield If(self._span, is_it, (Send(self._span, signal.event, payload, receivers),))
        values = {each: _blank(each) for each in (kind, *kept.values())}
        values[held] = ite(lt(ZERO, held), sub(held, ONE), ZERO)
        if self._transit.keeps_order:
            values[self._oldest] = ite(eq(held, ZERO), ZERO, const((number + 1) % self._size))
        yield from (Assign(self._span, *each, is_implied=True) for each in values.items())
