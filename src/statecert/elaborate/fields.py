"""The fields of a written value: the arguments of a constructor, or the members of what it names."""

from statecert.base.diagnostics import Code, did_you_mean, error
from statecert.elaborate.context import Context
from statecert.elaborate.datatypes import fields_of
from statecert.elaborate.nodes import Layer, Node
from statecert.elaborate.problems import unsupported
from statecert.syntax import tree

Written = tuple[tree.Expression, Layer]


def field_in(context: Context, written: Written, whole: Node, part: Node) -> Written | None:
    """What the value, given to `whole`, gives to its field `part`."""
    expression, scope = written
    if not isinstance(expression, tree.Call):
        return tree.Member(expression.span, expression, tree.Name(expression.span, (part.label,))), scope
    made = context.find(expression.callee, scope) or whole
    if made.kind == "calc":
        raise unsupported("a calculation whose result has fields", expression.span, "give each field its value")
    if made.kind in ("state", "transition"):  # it only has the name of the event that is meant
        made = whole
    check_arguments(expression, made)
    fields = sorted(fields_of(made), key=_generality)
    twin = next((each for each in fields if each.label == part.label), None)
    for position, (name, value) in enumerate(expression.arguments):
        if name.parts[-1] == part.name if name else fields[position] is twin:
            return value, scope
    default = twin.valued if twin else None
    if default and default.element.value and all(each.element is not default.element for each in part.declarations):
        return default.element.value, default.scope_of_value()
    return None


def check_arguments(constructor: tree.Call, made: Node) -> None:
    names = [each.label for each in fields_of(made)]
    for position, (name, value) in enumerate(constructor.arguments):
        if name and name.parts[-1] not in names:
            message = f"{made.label} has no attribute {name.parts[-1]}"
            raise error(Code.E_UNKNOWN_NAME, message, name.span, did_you_mean(name.parts[-1], names))
        if position >= len(names):
            raise error(Code.E_TYPE, f"{made.label} has only {len(names)} attributes", value.span)


def _generality(feature: Node) -> int:
    """A definition's own features come before those it inherits."""
    layers = feature.parent.layers if feature.parent else []
    return next((position for position, layer in enumerate(layers) if layer is feature.own.outer), 0)
