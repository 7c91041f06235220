"""What an interaction says: the ends of its messages, and the order that it puts them in."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from statecert.base.spelling import with_article
from statecert.frontend.instance import anatomy
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.world import ends_of
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration, declared
from statecert.frontend.semantic.features import Feature
from statecert.frontend.semantic.kinds import CONNECTORS, CONTROL_NODES, DATA, EDGES, STEPS, Kind, Modifier
from statecert.model.conversations import Point

MOST_MESSAGES = 64
_ENDS = {"sourceEvent": False, "start": False, "targetEvent": True, "done": True}  # whether each is the take
_NO_MORE_OF_THE_PAYLOAD = re.compile(r"\s*(?:\[\s*1\s*\])?\s*(?:from\b|[;{/])")
_HOLDERS = (Kind.PART, Kind.PORT, Kind.OCCURRENCE)
_BEHAVIOUR = STEPS | CONTROL_NODES | {Kind.STATE}
_IN_TIME = _BEHAVIOUR | {Kind.MESSAGE, Kind.FLOW, Kind.OCCURRENCE, Kind.PART, Kind.ITEM}  # what a `then` can follow


class _Passage(NamedTuple):
    """An occurrence hands an order on as a message does, also if it holds none."""

    occurrence: Instance
    is_take: bool


def written(term: terms.Term, scope: Scope) -> Instance | None:
    """A reference that stands for a part can have events of its own, which that part lacks."""
    world = scope.instance.world
    if isinstance(term, terms.Member) and (target := declared(term)) and (base := written(term.base, scope)):
        return base.child(target) or next(iter(world.locate(term, scope)), None)
    return next(iter(world.locate(term, scope)), None)


def _is_event(instance: Instance) -> bool:
    return Modifier.EVENT in instance.modifiers


def _is_another(occurrence: Instance) -> bool:
    """It is only a name for something else."""
    feature = occurrence.feature
    references = (each.ancestry.references for each in feature.declarations)
    return any((feature.valued, *references, *anatomy.subsetted(feature)))


def _restricts(value: Instance) -> bool:
    """It speaks of a value that is not the interaction's own, such as its duration or an attribute of a lifeline."""
    if value.kind not in DATA - {Kind.PORT} or all(
        each.kind is Kind.PART for each in value.world.denoted(value) or [value]
    ):
        return False
    ancestries = (each.ancestry for each in value.feature.declarations)
    generals = (declared(each) for one in ancestries for each in (*one.redefines, *one.subsets))
    is_foreign = any(not (each and each.owner and each.owner.kind is Kind.OCCURRENCE) for each in generals)
    return is_foreign or bool(value.feature.valued and value.parent and value.parent.kind is not Kind.OCCURRENCE)


def _speaks_of_time(*named: terms.Term | terms.Transition) -> bool:
    found = filter(None, map(declared, terms.names_in(*named)))
    return any(each.kind in (Kind.MESSAGE, Kind.OCCURRENCE) or Modifier.EVENT in each.modifiers for each in found)


