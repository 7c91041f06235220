"""The events of a system, and the variables that stand for their payloads."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from statecert.base.source import Span
from statecert.frontend.expressions.strings import Strings
from statecert.frontend.instance.ports import EVERYTHING, Key
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.world import World
from statecert.frontend.library import Entry, entry
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.datatypes import UNTYPED, DataType, of_dialect, of_library
from statecert.frontend.semantic.declarations import Declaration
from statecert.frontend.semantic.features import Feature
from statecert.frontend.semantic.kinds import Kind, Modifier
from statecert.model.chart import Event
from statecert.model.expr import REAL, Expr, Sort, var
from statecert.syntax.lexer import quoted

MOST_IN_A_PAYLOAD = 64  # values of one collection


class Place(NamedTuple):
    """In a collection."""

    position: int
    span: Span

    @property
    def label(self) -> str:
        return str(self.position)


Way = tuple[Declaration | Place, ...]  # down to a field, by identity


def step_to(whole: Instance, step: Declaration | Place) -> Instance | None:
    return whole.element(step.position) if isinstance(step, Place) else whole.child(step)


_EVENT_KINDS = (Kind.ITEM, Kind.ATTRIBUTE)


@dataclass(eq=False, repr=False)
class EventType:
    path: str
    names: tuple[str, ...]
    keys: list[Key]  # its own, then those of what it specializes
    example: Instance | None = None  # of its payload, if the model declares it
    fields: dict[Way, Expr] = field(default_factory=dict)
    types: dict[Expr, DataType] = field(default_factory=dict)
    ranges: list[Expr] = field(default_factory=list)

    @property
    def is_number(self) -> bool:
        return () in self.fields and self.fields[()].sort.is_numeric

    @property
    def is_abstract(self) -> bool:
        return self.example is not None and Modifier.ABSTRACT in self.example.modifiers

    def is_a(self, other: "EventType") -> bool:
        return other.keys[0] in self.keys

    def steps_to(self, way: Way) -> list[Instance]:
        """From the example down to a field."""
        found = [self.example] if self.example else []
        for step in way:
            found += filter(None, [step_to(found[-1], step)])
        return found


def _is_an_event(declaration: Declaration) -> bool:
    return declaration.is_definition and declaration.kind in _EVENT_KINDS


def keys_of(kind: Feature) -> list[Key]:
    named = (*(each.name for each in kind.missing), *(each.name for each in kind.library))
    return list(dict.fromkeys((kind.identity, *kind.classifiers, *named)))


class Events:
    def __init__(self, world: World, strings: Strings) -> None:
        self._world, self._strings = world, strings
        self.known: dict[Key, EventType] = {}
        self.kinds: dict[Key, list[EventType]] = defaultdict(list)  # each event with its specializations
        self.payloads: dict[Instance, EventType] = {}  # what transitions accept, and the examples
        self.current: Instance | None = None  # the payload of the transition that is being read
        self.types: dict[Expr, DataType] = {}  # of the fields
        self._paths: set[str] = set()
        self._terms: dict[object, Expr] = {}

    @contextmanager
    def accepting(self, payload: Instance | None) -> Iterator[None]:
        before, self.current = self.current, payload
        try:
            yield
        finally:
            self.current = before

    def named(self, name: terms.Term, scope: Scope) -> EventType:
        world = self._world
        if found := world.find(name, scope):
            return self.declared(world.reached(found[0]))
        is_plain = isinstance(name, terms.Reference) and len(name.names) == 1 and not name.rivals
        if not isinstance(name, terms.Reference) or not (isinstance(name.target, Entry) or is_plain):
            raise world.unknown(name, scope, "an event")
        scalar = of_library(name.target) if isinstance(name.target, Entry) else of_dialect(name)
        is_typed = name.target or any(each.name for each in scope.instance.feature.having(Modifier.PAYLOAD))
        if name.name in EVERYTHING and is_typed:
            raise UnreadError("accepting every kind of event", name.span, "let the events specialize one item def")
        if name.lost_import and not scalar:
            raise world.unknown(name._replace(path=()), scope, "an event")
        if name.name not in self.known and not scalar:
            self._check_spelling(name._replace(path=()))
        return self.undeclared(name.target.name if scalar and isinstance(name.target, Entry) else name.name, scalar)

    def _check_spelling(self, name: terms.Reference) -> None:
        if slip := self._world.model.mistakes.near_miss(name, _is_an_event):
            raise slip

    def undeclared(self, name: str, scalar: DataType | None = None) -> EventType:
        if name not in self.known:
            event = EventType(quoted(name), (name,), [name])
            self._add(event, [((), (), scalar)] if scalar else [])
        return self.known[name]

    def of_sort(self, sort: Sort) -> EventType:
        """The event that a bare value is sent as."""
        for key, event in self.known.items():
            if (
                isinstance(key, Declaration)
                and key.kind is Kind.ENUM
                and key.is_definition
                and event.fields[()].sort is sort
            ):
                return event
        is_built_in = not sort.literals or sort is self._strings.sort
        return self.undeclared(
            sort.name, of_library(entry(f"ScalarValues::{sort.name}")) if is_built_in else DataType(sort)
        )

    def declared(self, kind: Instance) -> EventType:
        feature = kind.feature
        if feature.identity not in self.known:
            for lost in (each for each in feature.missing if not of_dialect(each)):
                failure = self._world.model.mistakes.missing(lost, _EVENT_KINDS)
                is_free = isinstance(lost, terms.Reference) and len(lost.names) == 1 and not lost.lost_import
                if not is_free or not isinstance(failure, UnreadError):
                    raise failure
            example = kind.copy()
            self.payloads[example] = event = EventType(kind.path, kind.names, keys_of(feature), example)
            self._add(event, list(self._fields_of(feature)))
        return self.known[feature.identity]

    def _fields_of(self, kind: Feature) -> Iterator[tuple[Way, tuple[str, ...], DataType]]:
        """A collection costs a field for each value, so it is left out unless it has bounds or something names it."""
        types, used = self._world.types, self._world.model.mentions.used
        for way in types.leaves(kind):
            leaf, steps, labels = (kind, *way)[-1], tuple(e.identity for e in way), tuple(e.label for e in way)
            declared, count = types.scalar(leaf) or UNTYPED, leaf.fixed_count or 0
            if not way or leaf.is_single:
                yield steps, labels, declared
            elif count <= MOST_IN_A_PAYLOAD and (declared.is_bounded or not used.isdisjoint(leaf.declarations)):
                for position in range(1, count + 1):
                    place = Place(position, leaf.identity.span)
                    yield (*steps, place), (*labels[:-1], f"{labels[-1]}[{position}]"), declared

    def narrowed(self, kind: EventType, item: Instance) -> EventType:
        """The event as an item of a port takes it in, with what that asserts of it."""
        key = f"{item.path} {kind.path}"
        if key not in self.known:
            example = item.copy()
            self.payloads[example] = event = EventType(item.path, kind.names, [key, *kind.keys], example)
            event.fields, event.types = kind.fields, kind.types
            self._add(event, [])
        return self.known[key]

    def _add(self, event: EventType, leaves: list[tuple[Way, tuple[str, ...], DataType]]) -> None:
        while event.path in self._paths:
            event.path += "'"
        self._paths.add(event.path)
        for general in event.keys if event.example is None or event.keys[0] is event.example.feature.identity else ():
            self.kinds[general].append(event)
        self.known[event.keys[0]] = event
        for way, labels, declared in (
            each for each in leaves if each[2].sort
        ):  # the others are unread where they are read
            sort = REAL if declared.dimension else self._strings.resolved(declared.sort or REAL)
            term = self._terms.setdefault(way or sort, var(".".join((f"{event.path}#payload", *labels)), sort))
            if term.sort is not sort:
                raise UnreadError("redefining the type of a payload field", way[-1].span)
            event.fields[way], event.types[term] = term, declared
            self.types[term] = declared if self.types.get(term, declared) == declared else UNTYPED

    def field_for(self, instance: Instance) -> tuple[Instance, Expr] | None:
        """The payload that has this value, and the variable for it."""
        way: list[Declaration | Place] = [Place(instance.position, instance.feature.identity.span)] * bool(
            instance.whole
        )
        for above in instance.lineage():
            if above in self.payloads and (term := self.payloads[above].fields.get(tuple(way))):
                return above, term
            if above in self.payloads or Modifier.PAYLOAD in above.modifiers:
                hint = "give it one of the types Boolean, Integer, Real, String, a quantity or an enumeration"
                raise UnreadError(f"reading {instance.label} from this payload", instance.span, hint)
            if above is instance.holder:
                break
            way.insert(0, above.feature.identity)
        return None

    def frozen(self) -> tuple[Event, ...]:
        return tuple(
            Event(
                event.path,
                event.names[-1],
                tuple(self.known[key].path for key in event.keys if self.known.get(key, event) is not event),
                tuple(dict.fromkeys(event.fields.values())),
                tuple(event.ranges),
            )
            for event in self.known.values()
        )
