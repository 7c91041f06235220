"""Checks the `expect` lines of a script."""

from collections.abc import Iterator, Mapping, Sequence

from statecert.model.chart import Event, State, Transition
from statecert.model.expr import Expr, Value
from statecert.simulate.commands import Command, Verb
from statecert.simulate.configuration import Configuration, Step
from statecert.simulate.naming import Names, field_name
from statecert.simulate.values import text_of


def leaves_of(names: Names, at: Configuration) -> list[State]:
    states = (each for machine in names.system.machines for each in machine.told_states)
    return [each for each in states if each in at.active and each.is_shown]


def unmet(command: Command, names: Names, at: Configuration, recent: Sequence[Step]) -> Iterator[str]:
    """`recent` are the steps of the last line that could take any."""
    for element, is_wanted in command.expected:
        if isinstance(element, State):
            if (element in at.active) != is_wanted:
                active = ", ".join(names.states.name[each] for each in leaves_of(names, at))
                name = names.states.name[element]
                yield f"{name} is not active; the system is in {active}" if is_wanted else f"{name} is active"
        elif isinstance(element, Transition):
            if any(element in step.fired for step in recent) != is_wanted:
                yield f"{names.transitions.name[element]} {'did not fire' if is_wanted else 'fired'}"
        else:
            yield from _unmet_send(element, is_wanted, command.values, names, recent)
    for term, value in command.values.items() if command.verb is Verb.EXPECT else ():
        if at.values[term] != value:
            found, wanted = text_of(at.values[term], term.sort), text_of(value, term.sort)
            yield f"{names.variables.name[term]} is {found}, not {wanted}"


def _unmet_send(
    event: Event, is_wanted: bool, fields: Mapping[Expr, Value], names: Names, recent: Sequence[Step]
) -> Iterator[str]:
    sent = (message for step in recent for message, _ in step.sent)
    payloads = [dict(each.payload) for each in sent if names.system.event[each.signal.event].is_a(event.path)]
    if bool(payloads) != is_wanted:
        yield f"{names.events.name[event]} {'was not' if is_wanted else 'was'} sent"
    elif payloads and not any(fields.items() <= each.items() for each in payloads):
        found = " ".join(f"{field_name(each)}={text_of(payloads[0][each], each.sort)}" for each in fields)
        yield f"{names.events.name[event]} was sent with {found}"
