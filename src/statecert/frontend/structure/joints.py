"""All in a system that joins one feature or part to another: connectors, bound values, sends and plain names."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from statecert.base.diagnostics import InputError
from statecert.base.source import Span
from statecert.base.spelling import with_article
from statecert.frontend.instance.counts import bounds_of
from statecert.frontend.instance.effects import Effects, effects_of, steps_in
from statecert.frontend.instance.survey import Survey
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.world import ends_of
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.kinds import CONNECTORS, DATA, EDGES, Binding, Kind, Modifier
from statecert.model.system import Rendezvous
from statecert.model.topology import Omission


class Joint(NamedTuple):
    kind: str  # a Kind, or rendezvous
    name: str | None
    span: Span
    ends: tuple[Instance, ...]


class Joints:
    def __init__(self, survey: Survey, rendezvous: Sequence[Rendezvous]) -> None:
        self._survey, self._world = survey, survey.root.world
        self.found: list[Joint] = []
        self.left_out: list[Omission] = []
        actions = (*(each for each, _ in survey.actions), *survey.idle_actions)
        effects = [effects_of(each) for each in actions]
        for connector in dict.fromkeys((*survey.connectors, *(e for one in effects for e in one.connectors))):
            if not any(each.kind in CONNECTORS for each in list(connector.lineage())[1:]):  # else it is part of that
                self._add(connector, with_article(connector.kind), self._of_connector(connector))
        for holder in (each for each in survey.parts if each.kind not in CONNECTORS):
            self.found += self._bound_values(holder)
        for action, own in zip(actions, effects, strict=True):
            self._add(action, "a send", self._of_sends(own))
        machines = {each.path: each for each in survey.machines}
        for meeting in (each for each in rendezvous if not each.is_frame):
            ends = tuple(machines[each.path] for each in meeting.machines if each.path in machines)
            self.found += [Joint("rendezvous", None, each.span, ends) for each in ends[:1]]
        written = {each for one in effects for each in one.writes}
        edges = (state.of(each) for state in survey.states for each in state.feature.usages if each.kind in EDGES)
        for user in (*edges, *(step for each in actions for step in steps_in(each))):
            self.found += self._named_in(user, written)

    def _add(self, source: Instance, what: str, joints: Iterator[Joint]) -> None:
        try:
            self.found += joints
        except InputError as failure:
            first = failure.diagnostics[0]
            reason = f"{failure.what} is left out" if isinstance(failure, UnreadError) else None
            reason = reason or f"{what} is left out: {first.message}"
            self.left_out.append(Omission(reason, first.span or source.span))

    def _of_connector(self, connector: Instance) -> Iterator[Joint]:
        world, feature, span = self._world, connector.feature, connector.feature.own.extent
        written = list(ends_of(connector))
        if not world.is_inside(connector) and not any(world.is_inside(e) for w in written for e in world.find(*w)):
            return
        if any(world.is_absent(*each) for each in written):
            return
        if len(written) < 2:
            raise UnreadError(f"{with_article(connector.kind)} that does not name its ends", span)
        ends = [self._end(*each) for each in written]
        sizes = feature.detail.sizes if isinstance(feature.detail, terms.Connector) else ()
        may_lack = any(isinstance(each, terms.Literal) and each.value == 0 for each in sizes)
        plural = sum(len(each) > 1 for each in ends)
        if may_lack or Modifier.ABSTRACT in connector.modifiers or (plural > 1 and (sizes or feature.counted)):
            raise UnreadError("a connector that does not say which instances it joins", span)
        groups = list(product(*ends)) if len(ends) == 2 else [tuple(each for end in ends for each in end)]
        times = 1 if plural else min(max(bounds_of(connector)[0], 1), len(self._survey.parts) + 1)
        yield from (Joint(connector.kind, connector.name, span, each) for each in groups * times)

    def _end(self, term: terms.Term, scope: Scope) -> list[Instance]:
        world = self._world
        if not (found := world.find(term, scope)):
            raise world.unknown(term, scope, "a part or one of its features")
        return [world.reached(each) for each in found]

    def _bound_values(self, holder: Instance) -> Iterator[Joint]:
        """As in `in attribute speed = sensor.speed`, and `port p = inner.p`."""
        for feature in holder.feature.usages:
            giver = feature.valued
            is_bound = feature.kind in DATA and giver and giver.binding is not Binding.INITIAL
            if is_bound and giver and isinstance(giver.value, terms.Named):
                near = holder.of(feature)
                found = self._world.find(giver.value, Scope(near, giver))
                inside = (each for each in found if self._world.is_inside(each) and each.kind in DATA)
                yield from (Joint(Kind.BINDING, None, giver.extent, (near, each)) for each in inside)

    def _named_in(self, user: Instance, written: set[Instance]) -> Iterator[Joint]:
        """Values and states that a guard or an action names. A constant of a whole around it joins nothing."""
        for declaration in user.feature.classifiers:
            for name in terms.names_in(declaration.detail, declaration.value):
                for each in self._world.find(name, Scope(user, declaration)):
                    is_value = each.kind in DATA and (each in written or not user.is_in(each.part))
                    is_other = self._world.is_inside(each) and each.part is not user.part
                    if is_other and (is_value or each.kind is Kind.STATE) and not each.feature.is_definition:
                        yield Joint(Kind.REFERENCE, None, declaration.extent, (user, each))

    def _of_sends(self, effects: Effects) -> Iterator[Joint]:
        """One that goes through a port of the sender takes that port's connections."""
        for send, scope in effects.sends:
            named = terms.items_of(send.to) if send.to and not send.via else ()
            for term in (each for each in named if not self._world.is_absent(each, scope)):
                for receiver in self._end(term, scope):
                    if any(Modifier.PAYLOAD in each.modifiers for each in receiver.lineage()):
                        raise UnreadError("a receiver that comes with a payload", term.span)
                    yield Joint(Kind.SEND, None, scope.declaration.extent, (scope.instance, receiver))
