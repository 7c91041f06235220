"""The exact probability that all the faults of at least one cut set occur, for independent faults."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import and_

from oxidd.bcdd import BCDDFunction

from statecert.engines.bdd.manager import shared_manager
from statecert.verify.results import Importance

_MOST_NODES = 500_000


def quantified(
    sets: Sequence[Sequence[str]], probabilities: Mapping[str, float]
) -> tuple[float, tuple[Importance, ...]] | None:
    """With the importance of each fault, the most critical first. None if the diagram grows too large."""
    names, manager = list(probabilities), shared_manager()
    manager.reserve(len(names))
    variables = {name: manager.table.var(number) for number, name in enumerate(names)}
    top = manager.table.false()
    for number, each in enumerate(sets):
        top |= reduce(and_, map(variables.__getitem__, each), manager.table.true())
        if number % 16 == 0 and top.node_count() > _MOST_NODES:
            return None
    nodes = _from_the_top(top)
    chance = {manager.table.true(): 1.0, manager.table.false(): 0.0}
    for node, (number, high, low) in reversed(nodes.items()):
        chance[node] = (p := probabilities[names[number]]) * chance[high] + (1 - p) * chance[low]
    reached, slopes = defaultdict(float, {top: 1.0}), dict.fromkeys(names, 0.0)
    for node, (number, high, low) in nodes.items():
        slopes[names[number]] += reached[node] * (chance[high] - chance[low])
        reached[high] += reached[node] * (p := probabilities[names[number]])
        reached[low] += reached[node] * (1 - p)
    found = (
        Importance(name, each, chance[top] and each * probabilities[name] / chance[top])
        for name, each in slopes.items()
    )
    return chance[top], tuple(sorted(found, key=lambda each: -round(each.criticality, 12)))


def _from_the_top(top: BCDDFunction) -> dict[BCDDFunction, tuple[int, BCDDFunction, BCDDFunction]]:
    """Each inner node with its variable and its two children, and before them."""
    found, pending = {}, [top]
    while pending:
        node = pending.pop()
        if node not in found and (children := node.cofactors()):
            found[node] = (node.node_var() or 0, *children)
            pending += children
    return dict(sorted(found.items(), key=lambda each: each[1][0]))
