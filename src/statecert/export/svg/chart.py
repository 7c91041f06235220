"""Draws a laid-out statechart, with the marks that results give it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from math import hypot

from statecert.export.svg.graph import Point
from statecert.export.svg.labels import name_lines
from statecert.export.svg.layout import PAD, Drawing, Frame, Piece, head_height
from statecert.export.svg.loops import label_size
from statecert.export.svg.tags import TAG_HEIGHT, TagPlaces, tag_width
from statecert.export.svg.text import LINE, clipped, text_element, xml_text
from statecert.model.chart import Machine, Shape, State, Transition

MARGIN = 10
STYLE = """
.picture text{font-family:Helvetica,Arial,"Liberation Sans",sans-serif;font-size:12px;fill:#27313d;stroke:none}
.picture .name{font-weight:600}.picture .mid{text-anchor:middle}.picture .end{text-anchor:end}
.picture .label{text-anchor:middle;paint-order:stroke;stroke:#fff;stroke-width:3px;stroke-linejoin:round}
.picture g{color:#3d4856}.picture path{fill:none;stroke:currentColor;stroke-width:1.1}
.picture .box{fill:#fff;stroke:currentColor;stroke-width:1.2}.picture .solid{fill:currentColor;stroke:none}
.picture .divide{stroke-dasharray:7 4}.picture .rule{stroke-width:.5}.picture .life{stroke:#aab3bf}
.picture .dead{color:#8b929b}.picture .dead text{fill:#6a717a;font-style:italic}.picture .dead>.box{fill:#e9ebee}
.picture .dead>.box,.picture .dead>path{stroke-dasharray:3 3}
.picture .run,.picture .last{color:#c0202a}.picture .run>path:not(.rule){stroke-width:2.2}
.picture .run>.box{stroke-width:2}.picture .last>.box{fill:#fde3e3;stroke-width:3.4}
.picture .run>.label,.picture .last text{fill:#9c141c}
.picture .tag text{fill:#fff;font-weight:700;font-style:normal;text-anchor:middle}.picture .tag rect{fill:#c0202a}
.picture .dead .tag rect{fill:#6a717a}.picture text.fault{fill:#9c141c}.picture .marked{fill:#c0202a}
"""


@dataclass(frozen=True)
class Marks:
    """By the path of a state or a transition. Each colour comes with a tag or a kind of line."""

    kinds: Mapping[str, str] = field(default_factory=dict)  # dead, run or last
    tags: Mapping[str, str] = field(default_factory=dict)
    links: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # an anchor of the page, and what is there
    anchors: Mapping[str, str] = field(default_factory=dict)


def svg_document(body: str, width: float, height: float, title: str) -> str:
    size = f'width="{width:.0f}" height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}"'
    own = f'<style>{STYLE}</style><rect width="100%" height="100%" fill="#fff"/>'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" class="picture" role="img" {size}>'
    return f"{opening}<title>{xml_text(title)}</title>{own}\n{body}</svg>\n"


def element_keys(machine: Machine, number: int) -> dict[State | Transition, str]:
    """Short names by which a script finds the elements of the machine at that position."""
    elements: tuple[State | Transition, ...] = (*machine.states, *machine.transitions)
    return {each: f"{number}.{position}" for position, each in enumerate(elements)}


def chart_body(drawing: Drawing, keys: Mapping[State | Transition, str], marks: Marks, y: float = 0) -> str:
    def group(element: State | Transition, parts: Iterable[str]) -> str:
        kind = f' class="{marks.kinds[element.path]}"' if element.path in marks.kinds else ""
        tip = element.name if isinstance(element, State) else clipped(element.span.one_line, 300)
        name = f' id="{marks.anchors[element.path]}"' if element.path in marks.anchors else ""
        anchor, there = marks.links.get(element.path, ("", ""))
        title = "\n".join(filter(None, (tip, there)))
        drawn = f'<g data-key="{keys[element]}"{kind}{name}><title>{xml_text(title)}</title>{"".join(parts)}</g>'
        return f'<a href="#{anchor}">{drawn}</a>\n' if anchor else f"{drawn}\n"

    pieces: dict[Transition, list[Piece]] = {}
    for piece in drawing.pieces:
        pieces.setdefault(piece.transition, []).append(piece)
    first_regions = {each.state.children[0] for each in drawing.frames if each.state.children}
    places, groups = TagPlaces(drawing), []
    for frame in drawing.frames:
        text = marks.tags.get(frame.state.path)
        tag = _tag(*places.of_state(frame, text), text) if text else ""
        groups.append(group(frame.state, (*_frame(frame, frame.state in first_regions), tag)))
    for each in sorted(pieces, key=lambda each: each.path in marks.kinds):
        text = marks.tags.get(each.path)
        tag = _tag(*places.of_transition(pieces[each], text), text) if text else ""
        groups.append(group(each, (*_transition(pieces[each]), tag)))
    return f'<g transform="translate({MARGIN} {y + MARGIN:.0f})">\n{"".join(groups)}</g>\n'


def landmarks(drawing: Drawing) -> Iterator[tuple[str, Point]]:
    """Points of each state and transition, by its path, in the picture that `chart_body` gives."""
    for frame in drawing.frames:
        corners = ((frame.x, frame.y), (frame.x + frame.width, frame.y + frame.height))
        for x, y in corners[: 1 if frame.state.children else 2]:
            yield frame.state.path, (x + MARGIN, y + MARGIN)
    for piece in drawing.pieces:
        curve, _, label = piece.route
        points = [*curve[::3]]
        if label and piece.lines:
            width, height = label_size(piece.lines)
            points += [(label[0] + side * width / 2, label[1] + side * height / 2) for side in (-1, 1)]
        yield from ((piece.transition.path, (x + MARGIN, y + MARGIN)) for x, y in points)


def rectangle(x: float, y: float, width: float, height: float, radius: int = 8, kind: str = "box") -> str:
    return f'<rect class="{kind}" x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{height:.0f}" rx="{radius}"/>'


def arrow_tip(base: Point, tip: Point) -> str:
    length = hypot(tip[0] - base[0], tip[1] - base[1]) or 1
    dx, dy = (tip[0] - base[0]) / length, (tip[1] - base[1]) / length
    corners = (tip, *((tip[0] - 10 * dx + side * dy, tip[1] - 10 * dy - side * dx) for side in (3.6, -3.6)))
    return f'<polygon class="solid" points="{" ".join(map(_point, corners))}"/>'


def _point(point: Point) -> str:
    return f"{point[0]:.1f},{point[1]:.1f}"


def _tag(x: float, y: float, text: str) -> str:
    box = rectangle(x - tag_width(text) / 2, y - TAG_HEIGHT / 2, tag_width(text), TAG_HEIGHT, 7, "")
    return f'<g class="tag">{box}{text_element(x, y + 4, text, "")}</g>'


def _frame(frame: Frame, is_first: bool) -> Iterator[str]:
    state, x, y, width, height, actions, is_region = frame
    middle, centre = x + width / 2, y + height / 2
    if is_region:
        yield "" if is_first else f'<path class="divide rule" d="M{x:.0f},{y:.0f}v{height:.0f}"/>'
    elif state.shape is Shape.CHOICE:
        corners = ((middle, y), (x + width, centre), (middle, y + height), (x, centre))
        yield f'<polygon class="box" points="{" ".join(map(_point, corners))}"/>'
        yield text_element(x + width - 3, y + 5, clipped(state.name, 16), "")
    elif state.shape in (Shape.DONE, Shape.TERMINATED):
        yield f'<circle class="box" cx="{middle:.1f}" cy="{centre:.1f}" r="10"/>'
        cross = f'<path d="M{middle - 5:.1f},{centre - 5:.1f}l10,10m0,-10l-10,10"/>'
        yield (
            f'<circle class="solid" cx="{middle:.1f}" cy="{centre:.1f}" r="6"/>' if state.shape is Shape.DONE else cross
        )
    else:
        yield rectangle(x, y, width, height)
        yield rectangle(x + 3, y + 3, width - 6, height - 6, 6) if state.marked_final and not state.children else ""
    if is_region or state.shape in (Shape.PLAIN, Shape.PARALLEL):
        is_centred = not (state.children or is_region)
        names, head = name_lines(state), head_height(state, actions)
        left, top, kind = (middle, centre - head / 2 + 15, "name mid") if is_centred else (x + PAD, y + 15, "name")
        yield from (text_element(left, top + LINE * number, line, kind) for number, line in enumerate(names))
        for number, line in enumerate(actions, len(names)):
            yield text_element(x + PAD, top + 2 + LINE * number, line, "")
        if state.children and not is_region:
            yield f'<path class="rule" d="M{x:.0f},{y + head:.0f}h{width:.0f}"/>'


def _transition(pieces: list[Piece]) -> Iterator[str]:
    for piece in pieces:
        curve, tip, label = piece.route
        yield f'<path d="M{_point(curve[0])}C{" ".join(map(_point, curve[1:]))}"/>'
        yield arrow_tip(curve[-1], tip) if tip else ""
        yield f'<circle class="solid" cx="{curve[0][0]:.1f}" cy="{curve[0][1] - 3:.1f}" r="5"/>' * piece.is_initial
        for number, line in enumerate(piece.lines if label else ()):
            assert label
            yield text_element(label[0], label[1] + LINE * (number - len(piece.lines) / 2) + 10, line, "label")
