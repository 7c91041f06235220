"""Builds elements from the clauses of a statement, and refuses those the grammar is too lax to."""

import re
from collections.abc import Callable

from statecert.base.diagnostics import Code, Diagnostic, InputError, error
from statecert.base.source import Span
from statecert.syntax import behaviour, expressions, tree
from statecert.syntax.automaton import Builder, Clause, Parts
from statecert.syntax.behaviour import content, references_in
from statecert.syntax.lexer import Token, unquote
from statecert.syntax.lookahead import words

# Kinds that never leave this module: a lone `;`, an expression followed by `;`, and a statement already reported.
_EMPTY, _EXPRESSION, _REFUSED = "empty", "expression", "refused"

_KIND_WORDS = words(
    "attribute enum occurrence item part port state calc constraint concern analysis verification view viewpoint "
    "rendering merge decide join fork requirement case action metadata package import expose alias filter doc comment "
    "connection interface allocation binding flow message dependency satisfy succession transition property"
)
_KINDS = {
    **{word: word for word in _KIND_WORDS},
    "use": "use case",
    "@": "metadata",
    "connect": "connection",
    "allocate": "allocation",
    "bind": "binding",
}
# Words followed either by their kind and a declaration, or by a reference.
_INTRODUCERS = {
    **dict.fromkeys(("perform", "entry", "do", "exit"), "action"),
    **dict.fromkeys(("assert", "assume", "require"), "constraint"),
    "exhibit": "state",
    "include": "use case",
    "event": "occurrence",
    "verify": "requirement",
    "frame": "concern",
    "render": "rendering",
}
_IMPLIED_USAGES = {
    **_INTRODUCERS,
    **dict.fromkeys(("individual", "snapshot", "timeslice"), "occurrence"),
    **dict.fromkeys(("actor", "stakeholder"), "part"),
    "objective": "requirement",
    "var": "attribute",
    "choice": "state",
}
_IMPLIED_DEFINITIONS = {
    "individual": "occurrence",
    "event": "item",
    "signal": "item",
    "struct": "attribute",
    "datatype": "attribute",
}
_SUBACTIONS = words("entry do exit")
_ONLY_WITH = {
    **{word: frozenset({kind}) for word, kind in _INTRODUCERS.items() if word not in _SUBACTIONS},
    **dict.fromkeys(("parallel", "history", "deep", "shallow", "choice"), words("state")),
    **dict.fromkeys(("library", "standard"), words("package")),
    **dict.fromkeys(("actor", "stakeholder"), words("part")),
    "subject": words("reference"),
    "objective": words("requirement"),
    "assert": words("constraint satisfy property"),
    "not": words("constraint satisfy"),
    "event": words("occurrence item"),
}
_WITH_RESULT = words("calc constraint concern case analysis verification") | {"use case"}
_LISTS = words("typed_by specializes redefines")
_OF_TRANSITIONS = words("source target else_target guard effect priority")
_LINE_START = re.compile(r"^[ \t]*\*?[ \t]?", re.MULTILINE)


class ElementBuilder:
    """Collects errors instead of raising them, so that one run reports several."""

    def __init__(self) -> None:
        self.diagnostics: list[Diagnostic] = []

    def builders(self) -> dict[str, Builder]:
        return {
            **expressions.BUILDERS,
            "literal": self._reporting(expressions.BUILDERS["literal"], _no_value),
            "element": self._reporting(_element, _refused),
            "body_expression": self._reporting(lambda _, parts: _body(parts[0]), _no_value),
            "query": self._reporting(_query, _no_value),
            "branch": self._reporting(_branch, _refused),
            "effect_action": self._reporting(_effect, _refused),
        }

    def top_level(self, start: Clause) -> tuple[tree.Element, ...]:
        root = tree.Element("package", start.span)
        try:
            _fill_body(root, start.parts)
        except InputError as refusal:
            self.diagnostics += refusal.diagnostics
        return root.body

    def _reporting(self, builder: Builder, stand_in: Callable[[Span], object]) -> Builder:
        def build(span: Span, parts: Parts) -> object:
            try:
                return builder(span, parts)
            except InputError as refusal:
                self.diagnostics += refusal.diagnostics
                return stand_in(span)

        return build


def _refused(span: Span) -> tree.Element:
    return tree.Element(_REFUSED, span)


def _no_value(span: Span) -> tree.Literal:
    return tree.Literal(span, 0)


