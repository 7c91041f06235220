"""The report that `--verify` prints, and the audit that `--req-audit` prints."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import PurePath
from textwrap import shorten

from statecert.cli.messages import diagnostic_lines
from statecert.cli.sequences import chart_lines
from statecert.cli.steps import trace_lines
from statecert.cli.style import Style
from statecert.model.system import path_prefix
from statecert.model.text import counted, range_text
from statecert.requirements.matrix import Status
from statecert.results.outcome import Results
from statecert.verify.findings import listed
from statecert.verify.results import OUTCOMES, Outcome, SystemResult, Verdict, verdict_word

_COLOURS = {"proved": "green", "passed": "green", "violated": "red", "failed": "red", "input error": "red"}
_MUTANT_TITLES = {
    Outcome.KILLED: "Killed, each by the property named:",
    Outcome.EQUIVALENT: "Equivalent, as they change dead code:",
    Outcome.UNDECIDED: "Undecided, as a property became bounded or unknown:",
    Outcome.SURVIVED: "Survived, so no property pins this behaviour down:",
}
_WIDEST_ID, _WIDEST_SOURCE = 28, 100
_MOST_PREMISES = 5


def system_lines(system: SystemResult, style: Style, shows_witnesses: bool) -> Iterator[str]:
    count = system.reachable_states
    size = (
        f"about {count:.2e} configurations"
        if count and 10**15 < count < 10**300
        else count and counted(count, "configuration")
    )
    yield style(system.name, "bold") + style(f": {size}" if size else "")
    yield ""
    width = min(max((len(each.id) for each in system.properties), default=0), _WIDEST_ID)
    for found in system.properties:
        word = verdict_word(found)
        shown = f"{word if word == 'proved' else word.upper():<9}"
        name = style(f"{found.id:<{width}}", "bold")
        yield f"  {style(shown, _COLOURS.get(word, 'yellow'))} {name}  {style(found.text)}"
        depth = f"no violation within {counted(found.bound, 'step')}; " if found.bound is not None else ""
        needs = f"the proof needs {', '.join(found.needs)}" if found.needs else None
        rests = f"it rests on {listed(list(found.rests_on))}" if found.rests_on else None
        notes = () if found.trace else found.notes
        remarks = (found.reason and depth + found.reason, found.hollow, needs, rests, *notes)
        yield from (style(f"{'':<{width + 14}}{remark}", "dim") for remark in remarks if remark)
    if not system.properties:
        yield "  no properties; only the built-in checks were run"
    prefix = path_prefix(system.name)
    ranges = [f"{name.removeprefix(prefix)} in {range_text(*bounds)}" for name, bounds in system.ranges.items()]
    for title, entries in (("Ranges, by interval analysis", ranges), ("Assumed", list(_assumed(system)))):
        yield from ("", f"  {title}:", *(style(f"    {each}") for each in entries)) if entries else ()
    for found in system.properties:
        if found.trace:
            yield from ("", style(f"Counterexample to {found.id}", "red") + style(f": {found.text}"))
            yield from trace_lines(found.trace, style)
            yield from (style(f"      {note}") for note in found.notes)
        elif found.witness and found.witness.messages:
            is_whole = found.verdict is Verdict.PROVED
            title = f"A run that shows {found.id}" if is_whole else f"How far {found.id} gets"
            yield from ("", style(title, "green" if is_whole else "red") + style(f": {found.text}"))
            yield from (trace_lines if shows_witnesses or not is_whole else chart_lines)(found.witness, style)
        elif found.witness and shows_witnesses:
            yield from ("", style(f"A run that exercises {found.id}", "green") + style(f": {found.text}"))
            yield from trace_lines(found.witness, style)
    for finding in system.findings:
        yield from ("", *diagnostic_lines(finding.diagnostic, style))
        if same := next(
            (each.id for each in system.properties if each.trace and each.trace.is_same_run(finding.trace)), None
        ):
            yield style(f"      the run is the counterexample to {same}")
        elif finding.trace:
            yield from trace_lines(finding.trace, style)
    yield from _alternative_lines(system, style)
    yield from _mutation_lines(system, style)
    yield ""


def _assumed(system: SystemResult) -> Iterator[str]:
    yield from system.premises[:_MOST_PREMISES]
    if more := system.premises[_MOST_PREMISES:]:
        yield f"and {len(more)} more of that kind, which --json and --report list"
    yield from system.assumptions
    if system.environment:
        ranges = "; ".join(each.replace(path_prefix(system.name), "") for each in system.environment)
        yield f"the ranges {shorten(ranges, _WIDEST_SOURCE, placeholder=' ...')}"


def _alternative_lines(system: SystemResult, style: Style) -> Iterator[str]:
    if system.alternatives is None:
        return
    yield from (
        "",
        style("Other readings", "bold") + ("" if system.alternatives else ": none could matter to this system"),
    )
    for each in system.alternatives:
        changes = ", ".join(f"{name} becomes {verdict}" for name, verdict in each.verdicts.items())
        yield style(f"  if {each.reading}: ") + (style(changes, "yellow") if changes else "no verdict changes")


def _mutation_lines(system: SystemResult, style: Style) -> Iterator[str]:
    if system.mutants is None:
        return
    counts, score = Counter(each.outcome for each in system.mutants), system.mutation_score
    summary = ", ".join(f"{counts[outcome]} {outcome}" for outcome in Outcome if counts[outcome]) or "nothing to change"
    yield from (
        "",
        style("Mutation score", "bold") + (f": {summary}" if score is None else f" {score:.1f}%: {summary}"),
    )
    for outcome in (Outcome.KILLED, Outcome.EQUIVALENT, Outcome.UNDECIDED, Outcome.SURVIVED):
        mutants = [each for each in system.mutants if each.outcome is outcome]
        yield from ("", f"  {_MUTANT_TITLES[outcome]}") if mutants else ()
        for span, group in groupby(mutants, key=lambda each: each.span):
            yield style(f"    {PurePath(span.source.name).name}:{span.line}  ") + style(
                shorten(span.one_line, _WIDEST_SOURCE), "dim"
            )
            yield from (style(f"      {each.change}{f'  ({each.killer})' if each.killer else ''}") for each in group)


def audit_lines(results: Results, style: Style) -> Iterator[str]:
    rows = results.requirements
    counts = Counter(row.status for row in rows)
    summary = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
    nothing = "none in the model, so nothing was audited"
    yield from (style("Requirements", "bold") + ": " + (summary or style(nothing, "yellow")), "")
    width = min(max((len(row.id) for row in rows), default=0), _WIDEST_ID)
    for row in rows:
        yield f"  {style(f'{row.id:<{width}}', 'bold')}  {style(row.verification, _COLOURS.get(row.status, 'yellow'))}"
        covers = f"covers {', '.join((*row.transitions, *row.states))}" if row.states else None
        waiver = results.waiver_of(row.id)
        unknown = "only links name this ID" if row.is_unknown else None
        details = (" ".join(row.text.split()), unknown, row.level, covers, waiver and f"waived: {waiver.reason}")
        yield from (style(f"{'':<{width + 4}}{each}", "dim") for each in details if each)
    yield from [""] if rows else []


def summary_line(results: Results, remarks: Iterable[str], style: Style) -> str:
    words = Counter(map(verdict_word, results.properties))
    severities = Counter(each.code.severity for each in results.diagnostics)
    parts = [f"{words[word]} {word}" for word in (*Verdict, "vacuous") if words[word]] or ["no properties"]
    parts += [counted(severities[each], each) for each in ("error", "warning") if severities[each]]
    outcome, details = OUTCOMES[results.exit_code], "; ".join((", ".join(parts), *results.failures, *remarks))
    return style(outcome.upper(), _COLOURS.get(outcome, "yellow")) + style(f": {details}")
