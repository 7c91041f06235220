"""Finds for each tag of a statechart a place where it hides no text."""

from collections.abc import Iterator, Sequence

from statecert.export.svg.graph import Point
from statecert.export.svg.labels import name_lines
from statecert.export.svg.layout import PAD, Drawing, Frame, Piece, head_height
from statecert.export.svg.loops import label_size
from statecert.export.svg.text import BOLD, text_width

TAG_HEIGHT = 15
Area = tuple[float, float, float, float]  # its centre, its width and its height


def tag_width(text: str) -> float:
    return max(TAG_HEIGHT, text_width(text, BOLD) + 7)


def _overlap(one: Area, other: Area) -> float:
    across = (one[2] + other[2]) / 2 - abs(one[0] - other[0])
    return across * max(0, (one[3] + other[3]) / 2 - abs(one[1] - other[1])) if across > 0 else 0


def _title(frame: Frame) -> Area:
    state, x, y, width, height, actions, is_region = frame
    head = head_height(state, actions)
    if not (state.children or is_region):
        return x + width / 2, y + height / 2, width - 2 * PAD, head - 6
    used = max(text_width(each, BOLD) for each in (*name_lines(state), *actions))
    return x + PAD + used / 2, y + head / 2, used, head - 6


class TagPlaces:
    def __init__(self, drawing: Drawing) -> None:
        self._taken = [_title(each) for each in drawing.frames]
        self._taken += [(*e.route.label, *label_size(e.lines)) for e in drawing.pieces if e.route.label and e.lines]
        self._size = drawing.width, drawing.height

    def of_state(self, frame: Frame, text: str) -> Point:
        left, right, bottom, half = frame.x, frame.x + frame.width, frame.y + frame.height, tag_width(text) / 2
        along = [(x, y) for y in (bottom + 4, frame.y - 4) for x in ((left + right) / 2, right, left)]
        return self._best([*along, *((x, bottom - 8) for x in (right + half - 3, left - half + 3))], text)

    def of_transition(self, pieces: Sequence[Piece], text: str) -> Point:
        piece = max(pieces, key=lambda each: (bool(each.lines), len(each.route.curve)))
        on_it = list(_along(piece.route.curve))
        shift = tag_width(text) / 2 - 4
        beside = [(x + dx, y + dy) for dx, dy in ((-shift, 0), (shift, 0), (-shift, -9), (0, -9)) for x, y in on_it]
        return self._best(on_it + beside, text)

    def _best(self, candidates: Sequence[Point], text: str) -> Point:
        width, (xs, ys) = tag_width(text), zip(*candidates, strict=True)
        around = ((min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2, max(xs) - min(xs) + width, max(ys) - min(ys) + 16)
        near = [each for each in self._taken if _overlap(around, each)]

        def cost(point: Point) -> tuple[bool, float]:
            is_outside = not width / 2 - 8 <= point[0] <= self._size[0] - width / 2 + 8
            return is_outside, sum(_overlap((*point, width, TAG_HEIGHT), each) for each in near)

        best = min(candidates, key=cost)
        self._taken.append((*best, width, TAG_HEIGHT))
        return best


def _along(curve: Sequence[Point]) -> Iterator[Point]:
    """Points of its first Bézier segments."""
    for first in range(0, min(len(curve) - 1, 9), 3):
        for t in (0.3, 0.5, 0.15, 0.7):
            weights = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3)
            x, y = (sum(w * point[axis] for w, point in zip(weights, curve[first:], strict=False)) for axis in (0, 1))
            yield x, y
