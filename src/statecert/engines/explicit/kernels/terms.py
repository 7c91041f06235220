"""Sets of configurations as terms, and their evaluation at one state and zone.

A term that is not under `SOME_INPUTS` takes each input to be whatever suits each of its parts.
"""

from __future__ import annotations

from enum import IntEnum, auto

from statecert.engines.explicit.kernels.dbm import Stack, Zone, copy, copy_corner, includes, intersect
from statecert.engines.explicit.kernels.stepper import (
    Stepper,
    is_same_state,
    is_whole_zone,
    pin,
    pin_next,
    stand,
    unpin,
    zone_before,
)
from statecert.engines.explicit.kernels.table import Table
from statecert.engines.explicit.kernels.tapes import Option, begin, next_step
from statecert.engines.explicit.native.kernel import kernel
from statecert.engines.explicit.native.memory import IntPointer, Ints, Record

NONE, ALL = 0, 1


class Listing(Record):
    """Entries, each a state of the table with a zone."""

    table: Table
    count: int
    nodes: Ints  # the state of each entry; empty if entries and states are numbered alike
    zones: Ints  # empty if there are no clocks


class Region(Record):
    """For each state of a table, a set of points: NONE, ALL, or the place in `pool` of a count and that many zones."""

    table: Table
    levels: Ints
    pool: Ints


class Kind(IntEnum):
    MEMBER = auto()  # of the region
    STEP = auto()  # one of the options has a step; into the region, if there is one
    STEP_WITHIN = auto()  # to a state that has the same level in the region as this one
    NOT = auto()
    AND = auto()
    OR = auto()
    SOME_INPUTS = auto()  # the operand holds for some inputs, the same in all its parts; never under another


class Term(Record):
    kind: int
    left: Term
    right: Term
    options: Option | None
    region: Region
    reads_inputs: bool


class Scope(Record):
    stepper: Stepper
    stack: Stack
    table: Table | None
    node: int  # in that table, of the state at which the stepper stands
    point: Ints  # room for one zone


@kernel
def zone_of(listing: Listing, entry: int, size: int) -> IntPointer:
    return listing.zones.at(entry * size * size)


@kernel
def visit(c: Scope, listing: Listing, entry: int) -> None:
    c.table, c.node = listing.table, listing.nodes[entry] if listing.nodes.size else entry
    c.stack.top = 0
    c.stepper.work += 10 + c.stack.work
    c.stack.work = 0
    zone = zone_of(listing, entry, c.stepper.size) if listing.zones.capacity else c.stepper.zone
    stand(c.stepper, listing.table.state(c.node), zone)


def zone_in(region: Region, level: int, number: int, size: int) -> Zone:
    return region.pool.at(level + 1 + number * size * size)


def _here(c: Scope, table: Table) -> int:
    return c.node if table is c.table else table.find(c.stepper.before)


def _is_everything(c: Scope, start: int) -> bool:
    """Whether the last union is plainly the whole zone. If so, it is taken off the stack."""
    stack = c.stack
    if stack.top == start + 1 and includes(stack.zone(start), c.stepper.source, stack.size * stack.size):
        stack.top = start
        return True
    return False


def _member(c: Scope, region: Region) -> bool:
    stack, start, node = c.stack, c.stack.top, _here(c, region.table)
    level = region.levels[node] if node >= 0 else NONE
    if level <= ALL:
        return level == ALL
    for number in range(region.pool[level]):
        zone = stack.push()
        copy(zone, zone_in(region, level, number, stack.size), stack.size * stack.size)
        if not intersect(zone, c.stepper.source, stack.size):
            stack.top -= 1
    return _is_everything(c, start)


def _level_after(c: Scope, term: Term) -> int:
    s, region = c.stepper, term.region
    if not region:
        return ALL
    s.work += 40
    node = _here(c, region.table) if is_same_state(s) else region.table.find(s.after)
    if node < 0:
        return NONE
    return region.levels[node] == region.levels[c.node] if term.kind == Kind.STEP_WITHIN else region.levels[node]


def _step(c: Scope, term: Term) -> bool:
    s, stack, start, option = c.stepper, c.stack, c.stack.top, term.options
    while option:
        begin(s)
        while next_step(s, option):
            level = _level_after(c, term)
            if level == ALL:
                if is_whole_zone(s):
                    stack.top = start
                    return True
                copy_corner(stack.push(), s.size, s.zone, s.stride, s.size)
                stack.unite(start)
            for number in range(term.region.pool[level] if level > ALL else 0):
                if zone_before(s, zone_in(term.region, level, number, s.size)):
                    copy_corner(stack.push(), s.size, s.scratch.at(0), s.stride, s.size)
                    stack.unite(start)
            if _is_everything(c, start):
                return True
        option = option.following
    return False


