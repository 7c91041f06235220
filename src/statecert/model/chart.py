"""One state hierarchy: its states, its transitions and their events."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property

from statecert.base.records import entity, record
from statecert.base.source import Span
from statecert.model.expr import FALSE, TRUE, Expr, Number
from statecert.model.statements import (
    Block,
    Havoc,
)

DEFAULT_QUEUE_CAPACITY = 4


@entity
class Event:
    path: str
    name: str
    generals: tuple[str, ...] = ()  # the paths of all the events that it specializes
    fields: tuple[Expr, ...] = ()  # the variables of the payload, shared with the events that declare them
    ranges: tuple[Expr, ...] = ()  # assumed of a payload that the environment sends

    def is_a(self, path: str) -> bool:
        return path == self.path or path in self.generals


@record
class Signal:
    """An event as one machine receives it."""

    event: str
    port: str | None = None


class Shape(Enum):
    PLAIN = auto()  # at most one substate is active
    PARALLEL = auto()
    CHOICE = auto()  # passed through, never active
    DONE = auto()
    TERMINATED = auto()


@entity
class State:
    path: str
    name: str
    span: Span
    shape: Shape = Shape.PLAIN
    children: tuple[State, ...] = ()
    entry: Block = ()
    exit: Block = ()
    ongoing: tuple[Havoc, ...] = ()  # the outputs of an opaque `do` action, set afresh after every step
    defers: tuple[str, ...] = ()
    marked_final: bool = False
    is_implicit: bool = False  # not written in the model: `done`, and the state that wraps a machine
    activities: tuple[str, ...] = ()  # the names of its opaque `do` actions
    does_once: bool = False  # `entry` ends with a `do` action that assigns or sends
    is_action: bool = False  # it is, or lies in, the region of an activity; active while that action is due
    outline: Block = ()  # of an activity, or of an action in one: what its steps do, in a row. It is never run
    is_hidden: bool = False  # it only carries out the rules of another notation

    @property
    def is_leaf(self) -> bool:
        """Innermost, but for its activities."""
        return all(each.is_action and not self.is_action for each in self.children)

    @property
    def is_shown(self) -> bool:
        """Whether it is one of those that say where its machine is."""
        is_spent = self.is_action and self.shape is Shape.DONE and not self.marked_final
        return self.is_leaf and not (is_spent or self.is_hidden)

    @property
    def is_scaffold(self) -> bool:
        """The region of an activity or of a thread in it, or the one that holds the substates beside an activity."""
        return bool(self.children) and (self.is_action or self.is_hidden or not self.name)

    @property
    def holds_up(self) -> bool:
        """Of a region: whether its state waits for it to complete."""
        return not (self.is_action and self.marked_final)

    @property
    def is_final(self) -> bool:
        return self.marked_final or self.shape in (Shape.DONE, Shape.TERMINATED)

    def descendants(self) -> Iterator[State]:
        """The state and all below it, in order of declaration."""
        stack = [self]
        while stack:
            state = stack.pop()
            yield state
            stack += state.children[::-1]

    def __repr__(self) -> str:
        return f"State({self.path})"


class Trigger(Enum):
    EVENT = auto()
    URGENT = auto()
    CHANGE = auto()  # urgent, and tried only once each time `condition` becomes true
    TIMER = auto()
    UNSCHEDULED = auto()
    STEP = auto()  # of an activity: alone, and before time passes
    INITIAL = auto()  # from a state to one below it, on entry
    BRANCH = auto()  # out of a choice


class History(Enum):
    SHALLOW = auto()
    DEEP = auto()


@record
class Varying:
    """The length of a timer, read each time that it starts. Below zero it counts as zero."""

    seconds: Expr
    text: str


@entity
class Transition:
    path: str
    name: str
    span: Span
    source: State
    target: State | None  # none for an internal transition, which neither exits nor enters
    trigger: Trigger
    signal: Signal | None = None
    condition: Expr = TRUE
    delay: Fraction | Varying | None = None  # seconds
    repeats: bool = False
    guard: Expr = TRUE
    guard_span: Span | None = None
    awaits_completion: bool = False
    is_else: bool = False  # counts only where no other transition of its source does
    priority: Number | None = None
    effect: Block = ()
    history: History | None = None
    is_named: bool = False  # else `name` is made from its ends
    is_guess: bool = False  # one of the initial transitions that stand in where the model has none
    is_implied: bool = False  # it only passes control on in an activity, so it is no finding if it never fires
    joins: str | None = None  # the name of the join that it completes
    forked_by: str | None = None  # the name of the fork for which it stands in for an initial transition

    @property
    def in_activity(self) -> bool:
        """Then it does not wait for its machine to be idle, and gets only the events that the machine leaves."""
        return self.source.is_action

    @property
    def fires_alone(self) -> bool:
        return self.trigger in (Trigger.TIMER, Trigger.UNSCHEDULED, Trigger.STEP)

    @property
    def is_decision(self) -> bool:
        return self.trigger in (Trigger.INITIAL, Trigger.BRANCH)

    @property
    def rank(self) -> tuple[bool, bool, Number]:
        """Of the enabled transitions of one state, the lowest win."""
        return self.is_else, self.priority is None, self.priority or 0

    @property
    def is_urgent(self) -> bool:
        return self.trigger in (Trigger.URGENT, Trigger.CHANGE)

    @property
    def read_at_entry(self) -> tuple[Expr, ...]:
        """What it evaluates after the entry action of its source."""
        return (self.delay.seconds,) if isinstance(self.delay, Varying) else ()

    def __repr__(self) -> str:
        return f"Transition({self.path})"


@record
class Receipt:
    """What an observer does when a machine is offered a queued or a deferred event. It sets only its own variables."""

    accepted: Block  # before all else in the step, if a transition fires
    discarded: Block


@entity
class Machine:
    path: str
    name: str  # short, but distinct within the system
    top: State  # implicit and never exited, so that every transition has a scope
    transitions: tuple[Transition, ...]
    external: tuple[Signal, ...] = ()
    declared_capacity: int | None = None
    is_ordered: bool = False  # its regions are assumed to fire and enter first to last, and to exit last to first
    # Only if it stands for a connection with a delay: how many messages it holds. They take up room in its queue, and
    # its taking one in is no delivery.
    in_transit: Expr | None = None
    is_stand_in: bool = False  # for the steps of the machines that a contract hides, or for those of faults
    silenced: Expr = FALSE  # while it holds, nothing fires, expired timers wait, and what is sent here is dropped
    default_capacity: int = DEFAULT_QUEUE_CAPACITY
    written: Machine | None = None  # if it is translated from SCXML: the chart, to draw and never to run
    receipts: tuple[tuple[str, Receipt], ...] = ()  # each with the path of its event

    @property
    def takes_events(self) -> bool:
        """Whether a property sees what it is given as a delivery."""
        return not (self.in_transit or self.is_stand_in)

    @property
    def capacity(self) -> int:
        return self.declared_capacity or self.default_capacity

    @cached_property
    def states(self) -> tuple[State, ...]:
        return tuple(self.top.descendants())

    @cached_property
    def lineage(self) -> dict[State, tuple[State, ...]]:
        """For each state, the states from the top down to it."""
        lines: dict[State, tuple[State, ...]] = {self.top: (self.top,)}
        for state in self.states:
            lines.update((child, (*lines[state], child)) for child in state.children)
        return lines

    @cached_property
    def leaving(self) -> dict[State, list[Transition]]:
        """For each state, the transitions that wait there for a stimulus."""
        return self._by_source(transition for transition in self.transitions if not transition.is_decision)

    @cached_property
    def decisions(self) -> dict[State, list[Transition]]:
        """For each state, its initial transitions; for a choice, its branches."""
        return self._by_source(transition for transition in self.transitions if transition.is_decision)

    def _by_source(self, transitions: Iterable[Transition]) -> dict[State, list[Transition]]:
        found: dict[State, list[Transition]] = {state: [] for state in self.states}
        for transition in transitions:
            found[transition.source].append(transition)
        return found

    @cached_property
    def remembered(self) -> frozenset[State]:
        """The states whose last active substate a history transition can ask for."""
        found: set[State] = set()
        for transition in self.transitions:
            if transition.history and transition.target:
                pending = [transition.target]
                while pending:
                    state = pending.pop()
                    if state.shape is Shape.PLAIN and state.children and not state.is_action:
                        found.add(state)
                    if state.shape is Shape.PARALLEL or transition.history is History.DEEP:
                        pending += state.children
        return frozenset(found)

    @cached_property
    def with_exit_actions(self) -> frozenset[State]:
        """The states that have one, or have one below them."""
        return frozenset(above for state in self.states if state.exit for above in self.lineage[state])

    @property
    def told_states(self) -> list[State]:
        """Those that a run speaks of: all but the empty places of a connection, and those of a stand-in."""
        return [each for each in self.states if not (self.is_stand_in or (self.in_transit and each.marked_final))]

    @cached_property
    def has_regions(self) -> bool:
        parallel = (state for state in self.states if state.shape is Shape.PARALLEL)
        return any(sum(not each.is_action for each in state.children) > 1 for state in parallel)

    @cached_property
    def has_activities(self) -> bool:
        return any(each.is_action for each in self.states)

    @cached_property
    def threads(self) -> dict[State, list[Transition]]:
        """The steps in each region of an activity. Each of these gets its turn."""
        found: dict[State, list[Transition]] = {}
        for step in (each for each in self.transitions if each.trigger is Trigger.STEP):
            found.setdefault(self.region_of[step.source], []).append(step)
        return found

    @cached_property
    def region_of(self) -> dict[State, State]:
        """For each state, the innermost region that it is or lies in; or else the top."""
        found = {self.top: self.top}
        for state in self.states:
            found.update((child, child if state.shape is Shape.PARALLEL else found[state]) for child in state.children)
        return found

    def names_of(self, state: State) -> tuple[str, ...]:
        """From the outermost state down to it, without what only holds states or actions together."""
        line = self.lineage[state][1:]
        return tuple(each.name for each in line if each is state or not each.is_scaffold)

    def contains(self, outer: State, inner: State) -> bool:
        """Whether `inner` is `outer` or lies below it."""
        line, depth = self.lineage[inner], len(self.lineage[outer])
        return len(line) >= depth and line[depth - 1] is outer

    def orthogonal(self, one: State, other: State) -> bool:
        """Whether the states lie in different regions of one parallel state."""
        line = self.lineage[one]
        for depth, (a, b) in enumerate(zip(line, self.lineage[other], strict=False)):
            if a is not b:
                return line[depth - 1].shape is Shape.PARALLEL
        return False

    def scope(self, transition: Transition) -> State:
        """The state inside which the transition does all its exiting and entering."""
        source, target = transition.source, transition.target
        if target is None or transition.trigger is Trigger.INITIAL:
            return source
        shared = [a for a, b in zip(self.lineage[source][:-1], self.lineage[target][:-1], strict=False) if a is b]
        return next(state for state in reversed(shared) if state.shape is not Shape.PARALLEL)

    def leaves_a_region(self, transition: Transition) -> bool:
        """Only such a transition can clash with another."""
        below_scope = self.lineage[transition.source][len(self.lineage[self.scope(transition)]) : -1]
        return any(state.shape is Shape.PARALLEL for state in below_scope)

    def can_fire_together(self, one: Transition, other: Transition) -> bool:
        """Whether they lie in different regions, and do not clash."""
        if one.in_activity or other.in_activity or not self.orthogonal(one.source, other.source):
            return False
        first, second = self.scope(one), self.scope(other)
        return not (self.contains(first, second) or self.contains(second, first))

    def blocks(self) -> Iterator[Block]:
        for state in self.states:
            yield from (state.entry, state.exit, state.ongoing)
        for transition in self.transitions:
            yield transition.effect
        for _, receipt in self.receipts:
            yield from (receipt.accepted, receipt.discarded)

    def __repr__(self) -> str:
        return f"Machine({self.path})"
