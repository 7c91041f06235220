"""Gives the states and transitions of one machine their triggers, guards and actions."""

from collections import Counter
from fractions import Fraction
from typing import NamedTuple

from statecert.base.diagnostics import Code, error
from statecert.base.source import Span
from statecert.elaborate.actions import Actions, changes_something, is_placeholder, opaque_name, parts_of
from statecert.elaborate.context import Context
from statecert.elaborate.data import ACTION_KINDS
from statecert.elaborate.events import Events, EventType
from statecert.elaborate.expressions import Expressions
from statecert.elaborate.nodes import Layer, Node, last_name
from statecert.elaborate.outline import Draft, Outline, WrittenTransition
from statecert.elaborate.problems import unsupported
from statecert.elaborate.quantities import in_base_units, operation
from statecert.elaborate.routing import Routing
from statecert.elaborate.topology import Edge, Topology, is_termination
from statecert.elaborate.units import TIME
from statecert.model.chart import Block, Machine, Shape, Signal, State, Transition, Trigger
from statecert.model.expr import TRUE, Expr, Fact, Number, Op, atom
from statecert.syntax import tree
from statecert.syntax.directives import items

_ROOT_TYPES = ("Anything", "Occurrence", "Object", "Item", "DataValue")


class Readers(NamedTuple):
    context: Context
    events: Events
    expressions: Expressions
    routing: Routing
    actions: Actions
    untimed: bool


class _Reaction:
    """When a transition fires and what it does, while that is being read. The fields are those of `Transition`."""

    signal: Signal | None = None
    condition: Expr = TRUE
    guard: Expr = TRUE
    delay: Fraction | None = None
    guard_span: Span | None = None
    repeats = awaits_completion = is_else = False
    priority: Number | None = None
    effect: Block = ()

    def __init__(self, edge: Edge) -> None:
        is_branch = edge.source.shape is Shape.CHOICE
        self.trigger = Trigger.INITIAL if edge.is_initial else Trigger.BRANCH if is_branch else Trigger.URGENT


