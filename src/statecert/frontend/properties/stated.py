"""The properties and assumptions that are written as formulas: in directives, metadata and fsmc's statements."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.source import Source, Span
from statecert.frontend.behaviour.reader import Behaviour
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.annotations import directives_in, links_of, metadata_of
from statecert.frontend.instance.ledger import Use
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.problems import UnreadError
from statecert.frontend.properties.catalogue import UNNUMBERED, Catalogue
from statecert.frontend.properties.formulas import Formulas, always, logic_of, looks_back
from statecert.frontend.properties.requirements import linked_id
from statecert.frontend.properties.sentences import Sentences
from statecert.frontend.properties.suppliers import is_about_neighbours
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.features import Feature
from statecert.frontend.semantic.kinds import Kind
from statecert.model.expr import Expr, Fact, Op, atom, looks_ahead, node
from statecert.model.operators import Measure, Window
from statecert.model.system import Assumption, Logic, Property
from statecert.syntax.directives import PROPERTY_WORDS, Directive, state_settings, trimmed, unquoted
from statecert.syntax.lexer import unquote

_ONLY_THE_START = "it only looks back, so it speaks of the start alone; for every step, write G (...)"
PREFIXES = {"ltl": "LTL", "ctl": "CTL", "waypoint": "WAY", "complete": "COMPLETE", "shall": "SHALL"}
_KEYS = ("name", "formula", "ltl", "sentence", "kind", "req", "desc", "description", "undecided")
_SHORT_FORM = r"""(?!(?:name|formula|ltl|kind|req|desc|description)\s*=|sentence\s*=.*\bname\s*=)"""
_SHORT_FORM += r"""([\w-]+)\s*[=:]\s*("(?:[^"\\]|\\.)*"|.*?)[\s;]*"""
_SHORT_FORM += r"""((?:\b(?:req|desc|kind)\s*=(?!=).*)?)"""
_NAME = r"(?:'[^']*'|[^\s'])+"


