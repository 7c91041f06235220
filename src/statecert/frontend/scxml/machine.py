"""A chart as a machine: its own states and transitions, beside the hidden regions that carry out SCXML's rules."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from statecert.frontend.scxml.content import when
from statecert.frontend.scxml.data import blank, has, implied
from statecert.frontend.scxml.document import Arrow, Vertex
from statecert.frontend.scxml.events import matches
from statecert.frontend.scxml.meaning import Meaning
from statecert.frontend.scxml.ordering import Ordering
from statecert.frontend.scxml.regions import Region, hidden_state, region
from statecert.frontend.scxml.routes import Routes
from statecert.frontend.scxml.selection import clash, is_contested, selected
from statecert.model.build import and_, any_of, not_
from statecert.model.chart import DEFAULT_QUEUE_CAPACITY, Event, Machine, Shape, Signal, State, Transition, Trigger
from statecert.model.expr import FALSE, TRUE, Expr, Fact, atom, const
from statecert.model.statements import Block
from statecert.syntax.lexer import quoted
from statecert.syntax.scxml.markup import Text

LONGEST_DEFAULT_QUEUE = 16


class Assembly:
    def __init__(self, meaning: Meaning, name: str, defers_actions: bool) -> None:
        self._meaning, self._name, self._paths, document = meaning, name, meaning.paths, meaning.document
        self._ordering = Ordering(meaning.paths, meaning.hidden, defers_actions)
        self.routes = Routes(meaning.paths, meaning.hidden, meaning.content.gaps)
        self._ways = {each: self.routes.of(each, each.domain) for each in document.arrows if each.domain}
        self._ways |= {e.initial: self.routes.of(e.initial, e) for e in document.states if e.initial}
        self._candidates: dict[str | None, dict[Arrow, Expr]] = defaultdict(dict)  # of each event, with their guards
        for arrow, reactions in meaning.reactions.items():
            for event, reaction in reactions.items():
                self._candidates[event][arrow] = reaction.guard
        self._order, self._firing = cache(self._order_of), cache(self._firing_of)
        self.states: dict[Vertex, State] = {}
        self._insides: dict[Vertex, State] = {}
        self._used = Counter[str]()
        self._groups: dict[str, Event] = {}  # what several events specialize, so that one transition takes them all
        self._generals: dict[str, list[str]] = defaultdict(list)
        for state in reversed(document.states):
            self.states[state] = self._state(state)
        self.initials = {each: self._initial(each, each.initial) for each in document.states if each.initial}
        self.copies: dict[Arrow, list[Transition]] = {each: [] for each in document.arrows}
        self._aside: list[Region] = []
        for arrow in document.arrows:
            self._add(arrow)

    def _active(self, state: Vertex) -> Expr:
        return atom(Fact.ACTIVE, self._paths[state])

    def _state(self, state: Vertex) -> State:
        """An internal transition, or one to a history, may not exit its state, so it exits a hidden one inside."""
        meaning, ordering, path, span = self._meaning, self._ordering, self._paths[state], state.node.span
        children, entry = tuple(self.states[each] for each in state.children), meaning.entries[state]
        defaults: Block = ()
        for history in state.histories:
            if history.initial and (flag := self.routes.defaulted.get(history)):
                defaults += when(span, flag, (*meaning.starts[history.initial], implied(span, flag, FALSE)))
        entry, defaults = ordering.of_state(state, "entry", entry), ordering.of_state(state, "history", defaults)
        if state.is_compound and (state.histories or any(each.is_internal for each in state.arrows)):
            self._insides[state] = hidden_state(f"{path}.(inside)", state.name, span, *children, entry=defaults)
            children, defaults = (self._insides[state],), ()
        is_left = any(arrow.targets for above in state.lineage for arrow in above.arrows)
        deferred = (each for each in meaning.events.names if matches(meaning.directives.defers[state], each))
        return State(
            path,
            state.name if state.parent else self._name,
            state.node.extent,
            Shape.PARALLEL if state.is_parallel and children else Shape.PLAIN,
            children,
            (*entry, *defaults),
            (*self.routes.recording(state), *ordering.of_state(state, "exit", meaning.exits[state])),
            defers=tuple(map(meaning.events.path, deferred)),
            marked_final=(state.is_final and not is_left) or state in meaning.directives.finals,
        )

    def _path(self, arrow: Arrow, name: str) -> str:
        path = f"{self._paths[arrow.source]}.({name}@{arrow.span.line})"
        self._used[path] += 1
        return path if self._used[path] == 1 else f"{path}#{self._used[path]}"

    def _target(self, arrow: Arrow, domain: Vertex) -> tuple[State, Block]:
        main, notes = self._ways[arrow]
        return self._insides[domain] if main.place is domain else self.states[main.place], notes

    def _initial(self, state: Vertex, arrow: Arrow) -> Transition:
        (target, notes), name = self._target(arrow, state), f"start->{'+'.join(each.name for each in arrow.targets)}"
        effect = (*notes, *self._ordering.of_state(state, "initial", self._meaning.starts[arrow]))
        source = self.states[state]
        return Transition(self._path(arrow, name), name, arrow.span, source, target, Trigger.INITIAL, effect=effect)

    def _routed(self, state: Vertex, note: Expr) -> list[Transition]:
        """The initial transitions that follow a note. They have a priority, and so come before the usual one."""
        found = Region(replace(self.states[state], path=note.name), [])
        if inside := self._insides.get(state):
            found.add(self.states[state], inside, Trigger.INITIAL, guard=not_(has(note, blank(note.sort))), priority=0)
        for number, child in enumerate(state.children, 1):
            guard = TRUE if inside and child is state.children[-1] else has(note, const(number, note.sort))
            effect, source = (implied(state.node.span, note, blank(note.sort)),), inside or self.states[state]
            found.add(source, self.states[child], Trigger.INITIAL, guard=guard, priority=number, effect=effect)
        return found.transitions

    def _order_of(self, event: str | None) -> list[tuple[Arrow, Expr]]:
        atomic = {each: self._active(each) for each in self._meaning.document.states if not each.children}
        return selected(self._candidates[event], atomic)

    def _firing_of(self, event: str | None) -> dict[Arrow, Expr] | None:
        """When each transition fires on the event. None if the model's own rules have that right."""
        if not is_contested(self._candidates[event]):
            return None
        places: dict[Arrow, list[Expr]] = {each: [] for each in self._candidates[event]}
        for arrow, is_here in self._order(event):
            places[arrow].append(is_here)
        return {arrow: any_of(each) for arrow, each in places.items()}

    def _conditions(self, arrow: Arrow, event: str | None) -> tuple[Expr, Expr]:
        """When it fires from its own state, and when from a region of its own, as it would clash with another."""
        if (firing := self._firing(event)) is None:
            return TRUE, FALSE
        rivals = (each for each in firing if not arrow.targets and clash(arrow, each))
        is_shadowed = any_of(firing[each] for each in rivals if each.targets or each.source.is_below(arrow.source))
        return and_(firing[arrow], not_(is_shadowed)), and_(firing[arrow], is_shadowed)

    def _add(self, arrow: Arrow) -> None:
        """One transition if it does the same for all its events, and else one for each."""
        reactions, source = self._meaning.reactions[arrow], arrow.source
        forms = {event: (*self._conditions(arrow, event), each.guard) for event, each in reactions.items()}
        reads_event = any("_event" in each.value or "payload" in each.value for each in _texts(arrow))
        signals = {event: Signal(self._meaning.events.path(event)) if event else None for event in reactions}
        if len(signals) > 1 and len(set(forms.values())) == 1 and not reads_event:
            signals = {next(iter(signals)): self._group(arrow)}
        target, notes = self._target(arrow, arrow.domain) if arrow.domain else (None, ())
        aside = region(f"{self._paths[source]}#aside{source.arrows.index(arrow) + 1}", source.name, ("", arrow.span))
        for event, signal in signals.items():
            here, elsewhere, guard = forms[event]
            transition = Transition(
                self._path(arrow, arrow.name),
                arrow.name,
                arrow.span,
                self._insides[source] if arrow.is_internal else self.states[source],
                target,
                Trigger.EVENT if signal else Trigger.URGENT,
                signal,
                here,
                guard=guard,
                guard_span=arrow.cond.span if arrow.cond and here is TRUE else None,
                priority=source.arrows.index(arrow) + 1,
                effect=(*notes, *self._ordering.of_arrow(arrow, reactions[event].effect)),
            )
            self.copies[arrow].append(transition)
            if elsewhere is not FALSE:
                path = self._path(arrow, arrow.name)
                self.copies[arrow].append(replace(transition, path=path, source=aside.state, condition=elsewhere))
        if any(each.source is aside.state for each in self.copies[arrow]):
            self._aside.append(aside)

    def _group(self, arrow: Arrow) -> Signal:
        name = " ".join(each if each == "*" else f"{each}.*" for each in arrow.descriptors)
        if name not in self._groups:
            self._groups[name] = Event(quoted(f"({name})"), name)
            for event in filter(None, self._meaning.reactions[arrow]):
                self._generals[event].append(self._groups[name].path)
        return Signal(self._groups[name].path)

    def events(self) -> list[Event]:
        events = self._meaning.events
        own = (Event(events.path(e), e, tuple(self._generals[e]), events.fields(e)) for e in events.names)
        return [*own, *self._groups.values()]

    def _last_region(self) -> Iterator[Region]:
        if not self._ordering.is_needed:
            return
        meaning, span = self._meaning, self._meaning.document.root.node.span
        found = region(f"{meaning.path}#actions", "actions", ("actions", span), entry=self._ordering.at_the_start())
        for event, guards in self._candidates.items():
            effects = {each: meaning.reactions[each][event].effect for each in guards}
            if effect := self._ordering.of_step(self._order(event), effects):
                moves = any_of(and_(self._active(arrow.source), guard) for arrow, guard in guards.items())
                trigger, signal = (
                    (Trigger.EVENT, Signal(meaning.events.path(event))) if event else (Trigger.URGENT, None)
                )
                found.add(found.state.children[0], None, trigger, signal=signal, guard=moves, effect=effect)
        yield found

    def machine(self) -> Machine:
        meaning, root = self._meaning, self._meaning.document.root
        whole, before, after = self.states[root], list(meaning.pending.regions()), [*self._aside, *self._last_region()]
        if before or after:  # the timers come first, as the chart may set them again in the same step
            regions = (*(each.state for each in before), whole, *(each.state for each in after))
            whole = replace(
                hidden_state(f"{meaning.path}.(regions)", self._name, whole.span, *regions), shape=Shape.PARALLEL
            )
        top = Region(State(f"{meaning.path}.(top)", self._name, whole.span, children=(whole,), is_implicit=True), [])
        top.add(top.state, whole, Trigger.INITIAL)
        transitions = (
            *(each for own in (top, *before, *after) for each in own.transitions),
            *self.initials.values(),
            *(each for state, note in self.routes.notes.items() for each in self._routed(state, note)),
            *(each for copies in self.copies.values() for each in copies),
        )
        return Machine(
            meaning.path,
            self._name,
            top.state,
            transitions,
            tuple(Signal(meaning.events.path(each)) for each in meaning.events.external),
            meaning.directives.capacity,
            is_ordered=True,
            default_capacity=max(DEFAULT_QUEUE_CAPACITY, min(len(meaning.content.raises), LONGEST_DEFAULT_QUEUE)),
        )


def _texts(arrow: Arrow) -> Iterator[Text]:
    return (text for node in (arrow.node.descendants() if arrow.node else ()) for text in node.attributes.values())
