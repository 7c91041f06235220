"""The names that a formula may use: any unambiguous ending of a path in the system."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from statecert.base.diagnostics import Code, Diagnostic, InputError, did_you_mean, error
from statecert.base.source import Span
from statecert.elaborate.datatypes import DEEPEST_FIELD
from statecert.elaborate.machines import Readers
from statecert.elaborate.nodes import Layer, Node, quoted
from statecert.elaborate.quantities import Typed
from statecert.model.expr import Expr, Fact, Op, Sort, atom, const
from statecert.model.system import Role
from statecert.syntax import tree

_NAMED_VALUES = frozenset({"attribute", "reference", "enum", "item", "port", "calc", "part"})


class Meaning(NamedTuple):
    names: tuple[str, ...]
    kind: str
    thing: Expr | Node  # an attribute is read only once it is chosen


def values_in(holder: Node, depth: int = 0) -> Iterator[Node]:
    """The attributes of a part or a state, with those of its ports, parameters and structured attributes."""
    for feature in holder.features:
        element = feature.element
        is_part = element.kind == "part" and not (feature.direction or "ref" in feature.modifiers)
        if element.kind in _NAMED_VALUES and not element.is_definition and not is_part and feature.name:
            yield feature
            is_enumeration = any(layer.element.kind == "enum" for layer in feature.layers)
            if depth < DEEPEST_FIELD and element.kind != "calc" and not is_enumeration and not feature.valued:
                yield from values_in(feature, depth + 1 + (feature.kind == "part"))
            elif depth < DEEPEST_FIELD and element.kind in ("attribute", "item") and not is_enumeration:
                yield from values_in(feature, depth + 1)


class Vocabulary:
    def __init__(self, readers: Readers, atoms: dict[Node, Expr], holders: Iterable[Node]) -> None:
        self._readers, self._atoms, self._holders = readers, atoms, list(holders)
        self._by_last_name: dict[str, list[Meaning]] = defaultdict(list)
        self._by_owner: dict[tuple[str, ...], dict[tuple[str, ...], list[Meaning]]] = {}

    def _meanings(self) -> Iterator[Meaning]:
        data = self._readers.expressions.data
        for node, meaning in self._atoms.items():
            kind = "transition" if meaning.value[0] is Fact.FIRED else "state"
            spellings = {node.name, node.element.short_name}
            yield from (Meaning((*node.names[:-1], name), kind, meaning) for name in sorted(filter(None, spellings)))
        for event in self._readers.events.known.values():
            yield Meaning(event.names, "event", atom(Fact.DELIVERED, event.path))
        known = dict.fromkeys(feature for holder in self._holders for feature in values_in(holder))
        for feature in filter(self._is_one_value, known):
            spellings = {feature.label, *(layer.element.short_name for layer in feature.declarations)}
            for name in sorted(filter(None, spellings)):
                yield Meaning((*feature.names[:-1], name), "attribute", feature)
        calculations = {each.path for each in known if each.kind == "calc"}
        for term, attribute in data.attributes.items():
            if attribute.role is not Role.TEMPORARY and data.nodes.get(term) not in known:
                names = data.nodes[term].names if term in data.nodes else (term.name.rpartition(".")[2].strip("'"),)
                if term.name not in calculations:
                    yield Meaning(names, "attribute", data.nodes.get(term, term))

    def _is_one_value(self, feature: Node) -> bool:
        if feature.declarations[-1].element in self._readers.events.known:
            return False
        try:
            return feature.kind == "calc" or self._readers.context.types.scalar(feature) is not None
        except InputError:  # it is raised again if a formula names the feature
            return True

    def _candidates(self, parts: tuple[str, ...]) -> list[Meaning]:
        if not self._by_last_name:
            for meaning in self._meanings():
                self._by_last_name[meaning.names[-1]].append(meaning)
        return [each for each in self._by_last_name.get(parts[-1], ()) if each.names[-len(parts) :] == parts]

    def _nearest(self, parts: tuple[str, ...], place: Node) -> list[Meaning]:
        """A formula in a reused definition speaks of its own use, so the innermost scope with a match decides."""
        if parts not in self._by_owner:
            self._by_owner[parts] = defaultdict(list)
            for meaning in self._candidates(parts):
                for length in range(len(meaning.names) + 1):
                    self._by_owner[parts][meaning.names[:length]].append(meaning)
        below, names = self._by_owner[parts], place.names
        lengths = range(len(names), len(self._readers.context.structure.root.names), -1)
        return next((below[names[:length]] for length in lengths if names[:length] in below), below.get((), []))

    def look_up(self, reference: tree.Reference | tree.Index, scope: Layer, wanted: Sort | None) -> Typed:
        expressions = self._readers.expressions
        if not isinstance(reference, tree.Name):
            return expressions.named(reference, scope, wanted)
        parts, span = reference.parts, reference.span
        found = self._nearest(parts, scope.node)
        is_literal = wanted and parts[-1] in wanted.literals and parts[:-1][-1:] in ((), (wanted.name,))
        if wanted and is_literal and not any(each.kind == "attribute" for each in found):
            return Typed(const(wanted.literals.index(parts[-1]), wanted))
        values = {self._value(each, span, wanted): each for each in found}
        if len(values) > 1:
            notes = tuple(
                f"it could be the {each.kind} {'.'.join(map(quoted, each.names))}" for each in values.values()
            )
            message = f"'{span.one_line}' is ambiguous"
            raise InputError(Diagnostic(Code.E_AMBIGUOUS_NAME, message, span, notes, "write more of its path"))
        return next(iter(values), None) or self._declared_outside(reference, scope, wanted)

    def _value(self, meaning: Meaning, span: Span, wanted: Sort | None) -> Typed:
        if isinstance(meaning.thing, Expr):
            return Typed(meaning.thing)
        return self.in_model(partial(self._readers.expressions.of_node, meaning.thing, span, wanted))

    def _declared_outside(self, reference: tree.Name, scope: Layer, wanted: Sort | None) -> Typed:
        """A constant, an enumeration literal, or an event that no machine accepts."""
        context, expressions = self._readers.context, self._readers.expressions
        found = context.names.find(reference, scope)
        if (
            found
            and found.kind in ("item", "attribute")
            and (found.element.is_definition or (not found.features and found.kind == "item"))
        ):
            return Typed(atom(Fact.DELIVERED, self._readers.events.declared(found).path))
        if found and found.kind in ("attribute", "reference", "enum") and not found.element.is_definition:
            value = self.in_model(partial(expressions.of_node, found, reference.span, wanted))
            if value.expr.op is Op.CONST or (found.parent and found.parent.kind == "package"):
                return value
        hint = did_you_mean(reference.parts[-1], (*self._by_last_name, *(wanted.literals if wanted else ())))
        if len(reference.parts) > 1 and (other := self._candidates(reference.parts[-1:])):
            hint = f"did you mean {'.'.join(map(quoted, other[0].names[-len(reference.parts) :]))}?"
        system = context.structure.root.label
        message = (
            f"unknown name '{reference.span.one_line}': {system} has no such state, transition, event or attribute"
        )
        raise error(Code.E_UNKNOWN_NAME, message, reference.span, hint)

    def in_model(self, read: partial[Typed]) -> Typed:
        """An attribute's own value is written in SysML, where names follow SysML's rules."""
        expressions = self._readers.expressions
        before, expressions.look_up = expressions.look_up, expressions.named
        try:
            return read()
        finally:
            expressions.look_up = before
