"""Turns the expressions and details of the syntax tree into terms, by resolving their names."""

from typing import assert_never

from statecert.base.source import Span
from statecert.frontend import library
from statecert.frontend.dialect import names as dialect
from statecert.frontend.library import Entry
from statecert.frontend.library.table import owners_of
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration, Target, declared
from statecert.frontend.semantic.inheritance import Inheritance
from statecert.frontend.semantic.kinds import DATA, EDGES, STATE_ACTIONS, Kind, Modifier
from statecert.frontend.semantic.scopes import Fits, Scopes
from statecert.frontend.semantic.terms import Reference, Term
from statecert.syntax import tree
from statecert.syntax.formula import parse_formula

CONTEXT_WORDS = ("self", "this", "that")
_NOT_EVENTS = frozenset({Kind.PACKAGE, Kind.STATE, Kind.CONSTRAINT, Kind.CALC, Kind.REQUIREMENT, *EDGES})


def _anything(_: Target) -> bool:
    return True


def _may_be_an_event(found: Target) -> bool:
    """A state or a transition may have the name of an event that is declared further out, or not at all."""
    return isinstance(found, Entry) or (found.kind not in _NOT_EVENTS and Modifier.PAYLOAD not in found.modifiers)


def _may_be_sent(found: Target) -> bool:
    return found.kind == Kind.CALC or found.kind not in _NOT_EVENTS


