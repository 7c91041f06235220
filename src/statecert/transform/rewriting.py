"""A copy of a system with some of its statements or transitions changed."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import assert_never

from statecert.base.records import record
from statecert.model.chart import Machine, State, Transition, Varying
from statecert.model.expr import FALSE, Expr
from statecert.model.statements import AnyOrder, Assign, Block, Havoc, If, LoopLimit, Send, Statement, each_replaced
from statecert.model.system import Link, System


@record
class Rewriting:
    """Each function returns what takes the place of its argument, or None to delete it."""

    transition: Callable[[Transition, Machine], Transition | None] = lambda transition, _: transition
    statement: Callable[[Statement], Statement | None] = lambda statement: statement
    is_ordered: bool | None = None  # of every machine
    state: Callable[[State], State] = lambda state: state
    machine: Callable[[Machine], Machine] = lambda machine: machine  # once all in it has been changed
    expression: Callable[[Expr], Expr] = lambda expression: expression  # an `if` that it makes false is taken away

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
            children, own = tuple(states[child] for child in state.children), self.state(state)
            entry, exit = self._block(own.entry), self._block(own.exit)
            states[state] = replace(own, children=children, entry=entry, exit=exit)
        kept = filter(None, (self.transition(each, machine) for each in machine.transitions))
        transitions = (
            replace(
                each,
                source=states[each.source],
                target=each.target and states[each.target],
                condition=self.expression(each.condition),
                guard=self.expression(each.guard),
                delay=self._delay(each.delay),
                effect=self._block(each.effect),
            )
            for each in kept
        )
        is_ordered = machine.is_ordered if self.is_ordered is None else self.is_ordered
        return replace(machine, top=states[machine.top], transitions=tuple(transitions), is_ordered=is_ordered)

    def _delay(self, delay: Fraction | Varying | None) -> Fraction | Varying | None:
        return replace(delay, seconds=self.expression(delay.seconds)) if isinstance(delay, Varying) else delay

    def _block(self, block: Block) -> Block:
        return each_replaced(block, lambda each: self._inside(kept) if (kept := self.statement(each)) else ())

    def _inside(self, statement: Statement) -> Block:
        match statement:
            case Havoc() | LoopLimit():
                return (statement,)
            case Assign():
                return (replace(statement, value=self.expression(statement.value)),)
            case Send():
                return (
                    replace(statement, payload=tuple((e, self.expression(value)) for e, value in statement.payload)),
                )
            case If():
                condition, when_false = self.expression(statement.condition), self._block(statement.when_false)
                if condition is FALSE and statement.condition is not FALSE:
                    return when_false
                when_true = self._block(statement.when_true)
                return (replace(statement, condition=condition, when_true=when_true, when_false=when_false),)
            case AnyOrder():
                return (replace(statement, orders=tuple(map(self._block, statement.orders))),)
            case _:
                assert_never(statement)
