"""The rules on which tools differ, and a system under each other reading that could matter to it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from statecert.model.chart import Machine, Shape, Trigger
from statecert.model.expr import TRUE
from statecert.model.system import Reading, System
from statecert.transform.rewriting import Rewriting


class Variant(NamedTuple):
    rule: str
    reading: str
    system: System


def has_regions(machine: Machine) -> bool:
    return any(state.shape is Shape.PARALLEL and len(state.children) > 1 for state in machine.states)


def has_nested_rivals(machine: Machine) -> bool:
    competing = {each.source for each in machine.transitions if each.signal or each.is_urgent}
    return any(above in competing for state in competing for above in machine.lineage[state][:-1])


def has_guarded_timers(machine: Machine) -> bool:
    return any(each.trigger is Trigger.TIMER and each.guard is not TRUE for each in machine.transitions)


def variants_of(system: System) -> Iterator[Variant]:
    if any(map(has_nested_rivals, system.machines)):
        yield Variant(
            "inner first", "an outer transition wins over those inside it", replace(system, reading=Reading.OUTER_FIRST)
        )
    if any(map(has_regions, system.machines)):
        yield Variant(
            "order of regions",
            "regions fire, enter and exit in the opposite order",
            Rewriting(reverses_regions=True).of(system),
        )
        reading = "a region reads its guards after the earlier regions have fired"
        yield Variant("guards read first", reading, replace(system, reading=Reading.GUARDS_IN_TURN))
    if any(map(has_guarded_timers, system.machines)):
        yield Variant(
            "spent timers",
            "an expired timer stays ready until its guard holds",
            replace(system, reading=Reading.TIMERS_WAIT),
        )
