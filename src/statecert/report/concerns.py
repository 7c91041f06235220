"""Everything in the results that someone should look at. The report and the pipeline formats all read this list."""

from collections.abc import Iterator
from typing import NamedTuple

from statecert.base.source import Span
from statecert.results.outcome import Results
from statecert.simulate.traces import Trace
from statecert.verify.results import PropertyResult, Verdict, verdict_word

VERDICT_WORDS = ("proved", "violated", "bounded", "unknown", "vacuous")
_MOST_STEPS = 30


class Concern(NamedTuple):
    rule: str  # the code of a finding, or the word for a verdict
    name: str
    severity: str
    message: str
    span: Span | None = None
    system: str | None = None
    trace: Trace | None = None
    waived_because: str | None = None


def in_a_file(span: Span | None) -> Span | None:
    """None for a formula from the command line, whose source is named after its flag."""
    return None if span is None or span.source.name in ("--ltl", "--ctl") else span.in_its_file


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].removesuffix('.')}."


def property_message(found: PropertyResult) -> str:
    linked = f" (for {', '.join(found.requirements)})" if found.requirements else ""
    lines = (
        f"{found.id}{linked} is {verdict_word(found)}: {found.text}",
        None if found.bound is None else f"No violation within {found.bound} steps.",
        found.reason and sentence(found.reason),
        f"Counterexample: {_told(found.trace)}." if found.trace else None,
        *found.notes,
    )
    return "\n".join(filter(None, lines))


def _told(trace: Trace) -> str:
    steps = [each.summary for each in trace.steps]
    shown = steps if len(steps) <= _MOST_STEPS else ["...", *steps[-_MOST_STEPS:]]
    if trace.loop_start is not None:
        length = len(steps) - trace.loop_start
        shown.append(f"the last {'step repeats' if length == 1 else f'{length} steps repeat'} for ever")
    return "; ".join(shown) or "the start"


def property_concerns(results: Results) -> Iterator[Concern]:
    for system in results.systems:
        for found in system.properties:
            if (word := verdict_word(found)) != Verdict.PROVED:
                severity = "error" if found.verdict is Verdict.VIOLATED else "warning"
                name, message = f"PROPERTY_{word.upper()}", property_message(found)
                yield Concern(word, name, severity, message, in_a_file(found.span), system.name, found.trace)


def finding_concerns(results: Results) -> Iterator[Concern]:
    for system, finding in results.findings():
        found, waiver = finding.diagnostic, results.waiver_of(finding.diagnostic)
        message = "\n".join(filter(None, (found.message, *found.notes, found.help)))
        code, reason = found.code, waiver.reason if waiver else None
        yield Concern(
            code.value, code.name, code.severity, message, in_a_file(found.span), system, finding.trace, reason
        )


def concerns(results: Results) -> list[Concern]:
    gates = [Concern("gate", "GATE_FAILED", "error", f"The run fails: {each}.") for each in results.failures]
    return [*property_concerns(results), *finding_concerns(results), *gates]
