"""The actions that run beside the machines: which they are, and when they start."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from statecert.frontend.instance import anatomy
from statecert.frontend.instance.effects import changes_something
from statecert.frontend.instance.flows import Succession, successions_in
from statecert.frontend.instance.tree import Instance
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import declared
from statecert.frontend.semantic.kinds import CONTROL_NODES, STEPS, Kind, Modifier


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
    owner = action.parent
    if owner is None or owner.kind not in anatomy.CONTAINERS or not changes_something(action):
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
            yield Activity(owner, members, own, not is_due)
