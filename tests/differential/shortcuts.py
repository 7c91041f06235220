"""Settings under which small models take the symbolic techniques that are meant for large ones."""

from contextlib import ExitStack, contextmanager
from math import inf
from unittest.mock import patch

from statecert.engines.bdd import closure, layers
from statecert.engines.bdd.strategies import Strategy
from statecert.verify.options import VerifyOptions

_has_no_shorter = layers._has_no_shorter


def _checked_bound(search, targets, way):
    """A way that is not known to be a shortest one is replaced by one, so that lengths can still be compared."""
    shortest = search.way_to(targets, inf, inf)
    if claim := _has_no_shorter(search, targets, way):
        assert len(way.layers) == len(shortest.layers), "a way is wrongly said to be a shortest one"
    return claim


_DETOURS = {
    "engines.bdd.layers._FOR_ONE_LAYER": -1,
    "engines.bdd.layers._BEFORE_ONE_SWEEP": -1,
    "engines.bdd.layers._has_no_shorter": _checked_bound,
    "engines.bdd.traps._WORK_BEFORE_SHARING": -inf,
}
SETTINGS = {
    "by_part": {
        "engines.bdd.strategies._STRATEGIES": (Strategy.BY_PART,),
        "engines.bdd.closure._SEARCHES": (closure._Saturation,),
    },
    "approximate": {
        **_DETOURS,
        "engines.bdd.strategies._STRATEGIES": (Strategy.APPROXIMATE,),
        "engines.bdd.strategies._FEWEST_MACHINES_TO_APPROXIMATE": 0,
        "engines.bdd.approximation._NODES_PER_BIT": 1,
    },
    "turns": {
        **_DETOURS,
        "engines.bdd.strategies._FIRST_TURN": 200,
        "engines.bdd.strategies._HEAD_START": 0,
        "engines.bdd.strategies._FEWEST_MACHINES_TO_APPROXIMATE": 0,
    },
    "abstraction": {"analysis.hiding._MOST_VALUES_KEPT": 0, "engines.abstraction.loop._WORK_FOR_A_SHORTER_PATH": inf},
    "listing": {"engines.abstraction.loop._WORK_FOR_A_SHORTER_PATH": inf},
}
_ABSTRACT = VerifyOptions("abstraction", checking_engine="abstraction", timeout=1.5, explains=False)
# These owe no conclusion. The first hides every number, and the second only those that it must.
OPTIONS = {"abstraction": _ABSTRACT, "listing": _ABSTRACT}


@contextmanager
def forced(name):
    with ExitStack() as patches:
        for setting, value in SETTINGS[name].items():
            patches.enter_context(patch(f"statecert.{setting}", value))
        yield
