"""The states from which a condition can no longer come about, as one variable shows by itself: a part that is dead."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from statecert.lower.monitor import Monitor
from statecert.lower.transition_system import TransitionSystem
from statecert.model.build import Substitution, all_of, any_of, eq, implies, not_, or_, substitute
from statecert.model.expr import BOOL, FALSE, TRUE, Expr, Op, const, variables_of

_MOST_VALUES = 64


class Prospects:
    """Each condition that it gives holds in every state from which the goal can be reached, and perhaps in more."""

    def __init__(self, system: TransitionSystem) -> None:
        self._system, self._state = system, {each.term for each in system.state}
        self._earlier: dict[Expr, dict[Expr, set[Expr]]] = {}

    def of(self, goal: Expr) -> Expr:
        terms = (each for each in variables_of(goal) if each in self._state and not each.sort.is_numeric)
        return all_of(self._leading_to(goal, term) for term in terms if len(term.sort.literals) <= _MOST_VALUES)

    def of_monitor(self, monitor: Monitor, must_settle: bool) -> Expr:
        """Its first obligation has to end; or, unless it must settle, to last and meet each fairness condition."""
        found = []
        for flag in (each for each in monitor.obligations if monitor.initial[each] is TRUE):
            ends = substitute(monitor.constraint, {flag: TRUE, monitor.following[flag]: FALSE})
            lasts = [FALSE] if must_settle else [substitute(each, {flag: TRUE}) for each in monitor.fairness]
            found.append(implies(flag, all_of(self.of(or_(ends, each)) for each in lasts)))
        return all_of(found)

    def _leading_to(self, goal: Expr, term: Expr) -> Expr:
        values = _values_of(term)
        leading = [each for each in values if substitute(goal, {term: each}) is not FALSE]
        for each in leading if len(leading) < len(values) else ():
            leading += self._predecessors(term)[each].difference(leading)
        if len(leading) == len(values):
            return TRUE
        earlier, held = self._predecessors(term), list(_outcomes(self._system.start.updates.get(term, term), values))
        for each in held:
            held += (later for later in values if each in earlier[later] and later not in held)
        return not_(any_of(eq(term, each) for each in values if each in held and each not in leading))

    def _predecessors(self, term: Expr) -> dict[Expr, set[Expr]]:
        if term not in self._earlier:
            found, values = defaultdict[Expr, set[Expr]](set), _values_of(term)
            writers = [each for each in self._system.commands if term in each.updates]
            for value in values:
                put = Substitution({term: value})
                for command in (each for each in writers if put(each.guard) is not FALSE):
                    for following in _outcomes(put(command.updates[term]), values):
                        found[following].add(value)
            self._earlier[term] = found
        return self._earlier[term]


def _values_of(term: Expr) -> list[Expr]:
    return [FALSE, TRUE] if term.sort is BOOL else [const(n, term.sort) for n in range(len(term.sort.literals))]


def _outcomes(value: Expr, every: Sequence[Expr]) -> Iterator[Expr]:
    pending, seen = [value], set[Expr]()
    while pending:
        if (part := pending.pop()) not in seen:
            seen.add(part)
            pending += part.args[1:] if part.op is Op.ITE else ()
            yield from () if part.op is Op.ITE else [part] if part in every else every
