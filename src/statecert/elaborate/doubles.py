"""Attributes that are read as two, though the model may mean one. A change to either would not show in the other."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from statecert.base.diagnostics import Code, Diagnostic
from statecert.elaborate.machines import Readers
from statecert.elaborate.nodes import Node
from statecert.elaborate.parts import PORTIONS, is_reference_to_a_part
from statecert.elaborate.problems import unsupported
from statecert.elaborate.references import originals_of
from statecert.syntax import tree


def check_doubles(readers: Readers, holders: list[Node]) -> None:
    _check_namesakes(readers)
    _check_copies(readers)
    _check_subsets(readers)
    _check_portions(readers, holders)


def _check_namesakes(readers: Readers) -> None:
    """One attribute, reached once through a part of the system and once through something that may be that part."""
    context, data = readers.context, readers.expressions.data
    root, twins = context.structure.root, defaultdict[tree.Element, list[Node]](list)
    for feature in data.settled:
        twins[feature.declarations[-1].element].append(feature)
    for group in (each for each in twins.values() if len(each) > 1):
        vague = {feature: owner for feature in group if (owner := _vague_owner(feature, root))}
        known = [each for each in group if each not in vague]
        for feature, owner in vague.items():
            if twin := next((each for each in known if data.settled[each] or data.settled[feature]), None):
                message = f"{owner.label}.{feature.label} may or may not be {twin.path}"
                hint = f"bind {owner.label} to a part" if owner.modifiers else "name it through a part of the system"
                context.problems.add(Diagnostic(Code.E_UNSUPPORTED, message, owner.span, help=hint))


def _check_copies(readers: Readers) -> None:
    """`perform a` and `exhibit s` run a copy, so what is read through the original would never change."""
    data = readers.expressions.data
    for target in dict.fromkeys(data.targets):
        for original in (each for each in originals_of(target) if each in data.settled):
            what = f"reading {original.label} through a behaviour that is performed or exhibited elsewhere"
            readers.context.problems.refuse(unsupported(what, original.span, "declare it in the part"))


def _vague_owner(feature: Node, root: Node) -> Node | None:
    """A reference that nothing binds, or a definition, that has the feature."""
    around = set(root.lineage())
    owners = takewhile(lambda each: each not in around, feature.lineage())
    return next((each for each in owners if is_reference_to_a_part(each) or each.element.is_definition), None)


def _check_subsets(readers: Readers) -> None:
    """With `attribute j :> k` or `ref item b := a`. Two parts that both change are taken as alike, not as one."""
    settled = readers.expressions.data.settled
    inside: dict[Node, list[Node]] = defaultdict(list)
    for feature in settled:
        for owner in feature.lineage():
            inside[owner].append(feature)
    for owner, features in inside.items():
        for whole in (each for each in _wholes_of(owner) if each in inside):
            twins = ((each, _at_the_same_place(each, owner, whole)) for each in features)
            for feature, twin in ((each, twin) for each, twin in twins if twin and twin in settled):
                changes = settled[feature] + settled[twin]
                if changes == 1 or (changes and owner.kind != "part"):
                    message = f"{feature.path} may or may not be {twin.path}"
                    hint = "write 'bind' to make them one, or give both the same type to keep them apart"
                    readers.context.problems.add(Diagnostic(Code.E_UNSUPPORTED, message, owner.span, help=hint))


def _wholes_of(feature: Node) -> Iterator[Node]:
    """What it subsets, or refers to at first."""
    for layer in feature.declarations:
        element = layer.element
        is_pointer = "ref" in element.modifiers and element.value_operator == ":="
        if layer.outer and not element.is_definition:
            for named in (*element.specializes, *filter(None, [element.value] * is_pointer)):
                if (found := feature.resolver.find(named, layer.outer, skip=element)) and found is not feature:
                    yield found


def _at_the_same_place(feature: Node, within: Node, other: Node) -> Node | None:
    if feature is within:
        return other
    owner = _at_the_same_place(feature.parent, within, other) if feature.parent else None
    return next(iter(owner.members.get(feature.name, ())), None) if owner and feature.name else None


def _check_portions(readers: Readers, holders: list[Node]) -> None:
    """A time slice or a snapshot says that a part's attribute changes, and nothing says when."""
    constants = [each for each, changes in readers.expressions.data.settled.items() if not changes and each.valued]
    for holder in holders:
        for portion in (each for each in holder.features if each.modifiers & PORTIONS):
            for constant in (each for each in constants if holder in each.lineage()):
                twin = _at_the_same_place(constant, holder, portion)
                if twin and twin.valued and constant.valued and twin.valued.element is not constant.valued.element:
                    what = f"giving {constant.label} another value in a time slice or a snapshot"
                    readers.context.problems.refuse(unsupported(what, twin.span, "assign it, or make it an input"))
