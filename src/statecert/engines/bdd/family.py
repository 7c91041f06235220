"""One question, answered at once for all the values of some Boolean variables that never go back to false."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import and_

from statecert.engines.base import Answer, Goal
from statecert.engines.bdd.bits import Bdd
from statecert.engines.bdd.checker import NAME, Checker
from statecert.engines.bdd.closure import forward
from statecert.engines.bdd.cycles import at_rest, cycling
from statecert.engines.bdd.layers import Effort
from statecert.lower.monitor import Monitor
from statecert.model.build import all_of
from statecert.model.expr import Expr


class Family:
    def __init__(self, checker: Checker, goal: Goal | None, watching: Sequence[Monitor], terms: Sequence[Expr]) -> None:
        """With which the goal on configurations is reached; or without one, which a fair run of the monitors keeps."""
        self._checker, self._goal = checker, goal
        self._graph = graph = checker.watched(watching)
        space, self._bits = graph.space, {term: graph.space.bits_of(term)[0] for term in terms}
        self._others = space.cube((graph.state_bits | space.inputs) - set(self._bits.values()))
        checker.exploration.enclosure()
        if goal:
            self._targets = self._first_met(checker.meeting(graph, goal))
        else:
            reached = checker.exploration.watched(graph, None)
            lasting = space.encode(all_of(each.lasting for each in watching if graph.takes_shortcuts))
            self._targets = reached & at_rest(graph) | cycling(graph.keeping(*terms), reached & lasting)
        self._values = self._targets.exists(self._others)

    def _first_met(self, goal: Bdd) -> Bdd:
        """Once some values have met the goal, the search leaves out all that include them."""
        graph, exploration, space = self._graph, self._checker.exploration, self._graph.space
        met, within = space.false, exploration.enclosure()
        reached = exploration.watched(graph, goal)
        while (fresh := reached & goal & within).satisfiable():
            met, including = met | fresh, fresh.exists(self._others)
            for bit in self._bits.values():
                including |= including.exists(space.cube(frozenset([bit]))) & space.manager.var(bit)
            within &= ~including
            reached = forward(graph, reached & within, within, goal, is_closed=True)
        return met

    def minimal(self) -> Iterator[frozenset[Expr]]:
        """The least sets of variables that need be true, the smallest first."""
        space, left, bits = self._graph.space, self._values, self._bits
        upwards = sorted(bits.values(), reverse=True)
        # At position n: that exactly as many of the last n are true as the sets of this layer have.
        exactly = list(accumulate(map(space.manager.not_var, upwards), and_, initial=space.true))
        while left.satisfiable():
            layer = left & exactly[-1]
            while layer.satisfiable():
                picked = space.pick(layer)
                yield (found := frozenset(term for term, bit in bits.items() if picked[bit]))
                others = ~space.cube(frozenset(map(bits.__getitem__, found)))
                left, layer = left & others, layer & others
            fewer, exactly = exactly, [space.false]
            for bit, rest in zip(upwards, fewer, strict=False):
                exactly.append(space.manager.var(bit).ite(rest, exactly[-1]))

    def answer(self, among: Expr) -> Answer:
        """For the sets that meet the condition. The path is sought with one of them alone, which is cheap."""
        checker, graph, space = self._checker, self._graph, self._graph.space
        if not (values := self._values & space.encode(among)).satisfiable():
            return Answer(False, NAME)
        picked, bits = space.pick(values), frozenset(self._bits.values())
        within = space.point(picked, frozenset(each for each in bits if not picked[each]))
        walk, targets = checker.walk(graph, graph.initial & within), self._targets & space.point(picked, bits)

        def extend() -> None:
            if self._goal:
                walk.go_to(graph, targets, within, Effort.ONE_OF_MANY)
            else:
                walk.go_to(graph, graph.preimage(targets, targets), within, Effort.ONE_OF_MANY)
                walk.loop(graph, targets)

        return checker.shown(walk, extend)
