"""Reachability between two bounds, for systems whose parts are loosely coupled.

On the way to the reachable states of such a system lie far larger sets, which tie each part to its history. So two
sweeps give a lower bound, each machine by itself gives an upper bound, and a backward search decides what is between.
"""

from collections import defaultdict
from typing import Self

from statecert.engines.bdd.bits import Bdd
from statecert.engines.bdd.closure import forward
from statecert.engines.bdd.directed import toward
from statecert.engines.bdd.exploration import Exploration
from statecert.engines.bdd.graph import Graph
from statecert.engines.bdd.moves import Move
from statecert.engines.bdd.space import Bits

_REPEATS = 8  # of one move
_NODES_PER_BIT = 200  # of the lower bound


class Approximation(Exploration):
    """Only for bounds that are not guessed."""

    is_exact = False

    def __init__(self, graph: Graph, start: Bdd, upper: Bdd | None = None) -> None:
        super().__init__(graph, start, has_guessed_bounds=False)
        self._upper = upper
        self._unswept = [*graph.local_moves, *reversed(graph.local_moves)]

    def starting_in(self, states: Bdd) -> Self:
        return type(self)(self._graph, states, self.enclosure())

    def enclosure(self) -> Bdd:
        if self._upper is None:
            graph, upper = self._graph, machine_by_machine(self._graph)
            self._check_bounds(graph.overflows if self._leads_to(graph.overflows, upper) else graph.space.false)
            self._upper = upper
        return self._upper

    def meets(self, targets: Bdd) -> bool:
        return self._leads_to(targets, self.enclosure())

    def _leads_to(self, targets: Bdd, upper: Bdd) -> bool:
        graph = self._graph
        while self._unswept and self.found.node_count() < _NODES_PER_BIT * len(graph.state_bits):
            for _ in range(_REPEATS):
                graph.clock.check()
                before, self.found = self.found, self.found | self._unswept[-1].image(self.found)
                if self.found == before:
                    break
            self._unswept.pop()
        self._unswept = []
        return graph.overlap(self.found, targets) or toward(graph, targets, upper, self.found) is not None

    def watched(self, graph: Graph, stop_at: Bdd | None) -> Bdd:
        upper = self.enclosure()
        return forward(graph, upper & graph.waiting if graph.waiting else graph.initial, upper)

    def confirms(self, watched: Graph, states: Bdd) -> bool:
        known = self.found & watched.waiting if watched.waiting else watched.initial
        return toward(watched, states, self.enclosure(), known) is not None

    def meets_watched(self, watched: Graph, targets: Bdd) -> bool:
        return self.confirms(watched, targets)


def machine_by_machine(graph: Graph) -> Bdd:
    """For each machine, the values that what it writes can have together, if the same is all we know of the others."""
    space, written = graph.space, defaultdict[object, Bits](frozenset)
    for command, relation in zip(graph.system.commands[1:], graph.relations[1:], strict=True):
        written[command.stimulus.machines[:1]] |= relation.written
    clusters = list(dict.fromkeys((*written.values(), graph.state_bits.difference(*written.values()))))
    others = {each: space.cube(graph.state_bits - each) for each in clusters}
    values = {each: graph.initial.exists(others[each]) for each in clusters}
    near = {move: [each for each in clusters if each & move.touched] for move in graph.local_moves}
    pending: dict[Move, None] = dict.fromkeys(graph.local_moves)
    while pending:
        graph.clock.check()
        del pending[move := next(iter(pending))]
        image = move.image(space.all_of(values[each] for each in reversed(near[move])))
        for each in (each for each in near[move] if each & move.written):
            if (more := values[each] | image.exists(others[each])) != values[each]:
                values[each] = more
                pending |= {other: None for other in graph.local_moves if each & other.touched}
    return space.all_of(reversed(values.values()))
