"""Executable content as statements."""

from collections.abc import Iterator, Sequence
from itertools import product, takewhile

from statecert.base.source import Span
from statecert.frontend.problems import UnreadError
from statecert.frontend.scxml.data import Hidden, implied
from statecert.frontend.scxml.delayed import delayed
from statecert.frontend.scxml.document import Gaps, Vertex
from statecert.frontend.scxml.events import WHOLE, Events, Load
from statecert.frontend.scxml.expressions import Expressions, Site, exactly
from statecert.frontend.scxml.pending import Payload, Pending
from statecert.frontend.scxml.values import Value
from statecert.model.build import all_of, any_of, not_
from statecert.model.expr import BOOL, FALSE, TRUE, Expr
from statecert.model.statements import Block, If, Send
from statecert.syntax.scxml.markup import Node, Text

_OWN_TYPES = ("", "scxml", "http://www.w3.org/TR/scxml/#SCXMLEventProcessor")


def when(span: Span, condition: Expr, block: Block) -> Block:
    return block if condition is TRUE else (If(span, condition, block),) if block and condition is not FALSE else ()


class Content:
    """One reading of it. What is not read is among `gaps`."""

    def __init__(
        self, machine: str, expressions: Expressions, events: Events, pending: Pending, hidden: Hidden
    ) -> None:
        self._machine, self._expressions, self._events = machine, expressions, events
        self._pending, self._hidden, self.gaps = pending, hidden, Gaps()
        self.raises: set[Span] = set()  # that add to the internal queue

    def condition(self, text: Text | None, site: Site) -> Expr:
        with self.gaps.reading():
            return self._expressions.condition(text, site) if text else TRUE
        return TRUE

    def entry(self, state: Vertex) -> Block:
        block = (*self._track(state, TRUE), *self._bind(state), *self._handlers(state, "onentry"))
        if not (state.is_final and state.parent):
            return block
        with self.gaps.reading(), exactly(state.node.span):
            block += self._finish(state, state.parent)
        return block

    def exit(self, state: Vertex) -> Block:
        return *self._handlers(state, "onexit"), *self._track(state, FALSE)

    def _handlers(self, state: Vertex, tag: str) -> Block:
        return tuple(each for node in state.parts(tag) for each in self.block(node.children, state, Site()))

    def _track(self, state: Vertex, value: Expr) -> Block:
        is_asked_for = state in self._expressions.tracked
        return (implied(state.node.span, self._expressions.is_active(state, Site()), value),) if is_asked_for else ()

    def _bind(self, state: Vertex) -> Block:
        block: Block = ()
        for node in self._expressions.late_data(state):
            with self.gaps.reading(), exactly(node.span):
                cell = self._expressions.cell(node.value("id") or "", node.span)
                is_bound = self._hidden.variable(f"{self._machine}#bound#{cell.name}", BOOL, node.span)
                given = cell.assignment(self._expressions.given_by(node, Site()), node.span, self._hidden)
                block += when(node.span, not_(is_bound), (*given, implied(node.span, is_bound, TRUE)))
        return block

    def _finish(self, final: Vertex, parent: Vertex) -> Block:
        """At the top, the chart halts: the final state is exited, though it stays as the place where it ended."""
        span, carried, around = final.node.span, final.parts("donedata"), parent.parent
        event = f"done.state.{parent.name}"
        if around is None:
            return *self._handlers(final, "onexit"), *self._pending.cleared(span)
        payload = self._payload(event, carried[0] if carried else None, Site())
        block = self._raise(span, event, payload) if self._events.is_heard(event) else ()
        if around.is_parallel:
            payload = self._payload(event := f"done.state.{around.name}", None, Site())
            if self._events.is_heard(event):
                block += when(span, self._is_done(around), self._raise(around.node.span, event, payload))
            for outer in takewhile(lambda each: each.is_parallel, reversed(around.lineage[:-1])):
                if self._events.is_heard(event := f"done.state.{outer.name}") and self._is_done(outer) is not FALSE:
                    what = f"{event}, which only some interpreters raise when {around.name} is the last to finish,"
                    self.gaps.add(what, outer.node.span, f"put {around.name} in a <state> with a <final> of its own")
        return block

    def _is_done(self, state: Vertex) -> Expr:
        if state.is_parallel:
            return all_of([self._is_done(each) for each in state.children])
        return any_of([self._expressions.is_active(each, Site()) for each in state.children if each.is_final])

    def block(self, nodes: Sequence[Node], state: Vertex, site: Site) -> Block:
        found: Block = ()
        for position, node in enumerate(nodes):
            with self.gaps.reading(), exactly(node.span):
                found += self._statement(node, nodes[:position], state, site)
        return found

    def _statement(self, node: Node, earlier: Sequence[Node], state: Vertex, site: Site) -> Block:
        expressions, span = self._expressions, node.span
        match node.tag:
            case "assign":
                return expressions.target_of(node).assignment(expressions.given_by(node, site), span, self._hidden)
            case "raise":
                event = _event_name(node.value("event") or "", span)
                return self._raise(span, event, self._payload(event, None, site))
            case "if":
                return self._branches(node, node.children, state, site)
            case "send":
                return tuple(each for case in self._sends(node, earlier, state, site) for each in case)
            case "cancel":
                ids = self._strings(node, "sendid", site)
                return tuple(e for holds, name in ids for e in when(span, holds, self._pending.cancelled(name, span)))
        if (text := node.attributes.get("expr")) and text.value.strip():  # of a <log>
            expressions.check_is_harmless(text, site)
        return ()

    def _branches(self, head: Node, nodes: list[Node], state: Vertex, site: Site) -> Block:
        end = next((n for n, each in enumerate(nodes) if each.tag in ("elseif", "else")), len(nodes))
        condition, block = self.condition(head.attributes.get("cond"), site), self.block(nodes[:end], state, site)
        rest = self._branches(nodes[end], nodes[end + 1 :], state, site) if nodes[end:] else ()
        return block if condition is TRUE else (If(head.span, condition, block, rest),)

    def _raise(self, span: Span, event: str, payload: Payload) -> Block:
        self.raises.add(span)
        return (Send(span, self._events.path(event), payload, ((self._machine, None),)),)

    def _strings(self, node: Node, attribute: str, site: Site) -> list[tuple[Expr, str]]:
        """What the attribute or its expression can be, each with when it is."""
        if (text := node.attributes.get(f"{attribute}expr")) is None:
            return [(TRUE, (node.value(attribute) or "").strip())]
        cases = self._expressions.value(text, site)
        if not all(isinstance(scalar, str) for _, scalar in cases):
            raise UnreadError(f"{attribute}expr, which may be no string and then gives an error,", text.span)
        return [(holds, str(scalar)) for holds, scalar in cases]

    def _sends(self, node: Node, earlier: Sequence[Node], state: Vertex, site: Site) -> Iterator[Block]:
        span = node.span
        if "idlocation" in node.attributes:
            raise UnreadError("idlocation", node.attributes["idlocation"].span, "give the <send> an id")
        if any(kind not in _OWN_TYPES for _, kind in self._strings(node, "type", site)):
            raise UnreadError("a <send> through another processor than SCXML's", span)
        for parts in product(*(self._strings(node, each, site) for each in ("event", "target", "delay"))):
            holds, (event, target, delay) = all_of(each for each, _ in parts), (each for _, each in parts)
            if holds is FALSE:
                continue
            if target not in ("", "#_internal") or (target and delay):
                raise UnreadError(f"a {'delayed ' * bool(delay)}<send> to {target}", span)
            payload = self._payload(_event_name(event, span), node, site)
            sent = delayed(node, event, delay, earlier, state) if delay else None
            if target:
                block = self._raise(span, event, payload)
            elif not self._events.is_heard(event):
                block = () if sent else (Send(span, self._events.path(event), payload, ()),)
            else:
                block = self._pending.started(sent, payload) if sent else self._pending.queued(span, event, payload)
            yield when(span, holds, block)

    def _payload(self, event: str, node: Node | None, site: Site) -> Payload:
        """Of a `<send>` or a `<donedata>`. What nothing reads is only checked for errors."""
        texts: dict[str, Text] = {}
        read, values = self._events.cells[event], dict[str, Value]()
        listed, parts = node.attributes.get("namelist") if node else None, node.children if node else []
        named = [(each, Text(each, listed.span)) for each in listed.value.split()] if listed else []
        for location in filter(None, (*(text for _, text in named), *(e.attributes.get("location") for e in parts))):
            self._expressions.check_is_location(location)
        for part in parts:
            if text := part.attributes.get("expr") or part.attributes.get("location"):
                named.append((part.value("name") or WHOLE, text))
            else:
                values[part.value("name") or WHOLE] = self._expressions.given_by(part, site)
        texts = dict(named)
        keys = {*texts, *values}
        if node and (len(keys) < len(named) + len(values) or (WHOLE in keys and len(keys) > 1)):
            raise UnreadError("data that names a field twice, or has both fields and <content>,", node.span)
        for name, text in texts.items():
            if name in read:
                values[name] = self._expressions.value(text, site)
            else:
                self._expressions.check_is_harmless(text, site)
        return self._events.payload(
            event, Load.VALUE if WHOLE in keys else Load.FIELDS if keys else Load.NOTHING, values
        )


def _event_name(text: str, span: Span) -> str:
    if len(text.split()) != 1:
        raise UnreadError("an event whose name is not one word", span)
    return text.strip()
