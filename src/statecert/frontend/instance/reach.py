"""The reach of one system, as the readers of its behaviour and properties need it."""

from statecert.base.records import entity
from statecert.frontend.instance import anatomy
from statecert.frontend.instance.activities import Activity, activities_of, is_run_elsewhere, is_started
from statecert.frontend.instance.effects import Effects, changes_something, effects_of, picked_by, steps_in
from statecert.frontend.instance.faults import Faults
from statecert.frontend.instance.ledger import Gap, Use
from statecert.frontend.instance.ports import Ports
from statecert.frontend.instance.roles import Roles
from statecert.frontend.instance.survey import Survey, survey_of
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.wiring import Wiring
from statecert.frontend.instance.world import World, ends_of
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.kinds import Kind, Modifier


@entity
class Reach:
    world: World
    survey: Survey
    ports: Ports
    roles: Roles
    faults: Faults
    idle_sends: list[tuple[terms.Send, Scope, UnreadError]]  # in the system, each with why it is not run
    outside_sends: list[tuple[terms.Send, Scope]]


def reach_of(world: World) -> Reach:
    survey, ledger = survey_of(world), world.ledger
    faults = Faults(survey)
    run = [(effects_of(action), machine) for action, machine in survey.actions]
    others = {action: effects_of(action) for action in (*survey.idle_actions, *survey.outside_actions)}
    referred = _run_by_others(survey, [effects for effects, _ in run], others)
    performed = set[Instance]()
    referred |= {each for each in survey.idle_actions if each not in referred and is_run_elsewhere(each, performed)}
    owners = {each for each in survey.holders if each.kind is Kind.STATE or each.kind in anatomy.CONTAINERS}
    for activity in activities_of(
        each for each in survey.idle_actions if each not in referred and each.parent in owners
    ):
        machine = survey.add(activity)
        world.free_actions.update(activity.actions if activity.is_optional else ())
        run += (own := [(others.pop(each), machine) for each in activity.actions])
        _doubt_overlap(activity, [effects for effects, _ in own])
    _refuse_outer_successions(survey)
    idle, idle_sends, outside_sends, drawn = set(survey.idle_actions), [], [], list[Instance]()
    unrun: list[tuple[Instance, Gap]] = []
    for action, effects in others.items():
        ledger.take(action, Use.IDLE if action in idle and action not in referred else Use.SETTLED)
        if action in referred:
            continue
        is_own = action in idle
        failure = _not_run(action, is_own)
        if changes_something(action):
            ledger.add(gap := Gap(failure, (*effects.writes, *_lost_targets(effects, survey)), is_doubt=not is_own))
            unrun.append((action, gap))
        else:  # nothing is known of when an opaque action sets its outputs, or to what
            drawn += effects.writes
        if is_own:
            idle_sends += [(*each, failure) for each in effects.sends]
            for mystery in effects.unknown:
                ledger.refuse(
                    mystery, [action.part] if mystery.diagnostics[0].span != action.feature.foreign_text else None
                )
        else:
            outside_sends += effects.sends
            for mystery in (*effects.unknown, *([failure] if effects.lost_targets else ())):
                ledger.add(Gap(mystery, (action.part,)))
    every = (*(effects for effects, _ in run), *(others[each] for each in others if each not in referred))
    wiring = Wiring(world, survey, (each for effects in every for each in effects.connectors))
    for item in (each for effects in every for each in effects.items if each.port):
        wiring.ports.opened[item.port or item].add(None)
    writes = [(each, machine) for effects, machine in run for each in effects.writes]
    for written in dict.fromkeys(each for each, _ in writes):
        if picked := picked_by(written):
            what = f"setting {written.label}, which is picked from other values,"
            ledger.refuse(UnreadError(what, written.span, "assign those themselves"), picked)
    for part in (each for each, _ in writes if each.kind is Kind.PART):
        if inner := [each for each in part.usages if each.kind is Kind.PART and world.is_itself(each)]:
            ledger.refuse(UnreadError(f"changing the parts of {part.label}, as an output,", part.span), inner)
    if several := next((each for each in world.root.lineage() if not each.feature.is_single), None):
        what = f"assigning something outside {several.label}, of which there are several,"
        shared = [each for each, _ in writes if not each.is_in(several)]
        failure = UnreadError(what, several.span, "put it into a part that holds them all")
        if shared:
            ledger.add(Gap(failure, tuple(shared), is_doubt=True))
    for effects, machine in run:  # unless they are one with an attribute outside their action
        writes += [(each, machine) for each in effects.exposed if wiring.is_local(each)]
        drawn += [each for each in effects.drawn if world.stored(each) not in wiring.classes]
    roles = Roles(world, survey, wiring, writes, drawn, unrun)
    return Reach(world, survey, wiring.ports, roles, faults, idle_sends, outside_sends)


