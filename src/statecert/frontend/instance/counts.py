"""How many instances a multiplicity gives."""

import operator
from collections.abc import Callable

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.source import Span
from statecert.frontend.instance import anatomy
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.values import given_to
from statecert.frontend.instance.world import ends_of
from statecert.frontend.library import NONE
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.datatypes import DataType
from statecert.frontend.semantic.features import Feature, Somewhere
from statecert.frontend.semantic.kinds import CONNECTORS, Binding, Kind, Modifier
from statecert.frontend.semantic.model import SemanticModel, metadata_type
from statecert.model.expr import INT

MAX_INSTANCES = 20_000
_MOST_NUMBERS = 8  # that are tried for one multiplicity
_OPERATORS: dict[str, Callable[[int, int], int]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}


def too_many(span: Span) -> InputError:
    return error(Code.E_LIMIT, f"the system has more than {MAX_INSTANCES} parts and ports", span)


def whole_number(term: terms.Term, scope: Scope) -> int:
    """Of a literal, or of attributes that nothing assigns, since the parts are fixed before anything runs."""
    world = scope.instance.world
    world.ledger.spend(term.span)
    match term:
        case terms.Literal(value=int(number)) if not isinstance(number, bool):
            return number
        case terms.Unary(operator="-"):
            return -whole_number(term.operand, scope)
        case terms.Binary() if term.operator in _OPERATORS:
            return _OPERATORS[term.operator](whole_number(term.left, scope), whole_number(term.right, scope))
        case terms.Reference() | terms.Member():
            found = world.require(term, scope, "a number")
            given, changed = given_to(found), world.anatomy.singled_out(world.root.feature)
            is_joined = any(each.feature.identity in world.model.mentions.changed for each in found.lineage_in_holder())
            is_firm = given and (given.binding is Binding.FIXED or not (is_joined or found.feature.variants))
            if given and is_firm and found.feature.identity not in changed and found.facing is None:
                return whole_number(given.term, given.scope)
    raise UnreadError("a multiplicity that is not a constant", term.span)


def bounds_of(instance: Instance) -> tuple[int, int | None]:
    counted = instance.feature.counted
    if counted is None or counted.multiplicity is None:
        return 1, 1
    (low, high), scope = counted.multiplicity, Scope(instance, counted)
    most = None if isinstance(high, terms.Unbounded) else whole_number(high, scope)
    least = whole_number(low, scope) if low else most or 0
    if least < 0 or (most is not None and most < least):
        raise error(Code.E_TYPE, "a multiplicity cannot be negative, or end before it begins", high.span)
    return least, most


def scalar_of(value: Instance) -> DataType | None:
    if value.whole and not value.position:
        return DataType(INT, NONE, *(bounds_of(value) if value.feature.counted else (0, None)))
    return value.world.types.scalar(value.feature)


def copies_of(part: Instance) -> list[Instance]:
    """Of a part, a port or a connector in the system, without those that its named subsets are."""
    world, feature = part.world, part.feature
    if feature.counted is None:
        return [part]
    if not world.anatomy.holds_machines(feature) and not _is_told_apart(part):
        return [part] * _presence(part)  # the instances cannot come to differ by anything that the system does
    (least, most), named = bounds_of(part), _named_subsets(part)
    least, stated = max(least, named), feature.declarations[: feature.declarations.index(feature.counted) + 1]
    if any(Modifier.ABSTRACT in each.modifiers for each in stated):
        most = least
    if least > MAX_INSTANCES:
        raise too_many(part.span)
    last = max(least, 1 if most is None else min(most, least + _MOST_NUMBERS - 1))
    if most is None or last < most:
        world.ledger.doubt(f"a number of {part.label} above {last}", part.span, "give the number, as in [4]")
    numbers = list(range(least, last + 1))
    number = _picked(part, numbers if least else numbers[::-1])
    if most == number == 1 and not named:
        return [part]
    return [part.copy(f"{part.label}[{position}]") for position in range(1, number - named + 1)]


def _presence(part: Instance) -> int:
    """1 if this configuration has any, else 0."""
    try:
        least, most = bounds_of(part)
    except InputError:  # then it could be any number
        least, most = 0, None
    if least or most == 0:
        return min(least, 1)
    is_active = part.kind is Kind.PORT or part.world.anatomy.has_activity(part.feature)
    part.world.optional.add(part)
    joins = part.kind in CONNECTORS and any(ends_of(part))
    return _picked(part, [1, 0], joins or (is_active and most is not None))


def _picked(part: Instance, numbers: list[int], matters: bool = True) -> int:
    choices = part.world.choices
    number = numbers[
        choices.pick(part.names, [f"{each} {part.label}" if each else f"no {part.label}" for each in numbers])
    ]
    if matters:
        choices.matters(part.names)
    return number


def _is_told_apart(part: Instance) -> bool:
    if part.kind is not Kind.PART or part.feature.is_single:
        return False
    if part.world.tells_parts_apart:
        return True
    singled_out = part.world.anatomy.singled_out(part.world.root.feature)
    quantified = part.world.anatomy.quantified(part.world.root.feature)

    def is_named(feature: Feature) -> bool:
        is_quantified = any(each.name in quantified for each in feature.classifiers)
        return is_quantified or not singled_out.isdisjoint(feature.declarations) or can_fail(feature, part.world.model)

    return Somewhere(is_named, lambda each: each.usages)(part.feature)


def can_fail(feature: Feature, model: SemanticModel) -> bool:
    annotations = (model.features.of(each) for one in feature.classifiers for each in model.about.get(one, ()))
    has_directive = any(each.word == "fault" for one in feature.classifiers for each in one.directives)
    return has_directive or "FaultInjection" in map(metadata_type, (feature, *annotations))


def _named_subsets(part: Instance) -> int:
    """With `part front[2] :> wheels`, two of the wheels have a name."""
    identity = part.feature.identity
    siblings = [] if part.feature.is_single or part.parent is None else part.parent.usages
    subsets = [
        e for e in siblings if e is not part and identity in e.feature.conforms and anatomy.is_composite(e.feature)
    ]
    direct = (
        e
        for e in subsets
        if not any(
            one is not e and one.feature.identity in e.feature.conforms for one in subsets if not one.feature.is_single
        )
    )
    return sum(max(bounds_of(each)[0], _named_subsets(each)) for each in direct)
