"""The state variables that hold a machine's control: active states, timers, history and `when` memory."""

from __future__ import annotations

from dataclasses import dataclass, field

from statecert.lower.transition_system import Variable
from statecert.model.build import all_of, among, any_of
from statecert.model.chart import Machine, Shape, State, Transition, Trigger
from statecert.model.expr import BOOL, FALSE, INT, TRUE, Expr, const, enumeration, var
from statecert.model.system import System

INACTIVE = "(inactive)"
NO_HISTORY = "(none)"
STOPPED = const(-1)


@dataclass(eq=False)
class Region:
    """A part of the hierarchy in which one leaf is active at a time. Here a parallel state is a leaf."""

    name: str
    parent: State | None
    leaves: list[State] = field(default_factory=list)
    term: Expr | None = None  # none if there is nothing to choose


class Layout:
    def __init__(self, system: System, machine: Machine) -> None:
        self.machine = machine
        self.variables: list[Variable] = []
        self.idle: dict[Expr, Expr] = {}  # the value of each variable while its state is not active
        self.region: dict[State, Region] = {}
        self.timer: dict[Transition, Expr] = {}
        self.tried: dict[Transition, Expr] = {}
        self.history: dict[State, Expr] = {}
        self._system = system
        self._position = {state: number for number, state in enumerate(machine.states)}
        self._leaf_range: dict[State, tuple[int, int]] = {}
        self._owned: dict[State, list[Expr]] = {state: [] for state in machine.states}
        self._add_region(machine.top, None)

    def _declare(self, variable: Variable, idle: Expr) -> Expr:
        self.variables.append(variable)
        self.idle[variable.term] = idle
        return variable.term

    def _add_region(self, root: State, parent: State | None) -> None:
        name = root.path if parent else self.machine.path
        region = Region(name, parent)
        timer_slots: list[list[Transition]] = []
        self._collect(root, region, timer_slots, 0)
        if len(region.leaves) > 1:
            sort = enumeration(name, (*(leaf.path for leaf in region.leaves), INACTIVE))
            term = var(f"{name}#state", sort)
            region.term = self._declare(Variable(term, f"the active state in {name}"), const(len(region.leaves), sort))
            self._owned[root].append(term)
        for position, timers in enumerate(timer_slots):
            longest = self._system.ticks(max(map(self._system.longest, timers)))
            meaning = f"ticks left for {' or '.join(timer.path for timer in timers)}; -1 if not running"
            term = self._declare(Variable(var(f"{name}#timer{position + 1}", INT), meaning, -1, longest), STOPPED)
            for timer in timers:
                self.timer[timer] = term
                self._owned[timer.source].append(term)
        for leaf in region.leaves:
            for child in leaf.children:
                self._add_region(child, leaf)

    def _collect(self, state: State, region: Region, timer_slots: list[list[Transition]], slots_above: int) -> None:
        """States that are never active together share their timer variables."""
        self.region[state] = region
        for transition in self.machine.leaving[state]:
            if transition.delay is not None:
                if slots_above == len(timer_slots):
                    timer_slots.append([])
                timer_slots[slots_above].append(transition)
                slots_above += 1
            elif transition.trigger is Trigger.CHANGE:
                meaning = f"{transition.path} has been tried since its condition became true"
                self.tried[transition] = self._declare(Variable(var(f"{transition.path}#tried", BOOL), meaning), FALSE)
                self._owned[state].append(self.tried[transition])
        if state in self.machine.remembered:
            sort = enumeration(f"{state.path}#history", (NO_HISTORY, *(child.path for child in state.children)))
            meaning = f"the substate of {state.path} that was last active"
            self.history[state] = self._declare(Variable(var(sort.name, sort), meaning), const(0, sort))
        first = len(region.leaves)
        if state.shape is Shape.PLAIN and state.children:
            for child in state.children:
                self._collect(child, region, timer_slots, slots_above)
        elif state.shape is not Shape.CHOICE:
            region.leaves.append(state)
        self._leaf_range[state] = first, len(region.leaves) - 1

    def position_of(self, transition: Transition) -> int:
        """Of its source in the text."""
        return self._position[transition.source]

    def leaf_value(self, leaf: State, term: Expr) -> Expr:
        return const(self._leaf_range[leaf][0], term.sort)

    def holds(self, state: State, value: Expr | None) -> Expr:
        """Whether the state is active, given that its region is, and the value of the region's variable."""
        first, last = self._leaf_range[state]
        return among(value, first, last) if value else const(first <= last)

    def active(self, state: State) -> Expr:
        region = self.region[state]
        if region.term or self.holds(state, None) is FALSE:
            return self.holds(state, region.term)
        return self.active(region.parent) if region.parent else TRUE

    def complete(self, state: State) -> Expr:
        if state.shape is Shape.PARALLEL:
            return all_of(self.complete(each) for each in state.children if each.holds_up)
        done = [self.active(child) for child in state.children if child.shape is Shape.DONE]
        return any_of(done) if state.children else TRUE

    def released_with(self, state: State) -> list[Expr]:
        """The variables that go back to their idle values when the state is exited."""
        return list(dict.fromkeys(term for below in state.descendants() for term in self._owned[below]))
