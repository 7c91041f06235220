"""What may happen to a message that is sent while a fault on it is present."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from statecert.base.diagnostics import Code, error
from statecert.frontend.behaviour.delays import Delays, Receiver
from statecert.frontend.behaviour.routing import Arrival
from statecert.frontend.expressions.events import EventType
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.faults import Declared
from statecert.frontend.instance.ports import Key, Route
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.tree import Instance
from statecert.frontend.instance.wiring import key_of, type_key
from statecert.frontend.semantic.kinds import Kind
from statecert.model.build import any_of
from statecert.model.chart import Signal
from statecert.model.expr import BOOL, FALSE
from statecert.model.faults import Mode
from statecert.model.statements import Assign, Block, Faulty, Havoc, If, Send
from statecert.transform.transit import Receivers, Transit

_LOSING = (Mode.SILENT, Mode.LOST)
_IN_ORDER = (*_LOSING, Mode.REPEATED, Mode.CORRUPT, Mode.LATE)  # so that each copy can be corrupt, and late
_MOST_ON_A_MESSAGE = 8


class Leg(NamedTuple):
    """The way of a message to one of its receivers."""

    machine: Instance
    port: Instance | None
    route: Route
    passed: list[Instance]  # the ports on its way, or on that to another receiver

    @property
    def receiver(self) -> Receiver:
        return self.machine.path, self.port.path if self.port else None


def items_struck_by(declared: Declared) -> list[Instance]:
    return [each for each in declared.holder.world.find(declared.on, declared.scope) if each.kind is Kind.ITEM]


def events_named_by(declared: Declared) -> set[Key | None]:
    return {key_of(declared.on), *map(type_key, items_struck_by(declared))}


class Mishaps:
    def __init__(self, reach: Reach, expressions: Expressions, delays: Delays) -> None:
        self._reach, self._data, self._delays = reach, expressions.data, delays
        self._faults = [each for mode in _IN_ORDER for each in reach.faults.having(mode)]
        self._spurious = reach.faults.having(Mode.SPURIOUS)
        self._held_back: dict[str, dict[Signal, Receivers]] = {}
        self.ends: dict[str, set[Arrival]] = defaultdict(set)  # by each spurious fault, where the real messages go
        self.struck: dict[str, set[EventType]] = {}  # by each fault, the events that it can strike

    def _is_on(self, declared: Declared, event: EventType, sender: Instance, leg: Leg) -> bool:
        """A fault is on what its part sends, passes on or is sent. One on the item of a port, on what goes that way."""
        survey, ends, way = self._reach.survey, {sender, leg.machine}, [*leg.passed, *filter(None, [leg.port])]
        if declared.fault.mode is Mode.SILENT:
            part = declared.target or declared.holder
            return ends.isdisjoint(survey.machines_in(part)) and any(each.is_in(part) for each in way)
        if events_named_by(declared).isdisjoint(event.keys):
            return False
        if ports := [each.port for each in items_struck_by(declared) if each.port]:
            return any(each.is_in(port) for port in ports for each in way)
        is_through = any(each.is_in(declared.holder) for each in way)
        return is_through or not ends.isdisjoint(survey.machines_at(declared.holder))

    def sends(self, plain: Send, event: EventType, sender: Instance, legs: Sequence[Leg]) -> Block:
        for each in self._spurious:
            self.ends[each.fault.name].update(leg[:2] for leg in legs if self._is_on(each, event, sender, leg))
        on = [[each for each in self._faults if self._is_on(each, event, sender, leg)] for leg in legs]
        if not any(on):
            return (plain,)
        apart = (each for leg, own in zip(legs, on, strict=True) for each in self._along(plain, event, leg, own))
        return (Faulty(plain.span, any_of(each.fault.present for own in on for each in own), tuple(apart), (plain,)),)

    def _along(self, send: Send, event: EventType, leg: Leg, faults: Sequence[Declared]) -> Block:
        if len(faults) > _MOST_ON_A_MESSAGE:
            raise error(Code.E_LIMIT, f"at most {_MOST_ON_A_MESSAGE} faults can be on one message", send.span)
        receivers = self._delays.receivers(event.path, [(leg.receiver, leg.route)])
        if not faults:
            return (replace(send, receivers=receivers),)
        fault, rest, span = faults[0].fault, faults[1:], send.span
        self.struck.setdefault(fault.name, set()).add(event)
        if fault.mode is Mode.SILENT and leg.route:
            what = f"a silent part, {fault.target}, on a way with a delay"
            self._reach.world.ledger.doubt(what, fault.span, "put a fault with mode=lost on the event instead")
        spared = self._along(send, event, leg, rest)
        if fault.mode is Mode.CORRUPT:
            junk = {field: self._data.auxiliary("corrupt", field.sort, span) for field, _ in send.payload}
            struck: Block = tuple(Havoc(span, junk[e], event.types[e].low, event.types[e].high, True) for e in junk)
            struck += self._along(replace(send, payload=tuple(junk.items())), event, leg, rest)
        elif fault.mode is Mode.LATE:
            onward = self._held_back.setdefault(fault.name, {})
            ways = (Signal(event.path, leg.machine.path + f"#{number}" * bool(number)) for number in count())
            signal = next(each for each in ways if onward.setdefault(each, receivers) == receivers)
            struck = (replace(send, receivers=((f"{fault.path}#late", signal.port),)),)
        else:
            struck = (*spared, *self._along(replace(send, meant=()), event, leg, rest)) * (fault.mode is Mode.REPEATED)
        to = self._reach.faults.below(self._reach.survey.owner(leg.machine).path)
        fate = Mode.LOST if fault.mode in _LOSING else fault.mode
        meant = receivers if fate is Mode.LOST and send.meant is None else ()
        told = replace(send, receivers=(), meant=meant, mishap=(fault.name, f"{event.names[-1]} to {to} is {fate}"))
        strikes = self._data.auxiliary("strikes", BOOL, span)
        drawn = If(span, fault.present, (Havoc(span, strikes, is_implied=True),))
        return Assign(span, strikes, FALSE, True), drawn, If(span, strikes, (told, *struck), spared)

    def transits(self, capacities: dict[Instance, int]) -> list[Transit]:
        """What holds back the late messages of each fault."""
        found = []
        for name, onward in self._held_back.items():
            declared = self._reach.faults.declared[name]
            capacity = next((capacities[each] for each in declared.holder.lineage() if each in capacities), None)
            path, span = f"{declared.fault.path}#late", declared.fault.span
            found.append(Transit(path, f"{name} (late)", span, None, capacity, onward, keeps_order=False))
        return found
