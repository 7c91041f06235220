"""Pieces of a diagram's line, read by the SysML parser with their places kept."""

from __future__ import annotations

import html
import re
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.source import Source, Span
from statecert.syntax.automaton import build
from statecert.syntax.elements import ElementBuilder
from statecert.syntax.lexer import Token, tokenize
from statecert.syntax.lookahead import annotate
from statecert.syntax.parser import GRAMMAR
from statecert.syntax.tables import END, load_tables
from statecert.syntax.tree import Element

_MARKUP = re.compile(
    r"""(?P<rule>\\n\s*--+\s*\\n) | <br\s*/?> | \\[nlr] | </?(?:b|i|u|em|strong|code|small|font|color|size|back)>
    | <(?:color|size|back):[\#\w]+> | <font\s+\w+=[^<>]*>
    | [\#&](?P<entity>\#?\w{1,8}); | <U\+(?P<point>[0-9A-F]{4})>""",
    re.IGNORECASE | re.VERBOSE,
)
_BOLD = re.compile(r"(?<![\w)])\*\*(\w[^*]*)\*\*")
_PIECE = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|.""")
_SPELLINGS = {"AND": "and", "OR": "or", "NOT": "not", "≤": "<=", "≥": ">=", "≠": "!="}


class Fragment(NamedTuple):
    """Text as it is shown, character for character as long as what is written."""

    source: Source
    start: int
    text: str

    @property
    def span(self) -> Span:
        return Span(self.source, self.start, self.start + len(self.text))

    def cut(self, start: int, end: int | None = None) -> Fragment:
        """A part, without the spaces around it."""
        part = self.text[start:end]
        return Fragment(self.source, self.start + start + len(part) - len(part.lstrip()), part.strip())

    def outermost(self, characters: str) -> list[int]:
        """Where these stand outside all brackets and quotes."""
        found, depth = [], 0
        for piece in _PIECE.finditer(self.text):
            if depth == 0 and piece[0] in characters:
                found.append(piece.start())
            depth += (piece[0] in "([{") - (piece[0] in ")]}")
        return found

    def split(self, separators: str) -> list[Fragment]:
        cuts = [-1, *self.outermost(separators), len(self.text)]
        parts = (self.cut(start + 1, end) for start, end in pairwise(cuts))
        return [part for part in parts if part.text]


def shown(span: Span) -> Fragment:
    """Line breaks and emphasis become spaces, and an entity its character, and a rule under the event a slash."""

    def plain(found: re.Match[str]) -> str:
        if found["point"]:
            return chr(int(found["point"], 16)).rjust(len(found[0]))
        if not (entity := found["entity"]):
            return ("/" if found["rule"] else "").center(len(found[0]))
        character = html.unescape(f"&#{entity};" if entity.isdigit() else f"&{entity};")
        return character.rjust(len(found[0])) if len(character) == 1 else found[0]

    return Fragment(span.source, span.start, _BOLD.sub(r"  \1  ", _MARKUP.sub(plain, span.text))).cut(0)


def parse_within(
    before: str, fragment: Fragment, after: str, what: str, example: str, spellings: Mapping[str, str] = {}
) -> tuple[Element, ...]:
    """The elements of the fragment, with SysML text around it that takes up no room in the file."""
    tables, source, place = load_tables(GRAMMAR), fragment.source, fragment.span

    def tokens_of(text: str, start: int, scale: int, signs: Mapping[str, str] = {}) -> list[Token]:
        found, directives = tokenize(Source(source.name, text), tables.terminals)
        if directives:
            raise error(Code.E_DIRECTIVE, "a directive needs a line of its own", place)
        return [
            Token(signs.get(each.text, each.kind), signs.get(each.text, each.text), *ends)
            for each in found[:-1]
            for ends in [(start + scale * each.start, start + scale * each.end)]
        ]

    # The lexer knows `n++` only before a `;`.
    own = tokens_of(f"{fragment.text};", place.start, 1, {**_SPELLINGS, **spellings})
    own = [each for each in own if each.start < place.end]
    tokens = [*tokens_of(before, place.start, 0), *own, *tokens_of(after, place.end, 0)]
    tokens = annotate(source, [*tokens, Token(END, "", place.end, place.end)], tables.terminals)
    builder = ElementBuilder()
    start = build(tables, source, tokens, builder.builders())
    elements = builder.top_level(start) if start is not None and own else None
    if elements is None or any(each.code is Code.E_SYNTAX for each in builder.diagnostics):
        raise error(Code.E_SYNTAX, f"'{place.one_line}' is not {what}", place, f"write it like {example}")
    if builder.diagnostics:
        raise InputError(*builder.diagnostics)
    return elements
