"""What the observers of scenarios and protocols share: the routes of messages, and the marks that tell them apart."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from statecert.model.build import eq, ite
from statecert.model.chart import Machine, Receipt, Signal
from statecert.model.expr import BOOL, Expr, Sort, const, default_value, enumeration, var
from statecert.model.statements import Assign, Block, Send, statements_in
from statecert.model.system import Attribute, Property, Role, System, path_prefix

Arrival = tuple[str, str | None]  # a machine, and the port that a message comes through


class Route(NamedTuple):
    sender: str  # a machine
    event: str
    arrivals: tuple[Arrival, ...]  # beyond any delays


class Mark(NamedTuple):
    route: Route
    transfers: tuple[int, ...] = ()  # the messages of a scenario that this one is taken for


def sends_of(machine: Machine) -> Iterator[Send]:
    return (each for block in machine.blocks() for each in statements_in(block) if isinstance(each, Send))


def route_of(system: System, sender: str, send: Send) -> Route:
    return Route(sender, send.event, tuple(_arrivals(system, send)))


def _arrivals(system: System, send: Send) -> Iterator[Arrival]:
    for path, port in send.meant or send.receivers:
        if (link := system.machine[path]).in_transit:
            # Each of its places takes the kinds of message in, and passes them on, in one order.
            kinds = [each.signal for each in link.transitions if each.signal]
            yield from _arrivals(system, list(sends_of(link))[kinds.index(Signal(send.event, port))])
        else:
            yield path, port


def is_at(term: Expr, number: int) -> Expr:
    return eq(term, const(number, term.sort))


def mapped(term: Expr, changes: Mapping[int, int], otherwise: Expr) -> Expr:
    """A table, as an expression on a variable of an enumeration."""
    for old, new in reversed(list(changes.items())):
        otherwise = ite(is_at(term, old), const(new, term.sort), otherwise)
    return otherwise


class Watcher(ABC):
    """It knows machines by their paths, so it fits the system also once other observers have been added to that."""

    def __init__(self, system: System, stated: Property) -> None:
        self.system, self.stated, self.span = system, stated, stated.span
        self.attributes: list[Attribute] = []
        self.injected = [each for each in system.faults if each.is_injected]
        own = (each for each in system.machines if not each.in_transit)
        routes = dict.fromkeys(route_of(system, one.path, each) for one in own for each in sends_of(one))
        self.marks = [each for route in routes for each in self.marks_for(route)]
        self.field = var(self._path("mark"), self._sort("mark", len(self.marks) + 1))
        self.number = {each: number for number, each in enumerate(self.marks, 1)}  # 0 is no mark

    def _path(self, name: str) -> str:
        return f"{path_prefix(self.system.name)}{self.stated.id}#{name}"

    def _sort(self, name: str, size: int) -> Sort:
        return enumeration(self._path(name), tuple(f"at{number}" for number in range(size)))

    def variable(self, name: str, values: int | Sort = BOOL, role: Role = Role.VARIABLE) -> Expr:
        """It starts at the first of its values."""
        term = var(self._path(name), self._sort(name, values) if isinstance(values, int) else values)
        first = const(default_value(term.sort), term.sort) if role is Role.VARIABLE else None
        self.attributes.append(Attribute(term, self.span, role, first, is_internal=True))
        return term

    def starting_at(self, first: Expr | None, name: str, values: int | Sort = BOOL) -> Expr:
        """A variable. With no first value, it starts at any."""
        term = self.variable(name, values)
        self.attributes[-1] = replace(self.attributes[-1], initial=first)
        return term

    def assign(self, target: Expr, value: Expr) -> Assign:
        return Assign(self.span, target, value, is_implied=True)

    def count(self, counter: Expr, by: int) -> Assign:
        values = range(len(counter.sort.literals))
        return self.assign(counter, mapped(counter, {n: n + by for n in values if n + by in values}, counter))

    @abstractmethod
    def parties(self, route: Route) -> Sequence[tuple[str, str, frozenset[str]]]:
        """For each message between participants that one send makes: its sender, its receiver and which machines."""

    def marks_for(self, route: Route) -> Iterable[Mark]:
        return [Mark(route)] if self.parties(route) else []

    @abstractmethod
    def at_send(self, route: Route) -> tuple[Block, Expr]:
        """What goes before the send, and its mark."""

    @abstractmethod
    def at_receipt(self, machine: str, mark: Mark) -> Receipt: ...

    @abstractmethod
    def at_fault(self) -> Block:
        """Where an injected fault occurs, or strikes a message."""

    @abstractmethod
    def claim(self) -> Property:
        """With its formula."""
