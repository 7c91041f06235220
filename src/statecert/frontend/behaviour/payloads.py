"""The range of an event's payload: what the environment may put in it, and a `send` that leaves a field open."""

from collections.abc import Iterator, Mapping

from statecert.frontend.expressions.bounds import limits
from statecert.frontend.expressions.calls import asserted_in, is_formal
from statecert.frontend.expressions.events import EventType
from statecert.frontend.expressions.quantities import Typed
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.expressions.samples import sample_of
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.kinds import Binding
from statecert.model.build import all_of, ite, substitute
from statecert.model.expr import Expr, Op, conjuncts, node, variables_of


def constraints_on(event: EventType) -> list[Instance]:
    owners = dict.fromkeys(step for way in ((), *event.fields) for step in event.steps_to(way))
    wholes = {each.whole for each in owners}  # what they assert is of each of their values
    return [each for owner in owners if owner not in wholes for each in asserted_in(owner) if is_formal(each)]


def condition_of(expressions: Expressions, event: EventType, constraint: Instance) -> Expr:
    """Over the fields of the payload."""
    with expressions.events.accepting(event.example):
        found = expressions.calls.holds(constraint)
    if not set(variables_of(found)) <= set(event.fields.values()):
        raise UnreadError("a range of a payload that depends on anything else", constraint.feature.own.extent)
    return found


def ranges_of(expressions: Expressions, event: EventType) -> Iterator[Expr]:
    for way, term in event.fields.items():
        yield from limits(term, event.types[term])
        field = event.steps_to(way)[-1] if way else None
        if field and (giver := field.feature.valued) and giver.value and giver.binding is Binding.FIXED:
            with expressions.events.accepting(event.example):
                written = terms.Element(giver.span, giver.value, field.position) if field.whole else giver.value
                value = expressions.value(written, Scope(field, giver), term.sort)
            yield node(Op.EQ, term, expressions.converted(value, Typed(term, None), field.span))
        elif field and field.feature.variants:
            raise UnreadError("a variation in a payload", field.span)
    yield from (condition_of(expressions, event, each) for each in constraints_on(event))


def kept_in_range(
    expressions: Expressions, event: EventType, given: Mapping[Expr, Expr], arbitrary: Mapping[Expr, Expr]
) -> Mapping[Expr, Expr]:
    """The values of the open fields. Where the arbitrary ones are out of range, one that is in it stands in."""
    if not arbitrary or not constraints_on(event):
        return arbitrary
    known = {term: value for term, value in given.items() if value.op is Op.CONST}
    bounds = (each for bound in ranges_of(expressions, event) for each in conjuncts(bound))
    usable = (substitute(each, known) for each in bounds if not arbitrary.keys().isdisjoint(variables_of(each)))
    holds = all_of(each for each in usable if arbitrary.keys() >= set(variables_of(each)))
    sample, is_in_range = sample_of(holds) or {}, substitute(holds, arbitrary)
    return {
        term: ite(is_in_range, value, sample[term]) if term in sample else value for term, value in arbitrary.items()
    }
