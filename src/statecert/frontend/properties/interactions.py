"""What an interaction says: the ends of its messages, and the order that it puts them in."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

from statecert.base.spelling import with_article
from statecert.frontend.instance import anatomy
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.world import ends_of
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import declared
from statecert.frontend.semantic.features import Feature
from statecert.frontend.semantic.kinds import CONNECTORS, CONTROL_NODES, EDGES, STEPS, Kind, Modifier
from statecert.model.conversations import Point

MOST_MESSAGES = 64
_ENDS = {"sourceEvent": False, "start": False, "targetEvent": True, "done": True}  # whether each is the take
_NO_MORE_OF_THE_PAYLOAD = re.compile(r"\s*(?:\[\s*1\s*\])?\s*(?:from\b|[;{/])")
_HOLDERS = (Kind.PART, Kind.PORT, Kind.OCCURRENCE)


def written(term: terms.Term, scope: Scope) -> Instance | None:
    """A reference that stands for a part can have events of its own, which that part lacks."""
    world = scope.instance.world
    if isinstance(term, terms.Member) and (target := declared(term)) and (base := written(term.base, scope)):
        return base.child(target) or next(iter(world.locate(term, scope)), None)
    return next(iter(world.locate(term, scope)), None)


def _is_event(instance: Instance) -> bool:
    return Modifier.EVENT in instance.modifiers


class Interaction:
    def __init__(self, instance: Instance, part_of: Callable[[Instance], Hashable]) -> None:
        """`part_of` tells when two names have one part."""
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
        if _is_event(end):
            self._points[self._key(end)].append(point)

    def _point(self, term: terms.Term | None, scope: Scope) -> Point | None:
        """As in `request.sourceEvent`."""
        if not isinstance(term, terms.Member) or term.name not in _ENDS:
            return None
        message = written(term.base, scope)
        return Point(self.messages.index(message), _ENDS[term.name]) if message in self.messages else None

    def _read_event(self, event: Instance) -> None:
        for declaration in event.feature.declarations:
            if term := declaration.ancestry.references or declaration.value:
                if point := self._point(term, Scope(event, declaration)):
                    self._attach(point, event)
                else:
                    self.doubts.append(UnreadError("what an event stands for", declaration.extent))

    def _within(self, instance: Instance) -> list[Hashable] | None:
        """What happens first in it, and last. None for something that is no part of the order."""
        if instance in self.messages:
            return [Point(self.messages.index(instance), is_take) for is_take in (False, True)]
        if _is_event(instance):
            return [self._key(instance)]
        if instance.kind is Kind.OCCURRENCE and instance in self._holders:
            inner = (self._within(each) for each in self._members if each.is_in(instance) and each in self.messages)
            return [each for found in inner for each in found or ()]
        return None

    def _successions(self) -> Iterator[tuple[Sequence[Hashable], Sequence[Hashable]]]:
        outside = (one for each in self.ends.values() for one in each.lineage() if one.kind in _HOLDERS)
        for holder in dict.fromkeys((*self._holders, *(each for each in outside if not _is_event(each)))):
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
                    elif (
                        member.kind in (Kind.MESSAGE, Kind.FLOW, Kind.OCCURRENCE)
                        or member.kind in STEPS | CONTROL_NODES
                    ):
                        before, previous = previous, self._within(inner)
                        is_plain, is_succession = True, Modifier.THEN in member.modifiers
                    else:
                        continue
                    if is_succession and is_plain and before is not None and previous is not None:
                        yield before, previous
                    elif is_succession and (before or previous) and not _starts_or_ends(detail):
                        self.doubts.append(UnreadError("this succession", member.extent))

    def _named(self, term: terms.Term, scope: Scope) -> Sequence[Hashable] | None:
        if point := self._point(term, scope):
            return [point]
        found = written(term, scope)
        return self._within(found) if found else None

    def order(self) -> dict[Point, frozenset[Point]]:
        """For each end of a message, all that must come before it. The keys are in such an order."""
        points = [Point(number, is_take) for number in range(len(self.messages)) for is_take in (False, True)]
        direct: dict[Hashable, set[Hashable]] = defaultdict(set)

        def spelt_out(things: Sequence[Hashable]) -> list[Hashable]:
            return [each for one in things for each in self._points.get(one, [one])]

        for sent, taken in zip(points[::2], points[1::2], strict=True):
            direct[taken].add(sent)
        for shared in self._points.values():  # it takes one message, and sends another
            for point in (each for each in shared if not each.is_take):
                direct[point].update(each for each in shared if each.is_take)
        for before, after in self._successions():
            are_messages = len(before) > 1 and len(after) > 1  # then one need not be taken before the next is sent
            for late, early in ((one, other) for one in spelt_out(after) for other in spelt_out(before)):
                if not (are_messages and isinstance(late, Point) and isinstance(early, Point) and early[1] > late[1]):
                    direct[late].add(early)
        earlier = {each: frozenset(e for e in _ancestors(each, direct) if isinstance(e, Point)) for each in points}
        if any(each in earlier[each] for each in points):
            raise UnreadError("an interaction whose order has a cycle", self.instance.span)
        return dict(sorted(earlier.items(), key=lambda item: len(item[1])))

    def check_the_rest(self) -> None:
        """Notes all else that a run would have to meet."""
        for each in self._members:
            own, holder = each.feature.own, each.parent or each
            is_added = holder.kind is Kind.OCCURRENCE or (
                Modifier.REF in holder.modifiers and own.owner is holder.feature.own
            )
            says_more = each.kind in CONNECTORS | STEPS | CONTROL_NODES | {Kind.CONSTRAINT} or each.feature.foreign_text
            if each in self.messages:
                self._check_message(each)
            elif each.kind is Kind.OCCURRENCE and each.feature.counted and each.feature.fixed_count != 1:
                self.doubts.append(UnreadError("the multiplicity of an occurrence", own.extent))
            elif says_more and is_added and each.kind not in EDGES and not anatomy.builds(each.feature):
                self.doubts.append(UnreadError(f"{with_article(each.kind)} in an interaction", own.extent))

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


def _starts_or_ends(detail: object) -> bool:
    ends = (detail.source, detail.target) if isinstance(detail, terms.Transition) and not detail.guard else ()
    return any(isinstance(each, terms.Reference) and each.names in (("start",), ("done",)) for each in ends)


def _ancestors(start: Hashable, direct: dict[Hashable, set[Hashable]]) -> list[Hashable]:
    found = list(direct.get(start, ()))
    for each in found:  # which grows
        found += (one for one in direct.get(each, ()) if one not in found)
    return found
