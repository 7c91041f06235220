"""Which transitions of one machine a stimulus fires: rules 1 to 4 of a step."""

from collections.abc import Callable, Iterator, Sequence
from math import inf

from statecert.model.chart import Machine, Shape, State, Transition
from statecert.simulate.choices import Chooser
from statecert.simulate.configuration import Step


def is_complete(state: State, active: set[State]) -> bool:
    if state.shape is Shape.PARALLEL:
        return all(is_complete(region, active) for region in state.children if region.holds_up)
    return not state.children or any(child.shape is Shape.DONE and child in active for child in state.children)


def scope_of(machine: Machine, transition: Transition) -> State:
    if transition.target is None:
        return transition.source
    above_target = machine.lineage[transition.target][:-1]
    for state in reversed(machine.lineage[transition.source][:-1]):
        if state.shape is not Shape.PARALLEL and state in above_target:
            return state
    raise AssertionError("the top state contains every transition")


class Selection:
    def __init__(self, machine: Machine, step: Step, chooser: Chooser, outer_first: bool) -> None:
        self._machine, self._step, self._chooser, self._outer_first = machine, step, chooser, outer_first

    def clash(self, one: Transition, other: Transition) -> bool:
        lineage = self._machine.lineage
        if other.source not in lineage:
            return False
        first, second = scope_of(self._machine, one), scope_of(self._machine, other)
        return first in lineage[second] or second in lineage[first]

    def one_of(self, enabled: Sequence[Transition]) -> Transition:
        """The winner among the enabled transitions of one state."""

        def rank(transition: Transition) -> tuple[bool, float]:
            return transition.is_else, inf if transition.priority is None else float(transition.priority)

        best = min(map(rank, enabled))
        return self._choose([transition for transition in enabled if rank(transition) == best])

    def _choose(self, options: list[Transition]) -> Transition:
        if len(options) == 1:
            return options[0]
        self._step.ties.append(options)
        return self._chooser.transition(options, self.clash)

    def firing(self, is_enabled: Callable[[Transition], bool]) -> list[Transition]:
        """A maximal set of picked transitions without a clash, in the order of their regions."""
        picked = self._picks(self._machine.top, lambda each: not each.in_activity and is_enabled(each))
        if not picked and self._machine.has_activities:
            waiting = [each for each in self._machine.transitions if each.in_activity and is_enabled(each)]
            return [self.one_of(waiting)] if waiting else []
        undecided = [one for one in picked if any(one is not other and self.clash(one, other) for other in picked)]
        losers: list[Transition] = []
        while undecided:
            winner = self._choose(undecided)
            losers += [other for other in undecided if other is not winner and self.clash(winner, other)]
            undecided = [other for other in undecided if other is not winner and other not in losers]
        return [transition for transition in picked if transition not in losers]

    def _picks(self, state: State, is_enabled: Callable[[Transition], bool]) -> list[Transition]:
        enabled = list(filter(is_enabled, self._machine.leaving[state]))
        if enabled and self._outer_first:
            return [self.one_of(enabled)]
        inner: list[Transition] = []
        for child in filter(self._step.before.active.__contains__, state.children):
            inner += self._picks(child, is_enabled)
        return inner or ([self.one_of(enabled)] if enabled else [])

    def in_turn(
        self, state: State, is_enabled: Callable[[Transition], bool], fired: list[Transition]
    ) -> Iterator[Transition]:
        """For the reading in which each must be fired, and added to `fired`, before the next guard is read."""
        for child in state.children:
            if child in self._step.before.active:
                yield from self.in_turn(child, is_enabled, fired)
        lineage = self._machine.lineage
        if not any(
            state in lineage[each.source] or (each.target and scope_of(self._machine, each) in lineage[state])
            for each in fired
        ):
            enabled = [transition for transition in self._machine.leaving[state] if is_enabled(transition)]
            yield from [self.one_of(enabled)] if enabled else []
