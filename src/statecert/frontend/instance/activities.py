"""The actions that run beside the machines: which they are, and when they start."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from statecert.frontend.instance import anatomy
from statecert.frontend.instance.effects import OUTPUTS, changes_something, steps_in
from statecert.frontend.instance.flows import Succession, flow_of, successions_in
from statecert.frontend.instance.tree import Instance
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import declared
from statecert.frontend.semantic.features import Feature
from statecert.frontend.semantic.kinds import CASES, CONTROL_NODES, EDGES, INLINE, STEPS, Kind, Modifier

_TAKING_TIME = CASES | STEPS | CONTROL_NODES | {Kind.OCCURRENCE, Kind.MESSAGE, Kind.STATE}


class Activity(NamedTuple):
    """Actions of a part or a state, with the control nodes and successions that join them."""

    owner: Instance
    nodes: list[Instance]
    successions: list[Succession]
    is_optional: bool  # it may run at any time, and any number of times

    @property
    def actions(self) -> list[Instance]:
        return [each for each in self.nodes if each.kind in STEPS]


def waits(action: Instance) -> bool:
    return action.world.anatomy.waits(action.feature)


def may_not_end(action: Instance) -> bool:
    """It waits or loops, so in an activity its steps count even if they are all opaque."""
    return waits(action) or any(loops_in(action))


def loops_in(action: Instance) -> Iterator[Instance]:
    return (each for each in steps_in(action) if isinstance(each.feature.detail, terms.While) or _has_a_cycle(each))


def _has_a_cycle(action: Instance) -> bool:
    """The successions of an opaque action need not be valid, so they are read only if one leads back in the text."""

    def leads_back(edge: Feature) -> bool:
        if not isinstance(detail := edge.detail, terms.Transition):
            return False
        first, then = declared(detail.source) if detail.source else edge.own, declared(detail.target)
        return bool(first and then and then.span.start <= first.span.start)

    return any(map(leads_back, action.feature.usages)) and bool(flow_of(action, False).loops)


def doubt_other_steps(owner: Instance, nodes: Collection[Instance]) -> None:
    """Something that is no action, such as an event occurrence, may take time before or after one of the nodes."""
    for earlier, later in pairwise(each for each in owner.usages if each.kind in _TAKING_TIME | EDGES):
        if Modifier.THEN in later.modifiers and (earlier in nodes) is not (later in nodes):
            other = later if earlier in nodes else earlier
            if other.kind not in EDGES and not other.feature.direction and other.modifiers.isdisjoint(INLINE):
                owner.world.ledger.doubt(f"the time that {other.label} takes", other.span, "make it an action")


def is_run_elsewhere(action: Instance, seen: set[Instance]) -> bool:
    """A step runs as part of its action, whoever performs it. Several that perform one action perform it once."""
    world, named = action.world, action.world.referent(action)
    if named is None or not world.is_inside(named) or any(each.kind in STEPS for each in action.feature.own.members):
        return False
    is_known = named in seen
    seen.add(named)
    return is_known or (named.parent is not None and named.parent.kind in STEPS)


def is_started(action: Instance) -> bool:
    """It does something, and its owner performs it or has it follow another step."""
    owner, has_outputs = action.parent, any(each.direction in OUTPUTS for each in action.feature.usages)
    if owner is None or owner.kind not in anatomy.CONTAINERS or not (changes_something(action) or has_outputs):
        return False
    if anatomy.is_performed(action.feature) or Modifier.THEN in action.modifiers:
        return True
    edges = (each.detail for each in owner.feature.usages if isinstance(each.detail, terms.Transition))
    return any(declared(each.target) in action.feature.declarations for each in edges)


def activities_of(actions: Iterable[Instance]) -> Iterator[Activity]:
    """Of the actions that parts and states own, and that nothing refers to. Those that are opaque are left out."""
    owned: dict[Instance, set[Instance]] = defaultdict(set)
    for action in actions:
        owned[action.parent or action].add(action)
    for owner, own in owned.items():
        if any(changes_something(each) or waits(each) for each in own):
            with owner.world.ledger.reading():
                yield from _components(owner, own)


def _components(owner: Instance, actions: set[Instance]) -> Iterator[Activity]:
    is_state = owner.kind is Kind.STATE or anatomy.has_loose_transitions(owner.feature)
    nodes = [each for each in owner.usages if each in actions or (each.kind in CONTROL_NODES and not is_state)]
    successions = list(successions_in(owner, nodes, is_whole=False))
    group = {node: [node] for node in nodes}
    for one, other in ((group[each.source], group[each.target]) for each in successions if each.source and each.target):
        if one is not other:
            one += other
            group |= dict.fromkeys(other, one)
    for joined in {id(each): each for each in group.values()}.values():
        own = [each for each in successions if (each.source or each.target) in joined]
        members = [each for each in nodes if each in joined]
        is_due = any(each.source is None for each in own) or any(anatomy.is_performed(e.feature) for e in members)
        if any(changes_something(each) or (is_due and waits(each)) for each in members):
            if is_due:
                doubt_other_steps(owner, members)
            yield Activity(owner, members, own, not is_due)
