"""A block diagram of a system's parts and connections."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from math import ceil

from statecert.export.svg.chart import MARGIN, rectangle
from statecert.export.svg.graph import Arrow, Box, Point, placed
from statecert.export.svg.text import BOLD, LINE, clipped, text_element, text_width, wrapped, xml_text
from statecert.model.topology import Connection, Topology

MAX_PARTS, MAX_LINES = 150, 400
_WIDEST_NAME, _DOT, _GAP = 130, 10, 26
_BOXES_IN_A_ROW = 7


def block_diagram(found: Topology) -> tuple[str, float, float] | None:
    """Its body, width and height; none if it is too large to read. Raises LayoutFailed."""
    names = [wrapped(each, _WIDEST_NAME, BOLD) for each in found.parts]
    boxes = [Box(ceil(max(text_width(e, BOLD) for e in each)) + 24, LINE * len(each) + 18) for each in names]
    position = {each: number for number, each in enumerate(found.parts)}
    lines: list[tuple[int, int, Connection | None]] = []
    for each in found.connections:
        ends = [position[part] for part in each.parts]
        if len(ends) == 2:
            lines.append((ends[0], ends[1], each))
        else:  # they meet at a dot
            lines += [(end, len(boxes), each) for end in ends]
            boxes.append(Box(_DOT, _DOT, "circle"))
    if len(names) > MAX_PARTS or len(lines) > MAX_LINES:
        return None
    rows = _rows(len(boxes), [each[:2] for each in lines])
    if best := found.best_new_link:
        lines.append((position[best.parts[0]], position[best.parts[1]], None))
    arrows = tuple(Arrow(tail, head, label=(8, _GAP), has_tip=False) for tail, head, _ in lines)
    placement, bridges, drawn = placed(tuple(boxes), arrows, rows), set(found.bridges), []
    for (_, head, connection), route in zip(lines, placement.routes, strict=True):
        shape = _path(route.curve, "" if connection else ' class="divide"')
        if head >= len(names):
            x, y = placement.centres[head]
            shape += f'<circle class="solid" cx="{x:.1f}" cy="{y:.1f}" r="{_DOT / 2}"/>'
        tip = clipped(connection.span.one_line, 300) if connection else "the best new link"
        drawn.append(_group("run" * (connection in bridges), tip, shape))
    for part, name, box, centre in zip(found.parts, names, boxes, placement.centres, strict=False):
        drawn.append(_group("last" * (part in found.cut_parts), part, "".join(_block(name, box, centre))))
    body = f'<g transform="translate({MARGIN} {MARGIN})">\n{"".join(drawn)}</g>\n'
    return body, placement.width + 2 * MARGIN, placement.height + 2 * MARGIN


def _rows(count: int, lines: Sequence[tuple[int, int]]) -> tuple[int, ...]:
    """By distance from the busiest box. Of very many neighbours, half go above it."""
    neighbours = defaultdict(list)
    for one, other in lines:
        neighbours[one].append(other)
        neighbours[other].append(one)
    rows: dict[int, int] = {}
    for start in sorted(range(count), key=lambda each: -len(neighbours[each])):
        pending = deque([] if start in rows else [start])
        rows.setdefault(start, 0)
        while pending:
            here = pending.popleft()
            fresh = [each for each in dict.fromkeys(neighbours[here]) if each not in rows]
            above = len(fresh) // 2 if here == start and len(fresh) > _BOXES_IN_A_ROW else 0
            rows |= {each: rows[here] + (-1 if n < above or rows[here] < 0 else 1) for n, each in enumerate(fresh)}
            pending += fresh
    return tuple(rows[each] for each in range(count))


def _group(kind: str, tip: str, shapes: str) -> str:
    return f'<g class="{kind}"><title>{xml_text(tip)}</title>{shapes}</g>\n'


def _path(curve: Sequence[Point], attributes: str) -> str:
    first, *rest = (f"{x:.1f},{y:.1f}" for x, y in curve)
    return f'<path{attributes} d="M{first}C{" ".join(rest)}"/>'


def _block(name: Sequence[str], box: Box, centre: Point) -> Iterator[str]:
    x, top = centre[0], centre[1] - box.height / 2
    yield rectangle(x - box.width / 2, top, box.width, box.height, 0)
    yield from (text_element(x, top + 19 + LINE * number, line, "name mid") for number, line in enumerate(name))
