"""The value that the text gives a feature: its own, or its share of that of a structure around it."""

from typing import NamedTuple

from statecert.base.diagnostics import Code, did_you_mean, error
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.datatypes import fields_of
from statecert.frontend.semantic.declarations import Declaration, declared
from statecert.frontend.semantic.features import Feature
from statecert.frontend.semantic.kinds import DATA, Binding, Kind, Modifier
from statecert.frontend.semantic.terms import Term

Written = tuple[Term, Scope]


class Given(NamedTuple):
    term: Term
    scope: Scope
    binding: Binding
    giver: Declaration


def given_to(instance: Instance) -> Given | None:
    if instance.whole:
        return element_of(given_to(instance.whole), instance.position)
    whole, feature = instance.parent, instance.feature
    if whole and instance.kind in DATA | {Kind.PART} and not whole.feature.is_definition:
        if whole.kind in DATA or (whole.kind is Kind.PART and whole.feature.valued):
            outer = given_to(whole)
            is_made = outer and (whole.kind is not Kind.PART or isinstance(outer.term, terms.Call))
            if (
                outer
                and is_made
                and not _overrides(instance, outer)
                and (found := field_in(outer[:2], whole, instance))
            ):
                return Given(*found, *outer[2:])
    if len(feature.givers) > 1:
        first, second = feature.givers[:2]
        message = f"{instance.label} inherits two values, from {first.span.place} and {second.span.place}"
        raise error(Code.E_AMBIGUOUS_NAME, message, (whole or instance).span, "redefine it with one value")
    giver = feature.valued
    return (
        Given(giver.value, Scope(instance, giver), giver.binding, giver)
        if giver and giver.value and giver.binding
        else None
    )


def _overrides(field: Instance, outer: Given) -> bool:
    """Whether its own value is more specific than the default, or the first value, of a structure around it."""
    own, whole = field.feature.valued, outer.scope.instance.feature
    if own is None or outer.binding is Binding.FIXED:
        return False
    general = field.world.model.features.of(outer.giver).classifiers[own.binding is not Binding.DEFAULT :]
    return any(each in whole.conforms and each not in general for each in own.lineage())


def element_of(given: Given | None, position: int) -> Given | None:
    return given and given._replace(term=terms.Element(given.term.span, given.term, position))


def field_in(written: Written, whole: Instance, field: Instance) -> Written | None:
    """What the value, given to `whole`, gives to that field of it."""
    term, scope = written
    if isinstance(term, terms.Conditional):
        branches = [field_in((each, scope), whole, field) for each in (term.when_true, term.when_false)]
        if None in branches or any(each and each[1] is not scope for each in branches):
            raise UnreadError("a conditional whose branches do not give every field", term.span)
        return terms.Conditional(term.span, term.condition, *(each[0] for each in branches if each)), scope
    if not isinstance(term, terms.Call):
        return terms.Member(term.span, term, field.label, field.feature.identity), scope
    made = declared(term.callee)
    if made and made.kind is Kind.CALC:
        raise UnreadError("a calculation whose result has fields", term.span, "give each field its value")
    if made is None and not whole.feature.missing:
        raise scope.instance.world.unknown(term.callee, scope, "a type")
    model = whole.world.model
    kind = model.features.of(made) if made else whole.feature
    twin = kind.by_declaration.get(field.feature.identity) or kind.named(field.label)
    for position, parameter in enumerate(parameters_of_constructor(term, kind)):
        if parameter is twin:
            return term.arguments[position], scope
    default = twin.valued if twin else None
    own = field.feature.valued
    is_replaced = (
        own and default in field.feature.declarations and (own is default or own.binding is not Binding.DEFAULT)
    )
    if made and twin and default and default.value and not is_replaced:
        return default.value, Scope(whole.world.place(made).of(twin), default)
    return None


def parameters_of_constructor(call: terms.Call, made: Feature) -> list[Feature]:
    """The feature that each argument goes to. A definition's own come before those it inherits (KerML 8.3.4.8.3)."""
    fields = set(fields_of(made))
    usable = [each for each in made.usages if each in fields or each.kind is Kind.PART]
    rank = {each: position for position, each in enumerate(made.classifiers)}
    public = [each for each in usable if each.modifiers.isdisjoint((Modifier.PRIVATE, Modifier.PROTECTED))]
    public.sort(key=lambda each: rank.get(each.own.owner or each.own, 0))
    found = []
    for position, (name, value) in enumerate(zip(call.names, call.arguments, strict=True)):
        if name and (named := made.named(name)):
            found.append(named)
        elif name:
            hint = did_you_mean(name, (each.label for each in usable))
            raise error(Code.E_UNKNOWN_NAME, f"{made.label} has no attribute {name}", value.span, hint)
        elif position < len(public):
            found.append(public[position])
        else:
            raise error(Code.E_TYPE, f"{made.label} has only {len(public)} attributes", value.span)
    return found
