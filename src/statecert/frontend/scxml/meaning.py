"""The guards and actions of a chart. They are read again and again, until what its data can hold is settled."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from statecert.frontend.scxml.content import Content
from statecert.frontend.scxml.data import Hidden
from statecert.frontend.scxml.directives import Directives
from statecert.frontend.scxml.document import OTHER, Arrow, Document
from statecert.frontend.scxml.events import Events, matches
from statecert.frontend.scxml.expressions import Expressions, Site
from statecert.frontend.scxml.pending import Pending
from statecert.model.expr import Expr, Sort
from statecert.model.statements import Block
from statecert.syntax.lexer import quoted


class Setting(NamedTuple):
    """What is known only once the formulas are read."""

    path: str
    strings: Sort
    watched: Collection[str] = ()  # the events that they name
    untimed: bool = False
    holder: str | None = None  # comes after the chart's own name in the paths of its states


class Reaction(NamedTuple):
    guard: Expr
    effect: Block


class Meaning:
    def __init__(self, document: Document, directives: Directives, setting: Setting) -> None:
        self.document, self.directives, self.path, self.hidden = document, directives, setting.path, Hidden()
        self.paths = {document.root: ".".join(filter(None, (setting.path, setting.holder)))}
        for state in document.states[1:]:
            self.paths[state] = f"{self.paths[state.lineage[-2]]}.{quoted(state.name)}"
        self.paths[document.root] = setting.path
        self.events = Events(document, directives, setting.path, setting.strings, setting.watched)
        self.expressions = Expressions(document, directives, self.events, self.hidden, self.paths, setting.strings)
        self.pending = Pending(setting.path, self.events, self.hidden, directives.capacity, setting.untimed)
        known = None
        while known != (known := self._known()):
            self._read()

    def _known(self) -> tuple[object, ...]:
        """It only grows."""
        events, pending = self.events, self.pending
        cells = (*self.expressions.cells.values(), *(each for own in events.cells.values() for each in own.values()))
        sent = sum(map(len, pending.delayed.values())), len(pending.undelayed), sum(map(len, events.loads.values()))
        held = len(cells), sum(len(each.holds) for each in cells)
        return *sent, *held, len(pending.cancelled_ids), len(self.expressions.tracked)

    def _read(self) -> None:
        self.hidden.attributes.clear()  # their sorts may have changed
        self.content = content = Content(self.path, self.expressions, self.events, self.pending, self.hidden)
        self.expressions.read_first_values(content.gaps)
        states, arriving = self.document.states, dict.fromkeys((*self.events.external, *self.events.loads))
        self.entries = {each: content.entry(each) for each in states}
        self.exits = {each: content.exit(each) for each in states}
        starts = (owner.initial for state in states for owner in (state, *state.histories))
        self.starts = {each: content.block(each.content, each.source, Site()) for each in starts if each}
        self.reactions: dict[Arrow, dict[str | None, Reaction]] = {}  # by event; by None if it has none
        for arrow in self.document.arrows:
            taken = [each for each in arriving if matches(arrow.descriptors, each)]
            awaited = next((OTHER if each == "*" else each for each in arrow.descriptors), None)
            events: Sequence[str | None] = taken or (awaited,)
            self.reactions[arrow] = {each: self._reaction(arrow, each) for each in events}

    def _reaction(self, arrow: Arrow, event: str | None) -> Reaction:
        guard = self.content.condition(arrow.cond, Site(event, is_action=False))
        return Reaction(guard, self.content.block(arrow.content, arrow.source, Site(event)))
