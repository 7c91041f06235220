"""The range of an event's payload: what the environment may put in it, and a `send` that leaves a field open."""

from collections.abc import Mapping

from statecert.elaborate.calls import asserted_in, is_formal
from statecert.elaborate.events import EventType
from statecert.elaborate.expressions import Expressions
from statecert.elaborate.problems import unsupported
from statecert.elaborate.quantities import Typed
from statecert.elaborate.samples import sample_of
from statecert.model.build import all_of, ite, substitute
from statecert.model.expr import Expr, Op, conjuncts, const, node, variables_of


def ranges_of(expressions: Expressions, event: EventType) -> list[Expr]:
    context, found = expressions.context, []
    for way, term in event.fields.items():
        field = way[-1] if way else event.value
        declared, layer = context.types.scalar(field), field.valued
        if declared and declared.least is not None:
            found.append(node(Op.LE, const(declared.least), term))
        if way and layer and layer.outer and layer.element.value and layer.element.value_operator == "=":
            with context.accepting(event.value):
                value = expressions.value(layer.element.value, layer.outer, term.sort)
            found.append(node(Op.EQ, term, expressions.converted(value, Typed(term, None), field.span)))
    return found + _asserted_of(expressions, event)


def _asserted_of(expressions: Expressions, event: EventType) -> list[Expr]:
    found = []
    for owner in dict.fromkeys((event.value, *(step for way in event.fields for step in way))):
        for constraint in filter(is_formal, asserted_in(owner)):
            with expressions.context.accepting(event.value):
                found.append(expressions.calls.holds(constraint))
            if not set(variables_of(found[-1])) <= set(event.fields.values()):
                raise unsupported("a range of a payload that depends on anything else", constraint.element.span)
    return found


def kept_in_range(
    expressions: Expressions, event: EventType, given: Mapping[Expr, Expr], arbitrary: Mapping[Expr, Expr]
) -> Mapping[Expr, Expr]:
    """The values of the open fields. Where the arbitrary ones are out of range, one that is in it stands in."""
    if not arbitrary or not _asserted_of(expressions, event):
        return arbitrary
    known = {term: value for term, value in given.items() if value.op is Op.CONST}
    bounds = (each for bound in ranges_of(expressions, event) for each in conjuncts(bound))
    usable = (substitute(each, known) for each in bounds if not arbitrary.keys().isdisjoint(variables_of(each)))
    holds = all_of(each for each in usable if arbitrary.keys() >= set(variables_of(each)))
    sample, is_in_range = sample_of(holds) or {}, substitute(holds, arbitrary)
    return {
        term: ite(is_in_range, value, sample[term]) if term in sample else value for term, value in arbitrary.items()
    }
