"""Finds values that meet a simple condition, without a solver."""

from fractions import Fraction
from itertools import islice, pairwise, product

from statecert.model.build import all_of, substitute
from statecert.model.expr import BOOL, INT, TRUE, Expr, Op, conjuncts, const, variables_of, walk

_MOST_TRIES = 256


def sample_of(condition: Expr) -> dict[Expr, Expr] | None:
    """Tried at, beside and between the numbers that it names. None does not mean that there is none."""
    parts = list(walk([condition]))
    divisors = (each.args[1] for each in parts if each.op in (Op.DIV, Op.MOD))
    if any(each.op is not Op.CONST or not each.value for each in divisors):
        return None
    named = sorted({Fraction(0), *(Fraction(e.value) for e in parts if e.op is Op.CONST and e.sort.is_numeric)})
    numbers = [*named, *((low + high) / 2 for low, high in pairwise(named)), named[0] - 1, named[-1] + 1]

    def values(term: Expr) -> list[Expr]:
        if term.sort.is_numeric:
            return list(dict.fromkeys(const(each // 1 if term.sort is INT else each, term.sort) for each in numbers))
        return [const(each, term.sort) for each in range(2 if term.sort is BOOL else len(term.sort.literals))]

    terms = variables_of(condition)
    alone = {term: all_of(e for e in conjuncts(condition) if variables_of(e) == [term]) for term in terms}
    choices = [[each for each in values(term) if substitute(alone[term], {term: each}) is TRUE] for term in terms]
    tries = (dict(zip(terms, each, strict=True)) for each in islice(product(*choices), _MOST_TRIES))
    return next((each for each in tries if substitute(condition, each) is TRUE), None)
