"""SCXML exits for all the transitions of a step, then runs their content, then enters. The model fires each whole.

Where that can make a difference, an action only sets a flag in its place, and a last region runs those that are
flagged in SCXML's order.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from statecert.frontend.scxml.content import when
from statecert.frontend.scxml.data import Hidden, implied
from statecert.frontend.scxml.document import Arrow, Vertex
from statecert.model.build import any_of
from statecert.model.expr import BOOL, FALSE, TRUE, Expr
from statecert.model.statements import Block, Statement

Role = Literal["exit", "entry", "initial", "history"]
_AT_ENTRY: tuple[Role, ...] = ("entry", "initial", "history")


class _Action(NamedTuple):
    flag: Expr
    block: Block


class Ordering:
    def __init__(self, paths: Mapping[Vertex, str], hidden: Hidden, is_needed: bool) -> None:
        self._paths, self._hidden, self.is_needed = paths, hidden, is_needed
        self._actions: dict[tuple[Vertex, Role], _Action] = {}

    def of_state(self, state: Vertex, role: Role, block: Block) -> Block:
        """What stands in the action's place."""
        if not (self.is_needed and block):
            return block
        flag = self._hidden.variable(f"{self._paths[state]}#{role}", BOOL, state.node.span)
        self._actions[state, role] = _Action(flag, block)
        return (implied(state.node.span, flag, TRUE),)

    def of_arrow(self, arrow: Arrow, block: Block) -> Block:
        return (implied(arrow.span, self._flag(arrow), TRUE),) if self.is_needed and block else block

    def _flag(self, arrow: Arrow) -> Expr:
        name = f"{self._paths[arrow.source]}#effect{arrow.source.arrows.index(arrow) + 1}"
        return self._hidden.variable(name, BOOL, arrow.span)

    def _flagged(self, states: Sequence[Vertex], *roles: Role) -> Iterator[Statement]:
        for state, role in ((state, role) for state in states for role in roles if (state, role) in self._actions):
            (flag, block), span = self._actions[state, role], state.node.span
            yield from (*when(span, flag, block), implied(span, flag, FALSE))

    def at_the_start(self) -> Block:
        return tuple(self._flagged(list(self._paths), *_AT_ENTRY))

    def of_step(self, order: Sequence[tuple[Arrow, Expr]], effects: Mapping[Arrow, Block]) -> Block:
        """Of one event. `order` has each of its transitions at each place that it can have, with when it does."""
        acting = groupby((each for each in order if effects[each[0]]), key=lambda each: each[0])
        places = [(arrow, any_of(is_here for _, is_here in run)) for arrow, run in acting]
        before, content = list[Statement](), list[Statement]()
        for number, (arrow, is_here) in enumerate(places):
            runs = self._flag(arrow)
            if sum(other is arrow for other, _ in places) > 1:  # before any action changes what the guards read
                runs = self._hidden.temporary(f"{runs.name}#place{number + 1}", BOOL, arrow.span)
                before.append(implied(arrow.span, runs, is_here))
            content += when(arrow.span, runs, effects[arrow])
        content += (implied(arrow.span, self._flag(arrow), FALSE) for arrow, block in effects.items() if block)
        acting_states = [
            each for each in self._paths if any((each, role) in self._actions for role in ("exit", *_AT_ENTRY))
        ]
        exited = [each for each in acting_states if any(_may_pass(e, each, [e.source]) for e in effects)]
        entered = [each for each in acting_states if any(_may_pass(e, each, e.targets) for e in effects)]
        return *before, *self._flagged(exited[::-1], "exit"), *content, *self._flagged(entered, *_AT_ENTRY)


def _may_pass(arrow: Arrow, state: Vertex, ends: Sequence[Vertex]) -> bool:
    """Whether it may exit the state on its way from those ends, or enter it on its way to them."""
    is_inside = arrow.domain is not None and state.is_below(arrow.domain)
    return is_inside and all(state.is_in_line_with(each.place) or state.is_beside(each.place) for each in ends)
