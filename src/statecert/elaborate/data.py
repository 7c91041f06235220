"""What each attribute is in the system: a variable, an input, a payload field, or a name for an expression."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol

from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.base.source import Span
from statecert.elaborate.context import Context
from statecert.elaborate.datatypes import DataType, fields_of, is_enumerated, is_single
from statecert.elaborate.events import Events
from statecert.elaborate.fields import Written, field_in
from statecert.elaborate.nodes import VALUE_KINDS, Layer, Node
from statecert.elaborate.parts import check_variants_agree, is_reference_to_a_part
from statecert.elaborate.ports import direction_of
from statecert.elaborate.problems import unsupported
from statecert.elaborate.quantities import Dimensions, Typed
from statecert.elaborate.units import NONE, PERCENT, dimension_text
from statecert.model.chart import Assign, Havoc, Statement
from statecert.model.expr import INT, REAL, Expr, Op, Sort, const, node, var, variables_of
from statecert.model.system import Attribute, Role
from statecert.syntax import tree

ACTION_KINDS = frozenset({"action", "assign", "send", "if", "while", "for", "accept", "terminate"})


class Reader(Protocol):
    def value(self, expression: tree.Expression, scope: Layer, wanted: Sort | None = None) -> Typed: ...

    def converted(self, value: Typed, target: Typed, span: Span) -> Expr: ...


@dataclass(eq=False, repr=False)
class Frame:
    """An action being read, and the statements that give its own features their first values."""

    action: Node
    prologue: list[Statement] = field(default_factory=list)
    values: dict[Node, Typed] = field(default_factory=dict)


class Data:
    def __init__(self, context: Context, events: Events, reader: Reader) -> None:
        self._context, self._events, self._reader = context, events, reader
        self.dimensions = Dimensions()
        self.attributes: dict[Expr, Attribute] = {}
        self.nodes: dict[Expr, Node] = {}
        self.arguments: dict[Node, Typed] = {}  # of calculations being called, and loop variables
        self.frames: list[Frame] = []
        self.assigned: set[str] = set()
        self.targets: list[Node] = []  # of each assignment, in the order of reading
        self.settled: dict[Node, bool] = {}  # what is no input, and whether it is a variable
        self.least: dict[Expr, int] = {}  # what types such as Natural say of the variables
        self.outlasting: set[str] = set()  # the features of actions that are read after those have run
        self.held: set[str] = set()  # those of them that need a variable though nothing assigns them
        self.taken_as_assigned: dict[str, bool] = {}
        self.kept_payloads: dict[Node, list[Assign]] = {}  # copies of the fields that are read after their step
        self.guessed: dict[Expr, Span] = {}  # what has no type and can take any value, and was taken as an Integer
        self._known: dict[Node, Typed] = {}
        self._reading: list[Node] = []

    def begin(self, action: Node) -> Frame:
        """Its features that are read afterwards get their values now, whether or not it reads them itself."""
        self.frames.append(frame := Frame(action))
        outlasting = self._context.foresight.outlasting
        for feature in action.features if outlasting else ():
            if feature.path in outlasting:
                self.assigned.add(feature.path)
                frame.values[feature] = self._local(feature, self._type_of(feature, feature.span), frame, None)
        return frame

    def holder(self, feature: Node) -> Node:
        """The feature that holds the value, once bindings, flows and bound parameters are followed."""
        seen = {feature}
        while True:
            following = self._context.wiring.sharing.source_of(feature)
            following = self._bound_feature(following) or following
            if following in seen:
                return feature
            seen.add(feature := following)

    def _bound_feature(self, feature: Node) -> Node | None:
        layer = feature.valued
        found = self._value_shared(feature, layer) if layer else self._referred(feature)
        is_data = found and found.kind in ("attribute", "reference", "port") and not self._context.types.literal(found)
        return found if is_data and found is not feature else None

    def _value_shared(self, feature: Node, layer: Layer) -> Node | None:
        if layer.outer is None or layer.element.value is None or layer.element.value_operator == ":=":
            return None
        is_copied = feature.direction == "in" and self._owning_action(feature)
        if is_copied or not (feature.direction or "ref" in feature.modifiers) or not self._is_bound(feature, layer):
            return None
        found = self._context.names.find(layer.element.value, layer.outer, skip=layer.element)
        return found or self._context.find(layer.element.value, layer.outer)

    def _referred(self, feature: Node) -> Node | None:
        """`attribute y ::> x` is `x`. So is `:>> x` in a state or an action that inherits none."""
        for layer in feature.declarations:
            if layer.element.references:
                return self._context.require(layer.element.references, layer.scope_of_value(), "an attribute")
        layer, owner = feature.declarations[-1], feature.parent
        if layer.element.redefines and owner and owner.kind in ("state", "action") and not owner.missing:
            return self._context.find(layer.element.redefines[0], layer.scope_of_value())
        return None

    def _is_bound(self, feature: Node, layer: Layer) -> bool:
        """Whether the value holds. For what comes from outside it is only a default, and the environment may differ."""
        operator = layer.element.value_operator
        if direction_of(feature) == "in" and feature.parent and feature.parent.kind in ("state", "part", "port"):
            if layer.outer is None or layer.outer.element.is_definition:
                return operator == "=" and layer is not feature.declarations[-1]
            return operator == "=" or len(feature.declarations) > 1
        for whole in feature.lineage():
            if whole.is_system or whole.kind not in ("attribute", "reference", "item", "port", "part"):
                break
            is_open = whole is not feature and not whole.valued and not self._owning_action(whole)
            if is_open and is_reference_to_a_part(whole):
                return operator != ":=" and feature.name not in self._context.names.ever_assigned
            if is_open and operator != "=" and direction_of(whole) == "in":
                return False
        return True

    def is_input(self, feature: Node) -> bool:
        """Once every assignment has been read."""
        is_own = self.holder(feature) is feature and feature.path not in self.assigned
        return is_own and self._written_value(feature) is None

    def _written_value(self, feature: Node) -> Written | None:
        return self._giver(feature)[0]

    def _giver(self, feature: Node) -> tuple[Written | None, Layer | None]:
        """Its value, and the declaration that gives it: its own, or that of a structure around it."""
        whole = feature.parent
        if whole and whole.kind in VALUE_KINDS and feature in fields_of(whole):
            outer, layer = self._giver(whole)
            if outer and (found := field_in(self._context, outer, whole, feature)):
                return found, layer
        layer = feature.valued
        if layer is None or layer.outer is None or layer.element.value is None:
            return None, layer
        is_result = feature.direction == "out" and layer.element.value_operator != "=" and self._owning_action(feature)
        holds = (not is_result and self._is_bound(feature, layer)) or self._is_assigned(feature)
        return (layer.element.value, layer.scope_of_value()) if holds else None, layer

    @staticmethod
    def _owning_action(feature: Node) -> Node | None:
        owner = next((each for each in feature.lineage() if each.kind not in VALUE_KINDS), None)
        return owner if owner and owner is not feature and owner.kind in ACTION_KINDS else None

    def read(self, feature: Node, span: Span, wanted: Sort | None) -> Typed:
        feature = self.holder(feature)
        if found := self.arguments.get(feature) or self._known.get(feature):
            return found
        if feature in self._reading:
            raise error(Code.E_TYPE, f"the value of {feature.label} depends on itself", feature.span)
        self._context.spend(span)
        self._reading.append(feature)
        try:
            declared = self._type_of(feature, span)
            found = self._meaning(feature, declared, span, wanted)
            if declared.least is not None and found.expr.op is Op.VAR and self._is_held_by(found.expr, feature):
                self.least[found.expr] = declared.least
            return found
        finally:
            self._reading.pop()

    def _is_held_by(self, term: Expr, feature: Node) -> bool:
        """Whether it is a payload field, or the feature's own variable or input."""
        attribute = self.attributes.get(term)
        return attribute is None or (self.nodes.get(term) is feature and attribute.role is not Role.TEMPORARY)

    def target(self, feature: Node, span: Span, wanted: Sort | None) -> Typed:
        feature = self.holder(feature)
        if self._events.field_for(feature, self._context.payload) or feature in self.arguments:
            raise unsupported(f"assigning to {feature.label}", span, "copy it to an attribute first")
        self.assigned.add(feature.path)
        self.targets.append(feature)
        found = self.read(feature, span, wanted)
        role = self.attributes[found.expr].role if found.expr in self.attributes else None
        # Until the system is read again with this assignment known, any variable will do.
        is_ready = self.nodes.get(found.expr) is feature and role is not Role.INPUT
        return found if is_ready else found._replace(expr=var(feature.path, found.expr.sort))

    def _type_of(self, feature: Node, span: Span) -> DataType:
        declared = self._context.types.scalar(feature)
        if declared is None or feature.element.is_definition:
            what = f"{feature.kind} definition" if feature.element.is_definition else feature.kind
            if what in ("part", "item", "attribute", "reference"):
                raise unsupported(f"using all of {feature.label} as one value", span, "name one of its attributes")
            raise error(Code.E_TYPE, f"expected a value, but {feature.label} is a {what}", span)
        if (owner := feature.parent) and is_enumerated(owner) and not self._context.types.literal(owner):
            raise unsupported("an attribute of an enumerated value", span, "compare the value with its literals")
        if not is_single(feature):
            raise unsupported(f"an attribute with several values ({feature.label})", span)
        return declared

    def _meaning(self, feature: Node, declared: DataType, span: Span, wanted: Sort | None) -> Typed:
        if found := self._events.field_for(feature, self._context.payload):
            payload, term = found
            value = Typed(term, declared.dimension, declared.unit)
            return value if payload is self._context.payload else self._keep(feature, payload, value, declared)
        frame = next((each for each in reversed(self.frames) if each.action is self._owning_action(feature)), None)
        if frame:
            if feature not in frame.values:
                frame.values[feature] = self._local(feature, declared, frame, wanted)
            return frame.values[feature]
        check_variants_agree(feature)
        written, giver = self._giver(feature)
        first = self._reader.value(*written, declared.sort or wanted) if written else None
        if action := self._owning_action(feature):
            self.outlasting.add(feature.path)
            is_copy = first is not None and first.expr.op is not Op.CONST and feature.direction != "out"
            is_drawn_again = first is None and any(each.kind in ("while", "for") for each in action.lineage())
            if feature.parent is action and (is_copy or is_drawn_again):
                self.held.add(feature.path)
        is_initial = giver is not None and giver.element.value_operator == ":="
        if self._is_assigned(feature) or (first and is_initial and first.expr.op is not Op.CONST):
            self.settled[feature] = feature.path in (self._context.foresight.assigned or self.assigned)
            return self._declare(feature, Role.VARIABLE, declared, first, wanted)
        if first is None:
            self._check_is_in_reach(feature, span)
            return self._declare(feature, Role.INPUT, declared, None, wanted)
        self.settled[feature] = False
        named = self._typed(feature, declared, first, wanted)
        named = named._replace(expr=self._reader.converted(first, named, feature.span))
        if named.expr.op is Op.CONST:
            self._known[feature] = named
        return named

    def _is_assigned(self, feature: Node) -> bool:
        """The first reading goes by the name, which is nearly always right."""
        known, path = self._context.foresight.assigned, feature.path
        is_foreseen = feature.name in self._context.names.ever_assigned if known is None else path in known
        return self.taken_as_assigned.setdefault(path, is_foreseen or path in self.assigned)

    def _check_is_in_reach(self, feature: Node, span: Span) -> None:
        around = set(self._context.structure.root.lineage())
        owner = next((each for each in feature.lineage() if each.element.is_definition and each not in around), None)
        if owner:
            message = f"{feature.label} belongs to the definition {owner.label}, and has no value here"
            raise error(Code.E_TYPE, message, span, f"name it through a usage of {owner.label}")

    def _typed(self, feature: Node, declared: DataType, first: Typed | None, wanted: Sort | None) -> Typed:
        sort = declared.sort or (first.expr.sort if first else wanted) or REAL
        dimension = declared.dimension
        if declared.unit:
            dimension = NONE
        elif first and not dimension and sort.is_numeric:
            dimension = self.dimensions.of(first) if self.dimensions.of(first) or sort is REAL else NONE
        if dimension:
            sort = REAL
        return Typed(var(feature.path, sort), dimension if sort is REAL else NONE, declared.unit)

    def _declare(
        self, feature: Node, role: Role, declared: DataType, first: Typed | None, wanted: Sort | None
    ) -> Typed:
        value = self._typed(feature, declared, first, wanted)
        initial = self._reader.converted(first, value, feature.span) if first else None
        is_open = initial is None and declared.least is not None and value.expr.sort is INT
        ranges = (node(Op.LE, const(declared.least or 0), value.expr),) if is_open else ()
        unit = dimension_text(value.dimension) if value.dimension and value.dimension != PERCENT else None
        if declared.sort is None and first is None and feature.path not in self._context.foresight.outlasting:
            self.note_guess(value.expr, feature.span)
        self.attributes[value.expr] = Attribute(value.expr, feature.span, role, initial, ranges, unit)
        self.nodes[value.expr], self._known[feature] = feature, value
        return value

    def _local(self, feature: Node, declared: DataType, frame: Frame, wanted: Sort | None) -> Typed:
        written = self._written_value(feature)
        first = self._reader.value(*written, declared.sort or wanted) if written else None
        value = self._typed(feature, declared, first, wanted)
        initial = self._reader.converted(first, value, feature.span) if first else None
        if initial and initial.op is Op.CONST and not self._is_assigned(feature):
            return value._replace(expr=initial)
        if feature.path in self._context.foresight.outlasting:
            value = self._known.get(feature) or self._declare(feature, Role.VARIABLE, declared, None, value.expr.sort)
        else:
            self.attributes[value.expr] = Attribute(value.expr, feature.span, Role.TEMPORARY)
            self.nodes[value.expr] = feature
        span = feature.element.span
        frame.prologue.append(Assign(span, value.expr, initial) if initial else Havoc(span, value.expr, declared.least))
        return value

    def _keep(self, feature: Node, payload: Node, field_value: Typed, declared: DataType) -> Typed:
        term = field_value.expr
        kept = field_value._replace(expr=var(feature.path, term.sort))
        if kept.expr not in self.attributes:
            self.attributes[kept.expr] = Attribute(kept.expr, feature.span, Role.VARIABLE)
            self.kept_payloads.setdefault(payload, []).append(Assign(payload.span, kept.expr, term))
        return kept

    @contextmanager
    def on_trial(self) -> Iterator[None]:
        """What is first read in its `with` block does not become part of the system."""
        tables: list[dict[Any, Any]] = [
            self.attributes,
            self.nodes,
            self.settled,
            self.least,
            self.guessed,
            self._known,
        ]
        sizes, asked = list(map(len, tables)), set(self.taken_as_assigned)
        yield
        for table, size in zip(tables, sizes, strict=True):
            while len(table) > size:
                table.popitem()
        # A wrong guess that something is assigned stays, so that the system is read again.
        self.taken_as_assigned = {
            path: is_so for path, is_so in self.taken_as_assigned.items() if is_so or path in asked
        }

    def note_guess(self, term: Expr, span: Span) -> None:
        if term.sort is INT:
            self.guessed[term] = span

    def check_guesses(self) -> None:
        """The values between the integers would be left out."""
        for expr, use in self.dimensions.with_reals.items() if self.guessed else ():
            for term in variables_of(expr):
                if place := self.guessed.pop(term, None):
                    message = f"{term.name} has no type, and is used as an Integer and, in line {use.line}, as a Real"
                    self._context.problems.refuse(error(Code.E_TYPE, message, place, "declare its type"))
        for term, place in self.guessed.items():
            if term in self.attributes and self.attributes[term].role is Role.INPUT:
                message = f"{term.name} has no type, so it is taken as an Integer"
                self._context.problems.add(Diagnostic(Code.W_FREE_NAME, message, place, help="declare its type"))

    def input(self, name: str, sort: Sort, span: Span, least: int | None = None) -> Expr:
        term = var(name, sort)
        ranges = () if least is None else (node(Op.LE, const(least), term),)
        self.attributes.setdefault(term, Attribute(term, span, Role.INPUT, ranges=ranges))
        return term

    def temporary(self, purpose: str, sort: Sort, span: Span) -> Expr:
        term = var(f"{purpose}@{span.line}#{len(self.attributes)}", sort)
        self.attributes[term] = Attribute(term, span, Role.TEMPORARY)
        return term
