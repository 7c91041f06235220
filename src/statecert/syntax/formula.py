"""Reads an LTL or CTL formula into syntax-tree expressions.

Temporal operators are Unary and Binary nodes named as they are written, `A[p U q]` is `AU`, and `F[<=n unit] p` is
a Binary `within` of the bound and `p`.
"""

import re
from collections.abc import Iterator

from statecert.base.diagnostics import MAX_NESTING, Code, InputError, error
from statecert.base.source import Span
from statecert.syntax import tree
from statecert.syntax.automaton import Builder, Parts, advance, build
from statecert.syntax.expressions import name, number, token_span
from statecert.syntax.lexer import Token, unquote
from statecert.syntax.tables import END, load_tables

_TOKEN = re.compile(
    r"""\s*+(?:
      (?P<WITHIN>F\s*\[\s*<=)
    | (?P<QUANTIFIER>[AE]\s*\[(?!\d+\]))
    | (?P<word>[^\W\d][\w\u0300-\u036f]*(?:\[\d+\]|\#\(\d+\))?)
    | (?P<NUMBER>(?:[0-9]*+\.[0-9]++|[0-9]++)(?:[eE][+-]?[0-9]+)?)
    | (?P<NAME>'(?:[^'\\]|\\.)*+')
    | (?P<STRING>"(?:[^"\\]|\\.)*+")
    | (?P<symbol><[-=]>|[-=]>|<>|\[\]|[<>=!]=|&&|\|\||::|\S)
    )""",
    re.VERBOSE,
)

_OPERATORS = {
    spelling: (terminal, meaning)
    for terminal, meaning, spellings in (
        ("IFF", "iff", "<-> <=>"),
        ("IMPLIES", "implies", "-> => implies"),
        ("OR", "or", "|| | or OR"),
        ("AND", "and", "&& & and AND"),
        ("PREFIX", "not", "! not NOT"),
        ("PREFIX", "G", "[]"),
        ("PREFIX", "F", "<>"),
        ("COMPARE", "==", "="),
        ("TRUTH", "true", "true TRUE True"),
        ("TRUTH", "false", "false FALSE False"),
        ("PREFIX", None, "G F X AG AF AX EG EF EX"),
        ("UNTIL", None, "U W R AU EU"),
        ("COMPARE", None, "== != < <= > >="),
        ("SIGN", None, "+ -"),
        ("TIMES", None, "* / %"),
    )
    for spelling in spellings.split()
}


def _tokens(span: Span) -> Iterator[Token]:
    awaits_until: list[bool] = []  # for each open bracket, whether it is that of `A[p U q]` before its `U`
    position, previous = span.start, ""
    while match := _TOKEN.match(span.source.text, position, span.end):
        kind = match.lastgroup or ""
        start, position = match.span(kind)
        text = match[kind]
        if text in _OPERATORS and previous not in (".", "::"):
            kind, text = _OPERATORS[text][0], _OPERATORS[text][1] or text
        elif kind in ("word", "symbol"):
            kind = "NAME" if kind == "word" else text
            text = re.sub(r"#\((\d+)\)", r"[\1]", text)  # SysML's way to name one of several parts
        if kind in ("(", "[", "WITHIN", "QUANTIFIER"):
            awaits_until.append(kind == "QUANTIFIER")
            if len(awaits_until) > MAX_NESTING:
                raise error(Code.E_LIMIT, f"the formula is nested more than {MAX_NESTING} deep", span)
        elif kind in (")", "]"):
            del awaits_until[-1:]
        elif (kind, text) == ("UNTIL", "U") and awaits_until[-1:] == [True]:
            kind, awaits_until[-1] = "PATH_UNTIL", False
        yield Token(kind, text, start, position)
        previous = kind
    yield Token(END, "", span.end, span.end)


def _literal(span: Span, parts: Parts) -> tree.Literal:
    token, place = parts[0], token_span(span, parts[0])
    if token.kind == "NUMBER":
        return tree.Literal(place, number(place))
    return tree.Literal(place, unquote(token.text) if token.kind == "STRING" else token.text == "true")


def _within(span: Span, parts: Parts) -> tree.Binary:
    _, amount, unit, goal = parts
    bound = Span(span.source, amount.start, unit.end)
    return tree.Binary(
        span, "within", tree.Quantity(bound, _literal(span, [amount]), name(token_span(span, unit), [unit])), goal
    )


def _fact(span: Span, parts: Parts) -> tree.Unary:
    if parts[0].text not in ("left", "discarded"):
        raise error(Code.E_DIRECTIVE, "a formula can call only left(state) and discarded(machine)", span)
    return tree.Unary(span, parts[0].text, parts[1])


_BUILDERS: dict[str, Builder] = {
    "binary": lambda span, parts: tree.Binary(span, parts[1].text, parts[0], parts[2]),
    "unary": lambda span, parts: tree.Unary(span, parts[0].text, parts[1]),
    "quantified": lambda span, parts: tree.Binary(span, f"{parts[0].text[0]}U", parts[1], parts[3]),
    "quantity": lambda span, parts: tree.Quantity(span, _literal(span, parts), parts[1]),
    "conditional": lambda span, parts: tree.Conditional(span, *parts),
    "fact": _fact,
    "within": _within,
    "literal": _literal,
    "path": name,
}


def parse_formula(span: Span) -> tree.Expression:
    tables, tokens = load_tables("formula.lark"), list(_tokens(span))
    start = build(tables, span.source, tokens, _BUILDERS)
    if start is None:
        states = [tables.start]
        raise _misfit(span, tokens, next(i for i, token in enumerate(tokens) if not advance(tables, states, token)))
    formula: tree.Expression = start.parts[0]
    return formula


def _misfit(span: Span, tokens: list[Token], position: int) -> InputError:
    token = tokens[position]
    nearby = (each for each in tokens[max(0, position - 1) : position + 1] if each.kind in ("PREFIX", "UNTIL"))
    letter = next((each.text for each in nearby if len(each.text) == 1), None)
    hint = f"if {letter} is a name here and not the operator, quote it: '{letter}'" if letter else None
    if token.kind == END:
        last = token_span(span, tokens[position - 1]) if position else span
        return error(
            Code.E_DIRECTIVE, "the formula ends too early" if position else "the formula is missing", last, hint
        )
    place = token_span(span, token)
    return error(Code.E_DIRECTIVE, f"'{place.text}' cannot stand here in a formula", place, hint)


def path_parts(text: str) -> tuple[str, ...]:
    """Of a name given on the command line."""
    return tuple(part.strip("'") for part in text.replace("::", ".").split("."))
