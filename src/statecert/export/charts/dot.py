"""A Graphviz drawing: a cluster for each state that has substates."""

from statecert.export.charts.actions import braced
from statecert.export.charts.chart import Chart
from statecert.export.formats import Export, Request
from statecert.export.identifiers import one_line
from statecert.export.templates import render
from statecert.frontend.workspace.notations import EXPORT_MARK
from statecert.model.chart import History, Shape, State, Transition, Trigger

_ENDS = {
    Shape.DONE: 'shape=doublecircle, style=filled, fillcolor=black, width=0.15, label=""',
    Shape.TERMINATED: 'shape=plain, style="", label="X"',
}


def export(request: Request) -> Export:
    chart = Chart(request, plain_names=False, is_picture=True)
    writer, system = _Writer(chart), request.system
    drawn = system.written_machines
    lines = [line for machine in drawn for each in machine.top.children for line in writer.state(each)]
    lines += [writer.edge(each) for each in chart.transitions if each.target and chart.machine_of[each.source] in drawn]
    if system.properties or system.attributes or system.fairness or system.assumptions or system.links:
        chart.note("only the states and transitions are drawn; data, properties and requirements are left out")
    listed = [f"{each.id}: {each.text}" for each in system.properties]
    text = render("dot.j2", mark=EXPORT_MARK, notes=chart.notes + listed, name=_string(system.name), lines=lines)
    return Export(text, chart.warnings("DOT"))


def _string(*lines: str) -> str:
    texts = (one_line(each).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for each in lines)
    return '"' + "\\n".join(texts) + '"'


class _Writer:
    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._ids = {state: f"s{number}" for number, state in enumerate(chart.machine_of)}

    def state(self, state: State, is_region: bool = False) -> list[str]:
        chart, name, machine = self._chart, self._ids[state], self._chart.machine_of[state]
        if state.shape in _ENDS:
            return [f"{name} [{_ENDS[state.shape]}];"]
        if state.is_implicit and state.children:
            return [line for each in state.children for line in self.state(each, is_region)]
        if state.shape is Shape.CHOICE:
            return [f'{name} [shape=diamond, style="", width=0.3, height=0.3, label="", xlabel={_string(state.name)}];']
        internal = [chart.label(each) for each in machine.leaving[state] if each.target is None]
        title = machine.name if len(chart.roots) > 1 and state in chart.roots else state.name
        label = f"label={_string(title, *chart.inscriptions(state), *internal)}"
        style = "rounded,dashed" if is_region else "rounded"
        if not state.children:
            return [f'{name} [{label}, style="{style}"{", peripheries=2" * state.marked_final}];']
        # Graphviz has no edges to clusters: they go to a hidden node, and are cut off at the border.
        lines = [f'{label}; style="{style}";', f"{name} [shape=point, style=invis];"]
        lines += [f"{name}_start [shape=point, width=0.15];"] if machine.decisions[state] else []
        lines += [line for each in state.children for line in self.state(each, state.shape is Shape.PARALLEL)]
        return braced(f"subgraph cluster_{name}", lines)

    def edge(self, transition: Transition) -> str:
        source, target = transition.source, transition.target or transition.source
        machine, label = self._chart.machine_of[source], self._chart.label(transition)
        if transition.history:
            label = f"{label} ({'H*' if transition.history is History.DEEP else 'H'})".lstrip()
        options = [f"label={_string(label)}"] if label else []
        for key, end, other in (("ltail", source, target), ("lhead", target, source)):
            options += [f"{key}=cluster_{self._ids[end]}"] if end.children and not machine.contains(end, other) else []
        start = self._ids[source] + "_start" * (transition.trigger is Trigger.INITIAL)
        return f"{start} -> {self._ids[target]}" + (f" [{', '.join(options)}];" if options else ";")
