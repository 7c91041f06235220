"""What it takes to split a graph of parts."""

from collections.abc import Sequence
from dataclasses import replace
from heapq import heappop, heappush

import networkx as nx
import numpy as np

from statecert.model.topology import Connection, NewLink, Topology

_DIGITS = 9
_NEGLIGIBLE = 1e-9


def analysed(graph: Topology) -> Topology:
    """With the measures of its parts and connections."""
    parts, connections = graph.parts, graph.connections
    neighbours: nx.Graph[str] = nx.Graph()
    neighbours.add_nodes_from(parts)
    neighbours.add_edges_from(pair for each in connections for pair in each.pairs())
    components = sorted((tuple(sorted(each)) for each in nx.connected_components(neighbours)), key=lambda e: -len(e))
    if len(parts) < 2:
        return replace(graph, components=tuple(components))
    cut_parts, bridges = sorted(nx.articulation_points(neighbours)), _bridges(connections)
    laplacian, is_split = _laplacian(parts, connections), len(components) > 1
    return replace(
        graph,
        components=tuple(components),
        cut_parts=tuple(cut_parts),
        bridges=bridges,
        vertex_connectivity=0 if is_split else 1 if cut_parts else _vertex_connectivity(neighbours),
        edge_connectivity=0 if is_split else 1 if bridges else _edge_connectivity(parts, connections),
        algebraic_connectivity=0.0 if is_split else _second_eigenvalue(laplacian),
        best_new_link=_best_new_link(parts, laplacian),
    )


def _bridges(connections: Sequence[Connection]) -> tuple[Connection, ...]:
    """Each connection is a node between its parts, so that parallel and n-ary ones need no rule of their own."""
    incidence: nx.Graph[int | str] = nx.Graph(
        [(number, part) for number, each in enumerate(connections) for part in each.parts]
    )
    found = (connections[each] for each in set(nx.articulation_points(incidence)) if isinstance(each, int))
    return tuple(sorted(found, key=lambda each: each.parts))


def _vertex_connectivity(neighbours: "nx.Graph[str]") -> int:
    """Of a graph with no cut part."""
    least = min(len(neighbours[each]) for each in neighbours)
    return least if least <= 2 or least == len(neighbours) - 1 else int(nx.node_connectivity(neighbours))


def _edge_connectivity(parts: Sequence[str], connections: Sequence[Connection]) -> int:
    """networkx has no cuts of hypergraphs. This is Stoer and Wagner's method as Klimmek and Wagner extend it to them:
    order the groups of parts by how tightly each hangs on those before it, cut off the last, and merge the last two."""
    touching: dict[str, set[int]] = {each: set() for each in parts}
    members = [set(each.parts) for each in connections]
    for number, own in enumerate(members):
        for part in own:
            touching[part].add(number)
    least = len(connections)
    while len(touching) > 1 and least > 2:  # there is no bridge
        tightness, reached, order = dict.fromkeys(touching, 0), set[int](), []
        pending = [(0, next(iter(touching)))]
        while pending:
            if (part := heappop(pending)[1]) in tightness:
                order.append((part, tightness.pop(part)))
                for other in (e for number in touching[part] - reached for e in members[number] if e in tightness):
                    tightness[other] += 1
                    heappush(pending, (-tightness[other], other))
                reached |= touching[part]
        (kept, _), (last, cut) = order[-2:]
        least = min(least, cut)
        for number in touching.pop(last):
            members[number] = members[number] - {last} | {kept}
            touching[kept].add(number)
    return least


def _laplacian(parts: Sequence[str], connections: Sequence[Connection]) -> np.ndarray:
    """networkx needs scipy for this, and for the eigenvalues."""
    position, adjacency = {each: number for number, each in enumerate(parts)}, np.zeros((len(parts), len(parts)))
    for one, other in (pair for each in connections for pair in each.pairs()):
        adjacency[position[one], position[other]] += 1
    adjacency += adjacency.T
    return np.asarray(np.diag(adjacency.sum(axis=0)) - adjacency)


def _second_eigenvalue(laplacian: np.ndarray) -> float:
    return round(float(np.linalg.eigvalsh(laplacian)[1]), _DIGITS)


def _best_new_link(parts: Sequence[str], laplacian: np.ndarray) -> NewLink | None:
    """A link between i and j adds bb' to L, with b = e_i - e_j. For t between the second and the third eigenvalue,
    that lifts the second above t just if 1 + b'(L - tI)⁻¹b < 0. So one bisection on t judges all pairs at once."""
    values, vectors = np.linalg.eigh(laplacian)
    low, high, best = values[1], min([values[1] + 2, *values[2:3]]), None
    while high - low > _NEGLIGIBLE:
        middle = (low + high) / 2
        inverse = (vectors / (values - middle)) @ vectors.T
        lifts = 1 + np.add.outer(inverse.diagonal(), inverse.diagonal()) - 2 * inverse < 0
        if lifts.any():
            low, best = middle, divmod(int(lifts.argmax()), len(parts))
        else:
            high = middle
    if best is None:
        return None
    link = np.zeros(len(parts))
    link[list(best)] = 1, -1
    one, other = sorted(parts[each] for each in best)
    return NewLink((one, other), _second_eigenvalue(laplacian + np.outer(link, link)))
