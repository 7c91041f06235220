"""The numbers that an abstraction replaces by predicates."""

from collections.abc import Iterable

from statecert.lower.transition_system import TransitionSystem, Variable
from statecert.model.expr import COMPARISONS, REAL, Expr, Op, fold, walk

MOST_VALUES_LISTED = 16  # of an Integer that meets a hidden number
_MOST_VALUES_KEPT = 1024


def _has_more_values(variable: Variable, count: int) -> bool:
    return variable.term.sort is REAL or not variable.is_finite or (variable.high or 0) - (variable.low or 0) >= count


def hidden_numbers(system: TransitionSystem, observed: Iterable[Expr], all_data: bool = False) -> frozenset[Expr]:
    """Reals and wide Integers, all that is computed from them, and all that meets them and is too wide to list."""
    ticks = system.commands[0].ticks
    data = [each for each in system.state if each.carries]
    data += [each for each in (*system.inputs, *system.choices) if each.term is not ticks]
    most = 0 if all_data else _MOST_VALUES_KEPT
    hidden = {each.term for each in data if each.term.sort.is_numeric and _has_more_values(each, most)}
    if not hidden:
        return frozenset()
    operands: dict[Expr, frozenset[Expr]] = {}
    updates = [each for command in (system.start, *system.commands) for each in command.updates.items()]
    flows = {(term, fold(value, _operands, operands)) for term, value in updates if term.sort.is_numeric}
    parts = walk([*system.conditions(), *observed, *(value for _, value in updates)])
    meetings = {fold(part, _operands, operands) for part in parts if part.op in COMPARISONS}
    meetings |= {sources | {term} for term, sources in flows}
    known = system.variable
    while True:
        more = {term for term, sources in flows if not hidden.isdisjoint(sources)}
        met = {term for each in meetings if not hidden.isdisjoint(each) for term in each}
        more |= {term for term in met if term in known and _has_more_values(known[term], MOST_VALUES_LISTED)}
        if more <= hidden:
            return frozenset(hidden)
        hidden |= more


def _operands(part: Expr, inner: list[frozenset[Expr]]) -> frozenset[Expr]:
    """The variables that a number is computed from, or that a comparison compares."""
    if part.op is Op.VAR:
        return frozenset([part] if part.sort.is_numeric else [])
    return frozenset[Expr]().union(*(each for arg, each in zip(part.args, inner, strict=True) if arg.sort.is_numeric))
