"""A trace as numbered steps."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

from statecert.cli.sequences import chart_lines
from statecert.cli.style import Style
from statecert.model.text import duration_text
from statecert.simulate.folding import Fold, fold_text, folded
from statecert.simulate.traces import Firing, Trace, TraceStep

_MOST_MACHINES_LISTED = 8


def trace_lines(trace: Trace, style: Style) -> Iterator[str]:
    steps, loop = (trace.start, *trace.steps), trace.loop_start
    follows_fold = False
    for each in folded(trace):
        if isinstance(each, Fold):
            yield style(f"      ... {fold_text(trace, each)} ...", "dim")
        else:
            if each - 1 == loop:
                yield style("      -- the loop starts here --", "yellow")
            yield from step_lines(steps, each, style, follows_fold, trace.parameters)
        follows_fold = isinstance(each, Fold)
    if loop is not None:
        yield style(f"      -- back to step {loop + 1}, for ever --", "yellow")
    else:
        if changed := _changed(trace.last_inputs, steps[-1].inputs if trace.steps else {}):
            yield style(f"      then the inputs are {changed}")
        if trace.steps:
            yield style(f"      ends in {_standing(steps[-1])}")
    if trace.messages:
        yield from ("", *chart_lines(trace, style), *[""] * bool(trace.failure))
    if trace.failure:
        yield style("      fails: ", "red") + style(trace.failure.text)


def step_lines(
    steps: Sequence[TraceStep], number: int, style: Style, shows_inputs: bool, parameters: Mapping[str, str]
) -> Iterator[str]:
    step, before = steps[number], steps[number - 1] if number else None
    who = f"{' and '.join(step.machines)}: " if step.machines and len(step.states) > 1 else ""
    clock = (
        f"  [t = {duration_text(step.time)}]" if step.time is not None and before and step.time != before.time else ""
    )
    summary = f"{who}{step.summary}" if before else f"start in {_standing(step)}".removesuffix(" in ")
    yield style(f"{number:>4}. ", "blue") + style(summary, "bold") + style(clock, "dim")
    yield from (style(f"        fault {each.name} {each.kind}: {each.text}", "red") for each in step.faults)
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
    for machine, states in step.enclosing.items():
        if not before or before.enclosing.get(machine) != states:
            yield style(f"        {f'{machine} is ' * (len(step.states) > 1)}inside {', '.join(states)}", "dim")
    if step.reads and (not before or shows_inputs or before.reads != step.reads):
        yield style(f"        the property reads {_changed(step.reads, {})}", "dim")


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
