"""The results as JUnit XML. It holds a failure or an error exactly when the exit code is not 0."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from statecert.base.diagnostics import Diagnostic
from statecert.base.source import Span
from statecert.export.svg.text import legible
from statecert.report.concerns import in_a_file, property_message
from statecert.requirements.matrix import Status
from statecert.results.outcome import Results
from statecert.verify.results import SystemResult, verdict_word

_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


class _Case(NamedTuple):
    name: str
    outcome: str | None  # the element that says why it does not pass
    text: str = ""
    span: Span | None = None


def junit(results: Results) -> str:
    suites = [("input", [_of_findings("the input is understood", results.input_diagnostics)])]
    suites += [(system.name, list(_of_system(system))) for system in results.systems]
    outcomes = {Status.PASSED: None, Status.FAILED: "failure"}
    rows = [
        _Case(row.id, outcomes.get(row.status, "skipped"), f"{row.verification}\n{row.text}", row.span)
        for row in results.requirements
    ]
    suites += [("requirements", rows), ("gates", [_Case(each, "failure", each) for each in results.failures])]
    root = Element("testsuites", _counted("statecert", [case for _, cases in suites for case in cases]))
    for name, cases in suites:
        if cases:
            suite = SubElement(root, "testsuite", _counted(name, cases))
            suite.extend(_element(name, each) for each in cases)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _counted(name: str, cases: list[_Case]) -> dict[str, str]:
    counts = {key: str(sum(each.outcome == outcome for each in cases)) for key, outcome in _COUNTS.items()}
    return {"name": legible(name), "tests": str(len(cases)), **counts}


def _of_system(system: SystemResult) -> Iterator[_Case]:
    yield _of_findings("built-in checks", [each.diagnostic for each in system.findings])
    for found in system.properties:  # an undecided one is an error: as a skip it would leave the job green
        outcome = {"proved": None, "violated": "failure"}.get(verdict_word(found), "error")
        yield _Case(found.id, outcome, property_message(found), in_a_file(found.span))


def _of_findings(name: str, findings: Iterable[Diagnostic]) -> _Case:
    ordered = sorted(findings, key=lambda each: (each.code.severity != "error", not each.code.is_inconclusive))
    text = "\n".join(f"{f'{d.span.place}: ' if d.span else ''}{d.code.name}: {d.message}" for d in ordered)
    worst = ordered[0].code if ordered else None
    if worst and (worst.is_input_error or worst.is_inconclusive):
        return _Case(name, "error", text)
    return _Case(name, "failure" if worst and worst.severity == "error" else None, text)


def _element(suite: str, case: _Case) -> Element:
    place = {"file": legible(case.span.source.name), "line": str(case.span.line)} if case.span else {}
    element, text = Element("testcase", place, classname=legible(suite), name=legible(case.name)), legible(case.text)
    if case.outcome:
        SubElement(element, case.outcome, message=text.partition("\n")[0]).text = text
    elif text:
        SubElement(element, "system-out").text = text
    return element
