"""The events of a system, and the variables that stand for their payloads."""

from collections import defaultdict
from dataclasses import dataclass, field

from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.base.source import Span
from statecert.elaborate import library
from statecert.elaborate.context import Context
from statecert.elaborate.names import scopes
from statecert.elaborate.nodes import Layer, Node, last_name, quoted
from statecert.model.chart import Event
from statecert.model.expr import REAL, Expr, Sort, var
from statecert.syntax import tree
from statecert.syntax.tree import Element

_NOT_EVENTS = frozenset({"package", "state", "transition", "constraint", "calc", "requirement"})


@dataclass(eq=False, repr=False)
class EventType:
    """An event as the system knows it."""

    path: str
    names: tuple[str, ...]
    value: Node  # an example of its payload
    keys: list[Element | str]  # its own declaration or name, then those of what it specializes
    fields: dict[tuple[Node, ...], Expr] = field(default_factory=dict)  # by the way down to each from `value`
    ranges: list[Expr] = field(default_factory=list)

    @property
    def is_number(self) -> bool:
        return () in self.fields and self.fields[()].sort.is_numeric

    def is_a(self, other: "EventType") -> bool:
        return other.keys[0] in self.keys


class Events:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.known: dict[Element | str, EventType] = {}
        self.kinds: dict[Element | str, list[EventType]] = defaultdict(list)  # each event with its specializations
        self._paths: set[str] = set()
        self._terms: dict[tuple[Element | str, ...], Expr] = {}
        self._payloads: dict[Node, EventType] = {}

    def find(self, reference: tree.Reference, scope: Layer) -> Node | None:
        """A state or a transition may have the name of an event that is declared further out, or not at all."""
        for layer in scopes(scope):
            found = self._context.find(reference, layer)
            if found is None or found.kind not in _NOT_EVENTS:
                return None if found and self._context.names.is_library(found) else found
        return None

    def named(self, reference: tree.Reference, scope: Layer) -> EventType:
        if declared := self.find(reference, scope):
            return self.declared(declared)
        name = last_name(reference)
        if not library.scalar(name):
            self._context.undeclared(reference, scope, "an event")
        if name not in self.known:
            self._warn_if_misspelt(name, reference.span, scope)
        return self.undeclared(name, reference.span)

    def _warn_if_misspelt(self, name: str, span: Span, scope: Layer) -> None:
        if not library.scalar(name) and (hint := self._context.near_miss(name, scope, "item", "attribute def")):
            message = f"the event {name} is not declared, so it is taken as an event of its own"
            self._context.problems.add(Diagnostic(Code.W_FREE_NAME, message, span, help=hint))

    def undeclared(self, name: str, span: Span) -> EventType:
        if name not in self.known:
            typed_by = (tree.Name(span, (name,)),) if library.scalar(name) else ()
            value = self._context.structure.root.detached(Element("item", span, name=name, typed_by=typed_by))
            self._add(EventType(quoted(name), (name,), value, [name]))
        return self.known[name]

    def of_sort(self, sort: Sort, span: Span) -> EventType:
        """The event that a bare value is sent as."""
        for key, event in self.known.items():
            is_enumeration = isinstance(key, Element) and key.kind == "enum" and key.is_definition
            if is_enumeration and event.fields[()].sort is sort:
                return event
        return self.undeclared(sort.name, span)

    def declared(self, declaration: Node) -> EventType:
        key = declaration.declarations[-1].element
        if key not in self.known:
            keys: list[Element | str] = [key, *(layer.element for layer in declaration.layers)]
            keys += [last_name(reference) for reference, _ in declaration.missing]
            for reference, layer in declaration.missing:
                self._warn_if_misspelt(last_name(reference), reference.span, layer.around)
            self._add(EventType(declaration.path, declaration.names, declaration.copy(), keys))
        return self.known[key]

    def _add(self, event: EventType) -> None:
        while event.path in self._paths:
            event.path += "'"
        self._paths.add(event.path)
        for general in dict.fromkeys(event.keys):
            self.kinds[general].append(event)
        self.known[event.keys[0]] = event
        self._payloads[event.value] = event
        for way in self._context.types.leaves(event.value):
            declared = self._context.types.scalar(way[-1] if way else event.value)
            if declared is None or declared.sort is None:
                continue  # it is refused where it is read
            sort = REAL if declared.dimension else declared.sort
            key = tuple(step.declarations[-1].element for step in way) or (sort.name,)
            name = ".".join((f"{event.path}#payload", *(step.label for step in way)))
            event.fields[way] = self._terms.setdefault(key, var(name, sort))
            if event.fields[way].sort is not sort:
                raise error(Code.E_UNSUPPORTED, "redefining the type of a payload field is not supported", way[-1].span)

    def payload_of(self, event: EventType, transition: Node, name: str | None, span: Span) -> Node:
        """The value that a transition has accepted, known by its name within that transition."""
        written = [(layer.element, layer.outer) for layer in event.value.declarations]
        payload = Node(transition.resolver, transition, [(Element("item", span, name=name), transition.own), *written])
        self._payloads[payload] = event
        if name:
            transition.locals[name] = payload
        return payload

    def event_of_payload(self, node: Node) -> EventType | None:
        return self._payloads.get(node)

    def field_for(self, feature: Node, current: Node | None) -> tuple[Node, Expr] | None:
        """The payload that has this feature, and its variable. In its transition, `E.x` reads the accepted `E`."""
        way: list[Element] = []
        for above in feature.lineage():
            payload = above if above in self._payloads else None
            if current and not payload and above.element in self._payloads[current].keys:
                payload = current
            if payload:
                fields = self._payloads[payload].fields.items()
                term = next((t for steps, t in fields if [s.declarations[-1].element for s in steps] == way), None)
                if term is None:
                    hint = "give it one of the types Boolean, Integer, Real, String, a quantity or an enumeration"
                    raise error(
                        Code.E_UNSUPPORTED,
                        f"reading {feature.label} from a payload is not supported",
                        feature.span,
                        hint,
                    )
                return payload, term
            way.insert(0, above.declarations[-1].element)
        return None

    def frozen(self) -> tuple[Event, ...]:
        events = list(self.known.values())
        return tuple(
            Event(
                event.path,
                event.names[-1],
                tuple(
                    self.known[key].path for key in dict.fromkeys(event.keys) if self.known.get(key, event) is not event
                ),
                tuple(dict.fromkeys(event.fields.values())),
                tuple(event.ranges),
            )
            for event in events
        )
