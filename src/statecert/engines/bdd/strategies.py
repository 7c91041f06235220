"""The race, inside the BDD engine, between two orders of the variables and two ways of exploring."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import cached_property, partial
from math import inf
from typing import TypeVar

from statecert.analysis.finite import Finite
from statecert.engines.bdd.approximation import Approximation
from statecert.engines.bdd.checker import Checker
from statecert.engines.bdd.clock import Clock, EndOfTurnError
from statecert.engines.bdd.exploration import Exploration
from statecert.engines.bdd.graph import Graph
from statecert.engines.bdd.order import splits_a_machine
from statecert.engines.bdd.space import Space
from statecert.model.expr import Expr

T = TypeVar("T")

_FIRST_TURN, _HEAD_START = 600_000, 4_000_000  # nodes
_SHARE_OF_THE_FAVOURITE, _HANDICAP = 4, 8
_FEWEST_MACHINES_TO_APPROXIMATE = 6


class Strategy(Enum):
    BY_USE = auto()  # variables lie near those that they are used with, and the shared ones on top
    APPROXIMATE = auto()  # in the order by part
    BY_PART = auto()


_STRATEGIES = tuple(Strategy)


class Strategies:
    """The first to know all reachable states is then the only one. Until then the last winner gets most of the work."""

    def __init__(
        self, finite: Finite, observed: Sequence[Expr], takes_shortcuts: bool, clock: Clock, like: Strategies | None
    ) -> None:
        self._finite, self._observed, self._takes_shortcuts = finite, observed, takes_shortcuts
        self._clock, self._like = clock, like
        self.checkers: dict[Strategy, Checker] = {}
        self._graphs: dict[bool, Graph] = {}
        machines = {each.stimulus.machines for each in finite.system.commands[1:]}
        may_approximate = not finite.guessed and len(machines) >= _FEWEST_MACHINES_TO_APPROXIMATE
        usable = [each for each in _STRATEGIES if each is not Strategy.APPROXIMATE or may_approximate]
        self._open = (usable if takes_shortcuts else []) or [Strategy.BY_USE]
        self._open = self._open if len(machines) > 1 else self._open[:1]
        self._favourite: Strategy | None = (
            like._favourite if like else Strategy.BY_PART if finite.system.injecting else None
        )

    @property
    def complete(self) -> Checker | None:
        return next((each for each in self.checkers.values() if each.exploration.is_complete), None)

    @property
    def approximates(self) -> bool:
        return self._favourite is Strategy.APPROXIMATE

    def race(self, work: Callable[[Checker], T], needs_all_states: bool) -> T:
        entrants = [each for each in self._open if not (needs_all_states and each is Strategy.APPROXIMATE)]
        spent, clock = Counter[Strategy](), self._clock
        while not (checker := self.complete):
            strategy = min(entrants or [Strategy.BY_USE], key=partial(self._charge, spent))
            checker = self._checker(strategy)
            turn = max(_FIRST_TURN, spent[strategy] // 2)
            clock.turn_ends_at = clock.work + turn if len(entrants) > 1 else inf
            try:
                result = work(checker)
            except EndOfTurnError:
                spent[strategy] += turn
                continue
            finally:
                clock.turn_ends_at = inf
            if (spent and not needs_all_states) or checker.exploration.is_complete:
                self._favourite = strategy
            return result
        return work(checker)

    def _charge(self, spent: Counter[Strategy], strategy: Strategy) -> float:
        """What it will have spent after one more turn, by its share of the work."""
        work = spent[strategy] + _FIRST_TURN
        work -= _HEAD_START if spent and strategy is Strategy.BY_USE and self._keeps_machines_whole else 0
        work *= _HANDICAP if spent and self._is_outdone(strategy) else 1
        return work / _SHARE_OF_THE_FAVOURITE if strategy is self._favourite else work

    @cached_property
    def _keeps_machines_whole(self) -> bool:
        """The order by use does, so that the other has little to add."""
        space = self._graph(by_part=False).space
        order = sorted(filter(space.bits_of, space.state), key=lambda term: space.bits_of(term)[0])
        return not splits_a_machine(self._finite.system, order)

    def _is_outdone(self, strategy: Strategy) -> bool:
        """Another has found more states, and holds them in far fewer nodes. An approximation needs few of either."""
        progress = {each: checker.exploration.progress for each, checker in self.checkers.items()}
        if strategy not in progress or strategy is Strategy.APPROXIMATE:
            return False
        states, nodes = progress[strategy]
        return any(more >= states and 2 * fewer < nodes for more, fewer in progress.values())

    def _checker(self, strategy: Strategy) -> Checker:
        if strategy not in self.checkers:
            graph = self._graph(by_part=strategy is not Strategy.BY_USE)
            lent = self._like.checkers.get(strategy) if self._like else None
            if (
                lent
                and (lent.exploration.is_complete or not lent.exploration.is_exact)
                and lent.graph.has_the_steps_of(graph)
            ):
                exploration = lent.exploration
            elif strategy is Strategy.APPROXIMATE:
                exploration = Approximation(graph, graph.initial)
            else:
                exploration = Exploration(graph, graph.initial, bool(self._finite.guessed))
            self.checkers[strategy] = Checker(self._finite, graph, exploration)
        return self.checkers[strategy]

    def _graph(self, by_part: bool) -> Graph:
        if by_part not in self._graphs:
            system, lent = self._finite.system, self._like._graphs.get(by_part) if self._like else None
            lent = lent if lent and lent.space.can_hold(system) else None
            space = lent.space if lent else Space(system, self._observed, self._clock, by_part)
            self._graphs[by_part] = Graph(system, space, self._takes_shortcuts, lent)
        return self._graphs[by_part]
