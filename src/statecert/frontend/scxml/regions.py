"""The hidden regions that run beside a chart."""

from typing import Any, NamedTuple

from statecert.base.source import Span
from statecert.model.chart import State, Transition, Trigger
from statecert.model.statements import Block


class Region(NamedTuple):
    state: State
    transitions: list[Transition]

    def add(self, source: State, target: State | None, trigger: Trigger, **details: Any) -> None:
        """A transition that is no part of what the author wrote."""
        name = f"{source.name}->{(target or source).name}"
        span = (target if target and source is self.state.children[0] else source).span
        path = f"{self.state.path}.({len(self.transitions)})"
        self.transitions.append(Transition(path, name, span, source, target, trigger, is_implied=True, **details))


def hidden_state(path: str, name: str, span: Span, *children: State, entry: Block = ()) -> State:
    return State(path, name, span, children=children, entry=entry, is_implicit=True, is_hidden=True)


def region(path: str, name: str, *places: tuple[str, Span], entry: Block = ()) -> Region:
    """It starts in the first of its places, each of which has a name and the text that it is about."""
    inside = [hidden_state(f"{path}.place{number + 1}", *each) for number, each in enumerate(places)]
    found = Region(hidden_state(path, name, inside[0].span, *inside, entry=entry), [])
    found.add(found.state, inside[0], Trigger.INITIAL)
    return found
