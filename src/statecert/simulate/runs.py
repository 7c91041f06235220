"""A sequence of steps, and the truth of a formula on it."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from typing import assert_never

from statecert.base.records import record
from statecert.model.chart import Trigger
from statecert.model.expr import Expr, Fact, Op, Value
from statecert.model.operators import Kind
from statecert.simulate.configuration import Configuration, Step
from statecert.simulate.evaluate import evaluate
from statecert.simulate.simulator import Simulator, Values

# Kleene's three values, ordered so that `and` is the minimum and `or` the maximum.
NO, OPEN, YES = 0, 1, 2


class _NoStepError(Exception):
    """An atom speaks of a step beyond the end of a finite run."""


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
        """Of a variable or an input."""
        step = self.steps[position] if position < len(self.steps) else None
        at, inputs = (step.before, step.inputs) if step else (self.last, self.last_inputs)
        return at.values[term] if term in at.values else inputs[term]

    def holds_at(self, condition: Expr, position: int, looks_back: bool = False) -> int:
        """With `looks_back`, atoms speak of the step that led to the position, as in CTL."""
        step = self.steps[position] if position < len(self.steps) else None
        at = step.before if step else self.last

        def look_up(term: Expr) -> Value:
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

    def truth(self, formula: Expr, looks_back: bool = False) -> int:
        """Of an LTL formula at the start. On a finite run it is OPEN unless the steps so far settle it."""
        return self.truths(formula, looks_back)[0]

    def truths(self, formula: Expr, looks_back: bool = False) -> list[int]:
        """At each position."""
        run = self
        if looks_back and self.loop_start is not None:  # two different steps may lead to the start of the loop
            run = replace(self, steps=(*self.steps, self.steps[self.loop_start]), loop_start=self.loop_start + 1)
        return _Evaluation(run, looks_back).values(formula)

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

    def _after(self, position: int) -> int | None:
        return position + 1 if position + 1 < self._size else self._run.loop_start

    def values(self, formula: Expr) -> list[int]:
        op = formula.op
        if not formula.is_temporal:
            exact = [self._run.holds_at(formula, position, self._looks_back) for position in range(self._size)]
            if OPEN not in exact or formula.op.kind is not Kind.CONNECTIVE:
                return exact
        operands = [self.values(arg) for arg in formula.args]
        first, last = operands[0], operands[-1]
        match op:
            case Op.NOT:
                return [YES - each for each in first]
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
            case Op.WITHIN_TIME | Op.WITHIN_EVENTS:
                return [self._within(formula, first, position) for position in range(self._size)]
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

    def _within(self, formula: Expr, goal: list[int], position: int) -> int:
        timed = formula.op is Op.WITHIN_TIME
        left = self._run.simulator.system.ticks(formula.value) if timed else formula.value
        best, seen = NO, set[int]()
        while left >= 0 and best != YES:
            if position in seen:  # round the loop without the goal: only the bound can still decide
                loop = self._run.steps[self._run.loop_start :]
                no_more_events = not timed and not any(step.stimulus.signal for step in loop)
                return YES if no_more_events else best
            seen.add(position)
            best = max(best, goal[position])
            after = self._after(position)
            if after is None:
                return max(best, OPEN)
            step = self._run.steps[position]
            left -= step.ticks if timed else step.stimulus.signal is not None
            position = after
        return best
