"""The directives and the metadata that speak of an instance."""

from statecert.base.diagnostics import Code, error
from statecert.frontend.instance.ledger import Use
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.values import Written, given_to
from statecert.frontend.semantic.kinds import Kind
from statecert.frontend.semantic.model import metadata_type
from statecert.frontend.semantic.terms import Listed
from statecert.syntax.directives import Directive


def directives_in(instance: Instance, *words: str) -> list[tuple[Directive, Scope]]:
    """Inherited ones first."""
    bodies = reversed(instance.feature.classifiers)
    return [(each, Scope(instance, body)) for body in bodies for each in body.directives if each.word in words]


def links_of(instance: Instance) -> list[Directive]:
    """The `@fsm:req` before it."""
    return [each for declaration in instance.feature.classifiers for each in declaration.marks if each.word == "req"]


def is_contract(claim: Instance) -> bool:
    found = [
        each for declaration in claim.feature.declarations for each in declaration.marks if each.word == "contract"
    ]
    for each in found:
        each.match("", "with nothing after it")
    return bool(found)


def delay_of(connector: Instance) -> list[tuple[Directive, Scope]]:
    """The `@fsm:delay` before it, or else the nearest that it inherits."""
    for declaration in connector.feature.classifiers:
        found = [each for each in declaration.marks if each.word == "delay"]
        if len(found) > 1:
            raise error(Code.E_DIRECTIVE, "this connection has two delays", found[1].span)
        if found:
            return [(found[0], Scope(connector, declaration))]
    return []


def metadata_of(instance: Instance, type_name: str) -> list[Instance]:
    world = instance.world
    own = (each for each in instance.feature.usages if each.kind is Kind.METADATA)
    found = [instance.of(each) for each in own if not (isinstance(each.detail, Listed) and each.detail.items)]
    for declaration in instance.feature.classifiers if world.model.about else ():
        found += [world.imported(each, instance.scope()) for each in world.model.about.get(declaration, ())]
    found = [each for each in found if metadata_type(each.feature) == type_name]
    for each in found:
        world.ledger.take(each, Use.METADATA)
    return found


def setting_of(metadata: Instance, name: str) -> Written:
    feature = metadata.named(name)
    if (given := given_to(feature) if feature else None) is None:
        raise error(Code.E_DIRECTIVE, f"this metadata needs a value for '{name}'", metadata.feature.own.extent)
    return given[:2]