class Binder:
    def __init__(self) -> None:
        self.inheritance = Inheritance(self)
        self.scopes = Scopes(self.inheritance)

    def term(self, written: tree.Expression, home: Declaration, fits: Fits = _anything) -> Term:
        span = written.span
        match written:
            case tree.Name():
                return self._name(written, home, fits)
            case tree.Literal():
                return terms.Literal(span, written.value)
            case tree.Member():
                return self._member(written, home, fits)
            case tree.Unary():
                return terms.Unary(span, written.operator, self.term(written.operand, home, fits))
            case tree.Binary(operator="and" | "or"):
                return terms.Junction(span, written.operator, self._all(_operands(written), home, fits))
            case tree.Binary():
                return terms.Binary(span, written.operator, *self._all(written[2:], home, fits))
            case tree.Conditional():
                return terms.Conditional(span, *self._all(written[1:], home, fits))
            case tree.Call():
                return self._call(written, home, fits, fits)
            case tree.Quantity():
                return terms.Quantity(span, self.term(written.value, home, fits), self.term(written.unit, home))
            case tree.Index():
                return terms.Index(span, *self._all(written[1:], home, fits))
            case tree.Sequence():
                return terms.Sequence(span, self._all(written.items, home, fits))
            case tree.Unbounded():
                return terms.Unbounded(span)
            case tree.Body():
                return terms.Body(span, Declaration(written.calculation, home, home.document, self))
            case tree.Unread():
                return terms.Uninterpreted(span, written.description, self._all(written.operands, home, fits))
        assert_never(written)

    def _all(self, written: tuple[tree.Expression, ...], home: Declaration, fits: Fits) -> tuple[Term, ...]:
        return tuple([self.term(each, home, fits) for each in written])

    def _optional(self, written: tree.Expression | None, home: Declaration, fits: Fits = _anything) -> Term | None:
        return written and self.term(written, home, fits)

    def _name(self, written: tree.Name, home: Declaration, fits: Fits) -> Term:
        found = self.scopes.resolve(written, home, fits)
        if isinstance(found.target, Declaration) or found.rivals:
            return self._of_the_payload(found, home) if len(found.path) > 1 else found
        if found.name in CONTEXT_WORDS and len(found.path) >= len(found.names) - 1:
            return terms.Context(written.span, found.name)
        # Last, so that the library's many features hide none of the user's.
        if not found.path and len(found.names) == 1 and owners_of(found.name):
            for scope in home.lineage():
                if scope.kind is not Kind.PACKAGE and (inherited := self.scopes.from_library(scope, found.name)):
                    return found._replace(path=tuple(inherited), scope=scope)
        return found

    def _of_the_payload(self, found: Reference, home: Declaration) -> Term:
        """In a transition that accepts `E`, `E::x` is a field of what it has accepted."""
        payload = self._payload_around(home, found.path[-2])
        return terms.Member(found.span, _to(payload, found.span, home), found.name, found.target) if payload else found

    def _member(self, written: tree.Member, home: Declaration, fits: Fits) -> Term:
        base, name = self.term(written.base, home, fits), written.name.parts[-1]
        word = base.word if isinstance(base, terms.Context) else None
        if isinstance(base, Reference) and len(base.names) == 1 and not declared(base) and not base.rivals:
            word = base.name
        if word == "this" and (part := self._part_with(name, home)):
            return self._name(written.name._replace(span=written.span), part, _anything)
        if word in dialect.QUALIFIERS:
            return self._name(written.name._replace(span=written.span), home, fits)
        if word in dialect.PAYLOADS or declared(base):  # so that its fields resolve
            payload = self._payload_around(home, declared(base))
            base = _to(payload, base.span, home) if payload else base
        found = self.scopes.distinct(self._members(base, written.name, home))
        if name == "result" and not any(isinstance(each, Declaration) for each in found):
            owner = declared(base.callee if isinstance(base, terms.Call) else base)
            if owner is None or owner.kind in (Kind.CALC, Kind.CONSTRAINT):
                return base
        rivals = tuple(each for each in found if isinstance(each, Declaration) and len(found) > 1)
        return terms.Member(written.span, base, name, found[0] if len(found) == 1 else None, rivals)

    def _members(self, base: Term, name: tree.Name, home: Declaration) -> list[Target]:
        if len(name.parts) > 1:
            return list(filter(None, [self.scopes.resolve(name, home).target]))
        while isinstance(base, terms.Index):
            base = base.base
        owner = base.target if isinstance(base, terms.Named) else None
        return self.scopes.member(owner, name.parts[0], home) if owner else []

    def _part_with(self, name: str, home: Declaration) -> Declaration | None:
        """`this` is the part in a behaviour or a constraint. In the body of a value it is that value, as in fsmc."""
        owner = next((each for each in home.lineage() if each.kind in DATA or each.kind is Kind.PART), None)
        has_it = owner and any(isinstance(each, Declaration) for each in self.scopes.member(owner, name, home))
        return owner if has_it else None

    def _payload_around(self, home: Declaration, event: Target | None) -> Declaration | None:
        for scope in home.lineage():
            if scope.kind is Kind.TRANSITION and scope.members and Modifier.PAYLOAD in scope.members[0].modifiers:
                payload = scope.members[0]
                return payload if event is None or event in self.inheritance.classifiers(payload)[1:] else None
        return None

    def _call(self, written: tree.Call, home: Declaration, fits_callee: Fits, fits: Fits) -> Term:
        callee = self.term(written.callee, home, fits_callee)
        if (found := declared(callee)) and found.kind in (Kind.STATE, Kind.TRANSITION):
            callee = self.term(written.callee, home, _may_be_an_event)
        values = self._all(tuple(each.value for each in written.arguments), home, fits)
        names = tuple(each.name and each.name.parts[-1] for each in written.arguments)
        return terms.Call(written.span, callee, values, names, written.is_new)

    def formula(self, text: Span, home: Declaration) -> Term:
        return self.term(parse_formula(text), home)

    def subject(self, text: Span, home: Declaration) -> Term:
        """What a directive or a metadata is about. A word that is an operator in formulas is a name here."""
        is_word = text.text.isidentifier() and text.text not in ("self", "this")
        written = tree.Name(text, (text.text,)) if is_word else parse_formula(text)
        return self.term(written, home, lambda found: isinstance(found, Entry) or found.kind is not Kind.METADATA)

    # The heading of a declaration. It is looked up around the declaration, which cannot stand for itself.

    def _around(self, written: tree.Expression, heir: Declaration, fits: Fits = _anything) -> Term:
        return self.term(written, heir.owner or heir, lambda found: found is not heir and fits(found))

    def type(self, written: tree.Reference, heir: Declaration) -> Term:
        """The library's types need no import."""
        found = self._around(written, heir)
        if isinstance(found, Reference) and len(found.names) == 1 and not found.path and not found.rivals:
            return found._replace(path=tuple(filter(None, [library.anywhere(found.name)])))
        return found

    def event(self, written: tree.Expression, heir: Declaration) -> Term:
        if isinstance(written, tree.Literal) and isinstance(written.value, str):
            written = tree.Name(written.span, (written.value,))
        found = self._around(written, heir, _may_be_an_event)
        if isinstance(found, Reference) and len(found.names) == 1 and not found.path and not found.rivals:
            return found._replace(path=tuple(filter(None, [library.entry("ScalarValues").member(found.name)])))
        return found

    def reference(self, written: tree.Reference, heir: Declaration, redefines: tuple[Term, ...]) -> Term:
        """What it redefines is no longer inherited, so in `exhibit s :>> s` the first `s` is one further out."""
        gone = set(map(declared, redefines)) if isinstance(written, tree.Name) and len(written.parts) == 1 else ()

        def fits(found: Target) -> bool:
            """`entry a; exit a;` make two members called `a`, and each means the real one."""
            if isinstance(found, Entry):
                return True
            is_named_after = found.is_anonymous and found.syntax.references
            is_passed_over = found.owner is heir.owner or not found.modifiers.isdisjoint(STATE_ACTIONS)
            is_end = Modifier.END in found.modifiers and Modifier.END in heir.modifiers
            return not (is_named_after and is_passed_over) and not is_end

        found = self._around(written, heir, lambda each: fits(each) and each not in gone)
        return self._around(written, heir, fits) if gone and not declared(found) else found

    def redefinition(self, written: tree.Reference, heir: Declaration) -> Term:
        """KerML 8.2.3.5.1: it is looked for among what the owner inherits, and not among its own members."""
        owner = heir.owner or heir
        if isinstance(written, tree.Name) and len(written.parts) == 1:
            name = written.parts[0]
            inherited = self.scopes.inherited(owner, name, set()) or self.scopes.from_library(owner, name)
            if found := self.scopes.distinct(inherited):
                rivals = tuple(each for each in found if isinstance(each, Declaration) and len(found) > 1)
                return Reference(written.span, written.parts, owner, () if rivals else (found[0],), owner, rivals)
        return self._around(written, heir, lambda found: found.owner is not owner or not _is_redefining(found))

    def requirement_named_by(self, claim: Declaration) -> Term | None:
        """By the grammar `satisfy requirement r;` declares an empty `r`. Whoever writes it means the one there is."""
        if (claim.kind is Kind.SATISFY or Modifier.VERIFY in claim.modifiers) and claim.name and not claim.members:
            name = tree.Name(claim.span, (claim.name,))
            found = self._around(name, claim, lambda each: each.kind == Kind.REQUIREMENT and not _is_a_claim(each))
            return found if declared(found) else None
        return None

    def value(self, feature: Declaration) -> Term:
        """In `in x = x`, the second `x` is the one further out."""
        written = feature.syntax.value or tree.Sequence(feature.span, ())
        name, owner = feature.written_name, feature.owner or feature

        def fits(found: Target) -> bool:
            is_namesake = isinstance(found, Declaration) and found.written_name == name
            return not (is_namesake and found.owner in self.inheritance.classifiers(owner))

        found = self._around(written, feature, fits)
        is_a_variant = isinstance(found, terms.Member) and not declared(found.base) and found.base.span.text == name
        return self._around(written, feature) if is_a_variant else found

    def multiplicity(self, feature: Declaration) -> tuple[Term | None, Term] | None:
        low, high = feature.syntax.multiplicity or (None, None)
        return (low and self._around(low, feature), self._around(high, feature)) if high else None

    def unit_for_multiplicity(self, feature: Declaration) -> Term | None:
        low, high = feature.syntax.multiplicity or (None, None)
        if low or high is None or feature.kind not in DATA or isinstance(high, tree.Literal | tree.Unbounded):
            return None
        found = self._around(high, feature)
        counts = (each for each in map(declared, terms.names_in(found)) if each and each.kind in DATA)
        return found if all(self.is_unit(each) for each in counts) else None

    def is_unit(self, feature: Declaration) -> bool:
        entries = (each for one in self.inheritance.classifiers(feature) for each in one.ancestry.library)
        return not feature.is_definition and any(
            each.is_a("MeasurementReferences::MeasurementUnit") for each in entries
        )

    def detail(self, home: Declaration) -> terms.Detail | None:
        detail = home.syntax.detail
        inline = {id(each.syntax): each for each in home.members} if home.members else {}
        match detail:
            case tree.Accept():
                return self._accept(detail, home)
            case tree.Transition():
                return self._transition(detail, home, inline.get(id(detail.effect)))
            case tree.Assignment():
                return terms.Assignment(self.term(detail.target, home), self.term(detail.value, home))
            case tree.Send():
                payload = detail.payload and self._sent(detail.payload, home)
                return terms.Send(payload, self._optional(detail.via, home), self._optional(detail.to, home))
            case tree.If():
                condition = self._around(detail.condition, home)
                return terms.If(condition, inline[id(detail.when_true)], inline.get(id(detail.when_false)))
            case tree.While():
                goes_on, body = self._optional(detail.condition, home), inline[id(detail.body)]
                return terms.While(goes_on, body, self._optional(detail.until, home))
            case tree.For():
                values = self._around(detail.values, home)
                return terms.For(inline[id(detail.variable)], values, inline[id(detail.body)])
            case tree.Connector():
                ends = tuple(self._around(each, home) for each in detail.ends)
                item = detail.payload and self.event(detail.payload, home)
                return terms.Connector(ends, item, self._all(detail.sizes, home, _anything))
            case tree.Satisfy():
                return terms.Satisfy(detail.by and self._around(detail.by, home))
            case tree.Formula():
                return terms.Formula(detail.span)
            case tree.Names():
                resolve = self.event if home.kind is Kind.DEFER else self._around
                return terms.Listed(tuple(resolve(each, home) for each in detail.items))
            case tree.About():
                return terms.Listed(tuple(self._around(each, home) for each in detail.targets))
            case tree.Import() | tree.Text() | None:
                return None
        assert_never(detail)

    def _sent(self, written: tree.Expression, home: Declaration) -> Term:
        if isinstance(written, tree.Call):
            return self._call(written, home, _may_be_sent, _anything)
        return self.term(written, home, _may_be_sent if isinstance(written, tree.Name) else _anything)

    def _accept(self, written: tree.Accept, home: Declaration) -> terms.Accept:
        payload = home.members[0] if written.event else None
        return terms.Accept(
            written.span,
            terms.Occasion(written.kind),
            payload.ancestry.types[0] if payload else None,
            payload,
            self._optional(written.argument, home),
            written.via and self._around(written.via, home),
            written.span.text.startswith("on"),
        )

    def _transition(self, written: tree.Transition, home: Declaration, effect: Declaration | None) -> terms.Transition:
        guard = self._optional(written.guard, home)
        is_otherwise = isinstance(guard, Reference) and guard.names == (dialect.OTHERWISE,) and not guard.path
        return terms.Transition(
            written.source and self._around(written.source, home),
            written.trigger and self._accept(written.trigger, home),
            None if is_otherwise else guard,
            written.is_else or is_otherwise,
            effect,
            written.target and self._around(written.target, home),
            written.history,
            self._optional(written.priority, home),
        )


def _to(target: Declaration, span: Span, home: Declaration) -> Reference:
    return Reference(span, (target.label,), home, (target,), target.owner)


def _is_redefining(found: Target) -> bool:
    return isinstance(found, Declaration) and found.is_anonymous


def _is_a_claim(found: Target) -> bool:
    return isinstance(found, Declaration) and Modifier.VERIFY in found.modifiers


def _operands(chain: tree.Binary) -> tuple[tree.Expression, ...]:
    found, rest = [chain.right], chain.left
    while isinstance(rest, tree.Binary) and rest.operator == chain.operator:
        found.append(rest.right)
        rest = rest.left
    return (rest, *reversed(found))
