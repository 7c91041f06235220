"""Builds one concrete path through a symbolic graph, a stretch at a time."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple

from statecert.engines.bdd.bits import Bdd
from statecert.engines.bdd.closure import backward
from statecert.engines.bdd.cycles import at_rest
from statecert.engines.bdd.graph import Graph
from statecert.engines.bdd.layers import BreadthFirst, Effort, TooLongError, Way, way_to
from statecert.engines.bdd.moves import Move, Relation
from statecert.engines.bdd.space import NEXT, NOW
from statecert.lower.transition_system import Decision, Path
from statecert.model.expr import Expr

LONGEST_PATH = 20_000


class _Taken(NamedTuple):
    command: int
    picked: Sequence[bool | None]
    function: Bdd  # all the inputs and choices that would do as well; false if it must stay as it is


class Walk:
    """It stands at any of a set of configurations until its first step is known, and at one state after that."""

    def __init__(self, graph: Graph, configurations: Bdd, known: BreadthFirst, region: Bdd) -> None:
        """`known` is a search that other walks have begun, and `region` where it is likely to find its way."""
        self._start, self._space, self._known, self._region = graph, graph.space, known, region
        self.is_shortest = True  # each stretch so far is known to be
        self.here = configurations & graph.space.valid_inputs
        self._steps: list[_Taken] = []
        self._loop_start: int | None = None
        self._last_state: tuple[Sequence[bool | None], Bdd] = (), graph.space.true

    @property
    def length(self) -> int:
        return len(self._steps)

    def _state(self, picked: Sequence[bool | None]) -> Bdd:
        """Made from the last one, as a step changes few bits."""
        space, (last, point), bits = self._space, self._last_state, self._start.state_bits
        changed = frozenset(bit for bit in bits if (not picked[bit]) != (not last[bit])) if last else bits
        self._last_state = picked, point.exists(space.cube(changed)) & space.point(picked, changed)
        return self._last_state[1]

    def _options(self, relation: Relation, *conditions: Bdd) -> Bdd:
        return self._space.all_of(
            (*conditions, *(each.function for each in relation.factors), self._space.valid_inputs)
        )

    def _between(self, graph: Graph, moves: list[Move], sources: Bdd, target: Sequence[bool | None]) -> _Taken:
        space, point = self._space, self._state(target)
        leading = space.any_of(move.preimage(point, keeps_inputs=True) for move in moves)
        before = space.pick(sources & leading & space.valid_inputs)
        changed = {bit for bit in graph.state_bits if bool(before[bit]) != bool(target[bit])}
        source = self._state(before) & sources
        for command, relation in enumerate(graph.relations):
            if changed <= relation.written:
                arrival = space.shifted(space.point(target, relation.written), relation.written, NOW, NEXT)
                if (options := self._options(relation, source, arrival)).satisfiable():
                    return _Taken(command, space.pick(options), options)
        raise AssertionError("a state has no step from its predecessor")

    def go_to(self, graph: Graph, targets: Bdd, within: Bdd, effort: Effort = Effort.ANY) -> bool:
        """By a short way, leaving only states in `within`."""
        targets &= self._space.valid_inputs
        way = way_to(self._search(graph, within), targets, LONGEST_PATH - len(self._steps), effort, self._region)
        return self._follow(graph, way, targets, within)

    def go_straight_to(self, graph: Graph, targets: Bdd, stop_at: Bdd) -> bool:
        """By a shortest way, whatever it costs. It gives up on meeting `stop_at` first."""
        everywhere, targets = self._space.true, targets & self._space.valid_inputs
        way = self._search(graph, everywhere).way_to(targets, LONGEST_PATH - len(self._steps), inf, stop_at)
        return self._follow(graph, way, targets, everywhere)

    def _search(self, graph: Graph, within: Bdd) -> BreadthFirst:
        known = self._known
        is_known = known.graph is graph and (known.start, known.within) == (self.here, within)
        return known if is_known else BreadthFirst(graph, self.here, within)

    def _follow(self, graph: Graph, way: Way | None, targets: Bdd, within: Bdd) -> bool:
        if way is None:
            return False
        space, layers = self._space, way.layers
        self.is_shortest &= way.is_shortest
        self.here = layers[-1].configurations & targets
        if len(layers) > 1:
            target: Sequence[bool | None] = space.pick(self.here)
            self.here, stretch = self._state(target) & targets, []
            for (sources, _), (_, moves) in reversed(list(pairwise(layers))):
                graph.clock.check(counts=False)  # the way is known, so no rival is likely to be quicker
                if not (self._state(target) & space.point(target, space.inputs) & sources).satisfiable():
                    stretch.append(self._between(graph, moves, sources & within, target))
                    target = stretch[-1].picked
            self._steps += reversed(stretch)
        return True

    def end_in(self, graph: Graph, fair: Bdd) -> None:
        """Goes to the set, and on into a fair cycle there."""
        self.go_to(graph, graph.preimage(fair, fair), self._space.true)
        self.loop(graph, fair)

    def take(self, graph: Graph, options: Iterable[tuple[int, Bdd]], into: Bdd) -> None:
        """One step: of one of the commands, under the condition that goes with it."""
        space = self._space
        for command, condition in options:
            relation = graph.relations[command]
            allowed = self._options(relation, self.here, condition, space.shifted(into, relation.written, NOW, NEXT))
            if allowed.satisfiable():
                picked = space.pick(allowed)
                self._steps.append(_Taken(command, picked, space.false))
                kept = space.point(picked, graph.state_bits - relation.written)
                self.here = kept & space.point(picked, relation.written, NEXT) & space.valid_inputs
                return
        raise AssertionError("no step leads on from here")

    def take_any(self, graph: Graph, into: Bdd) -> None:
        self.take(
            graph, ((command, self._space.true) for command in range(len(graph.relations))), graph.states_of(into)
        )
        self.here &= into

    def end_with(self, options: Iterable[tuple[int, Bdd]]) -> None:
        """A last step that need not be possible, such as one with a fault."""
        command, function = next((n, both) for n, when in options if (both := self.here & when).satisfiable())
        picked = self._space.pick(function)
        self._steps.append(_Taken(command, picked, function & self._state(picked)))
        self.here = self._space.valid_inputs

    def come_to_rest(self, graph: Graph, within: Bdd) -> bool:
        """Ends in a wait that is a fair cycle by itself, if one can be reached."""
        if not self.go_to(graph, at_rest(graph, keeps_inputs=True) & within, within):
            return False
        self._loop_start = len(self._steps)
        self.take(graph, [(0, graph.resting.function)], within)
        return True

    def loop(self, graph: Graph, fair: Bdd) -> None:
        """Ends in a fair cycle. Every state of `fair` must start a fair run that stays among them."""
        may_rest = (backward(graph, at_rest(graph) & fair, fair) & self.here).satisfiable()
        if may_rest and self.come_to_rest(graph, fair):
            return
        while self._loop_start is None:
            first = len(self._steps)
            for condition in graph.fairness:
                if not any(self._meets(graph, step, condition) for step in self._steps[first:]):
                    self._serve(graph, condition, fair)
            if len(self._steps) == first:
                self.go_to(graph, graph.preimage(fair, fair), fair)
                self.take_any(graph, fair)
            origin = self._state(self._steps[first].picked)
            if (backward(graph, origin, fair) & self.here).satisfiable() and self.go_to(graph, origin, fair):
                self._loop_start = first

    def spin(self, graph: Graph, command: int, spinning: Bdd) -> None:
        """Goes to a configuration from which the command can repeat for ever, and repeats it with the same inputs."""
        space = self._space
        self.go_to(graph, spinning, space.true)
        picked = space.pick(self.here)
        inputs, visited = space.point(picked, space.inputs), dict[Bdd, int]()
        self.here = self._state(picked) & inputs
        while self.here not in visited:
            if len(self._steps) > LONGEST_PATH:
                raise TooLongError
            visited[self.here] = len(self._steps)
            self.take(graph, [(command, inputs)], spinning)
            self.here &= inputs
        self._loop_start = visited[self.here]

    def _meets(self, graph: Graph, step: _Taken, condition: Expr) -> bool:
        function = self._space.encode(graph.system.commands[step.command].instantiate(condition))
        return function.eval((bit, bool(value)) for bit, value in enumerate(step.picked))

    def _serve(self, graph: Graph, condition: Expr, fair: Bdd) -> None:
        always, moves = graph.steps_meeting(condition)
        sources = [
            graph.preimage(fair, always & fair),
            *(move.preimage(fair, keeps_inputs=True) for move in moves),
        ]
        self.go_to(graph, self._space.any_of(sources) & fair, fair)
        self.take(
            graph, ((position, graph.factor(when).function) for position, when in graph.instances(condition)), fair
        )

    def path(self) -> Path:
        graph, space = self._start, self._space
        end = space.pick(self.here)
        first = self._state(self._steps[0].picked if self._steps else end)
        starts = self._options(graph.start, space.shifted(first, graph.state_bits, NOW, NEXT))
        looping = len(self._steps) if self._loop_start is None else self._loop_start
        steps = [
            step if number < looping else step._replace(function=space.false) for number, step in enumerate(self._steps)
        ]
        taken = [_Taken(0, space.pick(starts), starts), *steps, _Taken(0, end, self.here & self._state(end))]
        start, *picks, last = (each.picked for each in self._steadied(self._steadied(taken[::-1])[::-1]))
        terms = [each.term for each in (*graph.system.inputs, *graph.system.choices)]
        decisions = (
            Decision(step.command, space.values(picked, (*terms, *space.monitor_choices)))
            for step, picked in zip(steps, picks, strict=True)
        )
        inputs = space.values(last, (each.term for each in graph.system.inputs))
        return Path(Decision(None, space.values(start, terms)), tuple(decisions), inputs, self._loop_start)

    def _steadied(self, steps: list[_Taken]) -> list[_Taken]:
        """An input keeps its value from one step to the next where it can, so that what changes is what matters."""
        space, result = self._space, steps[:1]
        inputs = [space.bits([each.term]) for each in self._start.system.inputs]
        for step in steps[1:]:
            options = step.function
            for bits in inputs if options.satisfiable() else ():
                same = options & space.point(result[-1].picked, bits)
                options = same if same.satisfiable() else options
            result.append(step if options == step.function else step._replace(picked=space.pick(options)))
        return result
