"""What one entry of a log says, in the terms of the model."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from statecert.base.diagnostics import Code, did_you_mean, error
from statecert.model.chart import State, Transition, Trigger
from statecert.model.expr import BOOL, Expr, Value
from statecert.model.witness import Cause, Stimulus
from statecert.monitoring.domains import Domains
from statecert.simulate.naming import Directory, Names
from statecert.simulate.script import flattened
from statecert.simulate.values import number_in, value_in

Pairs = tuple[tuple[Expr, Value], ...]
_KEYS = ("time_ms", "event", "payload", "inputs", "states", "variables", "fired", "outputs")
_OTHER_SPELLINGS = {"state": "states"}
_MOST_IGNORED_KEYS = 20
_DECODER = json.JSONDecoder(parse_float=str, parse_constant=str)  # a decimal must stay exact


class Hints(NamedTuple):
    """Values to try where the model leaves a number or a string open."""

    texts: tuple[str, ...] = ()
    are_all: bool = False


@dataclass(frozen=True, eq=False)
class Entry:
    stimuli: tuple[Stimulus, ...]  # one from the environment, or any of several from queues
    payload: Pairs
    inputs: Pairs
    states: frozenset[State]
    variables: Pairs
    fired: tuple[Transition, ...] | None
    hints: Hints


def fields_of(line: str | Mapping[str, object]) -> dict[str, object]:
    if not isinstance(line, str):
        return dict(line)
    try:
        fields = _DECODER.decode(line)
    except json.JSONDecodeError as failure:
        message = f"this is not JSON: {failure.msg.removesuffix(' at')} at column {failure.colno}"
        hint = "a log has one whole JSON object on each line"
        raise error(Code.E_SYNTAX, message, help=hint) from None
    except (ValueError, RecursionError):
        raise error(Code.E_LIMIT, "this entry is nested too deep, or has too long a number") from None
    if not isinstance(fields, dict):
        raise error(Code.E_SYNTAX, "expected a JSON object", help="a log has one object on each line")
    return fields


def _text(value: object, key: str) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if value is None or isinstance(value, list | dict | tuple):
        raise error(Code.E_TYPE, f"expected a number, a string, true or false for {key}")
    return str(value)


class EntryReader:
    def __init__(self, names: Names, domains: Domains) -> None:
        self._names, self._domains = names, domains
        self._known: dict[tuple[object, ...], Entry] = {}
        self._read: dict[str, Entry] = {}
        self.ignored: dict[str, None] = {}  # keys that mean nothing here
        self.has_said_something = False  # other than the time

    @property
    def size(self) -> int:
        return len(self._known)

    def forget(self) -> None:
        self._known, self._read = {}, {}

    def entry(self, fields: dict[str, object], has_time: bool) -> Entry:
        """Entries that say the same are one object."""
        key = repr(fields)
        if key not in self._read:
            if len(self._read) > 2_000 or len(key) > 10_000:
                self._read.clear()
            entry = self._entry(self._meant(fields, has_time))
            self._read[key] = self._known.setdefault(tuple(vars(entry).values()), entry)
        return self._read[key]

    def _meant(self, fields: dict[str, object], has_time: bool) -> dict[str, object]:
        found: dict[str, object] = {}
        for written, value in fields.items():
            key = _OTHER_SPELLINGS.get(written.lower(), written.lower())
            if key in found:
                raise error(Code.E_SYNTAX, f"this entry gives {key} twice")
            if key in _KEYS:
                found[key] = value
            elif written not in self.ignored:
                if near := next((each for each in _KEYS if _is_a_slip_for(key, each)), None):
                    raise error(Code.E_UNKNOWN_NAME, f"{written} is not a key of a log", help=f"did you mean '{near}'?")
                if len(self.ignored) == _MOST_IGNORED_KEYS:
                    raise error(Code.E_LIMIT, f"the log has more than {_MOST_IGNORED_KEYS} keys that mean nothing here")
                self.ignored[written] = None
        if not found and not has_time:
            raise error(Code.E_SYNTAX, f"this entry has none of the keys {', '.join(_KEYS)}")
        found = {key: value for key, value in found.items() if value is not None and (key, value) != ("event", "")}
        for written in filter(fields.__contains__, self.ignored):
            for key, value in _leaves(written, fields[written]):
                self._refuse_misplaced(written, key, value, found)
        self.has_said_something |= bool(found)
        return found

    def _refuse_misplaced(self, written: str, key: str, value: object, found: Mapping[str, object]) -> None:
        """What the log says of the model under a key of its own would go unchecked."""
        names, is_word = self._names, isinstance(value, str) and number_in(value) is None
        text = str(value)

        def gives(terms: Directory[Expr]) -> bool:
            """A word must suit the type: `"level": "info"` is the logger's own."""
            sorts = (each.sort for each in terms.matching(key))
            return any(not is_word or text in (("true", "false") if s is BOOL else s.literals) for s in sorts)

        if is_word and "states" not in found and any(not each.children for each in names.states.matching(text)):
            what, hint = "names a state", 'call it "state"; or add "states": [] if it is not the state afterwards'
        elif is_word and "event" not in found and names.arrivals.matching(text):
            what, hint = "names an event", 'call it "event"'
        elif "inputs" not in found and gives(names.inputs):
            what, hint = "is an input", f'write "inputs": {{"{key}": ...}}'
        elif "variables" not in found and gives(names.variables):
            what, hint = "is a variable", f'write "variables": {{"{key}": ...}}'
        else:
            return
        which = "it" if key == written else f"its {key}"
        raise error(Code.E_UNKNOWN_NAME, f"{written} is not a key of a log, but {which} {what}", help=hint)

    def _entry(self, fields: dict[str, object]) -> Entry:
        names = self._names
        stimuli, payload = self._event(fields)
        inputs = self._alike(_values(fields, "inputs", names.inputs))
        variables = _values(fields, "variables", names.variables)
        states = frozenset(map(names.states.find, _texts(fields, "states")))
        listed = map(names.transitions.find, _texts(fields, "fired"))
        fired = tuple(each for each in listed if each.trigger is not Trigger.INITIAL) if "fired" in fields else None
        hints = Hints(_texts(fields, "outputs"), True)
        if "outputs" not in fields:
            hints = Hints(tuple(_text(value, key) for key, value in _items(fields, "variables")))
        return Entry(stimuli, payload, inputs, states, variables, fired, hints if self._domains.uses_hints else Hints())

    def _alike(self, values: Pairs) -> Pairs:
        return tuple((term, self._domains.standing_for(term, value)) for term, value in values)

    def _event(self, fields: dict[str, object]) -> tuple[tuple[Stimulus, ...], Pairs]:
        names = self._names
        if "event" not in fields:
            if fields.get("payload"):
                raise error(Code.E_SYNTAX, "this entry has a payload, but no event")
            return (), ()
        name = _text(fields["event"], "event")
        is_external = names.arrivals.is_spelt(name) or not names.deliveries.matching(name)
        if is_external and not names.arrivals.matching(name) and names.events.matching(name):
            raise error(
                Code.E_UNKNOWN_NAME, f"no machine receives {name}", help="leave out what the system sends outside"
            )
        stimuli = (names.arrivals.find(name),) if is_external else tuple(names.deliveries.matching(name))
        events = {names.system.event[each.signal.event] for each in stimuli if each.signal}
        if len(events) > 1:
            names.deliveries.find(name)
        payload = _values(fields, "payload", names.fields(events.pop()))
        return stimuli, self._alike(payload) if stimuli[0].cause is Cause.ENVIRONMENT else payload


