"""What scripts, logs and generated code call the elements of a system."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

from statecert.base.diagnostics import Code, did_you_mean, error
from statecert.model.chart import Event, Machine, Signal, State, Transition
from statecert.model.expr import Expr
from statecert.model.system import Role, System
from statecert.model.witness import Act, Cause, Stimulus, Turn

T = TypeVar("T")

_SEGMENT = re.compile(r"(?:::)?(?:'((?:\\.|[^'\\])*)'|((?:(?!::)[^.'])+))", re.DOTALL)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_MOST_SUGGESTED = 4
_NUMBERED = (Act.STEPS, Act.OUTPUT)


def unescaped(text: str) -> str:
    def letter(found: re.Match[str]) -> str:
        return chr(int(found[1][1:], 16)) if len(found[1]) > 1 else _ESCAPES.get(found[1], found[1])

    return re.sub(r"\\(u[0-9a-fA-F]{4}|.)", letter, text, flags=re.DOTALL)


def _segments(path: str) -> list[str]:
    return [plain or unescaped(quoted) for quoted, plain in _SEGMENT.findall(path)]


def _endings(segments: Sequence[str]) -> list[str]:
    return [".".join(segments[start:]) for start in reversed(range(len(segments)))]


class Directory(Generic[T]):
    """Each element has several spellings. Its name is the first that is its alone, or else has a number."""

    def __init__(self, kind: str, spellings: Mapping[T, Sequence[str]]) -> None:
        self._kind, self.spellings = kind, spellings
        self._meant: dict[str, list[T]] = defaultdict(list)
        for element, own in spellings.items():
            for spelling in dict.fromkeys(own):
                self._meant[spelling].append(element)
        self.name: dict[T, str] = {}
        numbers = Counter[str]()
        for element, own in spellings.items():
            name = next((each for each in own if len(self._meant[each]) == 1), None)
            while name is None or self._meant.setdefault(name, [element]) != [element]:
                numbers[own[0]] += 1
                name = f"{own[0]}#{numbers[own[0]]}"
            self.name[element] = name

    @cached_property
    def _meant_in_any_case(self) -> dict[str, dict[T, None]]:
        found: dict[str, dict[T, None]] = defaultdict(dict)
        for spelling, elements in self._meant.items():
            found[spelling.casefold()] |= dict.fromkeys(elements)
        return found

    def is_spelt(self, text: str) -> bool:
        return text in self._meant

    def matching(self, text: str) -> list[T]:
        if text in self._meant:
            return self._meant[text]
        dotted = text.replace("::", ".")
        return self._meant.get(dotted) or list(self._meant_in_any_case.get(dotted.casefold(), ()))

    def find(self, text: str) -> T:
        found = self.matching(text)
        if not found:
            hint = did_you_mean(text, self.name.values())
            raise error(Code.E_UNKNOWN_NAME, f"{text} is not {self._kind}", help=hint)
        if len(found) > 1:
            hint = f"write {' or '.join(self.name[each] for each in found[:_MOST_SUGGESTED])}"
            raise error(Code.E_AMBIGUOUS_NAME, f"{text} has several meanings", help=hint)
        return found[0]


def field_name(field: Expr) -> str:
    return field.name.rpartition("#payload")[2].lstrip(".") or "value"


class Names:
    def __init__(self, system: System) -> None:
        self.system = system
        self.machine_of = {each: machine for machine in system.machines for each in machine.transitions}
        self._fields: dict[Event, Directory[Expr]] = {}

    @cached_property
    def machines(self) -> Directory[Machine]:
        spellings = {
            each: [".".join(_segments(each.name)), *_endings(_segments(each.path))] for each in self.system.machines
        }
        return Directory("a machine", spellings)

    def _within(self, machine: Machine, state: State, *more: str) -> list[str]:
        inner = [*machine.names_of(state), *more]
        short = _endings(inner[1:] or inner)
        whole = _endings([*_segments(machine.path)[:-1], *inner])
        return [*short, *(f"{self.machines.name[machine]}.{each}" for each in short), *whole]

    @cached_property
    def states(self) -> Directory[State]:
        states = ((own, each) for own in self.system.machines for each in own.states[1:])
        return Directory("a state", {e: [e.path] if e.is_scaffold else self._within(own, e) for own, e in states})

    @cached_property
    def transitions(self) -> Directory[Transition]:
        def spellings(transition: Transition, machine: Machine) -> list[str]:
            if not transition.is_named:  # its path holds a line number, which any edit of the model changes
                return self._within(machine, transition.source, transition.name)
            own = f"{self.machines.name[machine]}.{transition.name}"
            return [transition.name, own, *_endings(_segments(transition.path))]

        return Directory("a transition", {each: spellings(each, own) for each, own in self.machine_of.items()})

    @cached_property
    def _takers(self) -> Directory[str]:
        """What takes turns in a step, by its path. A machine goes by the name that it has elsewhere."""
        spellings: dict[str, list[str]] = defaultdict(list)
        directories: tuple[Directory[Any], ...] = (self.machines, self.states, self.transitions)
        for directory in directories:
            for element, name in directory.name.items():
                spellings[element.path] += [name, *directory.spellings[element]]
        return Directory("a transition, a state or a machine", spellings)

    def turn_name(self, turn: Turn) -> str:
        name = self._takers.name[turn.path]
        return f"{name}/{turn.number + 1}" if turn.act in _NUMBERED else name

    def turns(self, text: str) -> frozenset[Turn]:
        """All that a word of `order` can mean."""
        name, _, number = text.rpartition("/")
        if name and re.fullmatch(r"[1-9][0-9]{0,8}", number) and not self._takers.matching(text):
            return frozenset(Turn(act, self._takers.find(name), int(number) - 1) for act in _NUMBERED)
        return frozenset(Turn(act, self._takers.find(text)) for act in Act if act not in _NUMBERED)

    def _attributes(self, kind: str, role: Role) -> Directory[Expr]:
        terms = (each.term for each in self.system.with_role(role))
        return Directory(kind, {term: _endings(_segments(term.name)) for term in terms})

    @cached_property
    def inputs(self) -> Directory[Expr]:
        return self._attributes("an input", Role.INPUT)

    @cached_property
    def variables(self) -> Directory[Expr]:
        return self._attributes("a variable", Role.VARIABLE)

    @cached_property
    def events(self) -> Directory[Event]:
        return Directory("an event", {each: self._event_spellings(each.path) for each in self.system.events})

    def _event_spellings(self, path: str) -> list[str]:
        return [self.system.event[path].name, *_endings(_segments(path))]

    def fields(self, event: Event) -> Directory[Expr]:
        if event not in self._fields:
            spellings = {each: [field_name(each)] for each in event.fields}
            self._fields[event] = Directory(f"a field of {event.name}", spellings)
        return self._fields[event]

    @cached_property
    def arrivals(self) -> Directory[Stimulus]:
        """The events that the environment can send, each to one place."""
        system = self.system
        found = [Stimulus(Cause.ENVIRONMENT, (own,), each) for own in system.machines for each in own.external]
        found += [Stimulus(Cause.ENVIRONMENT, each.machines, Signal(each.event)) for each in system.rendezvous]
        return Directory("an event that the environment can send", {each: list(self._ways(each)) for each in found})

    @cached_property
    def deliveries(self) -> Directory[Stimulus]:
        """The events that the system sends to itself, as they are taken from a queue."""
        found = (Stimulus(Cause.QUEUE, (own,), each) for own, sent in self.system.queued.items() for each in sent)
        return Directory("an event that the system sends", {each: list(self._ways(each)) for each in found})

    def _ways(self, stimulus: Stimulus) -> Iterator[str]:
        assert stimulus.signal is not None
        event, port = stimulus.signal.event, stimulus.signal.port
        places = _endings(_segments(port)) if port else []
        if not port or Signal(event) not in stimulus.machines[0].external:
            places.insert(0, "+".join(self.machines.name[each] for each in stimulus.machines))
        for spelling in self._event_spellings(event):
            yield spelling
            yield from (f"{place}.{spelling}" for place in places)
