"""What a feature is made of, the same in every system: its states, its parts, and where in it something happens."""

from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from statecert.frontend.library import Entry
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration, declared
from statecert.frontend.semantic.features import Feature, Somewhere
from statecert.frontend.semantic.kinds import (
    CASES,
    CONNECTORS,
    DATA,
    EDGES,
    PORTIONS,
    STEPS,
    Binding,
    Kind,
    Modifier,
)
from statecert.frontend.semantic.mentions import declarations_in, terms_of
from statecert.frontend.semantic.model import STATING_METADATA, metadata_type
from statecert.syntax.directives import names_with_faults
from statecert.syntax.formula import quantified_names

CONTAINERS = frozenset({Kind.PART, Kind.ITEM, Kind.OCCURRENCE, Kind.PORT, Kind.CONNECTION, Kind.INTERFACE})
REFERRING = frozenset(
    {Modifier.REF, Modifier.IN, Modifier.INOUT, Modifier.SUBJECT, Modifier.ACTOR, Modifier.STAKEHOLDER, Modifier.END}
)
NOT_COMPOSITE = REFERRING | {Modifier.OUT, Modifier.RETURN, Modifier.VARIANT}
# Nothing in these has an effect until something else calls, claims or names them.
DORMANT = CASES | {Kind.CALC, Kind.REQUIREMENT, Kind.CONCERN, Kind.VIEW, Kind.VIEWPOINT, Kind.RENDERING}
DORMANT |= {Kind.ALLOCATION, Kind.METADATA, Kind.CONSTRAINT, Kind.PACKAGE}
_STANCES = frozenset({Modifier.ASSERT, Modifier.REQUIRE, Modifier.ASSUME})
_ALWAYS_ACTIVE = STEPS | {Kind.SATISFY, Kind.PROPERTY, Kind.TRANSITION, Kind.DEFER}
_ACTING = frozenset({Kind.ASSIGN, Kind.SEND, Kind.ACCEPT})
_OF_LIFELINES = frozenset({Kind.PART, Kind.PORT, Kind.OCCURRENCE, Kind.SUCCESSION})
_MOST_TOLD_APART = 64
LIBRARY_STEPS = {
    "Actions::SendAction": "send",
    "Actions::AssignmentAction": "assign",
    "Actions::TerminateAction": "terminate",
    "Actions::AcceptMessageAction": "accept",
    "Actions::LoopAction": "while",
    "Actions::IfThenAction": "if",
}


def is_state(feature: Feature) -> bool:
    is_reference = not feature.modifiers.isdisjoint(NOT_COMPOSITE) and Modifier.EXHIBIT not in feature.modifiers
    return feature.kind is Kind.STATE and not feature.is_definition and not is_reference


def is_machine(feature: Feature) -> bool:
    return is_state(feature) and any(map(_has_behaviour, (feature, *map(feature.as_variant, feature.variants))))


def _has_behaviour(state: Feature) -> bool:
    return bool(state.missing or state.foreign_text) or any(
        is_state(each) or each.kind in (Kind.TRANSITION, Kind.DEFER) or each.modifiers & {Modifier.ENTRY, Modifier.DO}
        for each in state.usages
    )


def has_loose_transitions(part: Feature) -> bool:
    """Some people write states, and the transitions between them, straight into a part."""
    return any(each.kind is Kind.TRANSITION for each in part.usages) and any(map(is_state, part.usages))


def exhibited_apart(part: Feature) -> list[Feature]:
    """Of a part that holds its states directly, the machines that it exhibits and that no transition of it names."""
    edges = (each.detail for each in part.usages if each.kind in EDGES)
    named = {each for name in terms.names_in(*edges) for each in declarations_in(name)}
    machines = (each for each in part.having(Modifier.EXHIBIT) if is_machine(each))
    return [each for each in machines if named.isdisjoint(each.declarations) and Modifier.THEN not in each.modifiers]


