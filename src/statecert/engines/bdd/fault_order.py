"""The order of the variables for a system with faults, which one guard may read by the dozen."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate

from statecert.lower.transition_system import TransitionSystem
from statecert.model.expr import Expr, variables_of


def fault_tree_order(system: TransitionSystem, terms: Collection[Expr], observed: Iterable[Expr]) -> list[Expr]:
    """Depth first from what is observed, as is usual for fault trees. What all faults touch goes on top."""
    injecting = (system.commands[each].updates for each in system.injecting)
    shared = set.intersection(*({*each, *variables_of(*each.values())} for each in injecting))
    top = [term for term in terms if term in shared or term is system.commands[0].ticks]
    rest = _depth_first(system, [*variables_of(*observed), *terms], top)
    return [*top, *_by_part([each for each in rest if each in terms])]


def _depth_first(system: TransitionSystem, starts: Sequence[Expr], passed_over: Sequence[Expr]) -> list[Expr]:
    """Each variable, and then what the steps that set it touch."""
    leads_to = defaultdict[Expr, list[Expr]](list)
    for command in system.commands[1:]:
        guard = () if command.stimulus.machines[0].is_stand_in else (command.guard,)
        for term in command.updates:
            leads_to[term] += (*command.updates, *command.updates.values(), *guard)
    found, pending = dict.fromkeys(passed_over), list(starts[::-1])
    while pending:
        if (term := pending.pop()) not in found:
            found[term] = None
            pending += variables_of(*leads_to[term])[::-1]
    return list(found)[len(passed_over) :]


def _by_part(order: list[Expr]) -> list[Expr]:
    """All that is in one part goes to where the first of it is."""
    first: dict[str, int] = {}

    def place(term: Expr) -> list[int]:
        return [first.setdefault(each, len(first)) for each in accumulate(re.split(r"(?=[.#])", term.name))]

    return sorted(order, key=place)
