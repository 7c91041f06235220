"""The order in which the things of one step go: any that the chooser picks, where they conflict."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from statecert.model.conflicts import Race
from statecert.model.expr import Fact
from statecert.model.witness import Turn
from statecert.simulate.choices import Chooser
from statecert.simulate.configuration import Step

T = TypeVar("T")


def next_turn(options: Sequence[Turn], step: Step, chooser: Chooser) -> Turn:
    taken = chooser.turn(options)
    if taken != options[0]:
        step.overtakings.append((taken, options[0]))
        step.facts.add((Fact.REORDERED, ""))
    return taken


def in_some_order(
    things: Sequence[T | None], races: Sequence[Race], turn_of: Callable[[T], Turn], step: Step, chooser: Chooser
) -> Iterator[T]:
    """The members of a race trade places, and all else stays where it is. None stands for one that takes no part."""
    race_of = {member: race for race in races for member in race.members}
    waiting = {position: each for position, each in enumerate(things) if each is not None}
    for position in list(waiting):
        if race := race_of.get(position):
            free = (each for each in race.members if each in waiting and waiting.keys().isdisjoint(race.earlier[each]))
            options = {turn_of(waiting[each]): each for each in free}
            position = options[next_turn(list(options), step, chooser)]
        yield waiting.pop(position)
