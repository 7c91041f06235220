"""What the text declares. Names are resolved when they are first asked for, so a large library costs little."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from statecert.base.records import lazy
from statecert.base.source import Source, Span
from statecert.frontend.dialect.placing import Document
from statecert.frontend.library import Entry
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.kinds import (
    DIRECTIONS,
    KINDS,
    NOTES,
    STATE_ACTIONS,
    Binding,
    Kind,
    Modifier,
    modifiers_of,
)
from statecert.frontend.semantic.terms import Term
from statecert.syntax import tree
from statecert.syntax.behaviour import is_bare
from statecert.syntax.directives import Directive
from statecert.syntax.tree import Element

if TYPE_CHECKING:
    from statecert.frontend.semantic.binder import Binder
    from statecert.frontend.semantic.inheritance import Ancestry

_NAMED_AFTER_ITEMS = (Kind.FLOW, Kind.MESSAGE)  # `flow Fault from a to b` is a common slip for `flow of Fault`
_TAKES_ITS_TARGETS_NAME = STATE_ACTIONS | {Modifier.PERFORM, Modifier.EXHIBIT, Modifier.VARIANT}


class Declaration:
    """One element, with its members. `syntax` is for this package alone."""

    def __init__(
        self,
        syntax: Element,
        owner: Declaration | None,
        document: Document,
        binder: Binder,
        role: Modifier | None = None,
    ) -> None:
        self.syntax, self.owner, self.document, self.binder = syntax, owner, document, binder
        self.kind = Kind.DECIDE if "choice" in syntax.modifiers else KINDS[syntax.kind]
        self.is_definition, self.name, self.short_name = syntax.is_definition, syntax.name, syntax.short_name
        if self.short_name:
            binder.scopes.synonyms.add(frozenset((self.name, self.short_name)))
        self.extent = syntax.span
        self.span = syntax.name_span or syntax.span
        self.modifiers = modifiers_of(syntax.modifiers | {role} if role else syntax.modifiers)
        self.directives: Sequence[Directive] = document.inside.get(syntax, ())
        self.marks: Sequence[Directive] = document.before.get(syntax, ())  # the directives that stand before it
        self.members: list[Declaration] = []
        self.links: list[Declaration] = []  # imports and aliases
        for element, inline in _inline_members(syntax) if syntax.detail else ():
            self.members.append(Declaration(element, self, document, binder, inline))
        for element in syntax.body:
            if element.kind not in NOTES:
                member = Declaration(_unchained(element) if element.redefines else element, self, document, binder)
                (self.links if member.kind is Kind.IMPORT or member.kind is Kind.ALIAS else self.members).append(member)

    @lazy
    def written_name(self) -> str | None:
        """Its own, or that of what it redefines, performs or exhibits."""
        syntax = self.syntax
        if self.name or self.short_name:
            return self.name or self.short_name
        if syntax.redefines:
            return tree.last_name(syntax.redefines[0])
        is_named_after = syntax.references and not self.modifiers.isdisjoint(_TAKES_ITS_TARGETS_NAME)
        return tree.last_name(syntax.references) if syntax.references and is_named_after else None

    @property
    def label(self) -> str:
        return self.written_name or f"{self.kind}@{self.span.line}:{self.span.column}"

    @property
    def qualified_name(self) -> str:
        return "::".join(each.label for each in list(self.lineage())[-2::-1])

    @property
    def direction(self) -> Modifier | None:
        return next(iter(self.modifiers & DIRECTIONS), None)

    @property
    def is_anonymous(self) -> bool:
        return not (self.name or self.short_name)

    @property
    def is_bare(self) -> bool:
        """`x;` or `x = 1;`, with nothing that marks it as a declaration."""
        return is_bare(self.syntax)

    @property
    def has_body(self) -> bool:
        return bool(self.syntax.body)

    @property
    def doc(self) -> str:
        texts = (each.detail for each in self.syntax.body if each.kind == Kind.DOC)
        return " ".join(" ".join(each.text for each in texts if isinstance(each, tree.Text)).split())

    @lazy
    def doc_span(self) -> Span | None:
        """That text, in its place if the comment has nothing between its words but spaces."""
        whole = next((each.span for each in self.syntax.body if each.kind == Kind.DOC), None)
        if whole is None:
            return None
        found = re.search(r"\s+".join(map(re.escape, self.doc.split())), whole.text)
        if found:
            return Span(whole.source, whole.start + found.start(), whole.start + found.end())
        return Span(Source(whole.place, self.doc, whole), 0, len(self.doc))

    @lazy
    def foreign_text(self) -> Span | None:
        """Of a representation in another language."""
        return next((each.span for each in self.syntax.body if each.kind == Kind.REP), None)

    @lazy
    def by_name(self) -> dict[str, list[Declaration]]:
        """Its own members and aliases."""
        found: dict[str, list[Declaration]] = {}
        for each in (*self.members, *self.links):
            for name in {each.written_name, each.short_name}:
                if name:
                    found.setdefault(name, []).append(each)
        return found

    @lazy
    def renamed(self) -> set[str]:
        """The names of what its members redefine under other names."""
        named = (each for each in self.members if not each.is_anonymous)
        return {tree.last_name(one) for each in named for one in each.syntax.redefines} - self.by_name.keys()

    @lazy
    def filters_imports(self) -> bool:
        imports = (each.syntax.detail for each in self.links)
        return any(isinstance(each, tree.Import) and each.is_filtered for each in imports) or any(
            each.kind == Kind.FILTER for each in self.syntax.body
        )

    @property
    def twin(self) -> Declaration | None:
        """An earlier member of the same body with the same name."""
        for name in (self.name, self.short_name) if self.owner and self.kind is not Kind.PACKAGE else ():
            for other in self.owner.by_name[name] if name and self.owner else ():
                if other is self:
                    break
                is_its_flow = (self.kind in _NAMED_AFTER_ITEMS) != (other.kind in _NAMED_AFTER_ITEMS)
                if not other.is_anonymous and other.kind is not Kind.PACKAGE and not is_its_flow:
                    return other
        return None

    @property
    def namesake_outside(self) -> Declaration | None:
        """What its name would mean if it were not there."""
        name = tree.Name(self.span, (self.label,))
        return declared(self.binder.term(name, self.owner or self, lambda found: found is not self))

    @lazy
    def outermost(self) -> Declaration:
        """The member of a package that it is, or is in."""
        return self.owner.outermost if self.owner and self.owner.kind is not Kind.PACKAGE else self

    def lineage(self) -> Iterator[Declaration]:
        """Itself and its owners, up to its file."""
        found: Declaration | None = self
        while found:
            yield found
            found = found.owner

    def descendants(self) -> Iterator[Declaration]:
        """Itself and all below it, in the order of the text."""
        pending = [self]
        while pending:
            yield (found := pending.pop())
            pending += found.members[::-1]

    @lazy
    def ancestry(self) -> Ancestry:
        return self.binder.inheritance.of(self)

    @property
    def binding(self) -> Binding | None:
        return Binding(self.syntax.value_operator) if self.syntax.value_operator else None

    @lazy
    def value(self) -> Term | None:
        return self.binder.value(self) if self.syntax.value else None

    @lazy
    def result(self) -> Term | None:
        return self.binder.term(self.syntax.result, self) if self.syntax.result else None

    @lazy
    def multiplicity(self) -> tuple[Term | None, Term] | None:
        """The lower bound if it is written, and the upper one."""
        return self.binder.multiplicity(self) if self.syntax.multiplicity and not self.unit else None

    @lazy
    def unit(self) -> Term | None:
        """Of fsmc's `Real [m]`."""
        return self.binder.unit_for_multiplicity(self) if self.syntax.multiplicity else None

    @lazy
    def detail(self) -> terms.Detail | None:
        return self.binder.detail(self) if self.syntax.detail else None

    @lazy
    def tags(self) -> tuple[Term, ...]:
        return tuple(self.binder.type(each, self) for each in self.syntax.tags)

    @lazy
    def _formulas(self) -> dict[Span, Term]:
        return {}

    def formula(self, text: Span) -> Term:
        """A formula that stands in its body. Raises InputError if it does not parse."""
        if text not in self._formulas:
            self._formulas[text] = self.binder.formula(text, self)
        return self._formulas[text]

    def event_named(self, name: Term) -> Term:
        """Metadata names events in strings."""
        is_text = isinstance(name, terms.Literal) and isinstance(name.value, str)
        return self.binder.event(tree.Literal(*name), self) if is_text and isinstance(name, terms.Literal) else name

    def marks_of(self, directive: Directive) -> Sequence[Directive]:
        return self.document.before.get(directive, ())

    def __repr__(self) -> str:
        return f"Declaration({self.qualified_name})"


