"""A trace as numbered steps."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

from statecert.cli.style import Style
from statecert.model.text import duration_text
from statecert.simulate.traces import Firing, Trace, TraceStep

_LONGEST_IN_FULL = 80
_MOST_MACHINES_LISTED = 8


def trace_lines(trace: Trace, style: Style) -> Iterator[str]:
    steps, loop = (trace.start, *trace.steps), trace.loop_start
    hidden = (
        range(_LONGEST_IN_FULL // 4, len(steps) - _LONGEST_IN_FULL // 2) if len(steps) > _LONGEST_IN_FULL else range(0)
    )
    for number in range(len(steps)):
        if loop is not None and number == loop + 1:
            yield style("      -- the loop starts here --", "yellow")
        if number == hidden.start and hidden:
            yield style(f"      ... steps {hidden[0]} to {hidden[-1]} are left out; --json has them all ...", "dim")
        if number not in hidden:
            yield from step_lines(steps, number, style, number == hidden.stop, trace.parameters)
    if loop is not None:
        yield style(f"      -- back to step {loop + 1}, for ever --", "yellow")
        return
    if changed := _changed(trace.last_inputs, steps[-1].inputs if trace.steps else {}):
        yield style(f"      then the inputs are {changed}")
    if trace.steps:
        yield style(f"      ends in {_standing(steps[-1])}")


def step_lines(
    steps: Sequence[TraceStep], number: int, style: Style, shows_inputs: bool, parameters: Mapping[str, str]
) -> Iterator[str]:
    step, before = steps[number], steps[number - 1] if number else None
    who = f"{' and '.join(step.machines)}: " if step.machines and len(step.states) > 1 else ""
    clock = (
        f"  [t = {duration_text(step.time)}]" if step.time is not None and before and step.time != before.time else ""
    )
    summary = f"{who}{step.summary}" if before else f"start in {_standing(step)}"
    yield style(f"{number:>4}. ", "blue") + style(summary, "bold") + style(clock, "dim")
    earlier = before.inputs if before and number > 1 and not shows_inputs else {}
    if (before or step.transitions) and (inputs := _changed(step.inputs, earlier)):
        yield style(f"        with {inputs}")
    yield from (style(f"        not in the order of the text: {each}", "yellow") for each in step.order)
    for firing in step.transitions:
        yield style(f"        {_arrow(firing)}") + style(f"  ({_origin(firing)})", "dim")
    details = [f"send {each}" for each in step.sent]
    if before:
        details += [f"{name} = {new}  (was {old})" for name, (old, new) in step.changes.items()]
    else:
        details += [f"parameter {name} = {value}" for name, value in parameters.items()]
        details.append(
            ", ".join(f"{name} = {new}" for name, (_, new) in step.changes.items() if name not in parameters)
        )
    queues = before.queues if before else {}
    for name in {**queues, **step.queues}:
        if queues.get(name) != step.queues.get(name):
            details.append(f"queue of {name}: {', '.join(step.queues.get(name, ())) or 'empty'}")
    yield from (style(f"        {each}") for each in (*details, step.outcome) if each)


def _changed(values: Mapping[str, str], earlier: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items() if earlier.get(name) != value)


def _standing(step: TraceStep) -> str:
    if len(step.states) == 1:
        return ", ".join(next(iter(step.states.values()))) or "no state"
    places = [f"{machine}: {', '.join(states)}" for machine, states in step.states.items()]
    more = [f"and {len(places) - _MOST_MACHINES_LISTED} more"] if len(places) > _MOST_MACHINES_LISTED else []
    return "; ".join([*places[:_MOST_MACHINES_LISTED], *more])


def _arrow(firing: Firing) -> str:
    return f"{firing.source} -> {firing.target}" if firing.target else f"stays in {firing.source}"


def _origin(firing: Firing) -> str:
    return ", ".join(filter(None, (firing.name, f"{PurePath(firing.file).name}:{firing.line}")))
