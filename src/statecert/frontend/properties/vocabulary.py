"""The names that a formula may use: any unambiguous ending of a path in the system."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from statecert.base.diagnostics import Code, Diagnostic, InputError, did_you_mean, error
from statecert.base.records import lazy
from statecert.base.source import Span
from statecert.frontend.behaviour.reader import Behaviour
from statecert.frontend.expressions.collections import MOST_ITEMS
from statecert.frontend.expressions.quantities import Typed
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance import anatomy
from statecert.frontend.instance.counts import bounds_of
from statecert.frontend.instance.survey import Survey
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.datatypes import DEEPEST_FIELD, is_enumerated
from statecert.frontend.semantic.declarations import Declaration
from statecert.frontend.semantic.kinds import DATA, Kind, Modifier
from statecert.model.expr import Expr, Fact, Op, Sort, atom, const, delivery, node
from statecert.model.system import Role
from statecert.syntax.lexer import quoted

Names = tuple[str, ...]


class Meaning(NamedTuple):
    names: Names
    kind: str
    thing: Expr | Instance  # an attribute is read only once it is chosen


def _values_in(holder: Instance, depth: int = 0) -> Iterator[Instance]:
    """The attributes of a part or a state, with those of its ports, structures and unbound references."""
    for feature in holder.feature.usages:
        is_reference = feature.kind is Kind.PART and not feature.modifiers.isdisjoint(anatomy.REFERRING)
        if feature.name and (feature.kind in DATA or feature.kind is Kind.CALC or is_reference):
            yield (inner := holder.of(feature))
            is_closed = feature.kind is Kind.CALC or is_enumerated(feature) or (is_reference and feature.valued)
            if depth < DEEPEST_FIELD and feature.usages and not is_closed:
                yield from _values_in(inner, depth + 1 + is_reference)


def _elements_of(collection: Instance) -> list[Instance]:
    return [collection.element(each) for each in range(1, min(collection.feature.fixed_count or 0, MOST_ITEMS) + 1)]


def _has_in_order(path: Names, names: Names) -> bool:
    rest = iter(path[:-1])
    return all(each in rest for each in names[:-1])


def _spelt(names: Names) -> str:
    return ".".join(map(quoted, names))


class Vocabulary:
    def __init__(self, survey: Survey, behaviour: Behaviour, expressions: Expressions) -> None:
        self._survey, self._behaviour, self._expressions, self._world = (
            survey,
            behaviour,
            expressions,
            expressions.world,
        )
        self._by_owner: dict[Names, dict[Names, list[Meaning]]] = {}

    def _meanings(self) -> Iterator[Meaning]:
        data, events = self._expressions.data, self._expressions.events
        for kind, atoms in (("state", self._behaviour.states), ("transition", self._behaviour.transitions)):
            for instance, meaning in atoms.items():
                yield from (Meaning(names, kind, meaning) for names in _spellings(instance))
        for key, event in events.known.items():
            if event.example is None or not isinstance(key, str):
                yield Meaning(event.names, "event", atom(Fact.DELIVERED, event.path))
        injected = (each for each in self._behaviour.declared_faults if each.fault.present in data.hidden)
        yield from (Meaning(each.names, "fault", each.fault.present) for each in injected)
        known = dict.fromkeys(each for holder in self._survey.holders for each in _values_in(holder))
        for value in known:
            is_one = value.kind is Kind.CALC or self._world.types.scalar(value.feature)
            if self._world.is_collection(value):
                yield from (Meaning(each.names, "attribute", each) for each in _elements_of(value))
            elif is_one and value.feature.identity not in events.known:
                yield from (Meaning(names, "attribute", value) for names in _spellings(value))
        calculations = {each.path for each in known if each.kind is Kind.CALC}
        for term, attribute in data.attributes.items():
            holder = data.values[term].holder if term in data.values else None
            is_known = holder in known or (holder is not None and holder.position > 0 and holder.whole in known)
            is_known |= term in data.hidden
            if attribute.role is not Role.TEMPORARY and not is_known and term.name not in calculations:
                yield Meaning(
                    holder.names if holder else (term.name.rpartition(".")[2].strip("'"),), "attribute", holder or term
                )

    @lazy
    def _by_last_name(self) -> dict[str, list[Meaning]]:
        found: dict[str, list[Meaning]] = defaultdict(list)
        for meaning in self._meanings():
            found[meaning.names[-1]].append(meaning)
        return dict(found)

    @lazy
    def _by_last_two(self) -> dict[Names, list[Meaning]]:
        found: dict[Names, list[Meaning]] = defaultdict(list)
        for meaning in (each for group in self._by_last_name.values() for each in group):
            for owner in set(meaning.names[:-1]):
                found[owner, meaning.names[-1]].append(meaning)
        return found

    def _candidates(self, names: Names) -> list[Meaning]:
        """Failing an ending of a path, one with names left out, as `primary.Dead` for `primary.modes.Dead`."""
        if len(names) == 1:
            return self._by_last_name.get(names[0], [])
        namesakes = min((self._by_last_two.get((each, names[-1]), []) for each in names[:-1]), key=len)
        endings = [each for each in namesakes if each.names[-len(names) :] == names]
        return endings or [each for each in namesakes if each.kind != "event" and _has_in_order(each.names, names)]

    def _nearest(self, names: Names, place: Instance) -> list[Meaning]:
        """A formula in a reused definition speaks of its own use, so the innermost scope with a match decides."""
        if names not in self._by_owner:
            self._by_owner[names] = defaultdict(list)
            for meaning in self._candidates(names):
                for length in range(len(meaning.names) + 1):
                    self._by_owner[names][meaning.names[:length]].append(meaning)
        below, around = self._by_owner[names], place.names
        lengths = range(len(around), len(self._survey.root.names), -1)
        return next((below[around[:length]] for length in lengths if around[:length] in below), below.get((), []))

    def has(self, name: str) -> bool:
        return name in self._by_last_name

    def look_up(self, reference: terms.Reference, scope: Scope, wanted: Sort | None) -> Typed:
        names, span = reference.names, reference.span
        found = self._nearest(names, scope.instance)
        is_literal = wanted and names[-1] in wanted.literals and names[:-1][-1:] in ((), (wanted.name,))
        if wanted and is_literal and not any(each.kind == "attribute" for each in found):
            return Typed(const(wanted.literals.index(names[-1]), wanted))
        if not found:  # an action is meant last, so that it hides nothing
            named = (each for each in self._behaviour.actions.items() if each[0].names[-len(names) :] == names)
            found = [Meaning(action.names, "action", is_running) for action, is_running in named if action.name]
            found = [each for each in found if each.names[: len(scope.instance.names)] == scope.instance.names] or found
        if len(found) != 1 or found[0].kind == "attribute":
            found = self._as_declared(reference, scope, found)
        values = {self.value_of(each.thing, span, wanted): each for each in found}
        if len(values) > 1:
            notes = tuple(f"it could be the {each.kind} {_spelt(each.names)}" for each in values.values())
            message = f"'{span.one_line}' is ambiguous"
            raise InputError(Diagnostic(Code.E_AMBIGUOUS_NAME, message, span, notes, "write more of its path"))
        return next(iter(values), None) or self._delivered(reference, scope) or self._outside(reference, scope, wanted)

    def instances(self, reference: terms.Reference, scope: Scope) -> list[Instance]:
        """What a quantifier ranges over: the parts of one usage with its subsets, or all those of one definition."""
        parts, names, target, span = self._survey.parts, reference.names, reference.target, reference.span
        if isinstance(target, Declaration) and target.is_definition and target.kind is Kind.PART:
            found, owner = [each for each in parts if target in each.feature.conforms], self._survey.root
            if not found:
                raise error(Code.E_UNKNOWN_NAME, f"{owner.label} has no part of the type {target.label}", span)
        else:
            usages = [(each, usage) for each in parts for usage in each.feature.usages if usage.kind is Kind.PART]
            fitting = [(each, usage) for each, usage in usages if (*each.names, usage.name)[-len(names) :] == names]
            nearest = ([each for each in fitting if each[0].is_in(around)] for around in scope.instance.lineage())
            if not (fitting := next(filter(None, nearest), [])):
                hint = did_you_mean(names[-1], {usage.name or "" for _, usage in usages})
                message = f"unknown name '{span.one_line}': {self._survey.root.label} has no such part"
                raise error(Code.E_UNKNOWN_NAME, message, span, hint)
            if len(fitting) > 1:
                hint = "write more of its path, or name its definition"
                raise error(Code.E_AMBIGUOUS_NAME, f"'{span.one_line}' is ambiguous", span, hint)
            owner, usage = fitting[0]
            subsets = [each for each in owner.feature.usages if usage.identity in each.conforms]
            if not all(anatomy.is_composite(each) and not owner.of(each).is_recursive for each in subsets):
                raise UnreadError(f"a quantifier over {usage.name}, which refers to other parts,", span)
            found = [each for each in parts if each.parent is owner and usage.identity in each.feature.conforms]
        for each in (above for one in found for above in one.lineage() if above.is_in(owner) and above is not owner):
            if not each.feature.is_single and each.name == each.feature.name and bounds_of(each)[1] != 1:
                raise UnreadError(f"a quantifier over {each.label}, whose instances are not told apart,", span)
        return found

    def _as_declared(self, reference: terms.Reference, scope: Scope, found: list[Meaning]) -> list[Meaning]:
        """Where a path fits nothing, or two members of one owner, SysML's own rules say which is meant."""
        located = self._world.locate(reference, scope)
        if len(located) != 1 or not self._world.is_inside(own := located[0]):
            return found
        atom_ = self._behaviour.states.get(own) or self._behaviour.transitions.get(own)
        is_value = own.kind in DATA and not own.feature.is_definition and self._world.types.scalar(own.feature)
        is_namesake = all(each.names[:-1] == own.names[:-1] and each.kind != "event" for each in found)
        return [Meaning(own.names, "attribute", atom_ or own)] if (atom_ or is_value) and is_namesake else found

    def value_of(self, thing: Expr | Instance, span: Span, wanted: Sort | None) -> Typed:
        if isinstance(thing, Expr):
            return Typed(thing)
        with self._expressions.naming(None):  # its own value is written in SysML
            values = {self._expressions.of_instance(each, span, wanted) for each in self._world.denoted(thing)}
        if len(values) != 1:
            raise UnreadError("one value taken from several parts", span, "name one, as in wheels[1]")
        return values.pop()

    def _delivered(self, reference: terms.Reference, scope: Scope) -> Typed | None:
        """`a.m.Fail`, or `a.Fail`, is the delivery of that event to that machine, or to one of that part."""
        owner, name = reference.names[:-1], reference.name
        events = [each.thing for each in self._by_last_name.get(name, ()) if each.kind == "event"]
        named = (
            [each for each in self._survey.holders if each.names[-len(owner) :] == owner] if owner and events else []
        )
        named = [each for each in named if each.is_in(scope.instance)] or named
        if len(named) != 1 or len(events) != 1 or not isinstance(event := events[0], Expr):
            return None
        found = [delivery(each.path, event.name) for each in self._survey.machines_in(named[0])]
        return Typed(node(Op.OR, *found) if len(found) > 1 else found[0]) if found else None

    def _outside(self, reference: terms.Reference, scope: Scope, wanted: Sort | None) -> Typed:
        """A constant, an enumeration literal, or an event that no machine accepts."""
        world = self._world
        found = next(iter(world.find(reference, scope)), None)
        if found and found.kind in (Kind.ITEM, Kind.ATTRIBUTE):
            if found.feature.is_definition or (found.kind is Kind.ITEM and not found.feature.usages):
                return Typed(atom(Fact.DELIVERED, self._expressions.events.declared(found).path))
        if (
            found
            and world.types.scalar(found.feature)
            and not found.feature.is_definition
            and Modifier.PAYLOAD not in found.modifiers
        ):
            return self.value_of(found, reference.span, wanted)
        if reference.rivals or reference.lost_import:
            raise world.unknown(reference, scope, "a state, a transition, an event or an attribute")
        for lost in (
            each for holder in self._survey.holders for each in holder.feature.missing if holder.kind not in DATA
        ):
            raise UnreadError(f"'{reference.span.one_line}', which {lost.name} may declare,", reference.span)
        root, name = self._survey.root.label, reference.span.one_line
        message = f"unknown name '{name}': {root} has no such state, transition, event or attribute"
        raise error(Code.E_UNKNOWN_NAME, message, reference.span, self._suggestion(reference.names, scope, wanted))

    def _suggestion(self, names: Names, scope: Scope, wanted: Sort | None) -> str | None:
        """A name that would be accepted in its place."""
        hint = did_you_mean(names[-1], (*self._by_last_name, *(wanted.literals if wanted else ())))
        last = names[-1] if names[-1] in self._by_last_name else hint and hint.removeprefix("did you mean '")[:-2]
        if last not in self._by_last_name:
            return hint
        meant = max(self._by_last_name[last], key=lambda each: len(set(each.names) & set(names))).names
        endings = (meant[-length:] for length in range(1, len(meant) + 1))
        working = next((each for each in endings if len(self._nearest(each, scope.instance)) == 1), meant)
        return (
            f"did you mean '{last}'?"
            if len(working) == 1 and quoted(last) == last
            else f"did you mean {_spelt(working)}?"
        )


def _spellings(instance: Instance) -> list[Names]:
    own = {instance.name, *(each.short_name for each in instance.feature.declarations)} if instance.name else set()
    return [(*instance.names[:-1], name) for name in sorted(filter(None, own))]
