"""What connections, flows, bindings and subsets join: ports into a graph, and values into classes."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations, product

from statecert.base.diagnostics import InputError
from statecert.base.spelling import is_near_miss, with_article
from statecert.frontend.instance import anatomy
from statecert.frontend.instance.annotations import delay_of
from statecert.frontend.instance.ledger import Gap, Use
from statecert.frontend.instance.ports import EVERYTHING, Hop, Key, Ports, Route, items_of
from statecert.frontend.instance.survey import Survey
from statecert.frontend.instance.tree import Instance, Scope, counterpart
from statecert.frontend.instance.world import World, ends_of
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.datatypes import DEEPEST_FIELD
from statecert.frontend.semantic.declarations import declared
from statecert.frontend.semantic.kinds import CONNECTORS, DATA, STEPS, Binding, Kind, Modifier

_ONE_WAY = (Kind.FLOW, Kind.MESSAGE)


def key_of(event: terms.Term) -> Key:
    found = declared(event)
    if found:
        return found.binder.inheritance.redefined(found)[-1]
    return event.name if isinstance(event, terms.Named) else event.span.one_line


def type_key(item: Instance) -> Key:
    """The kind of event that an item usage carries."""
    types = (each for one in item.feature.classifiers for each in one.ancestry.types)
    return key_of(first) if (first := next(types, None)) else item.feature.identity


def too_deep(value: Instance) -> UnreadError:
    what = f"passing on {value.label} in a whole that has more than {DEEPEST_FIELD} levels of fields"
    return UnreadError(what, value.span, "name the field")


class Wiring:
    def __init__(self, world: World, survey: Survey, in_actions: Iterable[Instance]) -> None:
        self._world, self._ledger, self._states = world, world.ledger, survey.states
        self.ports = Ports(survey)
        self.classes: dict[Instance, list[Instance]] = {}  # of the values that are one
        self.joined: dict[Instance, list[Instance]] = defaultdict(list)  # of those, the ones next to each
        self.feeds: dict[Instance, list[Instance]] = defaultdict(list)  # where the value of each receiver comes from
        self.twins: dict[Instance, list[Instance]] = defaultdict(list)  # things that may or may not be one
        self.connected: dict[Instance, list[Instance]] = defaultdict(list)  # those of them that a connector joins
        self.joined_from_outside: dict[Instance, Instance] = {}  # each with the connector
        self.driving: set[Instance] = set()  # what a binding inside its own part, or state, binds
        self._delayed: Instance | None = None  # the connector that is being read, if it has a delay
        for connector in (*survey.connectors, *in_actions):
            self._ledger.take(connector, Use.CONNECTOR)
            with self._ledger.reading():
                self._delayed = connector if delay_of(connector) else None
            self._add(connector)
        self._delayed = None
        for subset in survey.subsets:
            self._add_subset(subset)
        owners = (each for each in survey.parts if each.kind not in CONNECTORS)
        for name in (owner.of(e) for owner in owners for e in owner.feature.usages if e.kind is Kind.PORT):
            for port in world.denoted(name):
                self.ports.expose(port, name)

    def is_local(self, value: Instance) -> bool:
        return all(each.action for each in self.classes.get(self._world.stored(value), ()))

    def _add(self, connector: Instance) -> None:
        world, written = self._world, list(ends_of(connector))
        ends = [world.find(*each) for each in written]
        detail = connector.feature.detail
        if _only_describes(connector, ends):
            return
        if any(not found and world.is_absent(*each) for each, found in zip(written, ends, strict=True)):
            return
        for (term, scope), found in zip(written, ends, strict=True):
            dangling = (world.dangling[e] for one in found for e in one.lineage() if e in world.dangling)
            if failure := next(dangling, None) if found else world.unknown(term, scope, "a feature"):
                self._leave_unread(connector, failure, ends, None if found else (term, scope))
                return
        if len(ends) == 2 and ends[0] == ends[1] and connector.kind is Kind.BINDING:
            return  # one is a name for the other
        sizes = detail.sizes if isinstance(detail, terms.Connector) else ()
        may_lack = any(isinstance(each, terms.Literal) and each.value == 0 for each in sizes)
        may_lack |= Modifier.ABSTRACT in connector.modifiers
        is_plural = any(len(end) > 1 or (end[0].kind is Kind.PORT and not end[0].feature.is_single) for end in ends)
        if may_lack or ((sizes or connector.feature.counted) and is_plural):
            failure = UnreadError(
                "a connector that does not say which instances it joins", connector.feature.own.extent
            )
            self._leave_unread(connector, failure, ends, None)
            return
        named = (one for each in written for one in world.locate(*each)) if connector.kind is Kind.FLOW else ()
        if any(each.kind is Kind.PART and each.feature.direction for each in named):
            failure = UnreadError("a flow of a whole part", connector.feature.own.extent, "let its attributes flow")
            self._ledger.refuse(failure, ends[-1])
        owner, joined = connector.parent or connector, [each for found in ends for each in found]
        is_passing = owner.kind in STEPS or self._states.get(owner, owner) is not owner
        if is_passing and not any(e.is_in(owner) or e.action for one in written for e in world.locate(*one)):
            what = f"{with_article(connector.kind)} that lasts only as long as {owner.label}"
            self._leave_unread(
                connector, UnreadError(what, connector.feature.own.extent, "move it to the part"), ends, None
            )
            return
        for above in (each for each in connector.lineage() if each in world.optional):
            world.choices.matters(above.names)
        for end, above in ((e, one) for e in joined if e.port for one in e.lineage() if world.may_be_the_root(one)):
            if not connector.is_in(above) and (twin := counterpart(end.port or end, above, world.root)):
                self.ports.opened[twin].add(None)
        for end in (each for found in ends for each in found if each.kind in DATA):
            if owner.kind is Kind.PACKAGE or not end.is_in(connector.part):
                self.joined_from_outside[end] = connector
        item = key_of(detail.item) if isinstance(detail, terms.Connector) and detail.item else None
        item = None if item in EVERYTHING else item
        for sources, targets in combinations(ends, 2):
            for source, target in product(sources, targets):
                if source is not target:
                    self._join(connector, source, target, item)

    def _leave_unread(
        self,
        connector: Instance,
        failure: InputError,
        ends: list[list[Instance]],
        lost: tuple[terms.Term, Scope] | None,
    ) -> None:
        """It counts for its other ends, and for everything that the lost one might mean."""
        found = [each for end in ends for each in end]
        meant = self._meanings(*lost) if lost else []
        if not found and not meant and self._world.is_inside(connector) and connector.parent:
            meant = [connector.parent]
        is_data = connector.kind is Kind.BINDING or connector.kind is Kind.FLOW or any(each.port for each in found)
        self._ledger.add(Gap(failure, tuple(each for each in (*found, *meant) if is_data and each.kind in DATA)))
        if not found or any(each.port for each in found):
            self.ports.suspects |= dict.fromkeys((each.port or each for each in (*found, *meant)), failure)

    def _meanings(self, term: terms.Term, scope: Scope) -> list[Instance]:
        """Whatever has its name, or a name like that, where it was looked for."""
        if isinstance(term, terms.Index):
            return self._world.find(term.base, scope) or self._meanings(term.base, scope)
        if not isinstance(term, terms.Named):
            return []
        if term.rivals and isinstance(term, terms.Reference):
            return [self._world.place(each) for each in term.rivals] + self._namesakes(
                term.name, scope.instance.lineage()
            )
        if isinstance(term, terms.Reference):
            root = self._world.root
            return self._namesakes(term.name, scope.instance.lineage()) + [root] * is_near_miss(term.name, root.label)
        if owners := self._world.find(term.base, scope):
            return self._namesakes(term.name, owners) or [each for one in owners for each in one.fields]
        return self._namesakes(term.name, self._meanings(term.base, scope))

    @staticmethod
    def _namesakes(name: str, owners: Iterable[Instance]) -> list[Instance]:
        inner = (one.of(e) for one in owners if one.kind is not Kind.PACKAGE for e in one.feature.usages if e.name)
        return [each for each in inner if each.name == name or is_near_miss(name, each.label)]

    def _join(self, connector: Instance, source: Instance, target: Instance, item: Key | None) -> None:
        kind, types = connector.kind, self._world.types
        there, back = ((Hop(connector, *ends),) * bool(self._delayed) for ends in ((source, target), (target, source)))
        if source.kind is Kind.PORT and target.kind is Kind.PORT:
            self._join_ports(kind, source, target, item, (there, back), 0)
            return
        for near, far in [(source, target)] if kind in _ONE_WAY else [(source, target), (target, source)]:
            is_silent = near.kind is Kind.PART and not self._world.anatomy.holds_machines(near.feature)
            is_silent |= near.kind is Kind.PART and not near.modifiers.isdisjoint(anatomy.REFERRING)
            is_supplied = near.kind in DATA and not near.port and (kind is Kind.FLOW or near.facing is not None)
            if far.port and (is_silent or is_supplied):
                self.ports.opened[far.port].add(None if is_silent or near.kind is Kind.ITEM else type_key(near))
        if self._delayed and not (source.kind in DATA and target.kind in DATA and source.port and target.port):
            self._ledger.unread("a delay on a connection that does not join ports", connector.feature.own.extent)
        is_value = source.kind in DATA and (source.kind is not Kind.PORT or types.scalar(source.feature))
        if kind in _ONE_WAY and target.kind in DATA and not target.port and (kind is Kind.MESSAGE or not is_value):
            what = f"{with_article(kind)} into {target.label} that does not say which value it brings"
            self._ledger.refuse(UnreadError(what, connector.feature.own.extent, "write a flow from that"), (target,))
        if source.kind not in DATA or target.kind not in DATA:
            is_alias = self._world.denoted(source) == self._world.denoted(target)
            if kind is Kind.BINDING and not is_alias and any(map(self._world.is_inside, (source, target))):
                what = (
                    f"binding {with_article(source.kind)} and {with_article(target.kind)} that each exist by themselves"
                )
                is_idle = not any(self._world.anatomy.has_activity(each.feature) for each in (source, target))
                self._ledger.refuse(
                    UnreadError(what, connector.feature.own.extent), (source, target) if is_idle else None
                )
            return
        if kind is Kind.BINDING:
            self._equate(source, target, connector)
        elif kind is Kind.FLOW:
            self._feed(source, target)
        elif kind is not Kind.MESSAGE:
            self._connect(source, target)
        if source.port and target.port:
            is_typed = types.scalar(source.feature) is None or item is None
            carried = item or (type_key(source) if source.kind is not Kind.PORT and is_typed else None)
            is_untyped = len(source.feature.classifiers) == 1 and carried is source.feature.identity
            carried = None if carried in EVERYTHING or (is_untyped and items_of(source.port) == [source]) else carried
            self.ports.wire(source.port, target.port, item=carried, route=there)
            if kind not in _ONE_WAY:
                self.ports.wire(target.port, source.port, item=carried, route=back)

    def _join_ports(
        self, kind: Kind, source: Instance, target: Instance, item: Key | None, routes: tuple[Route, Route], depth: int
    ) -> None:
        self.ports.wire(source, target, kind is Kind.BINDING, item, routes[0])
        if kind not in _ONE_WAY:
            self.ports.wire(target, source, kind is Kind.BINDING, route=routes[1])
        if self._world.types.scalar(source.feature):
            self._join_values(kind, source, target)
        if depth == DEEPEST_FIELD:
            self._ledger.refuse(too_deep(source), (source, target))
        for field in source.fields if depth < DEEPEST_FIELD and kind is not Kind.MESSAGE else ():
            if (twin := target.like(field)) and field.kind is Kind.PORT and not self._world.types.scalar(field.feature):
                self._join_ports(kind, field, twin, item, routes, depth + 1)
            elif twin and (item is None or type_key(field) == item):
                self._join_values(kind, field, twin)

    def _join_values(self, kind: Kind, one: Instance, other: Instance) -> None:
        if _carries(one, other):
            self._feed(one, other)
        elif kind is not Kind.FLOW and _carries(other, one):
            self._feed(other, one)
        elif kind is Kind.BINDING or (one.facing is other.facing is Modifier.INOUT and kind is not Kind.FLOW):
            self._equate(one, other, None)
        else:
            self._connect(one, other)

    def _connect(self, one: Instance, other: Instance) -> None:
        """Nothing says whether a value passes between the two."""
        self._may_be_one(one, other)
        self.connected[one].append(other)
        self.connected[other].append(one)

    def _add_subset(self, subset: Instance) -> None:
        """A subset of a single value is that value. With parts, people mean it as a template."""
        for written, declaration in anatomy.subsetted(subset.feature):
            for whole in self._world.locate(written, Scope(subset, declaration)):
                if whole.feature.is_single and whole is not subset and self._world.is_itself(subset):
                    if subset.kind in (Kind.ATTRIBUTE, Kind.ITEM) and self._world.is_inside(whole):
                        self._equate(subset, whole, None)
                    elif whole.feature.valued:
                        self._connect(subset, whole)
                    else:
                        self._may_be_one(subset, whole)
                elif self._world.is_collection(whole) and whole is not subset and subset.kind is Kind.ATTRIBUTE:
                    self._connect(subset, whole)
                if subset.kind is Kind.PORT and whole is not subset and self._world.is_itself(subset):
                    what = f"{subset.label}, which may or may not be the port {whole.label},"
                    failure = UnreadError(what, subset.span, "write 'bind', or give both one port definition")
                    is_shared = self.ports.is_wired(whole) or (whole.feature.is_single and self.ports.is_wired(subset))
                    self.ports.suspects |= dict.fromkeys((subset, whole) if is_shared else (), failure)
                    self.ports.suspects |= dict.fromkeys([whole] if self.ports.is_wired(subset) else (), failure)
        for written, declaration in anatomy.foreign_redefinitions(subset.feature):
            for other in (
                self._world.locate(written, Scope(subset, declaration)) if self._world.is_itself(subset) else ()
            ):
                self._may_be_one(subset, other)

    def _pairs(self, one: Instance, other: Instance, depth: int = 0) -> Iterable[tuple[Instance, Instance]]:
        """The single values that answer to each other."""
        world = self._world
        for near, far in product(world.denoted(one), world.denoted(other)):
            if world.types.scalar(near.feature) and world.types.scalar(far.feature):
                yield world.stored(near), world.stored(far)
            elif depth < DEEPEST_FIELD:
                self._note_unmatched(near, far)
                self._note_unmatched(far, near)
                for field in near.fields:
                    if twin := far.like(field):
                        yield from self._pairs(field, twin, depth + 1)
            else:
                self._ledger.refuse(too_deep(near), (near, far))

    def _note_unmatched(self, whole: Instance, other: Instance) -> None:
        """What comes in from outside may be of a more special type, and so bring the fields that its own type lacks."""
        lacking = [each for each in whole.fields if not other.like(each)]
        is_inward = other.facing is Modifier.IN and not other.action and whole.is_in(other.holder)
        is_open = [e for e in lacking if e.feature.valued and e.feature.valued.binding is not Binding.FIXED]
        if is_open and is_inward:
            failure = UnreadError(f"joining {whole.label} and {other.label}, which have other fields,", whole.span)
            self._ledger.refuse(failure, is_open)

    def _equate(self, one: Instance, other: Instance, binding: Instance | None) -> None:
        for near, far in self._pairs(one, other):
            self._merge(near, far)
            for output, inner in ((near, far), (far, near)) if binding else ():  # a part may pass a value on
                if binding and binding.is_in(output.holder):
                    self.driving.add(output)
                is_passed_on = output.facing is Modifier.OUT and inner.is_in(output.part) and not output.action
                if is_passed_on and (inner.facing is not Modifier.OUT or inner.part is not output.part):
                    self.feeds.setdefault(output, [])

    def _feed(self, source: Instance, target: Instance) -> None:
        for near, far in self._pairs(source, target):
            if near is not far and near not in self.feeds[far]:
                self._merge(near, far)
                self.feeds[far].append(near)

    def _merge(self, one: Instance, other: Instance) -> None:
        if self._delayed:
            what, hint = "a value that flows with a delay", "send it as the payload of an event"
            self._ledger.add(Gap(UnreadError(what, self._delayed.feature.own.extent, hint), (one, other)))
        self.joined[one].append(other)
        self.joined[other].append(one)
        small, large = sorted((self.classes.setdefault(each, [each]) for each in (one, other)), key=len)
        if small is not large:
            large += small
            self.classes |= dict.fromkeys(small, large)

    def _may_be_one(self, one: Instance, other: Instance) -> None:
        self.twins[one].append(other)
        self.twins[other].append(one)


def _only_describes(message: Instance, ends: list[list[Instance]]) -> bool:
    """A scenario must not build the way that it asks a message to take, unless the parts are its own."""
    owner = message.parent
    if message.kind is not Kind.MESSAGE or owner is None or owner.kind is not Kind.OCCURRENCE:
        return False
    return not all(found and all(each.is_in(owner) for each in found) for found in ends)


def _carries(source: Instance, target: Instance) -> bool:
    sender, receiver = source.part, target.part
    leaves = Modifier.IN if receiver.is_in(sender) else Modifier.OUT
    arrives = Modifier.OUT if sender.is_in(receiver) else Modifier.IN
    if sender is receiver:
        return source.facing is Modifier.IN and target.facing is Modifier.OUT
    return source.facing is leaves and target.facing is arrives
