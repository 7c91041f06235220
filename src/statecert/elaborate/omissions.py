"""Behaviour that a system seems to have, but that is not part of what is verified."""

from statecert.base.diagnostics import Code, Diagnostic
from statecert.elaborate import declarations, library
from statecert.elaborate.annotations import is_property_metadata, metadata_type
from statecert.elaborate.bystanders import Bystanders
from statecert.elaborate.calls import is_formal
from statecert.elaborate.connectors import ends_of, is_connector
from statecert.elaborate.context import Context
from statecert.elaborate.machines import Readers
from statecert.elaborate.nodes import Node, last_name
from statecert.elaborate.problems import unsupported
from statecert.elaborate.sharing import has_default
from statecert.syntax import tree


def check_unknown_parts(context: Context) -> None:
    for part in context.structure.parts:
        for reference, layer in part.missing if part.kind == "part" else ():
            is_type = layer.element.is_definition or reference in layer.element.typed_by
            if is_type and not library.is_structural(reference.span.one_line):
                with context.problems.collecting():
                    context.names.find(reference, layer.scope_of_value())  # refuses an ambiguous name
                    name, scope = last_name(reference), layer.around
                    message = f"the type {name} is not found, so it is taken to hold no machine and no constraint"
                    hint = context.near_miss(name, scope, "part def") or "give its folder with -I"
                    context.problems.add(Diagnostic(Code.W_FREE_NAME, message, reference.span, help=hint))


def check_loose_bindings(readers: Readers) -> None:
    """With an end misspelt, an attribute would keep a value that the binding was meant to replace."""
    context, settled = readers.context, readers.expressions.data.settled
    owners = {each.parent for each in settled}
    for reference, scope, others in context.wiring.loose:
        bases = context.find_all(reference.base, scope) if isinstance(reference, tree.Member) else []
        is_data = any(each.kind == "attribute" for each in others)
        if any(each in settled for each in others) or (is_data and not owners.isdisjoint(bases)):
            context.problems.refuse(context.names.unknown(reference, scope, "an attribute"))


def check_stray_constraints(context: Context, holders: list[Node]) -> None:
    for feature in (each for holder in holders for each in holder.features):
        if feature.element.kind == "constraint" and feature.modifiers & {"require", "assume"} and is_formal(feature):
            hint = "write 'assert constraint', or move it into a requirement"
            context.problems.refuse(
                unsupported("'require' or 'assume' outside a requirement", feature.element.span, hint)
            )


def check_unresolved_parts(context: Context) -> None:
    """`ref part peer = b` with `b` misspelt would pass for a part outside the system."""
    for layer in context.wiring.instances.unresolved:
        if isinstance(value := layer.element.value, tree.Reference):
            context.problems.refuse(context.names.unknown(value, layer.scope_of_value(), f"a {layer.node.kind}"))
        elif value:
            context.problems.refuse(unsupported(f"a {layer.node.kind} with this value", value.span, "name one"))


def check_unjoined(readers: Readers) -> None:
    """An attribute would pass for a constant, though it is connected to one that changes."""
    settled = readers.expressions.data.settled
    for pair in readers.context.wiring.unjoined:
        for written, read in (pair, pair[::-1]):
            if settled.get(written) and settled.get(read) is False and read.valued:
                what = f"a connection from {written.path} to {read.path} that passes no value"
                hint = "write a flow or a binding, or make one 'out' and the other 'in' in matching ports"
                readers.context.problems.refuse(unsupported(what, read.span, hint))


def check_unread_properties(context: Context, unread: set[tree.Element]) -> None:
    """In the declarations of a system that yield no state and no part, such as a state with no behaviour."""
    annotations = context.annotations
    for owner in unread:
        spans = [each.span for each in annotations.inside.get(owner, ()) if each.word not in declarations.WORDS]
        spans += [each.span for each in annotations.about.get(owner, ()) if metadata_type(each) == "TemporalProperty"]
        spans += [each.span for each in owner.body if each.kind == "property" or is_property_metadata(each)]
        for span in spans:
            message = "this is in a state with no behaviour or a part with no instance, so it would be dropped"
            context.problems.add(Diagnostic(Code.E_DIRECTIVE, message, span, help="move it into a machine or its part"))


def check_case(readers: Readers, case: Node) -> None:
    """A case that sets up its subject would be verified of the subject as it is without that."""
    context = readers.context
    Bystanders(readers).check_own([case])
    for connector in filter(is_connector, case.features):
        ends = (each for end in ends_of(connector) for each in context.find_all(*end))
        for end in (each for each in ends if context.structure.root in each.lineage() and has_default(each)):
            hint = f"redefine it in the subject: subject s : S {{ :>> {end.label} = ...; }}"
            raise unsupported(f"binding {end.label} in a case", connector.element.span, hint)
