"""Builds a protocol from the statements of a sequence diagram, whatever its notation."""

import re
from dataclasses import dataclass, field

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.sequences import Arrow, Body, Combined, Message, Operator, Protocol, arrows_in
from statecert.base.source import Span
from statecert.syntax.diagrams.drawing import Drawing, Remark
from statecert.syntax.directives import Directive, parse_directive, trimmed, unquoted

MOST_MESSAGES, DEEPEST, MOST_ROUNDS = 500, 30, 20
_WORDS = frozenset({"protocol", "req"})
_NAME = r"[^\W\d][\w\u0300-\u036f]*+"
_PARAMETER = rf"(?!(?:true|false)\b){_NAME}(?:\s*:\s*{_NAME})?"
_LABEL = re.compile(
    rf"""(?:\d+(?:\.\d+)*[.):]\s+)?(?:'(?P<quoted>[^']+)'|"(?P<text>[^"]+)"|(?P<words>{_NAME}(?:(?:\s++|-|::)\w++)*+))
    \s*(?:\(\s*(?:{_PARAMETER}(?:\s*,\s*{_PARAMETER})*+|\.\.\.)?\s*\))?""",
    re.VERBOSE,
)
_TIMES = r"(?:x|×|times?|rounds?|attempts?|tries|retries|iterations?)"
_COUNT = re.compile(
    rf"""[\[(\s]*(?:(?P<least>\d{{1,9}})\s*(?:,|\.\.|to)\s*|(?P<bound>up\s+to|at\s+most|max(?:imum|\.)?)\s+)?
    (?P<most>\d{{1,9}}|\*)\s*{_TIMES}?[\])\s]*""",
    re.VERBOSE | re.IGNORECASE,
)
_NUMERAL = (
    r"(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|twenty)"
)
_NO_COUNT = re.compile(
    rf"""\b(?:\d++(?:\.\d++)?|{_NUMERAL})[\s\[]*+
        (?:[mµμun]?s|(?:milli|micro|nano|m)?sec(?:ond)?s?|min(?:ute)?s?|h|h(?:ou)?rs?|days?|[km]?hz)\b  # a time
    |(?:>|[!=]=|≠)\s*+0(?!\.?\d)  # a test for none
    |^\W*+while\s++[^\W\d][\w.]*+\s*+(?:>=?|≥)\s*+\d++(?:\.\d++)?  # a threshold that no counter climbs to
    |\b(?!(?:x|max|upto)\d)[^\W\d]++\d\w*+  # a name""",
    re.VERBOSE | re.IGNORECASE,
)
_SPEAKS_OF_A_COUNT = re.compile(
    rf"\d|\b(?:{_NUMERAL}|once|twice|thrice|(?:most|least|to|max|exactly|only)\s+one|one\s+(?:or|{_TIMES}))\b",
    re.IGNORECASE,
)


def not_in_a_protocol(
    what: str, span: Span, hint: str = "a protocol has messages, alt, opt, loop and par"
) -> InputError:
    return error(Code.E_UNSUPPORTED, f"{what} cannot be part of a protocol", span, hint)


@dataclass(eq=False)
class _Open:
    operator: Operator | None  # none for a frame that is only drawn
    line: Span
    text: Span | None = None
    operands: list[list[Arrow | Combined]] = field(default_factory=lambda: [[]])


