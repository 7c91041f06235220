"""A topology as JSON, and in the words that the terminal and the report share."""

from collections.abc import Iterator
from typing import Any

from statecert.base.source import Span
from statecert.model.text import counted
from statecert.model.topology import Connection, Topology


def _place(span: Span) -> dict[str, Any]:
    return {"file": span.source.name, "line": span.line}


def topology_json(found: Topology) -> dict[str, Any]:
    best, bridges = found.best_new_link, set(found.bridges)
    return {
        "parts": list(found.parts),
        "connections": [
            {"kind": each.kind, "name": each.name, "parts": list(each.parts), "is_bridge": each in bridges}
            | _place(each.span)
            for each in found.connections
        ],
        "components": [list(each) for each in found.components],
        "cut_parts": list(found.cut_parts),
        "bridges": [list(each.parts) for each in found.bridges],
        "vertex_connectivity": found.vertex_connectivity,
        "edge_connectivity": found.edge_connectivity,
        "algebraic_connectivity": found.algebraic_connectivity,
        "best_new_link": best and {"parts": list(best.parts), "algebraic_connectivity": best.algebraic_connectivity},
        "left_out": [{"reason": each.reason} | _place(each.span) for each in found.left_out],
        "notes": list(found.notes),
    }


def size_text(found: Topology) -> str:
    lacking = f", without {counted(len(found.left_out), 'thing')} that could not be read" if found.left_out else ""
    return f"{counted(len(found.parts), 'part')}, {counted(len(found.connections), 'connection')}{lacking}"


def connection_text(connection: Connection) -> str:
    return " -- ".join(connection.parts) + (f" ({connection.name})" if connection.name else "")


def measures(found: Topology) -> Iterator[tuple[str, list[str]]]:
    """Each title with its entries."""
    if len(found.parts) < 2:
        return
    if len(found.components) > 1:
        yield "Split already, into", ["{" + ", ".join(each) + "}" for each in found.components]
    yield "Cut parts", list(found.cut_parts) or ["none"]
    yield "Bridges", list(map(connection_text, found.bridges)) or ["none"]
    yield "Vertex connectivity", [str(found.vertex_connectivity)]
    yield "Edge connectivity", [str(found.edge_connectivity)]
    yield "Algebraic connectivity", [f"{found.algebraic_connectivity:.4g}"]
    if best := found.best_new_link:
        yield "Best new link", [f"{' -- '.join(best.parts)}, which raises that to {best.algebraic_connectivity:.4g}"]
    else:
        yield "Best new link", ["no single link raises that"]