def _body(block: Clause) -> tree.Body:
    calculation = tree.Element("calc", block.span)
    _fill_body(calculation, block.parts)
    return tree.Body(block.span, calculation)


def _query(span: Span, parts: Parts) -> tree.Expression:
    return expressions.query(span, [_body(each) if isinstance(each, Clause) else each for each in parts])


def _branch(span: Span, parts: Parts) -> tree.Element:
    return _Statement(span, parts).finish("action")


def _effect(span: Span, parts: Parts) -> tree.Element:
    return _Statement(span, parts, is_effect=True).finish("action")


def _element(span: Span, parts: Parts) -> tree.Element:
    if not parts:
        return tree.Element(_EMPTY, span)
    if len(parts) == 1 and isinstance(parts[0], Clause) and parts[0].label == "block":
        brace = Span(span.source, span.start, span.start + 1)
        raise error(Code.E_SYNTAX, "this '{' belongs to no declaration", brace, "remove any ';' before it")
    return _Statement(span, parts).finish()


class _Statement:
    """The parts of one statement, sorted on their way into an element."""

    def __init__(self, span: Span, parts: Parts, is_effect: bool = False) -> None:
        self._element = tree.Element("", span)
        self._is_effect = is_effect
        self._modifiers: dict[str, Token] = {}
        self._clauses: dict[str, Clause] = {}
        for part in parts:
            if isinstance(part, Token):
                self._add_word(part)
            else:
                self._add_clause(part)

    def _add_word(self, token: Token) -> None:
        element = self._element
        if token.kind == "def":
            element.is_definition = True
        elif token.text in _KINDS:
            if element.kind == "succession":
                self._modifiers["succession"] = token
            if element.kind != "satisfy":
                element.kind = _KINDS[token.text]
        elif token.kind != "STRING":
            if token.text in self._modifiers:
                raise error(Code.E_SYNTAX, f"'{token.text}' is written twice", self._span_of(token))
            self._modifiers[token.text] = token

    def _add_clause(self, clause: Clause) -> None:
        element, label = self._element, clause.label
        if label in _LISTS:
            setattr(element, label, getattr(element, label) + references_in(clause.parts))
            for part in clause.parts:
                if isinstance(part, Token):
                    self._modifiers["conjugated"] = part
        elif label == "tag":
            element.tags += (clause.parts[0],)
        elif label in self._clauses:
            noun = "reference" if label == "references" else label
            raise error(Code.E_SYNTAX, f"a second {noun} is not allowed here", clause.span)
        self._clauses[label] = clause

    def _span_of(self, token: Token) -> Span:
        return expressions.token_span(self._element.span, token)

    def finish(self, default_kind: str | None = None) -> tree.Element:
        element, clauses = self._element, self._clauses
        is_bare_block = clauses.keys() == {"block"} and not element.kind
        self._fill_declaration()
        head = self._fill_detail(content(clauses, "head"))
        element.kind = element.kind or default_kind or self._implied_kind()
        if head is not None:
            self._place_head(head)
        self._check_modifiers()
        element.modifiers = frozenset(self._modifiers)
        if "block" in clauses:
            _fill_body(element, clauses["block"].parts)
            if "ends" in clauses and not any("end" in each.modifiers for each in element.body):
                element.body = (*_declared_ends(clauses["ends"]), *element.body)
            inherits = element.typed_by or element.specializes or element.redefines or element.references
            if element.kind == "action" and not inherits:
                behaviour.read_as_statements(element)
            if is_bare_block and (self._is_effect or not _SUBACTIONS.isdisjoint(element.modifiers)):
                element.modifiers |= {"sequence"}
        return element

    def _fill_declaration(self) -> None:
        element, clauses = self._element, self._clauses
        if short_name := content(clauses, "short_name"):
            element.short_name, element.name_span = unquote(short_name.text), self._span_of(short_name)
        if name := content(clauses, "declared"):
            element.name, element.name_span = unquote(name.text), self._span_of(name)
        element.references = content(clauses, "references")
        if bounds := clauses.get("multiplicity") or self._end_multiplicity():
            element.multiplicity = (bounds.parts[0] if len(bounds.parts) == 2 else None, bounds.parts[-1])
        if value := clauses.get("value"):
            element.value_operator, element.value = value.parts[0].kind, value.parts[1]

    def _end_multiplicity(self) -> Clause | None:
        for label in ("target", "else_target", "source"):
            if label in self._clauses and (
                bounds := behaviour.by_label(self._clauses[label].parts).get("multiplicity")
            ):
                return bounds
        return None

    def _fill_detail(self, head: tree.Reference | None) -> tree.Reference | None:
        """Returns the head, unless the detail has taken it."""
        element, clauses = self._element, self._clauses
        if element.kind in ("transition", "succession") or not _OF_TRANSITIONS.isdisjoint(clauses):
            self._fill_transition(head)
            return head if "source" in clauses else None
        if "accept" in clauses:
            if not clauses["accept"].span.text.startswith("accept"):
                raise _missing_target(element)
            element.kind, element.detail = "accept", behaviour.accept(clauses["accept"])
        elif element.kind == "metadata" and not element.is_definition:
            element.detail = tree.About(tuple(clauses["about"].parts) if "about" in clauses else ())
            if head is not None and not element.typed_by:
                element.typed_by = (head,)
                return None
        elif element.kind == "satisfy":
            element.detail = tree.Satisfy(content(clauses, "by"))
        else:
            for clause in clauses.values():
                self._fill_from(clause)
        return head

    def _fill_transition(self, head: tree.Reference | None) -> None:
        element, clauses = self._element, self._clauses
        element.detail = detail = behaviour.transition(clauses, head)
        if element.kind == "transition" or "accept" in clauses or "effect" in clauses:
            element.kind = "transition"
            is_complete = detail.target or detail.trigger or "guard" in clauses or "effect" in clauses
        else:
            is_complete = detail.target or not (element.kind or "guard" in clauses)
            element.kind = "succession"
        if not is_complete:
            raise _missing_target(element)

    def _fill_from(self, clause: Clause) -> None:
        element, clauses = self._element, self._clauses
        match clause.label:
            case "imported":
                element.detail = _import(clause, element.span)
            case "condition":
                element.value = clause.parts[0]
            case "expression_statement":
                element.kind, element.value = _EXPRESSION, clause.parts[0]
            case "language":
                language = clause.parts[0]
                element.kind, element.value = "rep", tree.Literal(self._span_of(language), unquote(language.text))
            case "text":
                element.kind = element.kind or "comment"
                element.detail = tree.Text(_LINE_START.sub("", clause.parts[0].text[2:-2]).strip())
            case "ends" | "carried":
                ends = references_in(clauses["ends"].parts) if "ends" in clauses else ()
                payload = content(clauses, "carried")
                sizes = (each for each in clauses.get("ends", clause).parts if isinstance(each, Clause))
                bounds = tuple(bound for each in sizes if each.label == "multiplicity" for bound in each.parts)
                element.detail = tree.Connector(ends, behaviour.payload_of(payload)[1] if payload else None, bounds)
            case _:
                if step := behaviour.step(clause):
                    element.kind, element.detail = step

    def _implied_kind(self) -> str:
        element = self._element
        implied = _IMPLIED_DEFINITIONS if element.is_definition else _IMPLIED_USAGES
        for word in reversed(self._modifiers):
            if word in implied:
                return implied[word]
        if element.is_definition and not element.tags:
            raise error(Code.E_SYNTAX, "expected a keyword such as 'part' or 'state' before 'def'", element.span)
        return "definition" if element.is_definition else "reference"

    def _place_head(self, head: tree.Reference) -> None:
        element = self._element
        introducer = next((token for word, token in self._modifiers.items() if word in _INTRODUCERS), None)
        # In `require #goal g`, the tag stands for the keyword, so g is declared.
        is_introduced = introducer is not None and not (element.tags and element.tags[-1].span.start > introducer.start)
        is_variant = element.kind == "reference" and self._modifiers.keys() & {"variant", "ref"} == {"variant"}
        if is_introduced or is_variant or self._is_effect or element.kind == "satisfy":
            if element.references is not None:
                raise error(Code.E_SYNTAX, "a second reference is not allowed here", element.references.span)
            element.references = head
        elif behaviour.simple_name(head) is not None or element.kind != "reference":
            element.name, element.name_span = behaviour.declared_name(head), head.span
        elif element.value and element.value_operator != "default" and len(self._clauses) == 2 and not self._modifiers:
            element.kind, element.detail = "assign", tree.Assignment(head, element.value)
            element.value = element.value_operator = None
        else:
            element.redefines = (head, *element.redefines)

    def _check_modifiers(self) -> None:
        kind = self._element.kind
        for word, token in self._modifiers.items():
            if word in _ONLY_WITH and kind not in _ONLY_WITH[word]:
                raise error(Code.E_SYNTAX, f"'{word}' does not apply to this {kind}", self._span_of(token))


