"""A sequence of steps, and the truth of a formula on it."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from math import inf
from typing import assert_never

from statecert.base.records import record
from statecert.model.chart import Trigger
from statecert.model.expr import Expr, Fact, Op, Value, speaks_of_step, walk
from statecert.model.operators import Kind, Measure, Window
from statecert.simulate.configuration import Configuration, Step
from statecert.simulate.evaluate import evaluate
from statecert.simulate.simulator import Simulator, Values

# Kleene's three values, ordered so that `and` is the minimum and `or` the maximum.
NO, OPEN, YES = 0, 1, 2


class _NoStepError(Exception):
    """An atom speaks of a step beyond the end of a finite run."""


class _NotPeriodicError(Exception):
    """The past looks different after another lap of the loop."""


@record
class Run:
    """Position i is the configuration before step i. A finite run has one more position than it has steps."""

    simulator: Simulator
    start: Step
    steps: tuple[Step, ...]
    last_inputs: Values
    loop_start: int | None = None

    @property
    def last(self) -> Configuration:
        return (self.steps[-1] if self.steps else self.start).after

    @property
    def keeps_text_order(self) -> bool:
        return not any(each.overtakings for each in (self.start, *self.steps))

    def prefix(self, length: int) -> "Run":
        inputs = self.steps[length].inputs if length < len(self.steps) else self.last_inputs
        return Run(self.simulator, self.start, self.steps[:length], inputs)

    def cut_where(self, formula: Expr, truth: int) -> "Run":
        """The shortest beginning that gives the formula that truth value, or else the whole run."""

        def settles(size: int) -> bool:
            return self.prefix(size).truth(formula) == truth

        whole = len(self.steps)
        if not settles(whole):
            return self
        is_needed_whole = not (whole and settles(whole - 1))
        return self.prefix(whole if is_needed_whole else bisect_left(range(whole), True, key=settles))

    def tightened(self) -> "Run":
        """The same endless run, with its loop begun as early as it can be."""
        steps, start = self.steps, self.loop_start
        while start and steps[start - 1] == steps[-1]:
            steps, start = steps[:-1], start - 1
        return Run(self.simulator, self.start, steps, self.last_inputs, start)

    def value_at(self, term: Expr, position: int) -> Value:
        """Of a variable or an input, also with a fault on it."""
        if term.op is not Op.VAR:
            return evaluate(
                term, lambda e: self.value_at(e, position) if e.op is Op.VAR else self.holds_at(e, position) == YES
            )
        step = self.steps[position] if position < len(self.steps) else None
        at, inputs = (step.before, step.inputs) if step else (self.last, self.last_inputs)
        return at.values[term] if term in at.values else inputs[term]

    def holds_at(self, condition: Expr, position: int, looks_back: bool = False) -> int:
        """With `looks_back`, atoms speak of the step that led to the position, as in CTL."""
        step = self.steps[position] if position < len(self.steps) else None
        at = step.before if step else self.last

        def look_up(term: Expr) -> Value:
            if term.op is Op.PREVIOUS:
                return self._before(term.args[0], position)
            if term.op is Op.VAR:
                return self.value_at(term, position)
            if term.value[0] is Fact.ACTIVE:
                return self.simulator.system.state[term.name] in at.active
            if looks_back:
                return position > 0 and term.value in self.steps[position - 1].facts
            if step is None:
                raise _NoStepError
            return term.value in step.facts

        try:
            return YES if evaluate(condition, look_up) else NO
        except (_NoStepError, ZeroDivisionError):
            return OPEN

    def _before(self, term: Expr, position: int) -> Value:
        """Before the start, a value is as at the start, and no step was taken."""
        while term.op is Op.PREVIOUS:
            term, position = term.args[0], position - 1
        if term.op is Op.VAR:
            return self.value_at(term, max(position - 1, 0))
        return (position > 0 or not speaks_of_step(term)) and self.holds_at(term, max(position - 1, 0)) == YES

    def unrolled(self, laps: int) -> "Run":
        """The same endless run, with its loop begun that many laps later."""
        if self.loop_start is None or not laps:
            return self
        loop = self.steps[self.loop_start :]
        return replace(self, steps=self.steps + loop * laps, loop_start=self.loop_start + len(loop) * laps)

    def truth(self, formula: Expr, looks_back: bool = False) -> int:
        """Of an LTL formula at the start. On a finite run it is OPEN unless the steps so far settle it."""
        return self.truths(formula, looks_back)[0]

    def truths(self, formula: Expr, looks_back: bool = False) -> list[int]:
        """At each position."""
        return self.evaluated(formula, looks_back)(formula)

    def evaluated(self, formula: Expr, looks_back: bool = False) -> Callable[[Expr], list[int]]:
        """The truths of each of its parts, over as many laps of the loop as it takes for the past to repeat."""
        run = self
        if looks_back and self.loop_start is not None:  # two different steps may lead to the start of the loop
            run = replace(self, steps=(*self.steps, self.steps[self.loop_start]), loop_start=self.loop_start + 1)
        laps = sum(part.op is Op.PREVIOUS for part in walk([formula]))
        while True:
            try:
                evaluation = _Evaluation(run.unrolled(laps), looks_back)
                evaluation.values(formula)
                return evaluation.values
            except _NotPeriodicError:
                laps = 2 * laps + 1

    def unfairness(self, time_must_pass: bool) -> str | None:
        """What the loop neglects for ever, if anything."""
        simulator, system = self.simulator, self.simulator.system
        positions = range(self.loop_start or 0, len(self.steps))
        loop = self.steps[positions[0] :]
        for machine in system.machines:
            if not any(
                (Fact.INTERNAL, machine.path) in step.facts
                or not simulator.can_take(
                    simulator.internal_stimulus(machine, step.before, step.inputs), step.before, step.inputs
                )
                for step in loop
            ):
                return f"the internal steps of {machine.path}"
        for machine, (region, steps) in ((one, each) for one in system.machines for each in one.threads.items()):
            if not any(
                any(each in step.fired for each in steps)
                or (Fact.EXITED, region.path) in step.facts
                or not any(simulator.can_step(each, machine, step.before, step.inputs) for each in steps)
                for step in loop
            ):
                return f"the steps of {region.path}"
        if not any(step.ticks or not (step.before.timers or time_must_pass) for step in loop):
            return "time"
        for transition in system.transition.values():
            if transition.trigger is Trigger.UNSCHEDULED and not any(
                transition in step.fired
                or (Fact.EXITED, transition.source.path) in step.facts
                or not simulator.may_be_enabled(transition, step.before, step.inputs)
                for step in loop
            ):
                return transition.path
        for fair in system.fairness:
            if not any(self.holds_at(fair.formula, position) == YES for position in positions):
                return fair.text
        return None


class _Evaluation:
    def __init__(self, run: Run, looks_back: bool) -> None:
        self._run, self._looks_back = run, looks_back
        self._size = len(run.steps) + (run.loop_start is None)
        self._known: dict[Expr, list[int]] = {}

    def _after(self, position: int) -> int | None:
        return position + 1 if position + 1 < self._size else self._run.loop_start

    def values(self, formula: Expr) -> list[int]:
        if formula not in self._known:
            self._known[formula] = self._computed(formula)
        return self._known[formula]

    def _computed(self, formula: Expr) -> list[int]:
        op = formula.op
        if not formula.is_temporal:
            exact = [self._run.holds_at(formula, position, self._looks_back) for position in range(self._size)]
            if OPEN not in exact or formula.op.kind is not Kind.CONNECTIVE:
                return exact
        operands = [self.values(arg) for arg in formula.args]
        first, last = operands[0], operands[-1]
        match op:
            case Op.NOT:
                return _negated(first)
            case Op.AND | Op.OR:
                return [(min if op is Op.AND else max)(at) for at in zip(*operands, strict=True)]
            case Op.IMPLIES:
                return [max(YES - a, b) for a, b in zip(*operands, strict=True)]
            case Op.EQ:
                return [max(min(at), YES - max(at)) for at in zip(*operands, strict=True)]
            case Op.ITE:
                return [max(min(test, a), min(YES - test, b)) for test, a, b in zip(*operands, strict=True)]
            case Op.NEXT:
                return [OPEN if after is None else first[after] for after in map(self._after, range(self._size))]
            case Op.WITHIN:
                is_weak = formula.value.measure is Measure.EVENTS and formula.value.high is not None
                return [self._within(formula.value, first, position, is_weak) for position in range(self._size)]
            case Op.THROUGHOUT:
                failing = _negated(first)
                return _negated([self._within(formula.value, failing, at, False) for at in range(self._size)])
            case Op.YESTERDAY | Op.WEAK_YESTERDAY:
                return self._carried(NO if op is Op.YESTERDAY else YES, lambda i, _: first[i])[: self._size]
            case Op.ONCE:
                return self._carried(NO, lambda i, before: max(first[i], before))[1:]
            case Op.HISTORICALLY:
                return self._carried(YES, lambda i, before: min(first[i], before))[1:]
            case Op.SINCE:
                return self._carried(NO, lambda i, before: max(last[i], min(first[i], before)))[1:]
            case Op.ONCE_WITHIN:
                return self._recently(formula.value, first)
            case Op.HISTORICALLY_WITHIN:
                return _negated(self._recently(formula.value, _negated(first)))
            case Op.PREVIOUS:
                raise AssertionError("this has no temporal operand")
            case Op.FINALLY:
                return self._fixpoint(NO, lambda i, later: max(first[i], later))
            case Op.GLOBALLY:
                return self._fixpoint(YES, lambda i, later: min(first[i], later))
            case Op.UNTIL | Op.WEAK_UNTIL:
                return self._fixpoint(
                    NO if op is Op.UNTIL else YES, lambda i, later: max(last[i], min(first[i], later))
                )
            case Op.RELEASE:
                return self._fixpoint(YES, lambda i, later: min(last[i], max(first[i], later)))
            case Op.CONST | Op.VAR | Op.ATOM | Op.LT | Op.LE | Op.AMONG | Op.ADD | Op.SUB | Op.MUL | Op.DIV | Op.MOD:
                raise AssertionError("this has no temporal operand")
            case Op.ALL_RUNS | Op.SOME_RUN:
                raise AssertionError("this is not LTL")
            case _:
                assert_never(op)

    def _fixpoint(self, seed: int, unfold: Callable[[int, int], int]) -> list[int]:
        result = [seed] * self._size
        for _ in range(2):  # the second pass carries the value at the start of the loop round to its end
            for position in reversed(range(self._size)):
                after = self._after(position)
                result[position] = unfold(position, OPEN if after is None else result[after])
        return result

    def _carried(self, first: int, carry: Callable[[int, int], int]) -> list[int]:
        """What each position is handed by the one before it, and then what the last hands on."""
        result = [first]
        for position in range(self._size):
            result.append(carry(position, result[-1]))
        if self._run.loop_start is not None and result[-1] != result[self._run.loop_start]:
            raise _NotPeriodicError
        return result

    def _spent(self, window: Window, position: int) -> int:
        if position == len(self._run.steps):
            return 0
        step = self._run.steps[position]
        is_event = step.stimulus.signal is not None
        return step.ticks if window.measure is Measure.TIME else is_event or window.measure is Measure.STEPS

    def _ends(self, window: Window) -> tuple[int, float]:
        unit = self._run.simulator.system.tick if window.measure is Measure.TIME else 1
        return window.low // unit, inf if window.high is None else window.high // unit - window.is_strict

    def _recently(self, window: Window, operand: list[int]) -> list[int]:
        too_long = int(self._ends(window)[1]) + 1

        def reaches(truth: int) -> list[bool]:
            def age_after(position: int, age: int) -> int:
                return min((0 if operand[position] >= truth else age) + self._spent(window, position), too_long)

            ages = zip(self._carried(too_long, age_after), operand, strict=False)
            return [(0 if now >= truth else age) < too_long for age, now in ages]

        return [surely + maybe for surely, maybe in zip(reaches(YES), reaches(OPEN), strict=True)]

    def _within(self, window: Window, goal: list[int], position: int, is_weak: bool) -> int:
        """`is_weak`: it is enough that the window never ends."""
        (low, high), run = self._ends(window), self._run
        best, away, seen = NO, 0, dict[int, int]()
        while away <= high and best != YES:
            if position in seen:
                if (lap := away - seen[position]) == 0:
                    return YES if is_weak else best
                if seen[position] >= low:  # a whole lap was in the window
                    return best
                away, seen = away + max(0, (low - away) // lap - 1) * lap, {}
            seen[position], spent = away, self._spent(window, position)
            if position == len(run.steps):  # any wait may come next
                return max(best, OPEN, goal[position] if away >= low else NO)
            best = max(best, goal[position]) if away >= low or away + spent > low else best
            away, position = away + spent, self._after(position) or 0
        return best


def _negated(values: list[int]) -> list[int]:
    return [YES - each for each in values]
