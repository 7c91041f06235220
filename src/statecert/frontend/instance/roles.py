"""Who supplies each value of a system: the environment, its actions, or the text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from statecert.frontend.instance import anatomy
from statecert.frontend.instance.ledger import Gap
from statecert.frontend.instance.survey import Survey
from statecert.frontend.instance.tree import Instance, Scope, counterpart
from statecert.frontend.instance.values import Given, element_of, given_to
from statecert.frontend.instance.wiring import Wiring, too_deep
from statecert.frontend.instance.world import World
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.datatypes import DEEPEST_FIELD
from statecert.frontend.semantic.declarations import Declaration
from statecert.frontend.semantic.kinds import DATA, STEPS, Binding, Kind, Modifier

_INWARD = (Modifier.IN, Modifier.INOUT)
_RANK = {Binding.FIXED: 0, Binding.INITIAL: 1, Binding.DEFAULT: 2}


class Supply(Enum):
    INPUT = auto()  # the environment, anew after every step
    PARAMETER = auto()  # the environment, once
    VARIABLE = auto()
    NAME = auto()  # for the expression that it is given


class Value(NamedTuple):
    """One class of features that have one value."""

    holder: Instance  # the one that it is named after
    supply: Supply
    given: Given | None  # of all but a name, the first value
    members: tuple[Instance, ...]
    open: tuple[Instance, ...]  # the members whose constraints the environment is assumed to meet
    gaps: tuple[Gap, ...]  # what else could change it


class Roles:
    def __init__(
        self,
        world: World,
        survey: Survey,
        wiring: Wiring,
        writes: Iterable[tuple[Instance, Instance]],
        drawn: Iterable[Instance],
        unrun: Iterable[tuple[Instance, Gap]],
    ) -> None:
        """`writes` has each thing that a machine writes, with that machine. Other opaque actions set `drawn`.

        `unrun` has the actions that assign and that nothing runs, each with what that costs.
        """
        self._world, self._survey, self._wiring = world, survey, wiring
        self.writers: dict[Instance, list[Instance]] = defaultdict(list)
        self.replaced: set[Instance] = set()  # structures that are assigned as a whole
        # Of the written values that one declaration gives, the first that is vague and the first that is not.
        self._namesakes: dict[Declaration, dict[bool, Instance]] = defaultdict(dict)
        self._gaps: dict[Instance, list[Gap]] = defaultdict(list)
        self._on_namesakes: dict[Declaration, list[Gap]] = defaultdict(list)  # that may mean any instance of it
        self._values: dict[Instance, Value] = {}
        self._drawn_wholes = set(drawn)
        self._drawn = {leaf for each in self._drawn_wholes for leaf in self.leaves(each)}
        for target, machine in writes:
            self.replaced.add(target)
            for leaf in self.leaves(target):
                self.writers[leaf].append(machine)
                self._namesakes[leaf.feature.identity].setdefault(self._is_vague(leaf), leaf)
                if leaf is not target and _is_derived(leaf, target):
                    what = f"assigning all of {target.label}, whose {leaf.label} follows from its other fields,"
                    self._gaps[leaf].append(Gap(UnreadError(what, leaf.span, "assign each other field"), (leaf,)))
        for gap in world.ledger.gaps.values():
            for touched in gap.touches or ():
                for each in {touched, *self.leaves(touched)} if touched.kind in DATA else [touched]:
                    self._gaps[each].append(gap)
        for action, gap in unrun:  # if a guest is one of the parts, what it does itself is already there
            for touched in gap.touches or () if not any(map(_is_a_reference, action.lineage())) else ():
                for each in filter(self._may_be_any, self.leaves(touched)):
                    self._on_namesakes[each.feature.identity].append(gap)
        for general, connector in wiring.joined_from_outside.items():
            if self._is_general(general):
                what = f"joining {general.path} of a definition, from outside that,"
                failure = UnreadError(what, connector.feature.own.extent, "move this into the definition")
                self._on_namesakes[general.feature.identity].append(Gap(failure, (general,)))

    def leaves(self, whole: Instance) -> Iterator[Instance]:
        """The single values in it, where they are kept."""
        world = self._world
        for way in [()] if world.types.scalar(whole.feature) else world.types.leaves(whole.feature):
            found = whole
            for step in way:
                found = found.of(step)
            yield from map(world.stored, world.denoted(found))

    def is_written(self, value: Instance) -> bool:
        return any(each in self.writers for each in self.class_of(value.whole or value))

    def class_of(self, value: Instance) -> list[Instance]:
        return self._wiring.classes.get(value, [value])

    def joined_to(self, value: Instance) -> list[Instance]:
        return self._wiring.joined.get(value, [])

    def may_be_written(self, value: Instance) -> bool:
        """By a machine of the system, perhaps under another name."""
        return self.is_written(value) or (value.feature.identity in self._namesakes and self._is_general(value))

    def is_drawn(self, value: Instance) -> bool:
        return (value.whole or value) in self._drawn

    def is_shared(self, value: Instance) -> bool:
        return (value.whole or value) in self._wiring.classes

    def of(self, instance: Instance) -> Value:
        instance = self._world.stored(instance)
        if instance.whole and instance not in self._values:
            value = _element(self.of(instance.whole), instance.position)
            self._values |= dict.fromkeys(value.members, value)
        if instance not in self._values:
            members = self._wiring.classes.get(instance, [instance])
            value = self._value(tuple(members))
            self._values |= dict.fromkeys(members, value)
            if len(members) > 1 and value.supply is not Supply.INPUT:  # without one of them the rest may be inputs
                for above in (each for one in members for each in one.lineage() if each in self._world.optional):
                    self._world.choices.matters(above.names)
        return self._values[instance]

    def _value(self, members: tuple[Instance, ...]) -> Value:
        feeds, is_written = self._wiring.feeds, self.is_written(members[0])
        if len(members) > 1:
            members = tuple(
                sorted(members, key=lambda each: (bool(each.action), each.facing is not None, each.depth, each.names))
            )
            self._check_feeds(members)
            self._check_units(members)
        # What an action passes on is assigned to the receiver, which keeps its own first value.
        own = [e for e in members if not any(not one.action or e.action for one in feeds.get(e, ()))] or [*members]
        lasting = [each for each in own if not each.action] or [each for each in own if each.facing is not Modifier.OUT]
        offers = [(each, given) for each in lasting if (given := given_to(each))]
        firm = [(each, given) for each, given in offers if self._is_firm(each, given)]
        sources = [each for each in own if self._is_source(each, members)]
        if not sources and all(map(_is_an_inlet, own)):
            is_exchanged = is_written and sum(each.facing is Modifier.INOUT for each in own) > 1
            sources = [] if is_exchanged else own
        offers = [each for each in offers if each in firm or not self._gives_way(*each, own, sources, is_written)]
        outer = [each for each in members if not each.action]
        giver, given = _best(firm or offers) or (outer[0] if outer and own[0].action else own[0], None)
        gaps = tuple(dict.fromkeys(gap for each in members for gap in self._gaps_on(each, is_written)))
        if (is_constant := any(Modifier.CONSTANT in each.modifiers for each in members)) and is_written:
            raise UnreadError(f"assigning {giver.label}, which is constant,", giver.span)
        if is_constant and not given and self._survey.states.get(giver.holder, giver.holder) is not giver.holder:
            what = f"another value of the constant {giver.label} at each entry of its state"
            self._world.ledger.doubt(what, giver.span, "declare it in the machine")
        if sources and (is_written or not firm or not self._drawn.isdisjoint(sources)) and not (is_constant and given):
            supply = Supply.PARAMETER if is_constant else Supply.INPUT
            return Value(
                giver if sources[0].action else sources[0],
                supply,
                given,
                members,
                tuple(sources),
                gaps if is_constant else (),
            )
        if is_written or gaps:
            return Value(giver, Supply.VARIABLE, given, members, (), gaps)
        unset = [each for each in own if each.facing is None and not each.action and given_to(each) is None]
        if given:  # a nested part only receives what the part around it has
            unset = [each for each in unset if each.part is giver.part or not each.part.is_in(giver.part)]
        if given and (firm or is_constant or not unset):
            return Value(giver, Supply.NAME, given, members, (), ())
        is_fixed = is_constant or (any(each.feature.variants for each in own) and giver.facing is None)
        open_ = unset or [each for each in own if each.facing is not Modifier.OUT]
        supply = Supply.PARAMETER if is_fixed else Supply.INPUT
        return Value((unset or own)[0], supply, None, members, tuple(open_), ())

    def _gives_way(
        self, member: Instance, given: Given, own: list[Instance], sources: list[Instance], is_written: bool
    ) -> bool:
        """Whether its default or first value counts for nothing, because something else supplies the value."""
        if (variants := member.feature.variants) and not is_written and variants[0].owner:
            if variants[0].owner not in self._world.model.features.of(given.giver).classifiers[1:]:
                return True
        if sources:
            return member not in sources and not is_written
        others = [each for each in own if each is not member and not each.action]
        if any(Modifier.CONSTANT in each.modifiers for each in others) and Modifier.CONSTANT not in member.modifiers:
            return True
        is_receiver = member.facing is Modifier.IN and _is_an_inlet(member)
        return is_receiver and any(not _is_an_inlet(each) and not each.is_in(member.holder) for each in others)

    def _check_units(self, members: tuple[Instance, ...]) -> None:
        kinds = (self._world.types.scalar(each.feature) for each in members)
        if len({each.unit.span.one_line for each in kinds if each and each.unit}) > 1:
            hint = "give both a quantity type, such as LengthValue"
            raise UnreadError("sharing a value between attributes with different units", members[-1].span, hint)

    def _check_feeds(self, members: tuple[Instance, ...]) -> None:
        for each in members:
            sources = self._wiring.feeds.get(each, [])
            if len(sources) > 1:
                raise UnreadError(f"a value that flows into {each.label} from several places", each.span)
            is_plural = sources and any(map(self._world.stands_for_several, sources[0].lineage()))
            if (
                is_plural
                and not given_to(sources[0])
                and sum(self._wiring.feeds.get(e) == sources for e in members) > 1
            ):
                what = f"a value that flows from several {sources[0].part.label} to several places"
                raise UnreadError(what, each.span, "join each pair, as in wheels#(1)")
            if sources and each in self.writers and not each.action:
                raise UnreadError(f"assigning {each.label}, whose value flows in from elsewhere,", each.span)

    def _is_firm(self, member: Instance, given: Given) -> bool:
        """Whether the value holds for good. In the definition of an input, `=` is fsmc's way to give a first value."""
        if given.binding is not Binding.FIXED:
            return False
        if member.feature.direction and _is_an_inlet(member):
            owner = given.giver.owner
            return not (owner and owner.is_definition and given.giver is member.feature.identity)
        guest = self.guest_of(member)
        return guest is None or member.feature.identity not in self._world.anatomy.singled_out(guest.feature)

    def _is_source(self, member: Instance, members: tuple[Instance, ...]) -> bool:
        """Whether it is set from outside the system, or by a part whose behaviour is not given."""
        holder, facing = member.holder, member.facing
        is_around = holder.kind is Kind.PACKAGE or (holder.kind in STEPS and self._world.root.is_in(holder))
        if (member.action and not is_around) or member in self._wiring.feeds or member in self._drawn:
            return member in self._drawn
        if (is_around or holder is self._world.root) and facing in _INWARD:
            return True
        if self.guest_of(member):
            return facing is not Modifier.IN or len(members) == 1
        if _is_an_inlet(member) and member in self._wiring.driving:
            if self._world.is_inside(member):
                return all(each.is_in(holder) for each in members)
            return not self.is_written(member)
        thing = list(member.lineage_in_holder())[-1:]
        if thing and thing[0].kind is Kind.ITEM and thing[0] is not member and thing[0].facing is None:
            if facing is Modifier.OUT and holder.kind is Kind.PART and not self.is_written(member):
                return not self._world.anatomy.holds_machines(thing[0].feature)
        is_silent = holder.kind in anatomy.CONTAINERS - DATA
        is_left_out = self._world.is_inside(holder) and not self._survey.machines_in(holder)  # in this configuration
        is_silent = is_silent and (is_left_out or not self._world.anatomy.holds_machines(holder.feature))
        return (is_silent and facing in (Modifier.OUT, Modifier.INOUT) and not holder.feature.is_definition) or (
            is_silent and facing is Modifier.OUT and holder is self._world.root
        )

    def guest_of(self, member: Instance) -> Instance | None:
        """The unbound reference that it is a feature of."""
        for above in list(member.lineage())[1:]:
            if above is self._world.root or above.kind not in anatomy.CONTAINERS | DATA:
                break
            if (_is_a_reference(above) and not above.feature.valued) or above in self._world.dangling:
                return above
        return None

    def _is_vague(self, member: Instance) -> bool:
        """It is named through a definition or an unbound reference, so it may be that of any part of the type."""
        return self._is_general(member) or self.guest_of(member) is not None

    def _may_be_any(self, touched: Instance) -> bool:
        """Whether what could change it could change that feature of any part. A definition acts through its uses."""
        if (guest := self.guest_of(touched)) is None:
            return False
        definitions = (each.feature.own for each in guest.lineage() if each.feature.is_definition)
        return self._world.is_inside(guest) or self._world.model.mentions.instantiated.isdisjoint(definitions)

    def _is_general(self, member: Instance) -> bool:
        return any(each.feature.is_definition and not self._world.root.is_in(each) for each in member.lineage())

    def _may_yield(self, member: Instance, other: Instance) -> bool:
        """Whether it has only a default or a first value, and the other could bring another."""
        own, given = given_to(member), given_to(other)
        if own is None or own.binding is Binding.FIXED:
            return False
        is_supplied = self.is_shared(other) or self._is_source(other, (other,)) or _is_an_inlet(other)
        return is_supplied or given is None or not _is_same(own.term, given.term)

    def _is_unseen(self, member: Instance, top: Instance) -> bool:
        """Nothing has looked at what changes it: it is named through a definition, or only by a formula or a case."""
        world, own = self._world, top.feature.own
        if own.is_definition:
            is_changed = any(
                each.feature.identity in world.model.mentions.changed for each in member.lineage_in_holder()
            )
            is_changed &= member.feature.identity not in self._namesakes  # else the system does, and that is said
            return is_changed and top.kind in (Kind.PART, Kind.STATE) and not world.root.is_in(top)
        is_busy = world.model.mentions.is_acted_on(own) or (
            top.kind not in DATA and world.anatomy.has_activity(top.feature)
        )
        return is_busy and not world.root.is_in(top) and own not in self._survey.neighbours

    def _gaps_on(self, member: Instance, is_written: bool) -> Iterator[Gap]:
        top = next(each for each in member.lineage() if not each.parent or each.parent.kind is Kind.PACKAGE)
        if not self._world.is_inside(member) and top.kind not in anatomy.DORMANT and self._is_unseen(member, top):
            what = f"what changes {member.path}, outside the system {self._world.root.label},"
            yield Gap(UnreadError(what, top.span, "verify one part that holds both"), (member,))
        for above in member.lineage():
            on_namesakes = self._on_namesakes.get(above.feature.identity, ())
            is_plain = on_namesakes and not member.action and not self._is_vague(member)
            for gap in (*self._gaps.get(above, ()), *(on_namesakes if is_plain else ())):
                yield gap._replace(is_doubt=is_written and gap.is_doubt)
            if member.depth - above.depth > DEEPEST_FIELD and (above in self.replaced or above in self._drawn_wholes):
                yield Gap(too_deep(member), (member,))
            for twin in self._wiring.twins.get(above, ()):
                if (other := counterpart(member, above, twin)) is None:
                    continue
                is_changed = self.is_written(other) or (above.kind in DATA and other in self._gaps)
                is_changed |= twin in self._wiring.connected.get(above, ()) and self._may_yield(member, other)
                if is_changed and not (is_written and above.kind is Kind.PART):
                    hint = "write 'bind' or a flow to make them one"
                    yield Gap(
                        UnreadError(f"{member.path}, which may or may not be {other.path},", above.span, hint),
                        (member,),
                    )
        written = None if member.action else self._namesakes.get(member.feature.identity)
        if written and (other := written.get(not self._is_vague(member))):
            what = f"{member.path}, which may or may not be {other.path},"
            yield Gap(UnreadError(what, other.holder.span, "name it through a part of the system"), (member,))


