"""Connectors and their ends, and those in a system's guests: its unbound references and its attributes."""

from collections.abc import Iterator
from contextlib import suppress

from statecert.base.diagnostics import Code, InputError, error
from statecert.elaborate.instances import Instances
from statecert.elaborate.nodes import Layer, Node
from statecert.elaborate.parts import MAX_INSTANCES, Structure, is_reference_to_a_part
from statecert.syntax import tree
from statecert.syntax.tree import Element

_CONNECTORS = frozenset({"connection", "interface", "binding", "flow"})
_GUESTS = frozenset({"part", "item", "port", "attribute", "occurrence"})


def is_connector(node: Node) -> bool:
    return node.element.kind in _CONNECTORS and not node.element.is_definition


def ends_of(connector: Node) -> list[tuple[tree.Reference, Layer]]:
    for layer in connector.declarations:
        if layer.outer and isinstance(layer.element.detail, tree.Connector):
            return [(end, layer.outer) for end in layer.element.detail.ends]
    named = (end.element.references or end.element.value for end in connector.with_role("end"))
    return [(end, connector.own) for end in named if isinstance(end, tree.Reference)]


def connectors_of_guests(holders: list[Node], structure: Structure, instances: Instances) -> Iterator[Node]:
    known, answers = {*holders, *structure.copies}, dict[tuple[Element, ...], bool]()

    def guests_in(owner: Node, is_guest: bool) -> list[Node]:
        found = []
        for each in owner.features:
            if each.element.is_definition or each in known or each.is_recursive:
                continue
            with suppress(InputError):  # it is reported if the system uses the feature
                # References that a guest only inherits lead on to the whole project, by every way there is.
                is_far = is_guest and is_reference_to_a_part(each) and not each.element.body
                if each.kind in _GUESTS and not is_far and has_connectors(each) and instances.denoted([each]) == [each]:
                    found.append(each)
        return found

    def has_connectors(node: Node) -> bool:
        if (key := node.makeup) not in answers:
            answers[key] = False  # for a thing that contains its own kind
            answers[key] = any(map(is_connector, node.features)) or bool(guests_in(node, True))
        return answers[key]

    guests = [each for holder in holders for each in guests_in(holder, False)]
    for guest in guests:
        if len(guests) > MAX_INSTANCES:
            raise error(Code.E_LIMIT, f"the system refers to more than {MAX_INSTANCES} parts and ports", guest.span)
        # What a binding in an attribute gives to that attribute's own features is left to `Sharing`.
        yield from (
            each
            for each in guest.features
            if is_connector(each) and (guest.kind != "attribute" or _reaches_past(each, guest, instances))
        )
        guests += guests_in(guest, True)


def _reaches_past(connector: Node, owner: Node, instances: Instances) -> bool:
    with suppress(InputError):
        return all(owner not in each.lineage() for end in ends_of(connector) for each in instances.named(*end))
    return False
