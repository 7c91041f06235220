"""Features that stand for something declared elsewhere: a part, a behaviour, or a variant."""

from collections.abc import Iterator

from statecert.elaborate.nodes import VALUE_KINDS, Layer, Node, last_name
from statecert.syntax import tree

CONTEXT_WORDS = ("self", "this", "that")
_REFERRING = frozenset({"reference", "part", "port", "item", "attribute"})


def is_context_word(expression: tree.Expression) -> bool:
    return isinstance(expression, tree.Name) and len(expression.parts) == 1 and expression.parts[0] in CONTEXT_WORDS


def stands_for(node: Node) -> Node | None:
    """The feature that this one is just another name for: a bound parameter, a reference or a subject."""
    if node.bound:
        return node.bound
    for layer in node.declarations:
        element = layer.element
        if layer.outer is None:
            continue
        if target := element.value or (element.references if element.kind in _REFERRING else None):
            found = node.resolver.find(target, layer.outer, skip=element) or _enclosing(node, target)
            is_copy = element.value and (
                (element.value_operator == ":=" and node.kind != "part")
                or (element.kind == "attribute" and not node.direction)
            )
            return found if found and not is_copy and _is_structure(found) and not is_variant(node) else None
        if element.specializes and ("ref" in node.modifiers or node.direction):
            found = node.resolver.find(element.specializes[0], layer.outer, skip=element)
            if found and _is_one_part(found):
                return found
    if "subject" in node.modifiers and node.parent:
        outer = (subject for above in node.parent.lineage() for subject in above.with_role("subject"))
        return next((subject for subject in outer if subject is not node), None)
    return None


def _is_structure(node: Node) -> bool:
    if any(layer.element.kind == "enum" for layer in node.layers):
        return False
    if node.kind in ("attribute", "reference"):
        return any(each.element.kind in VALUE_KINDS for each in node.features)
    return node.kind in ("part", "port", "item", "state", "occurrence")


def _is_one_part(node: Node) -> bool:
    """A reference that subsets it can only be that part."""
    is_member = node.parent is not None and node.parent.kind != "package" and not node.element.is_definition
    return is_member and node.kind == "part" and not any(layer.element.multiplicity for layer in node.declarations)


def is_variant(node: Node) -> bool:
    """Whether its value picks a variant, which it then is."""
    return any("variant" in layer.element.modifiers for layer in node.layers[len(node.declarations) :])


def given_behaviour(layer: Layer) -> tree.Reference | None:
    """What `in action react = beep` or `action a = Beep()` runs."""
    value = layer.element.value
    if value is None or all(each.element.kind not in ("action", "calc") for each in layer.node.declarations):
        return None
    if isinstance(value, tree.Call) and not value.arguments:
        value = value.callee
    return value if isinstance(value, tree.Reference) else None


def _enclosing(node: Node, value: tree.Expression) -> Node | None:
    """What `self`, `this` or `that` is as the node's value: the nearest thing around it that fits its type."""
    if not (isinstance(value, tree.Reference) and last_name(value) in CONTEXT_WORDS and node.parent):
        return None
    wanted = {layer.element for layer in node.layers if layer.element.is_definition}
    around = list(node.parent.lineage())
    fitting = (each for each in around if wanted and wanted <= {layer.element for layer in each.layers})
    return next(fitting, None) or next((each for each in around if each.kind == "part"), None)


def behaviour_behind(node: Node) -> Node | None:
    """The action that `perform a` runs a copy of, or the state that `exhibit s` does."""
    element, scope = node.element, node.own.outer
    if element.references is None or scope is None or element.kind not in ("action", "state"):
        return None
    found = None if node.missing else node.resolver.find(element.references, scope, skip=element)
    return found if found and len(found.layers) < len(node.layers) else None  # they may name each other


def counterpart(other: Node | None, way: list[Node]) -> Node | None:
    """What the same declarations lead to in another node. The way goes from a feature outwards."""
    for step in reversed(way) if other else ():
        other = other and other.feature_of.get(step.declarations[-1].element)
    return other


def originals_of(feature: Node) -> Iterator[Node]:
    """What a feature of such a copy is a copy of, as far as no copy gives it a value of its own."""
    found, value = [feature], feature.valued and feature.valued.element
    for copy in found:
        way = [copy]
        while owner := way[-1].parent:
            twin = counterpart(behaviour_behind(owner), way)
            if twin and twin not in found and (twin.valued and twin.valued.element) is value:
                found.append(twin)
                yield twin
            way.append(owner)


def picked_variant(layer: Layer, types: list[Node]) -> Node | None:
    """The one that `part :>> engine = engine::small` picks."""
    node, value = layer.node, layer.element.value
    if not isinstance(value, tree.Reference):
        return None
    declared = [*node.declarations, *(each for general in types for each in general.layers)]
    for variation in declared:
        for each in variation.element.body if "variation" in variation.element.modifiers else ():
            if "variant" in each.modifiers and each.kind == "part" and each.name == last_name(value):
                return node.detached(each, variation)
    return None
