"""What the model claims of a system: `satisfy`, verification cases, and the links that directives make."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from statecert.base.diagnostics import Code, Diagnostic
from statecert.elaborate import library
from statecert.elaborate.constraints import Constraints
from statecert.elaborate.context import Context
from statecert.elaborate.names import Names
from statecert.elaborate.nodes import Node
from statecert.elaborate.requirements import is_nested_requirement, linked_id, requirement_id
from statecert.model.chart import State, Transition
from statecert.model.system import Link
from statecert.syntax import tree
from statecert.syntax.directives import items, state_settings


def subject_of(names: Names, case: Node) -> Node | None:
    """The part or the definition that a verification case is about."""
    for subject in case.with_role("subject"):
        if (bound := names.follow(subject)) is not subject:
            return bound
        generals = [found for layer in subject.declarations for found in names.generals(layer)]
        return (
            generals[0]
            if len(generals) == 1 and not any(each.element.body for each in subject.declarations)
            else subject
        )
    return None


class Claims:
    def __init__(self, context: Context, constraints: Constraints, elements: Mapping[Node, State | Transition]) -> None:
        self._context, self._constraints, self._elements = context, constraints, elements
        self.links: dict[Link, None] = {}

    def read_links(self, holder: Node) -> None:
        annotations = self._context.annotations
        names = [linked_id(each)[0] for each in annotations.of(holder, "req")]
        for directive in annotations.within(holder, "state"):
            listed = state_settings(directive).get("satisfies")
            names += [each.text for each in items(listed)] if listed else []
        self.links |= dict.fromkeys(Link(name, self._elements.get(holder)) for name in names)

    def read_satisfactions(self, holders: list[Node], elsewhere: list[Node]) -> None:
        own = [feature for holder in holders for feature in holder.features if feature.element.kind == "satisfy"]
        written = {each.element for each in own}
        uses: dict[tree.Element, list[Node]] = defaultdict(list)
        for holder in holders:
            for layer in holder.layers:
                uses[layer.element].append(holder)
        for claim in (*own, *(each for each in elsewhere if each.element not in written)):
            if "not" in claim.modifiers:
                continue
            with self._context.problems.collecting():
                for satisfier in self._satisfiers(claim, uses, claim.element in written):
                    self._satisfy(claim, satisfier)

    def _satisfiers(self, claim: Node, uses: Mapping[tree.Element, list[Node]], is_own: bool) -> list[Node]:
        detail, scope, root = claim.element.detail, claim.own.around, self._context.structure.root
        if not isinstance(detail, tree.Satisfy) or detail.by is None:
            bound = [self._context.names.follow(each) for each in claim.with_role("subject") if each.valued]
            named = bound or ([claim.parent] if claim.parent and is_own else [])
        elif not (named := self._context.find_all(detail.by, scope)):
            raise self._context.names.unknown(detail.by, scope, "what satisfies the requirement")
        inside = [each for each in named if root in each.lineage()]
        # What is claimed of a definition, or of something in it, is claimed of each of its uses.
        general = [each.element for each in named if each not in inside and each.is_as_written]
        return inside + [use for each in general for use in uses.get(each, ())]

    def _check_is_found(self, requirement: Node) -> None:
        """One that is not declared is only an ID, as in fsmc, and brings no property."""
        for reference, layer in requirement.missing:
            if library.is_requirement(reference.span.one_line):
                continue
            name = self._context.undeclared(reference, layer.around, "a requirement")
            if hint := self._context.near_miss(name, layer.around, "requirement"):
                message = f"the requirement {name} is not declared, so this claim brings no property"
                self._context.problems.add(Diagnostic(Code.W_FREE_NAME, message, reference.span, help=hint))
        for nested in filter(is_nested_requirement, requirement.features):
            self._check_is_found(nested)

    def _satisfy(self, claim: Node, satisfier: Node) -> None:
        self._check_is_found(claim)
        instance = claim.copy()
        part = next((each for each in satisfier.lineage() if each.kind != "state" or each.is_system), satisfier)
        for subject in _outermost_subjects(instance):
            wants_part = any(layer.element.kind == "part" for layer in subject.layers)
            subject.bound = part if wants_part and satisfier.kind == "state" else satisfier
        self.links |= dict.fromkeys(Link(name, self._elements.get(satisfier)) for name in _ids_within(instance))
        self._constraints.read_requirement(instance, None, (), ())

    def read_case(self, case: Node) -> Node:
        """Returns the case with the system as its subject."""
        instance = case.copy()
        for subject in instance.with_role("subject"):
            subject.bound = self._context.structure.root
        for objective in instance.features:
            if objective.element.kind == "requirement" and not objective.element.is_definition:
                self._check_is_found(objective)
                self._constraints.read_requirement(objective, case.label, (), ())
        if instance.with_role("require") or instance.with_role("assert"):
            self._constraints.read_requirement(instance, case.label, (), ())
        return instance


def _outermost_subjects(requirement: Node) -> list[Node]:
    nested = (
        each for each in requirement.features if each.element.kind == "requirement" and not each.element.is_definition
    )
    return requirement.with_role("subject") or [
        each for inner in nested for each in _outermost_subjects(inner) if not each.valued
    ]


def _ids_within(requirement: Node) -> Iterator[str]:
    yield from filter(None, [requirement_id(requirement)])
    for feature in requirement.features:
        if is_nested_requirement(feature):
            yield from _ids_within(feature)
