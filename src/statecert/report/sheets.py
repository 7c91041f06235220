"""Fits a picture to A4 without making its text too small: upright, on its side, or in overlapping parts."""

from collections.abc import Sequence
from itertools import product
from math import ceil
from typing import NamedTuple

from statecert.export.svg.graph import Point
from statecert.export.svg.text import SIZE
from statecert.report.document import Figure

LEAST_ON_SCREEN = 11.05 / SIZE  # the scale that gives 11 px
_LEAST_ON_PAPER = 7.02 * 96 / 72 / SIZE  # and 7 pt
_UPRIGHT, _SIDEWAYS = (680, 940), (1040, 664)  # px, within the margins of print.css, less a caption
_OVERLAP = 150  # more than a label is wide, so that each is whole on some sheet
_AROUND = 40


class Window(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    place: str = ""  # among the parts


class Sheets(NamedTuple):
    is_sideways: bool
    scale: float
    windows: Sequence[Window]  # none if the picture is printed whole


def sheets_of(figure: Figure) -> Sheets:
    pages = {False: _UPRIGHT, True: _SIDEWAYS}
    for is_sideways, (width, height) in pages.items():
        scale = min(1, width / figure.width, height / (figure.head_height + figure.height))
        if scale >= _LEAST_ON_PAPER:
            return Sheets(is_sideways, scale, ())
    choices = (Sheets(each, _LEAST_ON_PAPER, _windows(figure, page)) for each, page in pages.items())
    return min(choices, key=lambda each: len(each.windows))


def _windows(figure: Figure, page: Point) -> list[Window]:
    width, height = page[0] / _LEAST_ON_PAPER, page[1] / _LEAST_ON_PAPER - figure.head_height
    xs, ys = zip(*figure.focus or ((0, 0), (figure.width, figure.height)), strict=True)
    columns = _spans(min(xs), max(xs), figure.width, width)
    rows = (
        _cut(figure.breaks, figure.height, height) if figure.breaks else _spans(min(ys), max(ys), figure.height, height)
    )
    found = []
    for (row, (y, down)), (column, (x, across)) in product(enumerate(rows, 1), enumerate(columns, 1)):
        if not figure.focus or any(0 <= a - x <= across and 0 <= b - y <= down for a, b in figure.focus):
            place = [f"row {row} of {len(rows)}"] * (len(rows) > 1)
            place += [f"column {column} of {len(columns)}"] * (len(columns) > 1)
            found.append(Window(x, y, across, down, ", ".join(place) or "the part that matters"))
    return found


def _spans(low: float, high: float, whole: float, most: float) -> list[tuple[float, float]]:
    """The start and the length of each of the fewest stretches that cover `low` to `high`."""
    low, high, length = max(0, low - _AROUND), min(whole, high + _AROUND), min(most, whole)
    if high - low <= length:
        return [(min(max(0, (low + high - length) / 2), whole - length), length)]
    count = ceil((high - low - _OVERLAP) / (length - _OVERLAP))
    return [(low + number * (high - low - length) / (count - 1), length) for number in range(count)]


def _cut(breaks: Sequence[float], whole: float, most: float) -> list[tuple[float, float]]:
    found, start = [], 0.0
    while start < whole:
        end = max((each for each in (*breaks, whole) if start < each <= start + most), default=start + max(most, 1))
        found.append((start, end - start))
        start = end
    return found
