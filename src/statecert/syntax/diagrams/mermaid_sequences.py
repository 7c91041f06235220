"""The statements of Mermaid's `sequenceDiagram`."""

import re
from collections.abc import Iterator

from statecert.base.diagnostics import Code, error
from statecert.base.sequences import Operator
from statecert.base.source import Span
from statecert.syntax.diagrams.drawing import matched, refuse_directive
from statecert.syntax.diagrams.mermaid import statements_in
from statecert.syntax.diagrams.sequences import Sequence, not_in_a_protocol
from statecert.syntax.directives import trimmed

_FLAGS = re.VERBOSE | re.IGNORECASE
_WORD = r"[^\s<>:,;+@()/\\|-]++"
_NAME = rf"{_WORD}(?:(?:[ \t]++|-(?![x)]))(?!as\s){_WORD})*+"
_STATEMENT = re.compile(r"\s*%.*|(?:\#\w+;|[^;\#])++|\#.*")
_HIDDEN = re.compile(r"[ \t]*%%[^;\n]*;[ \t]*\S")
_DECLARATION = re.compile(
    rf"(?:participant|actor)\s+(?P<name>{_NAME})(?:@\{{[^}}]*\}})?(?:\s+as\s+(?:(?:no)?wrap:)?(?P<shown>.*))?", _FLAGS
)
_ARROW = re.compile(
    rf"""(?P<sender>{_NAME})\s*(?P<arrow>(?:<<)?--?(?:>>?|[x)]))\s*[+-]?\s*(?P<receiver>{_NAME})
    \s*(?::(?:(?:no)?wrap:)?(?P<text>.*))?""",
    _FLAGS,
)
_KEYWORD = re.compile(
    r"(?P<word>loop|alt|opt|par(?:_over)?|else|and|rect|box|critical|option|break|create|destroy)\b(?P<text>.*)", _FLAGS
)
_TITLE = re.compile(r"title:?\s(?P<title>.*)", _FLAGS)
_VISUAL = re.compile(
    rf"""autonumber(?:\s+off|(?:\s+[\d.]+){{0,2}}) | (?:de)?activate\s+{_NAME} | acc(?:Title|Descr)\s*[:{{].*
    | (?:note\s+(?:left\ of|right\ of|over)|links?|properties|details)\s[^:>]+:.*""",
    _FLAGS,
)


def read_mermaid_sequence(lines: list[Span]) -> Sequence:
    sequence = Sequence(lines)
    statements = (each for line in statements_in(lines, sequence.drawing) for each in _split(line))
    if (header := next(statements, lines[0])).text.lower() != "sequencediagram":
        raise error(Code.E_SYNTAX, "expected 'sequenceDiagram'", header, "only a sequence diagram can be a protocol")
    for each in statements:
        _read_statement(each, sequence)
    return sequence


def _split(line: Span) -> Iterator[Span]:
    """A `;` ends a statement, and a `#` starts a comment, unless the two make an entity such as `#9829;`."""
    refuse_directive(line, "%%")
    if _HIDDEN.match(line.source.text, line.end):
        hint = "give each statement, and each comment, a line of its own"
        raise error(Code.E_SYNTAX, "after text, Mermaid does not read '%%' as a comment, so ';' ends it", line, hint)
    if line.text.lower().startswith(("acctitle", "accdescr")):
        yield line
        return
    parts = (trimmed(Span(line.source, *e.span())) for e in _STATEMENT.finditer(line.source.text, line.start, line.end))
    yield from (each for each in parts if each.text and not each.text.startswith(("#", "%")))


def _read_statement(line: Span, sequence: Sequence) -> None:
    if line.text.lower() == "end":
        sequence.close(line)
    elif found := matched(_KEYWORD, line):
        _read_keyword(found["word"].text.lower(), line, found["text"], sequence)
    elif found := matched(_DECLARATION, line):
        sequence.declare(found["name"], found.get("shown"))
    elif found := matched(_TITLE, line):
        sequence.drawing.title = found["title"].one_line
    elif matched(_VISUAL, line) is None:
        if (found := matched(_ARROW, line)) is None:
            hint = "write a message as in client->>server: Order"
            raise error(Code.E_SYNTAX, "this is not understood as a line of a sequence diagram", line, hint)
        if found["arrow"].text.startswith("<"):
            raise not_in_a_protocol("an arrow with two heads", line, "write one message for each direction")
        if found["arrow"].text.lower().endswith("x"):
            raise not_in_a_protocol("a lost message", line, "write ->>")
        sequence.add_arrow(line, found["sender"], found["receiver"], found.get("text"))


def _read_keyword(word: str, line: Span, text: Span, sequence: Sequence) -> None:
    if word in ("else", "and"):
        sequence.divide(line, Operator.ALT if word == "else" else Operator.PAR)
    elif word in ("rect", "box"):
        sequence.open(None, line)
    elif word in ("loop", "alt", "opt", "par", "par_over"):
        sequence.open(Operator(word.removesuffix("_over")), line, text)
    else:
        raise not_in_a_protocol(f"'{word}'", line)
