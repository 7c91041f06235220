"""Ties each directive, and each piece of metadata, to the element that it speaks of."""

from bisect import bisect_right
from collections import defaultdict

from statecert.base.diagnostics import Code, Diagnostic, did_you_mean, error
from statecert.elaborate import declarations
from statecert.elaborate.names import Names
from statecert.elaborate.nodes import Node, last_name
from statecert.elaborate.problems import Problems
from statecert.syntax import tree
from statecert.syntax.directives import PROPERTY_WORDS, TRANSITION_MARKS, Directive, parse_directive
from statecert.syntax.tree import Element

_METADATA = {"Priority": "value", "TemporalProperty": "formula", "Deferred": "events"}  # each with its main attribute
_OF_OWNER = tree.About(())
_PASSED_OVER = frozenset({"doc", "comment"})
_TRANSITIONS = frozenset({"transition", "succession"})
_TAKES = {
    "req": frozenset({"state", "decide", "constraint", "property", "metadata", *_TRANSITIONS}),
    "final": frozenset({"state"}),
    **dict.fromkeys(("priority", *TRANSITION_MARKS), _TRANSITIONS),
}
_WITHOUT_DIRECTIVES = frozenset({"action", "attribute", "calc", "constraint", "metadata", "reference", *_TRANSITIONS})


def metadata_type(node: Node) -> str | None:
    names = [last_name(each) for layer in node.layers for each in (*layer.element.typed_by, *layer.element.specializes)]
    return next((name for name in names if name in _METADATA), None)


class Annotations:
    def __init__(self, names: Names) -> None:
        self._names = names
        self.inside: dict[Element, list[Directive]] = defaultdict(list)  # those that speak of a whole body
        self.before: dict[Element | Directive, list[Directive]] = defaultdict(list)
        self.about: dict[Element, list[Node]] = defaultdict(list)
        self.owners: dict[Directive, list[Element]] = {}  # the elements around it, or the one that it stands before

    def of(self, node: Node, word: str) -> list[Directive]:
        if not self.before:
            return []
        return [each for layer in node.layers for each in self.before.get(layer.element, ()) if each.word == word]

    def within(self, node: Node, *words: str) -> list[Directive]:
        inside = self.inside
        return [each for layer in node.layers[::-1] for each in inside.get(layer.element, ()) if each.word in words]

    def metadata(self, node: Node, type_name: str) -> list[Node]:
        if not node.features and not self.about:
            return []
        found = [each for each in node.features if each.element.kind == "metadata" and each.element.detail == _OF_OWNER]
        found += [each for layer in node.layers for each in self.about.get(layer.element, ())]
        return [each for each in found if metadata_type(each) == type_name]

    def add_metadata(self, node: Node) -> None:
        detail, scope = node.element.detail, node.own.outer
        if not isinstance(detail, tree.About) or scope is None:
            return
        if metadata_type(node):
            for target in detail.targets:
                self.about[self._names.require(target, scope, "a model element").element].append(node)
            return
        for reference, _ in node.missing:
            known = [name for name, key in _METADATA.items() if key in node.members]
            if hint := known and did_you_mean(last_name(reference), known):
                raise error(Code.E_DIRECTIVE, f"unknown metadata '{last_name(reference)}'", reference.span, hint)

    def add_directives(self, file: Element, parsed: tree.SourceTree, problems: Problems) -> None:
        placed: list[tuple[Directive, list[Element]]] = []
        for span in parsed.directives:
            if span.text.startswith("/*"):
                hint = "directives are read in // comments"
                problems.add(Diagnostic(Code.W_NO_EFFECT, "this directive is switched off", span, help=hint))
                continue
            with problems.collecting():
                placed.append((parse_directive(span), _around(file, span.start)))
        for directive, around, given in parsed.placements:
            if given is None:
                placed.append((directive, [file, *around]))
            else:
                self.before[given].append(directive)
                self.owners[directive] = [file, *around]
        declared: list[tuple[Element, Element]] = []
        properties: dict[Element, list[Directive]] = defaultdict(list)
        for directive, around in placed:
            properties[around[-1]] += [directive] if directive.word in PROPERTY_WORDS else []
        for directive, around in placed:
            self.owners[directive] = around
            if directive.word not in _TAKES:
                owner = next(each for each in reversed(around) if each.kind not in _WITHOUT_DIRECTIVES)
                self.inside[owner].append(directive)
                if directive.word in declarations.WORDS:
                    with problems.collecting():
                        declared.append((owner, declarations.declaration_of(directive)))
                continue
            stated = properties[around[-1]]
            position = bisect_right(stated, directive.span.start, key=lambda each: each.span.start)
            with problems.collecting():
                if directive.word == "final":
                    directive.match("", "with nothing after it")
                target = _target(directive, around[-1], stated[position] if position < len(stated) else None)
                self.before[target].append(directive)
                self.owners[directive] = [*around, target] if isinstance(target, Element) else around
        for owner, element in declared:  # last, as the searches above need bodies in the order of the text
            owner.body += (element,)


def _around(element: Element, offset: int) -> list[Element]:
    found = [element]
    while position := bisect_right(found[-1].body, offset, key=lambda each: each.span.start):
        if found[-1].body[position - 1].span.end <= offset:
            break
        found.append(found[-1].body[position - 1])
    return found


def _target(directive: Directive, owner: Element, next_property: Directive | None) -> Element | Directive:
    kinds = _TAKES[directive.word]
    later = owner.body[bisect_right(owner.body, directive.span.start, key=lambda each: each.span.start) :]
    if directive.word == "req":
        element = next((each for each in later if each.kind in kinds and _can_be_linked(each)), None)
        if next_property and (element is None or next_property.span.start < element.span.start):
            return next_property
    else:
        element = next((each for each in later if each.kind not in _PASSED_OVER), None)
    if element is None and (directive.word == "req" or not later) and owner.kind in kinds | {"part"}:
        element = owner
    if element is None or not (element.kind in kinds or (element is owner and directive.word == "req")):
        expected = {"req": "a state, a transition or a property", "final": "a state"}
        message = f"@fsm:{directive.word} must stand before {expected.get(directive.word, 'a transition')}"
        raise error(Code.E_DIRECTIVE, message, directive.span)
    return element


def is_property_metadata(element: Element) -> bool:
    return element.kind == "metadata" and any(last_name(each) == "TemporalProperty" for each in element.typed_by)


def _can_be_linked(element: Element) -> bool:
    if element.kind == "metadata":
        return is_property_metadata(element)
    return element.kind != "constraint" or "assert" in element.modifiers
