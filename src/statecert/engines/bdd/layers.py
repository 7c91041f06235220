"""The sets that a path to some targets goes through, for a walk to be traced back along."""

from enum import Enum, auto
from functools import partial
from itertools import count
from math import inf
from typing import NamedTuple

from statecert.engines.bdd.bits import Bdd
from statecert.engines.bdd.directed import toward
from statecert.engines.bdd.graph import Graph
from statecert.engines.bdd.moves import Move

# The work, in nodes, of a breadth-first search. A way that takes each move at most once reads as well as a shortest
# one; and any way is better than none.
_BEFORE_ONE_SWEEP, _FOR_A_LOWER_BOUND, _FOR_A_SHORTEST_PATH, _BEFORE_MANY_SWEEPS = (
    20_000,
    400_000,
    1_000_000,
    10_000_000,
)
_FOR_ONE_LAYER = 20_000  # more shows that the search is wide, as with many machines, and not just deep
_MOST_WORK_OF_A_NODE = 20
_MANY_SWEEPS = 200
_WORK_OF_A_DETOUR = 8_000_000


class Effort(Enum):
    """How much it matters that a way is short."""

    ANY = auto()
    ONE_OF_MANY = auto()  # a shortest one, if that costs next to nothing
    SHORT = auto()  # a shortest one, if that comes cheaply
    SHORTEST = auto()


class TooLongError(Exception):
    """The path exists, but has more steps than can be replayed."""


class Layer(NamedTuple):
    configurations: Bdd  # each is in the layer before, or one step from it
    moves: list[Move]  # that take that step


class Way(NamedTuple):
    layers: list[Layer]  # only the last one meets the targets
    is_shortest: bool


class BreadthFirst:
    """Its layers are kept for the next search from the same start."""

    def __init__(self, graph: Graph, start: Bdd, within: Bdd) -> None:
        self.graph, self.start, self.within = graph, start, within
        self._layers, self._seen = [Layer(start, [])], graph.space.false
        self._work = self._last_work = 0

    def way_to(
        self, targets: Bdd, longest: int, work: float, stop_at: Bdd | None = None, work_of_a_layer: float = inf
    ) -> Way | None:
        """None if there is none, if `stop_at` is met first, or if the layers take more work than that."""
        for depth in count():
            if depth == len(self._layers):
                if self._work > work or self._last_work > work_of_a_layer:
                    break
                self._deepen()
            if ((last := self._layers[depth].configurations) & targets).satisfiable():
                return Way(self._layers[: depth + 1], True)
            if not last.satisfiable() or (stop_at and (last & stop_at).satisfiable()):
                break
            if depth >= longest:
                raise TooLongError
        return None

    def _deepen(self) -> None:
        graph, layers, started = self.graph, self._layers, self.graph.clock.manager.work
        fresh = graph.image(layers[-1].configurations & self.within, reads_inputs=len(layers) == 1) & ~self._seen
        self._seen |= fresh
        layers.append(Layer(fresh, graph.global_moves))
        # oxidd counts its nodes in batches, so that count tells only of large layers.
        size = fresh.node_count()
        self._last_work = max(size, min(graph.clock.manager.work - started, _MOST_WORK_OF_A_NODE * size))
        self._work += self._last_work


def way_to(search: BreadthFirst, targets: Bdd, longest: int, effort: Effort, region: Bdd) -> Way | None:
    """A breadth-first search, for as long as it stays small, and else a way that is found more cheaply.

    A backward search keeps to the region, as the unreachable states outside it can be far harder to hold.
    """
    breadth_first = partial(search.way_to, targets, longest)
    if not search.graph.takes_shortcuts:
        return breadth_first(inf)
    if effort is Effort.ANY and (way := breadth_first(_BEFORE_ONE_SWEEP) or _swept(search, targets, 1)):
        return way
    widest = _FOR_ONE_LAYER * {Effort.SHORTEST: 3, Effort.ONE_OF_MANY: 0.2}.get(effort, 1)
    way = breadth_first(_BEFORE_MANY_SWEEPS, work_of_a_layer=widest) or _detour(search, targets, longest, region)
    if way is None:
        return breadth_first(_BEFORE_MANY_SWEEPS) or _swept(search, targets, _MANY_SWEEPS) or breadth_first(inf)
    if way.is_shortest or effort is not Effort.SHORTEST:
        return way
    if _has_no_shorter(search, targets, way):
        return way._replace(is_shortest=True)
    return breadth_first(_FOR_A_SHORTEST_PATH) or way


def _swept(search: BreadthFirst, targets: Bdd, sweeps: int) -> Way | None:
    graph, found = search.graph, search.start
    layers = [Layer(found, [])]
    for sweep in range(sweeps):
        for move in graph.local_moves[:: -1 if sweep % 2 else 1]:
            graph.clock.check()
            if (more := found | move.image(found & search.within, reads_inputs=True)) != found:
                found = more
                layers.append(Layer(found, [move]))
                if (found & targets).satisfiable():
                    return Way(layers, False)
    return None


def _detour(search: BreadthFirst, targets: Bdd, longest: int, region: Bdd) -> Way | None:
    """Back from the targets, with only the moves that bear on them, and then forward, skipping each that it can."""
    graph, here = search.graph, search.start
    stages = toward(graph, targets, search.within & region, graph.states_of(here), _WORK_OF_A_DETOUR)
    layers = [Layer(here, [])]
    for move, before in reversed(stages or ()):
        if not graph.overlap(here, before):
            here = move.image(here & search.within, reads_inputs=True)
            layers.append(Layer(here & before, [move]))
        here &= before
    return Way(layers, False) if (here & targets).satisfiable() and len(layers) <= longest else None


def _has_no_shorter(search: BreadthFirst, targets: Bdd, way: Way) -> bool:
    """Even if each variable that its steps neither read nor write could hold anything at any time."""
    graph = search.graph
    touched = (move.touched for layer in way.layers for move in layer.moves)
    hidden = graph.state_bits.difference(graph.space.support(targets), *touched)
    if not hidden:
        return False
    start, within, targets = (each.exists(graph.space.cube(hidden)) for each in (search.start, search.within, targets))
    try:
        BreadthFirst(graph.forgetting(hidden), start, within).way_to(targets, len(way.layers) - 2, _FOR_A_LOWER_BOUND)
    except TooLongError:
        return True
    return False
