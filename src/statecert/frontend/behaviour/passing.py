"""Sends of what was made elsewhere. It goes as its declared type, though it may be of a more special one."""

from typing import NamedTuple

from statecert.base.source import Span
from statecert.frontend.behaviour.mishaps import events_named_by
from statecert.frontend.expressions.events import Events, EventType, keys_of
from statecert.frontend.instance.ports import Key
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.tree import Instance
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import declared
from statecert.model.faults import ON_MESSAGES
from statecert.model.statements import Block, Send, statements_in


class PassedOn(NamedTuple):
    machine: str
    span: Span
    lost_kinds: frozenset[Key]  # that it may be, and does not count as


class Passing:
    def __init__(self, reach: Reach, events: Events) -> None:
        self._world, self._events, self._faults = reach.world, events, reach.faults.having(*ON_MESSAGES)
        self.found: list[PassedOn] = []  # for the scenarios and protocols, which may ask for such a kind

    def note(self, payload: terms.Term | None, statements: Block, sender: Instance) -> None:
        """Given what a `send` has become. A fault on a kind that is lost would not strike it."""
        if not isinstance(payload, terms.Named) or not (named := declared(payload)) or named.is_definition:
            return
        paths = {each.event for each in statements_in(statements) if isinstance(each, Send)}
        for lost in filter(None, (self._lost_kinds(e) for e in self._events.known.values() if e.path in paths)):
            if any(lost & events_named_by(each) for each in self._faults):
                raise UnreadError("passing on an event whose specializations are told apart", payload.span)
            self.found.append(PassedOn(sender.path, payload.span, lost))

    def _lost_kinds(self, general: EventType) -> frozenset[Key]:
        model, key = self._world.model, general.keys[0]
        special = [] if isinstance(key, str) else model.specializations.get(key, [])
        every = (*(keys_of(model.features.of(e)) for e in special), *(e.keys for e in self._events.kinds[key]))
        return frozenset[Key]().union(*every).difference(general.keys)
