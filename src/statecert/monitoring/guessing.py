"""Tries each way of settling what a model leaves open and a log leaves out."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from statecert.model.chart import Transition
from statecert.model.expr import Expr, Number, Sort, Value
from statecert.model.witness import Turn
from statecert.monitoring.domains import Domains, values_among
from statecert.monitoring.entries import Hints
from statecert.simulate.choices import NotARunError
from statecert.simulate.decisions import Clash
from statecert.simulate.naming import field_name
from statecert.simulate.values import is_string, values_around

T = TypeVar("T")


class Guesser:
    """A Chooser that takes the next combination of options after each `advance`."""

    def __init__(self, domains: Domains, hints: Hints, lasting: Sequence[tuple[Sort, Value]]) -> None:
        self._domains, self._hints, self._lasting = domains, hints, lasting
        self._turns: list[list[int]] = []  # the position taken, and the number of options
        self._turn = 0
        self.gap: str | None = None  # why the combinations may not be all there are

    def advance(self) -> bool:
        while self._turns and self._turns[-1][0] == self._turns[-1][1] - 1:
            self._turns.pop()
        if self._turns:
            self._turns[-1][0] += 1
        self._turn = 0
        return bool(self._turns)

    def take(self, options: Sequence[T]) -> T:
        if not options:
            raise NotARunError("there is nothing to choose from")
        if self._turn == len(self._turns):
            self._turns.append([0, len(options)])
        self._turn += 1
        return options[self._turns[self._turn - 1][0]]

    def transition(self, options: Sequence[Transition], clash: Clash) -> Transition:
        return self.take(options)

    def turn(self, options: Sequence[Turn]) -> Turn:
        return self.take(options)

    def value(self, sort: Sort, low: Number | None, high: Number | None, owner: str = "") -> Value:
        if not sort.is_numeric and not is_string(sort):
            return self.take(values_around((), sort))
        options = [*values_among(self._hints.texts, sort), *(value for own, value in self._lasting if own is sort)]
        if not self._hints.are_all:
            options += self._domains.guesses(sort, ()) + [each for each in (low, high) if each is not None]
            self.gap = "the model leaves a value open, and the log does not give it under outputs"
        fitting = (each for each in options if (low is None or low <= each) and (high is None or each <= high))
        return self.take(list(dict.fromkeys(fitting)))

    def for_term(self, term: Expr, is_input: bool) -> Value:
        options, are_enough = self._domains.of_term(term, self._hints.texts, is_input)
        if not are_enough:
            self.gap = f"the log does not give {term.name if is_input else f'the field {field_name(term)}'}"
        return self.take(options)


class Guessed(Mapping[Expr, Value]):
    """The inputs, or a payload. One that is not given is guessed only when it is read."""

    def __init__(self, terms: Sequence[Expr], given: Mapping[Expr, Value], guesser: Guesser, are_inputs: bool) -> None:
        self._terms, self._values, self._guesser, self._are_inputs = terms, dict(given), guesser, are_inputs

    def __getitem__(self, term: Expr) -> Value:
        if term not in self._values:
            self._values[term] = self._guesser.for_term(term, self._are_inputs)
        return self._values[term]

    def __contains__(self, term: object) -> bool:
        return term in self._terms

    def __iter__(self) -> Iterator[Expr]:
        return iter(self._terms)

    def __len__(self) -> int:
        return len(self._terms)
