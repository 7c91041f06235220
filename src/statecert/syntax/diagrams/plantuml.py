"""The statements of PlantUML's state diagrams."""

import re
from collections.abc import Iterator

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.source import Span
from statecert.syntax.diagrams.drawing import Drawing, matched, not_understood, pass_over, refuse_directive
from statecert.syntax.directives import trimmed

_FLAGS = re.VERBOSE | re.IGNORECASE
_ID = r"[\w\u0300-\u036f]++"
_PATH = rf"{_ID}(?:\.{_ID})*+"
_END = rf"(?:\[\*\]|(?:{_PATH})?\[H\*?\]|{_PATH})"
_STYLE = r"(?:\s*<<[^<>]*>>)?(?:\s*\#\w++)?"
_COLOUR = r"(?:\#[\w#\[\]./|\\;-]*+(?::[\w#][\w#.;]*+)*+\s*)*+"
_SHAFT = r"-++(?:\[[^\]]*\])?(?:left|right|up|down|le?|ri?|up?|do?)?(?:\[[^\]]*\])?-*+"
_AFTER = rf"(?:\s*<<[^<>]*>>)?\s*{_COLOUR}\s*(?::(?P<label>.*))?"
_ARROWS = [
    re.compile(rf"(?P<source>{_END}){_STYLE}\s*(?:x(?=-))?{_SHAFT}>(?:o\s)?\s*(?P<target>{_END}){_AFTER}", _FLAGS),
    re.compile(rf"(?P<target>{_END}){_STYLE}\s*<{_SHAFT}\s*(?P<source>{_END}){_AFTER}", _FLAGS),
]
_STATE = re.compile(
    rf"""state\s+(?:"(?P<title>.*?)"\s+as\s+|(?P<quote>"))?(?P<name>(?(quote)[^"]+|{_PATH}))"?
    (?:\s+as\s+"(?P<later_title>.*?)")?\s*{_COLOUR}
    (?P<kind>(?:<<[^<>]*>>\s*)+)?(?:\$\w+\s*)*(?:\[\[[^\]]*\]\])?\s*{_COLOUR}
    (?:(?P<opens>\{{|begin)\s*(?P<closes>\}})?|:(?P<text>.*))?""",
    _FLAGS,
)
_INSCRIPTION = re.compile(rf"(?P<name>{_PATH})\s*:(?P<text>.*)")
_MACRO = re.compile(r"!(?:define\s+(?P<name>\w+)|(?:(?:global|local)\s+)?(?P<variable>\$\w+)\s*\??=).*")
_START = re.compile(r"""@startuml\b[\s(]*(?:id=)?"?(?P<title>.*?)"?\)?""", re.IGNORECASE)
_TITLE = re.compile(r"title\s+(?![-:<])(?P<title>.+)", re.IGNORECASE)
_NAMED_NOTE = re.compile(rf'note\s+(?:"[^"]*"\s+)?as\s+(?P<name>{_ID}).*', re.IGNORECASE)
_LINK = re.compile(rf"(?P<one>{_ID})\s*<?[-.]++(?:\[[^\]]*\]|[a-z]+(?=[-.]))*[-.]*>?\s*(?P<other>{_ID})")
_COLOURS = re.compile(r"#\$?\w+")
_BRACE = re.compile(r"\}")
_VISUAL = re.compile(
    r"""(?:(?:left|right|center)\s+)?(?:skinparam|skin|hide|show|scale|caption|header|footer|legend|mainframe|note)
    \s+(?![-:<]).* | !(?:theme|pragma)\s.* | (?:left\s+to\s+right|top\s+to\s+bottom)\s+direction
    | <style>.*</style> | allow_?mixing""",
    _FLAGS,
)
_LONG_VISUALS = [
    (re.compile(start, re.IGNORECASE), re.compile(end, re.IGNORECASE))
    for start, end in (
        (r'note\s+(?![-:<])(?:over\s+"[^"]*")?[^:"]*', r"end\s?note"),
        (r"skinparam\b.*\{", r"\}"),
        (r"<style>(?!.*</style>).*", r".*</style>"),
        (r"legend(?:\s+(?:top|bottom|left|right|center))*", r"end\s?legend"),
        (r"(?:(?:left|right|center)\s+)?(?:title|header|footer)", r"end\s?(?:title|header|footer)"),
    )
]


def is_state_diagram(lines: list[Span]) -> bool:
    return any(re.match(r"state\s+[\w\"]|[^':]*\[\*\]", line.text, re.IGNORECASE) for line in lines)


