"""Reads an LTL or CTL formula into syntax-tree expressions.

Temporal operators are Unary and Binary nodes named as they are written, and `A[p U q]` is `AU`. One with a
window is a Binary `window` of that and the plain operation: the window is a Unary `<=`, `<` or `>=`, or a Binary `,`.
A function is a Unary or a Binary with its name. `forall(k in keys: p)` is a Binary `forall` of `k in keys` and `p`.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NoReturn

from statecert.base.diagnostics import MAX_NESTING, Code, InputError, did_you_mean, error
from statecert.base.source import Span
from statecert.syntax import tree
from statecert.syntax.automaton import Builder, Parts, advance, build
from statecert.syntax.expressions import name, number, token_span
from statecert.syntax.lexer import Token, unquote
from statecert.syntax.tables import END, load_tables

_TOKEN = re.compile(
    r"""\s*+(?:
      (?P<WINDOW>[FGOHUS]\s*\[(?!\d*\]))
    | (?P<QUANTIFIER>[AE]\s*\[(?!\d+\]))
    | (?P<word>[^\W\d][\w\u0300-\u036f]*(?:\[\d+\]|\#\(\d+\))?)
    | (?P<NUMBER>(?:[0-9]*+\.[0-9]++|[0-9]++)(?:[eE][+-]?[0-9]+)?)
    | (?P<NAME>'(?:[^'\\]|\\.)*+')
    | (?P<STRING>"(?:[^"\\]|\\.)*+")
    | (?P<symbol><[-=]>|[-=]>|<>|\[\]|[<>=!]=|&&|\|\||::|\S)
    )""",
    re.VERBOSE,
)

OPERATORS = {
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


_PAST = {"Y": "PREFIX", "Z": "PREFIX", "O": "PREFIX", "H": "PREFIX", "S": "UNTIL"}  # names too, where that fits
OVER_INSTANCES = ("forall", "exists", "count")
FUNCTIONS = {"left": 1, "discarded": 1, "prev": 1, "abs": 1, "min": 2, "max": 2}
_OPERANDS = ("NAME", "NUMBER", "STRING", "TRUTH")
_OPENINGS = ("PREFIX", "WINDOW", "QUANTIFIER", "(", "OVER", "FUNCTION")


def _tokens(span: Span) -> Iterator[Token]:
    awaits_until: list[bool] = []  # for each open bracket, whether it is that of `A[p U q]` before its `U`
    position, previous, source = span.start, "", span.source.text
    while match := _TOKEN.match(source, position, span.end):
        kind = match.lastgroup or ""
        start, position = match.span(kind)
        text, is_called = match[kind], source[position : span.end].lstrip().startswith("(")
        if text in OPERATORS and previous not in (".", "::"):
            kind, text = OPERATORS[text][0], OPERATORS[text][1] or text
        elif is_called and (text in FUNCTIONS or text in OVER_INSTANCES):
            kind = "FUNCTION" if text in FUNCTIONS else "OVER"
        elif kind in ("word", "symbol"):
            kind = "NAME" if kind == "word" else text
            text = re.sub(r"#\((\d+)\)", r"[\1]", text)  # SysML's way to name one of several parts
        elif kind == "WINDOW":
            kind, text = "UNTIL_WINDOW" if text[0] in "US" else kind, text[0]
        if kind in ("(", "[", "WINDOW", "UNTIL_WINDOW", "QUANTIFIER"):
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


def _with_past_operators(tokens: list[Token]) -> list[Token]:
    """One of their letters is a name wherever the rest can then be read."""
    as_operand, as_operator = [False] * len(tokens), [True] * len(tokens)  # whether the rest fits, if it begins so
    for at, token in reversed(list(enumerate(tokens[:-1]))):
        letter = _PAST.get(token.text) if token.kind == "NAME" else None
        if letter:
            as_operand[at] = as_operator[at + 1] or (letter == "PREFIX" and as_operand[at + 1])
            as_operator[at] = letter == "UNTIL" and as_operand[at + 1]
        else:
            begins = token.kind in _OPERANDS or token.kind in _OPENINGS
            as_operand[at], as_operator[at] = begins or token.kind == "SIGN", not begins or token.text == "in"
    found: list[Token] = []
    windows: list[bool] = []  # for each open square bracket, whether it is a window's
    is_after_operand = False
    for at, token in enumerate(tokens):
        letter = _PAST.get(token.text) if token.kind == "NAME" else None
        is_prefix = letter == "PREFIX" and not (is_after_operand or as_operator[at + 1]) and as_operand[at + 1]
        if is_prefix and found[-1:] and found[-1].kind in (".", "::"):
            is_prefix = False
        found.append(
            Token(letter, token.text, token.start, token.end)
            if letter and (is_prefix or (letter == "UNTIL" and is_after_operand))
            else token
        )
        windows += (
            [token.kind.endswith("WINDOW")] if token.kind in ("[", "QUANTIFIER", "WINDOW", "UNTIL_WINDOW") else []
        )
        closes_a_window = token.kind == "]" and bool(windows) and windows.pop()
        is_after_operand = found[-1].kind in (*_OPERANDS, ")", "]") and not closes_a_window
    return found


def _literal(span: Span, parts: Parts) -> tree.Literal:
    token, place = parts[0], token_span(span, parts[0])
    if token.kind == "NUMBER":
        return tree.Literal(place, number(place))
    return tree.Literal(place, unquote(token.text) if token.kind == "STRING" else token.text == "true")


def _amount(span: Span, parts: Parts) -> tree.Quantity:
    return tree.Quantity(span, parts[0], name(token_span(span, parts[1]), parts[1:]))


def _function(span: Span, parts: Parts) -> tree.Unary | tree.Binary:
    function, *arguments = parts
    if FUNCTIONS.get(function.text) != len(arguments):
        takes = f"{function.text} takes {('one value', 'two values')[FUNCTIONS[function.text] - 1]}"
        raise error(Code.E_DIRECTIVE, takes, span)
    return (
        tree.Binary(span, function.text, *arguments) if arguments[1:] else tree.Unary(span, function.text, *arguments)
    )


def _unknown_function(span: Span, parts: Parts) -> NoReturn:
    known = [*FUNCTIONS, *OVER_INSTANCES]
    hint = did_you_mean(parts[0].text, known)
    raise error(Code.E_DIRECTIVE, f"a formula can call only {', '.join(known)}", span, hint)


def _over(span: Span, parts: Parts) -> tree.Binary:
    word, variable, relation, among, body = parts
    if relation.text != "in":
        raise error(Code.E_DIRECTIVE, f"write {word.text}(k in parts: ...)", token_span(span, relation))
    return tree.Binary(
        span, word.text, tree.Binary(span, "in", name(token_span(span, variable), [variable]), among), body
    )


BUILDERS: dict[str, Builder] = {
    "binary": lambda span, parts: tree.Binary(span, parts[1].text, parts[0], parts[2]),
    "unary": lambda span, parts: tree.Unary(span, parts[0].text, parts[1]),
    "quantified": lambda span, parts: tree.Binary(span, f"{parts[0].text[0]}U", parts[1], parts[3]),
    "quantity": lambda span, parts: tree.Quantity(span, _literal(span, parts), parts[1]),
    "conditional": lambda span, parts: tree.Conditional(span, *parts),
    "if_then": lambda span, parts: tree.Binary(span, "implies", parts[1], parts[3]),
    "function": _function,
    "unknown_function": _unknown_function,
    "over": _over,
    "amount": _amount,
    "between": lambda span, parts: tree.Binary(span, ",", *parts),
    "windowed": lambda span, parts: tree.Binary(span, "window", parts[1], tree.Unary(span, parts[0].text, parts[2])),
    "windowed_until": lambda span, parts: tree.Binary(
        span, "window", parts[2], tree.Binary(span, parts[1].text, parts[0], parts[3])
    ),
    "literal": _literal,
    "path": name,
}


def parse_formula(span: Span) -> tree.Expression:
    tables, tokens = load_tables("formula.lark"), _with_past_operators(list(_tokens(span)))
    start = build(tables, span.source, tokens, BUILDERS)
    if start is None:
        states = [tables.start]
        raise _misfit(span, tokens, next(i for i, token in enumerate(tokens) if not advance(tables, states, token)))
    formula: tree.Expression = start.parts[0]
    return formula


def _misfit(span: Span, tokens: list[Token], position: int) -> InputError:
    token = tokens[position]
    nearby = (each for each in tokens[max(0, position - 1) : position + 1] if each.kind in ("PREFIX", "UNTIL"))
    letter = next((each.text for each in nearby if len(each.text) == 1 and each.text not in _PAST), None)
    hint = f"if {letter} is a name here and not the operator, quote it: '{letter}'" if letter else None
    if token.kind == END:
        last = token_span(span, tokens[position - 1]) if position else span
        return error(
            Code.E_DIRECTIVE, "the formula ends too early" if position else "the formula is missing", last, hint
        )
    place = token_span(span, token)
    return error(Code.E_DIRECTIVE, f"'{place.text}' cannot stand here in a formula", place, hint)


@lru_cache(maxsize=64)
def quantified_names(text: str) -> frozenset[str]:
    """The last name of what each quantifier in a text ranges over."""
    heads = re.findall(rf"\b(?:{'|'.join(OVER_INSTANCES)})\s*\(\s*\w+\s+in\s((?:::|[^:\n])+):", text)
    return frozenset(path_parts(each.strip())[-1] for each in heads)


def path_parts(text: str) -> tuple[str, ...]:
    """Of a name given on the command line."""
    return tuple(part.strip("'") for part in text.replace("::", ".").split("."))