def _run_by_others(survey: Survey, run: list[Effects], others: dict[Instance, Effects]) -> set[Instance]:
    """The actions that run only where they are named. One that its part starts runs then too."""
    named = {each for effects in (*run, *others.values()) for each in effects.refers_to}
    # Where a part performs the action of another, the two are one run.
    same = {each for action in others for each in action.world.originals(action)}
    started = {each for each in survey.idle_actions if each not in same and is_started(each)}
    pending = [*run, *(effects for each, effects in others.items() if each not in named or each in started)]
    found = set[Instance]()  # so not those that only name each other
    for effects in pending:
        pending += [others[each] for each in effects.refers_to if each in others and each not in found]
        found.update(effects.refers_to)
    return found - started


def _refuse_outer_successions(survey: Survey) -> None:
    """An activity keeps only the order of its own steps, so nothing else can hold one back."""
    world, activities = survey.root.world, [each for own in survey.activities.values() for each in own]
    kept = {each.span for activity in activities for each in activity.successions}
    for edge in (each for part in survey.parts for each in part.usages) if activities else ():
        if isinstance(detail := edge.feature.detail, terms.Transition):
            targets = [(detail.target, edge.scope(edge.feature.detailed))] if detail.target else []
        else:
            targets = list(ends_of(edge))[1:] if Modifier.SUCCESSION in edge.modifiers else []
        held = {above for written in targets for each in world.locate(*written) for above in each.lineage()}
        if edge.feature.own.extent not in kept and any(not held.isdisjoint(each.nodes) for each in activities):
            hint = "send an event, and accept it there"
            world.ledger.unread("a succession into an activity from outside it", edge.feature.own.extent, hint)


def _doubt_overlap(activity: Activity, effects: list[Effects]) -> None:
    """Its runs are explored one after another. They could also overlap, if each has several steps."""
    steps = [each for action in activity.actions for each in steps_in(action) if each.feature.detail]
    if activity.is_optional and len(steps) > 1:
        first = activity.actions[0]
        hint = f"write 'perform action {first.label}' if it runs once, from the start"
        failure = UnreadError(f"starting {first.label} again while it runs", first.span, hint)
        writes = tuple(each for one in effects for each in one.writes if not each.action)
        first.world.ledger.add(Gap(failure, None if any(each.sends for each in effects) else writes, is_doubt=True))


def _not_run(action: Instance, is_own: bool) -> UnreadError:
    if is_own:
        hint = "move it into a part, or into a state of a machine"
        return UnreadError(f"{action.label}, an action in this place,", action.span, hint)
    what = f"an action of {action.part.label}, outside the system {action.world.root.label},"
    return UnreadError(what, action.span, "verify one part that holds both")


def _lost_targets(effects: Effects, survey: Survey) -> list[Instance]:
    """An assignment to a name that does not resolve counts for every attribute that has its last name."""
    names = {term.name for term, _ in effects.lost_targets if isinstance(term, terms.Named)}
    return [found for holder in survey.holders for name in names if (found := holder.named(name))] if names else []