class Interaction:
    def __init__(self, instance: Instance, part_of: Callable[[Instance], Instance]) -> None:
        """`part_of` gives the part of the system that a name is in."""
        self.instance, self._part_of = instance, part_of
        self._holders = list(self._described(instance))
        self._members = [each for one in self._holders for each in one.usages]
        self.messages = [e for e in self._members if anatomy.is_message(e.feature) and not anatomy.is_wire(e.feature)]
        if len(self.messages) > MOST_MESSAGES:
            raise UnreadError(f"an interaction with more than {MOST_MESSAGES} messages", instance.span)
        self.ends: dict[Point, Instance] = {}  # each is an event, a port or a part
        self._points: dict[Hashable, list[Point]] = defaultdict(list)  # of each event
        self.doubts: list[UnreadError] = []  # what else it asks of a run
        for number, message in enumerate(self.messages):
            for is_take, (term, scope) in zip((False, True), ends_of(message), strict=False):
                if (end := written(term, scope)) is None:
                    raise instance.world.unknown(term, scope, "the end of a message")
                self._attach(Point(number, is_take), end)
        for event in filter(_is_event, self._members):
            self._read_event(event)
        outside = (one for each in self.ends.values() for one in each.lineage() if one.kind in _HOLDERS)
        self._ordering = list(dict.fromkeys((*self._holders, *(each for each in outside if not _is_event(each)))))

    def _described(self, holder: Instance) -> Iterator[Instance]:
        """Itself, its lifelines and the interactions in it. A part's own scenarios are none of another's."""
        yield holder
        for feature in (each for each in holder.feature.usages if each.kind in _HOLDERS):
            inner = holder.of(feature)
            is_apart = anatomy.is_interaction(feature) and not (holder.kind is feature.kind is Kind.OCCURRENCE)
            is_apart &= feature.kind is Kind.OCCURRENCE or self.instance.kind is Kind.PART
            is_apart |= Modifier.REF in feature.modifiers and not feature.own.has_body
            if not (is_apart or _is_event(inner) or inner.is_recursive):
                yield from self._described(inner)

    def _key(self, event: Instance) -> Hashable:
        around = (each for each in event.lineage() if each.kind is Kind.OCCURRENCE and not _is_event(each))
        inner = next((each for each in around if each.is_in(self.instance)), self.instance)
        return inner, self._part_of(event), event.port and event.port.feature.identity, event.feature.identity

    def _attach(self, point: Point, end: Instance) -> None:
        self.ends.setdefault(point, end)
        if any(map(_is_event, list(end.lineage())[1:])):
            self.doubts.append(UnreadError("an event inside another", end.span))
        if _is_event(end):
            self._points[self._key(end)].append(point)

    def _point(self, term: terms.Term | None, scope: Scope) -> Point | None:
        """As in `request.sourceEvent`."""
        if not isinstance(term, terms.Member) or term.name not in _ENDS:
            return None
        message = written(term.base, scope)
        return Point(self.messages.index(message), _ENDS[term.name]) if message in self.messages else None

    def _read_event(self, event: Instance) -> None:
        if any(_speaks_of_time(term) for term, _ in anatomy.subsetted(event.feature)):
            self.doubts.append(UnreadError("what an event stands for", event.feature.own.extent))
        for declaration in event.feature.declarations:
            if term := declaration.ancestry.references or declaration.value:
                if point := self._point(term, Scope(event, declaration)):
                    self._attach(point, event)
                else:
                    self.doubts.append(UnreadError("what an event stands for", declaration.extent))

    def _within(self, instance: Instance) -> list[Hashable] | None:
        """What happens in it. None for behaviour, which has an order of its own, and nothing if that is not known."""
        if instance in self.messages:
            return [Point(self.messages.index(instance), is_take) for is_take in (False, True)]
        if _is_event(instance):
            return [self._key(instance)]
        if instance.kind is not Kind.OCCURRENCE or instance not in self._ordering or _is_another(instance):
            return None if instance.kind in _BEHAVIOUR else []
        holders = [each for each in self._ordering if each.is_in(instance)]
        inner = [each for one in holders for each in one.usages]
        points = [each for one in inner if one in self.messages for each in self._within(one) or ()]
        events = (self._key(each) for each in inner if _is_event(each))
        others = (each for each in events if not set(points).issuperset(self._points.get(each, [each])))
        return [*points, *others, *(_Passage(each, is_take) for each in holders for is_take in (False, True))]

    def _successions(self) -> Iterator[tuple[Sequence[Hashable], Sequence[Hashable]]]:
        for holder in self._ordering:
            for body in holder.feature.classifiers:
                previous: Sequence[Hashable] | None = None
                for member in (e for e in body.members if e in holder.feature.by_declaration and not e.is_definition):
                    inner, detail = holder.of(holder.feature.by_declaration[member]), member.detail
                    if isinstance(detail, terms.Transition):
                        scope = inner.scope(member)
                        before = self._named(detail.source, scope) if detail.source else previous
                        previous = self._named(detail.target, scope) if detail.target else before
                        is_plain = not (detail.guard or detail.trigger or detail.effect or detail.is_else)
                        is_succession = detail.target is not None
                    elif member.kind in _IN_TIME or Modifier.THEN in member.modifiers:
                        before, previous = previous, self._within(inner)
                        is_plain, is_succession = True, Modifier.THEN in member.modifiers
                    else:
                        continue
                    may_matter = before or previous or (holder in self._holders and (before, previous) != (None, None))
                    if is_succession and is_plain and before and previous:
                        yield before, previous
                    elif is_succession and may_matter and not _starts_or_ends(detail):
                        self.doubts.append(UnreadError("this succession", member.extent))

    def _named(self, term: terms.Term, scope: Scope) -> Sequence[Hashable] | None:
        if point := self._point(term, scope):
            return [point]
        if found := written(term, scope):
            return self._within(found)
        return None if _is_called(term, "start") or _is_called(term, "done") else []

    def order(self) -> dict[Point, frozenset[Point]]:
        """For each end of a message, all that must come before it. The keys are in such an order."""
        points = [Point(number, is_take) for number in range(len(self.messages)) for is_take in (False, True)]
        direct: dict[Hashable, set[Hashable]] = defaultdict(set)
        for sent, taken in zip(points[::2], points[1::2], strict=True):
            direct[taken].add(sent)
        for shared in self._points.values():  # it takes one message, and sends another
            for point in (each for each in shared if not each.is_take):
                direct[point].update(each for each in shared if each.is_take)
        for before, after in self._successions():
            are_messages = len(before) > 1 and len(after) > 1  # then one need not be taken before the next is sent
            for late, early in product(after, before):
                if not (are_messages and _is_end(early, is_take=True) and _is_end(late, is_take=False)):
                    for each in self._points.get(late, [late]):
                        direct[each].update(self._points.get(early, [early]))
        earlier = {each: frozenset(e for e in _ancestors(each, direct) if isinstance(e, Point)) for each in points}
        if any(each in _ancestors(each, direct) for each in direct):
            raise UnreadError("an interaction whose order has a cycle", self.instance.span)
        return dict(sorted(earlier.items(), key=lambda item: len(item[1])))

    def check_the_rest(self) -> None:
        """Notes all else that a run would have to meet."""
        if self.instance.kind is Kind.OCCURRENCE:
            self._check_count(self.instance)
        for each in self._members:
            own, holder = each.feature.own, each.parent or each
            is_added = holder.kind is Kind.OCCURRENCE or (
                Modifier.REF in holder.modifiers and own.owner is holder.feature.own
            )
            says_more = each.kind in CONNECTORS | STEPS | CONTROL_NODES | {Kind.CONSTRAINT} or each.feature.foreign_text
            if each in self.messages:
                self._check_message(each)
            elif each.kind is Kind.OCCURRENCE:
                self._check_count(each)
            elif is_added and anatomy.builds(each.feature) and _speaks_of_time(*(term for term, _ in ends_of(each))):
                self.doubts.append(UnreadError(f"{with_article(each.kind)} between occurrences", own.extent))
            elif says_more and is_added and each.kind not in EDGES and not self._is_wiring(each):
                self.doubts.append(UnreadError(f"{with_article(each.kind)} in an interaction", own.extent))
            elif is_added and _restricts(each):
                self.doubts.append(UnreadError(f"what an interaction says of {each.label}", own.extent))
            if _is_event(each) and any(_restricts(one) for one in each.usages if one.feature.own.owner is own):
                self.doubts.append(UnreadError("the body of an event", own.extent))
        self.doubts += (UnreadError("this succession", each.extent) for each in self._successions_elsewhere())

    def _check_count(self, occurrence: Instance) -> None:
        if occurrence.feature.counted and occurrence.feature.fixed_count != 1:
            self.doubts.append(UnreadError("the multiplicity of an occurrence", occurrence.feature.own.extent))

    def _is_wiring(self, connector: Instance) -> bool:
        """It joins parts that the interaction owns. A flow between whole parts, or with an order, must happen."""
        if not anatomy.builds(connector.feature) or Modifier.SUCCESSION in connector.modifiers:
            return False
        ends = [written(*each) for each in ends_of(connector)]
        is_flow = connector.kind is Kind.FLOW
        return bool(ends) and all(
            each and self._part_of(each).is_in(self.instance) and not (is_flow and each.kind is Kind.PART)
            for each in ends
        )

    def _successions_elsewhere(self) -> Iterator[Declaration]:
        """Those that order what it holds, from a body that is not read for its order."""
        read, own = {each for one in self._ordering for each in one.feature.classifiers}, self.instance.feature.own
        inner = {
            each
            for one in self._holders
            for body in one.feature.classifiers
            if body.kind is Kind.OCCURRENCE
            for each in body.descendants()
        }
        for each in (each for each in self.instance.world.model.of_kind(*EDGES) if each.owner not in read):
            if isinstance(each.detail, terms.Transition) and _speaks_of_time(each.detail):
                ends = filter(None, (each.detail.source, each.detail.target))
                if each in inner or any(_goes_through(end, own) for end in ends):
                    yield each

    def _check_message(self, message: Instance) -> None:
        feature, item = message.feature, item_of(message.feature)
        if feature.counted and feature.fixed_count != 1:
            raise UnreadError("the multiplicity of a message", feature.own.extent, "write each message out")
        if feature.valued or any(
            each.kind is not Kind.METADATA and Modifier.END not in each.modifiers for each in feature.usages
        ):
            self.doubts.append(UnreadError("the value or the body of a message", feature.own.extent))
        elif item and not _NO_MORE_OF_THE_PAYLOAD.match(item.span.source.text, item.span.end):
            self.doubts.append(UnreadError("the value or the number of a payload", feature.own.extent))


