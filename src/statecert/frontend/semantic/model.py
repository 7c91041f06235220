"""The declarations of a project, and what is known of them before any system is read."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

from statecert.base.diagnostics import Code, Diagnostic, did_you_mean, error
from statecert.base.records import lazy
from statecert.frontend import library
from statecert.frontend.dialect.placing import document_of
from statecert.frontend.problems import Problems
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.binder import Binder
from statecert.frontend.semantic.datatypes import DataTypes
from statecert.frontend.semantic.declarations import Declaration, declared
from statecert.frontend.semantic.features import Feature, Features, type_names
from statecert.frontend.semantic.kinds import Kind, Modifier
from statecert.frontend.semantic.mentions import Mentions
from statecert.frontend.semantic.mistakes import Mistakes
from statecert.frontend.workspace.reading import Workspace
from statecert.syntax.directives import Directive
from statecert.syntax.tree import SourceTree

if TYPE_CHECKING:
    from statecert.base.sequences import Protocol

METADATA = {"Priority": "value", "TemporalProperty": "formula", "Deferred": "events"}  # each with its main attribute
FAULT_METADATA = {"FaultInjection": "mode", "FaultHypothesis": "atMost"}
METADATA |= FAULT_METADATA
STATING_METADATA = ("TemporalProperty", *FAULT_METADATA)  # that must not be lost


def metadata_type(feature: Feature) -> str | None:
    is_usage = feature.kind is Kind.METADATA and not feature.is_definition
    return next((name for name in type_names(feature) if name in METADATA), None) if is_usage else None


def _numbered(
    protocols: "list[tuple[Protocol, list[Directive]]]", problems: Problems
) -> "dict[Protocol, list[Directive]]":
    """Each with its ID, and its links to requirements."""
    given: set[str] = set()
    for name, span in ((each.name, each.span) for each, _ in protocols if each.name):
        problems.add(*[Diagnostic(Code.E_DIRECTIVE, f"another protocol is named {name} too", span)] * (name in given))
        given.add(name)
    free = (name for number in count(1) if (name := f"PROTO-{number:02}") not in given)
    return {replace(each, name=each.name or next(free)): links for each, links in protocols}


class SemanticModel:
    def __init__(self, workspace: Workspace, problems: Problems) -> None:
        self.binder = Binder()
        self.features = Features(self.binder.inheritance)
        self.types = DataTypes()
        self.mistakes = Mistakes(self.binder.scopes)
        texts = (each for each in (*workspace.inputs, *workspace.imported) if not each.is_drawn)
        self._outermost = {element.name for each in texts for element in each.elements if element.name}
        self.inputs = [self._add(each, problems) for each in workspace.inputs]
        self.files = [*self.inputs, *(self._add(each, problems) for each in workspace.imported)]
        parsed = zip(self.files, (*workspace.inputs, *workspace.imported), strict=True)
        self.protocols = _numbered([each for one in workspace.inputs for each in one.protocols], problems)
        self.skipped = {file: each.skipped for file, each in parsed if each.skipped}
        self.written = [each for file in self.inputs for each in file.descendants()]  # in the order of the text
        self._imported = [each for file in self.files[len(self.inputs) :] for each in file.descendants()]
        self.has_messages = any(self.of_kind(Kind.MESSAGE))
        self.about: dict[Declaration, list[Declaration]] = defaultdict(list)  # our metadata, by what it is about
        for each in self.of_kind(Kind.METADATA):
            with problems.collecting():
                self._add_metadata(self.features.of(each))

    def _add(self, parsed: SourceTree, problems: Problems) -> Declaration:
        # An installed copy of the standard library reads the same as the built-in one.
        own = (e for e in parsed.elements if Modifier.STANDARD not in e.modifiers or not library.package(e.name or ""))
        document = document_of(parsed._replace(elements=tuple(own)), self._outermost, problems)
        file = Declaration(document.root, None, document, self.binder)
        self.binder.scopes.add_file(file)
        return file

    def of_kind(self, *kinds: Kind) -> Iterator[Declaration]:
        return (each for group in (self.written, self._imported) for each in group if each.kind in kinds)

    def _add_metadata(self, metadata: Feature) -> None:
        if metadata_type(metadata):
            for target in metadata.detail.items if isinstance(metadata.detail, terms.Listed) else ():
                if (found := declared(target)) is None and isinstance(target, terms.Reference):
                    raise self.mistakes.unknown(target, "a model element")
                self.about[found or metadata.own].append(metadata.own)
            return
        for lost in metadata.missing:
            if hint := did_you_mean(lost.name, (name for name, key in METADATA.items() if key in metadata.by_name)):
                raise error(Code.E_DIRECTIVE, f"unknown metadata '{lost.name}'", lost.span, hint)

    def directives(self) -> Iterator[tuple[Directive, Declaration]]:
        """Those of the inputs, each with the declaration that it is in or stands before."""
        by_syntax = {each.syntax: each for each in self.written}
        for file in self.inputs:
            yield from ((directive, by_syntax.get(home, file)) for directive, home in file.document.homes.items())

    @lazy
    def specializations(self) -> Mapping[Declaration, list[Declaration]]:
        """Of each definition that can be an event. A usage with several types, or an abstract one, is a kind too."""
        found: dict[Declaration, list[Declaration]] = defaultdict(list)
        for each in self.of_kind(Kind.ITEM, Kind.ATTRIBUTE, Kind.PART, Kind.OCCURRENCE, Kind.DEFINITION):
            types = [declared(one) for one in each.ancestry.types] if each.outermost is each else []
            is_a_kind = (
                each.is_definition or len(types) > 1 or any(e and Modifier.ABSTRACT in e.modifiers for e in types)
            )
            for general in self.features.of(each).classifiers[1:] if is_a_kind else ():
                found[general].append(each)
        return dict(found)

    def is_overridden(self, member: Feature, owner: Feature) -> bool:
        """Whether something that `owner` could be redefines its member."""
        kinds = (self.features.of(e) for one in owner.classifiers for e in self.specializations.get(one, ()))
        types = {each for each in owner.classifiers if each.is_definition}
        others = (each.by_declaration.get(member.identity) for each in kinds if types <= each.conforms)
        return any(each and each.own not in member.conforms for each in others)

    @lazy
    def claims_in(self) -> Mapping[Declaration, list[Declaration]]:
        """Each `satisfy`, by the member of a package that it is in."""
        found: dict[Declaration, list[Declaration]] = defaultdict(list)
        for each in self.of_kind(Kind.SATISFY):
            found[each.outermost].append(each)
        return dict(found)

    @lazy
    def mentions(self) -> Mentions:
        return Mentions(self.files)
