"""Builds expression nodes from the rules of the grammar."""

from fractions import Fraction

from statecert.base.diagnostics import Code, error
from statecert.base.source import Span
from statecert.syntax import tree
from statecert.syntax.automaton import Builder, Clause, Parts
from statecert.syntax.lexer import Token, unquote

MAX_DIGITS = 400
MAX_EXPONENT = 400

_SPELLINGS = {"&&": "and", "&": "and", "||": "or", "|": "or", "^": "**", "!": "not"}
_LOOSEST_FIRST = (
    "??",
    "implies",
    "or",
    "xor",
    "and",
    "== != === !==",
    "istype hastype as meta @ @@",
    "< > <= >=",
    "..",
    "+ -",
    "* / %",
    "**",
)
_PRECEDENCE = {operator: level for level, operators in enumerate(_LOOSEST_FIRST) for operator in operators.split()}
_UNREAD = {
    "as": "a cast with 'as'",
    "meta": "a cast with 'meta'",
    "istype": "a type test with 'istype'",
    "hastype": "a type test with 'hastype'",
    "@": "a type test with '@'",
    "@@": "a type test with '@@'",
    "all": "an extent with 'all'",
    "metadata": "access to '.metadata'",
}
_QUERIES = {".?": "select", ".": "collect"}


def name(span: Span, parts: Parts) -> tree.Name:
    return tree.Name(span, tuple([unquote(token.text) for token in parts]))


def token_span(around: Span, token: Token) -> Span:
    return Span(around.source, token.start, token.end)


def number(span: Span) -> int | Fraction:
    digits, _, exponent = span.text.lower().partition("e")
    if len(digits) > MAX_DIGITS:
        raise error(Code.E_LIMIT, f"this number has more than {MAX_DIGITS} digits", span)
    if len(exponent) > MAX_DIGITS or abs(int(exponent or 0)) > MAX_EXPONENT:
        raise error(Code.E_LIMIT, f"the exponent of this number is beyond {MAX_EXPONENT}", span)
    return int(digits) if span.text.isdigit() else Fraction(span.text)


def _literal(span: Span, parts: Parts) -> tree.Literal:
    token = parts[0]
    if token.kind == "NUMBER":
        return tree.Literal(span, number(span))
    return tree.Literal(span, unquote(token.text) if token.kind == "STRING" else token.kind == "true")


def _duration(span: Span, parts: Parts) -> tree.Quantity:
    number, unit = parts
    return tree.Quantity(span, _literal(token_span(span, number), [number]), name(token_span(span, unit), [unit]))


def _chain(span: Span, parts: Parts) -> tree.Expression:
    """Groups `a + b * c` by precedence. An operand's own span is kept beside it because it covers any parentheses."""
    operands: list[tuple[Span, tree.Expression]] = []
    operators: list[str] = []

    def group() -> None:
        (right_span, right), (left_span, left) = operands.pop(), operands.pop()
        whole = Span(span.source, left_span.start, right_span.end)
        operator = operators.pop()
        if operator in _UNREAD:
            operands.append((whole, tree.Unread(whole, _UNREAD[operator], (left, right))))
        else:
            operands.append((whole, tree.Binary(whole, operator, left, right)))

    for part in parts:
        if isinstance(part, Clause):
            operands.append((part.span, part.parts[0]))
            continue
        operator = _SPELLINGS.get(part.kind, part.kind)
        while operators and operator != "**" and _PRECEDENCE[operators[-1]] >= _PRECEDENCE[operator]:
            group()
        operators.append(operator)
    while operators:
        group()
    return operands[0][1]


def _sequence(span: Span, parts: Parts) -> object:
    if len(parts) == 1:
        return parts[0]
    return tree.Sequence(span, tuple(part for part in parts if not isinstance(part, Token)))


def query(span: Span, parts: Parts) -> tree.Expression:
    """Its body, if it has one, is built already."""
    base, operator, *rest = parts
    if operator.kind == "->":
        arguments = (each if isinstance(each, tree.Argument) else tree.Argument(None, each) for each in rest[1:])
        return tree.Call(span, rest[0], (tree.Argument(None, base), *arguments))
    if isinstance(rest[0], Token):
        return tree.Unread(span, _UNREAD[rest[0].kind], (base,))
    function = tree.Name(token_span(span, operator), ("ControlFunctions", _QUERIES[operator.kind]))
    return tree.Call(span, function, tuple(tree.Argument(None, each) for each in (base, *rest)))


BUILDERS: dict[str, Builder] = {
    "name": name,
    "literal": _literal,
    "duration": _duration,
    "chain": _chain,
    "sequence": _sequence,
    "member": lambda span, parts: tree.Member(span, *parts),
    "conditional": lambda span, parts: tree.Conditional(span, *parts),
    "quantity": lambda span, parts: tree.Quantity(span, *parts),
    "index": lambda span, parts: tree.Index(span, *parts),
    "unbounded": lambda span, _: tree.Unbounded(span),
    "unary": lambda span, parts: tree.Unary(span, _SPELLINGS.get(parts[0].kind, parts[0].kind), parts[1]),
    "classification": lambda span, parts: tree.Unread(span, _UNREAD[parts[0].kind], (parts[1],)),
    "argument": lambda _, parts: tree.Argument(parts[0] if len(parts) == 2 else None, parts[-1]),
    "call": lambda span, parts: tree.Call(span, parts[0], tuple(parts[1:])),
    "construction": lambda span, parts: tree.Call(span, parts[0], tuple(parts[1:]), is_new=True),
}
