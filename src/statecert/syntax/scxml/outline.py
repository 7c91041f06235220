"""A chart's names as a SysML state definition, so that formulas and requirements are read as for any other model.

The outline has no behaviour worth the name. It only uses each event and value, so that the reader keeps them.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from statecert.base.source import Source, Span
from statecert.syntax.directives import Directive, parse_directive
from statecert.syntax.parser import parse
from statecert.syntax.scxml.markup import Node
from statecert.syntax.tree import Element, Placement, SourceTree

_USER = "'(outline)'"


class Placed(NamedTuple):
    directive: Directive
    inside: Node  # a state, or the root
    before: Node | Directive | None = None  # a state, a transition or a property


class Contents(NamedTuple):
    states: Mapping[Node, str]  # with their names, the root first
    holder: str | None  # the name of a state around them all, if one has the name of a value or a signal
    package: str  # of the events
    events: Collection[str]
    dotted: Collection[str]  # the events that a formula may name like `door.open`, as well as like `'door.open'`
    signals: Collection[str]  # the events that a directive declares
    inputs: Iterable[str]
    variables: Mapping[str, bool]  # whether each is a number
    directives: Sequence[Placed]


def directive_at(place: Span, text: str) -> Directive:
    """One that the file implies, for example by an attribute."""
    source = _on_line(place, f"@fsm:{text}")
    return parse_directive(Span(source, place.line - 1, len(source.text)))


def marker_of(transition: Node) -> str:
    """The name of what stands for it in the outline, if a requirement is linked to it."""
    return f"(transition {transition.span.start})"


def _on_line(place: Span, text: str) -> Source:
    return Source(place.source.name, "\n" * (place.line - 1) + text)


def _quoted(name: str) -> str:
    """Also a keyword."""
    return "'" + name.replace("\\", "\\\\").replace("'", "\\'") + "'"


def outline_of(contents: Contents) -> SourceTree:
    root, *_ = contents.states
    linked = dict.fromkeys(e.before for e in contents.directives if isinstance(e.before, Node))
    markers = [each for each in linked if each not in contents.states]
    lines = [f"transition {_quoted(marker_of(each))} first {_USER} then {_USER};" for each in markers]
    lines += [f"state {_USER};", *_events(contents), *_uses(contents)]
    (parsed,) = parse(_on_line(root.span, f"state def S {{ {' '.join(lines)} }}")).elements
    elements: dict[Node, Element] = dict(zip(markers, parsed.body, strict=False))
    around: dict[Node, list[Element]] = {}

    def state(node: Node, above: list[Element]) -> Element:
        element = elements[node] = Element("state", node.span, name=contents.states[node], name_span=node.span)
        around[node] = [*above, element]
        element.body = tuple(state(each, around[node]) for each in node.children if each in contents.states)
        element.modifiers = frozenset({"parallel"} if node.tag == "parallel" and element.body else ())
        return element

    whole, source = state(root, []), root.span.source
    if contents.holder:
        whole.body = (Element("state", root.span, name=contents.holder, name_span=root.span, body=whole.body),)
        around |= {node: [whole, *whole.body, *line[1:]] for node, line in around.items() if node is not root}
    whole.is_definition, whole.span, whole.body = True, Span(source, 0, len(source.text)), whole.body + parsed.body
    placements = tuple(
        Placement(directive, around[inside], elements[before] if isinstance(before, Node) else before)
        for directive, inside, before in contents.directives
    )
    return SourceTree(source, (whole,), (), placements)


def _events(contents: Contents) -> Iterable[str]:
    """They are in packages, since a state may have the name of one."""
    own = [_quoted(name) for name in contents.events if name not in contents.signals]
    paths = [*map(_quoted, contents.signals), *(f"{contents.package}::{each}" for each in own)]
    yield f"package {contents.package} {{ {' '.join(f'item def {each};' for each in own)} }}"
    for name in contents.dotted:
        *packages, last = map(_quoted, (f"({name})", *name.split(".")))
        yield "".join(f"package {each} {{ " for each in packages) + f"item def {last};" + " }" * len(packages)
        paths.append("::".join((*packages, last)))
    yield from (f"transition first {_USER} accept {each} then {_USER};" for each in paths)


def dotted_event(path: str, dotted: Iterable[str]) -> str | None:
    """The one that the outline's event with that path spells without quotes, if it does."""
    return next((each for each in dotted if f"{_quoted(f'({each})')}::" in path), None)


def _uses(contents: Contents) -> Iterable[str]:
    """A number is given a value that no type can hold, so that the bounds of its type become a property."""
    for name in map(_quoted, contents.inputs):
        yield f"transition first {_USER} if {name} == {name} then {_USER};"
    for name, is_number in contents.variables.items():
        value = f"{_quoted(name)} - {2**70}" if is_number else _quoted(name)
        yield f"transition first {_USER} do action {{ assign {_quoted(name)} := {value}; }} then {_USER};"