def _not(c: Scope, term: Term) -> bool:
    stack, start = c.stack, c.stack.top
    if evaluate(c, term.left):
        return False
    end = stack.top
    if end > start:
        copy(stack.push(), c.stepper.source, stack.size * stack.size)
        for position in range(start, end):
            stack.subtract(end, position)
        stack.lower(end, start)
    return end == start


def _and(c: Scope, term: Term) -> bool:
    stack, start = c.stack, c.stack.top
    if evaluate(c, term.left):
        return evaluate(c, term.right)
    middle = stack.top
    if middle > start and not evaluate(c, term.right):
        end = stack.top
        for first in range(start, middle):
            for second in range(middle, end):
                zone = stack.push_again(first)
                if intersect(zone, stack.zone(second), stack.size):
                    stack.unite(end)
                else:
                    stack.top -= 1
        stack.lower(end, start)
    return False


def _some_inputs(c: Scope, term: Term) -> bool:
    stack, start = c.stack, c.stack.top
    pin(c.stepper)
    while True:
        end = stack.top
        if evaluate(c, term.left):
            stack.top = start
            unpin(c.stepper)
            return True
        if stack.top == end + 1:
            stack.unite(start)
        if not pin_next(c.stepper):
            return _is_everything(c, start)


def evaluate(c: Scope, term: Term) -> bool:
    """True if the term plainly holds in all of the zone. Else it pushes the union in which the term holds."""
    if term.kind == Kind.MEMBER:
        return _member(c, term.region)
    if term.kind == Kind.NOT:
        return _not(c, term)
    if term.kind == Kind.AND:
        return _and(c, term)
    if term.kind == Kind.SOME_INPUTS:
        return _some_inputs(c, term)
    if term.kind == Kind.OR:
        start = c.stack.top
        if evaluate(c, term.left) or evaluate(c, term.right):
            c.stack.top = start
            return True
        return False
    return _step(c, term)


def holds_somewhere(c: Scope, term: Term) -> bool:
    c.stack.top = 0
    return evaluate(c, term) or c.stack.top > 0


class Scan(Record):
    listing: Listing
    term: Term
    cursor: int
    is_found: bool  # then the cursor is at the first entry in which the term holds somewhere


@kernel
def scan(c: Scope, job: Scan, end: int) -> bool:
    while job.cursor < end and not job.is_found:
        if c.stepper.work >= c.stepper.limit:
            return False
        visit(c, job.listing, job.cursor)
        job.is_found = holds_somewhere(c, job.term)
        job.cursor += not job.is_found
    return True


@kernel
def choose(c: Scope, term: Term) -> bool:
    """Pins a class of inputs, and puts in `point` a zone, in all of which the term holds. `unpin` must follow."""
    s = c.stepper
    pin(s)
    while not holds_somewhere(c, term):
        if not pin_next(s):
            return False
    copy(c.point.at(0), c.stack.zone(0) if c.stack.top else s.source, s.size * s.size)
    return True


def keep(c: Scope, region: Region) -> None:
    """Makes the union on the stack the region's set for this state."""
    stack, level = c.stack, region.levels[c.node]
    entries = stack.top * stack.size * stack.size
    if level <= ALL or region.pool[level] < stack.top:
        level = max(region.pool.size, ALL + 1)
        region.pool.pad(level + 1 + entries, 0)
    region.levels[c.node], region.pool[level] = level, stack.top
    copy(region.pool.at(level + 1), stack.zone(0), entries)


def covers_zone(c: Scope) -> bool:
    """Whether the union on the stack is all of the zone."""
    stack = c.stack
    copy(stack.push(), c.stepper.source, stack.size * stack.size)
    return stack.pop_is_covered(0, stack.top - 1)


@kernel
def fill(c: Scope, job: Scan, region: Region) -> bool:
    """Makes the region the set of the term. The listing must have one entry for each state."""
    while job.cursor < job.listing.count:
        if c.stepper.work >= c.stepper.limit:
            return False
        visit(c, job.listing, job.cursor)
        if evaluate(c, job.term) or (c.stack.top and covers_zone(c)):
            region.levels[c.node] = ALL
        elif c.stack.top:
            keep(c, region)
        job.cursor += 1
    return True
