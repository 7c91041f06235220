"""Where the order of the things that happen in one step can matter. Everywhere else one order stands for all."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from dataclasses import replace
from enum import Enum, auto
from functools import cache, cached_property, lru_cache
from itertools import combinations

from statecert.base.records import record
from statecert.model.chart import History, Machine, Shape, State, Transition
from statecert.model.footprints import Access, Footprint, Footprints, Location, commute, joined
from statecert.model.system import Role, System

MOST_RIVALS = 6  # in one race of one step. Of more, only the order of the text is explored


@record
class Race:
    """Things, by their positions in the order of the text, that commute with all the others but not with each other."""

    members: tuple[int, ...]
    shared: tuple[Location, ...]  # what they conflict on; in a step where a member touches it, only members do
    earlier: Mapping[int, tuple[int, ...]]  # for each member, those that are assumed to go before it
    width: int  # no step has more of its members


class _Pair(Enum):
    APART = auto()  # no step has both
    ORDERED = auto()
    FREE = auto()


def _races(
    footprints: Sequence[Footprint], pair: Callable[[int, int], _Pair], lanes: Sequence[Hashable] = ()
) -> list[Race]:
    """Things with one lane are apart from each other, and relate alike to all others."""
    users: dict[Location, dict[tuple[Hashable, Access], list[int]]] = defaultdict(lambda: defaultdict(list))
    for position, footprint in enumerate(footprints):
        for location, access in footprint.items():
            users[location][lanes[position] if lanes else position, access].append(position)
    groups: dict[int, set[int]] = {}
    contested, racing = dict[Location, None](), set[int]()
    for location, kinds in users.items():
        (_, first), *others = kinds
        if all(commute(first, access) for _, access in others):
            continue
        pairs = ((a, b, pair(*sorted((kinds[a][0], kinds[b][0])))) for a, b in combinations(kinds, 2))
        meeting = [(kinds[a] + kinds[b], how, commute(a[1], b[1])) for a, b, how in pairs if how is not _Pair.APART]
        if not all(commutes for _, _, commutes in meeting):
            contested[location] = None
            for both, how, commutes in meeting:
                _unite(groups, both)
                racing.update(both if how is _Pair.FREE and not commutes else ())
    found = []
    for members in dict.fromkeys(tuple(sorted(groups[each])) for each in sorted(racing)):
        shared = tuple(each for each in contested if any(each in footprints[member] for member in members))
        earlier = {b: tuple(a for a in members if a < b and pair(a, b) is _Pair.ORDERED) for b in members}
        found.append(Race(members, shared, earlier, len(members)))
    return found


def _unite(groups: dict[int, set[int]], members: Sequence[int]) -> None:
    first = groups.setdefault(members[0], {members[0]})
    for member in members:
        if member not in first:
            others = groups.get(member, {member})
            first |= others
            groups |= dict.fromkeys(others, first)


def _most_at_once(state: State, sources: Set[State]) -> int:
    """How many transitions with those sources one step can fire in the state."""
    inner = [_most_at_once(each, sources) for each in state.children]
    return max(int(state in sources), sum(inner) if state.shape is Shape.PARALLEL else max(inner, default=0))


def _free(one: int, other: int) -> _Pair:
    return _Pair.FREE


class Conflicts:
    """The races at each place where a step leaves an order open."""

    def __init__(self, system: System) -> None:
        self._system, temporaries = system, frozenset(each.term for each in system.with_role(Role.TEMPORARY))
        self.footprints = cache(lambda machine: Footprints(machine, temporaries))
        self._among_picks, self._in_meeting = lru_cache(1 << 10)(self._of_picks), lru_cache(1 << 10)(self._of_meeting)

    def among_picks(self, machine: Machine, picks: Sequence[Transition]) -> list[Race]:
        """Of transitions that one stimulus may fire, in the order of their sources."""
        if len(picks) < 2 or machine.is_ordered or not machine.has_regions:
            return []
        return self._among_picks(machine, tuple(picks))

    def _of_picks(self, machine: Machine, picks: tuple[Transition, ...]) -> list[Race]:
        regions = [machine.region_of[each.source] for each in picks]
        if len(set(regions)) < 2:
            return []

        def pair(one: int, other: int) -> _Pair:
            return _Pair.FREE if machine.can_fire_together(picks[one], picks[other]) else _Pair.APART

        scopes = (machine.scope(each) if machine.leaves_a_region(each) else None for each in picks)
        races = _races(list(map(self.footprints(machine).firing, picks)), pair, list(zip(regions, scopes, strict=True)))
        return [replace(r, width=_most_at_once(machine.top, {picks[each].source for each in r.members})) for r in races]

    def among_exits(self, machine: Machine, parallel: State) -> list[Race]:
        """Of its regions, from the last to the first."""
        if machine.is_ordered or parallel not in machine.with_exit_actions:
            return []
        return _races([self.footprints(machine).exiting(each) for each in reversed(parallel.children)], _free)

    def among_entries(self, machine: Machine, way: Sequence[State], history: History | None) -> list[Race]:
        """Of the regions of the parallel state that the way begins with."""
        if machine.is_ordered:
            return []
        return _races(self.footprints(machine).entering_regions(way[0], tuple(way[1:]), history), _free)

    @cached_property
    def at_the_start(self) -> list[Race]:
        """Of `System.starters`."""
        machines = self._system.starters
        if len(machines) < 2:
            return []
        footprints = [self.footprints(each).entering((each.top,), None) for each in machines]
        return _races(footprints, lambda one, other: self._between(machines[one], machines[other]))

    def in_meeting(self, machines: Sequence[Machine], picks: Sequence[Sequence[Transition]]) -> list[Race]:
        """Of the machines of a rendezvous, given what each may fire."""
        return self._in_meeting(tuple(machines), tuple(map(tuple, picks))) if len(machines) > 1 else []

    def _of_meeting(self, machines: tuple[Machine, ...], picks: tuple[tuple[Transition, ...], ...]) -> list[Race]:
        footprints = [joined(map(self.footprints(each).firing, own)) for each, own in zip(machines, picks, strict=True)]
        return _races(footprints, lambda one, other: self._between(machines[one], machines[other]))

    @cached_property
    def among_outputs(self) -> list[Race]:
        """Of `System.outputs`. The last to set a variable wins, which matters only where their bounds differ."""
        outputs = self._system.outputs

        def pair(one: int, other: int) -> _Pair:
            (machine, first, _), (neighbour, second, _) = outputs[one], outputs[other]
            if machine is not neighbour:
                return self._between(machine, neighbour)
            if first is second:
                return _Pair.ORDERED
            if machine.orthogonal(first, second) or machine.contains(first, second) or machine.contains(second, first):
                return _Pair.ORDERED if machine.is_ordered else _Pair.FREE
            return _Pair.APART

        havocs = (state.ongoing[number] for _, state, number in outputs)
        return _races([{each.target: (each.low, each.high)} for each in havocs], pair)

    def can_swap(self, one: Transition, other: Transition) -> bool:
        """Of two that fire in one step: whether their order is open, and they do not conflict."""
        first, second = self._machine_of[one], self._machine_of[other]
        if first is second and (first.is_ordered or not first.orthogonal(one.source, other.source)):
            return False
        own, theirs = self.footprints(first).firing(one), self.footprints(second).firing(other)
        is_open = first is second or self._between(first, second) is _Pair.FREE
        return is_open and all(commute(own[each], theirs[each]) for each in own.keys() & theirs.keys())

    @cached_property
    def _machine_of(self) -> dict[Transition, Machine]:
        return {each: machine for machine in self._system.machines for each in machine.transitions}

    def _between(self, one: Machine, other: Machine) -> _Pair:
        return _Pair.ORDERED if self._system.keeps_order(one, other) else _Pair.FREE
