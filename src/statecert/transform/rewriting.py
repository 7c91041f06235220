"""A copy of a system with some of its statements or transitions changed."""

from collections.abc import Callable
from dataclasses import replace
from typing import assert_never

from statecert.base.records import record
from statecert.model.chart import (
    AnyOrder,
    Assign,
    Block,
    Havoc,
    If,
    LoopLimit,
    Machine,
    Send,
    State,
    Statement,
    Transition,
)
from statecert.model.system import Link, System


@record
class Rewriting:
    """Each function returns what takes the place of its argument, or None to delete it."""

    transition: Callable[[Transition, Machine], Transition | None] = lambda transition, _: transition
    statement: Callable[[Statement], Statement | None] = lambda statement: statement
    is_ordered: bool | None = None  # of every machine
    machine: Callable[[Machine], Machine] = lambda machine: machine  # once all in it has been changed

    def of(self, system: System) -> System:
        machines = {machine: self.machine(self._machine(machine)) for machine in system.machines}
        meetings = (
            replace(each, machines=tuple(map(machines.__getitem__, each.machines))) for each in system.rendezvous
        )
        changed = replace(system, machines=tuple(machines.values()), rendezvous=tuple(meetings))
        elements: dict[str, State | Transition] = {**changed.state, **changed.transition}
        links = (Link(link.requirement, link.element and elements.get(link.element.path)) for link in system.links)
        return replace(changed, links=tuple(links))

    def _machine(self, machine: Machine) -> Machine:
        states: dict[State, State] = {}
        for state in reversed(machine.states):
            children = tuple(states[child] for child in state.children)
            states[state] = replace(
                state, children=children, entry=self._block(state.entry), exit=self._block(state.exit)
            )
        kept = filter(None, (self.transition(each, machine) for each in machine.transitions))
        transitions = (
            replace(
                each,
                source=states[each.source],
                target=each.target and states[each.target],
                effect=self._block(each.effect),
            )
            for each in kept
        )
        is_ordered = machine.is_ordered if self.is_ordered is None else self.is_ordered
        return replace(machine, top=states[machine.top], transitions=tuple(transitions), is_ordered=is_ordered)

    def _block(self, block: Block) -> Block:
        return tuple(map(self._inside, filter(None, map(self.statement, block))))

    def _inside(self, statement: Statement) -> Statement:
        match statement:
            case Assign() | Havoc() | Send() | LoopLimit():
                return statement
            case If():
                when_true, when_false = self._block(statement.when_true), self._block(statement.when_false)
                return replace(statement, when_true=when_true, when_false=when_false)
            case AnyOrder():
                return replace(statement, orders=tuple(map(self._block, statement.orders)))
            case _:
                assert_never(statement)
