"""A transition system as one step function, and the variations of it that the questions need."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

from statecert.base.records import entity
from statecert.engines.base import Goal, Moment
from statecert.lower.merged import MergedStep
from statecert.lower.transition_system import TransitionSystem, Variable
from statecert.model.build import all_of, and_, any_of, eq, le, not_, substitute
from statecert.model.expr import FALSE, TRUE, Expr, Op, Value, const, var, walk

Values = Mapping[Expr, Value]


def after(term: Expr) -> Expr:
    """The state variable as it is after the step."""
    return var(f"{term.name}#after", term.sort)


def bounds_of(variable: Variable) -> list[Expr]:
    low = [] if variable.low is None else [le(const(variable.low), variable.term)]
    return low + ([] if variable.high is None else [le(variable.term, const(variable.high))])


def equal_to(values: Values, terms: Iterable[Expr]) -> Expr:
    return all_of(eq(term, const(values[term], term.sort)) for term in terms)


@entity
class Relation:
    """The start is a step from arbitrary values of all the variables."""

    state: tuple[Expr, ...]
    free: tuple[Expr, ...]  # inputs and choices: set afresh for each step
    assumed: Expr  # of the free variables
    start_guard: Expr
    start_updates: Mapping[Expr, Expr]
    guard: Expr
    updates: Mapping[Expr, Expr]  # the other state variables keep their values

    def __post_init__(self) -> None:
        if len(self._readable) != 2 * len(self.state) + len(self.free):
            raise ValueError("two variables of the transition system have one name")

    @cached_property
    def start(self) -> Expr:
        return and_(self.start_guard, *(eq(after(term), self.start_updates.get(term, term)) for term in self.state))

    @cached_property
    def step(self) -> Expr:
        return and_(self.guard, *(eq(after(term), self.updates.get(term, term)) for term in self.state))

    @cached_property
    def changes(self) -> Expr:
        return any_of(not_(eq(after(term), term)) for term in self.updates)

    @cached_property
    def control(self) -> list[Expr]:
        return [term for term in self.updates if not term.sort.is_numeric]

    @cached_property
    def numbers(self) -> list[Expr]:
        return [term for term in self.updates if term.sort.is_numeric]

    @cached_property
    def _readable(self) -> set[Expr]:
        return {*self.state, *self.free, *map(after, self.state)}

    def check_reads(self, condition: Expr) -> None:
        """A stray variable would have one value for all steps, and a proof could lean on that."""
        if strays := [part.name for part in walk([condition], self._readable) if part.op is Op.VAR]:
            del self.__dict__["_readable"]  # the walk has added it
            raise ValueError(f"{strays[0]} is not a variable of this transition system")

    def ending_in(self, state: Values) -> Expr:
        return all_of(eq(after(term), const(state[term], term.sort)) for term in self.state)

    def before_step(self, condition: Expr) -> Expr:
        """A condition that reads `after` variables, in terms of the others."""
        return substitute(condition, {after(term): self.updates.get(term, term) for term in self.state})

    def only_when(self, condition: Expr) -> Relation:
        return self if condition is TRUE else replace(self, guard=and_(self.guard, condition))

    def starting_in(self, condition: Expr) -> Relation:
        return replace(self, start_guard=condition, start_updates={})

    def starting_only_in(self, condition: Expr) -> Relation:
        return replace(self, start_guard=and_(self.start_guard, substitute(condition, self.start_updates)))

    def extended(self, first: Mapping[Expr, Expr], updates: Mapping[Expr, Expr], choices: Iterable[Expr]) -> Relation:
        """With a new state variable for each key of `first`."""
        return replace(
            self,
            state=(*self.state, *first),
            free=(*self.free, *choices),
            start_updates={**self.start_updates, **first},
            updates={**self.updates, **updates},
        )

    def latching(self, inputs: Iterable[Expr]) -> Relation:
        """With the inputs as state variables, so that a state is a whole configuration."""
        fresh = {term: var(f"{term.name}#fresh", term.sort) for term in inputs}
        if not fresh:
            return self
        return Relation(
            (*self.state, *fresh),
            tuple(fresh.get(term, term) for term in self.free),
            substitute(self.assumed, fresh),
            and_(self.assumed, self.start_guard),
            {**self.start_updates, **fresh},
            self.guard,
            {**self.updates, **fresh},
        )


class Merged:
    """A transition system with its relation, and its goals as conditions on that relation's variables."""

    def __init__(self, system: TransitionSystem) -> None:
        self.system = system
        self.step = step = MergedStep(system)
        free = (*system.inputs, *system.choices)
        self.relation = Relation(
            tuple(each.term for each in system.state),
            (*(each.term for each in free), step.selector),
            and_(*system.input_ranges, *(bound for each in free for bound in bounds_of(each))),
            system.start.guard,
            system.start.updates,
            step.guard,
            step.updates,
        )

    @cached_property
    def latched(self) -> Relation:
        return self.relation.latching(each.term for each in self.system.inputs)

    @cached_property
    def fairness(self) -> list[Expr]:
        return [self.step.instantiate(each) for each in (*self.system.progress, *self.system.fairness)]

    def target(self, goal: Goal) -> Expr:
        if goal.moment is Moment.CONFIGURATION:
            return goal.condition
        return self.step.for_selected(lambda command: command.meets(goal.condition))

    def target_at_start(self, goal: Goal) -> Expr:
        return self.system.start.meets(goal.condition) if goal.moment is Moment.START_OR_STEP else FALSE
