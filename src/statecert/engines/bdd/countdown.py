"""Lets long timers run down at once, though short ones keep expiring meanwhile. Only real runs are followed.

Both ways rest on steps that are possible whatever the long timers hold, as long as they are running.
"""

from collections.abc import Iterator

from statecert.engines.bdd.bits import Bdd, Word
from statecert.engines.bdd.graph import Graph
from statecert.engines.bdd.moves import Factor, Move, Relation, Step, merged, next_bits
from statecert.engines.bdd.space import NEXT, NOW, Bits, Space
from statecert.engines.bdd.squaring import any_number_of, as_one
from statecert.model.expr import Expr

Timers = tuple[Expr, ...]

_MOST_KINDS = 8  # of states that are looked at in one go
_FEWEST_TICKS_TO_SETTLE, _MOST_TICKS_TO_SETTLE = 110, 440
_LARGEST_RELATION, _LARGEST_SQUARED = 400_000, 10_000  # nodes


class Countdown:
    def __init__(self, graph: Graph, within: Bdd) -> None:
        space = graph.space
        self._graph, self._space, self._within = graph, space, within
        self._long = [term for term in graph.wide_numbers if space.bits([term]) <= graph.relations[0].written]
        self._watching = graph.state_bits - space.bits((*self._long, *(each.term for each in graph.system.state)))
        self._squared, self._patience = space.false, _FEWEST_TICKS_TO_SETTLE
        self._frozen: dict[Timers, tuple[list[Move], Move] | None] = {}

    def _kinds(self, states: Bdd) -> Iterator[tuple[Timers, Bdd]]:
        """The timers that have long to run in some of the states, with the states that are like those."""
        space = self._space
        for _ in range(_MOST_KINDS if self._long else 0):
            if not states.satisfiable():
                return
            picked = space.pick(states)
            point = space.point(picked, self._graph.state_bits)
            timers = tuple(term for term in self._long if (point & space.is_large(term)).satisfiable())
            alike = space.all_of(~space.is_large(term) for term in self._long if term not in timers)
            alike &= space.point(picked, self._watching)
            states &= ~(alike & space.all_of(map(space.is_large, timers)))
            if timers:
                yield timers, alike

    def _allowed(self, timers: Timers) -> Bdd | None:
        """A set that does not speak of the timers, and in which no path from `within` leaves `within`."""
        allowed = self._within.exists(self._space.cube(self._space.bits(timers)))
        return None if self._graph.overlap(self._graph.image(self._within), allowed & ~self._within) else allowed

    def extrapolated(self, found: Bdd, fresh: Bdd, step: Step) -> Bdd:
        """States that keep one another going from tick to tick are there again at every later, or earlier, tick."""
        before, groups = found, [timers for timers, _ in self._kinds(fresh)]
        for timers in dict.fromkeys((*((term,) for each in groups for term in each), *groups)):
            if moves := self._frozen_moves(timers):
                bits = self._space.bits(timers)
                passing = Factor(_pass_together(self._space, timers), bits | next_bits(bits))
                steady = self._steady(found & _run(self._space, timers, NOW), *moves, step)
                found |= step(Move(self._space, [passing], bits), steady) & self._within
        if found == before:
            self._patience = min(2 * self._patience, _MOST_TICKS_TO_SETTLE)
        return found

    def _steady(self, states: Bdd, instant: list[Move], tick: Move, step: Step) -> Bdd:
        for _ in range(self._patience):
            before, again = self._space.false, step(tick, states) & states
            while again not in (before, states):
                self._graph.clock.check()
                before = again
                for move in instant:
                    again |= step(move, again) & states
            if again == states:
                return states
            states = again
        return self._space.false

    def _frozen_moves(self, timers: Timers) -> tuple[list[Move], Move] | None:
        """The steps that take no time, and one tick, on the other variables alone."""
        if timers not in self._frozen:
            space, relations = self._space, self._graph.relations
            bits, passing = space.bits(timers), _pass_together(space, timers)
            standing = passing & space.unchanged(bits)
            ticking = passing & space.arithmetic.equal(_loss(space, timers[0]), space.arithmetic.constant(1))
            instant = [_whatever(space, each, bits, standing) for each in relations]
            moves = merged([each.move for each in instant if each.is_possible], _LARGEST_SQUARED)
            tick = _whatever(space, relations[0], bits, ticking).move
            self._frozen[timers] = self._allowed(timers) and (moves, tick)
        return self._frozen[timers]

    def squared(self, fresh: Bdd) -> list[Move]:
        """For timers that are in step with a short cycle. Only one is kept in the squaring; the others follow it."""
        moves = []
        for timers, alike in self._kinds(fresh & ~self._squared):
            self._squared |= alike & self._space.all_of(map(self._space.is_large, timers))
            moves.append(self._square(timers, (self._allowed(timers) or self._within) & alike))
        return list(filter(None, moves))

    def _square(self, timers: Timers, within: Bdd) -> Move | None:
        graph, space, bits = self._graph, self._space, self._graph.state_bits
        if (steps := as_one(graph, graph.local_moves, bits, within, _LARGEST_RELATION)) is None:
            return None
        following, passing = space.bits(timers[1:]), _pass_together(space, timers)
        hidden, rest = space.cube(following | next_bits(following)), bits - following
        always = passing.imp(steps).forall(hidden) & passing.exists(hidden)
        one_step = Move(space, [Factor(always, rest | next_bits(rest))], rest)
        paths = any_number_of(graph, [one_step], space.true, _LARGEST_SQUARED)
        return paths and Move(space, [Factor(paths.factors[0].function & passing, bits | next_bits(bits))], bits)


def _whatever(space: Space, relation: Relation, bits: Bits, change: Bdd) -> Relation:
    """Its steps that are possible for every such change of those bits."""
    both = bits | next_bits(bits)
    factors = [
        Factor(change.imp(function).forall(space.cube(both)), support - both)
        if support & both
        else Factor(function, support)
        for function, support in relation.factors
    ]
    return Relation(space, factors, relation.written - bits)


def _loss(space: Space, timer: Expr) -> Word:
    return space.arithmetic.sub(space.offset(timer, NOW), space.offset(timer, NEXT))


def _run(space: Space, timers: Timers, copy: int) -> Bdd:
    """None is stopped or has expired."""
    return space.all_of(space.any_of(space.offset(term, copy).bits[1:]) for term in timers)


def _pass_together(space: Space, timers: Timers) -> Bdd:
    """All lose the same, and run before and after, and so also on the way."""
    arithmetic, (first, *others) = space.arithmetic, [_loss(space, term) for term in timers]
    same = (arithmetic.equal(first, each) for each in others)
    bounds = (space.in_bounds(term) for term in timers)
    return space.all_of((~arithmetic.less(first, arithmetic.constant(0)), *same, *bounds, _run(space, timers, NEXT)))
