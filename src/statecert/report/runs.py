"""Statecharts with their dead parts, and runs drawn on them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import islice
from math import log10

from statecert.export.svg.chart import MARGIN, Marks, chart_body, element_keys
from statecert.export.svg.graphviz import LayoutFailed
from statecert.export.svg.layout import MAX_STATES, MAX_TRANSITIONS, Drawing, Layout, is_too_large
from statecert.export.svg.sequence import SequenceChart, participants
from statecert.model.chart import Machine, State, Transition
from statecert.model.system import System
from statecert.model.text import counted, duration_text
from statecert.report.document import (
    Block,
    Figure,
    Heading,
    Moment,
    Paragraph,
    Run,
    Text,
    faint,
    lines,
    strong,
)
from statecert.report.subject import Subject
from statecert.simulate.traces import Narrator, Trace, TraceStep

MOST_CHARTS, MOST_DRAWN_RUNS, MOST_CHARTS_OF_A_RUN, MOST_STEPS = 40, 20, 6, 200
_MOST_LIFELINES = 12
_COLUMNS = ("Step", "What happens", "Afterwards")


class _Charts:
    """The machines of one system."""

    def __init__(self, system: System, dead: frozenset[str]) -> None:
        self.system, self._dead, narrator = system, dead, Narrator(system)
        self._drawings: dict[Machine, Drawing | None] = {}
        self._named = {m.name: {narrator.state(each): each for each in m.states[1:]} for m in system.machines}
        self.keys: dict[State | Transition, str] = {}
        for number, machine in enumerate(system.machines):
            self.keys |= element_keys(machine, number)

    def leaves(self, machine: Machine, step: TraceStep) -> list[State]:
        return [self._named[machine.name][each] for each in step.states.get(machine.name, ())]

    def drawable(self, machines: Iterable[Machine], most: int) -> list[Machine]:
        return list(islice(filter(self._drawing, machines), most))

    def _drawing(self, machine: Machine) -> Drawing | None:
        if machine not in self._drawings:
            self._drawings[machine] = None
            with suppress(LayoutFailed):  # the report names the machines that it does not draw
                self._drawings[machine] = None if is_too_large(machine) else Layout(machine, self.system).drawing()
        return self._drawings[machine]

    def figure(self, machine: Machine, caption: str, kinds: Mapping[str, str], tags: Mapping[str, str]) -> Figure:
        drawing = self._drawing(machine)
        assert drawing
        dead_tags = {each.path: "dead" for each in machine.states if each.path in self._dead}
        marks = Marks({**dict.fromkeys(self._dead, "dead"), **kinds}, {**dead_tags, **tags})
        return Figure(
            caption, chart_body(drawing, self.keys, marks), drawing.width + 2 * MARGIN, drawing.height + 2 * MARGIN
        )

    def run_figure(self, machine: Machine, trace: Trace) -> Figure:
        steps, numbers = (trace.start, *trace.steps), defaultdict[str, list[str]](list)
        kinds = {each.path: "run" for step in steps for each in self.leaves(machine, step)}
        for number, step in enumerate(steps):
            for firing in step.transitions:
                kinds[firing.path] = "run"
                numbers[firing.path].append(str(number))
        tags = {path: ", ".join(each if len(each) < 4 else (each[0], "…", each[-1])) for path, each in numbers.items()}
        for each in self.leaves(machine, steps[-1]):
            kinds[each.path], tags[each.path] = "last", "✕ end" if trace.loop_start is None else "✕ loop"
        return self.figure(
            machine, f"The run on the statechart of {machine.name}: thick and red, with step numbers", kinds, tags
        )


class Pictures:
    def __init__(self, subject: Subject) -> None:
        self._subject, self._drawn_runs = subject, 0
        dead = {
            s: frozenset(() if r.is_cut_short else (*r.unreachable_states, *r.dead_transitions))
            for s, r in subject.systems()
        }
        self._charts = cache(lambda system: _Charts(system, dead[system]))

    def statecharts(self) -> Iterator[Block]:
        yield Paragraph("What is dead is grey and dotted. Regions are divided by dashed lines.")
        drawn = 0
        for system, result in self._subject.systems():
            count = result.reachable_states
            yield Heading(3, f"System {system.name}")
            reach = f", and {_configurations(count)}" if count else ""
            yield Paragraph(f"It has {counted(len(system.machines), 'machine')}{reach}.")
            machines = self._charts(system).drawable(system.machines, MOST_CHARTS - drawn)
            drawn += len(machines)
            yield from (self._charts(system).figure(each, f"Statechart of {each.name}", {}, {}) for each in machines)
            if left_out := [each.name for each in system.machines if each not in machines]:
                limits = f"{MOST_CHARTS} machines, each of up to {MAX_STATES} states and {MAX_TRANSITIONS} transitions"
                yield Paragraph(
                    f"Not drawn: {', '.join(left_out)}. A report draws up to {limits}, that Graphviz can place."
                )

    def counterexample(self, system: System, trace: Trace) -> Iterator[Block]:
        self._drawn_runs += 1
        if self._drawn_runs > MOST_DRAWN_RUNS:
            yield self.steps(system, trace, is_bad=True)
            yield Paragraph(faint(f"Only the first {MOST_DRAWN_RUNS} runs are drawn."))
            return
        names = participants(trace)
        machines = [each for each in system.machines if each.name in names] or list(system.machines)
        drawn = self._charts(system).drawable(machines, MOST_CHARTS_OF_A_RUN)
        figures = [self._charts(system).run_figure(each, trace) for each in drawn]
        if 1 < len(names) <= _MOST_LIFELINES:
            chart = SequenceChart(trace)
            figures.insert(0, Figure("The run as a sequence chart", chart.body, chart.width, chart.height))
        yield self.steps(system, trace, is_bad=True, drawn=tuple(drawn))._replace(figures=figures)
        if len(drawn) < len(machines):
            yield Paragraph(faint(f"{len(drawn)} of the {len(machines)} machines that take part are drawn."))

    def steps(self, system: System, trace: Trace, is_bad: bool = False, drawn: tuple[Machine, ...] = ()) -> Run:
        charts, steps, moments = self._charts(system), (trace.start, *trace.steps), []
        hidden = range(MOST_STEPS // 4, len(steps) - 3 * MOST_STEPS // 4)
        for number in (*range(min(hidden.start, len(steps))), *range(max(hidden.start, hidden.stop), len(steps))):
            step, follows_gap = steps[number], bool(hidden) and number == hidden.stop
            before = steps[number - 1] if number and not follows_gap else None
            notes = [f"Steps {hidden[0]} to {hidden[-1]} are left out; the JSON has them."] if follows_gap else []
            notes += ["The loop starts here."] * (number - 1 == trace.loop_start)
            ending = _ending(trace, is_bad) if number == len(steps) - 1 else None
            happens = lines(
                *map(strong, notes), *_happenings(self._subject, step, before if number > 1 else None, number)
            )
            cells = (
                str(number),
                happens,
                lines(*_aftermath(step, before, trace.parameters), ending and strong(ending)),
            )
            active = [charts.keys[each] for machine in drawn for each in charts.leaves(machine, step)]
            fired = [charts.keys[system.transition[each.path]] for each in step.transitions]
            moments.append(Moment(number, cells, active, fired))
        return Run(_COLUMNS, moments, ())


def _configurations(count: int) -> str:
    if count < 10**15:
        return counted(count, "reachable configuration")
    return f"about 10^{round(log10(count))} reachable configurations"


def _ending(trace: Trace, is_bad: bool) -> str | None:
    if trace.loop_start is not None:
        return f"{'✕ ' * is_bad}Back to step {trace.loop_start + 1}, for ever."
    inputs = _changed(trace.last_inputs, trace.steps[-1].inputs if trace.steps else {})
    return f"✕ The run ends here{f', with {inputs}' if inputs else ''}." if is_bad else None


def _changed(values: Mapping[str, str], earlier: Mapping[str, str]) -> str:
    return ", ".join(f"{name}\u00a0=\u00a0{value}" for name, value in values.items() if earlier.get(name) != value)


def _happenings(subject: Subject, step: TraceStep, before: TraceStep | None, number: int) -> Iterator[Text]:
    who = f"{' and '.join(step.machines)}: " if step.machines and len(step.states) > 1 else ""
    has_waited = step.time and (before is None or before.time != step.time)
    yield [strong(who + step.summary), f" (t = {duration_text(step.time)})" if step.time and has_waited else ""]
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
        if len(step.states) == 1:
            yield ", ".join(states)
        elif before is None or before.states[machine] != states:
            yield f"{machine}: {', '.join(states)}"
    yield ", ".join(
        f"{'parameter ' * (name in parameters)}{name}\u00a0=\u00a0{new}" for name, (_, new) in step.changes.items()
    )
    yield from (faint(f"queue of {name}: {', '.join(queue)}") for name, queue in step.queues.items())
