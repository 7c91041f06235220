"""The successions in one body as a graph of steps and control nodes, and which of those can be active together."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import combinations
from typing import NamedTuple

from statecert.base.source import Span
from statecert.frontend.instance import anatomy
from statecert.frontend.instance.ledger import Use
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.values import Written
from statecert.frontend.instance.world import ends_of
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.kinds import CASES, CONTROL_NODES, INLINE, Kind, Modifier

_OTHER_OCCURRENCES = CASES | {Kind.OCCURRENCE, Kind.MESSAGE, Kind.STATE, Kind.CALC}


class Succession(NamedTuple):
    source: Instance | None  # none for `start`
    target: Instance | None  # none for `done`
    span: Span
    guard: Written | None = None
    is_else: bool = False


@dataclass(eq=False, repr=False)
class Arc:
    source: Node
    target: Node | None
    span: Span
    guard: Written | None = None
    is_else: bool = False


@dataclass(eq=False, repr=False)
class Node:
    """A decision takes one of its arcs, and every other node all. A join waits for all that come in, others for any."""

    kind: Kind  # that of a control node, or ACTION
    span: Span
    instance: Instance | None = None  # none for one that the text only implies
    arcs: list[Arc] = field(default_factory=list)
    incoming: list[Arc] = field(default_factory=list)

    def lead(self, target: Node | None, span: Span, guard: Written | None = None, is_else: bool = False) -> None:
        self.arcs.append(arc := Arc(self, target, span, guard, is_else))
        if target:
            target.incoming.append(arc)


def nodes_in(owner: Instance) -> list[Instance]:
    steps = {each for each in anatomy.steps_of(owner.feature) if each.modifiers.isdisjoint(INLINE)}
    return [owner.of(each) for each in owner.feature.usages if each in steps or each.kind in CONTROL_NODES]


def successions_in(owner: Instance, nodes: Collection[Instance], is_whole: bool = True) -> Iterator[Succession]:
    """Unless the nodes are the whole body, as they are not in a part, a succession with another end is passed over."""
    world, members = owner.world, set(nodes)

    def end(term: terms.Term, scope: Scope) -> Instance | None:
        found = next(iter(world.locate(term, scope)), None)
        if found in members or (isinstance(term, terms.Named) and term.name in ("start", "done")):
            return found if found in members else None
        if not is_whole:
            return owner
        if found:
            hint = "write 'then perform'"
            raise UnreadError("a succession to something that is no step of this body", term.span, hint)
        raise world.unknown(term, scope, "a step of this action")

    for body in reversed(owner.feature.classifiers):
        previous: Instance | None = None if is_whole else owner  # SysML 7.17.4: the nearest node or `first` before it
        for member in body.members:
            if (feature := owner.feature.by_declaration.get(member)) is None or member.is_definition:
                continue
            inner = owner.of(feature)
            if inner in members:
                if Modifier.THEN in member.modifiers and previous is not owner:
                    yield Succession(previous, inner, member.extent)
                previous = inner
            elif isinstance(detail := member.detail, terms.Transition) and feature.detailed is member:
                scope = inner.scope(member)
                source = end(detail.source, scope) if detail.source else previous
                source = None if is_whole and source is owner else source
                target = end(detail.target, scope) if detail.target else owner
                previous = previous if detail.target else source
                is_own = owner not in (source, target) and bool(source or target)
                if is_whole or is_own:
                    world.ledger.take(inner, Use.TRANSITION)
                    if detail.trigger or detail.effect:
                        hint = "write the accept or the effect as a step of its own"
                        raise UnreadError("a succession with a trigger or an effect", member.extent, hint)
                if is_own or (is_whole and detail.target and (detail.guard or detail.is_else)):
                    guard = (detail.guard, scope) if detail.guard else None
                    yield Succession(source, target, member.extent, guard, detail.is_else)
            elif inner.kind is Kind.FLOW and Modifier.SUCCESSION in inner.modifiers:
                located = (each for written in ends_of(inner) for each in world.locate(*written))
                ends = [each for one in located for each in one.lineage() if each in members]
                yield from [Succession(ends[0], ends[1], member.extent)] if len(ends) == 2 else ()
            elif not is_whole and (member.kind is Kind.STATE or member.kind is Kind.ACTION):
                previous = owner
            elif member.kind in _OTHER_OCCURRENCES and not member.direction and Modifier.THEN not in member.modifiers:
                previous = owner  # a `then` follows this, and so the last step only if this does


class Flow:
    def __init__(self, span: Span, members: Sequence[Instance], successions: Sequence[Succession]) -> None:
        self.start, self._span = Node(Kind.FORK, span), span
        own = {e: Node(e.kind if e.kind in CONTROL_NODES else Kind.ACTION, e.span, e) for e in members}
        self.nodes = [self.start, *own.values()]  # in the end, each after those that lead to it but by a loop
        self._connect(own, successions)
        self.is_plain = all(each.kind is Kind.ACTION for each in self.nodes[1:])  # a partial order of steps, no more
        self.loops: list[Arc] = self._back_arcs()
        self.is_plain &= not self.loops
        self._sort()

    def _connect(self, own: dict[Instance, Node], successions: Sequence[Succession]) -> None:
        guarded: dict[Node, Node] = {}
        for each in dict.fromkeys(successions):
            source, target = own[each.source] if each.source else self.start, own[each.target] if each.target else None
            if source.kind is not Kind.DECIDE and (each.guard or each.is_else):
                if source not in guarded:  # the guards after one node are read together
                    guarded[source] = Node(Kind.DECIDE, each.span)
                    source.lead(guarded[source], each.span)
                source = guarded[source]
            if source.kind is Kind.DECIDE or (target and all(arc.target is not target for arc in source.arcs)):
                source.lead(target, each.span, each.guard, each.is_else)
        self.nodes += guarded.values()
        for node in own.values():
            if not node.incoming:
                self.start.lead(node, node.span)

    def _back_arcs(self) -> list[Arc]:
        found, seen, path = [], {self.start}, {self.start: iter(self.start.arcs)}
        while path:
            if (arc := next(path[next(reversed(path))], None)) is None:
                path.popitem()
            elif arc.target in path:
                found.append(arc)
            elif arc.target and arc.target not in seen:
                seen.add(arc.target)
                path[arc.target] = iter(arc.target.arcs)
        for lost in (each for each in self.nodes if each not in seen):
            raise UnreadError("a cycle of successions with no way in", lost.span, "begin it with 'first start'")
        return found

    def forward(self, node: Node) -> list[Arc]:
        """Those that come into it, but not round a loop."""
        return [each for each in node.incoming if each not in self.loops]

    def _sort(self) -> None:
        """As the text has them, as far as the successions allow."""
        position = {node: number for number, node in enumerate(self.nodes)}
        waiting, ready, done = {node: len(self.forward(node)) for node in self.nodes}, [0], []
        while ready:
            done.append(node := self.nodes[heappop(ready)])
            for target in (each.target for each in node.arcs if each.target and each not in self.loops):
                waiting[target] -= 1
                if not waiting[target]:
                    heappush(ready, position[target])
        self.nodes = done

    def predecessors(self) -> dict[Node, frozenset[Node]]:
        found: dict[Node, frozenset[Node]] = {}
        for node in self.nodes:
            direct = [each.source for each in self.forward(node)]
            found[node] = frozenset(direct).union(*map(found.__getitem__, direct))
        return found

    def threads(self) -> dict[Node, int]:
        """A number for each node; two with one number are never active together. It makes the implied joins."""
        if all(len(each.arcs) < 2 or each.kind is Kind.DECIDE for each in self.nodes):
            has_join = any(each.kind is Kind.JOIN and len(each.incoming) > 1 for each in self.nodes)
            return {each: int(has_join and each is self.start) for each in self.nodes}
        for node in [each for each in self.nodes if len(self.forward(each)) > 1]:
            if node.kind is not Kind.JOIN and node.kind is not Kind.MERGE:
                self._join_before(node)
        beside, members, found = self._concurrency(()), list[set[object]](), {self.start: -1}
        for node in self.nodes[1:]:
            if any(each in beside[each] for each in (node, *node.incoming)):
                hint = "end branches that run side by side with a join"
                raise UnreadError("a node that can be started again while it is active", node.span, hint)
            wishes = (*(found.get(each.source, -1) for each in node.incoming), *range(len(members)))
            found[node] = next((n for n in wishes if n >= 0 and members[n].isdisjoint(beside[node])), len(members))
            members += [set()] if found[node] == len(members) else []
            members[found[node]].add(node)
        return found

    def _join_before(self, node: Node) -> None:
        """Successions from branches that run side by side all come first. Those of a decision's branches merge."""
        beside, arcs = self._concurrency(self.loops), self.forward(node)
        together = {other in beside[one] for one, other in combinations(arcs, 2)}
        if len(together) > 1:
            raise UnreadError("a node that both joins and merges", node.span, "put a 'join' and a 'merge' before it")
        if together.pop():
            self.nodes.insert(self.nodes.index(node), join := Node(Kind.JOIN, node.span, None, [], arcs))
            node.incoming = [each for each in node.incoming if each not in arcs]
            join.lead(node, node.span)
            for arc in arcs:
                arc.target = join

    def _concurrency(self, left_out: Collection[Arc]) -> dict[object, set[object]]:
        """Of nodes and arcs as the places of a Petri net, by Kovalyov and Esparza's fixpoint. It ignores guards."""
        moves: list[tuple[Sequence[object], Sequence[object]]] = []
        for node in self.nodes:
            arcs = [each for each in node.arcs if each not in left_out]
            moves += [(node.incoming, [node])] if node.kind is Kind.JOIN else [([e], [node]) for e in node.incoming]
            moves += [([node], [each]) for each in arcs] if node.kind is Kind.DECIDE else [([node], arcs)]
        beside: dict[object, set[object]] = {each: set() for node in self.nodes for each in (node, *node.arcs)}
        has_grown = True
        while has_grown:
            has_grown = False
            for taken, given in moves:
                staying = set.intersection(*map(beside.__getitem__, taken))
                for place in given:
                    for other in (staying | ({*given} - {place})) - beside[place]:
                        beside[place].add(other)
                        beside[other].add(place)
                        has_grown = True
        return beside


def flow_of(action: Instance, is_ordered: bool) -> Flow:
    """If it is ordered, and has no control nodes, its steps follow one another."""
    nodes, span = nodes_in(action), action.feature.own.extent
    flow = Flow(span, nodes, list(successions_in(action, nodes)))
    if not (is_ordered and flow.is_plain and len(nodes) > 1):
        return flow
    steps = [each.instance for each in flow.nodes]
    return Flow(span, nodes, [Succession(steps[n - 1], steps[n], span) for n in range(1, len(steps))])
