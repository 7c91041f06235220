"""A state space that has been explored, and the sets that are computed on it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from statecert.engines.explicit.kernels.components import Components, Demand, Spread, find_components, spread
from statecert.engines.explicit.kernels.flooding import Confinement, Flood, confine_edges
from statecert.engines.explicit.kernels.hulls import Hull
from statecert.engines.explicit.kernels.successors import Batch
from statecert.engines.explicit.kernels.table import Edges
from statecert.engines.explicit.kernels.terms import NONE, Kind, Listing, Region, Scan, Term, fill, scan
from statecert.engines.explicit.sets import EVERYTHING, for_some_inputs, having, inside, meet, outside, valid
from statecert.engines.explicit.space import Space, Steps, Task
from statecert.model.expr import TRUE, Expr


class Fair(NamedTuple):
    states: Region  # from which a fair run starts
    core: Region  # all of those lead here, and here a fair cycle is near


def first_entry(space: Space, listing: Listing, term: Term, end: int, start: int = 0) -> Task[int | None]:
    """Of those before `end`, in which some configuration is in the term."""
    job = Scan(listing=listing, term=for_some_inputs(space, term), cursor=start)
    yield from space.run(scan, job, end)
    return job.cursor if job.is_found else None


def components_of(space: Space, edges: Edges, nodes: int) -> Task[Components]:
    found = Components(edges=edges, nodes=nodes)
    found.labels.pad(nodes, 0)
    yield from space.run(find_components, found)
    return found


class Graph:
    """Where timers are numbers in the states, every question is one pass over the strongly connected components."""

    def __init__(self, space: Space, listing: Flood | Hull) -> None:
        self.space, self.listing = space, listing
        self._components: Components | None = None
        for each in (listing.edges.starts, listing.edges.ends):  # a state that is not expanded has no edges
            each.pad(listing.count, 0)

    def _region(self, level: int = NONE) -> Region:
        region = Region(table=self.listing.table)
        region.levels.pad(self.listing.count, level)
        return region

    def first(self, term: Term) -> Task[int | None]:
        return first_entry(self.space, self.listing, term, self.listing.count)

    def states(self, term: Term) -> Task[Region]:
        region = self._region()
        yield from self.space.run(fill, Scan(listing=self.listing, term=for_some_inputs(self.space, term)), region)
        return region

    def leading_into(self, region: Region) -> Task[Term]:
        """The configurations that have a step into it. Monitors must allow every step."""
        if (yield from self.first(outside(inside(region)))) is None:  # then an input is read only if a guard does
            return having(self.space.meeting(TRUE))
        return having(self.space.all_steps, region)

    def _components_within(self, before: Term) -> Task[Components]:
        space, listing = self.space, self.listing
        if before is EVERYTHING:
            self._components = self._components or (yield from components_of(space, listing.edges, listing.count))
            return self._components
        job = Confinement(listing=listing, every=listing.edges, kept=Edges(), batch=Batch())
        if before.reads_inputs and space.all_steps.reads_inputs and isinstance(listing, Flood):
            job.term, job.steps = valid(space, before), space.all_steps.first
        else:
            job.term = for_some_inputs(space, before)
        yield from space.run(confine_edges, job)
        return (yield from components_of(space, job.kept, listing.count))

    def _spread(self, components: Components, demands: Sequence[Term], core: Region | None) -> Task[Region]:
        """With a core to fill, only components with a cycle count."""
        first = None
        for each in reversed(demands):
            first = Demand(term=for_some_inputs(self.space, each), following=first)
        job = Spread(listing=self.listing, components=components, demands=first, demand_count=len(demands))
        job.region, job.needs_cycle = self._region(), core is not None
        if core:
            job.core = core
        yield from self.space.run(spread, job)
        return job.region

    def reaching(self, goal: Term, before: Term = EVERYTHING) -> Task[Region]:
        """The states from which a path through configurations of `before` leads to the goal."""
        return (yield from self._spread((yield from self._components_within(before)), [goal], None))

    def steps_of(self, fairness: Sequence[Expr]) -> Task[list[Steps]]:
        found = []
        for condition in fairness or [TRUE]:
            found.append(self.space.steps(condition))
            yield
        return found

    def cycling(self, demands: Sequence[Steps], before: Term) -> Task[Fair]:
        """Towards a component, among the states of `before`, that has a step of each demand inside it."""
        components, core = (yield from self._components_within(before)), self._region()
        labels = Region(table=self.listing.table, levels=components.labels)
        steps = (
            Term(kind=Kind.STEP_WITHIN, options=first, region=labels, reads_inputs=reads) for first, reads in demands
        )
        return Fair((yield from self._spread(components, [meet(before, each) for each in steps], core)), core)

    def fair(self, fairness: Sequence[Expr], before: Term = EVERYTHING) -> Task[Fair]:
        """For runs that keep to `before`."""
        return (yield from self.cycling((yield from self.steps_of(fairness)), before))
