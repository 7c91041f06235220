"""A backward search that begins with the moves that bear most directly on its targets."""

from collections import defaultdict
from collections.abc import Iterator
from heapq import heappop, heappush
from math import inf

from statecert.engines.bdd.bits import Bdd
from statecert.engines.bdd.graph import Graph
from statecert.engines.bdd.moves import Move
from statecert.engines.bdd.space import Bits

Stage = tuple[Move, Bdd]  # the states found before the move added those that it takes to them

_LARGEST_READ = 2_000  # nodes of a set whose variables are looked up
_FEW_MOVES, _SWEEPS_WITH_FEW_MOVES, _REPEATS = 8, 3, 8


def toward(graph: Graph, targets: Bdd, within: Bdd, sources: Bdd, most_work: float = inf) -> list[Stage] | None:
    """Its stages until it meets the sources; none if it never does, or not with that much work."""
    clock, ends_at = graph.clock, graph.clock.work + most_work
    found, stages, done_with = graph.states_of(targets), list[Stage](), dict[Move, Bdd]()
    if not found.satisfiable() or graph.overlap(found, sources):
        return stages if found.satisfiable() else None
    read = graph.space.support(found) if found.node_count() < _LARGEST_READ else graph.state_bits
    for moves, is_all in _sweeps(graph, read):
        before = found
        for move in moves:
            for _ in range(_REPEATS):
                if done_with.get(move) == found or clock.work > ends_at:
                    break
                clock.check()
                done_with[move] = found
                if (found := found | move.preimage(found) & within) != done_with[move]:
                    stages.append((move, done_with[move]))
                    if graph.overlap(found, sources):
                        return stages
        if clock.work > ends_at or (is_all and found == before):
            break
    return None


def _sweeps(graph: Graph, read: Bits) -> Iterator[tuple[list[Move], bool]]:
    """A few with the nearest moves, then one each with more and more of them, and then with all for ever."""
    nearest, count = _nearest_first(graph, read), 2
    while count < len(nearest):
        chosen = set(nearest[:count])
        moves = [move for move in reversed(graph.local_moves) if move in chosen]
        yield from [(moves, False)] * (_SWEEPS_WITH_FEW_MOVES if count <= _FEW_MOVES else 1)
        count *= 2
    while True:
        yield [move for move in reversed(graph.local_moves) if move.written], True


def _nearest_first(graph: Graph, read: Bits) -> list[Move]:
    """The writers of those bits, the writers of what these read, and so on. One of many writers counts as far."""
    moves, writers = graph.local_moves, defaultdict[int, list[int]](list)
    for number, move in enumerate(moves):
        for bit in move.written:
            writers[bit].append(number)
    pending, found = sorted((len(writers[bit]), bit) for bit in read), dict[Move, None]()
    while pending:
        distance, bit = heappop(pending)
        for move in (moves[number] for number in writers.pop(bit, ()) if moves[number] not in found):
            found[move] = None
            for other in move.touched.intersection(writers):
                heappush(pending, (distance + len(writers[other]), other))
    return list(found)
