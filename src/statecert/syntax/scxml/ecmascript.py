"""Parses the expressions of ECMAScript that have no side effects."""

import re
from functools import cache
from typing import NamedTuple

from lark import Lark, LarkError, Token, Tree

from statecert.syntax.tables import grammar_text


class Literal(NamedTuple):
    value: float | str


class Path(NamedTuple):
    """`a`, `a.b` or `a['b']`."""

    names: tuple[str, ...]


class Operation(NamedTuple):
    operator: str  # its sign, `?` for a conditional, or the name of a function with `()` after it
    operands: tuple["Term", ...]


Term = Literal | Path | Operation


@cache
def _parser() -> Lark:
    return Lark(grammar_text("ecmascript.lark"), parser="lalr")


def parse_expression(text: str) -> Term | None:
    """None for all other text, whether or not it is ECMAScript."""
    try:
        return _term(_parser().parse(text))
    except LarkError:
        return None


def _unquoted(token: Token) -> str:
    return re.sub(r"\\(.)", lambda found: {"n": "\n", "t": "\t"}.get(found[1], found[1]), token[1:-1])


def _term(tree: Tree[Token]) -> Term:
    tokens = [each for each in tree.children if isinstance(each, Token)]
    operands = tuple(_term(each) for each in tree.children if isinstance(each, Tree))
    match tree.data, operands:
        case "number", _:
            return Literal(float(int(tokens[0][:200], 16) if tokens[0][:2] in ("0x", "0X") else tokens[0]))
        case "string", _:
            return Literal(_unquoted(tokens[0]))
        case "path", _:
            return Path(tuple(_unquoted(each) if each.type == "STRING" else str(each) for each in tokens))
        case "call", (Path(names), *arguments):
            return Operation(f"{'.'.join(names)}()", tuple(arguments))
        case "start", (whole,):
            return whole
    return Operation(str(tokens[0]) if tokens else "?", operands)
