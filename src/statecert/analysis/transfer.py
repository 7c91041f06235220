"""What firing one transition does to the intervals."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import assert_never

from statecert.analysis.intervals import Box, Interval, between, either
from statecert.model.chart import History, Machine, Shape, State, Transition, Trigger
from statecert.model.conflicts import Conflicts, Race
from statecert.model.expr import Expr
from statecert.model.statements import AnyOrder, Assign, Havoc, If, LoopLimit, Send, Statement

Outcome = tuple[list[State], Box]  # the leaves entered, and the values at that point


class Transfer:
    def __init__(self, machine: Machine, conflicts: Conflicts) -> None:
        self._machine, self._conflicts = machine, conflicts
        self.written: dict[Expr, None] = {}
        self.sent: dict[Expr, Interval] = {}

    def fire(self, transition: Transition, box: Box) -> list[Outcome]:
        machine, now = self._machine, box
        depth = len(machine.lineage[machine.scope(transition)])
        if transition.target and transition.trigger is not Trigger.INITIAL:
            exited = self._exit(machine.lineage[transition.source][depth:], box)
            if exited is None:
                return []
            now = exited
        after = self.run(transition.effect, now)
        if after is None:
            return []
        if transition.target is None:
            return [(list(transition.source.descendants()), after)]
        return self.enter(machine.lineage[transition.target][depth:], after, transition.history is not None)

    def _exit(self, way: Sequence[State], box: Box | None) -> Box | None:
        state, rest = way[0], way[1:]
        if state not in self._machine.with_exit_actions:
            return box
        if state.shape is Shape.PARALLEL:
            exits = [partial(self._exited, rest if each in rest[:1] else [each]) for each in reversed(state.children)]
            outcomes = in_any_order(exits, self._conflicts.among_exits(self._machine, state), box) if box else []
            box = outcomes[0][1] if outcomes else None
        elif rest:
            box = self._exit(rest, box)
        elif state.children:
            box = reduce(either, {self._exit([child], box): None for child in state.children})
        return self.run(state.exit, box)

    def _exited(self, way: Sequence[State], box: Box) -> list[Outcome]:
        after = self._exit(way, box)
        return [([], after)] if after else []

    def enter(self, way: Sequence[State], box: Box, resumes: bool = False) -> list[Outcome]:
        state, rest = way[0], way[1:]
        now = self.run(state.entry, box)
        if now is None:
            return []
        if state.shape is Shape.PARALLEL:
            ways = (rest if each in rest[:1] else [each] for each in state.children)
            races = self._conflicts.among_entries(self._machine, way, History.DEEP if resumes else None)
            return in_any_order([partial(self.enter, each, resumes=resumes) for each in ways], races, now)
        if rest:
            return self.enter(rest, now, resumes)
        if not state.children and state.shape is not Shape.CHOICE:
            return [([state], now)]
        outcomes = [outcome for child in state.children if resumes for outcome in self.enter([child], now, True)]
        otherwise: Box | None = now
        for branch in sorted(self._machine.decisions[state], key=lambda each: each.is_else):
            taken = otherwise if branch.is_else else now.assuming(branch.guard)
            outcomes += self.fire(branch, taken) if taken else []
            if not branch.is_else:
                otherwise = otherwise and otherwise.assuming(branch.guard, False)
        return outcomes

    def run(self, block: Sequence[Statement], box: Box | None) -> Box | None:
        for statement in block:
            if box is None:
                break
            match statement:
                case Assign():
                    self.written[statement.target] = None
                    box = box.assigned(statement.target, box.value(statement.value))
                case Havoc():
                    self.written[statement.target] = None
                    box = box.assigned(statement.target, between(statement.target.sort, statement.low, statement.high))
                case If():
                    when_true = self.run(statement.when_true, box.assuming(statement.condition))
                    box = either(when_true, self.run(statement.when_false, box.assuming(statement.condition, False)))
                case AnyOrder():
                    box = reduce(either, [self.run(order, box) for order in statement.orders])
                case Send():
                    for field, expression in statement.payload:
                        value = box.value(expression)
                        self.sent[field] = value.join(self.sent.get(field, value))
                case LoopLimit():
                    box = None
                case _:
                    assert_never(statement)
        return box


def in_any_order(parts: Sequence[Callable[[Box], list[Outcome]]], races: Sequence[Race], box: Box) -> list[Outcome]:
    """One outcome, or none. A member of a race may find what any run of the others has left."""
    groups: dict[int, tuple[int, ...]] = {position: (position,) for position in range(len(parts))}
    groups |= {each: race.members if each == race.members[0] else () for race in races for each in race.members}
    leaves: list[State] = []
    for members in filter(None, groups.values()):
        for _ in members[1:]:
            box = merged([([], box), *(outcome for each in members for outcome in parts[each](box))])[1]
        outcomes = [outcome for each in members for outcome in parts[each](box)]
        if not outcomes:
            return []
        entered, box = merged(outcomes)
        leaves += entered
    return [(leaves, box)]


def merged(outcomes: Sequence[Outcome]) -> Outcome:
    return [leaf for leaves, _ in outcomes for leaf in leaves], reduce(Box.join, (box for _, box in outcomes))
