"""Where a growing bound is likely to come to rest: at a constant that its variable meets, or one increment past it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from statecert.analysis.groups import Groups
from statecert.analysis.intervals import Interval
from statecert.model.expr import COMPARISONS, REAL, Expr, Number, Op, node, variables_of, walk
from statecert.model.statements import Assign, Send, read_by
from statecert.model.system import System

_MOST_INCREMENTS = 6
_LARGEST = 1 << 500


def _uses(system: System) -> Iterator[tuple[Expr, bool]]:
    """Each expression that ties variables and constants together, and whether it computes a new value."""
    read = [part for each in system.transition.values() for part in (each.guard, each.condition)]
    for statement in system.statements():
        read += read_by(statement)
        assigned = [(statement.target, statement.value)] if isinstance(statement, Assign) else []
        for target, value in statement.payload if isinstance(statement, Send) else assigned:
            yield node(Op.EQ, target, value), bool(value.args)
    yield from ((part, False) for part in walk(read) if part.op in COMPARISONS)


def widening_thresholds(system: System, given: Mapping[Expr, Interval]) -> dict[Expr, list[Number]]:
    groups = Groups()
    uses = [
        (use, computes, [term for term in variables_of(use) if term.sort.is_numeric]) for use, computes in _uses(system)
    ]
    for _, _, terms in uses:
        groups.unite(terms)
    marks: dict[Expr, set[Number]] = defaultdict(lambda: {0})
    increments: dict[Expr, set[Number]] = defaultdict(lambda: {0})
    for use, computes, terms in uses:
        if terms:
            found = {part.value for part in walk([use]) if part.op is Op.CONST and part.sort.is_numeric}
            found |= {end for term in terms if term in given for end in given[term].bounds if end}
            marks[groups.of(terms[0])[0]] |= found
            increments[groups.of(terms[0])[0]] |= found if computes else set()
    thresholds: dict[Expr, list[Number]] = {}
    for leader, found in marks.items():
        steps = sorted(increments[leader], key=lambda step: (abs(step), step))[:_MOST_INCREMENTS]
        offsets = {near + sign * step for near in (-1, 0, 1) for step in steps for sign in (-1, 1)}
        stops = sorted({mark + offset for mark in found for offset in offsets if -_LARGEST < mark + offset < _LARGEST})
        for term in groups.of(leader):
            thresholds[term] = stops if term.sort is REAL else [int(stop) for stop in stops if stop.denominator == 1]
    return thresholds
