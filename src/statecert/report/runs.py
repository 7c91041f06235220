"""A run as a table of steps, beside its pictures."""

from collections.abc import Iterator, Mapping

from statecert.export.svg.messages import MessageChart
from statecert.export.svg.sequence import SequenceChart, participants
from statecert.model.chart import Machine
from statecert.model.system import System
from statecert.model.text import duration_text
from statecert.report.charts import Charts
from statecert.report.concerns import sentence
from statecert.report.document import Block, Figure, Moment, Paragraph, Run, Styled, Text, faint, lines, strong
from statecert.report.subject import Subject
from statecert.simulate.folding import Fold, fold_text, folded
from statecert.simulate.traces import Trace, TraceStep

MOST_DRAWN_RUNS, MOST_CHARTS_OF_A_RUN = 20, 6
_MOST_LIFELINES = 12
_COLUMNS = ("Step", "What happens", "Afterwards", "The property reads")


class Pictures:
    def __init__(self, subject: Subject) -> None:
        self._subject, self._drawn_runs, self.charts = subject, 0, Charts(subject)

    def counterexample(self, system: System, trace: Trace) -> Iterator[Block]:
        self._drawn_runs += 1
        if self._drawn_runs > MOST_DRAWN_RUNS:
            yield self.steps(system, trace, is_bad=True)
            yield Paragraph(faint(f"Only the first {MOST_DRAWN_RUNS} runs are drawn."))
            return
        names, charts = participants(trace), self.charts.of(system)
        machines = [each for each in system.written_machines if each.name in names] or list(system.written_machines)
        latest = {name: number for number, step in enumerate(trace.steps) for name in step.machines}
        chosen = charts.drawable(sorted(machines, key=lambda each: -latest.get(each.name, -1)), MOST_CHARTS_OF_A_RUN)
        drawn = tuple(each for each in machines if each in chosen)
        figures = [charts.run_figure(each, trace) for each in drawn]
        if 1 < len(names) <= _MOST_LIFELINES and not trace.messages:
            figures.insert(0, _sequence_figure(SequenceChart(trace)))
        yield self.steps(system, trace, is_bad=True, drawn=drawn)._replace(figures=[*_messages(trace), *figures])
        if len(drawn) < len(machines):
            yield Paragraph(faint(f"{len(drawn)} of the {len(machines)} machines that take part are drawn."))

    def scenario(self, system: System, trace: Trace) -> Block:
        return self.steps(system, trace)._replace(figures=_messages(trace))

    def steps(self, system: System, trace: Trace, is_bad: bool = False, drawn: tuple[Machine, ...] = ()) -> Run:
        charts, steps, moments = self.charts.of(system), (trace.start, *trace.steps), list[Moment]()
        columns = _COLUMNS[: 3 + any(each.reads for each in steps)]
        for number in folded(trace):
            if isinstance(number, Fold):
                moments.append(Moment(None, ("⋮", sentence(fold_text(trace, number)), "", "")[: len(columns)]))
                continue
            step, before = steps[number], steps[number - 1] if moments and moments[-1].number is not None else None
            happens = lines(
                strong("The loop starts here.") if number - 1 == trace.loop_start else None,
                *_happenings(self._subject, step, before if number > 1 else None, number),
            )
            after = lines(*_aftermath(step, before, trace.parameters))
            cells: list[Text] = [str(number), happens, after, *[_changed(step.reads, {})] * (len(columns) > 3)]
            if number == len(steps) - 1:
                cells[-1] = lines(cells[-1], *_ending(trace, is_bad))
            active = [charts.keys[each] for machine in drawn for each in charts.states(machine, step.states)]
            around = [charts.keys[each] for machine in drawn for each in charts.states(machine, step.enclosing)]
            fired = [charts.keys[system.transition[each.path]] for each in step.transitions]
            moments.append(Moment(number, cells, active, around, fired, step.machines[:1]))
        return Run(columns, moments, ())


def _messages(trace: Trace) -> list[Figure]:
    return [_sequence_figure(MessageChart(trace), "The messages between the participants")] if trace.messages else []


def _sequence_figure(chart: SequenceChart, title: str = "The run as a sequence chart") -> Figure:
    whole = Figure(title, chart.body, chart.width, chart.height)
    return whole._replace(head=chart.head, head_height=chart.head_height, breaks=chart.breaks)


def _ending(trace: Trace, is_bad: bool) -> Iterator[Text]:
    if trace.loop_start is not None:
        yield strong(f"{'× ' * is_bad}Back to step {trace.loop_start + 1}, for ever.")
    elif is_bad:
        inputs = _changed(trace.last_inputs, trace.steps[-1].inputs if trace.steps else {})
        yield strong(f"× The run ends here{f', with {inputs}' if inputs else ''}.")
    if trace.failure:
        yield Styled("failure", f"Fails: {trace.failure.text}.")


def _changed(values: Mapping[str, str], earlier: Mapping[str, str]) -> str:
    return ", ".join(f"{name}\u00a0=\u00a0{value}" for name, value in values.items() if earlier.get(name) != value)


def _happenings(subject: Subject, step: TraceStep, before: TraceStep | None, number: int) -> Iterator[Text]:
    who = f"{' and '.join(step.machines)}: " if step.machines and len(step.states) > 1 else ""
    has_waited = step.time and (before is None or before.time != step.time)
    yield [strong(who + step.summary), f" (t = {duration_text(step.time)})" if step.time and has_waited else ""]
    yield from (Styled("failure", f"Fault {each.name} {each.kind}: {each.text}.") for each in step.faults)
    if (number or step.transitions) and (inputs := _changed(step.inputs, before.inputs if before else {})):
        yield f"with {inputs}"
    yield from (strong(f"Not in the order of the text: {each}.") for each in step.order)
    for firing in step.transitions:
        move = f"{firing.source} → {firing.target}" if firing.target else f"stays in {firing.source}"
        where = ", ".join(filter(None, (firing.name, subject.line_of(firing.file, firing.line))))
        yield [f"{move} ", faint(f"({where})")]
    yield from (f"sends {each}" for each in step.sent)
    yield step.outcome or ""


def _aftermath(step: TraceStep, before: TraceStep | None, parameters: Mapping[str, str]) -> Iterator[Text]:
    for machine, states in step.states.items():
        if len(step.states) == 1 or machine in step.machines or before is None or before.states[machine] != states:
            around = step.enclosing.get(machine)
            names = f"{machine}: " * (len(step.states) > 1) + ", ".join(states)
            yield [f"{names} ", faint(f"(in {', '.join(around)})")] if around else names
    yield ", ".join(
        f"{'parameter ' * (name in parameters)}{name}\u00a0=\u00a0{new}" for name, (_, new) in step.changes.items()
    )
    yield from (faint(f"queue of {name}: {', '.join(queue)}") for name, queue in step.queues.items())
