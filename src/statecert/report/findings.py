"""Findings with their source, and waivers."""

from collections.abc import Iterator

from statecert.base.source import Span
from statecert.report.document import (
    Badge,
    Block,
    Card,
    Excerpt,
    Paragraph,
    Table,
    faint,
    lines,
    strong,
)
from statecert.report.runs import Pictures
from statecert.report.subject import Subject

_WIDEST, _MOST_LINES = 160, 6
_CHECKS = (
    "unreachable states, dead transitions, guards that never hold, states with no way out, deadlock, livelock, "
    "nondeterminism, races between regions, incomplete choices and division by zero"
)


def excerpt(span: Span) -> Excerpt:
    """With a line before and after; the lines of the span are marked."""
    source, first = span.source, span.line
    last = min(source.position(max(span.start, span.end - 1))[0], first + _MOST_LINES - 1)
    numbers = range(max(1, first - 1), min(len(source.lines), last + 1) + 1)
    skipped = max(0, span.column - _WIDEST // 2) if len(source.lines[first - 1]) > _WIDEST else 0
    texts = [source.lines[each - 1][skipped : skipped + _WIDEST].expandtabs(4).rstrip() for each in numbers]
    indent = min((len(each) - len(each.lstrip()) for each in texts if each), default=0)
    width = len(str(numbers[-1]))
    marked = (
        f"{'>' if first <= n <= last else ' '} {n:>{width}} | {t[indent:]}" for n, t in zip(numbers, texts, strict=True)
    )
    return Excerpt("\n".join(map(str.rstrip, marked)))


def findings(subject: Subject, pictures: Pictures) -> Iterator[Block]:
    results, systems = subject.results, {each.name: each for each in subject.project.systems}
    if results.systems:
        outcome = "" if results.diagnostics else " They found nothing."
        yield Paragraph(f"The built-in checks look for {_CHECKS}.{outcome}")
    numbered = sorted(enumerate(results.findings(), 1), key=lambda each: each[1][1].diagnostic.code.severity)
    for number, (name, finding) in numbered:
        found, waiver = finding.diagnostic, results.waiver_of(finding.diagnostic)
        blocks: list[Block] = [Paragraph(lines(found.message, *found.notes, found.help and f"Help: {found.help}"))]
        if found.span:
            blocks += [Paragraph(faint(f"{found.span.place}:{found.span.column}")), excerpt(found.span)]
        if waiver:
            blocks.append(Paragraph([Badge("waived"), f" {waiver.reason}"]))
        if name and finding.trace:
            same = next(
                (
                    p
                    for s in results.systems
                    if s.name == name
                    for p in s.properties
                    if finding.trace.is_same_run(p.trace)
                ),
                None,
            )
            if same:
                blocks.append(Paragraph(["The counterexample to ", subject.property_link(same), " shows it."]))
            else:
                blocks += pictures.counterexample(systems[name], finding.trace)
        title = f"{found.code.name} ({found.code.value}){f' in {name}' if name and len(systems) > 1 else ''}"
        yield Card(f"f{number}", found.code.severity, title, blocks)


def waivers(subject: Subject) -> Iterator[Block]:
    if not subject.results.waivers:
        yield Paragraph("None.")
        return
    yield Paragraph("A waiver hides nothing, and changes no verdict and no status.")
    rows = [
        (
            lines([f"{each.kind} ", strong(each.subject)], faint(each.span.place)),
            lines(each.reason, each.by and faint(f"by {each.by}")),
            lines(Badge(each.effect), each.explanation),
        )
        for each in subject.results.waivers
    ]
    yield Table(("Waiver", "Reason", "Effect"), rows)
