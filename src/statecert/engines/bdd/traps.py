"""Reachable states from which some steps can never be taken again. One such question is asked for each machine."""

from functools import cached_property

from statecert.engines.bdd.bits import Bdd
from statecert.engines.bdd.closure import backward
from statecert.engines.bdd.graph import Graph
from statecert.engines.bdd.moves import Move

_FEW_MACHINES = 8


class Traps:
    """Keeps what one question finds out for the next."""

    def __init__(self, graph: Graph, reachable: Bdd) -> None:
        self._graph, self._reachable, self._sought = graph, reachable, 0
        self._has_many_machines = len({each.stimulus.machines for each in graph.system.commands}) > _FEW_MACHINES
        self._rescuers: list[Move] = []

    def among(self, states: Bdd, escaping: Bdd) -> Bdd:
        """Those of the states that are reachable, and lead to none that is escaping."""
        graph, escaping = self._graph, escaping & self._reachable
        self._sought += 1
        if graph.takes_shortcuts and self._sought > 2 and self._has_many_machines and escaping.satisfiable():
            escaping |= self._returning
        suspects = states & self._reachable & ~escaping
        if graph.takes_shortcuts and self._sought > 1:
            suspects = self._without_the_nearest(suspects, escaping)
        return suspects & ~backward(graph, escaping, self._reachable) if suspects.satisfiable() else suspects

    @cached_property
    def _returning(self) -> Bdd:
        """The states from which the start, and so every reachable step, can be reached again."""
        graph = self._graph
        return backward(graph, graph.initial, self._reachable) if graph.starts_in_one_state else graph.space.false

    def _without_the_nearest(self, suspects: Bdd, escaping: Bdd) -> Bdd:
        """One step of the move that served last time often clears them all, as when many parts wait for one."""
        for move in dict.fromkeys((*self._rescuers, *self._graph.local_moves)):
            if not suspects.satisfiable():
                break
            if (fewer := suspects & ~move.preimage(escaping)) != suspects:
                suspects, self._rescuers = fewer, [move, *self._rescuers[:1]]
        return suspects
