"""Sets of points, computed backwards inside a hull."""

from collections.abc import Sequence
from itertools import cycle

from statecert.engines.explicit.graph import Fair, Graph
from statecert.engines.explicit.kernels.closure import Closure, Predecessors, close, reverse
from statecert.engines.explicit.kernels.hulls import Hull
from statecert.engines.explicit.kernels.table import Edges, Queue
from statecert.engines.explicit.kernels.terms import ALL, Kind, Region, Term
from statecert.engines.explicit.sets import EVERYTHING, for_some_inputs, having, inside, join, meet, outside
from statecert.engines.explicit.space import Space, Steps, Task
from statecert.model.build import all_of, and_, any_of, le, lt, or_, sub, substitute
from statecert.model.expr import FALSE, TRUE, ZERO, Expr, Fact, atom, conjuncts
from statecert.model.witness import Cause

_WORK_BEFORE_COUNTING_ON_TIME = 2_000, 20_000_000  # for each state, and besides


class ZoneGraph(Graph):
    """The sets are right for every reachable point. A hull may hold others, and about those they may be wrong."""

    def __init__(self, space: Space, hull: Hull) -> None:
        super().__init__(space, hull)
        self._predecessors = Predecessors(edges=Edges())
        reverse(hull, self._predecessors)
        self._timers = [term for term in space.encoding.clocks if term in space.system.commands[0].updates]
        self._expiring: Region | None = None
        self._may_stop_time: Region | None = None

    def _bound_to_expire(self) -> Term:
        """Where a timeout can be taken, or a wait that brings one nearer."""
        space, commands, known = self.space, self.space.system.commands, self._region(ALL)
        nearer = and_(any_of(le(ZERO, term) for term in self._timers), lt(ZERO, commands[0].ticks))
        nearer = and_(nearer, all_of(or_(lt(term, ZERO), lt(commands[0].updates[term], term)) for term in self._timers))
        timeouts = {position: TRUE for position, each in enumerate(commands) if each.stimulus.cause is Cause.TIMEOUT}
        return join(having(space.steps_where({0: nearer}), known), having(space.steps_where(timeouts), known))

    def _closure(self, goal: Term, before: Term) -> Task[Closure]:
        space, region = self.space, self._region()
        self._expiring = self._expiring or (yield from self.states(self._bound_to_expire()))
        job = Closure(hull=self.listing, predecessors=self._predecessors, region=region, expiring=self._expiring)
        job.goal, job.queue = for_some_inputs(space, goal), Queue()
        job.step = for_some_inputs(space, meet(before, having(space.all_steps, region)))
        job.components = yield from self._components_within(EVERYTHING)
        for each in (job.arrived, job.is_stale):
            each.pad(self.listing.count, 0)
        if before.kind == Kind.MEMBER:
            job.free = before.region
        elif before is not EVERYTHING:
            job.free = yield from self.states(outside(inside((yield from self.states(outside(before))))))
        return job

    def reaching(self, goal: Term, before: Term = EVERYTHING) -> Task[Region]:
        space, job = self.space, (yield from self._closure(goal, before))
        each, besides = _WORK_BEFORE_COUNTING_ON_TIME
        until = space.stepper.work + each * self.listing.count + besides
        while not space.slice(close, job):
            if before is EVERYTHING and space.stepper.work > until:
                found = join(inside(job.region), goal)
                job = yield from self._closure(join(outside(inside((yield from self._avoiding(found)))), found), before)
                yield from space.run(close, job)
                break
            yield
        return job.region

    def _avoiding(self, goal: Term) -> Task[Region]:
        """The states that may have a point from which the goal cannot be reached, as the edges alone show.

        Such a point has a run that never meets the goal. If time can always go on, it has one on which every timer is
        stopped or restarted again and again. That spares counting down a long timer by the laps of a short one.
        """
        going_on = or_(all_of(lt(term, ZERO) for term in self._timers), atom(Fact.TIME_PASSES))
        if self._may_stop_time is None:
            job = yield from self._closure(having(self.space.steps(going_on), self._region(ALL)), EVERYTHING)
            yield from self.space.run(close, job)
            self._may_stop_time = yield from super().reaching(outside(inside(job.region)))
        away = outside(inside((yield from self.states(goal))))
        staying = yield from self.cycling([self.space.steps(going_on), *self._restarts([going_on])], away)
        return (yield from self.states(join(inside(staying.states), inside(self._may_stop_time))))

    def fair(self, fairness: Sequence[Expr], before: Term = EVERYTHING) -> Task[Fair]:
        """Emerson and Lei's fixpoint, among the states that lead to a fair cycle if the zones are disregarded."""
        demands, restarts, unchanged = (yield from self.steps_of(fairness)), self._restarts(fairness), 0
        states = (yield from self.cycling([*restarts, *demands], before)).states
        for each in cycle(demands):
            if unchanged == len(demands) or (yield from self.first(inside(states))) is None:
                break
            if (narrower := (yield from self._serving(each, states, before))) is states:
                unchanged += 1
                continue
            unchanged = 0
            for restart in restarts:
                narrower = yield from self._serving(restart, narrower, before)
            near = yield from self.cycling([*restarts, *demands], meet(inside(narrower), before))
            states = yield from self.states(meet(inside(near.states), inside(narrower)))
        return Fair(states, states)

    def _serving(self, steps: Steps, states: Region, before: Term) -> Task[Region]:
        """Those of the states that lead to one of the steps, and on among them. The same object if all do."""
        within = meet(inside(states), before)
        found = yield from self.reaching(meet(within, having(steps, states)), within)
        return states if (yield from self.first(meet(outside(inside(found)), inside(states)))) is None else found

    def _restarts(self, fairness: Sequence[Expr]) -> list[Steps]:
        """If time has to pass while a clock runs, a fair run stops or restarts that clock again and again.

        That rules out a countdown at once, where the fixpoint alone would take a round for each tick of it.
        """
        space, found = self.space, []
        timeless = [substitute(each, {atom(Fact.TIME_PASSES): FALSE}) for each in fairness]
        following = {term: after for each in space.monitors for term, after in each.following.items()}
        for clock in space.encoding.clocks:
            if any(each is FALSE or lt(clock, ZERO) in conjuncts(each) for each in timeless):
                conditions = {}
                for position, command in enumerate(space.system.commands):
                    after = following.get(clock) or command.updates.get(clock, clock)
                    is_kept = after is clock and command.ticks is ZERO
                    rises = FALSE if is_kept else lt(sub(clock, command.ticks), after)
                    conditions[position] = or_(le(clock, ZERO), rises)
                found.append(space.steps_where(conditions))
        return found
