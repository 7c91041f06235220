"""The parts of a system and the machines they hold."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.source import Span
from statecert.elaborate.names import Names
from statecert.elaborate.nodes import Layer, Node
from statecert.elaborate.problems import unsupported
from statecert.elaborate.references import counterpart, is_variant
from statecert.syntax import tree
from statecert.syntax.tree import Element

MAX_INSTANCES = 20_000
_CONTAINERS = frozenset({"part", "item", "occurrence", "port", "connection", "interface"})
_REFERRING = frozenset({"ref", "in", "inout", "subject", "actor", "stakeholder"})
NOT_COMPOSITE = _REFERRING | {"out", "end", "return", "variant"}
PORTIONS = frozenset({"snapshot", "timeslice"})


def is_state(node: Node) -> bool:
    is_reference = node.modifiers & NOT_COMPOSITE and "exhibit" not in node.modifiers
    return not node.element.is_definition and not is_reference and node.kind == "state"


def is_reference_to_a_part(node: Node) -> bool:
    """It stands for a part that is declared elsewhere."""
    return node.kind == "part" and bool(node.modifiers & _REFERRING) and not node.is_system


def has_behaviour(state: Node) -> bool:
    return any(
        is_state(each) or each.element.kind in ("transition", "defer") or each.modifiers & {"entry", "do"}
        for each in state.features
    )


def has_loose_transitions(part: Node) -> bool:
    """Some people write states, and the transitions between them, straight into a part."""
    return any(each.element.kind == "transition" for each in part.features) and any(map(is_state, part.features))


def check_variants_agree(feature: Node) -> None:
    """Through a variation with no variant picked, a value would be read that only some variants have."""
    if feature.valued is None:
        return
    way = [feature]
    while (owner := way[-1].parent) and not owner.is_system and owner.kind != "package":
        for variant in owner.with_role("variant") if "variant" not in owner.modifiers and not is_variant(owner) else ():
            twin = counterpart(variant, way)
            if twin and twin.valued and twin.valued.element is not feature.valued.element:
                hint = f"pick one, as in ':>> {owner.label} = {owner.label}::{variant.label};'"
                raise unsupported(f"reading {feature.label}, in which the variants differ,", owner.span, hint)
        way.append(owner)


def _is_open_collection(part: Node) -> bool:
    """As in `part accounts : Account[*];`. With nothing else around, the definition is verified on its own."""
    multiplicity = part.element.multiplicity
    return multiplicity is not None and isinstance(multiplicity[1], tree.Unbounded) and not part.element.body


def _too_many(span: Span) -> InputError:
    return error(Code.E_LIMIT, f"the system has more than {MAX_INSTANCES} parts and ports", span)


@dataclass(eq=False, repr=False)
class Structure:
    """The parts and the machines of one system, in the order of declaration."""

    root: Node
    parts: list[Node] = field(default_factory=list)
    machines: list[Node] = field(default_factory=list)
    copies: dict[Node, list[Node]] = field(default_factory=dict)  # the instances of each part with a multiplicity

    @cached_property
    def position(self) -> dict[Node, int]:
        return {machine: number for number, machine in enumerate(self.machines)}

    @cached_property
    def _below(self) -> dict[Node, list[Node]]:
        found: dict[Node, list[Node]] = defaultdict(list)
        for machine in self.machines:
            for above in machine.lineage():
                found[above].append(machine)
        return found

    def machines_at(self, holder: Node) -> list[Node]:
        """Those that a part holds, or the one that a state belongs to."""
        return self._below.get(holder) or [each for each in holder.lineage() if each in self.position]

    def owner(self, machine: Node) -> Node:
        return machine if machine is self.root or machine.kind != "state" or not machine.parent else machine.parent


class Parts:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._covered: dict[Node, set[Element]] = {}
        self._sizes: dict[tuple[Element, ...], int] = {}
        self._holds: dict[tuple[Element, ...], bool] = {}

    def nested(self, part: Node) -> list[Node]:
        return [
            each
            for each in part.features
            if not each.element.is_definition
            and not each.modifiers & (NOT_COMPOSITE | PORTIONS)
            and each.element.kind in _CONTAINERS | {"reference"}
            and not ((each.valued and not is_variant(each)) or each.element.references)
            and each.kind in _CONTAINERS
        ]

    def holds_machines(self, part: Node) -> bool:
        key = part.makeup
        if key not in self._holds:
            self._holds[key] = False  # a part that contains its own kind adds nothing new
            self._holds[key] = (
                any(is_state(each) and has_behaviour(each) for each in part.features)
                or has_loose_transitions(part)
                or any(self.holds_machines(each) for each in self.nested(part) if not _is_open_collection(each))
            )
        return self._holds[key]

    def covered(self, root: Node) -> set[Element]:
        """The declarations that a system is made of."""
        if root in self._covered:
            return self._covered[root]
        found: set[Element] = set()
        seen: set[tuple[Element, ...]] = set()
        pending = [root]
        while pending:
            node = pending.pop()
            key = node.makeup
            if key not in seen:
                seen.add(key)
                found.update(key)
                pending += [*filter(is_state, node.features), *self.nested(node)]
        self._covered[root] = found
        return found

    def structure(self, root: Node, count: Callable[[tree.Expression, Layer], int | None]) -> Structure:
        structure = Structure(root)
        if root.kind == "state":
            structure.machines.append(root)
        elif self._least_size(root) > MAX_INSTANCES:
            raise _too_many(root.span)
        else:
            self._add(root, structure, count)
        return structure

    def _least_size(self, part: Node) -> int:
        """Counted by definition, so that parts which double at every level are refused before they are made."""
        key = part.makeup
        if key not in self._sizes:
            self._sizes[key] = 0
            single = (each for each in self.nested(part) if not each.element.multiplicity)
            self._sizes[key] = 1 + sum(map(self._least_size, single))
        return self._sizes[key]

    def _add(self, part: Node, into: Structure, count: Callable[[tree.Expression, Layer], int | None]) -> None:
        into.parts.append(part)
        if len(into.parts) > MAX_INSTANCES:
            raise _too_many(into.root.span)
        nested = dict.fromkeys(self.nested(part))
        machines = {part} if has_loose_transitions(part) else set(self._machines(part, into.root))
        into.machines += [part] if part in machines else []
        for feature in part.features:
            if feature in machines:
                into.machines.append(feature)
            elif feature in nested and not self._is_endless(feature):
                self._check_is_no_variation(feature)
                into.copies[feature] = self._instances(feature, nested, count)
                for instance in into.copies[feature]:
                    self._add(instance, into, count)

    def _check_is_no_variation(self, part: Node) -> None:
        if not is_variant(part) and any(map(self.holds_machines, part.with_role("variant"))):
            hint = f"pick one, as in 'part :>> {part.label} = {part.label}::variant;', or verify one with --top"
            raise unsupported("a variation whose variants hold state machines", part.span, hint)

    def _is_endless(self, part: Node) -> bool:
        if not part.is_recursive:
            return False
        if self.holds_machines(part):
            raise error(Code.E_LIMIT, f"{part.label} contains itself, so the system has no end", part.span)
        return True

    def _machines(self, part: Node, root: Node) -> list[Node]:
        """`exhibit s` and the `s` that it names are one machine."""
        machines = [each for each in part.features if is_state(each) and (has_behaviour(each) or each.missing)]
        for machine in list(machines):
            layer = machine.own
            target = (
                layer.outer
                and layer.element.references
                and self._names.find(layer.element.references, layer.outer, layer.element)
            )
            if target and target in machines:
                machines.remove(target)
            elif target and root in target.lineage():
                if layer.element.body:
                    raise unsupported("adding to a state that another part exhibits", machine.span)
                machines.remove(machine)
        return machines

    def _is_told_apart(self, part: Node) -> bool:
        return part.name in self._names.ever_indexed or not self._names.ever_assigned.isdisjoint(part.members)

    def _instances(
        self, part: Node, siblings: Iterable[Node], count: Callable[[tree.Expression, Layer], int | None]
    ) -> list[Node]:
        layer = next((each for each in part.declarations if each.element.multiplicity), None)
        if layer is None or layer.element.multiplicity is None:
            return [part]
        low, high = layer.element.multiplicity
        is_fixed = low is None and isinstance(high, tree.Literal) and part.kind == "part"
        if not self.holds_machines(part) and not (is_fixed and self._is_told_apart(part)):
            return [part]  # the instances cannot come to differ by anything that the system does
        number = None if isinstance(high, tree.Unbounded) else count(high, layer)
        subsets = [
            sibling
            for sibling in siblings
            if sibling.element.specializes and sibling is not part
            if any(each.element is part.element for each in sibling.layers)
        ]
        named = sum(
            len(self._instances(each, [other for other in subsets if other is not each], count)) for each in subsets
        )
        if number is None or (low is not None and count(low, layer) != number):
            stated = part.declarations[: part.declarations.index(layer) + 1]
            if named or any("abstract" in each.element.modifiers for each in stated):
                return []
            raise unsupported(f"a number of {part.label} that is not fixed", high.span, "give the number, as in [4]")
        if number < 0:
            raise error(Code.E_TYPE, "a multiplicity cannot be negative", high.span)
        if number > MAX_INSTANCES:
            raise _too_many(high.span)
        if number == 1 and not named:
            return [part]
        return [part.copy(f"{part.label}[{position}]") for position in range(1, number - named + 1)]
