"""Which parts of one system a name stands for: through references, lists and multiplicities."""

from collections import defaultdict
from collections.abc import Iterable

from statecert.elaborate.names import Names
from statecert.elaborate.nodes import Layer, Node
from statecert.elaborate.parts import Structure, is_reference_to_a_part
from statecert.elaborate.references import behaviour_behind, is_variant
from statecert.syntax import tree


class Instances:
    def __init__(self, names: Names, structure: Structure) -> None:
        self._names, self._structure = names, structure
        self.unresolved: dict[Layer, None] = {}  # the declarations of parts in use whose value names no part
        self._uses: dict[tree.Element, list[Node]] = defaultdict(list)
        for part in structure.parts:
            for layer in part.layers[1:]:
                self._uses[layer.element].append(part)
        self._lists: dict[Node, list[Node]] = {}  # the references that are bound to several parts
        self._exhibited: dict[Node, list[Node]] = defaultdict(list)
        for machine in structure.machines:
            if (state := behaviour_behind(machine)) and state not in structure.position:
                self._exhibited[state].append(machine)

    def named(self, reference: tree.Expression, scope: Layer) -> list[Node]:
        if isinstance(reference, tree.Index) and isinstance(reference.position, tree.Literal):
            position = reference.position.value
            return self.named(reference.base, scope)[position - 1 : position] if isinstance(position, int) else []
        if isinstance(reference, tree.Member):
            found = [self._names.member(base, reference.name) for base in self.named(reference.base, scope)]
        else:
            found = [self._names.find(reference, scope)]
        return self.denoted(found)

    def denoted(self, features: Iterable[Node | None]) -> list[Node]:
        return [each for feature in features if feature for each in self._denoted_by(feature)]

    def _denoted_by(self, feature: Node) -> list[Node]:
        if feature.bound in self._structure.copies and feature.bound and "subject" in feature.modifiers:
            return [feature.bound]  # each subset is a subject in its turn
        return self._instances_of(self._names.follow(feature))

    def bind(self, reference: Node, parts: list[Node]) -> None:
        """Makes an unbound reference another name for the parts."""
        if len(parts) == 1:
            reference.bound = parts[0]
        else:
            self._lists[reference] = parts

    def _subsets_of(self, part: Node) -> list[Node]:
        """With `part front :> wheels`, `wheels` includes `front`."""
        if part.parent is None or not any(layer.element.multiplicity for layer in part.declarations):
            return []
        uses = self._uses.get(part.element, ())
        found = [each for each in uses if each.element is not part.element and part.parent in each.lineage()]
        if self._structure.copies.get(part) != [part]:
            return found
        # One instance stands for all, but for those that can differ from it.
        is_assigned = not self._names.ever_assigned.isdisjoint(part.members)
        known = {layer.element for layer in part.layers}
        return [
            each
            for each in found
            if is_assigned or any(layer.element.body and layer.element not in known for layer in each.layers)
        ]

    def _instances_of(self, node: Node) -> list[Node]:
        if node in self._structure.copies:
            return [*self._structure.copies[node], *self._subsets_of(node)]
        if node in self._lists:
            return self._lists[node]
        if node in self._exhibited:
            return self._exhibited[node]
        if node.kind not in ("part", "port") or node.element.is_definition or node is self._structure.root:
            return [node]
        if node.parent and node.parent.kind == "package" and len(self._uses.get(node.element, ())) == 1:
            return self._uses[node.element]  # `part q :> p` is the only `p` here
        layer = node.valued
        if layer is None and is_reference_to_a_part(node) and (subsets := self._subsets_of(node)):
            return subsets
        if layer is None or layer.element.value is None or node.direction == "out" or is_variant(node):
            return [node]
        value = layer.element.value
        items = value.items if isinstance(value, tree.Sequence) else [value]
        found = [self.named(item, layer.scope_of_value()) for item in items]
        if not all(found):
            self.unresolved[layer] = None
        return [each for group in found for each in group if each.kind == node.kind] or [node]
