"""Effective features: a declaration with all that it redefines, and the members that they have between them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable

from statecert.base.records import lazy
from statecert.base.source import Span
from statecert.frontend.library import Entry
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration, declared
from statecert.frontend.semantic.inheritance import Inheritance, linearized
from statecert.frontend.semantic.kinds import DIRECTIONS, INLINE, Binding, Kind, Modifier
from statecert.frontend.semantic.terms import Term

_STANCES = frozenset({Modifier.ASSERT, Modifier.NOT, Modifier.ASSUME, Modifier.REQUIRE})  # the most specific decide
_NOT_INHERITED = frozenset({Modifier.ABSTRACT, Modifier.VARIANT, Modifier.THEN, Modifier.PRIVATE, Modifier.PROTECTED})


class Features:
    """Equal declarations give the same feature, so all instances of a definition share its work."""

    def __init__(self, inheritance: Inheritance) -> None:
        self.inheritance = inheritance
        self._known: dict[tuple[tuple[Declaration, ...], ...], Feature] = {}

    def made_of(self, declarations: tuple[Declaration, ...], like: tuple[Declaration, ...] = ()) -> Feature:
        if (found := self._known.get((declarations, like))) is None:
            found = self._known[declarations, like] = Feature(self, declarations, like)
        return found

    def of(self, declaration: Declaration) -> Feature:
        return self.made_of(_without_replaced(self.inheritance.redefined(declaration)))


class Feature:
    def __init__(self, table: Features, declarations: tuple[Declaration, ...], like: tuple[Declaration, ...]) -> None:
        self._table, self._like = table, like
        self.declarations = declarations  # the most specific first
        self.own = own = declarations[0]
        self.identity = declarations[-1]  # the same for every redefinition of it
        self.span, self.is_definition = own.span, own.is_definition
        self.name, self.modifiers = own.written_name, own.modifiers
        if len(declarations) > 1:
            stated = [each for each in declarations if each is own or Modifier.VARIANT not in each.modifiers]
            self.name = next((each.name or each.short_name for each in stated if not each.is_anonymous), self.name)
            self.modifiers = _modifiers_of(declarations)
        self.direction = next(iter(self.modifiers & DIRECTIONS), None) if self.modifiers else None
        self.kind = own.kind if own.kind is not Kind.REFERENCE else self._implied_kind()
        if self.kind is Kind.PART and own.kind is Kind.REFERENCE and len(declarations) == 1:
            is_plain = not (own.syntax.tags or own.syntax.specializes)
            if is_plain and own.owner and own.owner.kind is Kind.STATE:  # as tools export `ref x : T`
                self.modifiers |= {Modifier.REF}
        if self.kind is Kind.REQUIREMENT and any(each.kind is Kind.SATISFY for each in declarations):
            self.kind = Kind.SATISFY  # what redefines a claim is one
        for each in declarations if self.kind is Kind.STATE else ():
            self.kind = Kind.DECIDE if each.ancestry.is_choice else self.kind

    def _implied_kind(self) -> Kind:
        """A usage written without a keyword is of the kind of what it redefines, or of its type."""
        kinds = (each.kind for each in self.classifiers if each.kind not in (Kind.REFERENCE, Kind.DEFINITION))
        return next(kinds, Kind.REFERENCE)

    @property
    def label(self) -> str:
        return self.name or self.own.label

    @lazy
    def classifiers(self) -> tuple[Declaration, ...]:
        """Its declarations and all that they inherit from, each before those that it inherits from."""
        found = self._table.inheritance.classifiers_of(self.declarations)
        return (
            linearized([*self.declarations], [*found[len(self.declarations) :], *self._like]) if self._like else found
        )

    @lazy
    def conforms(self) -> frozenset[Declaration]:
        return frozenset(self.classifiers)

    @lazy
    def library(self) -> list[Entry]:
        return [each for classifier in self.classifiers for each in classifier.ancestry.library]

    def is_a(self, path: str) -> bool:
        return any(each.is_a(path) for each in self.library)

    @lazy
    def missing(self) -> list[terms.Named]:
        """The types and other generals that are not found."""
        named = (one.ancestry.generals for one in self.classifiers)
        return [each for one in named for each in one if isinstance(each, terms.Named) and each.target is None]

    @lazy
    def givers(self) -> list[Declaration]:
        """The declarations whose values are in force. More than one is a conflict."""
        valued = [each for each in self.declarations if each.syntax.value_operator and not each.ancestry.variant]
        if len(valued) > 1:
            overridden = {each for one in valued for each in self._table.inheritance.redefined(one)[1:]}
            valued = [each for each in valued if each not in overridden] or valued
            valued = [each for each in valued if each.binding is not Binding.DEFAULT] or valued
            if all(isinstance(each.value, terms.Literal) for each in valued):
                valued = list({each.value and each.value[1:]: each for each in reversed(valued)}.values())[::-1]
        return valued

    @lazy
    def valued(self) -> Declaration | None:
        return self.givers[0] if self.givers else None

    @lazy
    def counted(self) -> Declaration | None:
        """The declaration whose multiplicity is in force."""
        for each in self.declarations:
            if each.syntax.multiplicity and each.multiplicity:
                return each
        return None

    @lazy
    def is_single(self) -> bool:
        """It has at most one value."""
        high = self.counted.multiplicity[1] if self.counted and self.counted.multiplicity else None
        return high is None or (isinstance(high, terms.Literal) and high.value == 1)

    @property
    def fixed_count(self) -> int | None:
        """If its multiplicity is one number."""
        low, high = (self.counted and self.counted.multiplicity) or (None, None)
        is_fixed = low is None or (isinstance(low, terms.Literal) and low.value == getattr(high, "value", None))
        return high.value if is_fixed and isinstance(high, terms.Literal) and isinstance(high.value, int) else None

    @property
    def may_be_empty(self) -> bool:
        low = self.counted.multiplicity[0] if self.counted and self.counted.multiplicity else None
        return isinstance(low, terms.Literal) and low.value == 0

    @lazy
    def detailed(self) -> Declaration | None:
        """The declaration that says what it does, or what it joins."""
        for each in self.classifiers:
            if each.syntax.detail:
                return each
        return None

    @property
    def detail(self) -> terms.Detail | None:
        return self.detailed.detail if self.detailed else None

    @lazy
    def foreign_text(self) -> Span | None:
        for each in self.classifiers:
            if each.syntax.body and each.foreign_text:
                return each.foreign_text
        return None

    @lazy
    def variants(self) -> list[Declaration]:
        """Of a variation with none picked."""
        for variation in self.classifiers:
            if variation.modifiers and Modifier.VARIATION in variation.modifiers:
                found = [each for each in variation.members if Modifier.VARIANT in each.modifiers]
                if found and self.conforms.isdisjoint(found):
                    return found
        return []

    @lazy
    def has_originals(self) -> bool:
        """It takes members from another usage, which a context can redefine."""
        for one in self.declarations:
            for each in map(declared, one.ancestry.generals):
                if each and not each.is_definition and each.owner and each.outermost is not each:
                    return True
        return False

    def also_like(self, classifiers: list[Declaration]) -> Feature:
        return self._table.made_of(self.declarations, tuple(classifiers))

    def as_variant(self, variant: Declaration) -> Feature:
        position = next(
            (n for n, each in enumerate(self.declarations) if each is variant.owner), len(self.declarations)
        )
        position = max(position, 1)
        before, after = self.declarations[:position], self.declarations[position:]
        return self._table.made_of(
            (*before, variant, *after) if after else (before[0], variant, *before[1:]), self._like
        )

    @lazy
    def features(self) -> list[Feature]:
        """Inherited ones first. One that is redefined keeps its place."""
        members = self.own.members
        if len(self.classifiers) > 1:
            members = [each for classifier in reversed(self.classifiers) for each in classifier.members]
            members = [each for each in members if each.modifiers.isdisjoint(INLINE) or each.owner is self.detailed]
        if not members:
            return []
        return [self._table.made_of(each) for each in _slots(members, self._table.inheritance)]

    @lazy
    def usages(self) -> list[Feature]:
        """The features that an instance of it has."""
        variant = Modifier.VARIANT
        return [each for each in self.features if not each.is_definition and variant not in each.modifiers]

    @lazy
    def by_declaration(self) -> dict[Declaration, Feature]:
        found = {each: feature for feature in self.features for each in feature.declarations[::-1]}
        found |= {each: feature for feature in self.features for each in feature.own.ancestry.replaced}
        return found | {each.own: each for each in self.features}

    @lazy
    def by_name(self) -> dict[str, list[Feature]]:
        """The most specific first."""
        found: dict[str, list[Feature]] = defaultdict(list)
        for feature in reversed(self.features):
            spellings = {name for each in feature.declarations for name in (each.written_name, each.short_name)}
            for name in filter(None, spellings):
                found[name].append(feature)
        return dict(found)

    def named(self, name: str) -> Feature | None:
        found = self.by_name.get(name, ())
        return next((each for each in found if not each.identity.is_anonymous), next(iter(found), None))

    @lazy
    def homonyms(self) -> dict[Feature, Feature]:
        """Each feature whose name a later one has too, with that one. Only different generals make that valid."""
        found: dict[Feature, Feature] = {}
        for name, features in self.by_name.items() if len(self.classifiers) > 1 else ():
            named = [each for each in features if each.name == name and not each.identity.is_anonymous]
            found |= dict.fromkeys(named[1:], named[0]) if len(named) > 1 else {}
        return found

    @lazy
    def hidden(self) -> dict[Declaration, Declaration]:
        """Inherited members whose name a member has without redefining them, each with that member."""
        members = (each for one in self.classifiers[:-1] for each in one.members)
        redefined = self._table.inheritance.redefined
        return {old: new for new in members for each in new.ancestry.hidden for old in redefined(each)}

    def having(self, modifier: Modifier) -> list[Feature]:
        return [each for each in self.usages if modifier in each.modifiers]

    def __repr__(self) -> str:
        return f"Feature({self.own.qualified_name})"


class Somewhere:
    """Whether a test holds of a feature or of one below it. Types may contain each other, so that is a graph search."""

    def __init__(self, test: Callable[[Feature], bool], below: Callable[[Feature], Iterable[Feature]]) -> None:
        self._test, self._below = test, below
        self._known: dict[Feature, bool] = {}

    def __call__(self, start: Feature) -> bool:
        if start not in self._known:
            self._search(start)
        return self._known[start]

    def _search(self, start: Feature) -> None:
        if self._test(start):
            self._known[start] = True
            return
        above: dict[Feature, list[Feature]] = {start: []}
        pending, hits = [start], []
        for feature in pending:
            if self._known[feature] if feature in self._known else feature is not start and self._test(feature):
                hits.append(feature)
            elif feature not in self._known:
                for inner in self._below(feature):
                    pending += [] if inner in above else [inner]
                    above.setdefault(inner, []).append(feature)
        self._known |= dict.fromkeys(above, False)
        for feature in hits:
            if not self._known[feature]:
                self._known[feature] = True
                hits += above[feature]


def type_names(feature: Feature) -> list[str]:
    """As they are written, for the few things that are known by name: our own metadata, and calls in properties."""
    generals: Iterable[Term] = (each for one in feature.classifiers for each in one.ancestry.generals)
    return [each.name for each in generals if isinstance(each, terms.Named)]


def _modifiers_of(declarations: tuple[Declaration, ...]) -> frozenset[Modifier]:
    found = declarations[0].modifiers
    is_composite = Modifier.REF not in found and declarations[0].kind is not Kind.REFERENCE
    for each in declarations[1:]:
        words = each.modifiers - _NOT_INHERITED
        for group in (_STANCES, DIRECTIONS):
            words = words if found.isdisjoint(group) else words - group
        found |= words - {Modifier.REF} if is_composite else words
        is_composite |= Modifier.REF not in found and each.kind is not Kind.REFERENCE
    return found


def _slots(members: list[Declaration], inheritance: Inheritance) -> list[tuple[Declaration, ...]]:
    """Members that redefine one another, or the same member, are one feature."""
    if not any(inheritance.supplanted(each) or each.ancestry.replaced for each in members):
        return [(each,) for each in members]
    slot_of = {each: [each] for each in members}
    position = {each: number for number, each in enumerate(members)}
    for member in members:
        for other in (*inheritance.supplanted(member), *member.ancestry.replaced):
            if other in slot_of and (slot := slot_of[member]) is not (joined := slot_of[other]):
                joined += slot
                slot_of |= dict.fromkeys(slot, joined)
    found = []
    for slot in {id(slot_of[each]): slot_of[each] for each in members}.values():
        if len(slot) == 1:
            found.append(_without_replaced(inheritance.redefined(slot[0])))
            continue
        chains = (inheritance.redefined(each) for each in sorted(slot, key=position.__getitem__, reverse=True))
        found.append(_without_replaced(linearized([], [each for chain in chains for each in chain])))
    return found


def _without_replaced(declarations: tuple[Declaration, ...]) -> tuple[Declaration, ...]:
    if len(declarations) == 1:
        return declarations
    gone = [each for one in declarations for each in one.ancestry.replaced]
    for each in gone:
        gone += [one for one in each.binder.inheritance.supplanted(each) if one not in gone]
    return tuple(each for each in declarations if each not in gone) or declarations[:1]
