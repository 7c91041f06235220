"""The traceability matrix as a page of its own."""

from collections import Counter
from collections.abc import Iterator

from statecert.model.text import counted
from statecert.report.assembly import subtitle
from statecert.report.concerns import sentence
from statecert.report.document import (
    Badge,
    Block,
    Bullets,
    Document,
    Heading,
    Link,
    Paragraph,
    Section,
    Table,
    Text,
    Tiles,
    lines,
    strong,
)
from statecert.report.findings import waivers
from statecert.report.reliance import Reliance
from statecert.report.subject import Subject
from statecert.report.tables import STATUS_MEANINGS, matrix_frame
from statecert.report.tracing import model_to_requirements
from statecert.requirements.matrix import RequirementResult


def matrix_page(subject: Subject) -> Document:
    rows, reliance = subject.results.requirements, Reliance(subject)
    counts = Counter(row.status for row in rows)
    front: list[Block] = [
        Tiles(counted(len(rows), "requirement"), [(each.value, counts[each]) for each in STATUS_MEANINGS]),
        Paragraph(f"Result of the whole run: {subject.outcome}."),
        Paragraph("This is evidence about the model, not about code or hardware."),
    ]
    sections = [
        Section("requirements", "From requirements to the model", [_matrix(subject, reliance)]),
        Section("assumptions", "Assumptions", list(_assumptions(reliance)) or [Paragraph("None.")]),
        Section("waivers", "Waivers", list(waivers(subject))),
    ]
    for number, ((system, _), each) in enumerate(zip(subject.systems(), subject.coverage, strict=True)):
        table = model_to_requirements(subject, system, each, None)
        sections.append(Section(f"s{number}", f"From {system.name} to requirements", [table]))
    return Document("Traceability matrix", subject.name, subtitle(), front, sections)


def _matrix(subject: Subject, reliance: Reliance) -> Table:
    """Assumptions and waivers stand under the status that they qualify."""
    rows = subject.results.requirements
    frame = matrix_frame(rows)
    cells = [
        (
            Link(row.id, subject.anchor(row.id), is_target=True),
            *texts[1:3],
            lines(*row.transitions),
            lines(Badge(row.status.value), row.details, *_qualifications(row, reliance)),
            *texts[5:],
        )
        for row, texts in zip(rows, frame.to_numpy().tolist(), strict=True)
    ]
    return Table(list(frame.columns), cells, "matrix", is_searchable=True)


def _qualifications(row: RequirementResult, reliance: Reliance) -> Iterator[Text]:
    for need in reliance.needs(*row.properties):
        yield (strong if need.is_about_system else str)(sentence(str(need)))
    if assumed := {text for each in row.properties for text in each.assumes}:
        yield Link(f"Under {counted(len(assumed), 'assumption')}", "assumptions")
    for each in reliance.waivers(row):
        yield [Link(f"Waiver ({each.effect})", "waivers"), f": {each.reason}"]


def _assumptions(reliance: Reliance) -> Iterator[Block]:
    for name, assumed in reliance.by_system():
        yield from (Heading(3, f"System {name}"), Bullets(list(map(sentence, assumed))))
