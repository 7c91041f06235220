"""A fault tree with given minimal cut sets. What several of them share is drawn once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from statecert.verify.results import CutSets


class Gate(NamedTuple):
    """With no inputs, `and` is true and `or` false."""

    kind: str
    inputs: "tuple[Gate | str, ...]"  # a name is a fault

    def gates(self) -> "Iterator[Gate]":
        yield self
        yield from (inner for each in self.inputs if isinstance(each, Gate) for inner in each.gates())


def tree_of(found: CutSets) -> Gate:
    tree = _factored([each.faults for each in found.sets])
    return tree if isinstance(tree, Gate) else Gate("or", (tree,))


def _joined(kind: str, parts: Sequence[Gate | str]) -> Gate | str:
    inputs = [
        one for each in parts for one in (each.inputs if isinstance(each, Gate) and each.kind == kind else [each])
    ]
    return inputs[0] if len(inputs) == 1 else Gate(kind, tuple(inputs))


def _factored(sets: Sequence[tuple[str, ...]]) -> Gate | str:
    """Faults that can take each other's place are taken out together, those that cover the most sets first."""
    if () in sets:
        return Gate("and", ())
    terms: list[Gate | str] = [each[0] for each in sets if len(each) == 1]
    left = [each for each in sets if len(each) > 1]
    while left:
        partners, alike = defaultdict[str, list[tuple[str, ...]]](list), defaultdict[object, list[str]](list)
        for each in left:
            for name in each:
                partners[name].append(tuple(other for other in each if other != name))
        for name, rests in partners.items():
            alike[frozenset(rests)].append(name)
        group = max(alike.values(), key=lambda each: len(each) * len(partners[each[0]]))
        terms.append(_joined("and", [_joined("or", group), _factored(partners[group[0]])]))
        left = [each for each in left if set(group).isdisjoint(each)]
    return _joined("or", terms)