def _declared_ends(ends: Clause) -> list[tree.Element]:
    """The body of `connect a ::> x to b ::> y` can name `a` and `b`."""
    found, name = [], None
    for part in ends.parts:
        if isinstance(part, tree.Name | tree.Member):
            span = name._replace(end=part.span.end) if name else part.span
            end = tree.Element("reference", span, modifiers=frozenset({"end"}), references=part)
            end.name, end.name_span, name = name and unquote(name.text), name, None
            found.append(end)
        elif isinstance(part, Clause) and part.label == "end_name":
            name = part.span
    return found if any(each.name for each in found) else []


def _import(clause: Clause, statement: Span) -> tree.Import:
    tokens = [part for part in clause.parts if isinstance(part, Token)]
    path = [token for token in tokens if token.kind not in ("*", "**")]
    stars = {token.kind for token in tokens[len(path) :]}
    target = expressions.name(Span(clause.span.source, path[0].start, path[-1].end), path)
    takes_all = Span(statement.source, statement.start, path[0].start).text.split()[-1] == "all"
    return tree.Import(target, "*" in stars, "**" in stars, takes_all, len(tokens) < len(clause.parts))


def _fill_body(owner: tree.Element, parts: Parts) -> None:
    members: list[tree.Element] = [part for part in parts if isinstance(part, tree.Element) and part.kind != _EMPTY]
    if parts and isinstance(parts[-1], Clause):
        result = parts[-1]
        if owner.kind not in _WITH_RESULT:
            raise _misplaced(result.parts[-1], result.span)
        owner.result = result.parts[-1]
    elif members and owner.kind in _WITH_RESULT:
        if members[-1].kind == _EXPRESSION:
            owner.result = members.pop().value
        elif _ends_in_lone_name(owner, members):
            owner.result = behaviour.as_name(members.pop())
    for member in members:
        if member.kind == _EXPRESSION and member.value is not None:
            _read_as_performance(owner, member, member.value)
        elif owner.kind == "metadata" and isinstance(member.detail, tree.Assignment):
            _read_as_redefinition(member, member.detail)
        elif member.kind == "assign" and "assign" not in member.span.text.split(":=")[0].split():
            owner.modifiers |= {"sequence"}
    owner.body = tuple(members)


