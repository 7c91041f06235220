"""Builds the details of actions, triggers and transitions."""

from collections.abc import Mapping
from typing import Any

from statecert.base.diagnostics import Code, error
from statecert.syntax import tree
from statecert.syntax.automaton import Clause, Parts
from statecert.syntax.expressions import token_span
from statecert.syntax.lexer import Token

_HISTORIES = {"H": "shallow", "H*": "deep", "history": "shallow", "deep_history": "deep"}


def by_label(parts: Parts) -> dict[str, Clause]:
    return {part.label: part for part in parts if isinstance(part, Clause)}


def content(clauses: Mapping[str, Clause], label: str) -> Any:
    """The one part of an optional clause."""
    clause = clauses.get(label)
    return clause.parts[0] if clause and clause.parts else None


def references_in(parts: Parts) -> tuple[tree.Reference, ...]:
    return tuple(part for part in parts if isinstance(part, tree.Reference))


def simple_name(reference: tree.Expression) -> str | None:
    return reference.parts[0] if isinstance(reference, tree.Name) and len(reference.parts) == 1 else None


def declared_name(reference: tree.Reference) -> str:
    name = simple_name(reference)
    if name is None:
        raise error(Code.E_SYNTAX, f"expected a simple name, found '{reference.span.one_line}'", reference.span)
    return name


def payload_of(payload: Clause) -> tuple[str | None, tree.Reference | None]:
    """The name and the type in `x : T`, or in a lone `T`."""
    clauses = by_label(payload.parts)
    head = content(clauses, "head")
    types = references_in(clauses["typed_by"].parts if "typed_by" in clauses else payload.parts)
    if not types and clauses.keys() <= {"head", "multiplicity"}:
        return None, head
    return declared_name(head) if head else None, types[0] if types else None


def _is_plain(payload: Clause) -> bool:
    labels = [part.label if isinstance(part, Clause) else None for part in payload.parts]
    return labels == ["head"] or (labels in (["typed_by"], ["head", "typed_by"]) and len(payload.parts[-1].parts) == 1)


def accept(clause: Clause) -> tree.Accept:
    clauses = by_label(clause.parts)
    via = content(clauses, "via")
    payload = clauses.get("payload")
    name, event = payload_of(payload) if payload else (None, None)
    for position, part in enumerate(clause.parts):
        if isinstance(part, Token):
            if payload and "typed_by" not in by_label(payload.parts) and event:
                name, event = declared_name(event), None
            return tree.Accept(clause.span, part.text, event, name, clause.parts[position + 1], via)
    rest = None
    if payload and not _is_plain(payload):
        rest = tree.Unread(payload.span, "a payload with more than a name and one type")
    return tree.Accept(clause.span, "event", event, name, rest, via)


def _send(clause: Clause) -> tree.Send:
    clauses = by_label(clause.parts)
    return tree.Send(content(clauses, "sent"), content(clauses, "via"), content(clauses, "receiver"))


def _update(clause: Clause) -> tree.Assignment:
    target, operator, *operand = clause.parts
    if not isinstance(target, tree.Reference | tree.Index):
        raise error(Code.E_SYNTAX, f"cannot assign to '{target.span.one_line}'", target.span)
    if operator.kind in ("=", ":="):
        return tree.Assignment(target, operand[0])
    amount = operand[0] if operand else tree.Literal(token_span(clause.span, operator), 1)
    return tree.Assignment(target, tree.Binary(clause.span, operator.kind[0], target, amount))


def _if(clause: Clause) -> tree.If:
    guard, when_true, *when_false = clause.parts
    if isinstance(guard.parts[0], Token):
        raise error(Code.E_SYNTAX, "expected a condition, found 'else'", token_span(clause.span, guard.parts[0]))
    return tree.If(guard.parts[0], when_true, when_false[0] if when_false else None)


def _while(clause: Clause) -> tree.While:
    clauses = by_label(clause.parts)
    body = next(part for part in clause.parts if isinstance(part, tree.Element))
    return tree.While(content(clauses, "condition"), body, content(clauses, "until"))


def step(clause: Clause) -> tuple[str, tree.Detail] | None:
    """The kind and the detail of an element that is this one clause."""
    match clause.label:
        case "send":
            return "send", _send(clause)
        case "assign":
            return "assign", tree.Assignment(*clause.parts)
        case "update":
            return "assign", _update(clause)
        case "terminate":
            return "terminate", tree.Names(tuple(clause.parts))
        case "deferral":
            return "defer", tree.Names(tuple(clause.parts))
        case "if_action":
            return "if", _if(clause)
        case "while_action":
            return "while", _while(clause)
        case "for_action":
            return "for", tree.For(*clause.parts)
        case "formula":
            return "property", tree.Formula(clause.span)
    return None


def _history(clause: Clause) -> str:
    written = "".join(token.text for token in clause.parts)
    if written not in _HISTORIES:
        raise error(Code.E_SYNTAX, f"expected '[H]' or '[H*]', found '[{written}]'", clause.span)
    return _HISTORIES[written]


def transition(clauses: Mapping[str, Clause], source: tree.Reference | None) -> tree.Transition:
    target = clauses.get("target") or clauses.get("else_target")
    history = by_label(target.parts).get("history") if target else None
    guard = content(clauses, "guard")
    return tree.Transition(
        source=references_in(clauses["source"].parts)[0] if "source" in clauses else source,
        trigger=accept(clauses["accept"]) if "accept" in clauses else None,
        guard=None if isinstance(guard, Token) else guard,
        is_else=isinstance(guard, Token) or "else_target" in clauses,
        effect=content(clauses, "effect"),
        target=references_in(target.parts)[0] if target else None,
        history=_history(history) if history else None,
        priority=content(clauses, "priority"),
    )


def is_bare(element: tree.Element) -> bool:
    """Whether this is `x;` or `x = 1;`, with nothing else that would make it a declaration."""
    return (
        element.kind == "reference"
        and element.name is not None
        and element.value_operator != "default"
        and not (element.modifiers or element.tags or element.short_name or element.multiplicity or element.body)
        and not (element.typed_by or element.specializes or element.redefines or element.references)
    )


def as_name(element: tree.Element) -> tree.Name:
    return tree.Name(element.name_span or element.span, (element.name or "",))


def read_as_statements(action: tree.Element) -> None:
    """As in fsmc, `n = 1;` assigns and `Beep;` performs. As declarations they would silently do nothing."""
    for member in filter(is_bare, action.body):
        if member.value is None:
            member.kind, member.references, member.modifiers = "action", as_name(member), frozenset({"perform"})
        else:
            member.kind, member.detail = "assign", tree.Assignment(as_name(member), member.value)
        member.name = member.name_span = member.value = member.value_operator = None
        action.modifiers |= {"sequence"}
