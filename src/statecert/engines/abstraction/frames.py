"""An abstract path as what it asks of the hidden numbers, step by step."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import NamedTuple

from statecert.analysis.valuations import Stepper, Values
from statecert.base.records import record
from statecert.engines.abstraction.abstraction import Abstraction
from statecert.engines.base import Goal, Moment
from statecert.lower.monitor import Monitor, with_monitors
from statecert.lower.transition_system import Command, Path
from statecert.model.build import eq, evaluator, not_
from statecert.model.expr import TRUE, Expr, Op, Value, conjuncts, const, variables_of


@record
class Candidate:
    """An abstract path, and what it is meant to show. Frame 0 is the start, and the last frame takes no step."""

    path: Path
    goal: Goal | None = None  # over predicates
    last_choices: Values = field(default_factory=dict)  # with which the last configuration meets the goal
    pins: Mapping[int, Sequence[Expr]] = field(default_factory=dict)  # predicates that must hold in some frames
    is_shortest: bool = True


class Frame(NamedTuple):
    command: int | None
    values: Values  # of the abstract system
    demands: tuple[Expr, ...]  # over predicates alone
    updates: Mapping[Expr, Expr]  # of hidden numbers, in terms of hidden numbers
    regions: tuple[Expr, ...]  # the updates of the tracked forms, over predicates


class Framer:
    def __init__(self, abstraction: Abstraction) -> None:
        self._abstraction, self._skeleton = abstraction, abstraction.skeleton
        self._visible: dict[Expr, list[Expr]] = {}
        self._evaluated: dict[tuple[Expr, tuple[Value, ...]], Expr] = {}
        self._reads_hidden: dict[Expr, bool] = {}
        self._stepper = Stepper(abstraction.system)
        self._kept = self._skeleton.hidden | set(abstraction.index.values())

    def frames(self, candidate: Candidate, monitors: Sequence[Monitor], encoded: Sequence[Monitor]) -> list[Frame]:
        """The monitors are given over predicates, and encoded for the abstract system."""
        path, goal, concrete = candidate.path, candidate.goal, self._skeleton.system
        stepper = Stepper(with_monitors(self._abstraction.system, encoded)) if monitors else self._stepper
        values = list(stepper.along(path))
        values[-1] = {**values[-1], **candidate.last_choices}
        watched = [each.constraint for each in monitors if self._is_hidden(each.constraint)]
        fairness = (*self._skeleton.progress, *self._skeleton.fairness, *(f for m in monitors for f in m.fairness))
        unserved = [each for each in fairness if self._is_hidden(each)]
        decisions, frames = (path.start, *path.steps), []
        for number, (decision, here, there) in enumerate(zip(decisions, values, values[1:], strict=False)):
            command = concrete.start if decision.command is None else concrete.commands[decision.command]
            plain = self._abstraction.tracking[command]
            if goal and goal.moment is not Moment.CONFIGURATION and number == len(decisions) - 1:
                frames.append(self._frame(decision.command, here, [plain.meets(goal.condition)], candidate, number))
                continue
            demands = [plain.guard, *(map(plain.instantiate, watched) if number else ())]
            visible = (each for each in self._skeleton.rewritten(command).updates.items() if self._is_hidden(each[1]))
            demands += [eq(value, const(there[term], term.sort)) for term, value in visible]
            if path.loop_start is not None and number > path.loop_start:
                served = [each for each in unserved if self._holds(plain.instantiate(each), here)]
                demands += map(plain.instantiate, served)
                unserved = [each for each in unserved if each not in served]
            frame = self._frame(decision.command, here, demands, candidate, number)
            frames.append(self._with_updates(frame, command))
        is_at_the_end = goal and goal.moment is Moment.CONFIGURATION
        last = self._frame(None, values[-1], [goal.condition] if goal and is_at_the_end else [], candidate, len(frames))
        return [*frames, last]

    def _frame(self, command: int | None, values: Values, demands: list[Expr], of: Candidate, number: int) -> Frame:
        parts = (part for each in demands for part in conjuncts(each) if self._is_hidden(part))
        left = (part for each in parts for part in _clauses(self.evaluated(each, values)))
        return Frame(command, values, tuple(dict.fromkeys((*left, *of.pins.get(number, ())))), {}, ())

    def _with_updates(self, frame: Frame, command: Command) -> Frame:
        hidden, tracked = (
            {term: self.evaluated(value, frame.values) for term, value in each.updates.items() if term in self._kept}
            for each in (command, self._abstraction.tracking[command])
        )
        changed = {term: value for term, value in hidden.items() if value is not term}
        return frame._replace(updates=changed, regions=tuple(tracked.values()))

    def _is_hidden(self, expression: Expr) -> bool:
        if expression not in self._reads_hidden:
            self._reads_hidden[expression] = not self._skeleton.hidden.isdisjoint(variables_of(expression))
        return self._reads_hidden[expression]

    def evaluated(self, expression: Expr, values: Values) -> Expr:
        """With the values of all that is not hidden."""
        if expression not in self._visible:
            self._visible[expression] = [term for term in variables_of(expression) if term not in self._kept]
        terms = self._visible[expression]
        key = expression, tuple(values[term] for term in terms)
        if key not in self._evaluated:
            self._evaluated[key] = evaluator(dict(zip(terms, key[1], strict=True)))(expression)
        return self._evaluated[key]

    def _holds(self, condition: Expr, values: Values) -> bool:
        abstraction, left = self._abstraction, self.evaluated(condition, values)
        predicates = abstraction.predicates
        truths = {predicates.atom(each): abstraction.holds(each, values) for each in predicates.within(left)}
        return evaluator(truths)(left) is TRUE


def _clauses(condition: Expr) -> list[Expr]:
    """As many parts as can be had, so that a conflict names few predicates."""
    if condition.op is Op.NOT and condition.args[0].op is Op.OR:
        return [clause for part in condition.args[0].args for clause in _clauses(not_(part))]
    if condition.op is Op.AND:
        return [clause for part in condition.args for clause in _clauses(part)]
    return [] if condition is TRUE else [condition]
