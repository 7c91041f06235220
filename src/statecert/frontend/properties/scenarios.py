"""The interactions whose participants are parts of a system, as its properties."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache

from statecert.base.diagnostics import Code, Diagnostic, InputError
from statecert.frontend.behaviour.reader import Behaviour
from statecert.frontend.expressions.events import Events, EventType
from statecert.frontend.instance import anatomy
from statecert.frontend.instance.ports import Key
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.survey import Survey
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.wiring import key_of, type_key
from statecert.frontend.instance.world import ends_of
from statecert.frontend.problems import UnreadError
from statecert.frontend.properties.catalogue import Catalogue, undecidable
from statecert.frontend.properties.interactions import Interaction, item_of, written
from statecert.frontend.properties.requirements import linked_id, requirement_id
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration, declared
from statecert.frontend.semantic.features import Feature
from statecert.frontend.semantic.kinds import CASES, Kind, Modifier
from statecert.frontend.semantic.model import SemanticModel
from statecert.model.conversations import NEEDS_AN_OBSERVER, Participant, Point, Scenario, Transfer
from statecert.model.system import Logic, Property, System

_MOST_TOLD = 4
_COPIES = "its participants are copies of other parts, and get nothing that is sent to those; write 'ref part'"
_HOLD_MESSAGES = CASES | {Kind.OCCURRENCE, Kind.PART, Kind.ACTION}


def participant(survey: Survey, part: Instance) -> Participant:
    name = part.path.removeprefix(f"{survey.root.path}.")
    return Participant(name, frozenset(each.path for each in survey.machines_in(part)))


def blind_spots(behaviour: Behaviour, is_asked: Callable[[str, Key], bool]) -> Iterator[str]:
    """Why an observer may miss what the design does. `is_asked`: whether it looks for that kind from that machine."""
    for span in behaviour.unexplored_orders:
        yield f"the sends of an action have too many orders to explore ({span.place})"
    for each in behaviour.passed_on:
        if any(is_asked(each.machine, kind) for kind in each.lost_kinds):
            yield f"what is passed on may be of a more special kind, which is not followed ({each.span.place})"


def not_checked(interaction: Declaration, why: str) -> Diagnostic:
    return Diagnostic(
        Code.W_NO_EFFECT, f"the interaction {interaction.label} is not checked, as {why}", interaction.span
    )


def requirements_of(model: SemanticModel, interaction: Feature) -> list[str]:
    """Those that it is linked to, or is said to satisfy. What a part satisfies is not shown by its messages."""
    kinds = [each for each in interaction.classifiers if each.kind is Kind.OCCURRENCE]
    links = (linked_id(each)[0] for one in kinds for each in one.marks if each.word == "req")
    claims = (each for each in model.of_kind(Kind.SATISFY) if Modifier.NOT not in each.modifiers)
    own = (each for each in claims if isinstance(each.detail, terms.Satisfy) and declared(each.detail.by) in kinds)
    return [*links, *filter(None, (requirement_id(model.features.of(each)) for each in own))]


@lru_cache(maxsize=1)
def interactions_in(model: SemanticModel) -> list[Declaration]:
    """The outermost ones of the input. A definition is checked through its uses, if it has some."""
    found: list[Declaration] = []
    for each in (each for each in model.written if each.kind in _HOLD_MESSAGES):
        is_used = each.is_definition and each in model.mentions.instantiated
        around = (one for one in list(each.lineage())[1:] if one.kind not in (Kind.PART, Kind.PACKAGE))
        if not is_used and anatomy.is_interaction(model.features.of(each)) and (each.is_definition or not any(around)):
            found.append(each)
    return found


def left_unchecked(
    model: SemanticModel, systems: Iterable[System], said: Iterable[Diagnostic]
) -> Iterator[tuple[Diagnostic, list[str]]]:
    """For each interaction that no system has taken, or has spoken of, a warning, with its requirements."""
    spans = {each.span for system in systems for each in system.properties}
    spans.update(each.span for each in said if each.span and each.code is Code.W_NO_EFFECT)
    for each in (each for each in interactions_in(model) if spans.isdisjoint((each.span, each.extent))):
        messages = (one for one in model.features.of(each).usages if anatomy.is_message(one))
        why = "its participants are not all parts with behaviour of one system"
        yield (
            not_checked(each, why if all(map(item_of, messages)) else "a message has no type"),
            requirements_of(model, model.features.of(each)),
        )


class _NoScenarioError(Exception):
    """It is an interaction of another kind, or of other parts. The argument says why."""


class Scenarios:
    def __init__(self, reach: Reach, events: Events, behaviour: Behaviour) -> None:
        self._world, self._survey, self._ports, self._events = reach.world, reach.survey, reach.ports, events
        self._parts = [each for each in reach.survey.parts if each.kind is Kind.PART]
        self._meant, self._behaviour = cache(self._part_meant), behaviour

    def read(self, catalogue: Catalogue) -> None:
        survey = self._survey
        found = [(each, one) for each in self._interactions() if (one := self._property(each))]
        for instance, stated in found:
            qualified = instance.path.removeprefix(f"{survey.root.path}.")
            is_repeated = sum(other.span == stated.span for _, other in found) > 1  # each use needs its own run
            catalogue.add(replace(stated, id=qualified) if is_repeated else stated, qualified)

    def _interactions(self) -> Iterator[Instance]:
        """Those in the system, and those that are written beside it."""
        world, stated = self._world, interactions_in(self._world.model)
        for part in self._survey.parts:
            around = (each for each in list(part.lineage())[1:] if world.is_inside(each))
            if anatomy.is_interaction(part.feature) and all(each.kind is not Kind.OCCURRENCE for each in around):
                yield part
            inner = (each for each in stated if each.owner in part.feature.conforms)
            features = (part.feature.by_declaration.get(each) or world.model.features.of(each) for each in inner)
            yield from (part.of(each) for each in features if each.is_definition or not anatomy.is_composite(each))
        for placed in (world.place(each) for each in stated if each not in world.root.feature.conforms):
            around = (each for each in list(placed.lineage())[1:] if each.kind is not Kind.PACKAGE)
            is_elsewhere = any(world.is_itself(each) and world.anatomy.holds_machines(each.feature) for each in around)
            if not is_elsewhere and not world.anatomy.holds_machines(placed.feature):
                yield placed

    def _property(self, instance: Instance) -> Property | None:
        world, own = self._world, instance.feature.own
        links = tuple(dict.fromkeys(requirements_of(world.model, instance.feature)))
        stated = undecidable(instance.label, instance.label, own.extent, "", links)
        try:
            return self._scenario(instance, replace(stated, logic=Logic.CTL, description=own.doc or None))
        except _NoScenarioError as other:
            why = str(other)
        except InputError as failure:
            why = _reason(failure)
            if self._has_a_participant(instance):
                return replace(stated, undecidable=why)
        if not world.is_inside(instance):
            return None
        world.ledger.problems.add(not_checked(own, why))
        return replace(stated, undecidable=why) if links else None

    def _has_a_participant(self, interaction: Instance) -> bool:
        ends = (each for one in interaction.usages if anatomy.is_message(one.feature) for each in ends_of(one))
        named = (*interaction.usages, *(written(terms.base_of(term), scope) for term, scope in ends))
        parts = (self._meant(each) for each in named if each and each.kind is Kind.PART)
        return any(each and self._survey.machines_in(each) for each in parts)

    def _scenario(self, instance: Instance, stated: Property) -> Property:
        interaction = Interaction(instance, lambda each: self._meant(each.part) or each.part)
        transfers = tuple(self._transfer(interaction, number) for number in range(len(interaction.messages)))
        if not transfers:
            raise _NoScenarioError("it has no message of its own")
        earlier = interaction.order()
        interaction.check_the_rest()
        scenario = Scenario(transfers, earlier, next(map(_reason, interaction.doubts), None))
        told = [f"{each.sender.name} -> {each.receiver.name}: {each.label}" for each in transfers]
        text = "; ".join(told[:_MOST_TOLD]) + f"; and {len(told) - _MOST_TOLD} more" * (len(told) > _MOST_TOLD)
        own = (
            each for each in instance.usages if each in self._parts and each.feature.own.owner is instance.feature.own
        )
        kinds = (self._key_of(item, each) for each in interaction.messages if (item := item_of(each.feature)))
        asked = {(each, kind) for one, kind in zip(transfers, kinds, strict=True) for each in one.sender.machines}
        unseen = next(blind_spots(self._behaviour, lambda machine, kind: (machine, kind) in asked), None)
        doubt = _COPIES if any(self._original(e) and self._survey.machines_in(e) for e in own) else unseen
        stated = replace(stated, text=f"some run has {text}", observer=scenario)
        return replace(stated, undecidable=NEEDS_AN_OBSERVER, unprovable=doubt)

    def _transfer(self, interaction: Interaction, number: int) -> Transfer:
        message = interaction.messages[number]
        name, ends = message.name, [interaction.ends.get(Point(number, is_take)) for is_take in (False, True)]
        called = f"the message {name}" if name else f"the message at line {message.span.line}"
        source, target = ends
        if source is None or target is None:
            raise _NoScenarioError(f"{called} does not say where it comes from and where it goes")
        sender, receiver = self._participant(source), self._participant(target)
        if (item := item_of(message.feature)) is None:
            raise _NoScenarioError(f"{called} has no type")
        events, label = self._kinds_of(item, message), item.name if isinstance(item, terms.Named) else item.span.text
        paths = frozenset(each.path for each in events)
        transfer = Transfer(name or label, label, sender, receiver, paths, self._arrivals(source, target, events))
        interaction.doubts += (each for end in (source, target) for each in self._detours(transfer, end))
        return transfer

    def _detours(self, transfer: Transfer, end: Instance) -> Iterator[UnreadError]:
        """The observer sees only where a message arrives, so it would also count one that gets there another way."""
        port, ways_in = end.port and self._meant(end.port), transfer.ports or ()
        for sent in self._behaviour.routing.sent if port else ():
            is_like = sent.sender.path in transfer.sender.machines and sent.event.path in transfer.events
            takers = (machine.path for machine, way_in in sent.arrivals if way_in and way_in.path in ways_in)
            if port and is_like and port not in sent.ports and not transfer.receiver.machines.isdisjoint(takers):
                what = (
                    f"telling {transfer.name} from a send that arrives at the same port, but not through {port.label},"
                )
                yield UnreadError(what, sent.span)

    def _key_of(self, item: terms.Term, message: Instance) -> Key | None:
        named, key = written(item, Scope(message, message.feature.detailed or message.feature.own)), key_of(item)
        return type_key(named) if named and not named.feature.is_definition and key not in self._events.known else key

    def _kinds_of(self, item: terms.Term, message: Instance) -> list[EventType]:
        key = self._key_of(item, message)
        found = [each for each in self._events.known.values() if key in each.keys]
        if not found and isinstance(item, terms.Named) and item.target is None:
            raise self._world.unknown(item, message.scope(), "an event")
        return found

    def _arrivals(self, source: Instance, target: Instance, events: list[EventType]) -> frozenset[str] | None:
        """Where its ends name ports."""
        carries, allowed = {key for each in events for key in each.keys}.__contains__, list[set[str]]()
        for end, follow in ((source, self._ports.reached_from), (target, self._ports.inside)):
            if end.port and (port := self._meant(end.port)):
                allowed.append({each.path for each in follow(port, carries)})
            elif end.port:
                raise UnreadError(f"the port {end.port.label}, which its part does not have,", end.port.span)
        return frozenset(set.intersection(*allowed)) if allowed else None

    def _participant(self, end: Instance) -> Participant:
        named = next((each for each in end.lineage() if each.kind is Kind.PART or each.kind is Kind.REFERENCE), end)
        if (part := self._meant(named)) is None:
            raise _NoScenarioError(f"{named.label} does not stand for one part of {self._survey.root.label}")
        if not self._survey.machines_in(part):
            raise _NoScenarioError(f"{named.label} has no behaviour")
        return participant(self._survey, part)

    def _part_meant(self, name: Instance) -> Instance | None:
        """The part of the system, or the port of one, that a lifeline stands for."""
        world = self._world
        if name.kind is Kind.PORT:
            owner = name.parent and self._meant(name.parent)
            return owner and owner.like(name)
        if len(found := world.denoted(name)) != 1 or found[0] in self._parts:
            return found[0] if len(found) == 1 and not world.stands_for_several(found[0]) else None
        name = found[0]
        if name.parent and name.parent.kind is Kind.PART and (owner := self._meant(name.parent)):
            if (twin := owner.like(name)) and twin is not name:
                return self._meant(twin)
        if original := self._original(name):
            return self._meant(original)
        types = {each for each in name.feature.classifiers if each.is_definition}
        fitting = [each for each in self._parts if types and types <= each.feature.conforms]
        is_role = name.parent and anatomy.is_interaction(name.parent.feature)
        return self._meant(fitting[0]) if is_role and len(fitting) == 1 else None

    def _original(self, part: Instance) -> Instance | None:
        """The other part that it subsets, or says that it redefines."""
        generals = (*anatomy.foreign_redefinitions(part.feature), *anatomy.subsetted(part.feature))
        named = (each for term, home in generals for each in self._world.locate(term, Scope(part, home)))
        others = (
            each for each in (*named, *self._world.originals(part)) if part.feature.own not in each.feature.conforms
        )
        return next((each for each in others if each.kind is Kind.PART and not each.feature.is_definition), None)


def _reason(failure: InputError) -> str:
    span = failure.diagnostics[0].span
    return f"{failure} ({span.place})" if span else str(failure)
