"""Sets of configurations, as terms for the kernels."""

from functools import reduce

from statecert.engines.explicit.kernels.tapes import Option
from statecert.engines.explicit.kernels.terms import Kind, Region, Term
from statecert.engines.explicit.space import Space, Steps
from statecert.model.build import all_of
from statecert.model.expr import TRUE, Expr

EVERYTHING, NOTHING = Term(kind=Kind.STEP, options=Option()), Term(kind=Kind.STEP)


def having(steps: Steps, into: Region | None = None) -> Term:
    return (
        Term(kind=Kind.STEP, options=steps.first, region=into, reads_inputs=steps.reads_inputs)
        if steps.first
        else NOTHING
    )


def where(space: Space, condition: Expr) -> Term:
    return EVERYTHING if condition is TRUE else having(space.test(condition))


def inside(region: Region) -> Term:
    return Term(kind=Kind.MEMBER, region=region)


def outside(term: Term) -> Term:
    if term is EVERYTHING or term is NOTHING:
        return NOTHING if term is EVERYTHING else EVERYTHING
    return term.left if term.kind == Kind.NOT else Term(kind=Kind.NOT, left=term, reads_inputs=term.reads_inputs)


def _joined(kind: Kind, terms: tuple[Term, ...], neutral: Term, decisive: Term) -> Term:
    def join(right: Term, left: Term) -> Term:
        return Term(kind=kind, left=left, right=right, reads_inputs=left.reads_inputs or right.reads_inputs)

    kept = [each for each in reversed(terms) if each is not neutral]
    return decisive if decisive in kept else reduce(join, kept) if kept else neutral


def meet(*terms: Term) -> Term:
    return _joined(Kind.AND, terms, EVERYTHING, NOTHING)


def join(*terms: Term) -> Term:
    return _joined(Kind.OR, terms, NOTHING, EVERYTHING)


def valid(space: Space, term: Term) -> Term:
    """For use with pinned inputs, which start with all that their bounds allow."""
    return meet(where(space, all_of(space.ranges)), term) if term.reads_inputs else term


def for_some_inputs(space: Space, term: Term) -> Term:
    """The states of a set of configurations. Inputs are pinned only where two parts of it must agree on them."""
    if not term.reads_inputs or term.kind == Kind.STEP:
        return term
    if term.kind == Kind.OR or (term.kind == Kind.AND and not (term.left.reads_inputs and term.right.reads_inputs)):
        return Term(kind=term.kind, left=for_some_inputs(space, term.left), right=for_some_inputs(space, term.right))
    return Term(kind=Kind.SOME_INPUTS, left=valid(space, term))
