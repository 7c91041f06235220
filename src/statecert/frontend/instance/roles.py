"""Who supplies each value of a system: the environment, its actions, or the text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from statecert.frontend.instance import anatomy
from statecert.frontend.instance.ledger import Gap
from statecert.frontend.instance.survey import Survey
from statecert.frontend.instance.tree import Instance, counterpart
from statecert.frontend.instance.values import Given, given_to
from statecert.frontend.instance.wiring import Wiring
from statecert.frontend.instance.world import World
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration
from statecert.frontend.semantic.kinds import DATA, Binding, Kind, Modifier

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
    ) -> None:
        """`writes` has each thing that a machine writes, with that machine. Other opaque actions set `drawn`."""
        self._world, self._survey, self._wiring = world, survey, wiring
        self.writers: dict[Instance, list[Instance]] = defaultdict(list)
        self.replaced: set[Instance] = set()  # structures that are assigned as a whole
        # Of the written values that one declaration gives, the first that is vague and the first that is not.
        self._namesakes: dict[Declaration, dict[bool, Instance]] = defaultdict(dict)
        self._gaps: dict[Instance, list[Gap]] = defaultdict(list)
        self._values: dict[Instance, Value] = {}
        self._drawn = {leaf for each in drawn for leaf in self.leaves(each)}
        for target, machine in writes:
            self.replaced.add(target)
            for leaf in self.leaves(target):
                self.writers[leaf].append(machine)
                self._namesakes[leaf.feature.identity].setdefault(self._is_vague(leaf), leaf)
        for gap in world.ledger.gaps.values():
            for touched in gap.touches or ():
                for each in {touched, *self.leaves(touched)} if touched.kind in DATA else [touched]:
                    self._gaps[each].append(gap)

    def leaves(self, whole: Instance) -> Iterator[Instance]:
        """The single values in it, where they are kept."""
        world = self._world
        for way in [()] if world.types.scalar(whole.feature) else world.types.leaves(whole.feature):
            found = whole
            for step in way:
                found = found.of(step)
            yield from map(world.stored, world.denoted(found))

    def is_written(self, value: Instance) -> bool:
        return any(each in self.writers for each in self.class_of(value))

    def class_of(self, value: Instance) -> list[Instance]:
        return self._wiring.classes.get(value, [value])

    def may_be_written(self, value: Instance) -> bool:
        """By a machine of the system, perhaps under another name."""
        return self.is_written(value) or (value.feature.identity in self._namesakes and self._is_general(value))

    def is_drawn(self, value: Instance) -> bool:
        return value in self._drawn

    def is_shared(self, value: Instance) -> bool:
        return value in self._wiring.classes

    def of(self, instance: Instance) -> Value:
        instance = self._world.stored(instance)
        if instance not in self._values:
            members = self._wiring.classes.get(instance, [instance])
            self._values |= dict.fromkeys(members, self._value(tuple(members)))
        return self._values[instance]

    def _value(self, members: tuple[Instance, ...]) -> Value:
        feeds, is_written = self._wiring.feeds, self.is_written(members[0])
        if len(members) > 1:
            members = tuple(
                sorted(members, key=lambda each: (bool(each.action), each.facing is not None, each.depth, each.names))
            )
            self._check_feeds(members)
        # What an action passes on is assigned to the receiver, which keeps its own first value.
        own = [e for e in members if not any(not one.action or e.action for one in feeds.get(e, ()))] or [*members]
        lasting = [each for each in own if not each.action] or [each for each in own if each.facing is not Modifier.OUT]
        offers = [(each, given) for each in lasting if (given := given_to(each))]
        firm = [(each, given) for each, given in offers if self._is_firm(each, given)]
        sources = [each for each in own if self._is_source(each, members)]
        if not sources and all(map(_is_an_inlet, own)):
            is_exchanged = is_written and sum(each.facing is Modifier.INOUT for each in own) > 1
            sources = [] if is_exchanged else own
        outer = [each for each in members if not each.action]
        giver, given = _best(firm or offers) or (outer[0] if outer and own[0].action else own[0], None)
        gaps = tuple(dict.fromkeys(gap for each in members for gap in self._gaps_on(each, is_written)))
        if (is_constant := any(Modifier.CONSTANT in each.modifiers for each in members)) and is_written:
            raise UnreadError(f"assigning {giver.label}, which is constant,", giver.span)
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
        return Value(
            (unset or own)[0], Supply.PARAMETER if is_fixed else Supply.INPUT, given, members, tuple(open_), ()
        )

    def _check_feeds(self, members: tuple[Instance, ...]) -> None:
        for each in members:
            sources = self._wiring.feeds.get(each, ())
            if len(sources) > 1:
                raise UnreadError(f"a value that flows into {each.label} from several places", each.span)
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
        if member.action or member in self._wiring.feeds or member in self._drawn:
            return member in self._drawn
        if holder is self._world.root and facing in _INWARD:
            return True
        if self.guest_of(member):
            return facing is not Modifier.IN or len(members) == 1
        is_silent = holder.kind is Kind.PART and not self._world.anatomy.holds_machines(holder.feature)
        return (is_silent and facing in (Modifier.OUT, Modifier.INOUT) and not holder.feature.is_definition) or (
            is_silent and facing is Modifier.OUT and holder is self._world.root
        )

    def guest_of(self, member: Instance) -> Instance | None:
        """The unbound reference that it is a feature of."""
        for above in list(member.lineage())[1:]:
            if above is self._world.root or above.kind not in anatomy.CONTAINERS | DATA:
                break
            is_part = above.kind in (Kind.PART, Kind.OCCURRENCE) and not above.modifiers.isdisjoint(anatomy.REFERRING)
            if (
                (is_part or Modifier.REF in above.modifiers) and not above.feature.valued
            ) or above in self._world.dangling:
                return above
        return None

    def _is_vague(self, member: Instance) -> bool:
        """It is named through a definition or an unbound reference, so it may be that of any part of the type."""
        return self._is_general(member) or self.guest_of(member) is not None

    def _is_general(self, member: Instance) -> bool:
        return any(each.feature.is_definition and not self._world.root.is_in(each) for each in member.lineage())

    def _gaps_on(self, member: Instance, is_written: bool) -> Iterator[Gap]:
        for above in member.lineage() if self._gaps or self._wiring.twins else ():
            for gap in self._gaps.get(above, ()):
                yield gap._replace(is_doubt=True) if is_written and gap.is_doubt else gap._replace(is_doubt=False)
            for twin in self._wiring.twins.get(above, ()):
                other = counterpart(member, above, twin)
                if other and self.is_written(other) and not (is_written and above.kind is Kind.PART):
                    hint = "write 'bind' or a flow to make them one"
                    yield Gap(
                        UnreadError(f"{member.path}, which may or may not be {other.path},", above.span, hint),
                        (member,),
                    )
        written = None if member.action else self._namesakes.get(member.feature.identity)
        if written and (other := written.get(not self._is_vague(member))):
            what = f"{member.path}, which may or may not be {other.path},"
            yield Gap(UnreadError(what, other.holder.span, "name it through a part of the system"), (member,))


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
