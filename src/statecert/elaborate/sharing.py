"""The features that have one value between them, through flows and bindings, and which of them holds it."""

from collections import defaultdict
from itertools import permutations, takewhile

from statecert.elaborate.instances import Instances
from statecert.elaborate.names import Names
from statecert.elaborate.nodes import VALUE_KINDS, Node
from statecert.elaborate.parts import is_reference_to_a_part
from statecert.elaborate.ports import direction_of, part_of
from statecert.elaborate.problems import unsupported
from statecert.elaborate.references import originals_of
from statecert.syntax import tree

_WITH_LOCAL_BINDINGS = frozenset({"attribute", "calc", "constraint", "requirement", "satisfy", "verification"})


def has_default(node: Node) -> bool:
    return node.valued is not None and node.valued.element.value_operator == "default"


def has_plain_value(node: Node) -> bool:
    """A number, a quantity or a qualified literal."""
    value = node.valued.element.value if node.valued else None
    return isinstance(value, tree.Literal | tree.Quantity) or (isinstance(value, tree.Name) and len(value.parts) > 1)


def _have_one_constant(features: list[Node]) -> bool:
    """As when both ends of a connection take their first value from one port definition."""
    values = [each.valued.element.value if each.valued else None for each in features]
    return has_plain_value(features[0]) and len({value and value.span.one_line for value in values}) == 1


class Sharing:
    def __init__(self, names: Names, instances: Instances) -> None:
        self._names, self._instances = names, instances
        self._feeds: dict[Node, list[Node]] = defaultdict(list)  # where the value of a feature comes from
        self._equal: dict[Node, list[Node]] = defaultdict(list)
        self._joined: set[Node] = set()  # the ends of all of these
        self._seen: set[Node] = set()  # by `_add_local_bindings`

    def feed(self, source: Node, target: Node) -> None:
        self._feeds[target].append(source)
        self._joined |= {source, target}

    def equate(self, one: Node, other: Node) -> None:
        self._equal[one].append(other)
        self._equal[other].append(one)
        self._joined |= {one, other}

    def source_of(self, feature: Node) -> Node:
        """The feature that holds the value, once bindings and flows are followed."""
        seen = {feature}
        while (source := self._next_source(feature)) and source not in seen:
            seen.add(feature := source)
        return feature

    def _is_fed(self, feature: Node) -> bool:
        return bool(self._feeds.get(feature))

    def _next_source(self, feature: Node) -> Node | None:
        self._add_local_bindings(feature)
        if feeds := list(dict.fromkeys(self._feeds.get(feature, ()))):
            if len(feeds) > 1:
                raise unsupported(f"a value that flows into {feature.label} from several places", feature.span)
            return feeds[0]
        if feature in self._equal:
            group, seen = [feature], {feature}
            for member in group:
                group += [other for other in dict.fromkeys(self._equal[member]) if other not in seen]
                seen.update(self._equal[member])
            return self._giver(group)
        owner = feature.parent
        if owner and feature.name and (self._feeds.get(owner) or owner in self._equal):
            source = self.source_of(owner)
            return next(iter(source.members.get(feature.name, ())), None) if source is not owner else None
        return self._joined_original(feature) if self._joined else None

    def _joined_original(self, feature: Node) -> Node | None:
        """`do read` runs a copy of `read`, and `bind read.value = n` holds for the copy too."""
        for original in originals_of(feature):
            wholes = takewhile(lambda each: each.kind in VALUE_KINDS, original.lineage())
            if any(each in self._joined for each in wholes):
                has_first_value = original.valued and original.valued.element.value_operator != "="
                is_local = any(each.kind == "action" for each in original.lineage())
                if has_first_value and is_local and self.source_of(original) is original:
                    what = f"passing on {original.label}, which starts afresh each time its action runs,"
                    raise unsupported(what, original.span, "leave out its first value")
                return original
        return None

    def _giver(self, group: list[Node]) -> Node:
        """Of features that are bound together, the one that holds their value."""
        group = sorted(group, key=lambda each: (each.depth, each.span.key, each.path))  # the same from every member
        givers = [each for each in group if self._is_fed(each) or (each.valued and not each.direction)]
        firm = [each for each in givers if self._is_fed(each) or not has_default(each)]
        sources = [each for each in group for default in givers[:1] if not firm and self._overrides(each, default)]
        givers = firm or sources[:1] or givers or [each for each in group if each.valued and direction_of(each) != "in"]
        if len(givers) > 1 and (any(map(self._is_fed, givers)) or not _have_one_constant(givers)):
            raise unsupported("binding features that each have a value of their own", givers[1].span)
        return min(givers or group, key=lambda each: (each.direction is not None, each.depth, each.path))

    def _overrides(self, other: Node, default: Node) -> bool:
        """Whether a feature with no value is bound to one with a default in order to feed it, not to read it."""
        if other.valued or default.name in self._names.ever_assigned:
            return False
        if direction_of(other) == "in":
            return part_of(other).is_system and all(each.kind != "action" for each in other.lineage())
        if any(is_reference_to_a_part(each) for each in other.lineage() if each not in default.lineage()):
            return True  # the system does not set up what is outside it
        if direction_of(other) == "out" and part_of(other) in default.lineage():
            return False
        return part_of(other) is part_of(default) or part_of(default) not in part_of(other).lineage()

    def _add_local_bindings(self, feature: Node) -> None:
        """Those in the body of a constraint, a requirement or a value, which give its features their values."""
        for owner in takewhile(lambda each: each not in self._seen, feature.lineage()):
            self._seen.add(owner)
            for layer in owner.layers if owner.kind in _WITH_LOCAL_BINDINGS else ():
                for detail in (each.detail for each in layer.element.body if each.kind == "binding"):
                    ends = detail.ends if isinstance(detail, tree.Connector) else ()
                    found = (each for end in ends for each in self._instances.named(end, layer))
                    for inner, outer in permutations(found, 2):
                        if owner in inner.lineage() and (owner not in outer.lineage() or has_default(inner)):
                            self._feeds[inner].append(outer)
