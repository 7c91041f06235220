"""Places the boxes and arrows of one level of a statechart, with Graphviz.

Graphviz is given sizes and no text, so the result is the same whatever fonts are installed.
"""

from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from math import ceil, inf, sqrt
from typing import NamedTuple

from statecert.export.svg.graphviz import positions

Point = tuple[float, float]
_DEEPEST_COLUMN = 12
_CROWDED = 250  # arrows; beyond that, routing them around the boxes takes too long


class Box(NamedTuple):
    width: int
    height: int
    shape: str = "box"
    rank: str | None = None  # source or sink: above or below all others
    ports: tuple[int, ...] = ()  # where arrows cross its top or bottom, from its left edge; even, and sorted


class Arrow(NamedTuple):
    tail: int
    head: int
    tail_port: int | None = None
    head_port: int | None = None
    label: tuple[int, int] | None = None
    has_tip: bool = True
    is_upward: bool = False  # it uses the top of its tail and the bottom of its head


class Route(NamedTuple):
    curve: tuple[Point, ...]  # a cubic Bézier spline
    tip: Point | None
    label: Point | None  # its centre


class Placement(NamedTuple):
    width: float
    height: float
    centres: tuple[Point, ...]
    routes: tuple[Route, ...]


@lru_cache(maxsize=256)  # the instances of one definition are placed once
def placed(boxes: tuple[Box, ...], arrows: tuple[Arrow, ...], rows: tuple[int, ...]) -> Placement:
    """`rows` has the order from the top, of all boxes without a rank. Raises LayoutFailed."""
    ranks = {"source": -inf, "sink": inf}
    order = [(ranks[box.rank] if box.rank else rows[number], number) for number, box in enumerate(boxes)]
    # Every edge points down for Graphviz, which aborts on some graphs with labelled edges inside one row.
    flipped = [order[each.head] < order[each.tail] for each in arrows]
    found = positions(_dot(boxes, arrows, flipped))
    left, bottom, right, top = map(float, found["bb"].split(","))

    def point(text: str) -> Point:
        x, y = map(float, text.split(",")[-2:])
        return x - left, top - y

    centres, routes = tuple(point(found[f"n{number}"]) for number in range(len(boxes))), []
    for number, arrow in enumerate(arrows):
        spline, label = found[f"e{number}"]
        parts = spline.partition(";")[0].split()[:: -1 if flipped[number] else 1]
        tail, head = centres[arrow.tail], centres[arrow.head]
        curve = tuple(point(each) for each in parts if each[0] not in "es") or (tail, tail, head, head)
        tip = next((point(each) for each in parts if each[0] in "es"), None)
        routes.append(Route(curve, tip, (point(label) if label else tail) if arrow.label else None))
    return Placement(right - left, top - bottom, centres, tuple(routes))


def _table(cells: str) -> str:
    return f'<<TABLE BORDER="0" CELLBORDER="0" CELLSPACING="0" CELLPADDING="0"><TR>{cells}</TR></TABLE>>'


def _cell(width: int, height: int, port: str = "") -> str:
    return f'<TD FIXEDSIZE="TRUE" WIDTH="{width}" HEIGHT="{height}"{port}></TD>' if width > 0 else ""


def _node(box: Box) -> str:
    if not box.ports:
        return f'shape={box.shape} fixedsize=true label="" width={box.width / 72:.3f} height={box.height / 72:.3f}'
    cells, x = [], 0
    for port in box.ports:
        cells += [_cell(port - 1 - x, box.height), _cell(2, box.height, f' PORT="p{port}"')]
        x = port + 1
    return f"shape=plain label={_table(''.join(cells) + _cell(box.width - x, box.height))}"


def _dot(boxes: Sequence[Box], arrows: Sequence[Arrow], flipped: Sequence[bool]) -> str:
    effort = "nslimit=2 mclimit=0.2 splines=line" if len(arrows) > _CROWDED else ""
    lines = [f"graph [nodesep=0.16 ranksep=0.2 {effort}]", "edge [arrowsize=0.8]"]
    lines += [f"n{number} [{_node(box)}]" for number, box in enumerate(boxes)]
    for rank in ("source", "sink"):
        if members := [f"n{number}" for number, box in enumerate(boxes) if box.rank == rank]:
            lines.append(f"{{rank={rank} {' '.join(members)}}}")
    for number, arrow in enumerate(arrows):
        leaves, enters = "ns" if arrow.is_upward else "sn"
        tail = f"n{arrow.tail}" + (f":p{arrow.tail_port}:{leaves}" if arrow.tail_port is not None else "")
        head = f"n{arrow.head}" + (f":p{arrow.head_port}:{enters}" if arrow.head_port is not None else "")
        settings = [f"id=e{number}", f"dir={'none' if not arrow.has_tip else 'back' if flipped[number] else 'forward'}"]
        settings += [f"label={_table(_cell(*arrow.label))}"] if arrow.label else []
        tail, head = (head, tail) if flipped[number] else (tail, head)
        lines.append(f"{tail} -> {head} [{' '.join(settings)}]")
    return "digraph {\n" + "\n".join(lines) + "\n}"


def rows_of(count: int, arrows: Sequence[Arrow], are_tall: bool) -> list[int]:
    """For each box, its distance from box 0. A long chain winds down and up again, to keep the shape of a page."""
    following: list[list[int]] = [[] for _ in range(count)]
    for arrow in arrows:
        following[arrow.tail].append(arrow.head)
    depths: dict[int, int] = {}
    for root in range(count):
        pending = deque([] if root in depths else [root])
        depths.setdefault(root, 0)
        while pending:
            here = pending.popleft()
            fresh = [each for each in dict.fromkeys(following[here]) if each not in depths]
            depths |= dict.fromkeys(fresh, depths[here] + 1)
            pending += fresh
    deepest = max(depths.values())
    is_long = deepest > (_DEEPEST_COLUMN // 2 if are_tall else _DEEPEST_COLUMN)
    height = ceil(sqrt((0.3 if are_tall else 1.6) * deepest)) if is_long else deepest + 1
    return [height - abs(height - (depths[each] - 1) % (2 * height)) if depths[each] else -1 for each in range(count)]
