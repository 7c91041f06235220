"""The rules on which tools differ, and a system under each other reading that could matter to it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from statecert.model.chart import Machine, Trigger
from statecert.model.conflicts import Conflicts
from statecert.model.expr import TRUE
from statecert.model.statements import AnyOrder, If, Statement
from statecert.model.system import Reading, System
from statecert.transform.rewriting import Rewriting


class Variant(NamedTuple):
    rule: str
    reading: str
    system: System


def has_nested_rivals(machine: Machine) -> bool:
    competing = {each.source for each in machine.transitions if each.signal or each.is_urgent}
    return any(above in competing for state in competing for above in machine.lineage[state][:-1])


def has_guarded_timers(machine: Machine) -> bool:
    return any(each.trigger is Trigger.TIMER and each.guard is not TRUE for each in machine.transitions)


def _first_order(statement: Statement) -> Statement:
    return If(statement.span, TRUE, statement.orders[0]) if isinstance(statement, AnyOrder) else statement


def _other_orders(system: System) -> Iterator[Variant]:
    """The order of the text where it is open, and any order where it is assumed."""
    machines, has_open_steps = system.machines, any(isinstance(each, AnyOrder) for each in system.statements())
    are_ordered = {each.is_ordered for each in machines if each.has_regions}
    if Conflicts(system).at_the_start or has_open_steps or False in are_ordered or _meets_in_any_order(system):
        ordered = Rewriting(statement=_first_order, is_ordered=True).of(system)
        ordered = replace(ordered, start_order=(tuple(each.path for each in system.starters),))
        yield Variant("order of regions", "regions, machines and actions go in the order of the text", ordered)
    if True in are_ordered or any(len(each) > 1 for each in system.start_order):
        unordered = replace(Rewriting(is_ordered=False).of(system), start_order=())
        yield Variant("assumed order", "regions and machines go in any order, also where one is assumed", unordered)


def _meets_in_any_order(system: System) -> bool:
    return any(
        not system.keeps_order(each.machines[0], other) for each in system.rendezvous for other in each.machines[1:]
    )


def variants_of(system: System) -> Iterator[Variant]:
    if any(each.written for each in system.machines):  # SCXML leaves none of these open
        return
    if any(map(has_nested_rivals, system.machines)):
        yield Variant(
            "inner first", "an outer transition wins over those inside it", replace(system, reading=Reading.OUTER_FIRST)
        )
    yield from _other_orders(system)
    if any(each.has_regions for each in system.machines):
        reading = "regions go in the order of the text, and each reads its guards after the earlier ones have fired"
        yield Variant("guards read first", reading, replace(system, reading=Reading.GUARDS_IN_TURN))
    if any(map(has_guarded_timers, system.machines)):
        yield Variant(
            "spent timers",
            "an expired timer stays ready until its guard holds",
            replace(system, reading=Reading.TIMERS_WAIT),
        )
