"""Compares what names resolve to, and what features redefine, with the answers of the OMG pilot."""

from collections import defaultdict

from statecert.frontend import library
from statecert.frontend.library import Entry
from statecert.frontend.problems import Problems
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.kinds import Modifier
from statecert.frontend.semantic.mentions import terms_of
from statecert.frontend.semantic.model import SemanticModel
from statecert.frontend.workspace.reading import read_workspace

NOT_FOUND, OTHER = "not found", "something else"


class Comparison:
    """The places of all names and usages, by how the two answers compare."""

    def __init__(self):
        self.files, self.names, self.features = 0, defaultdict(list), defaultdict(list)

    def add(self, group, answers):
        workspace = read_workspace([*group.sources, *group.context], (), "auto")
        assert not workspace.diagnostics
        model = SemanticModel(workspace, Problems())
        self._inheritance, self._declared, self._named = model.binder.inheritance, {}, {}
        for file in model.files:
            self._collect(file)
        for answer in answers:
            self.files += 1
            for each in answer.references:
                self.names[self._reference(each)].append(each.span)
            for each in answer.features:
                self.features[self._feature(each)].append(each.declaration.span)

    def _collect(self, declaration):
        """Names are known by where they end, and declarations by where their name is, or else by where they end."""
        self._declared.setdefault(_place(declaration.extent), []).append(declaration)
        self._declared[declaration.span] = [declaration]
        ancestry = declaration.ancestry
        written = (*ancestry.types, *ancestry.subsets, *ancestry.redefines, *declaration.tags, *terms_of(declaration))
        links = map(declaration.binder.scopes.link, declaration.links)
        pending = [*written, declaration.multiplicity, declaration.unit, *links]
        for term in pending:
            if isinstance(term, terms.Named):
                self._named.setdefault(_place(term.span), term)
            if isinstance(term, terms.Body):
                self._collect(term.calculation)
            elif isinstance(term, tuple):
                pending += term
        for member in declaration.members:
            self._collect(member)

    def _ours(self, theirs):
        """Our declarations at the place of the pilot's. Several can end in one place."""
        return self._declared.get(theirs.name_span) or self._declared.get(_place(theirs.span), [])

    def _is_same(self, ours, theirs):
        if isinstance(ours, Entry) or theirs.span is None:
            return isinstance(ours, Entry) and ours.path == theirs.path
        is_its_payload = Modifier.PAYLOAD in ours.modifiers and theirs.path.endswith(f"::{ours.name}")
        return ours in self._ours(theirs) or (is_its_payload and _holds(ours.extent, theirs.span))

    def _is_one_feature(self, ours, theirs):
        """One redefines the other, so an instance has one value for both."""
        if isinstance(ours, Entry):
            return theirs.span is None and library.entry(theirs.path).is_a(ours.path)
        redefined = self._inheritance.redefined
        return any(
            ours in redefined(each) or each in redefined(ours) for each in (theirs.span and self._ours(theirs)) or ()
        )

    def _reference(self, reference):
        term, theirs = self._named.get(_place(reference.span)), reference.target
        if theirs is None:
            return "the pilot finds nothing"
        if term is None:
            return "not looked up"
        if term.target is None:
            return "ambiguous" if term.rivals else NOT_FOUND
        if self._is_same(term.target, theirs):
            return "the same"
        if theirs.span and not theirs.is_written:
            return "implicit in the pilot"
        return "one feature" if self._is_one_feature(term.target, theirs) else OTHER

    def _feature(self, feature):
        theirs = [each for each in feature.redefines if each.span and each.is_written]
        outcome = "not declared"
        for candidate in self._ours(feature.declaration) if feature.declaration.is_written else ():
            chain = self._inheritance.redefined(candidate)
            if all(any(self._is_same(ours, each) for ours in chain[1:]) for each in theirs):
                if len(chain) == len(theirs) + 1:
                    return "the same" if theirs else "nothing"
                if any(each.ancestry.variant or each.ancestry.hidden for each in chain):
                    return "also a variant or a namesake"
            outcome = OTHER
        return outcome


def _holds(outer, inner):
    return outer.source is inner.source and outer.start <= inner.start < outer.end


def _place(span):
    return span.source, span.end
