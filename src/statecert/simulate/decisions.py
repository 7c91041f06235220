"""How the open points of a step were settled, so that it can be written down and taken again."""

from collections.abc import Callable, Iterable, Sequence

from statecert.base.records import entity
from statecert.model.chart import Transition
from statecert.model.expr import Number, Sort, Value
from statecert.model.witness import Turn
from statecert.simulate.choices import Chooser, NotARunError, Scripted
from statecert.simulate.configuration import Step
from statecert.simulate.values import value_in

Clash = Callable[[Transition, Transition], bool]


@entity
class Taken:
    step: Step
    picks: tuple[Transition, ...]  # the winner of each tie, in order
    values: tuple[tuple[Value, Sort], ...]  # the arbitrary ones, in order
    turns: tuple[Turn, ...]  # the things that conflict, in the order in which they went

    def chooser(self) -> "Told":
        return Told(self.picks, [value for value, _ in self.values], [frozenset({each}) for each in self.turns])


class Told:
    """Uses up the picks, values and turns that it was given, and leaves the rest to another chooser."""

    def __init__(
        self,
        picks: Iterable[Transition] = (),
        values: Iterable[Value | str] = (),
        turns: Iterable[frozenset[Turn]] = (),
        otherwise: Chooser | None = None,
    ) -> None:
        """Each of the turns is all that one word of a script can mean."""
        self.picks, self.values, self.turns = list(picks), list(values), list(turns)
        self._otherwise = otherwise or Scripted()
        self._picked: list[Transition] = []
        self._given: list[tuple[Value, Sort]] = []
        self._gone: list[Turn] = []

    def transition(self, options: Sequence[Transition], clash: Clash) -> Transition:
        pick = next((each for each in self.picks if each in options), None)
        if pick:
            self.picks.remove(pick)
        self._picked.append(pick or self._otherwise.transition(options, clash))
        return self._picked[-1]

    def value(self, sort: Sort, low: Number | None, high: Number | None, owner: str = "") -> Value:
        told = self.values.pop(0) if self.values else self._otherwise.value(sort, low, high, owner)
        value = value_in(told, sort) if isinstance(told, str) else told
        if (low is not None and value < low) or (high is not None and value > high):
            raise NotARunError(f"the arbitrary value {told} is out of its bounds")
        self._given.append((value, sort))
        return value

    def turn(self, options: Sequence[Turn]) -> Turn:
        told = next((each for each in self.turns if not each.isdisjoint(options)), None)
        if told:
            self.turns.remove(told)
        self._gone.append(next(filter(told.__contains__, options)) if told else self._otherwise.turn(options))
        return self._gone[-1]

    def taken(self, step: Step) -> Taken:
        return Taken(step, tuple(self._picked), tuple(self._given), tuple(self._gone))
