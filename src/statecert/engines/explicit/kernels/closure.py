"""The points of a hull from which a goal can be reached, found backwards."""

from __future__ import annotations

from statecert.engines.explicit.kernels.components import Components
from statecert.engines.explicit.kernels.dbm import copy
from statecert.engines.explicit.kernels.hulls import Hull
from statecert.engines.explicit.kernels.successors import DUE, WHOLE
from statecert.engines.explicit.kernels.table import Edges, Queue
from statecert.engines.explicit.kernels.terms import (
    ALL,
    Region,
    Scope,
    Term,
    covers_zone,
    evaluate,
    keep,
    visit,
    zone_in,
)
from statecert.engines.explicit.native.kernel import kernel
from statecert.engines.explicit.native.memory import Ints, Record


class Predecessors(Record):
    edges: Edges
    marks: Ints
    due: Ints  # for each node, how many of its own edges are DUE


@kernel
def reverse(h: Hull, p: Predecessors) -> None:
    starts, ends = p.edges.starts, p.edges.ends
    starts.pad(h.count, 0)
    ends.pad(h.count, 0)
    p.due.pad(h.count, 0)
    for node in range(h.count):
        for position in range(h.edges.starts[node], h.edges.ends[node]):
            ends[h.edges.targets[position]] += 1
    total = 0
    for node in range(h.count):
        starts[node], ends[node], total = total, total, total + ends[node]
    p.edges.targets.pad(total, 0)
    p.marks.pad(total, 0)
    for node in range(h.count):
        for position in range(h.edges.starts[node], h.edges.ends[node]):
            target = h.edges.targets[position]
            p.edges.targets[ends[target]], p.marks[ends[target]] = node, h.marks[position]
            ends[target] += 1
            p.due[node] += h.marks[position] & DUE != 0


class Closure(Record):
    hull: Hull
    predecessors: Predecessors
    goal: Term
    step: Term  # into `region`
    region: Region
    free: Region | None  # ALL where every step may be taken; none if that is everywhere
    expiring: Region  # ALL where every point comes to a DUE edge by waiting
    arrived: Ints  # for each node, how many of its DUE edges lead to a node that is ALL
    # Each component is finished before those that lead to it, since most of their nodes are ALL by then.
    components: Components
    component: int
    cursor: int  # among the members of the components; the goal has been evaluated before it
    is_stale: Ints  # for each node, whether a successor has grown
    queue: Queue  # those of this component
    saturated: Ints  # those that are ALL, until their predecessors have been told


def _tell_predecessors(c: Scope, job: Closure, node: int) -> None:
    """Most nodes become ALL here, with no look at their zones."""
    p, levels = job.predecessors, job.region.levels
    is_all = levels[node] == ALL
    for position in range(p.edges.starts[node], p.edges.ends[node]):
        source, marks = p.edges.targets[position], p.marks[position] if is_all else 0
        c.stepper.work += 6
        if levels[source] == ALL:
            continue
        job.arrived[source] += marks & DUE != 0
        is_forced = marks & DUE and job.arrived[source] == p.due[source] and job.expiring.levels[source] == ALL
        if (marks & WHOLE or is_forced) and (not job.free or job.free.levels[source] == ALL):
            levels[source] = ALL
            job.saturated.push(source)
        elif job.components.labels[source] == ~job.component:
            job.queue.put(source)
        else:
            job.is_stale[source] = True


def _is_new(c: Scope, region: Region) -> bool:
    """Whether the union on the stack has a point that the region lacks. If so, it is joined by the region's."""
    stack, level = c.stack, region.levels[c.node]
    found, known = stack.top, region.pool[level] if level else 0
    for number in range(known):
        copy(stack.push(), zone_in(region, level, number, stack.size), stack.size * stack.size)
    is_new = False
    for position in range(found):
        if not is_new:
            stack.push_again(position)
            is_new = not stack.pop_is_covered(found, found + known)
    stack.top = found
    for number in range(known if is_new else 0):
        copy(stack.push(), zone_in(region, level, number, stack.size), stack.size * stack.size)
        stack.unite(0)
    return is_new


def _extend(c: Scope, job: Closure, node: int, term: Term) -> None:
    if job.region.levels[node] == ALL:
        return
    visit(c, job.hull, node)
    is_all = evaluate(c, term)
    if not is_all and not (c.stack.top and _is_new(c, job.region)):
        return
    if is_all or covers_zone(c):
        job.region.levels[node] = ALL
    else:
        keep(c, job.region)
    _tell_predecessors(c, job, node)


@kernel
def close(c: Scope, job: Closure) -> bool:
    while job.hull.count and c.stepper.work < c.stepper.limit:
        if job.saturated.size:
            job.saturated.size -= 1
            _tell_predecessors(c, job, job.saturated[job.saturated.size])
        elif job.cursor < job.components.ends[job.component]:
            node = job.components.members[job.cursor]
            job.cursor += 1
            c.stepper.work += 5
            if job.is_stale[node]:
                job.queue.put(node)
            _extend(c, job, node, job.goal)
        elif job.queue.size:
            _extend(c, job, job.queue.take(), job.step)
        elif job.cursor < job.hull.count:
            job.component += 1
        else:
            return True
    return not job.hull.count
