"""Which parts of one system a name stands for: through references, lists and multiplicities."""

from collections import defaultdict
from collections.abc import Iterable

from statecert.elaborate.names import Names
from statecert.elaborate.nodes import Layer, Node
from statecert.elaborate.parts import Structure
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
        return [each for feature in features if feature for each in self._instances_of(self._names.follow(feature))]

    def _instances_of(self, node: Node) -> list[Node]:
        if node in self._structure.copies:
            return self._structure.copies[node]
        if node in self._exhibited:
            return self._exhibited[node]
        if node.kind not in ("part", "port") or node.element.is_definition or node is self._structure.root:
            return [node]
        if node.parent and node.parent.kind == "package" and len(self._uses.get(node.element, ())) == 1:
            return self._uses[node.element]  # `part q :> p` is the only `p` here
        layer = node.valued
        if layer is None or layer.element.value is None or node.direction == "out" or is_variant(node):
            return [node]
        value = layer.element.value
        items = value.items if isinstance(value, tree.Sequence) else [value]
        found = [self.named(item, layer.scope_of_value()) for item in items]
        if not all(found):
            self.unresolved[layer] = None
        return [each for group in found for each in group if each.kind == node.kind] or [node]
