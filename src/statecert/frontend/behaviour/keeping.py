"""A part's activity keeps an event until it accepts it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from statecert.base.source import Span
from statecert.frontend.behaviour.edges import Edge
from statecert.frontend.behaviour.outline import Draft
from statecert.frontend.behaviour.payloads import kept_in_range
from statecert.frontend.behaviour.reactions import Reaction
from statecert.frontend.expressions.events import EventType
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.tree import Instance
from statecert.model.build import add, all_of, lt, not_, or_, sub
from statecert.model.chart import Signal, Trigger
from statecert.model.expr import INT, ONE, ZERO, Fact, atom, const
from statecert.model.statements import Assign, Block, Havoc, If, Statement

MOST_COUNTED = const(3)


class Accepted(NamedTuple):
    signal: Signal
    event: EventType
    payload: Instance


def keep_events(
    expressions: Expressions,
    root: Draft,
    moves: dict[Edge, Reaction],
    waiting: dict[Edge, Accepted],
    is_sent: Callable[[EventType], bool],
) -> None:
    """Those that the system sends are deferred. For the others, `moves` gets steps that count them and take them."""
    takers: dict[Signal, list[Edge]] = defaultdict(list)
    for edge, accepted in waiting.items():
        takers[accepted.signal].append(edge)
    for signal, edges in takers.items():
        event, span = waiting[edges[0]].event, edges[0].span
        rivals = (each.event for each in waiting.values() if each.signal != signal)
        if is_sent(event) or any(event.is_a(each) or each.is_a(event) for each in rivals):
            root.defers.append(event.path)
            continue
        kept = _Kept(expressions, root.children[0].path, event, span)
        keeping = Edge(root.children[0], None, span)
        moves[keeping] = keeps = Reaction(keeping)
        keeps.trigger, keeps.signal, keeps.is_implied, keeps.effect = Trigger.EVENT, signal, True, kept.one_more
        keeps.guard = or_(kept.is_there, all_of(not_(atom(Fact.ACTIVE, each.source.path)) for each in edges))
        for edge in edges:
            copies = expressions.data.kept_payloads.get(waiting[edge].payload, [])
            late = Edge(edge.source, edge.target, edge.span)
            moves[late] = takes = Reaction(late)
            takes.trigger, takes.guard, takes.is_implied = Trigger.STEP, kept.is_there, True
            takes.effect, moves[edge].guard = kept.one_less(copies) + moves[edge].effect, not_(kept.is_there)


class _Kept:
    """Events from the environment are only counted: it could fill any queue, and it picks their payloads anyway."""

    def __init__(self, expressions: Expressions, owner: str, event: EventType, span: Span) -> None:
        self._expressions, self._event, self._span = expressions, event, span
        self._count = expressions.data.internal(owner, f"{event.names[-1]} kept", INT, span)
        self.has_room, self.is_there = lt(self._count, MOST_COUNTED), lt(ZERO, self._count)
        self.one_more: Block = (If(span, self.has_room, (Assign(span, self._count, add(self._count, ONE)),)),)

    def one_less(self, copies: list[Assign]) -> Block:
        """`copies` are of the fields that later steps read. The highest count stands for any that is higher."""
        span, count = self._span, self._count
        fewer = Assign(span, count, sub(count, ONE))
        maybe_fewer = Havoc(span, count, MOST_COUNTED.value - 1, MOST_COUNTED.value)
        return (If(span, self.has_room, (fewer,), (maybe_fewer,)), *self._payload(copies))

    def _payload(self, copies: list[Assign]) -> Iterator[Statement]:
        types, places = self._event.types, {each.value: each.target for each in copies}
        yield from (Havoc(self._span, place, types[field].low, types[field].high) for field, place in places.items())
        for field, value in kept_in_range(self._expressions, self._event, {}, places).items():
            if value is not places[field]:
                yield Assign(self._span, places[field], value)
