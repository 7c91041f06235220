"""Sends of what was made elsewhere. It goes as its declared type, though it may be of a more special one."""

from typing import NamedTuple

from statecert.base.source import Span
from statecert.frontend.expressions.events import Events, EventType, keys_of
from statecert.frontend.instance.ports import Key
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.tree import Instance
from statecert.frontend.instance.wiring import key_of, type_key
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import declared
from statecert.frontend.semantic.kinds import Kind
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
            items = (e for one in self._faults for e in self._world.find(one.on, one.scope) if e.kind is Kind.ITEM)
            if not lost.isdisjoint((*(key_of(each.on) for each in self._faults), *map(type_key, items))):
                raise UnreadError("passing on an event whose specializations are told apart", payload.span)
            self.found.append(PassedOn(sender.path, payload.span, lost))

    def _lost_kinds(self, general: EventType) -> frozenset[Key]:
        model, key = self._world.model, general.keys[0]
        special = [] if isinstance(key, str) else model.specializations.get(key, [])
        every = (*(keys_of(model.features.of(e)) for e in special), *(e.keys for e in self._events.kinds[key]))
        return frozenset[Key]().union(*every).difference(general.keys)
