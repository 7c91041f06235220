"""The chart as it is written, for pictures. Each state and transition has the path of the one that runs."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from statecert.base.source import Source, Span
from statecert.frontend.scxml.document import Arrow, Document, Vertex
from statecert.frontend.scxml.machine import Assembly
from statecert.model.chart import History, Machine, State, Transition, Trigger
from statecert.model.expr import TRUE
from statecert.model.statements import Block, Opaque
from statecert.syntax.scxml.markup import Node


def _given(node: Node, attribute: str) -> str:
    return node.value(attribute) or node.value(f"{attribute}expr") or ""


def _words(node: Node) -> str:
    match node.tag:
        case "assign":
            return f"{node.value('location')} = {node.value('expr') or node.text}"
        case "if":
            return f"if {node.value('cond')} …"
        case "send" if delay := _given(node, "delay"):
            return f"send {_given(node, 'event')} after {delay}"
    return f"{node.tag} {_given(node, 'event') or _given(node, 'sendid')}"


def _labels(nodes: Iterable[Node]) -> Block:
    return tuple(
        Opaque(e.span, TRUE, (), name=" ".join(_words(e).replace("'", '"').split())) for e in nodes if e.tag != "log"
    )


def picture_of(document: Document, assembly: Assembly, machine: Machine) -> Machine:
    states: dict[Vertex, State] = {}
    for state in reversed(document.states):
        entry, leaving = (
            _labels(e for part in state.parts(tag) for e in part.children) for tag in ("onentry", "onexit")
        )
        children, running = tuple(states[each] for each in state.children), assembly.states[state]
        is_final = running.marked_final or state.is_final
        states[state] = replace(running, children=children, entry=entry, exit=leaving, marked_final=is_final)

    def drawn(arrow: Arrow, running: Transition) -> Iterator[Transition]:
        """An arrow to each target."""
        cond = arrow.cond and Span(Source(arrow.span.source.name, arrow.cond.value), 0, len(arrow.cond.value))
        bare = replace(
            running, source=states[arrow.source], target=None, condition=TRUE, guard_span=cond, priority=None
        )
        for number, target in enumerate(arrow.targets):
            history = None if target.place is target else History.DEEP if target.is_deep else History.SHALLOW
            resumes_itself = running.is_decision and target.place is arrow.source
            for end in target.initial.targets if target.initial and resumes_itself else [target]:
                effect = () if number else _labels(arrow.content)
                yield replace(bare, target=states[end.place], history=history, effect=effect)
        if not arrow.targets:
            yield replace(bare, effect=_labels(arrow.content))

    whole = states[document.root]
    top = replace(machine.top, children=(whole,))
    transitions = [Transition(f"{top.path}.(0)", machine.name, top.span, top, whole, Trigger.INITIAL)]
    for state, start in assembly.initials.items():
        transitions += drawn(state.initial, start) if state.initial else ()
    for arrow, copies in assembly.copies.items():
        in_place = {each.signal: each for each in reversed(copies)}
        transitions += (each for running in reversed(in_place.values()) for each in drawn(arrow, running))
    return replace(machine, top=top, transitions=tuple(transitions))