def restates(feature: Feature) -> bool:
    """It may be a name for a part, and its own body gives values, or its type narrows some."""
    if feature.kind is not Kind.PART or feature.is_definition or is_composite(feature):
        return False
    values = (each for each in feature.usages if each.kind in DATA)
    return any(
        each.own.binding if each.own.owner is feature.own else each.own.ancestry.redefines and each.own.ancestry.types
        for each in values
    )


def is_composite(feature: Feature) -> bool:
    """It is a thing of its own inside its owner, and no name for another."""
    if feature.kind not in CONTAINERS or not feature.modifiers.isdisjoint(NOT_COMPOSITE | PORTIONS):
        return False
    is_made = feature.valued is None or isinstance(feature.valued.value, terms.Call)
    is_name = is_lifeline(feature) and any(map(_is_in_a_part, _wholes_of(feature)))
    return is_made and not is_name and not any(each.ancestry.references for each in feature.declarations[:1])


def is_lifeline(part: Feature) -> bool:
    """It is written in an occurrence that has messages, and adds nothing but events."""
    owner = part.own.owner
    if part.kind is not Kind.PART or owner is None or owner.kind is not Kind.OCCURRENCE:
        return False
    members = (each for one in owner.binder.inheritance.classifiers(owner) for each in one.members)
    is_bare = all(each.kind in _OF_LIFELINES for each in part.own.descendants())
    return is_bare and any(each.kind is Kind.MESSAGE for each in members)


def _wholes_of(part: Feature) -> Iterator[Declaration | None]:
    return (declared(each) for one in part.declarations for each in (*one.ancestry.subsets, *one.ancestry.redefines))


def _is_in_a_part(usage: Declaration | None) -> bool:
    return bool(usage and not usage.is_definition and usage.owner and usage.owner.kind is Kind.PART)


def steps_of(action: Feature) -> list[Feature]:
    """With the branches of an `if` or a loop."""
    return [e for e in action.usages if e.kind in STEPS and not e.direction and Modifier.REF not in e.modifiers]


def is_performed(action: Feature) -> bool:
    """`perform a.b` only says who does that step of `a`, and not when it is due."""
    named = (declared(each.ancestry.references) for each in action.declarations)
    return Modifier.PERFORM in action.modifiers and not any(e and e.owner and e.owner.kind in STEPS for e in named)


def _leads_from_start(edge: Feature) -> bool:
    source = edge.detail.source if isinstance(edge.detail, terms.Transition) else None
    return isinstance(source, terms.Reference) and source.names == ("start",)


def moved_ends(connector: Feature) -> list[Feature]:
    """Those that are attached anew, below the declaration that says what it joins."""
    below = list(takewhile(lambda each: each is not connector.detailed, connector.classifiers))
    ends = (each for each in connector.having(Modifier.END) if each.own.owner in below)
    return [each for each in ends if each.own.ancestry.references or each.own.value]


def is_message(feature: Feature) -> bool:
    """A flow may redefine one."""
    return feature.kind in CONNECTORS and any(each.kind is Kind.MESSAGE for each in feature.declarations)


def is_wire(message: Feature) -> bool:
    """It is written in a part, between ports or values, and so says what a connection carries."""
    ends = message.detail.ends if isinstance(message.detail, terms.Connector) else ()
    is_in_a_part = message.kind is Kind.MESSAGE and bool(message.own.owner and message.own.owner.kind is Kind.PART)
    return is_in_a_part and bool(ends) and all((end := declared(each)) and end.kind in DATA for each in ends)


def builds(feature: Feature) -> bool:
    """In an interaction, it joins the parts that the interaction is made of."""
    return feature.kind in (Kind.CONNECTION, Kind.INTERFACE, Kind.FLOW)


