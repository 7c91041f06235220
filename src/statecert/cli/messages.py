"""Diagnostics as text, as JSON and as GitHub annotations."""

from collections.abc import Iterator, Sequence

from statecert.base.diagnostics import Diagnostic
from statecert.base.source import Span
from statecert.cli.style import Style, printable
from statecert.results.outcome import Results

FORMS = ("text", "json", "github", "sarif")
_WIDEST_EXCERPT = 160


def diagnostic_lines(diagnostic: Diagnostic, style: Style) -> Iterator[str]:
    code, span = diagnostic.code, diagnostic.span
    colour = "red" if code.severity == "error" else "yellow"
    yield style(f"{code.severity}[{code.value}]", colour) + style(f": {diagnostic.message}", "bold")
    margin = " " * len(str(span.line if span else 0))
    if span:
        line, offset, length = _excerpt(span)
        yield style(f"{margin}--> ", "blue") + style(f"{span.place}:{span.column}")
        yield style(f"{span.line} | ", "blue") + line
        yield style(f"{margin} | ", "blue") + " " * offset + style("^" * length, colour)
    yield from (style(f"{margin} = note: ", "blue") + style(note) for note in diagnostic.notes)
    if diagnostic.help:
        yield style(f"{margin} = help: ", "blue") + style(diagnostic.help)


def _excerpt(span: Span) -> tuple[str, int, int]:
    """The line, and the column and width of the part to underline."""
    line, start = span.source.lines[span.line - 1], span.column - 1
    first = max(0, start - _WIDEST_EXCERPT // 2) if len(line) > _WIDEST_EXCERPT else 0
    last = first + _WIDEST_EXCERPT
    end = min(start + span.end - span.start, last)
    before, marked, after = (
        printable(part.replace("\t", "    ")) for part in (line[first:start], line[start:end], line[end:last])
    )
    before = f"...{before}" if first else before
    return (
        (before + marked + after + "..." * (last < len(line))).rstrip(),
        _width(before),
        max(1, _width(marked.rstrip())),
    )


def _width(text: str) -> int:
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(letter) else 2 if east_asian_width(letter) in "WF" else 1 for letter in text)


def formatted(diagnostics: Sequence[Diagnostic], form: str, style: Style) -> str:
    if form == "json":
        import json

        from statecert.results.json_form import diagnostic_json

        return json.dumps([diagnostic_json(each) for each in diagnostics], indent=1) + "\n"
    return "".join("\n".join(diagnostic_lines(each, style)) + "\n\n" for each in diagnostics)


def annotations(results: Results) -> str:
    """GitHub's workflow commands, for the findings and for the properties that are not proved."""
    from statecert.report.concerns import concerns

    def escaped(text: object, more: str = "") -> str:
        return "".join(f"%{ord(each):02X}" if each in f"%\r\n{more}" else printable(each) for each in str(text))

    lines = []
    for each in concerns(results):
        span, waived = each.span, f"\nWaived: {each.waived_because}" if each.waived_because else ""
        fields = {"file": span.source.name, "line": span.line, "col": span.column} if span else {}
        settings = ",".join(f"{key}={escaped(value, ':,')}" for key, value in (fields | {"title": each.rule}).items())
        lines.append(f"::{'notice' if waived else each.severity} {settings}::{escaped(each.message + waived)}\n")
    return "".join(lines)
