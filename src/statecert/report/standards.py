"""Which activities of a standard the evidence can support, and which it cannot."""

import tomllib
from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from statecert.report.document import Block, Heading, Link, Paragraph, Prose, Table, Text, faint, lines
from statecert.report.subject import Subject
from statecert.requirements.matrix import Status
from statecert.verify.results import verdict_word

_LIMITS = """\
This section is a guide to where the evidence can be used. It does not show that any objective is met: your plans,
your reviews and your assessor decide that. statecert comes with no tool qualification. References were taken from
public material about the standard; confirm them against the edition that you work to.
"""


def standard_named(name: str) -> dict[str, Any]:
    known = tomllib.loads(files("statecert_reports").joinpath("standards.toml").read_text(encoding="utf-8"))
    if name not in known:
        raise ValueError(f"standard must be one of {', '.join(known)}")
    return dict(known[name])


def _figures(subject: Subject) -> dict[str, Text]:
    results = subject.results
    rows, severities = results.requirements, Counter(each.code.severity for each in results.diagnostics)
    proved = sum(verdict_word(each) == "proved" for each in results.properties)
    elements, untraced = (sum(len(getattr(c, name)) for c in subject.coverage) for name in ("elements", "untraced"))
    passed = sum(row.status is Status.PASSED for row in rows)
    formalised = sum(bool(row.properties) for row in rows)
    return {
        "requirements": Link(f"{passed:,} of {len(rows):,} requirements passed", "requirements"),
        "formalised": Link(f"{formalised:,} of {len(rows):,} requirements have a property", "requirements"),
        "properties": Link(f"{proved:,} of {len(results.properties):,} properties proved", "properties"),
        "findings": Link(f"errors: {severities['error']:,}; warnings: {severities['warning']:,}", "findings"),
        "tracing": Link(f"{elements - untraced:,} of {elements:,} elements linked", "tracing"),
        "identity": Link("inputs, versions and options", "identity"),
    }


def standard(subject: Subject, text: dict[str, Any]) -> Iterator[Block]:
    def activity(entry: dict[str, Any]) -> Text:
        return lines(entry["activity"], faint(entry["reference"]) if "reference" in entry else None)

    figures = _figures(subject)
    yield Prose(_LIMITS)
    yield Paragraph(text["remark"])
    yield Heading(3, "Activities that the evidence can support")
    rows = [(activity(each), each["how"], lines(*map(figures.get, each["figures"]))) for each in text["supports"]]
    yield Table(("Activity", "What this report gives", "In this run"), rows)
    yield Heading(3, "Activities that it does not support")
    yield Table(("Activity", "Why not"), [(activity(each), each["why"]) for each in text["leaves"]])
