"""Statecharts with their dead parts, their links to requirements, and runs drawn on them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from itertools import islice
from math import log10

from statecert.export.svg.chart import MARGIN, Marks, chart_body, element_keys, landmarks
from statecert.export.svg.graphviz import LayoutFailed
from statecert.export.svg.layout import MAX_STATES, MAX_TRANSITIONS, Drawing, Layout, is_too_large
from statecert.model.chart import Machine, State, Transition
from statecert.model.system import System
from statecert.model.text import counted
from statecert.report.document import Block, Figure, Heading, Link, Paragraph, Text, joined
from statecert.report.subject import Subject
from statecert.requirements.matrix import RequirementResult
from statecert.simulate.traces import Narrator, Trace, TraceStep

MOST_CHARTS = 40


class SystemCharts:
    """The machines of one system."""

    def __init__(self, system: System, dead: frozenset[str], links: Mapping[str, tuple[str, str]]) -> None:
        self._system, self._dead, self._links, narrator = system, dead, links, Narrator(system)
        self._drawings: dict[Machine, Drawing | None] = {}
        self._named = {m.name: {narrator.state(each): each for each in m.states[1:]} for m in system.machines}
        self.keys: dict[State | Transition, str] = {}
        for number, machine in enumerate(system.machines):
            self.keys |= element_keys(machine, number)
        self._running: dict[State | Transition, State | Transition] = {}  # for what is drawn of an SCXML chart
        for chart in filter(None, (each.written for each in system.machines)):
            self._running |= {each: system.state[each.path] for each in chart.states}
            self._running |= {each: system.transition[each.path] for each in chart.transitions}
        self.keys |= {drawn: self.keys[running] for drawn, running in self._running.items()}

    def states(self, machine: Machine, names: Mapping[str, tuple[str, ...]]) -> list[State]:
        return [self._named[machine.name][each] for each in names.get(machine.name, ())]

    def drawable(self, machines: Iterable[Machine], most: int) -> list[Machine]:
        return list(islice(filter(self._drawing, machines), most))

    def _drawing(self, machine: Machine) -> Drawing | None:
        if machine not in self._drawings:
            self._drawings[machine] = None
            with suppress(LayoutFailed):  # the report names the machines that it does not draw
                drawn = machine.written or machine
                self._drawings[machine] = None if is_too_large(drawn) else Layout(drawn, self._system).drawing()
        return self._drawings[machine]

    def elements(self, machine: Machine) -> list[State | Transition]:
        """Those that its picture has."""
        drawing = self._drawing(machine)
        if drawing is None:
            return []
        drawn: list[State | Transition] = [*(e.state for e in drawing.frames), *(e.transition for e in drawing.pieces)]
        return [self._running.get(each, each) for each in drawn]

    def figure(self, machine: Machine, caption: str, marks: Marks) -> Figure:
        """On paper, one that is too large shows only what has a mark, if anything has."""
        drawing = self._drawing(machine)
        assert drawing
        kinds = {**dict.fromkeys(self._dead, "dead"), **marks.kinds}
        tags = {**{each.path: "dead" for each in machine.states if each.path in self._dead}, **marks.tags}
        body = chart_body(drawing, self.keys, Marks(kinds, tags, self._links, marks.anchors))
        focus = [point for path, point in landmarks(drawing) if path in marks.kinds or not marks.kinds]
        return Figure(caption, body, drawing.width + 2 * MARGIN, drawing.height + 2 * MARGIN, machine.name, focus)

    def run_figure(self, machine: Machine, trace: Trace) -> Figure:
        steps: tuple[TraceStep, ...] = (trace.start, *trace.steps)
        numbers = defaultdict[str, list[str]](list)
        kinds = {each.path: "run" for step in steps for each in self.states(machine, step.states)}
        for number, step in enumerate(steps):
            for firing in step.transitions:
                kinds[firing.path] = "run"
                numbers[firing.path].append(str(number))
        tags = {path: ", ".join(each if len(each) < 4 else (each[0], "…", each[-1])) for path, each in numbers.items()}
        for each in self.states(machine, steps[-1].states):
            kinds[each.path], tags[each.path] = "last", "× end" if trace.loop_start is None else "× loop"
        caption = f"The run on the statechart of {machine.name}: thick and red, with step numbers"
        return self.figure(machine, caption, Marks(kinds, tags))


class Charts:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._coverage = {system: each for (system, _), each in zip(subject.systems(), subject.coverage, strict=True)}
        self.of = cache(self._of)

    def _of(self, system: System) -> SystemCharts:
        subject, (result, elements) = self._subject, self._coverage[system]
        dead = () if result.is_cut_short else (*result.unreachable_states, *result.dead_transitions)
        known = {row.id for row in subject.results.requirements}
        links = {  # with several requirements, to the row that lists them
            each.path: (subject.anchor(names[0]) if len(names) == 1 else subject.row_anchor(each), ", ".join(names))
            for each in elements
            if (names := [name for name in each.requirements if name in known])
        }
        return SystemCharts(system, frozenset(dead), links)

    @cached_property
    def _drawn(self) -> dict[System, list[Machine]]:
        found, room = {}, MOST_CHARTS
        for system in self._coverage:
            found[system] = self.of(system).drawable(system.written_machines, room) if room else []
            room -= len(found[system])
        return found

    @cached_property
    def _anchors(self) -> dict[State | Transition, str]:
        return {
            each: f"c{number}.{self.of(system).keys[each]}"
            for number, (system, machines) in enumerate(self._drawn.items())
            for machine in machines
            for each in self.of(system).elements(machine)
        }

    def link(self, text: str, element: State | Transition | None) -> Text:
        """To the element in its statechart, if that is drawn."""
        return Link(text, self._anchors[element]) if element in self._anchors else text

    def links(self, row: RequirementResult, kind: type[State | Transition], separator: str = ", ") -> list[Text]:
        """To the states or the transitions that the requirement covers."""
        covered = [each for each in row.linked if isinstance(each, State | Transition)]
        covered += [end for e in covered if isinstance(e, Transition) for end in (e.source, e.target) if end]
        named = {each.name: each for each in reversed(covered) if isinstance(each, kind)}
        names = row.states if kind is State else row.transitions
        return joined(
            (self.link(name, named.get(name) or named.get(name.rpartition(" (")[0])) for name in names), separator
        )

    def statecharts(self) -> Iterator[Block]:
        yield Paragraph(
            "What is dead is grey and dotted. Regions are divided by dashed lines. "
            "A state or an arrow that has a requirement is a link to it."
        )
        for system, result in self._subject.systems():
            count, machines = result.reachable_states, self._drawn[system]
            yield Heading(3, f"System {system.name}")
            reach = f", and {_configurations(count)}" if count else ""
            yield Paragraph(f"It has {counted(len(system.written_machines), 'machine')}{reach}.")
            for machine in machines:
                anchors = {each.path: self._anchors[each] for each in self.of(system).elements(machine)}
                yield self.of(system).figure(machine, f"Statechart of {machine.name}", Marks(anchors=anchors))
            if left_out := [each.name for each in system.written_machines if each not in machines]:
                limits = f"{MOST_CHARTS} machines, each of up to {MAX_STATES} states and {MAX_TRANSITIONS} transitions"
                yield Paragraph(
                    f"Not drawn: {', '.join(left_out)}. A report draws up to {limits}, that Graphviz can place."
                )


def _configurations(count: int) -> str:
    if count < 10**15:
        return counted(count, "reachable configuration")
    return f"about 10^{round(log10(count))} reachable configurations"
