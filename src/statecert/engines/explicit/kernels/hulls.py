"""One zone for each state that holds all its reachable points, and perhaps more; and the edges between those states."""

from __future__ import annotations

from statecert.engines.explicit.kernels.dbm import Zone, copy, enclose, includes, tighten
from statecert.engines.explicit.kernels.successors import Batch, gather
from statecert.engines.explicit.kernels.table import Edges, Queue
from statecert.engines.explicit.kernels.tapes import Option
from statecert.engines.explicit.kernels.terms import Listing, Scope, visit, zone_of
from statecert.engines.explicit.native.kernel import kernel
from statecert.engines.explicit.native.memory import Ints, LongPointer


class Hull(Listing):
    steps: Option | None
    waits: Option | None
    thresholds: Ints  # ascending; a bound that keeps growing is extrapolated to the next of these
    patience: int  # how often a zone may grow before that
    growth: Ints  # for each state, how often it has
    is_frozen: bool  # the zones are known to hold all that is reachable, and only the edges are wanted
    edges: Edges
    marks: Ints  # for each edge, WHOLE and DUE
    queue: Queue
    batch: Batch
    expansions: int


def _extrapolated(h: Hull, bound: int) -> int:
    low, high = 0, h.thresholds.size - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (
            middle + 1 if h.thresholds[middle] < bound else low,
            high if h.thresholds[middle] < bound else middle,
        )
    return max(bound, h.thresholds[low])


def _grow(c: Scope, h: Hull, node: int, zone: Zone) -> None:
    size = c.stepper.size
    known = zone_of(h, node, size)
    h.growth[node] += 1
    if h.growth[node] > h.patience:
        for index in range(size * size):
            if zone[index] > known[index]:
                known[index] = _extrapolated(h, zone[index])
        tighten(known, size)
        c.stepper.work += size * size * size
    else:
        enclose(known, zone, size * size)


def _take_in(c: Scope, h: Hull, words: LongPointer, zone: Zone) -> int:
    node, entries = h.table.add(words, h.table.hash_of(words)), c.stepper.size * c.stepper.size
    c.stepper.work += 100 + entries
    if node == h.count:
        h.zones.reserve((node + 1) * entries)
        copy(h.zones.at(node * entries), zone, entries)
        h.growth.push(0)
        h.count += 1
        h.queue.put(node)
    elif not includes(h.zones.at(node * entries), zone, entries):
        _grow(c, h, node, zone)
        h.queue.put(node)
    return node


@kernel
def enclose_entries(c: Scope, h: Hull, listing: Listing, count: int) -> None:
    for entry in range(count):
        _take_in(c, h, listing.table.state(listing.nodes[entry]), zone_of(listing, entry, c.stepper.size))


def _let_time_pass(c: Scope, h: Hull, node: int) -> None:
    """Before anything else, or the state would have to be expanded twice."""
    s, batch = c.stepper, h.batch
    visit(c, h, node)
    batch.clear()
    gather(s, batch, h.waits)
    for number in range(batch.count):
        if h.table.find(batch.state(s, number)) == node:
            enclose(zone_of(h, node, s.size), batch.zone(s, number), s.size * s.size)


def _link(h: Hull, node: int, target: int, marks: int) -> None:
    for position in range(h.edges.starts[node], h.edges.targets.size):
        if h.edges.targets[position] == target:
            h.marks[position] |= marks
            return
    h.edges.targets.push(target)
    h.marks.push(marks)


@kernel
def grow_hull(c: Scope, h: Hull) -> bool:
    s, batch = c.stepper, h.batch
    while h.queue.size and s.work < s.limit and (h.is_frozen or not s.has_overflowed):
        node = h.queue.take()
        h.expansions += 1
        if not h.is_frozen:
            _let_time_pass(c, h, node)
        visit(c, h, node)
        batch.clear()
        gather(s, batch, h.steps)
        h.edges.open(node)
        if batch.has_idle_step:
            _link(h, node, node, 0)
        for number in range(batch.count):
            words = batch.state(s, number)
            target = h.table.find(words) if h.is_frozen else _take_in(c, h, words, batch.zone(s, number))
            if target >= 0:
                _link(h, node, target, batch.marks[number])
        h.edges.close(node)
    return not h.queue.size
