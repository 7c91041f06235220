"""A system in the shape that checkers which list states need: steps that pick what they read, and an observer.

Inputs are no part of a state here. A step picks those that it or the watched property reads, and forgets them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil, floor

from statecert.analysis.intervals import Box, between
from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.export.explicit.machine_integers import TOO_WIDE, MachineIntegers
from statecert.export.explicit.observer import NO_RUN, NOTHING, Check, Observer, described
from statecert.export.exported import exported
from statecert.export.formats import omission_warnings
from statecert.export.identifiers import Identifiers
from statecert.export.labels import Label, Labels, place
from statecert.lower.transition_system import Command, Variable
from statecert.model.build import all_of, evaluator
from statecert.model.expr import FALSE, TRUE, ZERO, Expr, Fact, atom, atoms_of, conjuncts, variables_of
from statecert.model.system import System
from statecert.model.text import formula_text, range_text

_MOST_VALUES_TRIED = 1024


@dataclass(frozen=True)
class Target:
    name: str
    is_reserved: Callable[[str], bool]
    adjust: Callable[[str], str]  # for `Identifiers`
    notices_overflow: bool
    about_a_guess: str  # what becomes of a variable with no known bound; `{}` is the range guessed for it
    most_properties: int | None = None


@dataclass(frozen=True)
class Pick:
    """An input or a choice."""

    variable: Variable
    runs: Sequence[tuple[int, int]]  # the first and last of each run of its values


@dataclass(frozen=True)
class Step:
    label: Label
    picks: Sequence[Pick]
    guard: Expr
    updates: Mapping[Expr, Expr]
    notes: Mapping[Expr, Expr]  # when each atom that the observer reads holds
    elapsed: Expr
    divisible: Expr | None  # the length of a wait, if waits of one tick reach the same states


class ExplicitModel:
    """Raises InputError for a system whose values cannot be listed in 32 bits."""

    def __init__(self, source: System, target: Target) -> None:
        self.source, self._target = source, target
        self._reduced = reduced = exported(source, may_guess=True)
        if reduced.reduction is None:
            culprit = reduced.unbounded.name if reduced.unbounded else "a number"
            message = (
                f"{source.name} cannot be exported to {target.name}: no finite set of values was found for {culprit}"
            )
            advice = "give it a range and the type Integer, or use --export smv, which has unbounded and Real numbers"
            raise error(Code.E_UNSUPPORTED, message, source.span, help=advice)
        system = reduced.system
        self.state = system.state
        self.guessed = [each for each in self.state if each.term.name in {t.name for t in reduced.reduction.guessed}]
        unchecked = {each.term for each in self.guessed if target.notices_overflow}
        self.integers = MachineIntegers(system.variable.values(), unchecked)
        self.labels = Labels(source, system)
        self.identifiers = Identifiers(
            lambda name: name in (NOTHING, NO_RUN) or target.is_reserved(name), target.adjust
        )
        self.observer = Observer(reduced, self.integers, self.labels, self.identifiers, target.most_properties)
        self.atoms = atoms_of(*self.observer.expressions)
        self._counts_time = self.observer.counts_time
        self._unsettled = [self.integers.portable(part) for each in system.input_ranges for part in conjuncts(each)]
        self.picks = {each.term: self._pick(each) for each in (*system.inputs, *system.choices)}
        self._order = {term: position for position, term in enumerate(self.picks)}
        self.ranges = all_of(self._unsettled)  # what the picks do not ensure
        self.watched_inputs = {term: when for term, when in self._watched_inputs() if when is not FALSE}
        read_at_start = variables_of(system.start.guard, *system.start.updates.values())
        starts_on_ranges = not set(read_at_start).isdisjoint(variables_of(self.ranges))
        self.start = self._step(
            system.start,
            Label("start", "Each machine enters its initial states."),
            self.ranges if starts_on_ranges else TRUE,
        )
        self.steps = [self._step(each, self.labels.step(each), TRUE) for each in system.commands]
        self._refuse_wide_numbers()

    def is_on_states(self, check: Check) -> bool:
        """Whether it is an invariant that reads nothing but the model's state."""
        if check.invariant is None or atoms_of(check.invariant):
            return False
        return set(variables_of(check.invariant)) <= {each.term for each in self.state}

    @property
    def expressions(self) -> list[Expr]:
        """All but those of the observer's own variables."""
        found = [self.ranges, *self.observer.expressions]
        for step in (self.start, *self.steps):
            found += [step.guard, *step.updates.values(), *step.notes.values()]
        return found

    @property
    def keeps_configurations(self) -> bool:
        """Whether the states are those that statecert counts."""
        reduction = self._reduced.reduction
        return len(self.state) == len(self._reduced.lowered.state) and not (
            reduction and reduction.merges_configurations
        )

    def warnings(self) -> tuple[Diagnostic, ...]:
        omitted = {claim.id: reason for claim, reason in self.observer.omitted.items()}
        guesses = (Diagnostic(Code.W_NOT_EXPORTED, text, self.source.span) for text in self._guesses())
        return (*omission_warnings(self.source, omitted, self._target.name), *guesses, *self._reduced.caveats)

    def remarks(self) -> Iterator[str]:
        """What the reader of any such export should know first."""
        source = self.source
        yield f"{source.name} ({place(source.span)}), exported by statecert."
        yield from self._reduced.remarks()
        yield from self._guesses()
        yield from (each.message for each in self._reduced.caveats)
        for claim in source.properties:
            if claim in self.observer.omitted:
                yield f"NOT EXPORTED: {described(claim)}"
                yield f"Reason: {self.observer.omitted[claim]}"

    def _guesses(self) -> Iterator[str]:
        for each in self.guessed:
            consequence = self._target.about_a_guess.format(range_text(each.low, each.high))
            yield f"No bound was found for {each.term.name}. {consequence}"

    def _pick(self, variable: Variable) -> Pick:
        """Takes over the ranges that speak of this variable alone."""
        term = variable.term
        interval = between(term.sort, variable.low, variable.high)
        low, high = ceil(interval.low), floor(interval.high)
        own, runs = [each for each in self._unsettled if variables_of(each) == [term]], [(low, max(low, high))]
        if high - low >= _MOST_VALUES_TRIED:
            own = [each for each in own if Box({term: interval}).assuming(each, False) is None]
        elif own:
            allowed = [value for value in range(low, high + 1) if evaluator({term: value})(all_of(own)) is TRUE]
            groups = (list(run) for _, run in groupby(enumerate(allowed), lambda item: item[1] - item[0]))
            own, runs = (own, [(run[0][1], run[-1][1]) for run in groups]) if allowed else ([], runs)
        self._unsettled = [each for each in self._unsettled if each not in own]
        return Pick(variable, runs)

    def _watched_inputs(self) -> Iterator[tuple[Expr, Expr]]:
        """When each input must be picked even for a step that does not read it."""
        constrained = variables_of(self.ranges)
        for each in self._reduced.system.inputs:
            yield each.term, TRUE if each.term in constrained else self.observer.reading(each.term)

    def _step(self, command: Command, label: Label, also: Expr) -> Step:
        portable, is_start = self.integers.portable, command is self._reduced.system.start
        updates = {term: portable(value) for term, value in command.updates.items()}
        notes = {each: portable(command.facts[each]) for each in self.atoms if each in command.facts and not is_start}
        elapsed = command.ticks if self._counts_time and atom(Fact.TIME_PASSES) in command.facts else ZERO
        guard = all_of([also, portable(command.guard)])
        read = [term for term in variables_of(guard, elapsed, *updates.values(), *notes.values()) if term in self.picks]
        picks = [self.picks[term] for term in sorted(read, key=self._order.__getitem__)]
        only_counts_down = not command.faults and all(command.ticks in variables_of(each) for each in updates.values())
        divisible = command.ticks if command.ticks is not ZERO and only_counts_down else None
        return Step(label, picks, guard, updates, notes, elapsed, divisible)

    def _refuse_wide_numbers(self) -> None:
        system = self._reduced.system
        roots = [*system.variable, self.ranges, *map(self.integers.portable, system.progress + system.fairness)]
        for step in (self.start, *self.steps):
            roots += [step.guard, *step.updates.values(), *step.notes.values()]
        if wide := self.integers.too_wide(roots):
            names = ", ".join(each.name for each in variables_of(wide) if each.sort.is_numeric)
            names = names or formula_text(wide, lambda each: each.name)
            message = f"{self.source.name} cannot be exported to {self._target.name}: {TOO_WIDE} ({names})"
            raise error(Code.E_LIMIT, message, self.source.span, help="--export smv has wider numbers")
