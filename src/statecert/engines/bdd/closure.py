"""All that some states lead to, or that leads to them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property

from statecert.engines.bdd.bits import Bdd
from statecert.engines.bdd.countdown import Countdown
from statecert.engines.bdd.graph import Graph
from statecert.engines.bdd.moves import Move, Step
from statecert.engines.bdd.squaring import NODES_PER_ROUND, any_number_of

_NODES_PER_BIT = 16  # sweeps over sets that stay this small are left alone
_MOVES_PER_STRETCH, _NODES_PER_STRETCH = 16, 50_000
_HANDICAP = 4
_FEWEST_FAULTS, _LARGEST_FOR_FAULTS = 4, 20_000  # nodes
_REPEATS_BEFORE_SQUARING = 24  # of one move, as of a counter
_SWEEPS_BEFORE_SQUARING = 64  # of all moves; a long timer beside a short one would take millions
_SWEEPS_BETWEEN_COUNTDOWNS = 5
_TURNS_WITH_SHARED_MOVES = 4


def forward(graph: Graph, states: Bdd, within: Bdd, stop_at: Bdd | None = None, is_closed: bool = False) -> Bdd:
    """Where the states lead. The search may end early once it has met `stop_at`."""
    return Closure(graph, states, within, Move.image, is_closed).run(stop_at)


def backward(graph: Graph, states: Bdd, within: Bdd) -> Bdd:
    """The states, and those that lead to them without leaving `within`."""
    return Closure(graph, states, within, Move.preimage).run(None)


def _all_faults(graph: Graph) -> Move | None:
    """Any number of faults as one move. Sets that are closed under it stay regular."""
    if len(graph.fault_moves) < _FEWEST_FAULTS or not graph.takes_shortcuts:
        return None
    if "faults" not in graph.accelerated:
        graph.accelerated["faults"] = any_number_of(graph, graph.fault_moves, graph.space.true, _LARGEST_FOR_FAULTS)
    return graph.accelerated["faults"]


class Closure:
    """Searches take turns, and the last winner gets most of the work. Work is not time, so that runs repeat.

    Sweeps win where parts are loosely coupled, whole steps where each part changes data that all share, and saturation
    where each part depends on others that lie anywhere before it.
    """

    def __init__(self, graph: Graph, states: Bdd, within: Bdd, step: Step, is_closed: bool = False) -> None:
        """`is_closed` says that no step leaves `within`."""
        self._graph, self._searches = graph, list[_Search]()
        if (is_closed or within.valid()) and (faults := _all_faults(graph)):
            self._searches.append(_Sweeps(graph, states, within, step, faults))
        else:
            kinds = _SEARCHES[: 1 if not graph.takes_shortcuts else None if graph.space.by_part else 2]
            self._searches += (kind(graph, states, within, step) for kind in kinds)

    @property
    def found(self) -> list[Bdd]:
        """By each search, which goes on from there if it is run again."""
        return [each.found for each in self._searches]

    def run(self, stop_at: Bdd | None) -> Bdd:
        wins, runs = self._graph.space.winners, [each.run(stop_at) for each in self._searches]
        spent, favourite = [*range(len(runs))], wins[-1] if wins else None
        while (work := next(runs[number := spent.index(min(spent))], None)) is not None:
            spent[number] += work * (1 if favourite in (number, None) else _HANDICAP)
        if spent[1:] != [*range(1, len(runs))]:
            wins[:] = [number]
        return self._searches[number].found


class _Search(ABC):
    def __init__(self, graph: Graph, states: Bdd, within: Bdd, step: Step) -> None:
        self._graph, self.found, self._within, self._step = graph, states, within | states, step

    @abstractmethod
    def run(self, stop_at: Bdd | None) -> Iterator[int]:
        """Yields the work of each stretch, in nodes."""


class _WholeSteps(_Search):
    def run(self, stop_at: Bdd | None) -> Iterator[int]:
        before = None
        while self.found != before and not (stop_at and (self.found & stop_at).satisfiable()):
            before = self.found
            for move in self._graph.global_moves:
                self._graph.clock.check()
                self.found |= self._step(move, self.found) & self._within
                yield self.found.node_count() + move.size


class _Saturation(_Search):
    """Takes in one move after another, and each time closes the set under all so far, so that it stays regular."""

    def run(self, stop_at: Bdd | None) -> Iterator[int]:
        moves, taken = list[Move](), 0
        for newest in (move for move in self._graph.local_moves if move.written):
            moves.insert(0, newest)
            due = {newest}
            while not due.isdisjoint(moves):
                for move in moves:
                    while move in due:
                        self._graph.clock.check()
                        due.remove(move)
                        before, self.found = self.found, self.found | self._step(move, self.found) & self._within
                        due.update(self._graph.conflicts(move) if self.found != before else ())
                        taken += 1
                        if taken % _MOVES_PER_STRETCH == 0:
                            yield self.found.node_count() * _MOVES_PER_STRETCH // 8
            if stop_at and (self.found & stop_at).satisfiable():
                return
        last = _Sweeps(self._graph, self.found, self._within, self._step)  # only a full sweep shows that it is closed
        yield from last.run(stop_at)
        self.found = last.found


class _Sweeps(_Search):
    """Sweeps up and down the order, taking each local move until it adds nothing."""

    def __init__(self, graph: Graph, states: Bdd, within: Bdd, step: Step, faults: Move | None = None) -> None:
        super().__init__(graph, states, within, step)
        self._moves = [
            move for move in graph.local_moves if move.written and not (faults and move in graph.fault_moves)
        ]
        self._faults = faults
        self._add_faults()
        self._done_with: dict[Move, Bdd] = {}
        self._is_accelerated, self._taken, self._failures = not graph.takes_shortcuts, 0, 0

    @cached_property
    def _countdown(self) -> Countdown:
        return Countdown(self._graph, self._within)

    def run(self, stop_at: Bdd | None) -> Iterator[int]:
        graph, rounds, patience, excess = self._graph, 0, _SWEEPS_BEFORE_SQUARING, 0
        next_countdown = _SWEEPS_BETWEEN_COUNTDOWNS
        while self.found != self._within and any(self._done_with.get(move) != self.found for move in self._moves):
            self._moves.reverse()
            before = self.found
            for move in list(self._moves):
                for _ in range(_TURNS_WITH_SHARED_MOVES):
                    if not (self._exhaust(move) and [other for other in graph.shared_moves if self._exhaust(other)]):
                        break
                if self._taken >= _MOVES_PER_STRETCH or self._taken * excess > _NODES_PER_STRETCH:
                    excess = max(0, self.found.node_count() - _NODES_PER_BIT * len(graph.state_bits))
                    yield self._taken * excess
                    self._taken = 0
            if stop_at and (self.found & stop_at).satisfiable():
                break
            rounds += 1
            if rounds == next_countdown and graph.takes_shortcuts:
                has_helped = self._count_down(self.found & ~before)
                next_countdown += _SWEEPS_BETWEEN_COUNTDOWNS * (1 if has_helped else self._failures)
            if rounds == patience and graph.takes_shortcuts:
                patience *= 4
                if paths := any_number_of(graph, graph.local_moves, self._within, rounds * NODES_PER_ROUND):
                    self.found = self._step(paths, self.found) & self._within
                    return

    def _add_faults(self) -> None:
        if self._faults:
            self.found |= self._step(self._faults, self.found) & self._within

    def _count_down(self, fresh: Bdd) -> bool:
        """Whether it added anything. Squaring costs more, and waits until extrapolating has failed twice running."""
        before, self.found = self.found, self._countdown.extrapolated(self.found, fresh, self._step)
        self._add_faults()
        self._failures = self._failures + 1 if self.found == before else 0
        self._moves += self._countdown.squared(fresh) if self._failures > 1 else []
        return not self._failures

    def _exhaust(self, move: Move) -> bool:
        """Whether it added anything."""
        before = self.found
        for _ in range(_REPEATS_BEFORE_SQUARING):
            if self.found in (self._done_with.get(move), self._within) or not self.found.satisfiable():
                self._done_with[move] = self.found
                break
            self._graph.clock.check()
            self._done_with[move] = self.found
            self.found |= self._step(move, self.found) & self._within
            self._taken += 1
            if self.found != self._done_with[move]:
                self._add_faults()
        else:
            self._accelerate()
        return self.found != before

    def _accelerate(self) -> None:
        """Adds, for each command that can repeat, a move for any number of its steps."""
        graph, is_done, self._is_accelerated = self._graph, self._is_accelerated, True
        for relation in () if is_done else graph.relations:
            if relation.move.written and relation.move.image(relation.move.image(self._within)).satisfiable():
                most_nodes = _REPEATS_BEFORE_SQUARING * NODES_PER_ROUND * 4
                self._moves += filter(None, [any_number_of(graph, [relation.move], self._within, most_nodes)])


_SEARCHES: tuple[type[_Search], ...] = (_Sweeps, _WholeSteps, _Saturation)
