"""Changes since the baseline, linked to what has changed."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from statecert.model.chart import Transition
from statecert.report.charts import Charts
from statecert.report.document import Anchor, Badge, Block, Link, Paragraph, Table, Text, Tiles, faint, lines
from statecert.report.subject import Subject
from statecert.requirements.baseline import KINDS, Change


def _anchored(subject: Subject) -> list[tuple[str, Change]]:
    return [(f"d{number}", each) for number, each in enumerate(subject.results.changes or (), 1)]


def changes_by_requirement(subject: Subject) -> dict[str, list[tuple[str, Change]]]:
    """Each with the anchor of its row."""
    found = defaultdict(list)
    for anchor, each in _anchored(subject):
        if each.subject == "requirement":
            found[each.id].append((anchor, each))
    return found


def changes(subject: Subject, charts: Charts) -> Iterator[Block]:
    results, found = subject.results, _anchored(subject)
    counts, requirements = Counter(each.kind for _, each in found), {row.id: row for row in results.requirements}
    properties = {(system.name, each.id): each for system in results.systems for each in system.properties}
    findings = {each.message: f"f{number}" for number, each in enumerate(results.diagnostics, 1)}

    def linked(change: Change) -> tuple[Text, Text]:
        """What has changed, and what that is linked to."""
        if change.subject == "requirement" and (row := requirements.get(change.id)):
            arrows = charts.links(row, Transition)
            return subject.requirement_links([row.id]), arrows and ["Covers ", arrows]
        if change.subject == "property" and (claim := properties.get((change.system or "", change.id))):
            names = subject.requirement_links(claim.requirements)
            return subject.property_link(claim), names and ["Linked to ", names]
        if change.subject == "finding" and change.detail in findings:
            return Link(change.id, findings[change.detail]), ""
        return change.id, ""

    yield Tiles("Changes", [(each, counts[each]) for each in KINDS])
    yield Paragraph("A link is suspect when the requirement, or something linked to it, has changed. Review it again.")
    rows: list[tuple[Text, ...]] = []
    for anchor, each in found:
        name, related = linked(each)
        system = faint(f"in {each.system}") if each.system and len(results.systems) > 1 else None
        rows.append(([Anchor(anchor), Badge(each.kind)], each.subject, name, lines(each.detail, related, system)))
    columns = ("Change", "Of", "ID", "Detail")
    yield Table(columns, rows, is_searchable=True) if rows else Paragraph("Nothing has changed.")
