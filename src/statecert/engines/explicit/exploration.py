"""The reachable states of a space, explored no further than the questions so far have needed."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

from statecert.engines.explicit.graph import Graph, first_entry
from statecert.engines.explicit.kernels.flooding import Flood, flood, seed
from statecert.engines.explicit.kernels.hulls import Hull, enclose_entries, grow_hull
from statecert.engines.explicit.kernels.successors import Batch
from statecert.engines.explicit.kernels.table import Edges, Queue, Table
from statecert.engines.explicit.kernels.tapes import AmpleSet
from statecert.engines.explicit.kernels.terms import Term
from statecert.engines.explicit.kernels.zoning import ZoneSearch, search_zones, seed_zones
from statecert.engines.explicit.native.kernel import OutOfMemoryError, TooWideError
from statecert.engines.explicit.native.memory import Ints, Longs
from statecert.engines.explicit.sets import inside
from statecert.engines.explicit.space import Space, Task
from statecert.engines.explicit.timers import lengths_of
from statecert.engines.explicit.zone_graph import ZoneGraph
from statecert.model.expr import TRUE, Expr

_GROWTH_BEFORE_EXTRAPOLATING = 12
_MOST_CONSTANTS_COMBINED = 64
_MOST_WORK_AGAIN = 500_000_000
_HULL_TO_EXACT = 3  # how the two searches over zones share the work, where the hull may prove needless


class UnboundedError(Exception):
    """A variable leaves its range."""


class Found(NamedTuple):
    entry: int | None  # of the exact search; none if it is only known that there is one


Limits = dict[str, int]  # for each kernel that has run out of memory on a space, the work that it may do there again


class _Search:
    """A kernel that is run a slice at a time."""

    def __init__(self, space: Space, kernel: Callable[..., bool], job: object, limits: Limits) -> None:
        self._space, self._kernel, self._job, self._limits = space, kernel, job, limits
        self.seen = Longs([0] * (len(space.facts) + 1))
        self.work = 0
        self.is_complete = self.is_broken = False
        self.failure: type[Exception] | None = (
            None  # why it cannot go on. What it has found stands, unless it is broken
        )

    def advance(self, first: Callable[[], object] | None = None) -> None:
        """`first` is a step to take in place of the kernel's."""
        if self.failure:
            raise self.failure
        space, before, name = self._space, self._space.meter.work, self._kernel.__name__
        try:
            is_done = first() if first else space.slice(self._kernel, self._job, seen=self.seen)
            self.failure = UnboundedError if space.stepper.has_overflowed else None
            self.is_complete = bool(is_done) and not self.failure
        except TooWideError:
            self.failure = TooWideError
        except OutOfMemoryError:
            self.is_broken, self._limits[name] = True, min(self.work // 8, _MOST_WORK_AGAIN)
            raise
        self.work += space.meter.work - before
        if self.work > self._limits.get(name, self.work) and not self.is_complete:
            self.failure = OutOfMemoryError


class Exploration:
    """Of states that hold their timers as numbers."""

    def __init__(
        self, space: Space, limits: Limits, ample_sets: AmpleSet | None = None, unwatched: Flood | None = None
    ) -> None:
        self.space, self.listing = space, self._listing(space, ample_sets, unwatched)
        kernel, start = (flood, seed) if isinstance(self.listing, Flood) else (search_zones, seed_zones)
        self.exact = _Search(space, kernel, self.listing, limits)
        self._graph: Graph | None = None
        starts = space.starts.first
        space.stand_before_the_start()
        self.exact.advance(lambda: space.slice(start, self.listing, starts))
        self.roots = self.listing.count

    @property
    def is_broken(self) -> bool:
        return self.exact.is_broken

    @property
    def is_enclosed(self) -> bool:
        """Whether no reachable state is missing from what it has."""
        return self.exact.is_complete

    @property
    def work(self) -> int:
        """That has gone into getting there."""
        return self.exact.work

    def _listing(self, space: Space, ample_sets: AmpleSet | None, unwatched: Flood | None) -> Flood | ZoneSearch:
        table, steps = Table(width=space.encoding.width), space.all_steps.first
        search = Flood(table=table, steps=steps, ample_sets=ample_sets, edges=Edges(), batch=Batch())
        if unwatched:
            search.unwatched, search.monitor_steps, search.monitor_batch = unwatched, space.monitor_steps.first, Batch()
        return search

    @property
    def branching(self) -> float:
        """The states found for each that is expanded. It stays high while the end is far off."""
        return self.listing.count / max(self.listing.cursor, 1)

    def graph(self) -> Task[Graph]:
        while not self.exact.is_complete:
            self.exact.advance()
            yield
        assert isinstance(self.listing, Flood)
        self._graph = self._graph or Graph(self.space, self.listing)
        return self._graph

    def find(self, term: Term, needs_entry: bool = True) -> Task[Found | None]:
        """The nearest configuration of the term, or none if none is reachable."""
        scanned = 0
        while True:
            end = self.listing.count
            if (entry := (yield from first_entry(self.space, self.listing, term, end, scanned))) is not None:
                return Found(entry)
            if self.exact.is_complete:
                return None
            scanned = end
            self.exact.advance()

    def has_fact(self, fact: Expr) -> Task[bool | None]:
        """Whether some step has it, as far as that can be read off the marks that the steps leave."""
        while not self.exact.seen[self.space.facts[fact]]:
            if self.exact.is_complete or self.exact.failure:
                return False if self.exact.is_complete else None
            self.exact.advance()
            yield
        return True


class ZoneExploration(Exploration):
    """An exact search shows what can be reached. A hull, which is far smaller, shows most of what cannot."""

    def __init__(self, space: Space, limits: Limits) -> None:
        super().__init__(space, limits)
        self._hull = self._new_hull(self.roots, is_frozen=False)
        self._rough = _Search(space, grow_hull, self._hull, limits)
        self._rough.failure = self.exact.failure  # then it may lack some of the start

    @property
    def is_broken(self) -> bool:
        return self.exact.is_broken or self._rough.is_broken

    @property
    def is_enclosed(self) -> bool:
        return self.exact.is_complete or self._rough.is_complete

    @property
    def work(self) -> int:
        return self._rough.work

    def _listing(self, space: Space, ample_sets: AmpleSet | None, unwatched: Flood | None) -> Flood | ZoneSearch:
        table = Table(width=space.encoding.width)
        return ZoneSearch(table=table, steps=space.all_steps.first, batch=Batch(keeps_zones=True))

    def _new_hull(self, entries: int, is_frozen: bool) -> Hull:
        space = self.space
        hull = Hull(
            table=Table(width=space.encoding.width), edges=Edges(), queue=Queue(), batch=Batch(keeps_zones=True)
        )
        hull.steps, hull.waits = space.all_steps.first, space.steps_where({0: TRUE}).first
        hull.thresholds, hull.is_frozen = Ints(self._thresholds()), is_frozen
        hull.patience = entries if is_frozen else _GROWTH_BEFORE_EXTRAPOLATING
        space.slice(enclose_entries, hull, self.listing, entries)
        return hull

    def _thresholds(self) -> list[int]:
        """The lengths of the timers, their differences, and the neighbours of both."""
        encoding = self.space.encoding
        longest = max((encoding.domains[term][1] for term in encoding.clocks), default=0)
        ends = (end for term in (*encoding.clocks, *encoding.symbols) for end in encoding.domains[term] if end > 0)
        lengths = {0, *lengths_of(self.space.system), *ends}
        lengths |= {b - a for a, b in combinations(sorted(lengths)[:_MOST_CONSTANTS_COMBINED], 2)}
        near = {sign * (each + step) for each in lengths for step in (-1, 0, 1) for sign in (1, -1)}
        return sorted(each for each in near if abs(each) <= longest)

    @property
    def branching(self) -> float:
        return self._hull.count / max(min(self._hull.expansions, self._hull.count), 1)

    @property
    def _is_rough_open(self) -> bool:
        return not (self._rough.is_complete or self._rough.failure)

    def _advance(self, needs_hull: bool = False) -> None:
        ratio = _HULL_TO_EXACT * (3 if needs_hull or not self.space.monitors else 1)  # the built-in checks need it
        is_hull_next = self.exact.failure or self._rough.work < ratio * self.exact.work
        (self._rough if self._is_rough_open and is_hull_next else self.exact).advance()

    def graph(self) -> Task[Graph]:
        while not (self._rough.is_complete or self.exact.is_complete):
            if self.exact.failure is UnboundedError:
                raise UnboundedError
            self._advance(needs_hull=True)
            yield
        if not self._graph:
            hull = self._hull
            if not self._rough.is_complete:
                hull = self._new_hull(self.listing.count, is_frozen=True)
                yield from self.space.run(grow_hull, hull)
            self._graph = ZoneGraph(self.space, hull)
        return self._graph

    def _by_the_hull(self, term: Term) -> Task[bool]:
        """Whether the term can be reached. The hull bounds a search backwards, which is exact."""
        graph = yield from self.graph()
        if (yield from graph.first(term)) is None:
            return False
        leading = yield from graph.reaching(term)
        return (yield from first_entry(self.space, self.listing, inside(leading), self.roots)) is not None

    def find(self, term: Term, needs_entry: bool = True) -> Task[Found | None]:
        scanned, lead, meter = 0, 0.0, self.space.meter
        backwards: Task[bool] | None = self._by_the_hull(term)
        while True:
            before, end = meter.work, self.listing.count
            if (
                scanned < end
                and (entry := (yield from first_entry(self.space, self.listing, term, end, scanned))) is not None
            ):
                return Found(entry)
            if self.exact.is_complete:
                return None
            scanned = end
            if self._is_rough_open:
                self._advance()
            elif backwards and self._rough.is_complete and (lead >= 0 or self.exact.failure):
                try:
                    next(backwards)
                except StopIteration as result:
                    if not (result.value and needs_entry):
                        return Found(None) if result.value else None
                    backwards = None
                lead -= meter.work - before
            else:
                self.exact.advance()
                lead += meter.work - before
            yield

    def has_fact(self, fact: Expr) -> Task[bool | None]:
        number = self.space.facts[fact]
        while not self.exact.seen[number]:
            if self.exact.is_complete or (self._rough.is_complete and not self._rough.seen[number]):
                return False
            if not self._is_rough_open or self.exact.failure:
                return None
            self._advance()
            yield
        return True