def _ends_in_lone_name(owner: tree.Element, members: list[tree.Element]) -> bool:
    """`constraint { armed; }` is fsmc's way to write `constraint { armed }`."""
    lone = [member for member in members if behaviour.is_bare(member) and member.value is None]
    inherits = owner.typed_by or owner.specializes or owner.redefines or owner.references
    return owner.kind == "constraint" and not inherits and lone == members[-1:]


def _read_as_performance(owner: tree.Element, member: tree.Element, expression: tree.Expression) -> None:
    """fsmc's `beep();`, in the body of an action."""
    is_plain_call = isinstance(expression, tree.Call) and not expression.arguments and not expression.is_new
    callee = expression.callee if isinstance(expression, tree.Call) else None
    if owner.kind != "action" or not is_plain_call or not isinstance(callee, tree.Reference):
        raise _misplaced(expression, None)
    member.kind, member.references, member.value = "action", callee, None
    member.modifiers |= {"perform"}
    owner.modifiers |= {"sequence"}


def _read_as_redefinition(member: tree.Element, assignment: tree.Assignment) -> None:
    """In metadata, `T::x = 1;` gives a feature its value."""
    if isinstance(assignment.target, tree.Reference):
        member.kind, member.detail, member.redefines = "reference", None, (assignment.target,)
        member.value, member.value_operator = assignment.value, "="


def _missing_target(element: tree.Element) -> InputError:
    last = Span(element.span.source, element.span.end - 1, element.span.end)
    return error(Code.E_SYNTAX, f"expected 'then' and a target, found '{last.text}'", last)


def _misplaced(expression: tree.Expression, unended: Span | None) -> InputError:
    if unended and behaviour.simple_name(expression) is not None:
        return error(Code.E_SYNTAX, "missing ';'", Span(unended.source, unended.end - 1, unended.end))
    hint = "only a constraint or a calculation can end in an expression, and in only one"
    return error(Code.E_SYNTAX, "expected a declaration, found an expression", expression.span, hint)