class MachineReader:
    """`read_triggers` runs for every machine before `read_behaviour` does for any, as a send needs them all."""

    def __init__(self, readers: Readers, outline: Outline, topology: Topology) -> None:
        self._readers, self._context = readers, readers.context
        self.outline, self.topology = outline, topology
        self._accepted: dict[Edge, tuple[Signal, Node]] = {}
        self._read: dict[Edge, _Reaction] = {}
        self.states: dict[Node, State] = {}
        self.transitions: dict[Node, Transition] = {}

    def read_triggers(self) -> None:
        for edge in self.topology.edges:
            trigger = edge.written and edge.written.detail.trigger
            if edge.written and trigger and trigger.kind == "event":
                with self._context.problems.collecting():
                    self._accepted[edge] = self._accept(trigger, edge.written)
        for node, draft in self.outline.drafts.items():
            with self._context.problems.collecting():
                draft.defers += [event.path for event in self._deferred(node)]

    def _accept(self, trigger: tree.Accept, written: WrittenTransition) -> tuple[Signal, Node]:
        if isinstance(trigger.argument, tree.Unread) or trigger.event is None:
            raise unsupported("a payload with more than a name and one type", trigger.span)
        events, routing, scope = self._readers.events, self._readers.routing, written.scope.around
        is_catch_all = trigger.payload_name and last_name(trigger.event) in _ROOT_TYPES
        if is_catch_all and events.find(trigger.event, scope) is None:
            raise unsupported("accepting every kind of event", trigger.span, "let the events specialize one item def")
        event, port = events.named(trigger.event, scope), routing.port(trigger.via, scope)
        routing.accept(self.outline.node, event, port)
        payload = events.payload_of(event, written.node, trigger.payload_name, trigger.span)
        return Signal(event.path, port.path if port else None), payload

    def _deferred(self, state: Node) -> list[EventType]:
        annotations, named = self._context.annotations, list[tuple[tree.Expression, Layer]]()
        for feature in state.features:
            if feature.element.kind == "defer" and isinstance(feature.element.detail, tree.Names):
                named += [(item, feature.own) for item in feature.element.detail.items]
        for metadata in annotations.metadata(state, "Deferred"):
            value = metadata_value(metadata, "events")
            named += [(item, state.own) for item in (value.items if isinstance(value, tree.Sequence) else [value])]
        for directive in annotations.within(state, "defer"):
            if not (listed := items(directive.arguments)):
                raise directive.malformed("[Event, Event]")
            named += [(tree.Name(item, (item.text,)), state.own) for item in listed]
        found = []
        for item, scope in named:
            if isinstance(item, tree.Literal):
                item = tree.Name(item.span, (str(item.value),))
            if not isinstance(item, tree.Reference):
                raise error(Code.E_TYPE, "expected the name of an event", item.span)
            found.append(self._readers.events.named(item, scope))
        return found

    def read_behaviour(self) -> None:
        self._readers.routing.sender = self.outline.node
        for node, draft in self.outline.drafts.items():
            with self._context.problems.collecting():
                self._read_actions(node, draft)
        for edge in self.topology.edges:
            self._context.payload = self._accepted[edge][1] if edge in self._accepted else None
            with self._context.problems.collecting():  # formulas can name it even if it has errors
                self._read_reaction(edge, self._read.setdefault(edge, _Reaction(edge)))
        self._context.payload = None

    def _read_actions(self, node: Node, draft: Draft) -> None:
        actions = self._readers.actions
        draft.entry, draft.exit = (
            tuple(statement for action in node.with_role(role) for statement in actions.block(action))
            for role in ("entry", "exit")
        )
        for activity in node.with_role("do"):
            if not changes_something(activity):
                draft.activities += (opaque_name(activity) or draft.name,)
                draft.ongoing += actions.outputs_of_opaque(activity)
            elif opaque := next(filter(is_placeholder, parts_of(activity)), None):
                hint = "it is not known when the rest would run; move the assignments and sends to the entry action"
                raise unsupported("an opaque step in a do action that assigns or sends", opaque.element.span, hint)
            else:
                draft.entry, draft.does_once = draft.entry + actions.block(activity), True

    def _read_reaction(self, edge: Edge, read: _Reaction) -> None:
        if edge.written is None:
            return
        node, detail, scope = edge.written.node, edge.written.detail, edge.written.scope
        if isinstance(detail.guard, tree.Name) and detail.guard.parts == ("otherwise",):
            is_declared = self._context.find(detail.guard, scope) is not None
            detail = detail if is_declared else detail._replace(guard=None, is_else=True)
        read.is_else, read.priority = detail.is_else, self._priority(edge.written)
        if detail.guard:
            with self._context.problems.collecting():
                read.guard, read.guard_span = self._readers.expressions.guard(detail.guard, scope), detail.guard.span
        if edge.stopped_by:
            running = (operation(Op.NOT, atom(Fact.ACTIVE, end.path)) for end in edge.stopped_by)
            read.guard = operation(Op.AND, *running, read.guard)
        if detail.effect and not is_termination(detail.effect):
            read.effect = self._readers.actions.block(node.detached(detail.effect, scope))
        for stray in node.features:
            if stray.kind in ACTION_KINDS or stray.kind == "binding":
                what = "an action or a binding in the body of a transition"
                raise unsupported(what, stray.element.span, "write it after 'do'")
        if read.trigger is Trigger.URGENT:
            self._read_trigger(read, edge, detail, scope)

    def _read_trigger(self, read: _Reaction, edge: Edge, detail: tree.Transition, scope: Layer) -> None:
        trigger = detail.trigger
        if trigger is None:
            read.trigger = Trigger.UNSCHEDULED if edge.source.activities else Trigger.URGENT
            read.awaits_completion = detail.guard is None
        elif trigger.kind == "event" or trigger.argument is None:
            read.trigger, read.signal = Trigger.EVENT, self._accepted[edge][0] if edge in self._accepted else None
        elif trigger.kind == "when":
            read.trigger = Trigger.CHANGE if detail.guard or edge.target is None else Trigger.URGENT
            read.condition = self._readers.expressions.guard(trigger.argument, scope)
            read.guard_span = read.guard_span or trigger.argument.span
        else:
            delay = None if trigger.kind == "at" else self._delay(trigger.argument, scope)
            if trigger.kind == "every" and not delay:
                raise unsupported("'every' with a period that is not a constant above zero", trigger.span)
            if delay is None or self._readers.untimed:
                read.trigger = Trigger.UNSCHEDULED
            else:
                read.trigger, read.delay, read.repeats = Trigger.TIMER, delay, trigger.kind == "every"

    def _delay(self, written: tree.Expression, scope: Layer) -> Fraction | None:
        expressions = self._readers.expressions
        value = in_base_units(expressions.number(written, scope))
        dimension, is_constant = expressions.data.dimensions.of(value), value.expr.op is Op.CONST
        if dimension not in (TIME, None) and (dimension or is_constant):
            raise error(Code.E_TYPE, "expected a duration", written.span, "give it a unit of time, as in 5 [s]")
        if is_constant and value.expr.value < 0:
            raise error(Code.E_TYPE, "a duration cannot be negative", written.span)
        return Fraction(value.expr.value) if is_constant else None

    def _priority(self, written: WrittenTransition) -> Number | None:
        annotations = self._context.annotations
        given = [metadata_value(each, "value") for each in annotations.metadata(written.node, "Priority")]
        given += [written.detail.priority] if written.detail.priority else []
        values = [self._readers.expressions.constant(each, written.scope, "a priority") for each in given]
        for directive in [] if values else annotations.of(written.node, "priority"):
            (number,) = directive.match(r"(?:priority)?\s*=?\s*(-?\d{1,9})", "N")
            values.append(int(number.text if number else 0))
        if len(set(values)) > 1:
            raise error(Code.E_TYPE, "this transition has two priorities", written.span)
        return values[0] if values else None

    def machine(self, name: str, external: tuple[Signal, ...], capacity: int | None) -> Machine:
        frozen: dict[Draft, State] = {}
        top = self._freeze(self.outline.top, frozen)
        self.states = {node: frozen[draft] for node, draft in self.outline.drafts.items()}
        kept, used, transitions = self._readers.expressions.data.kept_payloads, Counter[str](), []
        for edge, read in self._read.items():
            written = edge.written
            given = written.node.name if written else None
            label = given or f"{'start' if edge.is_initial else edge.source.name}->{(edge.target or edge.source).name}"
            owner = written.owner if written else edge.source
            path = written.node.path if written and given else f"{owner.path}.({label}@{edge.span.line})"
            used[path] += 1
            if edge in self._accepted:
                read.effect = (*kept.get(self._accepted[edge][1], ()), *read.effect)
            transition = Transition(
                path if used[path] == 1 else f"{path}#{used[path]}",
                label,
                edge.span,
                frozen[edge.source],
                frozen[edge.target] if edge.target else None,
                history=edge.history,
                is_named=bool(given),
                **vars(read),
            )
            transitions.append(transition)
            self.transitions |= {written.node: transition} if written else {}
        return Machine(self.outline.node.path, name, top, tuple(transitions), external, capacity)

    def _freeze(self, draft: Draft, frozen: dict[Draft, State]) -> State:
        frozen[draft] = State(
            draft.path,
            draft.name,
            draft.span,
            draft.shape,
            tuple(self._freeze(child, frozen) for child in draft.children),
            draft.entry,
            draft.exit,
            draft.ongoing,
            tuple(draft.defers),
            marked_final=bool(draft.node and self._context.annotations.of(draft.node, "final")),
            is_implicit=draft.node is None,
            activities=draft.activities,
            does_once=draft.does_once,
        )
        return frozen[draft]


def metadata_value(metadata: Node, name: str) -> tree.Expression:
    for feature in metadata.members.get(name, ()):
        if feature.valued and feature.valued.element.value:
            return feature.valued.element.value
    raise error(Code.E_DIRECTIVE, f"this metadata needs a value for '{name}'", metadata.element.span)
