"""Tracing in both directions, its gaps, and coverage."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from statecert.base.source import Span
from statecert.export.svg.text import clipped
from statecert.model.chart import State, Transition
from statecert.model.system import System
from statecert.model.text import counted, range_text
from statecert.report.charts import Charts
from statecert.report.document import (
    Anchor,
    Badge,
    Block,
    Folded,
    Heading,
    Link,
    Paragraph,
    Prose,
    Table,
    Text,
    code,
    faint,
    joined,
    lines,
    strong,
)
from statecert.report.subject import Subject
from statecert.requirements.coverage import Coverage, Element
from statecert.verify.results import Mutant, Outcome, SystemResult

_COVERAGE = """\
Three separate figures, over states and transitions. *Reachable*: some run gets there. *Linked*: a requirement is
linked to it, or to a transition that starts or ends there; that is a claim, not evidence. *Pinned down*: every small
change that mutation made to it violates a proved property; this counts only those that mutation can change. None of
them is structural coverage of code.
"""


def _requirements_to_model(subject: Subject, charts: Charts) -> Table:
    rows = [
        (
            subject.requirement_links([row.id]),
            Badge(row.status.value),
            charts.links(row, State),
            charts.links(row, Transition, "\n"),
            joined(map(subject.property_link, row.properties)),
            faint(row.listed_at or (subject.place(row.span) if row.span else "")),
        )
        for row in subject.results.requirements
    ]
    columns = ("Requirement", "Status", "States", "Transitions", "Properties", "Stated at")
    return Table(columns, rows, "tracing", is_searchable=True)


def model_to_requirements(subject: Subject, system: System, coverage: Coverage, charts: Charts | None) -> Table:
    def name(element: Element) -> Text:
        found = system.state.get(element.path) if element.kind == "state" else system.transition.get(element.path)
        return [Anchor(subject.row_anchor(element)), charts.link(element.name, found) if charts else element.name]

    has_mutants = coverage.result.mutants is not None
    pinned: dict[bool | None, Text] = {True: "yes", False: strong("no"), None: faint("not mutated")}
    rows: list[Sequence[Text]] = [
        (
            name(each),
            each.kind,
            subject.requirement_links(each.requirements) or faint("none"),
            "yes" if each.reach == "reachable" else Badge(each.reach),
            *([pinned[each.is_pinned]] if has_mutants else []),
            faint(subject.place(each.span)),
        )
        for each in coverage.elements
    ]
    columns = ("Element", "Kind", "Requirements", "Reachable", *["Pinned down"] * has_mutants, "Source")
    return Table(columns, rows, "elements", is_searchable=True)


def tracing(subject: Subject, charts: Charts) -> Iterator[Block]:
    yield Heading(3, "From requirements to the model")
    yield _requirements_to_model(subject, charts) if subject.results.requirements else Paragraph("None.")
    for (system, _), coverage in zip(subject.systems(), subject.coverage, strict=True):
        yield Heading(3, f"From {coverage.result.name} to requirements")
        yield model_to_requirements(subject, system, coverage, charts)
    yield Heading(3, "Gaps", "gaps")
    rows, links = subject.results.requirements, subject.requirement_links
    prefix = len(subject.coverage) > 1
    gaps: Sequence[tuple[str, str, Sequence[Text]]] = (
        ("Uncovered requirements", "no property is linked to them", [links([r.id]) for r in rows if not r.properties]),
        (
            "Derived requirements",
            "marked as derived; or, only if a list of requirements is given, missing from it and with no parent",
            [links([r.id]) for r in rows if r.is_derived],
        ),
        ("Links to unknown IDs", "nothing states them", [links([r.id]) for r in rows if r.is_unknown]),
        ("Unknown parents", "named as a parent, and not among the requirements", sorted(_unknown_parents(subject))),
        (
            "Untraced properties",
            "linked to no requirement",
            [Link(p.id, subject.anchor(p)) for p in subject.results.properties if not p.requirements],
        ),
        (
            "Untraced elements",
            "linked to no requirement",
            [each.path if prefix else each.name for coverage in subject.coverage for each in coverage.untraced],
        ),
    )
    cells = [(lines(strong(name), faint(why)), f"{len(found):,}", joined(found) or "none") for name, why, found in gaps]
    yield Table(("Gap", "Count", "Which"), cells, "gaps")


def _unknown_parents(subject: Subject) -> set[str]:
    rows = subject.results.requirements
    return {parent for row in rows for parent in row.parents} - {row.id for row in rows}


def _share(part: int, whole: int) -> Text:
    """Rounded down, so that 100% means all."""
    return [strong(f"{100 * part // whole}%"), f" ({part:,} of {whole:,})"] if whole else "nothing to count"


def coverage(subject: Subject) -> Iterator[Block]:
    yield Prose(_COVERAGE)
    rows = []
    for each in subject.coverage:
        total, mutated = len(each.elements), each.mutated
        reachable = Badge("undecided") if each.counted("undecided") else _share(each.counted("reachable"), total)
        pinned = _share(sum(bool(element.is_pinned) for element in mutated), len(mutated))
        pinned = pinned if each.result.mutants is not None else ["not measured; run with ", code("--mutate")]
        rows.append((each.result.name, reachable, _share(total - len(each.untraced), total), pinned))
    yield Table(("System", "Reachable", "Linked", "Pinned down"), rows)
    for result in subject.results.systems:
        yield from _mutants(subject, result)
        if ranges := [(name, range_text(*bounds)) for name, bounds in result.ranges.items()]:
            summary = f"Limits that interval analysis found in {result.name}; they need not be tight"
            yield Folded(summary, [Table(("Attribute", "Stays within"), ranges)])


def _mutants(subject: Subject, result: SystemResult) -> Iterator[Block]:
    if not result.mutants:
        return
    counts, score = Counter(each.outcome for each in result.mutants), result.mutation_score
    yield Heading(3, f"Mutants of {result.name}")
    tally = ", ".join(f"{counts[each]:,} {each}" for each in Outcome if counts[each])
    yield Paragraph(f"{'' if score is None else f'The mutation score is {score:.1f}%: '}{tally}.")
    noticed = (Outcome.KILLED, Outcome.EQUIVALENT)
    if unnoticed := [each for each in result.mutants if each.outcome not in noticed]:
        yield _by_place(subject, unnoticed)
    if rest := [each for each in result.mutants if each.outcome in noticed]:
        yield Folded(f"{counted(len(rest), 'mutant')} killed or equivalent", [_by_place(subject, rest)])


def _by_place(subject: Subject, mutants: Sequence[Mutant]) -> Table:
    changes: dict[Span, list[Text]] = defaultdict(list)
    for each in mutants:
        killer = faint(f"({each.killer})") if each.killer else None
        changes[each.span].append(joined((Badge(each.outcome.value), each.change, killer), " "))
    rows = [
        (lines(code(clipped(span.text, 140)), faint(subject.place(span))), lines(*found))
        for span, found in changes.items()
    ]
    return Table(("Where", "Changes"), rows, "mutants")
