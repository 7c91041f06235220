"""What a chart says beyond SCXML: the `@fsm:` directives in its comments, and fsmc's attributes."""

import re
from typing import NamedTuple

from statecert.base.diagnostics import Code, error
from statecert.base.source import Span
from statecert.frontend.behaviour.environment import MAX_QUEUE
from statecert.frontend.dialect import names as dialect
from statecert.frontend.dialect.declarations import declaration_of
from statecert.frontend.problems import Problems
from statecert.frontend.scxml.document import OTHER, Document, Vertex, descriptors_in
from statecert.model.expr import BOOL, INT, REAL, Sort
from statecert.syntax.directives import (
    PROPERTY_WORDS,
    WORDS,
    Directive,
    directive_in,
    items,
    parse_directive,
    state_settings,
)
from statecert.syntax.scxml.markup import Node
from statecert.syntax.scxml.outline import Placed, directive_at

_SORTS = {name: sort for name, (sort, _, _) in dialect.TYPES.items()}
_SORTS |= {"Boolean": BOOL, "boolean": BOOL, "Integer": INT, "Natural": INT, "Positive": INT, "Real": REAL}


class Declared(NamedTuple):
    span: Span
    sort: Sort | None  # none for a type that is not read
    is_input: bool = False


class Directives:
    def __init__(self, document: Document, problems: Problems) -> None:
        self._document, self._problems, self._root = document, problems, document.root.node
        self._states = {each.node: each for each in document.states}
        self._arrows = {each.node for each in document.arrows}
        self.placed: list[Placed] = []  # those that the reader of SysML gives their meaning
        self.name = (self._root.value("name") or "").strip()
        self.external: dict[str, Span] = {}
        self.is_closed = False
        self.capacity: int | None = None
        self.values: dict[str, Declared] = {}
        self.signals: dict[str, dict[str, Declared]] = {}  # with their fields
        self.finals: set[Vertex] = set()
        self.defers = {
            e: descriptors_in(" ".join(d.value("event") or "" for d in e.parts("defer"))) for e in document.states
        }
        self._read(self._root, document.root)

    def _read(self, node: Node, state: Vertex) -> None:
        waiting: list[Directive] = []  # for what they stand before
        with self._problems.collecting():
            self._read_attributes(node)
        for each in node.content:
            if isinstance(each, Node):
                if each in self._states or each in self._arrows:
                    self._attach(waiting, each, state)
                self._read(each, self._states.get(each, state))
            for text in _directives_in(each) if isinstance(each, Span) else ():
                with self._problems.collecting():
                    directive = parse_directive(text, WORDS | {"closed", "name"})
                    if directive.word in ("req", "final"):
                        waiting.append(directive)
                    else:
                        self._add(directive, state)
                    if directive.word in PROPERTY_WORDS:
                        self._attach(waiting, directive, state)
        self._attach(waiting, node if node in self._arrows else state.node, state)

    def _attach(self, waiting: list[Directive], target: Node | Directive, state: Vertex) -> None:
        for directive in waiting:
            with self._problems.collecting():
                if directive.word == "req":
                    self.placed.append(Placed(directive, state.node, target))
                elif isinstance(target, Node) and target in self._states and target is not self._root:
                    directive.match("", "with nothing after it")
                    self.finals.add(self._states[target])
                else:
                    raise error(Code.E_DIRECTIVE, "@fsm:final must stand before a state", directive.span)
        waiting.clear()

    def _read_attributes(self, node: Node) -> None:
        for name in re.findall(r"[^\s,;]+", node.value("satisfies") or ""):
            self.placed.append(Placed(directive_at(node.span, f"req {name}"), node, node))
        if node.tag != "data":
            return
        if not re.fullmatch(r"(?!\d)[\w$]+", node.value("id") or ""):
            raise error(Code.E_SYNTAX, "the id of a <data> is a name of ECMAScript", node.attributes["id"].span)
        given = {key: " ".join(text.value.split()).replace('"', "'") for key, text in node.attributes.items()}
        is_port, keys = given.get("port") == "true", ("type", "dir", "min", "max", "constraint")
        if is_port or given.get("type") in _SORTS or given.keys() & keys[1:]:
            pairs = "".join(f' {key}="{given[key]}"' for key in keys if key in given)
            self._declare(directive_at(node.span, f'{"port" if is_port else "var"} name="{given["id"]}"{pairs}'))

    def _add(self, directive: Directive, state: Vertex) -> None:
        word = directive.word
        if word in ("var", "port", "signal"):
            self._declare(directive)
        elif word in (*PROPERTY_WORDS, "fair", "assume"):
            self.placed.append(Placed(directive, state.node))
        elif word == "state":
            self.placed.append(Placed(directive, self._named_by(directive, state).node))
        elif word in ("external", "defer"):
            if not (names := descriptors_in(" ".join(each.text.strip("'") for each in items(directive.arguments)))):
                raise directive.malformed("Event, Event")
            self.external |= {OTHER if e == "*" else e: directive.span for e in names if word == "external"}
            self.defers[state] += names if word == "defer" else []
        elif word == "closed":
            directive.match("", "with nothing after it")
            self.is_closed = True
        elif word == "queue":
            (number,) = directive.match(r"=?\s*0*([1-9]\d{0,8})", "N, with N at least 1")
            self.capacity = int(number.text if number else 0)
            if self.capacity > MAX_QUEUE:
                raise error(Code.E_LIMIT, f"a queue can hold at most {MAX_QUEUE} events", number)
        elif word == "name":
            (name,) = directive.match(r'(?:name\s*=|=)?\s*"?([^"=\n]+)"?', "name=Pump")
            self.name = name.text if name else self.name
        else:
            raise error(Code.E_DIRECTIVE, f"@fsm:{word} has no meaning in SCXML", directive.span)

    def _named_by(self, directive: Directive, state: Vertex) -> Vertex:
        settings = state_settings(directive)
        if "history" in settings:
            raise error(Code.E_DIRECTIVE, "in SCXML a history is written <history>", settings["history"])
        found = self._document.by_id.get(settings["name"].text) if "name" in settings else state
        if found is None or found.node not in self._states:
            raise error(Code.E_UNKNOWN_NAME, f"no state has the id {settings['name'].text}", settings["name"])
        return found

    def _declare(self, directive: Directive) -> None:
        element, span = declaration_of(directive), directive.span
        name, typed = element.name or "", element.body if directive.word == "signal" else (element,)
        found = {
            each.name: Declared(span, _SORTS.get(each.typed_by[0].span.text), "out" not in each.modifiers)
            for each in typed
            if each.name and each.typed_by
        }
        if name in (self.signals if directive.word == "signal" else self.values):
            raise error(Code.E_DIRECTIVE, f"{name} is declared twice", span)
        if directive.word != "signal":
            self.values[name] = found[name]._replace(is_input=directive.word == "port" and found[name].is_input)
        elif found:
            self.signals[name] = found
        if directive.word != "signal" and not found[name].sort:
            self._document.gaps.add(f"{name}, whose type is neither a number nor a Boolean,", span)
        elif found:
            self.placed.append(Placed(directive, self._root))


def _directives_in(comment: Span) -> list[Span]:
    """Each goes on to the next, or to the end of the comment, so that no line of a formula is lost."""
    source, start, end = comment
    lines = (Span(source, *each.span()) for each in re.compile(r".+").finditer(source.text, start, end))
    starts = [found.start for found in map(directive_in, lines) if found]
    return [Span(source, *each) for each in zip(starts, [*starts[1:], end], strict=False)]
