"""Where a model may ask whether a state is active. It is read as the step found it, like a guard."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from statecert.base.source import Span
from statecert.frontend.instance.ledger import Ledger
from statecert.model.chart import Machine, State, Transition
from statecert.model.expr import TRUE, Expr, atoms_of
from statecert.model.statements import Block, read_by, statements_in
from statecert.model.system import Attribute, Rendezvous


def check_state_reads(
    ledger: Ledger,
    machines: Collection[Machine],
    meetings: Iterable[Rendezvous],
    guards: Mapping[str, Expr],
    attributes: Iterable[Attribute],
) -> None:
    """`guards` has the written guard of each transition, by its path."""
    for attribute in (each for each in attributes if atoms_of(each.initial or TRUE, *each.ranges)):
        ledger.unread("a first value or a range that depends on a state", attribute.span)
    states = {state.path: (machine, state) for machine in machines for state in machine.states}
    meeting = {machine for each in meetings for machine in each.machines}
    for machine in machines:
        for span, read, may_be_the_start in _reads_within_steps(machine, guards):
            for owner, state in (states[each.name] for each in atoms_of(read)):
                if may_be_the_start or owner is machine or {owner, machine} <= meeting:
                    what = f"asking for {state.name} in a step that may enter or leave it"
                    ledger.doubt(what, span, "ask in the guard of the transition")
        for transition in (each for each in machine.transitions if not each.is_decision):
            for owner, state in (states[each.name] for each in atoms_of(guards.get(transition.path, TRUE))):
                if owner is machine and not _can_be_beside(machine, state, transition):
                    what = f"a guard that names the state {state.name}, which is never active when that is read,"
                    ledger.unread(what, transition.guard_span or transition.span, "give the condition another name")


def _can_be_beside(machine: Machine, state: State, transition: Transition) -> bool:
    source = transition.source
    return machine.orthogonal(state, source) or machine.contains(state, source) or machine.contains(source, state)


def _reads_within_steps(machine: Machine, guards: Mapping[str, Expr]) -> Iterator[tuple[Span, Expr, bool]]:
    """A step of an activity enters and leaves no state."""

    def reads(block: Block, may_be_the_start: bool) -> Iterator[tuple[Span, Expr, bool]]:
        return ((each.span, read, may_be_the_start) for each in statements_in(block) for read in read_by(each))

    for state in machine.states:
        yield from (*reads(state.entry, True), *reads(state.exit, False))
    for transition in machine.transitions:
        if not transition.in_activity:
            yield from reads(transition.effect, transition.is_decision)
        if transition.is_decision and transition.path in guards:
            yield transition.guard_span or transition.span, guards[transition.path], True
