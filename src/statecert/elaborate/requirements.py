"""The requirements of a project: those declared in SysML, and those that directives name."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from statecert.base.diagnostics import Code, Diagnostic
from statecert.base.source import Span
from statecert.elaborate.names import Names
from statecert.elaborate.nodes import Node, last_name, name_of
from statecert.elaborate.problems import Problems
from statecert.model.system import Requirement
from statecert.syntax import tree
from statecert.syntax.directives import Directive, unquoted

_LINK = r"""("[^"]+"|'[^']+'|[^\s:"']+(?:::[^\s:"']+)*)\s*(?::\s*(.*))?"""

# What a level may be called, in lower case and without gaps, and the word that is shown before its value.
LEVEL_NAMES = {
    "dal": "DAL",
    "idal": "DAL",
    "dallevel": "DAL",
    "designassurancelevel": "DAL",
    "softwarelevel": "DAL",
    "developmentassurancelevel": "DAL",
    "asil": "ASIL",
    "asillevel": "ASIL",
    "sil": "SIL",
    "safetyclass": "Class",
    "softwaresafetyclass": "Class",
    "safetyclassification": "Class",
    "safetylevel": "",
    "integritylevel": "",
    "criticality": "",
}


def _folded(name: str | None) -> str:
    return re.sub(r"[\W_]+", "", (name or "").casefold())


def level_text(name: str, value: str) -> str | None:
    """`B` under the name `dal`, and `DAL_B` under any name, are both `DAL B`."""
    value = " ".join(value.split())
    if found := re.fullmatch(r"(?i)(dal|asil|sil|class)[ _-]?([a-e1-4](?:\([a-d]\))?)", value):
        return f"{found[1].upper().replace('CLASS', 'Class')} {found[2].upper()}"
    word = LEVEL_NAMES.get(_folded(name), "Class" if _folded(name) == "class" else "")
    return f"{word} {value.upper()}" if word and re.fullmatch(r"(?i)[a-e1-4](\([a-d]\))?", value) else value or None


def _settings(element: tree.Element, owner: str = "") -> Iterator[tuple[str, str]]:
    """The names and plain values of its attributes, its tags and its metadata."""
    for tag in map(last_name, (*element.tags, *(element.typed_by if element.kind == "metadata" else ()))):
        if found := re.fullmatch(r"(?i)(dal|asil|sil)[ _-]?([a-e1-4])", tag):
            yield found[1], found[2]
        elif _folded(tag) == "derived":
            yield "derived", "True"
        elif element.kind == "metadata" and _folded(tag) in LEVEL_NAMES:
            owner = tag  # as in `@ASIL { level = D; }`
    for each in element.body:
        if each.kind == "metadata" and each.detail == tree.About(()):
            yield from _settings(each)
        elif isinstance(each.value, tree.Literal | tree.Name | tree.Member):
            value = str(each.value.value) if isinstance(each.value, tree.Literal) else last_name(each.value)
            name = name_of(each) or ""
            yield owner if owner and _folded(name) in ("level", "value") else name, value


def _marked(requirement: Requirement, elements: Iterable[tree.Element]) -> Requirement:
    settings = [setting for each in elements for setting in _settings(each)]
    levels = (
        level_text(name, value)
        for name, value in settings
        if _folded(name) in LEVEL_NAMES or (_folded(name) in ("level", "class") and not value[:1].isdigit())
    )
    is_derived = any(_folded(name) in ("derived", "isderived") and value == "True" for name, value in settings)
    level = requirement.level or next(levels, None)
    return replace(requirement, level=level, is_derived=requirement.is_derived or is_derived)


def linked_id(directive: Directive) -> tuple[str, str]:
    """The ID and the text of an `@fsm:req`."""
    name, text = directive.match(_LINK, "ID, or @fsm:req ID: text")
    return name.text.strip("\"'") if name else "", unquoted(text).text if text else ""


def requirement_id(node: Node) -> str | None:
    """None for one that is written in place, with no name and no definition."""
    layers = [layer for layer in node.layers if layer.element.kind in ("requirement", "satisfy")]
    named = [layer.element for layer in layers if "objective" not in layer.element.modifiers]
    short = next((each.short_name for each in named if each.short_name), None)
    missing = (last_name(reference) for reference, _ in node.missing)
    return short or next((each.name for each in named if each.name), None) or next(missing, None)


def _has_own_id(node: Node) -> bool:
    own = node.element.short_name or node.element.name
    return own is not None and own == requirement_id(node)


def is_nested_requirement(feature: Node) -> bool:
    is_usage = not feature.element.is_definition and not feature.is_recursive
    return is_usage and any(layer.element.kind == "requirement" for layer in feature.layers)


def _text_of(node: Node) -> str:
    for layer in node.layers:
        texts = [
            each.detail.text for each in layer.element.body if each.kind == "doc" and isinstance(each.detail, tree.Text)
        ]
        if texts:
            return " ".join(" ".join(texts).split())
    return ""


def _are_distinct(one: Node, other: Node, name: str) -> bool:
    """Not if both have their ID from one declaration, or if one repeats the other's text."""
    first, second = (
        {layer.element for layer in node.layers if name in (layer.element.short_name, layer.element.name)}
        for node in (one, other)
    )
    is_repeated = bool(_text_of(one)) and _text_of(one) == _text_of(other)
    return bool(first and second) and first.isdisjoint(second) and not is_repeated


