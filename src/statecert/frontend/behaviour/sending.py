"""The event and the payload of a `send`."""

from itertools import pairwise

from statecert.base.source import Span
from statecert.frontend.behaviour.checks import Checks
from statecert.frontend.behaviour.delays import Delays
from statecert.frontend.behaviour.mishaps import Leg, Mishaps
from statecert.frontend.behaviour.payloads import condition_of, constraints_on, kept_in_range
from statecert.frontend.behaviour.routing import Routing, items_for
from statecert.frontend.expressions.bounds import is_within, limits, limits_text
from statecert.frontend.expressions.calls import text_of
from statecert.frontend.expressions.events import EventType, Way, step_to
from statecert.frontend.expressions.quantities import Typed, operation
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.expressions.samples import sample_of
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.values import Written, field_in, given_to, parameters_of_constructor
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.datatypes import UNTYPED
from statecert.frontend.semantic.declarations import declared
from statecert.frontend.semantic.features import Feature
from statecert.frontend.semantic.kinds import Kind
from statecert.frontend.semantic.terms import Term
from statecert.model.build import all_of, substitute
from statecert.model.expr import TRUE, Expr, Op, conjuncts, variables_of
from statecert.model.statements import Block, Havoc, Send, Statement


class Sending:
    def __init__(
        self, reach: Reach, expressions: Expressions, routing: Routing, checks: Checks, delays: Delays
    ) -> None:
        self._delays, self._ports, self.mishaps = delays, reach.ports, Mishaps(reach, expressions, delays)
        self._world, self._roles, self._expressions = reach.world, reach.roles, expressions
        self._events, self._routing, self._checks = expressions.events, routing, checks

    def statements(self, send: terms.Send, scope: Scope, sender: Instance) -> Block:
        span, expressions = scope.declaration.extent, self._expressions
        if send.payload is None:
            raise UnreadError("a send with nothing to send", span)
        event, value = self.event(send.payload, scope)
        arrivals = self._routing.receivers(event, send, scope, sender)
        reached = [each for each, _ in arrivals]
        for machine, _ in reached:
            self._check_numbers(event, machine, send.payload.span)
            self._check_literals(event, machine, send.payload)
        opening: list[Statement] = []
        given: dict[Expr, Expr] = {}
        arbitrary: dict[Expr, Expr] = {}
        for way, term in event.fields.items():
            kind, steps = event.types[term], event.steps_to(way)
            if written := self._field(event, way, value):
                target = expressions.data.typed(term, kind, steps[-1]) if steps else Typed(term, kind.dimension)
                given[term] = expressions.converted(expressions.value(*written, term.sort), target, written[0].span)
            else:
                arbitrary[term] = expressions.data.temporary("payload", term.sort, span)
                opening.append(Havoc(span, arbitrary[term], kind.low, kind.high))
        values = {**given, **kept_in_range(expressions, event, given, arbitrary)}
        payload = tuple((term, values[term]) for term in event.fields.values())
        passed, ends = self._routing.passed(event, send, scope), [port for _, port in reached if port]
        on_the_way = [each for each in passed if each not in ends]
        legs = [Leg(machine, port, route, on_the_way) for (machine, port), route in arrivals]
        receivers = self._delays.receivers(event.path, [(each.receiver, each.route) for each in legs])
        ports = dict.fromkeys((*passed, *ends))
        checks = self._checked(event, given, [each for port in ports for each in items_for(port, event)], span)
        if value and event.example:
            self._leave_bounds_open(event, event.example.feature)
        return (*opening, *checks, *self.mishaps.sends(Send(span, event.path, payload, receivers), event, sender, legs))

    def _leave_bounds_open(self, event: EventType, payload: Feature) -> None:
        """Of the collections that the payload has no fields for."""
        types, held = self._world.types, {way[:-1] for way in event.fields}
        for way in (each for each in types.leaves(payload) if each and not each[-1].is_single):
            kind, name = types.scalar(way[-1]) or UNTYPED, ".".join((event.names[-1], *(e.label for e in way)))
            if kind.is_bounded and tuple(each.identity for each in way) not in held:
                reason = "the values of this collection are not read"
                self._checks.leave_open(f"{name}.type", limits_text(name, kind), way[-1].own.span, reason)

    def _checked(self, event: EventType, given: dict[Expr, Expr], items: list[Instance], span: Span) -> Block:
        """What the system puts in a payload is no assumption, so its range is a property. Ports' `items` add to it."""
        found: list[Statement] = []
        for way, term in (each for each in event.fields.items() if each[1] in given):
            places = {event.types[term]: way[-1].span if way else span}
            for field in filter(None, (_field_of(each, way) for each in items)):
                places.setdefault(self._world.types.scalar(field.feature) or UNTYPED, field.span)
            for kind, place in places.items():
                if (ends := limits(given[term], kind)) and not is_within(
                    given[term], kind, self._expressions.data.interval
                ):
                    name = ".".join((event.names[-1], *(each.label for each in way)))
                    found += self._checks.record(
                        f"{name}.type", limits_text(name, kind), place, operation(Op.AND, *ends)
                    )
        views = [event, *(self._events.narrowed(event, each) for each in items if narrows(each, event))]
        for view, constraint in {e.feature.own: (one, e) for one in views[::-1] for e in constraints_on(one)}.values():
            claim = constraint.name, text_of(constraint), constraint.feature.own.extent
            try:
                holds = condition_of(self._expressions, view, constraint)
            except UnreadError as failure:
                self._checks.leave_open(*claim, str(failure))
                continue
            closed = [each for each in conjuncts(holds) if given.keys() >= set(variables_of(each))]
            rest = all_of(each for each in conjuncts(holds) if each not in closed)
            found += self._checks.record(*claim, substitute(all_of(closed), given))
            if not given.keys().isdisjoint(variables_of(rest)) and sample_of(substitute(rest, given)) is None:
                self._checks.leave_open(*claim, "the fields that a send leaves out may have no value that meets it")
        return tuple(found)

    def event(self, sent: Term, scope: Scope) -> tuple[EventType, Written | None]:
        """Its kind, and where its fields come from."""
        world = self._world
        if isinstance(sent, terms.Call) and isinstance(sent.callee, terms.Named):
            callee = declared(sent.callee)
            is_function = callee.kind is Kind.CALC if callee else getattr(sent.callee.target, "kind", None) == Kind.CALC
            if sent.is_new or not is_function:
                event = self._events.named(sent.callee, scope)
                if event.example and () not in event.fields:
                    parameters_of_constructor(sent, event.example.feature)
                return event, (sent, scope) if event.example or event.fields else None
        if isinstance(sent, terms.Named):
            found = world.one(sent, scope)
            if found is None or found.feature.is_definition:
                return self._events.named(sent, scope), None
            if accepted := self._events.payloads.get(found):
                self._check_is_told(accepted, sent)
                return accepted, (sent, scope)
            is_value = world.types.literal(found.feature.own) and found.feature.identity not in self._events.known
            if not is_value and found.kind is not Kind.CALC and (typed := self._type_of(world.reached(found))):
                return self._as_made(found, typed, sent) or (typed, (sent, scope))
        return self._events.of_sort(self._expressions.value(sent, scope).expr.sort), (sent, scope)

    def _type_of(self, usage: Instance) -> EventType | None:
        """A usage is an event of its own if it has no type, or is accepted by name."""
        if usage.feature.identity in self._events.known:
            return self._events.declared(usage)
        types = [(each, one) for one in usage.feature.classifiers for each in one.ancestry.types]
        if len({each.span.text for each, one in types if one is types[0][1]}) > 1:
            raise UnreadError("sending something of several types", usage.span)
        if types:
            return self._events.named(types[0][0], Scope(usage, types[0][1]))
        return None if usage.feature.valued else self._events.declared(usage)

    def _as_made(self, usage: Instance, typed: EventType, sent: Term) -> tuple[EventType, Written | None] | None:
        """`item e : Alarm = new Fire()` is a `Fire`. Where nothing fixes its kind, that must not matter."""
        given = given_to(usage) if not self._world.types.scalar(usage.feature) else None
        if given is None or usage in self._roles.replaced or (usage.facing is not None and not usage.action):
            self._check_is_told(typed, sent)
            return None
        made = self.event(given.term, given.scope)
        if made[0] is not typed and any(map(self._roles.is_written, self._roles.leaves(usage))):
            raise UnreadError(f"sending {usage.label}, which is of a more special kind and is assigned,", sent.span)
        return made if made[0] is not typed and made[0].is_a(typed) else None

    def _check_is_told(self, general: EventType, sent: Term) -> None:
        special = [] if isinstance(key := general.keys[0], str) else self._world.model.specializations.get(key, [])
        if not self._ports.items.isdisjoint(special) or any(
            each is not general and self._routing.acceptors_of(each) != self._routing.acceptors_of(general)
            for each in self._events.kinds[general.keys[0]]
        ):
            raise UnreadError("passing on an event whose specializations are told apart", sent.span)

    def _check_numbers(self, sent: EventType, receiver: Instance, span: Span) -> None:
        """An Integer is a Real, and a sum may be a Natural, but each type, or usage, is an event of its own here."""
        accepted = [each for each, _ in self._routing.accepted.get(receiver, ())]
        for item in (e.example for e in accepted if e.example and e.example.port and e is not sent and e.is_a(sent)):
            what = f"sending {sent.names[-1]} to a machine that accepts the item {item.label} of a port"
            raise UnreadError(what, span, "accept its type, with 'via'")
        for other in (each for each in accepted if sent.is_number and each.is_number and not sent.is_a(each)):
            if isinstance(other.keys[0], str):
                what = f"sending {sent.names[-1]} to a machine that accepts {other.names[-1]}"
                raise UnreadError(what, span, "use one type on both sides")

    def _check_literals(self, sent: EventType, receiver: Instance, written: Term) -> None:
        """`accept Command::halt` makes that literal an event of its own, which no `Command` would match."""
        types, named = self._world.types, declared(written)

        def literal(event: EventType) -> Expr | None:
            return types.literal(event.example.feature.own) if event.example else None

        for other, _ in self._routing.accepted.get(receiver, ()):
            for one, every in ((sent, other), (other, sent)):
                is_mixed = (
                    (value := literal(one)) and not literal(every) and every.fields.get((), TRUE).sort is value.sort
                )
                if is_mixed and (one is sent or not (named and types.literal(named))):
                    what = f"taking {every.names[-1]} both as a payload and by its literal {one.names[-1]}"
                    raise UnreadError(what, written.span, "accept the enumeration, and compare its value in a guard")

    def _field(self, event: EventType, way: Way, value: Written | None) -> Written | None:
        if (
            not way
            and value
            and isinstance(value[0], terms.Call)
            and (value[0].is_new or declared(value[0].callee) in event.keys)
        ):
            return (value[0].arguments[0], value[1]) if len(value[0].arguments) == 1 else None
        steps = event.steps_to(way)
        for whole, field in pairwise(steps):
            if field.whole:
                return value and self._element_of(value, field)
            value = value and field_in(value, whole, field)
            if value is None and (giver := field.feature.valued) and giver.value:
                value = giver.value, Scope(field, giver)
        return value

    def _element_of(self, whole: Written, field: Instance) -> Written:
        (term, scope), collections, count = whole, self._expressions.collections, field.feature.fixed_count or 0
        items = collections.items(term, scope, self._expressions.data.type_of(field, term.span).sort)
        if collections.fits(items, (count, count), term.span) is not TRUE:
            raise UnreadError("sending a sequence whose size varies", term.span)
        return terms.Element(term.span, term, field.position), scope


def _field_of(item: Instance, way: Way) -> Instance | None:
    inner = step_to(item, way[0]) if way else None
    return _field_of(inner, way[1:]) if inner else None if way else item


def narrows(item: Instance, event: EventType) -> bool:
    """Whether an item of a port asserts more than the event's definition does."""
    own = (each for one in item.feature.classifiers if one not in event.keys for each in one.descendants())
    return any(each.kind is Kind.CONSTRAINT for each in own)
