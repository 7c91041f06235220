"""The one form that every engine and every checker export reads."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import field, replace
from functools import cached_property, lru_cache

from statecert.base.records import entity, record
from statecert.model.build import and_, rebuild, substitute
from statecert.model.expr import FALSE, ZERO, Expr, Fact, Number, Value, atoms_of, default_value, fold
from statecert.model.witness import Stimulus, Turn

_atoms_in = lru_cache(maxsize=1 << 10)(atoms_of)


@record
class Variable:
    """The bounds of an input or a choice are assumed. Those of a state variable are a claim that engines check."""

    term: Expr
    meaning: str
    low: Number | None = None
    high: Number | None = None
    carries: Expr | None = None  # the attribute or payload field whose value it holds

    @property
    def any_value(self) -> Value:
        """For where it does not matter."""
        return next(each for each in (self.low, self.high, default_value(self.term.sort)) if each is not None)

    @property
    def is_finite(self) -> bool:
        return not self.term.sort.is_numeric or (self.low is not None and self.high is not None)


@entity
class Command:
    """The steps of one stimulus. Every expression reads the state before the step, the inputs and the choices."""

    stimulus: Stimulus
    offered: Expr
    guard: Expr  # offered, and without a fault
    updates: Mapping[Expr, Expr]  # the other state variables keep their values
    facts: Mapping[Expr, Expr]  # when each atom holds of the step; a missing one never does
    faults: Mapping[Expr, Expr]  # likewise for the reason why an offered step cannot be taken
    ticks: Expr = ZERO
    # Needed only to name a step to the simulator.
    payload: Mapping[Expr, Expr] = field(default_factory=dict)
    arbitrary: tuple[tuple[Expr, Expr], ...] = ()  # when each such choice is used, in order
    owners: tuple[str, ...] = ()  # for each of those, the state or transition whose action uses it
    turns: tuple[tuple[Expr, Turn], ...] = ()  # when each is taken, in order
    rounded: tuple[tuple[Expr, str, Expr], ...] = ()  # when each such timer is, and to how many ticks

    def instantiate(self, condition: Expr) -> Expr:
        """A condition on any step, as a condition on this command's variables."""
        atoms = {part: self.facts.get(part, FALSE) for part in _atoms_in(condition)}
        return fold(condition, rebuild, atoms) if atoms else condition

    def meets(self, goal: Expr) -> Expr:
        """When this command takes a step that meets the goal; or, if the goal is a fault, fails in that way."""
        if goal in self.faults:
            return and_(self.offered, self.faults[goal])
        return and_(self.guard, self.instantiate(goal))

    def conditions(self) -> Iterator[Expr]:
        yield from (self.offered, self.guard, self.ticks)
        yield from self.facts.values()
        yield from self.faults.values()

    def rewritten(self, rewrite: Callable[[Expr], Expr], updates: Mapping[Expr, Expr]) -> Command:
        return replace(
            self,
            offered=rewrite(self.offered),
            guard=rewrite(self.guard),
            updates=updates,
            facts={fact: rewrite(condition) for fact, condition in self.facts.items()},
            faults={fault: rewrite(condition) for fault, condition in self.faults.items()},
            payload={},
            arbitrary=(),
            owners=(),
            turns=(),
            rounded=(),
        )


@entity
class TransitionSystem:
    state: tuple[Variable, ...]
    inputs: tuple[Variable, ...]  # part of a configuration, but set afresh after every step
    choices: tuple[Variable, ...]  # what one step leaves open
    input_ranges: tuple[Expr, ...]
    start: Command  # updates every state variable, and reads none
    commands: tuple[Command, ...]
    definitions: Mapping[Expr, Expr]  # of the atoms that speak of a configuration
    progress: tuple[Expr, ...]  # the fairness that the semantics gives, as conditions on steps
    fairness: tuple[Expr, ...]  # the user's
    affinities: tuple[tuple[str, ...], ...] = ()  # the names of variables that are used together
    runs: tuple[tuple[str, ...], ...] = ()  # and of those that should follow one another, as the places of a queue
    # For each machine, the variables of its queue. The first holds the first event, and other machines only append.
    mailboxes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    memories: Mapping[Expr, Expr] = field(default_factory=dict)  # what each `prev` of the formulas is

    @cached_property
    def variable(self) -> dict[Expr, Variable]:
        return {each.term: each for each in (*self.state, *self.inputs, *self.choices)}

    @cached_property
    def injecting(self) -> tuple[int, ...]:
        """The positions of the commands that let a fault occur, or end."""
        stimuli = enumerate(each.stimulus for each in self.commands)
        return tuple(n for n, each in stimuli if each.signal and each.machines[0].is_stand_in)

    def facts(self, kind: Fact) -> list[Expr]:
        """The atoms of that kind that some step or the start may have."""
        found = (each for command in (self.start, *self.commands) for each in command.facts)
        return list(dict.fromkeys(each for each in found if each.value[0] is kind))

    def define(self, formula: Expr) -> Expr:
        """Replaces the atoms that speak of a configuration, leaving those that speak of a step."""
        return substitute(substitute(formula, self.memories) if self.memories else formula, self.definitions)

    def conditions(self) -> Iterator[Expr]:
        """Every expression but the updates."""
        for command in (self.start, *self.commands):
            yield from command.conditions()
        yield from (*self.input_ranges, *self.definitions.values(), *self.progress, *self.fairness)


@record
class Decision:
    """One step of a path: the position of its command (none for the start), and values for the inputs and choices."""

    command: int | None
    values: Mapping[Expr, Value]


@record
class Path:
    start: Decision
    steps: tuple[Decision, ...]
    last_inputs: Mapping[Expr, Value]
    loop_start: int | None = None

    def mapped(self, translate: Callable[[Mapping[Expr, Value]], Mapping[Expr, Value]]) -> Path:
        start, *steps = (Decision(step.command, translate(step.values)) for step in (self.start, *self.steps))
        return Path(start, tuple(steps), translate(self.last_inputs), self.loop_start)
