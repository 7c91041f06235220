"""What bars, points and history marks stand for, told by the arrows at them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from statecert.base.source import Span
from statecert.syntax.diagrams.drawing import END_POINT, Arrow, Block, Drawing, split_history


def _arrows(drawing: Drawing) -> list[Arrow]:
    return [each for each in drawing.statements if isinstance(each, Arrow)]


def settle_pseudostates(drawing: Drawing) -> None:
    """A fork and a join are the same bar. A run passes through a point on a border, unless it can only stay."""
    leaving, arriving = (Counter(each.ends[side] for each in _arrows(drawing)) for side in (0, 1))
    for name, box in drawing.boxes.items():
        if box.kind in ("fork", "join") and (leaving[name] > 1) != (arriving[name] > 1):
            box.kind = "fork" if leaving[name] > 1 else "join"
        if box.kind == "point":
            box.kind = "choice" if leaving[name] else "state"


def settle_histories(drawing: Drawing, home: Mapping[str, Block]) -> dict[str, str]:
    """`[H] --> A` says where a state starts that has no history yet, so it becomes that state's initial arrow.

    Gives the states that start at their history, each with its depth."""

    def mark_at(arrow: Arrow, side: int) -> tuple[Block, str] | None:
        name, depth = arrow.ends[side], split_history((arrow.source, arrow.target)[side])[1]
        box = drawing.boxes.get(name)
        if box and box.kind in ("shallow", "deep"):
            return home[name], box.kind
        bodies = box.regions if box else [arrow.block]
        return (bodies[0], depth) if depth and len(bodies) == 1 else None

    arrows, remembering = _arrows(drawing), {}
    for default in arrows:
        body, _ = mark_at(default, 0) or (drawing.top, None)
        if body.state is None or len(drawing.boxes[body.state].regions) > 1:
            continue
        starts = [each for each in arrows if each.block is body and each.ends[0] == END_POINT]
        position = drawing.statements.index(default)
        if starts and all(each.ends[1] == default.ends[1] and not each.label for each in (*starts, default)):
            del drawing.statements[position]
            continue
        mark = mark_at(starts[0], 1) if len(starts) == 1 and not starts[0].label else None
        if not starts or (mark and mark[0] is body):
            start = Span(default.span.source, default.source.start, default.source.start + 1)
            drawing.statements[position] = replace(default, block=body, source=start, ends=(END_POINT, default.ends[1]))
        if mark and mark[0] is body:
            drawing.statements.remove(starts[0])
            remembering[body.state] = mark[1]
    return remembering
