"""Parts of the transition relation. Each names only the variables that it writes, and may be a conjunction."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from oxidd.util import BooleanOperator

from statecert.engines.bdd.bits import Bdd
from statecert.engines.bdd.space import NEXT, NOW, Bits, Space

_LARGEST_CLUSTER = 20_000  # nodes
_MOST_WRITTEN_TOGETHER = 40  # bits
_MOST_GROWTH = 16  # of moves that are merged


class Factor(NamedTuple):
    function: Bdd
    support: Bits  # and perhaps more


def next_bits(bits: Bits) -> Bits:
    return frozenset(bit + NEXT for bit in bits)


def clustered(factors: Iterable[Factor]) -> list[Factor]:
    """Conjoins neighbours in the order, from the bottom up, while the result stays small."""
    clusters: list[Factor] = []
    needed = (each for each in factors if not each.function.valid())
    for factor in sorted(needed, key=lambda each: (-max(each.support, default=0), -min(each.support, default=0))):
        both = clusters[-1].function & factor.function if clusters else None
        if both is not None and both.node_count() <= _LARGEST_CLUSTER:
            clusters[-1] = Factor(both, clusters[-1].support | factor.support)
        else:
            clusters.append(factor)
    return clusters[::-1]


class Move:
    def __init__(self, space: Space, factors: Sequence[Factor], written: Bits) -> None:
        self._space, self.written = space, written
        self.factors = self._hiding(factors or [Factor(space.true, frozenset())], space.choices)

    def _hiding(self, factors: Sequence[Factor], bits: Bits) -> list[Factor]:
        """Quantifies those of the bits that only one factor has."""
        result = []
        for position, (function, support) in enumerate(factors):
            own = (support & bits).difference(
                *(each.support for each in (*factors[:position], *factors[position + 1 :]))
            )
            result.append(Factor(function.exists(self._space.cube(own)), support - own) if own else factors[position])
        return result

    @cached_property
    def size(self) -> int:
        return sum(each.function.node_count() for each in self.factors)

    @cached_property
    def touched(self) -> Bits:
        """What it writes, and what it may read of the state."""
        return self.written.union(*(each.support for each in self.factors)) - self._space.inputs - self._space.choices

    @cached_property
    def for_some_inputs(self) -> list[Factor]:
        return self._hiding(self.factors, self._space.inputs)

    def _plan(self, factors: list[Factor], hidden: Bits) -> list[tuple[Bdd, Bdd]]:
        """Each factor, with the bits that no later one needs."""
        plan, needed = [], frozenset[int]()
        for position, (function, support) in reversed(list(enumerate(factors))):
            plan.append((function, self._space.cube((hidden & support if position else hidden) - needed)))
            needed |= support
        return plan[::-1]

    def _read(self, factors: list[Factor]) -> Bits:
        return frozenset[int]().union(*(each.support for each in factors)) & (self._space.inputs | self._space.choices)

    @cached_property
    def _forward(self) -> list[tuple[Bdd, Bdd]]:
        return self._plan(self.for_some_inputs, self.written | self._read(self.for_some_inputs))

    @cached_property
    def _forward_from_inputs(self) -> list[tuple[Bdd, Bdd]]:
        return self._plan(self.factors, self.written | self._read(self.factors) | self._space.inputs)

    @cached_property
    def _backward(self) -> list[tuple[Bdd, Bdd]]:
        return self._plan(self.for_some_inputs, next_bits(self.written) | self._read(self.for_some_inputs))

    @cached_property
    def _backward_to_inputs(self) -> list[tuple[Bdd, Bdd]]:
        return self._plan(self.factors, next_bits(self.written) | (self._read(self.factors) - self._space.inputs))

    def image(self, states: Bdd, reads_inputs: bool = False) -> Bdd:
        for function, cube in self._forward_from_inputs if reads_inputs else self._forward:
            states = states.apply_exists(BooleanOperator.AND, function, cube)
        return self._space.shifted(states, self.written, NEXT, NOW)

    def preimage(self, states: Bdd, keeps_inputs: bool = False) -> Bdd:
        states = self._space.shifted(states, self.written, NOW, NEXT)
        for function, cube in self._backward_to_inputs if keeps_inputs else self._backward:
            states = states.apply_exists(BooleanOperator.AND, function, cube)
        return states

    def either(self, other: Move, most_nodes: int) -> Move | None:
        """One move for the two, if that is small."""
        if len(self.factors) > 1 or len(other.factors) > 1:
            return None
        written, space = self.written | other.written, self._space
        function = space.any_of(
            each.factors[0].function & space.unchanged(written - each.written) for each in (self, other)
        )
        support = self.factors[0].support | other.factors[0].support | written | next_bits(written)
        return Move(space, [Factor(function, support)], written) if function.node_count() <= most_nodes else None


Step = Callable[[Move, Bdd], Bdd]  # `Move.image` or `Move.preimage`


class Relation:
    """One command, with its choices still in view."""

    def __init__(self, space: Space, parts: Sequence[Factor], written: Bits) -> None:
        self._space, self._parts, self.written = space, parts, written

    @cached_property
    def factors(self) -> list[Factor]:
        return clustered(self._parts)

    @cached_property
    def move(self) -> Move:
        return Move(self._space, self.factors, self.written)

    @property
    def is_possible(self) -> bool:
        return all(each.function.satisfiable() for each in self.factors)

    def where(self, *conditions: Factor, space: Space | None = None, written: Bits = frozenset()) -> Relation:
        return Relation(space or self._space, [*self.factors, *conditions], self.written | written)


def grouped(moves: Iterable[tuple[object, Move]]) -> list[Move]:
    """Joins the moves of one owner that write the same few variables, for sweeps to find local fixpoints."""
    groups: dict[object, list[Move]] = {}
    for owner, move in moves:
        own = groups.setdefault(owner, [])
        for position, group in enumerate(own):
            written = group.written | move.written
            is_alike = 2 * len(group.written & move.written) >= len(written) or deepest(group) == deepest(move)
            is_near = written in (group.written, move.written) or (is_alike and len(written) <= _MOST_WRITTEN_TOGETHER)
            if is_near and (joined := group.either(move, _LARGEST_CLUSTER)):
                own[position] = joined
                break
        else:
            own.append(move)
    return sorted((move for own in groups.values() for move in own), key=deepest)


def deepest(move: Move) -> int:
    return max(move.written, default=0)


def merged(moves: list[Move], most_nodes: int) -> list[Move]:
    """As few moves as stay small, for searches that must go one step at a time."""
    finished: list[Move] = []
    apart = {move: move.size + len(move.written) for move in moves}  # what its parts take by themselves
    while len(moves) > 1:
        joined = moves[len(moves) & ~1 :]
        for one, other in zip(moves[::2], moves[1::2], strict=False):
            size = apart[one] + apart[other]
            if both := one.either(other, min(most_nodes, _MOST_GROWTH * size)):
                joined.insert(len(joined) - len(moves) % 2, both)
                apart[both] = size
            else:
                finished += [one, other]
        moves = joined
    return finished + moves
