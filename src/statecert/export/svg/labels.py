"""The words in a statechart picture."""

from collections.abc import Iterator
from typing import assert_never

from statecert.export.entries import shown_entry
from statecert.export.svg.text import BOLD, SIZE, clipped, wrapped
from statecert.model.chart import History, Machine, Signal, State, Transition, Trigger
from statecert.model.expr import TRUE
from statecert.model.statements import AnyOrder, Assign, Block, Havoc, If, LoopLimit, Opaque, Send, as_written
from statecert.model.system import System
from statecert.model.text import delay_text, formula_text, number_text

_LABEL_WIDTH, _STATE_WIDTH = 140, 220
_LONGEST_PART, _LONGEST_NAME, _MOST_ACTION_LINES = 120, 200, 4


def name_lines(state: State) -> list[str]:
    return wrapped(clipped(state.name, _LONGEST_NAME), _STATE_WIDTH, BOLD)


def _statements(block: Block, system: System) -> list[str]:
    found = []
    for each in dict.fromkeys(as_written(block)):  # an unrolled loop repeats one statement
        match each:
            case Send():
                found.append(f"send {system.event[each.event].name}")
            case Assign():
                found.append(each.span.one_line.rpartition("assign ")[2].rstrip("; "))
            case Havoc():
                found.append(f"{each.target.name.rpartition('.')[2]} := any")
            case Opaque():
                found.append(each.name)
            case If():
                head = each.span.one_line.partition("{")[0].strip().removeprefix("then ") + " …"
                found += [] if found[-1:] == [head] else [head]
            case LoopLimit() | AnyOrder():  # neither is written in the text
                pass
            case _:
                assert_never(each)
    return found


def _fault_events(transition: Transition, system: System) -> Iterator[Signal]:
    deliveries = (each for fault in system.faults if not fault.is_injected for each in fault.deliveries)
    return (signal for path, signal in deliveries if transition.source in system.machine[path].lineage)


def transition_lines(transition: Transition, system: System) -> list[str]:
    """Its trigger, [guard] and / effect."""
    guard, parts = transition.guard_span, []
    if transition.joins or transition.forked_by:
        parts.append(f"from {transition.forked_by}" if transition.forked_by else f"at {transition.joins}")
    if transition.signal:
        port = transition.signal.port
        mark = "«fault» " * any(system.accepts(transition, each) for each in _fault_events(transition, system))
        via = f" via {port.rpartition('.')[2]}" if port else ""
        parts.append(mark + system.event[transition.signal.event].name + via)
    elif transition.delay is not None:
        parts.append(f"{'every' if transition.repeats else 'after'} {delay_text(transition.delay)}")
    elif transition.trigger is Trigger.UNSCHEDULED:
        parts.append("at some moment")
    elif transition.trigger is Trigger.CHANGE:
        condition = formula_text(transition.condition, lambda each: each.name.rpartition(".")[2])
        parts.append(f"when {condition}")
        guard = None if transition.guard is TRUE else guard
    if guard or transition.is_else:
        parts.append(f"[{guard.one_line if guard else 'else'}]")
    if transition.priority is not None:
        parts.append(f"priority {number_text(transition.priority)}")
    if effect := _statements(transition.effect, system):
        shown = effect if len(effect) <= _MOST_ACTION_LINES + 1 else [*effect[:_MOST_ACTION_LINES], "…"]
        parts += ("/ " + ";\n".join(shown)).split("\n")
    if transition.history:
        parts.append("to deep history" if transition.history is History.DEEP else "to history")
    return [line for part in parts for line in wrapped(clipped(part, _LONGEST_PART), _LABEL_WIDTH, SIZE)]


def action_lines(state: State, machine: Machine, system: System) -> list[str]:
    actions = (("entry", shown_entry(state, machine)), ("do", state.ongoing), ("exit", state.exit))
    lines = [f"{word} / {text}" for word, block in actions for text in _statements(block, system)]
    lines += [f"do / {name}" for name in state.activities]
    lines += [f"defer {system.event[each].name if each in system.event else each}" for each in state.defers]
    if len(lines) > _MOST_ACTION_LINES + 1:
        lines[_MOST_ACTION_LINES:] = [f"and {len(lines) - _MOST_ACTION_LINES} more"]
    return [line for each in lines for line in wrapped(clipped(each, _LONGEST_PART), _STATE_WIDTH, SIZE)]
