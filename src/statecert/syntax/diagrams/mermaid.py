"""The statements of Mermaid's `stateDiagram-v2`."""

import re
from collections.abc import Iterator

from statecert.base.diagnostics import Code, error
from statecert.base.source import Span
from statecert.syntax.diagrams.drawing import Drawing, matched, not_understood, pass_over, refuse_directive
from statecert.syntax.directives import trimmed

_ID = r"""(?:[^\s:;{}"\[\]<>,%-])++"""
_END = rf"(?:\[\*\]|(?:{_ID})?\[H\*?\]|{_ID})"
_CLASS = r"(?:\s*:::\s*[\w-]+)?"
_HEADER = re.compile(r"stateDiagram(?:-v2)?\s*;?", re.IGNORECASE)
_TITLE = re.compile(r"""title\s*:\s*["']?(?P<title>.*?)["']?""")
_ARROW = re.compile(rf"(?P<source>{_END}){_CLASS}\s*-->\s*(?P<target>{_END}){_CLASS}\s*(?::(?P<label>.*)|;)?")
_STATE = re.compile(
    rf"""state\s+(?:"(?P<title>[^"]*)"\s*as\s+)?(?P<name>{_ID}){_CLASS}
    \s*(?:(?:<<|\[\[)(?P<kind>\w+)(?:>>|\]\]))?
    \s*(?:(?P<opens>\{{)\s*(?P<closes>\}})?|:(?P<text>.*)|;)?""",
    re.VERBOSE | re.IGNORECASE,
)
_MENTION = re.compile(rf"(?P<name>{_ID}){_CLASS}\s*(?::(?P<text>.*)|;)?")
_VISUAL = re.compile(
    r"""direction\s+(?:TB|TD|BT|LR|RL);? | (?:classDef|class|style|click)\s+(?!-->|:).* | acc(?:Title|Descr)\s*:.*
    | hide\s+empty\s+description | scale\s+\d+\s+width | note\s+(?:left|right)\s+of\s+[^:]+:.* | note\s+".*"\s*as\s.*
    | accDescr\s*\{.*\}""",
    re.VERBOSE | re.IGNORECASE,
)
_LONG_VISUALS = [
    (re.compile(start, re.IGNORECASE), re.compile(end, re.IGNORECASE))
    for start, end in (
        (r"note\s+(?:left|right)\s+of\s+[^:]+", r"(?:.*\s)?end note"),
        (r"accDescr\s*\{[^}]*", r".*\}"),
        (r"%%\{(?!.*\}%%).*", r".*\}%%"),
    )
]


def is_state_diagram(lines: list[Span]) -> bool:
    return any(re.match(r"stateDiagram", line.text, re.IGNORECASE) for line in lines)


def read_mermaid(lines: list[Span]) -> Drawing:
    """The lines are trimmed, and none is empty."""
    drawing = Drawing(Span(lines[0].source, lines[0].start, lines[-1].end), inner_mention_wins=True)
    for number, code in enumerate(statements_in(lines, drawing)):
        if number:
            _read_statement(code, drawing)
        elif matched(_HEADER, code) is None:
            is_sequence = code.text.startswith("sequenceDiagram")
            hint = "to check it as a protocol, add %% @fsm:protocol" if is_sequence else None
            raise error(
                Code.E_SYNTAX, "expected 'stateDiagram-v2'", code, hint or "only state diagrams can be verified"
            )
    drawing.finish()
    return drawing


def statements_in(lines: list[Span], drawing: Drawing) -> Iterator[Span]:
    """Of any kind of diagram. The drawing gets its title and its comments."""
    rest = iter(lines)
    for line in rest:
        if line is lines[0] and line.text == "---":
            settings = pass_over(re.compile("---"), line, rest, "%%")
            titles = [found for each in settings if (found := matched(_TITLE, each))]
            drawing.title = titles[0]["title"].text if titles else None
        elif end := next((end for start, end in _LONG_VISUALS if matched(start, line) is not None), None):
            pass_over(end, line, rest, "%%")
        elif (code := _without_comment(line, drawing)).text:
            yield code


def _without_comment(line: Span, drawing: Drawing) -> Span:
    found = re.match(r'(?:"[^"]*"|[^%]|%(?!%))*+', line.text)
    cut = line.start + (found.end() if found else 0)
    code, comment = trimmed(Span(line.source, line.start, cut)), Span(line.source, cut, line.end)
    if code.text:
        refuse_directive(comment, "%%")
    else:
        drawing.comment(comment)
    return code


def _read_statement(line: Span, drawing: Drawing) -> None:
    if matched(_VISUAL, line) is not None:
        refuse_directive(line, "%%")
    elif line.text == "}":
        drawing.close(line)
    elif line.text == "--":
        drawing.divide(line)
    elif line.text == "{" and (box := drawing.just_declared()):
        drawing.open(box, line)
    elif found := matched(_ARROW, line):
        drawing.connect(line, found["source"], found["target"], found.get("label"))
    elif found := matched(_STATE, line) or matched(_MENTION, line):
        drawing.add_state(found, declares=found["name"].start > line.start or "text" not in found)
    else:
        is_misnamed = re.fullmatch(r'[^:]*(?:\w-\w|\w \w|")[^:]*(?::.*)?', line.text) and "-->" in line.text
        raise not_understood(line, "Mermaid", 'a name is one word; write: state "Any text" as Name' * bool(is_misnamed))
