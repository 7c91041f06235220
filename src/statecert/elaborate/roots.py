"""Which elements of the input are systems, and whether every property belongs to one."""

import re
from collections.abc import Collection, Iterator

from statecert.base.diagnostics import Code, Diagnostic, InputError, did_you_mean, error
from statecert.base.source import Source
from statecert.elaborate import library
from statecert.elaborate.annotations import Annotations, metadata_type
from statecert.elaborate.claims import subject_of
from statecert.elaborate.names import Names
from statecert.elaborate.nodes import Node, last_name, path_parts
from statecert.elaborate.parts import NOT_COMPOSITE, Parts, is_state
from statecert.elaborate.problems import Problems, unsupported
from statecert.syntax import tree
from statecert.syntax.tree import Element

_ABOUT_BEHAVIOUR = re.compile(r"\b(eventually|mustAlways|isStateActive)\s*\(")
_NEVER_SYSTEMS = frozenset({"attribute", "enum", "metadata", "transition", "succession"})
_STATING = frozenset({"require", "verify", "assert"})


def _unstated_claims(element: Element, is_in_action: bool = False) -> Iterator[tree.Expression]:
    """The expressions about behaviour in a case that no requirement in it takes up."""
    if element.result and _ABOUT_BEHAVIOUR.search(element.result.span.text):
        yield element.result
    for each in element.body:
        is_named_condition = each.name and each.kind in ("constraint", "calc")
        if "return" in each.modifiers and each.value and _ABOUT_BEHAVIOUR.search(each.value.span.text):
            yield each.value
        elif is_in_action or not (each.modifiers & (_STATING | {"assume"}) or each.is_definition or is_named_condition):
            yield from _unstated_claims(each, is_in_action or each.kind == "action")


def _candidates(parts: Parts, scope: Node, is_inside: bool = False) -> Iterator[Node]:
    """Each element, as written, that would be a system if nothing used it."""
    for element in scope.element.body:
        node = scope.feature_of.get(element)
        if node is None or element.kind in _NEVER_SYSTEMS:
            continue
        try:
            found = _is_candidate(parts, node, is_inside)
        except InputError:  # it is reported if a system comes to depend on it
            found = element.kind == "state" and not is_inside
        if found:
            yield node
        if element.body:
            yield from _candidates(parts, node, is_inside=found or (is_inside and not element.is_definition))


def _is_candidate(parts: Parts, node: Node, is_inside: bool) -> bool:
    element = node.element
    if element.kind == "package" or (not element.is_definition and node.modifiers & NOT_COMPOSITE - {"variant"}):
        return False
    if element.kind == "state":
        return (element.is_definition or not is_inside) and any(map(is_state, node.features))
    return element.kind not in ("satisfy", "verification") and parts.holds_machines(node)


class Roots:
    def __init__(
        self, names: Names, parts: Parts, files: Collection[Node], written: list[Node], problems: Problems
    ) -> None:
        self._names, self._parts, self._problems = names, parts, problems
        self._written = written
        self._candidates = [node for file in files for node in _candidates(parts, file)]
        self.cases: dict[Node, list[Node]] = {}  # each system, with the verification cases about it
        self._add_unused()
        for case in self._written:
            if case.element.kind == "verification":
                with problems.collecting():
                    self._add_case(case)
        self.covered: set[Element] = set()  # the declarations that the systems are made of
        for root in self.cases:
            with problems.collecting():
                self.covered |= parts.covered(root)

    def _add_unused(self) -> None:
        covers: dict[Node, set[Element]] = {}
        for node in self._candidates:
            covers[node] = {node.element}
            with self._problems.collecting():
                covers[node] = self._parts.covered(node)
        used = {each for node, covered in covers.items() for each in covered if each is not node.element}
        reached = {each for node, covered in covers.items() if node.element not in used for each in covered}
        for node, covered in covers.items():
            if node.element not in used or node.element not in reached:  # else a cycle of uses would go unreported
                self.cases[node] = []
                reached |= covered

    def _add_case(self, case: Node) -> None:
        self._check_spelling(case)
        for call in _unstated_claims(case.element):
            hint = "write 'objective { require constraint { ... } }'"
            raise unsupported("a claim about behaviour outside the objective", call.span, hint)
        if not any(each.modifiers & _STATING for layer in case.layers for each in tree.elements_in(layer.element)):
            return
        subject = subject_of(self._names, case)
        for reference, layer in subject.missing if subject else ():
            if not library.is_structural(reference.span.one_line):
                raise self._names.unknown(reference, layer.around, "the subject of the case")
        if subject and (subject.kind == "state" or self._parts.holds_machines(subject)):
            self.cases.setdefault(subject, []).append(case)
        elif _ABOUT_BEHAVIOUR.search(case.element.span.text) and "abstract" not in case.modifiers:
            hint = "give it one, as in 'subject s : System;'"
            raise unsupported("a case about behaviour whose subject holds no machine", case.span, hint)

    def _check_spelling(self, case: Node) -> None:
        """With its definition misspelt, a case would state nothing."""
        cases = [each.label for each in self._written if each.element.kind == "verification"] if case.missing else []
        for reference, _ in case.missing:
            name = last_name(reference)
            hint = did_you_mean(name, (each for each in cases if each != case.label and abs(len(each) - len(name)) < 3))
            if hint and name != "VerificationCase":
                raise error(Code.E_UNKNOWN_NAME, f"unknown name '{name}': expected a case", reference.span, hint)

    def check_placement(self, annotations: Annotations, inputs: Collection[Source]) -> None:
        """A property that belongs to no system would be dropped, and that would look like a pass."""
        if any(each.code is not Code.E_DIRECTIVE for each in self._problems.errors):
            return
        covered = self.covered
        hint = "move it into the body of a state machine or its part"
        owned = {each: owner for owner, directives in annotations.inside.items() for each in directives}
        for directive, around in annotations.owners.items():
            is_placed = owned[directive] in covered if directive in owned else not covered.isdisjoint(around)
            needs_no_system = directive.word == "signal" or (directive.word == "req" and around[-1].kind == "metadata")
            if directive.span.source in inputs and not is_placed and not needs_no_system:
                message = f"@fsm:{directive.word} is outside every system"
                self._problems.add(Diagnostic(Code.E_DIRECTIVE, message, directive.span, help=hint))
        about = {node: element for element, nodes in annotations.about.items() for node in nodes}
        for node in self._written:
            is_metadata = isinstance(node.element.detail, tree.About) and metadata_type(node) == "TemporalProperty"
            owner = about.get(node) or (node.parent.element if node.parent else None)
            if (is_metadata or node.element.kind == "property") and owner not in covered:
                message = "this property is outside every system"
                self._problems.add(Diagnostic(Code.E_DIRECTIVE, message, node.span, help=hint))

    def picked(self, top: str) -> Node:
        parts = path_parts(top)
        for group in (self.cases, self._candidates):
            found = [node for node in group if node.names[-len(parts) :] == parts or node.name == top]
            if len(found) > 1:
                raise error(Code.E_AMBIGUOUS_NAME, f"--top {top} could be {found[0].path} or {found[1].path}")
            if found:
                return found[0]
        known = [each.label for each in self.cases]
        hint = did_you_mean(top, known) or f"the systems are {', '.join(known)}"
        raise error(Code.E_UNKNOWN_NAME, f"there is no system named {top}", help=hint)
