"""Splits SysML text into tokens."""

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import lru_cache

from statecert.base.source import Source, Span
from statecert.syntax.directives import directive_in
from statecert.syntax.tables import END

INVALID = "INVALID"
MARK = "MARK"


@dataclass(slots=True, eq=False, repr=False)
class Token:
    """A word, a symbol or a mark, with its offsets in the text."""

    kind: str  # the text of a reserved word or a symbol; else NAME, NUMBER, STRING, COMMENT, INVALID, MARK and so on
    text: str
    start: int
    end: int
    proposal: str | None = None  # a terminal to read it as, if the grammar allows that here


_TOKEN = re.compile(
    r"""\s*+(?:
      (?P<word>[^\W\d][\w\u0300-\u036f]*)
    | (?P<comment>/[/*])
    | (?P<NUMBER>(?:[0-9]*+\.[0-9]++|[0-9]++)(?:[eE][+-]?[0-9]+)?)
    | (?P<symbol>[;{}()\[\],~%^$\#] | ::>|:>>|:[:>=]? | [=!]==?|=>?|! | [<>]=? | \.[.?]? | -> | \*\*
        | (?:\+\+|--)(?=\s*+(?:[;}]|/[/*])) | [-+*/]=? | &&? | \|\|? | \?\?? | @@?)
    | (?P<NAME>'(?:[^'\\\n]|\\.)*+')
    | (?P<STRING>"(?:[^"\\]|\\[\s\S])*+")
    | (?P<INVALID>"[\s\S]* | '.*(?=[;{]) | '.* | [\u2018\u201c][^\u2019\u201d\n;]*+[\u2019\u201d]? | \S)
    )""",
    re.VERBOSE,
)

_IN_BLOCK = re.compile(r"(?:/\*|\n)[* \t]*+@\s*+fsm\s*:\w*", re.IGNORECASE)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}

# After the first of these, and until a comment or one of the second, a `/* */` is the text of an element.
_AWAITS_TEXT = {
    **dict.fromkeys(("doc", "comment", "language", "locale"), True),
    **dict.fromkeys((";", "{", "}"), False),
}


def unquote(text: str) -> str:
    """A quoted name or a string without its quotes and escapes. Other text is returned as it is."""
    if len(text) < 2 or text[0] not in "'\"" or text[-1] != text[0]:
        return text
    return _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), text[1:-1])


def _switched_off(source: Source, start: int, end: int) -> list[Span]:
    """The first line of a block comment that looks like a directive, from the `/*` on, which tells it from one."""
    found = _IN_BLOCK.search(source.text, start, end) if source.text.find("@", start, end) >= 0 else None
    return [Span(source, source.text.index("/*", start), found.end())] if found else []


def tokenize(source: Source, reserved: Container[str]) -> tuple[list[Token], list[Span]]:
    """The tokens, the last of which is END, and the directives. Text that is no token becomes an INVALID one."""
    text = source.text
    tokens: list[Token] = []
    directives: list[Span] = []
    last_comment_end = text.rfind("*/")
    awaits_text = False
    end = 0
    while match := _TOKEN.match(text, end):
        kind = match.lastgroup or INVALID
        start, end = match.span(kind)
        written = text[start:end]
        if kind == "word":
            kind = written if written in reserved else "NAME"
        elif kind == "symbol":
            kind = written
        elif written == "/*":
            is_closed = last_comment_end >= end
            end = text.index("*/", end) + 2 if is_closed else len(text)
            if awaits_text or not is_closed:
                tokens.append(Token("COMMENT" if is_closed else INVALID, text[start:end], start, end))
            directives += _switched_off(source, start, end) if is_closed else ()
            awaits_text = False
            continue
        elif written == "//":
            if text.startswith("*", end) and last_comment_end > end:
                end = text.index("*/", end + 1) + 2
                directives += _switched_off(source, start, end)
                continue
            line_end = text.find("\n", end)
            end = len(text) if line_end < 0 else line_end
            directives += filter(None, [directive_in(Span(source, start + 2, end))])
            continue
        if kind in _AWAITS_TEXT:
            awaits_text = _AWAITS_TEXT[kind]
        tokens.append(Token(kind, written, start, end))
    tokens.append(Token(END, "", len(text), len(text)))
    return tokens, directives


@lru_cache(maxsize=4096)
def quoted(name: str) -> str:
    """The name as a formula spells it."""
    if re.fullmatch(r"[^\W\d]\w*(\[\d+\])?", name):
        return name
    return "'" + name.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n").replace("\r", "\\r") + "'"
