"""Features in their places. A definition used twice gives two instances, each with instances of its own features."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from statecert.base.diagnostics import MAX_NESTING, Code, error
from statecert.base.records import lazy
from statecert.frontend.semantic.datatypes import fields_of
from statecert.frontend.semantic.declarations import Declaration
from statecert.frontend.semantic.features import Feature, Somewhere
from statecert.frontend.semantic.kinds import DATA, STEPS, Kind, Modifier
from statecert.syntax.lexer import quoted

if TYPE_CHECKING:
    from statecert.frontend.instance.world import World

_OPPOSITE = {Modifier.IN: Modifier.OUT, Modifier.OUT: Modifier.IN}


class Instance:
    whole: Instance | None = None  # the collection that it is an element of
    position = 0  # in that, from 1. At 0 it is the size

    def __init__(self, world: World, feature: Feature, parent: Instance | None, name: str | None = None) -> None:
        self.world, self.feature, self.parent = world, feature, parent
        self.name = name or feature.name
        self.kind, self.modifiers, self.span = feature.kind, feature.modifiers, feature.span
        self.depth: int = parent.depth + 1 if parent else 0
        self._children: dict[Feature, Instance] = {}
        if self.depth > 2 * MAX_NESTING:
            raise error(Code.E_LIMIT, "this element contains itself, or is nested too deep", self.span)

    def of(self, feature: Feature) -> Instance:
        """The instance of one of its features."""
        if (found := self._children.get(feature)) is None:
            is_homonym = feature in self.feature.homonyms and feature.identity.owner
            name = f"{feature.identity.owner.label}::{feature.name}" if is_homonym and feature.identity.owner else None
            self._children[feature] = found = Instance(self.world, feature, self, name)
            if not feature.is_definition and (feature.has_originals or feature.variants):
                self._children[feature] = found = found._like_its_originals().configured()
        return found

    def _like_its_originals(self) -> Instance:
        """What it performs, exhibits, satisfies or subsets may be redefined where it is, and then it has that too."""
        if not self.feature.has_originals:
            return self
        usages = (each for each in self.world.originals(self) if not each.feature.is_definition)
        originals = [each for each in usages if self.feature.own not in each.feature.conforms]
        more = [each for one in originals for each in one.feature.classifiers]
        is_same = self.feature.conforms.issuperset(more)
        found = self if is_same else Instance(self.world, self.feature.also_like(more), self.parent, self.name)
        return found._picked_as(each for one in originals for each in one.lineage())

    def _picked_as(self, others: Iterable[Instance]) -> Instance:
        """What it is follows from what they are, so the variants that were picked for them count for it too."""
        world = self.world
        for other in others if world.configured else ():
            for picks in (world.configured, world.deciding):
                if other in picks:
                    picks[self] = (*picks.get(self, ()), *picks[other])
        return self

    def configured(self) -> Instance:
        """As the variant that this configuration picks. A single value stays open among its variants instead."""
        variants, choices = self.feature.variants, self.world.choices
        world, kinds = self.world, [self.feature.as_variant(each) for each in variants]
        if all(world.types.scalar(each) for each in kinds) and not (variants and self.kind is Kind.PORT):
            return self
        key = (*self.names, variants[0].owner.label if variants[0].owner else "")
        names = [each.name or _referred_name(each) for each in variants]
        picked = variants[choices.pick(key, [f"{self.label} = {name}" for name in names])]
        found = Instance(world, self.feature.as_variant(picked), self.parent, self.name)
        world.configured[found] = (key,)
        may_break_a_bound = Somewhere(world.types.may_leave_bounds, lambda each: each.usages)
        if any(world.anatomy.has_activity(each) or may_break_a_bound(each) for each in kinds):
            world.deciding[found] = (key,)
        return found._picked_as([self]).configured()

    def child(self, declaration: Declaration) -> Instance | None:
        feature = self.feature.by_declaration.get(declaration)
        if feature and (hiding := self.feature.hidden.get(declaration)):
            self.world.note_hidden(declaration, hiding)
        return self.of(feature) if feature else None

    def named(self, name: str) -> Instance | None:
        feature = self.feature.named(name)
        return self.of(feature) if feature else None

    def like(self, other: Instance) -> Instance | None:
        """Its feature that answers to a feature of something else: the same one, or else one of the same name."""
        same = self.feature.by_declaration.get(other.feature.identity)
        return self.of(same) if same else self.named(other.name) if other.name else None

    @lazy
    def usages(self) -> list[Instance]:
        return [self.of(each) for each in self.feature.usages]

    def having(self, modifier: Modifier) -> list[Instance]:
        return [self.of(each) for each in self.feature.having(modifier)]

    @property
    def fields(self) -> list[Instance]:
        return [self.of(each) for each in fields_of(self.feature)]

    def copy(self, name: str | None = None) -> Instance:
        return Instance(self.world, self.feature, self.parent, name or self.name)._picked_as([self])

    def element(self, position: int) -> Instance:
        if position not in self._elements:
            self._elements[position] = found = self.copy(
                f"{self.label}[{position}]" if position else f"size of {self.label}"
            )
            found.whole, found.position = self, position
        return self._elements[position]

    @lazy
    def _elements(self) -> dict[int, Instance]:
        return {}

    def scope(self, declaration: Declaration | None = None) -> Scope:
        return Scope(self, declaration or self.feature.own)

    def lineage(self) -> Iterator[Instance]:
        """Itself and those that contain it, innermost first."""
        found: Instance | None = self
        while found:
            yield found
            found = found.parent

    def lineage_in_holder(self) -> Iterator[Instance]:
        """A value, and the structures and ports around it."""
        return takewhile(lambda each: each is not self.holder, self.lineage())

    def is_in(self, other: Instance) -> bool:
        found: Instance | None = self
        while found and found.depth > other.depth:
            found = found.parent
        return found is other

    @property
    def is_recursive(self) -> bool:
        """Whether it lies inside another instance of its own feature."""
        return self.parent is not None and any(each.feature.own is self.feature.own for each in self.parent.lineage())

    @lazy
    def holder(self) -> Instance:
        """What a value belongs to, past any structures and ports."""
        is_value = self.kind in DATA and self is not self.world.root and not self.feature.is_definition
        return self.parent.holder if self.parent and is_value else self

    @property
    def action(self) -> Instance | None:
        """The action that it is a local value of."""
        return self.holder if self.holder is not self and self.holder.kind in STEPS else None

    @lazy
    def part(self) -> Instance:
        """The part, or the machine that stands alone, that has this port or feature."""
        owner = self.parent or self
        return owner if owner.kind is Kind.PART or owner is self.world.root or owner.parent is None else owner.part

    @property
    def port(self) -> Instance | None:
        return next((each for each in self.lineage() if each.kind is Kind.PORT), None)

    @lazy
    def facing(self) -> Modifier | None:
        """Its direction, or that of a structure around it, as the part that has it sees it."""
        direction = self.feature.direction
        if direction is None:
            return (
                self.parent.facing
                if self.parent and self.holder is not self and self.parent is not self.holder
                else None
            )
        giver = next(each for each in self.feature.declarations if each.direction)
        for above in self.parent.lineage() if self.parent else ():
            is_conjugated = any(Modifier.CONJUGATED in each.modifiers for each in above.feature.classifiers)
            if is_conjugated and set(giver.lineage()).isdisjoint(above.feature.declarations):
                direction = _OPPOSITE.get(direction, direction)
        return direction

    @property
    def label(self) -> str:
        return self.name or self.feature.own.label

    @lazy
    def names(self) -> tuple[str, ...]:
        return (*self.parent.names, self.label) if self.parent else ()

    @lazy
    def path(self) -> str:
        """From the system, if it is in one; else from the outermost package."""
        own, parent = quoted(self.name) if self.name else self.label, self.parent
        if self is self.world.root or parent is None:
            return own
        if parent.kind is not Kind.PACKAGE:
            return f"{parent.path}.{own}"
        path = f"{parent.path}::{own}" if parent.parent else own
        is_shared = self.kind is Kind.PACKAGE or self.feature.own is self.world.root.feature.own
        return path if is_shared else self.world.distinct_path(path, self.feature.own)

    def __repr__(self) -> str:
        return f"Instance({'.'.join(self.names)})"


class Scope(NamedTuple):
    """One of the declarations that describe an instance. What is written in it is evaluated there."""

    instance: Instance
    declaration: Declaration


def _referred_name(variant: Declaration) -> str:
    written = variant.ancestry.references
    return written.span.one_line if written else variant.label


def counterpart(inner: Instance, within: Instance, other: Instance) -> Instance | None:
    """What is to `other` as `inner` is to `within`."""
    if inner is within:
        return other
    owner = counterpart(inner.parent, within, other) if inner.parent else None
    return owner and owner.like(inner)
