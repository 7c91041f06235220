"""The states and transitions of an SCXML document, checked against the rules of its form."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, pairwise

from statecert.base.diagnostics import Code, InputError, did_you_mean, error
from statecert.base.source import Source, Span
from statecert.frontend.problems import Problems, UnreadError
from statecert.syntax.parser import MAX_ERRORS
from statecert.syntax.scxml.markup import Node, Text, parse_xml

NAMESPACE = "http://www.w3.org/2005/07/scxml"
MAX_STATES = 5000
OTHER = "(any other)"  # stands for all the events that only `*` matches
_LAYOUT = frozenset({"editorinfo", "layout", "metadata"})  # what editors add, in namespaces of their own
_CONTENT = "raise send cancel assign if log foreach script"
_IN_A_STATE = "onentry onexit transition state parallel history datamodel invoke defer"
# The attributes and the children of each element. Those that only fsmc has come after the bar.
_FORMS = {
    "scxml": ("initial name version datamodel binding", "state parallel final datamodel script initial transition"),
    "state": ("id initial | satisfies", f"{_IN_A_STATE} initial final"),
    "parallel": ("id | satisfies", _IN_A_STATE),
    "final": ("id | satisfies", "onentry onexit donedata"),
    "history": ("id type", "transition"),
    "initial": ("id", "transition"),
    "transition": ("event cond target type | priority", _CONTENT),
    "onentry": ("", _CONTENT),
    "onexit": ("", _CONTENT),
    "datamodel": ("", "data"),
    "data": ("id expr src | type port dir min max constraint", ""),
    "donedata": ("", "param content"),
    "raise": ("event", ""),
    "send": ("event eventexpr target targetexpr type typeexpr id idlocation delay delayexpr namelist", "param content"),
    "cancel": ("sendid sendidexpr", ""),
    "assign": ("location expr", ""),
    "if": ("cond", f"{_CONTENT} elseif else"),
    "elseif": ("cond", ""),
    "else": ("", ""),
    "log": ("label expr", ""),
    "param": ("name expr location", ""),
    "content": ("expr", ""),
    "defer": ("| event", ""),
}
_HOLD_VALUES = frozenset({"data", "assign", "content"})
_NEEDED = {"data": "id", "raise": "event", "assign": "location", "if": "cond", "elseif": "cond", "param": "name"}
_NEEDED |= {"defer": "event"}
_CHOICES = {
    ("scxml", "binding"): ("early", "late"),
    ("history", "type"): ("shallow", "deep"),
    ("transition", "type"): ("external", "internal"),
}


class Gaps:
    """What is not read. With any of it, no verdict is known."""

    def __init__(self) -> None:
        self.found: dict[Span, UnreadError] = {}

    def add(self, what: str, span: Span, help: str | None = None) -> None:
        self.found.setdefault(span, UnreadError(what, span, help))

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except UnreadError as failure:
            self.found.setdefault(failure.span, failure)


@dataclass(eq=False, repr=False)
class Vertex:
    """A state of any kind, a history, or the root."""

    node: Node
    name: str
    parent: Vertex | None
    children: list[Vertex] = field(default_factory=list)
    histories: list[Vertex] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)
    initial: Arrow | None = None  # of a compound state; of a history, its default

    @cached_property
    def lineage(self) -> tuple[Vertex, ...]:
        return (*(self.parent.lineage if self.parent else ()), self)

    @property
    def is_parallel(self) -> bool:
        return self.node.tag == "parallel"

    @property
    def is_compound(self) -> bool:
        return bool(self.children) and not self.is_parallel

    @property
    def is_final(self) -> bool:
        return self.node.tag == "final"

    @property
    def is_deep(self) -> bool:
        return self.node.value("type") == "deep"

    @property
    def place(self) -> Vertex:
        """The state itself, or the one that a history belongs to."""
        return self.parent if self.parent and self.node.tag == "history" else self

    def parts(self, tag: str) -> list[Node]:
        return [each for each in self.node.children if each.tag == tag]

    def descendants(self) -> Iterator[Vertex]:
        """With itself, in document order."""
        yield self
        for child in self.children:
            yield from child.descendants()

    def is_below(self, other: Vertex) -> bool:
        depth = len(other.lineage)
        return len(self.lineage) > depth and self.lineage[depth - 1] is other

    def is_beside(self, other: Vertex) -> bool:
        """Whether the two lie in different regions of one parallel state."""
        apart = next((a for a, b in zip(self.lineage, other.lineage, strict=False) if a is not b), None)
        return apart is not None and apart.lineage[-2].is_parallel

    def is_in_line_with(self, other: Vertex) -> bool:
        return self is other or self.is_below(other) or other.is_below(self)


@dataclass(eq=False, repr=False)
class Arrow:
    """A transition: one that is written, or the one that an `initial` attribute or the first child stands for."""

    span: Span
    source: Vertex
    targets: tuple[Vertex, ...]
    node: Node | None = None

    @property
    def content(self) -> list[Node]:
        return self.node.children if self.node else []

    @property
    def cond(self) -> Text | None:
        found = self.node.attributes.get("cond") if self.node else None
        return found if found and found.value.strip() else None

    @cached_property
    def descriptors(self) -> list[str]:
        return descriptors_in(self.node.value("event") or "") if self.node else []

    @cached_property
    def is_internal(self) -> bool:
        """Whether it has targets, and yet does not exit its source."""
        is_marked = self.node is not None and self.node.value("type") == "internal" and self.source.is_compound
        return is_marked and bool(self.targets) and all(each.is_below(self.source) for each in self.targets)

    @cached_property
    def domain(self) -> Vertex | None:
        """The state inside which it exits all that is active. None if it has no target."""
        if self.is_internal or not self.targets:
            return self.source if self.targets else None
        around = (each for each in reversed(self.source.lineage[:-1]) if each.is_compound)
        return next(each for each in around if all(target.is_below(each) for target in self.targets))

    @property
    def name(self) -> str:
        return f"{self.source.name}->{'+'.join(each.name for each in self.targets or [self.source])}"


def descriptors_in(text: str) -> list[str]:
    """`a`, `a.` and `a.*` are the same."""
    return [each.removesuffix(".*").removesuffix(".") or "*" for each in text.split()]


class Document:
    def __init__(self, source: Source) -> None:
        """Raises InputError if it is not SCXML. An element that is not read is taken out, and is among the gaps."""
        self.gaps, self._problems, top = Gaps(), Problems(), parse_xml(source)
        if top.tag != "scxml" or top.namespace not in ("", NAMESPACE):
            hint = f'it starts with <scxml xmlns="{NAMESPACE}">'
            raise error(Code.E_SYNTAX, "this is not an SCXML document", top.span, hint)
        self._check_form(top)
        self._stop_if_wrong()
        self.by_id: dict[str, Vertex] = {}
        self.root = self._vertex(top, None)
        self.states = list(self.root.descendants())
        if not self.root.children:
            raise error(Code.E_NO_MACHINE, "this chart has no state", top.span)
        for state in self.states:
            with self._problems.collecting():
                self._read_arrows(state)
        self._stop_if_wrong()
        self.arrows = [each for state in self.states for each in state.arrows]
        self.datamodel = top.value("datamodel")

    def _stop_if_wrong(self) -> None:
        if self._problems.errors:
            raise InputError(*list(self._problems.errors)[:MAX_ERRORS])

    def _check_form(self, node: Node) -> None:
        attributes, children = (each.replace("|", "").split() for each in _FORMS[node.tag])
        with self._problems.collecting():
            _check_attributes(node, attributes)
        kept: list[Node | Span] = []
        for child in node.content:
            if isinstance(child, Span):
                kept.append(child)
            elif node.tag in _HOLD_VALUES:
                self.gaps.add("XML as a value", child.span)
            elif child.namespace not in ("", NAMESPACE):
                if child.tag not in _LAYOUT:
                    self.gaps.add(f"the element <{child.tag}> of another namespace", child.span)
            elif child.tag not in children:
                message = f"<{node.tag}> cannot hold <{child.tag}>"
                self._problems.refuse(error(Code.E_SYNTAX, message, child.span, did_you_mean(child.tag, children)))
            elif child.tag not in _FORMS:
                self.gaps.add(f"<{child.tag}>", child.span)
            elif (node.tag, child.tag) == ("scxml", "transition"):
                self.gaps.add("a transition outside every state", child.span, "put a state around the others")
            else:
                self._check_form(child)
                kept.append(child)
        node.content = kept

    def _vertex(self, node: Node, parent: Vertex | None) -> Vertex:
        name = (node.value("id") or "").strip() or f"{node.tag} at {node.span.line}:{node.span.column}"
        vertex = Vertex(node, name, parent)
        if parent and (first := self.by_id.setdefault(name, vertex)) is not vertex:
            message = f"the id {name} is already used on line {first.node.span.line}"
            self._problems.refuse(error(Code.E_SYNTAX, message, node.span))
        if len(self.by_id) > MAX_STATES:
            raise error(Code.E_LIMIT, f"an SCXML chart can have at most {MAX_STATES:,} states", node.span)
        for child in node.children:
            if child.tag in ("state", "parallel", "final", "history"):
                (vertex.histories if child.tag == "history" else vertex.children).append(self._vertex(child, vertex))
        return vertex

    def _targets(self, text: Text | None) -> tuple[Vertex, ...]:
        if text is None:
            return ()
        for name in (each for each in text.value.split() if each not in self.by_id):
            raise error(Code.E_UNKNOWN_NAME, f"no state has the id {name}", text.span, did_you_mean(name, self.by_id))
        found = tuple(self.by_id[each] for each in dict.fromkeys(text.value.split()))
        for one, other in combinations(found, 2):
            if one.place.is_in_line_with(other.place):
                self.gaps.add(f"a list of targets that has {one.name} and {other.name}, one in the other,", text.span)
                return found[:1]
            if not one.place.is_beside(other.place):
                hint = "targets lie in different regions of a <parallel>"
                raise error(Code.E_SYNTAX, f"{one.name} and {other.name} cannot both be active", text.span, hint)
        return found

    def _read_arrows(self, state: Vertex) -> None:
        written = state.parts("transition")
        state.arrows = [Arrow(e.extent, state, self._targets(e.attributes.get("target")), e) for e in written]
        for one, other in pairwise(written):
            if _rank(other) < _rank(one):
                hint = "SCXML takes the first that is enabled, so put them in the order of their priorities"
                self.gaps.add("a priority that goes against the order of the document", other.span, hint)
        if state.is_compound or state.parts("initial") or state.node.value("initial"):
            state.initial = self._initial(state)
        for history in state.histories:
            if not state.children:
                raise error(Code.E_SYNTAX, f"{state.name} has a history, but no substates", history.node.span)
            history.initial = self._default(history)

    def _initial(self, state: Vertex) -> Arrow:
        elements, named = state.parts("initial"), state.node.attributes.get("initial")
        if len(elements) + bool(named) > 1:
            raise error(Code.E_SYNTAX, f"{state.name} has its initial state twice", elements[-1].span)
        if elements:
            return self._only_arrow(elements[0], state)
        if named and named.value.strip():
            return _inside(state, Arrow(named.span, state, self._targets(named)))
        return Arrow(state.node.span, state, (state.children[0],))

    def _default(self, history: Vertex) -> Arrow:
        """fsmc and Qt leave it out, and then the state is entered as usual."""
        state = history.place
        if history.parts("transition"):
            found = self._only_arrow(history.node, state)
        else:
            usual = state.initial.targets if state.initial else tuple(state.children)
            found = Arrow(history.node.span, state, usual)
        if any(each in state.histories for each in found.targets):
            hint = "give it a <transition> to a substate"
            raise error(Code.E_SYNTAX, f"the default of {history.name} is a history of {state.name}", found.span, hint)
        return found

    def _only_arrow(self, holder: Node, state: Vertex) -> Arrow:
        node, *others = holder.children or [holder]
        if (
            others
            or node is holder
            or {"event", "cond"} & set(node.attributes)
            or not (node.value("target") or "").strip()
        ):
            message = f"<{holder.tag}> holds one <transition>, with a target and without an event or a cond"
            raise error(Code.E_SYNTAX, message, node.span)
        return _inside(state, Arrow(node.span, state, self._targets(node.attributes["target"]), node))


def _inside(state: Vertex, arrow: Arrow) -> Arrow:
    for target in (each for each in arrow.targets if not each.is_below(state)):
        raise error(Code.E_SYNTAX, f"{state.name} cannot start in {target.name}, which is not inside it", arrow.span)
    return arrow


def _rank(transition: Node) -> float:
    text = (transition.value("priority") or "").strip()
    if text and not (text.isascii() and text.isdigit()):
        raise error(Code.E_SYNTAX, "a priority is a whole number", transition.attributes["priority"].span)
    return float(text or "inf")


def _check_attributes(node: Node, known: list[str]) -> None:
    for name, text in node.attributes.items():
        if name not in known:
            raise error(Code.E_SYNTAX, f"<{node.tag}> has no attribute {name}", text.span, did_you_mean(name, known))
        if text.value not in (choices := _CHOICES.get((node.tag, name), (text.value,))):
            raise error(Code.E_SYNTAX, f"the {name} of <{node.tag}> is {' or '.join(choices)}", text.span)
        if name.endswith("expr") and (plain := name.removesuffix("expr")) in node.attributes:
            raise error(Code.E_SYNTAX, f"<{node.tag}> cannot have both {plain} and {name}", text.span)
    if node.tag in _NEEDED and not (node.value(_NEEDED[node.tag]) or "").strip():
        raise error(Code.E_SYNTAX, f"<{node.tag}> needs the attribute {_NEEDED[node.tag]}", node.span)
