"""Conditions on where a machine stands, for the checks of how it can come to a stop."""

from functools import cached_property

from statecert.model.build import all_of, and_, any_of, not_, or_
from statecert.model.chart import Machine, Shape, State
from statecert.model.expr import Expr, Fact, atom


def _active(state: State) -> Expr:
    return atom(Fact.ACTIVE, state.path)


class StopConditions:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._leaves = [each for each in machine.states if each.is_shown and each.shape is not Shape.CHOICE]

    def _has_way_out(self, leaf: State) -> bool:
        line = self._machine.lineage[leaf]
        if leaf.shape is Shape.TERMINATED:  # only what lies around its region can still move it
            regions = [depth for depth, state in enumerate(line) if state.shape is Shape.PARALLEL]
            line = line[: regions[-1] + 1] if regions else ()
        return leaf.is_action or any(transition.target for state in line for transition in self._machine.leaving[state])

    def _is_final(self, leaf: State) -> bool:
        """A `done` is not the end while a transition waits to leave its parent."""
        if any(state.marked_final for state in self._machine.lineage[leaf]):
            return True
        parent = self._machine.lineage[leaf][-2]
        is_whole_region = parent.shape is Shape.PARALLEL or parent is self._machine.top
        return (leaf.is_final or is_whole_region) and not self._has_way_out(leaf)

    @cached_property
    def waiting_leaves(self) -> list[State]:
        return [leaf for leaf in self._leaves if self._has_way_out(leaf) and not self._is_final(leaf)]

    @cached_property
    def is_waiting(self) -> Expr:
        return and_(any_of(map(_active, self.waiting_leaves)), not_(self._machine.silenced))

    @cached_property
    def is_finished(self) -> Expr:
        is_over = all_of(not_(_active(leaf)) for leaf in self._leaves if not self._is_final(leaf))
        return or_(is_over, self._machine.silenced)

    @cached_property
    def is_where_it_began(self) -> Expr:
        first = [self._machine.top]
        for state in first:
            first += state.children if state.shape is Shape.PARALLEL else ()
            for transition in self._machine.decisions[state]:
                way = self._machine.lineage[transition.target] if transition.target else ()
                first += [
                    each for each in way if each not in first and (each is way[-1] or each.shape is Shape.PARALLEL)
                ]
        return all_of(not_(_active(leaf)) for leaf in self._leaves if leaf not in first)

    def sinks(self) -> dict[State, Expr]:
        """For each state that has no way out and is not final, that the whole machine has stopped there."""
        stopped = all_of(not_(_active(leaf)) for leaf in self._leaves if self._has_way_out(leaf))
        dead_ends = (leaf for leaf in self._leaves if not self._has_way_out(leaf) and not self._is_final(leaf))
        return {leaf: and_(_active(leaf), stopped) for leaf in dead_ends}
