"""The properties and assumptions that are written as formulas: in directives, metadata and fsmc's statements."""

import re
from collections.abc import Mapping
from dataclasses import replace

from statecert.base.diagnostics import Code, error
from statecert.base.source import Source, Span
from statecert.elaborate.catalogue import UNNUMBERED, Catalogue
from statecert.elaborate.context import Context
from statecert.elaborate.formulas import Formulas, always, logic_of
from statecert.elaborate.nodes import Node
from statecert.elaborate.problems import unsupported
from statecert.elaborate.requirements import linked_id
from statecert.model.expr import Expr, Fact, Op, atom, node
from statecert.model.system import Assumption, Logic, Property
from statecert.syntax import tree
from statecert.syntax.directives import PROPERTY_WORDS, Directive, state_settings, trimmed, unquoted
from statecert.syntax.lexer import unquote

PREFIXES = {"ltl": "LTL", "ctl": "CTL", "waypoint": "WAY", "complete": "COMPLETE"}
_KEYS = ("name", "formula", "ltl", "kind", "req", "desc", "description", "undecided")
_SHORT_FORM = (
    r"""(?!(?:name|formula|ltl|kind|req|desc|description)\s*=)([\w-]+)\s*[=:]\s*("(?:[^"\\]|\\.)*"|.*?)[\s;]*"""
)
_SHORT_FORM += r"""((?:\b(?:req|desc|kind)\s*=(?!=).*)?)"""
_NAME = r"(?:'[^']*'|[^\s'])+"


