"""What the tests of a system must show."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import islice

from statecert.base.diagnostics import Code, error
from statecert.model.build import and_
from statecert.model.chart import Machine, State, Transition, Trigger
from statecert.model.expr import TRUE, Expr
from statecert.model.system import System
from statecert.testgen.conditions import cases_of, conditions_of, written_guard

MOST_CONDITIONS = 256  # in one guard


@dataclass(frozen=True, eq=False)
class Target:
    """A step that fires the transition; or, for a case that makes its guard false, one that would have."""

    machine: Machine
    transition: Transition
    fires: bool = True
    case: Expr = TRUE  # holds when the guard is read
    condition: Expr | None = None  # the one that decides the guard
    position: int = 0  # of that condition in the guard, from 1
    value: bool = True  # of that condition

    def overrulers(self) -> list[Transition]:
        """If one of these fires, the step does not show what the guard does."""
        machine, own = self.machine, self.transition
        if own.fires_alone:
            return []
        peers = (machine.decisions if own.is_decision else machine.leaving)[own.source]
        inner = () if own.is_decision else islice(own.source.descendants(), 1, None)
        found = [each for each in peers if each.rank < own.rank]
        found += [each for state in inner for each in machine.leaving[state]]
        return [each for each in found if each.is_urgent or not own.is_urgent]


def targets_of(system: System) -> list[Target]:
    found = []
    for machine in system.written_machines:
        for transition in machine.transitions:
            if transition.is_implied:
                continue
            if transition.trigger is not Trigger.INITIAL or transition.guard_span:
                found.append(Target(machine, transition))
            guard, is_running = written_guard(system, transition)
            for position, condition in enumerate(conditions_of(guard), 1):
                if position > MOST_CONDITIONS:
                    message = f"this guard has more than {MOST_CONDITIONS} conditions"
                    raise error(Code.E_LIMIT, message, transition.guard_span or transition.span)
                found += [
                    Target(machine, transition, fires, and_(is_running, case), condition.expression, position, value)
                    for value, fires, case in cases_of(condition, guard)
                ]
    return found


def requirements_of(system: System) -> dict[Transition, list[str]]:
    """Those linked to each transition, and to the states that it leaves or enters."""
    linked: dict[State | Transition | None, list[str]] = defaultdict(list)
    for link in system.links:
        linked[link.element].append(link.requirement)
    found = {}
    for machine in system.written_machines:
        for each in machine.transitions:
            depth = len(machine.lineage[machine.scope(each)])
            ways = (machine.lineage[end][depth:] for end in (each.source, each.target) if end)
            states = (each.source, *(state for way in ways for state in way))
            found[each] = sorted({*linked[each], *(name for state in states for name in linked[state])})
    return found
