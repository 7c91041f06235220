"""The questions of an engine, as tasks on the explorations of one system."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from weakref import ref

from statecert.analysis.finite import Finite
from statecert.analysis.prospects import Prospects
from statecert.engines.base import LONGEST_PATH, Answer, Goal, Moment
from statecert.engines.explicit.ctl import Ctl
from statecert.engines.explicit.encoding import UnfitError
from statecert.engines.explicit.exploration import Exploration, Found, Limits, ZoneExploration
from statecert.engines.explicit.graph import Fair, Graph, first_entry
from statecert.engines.explicit.kernels.flooding import Flood
from statecert.engines.explicit.kernels.terms import Term
from statecert.engines.explicit.livelocks import Spin, Spins
from statecert.engines.explicit.sets import EVERYTHING, having, inside, meet, outside, where
from statecert.engines.explicit.space import Space, Task
from statecert.engines.explicit.walks import TooLongError, Walk
from statecert.engines.formulas import with_conditions
from statecert.lower.monitor import Monitor, recorder_of, rewritten
from statecert.lower.transition_system import Decision, Path
from statecert.model.build import all_of, and_, substitute
from statecert.model.expr import FALSE, TRUE, Expr, Value, atoms_of

NAME = "explicit"
_FIRST_LOOK_FOR_A_CYCLE, _GROWTH_BETWEEN_LOOKS = 50_000, 4  # in states
_GAIN_WITH_ZONES = 1.7  # of the reduction; a guess, as their searches do not go by depth
_MOST_SPINS_TRIED, _MOST_PRUNED = 64, 2


class Explored:
    """What is known of one system, whatever its fairness. Several engines may share it."""

    def __init__(self, space: Space, is_for_the_checks: bool = True) -> None:
        """The built-in checks need all states, so nothing is gained by a search that leaves some out."""
        self.space, self._most_pruned = space, 0 if is_for_the_checks else _MOST_PRUNED
        self.explorations: dict[object, Exploration] = {}  # the one without reduction is under None
        self.is_reducing = False  # a search with reduction is at the question
        self._limits: dict[object, Limits] = defaultdict(dict)
        self.prospects, self._pruned = Prospects(space.system), set[Expr]()

    def exploration(self, key: object, make: Callable[[Space, Limits], Exploration], aim: Expr) -> Exploration:
        """It may leave out the states that cannot lead to the aim. Few do, as other questions cannot share them."""
        if self._most_pruned and key not in self.explorations and (within := self.prospects.of(aim)) is not TRUE:
            self._pruned.add(within)
            if len(self._pruned) <= self._most_pruned:
                return make(self.space.pruned(within), {})
        if key not in self.explorations:
            self.explorations[key] = make(self.space, self._limits[key])
        return self.explorations[key]

    @property
    def is_complete(self) -> bool:
        return None in self.explorations and self.explorations[None].exact.is_complete

    @property
    def is_enclosed(self) -> bool:
        return any(each.is_enclosed for each in self.explorations.values())

    @property
    def gain(self) -> float | None:
        """By what factor partial-order reduction has cut the states, as far as both searches have got."""
        if self.space.encoding.has_zones:
            return _GAIN_WITH_ZONES
        floods = {key is None: each.listing for key, each in self.explorations.items()}
        whole, reduced = floods.get(True), floods.get(False)
        if not (isinstance(whole, Flood) and isinstance(reduced, Flood) and whole.layers.size and reduced.layers.size):
            return None
        depth = min(whole.layers.size, reduced.layers.size) - 1
        return whole.layers[depth] / reduced.layers[depth]

    def keep_only(self, *keys: object) -> None:
        self.explorations = {key: each for key, each in self.explorations.items() if key in keys}

    def drop_what_is_broken(self) -> None:
        self.keep_only(*(key for key, each in self.explorations.items() if not each.is_broken))


class Questions:
    def __init__(self, finite: Finite, explored: Explored) -> None:
        self._finite, self._explored, self._space = finite, explored, explored.space
        self._fairness = [*finite.system.progress, *finite.system.fairness]
        self._fair: Fair | None = None
        self._current: Callable[[], Exploration | None] = lambda: None
        self.wants_paths = True
        self.so_far: Answer | None = None  # the answer, if the rest of the work cannot be done

    @property
    def branching(self) -> float:
        """Of the exploration that was last worked on."""
        current = self._current()
        return current.branching if current else 1

    @property
    def counts_laps(self) -> bool:
        """Whether that exploration may have to follow each restart of a timer. Only the growing of a hull need not."""
        current = self._current()
        return not isinstance(current, ZoneExploration) or current.is_enclosed

    def _working_on(self, exploration: Exploration) -> Exploration:
        self._current = ref(exploration)
        return exploration

    @staticmethod
    def _new(space: Space, limits: Limits) -> Exploration:
        return (ZoneExploration if space.encoding.has_zones else Exploration)(space, limits)

    def _whole(self, aim: Expr = TRUE) -> Task[Exploration]:
        yield from self._space.prepare()
        return self._working_on(self._explored.exploration(None, self._new, aim))

    def _watched_space(self, monitors: Sequence[Monitor], space: Space) -> Space:
        return Space(space.system, space.encoding.has_zones, space, rewritten(monitors, self._finite.rewrite))

    def _hopeful(self, space: Space, goal: Goal | None) -> Space:
        """Without the states from which its monitors cannot meet the goal, or with no goal cannot have a fair run."""
        bound = (each for each in space.monitors if goal is None or goal.condition is each.settled)
        return space.pruned(all_of(self._explored.prospects.of_monitor(each, goal is not None) for each in bound))

    def _watched(self, monitors: Sequence[Monitor], goal: Goal | None = None) -> Task[Exploration]:
        if not monitors:
            return (yield from self._whole())
        space = self._watched_space(monitors, self._space)
        yield from space.prepare()
        known = self._explored.explorations[None].listing if self._explored.is_complete else None
        if isinstance(known, Flood) and space.monitors_read_only_the_state:
            return self._working_on(Exploration(space, {}, unwatched=known))
        return self._working_on(self._new(self._hopeful(space, goal), {}))

    def _showing(self, goal: Goal, monitors: Sequence[Monitor], may_prune: bool = False) -> Task[Exploration]:
        """An exploration that has the goal if it is reachable."""
        return self._watched(monitors, goal) if monitors else self._whole(goal.condition if may_prune else TRUE)

    def _shown(self, walk: Walk, build: Task[bool | None]) -> Task[Answer]:
        """Something is known to exist, even if its path cannot be had."""
        self.so_far = Answer(True, NAME)
        try:
            if not self.wants_paths or (yield from build) is False:
                return Answer(True, NAME)
        except TooLongError:
            return Answer(True, NAME, reason=f"it has more than {LONGEST_PATH:,} steps")
        return Answer(True, NAME, walk.path().mapped(self._finite.lift))

    def _path_to(
        self, exploration: Exploration, term: Term, extend: Callable[[Walk], Task[None] | None] = lambda _: None
    ) -> Task[Answer]:
        found, walk = (yield from exploration.find(term, needs_entry=False)), Walk(exploration.space)

        def build(found: Found | None) -> Task[None]:
            found = found if found and found.entry is not None else (yield from exploration.find(term))
            assert found and found.entry is not None
            yield from walk.arrive(exploration.listing, found.entry, term)
            yield from extend(walk) or ()

        return (yield from self._shown(walk, build(found))) if found else Answer(False, NAME)

    def _rewritten(self, goal: Goal) -> Goal:
        return Goal(self._finite.rewrite(goal.condition), goal.moment)

    def _at_start(self, goal: Goal) -> dict[Expr, Value] | None:
        space, start = self._space, self._space.system.start
        meets = start.meets(goal.condition) if goal.moment is Moment.START_OR_STEP else FALSE
        if meets is FALSE:
            return None
        return Walk(space).start_where(and_(meets, all_of(space.ranges)))

    @staticmethod
    def _meeting(space: Space, goal: Goal) -> Term:
        is_on_steps = goal.moment is not Moment.CONFIGURATION
        return having(space.meeting(goal.condition)) if is_on_steps else where(space, goal.condition)

    def _is_reachable(self, goal: Goal) -> Task[bool]:
        if self._at_start(goal) is not None:
            return True
        exploration = yield from self._showing(goal, ())
        is_fact = goal.moment is not Moment.CONFIGURATION and goal.condition in self._space.facts
        if is_fact and (known := (yield from exploration.has_fact(goal.condition))) is not None:
            return known
        return (yield from exploration.find(self._meeting(self._space, goal), needs_entry=False)) is not None

    def survey(self, goal: Goal) -> Task[Answer]:
        return Answer((yield from self._is_reachable(self._rewritten(goal))), NAME)

    def reach(self, goal: Goal, watching: Sequence[Monitor]) -> Task[Answer]:
        goal = self._rewritten(goal)
        if (values := self._at_start(goal)) is not None:
            return Answer(True, NAME, Path(Decision(None, values), (), values).mapped(self._finite.lift))
        return (yield from self._reach((yield from self._showing(goal, watching, may_prune=True)), goal))

    def _reach(self, exploration: Exploration, goal: Goal) -> Task[Answer]:
        def extend(walk: Walk) -> None:
            if goal.moment is not Moment.CONFIGURATION:
                walk.end_with(goal.condition)

        return self._path_to(exploration, self._meeting(exploration.space, goal), extend)

    def fair_run(self, watching: Sequence[Monitor]) -> Task[Answer]:
        return (yield from self._fair_run((yield from self._watched(watching))))

    def _fair_run(self, exploration: Exploration) -> Task[Answer]:
        space, listing, size = exploration.space, exploration.listing, _FIRST_LOOK_FOR_A_CYCLE
        fairness = [*(each for monitor in space.monitors for each in monitor.fairness), *self._fairness]
        lasting = where(space, all_of(each.lasting for each in space.monitors))
        while True:
            # A cycle among the states that are expanded so far is one of the system.
            while isinstance(listing, Flood) and listing.cursor < size and not exploration.exact.is_complete:
                exploration.exact.advance()
                yield
            is_partial = isinstance(listing, Flood) and not exploration.exact.is_complete
            graph = (
                Graph(space, listing) if isinstance(listing, Flood) and is_partial else (yield from exploration.graph())
            )
            fair = yield from graph.fair(fairness, lasting)
            if lasting is not EVERYTHING and (yield from graph.first(inside(fair.states))) is not None:
                fair = Fair((yield from graph.reaching(inside(fair.states))), fair.core)
            if (yield from first_entry(space, listing, inside(fair.states), exploration.roots)) is not None:
                walk = Walk(space)
                return (yield from self._shown(walk, self._lasso(walk, exploration, graph, fair, fairness)))
            if not is_partial:
                return Answer(False, NAME)
            size = listing.cursor * _GROWTH_BETWEEN_LOOKS

    @staticmethod
    def _lasso(walk: Walk, exploration: Exploration, graph: Graph, fair: Fair, fairness: list[Expr]) -> Task[None]:
        space, states = graph.space, inside(fair.states)
        resting = meet(states, having(space.steps_where(walk.resting(fairness))))
        may_rest = (yield from graph.first(resting)) is not None
        is_finite = (
            space.monitors and space.monitors[-1].always_settles
        )  # a finite run shows it, so make that part short
        goal = meet(states, where(space, space.monitors[-1].settled)) if is_finite else states
        found = yield from exploration.find(goal)
        assert found and found.entry is not None
        yield from walk.arrive(exploration.listing, found.entry, goal)
        yield from walk.loop(fair, fairness, EVERYTHING, may_rest)

    def _fair_states(self, graph: Graph) -> Task[Fair]:
        if graph.space.monitors:
            return (yield from graph.fair(self._fairness))
        self._fair = self._fair or (yield from graph.fair(self._fairness))
        return self._fair

    def _continued(self, graph: Graph) -> Task[Term]:
        """The configurations that a fair run goes on from."""
        fair = (yield from self._fair_states(graph)).states
        return (yield from graph.leading_into(fair)) if graph.space.all_steps.reads_inputs else inside(fair)

    def refute_ctl(self, formula: Expr) -> Task[Answer]:
        recorder, memory = recorder_of(atoms_of(formula))
        exploration = yield from self._watched([recorder] if memory else [])
        graph, stated = (
            (yield from exploration.graph()),
            with_conditions(substitute(formula, memory), self._finite.rewrite),
        )
        ctl, walk = Ctl(graph, self._fairness, (yield from self._continued(graph))), Walk(graph.space)
        failing = outside((yield from ctl.where(stated)))
        entry = yield from first_entry(graph.space, exploration.listing, failing, exploration.roots)
        if entry is None:
            return Answer(False, NAME)

        def explain() -> Task[bool]:
            yield from walk.arrive(exploration.listing, entry, failing)
            return (yield from ctl.explain(stated, False, walk))

        return (yield from self._shown(walk, explain()))

    def trap(self, condition: Expr, escape: Expr) -> Task[Answer]:
        return (yield from self._trap((yield from self._whole()), *map(self._finite.rewrite, (condition, escape))))

    def _trap(self, exploration: Exploration, condition: Expr, escape: Expr) -> Task[Answer]:
        graph, space = (yield from exploration.graph()), self._space
        escaping = yield from graph.reaching(having(space.meeting(escape)))
        return (yield from self._in_graph(exploration, meet(outside(inside(escaping)), where(space, condition))))

    def _in_graph(self, exploration: Exploration, term: Term) -> Task[Answer]:
        if (yield from (yield from exploration.graph()).first(term)) is None:
            return Answer(False, NAME)
        return (yield from self._path_to(exploration, term))

    def dead_end(self) -> Task[Answer]:
        exploration = yield from self._whole()
        continued = yield from self._continued((yield from exploration.graph()))
        return (yield from self._in_graph(exploration, outside(continued)))

    def _spinning(self, exploration: Exploration, spin: Spin, command: int) -> Task[Answer]:
        state, inputs = where(self._space, spin.state), where(self._space, spin.inputs)
        return self._path_to(exploration, state, partial(Walk.spin, command=command, inputs=inputs, goal=state))

    def livelock(self, command: int) -> Task[Answer]:
        spins = Spins(self._space, (yield from (yield from self._whole()).graph()).listing, command)
        yield from spins.prepare()
        for _ in range(_MOST_SPINS_TRIED):  # only a hull has states that cannot be reached
            if (spin := (yield from spins.another())) is None:
                return Answer(False, NAME)
            showing = yield from self._showing(Goal(spin.state, Moment.CONFIGURATION), ())
            if (answer := (yield from self._spinning(showing, spin, command))).exists:
                return answer
        raise UnfitError("too many states may livelock for all that their hull tells")

    def count(self) -> Task[int | None]:
        if self._finite.merges_configurations or self._space.encoding.has_zones:
            return None
        return (yield from (yield from self._whole()).graph()).listing.count