def item_of(message: Feature) -> terms.Term | None:
    """Its type. People also write `message m : Request` for `message m of Request`."""
    details = (each.detail for each in message.classifiers)
    carried = (each.item for each in details if isinstance(each, terms.Connector) and each.item)
    types = (each for one in message.declarations for each in one.ancestry.types)
    events = (each for each in types if (found := declared(each)) and found.kind in (Kind.ITEM, Kind.ATTRIBUTE))
    return next(carried, None) or next(events, None)


def _is_end(thing: Hashable, is_take: bool) -> bool:
    return isinstance(thing, Point | _Passage) and thing.is_take == is_take


def _goes_through(term: terms.Term, holder: Declaration) -> bool:
    """As `talk.request` and `talk::request` do."""
    if isinstance(term, terms.Member):
        return declared(term.base) is holder or _goes_through(term.base, holder)
    return isinstance(term, terms.Reference) and holder.name in term.names[:-1]


def _is_called(term: terms.Term | None, name: str) -> bool:
    return isinstance(term, terms.Reference) and term.names == (name,) and not declared(term)


def _starts_or_ends(detail: object) -> bool:
    if not isinstance(detail, terms.Transition) or detail.guard:
        return False
    return _is_called(detail.source, "start") or _is_called(detail.target, "done")


def _ancestors(start: Hashable, direct: dict[Hashable, set[Hashable]]) -> set[Hashable]:
    found, pending = set[Hashable](), [start]
    while pending:
        pending += (new := direct.get(pending.pop(), set()) - found)
        found |= new
    return found