class Sequence:
    def __init__(self, lines: list[Span]) -> None:
        self._span = Span(lines[0].source, lines[0].start, lines[-1].end)
        self.drawing = Drawing(self._span, inner_mention_wins=False)  # it collects the title and the directives
        self._open = [_Open(None, lines[0])]
        self._mentions: dict[str, Span] = {}
        self._aliases: dict[str, str] = {}

    def declare(self, name: Span, shown: Span | None) -> None:
        self._mentions.setdefault(unquoted(name).one_line, name)
        if shown:
            self._aliases[unquoted(name).one_line] = unquoted(shown).one_line

    def add_arrow(self, line: Span, sender: Span, receiver: Span, text: Span | None) -> None:
        source, target = (unquoted(each).one_line for each in (sender, receiver))
        if source == target:
            raise not_in_a_protocol("a message of a participant to itself", line, "write it as a note")
        if text is None or not (text := trimmed(text)).text:
            raise error(Code.E_SYNTAX, "this message has no name", line, "write its event after ':'")
        if (label := _LABEL.fullmatch(text.text)) is None:
            hint = "write the event alone, as in Order or Order(amount); put conditions and values in a note"
            raise error(Code.E_UNSUPPORTED, f"'{text.one_line}' is not the name of a message", text, hint)
        for each in sorted((sender, receiver), key=lambda each: each.start):
            self.declare(each, None)
        name = " ".join((label["quoted"] or label["text"] or label["words"]).split())
        self._open[-1].operands[-1].append(Arrow(Message(source, target, name), line))

    def open(self, operator: Operator | None, line: Span, text: Span | None = None) -> None:
        if len(self._open) > DEEPEST:
            raise error(Code.E_LIMIT, f"a protocol can be nested at most {DEEPEST} deep", line)
        self._open.append(_Open(operator, line, text))

    def divide(self, line: Span, *operators: Operator) -> None:
        if self._open[-1].operator not in operators:
            message = f"'{line.text.split()[0]}' belongs directly in {' or '.join(operators)}"
            raise error(Code.E_SYNTAX, message, line)
        self._open[-1].operands.append([])

    def close(self, line: Span) -> None:
        if len(self._open) == 1:
            raise error(Code.E_SYNTAX, "there is nothing to end here", line)
        closed = self._open.pop()
        body = _meaning_of(closed)
        self._open[-1].operands[-1] += body
        _check_size(body, closed.line)

    def finish(self) -> tuple[Protocol, list[Directive]]:
        """With its links to requirements."""
        if self._open[1:]:
            raise error(Code.E_SYNTAX, "this has no 'end'", self._open[-1].line)
        remarks = (each.text for each in self.drawing.statements if isinstance(each, Remark))
        directives = [parse_directive(each, _WORDS) for each in remarks]
        marks = [each for each in directives if each.word == "protocol"]
        if len(marks) != 1:
            place = marks[1].span if marks else self._open[0].line
            raise error(Code.E_DIRECTIVE, "a protocol has one @fsm:protocol, in a comment of its own", place)
        mark, body = marks[0], tuple(self._open[0].operands[0])
        if not body:
            raise error(Code.E_SYNTAX, "this protocol has no message", mark.span)
        _check_size(body, mark.span)
        has_keys = "=" in mark.arguments.text
        name = mark.pairs(mark.arguments, ("name",))["name"].one_line if has_keys else None
        title = (not has_keys and unquoted(mark.arguments).one_line) or self.drawing.title or None
        protocol = Protocol(name or None, title, mark.span, self._mentions, self._aliases, body)
        return protocol, [each for each in directives if each is not mark]


def _check_size(body: Body, span: Span) -> None:
    if any(number == MOST_MESSAGES for number, _ in enumerate(arrows_in(body))):
        raise error(Code.E_LIMIT, f"a protocol can have at most {MOST_MESSAGES} messages", span)


def _meaning_of(fragment: _Open) -> Body:
    operator, operands = fragment.operator, tuple(map(tuple, fragment.operands))
    if operator is None or not any(operands):
        return operands[0]
    if operator is Operator.LOOP and fragment.text and (rounds := _rounds(trimmed(fragment.text))):
        least, most = rounds
        rest: Body = (Combined(operator, operands, fragment.line),) if most is None else ()
        for _ in range(least, most or 0):
            rest = (Combined(Operator.OPT, (operands[0] + rest,), fragment.line),)
        return operands[0] * least + rest
    is_optional = operator is Operator.ALT and len(operands) == 1  # as in UML, where no guard may hold
    return (Combined(Operator.OPT if is_optional else operator, operands, fragment.line),)


def _rounds(text: Span) -> tuple[int, int | None] | None:
    """The least and the most, if the text of a loop gives them."""
    if (found := _COUNT.fullmatch(text.text)) is None:
        if _SPEAKS_OF_A_COUNT.search(_NO_COUNT.sub(" ", text.text)):
            hint = "write 'loop 3 times', 'loop up to 3 times' or 'loop 1..3', or leave the number out"
            raise error(Code.E_UNSUPPORTED, "the number of rounds of this loop is not understood", text, hint)
        return None
    most = None if found["most"] == "*" else int(found["most"])
    least = int(found["least"] or (0 if found["bound"] else most or 0))
    if max(least, most or 0) > MOST_ROUNDS:
        raise error(Code.E_LIMIT, f"a loop can count at most {MOST_ROUNDS} rounds", text, "leave the number out")
    if most is not None and least > most:
        raise error(Code.E_SYNTAX, "a loop runs from the least number of rounds to the most", text)
    return least, most
