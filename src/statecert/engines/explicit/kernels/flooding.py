"""Breadth-first search over states that hold their timers as numbers, with or without partial-order reduction."""

from __future__ import annotations

from statecert.engines.explicit.kernels.successors import Batch, gather, gather_where
from statecert.engines.explicit.kernels.table import Edges
from statecert.engines.explicit.kernels.tapes import AmpleSet, Option, applies
from statecert.engines.explicit.kernels.terms import Listing, Scan, Scope, holds_somewhere, visit
from statecert.engines.explicit.native.kernel import kernel
from statecert.engines.explicit.native.memory import Ints, LongPointer

_FEW_EDGES = 24  # among so many, one that is there already is looked for


class Flood(Listing):
    steps: Option | None
    ample_sets: AmpleSet | None
    # Where monitors read only the state, their steps are paired with the edges of a finished search without them.
    unwatched: Flood | None
    monitor_steps: Option | None
    monitor_batch: Batch
    parents: Ints
    layers: Ints  # for each distance from the start, the states that are no further
    edges: Edges
    batch: Batch
    codes: Ints
    cursor: int  # the states before it have been expanded


def _link(edges: Edges, node: int, target: int) -> None:
    for position in range(max(edges.starts[node], edges.targets.size - _FEW_EDGES), edges.targets.size):
        if edges.targets[position] == target:
            return
    edges.targets.push(target)


def _admit(c: Scope, f: Flood, parent: int) -> None:
    s, table, batch = c.stepper, f.table, f.batch
    f.codes.reserve(batch.count)
    for number in range(batch.count):
        f.codes[number] = table.hash_of(batch.state(s, number))
        table.expect(f.codes[number])
    for number in range(batch.count):
        node = table.add(batch.state(s, number), f.codes[number])
        f.parents.pad(table.count, parent)
        if parent >= 0:
            _link(f.edges, parent, node)
    f.count = table.count
    s.work += batch.count * (30 + 2 * s.width)


@kernel
def seed(c: Scope, f: Flood, start: Option | None) -> None:
    """The stepper must stand at a blank state."""
    f.batch.clear()
    gather(c.stepper, f.batch, start)
    if f.batch.has_idle_step:
        f.batch.append_source(c.stepper)
    _admit(c, f, -1)


def add_root(f: Flood, words: LongPointer) -> None:
    f.table.add(words, f.table.hash_of(words))
    f.parents.pad(f.table.count, -1)
    f.count = f.table.count


def _only_leads_on(c: Scope, f: Flood) -> bool:
    """Whether all the gathered steps go to later states. A cycle cannot, so it has a state that is fully expanded."""
    for number in range(f.batch.count):
        if 0 <= f.table.find(f.batch.state(c.stepper, number)) <= f.cursor:
            return False
    return not f.batch.has_idle_step


def _gather_ample_set(c: Scope, f: Flood) -> bool:
    s, each = c.stepper, f.ample_sets
    while each:
        if applies(s, each):
            f.batch.clear()
            gather(s, f.batch, each.steps)
            if _only_leads_on(c, f):
                return True
        each = each.following
    return False


def _pair(c: Scope, f: Flood, unwatched: Flood) -> None:
    s, batch, moves, edges, width = c.stepper, f.batch, f.monitor_batch, unwatched.edges, unwatched.table.width
    moves.clear()
    gather(s, moves, f.monitor_steps)
    if moves.has_idle_step:
        moves.append_source(s)
    node = unwatched.table.find(s.before)
    batch.words.reserve(moves.count * (edges.ends[node] - edges.starts[node]) * s.width)
    for position in range(edges.starts[node], edges.ends[node]):
        target = unwatched.table.state(edges.targets[position])
        for number in range(moves.count):
            words = batch.state(s, batch.count)
            for index in range(s.width):
                words[index] = target[index] if index < width else moves.state(s, number)[index]
            batch.count += 1


@kernel
def flood(c: Scope, f: Flood) -> bool:
    s = c.stepper
    while f.cursor < f.count and s.work < s.limit and not s.has_overflowed:
        if not f.layers.size or f.cursor == f.layers[f.layers.size - 1]:
            f.layers.push(f.count)
        visit(c, f, f.cursor)
        if not _gather_ample_set(c, f):
            f.batch.clear()
            if f.unwatched:
                _pair(c, f, f.unwatched)
            else:
                gather(s, f.batch, f.steps)
        f.edges.open(f.cursor)
        if f.batch.has_idle_step:
            f.edges.targets.push(f.cursor)
        _admit(c, f, f.cursor)
        f.edges.close(f.cursor)
        f.cursor += 1
    return f.cursor == f.count


class Confinement(Scan):
    """The edges of a graph that start in a term. With `steps`, only those that the inputs of the term allow."""

    every: Edges
    kept: Edges
    steps: Option | None
    batch: Batch


@kernel
def confine_edges(c: Scope, job: Confinement) -> bool:
    s, kept, batch = c.stepper, job.kept, job.batch
    while job.cursor < job.listing.count:
        if s.work >= s.limit:
            return False
        node = job.cursor
        visit(c, job.listing, node)
        kept.open(node)
        if job.steps:
            batch.clear()
            gather_where(c, batch, job.steps, job.term)
            if batch.has_idle_step:
                kept.targets.push(node)
            for number in range(batch.count):
                target = job.listing.table.find(batch.state(s, number))
                if target >= 0:
                    _link(kept, node, target)
        elif holds_somewhere(c, job.term):
            for position in range(job.every.starts[node], job.every.ends[node]):
                kept.targets.push(job.every.targets[position])
        kept.close(node)
        job.cursor += 1
    return True
