"""What the world outside does to a system: its external events and rendezvous, and the size of its queues."""

from collections.abc import Iterator, Mapping

from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.base.source import Span
from statecert.elaborate.events import EventType
from statecert.elaborate.machines import Readers
from statecert.elaborate.nodes import Node
from statecert.model.chart import Signal
from statecert.syntax import tree
from statecert.syntax.directives import Directive, items
from statecert.syntax.formula import parse_formula
from statecert.syntax.tree import Element

MAX_QUEUE = 64


def _path(span: Span) -> tree.Name:
    written = parse_formula(span)
    if not isinstance(written, tree.Name):
        raise error(Code.E_DIRECTIVE, "expected a name", span)
    return written


class Environment:
    def __init__(self, readers: Readers, holders: list[Node], specializations: Mapping[Element, list[Node]]) -> None:
        self._context, self._events, self._routing = readers.context, readers.events, readers.routing
        self._specializations = specializations
        self._forced: dict[Node, list[EventType]] = {machine: [] for machine in self._context.structure.machines}
        self.meetings: list[tuple[EventType, list[Node]]] = []
        self.capacity: dict[Node, int] = {}
        for holder in holders:  # outer ones first, so that an inner capacity wins
            for directive in self._context.annotations.within(holder, "external", "sync", "queue"):
                with self._context.problems.collecting():
                    self._read(directive, holder)

    def _read(self, directive: Directive, holder: Node) -> None:
        machines = self._context.structure.machines_at(holder)
        if directive.word == "queue":
            (number,) = directive.match(r"=?\s*0*([1-9]\d{0,8})", "N, with N at least 1")
            if number and int(number.text) > MAX_QUEUE:
                raise error(Code.E_LIMIT, f"a queue can hold at most {MAX_QUEUE} events", number)
            self.capacity |= dict.fromkeys(machines, int(number.text if number else 0))
            return
        expected = "Event, Event [between part, part]" if directive.word == "sync" else "Event, Event"
        listed, between = directive.match(r"(.+?)(?:\s+\[?between\s+(.+?)\]?)?", expected)
        if listed is None or not items(listed) or (between and directive.word != "sync"):
            raise directive.malformed(expected)
        if between:
            members = set(self._members(between, holder, machines))
            machines = [each for each in machines if each in members]
        for item in items(listed):
            event = self._event(item, holder, machines)
            if directive.word == "external":
                for machine in machines:
                    self._forced[machine].append(event)
            else:
                self._add_meeting(event, machines, item)

    def _members(self, between: Span, holder: Node, machines: list[Node]) -> list[Node]:
        found = []
        for item in items(between):
            parts = _path(item).parts
            named = [each for each in machines if any(above.names[-len(parts) :] == parts for above in each.lineage())]
            named = named or [
                each for each in machines if any(above.label.startswith(f"{parts[-1]}[") for above in each.lineage())
            ]
            instances = set(self._context.find_all(_path(item), holder.own))  # with the subsets of a multiplicity
            named += [each for each in machines if not instances.isdisjoint(each.lineage())]
            if not named:
                raise self._context.names.unknown(_path(item), holder.own, "a part that holds a machine")
            found += named
        return found

    def _event(self, item: Span, holder: Node, machines: list[Node]) -> EventType:
        name = _path(item)
        accepted = dict.fromkeys(event for machine in machines for event, _ in self._routing.accepted.get(machine, ()))
        found = [event for event in accepted if event.names[-len(name.parts) :] == name.parts]
        if len(found) > 1:
            raise error(Code.E_AMBIGUOUS_NAME, f"'{item.text}' could be {found[0].path} or {found[1].path}", item)
        if not found and (declared := self._events.find(name, holder.own)):
            found = [self._events.declared(declared)]
        if not found:
            raise self._context.names.unknown(name, holder.own, "an event", (event.names[-1] for event in accepted))
        if not any(found[0].is_a(each) for each in accepted):
            raise error(Code.E_DIRECTIVE, f"no machine here accepts {item.text}", item)
        return found[0]

    def _add_meeting(self, event: EventType, machines: list[Node], span: Span) -> None:
        if len(machines) < 2:
            raise error(
                Code.E_DIRECTIVE, "a rendezvous needs two machines or more", span, "write @fsm:sync in their part"
            )
        for machine in machines:
            if self._routing.is_sent(machine, event, None):
                raise error(Code.E_DIRECTIVE, f"{span.text} is sent to {machine.path}, so it is not external", span)
            if any(port and event.is_a(wanted) for wanted, port in self._routing.accepted.get(machine, ())):
                raise error(Code.E_UNSUPPORTED, "a rendezvous on an event accepted with 'via' is not supported", span)
        self.meetings += [(each, machines) for each in self._kinds_of(event)]

    def _kinds_of(self, event: EventType) -> Iterator[EventType]:
        key = event.keys[0]
        special = [] if isinstance(key, str) else self._specializations.get(key, [])
        kinds = [
            event,
            *map(self._events.declared, special),
            *self._events.kinds[key],
        ]
        concrete = [each for each in kinds if "abstract" not in each.value.modifiers]
        yield from dict.fromkeys(concrete or kinds)

    def external(self, machine: Node) -> tuple[Signal, ...]:
        found: dict[Signal, None] = {}
        shared = [event for event, members in self.meetings if machine in members]
        for wanted, port in self._routing.accepted.get(machine, ()):
            kinds = [] if self._routing.is_sent(machine, wanted, port) else list(self._kinds_of(wanted))
            kinds += [kind for each in self._forced[machine] for kind in self._kinds_of(each) if kind.is_a(wanted)]
            found |= {Signal(each.path, port.path if port else None): None for each in kinds if each not in shared}
            self._check_kinds_left_out(machine, wanted, kinds)
        return tuple(found)

    def may_deliver(self, machine: Node, event: EventType, port: Node | None) -> bool | None:
        """Whether an event that would come through this port is external to the machine. None if it is not accepted."""
        accepted = self._routing.accepted.get(machine, ())
        waiting = [(wanted, via) for wanted, via in accepted if event.is_a(wanted) and via in (None, port)]
        is_forced = any(map(event.is_a, self._forced[machine]))
        return (is_forced or not any(self._routing.is_sent(machine, *each) for each in waiting)) if waiting else None

    def _check_kinds_left_out(self, machine: Node, wanted: EventType, external: list[EventType]) -> None:
        """Once the system sends one kind of an event, the environment sends none, which a proof would rest on."""
        key = wanted.keys[0]
        if isinstance(key, str) or not (special := self._specializations.get(key)):
            return
        sent = (event for arrivals in self._routing.sent.values() for event, _ in arrivals)
        accepted = (event for event, _ in self._routing.accepted[machine])
        covered = {each for event in (*sent, *external, *accepted) for each in event.keys}
        for kind in (each for each in special if each.element not in covered and "abstract" not in each.modifiers):
            message = f"{kind.label} never arrives: nothing sends it, and the system sends {wanted.names[-1]} itself"
            hint = f"if the environment can send it, write //@fsm:external {kind.label}"
            self._context.problems.add(Diagnostic(Code.W_NO_EFFECT, message, kind.span, help=hint))
