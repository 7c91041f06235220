"""A protocol as a SysML model that keeps to it: a part for each participant, whose machine is its projection."""

from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import PurePath

from statecert.base.diagnostics import Code, error
from statecert.base.sequences import Message, Protocol, arrows_in
from statecert.export.charts.naming import quoted
from statecert.export.formats import Export
from statecert.export.identifiers import one_line
from statecert.frontend.behaviour.environment import MAX_QUEUE
from statecert.model.chart import DEFAULT_QUEUE_CAPACITY
from statecert.model.conversations import Action, Position
from statecert.transform.protocols.projection import views_of


def export_skeleton(protocol: Protocol, format: str) -> Export:
    if format != "sysml2":
        hint = "export it as sysml2, and that model in this format"
        raise error(Code.E_UNSUPPORTED, f"the {format} export needs a design, and the input is a protocol", help=hint)
    return Export("".join(f"{each}\n" for each in _Skeleton(protocol).lines()))


def _indented(lines: Iterator[str]) -> Iterator[str]:
    return (f"    {each}" if each else "" for each in lines)


def _camel(text: str) -> str:
    return "".join(each[:1].upper() + each[1:] for each in "".join(c if c.isalnum() else " " for c in text).split())


class _Skeleton:
    def __init__(self, protocol: Protocol) -> None:
        self._protocol, self._views = protocol, views_of(protocol)
        self._counts = Counter(each.message for each in arrows_in(protocol.body))
        self._labels = list(dict.fromkeys(each.label for each in self._counts))
        for name in (*protocol.participants, *self._labels):
            if "::" in name or name.count(".") * (name in protocol.participants):
                message = f"the sysml2 export cannot declare the qualified name {name}"
                raise error(Code.E_UNSUPPORTED, message, protocol.span, "write its last name alone")
        for name in (each for each in self._labels if each in protocol.participants):
            raise error(Code.E_UNSUPPORTED, f"{name} is both a participant and a message", protocol.span, "rename one")
        self._taken = {*protocol.participants, *self._labels, "Natural", "Integer", "ScalarValues"}
        # A machine cannot see who sent a message, so one that several send to it gets a kind for each sender. Other
        # receivers must then accept a kind too, or the environment could give them the rest.
        shared = {label for (_, label), senders in Counter(each[1:] for each in self._counts).items() if senders > 1}
        origins = dict.fromkeys((each.label, each.sender) for each in self._counts if each.label in shared)
        self._kinds = {each: self._fresh("From".join(map(_camel, each))) for each in origins}
        self._cues = {each: self._fresh(f"Send{_camel(each.label)}") for each in self._counts}
        self._credits = {each: self._fresh(f"unread{_camel(each.label)}") for each in self._running_ahead()}
        self._machine = self._fresh("protocol")

    def _fresh(self, wish: str, taken: set[str] | None = None) -> str:
        taken = self._taken if taken is None else taken
        options = (wish if number == 1 else f"{wish}{number}" for number in count(1))
        taken.add(name := next(each for each in options if each not in taken))
        return quoted(name)

    def _running_ahead(self) -> list[Message]:
        """Those that can be sent again and again before the first is taken. Only a limit keeps them in a queue."""
        runs = next(iter(self._views.values())).runs
        steps = ((place, after) for moves in runs.moves.values() for place, after in moves)
        looping = (each for each in steps if any(one.operator == "loop" for one, _ in each[0].within))
        found: dict[Message, None] = {}
        for place, after in looping:
            if place.arrow and (message := place.arrow.message) not in found:
                found |= {message: None} if place in runs.sent_without(message.receiver, place, after) else {}
        return [each for each in self._counts if each in found]

    def _event(self, message: Message) -> str:
        return self._kinds.get((message.label, message.sender)) or quoted(message.label)

    def lines(self) -> Iterator[str]:
        protocol = self._protocol
        path = PurePath(protocol.span.source.name)
        yield one_line(
            f"// The skeleton of {protocol.name}, from {path.name}: each machine is one participant's share."
        )
        yield "// An external event stands for each decision to send. Put your own triggers and guards in its place."
        yield f"package {self._fresh(_camel(protocol.title or path.stem) or 'Protocol')} {{"
        yield from _indented(self._package())
        yield "}"

    def _package(self) -> Iterator[str]:
        yield from (f"item def {quoted(each)};" for each in self._labels)
        yield from (f"item def {kind} :> {quoted(label)};" for (label, _), kind in self._kinds.items())
        yield from ("", *(f"item def {each};" for each in self._cues.values()), "")
        yield f"part {self._fresh('system')} {{"
        if self._credits:
            yield "    // These can be sent faster than they are taken. The counts stand for flow control."
            yield from (f"    attribute {each} : ScalarValues::Integer := 0;" for each in self._credits.values())
        for number, name in enumerate(self._views):
            yield from [""] * bool(number or self._credits)
            yield from _indented(self._part(name))
        yield "}"

    def _part(self, name: str) -> Iterator[str]:
        yield f"part {quoted(name)} {{"
        room = sum(number for each, number in self._counts.items() if each.receiver == name)
        if room > DEFAULT_QUEUE_CAPACITY:
            yield f"    //@fsm:queue {min(room, MAX_QUEUE)}"
        yield f"    exhibit state {self._machine} {{"
        yield from _indented(_indented(self._states(name)))
        yield from ("    }", "}")

    def _states(self, name: str) -> Iterator[str]:
        projection, taken = self._views[name].projection, set(self._taken)
        states = [self._fresh(_state_name(each), taken) for each in projection]
        incoming = [each for each in self._counts if each.receiver == name]
        early = self._early(name)
        yield f"entry; then {states[0]};"
        for number, (state, position) in enumerate(zip(states, projection, strict=True)):
            yield from ["//@fsm:final"] * position.is_final
            deferred = [self._event(each) for each in incoming if each in early[number]]
            yield from (
                (f"state {state} {{", f"    //@fsm:defer {', '.join(deferred)}", "}")
                if deferred
                else [f"state {state};"]
            )
        for state, position in zip(states, projection, strict=True):
            for action, target in position.moves.items():
                yield f"transition first {state} {self._reaction(name, action)} then {states[target]};"

    def _early(self, name: str) -> list[set[Message]]:
        """For each state, the messages that can arrive there before their turn."""
        view = self._views[name]
        found: list[set[Message]] = [set() for _ in view.projection]
        for belief, number in enumerate(view.position_of):
            for due, first, after in view.steps(belief):
                sent = (each.arrow.message for each in view.runs.sent_without(name, first, after) if each.arrow)
                expected = {Message(e.peer, name, e.label) for e in view.moves[belief] if not e.is_send}
                ahead = (each for each in sent if due.is_send or each.sender != due.peer)
                found[number].update(each for each in ahead if each.receiver == name and each not in expected)
        return found

    def _reaction(self, name: str, action: Action) -> str:
        message = (
            Message(name, action.peer, action.label) if action.is_send else Message(action.peer, name, action.label)
        )
        event, credit = self._event(message), self._credits.get(message)
        if not action.is_send:
            return f"accept {event}" + (f" do assign {credit} := {credit} - 1" if credit else "")
        cue, send = self._cues[message], f"send new {event}() to {quoted(action.peer)}"
        if not credit:
            return f"accept {cue} do {send}"
        effect = f"action {{ assign {credit} := {credit} + 1; then {send}; }}"
        return f"accept {cue} if {credit} < {self._counts[message]} do {effect}"


def _state_name(position: Position) -> str:
    sends = [each.is_send for each in position.moves]
    labels = list(dict.fromkeys(_camel(each.label) for each in position.moves))
    if not labels or len(labels) > 2 or len(set(sends)) > 1:
        return "Finished" if not labels else "Choosing" if all(sends) else "Exchanging" if any(sends) else "Waiting"
    return ("Sending" if sends[0] else "Awaiting") + "Or".join(labels)
