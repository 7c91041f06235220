"""The requirements of a project: those declared in SysML, and those that directives name."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace

from statecert.base.diagnostics import Code, Diagnostic
from statecert.base.source import Span
from statecert.base.spelling import folded
from statecert.frontend.problems import Problems
from statecert.frontend.properties.sentences import sentences_of
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration, declared
from statecert.frontend.semantic.features import Feature, type_names
from statecert.frontend.semantic.kinds import Kind, Modifier
from statecert.frontend.semantic.model import SemanticModel
from statecert.model.system import Requirement, System
from statecert.syntax.directives import Directive, unquoted

_LINK = r"""("[^"]+"|'[^']+'|[^\s:"']+(?:::[^\s:"']+)*)\s*(?::\s*(.*))?"""

_RELEVANT = (Kind.REQUIREMENT, Kind.SATISFY, Kind.CONNECTION, Kind.METADATA)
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


def level_text(name: str, value: str) -> str | None:
    """`B` under the name `dal`, and `DAL_B` under any name, are both `DAL B`."""
    value = " ".join(value.split())
    if found := re.fullmatch(r"(?i)(dal|asil|sil|class)[ _-]?([a-e1-4](?:\([a-d]\))?)", value):
        return f"{found[1].upper().replace('CLASS', 'Class')} {found[2].upper()}"
    word = LEVEL_NAMES.get(folded(name), "Class" if folded(name) == "class" else "")
    return f"{word} {value.upper()}" if word and re.fullmatch(r"(?i)[a-e1-4](\([a-d]\))?", value) else value or None


def scale_of(level: str) -> str:
    """`DAL` for `DAL B`. Empty for a level that names none."""
    word = level.partition(" ")[0]
    return word if word in LEVEL_NAMES.values() else ""


def levels_together(levels: Iterable[str | None]) -> str | None:
    """The first, and the first on each other scale, as in `DAL B, ASIL D`."""
    found: dict[str, str] = {}
    for each in filter(None, levels):
        if scale_of(each) or not found:
            found.setdefault(scale_of(each), each)
    return ", ".join(found.values()) or None


def _tag_names(declaration: Declaration) -> list[str]:
    return [each.name for each in declaration.tags if isinstance(each, terms.Named)]


def _settings(element: Declaration, owner: str = "") -> Iterator[tuple[str, str]]:
    """The names and plain values of its attributes, its tags and its metadata."""
    is_metadata = element.kind is Kind.METADATA
    types = (each.name for each in element.ancestry.types if is_metadata and isinstance(each, terms.Named))
    for tag in (*_tag_names(element), *types):
        if found := re.fullmatch(r"(?i)(dal|asil|sil)[ _-]?([a-e1-4])", tag):
            yield found[1], found[2]
        elif folded(tag) == "derived":
            yield "derived", "True"
        elif is_metadata and folded(tag) in LEVEL_NAMES:
            owner = tag  # as in `@ASIL { level = D; }`
    for each in element.members:
        if each.kind is Kind.METADATA and each.detail == terms.Listed(()):
            yield from _settings(each)
        elif isinstance(each.value, terms.Literal | terms.Named):
            value, name = (
                str(each.value.value) if isinstance(each.value, terms.Literal) else each.value.name,
                each.written_name or "",
            )
            yield owner if owner and folded(name) in ("level", "value") else name, value


def _marked(requirement: Requirement, elements: Iterable[Declaration]) -> Requirement:
    settings = [setting for each in elements for setting in _settings(each)]
    levels = (
        level_text(name, value)
        for name, value in settings
        if folded(name) in LEVEL_NAMES or (folded(name) in ("level", "class") and not value[:1].isdigit())
    )
    is_derived = any(folded(name) in ("derived", "isderived") and value == "True" for name, value in settings)
    level = levels_together([*(requirement.level.split(", ") if requirement.level else ()), *levels])
    return replace(requirement, level=level, is_derived=requirement.is_derived or is_derived)


def linked_id(directive: Directive) -> tuple[str, str]:
    """The ID and the text of an `@fsm:req`."""
    name, text = directive.match(_LINK, "ID, or @fsm:req ID: text")
    return name.text.strip("\"'") if name else "", unquoted(text).text if text else ""


def requirement_id(requirement: Feature) -> str | None:
    """None for one that is written in place, with no name and no definition."""
    stating = (each for each in requirement.classifiers if each.kind in (Kind.REQUIREMENT, Kind.SATISFY))
    named = [each for each in stating if Modifier.OBJECTIVE not in each.modifiers]
    names = (*(each.short_name for each in named), *(each.name for each in (*named, *requirement.missing)))
    return next(filter(None, names), None)


def nested_requirements(requirement: Feature) -> list[Feature]:
    return [each for each in requirement.usages if any(one.kind is Kind.REQUIREMENT for one in each.classifiers)]


def _text_of(requirement: Feature) -> str:
    return next(filter(None, (each.doc for each in requirement.classifiers)), "")


def _naming(requirement: Feature, name: str) -> list[Declaration]:
    """The declarations that give it the ID, which may be ones that it redefines."""
    return [each for each in requirement.classifiers if name in (each.short_name, each.name)]


def _are_distinct(one: Feature, other: Feature, name: str) -> bool:
    """Not if both have their ID from one declaration, or if one repeats the other's text."""
    first, second = set(_naming(one, name)), set(_naming(other, name))
    is_repeated = bool(_text_of(one)) and _text_of(one) == _text_of(other)
    return bool(first and second) and first.isdisjoint(second) and not is_repeated


