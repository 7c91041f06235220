"""The measures of a graph, against trying every loss and every new link."""

from itertools import combinations
from random import Random

import networkx as nx
import numpy as np
import pytest

from statecert.base.source import Source, Span
from statecert.model.connectivity import analysed
from statecert.model.topology import Connection, Topology

SPAN = Span(Source("m", ""), 0, 0)


def pieces(parts, links):
    graph = nx.empty_graph(parts)
    for link in links:
        nx.add_path(graph, [each for each in link if each in parts])
    return nx.number_connected_components(graph)


def second_eigenvalue(parts, links):
    rows = [[(each == a) - (each == b) for each in parts] for link in links for a, b in combinations(link, 2)]
    return np.linalg.eigvalsh(np.array(rows).T @ np.array(rows))[1]


@pytest.mark.parametrize("seed", range(60))
def test_a_random_graph(seed):
    random = Random(seed)
    parts = tuple("abcdef"[: random.randint(3, 6)])
    links = [tuple(sorted(random.sample(parts, random.choice((2, 2, 2, 3))))) for _ in range(random.randint(2, 10))]
    connections = (Connection("connection", str(n), SPAN, tuple(zip(each))) for n, each in enumerate(links))
    found, whole = analysed(Topology("s", parts, tuple(connections))), pieces(parts, links)
    assert list(found.cut_parts) == [each for each in parts if pieces({*parts} - {each}, links) > whole]
    bridges = [each for n, each in enumerate(links) if pieces(parts, links[:n] + links[n + 1 :]) > whole]
    assert [each.parts for each in found.bridges] == sorted(bridges)
    kept = (e for n in range(len(parts), 0, -1) for e in combinations(parts, n) if n == 1 or pieces(e, links) > 1)
    assert found.vertex_connectivity == len(parts) - len(next(kept))
    kept = (e for n in range(len(links), -1, -1) for e in combinations(links, n) if pieces(parts, e) > 1)
    assert found.edge_connectivity == len(links) - len(next(kept))
    assert found.algebraic_connectivity == pytest.approx(second_eigenvalue(parts, links), abs=1e-8)
    best = max(second_eigenvalue(parts, [*links, each]) for each in combinations(parts, 2))
    assert (found.best_new_link or found).algebraic_connectivity == pytest.approx(best, abs=1e-7)
    assert not found.best_new_link or best > found.algebraic_connectivity + 1e-7


@pytest.mark.parametrize("parts", [(), ("a",)])
def test_too_few_parts_to_split(parts):
    found = analysed(Topology("s", parts, ()))
    assert (found.vertex_connectivity, found.algebraic_connectivity, found.best_new_link) == (0, 0, None)
