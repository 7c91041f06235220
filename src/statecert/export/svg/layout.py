"""The geometry of a statechart. Each composite state is laid out on its own, and is one box to its parent.

A transition that crosses the border of a composite state does so at its top or its bottom, and is drawn as one
piece on each level.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from math import ceil
from typing import NamedTuple

from statecert.export.svg.graph import Arrow, Box, Point, Route, placed, rows_of
from statecert.export.svg.labels import action_lines, name_lines, transition_lines
from statecert.export.svg.loops import label_size, loop_routes, room_for
from statecert.export.svg.text import BOLD, LINE, SIZE, text_width
from statecert.model.chart import Machine, Shape, State, Transition, Trigger
from statecert.model.system import System

MAX_STATES, MAX_TRANSITIONS = 600, 900  # of one machine
PAD = 8
_GLYPHS = {Shape.CHOICE: "diamond", Shape.DONE: "circle", Shape.TERMINATED: "circle"}


class Frame(NamedTuple):
    state: State
    x: float
    y: float
    width: float
    height: float
    actions: tuple[str, ...]
    is_region: bool = False


class Piece(NamedTuple):
    transition: Transition
    route: Route
    lines: tuple[str, ...] = ()
    is_initial: bool = False  # it starts at a dot


@dataclass
class Drawing:
    width: float
    height: float
    frames: list[Frame] = field(default_factory=list)  # outer ones first
    pieces: list[Piece] = field(default_factory=list)
    entries: dict[Transition, float] = field(default_factory=dict)  # where each crosses the border, from the left
    exits: dict[Transition, float] = field(default_factory=dict)

    def add(self, inner: "Drawing", x: float, y: float) -> None:
        self.frames += [each._replace(x=each.x + x, y=each.y + y) for each in inner.frames]
        self.pieces += [each._replace(route=_moved(each.route, x, y)) for each in inner.pieces]

    def add_line(self, transition: Transition, start: Point, end: Point) -> None:
        self.pieces.append(Piece(transition, Route((start, start, end, end), None, None)))


def _moved(route: Route, x: float, y: float) -> Route:
    def move(point: Point) -> Point:
        return point[0] + x, point[1] + y

    return Route(tuple(map(move, route.curve)), route.tip and move(route.tip), route.label and move(route.label))


def head_height(state: State, actions: tuple[str, ...]) -> int:
    """Of its name and its actions."""
    return 8 + LINE * (len(name_lines(state)) + len(actions)) + 2 * bool(actions)


def is_too_large(machine: Machine) -> bool:
    return len(machine.states) > MAX_STATES or len(machine.transitions) > MAX_TRANSITIONS


def _port(x: float) -> int:
    return 2 * round(x / 2)


class Layout:
    def __init__(self, machine: Machine, system: System) -> None:
        self._machine, self._system = machine, system
        self._within: dict[State, list[Transition]] = defaultdict(list)
        self._entering: dict[State, list[Transition]] = defaultdict(list)
        self._leaving: dict[State, list[Transition]] = defaultdict(list)
        self._loops: dict[State, list[Transition]] = defaultdict(list)
        for each in machine.transitions:
            scope = machine.scope(each) if each.target else machine.lineage[each.source][-2:][0]
            depth = len(machine.lineage[scope])
            self._within[scope].append(each)
            if each.target in (None, each.source) and each.source in scope.children:
                self._loops[each.source].append(each)
            for crossed, end in ((self._leaving, each.source), (self._entering, each.target or each.source)):
                for state in machine.lineage[end][depth:-1]:
                    crossed[state].append(each)
        self._upward: set[Transition] = set()
        self._rows = {each: self._arranged(each) for each in machine.states if each.children}

    def _arranged(self, scope: State) -> tuple[int, ...]:
        """The row of each substate. Notes which transitions lead upward."""
        position = {below: number for number, child in enumerate(scope.children, 1) for below in child.descendants()}
        arrows = {
            t: Arrow(position.get(t.source, 0), position.get(t.target or t.source, 0)) for t in self._within[scope]
        }
        are_tall = 2 * sum(bool(each.children) for each in scope.children) > len(scope.children)
        rows = rows_of(len(scope.children) + 1, list(arrows.values()), are_tall)
        self._upward |= {t for t, each in arrows.items() if (rows[each.head], each.head) < (rows[each.tail], each.tail)}
        return tuple(rows[1:])

    def _crosses_top(self, transition: Transition, is_entry: bool) -> bool:
        return is_entry != (transition in self._upward)

    def _lines(self, transition: Transition) -> tuple[str, ...]:
        return *transition_lines(transition, self._system), *["(internal)"] * (transition.target is None)

    def drawing(self) -> Drawing:
        top = self._machine.top
        is_wrapper = len(top.children) == 1 and all(each.trigger is Trigger.INITIAL for each in self._within[top])
        has_ways_in = is_wrapper and self._entering[top.children[0]]
        return self._state(top.children[0]) if is_wrapper and not has_ways_in else self._level(top)

    def _state(self, state: State, is_region: bool = False) -> Drawing:
        actions = tuple(action_lines(state, self._machine, self._system))
        widths = (
            *(text_width(each, BOLD) for each in name_lines(state)),
            *(text_width(each, SIZE) for each in actions),
        )
        width, head = max(widths) + 2 * PAD, head_height(state, actions)
        if not state.children:
            size = 26 if state.shape is Shape.CHOICE else 20
            loops = [self._lines(each) for each in self._loops[state]]
            height = max(head + 5, room_for(loops)[1] if len(loops) > 1 else 0)  # each loop is level with its label
            box = (size, size) if state.shape in _GLYPHS and not is_region else (ceil(max(width, 56)), height)
            return Drawing(*box, [Frame(state, 0, 0, *box, actions, is_region)])
        is_split = state.shape is Shape.PARALLEL and not self._within[state]
        body, pad = (self._regions(state, width), 0) if is_split else (self._level(state), PAD)
        crossing = [x for t, x in body.entries.items() if self._crosses_top(t, is_entry=True)]
        crossing += [x for t, x in body.exits.items() if self._crosses_top(t, is_entry=False)]
        left = max(pad, (width - body.width) / 2, *(width - x for x in crossing))  # no line runs through the title
        whole, top = (
            Drawing(2 * ceil((left + body.width + pad) / 2), ceil(head + body.height + 1.5 * pad)),
            head + pad / 2,
        )
        whole.width = max(whole.width, 2 * ceil(width / 2))
        whole.frames.append(Frame(state, 0, 0, whole.width, whole.height, actions, is_region))
        whole.add(body, left, top)
        for inner, outer in ((body.entries, whole.entries), (body.exits, whole.exits)):
            for each, x in inner.items():
                outer[each] = _port(left + x)
                ends = (0, top) if self._crosses_top(each, inner is body.entries) else (whole.height, top + body.height)
                whole.add_line(each, (outer[each], ends[0]), (left + x, ends[1]))
        return whole

    def _regions(self, state: State, least_width: float) -> Drawing:
        regions = [self._state(each, is_region=True) for each in state.children]
        spare = max(0, least_width - sum(each.width for each in regions))
        body = Drawing(0, max(each.height for each in regions))
        for child, region in zip(state.children, regions, strict=True):
            width = region.width + spare / len(regions)
            region.frames[0] = region.frames[0]._replace(width=width, height=body.height)
            body.add(region, body.width, 0)
            sides = ((self._entering, region.entries, body.entries), (self._leaving, region.exits, body.exits))
            for crossing, inner, outer in sides:
                is_entry = outer is body.entries
                for each in crossing[state]:
                    if each in inner or child is ((each.target or each.source) if is_entry else each.source):
                        outer[each] = x = body.width + inner.get(each, width - PAD)
                        border, inward = (0, 9) if self._crosses_top(each, is_entry) else (body.height, -9)
                        if each in inner and border:
                            body.add_line(each, (x, region.height), (x, border))
                        elif each not in inner and is_entry:  # it ends at the region itself
                            body.pieces.append(Piece(each, Route(((x, border),) * 4, (x, border + inward), None)))
            body.width += width
        return body

    def _level(self, state: State) -> Drawing:
        """The substates, the transitions among them, and the inner pieces of those that cross the border."""
        inner = [self._state(each) for each in state.children]
        boxes = [self._box(child, each) for child, each in zip(state.children, inner, strict=True)]
        position = {below: number for number, child in enumerate(state.children) for below in child.descendants()}
        arrows: list[tuple[Arrow, Piece]] = []

        def extra(box: Box) -> int:
            boxes.append(box)
            return len(boxes) - 1

        def join(transition: Transition, tail: int | None, head: int | None, lines: tuple[str, ...] = ()) -> None:
            source = position[transition.source] if tail is None else tail
            target = position[transition.target or transition.source] if head is None else head
            out = inner[source].exits.get(transition) if tail is None else None
            into = inner[target].entries.get(transition) if head is None else None
            size = label_size(lines) if lines else None
            ports = (None if out is None else int(out), None if into is None else int(into))
            arrow = Arrow(source, target, *ports, size, head is None and into is None, transition in self._upward)
            is_initial = tail is not None and boxes[tail].shape == "circle"
            arrows.append((arrow, Piece(transition, Route((), None, None), lines, is_initial)))

        drawable = [each for each in self._within[state] if (each.target or each.source) in position]
        loops = {n: self._loops[child] for n, child in enumerate(state.children) if self._loops[child]}
        for each in sorted(drawable, key=lambda each: each.trigger is not Trigger.INITIAL):
            is_initial = each.trigger is Trigger.INITIAL and each.source is state
            if each not in self._loops[each.source]:
                join(each, extra(Box(2, 2, "circle", "source")) if is_initial else None, None, self._lines(each))
        entries, exits = (
            {t: extra(Box(2, 2, "point", "source" if self._crosses_top(t, is_entry) else "sink")) for t in crossing}
            for crossing, is_entry in ((self._entering[state], True), (self._leaving[state], False))
        )
        for each, port in entries.items():
            join(each, port, None)
        for each, port in exits.items():
            join(each, None, port)
        labels = {number: [self._lines(each) for each in some] for number, some in loops.items()}
        rooms = [Arrow(number, number, label=room_for(each)) for number, each in labels.items()]
        found = placed(tuple(boxes), (*(arrow for arrow, _ in arrows), *rooms), self._rows[state])
        level = Drawing(found.width, found.height + 6)
        for (x, y), drawing in zip(found.centres, inner, strict=False):
            level.add(drawing, x - drawing.width / 2, y - drawing.height / 2 + 6)
        for route, (_, piece) in zip(found.routes, arrows, strict=False):
            level.pieces.append(piece._replace(route=_moved(route, 0, 6)))
        for number, some in loops.items():
            routes = loop_routes(boxes[number], found.centres[number], labels[number])
            level.pieces += map(Piece, some, (_moved(each, 0, 6) for each in routes), labels[number])
        for ports, crossings in ((entries, level.entries), (exits, level.exits)):
            for each, port in ports.items():
                border = 0 if boxes[port].rank == "source" else level.height
                x, y = found.centres[port]
                crossings[each] = x
                level.add_line(each, (x, border), (x, y + 6 + (-1.5 if border else 1.5)))
        return level

    @staticmethod
    def _box(state: State, drawing: Drawing) -> Box:
        ports = tuple(sorted({int(each) for each in (*drawing.entries.values(), *drawing.exits.values())}))
        return Box(int(drawing.width), int(drawing.height), _GLYPHS.get(state.shape, "box"), ports=ports)
