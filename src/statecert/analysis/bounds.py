"""Puts what the interval analysis found on the variables of a transition system."""

from dataclasses import replace

from statecert.analysis.intervals import Box, Interval, between, point
from statecert.analysis.ranges import Ranges
from statecert.lower.transition_system import TransitionSystem, Variable
from statecert.model.expr import TRUE, Expr, Op, node, variables_of


def with_bounds(system: TransitionSystem, ranges: Ranges) -> TransitionSystem:
    def bounded(variable: Variable, interval: Interval | None) -> Variable:
        if interval is None or not variable.term.sort.is_numeric:
            return variable
        low, high = interval.meet(between(variable.term.sort, variable.low, variable.high)).bounds
        return replace(variable, low=low, high=high)

    def held(variable: Variable) -> Interval | None:
        if variable.carries is None:
            return None
        if variable.carries.op is Op.PREVIOUS:
            sources = variables_of(variable.carries)
            return next(
                (ranges.given.get(e) if e in inputs else ranges.overall.get(e, point(0)) for e in sources), None
            )
        if variable.carries is variable.term:
            return ranges.overall.get(variable.term, point(0))  # missing only where the system cannot start
        return ranges.given.get(variable.carries, point(0)).join(point(0))  # an empty place in a queue holds zero

    open_values, inputs = _choice_ranges(system), {each.term for each in system.inputs}
    return replace(
        system,
        state=tuple(bounded(each, held(each)) for each in system.state),
        inputs=tuple(bounded(each, ranges.given.get(each.term)) for each in system.inputs),
        choices=tuple(bounded(each, open_values.get(each.term)) for each in system.choices),
    )


def _choice_ranges(system: TransitionSystem) -> dict[Expr, Interval]:
    """What each command's own condition already demands of its payload and first values."""
    found: dict[Expr, Interval] = {}
    for command in (system.start, *system.commands):
        terms = [
            term
            for term in (*command.payload.values(), *(term for _, term in command.arbitrary))
            if term.sort.is_numeric
        ]
        if terms:
            parts = command.offered.args if command.offered.op is Op.AND else (command.offered,)
            limits = (part for part in parts if set(variables_of(part)) & set(terms))
            never_offered = Box(dict.fromkeys(terms, point(0)))  # then any value will do
            box = Box({}).assuming(node(Op.AND, TRUE, *limits)) or never_offered
            found |= {term: box[term].join(found.get(term, box[term])) for term in terms}
    return found
