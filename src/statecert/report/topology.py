"""How the parts of each system hang together."""

from collections.abc import Iterator
from contextlib import suppress

from statecert.export.svg.blocks import block_diagram
from statecert.export.svg.graphviz import LayoutFailed
from statecert.model.topology import Topology
from statecert.report.document import (
    Badge,
    Block,
    Bullets,
    Facts,
    Figure,
    Folded,
    Heading,
    Paragraph,
    Table,
    Text,
    joined,
)
from statecert.report.subject import Subject
from statecert.results.topology import connection_text, measures, size_text

_LEGEND = "A cut part has a thick red border, a bridge is a thick red line, and the best new link is dashed."


def topology(subject: Subject) -> Iterator[Block]:
    yield Paragraph(
        "The loss of a cut part, or of a bridge, leaves some parts with no path to others. The vertex and the edge "
        "connectivity are the fewest parts, and the fewest connections, whose loss does that. Directions are ignored, "
        "and a path does not show that the parts on it pass anything on."
    )
    for found in subject.results.topologies:
        yield Heading(3, found.system)
        yield Facts(
            [("Graph", size_text(found)), *((title, joined(entries, "; ")) for title, entries in measures(found))]
        )
        omissions: list[Text] = [
            [Badge("unknown"), f" {each.reason} ({subject.place(each.span)})"] for each in found.left_out
        ]
        if omissions or found.notes:
            yield Bullets([*omissions, *found.notes])
        if len(found.parts) > 1:
            yield _figure(found)
        bridges = set(found.bridges)
        rows = [
            (connection_text(each), each.kind, "yes" if each in bridges else "no", subject.place(each.span))
            for each in found.connections
        ]
        if rows:
            yield Folded("The connections", [Table(("Between", "Kind", "Bridge", "Where"), rows)])


def _figure(found: Topology) -> Block:
    with suppress(LayoutFailed):
        if drawn := block_diagram(found):
            return Figure(f"The parts of {found.system}. {_LEGEND}", *drawn)
    return Paragraph("The graph is too large to draw.")
