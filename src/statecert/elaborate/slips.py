"""Valid declarations that are almost surely slips, and that would leave an old value in force."""

from statecert.base.diagnostics import Code, Diagnostic, did_you_mean
from statecert.elaborate.context import Context
from statecert.elaborate.nodes import VALUE_KINDS, Node, last_name
from statecert.elaborate.problems import unsupported
from statecert.syntax.behaviour import as_name, is_bare

_LIBRARY_FEATURES = {
    ("state", "entryAction"): "entry",
    ("state", "doAction"): "do",
    ("state", "exitAction"): "exit",
    ("transition", "accepter"): "accept",
    ("transition", "trigger"): "accept",
    ("transition", "guard"): "if",
    ("transition", "effect"): "do",
}


def check_body(context: Context, owner: Node) -> None:
    if owner.features:
        _check_redefinitions(context, owner)
        if owner.kind in ("state", "transition", "action"):
            _check_hidden_attributes(context, owner)


def _check_redefinitions(context: Context, owner: Node) -> None:
    """A name that is not inherited may be a feature of the library, so only one like an inherited name is refused."""
    for feature in owner.features:
        element, scope = feature.element, feature.own.outer
        if element.body and element.kind in VALUE_KINDS and not element.is_definition and not feature.is_recursive:
            _check_redefinitions(context, feature)
        is_new = element.redefines and len(feature.declarations) == 1
        if is_new and (word := _LIBRARY_FEATURES.get((owner.kind, last_name(element.redefines[0])))):
            what = f"redefining the library's {feature.label}"
            context.problems.refuse(unsupported(what, element.span, f"write it with '{word}'"))
        if not is_new or not (element.value or element.body or element.typed_by) or scope is None or owner.missing:
            continue
        reference = element.redefines[0]
        name = last_name(reference)
        if outer := context.names.find_quietly(reference, scope, skip=element):
            if owner.kind in ("state", "action") and element.value and outer.kind == "attribute":
                what = f"redefining {name}, which {owner.label} does not inherit,"
                context.problems.refuse(unsupported(what, reference.span, f"write 'assign {name} := ...' in an action"))
            continue
        kept = (each for each in owner.features if each.own.outer is not scope)
        if hint := did_you_mean(name, (each.label for each in kept if abs(len(each.label) - len(name)) <= 2)):
            message = f"{owner.label} inherits no '{name}' to redefine"
            context.problems.add(Diagnostic(Code.E_UNKNOWN_NAME, message, reference.span, help=hint))


def _check_hidden_attributes(context: Context, behaviour: Node) -> None:
    """In a state, a transition or a typed action, `n = 5;` declares a second `n` and leaves the first alone."""
    for feature in behaviour.features:
        element = feature.element
        if element.value and is_bare(element) and len(feature.declarations) == 1 and not behaviour.missing:
            outer = context.names.find_quietly(as_name(element), feature.own.scope_of_value())
            if outer and outer.kind == "attribute":
                hint = (
                    f"write 'assign {feature.label} := ...' in an action, or 'attribute' before it to declare another"
                )
                what = f"giving {feature.label} a value in the body of this {behaviour.kind}"
                context.problems.refuse(unsupported(what, element.span, hint))