def _stands_for_one(usage: Declaration) -> bool:
    """It is a requirement of its own, and no claim, and no end of a connection."""
    is_end = usage.owner is not None and usage.owner.kind is Kind.CONNECTION
    return (
        usage.kind is Kind.REQUIREMENT
        and usage.modifiers.isdisjoint((Modifier.OBJECTIVE, Modifier.VERIFY))
        and not is_end
    )


class Requirements:
    def __init__(self, model: SemanticModel, problems: Problems) -> None:
        self._model, self._problems = model, problems
        self._declared_by: dict[str, Feature] = {}
        self._stated_by: dict[str, tuple[str, Span]] = {}
        self._found: dict[str, Requirement] = {}
        self._aliases: dict[str, str] = {}
        self._constraints: dict[str, list[Span]] = {}  # that each requires, and that are expressions
        self._declare([model.features.of(each) for each in model.written if each.kind in _RELEVANT])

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
            self._warn(f"{name} has another text at {place.place}, and only that is shown", directive.span)

    def _warn(self, message: str, span: Span) -> None:
        self._problems.add(Diagnostic(Code.W_SHARED_ID, message, span, help="give each requirement an ID of its own"))

    def _check_id(self, name: str, requirement: Feature) -> None:
        if _stands_for_one(requirement.own):
            first = self._declared_by.setdefault(name, requirement)
            if _are_distinct(first, requirement, name):
                message = f"the requirement at {_naming(first, name)[0].span.place} has the ID {name} too"
                self._warn(message, _naming(requirement, name)[0].span)
                self._found[name] = replace(self._found[name], is_ambiguous=True)

    def _declare(self, written: list[Feature]) -> None:
        """A definition stands for a requirement only while no usage does."""
        usages = {e for e in written if _stands_for_one(e.own) and not e.is_definition and not e.own.is_anonymous}
        claims = [each for each in written if each.kind is Kind.SATISFY]
        named = (
            each
            for each in claims
            if not each.own.is_anonymous and requirement_id(each) in (each.own.short_name, each.own.name)
        )
        used = {one for each in (*usages, *named) for one in each.classifiers[1:] if one.is_definition}
        for each in written:
            owner = each.own.owner
            is_unused = each.kind is Kind.REQUIREMENT and each.is_definition and each.own not in used
            is_nested = owner and owner.kind is Kind.REQUIREMENT and Modifier.OBJECTIVE not in owner.modifiers
            if (is_unused and Modifier.ABSTRACT not in each.modifiers) or (each in usages and not is_nested):
                self._add(each, None, ())
        for each in written:
            if each.kind is Kind.SATISFY:
                self._add(each, None, ())
                if name := requirement_id(each):
                    known = self._found[name]
                    is_denied = Modifier.NOT in each.modifiers
                    self._found[name] = replace(known, denied=True) if is_denied else replace(known, is_claimed=True)
            elif each.kind is Kind.CONNECTION and not each.is_definition:
                self._derivation(each)
        for each in written:
            for target in filter(
                None, map(declared, each.own.detail.items if isinstance(each.own.detail, terms.Listed) else ())
            ):
                if (
                    target.kind is Kind.REQUIREMENT
                    and (name := requirement_id(self._model.features.of(target))) in self._found
                ):
                    self._found[name] = _marked(self._found[name], [each.own])

    def _add(self, requirement: Feature, parent: str | None, around: tuple[Declaration, ...]) -> None:
        if name := requirement_id(requirement):
            self._found.setdefault(name, Requirement(name, "", requirement.span))
            self.mention(name, requirement.span, _text_of(requirement), filter(None, [parent]))
            known = _marked(self._found[name], requirement.classifiers)
            is_declared = any(
                (each.kind is Kind.REQUIREMENT and Modifier.VERIFY not in each.modifiers)
                or (each.kind is Kind.SATISFY and each.has_body)
                for each in requirement.classifiers
            )
            self._found[name] = replace(known, is_declared=known.is_declared or is_declared)
            self._note_sentences(name, requirement, parent)
            self._check_id(name, requirement)
            demands = (each for each in requirement.usages if Modifier.REQUIRE in each.modifiers)
            formal = (each for each in demands if any(one.result for one in each.classifiers))
            self._constraints.setdefault(name, []).extend(each.own.extent for each in formal)
            self._constraints[name] += (e.span for one in requirement.classifiers for e in one.directives)
            self._aliases |= {e.name: name for e in requirement.classifiers if e.name and e.name not in self._aliases}
        variants = (
            each for each in map(self._model.features.of, requirement.own.members) if Modifier.VARIANT in each.modifiers
        )
        for nested in (*nested_requirements(requirement), *variants):
            if nested.own not in around:
                self._add(nested, name or parent, (*around, nested.own))

    def _note_sentences(self, name: str, requirement: Feature, parent: str | None) -> None:
        known = self._found[name]
        written = (text for _, text, _ in sentences_of(requirement))
        assumes = bool(requirement.having(Modifier.ASSUME) or (parent and self._found[parent].assumes))
        sentences = tuple(dict.fromkeys((*known.sentences, *written)))
        self._found[name] = replace(known, sentences=sentences, assumes=known.assumes or assumes)

    def _derivation(self, connection: Feature) -> None:
        marks = (*type_names(connection), *(name for each in connection.classifiers for name in _tag_names(each)))
        if "derivation" not in map(str.lower, marks):
            return
        detail, ends = connection.detail, connection.having(Modifier.END)
        ends.sort(key=lambda end: not any("original" in _tag_names(each) for each in end.declarations))
        written = detail.ends if isinstance(detail, terms.Connector) else [end.own.ancestry.references for end in ends]
        found = [declared(each) for each in written if each]
        ids = [(name, each.span) for each in found if each and (name := requirement_id(self._model.features.of(each)))]
        for name, span in ids[1:] if found and found[0] else ():
            self.mention(name, span, parents=[ids[0][0]])

    def unclaimed(self, systems: Iterable[System], elsewhere: Container[str]) -> Iterator[Diagnostic]:
        """For each requirement whose constraints became no property. `elsewhere` have some in other systems."""
        checked = {(name, p.span) for each in systems for p in each.properties for name in p.requirements}
        for name, spans in self._constraints.items():
            known = self._found[name]
            is_checked = any((name, each) in checked for each in spans)
            if spans and not (is_checked or known.is_claimed or known.denied or name in elsewhere):
                message = f"Nothing claims {name}, so its constraint is not checked."
                hint = "say what meets it, as in 'satisfy REQUIREMENT by PART;'"
                yield Diagnostic(Code.W_UNCLAIMED_REQUIREMENT, message, spans[0], help=hint)

    def all(self) -> tuple[Requirement, ...]:
        return tuple(self._found.values())