def _naming(node: Node, name: str) -> Span:
    """Of the declaration that gives it the ID, which may be one that it redefines."""
    element = next(each.element for each in node.layers if name in (each.element.short_name, each.element.name))
    return element.name_span or element.span


def _place(span: Span) -> str:
    return f"{span.source.name}:{span.line}"


class Requirements:
    def __init__(self, names: Names, problems: Problems) -> None:
        self._names, self._problems = names, problems
        self._declared_by: dict[str, Node] = {}
        self._stated_by: dict[str, tuple[str, Span]] = {}
        self._found: dict[str, Requirement] = {}
        self._aliases: dict[str, str] = {}

    def canonical(self, name: str) -> str:
        """A link may give a requirement's name for its ID."""
        return name if name in self._found else self._aliases.get(name, name)

    def mention(self, name: str, span: Span, text: str = "", parents: Iterable[str] = ()) -> None:
        known = self._found.setdefault(name := self.canonical(name), Requirement(name, text, span))
        above = tuple(each for each in dict.fromkeys((*known.parents, *parents)) if each != name)
        self._found[name] = replace(known, text=known.text or text, parents=above)

    def link(self, directive: Directive) -> None:
        name, text = linked_id(directive)
        self.mention(name, directive.span, text)
        first, place = self._stated_by.setdefault(name, (text, directive.span)) if text else ("", directive.span)
        if first.casefold().split() != text.casefold().split():
            self._warn(f"{name} has another text at {_place(place)}, and only that is shown", directive.span)

    def _warn(self, message: str, span: Span) -> None:
        self._problems.add(Diagnostic(Code.W_SHARED_ID, message, span, help="give each requirement an ID of its own"))

    def _check_id(self, name: str, node: Node) -> None:
        if node.element.kind != "requirement" or node.modifiers & {"objective", "verify"}:
            return
        if _are_distinct(first := self._declared_by.setdefault(name, node), node, name):
            self._warn(f"the requirement at {_place(_naming(first, name))} has the ID {name} too", _naming(node, name))
            self._found[name] = replace(self._found[name], is_ambiguous=True)

    def declare(self, written: list[Node]) -> None:
        """A definition stands for a requirement only while no usage does."""
        usages = [each for each in written if each.element.kind == "requirement" and not each.element.is_definition]
        usages = [
            each
            for each in usages
            if not each.modifiers & {"objective", "verify"} and (each.element.name or each.element.short_name)
        ]
        is_usage = set(usages)
        claims = [each for each in written if each.element.kind == "satisfy" and _has_own_id(each)]
        used = {layer.element for each in usages + claims for layer in each.layers[1:] if layer.element.is_definition}
        for node in written:
            is_unused = node.element.kind == "requirement" and node.element.is_definition and node.element not in used
            is_nested = (
                node.parent is not None
                and node.parent.element.kind == "requirement"
                and "objective" not in node.parent.modifiers
            )
            if (is_unused and "abstract" not in node.modifiers) or (node in is_usage and not is_nested):
                self.add(node)
        for node in written:
            if node.element.kind == "satisfy":
                self.add(node)
                if name := requirement_id(node):
                    known = self._found[name]
                    self._found[name] = (
                        replace(known, denied=True) if "not" in node.modifiers else replace(known, is_claimed=True)
                    )
            elif node.element.kind == "connection" and not node.element.is_definition:
                self._derivation(node)
        for node in written:
            if isinstance(node.element.detail, tree.About) and node.own.outer:
                for reference in node.element.detail.targets:
                    target = self._names.find(reference, node.own.outer)
                    if target and target.kind == "requirement" and (name := requirement_id(target)) in self._found:
                        self._found[name] = _marked(self._found[name], [node.element])

    def add(self, node: Node, parent: str | None = None) -> None:
        name = requirement_id(node)
        if name:
            self._found.setdefault(name, Requirement(name, "", node.span))
            self.mention(name, node.span, _text_of(node), filter(None, [parent]))
            known = _marked(self._found[name], (layer.element for layer in node.layers))
            is_declared = any(
                (layer.element.kind == "requirement" and "verify" not in layer.element.modifiers)
                or (layer.element.kind == "satisfy" and bool(layer.element.body))
                for layer in node.layers
            )
            self._found[name] = replace(known, is_declared=known.is_declared or is_declared)
            self._check_id(name, node)
            self._aliases |= {
                each: name for layer in node.layers if (each := layer.element.name) and each not in self._aliases
            }
        for feature in node.features:
            if is_nested_requirement(feature):
                self.add(feature, name or parent)

    def _derivation(self, connection: Node) -> None:
        marks = (
            *connection.element.tags,
            *(each for layer in connection.layers for each in (*layer.element.typed_by, *layer.element.tags)),
        )
        if not any(last_name(each).lower() == "derivation" for each in marks):
            return
        detail, ends = connection.element.detail, connection.with_role("end")
        ends.sort(
            key=lambda end: (
                not any(last_name(tag) == "original" for each in end.declarations for tag in each.element.tags)
            )
        )
        references = detail.ends if isinstance(detail, tree.Connector) else [end.element.references for end in ends]
        found = [self._names.find(each, connection.own) for each in references if each]
        ids = [(name, each.span) for each in found if each and (name := requirement_id(each))]
        for name, span in ids[1:] if found and found[0] else ():
            self.mention(name, span, parents=[ids[0][0]])

    def all(self) -> tuple[Requirement, ...]:
        return tuple(self._found.values())
