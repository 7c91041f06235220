"""Decides which state holds which, and makes an element for each."""

from collections import defaultdict

from statecert.base.diagnostics import MAX_NESTING, Code, error
from statecert.base.source import Span
from statecert.syntax import tree
from statecert.syntax.diagrams.drawing import END_POINT, Arrow, Block, Box, Drawing
from statecert.syntax.tree import Element

_VERTICES = ("state", "choice", "fork", "join")


class Nesting:
    def __init__(self, drawing: Drawing, root: Element) -> None:
        self._drawing, self.root = drawing, root
        self.home = {name: self._first_home(box) for name, box in drawing.boxes.items()}
        arrows = [each for each in drawing.statements if isinstance(each, Arrow)]
        self._anchors: dict[str, set[Block]] = defaultdict(set)  # the bodies that start at a state, or go on from it
        for arrow in (each for each in arrows if each.block is not drawing.top):
            self._anchors[arrow.ends[arrow.ends[0] == END_POINT]].add(arrow.block)
        for box in drawing.boxes.values():
            self._settle(box)
        self._held: dict[Block, list[Box]] = defaultdict(list)
        for box in drawing.boxes.values():
            self._lineage(self.home[box.name])
            self._held[self.home[box.name]] += [box] if box.kind in _VERTICES else []
        self._with_end_points = {each.block for each in arrows if END_POINT in each.ends}
        self.states: dict[str, Element] = {}
        self.owner: dict[Block, Element] = {}
        self.above: dict[Element, list[Element]] = {root: [root]}  # from the root down to the element itself
        self.members: dict[Element, list[Element]] = defaultdict(list)
        self._fill(drawing.top, root)

    def _first_home(self, box: Box) -> Block:
        return box.declared_in or (box.mentions[0][0] if box.mentions else self._drawing.top)

    def _lineage(self, block: Block) -> list[Block]:
        line = [block]
        while state := line[-1].state:
            line.append(self.home[state])
            if len(line) > MAX_NESTING + 1:
                message = f"{state} contains itself, or is nested more than {MAX_NESTING} deep"
                raise error(Code.E_LIMIT, message, self._drawing.boxes[state].span)
        return line

    def _settle(self, box: Box) -> None:
        """A state that is never declared lies where the notation's own renderer draws it."""
        for block, place in [] if box.declared_in else box.mentions:
            home = self.home[box.name]
            if block in self._lineage(home):
                continue
            if home not in self._lineage(block) and len(anchors := self._anchors[box.name]) == 1:
                (self.home[box.name],) = anchors
                return
            if home not in self._lineage(block):
                hint = f"a name stands for one state in a diagram: rename one, or write 'state {box.name}' in its place"
                raise error(Code.E_AMBIGUOUS_NAME, f"{box.name} is used in two different bodies", place, hint)
            if self._drawing.inner_mention_wins:
                self.home[box.name] = block

    def _fill(self, block: Block, owner: Element) -> None:
        self.owner[block] = owner
        for box in self._held[block]:
            if box.kind != "state" and box.regions:
                raise error(Code.E_UNSUPPORTED, f"a {box.kind} with substates is not supported", box.span)
            words = ["choice"] if box.kind == "choice" else ["parallel"] if len(box.regions) > 1 else []
            state = self.states[box.name] = self._add(
                self._drawing.labels.get(box.name, box.name), box.span, owner, words
            )
            state.kind = box.kind if box.kind in ("fork", "join") else "state"
            for region in box.regions:
                is_named = len(self._held[region]) == 1 and region not in self._with_end_points
                if len(box.regions) == 1 or is_named or not self._held[region]:
                    self._fill(region, state)
                else:
                    name = f"region{region.number + 1}"
                    while name in self._drawing.boxes:
                        name += "_"
                    self._fill(region, self._add(name, region.span, state, []))

    def _add(self, name: str, span: Span, owner: Element, words: list[str]) -> Element:
        state = Element("state", span, name=name, name_span=span, modifiers=frozenset(words))
        self.members[owner].append(state)
        self.above[state] = [*self.above[owner], state]
        return state

    def reference(self, state: Element, span: Span) -> tree.Name:
        return tree.Name(span, tuple(each.name or "" for each in self.above[state][1:]))