def _leaves(key: str, value: object) -> Iterator[tuple[str, object]]:
    """Each plain value in it, with the nearest key."""
    pending = [(key, value)]
    while pending:
        key, value = pending.pop()
        if isinstance(value, dict):
            pending += ((str(inner), each) for inner, each in value.items())
        elif isinstance(value, list | tuple):
            pending += ((key, each) for each in value)
        else:
            yield key, value


def _is_a_slip_for(key: str, known: str) -> bool:
    """A misspelt key that was ignored would let a log pass unchecked. `status` is a word of its own."""
    is_close = abs(len(key) - len(known)) <= 1 and len(set(key) ^ set(known)) <= 1 and key != "status"
    return is_close and did_you_mean(key, [known]) is not None


def _items(fields: dict[str, object], key: str) -> list[tuple[str, object]]:
    written = fields.get(key, {})
    if not isinstance(written, dict):
        raise error(Code.E_TYPE, f"expected an object of names and values for {key}")
    return list(flattened(written))


def _values(fields: dict[str, object], key: str, terms: Directory[Expr]) -> Pairs:
    found = ((terms.find(name), _text(value, name)) for name, value in _items(fields, key))
    return tuple((term, value_in(text, term.sort)) for term, text in found)


def _texts(fields: dict[str, object], key: str) -> tuple[str, ...]:
    written = fields.get(key, ())
    if isinstance(written, dict):
        raise error(Code.E_TYPE, f"expected a list for {key}, found an object")
    return tuple(_text(each, key) for each in (written if isinstance(written, list | tuple) else [written]))
