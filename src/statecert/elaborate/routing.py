"""Which machines a `send` reaches, and so which events are left to the environment."""

from collections import defaultdict

from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.elaborate.context import Context
from statecert.elaborate.events import EventType
from statecert.elaborate.nodes import Layer, Node
from statecert.elaborate.parts import is_reference_to_a_part
from statecert.elaborate.ports import part_of, port_of
from statecert.elaborate.problems import unsupported
from statecert.elaborate.references import is_context_word
from statecert.syntax import tree

Arrival = tuple[EventType, Node | None]  # an event, and the port it comes through


class Routing:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.accepted: dict[Node, list[Arrival]] = defaultdict(list)  # by machine
        self.sent: dict[Node, list[Arrival]] = defaultdict(list)
        self.sender = context.structure.root  # the machine whose actions are being read
        self._listeners: dict[Node | None, list[Node]] = defaultdict(list)  # by port
        self._nested = {each for each in context.structure.parts[1:] if each.kind == "part"}
        self._owned: dict[Node, list[Node]] = defaultdict(list)
        for machine in context.structure.machines:
            self._owned[context.structure.owner(machine)].append(machine)

    def accept(self, machine: Node, event: EventType, port: Node | None) -> None:
        self.accepted[machine].append((event, port))
        self._listeners[port].append(machine)

    def port(self, via: tree.Expression | None, scope: Layer) -> Node | None:
        if via is None:
            return None
        found = self._context.require(via, scope, "a port")
        return None if found.kind in ("part", "state", "action", "transition") else found

    def receivers(self, event: EventType, send: tree.Send, scope: Layer) -> list[tuple[Node, Node | None]]:
        """Of a send that a machine runs. Its event is no longer external to them."""
        context = self._context
        if send.to and not send.via and self._is_read_from_payload(send.to, scope):
            if any(self._interested([machine], event, False) for machine in context.structure.machines):
                raise unsupported("a receiver that comes with a payload", send.to.span)
            return []  # whoever it is, no machine of the system would react
        found = self.reached(event, send, scope, context.structure.owner(self.sender))
        for machine, port in found:
            self.sent[machine].append((event, port))
        if self._ends_inside(send, scope, bool(found)):
            self._check_arrival(event, [machine for machine, _ in found], scope)
        return found

    def _ends_inside(self, send: tree.Send, scope: Layer, is_received: bool) -> bool:
        """Whether it is not meant for the world outside. One that a machine gets through a port is in order."""
        structure, wiring = self._context.structure, self._context.wiring
        if via := self.port(send.via, scope):
            ends = [*map(part_of, wiring.reached_from(via)), *(b for a, b in wiring.unjoined if a is via)]
            ends += [a for a, b in wiring.unjoined if b is via]
            return not (is_received or send.to) and bool(ends) and self._nested.issuperset(ends)
        named = self._addressed(send.to, scope, structure.owner(self.sender)) if send.to else []
        return is_received or self._nested.issuperset(named)

    def reached(self, event: EventType, send: tree.Send, scope: Layer, own: Node) -> list[tuple[Node, Node | None]]:
        """The machines, each with its port, that a send of the part `own` comes to."""
        named = self._addressed(send.to, scope, own) if send.to else []
        found: list[tuple[Node, Node | None]] = []
        if via := self.port(send.via, scope):
            found = self._through(event, self._beyond(via))
            found = [each for each in found if not named or any(to in (*each[0].lineage(), each[1]) for to in named)]
        for receiver in [] if via else named:
            if receiver.kind != "port":
                found += [(machine, None) for machine in self._machines_of(receiver, event, send.to)]
            elif part_of(receiver) is own or part_of(receiver) in own.lineage():
                found += self._through(event, self._beyond(receiver))
            else:
                found += self._through(event, list(self._context.wiring.inside(receiver)))
        return found

    def _check_arrival(self, event: EventType, reached: list[Node], scope: Layer) -> None:
        """The machine that waits for it would get it from the environment, at any time."""
        if self._interested(reached, event, False):
            return
        for other in self._interested(list(self.accepted), event, False)[:1]:
            name = self._context.structure.owner(other).label
            message = f"{name} accepts {event.names[-1]}, and this send does not reach it"
            hint = "say where it goes with 'to' or 'via'"
            self._context.problems.add(Diagnostic(Code.W_NO_EFFECT, message, scope.element.span, help=hint))

    def _is_read_from_payload(self, to: tree.Expression, scope: Layer) -> bool:
        found = [] if is_context_word(to) else self._context.find_all(to, scope)
        return any(above.kind == "transition" for each in found for above in each.lineage())

    def _addressed(self, to: tree.Expression, scope: Layer, own: Node) -> list[Node]:
        if isinstance(to, tree.Sequence):
            return [each for item in to.items for each in self._addressed(item, scope, own)]
        if is_context_word(to):
            return [own]
        if not isinstance(to, tree.Reference | tree.Index):
            raise unsupported("a receiver that is computed", to.span)
        found = self._context.find_all(to, scope)
        if not found:
            raise self._context.names.unknown(to, scope, "a part or a port")
        return found

    def _beyond(self, port: Node) -> list[Node]:
        whole = port_of(port)
        if whole and whole is not port and self._context.wiring.reached_from(whole):
            hint = f"write 'via {whole.label}'"
            raise unsupported(f"sending through {port.label}, a feature of a port,", port.span, hint)
        for reference, scope in self._context.wiring.broken:
            raise self._context.names.unknown(reference, scope, "a port, as a send may travel this way")
        return self._context.wiring.reached_from(port)

    def _through(self, event: EventType, ports: list[Node]) -> list[tuple[Node, Node | None]]:
        """A machine gets one copy, through the port that it listens on if there is one."""
        found: dict[Node, Node | None] = {}
        for machine in dict.fromkeys(each for port in ports for each in self._listeners.get(port, ())):
            arrivals = self.accepted[machine]
            listened = next((port for wanted, port in arrivals if port in ports and event.is_a(wanted)), None)
            found |= {machine: listened} if listened else {}
        for port in ports:
            owned = self._owned.get(part_of(port), [])
            if not any(machine in found for machine in owned):
                found |= dict.fromkeys(self._interested(owned, event, self._context.wiring.is_terminal(port)), port)
        return sorted(found.items(), key=lambda item: self._context.structure.position[item[0]])

    def _machines_of(self, receiver: Node, event: EventType, written: tree.Expression | None) -> list[Node]:
        machines = self._context.structure.position
        if receiver in machines and receiver.kind == "state":
            return [receiver]
        if written and receiver.kind == "state" and any(above in machines for above in receiver.lineage()):
            raise unsupported("sending to a substate", written.span, "if it is the target, write 'then' for 'to'")
        if written and receiver.element.is_definition and receiver not in self._owned:
            raise error(Code.E_TYPE, f"{receiver.label} is a definition; send to a usage of it", written.span)
        if written and (whole := self._whole_of(receiver, event)):
            hint = f"give {receiver.label} a value, as in '= {whole.label}' or '= {whole.label}#(1)'"
            raise unsupported(f"a receiver that may be any of {whole.label}", written.span, hint)
        return self._interested(self._owned.get(receiver, []), event, True)

    def _whole_of(self, receiver: Node, event: EventType) -> Node | None:
        """With `ref part some :> wheels` the event goes to a wheel, and nothing says to which."""
        for layer in receiver.declarations if is_reference_to_a_part(receiver) else ():
            for general in layer.element.specializes:
                whole = self._context.names.find_quietly(general, layer.around, layer.element)
                parts = (
                    self._context.wiring.instances.denoted([whole]) if whole in self._context.structure.copies else []
                )
                if any(self._interested(self._owned.get(each, []), event, False) for each in parts):
                    return whole
        return None

    def _interested(self, machines: list[Node], event: EventType, must_land: bool) -> list[Node]:
        """Of the machines of one part, those that accept the event. If none does, the first discards it."""
        accepting = [each for each in machines if any(event.is_a(wanted) for wanted, _ in self.accepted.get(each, ()))]
        return accepting or (machines[:1] if must_land else [])

    def is_sent(self, machine: Node, wanted: EventType, port: Node | None) -> bool:
        return any(event.is_a(wanted) and port in (None, arrival) for event, arrival in self.sent.get(machine, ()))