def diagrams_in(lines: list[Span]) -> Iterator[list[Span]]:
    """The lines of each `@startuml`, without its `@enduml`. With no such line, all are one diagram."""
    if not any(line.text.lower().startswith("@start") for line in lines):
        yield lines
        return
    inside: list[Span] = []
    for line in lines:
        if inside and line.text.lower().startswith("@end"):
            yield inside
            inside = []
        elif inside or line.text.lower().startswith("@start"):
            inside.append(line)
        else:
            refuse_directive(line, "', between @startuml and @enduml")
    if inside:
        raise error(Code.E_SYNTAX, "this diagram has no @enduml", inside[0])


def read_plantuml(lines: list[Span]) -> Drawing:
    """The lines are trimmed, and none is empty."""
    drawing = Drawing(Span(lines[0].source, lines[0].start, lines[-1].end), inner_mention_wins=False)
    drawing.dots_nest = True
    for line in statements_in(lines, drawing):
        _read_statement(line, drawing)
    drawing.finish()
    return drawing


def statements_in(lines: list[Span], drawing: Drawing) -> Iterator[Span]:
    """Without what is only shown in any kind of diagram. The drawing gets its title and its comments."""
    rest, previous, macros = _without_comments(lines, drawing), "", list[Span]()
    for line in rest:
        opens_skin, previous = line.text == "{" and previous.startswith("skinparam"), line.text.lower()
        if note := matched(_NAMED_NOTE, line):
            drawing.notes.add(note["name"].text)
        if (link := matched(_LINK, line)) and any(each.text in drawing.notes for each in link.values()):
            continue
        ends = (end for start, end in _LONG_VISUALS if matched(start, line) is not None)
        if found := matched(_START, line) or matched(_TITLE, line):
            refuse_directive(line, "'")
            drawing.title = drawing.title or found["title"].text
        elif end := next(ends, _BRACE if opens_skin else None):
            depth = sum(each.text.endswith("{") for each in pass_over(end, line, rest, "'"))
            while depth and end.pattern == _BRACE.pattern:
                depth += sum(each.text.endswith("{") for each in pass_over(end, line, rest, "'")) - 1
        elif macro := matched(_MACRO, line):
            refuse_directive(line, "'")
            macros += macro.values()
        elif re.fullmatch(r"set\s+(?:namespace)?separator\s+none", line.text, re.IGNORECASE):
            drawing.dots_nest = False
        elif matched(_VISUAL, line) is not None:
            refuse_directive(line, "'")
        else:
            _refuse_macros(line, macros)
            yield line


def _refuse_macros(line: Span, macros: list[Span]) -> None:
    """One that only gives a style needs no expanding."""
    words = re.findall(r"\$?\w+", _COLOURS.sub("", line.text)) if macros else ()
    if line.text.startswith("!") or not {each.text for each in macros}.isdisjoint(words):
        raise _needs_preprocessing(line)


def _needs_preprocessing(line: Span) -> InputError:
    hint = "give the output of 'plantuml -preproc' instead"
    return error(Code.E_UNSUPPORTED, "PlantUML's preprocessor is not supported", line, hint)


def _without_comments(lines: list[Span], drawing: Drawing) -> Iterator[Span]:
    opening: Span | None = None
    for line in lines:
        if opening or line.text.startswith("/'"):
            closing = line.text.find("'/", 0 if opening else 2)
            end = line.end if closing < 0 else line.start + closing
            refuse_directive(Span(line.source, line.start, end), "', outside /' ... '/")
            opening = (opening or line) if closing < 0 else None
            line = trimmed(Span(line.source, min(end + 2, line.end), line.end))
        if line.text.startswith("'"):
            drawing.comment(line)
            continue
        if line.text.endswith("'/") and (start := line.text.rfind("/'")) > 0:
            refuse_directive(Span(line.source, line.start + start, line.end), "'")
            line = trimmed(Span(line.source, line.start, line.start + start))
        if line.text:
            yield line
    if opening:
        raise error(Code.E_SYNTAX, "this comment is never closed", opening)


def _read_statement(line: Span, drawing: Drawing) -> None:
    if re.fullmatch(r"\}|end\s?state", line.text, re.IGNORECASE):
        drawing.close(line)
    elif re.fullmatch(r"--+|\|\|+", line.text):
        drawing.divide(line)
    elif line.text == "{" and (box := drawing.just_declared()):
        drawing.open(box, line)
    elif found := matched(_ARROWS[0], line) or matched(_ARROWS[1], line):
        if re.search(r"\[[^\]]*\bhidden\b", line.text.partition(":")[0]):  # it only lays out the states at its ends
            refuse_directive(line, "'")
            drawing.mention_ends(found["source"], found["target"])
        else:
            drawing.connect(line, found["source"], found["target"], found.get("label"))
    elif found := matched(_STATE, line) or matched(_INSCRIPTION, line):
        drawing.add_state(found, declares=found["name"].start > line.start)
    else:
        raise not_understood(line, "PlantUML")
