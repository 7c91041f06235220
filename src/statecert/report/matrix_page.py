"""The traceability matrix as a page of its own."""

from collections import Counter

from statecert.model.text import counted
from statecert.report.assembly import subtitle
from statecert.report.document import (
    Badge,
    Block,
    Document,
    Link,
    Paragraph,
    Section,
    Table,
    Tiles,
    lines,
)
from statecert.report.subject import Subject
from statecert.report.tables import STATUS_MEANINGS, matrix_frame
from statecert.report.tracing import model_to_requirements


def matrix_page(subject: Subject) -> Document:
    rows = subject.results.requirements
    frame, counts = matrix_frame(rows), Counter(row.status for row in rows)
    cells = [
        (
            Link(row.id, subject.anchor(row.id), is_target=True),
            *texts[1:3],
            lines(*row.transitions),
            lines(Badge(row.status.value), row.details),
            *texts[5:],
        )
        for row, texts in zip(rows, frame.to_numpy().tolist(), strict=True)
    ]
    front: list[Block] = [
        Tiles(counted(len(rows), "requirement"), [(each.value, counts[each]) for each in STATUS_MEANINGS]),
        Paragraph(f"Result of the whole run: {subject.outcome}."),
        Paragraph("This is evidence about the model, not about code or hardware."),
    ]
    sections = [
        Section("requirements", "From requirements to the model", [Table(list(frame.columns), cells, "matrix")])
    ]
    sections += [
        Section(f"s{number}", f"From {each.result.name} to requirements", [model_to_requirements(subject, each)])
        for number, each in enumerate(subject.coverage)
    ]
    return Document("Traceability matrix", subject.name, subtitle(), front, sections)
