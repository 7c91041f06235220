"""The event and the payload of a `send`."""

from statecert.base.source import Span
from statecert.elaborate.context import Context
from statecert.elaborate.datatypes import DataType
from statecert.elaborate.events import Events, EventType
from statecert.elaborate.expressions import Expressions
from statecert.elaborate.fields import Written, check_arguments, field_in
from statecert.elaborate.nodes import Layer, Node
from statecert.elaborate.payloads import kept_in_range
from statecert.elaborate.problems import unsupported
from statecert.elaborate.quantities import Typed
from statecert.elaborate.routing import Routing
from statecert.elaborate.units import NONE
from statecert.model.chart import Block, Havoc, Send, Statement
from statecert.model.expr import TRUE, Expr
from statecert.syntax import tree


def send_in(action: Node, send: tree.Send) -> tree.Send:
    """With what the action's parameters add to it."""
    given = {each.label: each.valued.element.value for each in action.features if each.valued}
    return tree.Send(
        send.payload or given.get("payload"), send.via or given.get("sender"), send.to or given.get("receiver")
    )


class Sending:
    def __init__(self, context: Context, events: Events, expressions: Expressions, routing: Routing) -> None:
        self._context, self._events, self._expressions, self._routing = context, events, expressions, routing

    def statements(self, send: tree.Send, action: Node, scope: Layer) -> Block:
        send, span = send_in(action, send), scope.element.span
        if send.payload is None:
            raise unsupported("a send with nothing to send", span)
        event, value = self._event(send.payload, scope)
        reached = self._routing.receivers(event, send, scope)
        receivers = tuple((machine.path, port.path if port else None) for machine, port in reached)
        for machine, _ in reached:
            self._check_numbers(event, machine, send.payload.span)
            self._check_literals(event, machine, send.payload, scope)
        opening: list[Statement] = []
        given: dict[Expr, Expr] = {}
        arbitrary: dict[Expr, Expr] = {}
        for way, term in event.fields.items():
            written = self._field(event, way, value)
            declared = self._context.types.scalar(way[-1] if way else event.value) or DataType(None)
            if written:
                target = Typed(term, NONE if declared.unit else declared.dimension, declared.unit)
                found = self._expressions.value(*written, term.sort)
                given[term] = self._expressions.converted(found, target, written[0].span)
            else:
                arbitrary[term] = self._expressions.data.temporary("payload", term.sort, span)
                opening.append(Havoc(span, arbitrary[term], declared.least))
        values = {**given, **kept_in_range(self._expressions, event, given, arbitrary)}
        payload = tuple((term, values[term]) for term in event.fields.values())
        return (*opening, Send(span, event.path, payload, receivers))

    def _event(self, sent: tree.Expression, scope: Layer) -> tuple[EventType, Written | None]:
        if isinstance(sent, tree.Call) and isinstance(sent.callee, tree.Reference):
            callee = self._events.find(sent.callee, scope)
            if sent.is_new or callee is not None or self._context.find(sent.callee, scope) is None:
                event = self._events.named(sent.callee, scope)
                if callee and () not in event.fields:
                    check_arguments(sent, event.value)
                return event, (sent, scope)
        if isinstance(sent, tree.Reference):
            found = self._events.find(sent, scope)
            if found is None or found.element.is_definition:
                return self._events.named(sent, scope), None
            if accepted := self._events.event_of_payload(found):
                self._check_forwarding(accepted, sent)
                return accepted, (sent, scope)
            is_value = self._context.types.literal(found) and found.element not in self._events.known
            if not is_value and (typed := self._type_of(found)):
                return self._made_as_special(found, typed) or (typed, (sent, scope))
        sort = self._expressions.value(sent, scope).expr.sort
        return self._events.of_sort(sort, sent.span), (sent, scope)

    def _type_of(self, usage: Node) -> EventType | None:
        """A usage is an event of its own if it has no type, or is accepted by name."""
        if usage.declarations[-1].element in self._events.known:
            return self._events.declared(usage)
        for layer in usage.layers:
            for reference in layer.element.typed_by[:1]:
                return self._events.named(reference, layer.around)
        return None if usage.valued else self._events.declared(usage)

    def _made_as_special(self, usage: Node, declared: EventType) -> tuple[EventType, Written | None] | None:
        """`item e : Alarm = new Fire()` is a `Fire`."""
        layer = usage.valued
        if layer is None or not isinstance(value := layer.element.value, tree.Call):
            return None
        made = self._event(value, layer.scope_of_value())
        return made if made[0] is not declared and made[0].is_a(declared) else None

    def _check_numbers(self, sent: EventType, receiver: Node, span: Span) -> None:
        """An Integer is a Real, and a sum may be a Natural, but each type is an event of its own here."""
        accepted = [each for each, _ in self._routing.accepted.get(receiver, ())]
        if sent.is_number and not any(map(sent.is_a, accepted)):
            for other in (each for each in accepted if each.is_number and isinstance(each.keys[0], str)):
                what = f"sending {sent.names[-1]} to a machine that accepts {other.names[-1]}"
                raise unsupported(what, span, "use one type on both sides")

    def _check_literals(self, sent: EventType, receiver: Node, written: tree.Expression, scope: Layer) -> None:
        """`accept Command::halt` makes that literal an event of its own, which no `Command` would match."""
        types, named = self._context.types, self._context.find(written, scope)
        for other, _ in self._routing.accepted.get(receiver, ()):
            for one, every in ((sent, other), (other, sent)):
                literal = types.literal(one.value)
                is_mixed = (
                    literal and not types.literal(every.value) and every.fields.get((), TRUE).sort is literal.sort
                )
                if is_mixed and (one is sent or not (named and types.literal(named))):
                    what = f"taking {every.names[-1]} both as a payload and by its literal {one.names[-1]}"
                    raise unsupported(what, written.span, "accept the enumeration, and compare its value in a guard")

    def _check_forwarding(self, accepted: EventType, sent: tree.Reference) -> None:
        kinds = (each for arrivals in self._routing.accepted.values() for each, _ in arrivals)
        if any(each.is_a(accepted) and each is not accepted for each in kinds):
            raise unsupported("passing on an event whose specializations are told apart", sent.span)

    def _field(self, event: EventType, way: tuple[Node, ...], value: Written | None) -> Written | None:
        if not way and value and isinstance(value[0], tree.Call) and len(value[0].arguments) == 1:
            return value[0].arguments[0].value, value[1]
        for whole, part in zip((event.value, *way), way, strict=False):
            value = value and field_in(self._context, value, whole, part)
            if value is None and part.valued and part.valued.outer and part.valued.element.value:
                value = part.valued.element.value, part.valued.outer
        return value
