"""The graph of a system's parts and connections, and how well it holds together."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

from statecert.base.source import Span


@dataclass(frozen=True)
class Connection:
    kind: str  # connection, interface, flow, binding, message, send, reference or rendezvous
    name: str | None
    span: Span
    ends: tuple[tuple[str, ...], ...]  # the parts at each; a port that hands on to inner parts can give several

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(sorted({each for end in self.ends for each in end}))

    def pairs(self) -> Iterator[tuple[str, str]]:
        """The parts that it makes neighbours, each pair once."""
        found = (pair for one, other in combinations(self.ends, 2) for pair in product(one, other))
        return iter(dict.fromkeys((min(pair), max(pair)) for pair in found if pair[0] != pair[1]))


@dataclass(frozen=True)
class NewLink:
    parts: tuple[str, str]
    algebraic_connectivity: float  # with it


@dataclass(frozen=True)
class Omission:
    """Something that could join parts, and that the graph lacks."""

    reason: str
    span: Span


@dataclass(frozen=True)
class Topology:
    system: str
    parts: tuple[str, ...]  # by their paths below the system, which itself goes by its name
    connections: tuple[Connection, ...]
    components: tuple[tuple[str, ...], ...] = ()  # the largest first
    cut_parts: tuple[str, ...] = ()
    bridges: tuple[Connection, ...] = ()
    vertex_connectivity: int = 0
    edge_connectivity: int = 0
    algebraic_connectivity: float = 0.0
    best_new_link: NewLink | None = None  # none if no single link raises the algebraic connectivity
    left_out: tuple[Omission, ...] = ()
    notes: tuple[str, ...] = ()  # what the graph takes for granted
