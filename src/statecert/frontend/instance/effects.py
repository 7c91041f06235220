"""What an action writes and sends, known before it is read. The roles of the attributes follow from that."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from statecert.base.diagnostics import InputError
from statecert.base.spelling import with_article
from statecert.frontend.instance import anatomy
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.values import Given, given_to
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration, declared
from statecert.frontend.semantic.features import Feature
from statecert.frontend.semantic.kinds import CASES, CONNECTORS, DATA, STEPS, Binding, Kind, Modifier
from statecert.frontend.semantic.mentions import terms_of

OUTPUTS = (Modifier.OUT, Modifier.INOUT)
_ALSO_STEPS = CASES | {Kind.CALC}


@dataclass(eq=False, repr=False)
class Effects:
    writes: list[Instance] = field(default_factory=list)  # values, and whole structures or parts
    exposed: list[Instance] = field(default_factory=list)  # its own values that can be named from outside it
    drawn: list[Instance] = field(default_factory=list)  # those of them that are outputs of opaque steps
    items: list[Instance] = field(default_factory=list)  # that opaque steps put out
    sends: list[tuple[terms.Send, Scope]] = field(default_factory=list)
    refers_to: list[Instance] = field(default_factory=list)  # the actions that it performs or specializes
    connectors: list[Instance] = field(default_factory=list)
    unknown: list[InputError] = field(default_factory=list)  # why it may do more than this says
    lost_targets: list[tuple[terms.Term, Scope]] = field(default_factory=list)


def is_exposed(local: Instance) -> bool:
    """Whether a value of an action can be named from outside it, and so must be set each time that the action runs."""
    world = local.world
    return not world.model.mentions.exposed.isdisjoint(local.feature.declarations) and world.is_itself(local)


def is_needed(local: Instance) -> bool:
    """Whether it must be given its first value, though its own action may not read it."""
    given = local.feature.valued
    return is_exposed(local) or bool(given and local.facing is not Modifier.OUT and _divides(given))


def _divides(giver: Declaration) -> bool:
    """Whether its value, or a calculation that this calls, may divide by zero."""
    pending = [giver]
    for each in pending:
        named = map(declared, terms.names_in(*terms_of(each)))
        called = (inner for one in named if one and one.kind is Kind.CALC for inner in one.descendants())
        pending += [inner for inner in called if inner not in pending]
    return any(terms.divides(term) for each in pending for term in terms_of(each))


def steps_in(action: Instance) -> Iterator[Instance]:
    """The action, and every action inside it."""
    world = action.world
    world.ledger.spend(action.span)
    yield action
    for step in anatomy.steps_of(action.feature):
        if not (inner := action.of(step)).is_recursive:
            yield from steps_in(inner)


def changes_something(action: Instance) -> bool:
    """Else it is opaque."""
    known = action.world.changing
    if action not in known:
        action.world.ledger.spend(action.span)
        inner = (action.of(each) for each in anatomy.steps_of(action.feature))
        is_own = any(each.kind in (Kind.ASSIGN, Kind.SEND, Kind.TERMINATE) for each in action.feature.classifiers)
        known[action] = is_own or any(changes_something(each) for each in inner if not each.is_recursive)
    return known[action]


def computed_by(output: Instance) -> Declaration | None:
    """The declaration that binds an output to an expression, and not to something outside its action."""
    for each in output.feature.declarations if output.feature.direction is Modifier.OUT else ():
        if each.value and each.binding is Binding.FIXED and output.parent:
            named = output.world.locate(each.value, Scope(output, each))
            is_literal = (found := declared(each.value)) and output.world.types.literal(found)
            is_lost = isinstance(each.value, terms.Named | terms.Context) and not named
            if not is_lost and (is_literal or not named or named[0].is_in(output.parent) or named[0].kind is Kind.CALC):
                return each
    return None


def first_value_of(local: Instance) -> Given | None:
    """What a value of an action is when that starts. The output of an opaque action is whatever that makes it."""
    given = given_to(local)
    is_result = (
        local.facing is Modifier.OUT
        and given
        and (given.binding is Binding.FIXED or not changes_something(local.holder))
    )
    is_open = local.facing in (Modifier.IN, Modifier.INOUT) and local.holder in local.world.free_actions
    return None if is_result or (is_open and given and given.binding is not Binding.FIXED) else given


def sent_by(action: Instance) -> tuple[terms.Send, Scope] | None:
    """With what the action's parameters add to it."""
    detail, detailed = action.feature.detail, action.feature.detailed
    if not isinstance(detail, terms.Send) or detailed is None:
        return None
    given = {each.label: each.valued.value for each in action.feature.usages if each.valued}
    payload, via, to = detail
    send = terms.Send(payload or given.get("payload"), via or given.get("sender"), to or given.get("receiver"))
    return send, Scope(action, detailed)


