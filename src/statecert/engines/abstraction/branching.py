"""CTL and traps on an abstraction: each formula has configurations where it surely holds, and where it may.

Every reachable configuration is taken to have a fair run.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from statecert.base.records import record
from statecert.engines.abstraction.frames import Candidate
from statecert.engines.abstraction.game import Game
from statecert.engines.abstraction.level import Level
from statecert.engines.base import Goal, Moment
from statecert.engines.bdd.bits import Bdd
from statecert.engines.bdd.checker import Checker
from statecert.engines.bdd.closure import backward
from statecert.engines.bdd.cycles import fair_states
from statecert.engines.bdd.walks import Walk
from statecert.engines.formulas import existential
from statecert.engines.smt.tasks import GaveUpError
from statecert.model.expr import TRUE, Expr, Op, node

TOO_COARSE = "no abstraction of the numbers was found that decides it"


@record
class Lead:
    """If the path is real, it either answers the question or shows what can be done from one of its frames."""

    candidate: Candidate
    teaches_from: int | None = None


class _Sets(NamedTuple):
    sure: Bdd
    possible: Bdd

    @property
    def gap(self) -> Bdd:
        return self.possible & ~self.sure


class Branching:
    """Each method gives a lead, or none if it has proved that there is nothing to find."""

    def __init__(self, level: Level, checker: Checker) -> None:
        self._level, self._checker, self._graph, self._space = level, checker, checker.graph, checker.graph.space
        self._reachable = checker.exploration.enclosure()
        self._sets: dict[Expr, _Sets] = {}

    @cached_property
    def _game(self) -> Game:
        return Game(self._level, self._checker)

    def _is_met(self, configurations: Bdd) -> bool:
        return self._checker.exploration.meets(self._graph.states_of(configurations))

    def _candidate(self, walk: Walk, pinned: Iterable[tuple[int, Bdd]], goal: Goal | None = None) -> Candidate:
        path = walk.path()
        values = list(self._level.stepper.along(path))
        pins: dict[int, list[Expr]] = {}
        for steps, configurations in pinned:
            pins.setdefault(steps + 1, []).extend(self._level.pin(self._checker, configurations, values[steps + 1]))
        return Candidate(path, goal, pins=pins, is_shortest=False)

    def _walk_to(self, configurations: Bdd) -> Walk:
        walk = self._checker.walk(self._graph)
        self._graph.clock.end_the_race()
        walk.go_to(self._graph, configurations, self._space.true)
        return walk

    def _lead_to(self, configurations: Bdd) -> Lead:
        walk = self._walk_to(configurations)
        return Lead(self._candidate(walk, [(walk.length, configurations)]))

    def trap(self, condition: Expr, escape: Expr) -> Lead | None:
        level, graph, reachable = self._level, self._graph, self._reachable
        suspects, goal = level.function(self._checker, level.encoded(condition)) & reachable, Goal(escape, Moment.STEP)
        abstract = level.goal(goal)
        sure = self._game.meeting(level.finite.rewrite(abstract.condition)) & reachable
        suspects &= ~self._game.leading(sure, reachable, suspects)
        if not self._is_met(suspects):
            return None
        escaping = self._checker.meeting(graph, abstract)
        if self._is_met(trapped := suspects & ~backward(graph, graph.states_of(escaping) & reachable, reachable)):
            return self._lead_to(trapped)
        walk = self._walk_to(suspects)
        first = walk.length
        walk.go_to(graph, escaping, self._space.true)
        walk.end_with(self._checker.options(graph, abstract))
        over_predicates = Goal(level.abstraction.predicates.rewritten(escape), Moment.STEP)
        return Lead(self._candidate(walk, [(first, suspects)], over_predicates), first + 1)

    def refutation(self, formula: Expr) -> Lead | None:
        """A path to where the operand of `AG` fails, or to an initial configuration where another formula does."""
        is_always = formula.op is Op.ALL_RUNS and formula.args[0].op is Op.GLOBALLY
        formula, where = (formula.args[0].args[0], self._reachable) if is_always else (formula, self._graph.initial)
        sets = self._of(formula)
        if not self._is_met(where & ~sets.sure):
            return None
        if self._is_met(where & ~sets.possible):
            return self._lead_to(where & ~sets.possible)
        return self._into_the_gap(formula, where)

    def _of(self, formula: Expr) -> _Sets:
        if formula not in self._sets:
            self._sets[formula] = _Sets(*(each & self._reachable for each in self._compute(formula)))
        return self._sets[formula]

    def _compute(self, formula: Expr) -> Sequence[Bdd]:
        space, level = self._space, self._level
        if not formula.is_temporal:
            holds, choices = level.function(self._checker, level.encoded(formula)), space.cube(space.choices)
            lemmas = level.function(self._checker, level.abstraction.lemmas_for(None))
            if holds.exists(choices) == holds:
                return holds, holds
            return lemmas.imp(holds).forall(choices), (lemmas & holds).exists(choices)
        if formula.op is Op.SOME_RUN:
            return self._on_some_run(formula.args[0])
        formula = _simpler(formula)
        operands = [self._of(arg) for arg in formula.args]
        if formula.op is Op.NOT:
            return ~operands[0].possible, ~operands[0].sure
        return [(space.all_of if formula.op is Op.AND else space.any_of)(each) for each in zip(*operands, strict=True)]

    def _throughout(self, configurations: Bdd) -> Bdd:
        """The states all of whose configurations are among those."""
        return self._reachable & ~self._graph.states_of(~configurations)

    def _on_some_run(self, along: Expr) -> tuple[Bdd, Bdd]:
        graph, game, last = self._graph, self._game, self._of(along.args[-1])
        if along.op is Op.GLOBALLY:
            staying = fair_states(graph, graph.states_of(last.possible))
            return last.sure & game.stepping(self._surely_fair(last.sure)), graph.preimage(staying, last.possible)
        sure, possible = game.offering(last.sure), graph.states_of(last.possible)
        if along.op is Op.NEXT:
            return game.stepping(sure), graph.preimage(possible, self._reachable)
        before = self._of(along.args[0] if along.op is Op.UNTIL else TRUE)
        possible = backward(graph, possible, graph.states_of(before.possible))
        sure = game.leading(sure, self._throughout(before.sure), possible)
        return last.sure | (before.sure & game.stepping(sure)), last.possible | graph.preimage(
            possible, before.possible
        )

    def _surely_fair(self, configurations: Bdd) -> Bdd:
        states, before = self._throughout(configurations), None
        while states != before:
            before = states
            for condition in self._graph.fairness or [TRUE]:
                states = self._game.leading(self._game.serving(condition, states) & states, states, states)
        return states

    def _into_the_gap(self, formula: Expr, where: Bdd) -> Lead:
        """From the outside in, to a path whose existence is in doubt."""
        where &= self._of(formula).gap
        if not formula.is_temporal:
            raise GaveUpError(TOO_COARSE)
        if formula.op is Op.SOME_RUN:
            if lead := self._doubtful_path(formula.args[0], where):
                return lead
            operands, where = formula.args[0].args, self._reachable
        else:
            operands = _simpler(formula).args
        if operand := next((each for each in operands if self._is_met(where & self._of(each).gap)), None):
            return self._into_the_gap(operand, where)
        raise GaveUpError(TOO_COARSE)

    def _doubtful_path(self, along: Expr, where: Bdd) -> Lead | None:
        """One along which the operands surely hold."""
        graph, last = self._graph, self._of(along.args[-1]).sure
        before = last if along.op is Op.GLOBALLY else self._of(along.args[0] if along.op is Op.UNTIL else TRUE).sure
        within, goal = self._throughout(before), graph.states_of(last)
        if along.op is Op.GLOBALLY:
            goal = fair_states(graph, within)
        onward = goal if along.op in (Op.NEXT, Op.GLOBALLY) else backward(graph, goal, within)
        if not self._is_met(sources := graph.preimage(onward, where & before)):
            return None
        walk = self._walk_to(sources)
        first = walk.length
        walk.take_any(graph, last if along.op is Op.NEXT else onward)
        if along.op is Op.GLOBALLY:
            walk.loop(graph, goal)
        else:
            walk.go_to(graph, last, within)
        inner = range(first + 1, walk.length) if before != self._reachable else ()
        pinned = [(first, sources), *((steps, before) for steps in inner), (walk.length, last)]
        return Lead(self._candidate(walk, pinned), first + 1)

    def without_a_step(self) -> Lead | None:
        """A configuration that has no step at all."""
        doubtful = self._reachable & ~self._game.stepping(self._space.true)
        if not self._is_met(doubtful):
            return None
        if self._is_met(stuck := doubtful & ~self._graph.preimage(self._space.true, doubtful)):
            return self._lead_to(stuck)
        walk = self._walk_to(doubtful)
        first = walk.length
        walk.take_any(self._graph, self._space.true)
        return Lead(self._candidate(walk, [(first, doubtful)]), first + 1)


def _simpler(formula: Expr) -> Expr:
    """One whose outermost operator is NOT, AND or OR, for one that is not about some run."""
    op, args = formula.op, formula.args
    if op is Op.ALL_RUNS:
        return existential(formula)
    if op is Op.IMPLIES:
        return node(Op.OR, node(Op.NOT, args[0]), args[1])
    if op in (Op.EQ, Op.ITE):
        otherwise = args[2] if op is Op.ITE else node(Op.NOT, args[1])
        return node(Op.OR, node(Op.AND, *args[:2]), node(Op.AND, node(Op.NOT, args[0]), otherwise))
    return formula
