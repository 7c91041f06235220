"""The reachable states, explored no further than the questions so far have needed."""

from typing import Self

from statecert.engines.bdd.bits import Bdd
from statecert.engines.bdd.closure import Closure, forward
from statecert.engines.bdd.graph import Graph
from statecert.engines.bdd.moves import Move
from statecert.engines.bdd.space import Bits


class UnboundedError(Exception):
    """A variable outgrows the bounds that were guessed for it."""


class OutOfBoundsError(AssertionError):
    """A variable outgrows bounds that were claimed to hold."""


class Exploration:
    is_exact = True  # `enclosure` has no state that is not reachable

    def __init__(self, graph: Graph, start: Bdd, has_guessed_bounds: bool) -> None:
        self._graph, self._start, self._has_guessed_bounds = graph, start, has_guessed_bounds
        self.found, self.is_complete, self.overflows = start, False, False
        self._interrupted: Closure | None = None

    @property
    def progress(self) -> tuple[int, int]:
        """The most states that a search has found, times a constant, and the nodes that they take."""
        variables = self._graph.space.manager.num_vars()
        sets = self._interrupted.found if self._interrupted else [self.found]
        return max((each.sat_count(variables), each.node_count()) for each in sets)

    def starting_in(self, states: Bdd) -> Self:
        return type(self)(self._graph, states, self._has_guessed_bounds)

    def meets(self, targets: Bdd) -> bool:
        """Whether one of the states, or configurations, is reachable."""
        graph, is_met = self._graph, self._graph.overlap(self.found, targets)
        if not (is_met or self.is_complete or self.overflows):
            self._interrupted = closure = self._interrupted or Closure(graph, self.found, graph.space.true, Move.image)
            self.found, self._interrupted = closure.run(stop_at=targets | graph.overflows), None
            self._check_bounds(self.found)
            is_met = (self.found & targets).satisfiable()
            self.is_complete = not (self.overflows or is_met)
            if self.is_complete and self._start == graph.initial:
                graph.clock.end_the_race()
        if self.overflows and not is_met:
            raise UnboundedError
        return is_met

    def _check_bounds(self, states: Bdd) -> None:
        self.overflows |= self._graph.start_overflows or (states & self._graph.overflows).satisfiable()
        if self.overflows and not self._has_guessed_bounds:
            raise OutOfBoundsError("a variable leaves the range that the interval analysis gave it")

    def enclosure(self) -> Bdd:
        """A set that has every reachable state, and that no step leaves."""
        self.meets(self._graph.space.false)
        return self.found

    def watched(self, graph: Graph, stop_at: Bdd | None) -> Bdd:
        """An enclosure for the graph with monitors, or reachable states that include one of `stop_at`."""
        if not self.is_complete:
            return forward(graph, graph.initial, graph.space.true, stop_at)
        known = self.found & graph.waiting if graph.waiting and graph.takes_shortcuts else graph.initial
        return forward(graph, known, self.found, stop_at, is_closed=True) if graph is not self._graph else self.found

    def confirms(self, watched: Graph, states: Bdd) -> bool:
        """Whether one of the states is reachable, for some of those that `watched` has given."""
        return states.satisfiable()

    def meets_watched(self, watched: Graph, targets: Bdd) -> bool:
        found = self.watched(watched, targets | watched.overflows)
        if self.confirms(watched, found & targets):
            return True
        self._check_bounds(found)
        if self.overflows and ((found & watched.overflows).satisfiable() or watched.start_overflows):
            raise UnboundedError
        return False

    def may_meet(self, watched: Graph, targets: Bdd, forgotten: Bits) -> bool:
        """The same for a complete exploration, where those bits can have any value at any time."""
        hidden = watched.space.cube(forgotten)
        within, targets = self.found.exists(hidden), targets.exists(hidden)
        known = within & watched.waiting if watched.waiting else watched.initial.exists(hidden)
        return watched.overlap(forward(watched.forgetting(forgotten), known, within, targets), targets)
