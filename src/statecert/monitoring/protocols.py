"""Checks a log of messages against a protocol, with no model."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import NamedTuple

from statecert.base.diagnostics import Code, did_you_mean, error
from statecert.base.sequences import Message, Protocol, arrows_in
from statecert.base.spelling import is_near_miss
from statecert.model.conversations import Action, allowed_text
from statecert.model.text import counted
from statecert.monitoring.entries import fields_of
from statecert.monitoring.logs import Line, follow_log
from statecert.monitoring.result import MonitorResult, Outcome
from statecert.transform.protocols.projection import projections_of

_KEYS = {"from": ("from", "sender"), "to": ("to", "receiver"), "message": ("message", "event")}
_MOST_WAITING = 1_000


def monitor_messages(protocol: Protocol, log: str | PathLike[str] | Iterable[Line]) -> MonitorResult:
    return follow_log(log, lambda _: _Monitor(protocol))


def _message_in(fields: Mapping[str, object]) -> Message:
    texts: list[str] = []
    for key, spellings in _KEYS.items():
        found = {value for name, value in fields.items() if str(name).lower() in spellings and isinstance(value, str)}
        if len(found) != 1:
            hint = 'write {"from": "client", "to": "server", "message": "Order"}'
            raise error(Code.E_SYNTAX, f"this entry needs one text for '{key}'", help=hint)
        texts += found
    return Message(*texts)


class _Option(NamedTuple):
    """Where a participant may be."""

    position: int
    waiting: tuple[Action, ...] = ()  # the messages that it has yet to take


class _Monitor:
    """An entry is a send. Its receiver takes the message once its projection allows that."""

    def __init__(self, protocol: Protocol) -> None:
        self._name, self._projections = protocol.name or "", projections_of(protocol)
        self._names = {shown: name for name, shown in protocol.aliases.items()} | {e: e for e in self._projections}
        self._labels = {each.message.label for each in arrows_in(protocol.body)}
        self._options = {each: [_Option(0)] for each in self._projections}
        self._entries = self._ignored = 0

    def follow(self, line: Line, number: int) -> MonitorResult | None:
        source, target, label = _message_in(fields_of(line))
        sender, receiver, self._entries = self._participant(source), self._participant(target), self._entries + 1
        if sender is None or receiver is None or sender == receiver:
            self._ignored += 1
            return None
        label = label if label in self._labels else label.partition("(")[0].strip()
        send, before, projection = Action(True, receiver, label), self._options[sender], self._projections[sender]
        ready = (each for each in before if send in projection[each.position].moves)
        if not (after := [each._replace(position=projection[each.position].moves[send]) for each in ready]):
            allowed = " or ".join(dict.fromkeys(allowed_text(projection[each.position]) for each in before))
            hint = None if label in self._labels else did_you_mean(label, self._labels)
            notes = (f"the protocol lets {sender} {allowed}", *filter(None, [hint]))
            return self._result("violated", number, f"{sender} may not send {label} to {receiver} here", notes)
        self._settle(sender, after)
        take = Action(False, sender, label)
        self._settle(receiver, [each._replace(waiting=(*each.waiting, take)) for each in self._options[receiver]])
        return None

    def _participant(self, name: str) -> str | None:
        """A misspelt one would let its messages pass unchecked."""
        for meant in () if name in self._names else self._names:
            if is_near_miss(name, meant) or name.casefold() == meant.casefold():
                raise error(Code.E_UNKNOWN_NAME, f"{name} is no participant", help=f"did you mean '{meant}'?")
        return self._names.get(name)

    def _settle(self, name: str, options: list[_Option]) -> None:
        """It takes all that it can. If that rules out a send, it may also not have done so yet."""
        projection, kept = self._projections[name], dict[_Option, None]()
        for each in options:  # which grows
            moves, waiting = projection[each.position].moves, each.waiting
            number = next((n for n, action in enumerate(waiting) if action in moves), None)
            if number is not None:
                options.append(_Option(moves[waiting[number]], waiting[:number] + waiting[number + 1 :]))
            if number is None or any(e.is_send and e not in projection[options[-1].position].moves for e in moves):
                kept[each] = None
        if any(len(each.waiting) > _MOST_WAITING for each in kept):
            raise error(Code.E_LIMIT, f"more than {_MOST_WAITING:,} messages may be waiting for {name}")
        self._options[name] = list(kept)

    def at_the_end(self) -> MonitorResult:
        if self._ignored == self._entries:
            hint = f"they are {', '.join(self._projections)}"
            raise error(Code.E_UNKNOWN_NAME, "the log has no message between the participants", help=hint)
        places = {name: self._projections[name][options[-1].position] for name, options in self._options.items()}
        waiting = [f"{name} is to {allowed_text(each)}" for name, each in places.items() if not each.is_final]
        ending = f"the protocol is not over: {'; '.join(waiting)}" if waiting else "the protocol may end here"
        return self._result("conforms", None, "the protocol allows every message", (ending,))

    def _result(self, outcome: Outcome, line: int | None, message: str, notes: tuple[str, ...]) -> MonitorResult:
        notes += (f"{counted(self._ignored, 'message')} not between participants, and so not checked",) * bool(
            self._ignored
        )
        left_out = {f"{self._name}.progress": "a finite log cannot settle it"}
        broken = (self._name,) * (outcome == "violated")
        return MonitorResult(self._name, outcome, self._entries, line, message, notes, broken, (self._name,), left_out)
