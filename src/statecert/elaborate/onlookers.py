"""The claims that are made outside every system, and that may be about one."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from statecert.base.diagnostics import InputError
from statecert.elaborate.nodes import Node
from statecert.elaborate.parts import NOT_COMPOSITE, PORTIONS, is_reference_to_a_part
from statecert.syntax.tree import Element


def is_asserted_always(node: Node, covered: Collection[Element]) -> bool:
    """And not only in some state, action or case, or of the values of some type."""
    if node.element.kind != "constraint" or "assert" not in node.modifiers:
        return False
    owners = list(node.lineage())[1:]
    if any(each.element in covered for each in owners):  # its values and references are read with each use of it
        is_in_reference = is_reference_to_a_part(owners[0]) and owners[1].element in covered
        return not is_in_reference and all(each.kind in ("package", "part") for each in owners)
    return all(each.kind in ("package", "part") or _is_one_value(each) for each in owners)


def _is_one_value(owner: Node) -> bool:
    is_item = owner.kind == "item" and not owner.element.is_definition and owner.direction is None
    return is_item or (owner.kind == "attribute" and owner.valued is not None)


def inherited_claims(outside: Iterable[Node]) -> Iterator[Node]:
    """What the parts take over from their types. Only there are the types' references and parameters bound."""
    answers: dict[tuple[Element, ...], bool] = {}

    def is_claim(node: Node) -> bool:
        return node.element.kind == "satisfy" or (node.element.kind == "constraint" and "assert" in node.modifiers)

    def has_claims(part: Node) -> bool:
        if (key := part.makeup) not in answers:
            answers[key] = False  # for a part that contains its own kind
            answers[key] = any(map(is_claim, part.features)) or any(map(has_claims, filter(_is_part, part.features)))
        return answers[key]

    for written in outside:
        with suppress(InputError):  # it is reported if a system depends on the part
            parts, seen = [written] if _is_part(written) else [], set[tuple[Element, ...]]()
            for part in (each for each in parts if each.makeup not in seen and has_claims(each)):
                seen.add(part.makeup)
                inherited = [each for each in part.features if not each.is_as_written]
                yield from filter(is_claim, inherited)
                parts += filter(_is_part, inherited)


def _is_part(node: Node) -> bool:
    is_usage = (
        not node.element.is_definition and not node.valued and node.modifiers.isdisjoint(NOT_COMPOSITE | PORTIONS)
    )
    return is_usage and node.kind == "part"
