"""Which variables can affect the behaviour of a system, read off the statechart."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import assert_never

from statecert.model.build import divides_by_zero
from statecert.model.chart import Machine, Shape, State
from statecert.model.expr import FALSE, Expr, variables_of
from statecert.model.statements import AnyOrder, Assign, Block, Havoc, If, LoopLimit, Send, read_by, statements_in
from statecert.model.system import System


def entered_at_start(machine: Machine) -> list[State]:
    """Whatever the guards of its initial transitions say."""
    entered = [machine.top]
    for state in entered:  # which grows
        following = [
            above for each in machine.decisions[state] if each.target for above in machine.lineage[each.target]
        ]
        following += state.children if state.shape is Shape.PARALLEL else ()
        entered += [each for each in dict.fromkeys(following) if each not in entered]
    return entered


def read_at_start(machine: Machine) -> Iterator[Expr]:
    for state in entered_at_start(machine):
        decisions = machine.decisions[state]
        blocks = (state.entry, state.ongoing, *(each.effect for each in decisions))
        yield from (read for block in blocks for each in statements_in(block) for read in read_by(each))
        yield from (each.guard for each in decisions)
        yield from (read for each in machine.leaving[state] for read in each.read_at_entry)


class Influence:
    """A variable matters if a guard, a divisor or a send depends on it, or it flows into one that matters."""

    def __init__(self, system: System) -> None:
        self._sources: dict[Expr, list[Expr]] = defaultdict(list)
        self._steering: list[Expr] = [assumed.formula for assumed in (*system.fairness, *system.assumptions)]
        self._steering += (each.counted for each in system.faults)
        for attribute in system.attributes:
            if attribute.initial:
                self._sources[attribute.term].append(attribute.initial)
                self._steering.append(divides_by_zero(attribute.initial))
        for machine in system.machines:
            self._steering.append(machine.silenced)
            for transition in machine.transitions:
                self._steering += (transition.guard, transition.condition, *transition.read_at_entry)
            for block in machine.blocks():
                self._scan(block, ())

    def _scan(self, block: Block, conditions: tuple[Expr, ...]) -> None:
        for statement in block:
            for fault in map(divides_by_zero, read_by(statement)):
                if fault is not FALSE:
                    self._steering += (fault, *conditions)
            match statement:
                case Assign() | Havoc():
                    self._sources[statement.target] += (*read_by(statement), *conditions)
                case If():
                    self._scan(statement.when_true + statement.when_false, (*conditions, statement.condition))
                case AnyOrder():
                    for order in statement.orders:
                        self._scan(order, conditions)
                case Send():
                    self._steering += conditions
                    for field, value in statement.payload:
                        self._sources[field].append(value)
                case LoopLimit():
                    self._steering += conditions
                case _:
                    assert_never(statement)

    def cone(self, observed: Iterable[Expr] = ()) -> frozenset[Expr]:
        """The attributes and payload fields that matter to the behaviour, or to the observed formulas."""
        found: set[Expr] = set()
        pending = [*self._steering, *observed]
        while pending:
            fresh = [variable for variable in variables_of(*pending) if variable not in found]
            found.update(fresh)
            pending = [source for variable in fresh for source in self._sources.get(variable, ())]
        return frozenset(found)
