"""Ranges of inputs that nothing reads. Most can be left out, which spares the engines an input."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from statecert.elaborate.nodes import Node
from statecert.elaborate.samples import sample_of
from statecert.model.build import all_of
from statecert.model.expr import Expr, variables_of
from statecert.model.system import Attribute, Role


def bearing_on(read: Collection[Expr], ranges: Mapping[Node, Expr], attributes: Mapping[Expr, Attribute]) -> list[Node]:
    """Those that narrow an input that is read, through any number of others, or that may allow no value at all."""
    kept: list[Node] = []
    for group in _groups(ranges, attributes):
        terms = variables_of(*(ranges[each] for each in group))
        inputs = [each for each in terms if each in attributes and attributes[each].role is Role.INPUT]
        conditions = [*(ranges[each] for each in group), *(bound for t in inputs for bound in attributes[t].ranges)]
        if any(each in read for each in inputs) or (inputs == terms and sample_of(all_of(conditions)) is None):
            kept += group
    return kept


def _groups(ranges: Mapping[Node, Expr], attributes: Mapping[Expr, Attribute]) -> Iterator[list[Node]]:
    """Ranges belong together if they share an input."""
    users: dict[Expr, list[Node]] = defaultdict(list)
    for constraint, holds in ranges.items():
        for term in variables_of(holds):
            users[term] += [constraint] if term in attributes and attributes[term].role is Role.INPUT else []
    seen: set[Node] = set()
    for first in (each for each in ranges if each not in seen):
        seen.add(first)
        group = [first]
        for member in group:
            for term in variables_of(ranges[member]):
                group += (others := [each for each in users.pop(term, ()) if each not in seen])
                seen.update(others)
        yield group