class StatedProperties:
    def __init__(
        self, reach: Reach, behaviour: Behaviour, expressions: Expressions, formulas: Formulas, catalogue: Catalogue
    ) -> None:
        self._reach, self._behaviour, self._expressions = reach, behaviour, expressions
        self._ledger, self._formulas, self._catalogue = reach.world.ledger, formulas, catalogue
        self.fairness: list[Assumption] = []
        self.assumptions: list[Assumption] = []
        self.sentences = Sentences(reach.survey, formulas)
        self.unfitting = self.sentences.unfitting  # the formulas with a name that this system does not have

    def read(self, holder: Instance) -> None:
        for directive, scope in directives_in(holder, *PROPERTY_WORDS, "fair", "assume", "state"):
            with self._ledger.reading():
                if found := self._directive(directive, scope):
                    self._add(found, scope.declaration.marks_of(directive))
        for metadata in metadata_of(holder, "TemporalProperty"):
            with self._ledger.reading():
                values = {each.label: _text_of(each) for each in metadata.feature.usages if each.valued}
                if metadata.name:
                    values.setdefault("name", metadata.span)
                owner = metadata.feature.own.owner
                found = self._named(
                    values,
                    metadata.feature.own.extent,
                    holder.scope(owner if owner in holder.feature.conforms else None),
                )
                self._add(replace(found, id=metadata.name or found.id), links_of(metadata))
        for stated in (holder.of(each) for each in holder.feature.usages if each.kind is Kind.PROPERTY):
            self._ledger.take(stated, Use.SETTLED)
            if isinstance(detail := stated.feature.detail, terms.Formula):
                with self._ledger.reading():
                    own = stated.feature.own
                    self._add(
                        self.plain(stated.label, detail.span, own.extent, holder.scope(own.owner), None),
                        links_of(stated),
                    )

    def _add(self, found: Property, links: Sequence[Directive]) -> None:
        self._catalogue.add(replace(found, requirements=(*found.requirements, *(linked_id(each)[0] for each in links))))

    def plain(self, name: str, text: Span, span: Span, scope: Scope, expected: Logic | None) -> Property:
        text = unquoted(trimmed(text, ";"))
        try:
            logic, formula = self._formulas.property(text, scope, expected)
        except InputError as failure:
            return self.sentences.left_open(name, text, span, failure)
        remark = None if looks_ahead(formula) else _ONLY_THE_START
        return Property(name, logic, formula, text.one_line, span, remark=remark)

    def _directive(self, directive: Directive, scope: Scope) -> Property | None:
        word, arguments, span = directive.word, directive.arguments, directive.span
        name = PREFIXES.get(word, "ASSUME") + UNNUMBERED
        if word in ("ltl", "ctl"):
            return self.plain(name, arguments, span, scope, Logic(word.upper()))
        if word == "shall":
            return self.sentences.property(name, unquoted(arguments), span, scope)
        if word == "waypoint":
            return Property(name, Logic.LTL, self._waypoint(directive, scope), arguments.one_line, span)
        if word == "complete":
            directive.match("", "with nothing after it")
            machines = self._reach.survey.machines_at(scope.instance) or self._reach.survey.machines
            handled = node(Op.NOT, node(Op.OR, *(atom(Fact.DISCARDED, each.path) for each in machines)))
            return Property(
                name, Logic.LTL, always(handled, Logic.LTL), "every delivered event enables a transition", span
            )
        if word == "property":
            return self._named(_property_keys(directive), span, scope)
        if word == "state":
            self._state(directive, scope)
            return None
        self._assumption(directive, name, scope)
        return None

    def _assumption(self, directive: Directive, name: str, scope: Scope) -> None:
        word, arguments, span = directive.word, directive.arguments, directive.span
        if word == "assume":
            formula = claim = self._formulas.property(unquoted(arguments), scope, Logic.LTL)[1]
        elif (formula := self._formulas.as_written(unquoted(arguments), scope)).is_temporal or looks_back(formula):
            raise error(
                Code.E_DIRECTIVE, "@fsm:fair takes an event or a condition", arguments, "use @fsm:assume for a formula"
            )
        else:
            claim = node(Op.GLOBALLY, node(Op.FINALLY, formula))
        if is_about_neighbours(formula, scope.instance, self._reach, self._behaviour, self._expressions):
            remark = "a part assumes this of what its neighbours supply, so it is a property of the system"
            part = scope.instance if scope.instance.kind is Kind.PART else scope.instance.part
            with self._catalogue.stated_by((part.parent or part).path):
                found = Property(name, Logic.LTL, claim, arguments.one_line, span, remark=remark)
                self._add(found, scope.declaration.marks_of(directive))
            return
        assumed = Assumption(self._expressions.data.faults.as_assumed(formula), arguments.one_line, span)
        (self.assumptions if word == "assume" else self.fairness).append(assumed)

    def _waypoint(self, directive: Directive, scope: Scope) -> Expr:
        names = directive.match(rf"({_NAME})\s+before\s+({_NAME})(?:\s+from\s+({_NAME}))?", "W before T [from S]")
        waypoint, target, *start = (self._formulas.as_written(each, scope) for each in names if each)
        ordered = node(Op.WEAK_UNTIL, node(Op.NOT, target), waypoint)
        return node(Op.GLOBALLY, node(Op.IMPLIES, start[0], ordered)) if start else ordered

    def _named(self, values: Mapping[str, Span], span: Span, scope: Scope) -> Property:
        texts = [values[key] for key in ("formula", "ltl", "sentence") if key in values]
        if len(texts) != 1 or "name" not in values:
            raise error(Code.E_DIRECTIVE, "a property needs a name and one formula or sentence", span)
        name, text = _unescaped(values["name"]), texts[0]
        is_sentence = "sentence" in values
        found = (
            self.sentences.property(name, text, span, scope)
            if is_sentence
            else self.plain(name, text, span, scope, None)
        )
        if (
            "kind" in values
            and not is_sentence
            and values["kind"].text.lower() == "reachability"
            and found.logic is Logic.LTL
            and not found.undecidable
        ):
            goal = self._formulas.as_written(unquoted(trimmed(text, ";")), scope)
            goal = goal.args[0] if goal.op is Op.FINALLY else goal
            if not goal.is_temporal:
                remark = "kind=Reachability: read as EF, that some run reaches it"
                found = replace(
                    found, logic=Logic.CTL, formula=node(Op.SOME_RUN, node(Op.FINALLY, goal)), remark=remark
                )
        described = values.get("desc") or values.get("description")
        linked = re.split(r"\s*[,;]\s*", values["req"].text.strip()) if "req" in values else []
        if reason := values.get("undecided"):
            found = replace(found, undecidable=_unescaped(reason) or "it is marked as undecided")
        return replace(found, requirements=tuple(filter(None, linked)), description=described and _unescaped(described))

    def _state(self, directive: Directive, scope: Scope) -> None:
        values, span = state_settings(directive), directive.span
        if scope.instance not in self._behaviour.states:
            raise error(Code.E_DIRECTIVE, "@fsm:state belongs in the body of a state", span)
        for key in values.keys() & {"kind", "do_activity", "submachine"}:
            raise UnreadError(f"{key}= in @fsm:state", values[key], "write it in SysML")
        active = self._behaviour.states[scope.instance]
        if text := values.get("invariant"):
            condition = self._formulas.as_written(text, scope)
            if logic_of(condition, text):
                raise error(Code.E_DIRECTIVE, "an invariant has no temporal operator", text)
            formula = always(node(Op.IMPLIES, active, condition), Logic.LTL)
            self._catalogue.add(Property(f"INV{UNNUMBERED}", Logic.LTL, formula, text.one_line, text))
        if text := values.get("time_invariant"):
            bound = Source(span.place, f"F[<={text.text}] true")
            deadline = self._formulas.as_written(Span(bound, 0, len(bound.text)), scope)
            if deadline.op is not Op.WITHIN or deadline.value.measure is not Measure.TIME:
                raise error(Code.E_DIRECTIVE, "expected a time", text)
            formula = left_within(active, deadline.value.high)
            self._catalogue.add(
                Property(f"INV{UNNUMBERED}", Logic.LTL, formula, f"at most {text.text} in {scope.instance.label}", text)
            )


def _unescaped(value: Span) -> str:
    return unquote(f'"{value.text}"')


def left_within(active: Expr, seconds: Fraction) -> Expr:
    left = node(Op.WITHIN, atom(Fact.EXITED, active.name), value=Window(Measure.TIME, seconds))
    return node(Op.GLOBALLY, node(Op.IMPLIES, active, left))


def _property_keys(directive: Directive) -> dict[str, Span]:
    if not re.fullmatch(_SHORT_FORM, directive.arguments.text, re.IGNORECASE):
        return directive.pairs(directive.arguments, _KEYS)
    name, formula, rest = directive.match(_SHORT_FORM, 'Name = "formula";')
    values = directive.pairs(rest, ("req", "desc", "kind")) if rest else {}
    return values | {key: span for key, span in (("name", name), ("formula", formula)) if span}


def _text_of(setting: Feature) -> Span:
    value = setting.valued.value if setting.valued else None
    if isinstance(value, terms.Literal) and isinstance(value.value, str):
        return unquoted(value.span)
    if isinstance(value, terms.Named):
        return value.span
    raise error(Code.E_DIRECTIVE, f"expected text in quotes for {setting.label}", setting.own.extent)
