"""Breadth-first search over states with zones. It finds exactly the reachable points, each at its true distance."""

from __future__ import annotations

from statecert.engines.explicit.kernels.dbm import Zone, copy, enclose, includes, is_union_convex
from statecert.engines.explicit.kernels.successors import Batch, gather, gather_where
from statecert.engines.explicit.kernels.tapes import Option
from statecert.engines.explicit.kernels.terms import Listing, Scope, Term, visit, zone_of
from statecert.engines.explicit.native.kernel import kernel
from statecert.engines.explicit.native.memory import Ints, LongPointer


class ZoneSearch(Listing):
    """A new zone is dropped if one of its state includes it. Otherwise it absorbs those with which it makes a zone.

    So an entry may hold points that were reached before. Its other points all have a step from its parent.
    """

    steps: Option | None
    within: Term | None  # steps are taken only from here
    parents: Ints
    depths: Ints
    earlier: Ints  # for each entry, the one before it of the same state, or -1
    latest: Ints  # for each state, its last entry. That one is never absorbed
    rivals: Ints  # for each entry, the one before it of the same state that is not absorbed, or -1
    is_redundant: Ints  # it was absorbed at its own depth, and need not be expanded
    batch: Batch
    cursor: int


def _is_included(c: Scope, z: ZoneSearch, node: int, zone: Zone) -> bool:
    size, entry = c.stepper.size, z.latest[node]
    while entry >= 0:
        c.stepper.work += 20
        if includes(zone_of(z, entry, size), zone, size * size):
            return True
        entry = z.rivals[entry]
    return False


def _absorb(c: Scope, z: ZoneSearch, new: int) -> None:
    size, last = c.stepper.size, new
    zone = zone_of(z, new, size)
    while z.rivals[last] >= 0:
        entry = z.rivals[last]
        other = zone_of(z, entry, size)
        c.stepper.work += 20 + size * size // 2
        is_inside = includes(zone, other, size * size)
        if is_inside or is_union_convex(zone, other, size):
            enclose(zone, other, size * size)
            z.rivals[last], z.is_redundant[entry] = z.rivals[entry], z.depths[entry] == z.depths[new]
            last = last if is_inside else new  # a larger zone may absorb those that it could not before
        else:
            last = entry


@kernel
def append_entry(c: Scope, z: ZoneSearch, words: LongPointer, zone: Zone, parent: int) -> int:
    """An entry that later ones are not compared with. Returns its state."""
    node, entries = z.table.add(words, z.table.hash_of(words)), c.stepper.size * c.stepper.size
    z.latest.pad(z.table.count, -1)
    z.zones.reserve((z.count + 1) * entries)
    copy(z.zones.at(z.count * entries), zone, entries)
    z.nodes.push(node)
    z.parents.push(parent)
    z.depths.push(z.depths[parent] + 1 if parent >= 0 else 0)
    z.earlier.push(z.latest[node])
    z.rivals.push(z.latest[node])
    z.is_redundant.push(0)
    z.count += 1
    return node


def _admit(c: Scope, z: ZoneSearch, parent: int) -> None:
    s, batch = c.stepper, z.batch
    for number in range(batch.count):
        node, zone = z.table.find(batch.state(s, number)), batch.zone(s, number)
        s.work += 60
        if node < 0 or not _is_included(c, z, node, zone):
            node = append_entry(c, z, batch.state(s, number), zone, parent)
            z.latest[node] = z.count - 1
            _absorb(c, z, z.count - 1)


@kernel
def seed_zones(c: Scope, z: ZoneSearch, start: Option | None) -> None:
    """The stepper must stand at a blank state."""
    z.batch.clear()
    gather(c.stepper, z.batch, start)
    if z.batch.has_idle_step:
        z.batch.append_source(c.stepper)
    _admit(c, z, -1)


@kernel
def leave_root(c: Scope, z: ZoneSearch, steps: Option | None, within: Term | None) -> None:
    """Expands the first entry in a way of its own. A step may lead back to it."""
    visit(c, z, 0)
    z.batch.clear()
    gather_where(c, z.batch, steps, within)
    if z.batch.has_idle_step:
        z.batch.append_source(c.stepper)
    _admit(c, z, 0)
    z.cursor = 1


@kernel
def search_zones(c: Scope, z: ZoneSearch) -> bool:
    s = c.stepper
    while z.cursor < z.count and s.work < s.limit and not s.has_overflowed:
        if not z.is_redundant[z.cursor]:
            visit(c, z, z.cursor)
            z.batch.clear()
            gather_where(c, z.batch, z.steps, z.within)
            _admit(c, z, z.cursor)
        z.cursor += 1
    return z.cursor == z.count


@kernel
def first_entry_with(c: Scope, z: ZoneSearch, entry: int, point: Zone) -> int:
    """Of the entries of that one's state, the first that holds the point."""
    size, first = c.stepper.size, entry
    while entry >= 0:
        if includes(zone_of(z, entry, size), point, size * size):
            first = entry
        entry = z.earlier[entry]
    return first
