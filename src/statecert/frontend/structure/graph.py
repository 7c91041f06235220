"""From the joints of a system to connections between the parts that are their true ends."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

import networkx as nx

from statecert.frontend.instance import anatomy
from statecert.frontend.instance.survey import Survey
from statecert.frontend.instance.tree import Instance
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration
from statecert.frontend.semantic.kinds import CONNECTORS, DATA, Kind, Modifier
from statecert.frontend.semantic.mentions import declarations_in, terms_of
from statecert.frontend.structure.joints import Joint
from statecert.model.topology import Connection

_WIRES = (Kind.CONNECTION, Kind.INTERFACE)  # each of these is a link of its own; the others may run over one
_Reached = tuple[Joint, list[list[Instance]]]  # with the features that each of its ends comes down to


class PartGraph:
    def __init__(self, survey: Survey, joints: Iterable[Joint]) -> None:
        self._survey, self._root = survey, survey.root
        owners = set(map(survey.owner, survey.machines))
        things = (each for each in survey.parts if each.kind is Kind.PART or each in owners)
        self._parts = dict.fromkeys(e for e in things if not any(one.kind in CONNECTORS for one in e.lineage()))
        self._parts[self._root] = None
        self._wholes = {self._owner(each.parent) for each in self._parts if each.parent and each is not self._root}
        self._handed_on: dict[Instance | None, list[tuple[Instance, Instance, Joint]]] = defaultdict(list)
        self._named_by = cache(self._named_by_machines)
        self.notes: list[str] = []
        across = [each for each in map(self._inside, joints) if each and not self._is_delegation(each)]
        reached = [(each, [self._inward(end) for end in each.ends]) for each in across]
        links = list(self._distinct([*reached, *self._within_wholes()]))
        ends = {self._owner(each) for _, sides in links for side in sides for each in side}
        nodes = [e for e in self._parts if e in ends or (e not in self._wholes and e is not self._root)]
        self._folded = self._islands(nodes, links)
        self.parts = tuple(self._name(each) for each in nodes if each not in self._folded)
        named = (Connection(str(each.kind), each.name, each.span, self._names(sides)) for each, sides in links)
        self.connections = tuple(each for each in named if len(each.parts) > 1)

    def _owner(self, feature: Instance) -> Instance | None:
        """None for what is outside the system, as is a part that a reference leaves open."""
        for each in feature.lineage():
            if each in self._parts:
                return each
            if each.kind is Kind.PART and not each.modifiers.isdisjoint(anatomy.REFERRING):
                break
        return None

    def _name(self, part: Instance) -> str:
        return part.path.removeprefix(f"{self._root.path}.")

    def _names(self, sides: list[list[Instance]]) -> tuple[tuple[str, ...], ...]:
        owners = (filter(None, map(self._owner, side)) for side in sides)
        return tuple(tuple(dict.fromkeys(self._name(self._folded.get(e, e)) for e in side)) for side in owners)

    def _inside(self, joint: Joint) -> Joint | None:
        ends = tuple(each for each in joint.ends if self._owner(each))
        if ends and len(ends) < len(joint.ends):
            self.notes.append(f"'{joint.span.one_line}' leads out of the system, and that end is no part of the graph")
        return joint._replace(ends=ends) if len(set(map(self._owner, ends))) > 1 else None

    def _is_delegation(self, joint: Joint) -> bool:
        """It joins a feature of a whole to something inside that. Such a joint is noted, and is no link."""
        for outer, inner in (joint.ends, joint.ends[::-1]) if len(joint.ends) == 2 and joint.kind in CONNECTORS else ():
            whole = self._owner(outer)
            if whole and outer is not whole and outer.kind in DATA and inner.is_in(whole) and not outer.action:
                self._handed_on[whole].append((outer, inner, joint))
                return True
        return False

    def _named_by_machines(self, whole: Instance) -> set[Declaration]:
        own = (each for each in self._survey.machines_in(whole) if self._survey.owner(each) is whole)
        written = (e for machine in own for one in machine.feature.classifiers for e in one.descendants())
        names = terms.names_in(*(e for one in written if one.kind not in CONNECTORS for e in terms_of(one)))
        return {each for name in names for each in declarations_in(name)}

    def _is_used(self, feature: Instance, whole: Instance | None) -> bool:
        """By a machine of the whole itself."""
        return bool(whole) and not self._named_by(whole).isdisjoint((feature.port or feature).feature.declarations)

    def _inward(self, end: Instance) -> list[Instance]:
        whole = self._owner(end)
        inner = [
            inner
            for outer, inner, _ in self._handed_on.get(whole, ())
            if end is not whole and (outer.is_in(end) or end.is_in(outer))
        ]
        return [end] * (not inner or self._is_used(end, whole)) + [e for one in inner for e in self._inward(one)]

    def _within_wholes(self) -> Iterator[_Reached]:
        """A whole's own machine may use such a feature, and one inner part may set a value that others read."""
        for whole, handed_on in self._handed_on.items():
            sources = defaultdict[Instance, list[Instance]](list)
            for outer, inner, _ in handed_on:
                sources[outer] += [inner] * (inner.facing is Modifier.OUT and not outer.port)
            for outer, inner, joint in handed_on:
                if self._is_used(outer, whole):
                    yield joint, [[outer], self._inward(inner)]
                for source in sources[outer] if inner.facing is not Modifier.OUT else ():
                    yield joint, [self._inward(source), self._inward(inner)]

    def _distinct(self, reached: list[_Reached]) -> Iterator[_Reached]:
        """A flow, a binding or a send counts only where it could not be running over another link."""

        def rank(each: _Reached) -> int:
            return 0 if each[0].kind in _WIRES else 1 if all(e.port for side in each[1] for e in side) else 2

        joined: set[tuple[Instance | None, Instance | None]] = set()  # pairs of parts, and pairs of ports
        for each in sorted(reached, key=rank):
            sides = list(enumerate(each[1]))
            pairs = [(a, b) for n, near in sides for m, far in sides if n != m for a in near for b in far]
            pairs = [(a, b) for a, b in pairs if self._owner(a) is not self._owner(b)]
            parts = {(self._owner(a), self._owner(b)) for a, b in pairs}
            ports = {(_outermost_port(a), _outermost_port(b)) for a, b in pairs}
            if pairs and not (rank(each) and joined.issuperset(ports if rank(each) == 1 else parts)):
                joined |= parts | ports
                yield each

    def _islands(self, nodes: list[Instance], links: list[_Reached]) -> dict[Instance, Instance]:
        """Where a whole is itself connected, the parts in it that nothing joins to the rest count as that whole."""
        graph: nx.Graph[Instance] = nx.empty_graph(nodes)
        for _, sides in links:
            nx.add_path(graph, filter(None, (self._owner(each) for side in sides for each in side)))
        found: dict[Instance, Instance] = {}
        for island in nx.connected_components(graph):
            above = list(min(island, key=lambda each: each.depth).lineage())[1:]
            wholes = (e for e in above if e in graph and e is not self._root and all(one.is_in(e) for one in island))
            if whole := next(wholes, None):
                found |= dict.fromkeys(island, whole)
        for part, whole in found.items():
            while whole in found:
                found[part] = whole = found[whole]
        inner = defaultdict(list)
        for part in (each for each in nodes if each in found):
            inner[found[part]].append(self._name(part))
        self.notes += (f"{self._name(whole)} stands for {', '.join(names)} too" for whole, names in inner.items())
        return found


def _outermost_port(feature: Instance) -> Instance:
    return [feature, *(each for each in feature.lineage_in_holder() if each.kind is Kind.PORT)][-1]
