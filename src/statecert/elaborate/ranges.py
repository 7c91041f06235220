"""The constraints that are assumed: on inputs, and on first values that the model leaves open."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from statecert.base.diagnostics import InputError
from statecert.elaborate.calls import asserted_in, is_formal, result_of
from statecert.elaborate.constraints import Constraints
from statecert.elaborate.expressions import Expressions
from statecert.elaborate.nodes import Node
from statecert.elaborate.problems import unsupported
from statecert.elaborate.spare_ranges import bearing_on
from statecert.model.expr import Expr, variables_of
from statecert.model.system import Role
from statecert.syntax import tree


class Ranges:
    def __init__(self, expressions: Expressions, constraints: Constraints) -> None:
        self._context, self._expressions, self._data = expressions.context, expressions, expressions.data
        self._constraints = constraints
        self._done: set[Expr] = set()  # the attributes whose ranges have been read
        self._assumed: set[Node] = set()

    def read_attributes(self) -> None:
        self._read_declared()
        spare = self._spare()
        for constraint in spare:
            with self._context.problems.collecting():
                self._expressions.calls.holds(constraint)  # brings in its inputs
        self._read_declared()
        for constraint in (each for each in spare if each not in self._assumed):  # it names only other inputs
            with self._context.problems.collecting():
                holds = self._expressions.calls.holds(constraint)
                for term in [each for each in variables_of(holds) if self._is_input(each)][:1]:
                    self._assume(constraint, holds, term)

    def _is_input(self, term: Expr) -> bool:
        return term in self._data.attributes and self._data.attributes[term].role is Role.INPUT

    def _spare(self) -> list[Node]:
        """The ranges that no attribute in use has, and that matter all the same."""
        read, found = set(self._data.attributes), dict[Node, Expr]()
        inputs = {each: None for term, each in self._data.nodes.items() if self._is_input(term)}
        pending = [*self._constraints.ranges, *self._beside(inputs)]
        unreadable: list[Node] = []
        with self._data.on_trial():
            for constraint in (each for each in pending if each not in self._assumed and each not in found):
                try:
                    found[constraint] = self._expressions.calls.holds(constraint)
                except InputError:  # it is reported only if it bears on the system
                    unreadable += [constraint] if any(each in inputs for each in self._named_in(constraint)) else []
            return [*bearing_on(read, found, self._data.attributes), *unreadable]

    def _beside(self, inputs: Iterable[Node]) -> Iterator[Node]:
        """The ranges in an unbound reference or a package that the system takes an input from."""
        parts = set(self._context.structure.parts)
        for owner in dict.fromkeys(each.parent for each in inputs):
            is_outside = owner and owner.kind in ("part", "package") and owner not in parts
            for feature in owner.features if owner and is_outside else ():
                is_attribute = feature.kind == "attribute" and not feature.element.is_definition
                with suppress(InputError):
                    if is_attribute and feature.direction != "out" and self._data.is_input(feature):
                        yield from (each for each in self._around(feature) if each not in self._constraints.on_values)

    def _named_in(self, constraint: Node) -> Iterator[Node | None]:
        written, scope = result_of(constraint) or (None, constraint.own)
        return (self._context.names.find_quietly(each, scope) for each in tree.references_in(written))

    def _read_declared(self) -> None:
        """Reading a range can bring in another attribute, which has ranges of its own."""
        while pending := [term for term in self._data.nodes if term not in self._done]:
            self._done.update(pending)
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
        if term in variables_of(holds) or not any(each in self._data.attributes for each in variables_of(holds)):
            self._assume(constraint, holds, term)

    def _assume(self, constraint: Node, holds: Expr, term: Expr) -> None:
        self._assumed.add(constraint)
        attribute, named = self._data.attributes[term], variables_of(holds)
        if self._is_input(term) and not all(self._is_input(each) for each in named if each in self._data.attributes):
            raise unsupported("a range of an input that depends on a variable", constraint.element.span)
        self._data.attributes[term] = replace(attribute, ranges=(*attribute.ranges, holds))
