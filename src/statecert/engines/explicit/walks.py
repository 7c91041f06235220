"""Builds one concrete path, a stretch at a time. Through zones it is found backwards, in whole ticks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from statecert.engines.base import LONGEST_PATH
from statecert.engines.explicit.graph import Fair, first_entry
from statecert.engines.explicit.kernels.flooding import Flood
from statecert.engines.explicit.kernels.stepper import PLUS, settle, stand, unpin
from statecert.engines.explicit.kernels.successors import Batch, gather_where
from statecert.engines.explicit.kernels.table import Table
from statecert.engines.explicit.kernels.tapes import first_step
from statecert.engines.explicit.kernels.terms import Term, choose, visit
from statecert.engines.explicit.kernels.zoning import (
    ZoneSearch,
    append_entry,
    first_entry_with,
    leave_root,
    search_zones,
)
from statecert.engines.explicit.native.memory import IntPointer, Ints, Longs
from statecert.engines.explicit.sets import EVERYTHING, NOTHING, having, inside, meet, valid, where
from statecert.engines.explicit.space import Space, Steps, Task
from statecert.lower.compiled import Evaluation, compiled
from statecert.lower.transition_system import Decision, Path
from statecert.model.build import all_of, and_, eq
from statecert.model.expr import BOOL, TRUE, Expr, Value, const

Box = dict[Expr, tuple[int, int]]  # for each open variable, the values that will do


class TooLongError(Exception):
    pass


class _Point(NamedTuple):
    words: tuple[int, ...]
    clocks: tuple[int, ...]  # after a zero

    def zone(self) -> Ints:
        return Ints(a - b for a in self.clocks for b in self.clocks)


class _Taken(NamedTuple):
    command: int
    source: _Point
    box: Box


class _Leg(NamedTuple):
    """How a stretch after the first is searched for."""

    steps: Steps
    leaving: Term  # the configurations from which its first step may be taken
    onwards: Term  # and the others


class Walk:
    """It stands at one state. The inputs there are still open, within a term."""

    def __init__(self, space: Space) -> None:
        self._space, self._here = space, _Point((), ())
        self._allowed = EVERYTHING
        self._start: Box = {}
        self._steps: list[_Taken] = []
        self._loop_start: int | None = None
        self._in_range = all_of(space.ranges)
        self._evaluations: dict[Expr, Evaluation] = {}

    def _complete(self, conditions: Mapping[int, Expr] | None = None) -> Steps:
        """Those steps, or all, with every input in its range, also one that they do not read."""
        conditions = self._space.instances(TRUE) if conditions is None else conditions
        return self._space.steps_where({n: and_(each, self._in_range) for n, each in conditions.items()})

    def _box(self, zone: IntPointer) -> tuple[tuple[int, ...], Box]:
        """The clocks and the open variables of the step at which the stepper stands, with the zone made a point."""
        stepper, opens = self._space.stepper, self._space.encoding.opens
        settle(zone, stepper.stride, stepper.used)
        point = [zone[each * stepper.stride] for each in range(stepper.used)]
        lows, highs, symbols = (each.at(0).first(len(opens)) for each in (stepper.low, stepper.high, stepper.symbols))
        box = dict(zip(opens, zip(lows, highs, strict=True), strict=True))
        for term in self._space.encoding.symbols:
            if symbol := symbols[opens[term]]:
                box[term] = (point[symbol // PLUS] - point[symbol % PLUS],) * 2
        unpin(stepper)
        return tuple(point[: stepper.size]), box

    def _step_to(self, target: _Point, steps: Steps, within: Term | None) -> tuple[int, tuple[int, ...], Box]:
        """From where the stepper stands."""
        words, zone = Longs(target.words), target.zone()
        command = self._space.slice(gather_where, Batch(aim=words.at(0), aimed_zone=zone.at(0)), steps.first, within)
        if not command:
            raise AssertionError("a state has no step from its predecessor")
        return command - 1, *self._box(self._space.stepper.scratch.at(0))

    def _words(self, search: Flood | ZoneSearch, entry: int) -> tuple[int, ...]:
        return search.table.state(search.nodes[entry] if search.nodes.size else entry).first(search.table.width)

    def _trace(self, search: Flood | ZoneSearch, entry: int, goal: Term, leg: _Leg | None = None) -> Task[_Point]:
        """Takes the way from a root to a point of the goal in that entry."""
        space, size, stretch = self._space, self._space.stepper.size, list[_Taken]()
        visit(space.scope, search, entry)
        if not space.slice(choose, valid(space, goal)):
            raise AssertionError("a state that was found does not meet the goal")
        unpin(space.stepper)
        zone, steps = space.scope.point.at(0), leg.steps if leg else self._complete()
        settle(zone, size, size)
        end = point = _Point(self._words(search, entry), tuple(zone[each * size] for each in range(size)))
        while True:
            if isinstance(search, ZoneSearch):
                cell = point.zone()
                entry = first_entry_with(space.scope, search, entry, cell.at(0))
            if (entry := search.parents[entry]) < 0:
                break
            if len(self._steps) + len(stretch) >= LONGEST_PATH:
                raise TooLongError
            visit(space.scope, search, entry)
            command, clocks, box = self._step_to(point, steps, leg and (leg.onwards if entry else leg.leaving))
            point = _Point(self._words(search, entry), clocks)
            stretch.append(_Taken(command, point, box))
            yield
        self._steps += reversed(stretch)
        self._here, self._allowed = end, goal
        return point

    def arrive(self, search: Flood | ZoneSearch, entry: int, goal: Term) -> Task[None]:
        """The first stretch, from the start."""
        root = yield from self._trace(search, entry, goal)
        self._space.stand_before_the_start()
        self._start = self._step_to(root, self._space.starts, None)[2]

    def start_where(self, condition: Expr) -> dict[Expr, Value] | None:
        """Values for a start that meets the condition, if there is one."""
        space, steps = self._space, self._space.test(condition)
        space.stand_before_the_start()
        return self._values(self._box(space.stepper.zone)[1]) if first_step(space.stepper, steps.first) else None

    def _values(self, box: Box) -> dict[Expr, Value]:
        known = self._space.system.variable
        return {term: bool(low) if term.sort is BOOL else low for term, (low, _) in box.items() if term in known}

    def _stand(self) -> object:
        """The result holds the memory at which the stepper then stands."""
        words, zone = Longs(self._here.words), self._here.zone()
        self._space.scope.table = None
        stand(self._space.stepper, words.at(0), zone.at(0))
        return words, zone

    def _inputs_for(self, term: Term) -> Box | None:
        space, _held = self._space, self._stand()
        if not space.slice(choose, meet(where(space, self._in_range), self._allowed, term)):
            return None
        stepper, inputs = space.stepper, space.system.inputs
        box = {each.term: (stepper.low[number], stepper.high[number]) for number, each in enumerate(inputs)}
        unpin(stepper)
        return box

    def allows(self, term: Term) -> bool:
        return self._inputs_for(term) is not None

    def narrowed(self, term: Term) -> Term:
        """Keeps only the inputs of that term, and returns what `widen` needs to undo that."""
        before, self._allowed = self._allowed, meet(self._allowed, term)
        return before

    def widen(self, before: Term) -> None:
        self._allowed = before

    def _go_on(
        self, conditions: Mapping[int, Expr] | None, goal: Term, within: Term, onwards: Term, or_far_in: Term = NOTHING
    ) -> Task[bool]:
        """By at least one step."""
        space, words, zone = self._space, Longs(self._here.words), self._here.zone()
        leg = _Leg(self._complete(conditions), valid(space, meet(self._allowed, within)), valid(space, onwards))
        search = ZoneSearch(table=Table(width=space.encoding.width), batch=Batch(keeps_zones=True))
        search.steps, search.within, scanned = leg.steps.first, leg.onwards, 1
        append_entry(space.scope, search, words.at(0), zone.at(0), -1)
        space.slice(leave_root, search, leg.steps.first, leg.leaving)
        while scanned < search.count or search.cursor < search.count:
            if (entry := (yield from first_entry(space, search, goal, search.count, scanned))) is not None:
                yield from self._trace(search, entry, goal, leg)
                return True
            scanned = search.count
            space.slice(search_zones, search)
        for entry in range(search.count - 1, 0, -1) if or_far_in is not NOTHING else ():
            if (yield from first_entry(space, search, or_far_in, entry + 1, entry)) is not None:
                yield from self._trace(search, entry, or_far_in, leg)
                break
        return False

    def go_to(self, goal: Term, within: Term, or_far_in: Term = NOTHING) -> Task[bool]:
        """By a shortest way that leaves only configurations of `within`. Failing that, as far as it can in a set."""
        if self.allows(goal):
            self.narrowed(goal)
            return True
        return (yield from self._go_on(None, goal, within, within, or_far_in))

    def take(self, conditions: Mapping[int, Expr] | None, into: Term, within: Term = EVERYTHING) -> Task[None]:
        """One step: of one of the commands, under the condition that goes with it."""
        if not (yield from self._go_on(conditions, into, within, NOTHING)):
            raise AssertionError("no step leads on from here")

    def end_with(self, goal: Expr) -> None:
        """A last step that need not be possible, such as one with a fault."""
        space, _held = self._space, self._stand()
        steps = space.meeting(goal, self._in_range)
        command = first_step(space.stepper, steps.first)
        self._steps.append(_Taken(command - 1, self._here, self._box(space.stepper.zone)[1]))
        self._allowed = EVERYTHING

    def _at(self, point: _Point) -> Term:
        values = self._space.encoding.values(*point)
        return where(self._space, all_of(eq(term, const(value, term.sort)) for term, value in values.items()))

    def _meets(self, step: _Taken, condition: Expr) -> bool:
        space = self._space
        instance = space.instance(condition, space.system.commands[step.command])
        evaluate = self._evaluations.get(instance) or self._evaluations.setdefault(instance, compiled([instance]))
        return bool(
            evaluate(space.encoding.values(*step.source) | {term: ends[0] for term, ends in step.box.items()})[0]
        )

    def resting(self, fairness: Sequence[Expr]) -> dict[int, Expr]:
        """The wait that changes nothing and meets every fairness condition, so that repeating it is a fair run."""
        space, wait = self._space, self._space.system.commands[0]
        updates = [*wait.updates.items(), *(pair for each in space.monitors for pair in each.following.items())]
        return {0: all_of((*(eq(*pair) for pair in updates), *(space.instance(each, wait) for each in fairness)))}

    def loop(self, fair: Fair, fairness: Sequence[Expr], before: Term, may_rest: bool) -> Task[None]:
        """Ends in a fair cycle that keeps to `before`."""
        space, states, rest = self._space, inside(fair.states), self.resting(fairness)
        within = meet(states, before)
        if may_rest and (yield from self.go_to(meet(within, having(space.steps_where(rest))), within)):
            self._loop_start = len(self._steps)
            yield from self.take(rest, states, within)
            return
        yield from self.go_to(inside(fair.core), within)
        failures = 0
        while self._loop_start is None:
            first, origin = len(self._steps), self._here
            for condition in (*fairness, TRUE):
                if not any(self._meets(step, condition) for step in self._steps[first:]):
                    yield from self.go_to(meet(within, having(space.steps(condition), fair.states)), within)
                    yield from self.take(space.instances(condition), states, within)
            if (yield from self.go_to(self._at(origin), within, states if failures else NOTHING)):
                self._loop_start = first
            failures += 1

    def spin(self, command: int, inputs: Term, goal: Term) -> Task[None]:
        """Repeats one command, under those inputs, from the goal to the goal until a state comes again."""
        visited: dict[_Point, int] = {}
        while self._here not in visited:
            visited[self._here] = len(self._steps)
            if not (yield from self._go_on({command: TRUE}, goal, inputs, inputs)):
                raise AssertionError("a command that was found to spin does not")
        self._loop_start = visited[self._here]

    def path(self) -> Path:
        system, looping = self._space.system, len(self._steps) if self._loop_start is None else self._loop_start
        last = self._inputs_for(EVERYTHING)
        assert last is not None
        boxes = [dict(each) for each in (self._start, *(step.box for step in self._steps), last)]
        for box in boxes[looping + 1 : -1]:  # the loop is fair with just these
            box |= {term: (low, low) for term, (low, _) in box.items()}
        for each in system.inputs:
            _steady(each.term, boxes)
        values = self._values
        steps = (Decision(step.command, values(box)) for step, box in zip(self._steps, boxes[1:], strict=False))
        return Path(Decision(None, values(boxes[0])), tuple(steps), values(boxes[-1]), self._loop_start)


def _steady(term: Expr, boxes: list[Box]) -> None:
    """An input keeps its value from one step to the next where it can, so that what changes is what matters."""
    first = 0
    while first < len(boxes):
        (low, high), end = boxes[first][term], first + 1
        while end < len(boxes) and max(low, boxes[end][term][0]) <= min(high, boxes[end][term][1]):
            low, high, end = max(low, boxes[end][term][0]), min(high, boxes[end][term][1]), end + 1
        for box in boxes[first:end]:
            box[term] = (min(max(low, 0), high),) * 2
        first = end
