"""Symbolic execution of transitions: exits, effects and entries."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import assert_never

from statecert.base.records import record
from statecert.lower.layout import Layout, Region
from statecert.lower.queues import Queue
from statecert.lower.races import Run, in_any_order
from statecert.lower.selection import pick_one
from statecert.lower.store import Alternative, Store
from statecert.lower.timers import Timers
from statecert.model.build import any_of, eq, not_
from statecert.model.chart import History, Shape, Signal, State, Transition, Trigger
from statecert.model.conflicts import Conflicts, Race
from statecert.model.expr import FALSE, TRUE, Expr, Fact, const, variables_of
from statecert.model.statements import AnyOrder, Assign, Havoc, If, LoopLimit, Send, Statement
from statecert.model.system import System
from statecert.model.witness import Act, Turn


@record
class Setting:
    """What all the commands of a system share."""

    system: System
    conflicts: Conflicts
    queues: Mapping[str, Queue]
    timers: Timers
    watched_exits: frozenset[State]
    needs_exit: frozenset[State]  # those with an exit action, history or a watched exit at or below them


class Execution:
    def __init__(self, setting: Setting, layout: Layout, store: Store) -> None:
        self._setting, self._layout, self._store = setting, layout, store
        self._machine = layout.machine

    def fire_all(self, fires: Mapping[Transition, Expr], is_asked: Callable[[Transition], Expr]) -> None:
        """Fires each transition under its condition."""
        picks = sorted((each for each in fires if fires[each] is not FALSE), key=self._layout.position_of)
        parts = [(Turn(Act.FIRE, each.path), fires[each], partial(self._fire_picked, each)) for each in picks]
        races = self._setting.conflicts.among_picks(self._machine, picks)
        with in_any_order(self._store, self._setting.queues, races, parts) as runs:
            self._fire_by_region(fires, dict(zip(picks, runs, strict=True)), is_asked)

    def _fire_by_region(
        self, fires: Mapping[Transition, Expr], runs: Mapping[Transition, Run], is_asked: Callable[[Transition], Expr]
    ) -> None:
        own: dict[Region, list[Transition]] = defaultdict(list)
        within: dict[State, list[Expr]] = defaultdict(list)
        for transition, condition in fires.items():
            region = self._layout.region[transition.source]
            own[region].append(transition)
            while region.parent:
                within[region.parent].append(condition)
                region = self._layout.region[region.parent]

        def react(region: Region) -> None:
            for each in own[region] if region.parent else ():  # a guard that is false may be so only by the order
                for term in variables_of(each.condition, each.guard):
                    self._store.accesses.reads[term.name].append(is_asked(each))
            alternatives: list[Alternative] = [(fires[each], runs[each]) for each in own[region] if each in runs]
            for leaf in region.leaves:
                if leaf in within:
                    parts = [partial(react, self._layout.region[child]) for child in leaf.children]
                    alternatives.append((any_of(within[leaf]), partial(react_side_by_side, parts)))
            self._store.branch(alternatives)

        def react_side_by_side(parts: list[partial[None]]) -> None:
            self._store.path = path  # the inner conditions say it all, and stay local to their regions
            self._store.side_by_side(parts)

        path = self._store.path
        react(self._layout.region[self._machine.top])

    def _fire_picked(self, transition: Transition) -> None:
        store, region = self._store, self._layout.region[transition.source]
        store.touched = {region.term: None} if region.term else {}
        store.note_read(transition.condition)
        store.note_read(transition.guard)
        self._fire(transition)
        store.affinities.append(tuple(store.touched))

    def _fire(self, transition: Transition) -> None:
        self._store.note(Fact.FIRED, transition.path)
        if transition.target is None:
            self.run(transition.effect, transition.path)
            return
        depth = len(self._machine.lineage[self._machine.scope(transition)])
        if transition.trigger is not Trigger.INITIAL:
            way_out = self._machine.lineage[transition.source][depth:]
            self._exit(way_out)
            for term in self._layout.released_with(way_out[0]):
                self._store[term] = self._layout.idle[term]
        self.run(transition.effect, transition.path)
        self.enter(self._machine.lineage[transition.target][depth:], transition.history)

    def _exit(self, way: Sequence[State]) -> None:
        """Exits the first state of a way down which all are known to be active."""
        state, rest = way[0], way[1:]
        if state not in self._setting.needs_exit:
            return
        if state.shape is Shape.PARALLEL:
            exits = {each: partial(self._exit, rest if each in rest[:1] else [each]) for each in state.children[::-1]}
            self._in_each_region(Act.EXIT, exits, self._setting.conflicts.among_exits(self._machine, state))
        elif rest:
            self._exit_child(state, rest)
        else:
            term = self._layout.region[state].term
            value = self._store[term] if term else None
            self._store.branch(
                (self._layout.holds(child, value), partial(self._exit_child, state, [child]))
                for child in state.children
                if child in self._setting.needs_exit or state in self._layout.history
            )
        self.run(state.exit, state.path)
        if state in self._setting.watched_exits:
            self._store.note(Fact.EXITED, state.path)

    def _in_each_region(self, act: Act, runs: Mapping[State, Run], races: Sequence[Race]) -> None:
        parts = [(Turn(act, region.path), TRUE, run) for region, run in runs.items()]
        with in_any_order(self._store, self._setting.queues, races, parts) as in_their_places:
            self._store.side_by_side(in_their_places)

    def _exit_child(self, parent: State, way: Sequence[State]) -> None:
        memory, child = self._layout.history.get(parent), way[0]
        if memory and not child.is_implicit and child.shape is not Shape.CHOICE:
            self._store[memory] = const(parent.children.index(child) + 1, memory.sort)
        self._exit(way)

    def enter(self, way: Sequence[State], history: History | None = None) -> None:
        state, rest, store, layout = way[0], way[1:], self._store, self._layout
        if state.shape is Shape.CHOICE:
            store.note(Fact.PASSED, state.path)
            self._decide(state)
            return
        term = layout.region[state].term
        if term and (state.shape is Shape.PARALLEL or not state.children):
            store[term] = layout.leaf_value(state, term)
        last = None
        if memory := layout.history.get(state):
            last, store[memory] = store[memory], layout.idle[memory]
        self.run(state.entry, state.path)
        for transition in self._machine.leaving[state]:
            if transition.delay is not None:
                store[layout.timer[transition]] = self._setting.timers.first_ticks(store, transition)
        if state.shape is Shape.PARALLEL:
            entries = {each: partial(self.enter, [each], None if rest else history) for each in state.children}
            entries |= {each: partial(self.enter, rest, history) for each in rest[:1]}
            self._in_each_region(Act.ENTER, entries, self._setting.conflicts.among_entries(self._machine, way, history))
        elif rest:
            self.enter(rest, history)
        elif history and last:
            deeper = history if history is History.DEEP else None
            resumed = [
                (eq(last, const(number, last.sort)), partial(self.enter, [child], deeper))
                for number, child in enumerate(state.children, 1)
                if not child.is_implicit and child.shape is not Shape.CHOICE
            ]
            store.branch([(eq(last, const(0, last.sort)), partial(self._decide, state)), *resumed])
        elif state.children:
            self._decide(state)

    def _decide(self, state: State) -> None:
        store = self._store
        branches = self._machine.decisions[state]
        enabled = {branch: store.read(branch.guard, branch.guard_span or branch.span) for branch in branches}
        for branch, condition in enabled.items():
            if branch.guard_span:
                store.note(Fact.BRANCH_OPEN, branch.path, condition)
        store.fail(Fact.NO_BRANCH, state.path, not_(any_of(enabled.values())))
        picks = pick_one(store, enabled, f"{state.path}#branch", self._layout.region[state].term)
        store.branch((picks[branch], partial(self._fire, branch)) for branch in branches)

    def run(self, block: Sequence[Statement], owner: str) -> None:
        store = self._store
        for statement in block:
            match statement:
                case Assign():
                    store.write(statement.target, store.read(statement.value, statement.span))
                case Havoc():
                    store.write(
                        statement.target, store.any_value(statement.target, statement.low, statement.high, owner)
                    )
                case If():
                    holds = store.read(statement.condition, statement.span)
                    cases = ((holds, statement.when_true), (not_(holds), statement.when_false))
                    store.branch((condition, partial(self.run, inner, owner)) for condition, inner in cases)
                case AnyOrder():
                    self._run_one_order(statement, owner)
                case Send():
                    payload = {field: store.read(value, statement.span) for field, value in statement.payload}
                    for machine, port in statement.receivers:
                        send = partial(
                            self._setting.queues[machine].send, store, Signal(statement.event, port), payload
                        )
                        if (silenced := self._setting.system.machine[machine].silenced) is FALSE:
                            send()
                        else:
                            store.branch([(not_(store.read(silenced, statement.span)), send)])
                case LoopLimit():
                    store.fail(Fact.LOOP_LIMIT, statement.span.key)
                case _:
                    assert_never(statement)

    def _run_one_order(self, statement: AnyOrder, owner: str) -> None:
        store = self._store
        taken = store.one_of(len(statement.orders), f"{owner}#order", f"the order of the steps of an action of {owner}")
        store.note(Fact.REORDERED, condition=not_(taken[0]))
        for number, condition in enumerate(taken):
            store.note_turn(Turn(Act.STEPS, owner, number), condition)
        store.branch(zip(taken, (partial(self.run, order, owner) for order in statement.orders), strict=True))
