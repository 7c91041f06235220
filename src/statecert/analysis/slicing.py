"""Cone-of-influence reduction: drops the data that neither the behaviour nor the observed formulas depend on."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from statecert.lower.transition_system import Command, TransitionSystem
from statecert.model.expr import REAL, Expr, Op, walk

_MOST_VALUES_CARRIED_ALONG = 1 << 10


def adds_little(system: TransitionSystem, data: frozenset[Expr]) -> bool:
    """Whether those attributes and payload fields have so few values that they need no slice of their own."""
    values = 1
    for each in (*system.state, *system.inputs):
        if each.carries in data:
            if not each.is_finite or each.term.sort is REAL:
                return False
            values *= len(each.term.sort.literals) or int((each.high or 1) - (each.low or 0) + 1)
    return values <= _MOST_VALUES_CARRIED_ALONG


def sliced(system: TransitionSystem, cone: frozenset[Expr], observed: Iterable[Expr]) -> TransitionSystem:
    """Keeps all control, the data in `cone`, and whatever those read."""
    updates: dict[Expr, list[Expr]] = defaultdict(list)
    for command in (system.start, *system.commands):
        for term, value in command.updates.items():
            updates[term].append(value)
    seen: set[Expr] = set()
    pending = [*system.conditions(), *observed]
    pending += [each.term for each in system.state if each.carries is None or each.carries in cone]
    while pending:
        pending = [value for part in walk(pending, seen) if part.op is Op.VAR for value in updates.get(part, ())]

    def without_the_rest(command: Command) -> Command:
        kept = {term: value for term, value in command.updates.items() if term in seen}
        return command if len(kept) == len(command.updates) else replace(command, updates=kept)

    return replace(
        system,
        state=tuple(each for each in system.state if each.term in seen),
        inputs=tuple(each for each in system.inputs if each.term in seen),
        choices=tuple(each for each in system.choices if each.term in seen),
        start=without_the_rest(system.start),
        commands=tuple(map(without_the_rest, system.commands)),
    )
