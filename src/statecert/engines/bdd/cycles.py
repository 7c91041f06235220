"""Fair cycles."""

from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from itertools import product

from statecert.engines.bdd.bits import Bdd
from statecert.engines.bdd.closure import backward
from statecert.engines.bdd.graph import Graph
from statecert.engines.bdd.moves import Factor, Move, next_bits
from statecert.engines.bdd.space import NEXT, NOW
from statecert.engines.bdd.squaring import NODES_PER_ROUND, cycling_by_squaring
from statecert.model.build import le
from statecert.model.expr import ZERO, Expr

_ROUNDS_BEFORE_RANKING, _ROUNDS_BEFORE_SQUARING = 4, 32
_LARGE = 1000  # nodes
_MOST_TRIMS = 4096  # in one round


def at_rest(graph: Graph, keeps_inputs: bool = False) -> Bdd:
    function, support = graph.resting
    kept = graph.state_bits | graph.space.inputs if keeps_inputs else graph.state_bits
    return function.exists(graph.space.cube(support - kept))


def fair_states(graph: Graph, within: Bdd) -> Bdd:
    """Those from which a fair run stays in the set for ever."""
    easy = at_rest(graph) & within
    if graph.fault_moves and graph.takes_shortcuts:  # they seldom help, and they slow the search
        easy = backward(graph.without_faults(), easy, within)
    easy = backward(graph, easy, within)
    return easy | cycling(graph, within & ~easy)


def cycling(graph: Graph, states: Bdd) -> Bdd:
    """The same, without first looking for places to rest."""
    states = _trimmed(graph, states)
    if graph.takes_shortcuts and graph.system.progress and states.node_count() > _LARGE:
        return backward(graph, _emerson_lei(graph, states & _run_out(graph, states)), states)
    return _emerson_lei(graph, states)


def _run_out(graph: Graph, states: Bdd) -> Bdd:
    """Time keeps passing on a fair run, so a timer that no step in the set starts must run out."""
    never_started = (term for term in graph.timers if not _changing(graph, states, term, goes_up=True).satisfiable())
    return graph.space.all_of(graph.space.encode(le(term, ZERO)) for term in never_started)


def _changing(graph: Graph, states: Bdd, term: Expr, goes_up: bool) -> Bdd:
    """Those with a step inside the set that takes the number up, or down."""
    space, bits = graph.space, graph.space.bits([term])
    way = space.arithmetic.less(*(space.offset(term, copy) for copy in ((NOW, NEXT) if goes_up else (NEXT, NOW))))
    steps = (each.where(Factor(way, bits | next_bits(bits))) for each in graph.relations if bits <= each.written)
    return space.any_of(each.move.preimage(states) for each in steps if each.is_possible) & states


def _emerson_lei(graph: Graph, states: Bdd) -> Bdd:
    """With fairness on steps."""
    rounds, patience, fairness = 0, _ROUNDS_BEFORE_SQUARING, graph.nearest_first(graph.fairness[::-1])
    removals = Counter[Expr]()
    while states.satisfiable():
        before = states
        states = _trimmed(graph, states)
        continuing = cache(partial(Move.preimage, states=states, keeps_inputs=True))
        for condition in fairness:
            if (narrower := _served(graph, condition, states, continuing)) != states:
                removals[condition] += 1
                for other, count in removals.most_common(1):  # one that has been of use twice will be again
                    narrower = _served(graph, other, narrower, continuing) if count > 1 else narrower
            if not (states := narrower).satisfiable():
                break
        fairness.reverse()  # what one condition removes often lets its neighbour remove more
        if states == before:
            break
        rounds += 1
        if rounds == _ROUNDS_BEFORE_RANKING and graph.takes_shortcuts:
            states = _ranked(graph, states)
        if rounds == patience and graph.takes_shortcuts:
            patience *= 4
            if (found := cycling_by_squaring(graph, states, 4 * rounds * NODES_PER_ROUND)) is not None:
                return found
    return states


def _ranked(graph: Graph, states: Bdd) -> Bdd:
    """Where a wide number can only go one way from now on, no cycle changes it, so it need not be counted out."""
    for term, goes_up in product(graph.wide_numbers, (True, False)):
        may_turn = backward(graph, _changing(graph, states, term, goes_up), states)
        if (one_way := states & ~may_turn).satisfiable():
            states = may_turn | backward(graph, _emerson_lei(graph.keeping(term), one_way), one_way)
    return states


def _trimmed(graph: Graph, states: Bdd) -> Bdd:
    """Without those that every run must leave."""
    for _ in range(_MOST_TRIMS):
        if not (leaving := graph.without_a_step(states, partial(Move.preimage, states=states))).satisfiable():
            break
        states &= ~leaving
    return states


def _served(graph: Graph, condition: Expr, states: Bdd, continuing: Callable[[Move], Bdd]) -> Bdd:
    """Those that lead to a step which meets the condition. `continuing` may still be that of a larger set."""
    always, moves = graph.steps_meeting(condition)
    serving = graph.states_of(always) & states
    serving &= ~graph.without_a_step(serving, lambda move: graph.states_of(always & continuing(move)))
    return backward(graph, graph.space.any_of((serving, *(move.preimage(states) & states for move in moves))), states)
