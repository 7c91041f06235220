"""The statements of PlantUML's sequence diagrams."""

import re

from statecert.base.diagnostics import Code, error
from statecert.base.sequences import Operator
from statecert.base.source import Span
from statecert.syntax.diagrams.drawing import matched, pass_over, refuse_directive
from statecert.syntax.diagrams.plantuml import statements_in
from statecert.syntax.diagrams.sequences import Sequence, not_in_a_protocol

_FLAGS = re.VERBOSE | re.IGNORECASE
_ID = r"[\w\u0300-\u036f.@]++"
_NAME = rf'(?:{_ID}|"[^"]+")'
_COLOUR = r"(?:\s*\#[\w\#/|\\-]++)"
_DECLARATION = re.compile(
    rf"""(?:participant|actor|boundary|control|entity|database|collections|queue)\s+
    (?P<first>{_NAME})(?:\s+as\s+(?P<second>{_NAME}))?(?:\s*<<.*>>)?(?:\s+order\s+-?\d+)?(?:\s*\[\[.*\]\])?{_COLOUR}?""",
    _FLAGS,
)
_ARROW = re.compile(
    rf"""(?P<left>{_NAME})\s*(?P<back>(?:(?<=\s)[ox])?(?:<<?|//?|\\\\?)?)
    (?:-++(?:\[[^\]]*\]-*+)?|\[[^\]]*\]-++)(?P<forth>(?:>>?|//?|\\\\?)?(?:[ox](?=\s+[\w"]))?)
    \s*(?P<right>{_NAME})\s*(?P<life>(?:\+\+|--|\*\*|!!){{0,2}}){_COLOUR}?\s*(?::(?P<text>.*))?""",
    _FLAGS,
)
_BORDER = re.compile(r"[\[?][ox]?[<-].*|[^:]*[->][ox]?[\]?]\s*(?::.*)?", _FLAGS)
_KEYWORD = re.compile(
    rf"""(?P<word>loop|alt|opt|par2?|else|group|critical|break|ref|return|create|destroy)\b{_COLOUR}*+(?P<text>.*)""",
    _FLAGS,
)
_END = re.compile(r"end(?:\s+(?:loop|alt|opt|par|group)\b.*)?", _FLAGS)
_NOTE = r"(?:/\s*)?[hr]?note\s+(?:<<[^>]*>>\s*)?(?:left|right|over|across|top|bottom)\b"
_LONG_NOTE, _END_OF_NOTE = re.compile(rf'{_NOTE}(?:"[^"]*"|[^:"])*+', _FLAGS), re.compile(r"end\s?[hr]?note", _FLAGS)
_VISUAL = re.compile(
    rf"""{_NOTE}.* | ==.*== | \.\.\.(?:.*\.\.\.)? | \|\|\d*\|+ | (?:autonumber|newpage|box)(?:\s.*)? | end\s?box
    | (?:de)?activate\s+{_NAME}{_COLOUR}* | deactivate | autoactivate\s+o(?:n|ff) | ignore\s*newpage""",
    _FLAGS,
)


def read_plantuml_sequence(lines: list[Span]) -> Sequence:
    for line in (each for each in lines if re.search(r"(?<!\\)\\$", each.text)):
        raise error(Code.E_UNSUPPORTED, "a line that goes on in the next is not read", line, "join the two")
    sequence = Sequence(lines)
    statements = statements_in(lines, sequence.drawing)
    for line in statements:
        refuse_directive(line, "'")
        if found := matched(_ARROW, line):
            _read_arrow(line, found, sequence)
        elif matched(_LONG_NOTE, line) is not None:
            pass_over(_END_OF_NOTE, line, statements, "'")
        elif matched(_VISUAL, line) is None:
            _read_statement(line, sequence)
    return sequence


def _read_arrow(line: Span, found: dict[str, Span], sequence: Sequence) -> None:
    if re.match(r"(?:header|footer|caption|title|legend)\s", line.text, re.IGNORECASE):
        raise error(Code.E_SYNTAX, "PlantUML may take this line for text", line, "put the name in double quotes")
    back, forth = (found[each].text.lower().strip("o") for each in ("back", "forth"))
    if "x" in back + forth:
        raise not_in_a_protocol("a lost message", line, "write ->")
    if bool(back) == bool(forth):
        raise not_in_a_protocol("an arrow with two heads or none", line, "write one message for each direction")
    if found["life"].text.strip("+-"):
        raise not_in_a_protocol("creating or destroying a participant", line)
    if re.search(r"\[[^\]]*\bhidden\b", line.source.text[found["left"].end : found["right"].start]):
        return  # it only makes room
    ends = found["left"], found["right"]
    sender, receiver = ends if forth else ends[::-1]
    sequence.add_arrow(line, sender, receiver, found.get("text"))


def _read_statement(line: Span, sequence: Sequence) -> None:
    if matched(_END, line) is not None:
        sequence.close(line)
    elif found := matched(_DECLARATION, line):
        first, second = found["first"], found.get("second")
        is_shown_last = second is None or second.text.startswith('"')
        sequence.declare(*((first, second) if is_shown_last else (found["second"], first)))
    elif found := matched(_KEYWORD, line):
        word = found["word"].text.lower()
        if word == "else":
            sequence.divide(line, Operator.ALT, Operator.PAR)
        elif word == "group" and not re.match(r"\s*(?:loop|alt|opt|par|neg|break|critical)\b", found["text"].text):
            sequence.open(None, line)
        elif word in ("loop", "alt", "opt", "par", "par2"):
            sequence.open(Operator(word.removesuffix("2")), line, found["text"])
        else:
            raise not_in_a_protocol(f"'{line.one_line if word == 'group' else word}'", line)
    elif matched(_BORDER, line) is not None:
        raise not_in_a_protocol("a message to or from the border", line, "name the participant")
    else:
        hint = "write a message as in client -> server : Order"
        raise error(Code.E_SYNTAX, "this is not understood as a line of a sequence diagram", line, hint)
