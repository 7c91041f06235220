"""The graph of ports: where an event that leaves one arrives, and whether the environment can reach one."""

from collections import defaultdict
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from statecert.base.diagnostics import InputError
from statecert.frontend.instance.survey import Survey
from statecert.frontend.instance.tree import Instance
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic.declarations import Declaration
from statecert.frontend.semantic.kinds import Kind, Modifier

Key = Declaration | str  # an event, by its declaration or, if it has none, by its name
EVERYTHING = ("Anything", "Occurrence", "Object", "Item", "DataValue")  # the library's names for any event
Carries = Callable[[Key], bool]  # whether an event is of that kind


class Hop(NamedTuple):
    """One direction of a connector that has a delay."""

    connector: Instance
    source: Instance
    target: Instance


Route = tuple[Hop, ...]


class Wire(NamedTuple):
    to: Instance
    is_binding: bool  # it makes two ports one
    item: Key | None  # all that it carries
    route: Route = ()


class _Heading(Enum):
    OUT = auto()
    IN = auto()


class Ports:
    def __init__(self, survey: Survey) -> None:
        self._survey, self._parts = survey, set(survey.parts)
        self._onward: dict[Instance, list[Wire]] = defaultdict(list)
        self._back: dict[Instance, list[Wire]] = defaultdict(list)
        # Those that are fed by something that is no port, and that no send runs, with the event if it is just one.
        self.opened: dict[Instance, set[Key | None]] = defaultdict(set)
        self.items: set[Key | None] = set()  # that some wire is limited to
        self.suspects: dict[Instance, InputError] = {}  # ports, and parts with ports, that an unread connector may join
        self.hops: list[Hop] = []

    def wire(
        self, source: Instance, target: Instance, is_binding: bool = False, item: Key | None = None, route: Route = ()
    ) -> None:
        self.hops += route
        self.items.add(item)
        self._onward[source].append(Wire(target, is_binding, item, route))
        self._back[target].append(Wire(source, is_binding, item))

    def expose(self, port: Instance, name: Instance) -> None:
        """An enclosing part has the port as its own, as in `port p = inner.p`. Its connectors join `port` itself."""
        if port.part is not name.part and port.is_in(name.part):
            wires = (*self._onward.get(port, ()), *self._back.get(port, ()))
            if self._is_outside(name) or all(each.to.is_in(name.part) for each in wires):
                self.wire(name, port, is_binding=True)
                self.wire(port, name, is_binding=True)

    def wired_in(self, holder: Instance) -> list[Instance]:
        return [each for each in self._onward if each.is_in(holder)]

    def is_wired(self, port: Instance) -> bool:
        return port in self._onward or port in self._back

    def reached_from(self, port: Instance, carries: Carries) -> dict[Instance, Route]:
        """Out through the ports of enclosing parts, across one connection, then inwards."""
        return self._follow(self._onward, port, _Heading.OUT, carries)

    def wired_to(self, port: Instance) -> list[Instance]:
        """All that some event could reach from it."""
        return list(self._follow(self._onward, port, _Heading.OUT, lambda _: True, is_sure=False))

    def inside(self, port: Instance, carries: Carries) -> dict[Instance, Route]:
        """The port, and those that it hands on to what comes from outside its part."""
        return {port: (), **self._follow(self._onward, port, _Heading.IN, carries)}

    def _follow(
        self,
        wires: dict[Instance, list[Wire]],
        start: Instance,
        heading: _Heading,
        carries: Carries,
        is_sure: bool = True,
    ) -> dict[Instance, Route]:
        found: dict[Instance, Route] = {}
        pending, routes = [(start, heading)], {start: Route()}
        seen = set(pending)
        for here, going in pending:
            for above in here.lineage() if self.suspects and is_sure else ():
                if above in self.suspects:
                    raise self.suspects[above]
            for there, is_binding, item, hops in wires.get(here, ()):
                onward = _heading(here, there, going, is_binding, here.part is start.part)
                if not onward or there is start or not (item is None or carries(item)):
                    continue
                if routes.setdefault(there, route := routes[here] + hops) != route:
                    raise UnreadError(f"an event that reaches {there.label} with two different delays", there.span)
                if (there, onward) not in seen:
                    seen.add((there, onward))
                    pending.append((there, onward))
                    if there.part is not start.part or not is_binding or heading is _Heading.IN:
                        found[there] = route
        return found

    def is_terminal(self, port: Instance) -> bool:
        return not any(
            each.to.part is not port.part and each.to.part.is_in(port.part) for each in self._onward.get(port, ())
        )

    def is_open(self, port: Instance, carries: Carries) -> bool:
        """Whether what comes through it can be from the environment, or from something whose behaviour is not given."""
        if not self.is_wired(port) or self._is_outside(port):
            return True
        sources = self._follow(self._back, port, _Heading.OUT, carries)
        if any(key is None or carries(key) for each in (port, *sources) for key in self.opened.get(each, ())):
            return True
        return any(self._is_outside(each) or self._is_loose_end(each, port) for each in sources)

    def _is_outside(self, port: Instance) -> bool:
        is_boundary = port.part is self._survey.root and Modifier.PRIVATE not in port.modifiers
        return is_boundary or port.part not in self._parts or Modifier.REF in port.modifiers

    def _is_loose_end(self, port: Instance, receiver: Instance) -> bool:
        part = port.part
        others = [each.to for each in (*self._back.get(port, ()), *self._onward.get(port, ()))]
        if receiver.is_in(part):
            return all(each.part is not part and each.is_in(part) for each in others)
        is_passed_on = any(each.is_in(part) for each in others)
        return not is_passed_on and (not self._survey.has_behaviour(part) or bool(part.feature.missing))


def _heading(here: Instance, there: Instance, going: _Heading, is_binding: bool, is_at_start: bool) -> _Heading | None:
    """How an event goes on along a wire, if it does. A part that joins two of its own ports passes it on."""
    near, far = here.part, there.part
    if near is far:
        return _Heading.IN if is_at_start and going is _Heading.OUT and not is_binding else _Heading.OUT
    if far.is_in(near):
        return _Heading.IN if going is _Heading.IN or is_binding or is_at_start else None
    if going is _Heading.OUT:
        return _Heading.OUT if near.is_in(far) else _Heading.IN
    return _Heading.IN if is_binding else None


def items_of(port: Instance) -> list[Instance]:
    return [each for each in port.fields if each.kind is not Kind.PORT]
