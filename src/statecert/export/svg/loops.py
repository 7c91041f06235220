"""Transitions from a state to itself, one below the other at its right side.

Graphviz would nest them, each through the labels of those inside. So it is only asked to keep room for them.
"""

from collections.abc import Iterator, Sequence
from math import ceil

from statecert.export.svg.graph import Box, Point, Route
from statecert.export.svg.text import LINE, SIZE, text_width

_REACH, _GAP = 27, 8  # from the state to the labels, and between two labels
_GIVEN = 18  # what Graphviz keeps for a loop, beside its label
Label = Sequence[str]


def label_size(lines: Label) -> tuple[int, int]:
    return ceil(max((text_width(each, SIZE) for each in lines), default=0)) + 8, LINE * max(len(lines), 1) + 2


def room_for(labels: Sequence[Label]) -> tuple[int, int]:
    widths, heights = zip(*map(label_size, labels), strict=True)
    return max(widths) + _REACH - _GIVEN, sum(heights) + _GAP * len(labels)


def loop_routes(box: Box, centre: Point, labels: Sequence[Label]) -> Iterator[Route]:
    side, whole = centre[0] + box.width / 2, room_for(labels)[1]
    squeeze = min(1, box.height / whole) if box.shape == "box" else 0  # where the state is lower than its labels
    top = -whole / 2
    for width, height in map(label_size, labels):
        middle = top + (height + _GAP) / 2
        top += height + _GAP
        y, level, spread = centre[1] + middle * squeeze, centre[1] + middle, 6 if squeeze else 2
        far = side + _REACH + 5
        curve = ((side, y - spread), (far, level - 13), (far, level + 11), (side + 8, y + spread + 1))
        yield Route(curve, (side, y + spread), (side + _REACH + width / 2, level))
