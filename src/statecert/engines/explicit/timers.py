"""What the commands of a system say about its timers."""

from statecert.lower.transition_system import TransitionSystem
from statecert.model.expr import Expr, Op, variables_of


def timers_of(system: TransitionSystem) -> list[Expr]:
    """The variables that a wait counts down."""
    wait = system.commands[0]
    return [term for term, value in wait.updates.items() if wait.ticks in variables_of(value)]


def starting_values(system: TransitionSystem) -> list[Expr]:
    """All that a timer is set to, down to the branches of a choice and the terms of a sum."""
    timers, commands = set(timers_of(system)), (system.start, *system.commands[1:])
    found = list(dict.fromkeys(value for each in commands for term, value in each.updates.items() if term in timers))
    seen = set(found)
    for part in found:
        operands = part.args[1:] if part.op is Op.ITE else part.args if part.op in (Op.ADD, Op.SUB) else ()
        found += [each for each in dict.fromkeys(operands) if each not in seen]
        seen.update(operands)
    return found


def lengths_of(system: TransitionSystem) -> set[int]:
    """The positive constants among those."""
    return {each.value for each in starting_values(system) if each.op is Op.CONST and each.value > 0}