def _element(whole: Value, position: int) -> Value:
    members, open_ = (tuple(each.element(position) for each in group) for group in (whole.members, whole.open))
    given = element_of(whole.given, position)
    return Value(whole.holder.element(position), whole.supply, given, members, open_, whole.gaps)


def _is_derived(field: Instance, whole: Instance) -> bool:
    giver = field.feature.valued
    if giver is None or giver.binding is not Binding.FIXED:
        return False
    named = (each for name in terms.names_in(giver.value) for each in field.world.locate(name, Scope(field, giver)))
    return any(each.is_in(whole) for each in named)


def _is_a_reference(instance: Instance) -> bool:
    is_part = instance.kind in (Kind.PART, Kind.OCCURRENCE)
    is_referring = instance.feature.direction is not None or not instance.modifiers.isdisjoint(anatomy.REFERRING)
    return Modifier.REF in instance.modifiers or (is_part and is_referring)


def _is_an_inlet(member: Instance) -> bool:
    """A way into a part or a state, and no parameter that a call supplies."""
    return member.facing in _INWARD and (member.holder.kind in anatomy.CONTAINERS or member.holder.kind is Kind.STATE)


def _best(offers: list[tuple[Instance, Given]]) -> tuple[Instance, Given] | None:
    def rank(offer: tuple[Instance, Given]) -> tuple[bool, int]:
        return offer[0].facing is Modifier.IN, _RANK[offer[1].binding]

    best = min(offers, key=rank, default=None)
    for other in offers:
        if best and other is not best and rank(other) == rank(best) and not _is_same(other[1].term, best[1].term):
            raise UnreadError("binding features that each have a value of their own", other[0].span)
    return best


def _is_same(one: terms.Term, other: terms.Term) -> bool:
    """As when both ends of a connection take their first value from one port definition."""
    is_plain = isinstance(one, terms.Literal | terms.Quantity) or (
        isinstance(one, terms.Reference) and len(one.names) > 1
    )
    return is_plain and one.span.one_line == other.span.one_line