Target = Declaration | Entry


def declared(term: Term | None) -> Declaration | None:
    """What a name resolves to, if the model declares that."""
    target = term.target if isinstance(term, terms.Reference | terms.Member) else None
    return target if isinstance(target, Declaration) else None


def _inline_members(element: Element) -> Iterator[tuple[Element, Modifier]]:
    detail = element.detail
    trigger = detail.trigger if isinstance(detail, tree.Transition) else detail
    if isinstance(trigger, tree.Accept) and trigger.event:
        yield Element("item", trigger.span, name=trigger.payload_name, typed_by=(trigger.event,)), Modifier.PAYLOAD
    if isinstance(detail, tree.Transition) and detail.effect:
        yield detail.effect, Modifier.EFFECT
    elif isinstance(detail, tree.If | tree.While | tree.For):
        for each in (each for each in detail if isinstance(each, Element)):
            yield (
                each,
                Modifier.COUNTER if isinstance(detail, tree.For) and each is detail.variable else Modifier.BRANCH,
            )


def _unchained(element: Element) -> Element:
    """`:>> a.b = 1` as `:>> a { :>> b = 1; }`."""
    while len(element.redefines) == 1 and isinstance(chain := element.redefines[0], tree.Member):
        if not isinstance(chain.base, tree.Reference):
            break
        inner = replace(element, redefines=(chain.name,))
        element = Element("reference", element.span, redefines=(chain.base,), body=(inner,))
    return element