def mystery_in(action: Instance) -> InputError | None:
    """Why nothing is known of what this one action does. An undeclared name, as fsmc has it, is an opaque action."""
    feature, mistakes = action.feature, action.world.model.mistakes
    if feature.foreign_text:
        return UnreadError("an action in another language", feature.foreign_text, "write it with 'assign' and 'send'")
    for path, keyword in anatomy.LIBRARY_STEPS.items() if action.kind is Kind.ACTION and feature.library else ():
        if feature.is_a(path):
            return UnreadError(f"an action of the type {path}", action.span, f"write '{keyword}'")
    for inner in feature.usages:
        if anatomy.is_machine(inner) or (anatomy.is_composite(inner) and action.world.anatomy.holds_machines(inner)):
            return UnreadError("a machine inside an action", inner.span, "move it to the enclosing part")

    for inner in (each for each in feature.usages if each.kind in _ALSO_STEPS and not each.direction):
        if _reaches_out(inner):
            return UnreadError(f"{with_article(inner.kind)} that assigns or sends, as a step of an action,", inner.span)
    for lost in feature.missing:
        is_named = any(lost is each.ancestry.references for each in feature.classifiers)
        is_free = is_named and isinstance(lost, terms.Reference) and len(lost.names) == 1 and not lost.lost_import
        failure = mistakes.missing(lost, [Kind.ACTION])
        if not is_free or not isinstance(failure, UnreadError):
            return failure
    return None


def picked_by(written: Instance) -> list[Instance]:
    """The values that writing it could change too, as it shares one of them or several: `ref x = w#(2)`."""
    world, giver = written.world, written.feature.valued
    if giver is None or giver.binding is not Binding.FIXED:
        return []
    is_output = written.feature.direction is Modifier.OUT
    if not (written.feature.direction in OUTPUTS or Modifier.REF in written.modifiers):
        return []
    match giver.value:
        case terms.Index(base=base):
            named = [base]
        case terms.Sequence() | terms.Conditional() if not is_output:
            named = [each.base if isinstance(each, terms.Index) else each for each in terms.names_in(giver.value)]
        case _:
            return []
    found = (each for term in named for each in world.find(term, Scope(written, giver)))
    return [each for each in found if each.kind in DATA and not (is_output and each.is_in(written.holder))]


def _reaches_out(step: Feature) -> bool:
    """Whether it sends, or assigns anything but its own values."""
    inside = {each for one in step.classifiers for each in one.descendants()}
    return any(
        each.kind is Kind.SEND
        or (isinstance(each.detail, terms.Assignment) and declared(terms.base_of(each.detail.target)) not in inside)
        for each in inside
    )


def effects_of(action: Instance) -> Effects:
    world, found = action.world, Effects()
    for step in steps_in(action):
        feature = step.feature
        if len(feature.classifiers) > 1:
            pending = list(world.originals(step))
            for each in (each for each in pending if each.kind in STEPS and each not in found.refers_to):
                found.refers_to.append(each)
                pending += world.originals(each)
        found.unknown += filter(None, [mystery_in(step)])
        found.sends += filter(None, [sent_by(step)])
        if isinstance(feature.detail, terms.Assignment) and feature.detailed:
            target, scope = feature.detail.target, Scope(step, feature.detailed)
            while isinstance(target, terms.Index) and not world.find(target, scope):
                target = target.base
            found.writes += (targets := world.find(target, scope))
            found.writes += [each for each in world.locate(target, scope) if each.kind is not Kind.ATTRIBUTE]
            found.lost_targets += [] if targets else [(target, scope)]
        for inner in feature.usages:
            if inner.kind in DATA and is_exposed(local := step.of(inner)):
                is_unknown = inner.direction is Modifier.OUT and not changes_something(step) and not computed_by(local)
                (found.drawn if is_unknown else found.exposed).append(local)
            is_set = inner.direction is Modifier.OUT or (inner.direction in OUTPUTS and not changes_something(step))
            if is_set and (inner.kind in DATA or inner.kind is Kind.PART):
                found.writes += (outputs := world.denoted(step.of(inner)))
                found.items += (each for each in outputs if each.kind is Kind.ITEM and not changes_something(step))
            elif inner.kind in CONNECTORS:
                found.connectors.append(step.of(inner))
    return found
