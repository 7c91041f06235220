"""A fault tree that grows to the right, so that a large one gets longer and not wider."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from statecert.export.svg.chart import rectangle
from statecert.export.svg.text import BOLD, LINE, SIZE, clipped, text_element, text_width, wrapped

_ROW, _COLUMN, _TOP_WIDTH, _LONGEST = 26, 62, 130, 90
_SYMBOLS = {
    "and": "M{x},{y}m36,-11v22h-22a13,11 0 0 1 0,-22z",
    "or": "M{x},{y}m38,-11q-7,11 0,22h-14q-16,0 -24,-11q8,-11 24,-11z",
    "event": "M{x},{y}a7,7 0 0 1 14,0a7,7 0 0 1 -14,0",
    "undeveloped": "M{x},{y}l8,-8l8,8l-8,8z",
}


class Node(NamedTuple):
    kind: str  # and, or, event or undeveloped
    inputs: "Sequence[Node]" = ()
    name: str = ""
    remark: str = ""
    is_marked: bool = False


class TreeDrawing:
    def __init__(self, title: str, top: Node) -> None:
        lines = wrapped(clipped(title, _LONGEST), _TOP_WIDTH - 12, BOLD)
        box = LINE * len(lines) + 12
        self.width, self.height = 0.0, max(0, box / 2 - _ROW / 2) + 4
        self.breaks: list[float] = []
        y = self.height + _ROW / 2
        parts = list(self._drawn(top, _TOP_WIDTH + 22))
        parts += (f'<path d="M{_TOP_WIDTH + 2},{y:.0f}h20"/>', rectangle(2, y - box / 2, _TOP_WIDTH, box, 2))
        parts += (
            text_element(2 + _TOP_WIDTH / 2, y - box / 2 + 16 + LINE * n, e, "name mid") for n, e in enumerate(lines)
        )
        self.body, self.height = "".join(f"<g>{each}</g>\n" for each in parts), max(self.height, y + box / 2) + 4

    def _drawn(self, node: Node, x: float) -> Iterator[str]:
        """A gate is level with its first input."""
        y = self.height + _ROW / 2
        outline = _SYMBOLS[node.kind].format(x=round(x), y=round(y))
        symbol = f'<path class="box{" marked" * node.is_marked}" d="{outline}"/>'
        if not node.inputs:
            name, remark = clipped(node.name, _LONGEST), clipped(node.remark, _LONGEST)
            beside = x + 30 + text_width(name, BOLD)
            self.width, self.height = max(self.width, beside + text_width(remark, SIZE) + 6), self.height + _ROW
            self.breaks.append(self.height)
            yield symbol + text_element(x + 22, y + 4, name, "name") + text_element(beside, y + 4, remark, "")
            return
        spine = x + _COLUMN - 12
        for each in node.inputs:
            level = self.height + _ROW / 2
            yield f'<path d="M{x + 30:.0f},{y:.0f}H{spine:.0f}V{level:.0f}h12"/>'
            yield from self._drawn(each, x + _COLUMN)
        yield symbol + text_element(x + 20, y + 4, node.kind, "mid")
