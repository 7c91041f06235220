"""Ties each directive to the element that it speaks of, and writes into the tree those that SysML could say."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Mapping

from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.base.records import entity
from statecert.base.source import Span
from statecert.frontend.dialect import declarations, marks
from statecert.frontend.problems import Problems
from statecert.syntax import tree
from statecert.syntax.directives import PROPERTY_WORDS, TRANSITION_MARKS, Directive, parse_directive
from statecert.syntax.tree import Element

_PASSED_OVER = frozenset({"doc", "comment"})
_TRANSITIONS = frozenset({"transition", "succession"})
_TAKES = {
    "req": frozenset({"state", "decide", "constraint", "property", "metadata", "occurrence", *_TRANSITIONS}),
    "final": frozenset({"state"}),
    "contract": frozenset({"satisfy"}),
    "delay": frozenset({"connection", "interface", "flow", "message"}),
    **dict.fromkeys(("priority", *TRANSITION_MARKS), _TRANSITIONS),
}
_NO_INTERACTIONS = frozenset({"event", "snapshot", "timeslice", "individual", "ref"})
_STEPS = frozenset({"action", "accept", "send", "assign"})
_EXPECTED = {"req": "a state, a transition or a property", "final": "a state", "delay": "a connection"}
_EXPECTED |= {"contract": "a satisfy"}
_WITHOUT_DIRECTIVES = frozenset({"action", "attribute", "calc", "constraint", "metadata", "reference", *_TRANSITIONS})


@entity
class Document:
    """One file as a package with no name."""

    root: Element
    inside: Mapping[Element, list[Directive]]  # the directives that speak of a whole body
    before: Mapping[Element | Directive, list[Directive]]
    homes: Mapping[Directive, Element]  # of every directive, the element that it is in or stands before


def document_of(parsed: tree.SourceTree, outside: Collection[str], problems: Problems) -> Document:
    """`outside` has the outermost names of the files that are no diagrams."""
    root = Element("package", Span(parsed.source, 0, len(parsed.source.text)), body=parsed.elements)
    placing = _Placing(problems)
    placed: list[tuple[Directive, list[Element]]] = []
    for span in parsed.directives:
        if span.text.startswith("/*"):
            hint = "directives are read in // comments"
            problems.add(Diagnostic(Code.W_NO_EFFECT, "this directive is switched off", span, help=hint))
            continue
        with problems.collecting():
            placed.append((parse_directive(span), _around(root, span.start)))
    for directive, around, given in parsed.placements:
        if given is None:
            placed.append((directive, [root, *around]))
        else:
            placing.attach(directive, given, around[-1] if around else root)
    placing.place(placed)
    if parsed.is_drawn:
        from statecert.frontend.dialect.undeclared import declare_inputs

        problems.add(*(each for chart in parsed.elements for each in declare_inputs(chart, outside)))
    return Document(root, dict(placing.inside), dict(placing.before), placing.homes)


class _Placing:
    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        self.inside: dict[Element, list[Directive]] = defaultdict(list)
        self.before: dict[Element | Directive, list[Directive]] = defaultdict(list)
        self.homes: dict[Directive, Element] = {}

    def attach(self, directive: Directive, target: Element | Directive, owner: Element) -> None:
        self.homes[directive] = target if isinstance(target, Element) else owner
        if directive.word in marks.WORDS and isinstance(target, Element):
            with self._problems.collecting():
                marks.mark(target, directive)
        else:
            self.before[target].append(directive)

    def place(self, placed: list[tuple[Directive, list[Element]]]) -> None:
        added: list[tuple[Element, Element]] = []
        properties: dict[Element, list[Directive]] = defaultdict(list)
        for directive, around in placed:
            properties[around[-1]] += [directive] if directive.word in PROPERTY_WORDS else []
        for directive, around in placed:
            with self._problems.collecting():
                if directive.word in _TAKES:
                    self.attach(directive, _target(directive, around[-1], properties[around[-1]]), around[-1])
                    continue
                owner = next(each for each in reversed(around) if each.kind not in _WITHOUT_DIRECTIVES)
                self.homes[directive] = owner
                if directive.word in declarations.WORDS:
                    added.append((owner, declarations.declaration_of(directive)))
                elif directive.word == "defer":
                    added.append((owner, marks.deferral(directive)))
                else:
                    self.inside[owner].append(directive)
        for owner, element in added:  # last, as the searches above need bodies in the order of the text
            owner.body += (element,)


def _around(element: Element, offset: int) -> list[Element]:
    found = [element]
    while position := bisect_right(found[-1].body, offset, key=lambda each: each.span.start):
        if found[-1].body[position - 1].span.end <= offset:
            break
        found.append(found[-1].body[position - 1])
    return found


def _target(directive: Directive, owner: Element, properties: list[Directive]) -> Element | Directive:
    kinds, start = _TAKES[directive.word], directive.span.start
    positions = range(bisect_right(owner.body, start, key=lambda each: each.span.start), len(owner.body))
    later = (owner.body[each] for each in positions)
    if directive.word == "req":
        kinds |= _STEPS if owner.kind in _STEPS else frozenset()
        element = next((each for each in later if each.kind in kinds and _can_be_linked(each)), None)
        for stated in properties[(position := bisect_right(properties, start, key=_start)) : position + 1]:
            if element is None or stated.span.start < element.span.start:
                return stated
    else:
        element = next((each for each in later if each.kind not in _PASSED_OVER), None)
    if element is None and (directive.word == "req" or not positions) and owner.kind in kinds | {"part"}:
        element = owner
    if element is None or not (element.kind in kinds or (element is owner and directive.word == "req")):
        message = f"@fsm:{directive.word} must stand before {_EXPECTED.get(directive.word, 'a transition')}"
        raise error(Code.E_DIRECTIVE, message, directive.span)
    return element


def _start(directive: Directive) -> int:
    return directive.span.start


def _can_be_linked(element: Element) -> bool:
    if element.kind == "occurrence":  # it may be a scenario
        has_messages = any(each.kind == "message" for each in tree.elements_in(element))
        return has_messages or (bool(element.typed_by) and element.modifiers.isdisjoint(_NO_INTERACTIONS))
    if element.kind == "metadata":
        return any(tree.last_name(each) == "TemporalProperty" for each in element.typed_by)
    return element.kind != "constraint" or "assert" in element.modifiers
