"""What connections, flows, bindings and interfaces join."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from statecert.base.diagnostics import InputError
from statecert.elaborate.connectors import connectors_of_guests, ends_of, is_connector
from statecert.elaborate.instances import Instances
from statecert.elaborate.names import Names
from statecert.elaborate.nodes import Layer, Node
from statecert.elaborate.parts import Structure, is_reference_to_a_part, is_state
from statecert.elaborate.ports import direction_of, part_of, port_of
from statecert.elaborate.sharing import Sharing, has_plain_value
from statecert.syntax import tree


def _holders(structure: Structure) -> list[Node]:
    parts = set(structure.parts)
    states = [each for each in structure.machines if each not in parts]
    for state in states:
        states += [each for each in state.features if is_state(each) and not each.is_recursive]
    return [*structure.parts, *states]


class Wiring:
    def __init__(self, names: Names, structure: Structure, elsewhere: Iterable[Node] = ()) -> None:
        self._names = names
        self.instances = Instances(names, structure)
        self.sharing = Sharing(names, self.instances)
        self._wires: dict[Node, list[Node]] = defaultdict(list)  # where what leaves a port arrives
        self._bound: set[tuple[Node, Node]] = set()  # the wires that make two ports one
        self.broken: list[tuple[tree.Reference, Layer]] = []  # ends that name nothing
        # Such ends of bindings and flows, each with what the other end names.
        self.loose: list[tuple[tree.Reference, Layer, list[Node]]] = []
        self.unjoined: list[tuple[Node, Node]] = []  # attributes that are connected, though no value passes
        holders = _holders(structure)
        for connector in (each for holder in holders for each in holder.features if is_connector(each)):
            self._add(connector)
        own = {layer.element for holder in holders for layer in holder.layers}
        around = (each for above in structure.root.lineage() if above.kind == "part" for each in above.features)
        inherited = [each for each in around if is_connector(each) and each.parent is not structure.root]
        written = (each for each in elsewhere if own.isdisjoint(above.element for above in each.lineage()))
        for connector in dict.fromkeys((*written, *inherited)):
            if self._bears_on(structure.root, connector):
                self._add(connector, is_checked=connector.own.around.element.kind == "package")
        for connector in connectors_of_guests(holders, structure, self.instances):
            try:
                self._add(connector, is_checked=False)
            except InputError:  # an ambiguous name
                if self._bears_on(structure.root, connector):
                    raise
        self.instances.unresolved.clear()  # only what behaviour names matters

    def _bears_on(self, root: Node, connector: Node) -> bool:
        """One outside the system counts if it sets a value in it, refers to it, or joins only what is in it."""
        ends: list[Node] = []
        for end in ends_of(connector):
            with suppress(InputError):  # an ambiguous name is reported if the other ends make the connector count
                ends += self.instances.named(*end)
        inside = [each for each in ends if root in each.lineage()]
        # An input stays one if what feeds it can change, which covers whatever that does.
        is_fixed = any(has_plain_value(each) and each.name not in self._names.ever_assigned for each in ends)
        sets_a_value = connector.kind in ("binding", "flow") and any(each.valued or is_fixed for each in inside)
        is_watched = connector.kind == "binding" and any(
            is_reference_to_a_part(each) and each not in inside for each in ends
        )
        return sets_a_value or (is_watched and bool(inside)) or len(inside) == len(ends) >= 2

    def _add(self, connector: Node, is_checked: bool = True) -> None:
        """If it is checked, a send is refused while one of its ends names nothing."""
        written = ends_of(connector)
        ends = [self.instances.named(*end) for end in written]
        lost = [end for end, found in zip(written, ends, strict=True) if not found]
        self.broken += lost if is_checked else []
        if connector.kind in ("binding", "flow") and connector.parent and not is_connector(connector.parent):
            self.loose += [(*end, [each for found in ends for each in found]) for end in lost]
        for position, sources in enumerate(ends):
            for targets in ends[position + 1 :]:
                for source, target in ((source, target) for source in sources for target in targets):
                    self._join(connector.element.kind, source, target)
                if connector.element.kind == "binding":
                    self._bind_reference(sources, targets)
        for end, found in zip(connector.with_role("end"), ends, strict=False):
            end.bound = found[0] if found else None
        for inner in filter(is_connector, connector.features):
            self._add(inner, is_checked=False)  # their ends are named by the connection's own, which has been checked

    def _bind_reference(self, one: list[Node], other: list[Node]) -> None:
        for references, parts in ((one, other), (other, one)):
            if references and all("ref" in each.modifiers or each.direction for each in references):
                for reference in references if parts and parts[0].kind == "part" else ():
                    self.instances.bind(reference, parts)
                return

    def _join(self, kind: str, source: Node, target: Node) -> None:
        if source.kind == "port" and target.kind == "port":
            self._bound |= {(source, target), (target, source)} if kind == "binding" else set()
            self._wire(source, target)
            if kind != "flow":
                self._wire(target, source)
            return
        if kind == "flow":
            self.sharing.feed(source, target)
        elif kind != "binding":
            self.unjoined.append((source, target))
        else:
            self.sharing.equate(source, target)
        ports = port_of(source), port_of(target)
        if ports[0] and ports[1]:
            self._wires[ports[0]].append(ports[1])
            self._wires[ports[1]] += [ports[0]] if kind != "flow" else []

    def _wire(self, source: Node, target: Node) -> None:
        self._wires[source].append(target)
        for feature in source.features:
            for twin in target.members.get(feature.name or "", [])[:1]:
                if feature.kind == "port" and feature.depth < source.depth + 4 and not feature.element.is_definition:
                    if not feature.is_recursive:
                        self._wire(feature, twin)
                elif self._carries(feature, twin):
                    self.sharing.feed(feature, twin)
                elif feature.direction == twin.direction == "inout":
                    self.sharing.equate(feature, twin)
                else:
                    self.unjoined.append((feature, twin))

    @staticmethod
    def _carries(source: Node, target: Node) -> bool:
        sender, receiver = part_of(source), part_of(target)
        leaves = "in" if sender in receiver.lineage() else "out"
        arrives = "out" if receiver in sender.lineage() else "in"
        return sender is not receiver and (direction_of(source), direction_of(target)) == (leaves, arrives)

    def reached_from(self, port: Node) -> list[Node]:
        """Outwards through the ports of enclosing parts, across at most once, then inwards.

        A part that joins two of its own ports passes the event on, as if it sent it.
        """
        found: dict[Node, bool] = {}  # false for what is only another name of the port

        def go_on(here: Node, may_rise: bool) -> None:
            for there in self._wires[here]:
                rises = part_of(there) is not part_of(here) and part_of(there) in part_of(here).lineage()
                sinks = part_of(there) is not part_of(here) and part_of(here) in part_of(there).lineage()
                is_own = part_of(there) is part_of(here)
                passes = is_own and (part_of(here) is not part_of(port) or (here, there) in self._bound)
                allowed = (not may_rise or here is port) if sinks else may_rise
                if (allowed or passes) and there is not port and there not in found:
                    found[there] = not passes or found.get(here, False)
                    go_on(there, rises or passes)

        go_on(port, True)
        return [each for each, is_another in found.items() if is_another]

    def inside(self, port: Node) -> Iterator[Node]:
        """The port, and the ports of nested parts that it hands on to."""
        yield port
        for inner in self._wires[port]:
            if part_of(inner) is not part_of(port) and part_of(port) in part_of(inner).lineage():
                yield from self.inside(inner)

    def is_terminal(self, port: Node) -> bool:
        return len(list(self.inside(port))) == 1
