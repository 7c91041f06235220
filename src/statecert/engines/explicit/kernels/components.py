"""Strongly connected components, and the questions that one pass over them answers."""

from __future__ import annotations

from statecert.engines.explicit.kernels.table import Edges
from statecert.engines.explicit.kernels.terms import ALL, Listing, Region, Scope, Term, holds_somewhere, visit
from statecert.engines.explicit.native.kernel import kernel
from statecert.engines.explicit.native.memory import Ints, Record

CYCLIC, OPEN = 1, 2  # a component has an edge inside it; one that leaves it


class Components(Record):
    """Numbered so that an edge never leads to a higher one."""

    edges: Edges
    nodes: int
    labels: Ints  # for each node, the complement of its component. Until then its place on the stack from 1, or 0
    members: Ints  # one component after another
    ends: Ints  # of each component there
    traits: Ints
    stack: Ints
    frames: Ints  # of the depth-first search: a node, its next edge, the lowest place that it reaches, and its traits
    cursor: int


def _enter(k: Components, node: int) -> None:
    k.stack.push(node)
    k.labels[node] = k.stack.size
    k.frames.push(node)
    k.frames.push(k.edges.starts[node])
    k.frames.push(k.stack.size)
    k.frames.push(0)


def _leave(k: Components) -> None:
    k.frames.size -= 4
    top = k.frames.size
    place, low, traits = k.labels[k.frames[top]], k.frames[top + 2], k.frames[top + 3]
    if low == place:
        for position in range(place - 1, k.stack.size):
            k.labels[k.stack[position]] = ~k.ends.size
            k.members.push(k.stack[position])
        k.stack.size = place - 1
        k.ends.push(k.members.size)
        k.traits.push(traits)
        traits = OPEN
    if top:
        k.frames[top - 2] = min(k.frames[top - 2], low)
        k.frames[top - 1] |= traits


@kernel
def find_components(c: Scope, k: Components) -> bool:
    """Tarjan's algorithm."""
    s, frames = c.stepper, k.frames
    while frames.size or k.cursor < k.nodes:
        if s.work >= s.limit:
            return False
        s.work += 15
        if not frames.size:
            if not k.labels[k.cursor]:
                _enter(k, k.cursor)
            k.cursor += 1
            continue
        top = frames.size - 4
        if frames[top + 1] == k.edges.ends[frames[top]]:
            _leave(k)
            continue
        target = k.edges.targets[frames[top + 1]]
        frames[top + 1] += 1
        if not k.labels[target]:
            _enter(k, target)
        elif k.labels[target] > 0:
            frames[top + 2] = min(frames[top + 2], k.labels[target])
            frames[top + 3] |= CYCLIC
        else:
            frames[top + 3] |= OPEN
    return True


class Demand(Record):
    term: Term
    following: Demand | None


class Spread(Record):
    """Finds the nodes that lead to a component in which each demand is met somewhere."""

    listing: Listing
    components: Components
    demands: Demand
    demand_count: int
    needs_cycle: bool
    region: Region
    core: Region  # the components that meet the demands, and lead to no other that does
    component: int
    demand: Demand | None  # the one that is being tried. It stays for the next component if it fails
    met: int
    tried: int  # members, for this demand


def _leads_into(c: Scope, job: Spread, first: int, end: int) -> bool:
    edges, members = job.components.edges, job.components.members
    for index in range(first, end):
        for position in range(edges.starts[members[index]], edges.ends[members[index]]):
            c.stepper.work += 5
            if job.region.levels[edges.targets[position]]:
                return True
    return False


@kernel
def spread(c: Scope, job: Spread) -> bool:
    s, k = c.stepper, job.components
    while job.component < k.ends.size:
        if s.work >= s.limit:
            return False
        first, end, traits = (
            k.ends[job.component - 1] if job.component else 0,
            k.ends[job.component],
            k.traits[job.component],
        )
        is_good = not job.met and not job.tried and traits & OPEN and _leads_into(c, job, first, end)
        if not is_good and (traits & CYCLIC or not job.needs_cycle):
            while job.met < job.demand_count and job.tried < end - first:
                demand = job.demand if job.demand else job.demands
                visit(c, job.listing, k.members[first + job.tried])
                job.tried += 1
                if holds_somewhere(c, demand.term):
                    job.demand, job.met, job.tried = demand.following, job.met + 1, 0
                if s.work >= s.limit:
                    return False
        if is_good or job.met == job.demand_count:
            for index in range(first, end):
                job.region.levels[k.members[index]] = ALL
                if job.core and not is_good:
                    job.core.levels[k.members[index]] = ALL
        s.work += 10 + 3 * (end - first)
        job.component, job.met, job.tried = job.component + 1, 0, 0
    return True
