"""The traceability matrix as Markdown and as JSON."""

import json
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from statecert.export.svg.text import legible
from statecert.export.templates import render
from statecert.report.reliance import Reliance, waiver_text
from statecert.report.subject import Subject
from statecert.requirements.matrix import RequirementResult, Status
from statecert.verify.results import OUTCOMES

if TYPE_CHECKING:
    from pandas import DataFrame

COLUMNS = ("Requirement ID", "Description", "Covered States", "Covered Transitions", "Formal Verification")
STATUS_MEANINGS = {
    Status.PASSED: "it has properties, and all are proved",
    Status.FAILED: "a linked property is violated",
    Status.INCONCLUSIVE: "a linked property is bounded or unknown, or a linked state or transition is dead",
    Status.VACUOUS: "a linked property holds only because its condition never does",
    Status.UNVERIFIED: "it is linked to the model, and to no property; a link is a claim, not evidence",
    Status.UNTRACED: "it is linked to nothing",
}
_MARKUP = re.compile(r"[\\`*\[\]<|&~$#!]|(?<![^\W_])_|_(?![^\W_])")
_FSMC_STATUSES = {Status.PASSED: "VERIFIED", Status.FAILED: "VIOLATED"}


def matrix_frame(rows: Sequence[RequirementResult]) -> "DataFrame":
    from pandas import DataFrame

    cells = [(row.id, row.text, ", ".join(row.states), ", ".join(row.transitions), row.verification) for row in rows]
    frame = DataFrame(cells, columns=list(COLUMNS), dtype=str)
    extras = {
        "Parents": [", ".join(row.parents) for row in rows],
        "Level": [row.level or "" for row in rows],
        "Derived": ["yes" if row.is_derived else "" for row in rows],
    }
    return _with_columns(frame, extras)


def qualified_frame(subject: Subject, stands_alone: bool) -> "DataFrame":
    """With assumptions and waivers. If nothing else will list those of the whole run, each row has them too."""
    rows, reliance = subject.results.requirements, Reliance(subject)
    assumed = [reliance.assumptions(row) if stands_alone else reliance.needs(*row.properties) for row in rows]
    extras = {
        "Assumptions": ["; ".join(map(str, each)) for each in assumed],
        "Waivers": ["; ".join(map(waiver_text, reliance.waivers(row))) for row in rows],
        "Other Waivers": ["; ".join(map(waiver_text, reliance.other_waivers)) * stands_alone] * len(rows),
    }
    return _with_columns(matrix_frame(rows), extras)


def _with_columns(frame: "DataFrame", columns: dict[str, list[str]]) -> "DataFrame":
    return frame.assign(**{name: texts for name, texts in columns.items() if any(texts)})


def markdown_text(text: str) -> str:
    """Escaped so that it stays text, also in a table. An underscore inside a word starts no emphasis."""
    return _MARKUP.sub(r"\\\g<0>", legible(" ".join(text.split())))


def matrix_markdown(subject: Subject) -> str:
    rows = subject.results.requirements
    frame = qualified_frame(subject, stands_alone=False).map(markdown_text)
    counts = {status: count for status in Status if (count := sum(row.status is status for row in rows))}
    properties = {(each.id, each.span.key, each.verdict): each for row in rows for each in row.properties}.values()
    return render(
        "matrix.md.j2",
        package="statecert_reports",
        name=subject.full_name,
        outcome=subject.outcome,
        meanings=STATUS_MEANINGS,
        columns=list(frame.columns),
        rows=frame.to_numpy().tolist(),
        counts=counts,
        properties=list(properties),
        assumptions=list(Reliance(subject).by_system()),
        waivers=list(map(waiver_text, subject.results.waivers)),
        text=markdown_text,
    )


def matrix_json(subject: Subject) -> str:
    rows, reliance = subject.results.requirements, Reliance(subject)
    passed = sum(row.status is Status.PASSED for row in rows)
    document = {
        "fsm_name": subject.full_name,
        "result": OUTCOMES[subject.results.exit_code],
        "total_requirements": len(rows),
        "verified_requirements": passed,
        "compliance_rate": round(100 * passed / len(rows), 2) if rows else 0.0,
        "requirements": [
            {
                "id": row.id,
                "description": row.text,
                "status": _FSMC_STATUSES.get(row.status, row.status.upper()),
                "covering_states": list(row.states),
                "covering_transitions": list(row.transitions),
                "formal_properties": [each.id for each in row.properties],
                "parents": list(row.parents),
                "level": row.level,
                "derived": row.is_derived,
                "assumptions": reliance.assumptions(row),
                "waivers": [each.as_json() for each in reliance.waivers(row)],
            }
            for row in rows
        ],
        "waivers": [each.as_json() for each in subject.results.waivers],
    }
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"