def is_interaction(feature: Feature) -> bool:
    """It has messages. Those of a part only say what may be sent, unless they have an order or lie between events."""
    messages = [each for each in feature.usages if is_message(each) and not is_wire(each)]
    if feature.kind is Kind.OCCURRENCE:
        return Modifier.EVENT not in feature.modifiers and bool(messages or _has_a_message(feature))
    if feature.kind is not Kind.PART or not messages:
        return bool(messages) and feature.kind not in CONNECTORS
    ends = [each.detail.ends if isinstance(each.detail, terms.Connector) else () for each in messages]
    edges = (each.detail for each in feature.usages if each.kind in EDGES)
    named = filter(None, map(declared, (*terms.names_in(*edges), *(each for own in ends for each in own))))
    is_ordered = any(each.kind is Kind.MESSAGE or Modifier.EVENT in each.modifiers for each in named)
    return is_ordered or not all(ends) or any(Modifier.THEN in each.modifiers for each in messages)


def _has_a_message(occurrence: Feature) -> bool:
    """In an occurrence that it has, or written in one of its parts."""
    inner = (each for each in occurrence.usages if each.kind is Kind.OCCURRENCE)
    bodies = (*occurrence.classifiers, *(each for one in inner for each in one.classifiers))
    return any(each.kind is Kind.MESSAGE for one in bodies if one.kind is Kind.OCCURRENCE for each in one.descendants())


def is_claim(feature: Feature) -> bool:
    return feature.kind is Kind.SATISFY or (feature.kind is Kind.CONSTRAINT and bool(feature.modifiers & _STANCES))


def foreign_redefinitions(feature: Feature) -> Iterator[tuple[terms.Named, Declaration]]:
    """What it says that it redefines, though its owner does not inherit that."""
    for declaration in feature.declarations:
        for written in declaration.ancestry.redefines:
            if isinstance(written, terms.Named) and not isinstance(written.target, Entry) and declaration.owner:
                target, inherited = declared(written), declaration.binder.inheritance.classifiers(declaration.owner)
                if target is None or target.owner not in inherited:
                    yield written, declaration


def subsetted(feature: Feature) -> Iterator[tuple[terms.Term, Declaration]]:
    """The features that it is a subset of. Those of a package serve as types, unless they have a value."""
    for declaration in feature.declarations:
        for written in declaration.ancestry.subsets if not declaration.is_definition else ():
            whole = declared(written)
            if whole and whole.owner and not whole.is_definition:
                if whole.owner.kind is not Kind.PACKAGE or whole.binding:
                    yield written, declaration


def sets_something(calculation: Feature) -> bool:
    """It computes an output that is also a name for something else."""
    is_usage = calculation.kind is Kind.CALC and not calculation.is_definition
    for each in calculation.usages if is_usage else ():
        is_result = Modifier.RETURN in each.modifiers
        stated = [
            e
            for one in each.declarations
            for e in (one.binding is Binding.FIXED and one.value, one.ancestry.references)
            if e
        ]
        stated += [one.result for one in calculation.classifiers if one.result and is_result]
        if (is_result or each.direction is Modifier.OUT) and len(stated) > 1 and isinstance(stated[0], terms.Named):
            return True
    return False


def is_active(feature: Feature) -> bool:
    """It does, joins or claims something by being there."""
    kind = feature.kind
    if kind in _ALWAYS_ACTIVE or restates(feature) or is_claim(feature) or metadata_type(feature) in STATING_METADATA:
        return True
    if kind in DORMANT:
        return sets_something(feature)
    if any(each.directives or each.marks for each in feature.classifiers) or feature.foreign_text:
        return True
    if kind in CONNECTORS:
        return feature.detailed is not None or bool(feature.having(Modifier.END))
    if kind in DATA:
        return any(foreign_redefinitions(feature)) or any(subsetted(feature))
    is_foreign = any(declared(each) is None for each, _ in foreign_redefinitions(feature))
    return bool(feature.missing or feature.modifiers & PORTIONS or is_foreign or any(subsetted(feature)))


def _with_variants(features: list[Feature]) -> Iterator[Feature]:
    for feature in features:
        yield feature
        yield from map(feature.as_variant, feature.variants)


