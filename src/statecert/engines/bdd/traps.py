"""The states that can come to others. Each machine's check for being stuck asks that, and so does each `EF`."""

from typing import NamedTuple

from statecert.engines.bdd.bits import Bdd
from statecert.engines.bdd.closure import backward
from statecert.engines.bdd.exploration import Exploration
from statecert.engines.bdd.graph import Graph
from statecert.engines.bdd.moves import Move

_WORK_BEFORE_SHARING = 20_000  # nodes
_SWEEPS_TO_A_HOME = 3


class _Home(NamedTuple):
    """One state. All that lead to it lead to all that it leads to."""

    leading: Bdd
    onward: Exploration


class Traps:
    """Keeps what one question finds out for the next."""

    def __init__(self, graph: Graph, exploration: Exploration) -> None:
        self._graph, self._exploration, self._enclosure = graph, exploration, exploration.enclosure()
        self._homes: list[_Home] = []
        self._rescuers: list[Move] = []
        self._credit = -_WORK_BEFORE_SHARING  # the work of single searches, less that of the homes

    def among(self, states: Bdd, escaping: Bdd) -> Bdd:
        """Those of the states that lie in the enclosure, and lead to none that is escaping."""
        graph, clock = self._graph, self._graph.clock
        escaping &= self._enclosure
        suspects = states & self._enclosure & ~escaping
        if graph.takes_shortcuts and suspects.satisfiable() and escaping.satisfiable():
            escaping |= self._by_way_of_homes(suspects, escaping)
            suspects &= ~escaping
        started = clock.work
        if graph.takes_shortcuts:
            suspects = self._without_the_nearest(suspects, escaping)
        started = clock.work if self._homes else started
        if suspects.satisfiable():
            suspects &= ~backward(graph, escaping, self._enclosure)
        self._credit += clock.work - started
        return suspects

    def _by_way_of_homes(self, suspects: Bdd, escaping: Bdd) -> Bdd:
        """A new home is sought only while homes have cost less than the searches that they could not spare."""
        space = self._graph.space
        safe = space.any_of(home.leading for home in self._homes if home.onward.meets(escaping))
        if self._credit >= 0 and (suspects & ~safe).satisfiable() and (home := self._new_home(escaping)):
            return safe | home.leading if home.onward.meets(escaping) else safe
        return safe

    def _new_home(self, escaping: Bdd) -> _Home | None:
        """First the start. Where that is left for good, as after booting, a state that lies further on."""
        graph, space, started = self._graph, self._graph.space, self._graph.clock.work
        if not self._homes and graph.starts_in_one_state:
            state, onward = graph.initial, self._exploration
        else:
            homeless = escaping & self._exploration.found & ~space.any_of(home.leading for home in self._homes)
            if not homeless.satisfiable():
                return None
            state = self._wandered(space.point(space.pick(homeless), graph.state_bits))
            onward = self._exploration.starting_in(state)
        self._homes.append(_Home(backward(graph, state, self._enclosure), onward))
        onward.meets(escaping)
        self._credit -= (graph.clock.work - started) * len(self._homes) + _WORK_BEFORE_SHARING
        return self._homes[-1]

    def _wandered(self, state: Bdd) -> Bdd:
        """After a few steps of every machine, which leave behind what happens only once."""
        graph, space, seen = self._graph, self._graph.space, state
        for move in graph.local_moves * _SWEEPS_TO_A_HOME * (len(self._homes) or 1):
            graph.clock.check()
            if (onward := move.image(state) & ~seen).satisfiable():
                state = space.point(space.pick(onward), graph.state_bits)
                seen |= state
        return state

    def _without_the_nearest(self, suspects: Bdd, escaping: Bdd) -> Bdd:
        """One step of the move that served last time often clears them all, as when many parts wait for one."""
        for move in dict.fromkeys((*self._rescuers, *self._graph.local_moves)):
            if not suspects.satisfiable():
                break
            self._graph.clock.check()
            if (fewer := suspects & ~move.preimage(escaping)) != suspects:
                suspects, self._rescuers = fewer, [move, *self._rescuers[:1]]
        return suspects
