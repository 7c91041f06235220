"""Ranges of inputs that nothing reads. Most can be left out, which spares the engines an input."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction
from itertools import islice, pairwise, product

from statecert.elaborate.nodes import Node
from statecert.model.build import all_of, substitute
from statecert.model.expr import BOOL, INT, TRUE, Expr, Op, const, variables_of, walk
from statecert.model.system import Attribute, Role

_MOST_TRIES = 256


def bearing_on(read: Collection[Expr], ranges: Mapping[Node, Expr], attributes: Mapping[Expr, Attribute]) -> list[Node]:
    """Those that narrow an input that is read, through any number of others, or that may allow no value at all."""
    kept: list[Node] = []
    for group in _groups(ranges, attributes):
        terms = variables_of(*(ranges[each] for each in group))
        inputs = [each for each in terms if each in attributes and attributes[each].role is Role.INPUT]
        conditions = [*(ranges[each] for each in group), *(bound for t in inputs for bound in attributes[t].ranges)]
        if any(each in read for each in inputs) or (inputs == terms and not _is_plainly_met(all_of(conditions))):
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


def _is_plainly_met(condition: Expr) -> bool:
    """By values at, beside or between the numbers that it names."""
    parts = list(walk([condition]))
    if any(
        each.op in (Op.DIV, Op.MOD) and (each.args[1].op is not Op.CONST or not each.args[1].value) for each in parts
    ):
        return False
    named = sorted({Fraction(0), *(Fraction(e.value) for e in parts if e.op is Op.CONST and e.sort.is_numeric)})
    numbers = [*named, *((low + high) / 2 for low, high in pairwise(named)), named[0] - 1, named[-1] + 1]

    def values(term: Expr) -> list[Expr]:
        if term.sort.is_numeric:
            return list(dict.fromkeys(const(each // 1 if term.sort is INT else each, term.sort) for each in numbers))
        return [const(each, term.sort) for each in range(2 if term.sort is BOOL else len(term.sort.literals))]

    terms = variables_of(condition)
    tries = islice(product(*map(values, terms)), _MOST_TRIES)
    return any(substitute(condition, dict(zip(terms, each, strict=True))) is TRUE for each in tries)