class StatedProperties:
    def __init__(self, context: Context, formulas: Formulas, catalogue: Catalogue, states: Mapping[Node, Expr]) -> None:
        self._context, self._formulas, self._catalogue, self._states = context, formulas, catalogue, states
        self.fairness: list[Assumption] = []
        self.assumptions: list[Assumption] = []

    def read(self, holder: Node) -> None:
        annotations, problems = self._context.annotations, self._context.problems
        for directive in annotations.within(holder, *PROPERTY_WORDS, "fair", "assume", "state"):
            with problems.collecting():
                if found := self._directive(directive, holder):
                    self._add(found, annotations.before.get(directive, []))
        for metadata in annotations.metadata(holder, "TemporalProperty"):
            with problems.collecting():
                values = {each.label: _text_of(each) for each in metadata.features if each.valued}
                if metadata.name:
                    values.setdefault("name", metadata.span)
                found = self._named(values, metadata.element.span, holder)
                self._add(replace(found, id=metadata.name or found.id), annotations.of(metadata, "req"))
        for feature in holder.features:
            if isinstance(feature.element.detail, tree.Formula):
                with problems.collecting():
                    found = self.plain(feature.label, feature.element.detail.span, feature.element.span, holder, None)
                    self._add(found, annotations.of(feature, "req"))

    def _add(self, found: Property, links: list[Directive]) -> None:
        self._catalogue.add(replace(found, requirements=(*found.requirements, *(linked_id(each)[0] for each in links))))

    def plain(self, name: str, text: Span, span: Span, holder: Node, expected: Logic | None) -> Property:
        text = unquoted(trimmed(text, ";"))
        return Property(name, *self._formulas.property(text, holder.own, expected), text.one_line, span)

    def _directive(self, directive: Directive, holder: Node) -> Property | None:
        word, arguments, span = directive.word, directive.arguments, directive.span
        name = PREFIXES.get(word, "") + UNNUMBERED
        if word in ("ltl", "ctl"):
            return self.plain(name, arguments, span, holder, Logic(word.upper()))
        if word == "waypoint":
            return Property(name, Logic.LTL, self._waypoint(directive, holder), arguments.one_line, span)
        if word == "complete":
            directive.match("", "with nothing after it")
            machines, chosen = self._context.structure.machines, self._context.structure.machines_at(holder)
            handled = node(Op.NOT, node(Op.OR, *(atom(Fact.DISCARDED, each.path) for each in chosen or machines)))
            return Property(
                name, Logic.LTL, always(handled, Logic.LTL), "every delivered event enables a transition", span
            )
        if word == "property":
            return self._named(_property_keys(directive), span, holder)
        if word == "state":
            self._state(directive, holder)
        elif word == "assume":
            formula = self._formulas.property(unquoted(arguments), holder.own, Logic.LTL)[1]
            self.assumptions.append(Assumption(formula, arguments.one_line, span))
        else:
            condition = self._formulas.as_written(unquoted(arguments), holder.own)
            if condition.is_temporal:
                raise error(
                    Code.E_DIRECTIVE,
                    "@fsm:fair takes an event or a condition",
                    arguments,
                    "use @fsm:assume for a formula",
                )
            self.fairness.append(Assumption(condition, arguments.one_line, span))
        return None

    def _waypoint(self, directive: Directive, holder: Node) -> Expr:
        names = directive.match(rf"({_NAME})\s+before\s+({_NAME})(?:\s+from\s+({_NAME}))?", "W before T [from S]")
        waypoint, target, *start = (self._formulas.as_written(each, holder.own) for each in names if each)
        ordered = node(Op.WEAK_UNTIL, node(Op.NOT, target), waypoint)
        return node(Op.GLOBALLY, node(Op.IMPLIES, start[0], ordered)) if start else ordered

    def _named(self, values: Mapping[str, Span], span: Span, holder: Node) -> Property:
        text = values.get("formula") or values.get("ltl")
        if text is None or "name" not in values or ("formula" in values and "ltl" in values):
            raise error(Code.E_DIRECTIVE, "a property needs a name and one formula", span)
        found = self.plain(_unescaped(values["name"]), text, span, holder, None)
        if "kind" in values and values["kind"].text.lower() == "reachability" and found.logic is Logic.LTL:
            goal = self._formulas.as_written(unquoted(trimmed(text, ";")), holder.own)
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

    def _state(self, directive: Directive, holder: Node) -> None:
        values, span = state_settings(directive), directive.span
        if holder not in self._states:
            raise error(Code.E_DIRECTIVE, "@fsm:state belongs in the body of a state", span)
        for key in values.keys() & {"kind", "do_activity", "submachine"}:
            raise unsupported(f"{key}= in @fsm:state", values[key], "write it in SysML")
        active = self._states[holder]
        if text := values.get("invariant"):
            condition = self._formulas.as_written(text, holder.own)
            if logic_of(condition, text):
                raise error(Code.E_DIRECTIVE, "an invariant has no temporal operator", text)
            formula = always(node(Op.IMPLIES, active, condition), Logic.LTL)
            self._catalogue.add(Property(f"INV{UNNUMBERED}", Logic.LTL, formula, text.one_line, text))
        if text := values.get("time_invariant"):
            bound = Source(span.place, f"F[<={text.text}] true")
            deadline = self._formulas.as_written(Span(bound, 0, len(bound.text)), holder.own)
            formula = left_within(active, deadline.value)
            self._catalogue.add(
                Property(f"INV{UNNUMBERED}", Logic.LTL, formula, f"at most {text.text} in {holder.label}", text)
            )


def _unescaped(value: Span) -> str:
    return unquote(f'"{value.text}"')


def left_within(active: Expr, seconds: object) -> Expr:
    left = node(Op.WITHIN_TIME, atom(Fact.EXITED, active.name), value=seconds)
    return node(Op.GLOBALLY, node(Op.IMPLIES, active, left))


def _property_keys(directive: Directive) -> dict[str, Span]:
    if not re.fullmatch(_SHORT_FORM, directive.arguments.text, re.IGNORECASE):
        return directive.pairs(directive.arguments, _KEYS)
    name, formula, rest = directive.match(_SHORT_FORM, 'Name = "formula";')
    values = directive.pairs(rest, ("req", "desc", "kind")) if rest else {}
    return values | {key: span for key, span in (("name", name), ("formula", formula)) if span}


def _text_of(feature: Node) -> Span:
    value = feature.valued.element.value if feature.valued else None
    if isinstance(value, tree.Literal) and isinstance(value.value, str):
        return unquoted(value.span)
    if isinstance(value, tree.Reference):
        return value.span
    raise error(Code.E_DIRECTIVE, f"expected text in quotes for {feature.label}", feature.element.span)
