"""Gives the states and transitions of one machine their triggers, guards and actions."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from typing import NamedTuple, assert_never

from statecert.base.diagnostics import Code, error
from statecert.frontend.behaviour.actions import Actions, is_placeholder, opaque_name
from statecert.frontend.behaviour.activities import Activities
from statecert.frontend.behaviour.edges import Edge
from statecert.frontend.behaviour.keeping import Accepted, keep_events
from statecert.frontend.behaviour.outline import Draft, Outline, WrittenTransition
from statecert.frontend.behaviour.reactions import Reaction
from statecert.frontend.behaviour.routing import Routing
from statecert.frontend.behaviour.topology import Topology, is_termination, leaves_a_region
from statecert.frontend.expressions.quantities import in_base_units, operation
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.activities import Activity, may_not_end, waits
from statecert.frontend.instance.annotations import metadata_of, setting_of
from statecert.frontend.instance.effects import changes_something, steps_in
from statecert.frontend.instance.flows import Flow
from statecert.frontend.instance.ledger import Use
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.library import TIME
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.kinds import STEPS, Kind, Modifier
from statecert.frontend.semantic.terms import Occasion
from statecert.model.chart import Machine, Shape, Signal, State, Transition, Trigger, Varying
from statecert.model.expr import TRUE, Expr, Number, Op, atoms_of, conjuncts
from statecert.model.statements import Block


class Readers(NamedTuple):
    expressions: Expressions
    routing: Routing
    actions: Actions
    untimed: bool


class MachineReader:
    """`read_triggers` runs for every machine before `read_behaviour` does for any, as a send needs them all."""

    def __init__(
        self, readers: Readers, outline: Outline, topology: Topology, owned: list[Activity], is_ordered: bool
    ) -> None:
        self._readers, self._expressions, self._is_ordered = readers, readers.expressions, is_ordered
        self._world, self._ledger = outline.instance.world, outline.instance.world.ledger
        self.outline, self.topology = outline, topology
        self._owned = owned
        self.activities = Activities(readers.actions, readers.expressions, self._read_wait)
        self._accepted: dict[Edge | Instance, Accepted] = {}  # by transition, or by the action that waits
        self._read: dict[Edge, Reaction] = {}
        self.paths: dict[Edge, tuple[str, str]] = {}  # of each transition, with its name
        self.written_guards: dict[Edge, Expr] = {}
        self.states: dict[Instance, State] = {}  # with the actions of its activities, each by where it begins
        self.transitions: dict[Instance, Transition] = {}
        used = Counter[str]()
        for edge in topology.edges:
            named = (
                edge.written.instance if edge.written and edge.written.instance and edge.written.instance.name else None
            )
            label = f"{'start' if edge.is_initial else edge.source.name}->{(edge.target or edge.source).name}"
            path = (
                named.path
                if named
                else f"{(edge.written.owner if edge.written else edge.source).path}.({label}@{edge.span.line})"
            )
            used[path] += 1
            self.paths[edge] = path if used[path] == 1 else f"{path}#{used[path]}", named.label if named else label

    def read_triggers(self) -> None:
        for edge in self.topology.edges:
            trigger = edge.written and edge.written.detail.trigger
            if edge.written and trigger and trigger.occasion is Occasion.EVENT:
                with self._ledger.reading():
                    self._accepted[edge] = self._accept(trigger, edge.written.scope)
        doing = (each for state in self.outline.drafts for each in state.having(Modifier.DO))
        for action in filter(waits, (*doing, *(each for activity in self._owned for each in activity.actions))):
            for step in steps_in(action):
                if isinstance(detail := step.feature.detail, terms.Accept) and detail.occasion is Occasion.EVENT:
                    with self._ledger.reading():
                        self._accepted[step] = self._accept(detail, step.scope(step.feature.detailed))
        for state, draft in self.outline.drafts.items():
            with self._ledger.reading():
                draft.defers += [self._expressions.events.named(*each).path for each in self._deferred(state)]

    def _accept(self, trigger: terms.Accept, scope: Scope) -> Accepted:
        payload = scope.instance.child(trigger.payload) if trigger.payload else None
        if trigger.argument or trigger.event is None or payload is None:
            raise UnreadError("a payload with more than a name and one type", trigger.span)
        events, routing = self._expressions.events, self._readers.routing
        event, port = events.named(trigger.event, scope), routing.port(trigger.via, scope)
        routing.accept(self.outline.instance, event, port)
        events.payloads[payload] = event
        self._ledger.take(payload, Use.SETTLED)
        return Accepted(Signal(event.path, port.path if port else None), event, payload)

    def _deferred(self, state: Instance) -> list[tuple[terms.Term, Scope]]:
        found = []
        for deferral in (state.of(each) for each in state.feature.usages if each.kind is Kind.DEFER):
            self._ledger.take(deferral, Use.SETTLED)
            if isinstance(listed := deferral.feature.detail, terms.Listed):
                found += [(each, deferral.scope()) for each in listed.items]
        for metadata in metadata_of(state, "Deferred"):
            value, scope = setting_of(metadata, "events")
            found += [(scope.declaration.event_named(each), scope) for each in terms.items_of(value)]
        return found

    def read_behaviour(self) -> None:
        with self._readers.actions.in_machine(self.outline.instance, self._is_ordered):
            for state, draft in self.outline.drafts.items():
                if state.feature.usages:
                    with self._ledger.reading():
                        self._read_actions(state, draft)
            for edge in self.topology.edges:
                self._read[edge] = read = Reaction(edge)
                payload = self._accepted[edge].payload if edge in self._accepted else None
                if edge.written:
                    with self._ledger.reading(), self._expressions.events.accepting(payload):
                        self._read_reaction(edge, edge.written, read)
            for activity in self._owned:
                first, owner = activity.actions[0], self.outline.drafts.get(activity.owner, self.outline.root)
                with self._ledger.reading():
                    flow = Flow(first.span, activity.nodes, activity.successions)
                    self.activities.add(owner, first, flow, activity.is_optional)

    def unschedule(self) -> bool:
        """Lets each transition with no trigger and no guard fire at any time. Tells whether there is one."""
        joining = (read for edge, read in self._read.items() if edge.joins and read.guard_span is None)
        bare = [each for each in self._read.values() if each.awaits_completion]
        bare += [each for each in joining if each.trigger is Trigger.URGENT]
        for each in bare:
            each.trigger, each.awaits_completion = Trigger.UNSCHEDULED, False
        return bool(bare)

    @property
    def has_conditions(self) -> bool:
        details = (edge.written.detail for edge in self.topology.edges if edge.written)
        return bool(self.activities.moves) or any(each.trigger or each.guard for each in details)

    def _block(self, actions: list[Instance]) -> Block:
        return self._readers.actions.of(*actions)

    def _read_actions(self, state: Instance, draft: Draft) -> None:
        draft.entry, draft.exit = self._block(state.having(Modifier.ENTRY)), self._block(state.having(Modifier.EXIT))
        for activity in state.having(Modifier.DO):
            if not (changes_something(activity) or may_not_end(activity)):
                draft.activities += (opaque_name(activity) or draft.name,)
                outputs = self._readers.actions.outputs_of_opaque(activity)
                draft.ongoing += tuple(each for each in outputs if not each.is_implied)  # inputs change by themselves
            elif self._is_ordered and _takes_no_time(activity):
                draft.entry, draft.does_once = draft.entry + self._block([activity]), True
            else:
                self.activities.add(draft, activity, Flow(activity.span, [activity], []))

    def _read_reaction(self, edge: Edge, written: WrittenTransition, read: Reaction) -> None:
        detail, scope = written.detail, written.scope
        read.is_else, read.priority = detail.is_else, self._priority(written)
        if detail.guard:
            site = None if read.trigger is Trigger.URGENT else edge.source
            with self._ledger.reading(), self._expressions.calls.within_a_step(site):
                read.guard, read.guard_span = self._expressions.guard(detail.guard, scope), detail.guard.span
                self.written_guards[edge] = read.guard
        if edge.guard is not TRUE:
            read.guard = operation(Op.AND, *conjuncts(edge.guard), read.guard if detail.guard else TRUE)
        if detail.effect and not is_termination(detail.effect):
            read.effect += self._block(scope.instance.having(Modifier.EFFECT))
        if read.trigger is Trigger.URGENT and detail.trigger:
            self._read_trigger(read, edge, detail.trigger, scope)
            if read.trigger is Trigger.URGENT and (detail.guard or edge.target is None):
                read.trigger = Trigger.CHANGE
        elif read.trigger is Trigger.URGENT:
            read.trigger = Trigger.UNSCHEDULED if edge.source.activities else Trigger.URGENT
            read.awaits_completion = detail.guard is None and not edge.joins

    def _read_wait(self, edge: Edge, read: Reaction, action: Instance) -> None:
        if action in self._accepted:
            self._accepted[edge] = self._accepted[action]
        if isinstance(trigger := action.feature.detail, terms.Accept):
            self._read_trigger(read, edge, trigger, action.scope(action.feature.detailed))
        if read.trigger is Trigger.URGENT:
            read.trigger, read.guard, read.condition = Trigger.STEP, read.condition, TRUE

    def _read_trigger(self, read: Reaction, edge: Edge, trigger: terms.Accept, scope: Scope) -> None:
        argument = trigger.argument or terms.Sequence(trigger.span, ())
        match trigger.occasion:
            case Occasion.EVENT:
                read.trigger, read.signal = (
                    Trigger.EVENT,
                    self._accepted[edge].signal if edge in self._accepted else None,
                )
            case Occasion.WHEN:
                read.trigger, read.condition = Trigger.URGENT, self._expressions.guard(argument, scope)
                read.guard_span = read.guard_span or argument.span
            case Occasion.AT:
                read.trigger = Trigger.UNSCHEDULED
            case Occasion.AFTER | Occasion.EVERY:
                delay, repeats = self._delay(argument, scope), trigger.occasion is Occasion.EVERY
                if repeats and not delay:
                    raise UnreadError("'every' with a period of zero", trigger.span)
                if self._readers.untimed:
                    read.trigger = Trigger.UNSCHEDULED
                else:
                    read.trigger, read.delay, read.repeats = Trigger.TIMER, delay, repeats
            case _:
                assert_never(trigger.occasion)

    def _delay(self, written: terms.Term, scope: Scope) -> Fraction | Varying:
        value = in_base_units(self._expressions.number(written, scope))
        dimension, is_constant = self._expressions.data.dimensions.of(value), value.expr.op is Op.CONST
        if dimension not in (TIME, None) and (dimension or is_constant):
            raise error(Code.E_TYPE, "expected a duration", written.span, "give it a unit of time, as in 5 [s]")
        if is_constant and value.expr.value < 0:
            raise error(Code.E_TYPE, "a duration cannot be negative", written.span)
        if atoms_of(value.expr):
            raise UnreadError("a timer whose length depends on a state", written.span)
        return Fraction(value.expr.value) if is_constant else Varying(value.expr, written.span.one_line)

    def _priority(self, written: WrittenTransition) -> Number | None:
        ranks = metadata_of(written.scope.instance, "Priority") if written.instance else ()
        given = [setting_of(each, "value") for each in ranks]
        given += [(written.detail.priority, written.scope)] if written.detail.priority else []
        values = [self._expressions.constant(*each, "a priority") for each in given]
        if len(set(values)) > 1:
            raise error(Code.E_TYPE, "this transition has two priorities", written.span)
        return values[0] if values else None

    def machine(
        self, name: str, external: tuple[Signal, ...], capacity: int | None, resets: Mapping[Instance, Block]
    ) -> Machine:
        """`resets` gives the values of each state their first values."""
        is_reentered = any(edge.target is self.outline.root for edge in self.topology.edges[1:])
        for state, draft in self.outline.drafts.items():
            if draft is not self.outline.root or is_reentered:
                draft.entry = (*resets.get(state, ()), *draft.entry)
        self._add_activities()
        frozen: dict[Draft, State] = {}
        top = self._freeze(self.outline.top, frozen)
        self.states = {state: frozen[draft] for state, draft in self.outline.drafts.items() if draft in frozen}
        self.states |= {action: frozen[points[0]] for action, points in self.activities.points.items() if points}
        transitions = []
        for edge, read in (each for each in self._read.items() if each[0].source in frozen):
            instance = edge.written.instance if edge.written else None
            if edge in self._accepted:
                read.effect = (
                    *self._expressions.data.kept_payloads.get(self._accepted[edge].payload, ()),
                    *read.effect,
                )
            target, is_named = frozen[edge.target] if edge.target else None, bool(instance and instance.name)
            (path, label), source = self.paths[edge], frozen[edge.source]
            transitions.append(
                Transition(
                    path, label, edge.span, source, target, history=edge.history, is_named=is_named, **vars(read)
                )
            )
            self.transitions |= {instance: transitions[-1]} if instance else {}
        return Machine(self.outline.instance.path, name, top, tuple(transitions), external, capacity, self._is_ordered)

    def _add_activities(self) -> None:
        """Each is a region of its state, beside one that holds the substates."""
        for state, regions in self.activities.regions.items():
            if state.shape is Shape.PLAIN and state.children:
                inner = Draft(f"{state.path}.(substates)", "", state.span, state, children=state.children)
                for child in inner.children:
                    child.parent = inner
                for edge in (each for each in self._read if each.is_initial and each.source is state):
                    edge.source = inner
                state.children = [inner]
            state.shape, state.children = Shape.PARALLEL, state.children + regions
        for branch in filter(leaves_a_region, self._read) if self.activities.regions else ():
            self._ledger.unread("a branch of a choice that leaves a state with an activity", branch.span)
        moves = self.activities.moves
        if self.outline.instance.kind in STEPS:
            waiting = {edge: self._accepted[edge] for edge in moves if edge in self._accepted}
            is_sent = partial(self._readers.routing.is_sent, self.outline.instance)
            keep_events(self._expressions, self.outline.root, moves, waiting, is_sent)
        for number, (edge, read) in enumerate(moves.items(), 1):
            self._read[edge], self.paths[edge] = read, (f"{edge.source.path}.(step {number})", edge.source.name)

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
            marked_final=draft.is_final,
            is_action=draft.is_action,
            outline=draft.outline,
            is_implicit=draft.instance is None,
            activities=draft.activities,
            does_once=draft.does_once,
        )
        return frozen[draft]


def _takes_no_time(action: Instance) -> bool:
    return changes_something(action) and not waits(action) and not any(map(is_placeholder, steps_in(action)))
