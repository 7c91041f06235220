"""How the simulator resolves what a model leaves open."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

from statecert.model.chart import Transition
from statecert.model.conflicts import MOST_RIVALS
from statecert.model.expr import BOOL, Number, Sort, Value
from statecert.model.witness import Act, Move, Turn

T = TypeVar("T")


class NotARunError(Exception):
    """The model does not allow the step that was asked for."""


class Chooser(Protocol):
    def transition(self, options: Sequence[Transition], clash: Callable[[Transition, Transition], bool]) -> Transition:
        """One of two or more transitions that could fire."""

    def value(self, sort: Sort, low: Number | None, high: Number | None, owner: str = "") -> Value:
        """An arbitrary value, for an action of the state or transition with that path."""

    def turn(self, options: Sequence[Turn]) -> Turn:
        """What goes next, of things that conflict. The first option keeps the order of the text."""


class Guided:
    """Follows a claimed step. Whether the claim was right is for the caller to compare afterwards."""

    def __init__(self, move: Move) -> None:
        self._fired, self._turns = move.fired, list(move.turns)
        self._values: dict[str, deque[Value]] = defaultdict(deque)
        for owner, value in move.arbitrary:
            self._values[owner].append(value)

    def transition(self, options: Sequence[Transition], clash: Callable[[Transition, Transition], bool]) -> Transition:
        # A region whose pick does not fire must have picked one that loses a clash.
        losers = (option for option in options if any(clash(option, winner) for winner in self._fired))
        return next((option for option in options if option in self._fired), None) or next(losers, options[0])

    def turn(self, options: Sequence[Turn]) -> Turn:
        claimed = next((each for each in self._turns if each in options), None)
        if claimed:
            self._turns.remove(claimed)
        return claimed or options[0]

    def value(self, sort: Sort, low: Number | None, high: Number | None, owner: str = "") -> Value:
        value = self._values[owner].popleft() if self._values[owner] else None
        if value is None or (low is not None and value < low) or (high is not None and value > high):
            raise NotARunError("an arbitrary value is missing or out of its bounds")
        return value


def sample_values(sort: Sort, low: Number | None, high: Number | None) -> list[Value]:
    """Every value of a Boolean or an enumeration, and a few of a number."""
    if sort is BOOL:
        return [False, True]
    if sort.literals:
        return list(range(len(sort.literals)))
    near = [0, 1, -1, *(bound for bound in (low, high) if bound is not None)]
    return [n for n in dict.fromkeys(near) if (low is None or n >= low) and (high is None or n <= high)]


class Scripted:
    """Takes the options at the given positions, and after those always the first."""

    def __init__(self, script: Sequence[int] = ()) -> None:
        self._script = script
        self.widths: list[int] = []

    def _take(self, options: Sequence[T]) -> T:
        turn = len(self.widths)
        self.widths.append(len(options))
        return options[self._script[turn] if turn < len(self._script) else 0]

    def transition(self, options: Sequence[Transition], clash: Callable[[Transition, Transition], bool]) -> Transition:
        return self._take(options)

    def value(self, sort: Sort, low: Number | None, high: Number | None, owner: str = "") -> Value:
        return self._take(sample_values(sort, low, high))

    def turn(self, options: Sequence[Turn]) -> Turn:
        is_past_the_limit = len(options) > MOST_RIVALS and options[0].act is not Act.STEPS
        return options[0] if is_past_the_limit else self._take(options)


def every_outcome(attempt: Callable[[Chooser], T]) -> Iterator[T]:
    """Runs `attempt` once for each way of resolving its choices."""
    script: list[int] = []
    while True:
        chooser = Scripted(script)
        yield attempt(chooser)
        script += [0] * (len(chooser.widths) - len(script))
        while script and script[-1] == chooser.widths[len(script) - 1] - 1:
            script.pop()
        if not script:
            return
        script[-1] += 1
