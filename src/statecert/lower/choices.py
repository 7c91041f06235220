"""Whether some value of a step's choices satisfies a condition, as a condition on the rest."""

from collections.abc import Iterable, Mapping

from statecert.base.diagnostics import Code, error
from statecert.lower.transition_system import Variable
from statecert.model.build import all_of, any_of, substitute
from statecert.model.expr import BOOL, Expr, Value, const, variables_of, walk

_MOST_VALUES = 64
_MOST_NODES = 200_000


def _values(choice: Variable) -> list[Value] | None:
    sort = choice.term.sort
    if not sort.is_numeric:
        return [False, True] if sort is BOOL else list(range(len(sort.literals)))
    if isinstance(choice.low, int) and isinstance(choice.high, int) and choice.high - choice.low < _MOST_VALUES:
        return list(range(choice.low, choice.high + 1))
    return None


def for_some_choice(
    conditions: Iterable[Expr], choices: Mapping[Expr, Variable], overfull: Iterable[Expr], where: str
) -> Expr:
    """The conditions are those for having no fault; `overfull` are those for a send that does not fit."""
    deciding_sends = set(variables_of(*overfull))
    pending = {condition: variables_of(condition) for condition in conditions}
    for term in dict.fromkeys(term for terms in pending.values() for term in terms if term in choices):
        involved = all_of(condition for condition, terms in pending.items() if term in terms)
        values = _values(choices[term])
        if values is None:
            if term in deciding_sends:
                raise error(
                    Code.E_UNSUPPORTED, f"in {where}, whether a send happens depends on {choices[term].meaning}"
                )
            # Where the other faults are reachable at all, nothing is proved; elsewhere any value will do.
            values = [next(n for n in (choices[term].low, choices[term].high, 0) if n is not None)]
        merged = any_of(substitute(involved, {term: const(value, term.sort)}) for value in values)
        if sum(1 for _ in walk([merged])) > _MOST_NODES:
            raise error(Code.E_LIMIT, f"in {where}, too many ties decide whether a step can be taken")
        pending = {condition: terms for condition, terms in pending.items() if term not in terms}
        pending[merged] = variables_of(merged)
    return all_of(pending)
