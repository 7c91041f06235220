"""What running an action, or firing a transition, may read and write."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import assert_never

from statecert.model.build import divides_by_zero
from statecert.model.chart import History, Machine, Shape, State, Transition, Trigger
from statecert.model.expr import FALSE, Expr, Op, variables_of
from statecert.model.statements import (
    AnyOrder,
    Assign,
    Block,
    Havoc,
    If,
    LoopLimit,
    Send,
    Statement,
    read_by,
    statements_in,
)

Location = Expr | str  # a variable, or the path of a machine for its queue
Access = Hashable  # equal accesses commute, unless they are EXCLUSIVE
Footprint = dict[Location, Access]

READ, EXCLUSIVE = "read", "exclusive"
_ACCUMULATING = {Op.ADD: "add", Op.SUB: "add", Op.AND: "and", Op.OR: "or"}


def commute(one: Access, other: Access) -> bool:
    return one == other != EXCLUSIVE


def joined(footprints: Iterable[Footprint]) -> Footprint:
    return _footprint(item for each in footprints for item in each.items())


def _footprint(accesses: Iterable[tuple[Location, Access]]) -> Footprint:
    found: Footprint = {}
    for location, access in accesses:
        found[location] = access if found.get(location, access) == access else EXCLUSIVE
    return found


def _reads(*expressions: Expr) -> Iterator[tuple[Location, Access]]:
    return ((term, READ) for term in variables_of(*expressions))


def _assignment(target: Expr, value: Expr) -> Iterator[tuple[Location, Access]]:
    """Setting one constant commutes with itself, and so does adding to a variable that is not otherwise read."""
    operands = list(value.args)
    if value.op in _ACCUMULATING and target in operands[: 1 if value.op is Op.SUB else None]:
        operands.remove(target)
        if divides_by_zero(value) is FALSE:  # else the target may decide whether that operand is read
            yield from ((target, _ACCUMULATING[value.op]), *_reads(*operands))
            return
    yield from ((target, value if value.op is Op.CONST else EXCLUSIVE), *_reads(value))


def _accesses(statement: Statement) -> Iterator[tuple[Location, Access]]:
    match statement:
        case Assign():
            yield from _assignment(statement.target, statement.value)
        case Havoc():
            yield statement.target, EXCLUSIVE
        case Send():
            is_fixed = all(value.op is Op.CONST for value in read_by(statement))
            for machine, port in statement.receivers:
                yield machine, (statement.event, port, statement.payload) if is_fixed else EXCLUSIVE
            yield from _reads(*read_by(statement))
        case If() | AnyOrder() | LoopLimit():
            yield from _reads(*read_by(statement))
        case _:
            assert_never(statement)


class Footprints:
    """Of one machine, whatever branches are taken. Guards that are read before the step are left out."""

    def __init__(self, machine: Machine, temporaries: frozenset[Expr]) -> None:
        self._machine, self._temporaries = machine, temporaries
        self.firing, self.entering, self.exiting = cache(self._firing), cache(self._entering), cache(self._exiting)

    def _of(self, block: Block) -> Footprint:
        accesses = (each for statement in statements_in(block) for each in _accesses(statement))
        return _footprint(each for each in accesses if each[0] not in self._temporaries)

    def _firing(self, transition: Transition) -> Footprint:
        machine, parts = self._machine, [self._of(transition.effect)]
        if transition.target:
            depth = len(machine.lineage[machine.scope(transition)])
            parts.append(self.entering(machine.lineage[transition.target][depth:], transition.history))
            if transition.trigger is not Trigger.INITIAL:
                parts += self._on_the_way_out(machine.lineage[transition.source][depth:])
        return joined(parts)

    def _on_the_way_out(self, way: Sequence[State]) -> Iterator[Footprint]:
        for state in way[:-1]:
            yield self._of(state.exit)
            yield from (self.exiting(each) for each in state.children if state.shape is Shape.PARALLEL)
        yield self.exiting(way[-1])

    def _exiting(self, state: State) -> Footprint:
        inner = (each for each in state.children if each in self._machine.with_exit_actions)
        return joined([self._of(state.exit), *map(self.exiting, inner)])

    def _entering(self, way: tuple[State, ...], history: History | None) -> Footprint:
        state, rest, parts = way[0], way[1:], [self._of(way[0].entry)]
        parts += (_footprint(_reads(*each.read_at_entry)) for each in self._machine.leaving[state])
        if state.shape is Shape.PARALLEL:
            parts += self.entering_regions(state, rest, history)
        elif rest:
            parts.append(self.entering(rest, history))
        else:
            for branch in self._machine.decisions[state]:
                parts += (_footprint(_reads(branch.guard)), self.firing(branch))
            deeper = history if history is History.DEEP else None
            parts += (self.entering((each,), deeper) for each in state.children if history)
        return joined(parts)

    def entering_regions(self, state: State, rest: tuple[State, ...], history: History | None) -> list[Footprint]:
        """For each region of a parallel state that is entered, with the rest of the way below it."""
        return [
            self.entering(rest, history) if each in rest[:1] else self.entering((each,), None if rest else history)
            for each in state.children
        ]
