"""The lines of a state diagram. Mermaid and PlantUML differ only in what `Notation` holds."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from statecert.export.charts.actions import indented
from statecert.export.charts.chart import Chart
from statecert.export.charts.declarations import Declarations
from statecert.export.formats import Export, Request
from statecert.export.identifiers import one_line
from statecert.export.templates import render
from statecert.frontend.workspace.notations import EXPORT_MARK
from statecert.model.chart import History, Shape, State, Transition, Trigger
from statecert.model.expr import Fact, atoms_of

_DIRECTIONS = "(?:TB|BT|RL|LR)"


@dataclass(frozen=True)
class Notation:
    name: str
    comment: str
    entity: str  # how a character is written by its number
    is_mermaid: bool


def draw(request: Request, notation: Notation) -> Export:
    chart = Chart(request, plain_names=True)
    writer = _Writer(chart, notation)
    body, declarations = writer.body(), writer.declarations
    declared = [*declarations.types(), *declarations.attributes(), *declarations.ports()]
    declared += [f"action def {each};" for each in chart.actions.opaque if chart.actions.declared]
    declared += [*chart.actions.declared, *declarations.requirements()]
    directives = [
        f"@fsm:declare {each}" for each in declared if not re.fullmatch(r"item def \w+;", each) or writer.needs(each)
    ]
    text = render(
        f"{notation.name.lower()}.j2",
        mark=EXPORT_MARK,
        name=writer.name,
        directives=["@fsm:machines"] * (len(chart.roots) != 1) + directives + list(declarations.directives()),
        notes=chart.notes,
        body=list(_without_directions(body)) if notation.is_mermaid else body,
    )
    return Export(text, chart.warnings(notation.name))


def _without_directions(lines: list[str]) -> Iterator[str]:
    """Mermaid takes any line for `direction TB` that holds those letters, even across the end of the line.

    It removes comments first, but not an empty one.
    """
    ends_with_the_word = False
    for line in lines:
        if not line.lstrip().startswith("%%"):
            if ends_with_the_word and re.match(rf"\s*{_DIRECTIONS}", line, re.IGNORECASE):
                yield line[: len(line) - len(line.lstrip())] + "%%"
            ends_with_the_word = line.rstrip().lower().endswith("direction")
        yield line


class _Writer:
    def __init__(self, chart: Chart, notation: Notation) -> None:
        self._chart, self._names, self._notation = chart, chart.names, notation
        self.declarations = Declarations(chart)
        roots, system = chart.roots, chart.system
        self._top = roots[0] if len(roots) == 1 and not self._needs_a_box(roots[0]) else None
        self.name = self._names[self._top] if self._top else self._names.claim(system.name)
        self._arrows: dict[State | None, list[Transition]] = defaultdict(list)
        self._crossed: set[State] = set()  # the parallel states whose regions an arrow enters or leaves
        for each in chart.transitions:
            self._arrows[self._place(each)].append(each)
            self._crossed.update(self._crossings(each))
        accepted = (each.signal.event for each in chart.transitions if each.signal)
        related = {path for each in system.events for path in each.generals}
        self._implied = {f"item def {self._names[system.event[path]]};" for path in accepted if path not in related}

    def _crossings(self, transition: Transition) -> Iterator[State]:
        ends = [transition.source, transition.target] if transition.target else []
        lines = [self._chart.lineage(each) for each in ends]
        for line, other in zip(lines, lines[::-1], strict=True):
            for above, below in pairwise(line):
                if below not in other or (below in ends and not transition.is_decision):
                    yield above

    def needs(self, declaration: str) -> bool:
        """An event that an arrow names needs no declaration, unless a declared name is close enough to warn of."""
        return declaration not in self._implied or len(self._implied) < len(self._chart.system.events)

    def _needs_a_box(self, root: State) -> bool:
        chart, machine = self._chart, self._chart.machine_of[root]
        atoms = atoms_of(*chart.system.formulas)
        is_named = any(each.name == root.path and each.value[0] is not Fact.DISCARDED for each in atoms)
        is_end = any(root in (each.source, each.target) for each in chart.transitions if not each.is_decision)
        acts = root.defers or chart.behaviour(root)
        is_plain = root.shape is Shape.PLAIN and chart.children(root) and len(machine.top.children) == 1
        return bool(is_named or is_end or acts or root.marked_final or not is_plain)

    def _place(self, transition: Transition) -> State | None:
        """Mermaid moves a state into any body that mentions it, so an arrow between levels stands at the top."""
        chart, source, target = self._chart, transition.source, transition.target
        if target is None:
            return source
        owner = chart.owner(transition)
        is_local = all(chart.lineage(end)[-2:-1] == [owner] for end in (source, target))
        has_end_point = transition.trigger is Trigger.INITIAL or target.shape in (Shape.DONE, Shape.TERMINATED)
        return owner if is_local or has_end_point or not (self._notation.is_mermaid or owner in chart.roots) else None

    def _comments(self, directives: list[str]) -> list[str]:
        return [f"{self._notation.comment} {each}" for each in directives]

    def body(self) -> list[str]:
        chart = self._chart
        if self._top:
            lines = self._inside(self._top)
        else:
            lines = [line for root in chart.roots for line in self._state(root)]
            lines += [f"[*] --> {self._names[chart.roots[0]]}"] if len(chart.roots) == 1 else []
        lines += [line for each in self._arrows[None] for line in self._arrow(each)]
        links = self.declarations.links(None) + (self.declarations.links(self._top) if self._top else [])
        return lines + self._comments(links)

    def _state(self, state: State) -> list[str]:
        name, is_mermaid = self._names[state], self._notation.is_mermaid
        lines = self._comments(self.declarations.links(state) + ["@fsm:final"] * state.marked_final)
        if state.shape is Shape.CHOICE:
            return [*lines, f"state {name} <<choice>>"]
        written = [(list[str](), text) for text in self._chart.inscriptions(state)]
        for each in self._arrows[state]:
            if each.target is None:
                label = self._chart.label(each)
                written.append((self._before(each), label if "/ " in label else f"{label} /".lstrip()))
        inside = self._inside(state)
        shown = (
            self._chart.machine_of[state].name
            if state in self._chart.roots[len(self._chart.roots) == 1 :]
            else state.name
        )
        # In Mermaid a line in a state replaces its name, unless the name is given as a line too.
        is_plain = shown == name and not (is_mermaid and written)
        head = f"state {name}" if is_plain else f'state "{self._text(shown)}" as {name}'
        if not inside:
            lines.append(name if is_mermaid and is_plain else head)
        elif is_mermaid and written:  # it refuses such lines in a state with a body
            hidden = [
                each for before, text in written for each in (*before, *self._comments([f"@fsm:behaviour {text}"]))
            ]
            note = [f"note right of {name}", *indented([text for _, text in written]), "end note"]
            return [*lines, f"{head} {{", *indented([*hidden, *inside]), "}", *note]
        else:
            lines += [f"{head} {{", *indented(inside), "}"]
        return lines + [line for before, text in written for line in (*before, f"{name} : {text}")]

    def _text(self, name: str) -> str:
        special = rf"(?i)[^\w .,+=?!-]|__|--|\.\.|==|(?<=direction) (?= *{_DIRECTIONS})"
        return re.sub(special, self._entities, one_line(name))

    def _entities(self, found: re.Match[str]) -> str:
        return "".join(self._notation.entity.format(ord(each)) for each in found[0])

    def _inside(self, state: State) -> list[str]:
        chart, children = self._chart, self._chart.children(state)
        directives = list(self.declarations.of_machine(chart.machine_of[state])) if state in chart.roots else []
        arrows = [each for each in self._arrows[state] if each.target]
        is_parallel = state.shape is Shape.PARALLEL
        # Neither renderer lets an arrow cross the line between regions.
        is_divided = is_parallel and len(children) > 1 and state not in self._crossed and not arrows
        lines = self._comments(directives + ["@fsm:parallel"] * (is_parallel and not is_divided))
        if is_parallel and not is_divided:
            chart.note(f"the regions of {state.name} are drawn as plain substates, marked @fsm:parallel", state.span)
        for position, child in enumerate(children):
            lines += ["--"] * (is_divided and position > 0) + self._state(child)
        arrows.sort(key=lambda each: each.trigger is not Trigger.INITIAL)
        return lines + [line for each in arrows for line in self._arrow(each)]

    def _before(self, transition: Transition) -> list[str]:
        named = [f"@fsm:trans id={self._names[transition]}"] if transition.is_named else []
        return self._comments(self.declarations.links(transition) + named)

    def _arrow(self, transition: Transition) -> list[str]:
        lines, target, history = self._before(transition), transition.target or transition.source, transition.history
        end = "[*]" if target.shape in (Shape.DONE, Shape.TERMINATED) else self._names[target]
        if target.shape is Shape.TERMINATED:
            lines += self._comments(["@fsm:terminate"])
            self._chart.note("terminating is drawn like finishing, and marked @fsm:terminate", transition.span)
        if history and self._notation.is_mermaid:
            lines += self._comments([f"@fsm:history {history.name.lower()}"])
            self._chart.note("history is not drawn, only marked @fsm:history", transition.span)
        elif history:
            end += "[H*]" if history is History.DEEP else "[H]"
        start = "[*]" if transition.trigger is Trigger.INITIAL else self._names[transition.source]
        label = self._chart.label(transition)
        return [*lines, f"{start} --> {end} : {label}" if label else f"{start} --> {end}"]
