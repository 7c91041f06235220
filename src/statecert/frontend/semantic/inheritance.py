"""What a declaration specializes and redefines, as written and as KerML implies (7.3.4.5, 7.4.7.2)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from statecert.frontend.dialect.names import CHOICES
from statecert.frontend.library import Entry
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration, declared
from statecert.frontend.semantic.kinds import (
    CASES,
    CONDITIONS,
    CONNECTORS,
    DATA,
    DIRECTIONS,
    INLINE,
    STATE_ACTIONS,
    STEPS,
    Kind,
    Modifier,
)
from statecert.frontend.semantic.terms import Term
from statecert.frontend.workspace.imports import OWN_LIBRARY
from statecert.syntax import tree

if TYPE_CHECKING:
    from statecert.frontend.semantic.binder import Binder

_WITH_PARAMETERS = STEPS | CONDITIONS | CASES | {Kind.STATE, Kind.CALC}
_ROLES = STATE_ACTIONS | {Modifier.SUBJECT, Modifier.RETURN, Modifier.OBJECTIVE}  # a body has one of each
_ALWAYS_IMPLIED = (_ROLES - STATE_ACTIONS) | {Modifier.END}  # whatever else they say that they redefine
_PARAMETERS = DIRECTIONS | {Modifier.ACTOR, Modifier.STAKEHOLDER}
_NEVER_HIDDEN = frozenset({Kind.CONSTRAINT, Kind.PROPERTY, Kind.PACKAGE})  # a claim is kept beside its namesake


class Ancestry(NamedTuple):
    types: tuple[Term, ...] = ()
    subsets: tuple[Term, ...] = ()  # of a definition, what it specializes
    redefines: tuple[Term, ...] = ()
    references: Term | None = None  # also the behaviour or the requirement that it only names
    implied_types: tuple[Term, ...] = ()  # by semantic metadata, or by a constructor
    variant: Declaration | None = None  # the one that its value picks
    implied: tuple[Declaration, ...] = ()  # what it redefines by its position or its role
    replaced: tuple[Declaration, ...] = ()  # the inherited entry, do or exit action, of which it takes over nothing
    hidden: tuple[Declaration, ...] = ()  # inherited members that have its name, and that it does not redefine
    is_choice: bool = False

    @property
    def generals(self) -> tuple[Term, ...]:
        """Those that it takes members from without taking their place."""
        named = self.types + self.subsets + self.implied_types
        return (self.references, *named) if self.references else named

    @property
    def library(self) -> list[Entry]:
        named = self.generals + self.redefines
        return [each.target for each in named if isinstance(each, terms.Named) and isinstance(each.target, Entry)]


_NONE = Ancestry()


class Inheritance:
    def __init__(self, binder: Binder) -> None:
        self._binder = binder
        self.cuts = 0  # how often a question was asked while its own answer was being prepared
        self._open: set[Declaration] = set()
        self._generals: dict[Declaration, tuple[Declaration, ...]] = {}
        self._redefined: dict[Declaration, tuple[Declaration, ...]] = {}
        self._classifiers: dict[Declaration, tuple[Declaration, ...]] = {}

    @property
    def depth(self) -> int:
        return len(self._open)

    def is_open(self, heir: Declaration) -> bool:
        return heir in self._open

    def generals(self, heir: Declaration) -> tuple[Declaration, ...]:
        """All that it inherits from directly."""
        if (found := self._generals.get(heir)) is not None:
            return found
        if heir in self._open:
            self.cuts += 1
            return ()
        named = heir.ancestry.generals
        self._generals[heir] = found = (*self.supplanted(heir), *filter(None, map(declared, named)))
        return found

    def supplanted(self, heir: Declaration) -> tuple[Declaration, ...]:
        """What it redefines directly. A hidden member counts, as that is what its author nearly always means."""
        ancestry = heir.ancestry
        if ancestry is _NONE:
            return ()
        written = filter(None, (ancestry.variant, *map(declared, ancestry.redefines)))
        return (*written, *ancestry.implied, *(() if ancestry.implied else ancestry.hidden))

    def redefined(self, feature: Declaration) -> tuple[Declaration, ...]:
        """Itself and all that it redefines, each before those that it redefines."""
        if feature in self._open:
            return (feature,)
        if feature not in self._redefined:
            self._redefined[feature] = (feature,)  # a cycle ends here
            further = [each for other in self.supplanted(feature) for each in self.redefined(other)]
            self._redefined[feature] = linearized([feature], further)
        return self._redefined[feature]

    def classifiers(self, heir: Declaration) -> tuple[Declaration, ...]:
        """Itself and all that it inherits from, each before those that it inherits from."""
        if heir in self._open:
            return (heir,)
        if heir not in self._classifiers:
            self._classifiers[heir] = (heir,)  # a cycle ends here
            self._classifiers[heir] = self.classifiers_of(self.redefined(heir))
        return self._classifiers[heir]

    def classifiers_of(self, declarations: tuple[Declaration, ...]) -> tuple[Declaration, ...]:
        inherited: list[Declaration] = []
        for one in declarations:
            for written in one.ancestry.generals if one not in self._open else ():
                inherited += self.classifiers(general) if (general := declared(written)) else ()
        return linearized(list(declarations), inherited) if inherited else declarations

    def of(self, heir: Declaration) -> Ancestry:
        if heir.owner is None or heir.kind is Kind.PACKAGE or heir in self._open:
            return _NONE
        self._open.add(heir)
        try:
            return self._implied(heir, heir.owner, self._written(heir))
        finally:
            self._open.remove(heir)

    def _written(self, heir: Declaration) -> Ancestry:
        binder, syntax = self._binder, heir.syntax
        if not (syntax.typed_by or syntax.specializes or syntax.redefines or syntax.references or syntax.tags):
            named = binder.requirement_named_by(heir) if heir.name else None
            return Ancestry(references=named) if named else _NONE
        resolve = binder.event if Modifier.PAYLOAD in heir.modifiers else binder.type
        types = tuple([resolve(each, heir) for each in syntax.typed_by]) if syntax.typed_by else ()
        subsets = tuple([binder.type(each, heir) for each in syntax.specializes]) if syntax.specializes else ()
        if heir.kind is Kind.STATE and not heir.members and any(map(_is_choice, (*types, *subsets))):
            return Ancestry(is_choice=True)
        redefines = tuple([binder.redefinition(each, heir) for each in syntax.redefines]) if syntax.redefines else ()
        references = binder.reference(syntax.references, heir, redefines) if syntax.references else None
        return Ancestry(types, subsets, redefines, references)

    def _implied(self, heir: Declaration, owner: Declaration, found: Ancestry) -> Ancestry:
        if heir.syntax.tags or (heir.members and Kind.METADATA in [each.kind for each in heir.members]):
            found = found._replace(implied_types=tuple(self._base_types(heir)))
        if self.generals(owner) and heir.modifiers.isdisjoint(INLINE):
            found = self._in_place_of_inherited(heir, owner, found)
        if owner.modifiers and Modifier.VARIANT in heir.modifiers and Modifier.VARIATION in owner.modifiers:
            variation = terms.Reference(heir.span, (owner.label,), owner, (owner,))
            found = found._replace(implied_types=(*found.implied_types, variation))
        if not heir.syntax.value or not isinstance(heir.syntax.value, tree.Name | tree.Member | tree.Call):
            return found
        redefined = (*filter(None, map(declared, found.redefines)), *found.implied, *found.hidden)
        kinds = (each.kind for one in redefined for each in self.redefined(one))
        kind = next((each for each in (heir.kind, *kinds) if each is not Kind.REFERENCE), Kind.REFERENCE)
        return self._by_value(heir, kind, found)

    def _by_value(self, heir: Declaration, kind: Kind, found: Ancestry) -> Ancestry:
        value = heir.value
        callee = value.callee if isinstance(value, terms.Call) else None
        if (picked := declared(value)) and Modifier.VARIANT in picked.modifiers and picked.owner:
            is_literal = kind in DATA and kind is not Kind.PORT and not picked.members
            return found if is_literal or picked.owner.kind is Kind.ENUM else found._replace(variant=picked)
        if kind in (Kind.ACTION, Kind.CALC) and not (isinstance(value, terms.Call) and value.arguments):
            named = callee or value
            return found._replace(references=named) if isinstance(named, terms.Named) else found
        made = declared(callee)
        is_made = callee and made and made.is_definition and made.kind is Kind.PART
        return found._replace(implied_types=(*found.implied_types, callee)) if callee and is_made else found

    def _base_types(self, heir: Declaration) -> Iterator[Term]:
        """SysML 7.27.3: what is annotated with semantic metadata specializes its `baseType`."""
        own = (each for each in heir.members if each.kind is Kind.METADATA and each.syntax.detail == ((),))
        named = (*heir.tags, *(self._binder.type(name, heir) for each in own for name in each.syntax.typed_by))
        for metadata in filter(None, map(declared, named)):
            values = (each.value for one in self.classifiers(metadata) for each in one.by_name.get("baseType", ()))
            if isinstance(value := next(values, None), terms.Uninterpreted) and value.operands:
                yield value.operands[0]

    def _in_place_of_inherited(self, heir: Declaration, owner: Declaration, found: Ancestry) -> Ancestry:
        implied: list[Declaration] = []
        if not found.redefines or not heir.modifiers.isdisjoint(_ALWAYS_IMPLIED):
            implied = [each for general in self.generals(owner) for each in self._counterparts(heir, owner, general)]
        if not heir.modifiers.isdisjoint(STATE_ACTIONS) and (heir.has_body or found.generals or heir.syntax.detail):
            return found._replace(replaced=tuple(implied))
        namesakes = [] if heir.kind in _NEVER_HIDDEN or heir.is_definition else self._namesakes(heir, owner)
        taken = [*implied, *filter(None, map(declared, found.redefines))]
        hidden = [one for one in namesakes if not any(one in self.redefined(each) for each in taken)]
        is_by_name = owner.kind is Kind.METADATA or (not taken and heir.direction and owner.kind in _WITH_PARAMETERS)
        if is_by_name:
            return found._replace(implied=(*implied, *hidden))
        return found._replace(implied=tuple(dict.fromkeys(implied)), hidden=tuple(hidden))

    def _namesakes(self, heir: Declaration, owner: Declaration) -> list[Declaration]:
        names = {heir.name, heir.short_name, heir.written_name if heir.modifiers.isdisjoint(_ROLES) else None}
        names = names if not heir.syntax.redefines else {heir.name, heir.short_name}
        found = [each for name in names if name for each in self._binder.scopes.inherited(owner, name, set())]
        inherited = self.classifiers(owner)
        return [each for each in found if isinstance(each, Declaration) and each.owner in inherited if each is not heir]

    def _counterparts(self, heir: Declaration, owner: Declaration, general: Declaration) -> list[Declaration]:
        for role in heir.modifiers & _ROLES:
            holders = (found for each in self.classifiers(general) if (found := _with(each, role)))
            return next(holders, [])
        is_end = Modifier.END in heir.modifiers and owner.kind in CONNECTORS | {Kind.ALLOCATION}
        if not is_end and not (_is_parameter(heir) and owner.kind in _WITH_PARAMETERS):
            return []
        position = _positional(owner, is_end).index(heir)
        inherited = self._by_position(general, is_end)[position : position + 1]
        return [each for each in inherited if is_end or each.direction is heir.direction]

    def _by_position(self, general: Declaration, are_ends: bool) -> list[Declaration]:
        """Its own, and then the inherited ones that those do not redefine."""
        found: list[Declaration] = []
        for each in (each for one in self.classifiers(general) for each in _positional(one, are_ends)):
            if not any(each in self.redefined(other) for other in found):
                found.append(each)
        return found


def linearized(own: list[Declaration], inherited: list[Declaration]) -> tuple[Declaration, ...]:
    """What is inherited in several ways stands where it is inherited last, and so after all its heirs."""
    if not inherited:
        return tuple(own)
    return tuple(dict.fromkeys([*own, *reversed(dict.fromkeys(reversed(inherited)))]))


def _with(owner: Declaration, role: Modifier) -> list[Declaration]:
    return [each for each in owner.members if role in each.modifiers]


def _positional(owner: Declaration, are_ends: bool) -> list[Declaration]:
    if are_ends:
        return _with(owner, Modifier.END)
    return [each for each in owner.members if _is_parameter(each) and each.modifiers.isdisjoint(_ROLES)]


def _is_parameter(feature: Declaration) -> bool:
    return not feature.modifiers.isdisjoint(_PARAMETERS)


def _is_choice(general: Term) -> bool:
    if not isinstance(general, terms.Reference) or general.rivals or general.name not in CHOICES:
        return False
    found = declared(general)
    return found.owner is not None and found.owner.name == OWN_LIBRARY if found else not general.path
