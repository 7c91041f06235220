"""The constraints that are assumed: on inputs, on payloads, and on first values that the model leaves open."""

from collections.abc import Iterator
from dataclasses import replace

from statecert.elaborate.calls import is_formal
from statecert.elaborate.constraints import Constraints, asserted_in
from statecert.elaborate.events import EventType
from statecert.elaborate.expressions import Expressions
from statecert.elaborate.nodes import Node
from statecert.elaborate.problems import unsupported
from statecert.elaborate.quantities import Typed
from statecert.model.expr import Expr, Op, const, node, variables_of
from statecert.model.system import Role


class Ranges:
    def __init__(self, expressions: Expressions, constraints: Constraints) -> None:
        self._context, self._expressions, self._data = expressions.context, expressions, expressions.data
        self._constraints = constraints

    def read_attributes(self) -> None:
        """Reading a range can bring in another attribute, which has ranges of its own."""
        done: set[Expr] = set()
        while pending := [term for term in self._data.nodes if term not in done]:
            done.update(pending)
            for term in pending:
                if self._data.attributes[term].role is Role.TEMPORARY:
                    continue
                for constraint in self._around(self._data.nodes[term]):
                    with self._context.problems.collecting():
                        self._range(constraint, term)

    @staticmethod
    def _around(feature: Node) -> Iterator[Node]:
        for owner in feature.lineage():
            if owner.kind not in ("attribute", "reference", "item", "port", "enum") or owner.is_system:
                return
            yield from filter(is_formal, asserted_in(owner))

    def _range(self, constraint: Node, term: Expr) -> None:
        attribute = self._data.attributes[term]
        if constraint.parent:
            self._constraints.read_assertions_on(constraint.parent)  # it may be declared outside the system
        is_input = attribute.role is Role.INPUT
        if attribute.initial or (is_input and constraint in self._constraints.on_values):
            return
        holds = self._expressions.calls.holds(constraint)
        roles = {self._data.attributes[each].role for each in variables_of(holds) if each in self._data.attributes}
        if term not in variables_of(holds) and roles:
            return
        if is_input and roles - {Role.INPUT}:
            raise unsupported("a range of an input that depends on a variable", constraint.element.span)
        self._data.attributes[term] = replace(attribute, ranges=(*attribute.ranges, holds))

    def read_payload(self, event: EventType) -> None:
        self._context.payload = event.value
        for way, term in event.fields.items():
            field = way[-1] if way else event.value
            declared, layer = self._context.types.scalar(field), field.valued
            if declared and declared.least is not None:
                event.ranges.append(node(Op.LE, const(declared.least), term))
            if way and layer and layer.outer and layer.element.value and layer.element.value_operator == "=":
                value = self._expressions.value(layer.element.value, layer.outer, term.sort)
                event.ranges.append(
                    node(Op.EQ, term, self._expressions.converted(value, Typed(term, None), field.span))
                )
        for owner in dict.fromkeys((event.value, *(step for way in event.fields for step in way))):
            for constraint in filter(is_formal, asserted_in(owner)):
                holds = self._expressions.calls.holds(constraint)
                if not set(variables_of(holds)) <= set(event.fields.values()):
                    raise unsupported("a range of a payload that depends on anything else", constraint.element.span)
                event.ranges.append(holds)
        self._context.payload = None