def _is_open_collection(part: Feature) -> bool:
    """As in `part accounts : Account[*];`. With nothing else around, the definition is verified on its own."""
    multiplicity = part.own.multiplicity
    return multiplicity is not None and isinstance(multiplicity[1], terms.Unbounded) and not part.own.has_body


def _is_a_few_parts(part: Declaration) -> bool:
    low, high = part.multiplicity or (None, None)
    is_few = isinstance(high, terms.Literal) and high.value in range(_MOST_TOLD_APART + 1)
    return part.kind is Kind.PART and is_few and low is None


def parts_of(whole: Feature) -> list[Feature]:
    return [*map(whole.as_variant, whole.variants), *filter(is_composite, whole.usages)]


class Anatomy:
    def __init__(self) -> None:
        self.waits = Somewhere(lambda action: isinstance(action.detail, terms.Accept), steps_of)

        self._acts = Somewhere(lambda action: action.detail is not None and action.kind in _ACTING, steps_of)
        self.holds_machines = Somewhere(
            lambda part: any(map(is_machine, part.usages)) or has_loose_transitions(part) or self._performs(part),
            lambda part: [each for each in parts_of(part) if not _is_open_collection(each)],
        )
        self.has_activity = Somewhere(
            is_active,
            lambda one: (*map(one.as_variant, one.variants), *(() if one.kind in DORMANT else one.usages)),
        )
        self.covered = cache(self._covered)
        self.singled_out = cache(self._singled_out)
        self.quantified = cache(self._quantified)

    def _performs(self, part: Feature) -> bool:
        """Whether it starts an action that assigns, sends or waits."""
        acting = [each for each in steps_of(part) if self._acts(each)] if part.kind in CONTAINERS else []
        return bool(acting) and (any(map(is_performed, acting)) or any(map(_leads_from_start, part.usages)))

    @staticmethod
    def _covered(root: Feature) -> frozenset[Declaration]:
        """The declarations of the parts and states that it is made of."""
        found: set[Declaration] = set()
        pending, seen = [root], {root}
        for feature in pending:
            found.update(feature.classifiers)
            inner = (*_with_variants([each for each in feature.usages if is_state(each)]), *parts_of(feature))
            pending += (fresh := [each for each in inner if each not in seen])
            seen.update(fresh)
        return frozenset(found)

    def _quantified(self, root: Feature) -> frozenset[str]:
        """The names that the quantifiers in the files of its parts range over, and that their faults are on."""
        texts = {each.extent.source.text for each in self.covered(root)}
        return frozenset().union(*map(quantified_names, texts), *map(names_with_faults, texts))

    def _singled_out(self, root: Feature) -> frozenset[Declaration]:
        """What the text of its parts, and of the actions that they use, assigns or takes one instance of."""
        found: set[Declaration] = set()
        pending = list(self.covered(root))
        seen = set(pending)
        for declaration in pending:
            names = list(terms.names_in(*terms_of(declaration)))
            if isinstance(declaration.detail, terms.Assignment):
                found.update(list(declarations_in(declaration.detail.target))[:1])
            for name in names:
                while isinstance(name, terms.Member | terms.Index):
                    found.update(filter(None, [declared(name.base)] if isinstance(name, terms.Index) else ()))
                    name = name.base  # type: ignore[assignment]
            found.update(filter(None, map(declared, names)) if declaration.direction is not None else ())
            listed = terms.names_in(*(each.arguments[0] for each in terms.library_calls_in(*terms_of(declaration))))
            found.update(each for name in listed for each in declarations_in(name) if _is_a_few_parts(each))
            generals = declaration.binder.inheritance.generals(declaration) if declaration.kind in STEPS else ()
            pending += (fresh := [each for each in (*declaration.members, *generals) if each not in seen])
            seen.update(fresh)
        return frozenset(each for one in found for each in one.binder.inheritance.redefined(one))
