"""A state diagram as it is drawn, whichever notation it is written in."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from statecert.base.diagnostics import MAX_NESTING, Code, InputError, error
from statecert.base.source import Span
from statecert.syntax import directives
from statecert.syntax.directives import trimmed

END_POINT = "[*]"
_DIRECTIVE = re.compile(r"@\s*fsm\b", re.IGNORECASE)
_KINDS = {"choice": "choice", "junction": "choice", "start": "start", "end": "end"}
_KINDS |= {"history": "shallow", "history*": "deep", "fork": "fork", "join": "join"}
_KINDS |= dict.fromkeys("entrypoint exitpoint inputpin outputpin expansioninput expansionoutput".split(), "point")


@dataclass(eq=False)
class Block:
    """The top of the diagram, or one region of the body of a state."""

    state: str | None
    span: Span
    number: int = 0


@dataclass(eq=False)
class Box:
    name: str  # unique; it is dotted where two states have one label
    span: Span
    kind: str = "state"  # or `choice`, `point`, `fork`, `join`, `start`, `end`, `shallow`, `deep`
    declared_in: Block | None = None
    mentions: list[tuple[Block, Span]] = field(default_factory=list)  # they place it, if it is never declared
    regions: list[Block] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Declaration:
    block: Block
    name: str


@dataclass(frozen=True, eq=False)
class Arrow:
    block: Block
    span: Span
    source: Span
    target: Span
    label: Span | None
    ends: tuple[str, str]  # the names of the boxes; `[*]`, or nothing for the history of the body


@dataclass(frozen=True, eq=False)
class Inscription:
    """The text in `State : text`, or in `state "text" as State`."""

    block: Block
    state: str
    text: Span
    is_title: bool = False


@dataclass(frozen=True, eq=False)
class Remark:
    """A comment that holds a directive."""

    block: Block
    text: Span
    state: str | None = None


Statement = Declaration | Arrow | Inscription | Remark


def matched(pattern: re.Pattern[str], line: Span) -> dict[str, Span] | None:
    """The named groups, if the pattern fits the whole line."""
    found = pattern.fullmatch(line.source.text, line.start, line.end)
    if found is None:
        return None
    return {name: Span(line.source, *found.span(name)) for name, text in found.groupdict().items() if text is not None}


def directive_in(text: Span) -> Span | None:
    found = _DIRECTIVE.search(text.source.text, text.start, text.end)
    return Span(text.source, found.start(), text.end) if found else None


def refuse_directive(text: Span, comment: str) -> None:
    """In text that is only shown. A property that is dropped would look like a pass."""
    if found := directive_in(text):
        raise error(Code.E_DIRECTIVE, "a directive cannot stand here", found, f"give it a line that starts {comment}")


def pass_over(end: re.Pattern[str], opening: Span, rest: Iterator[Span], comment: str) -> list[Span]:
    """The lines of a note or the like, up to its end."""
    passed: list[Span] = []
    for line in rest:
        refuse_directive(line, f"{comment}, outside this text")
        if matched(end, line) is not None:
            return passed
        passed.append(line)
    raise error(Code.E_SYNTAX, "this is never closed", opening)


def split_history(end: Span) -> tuple[str, str | None]:
    """`S[H*]` as `S` and `deep`."""
    name, bracket, rest = end.text.partition("[H")
    return name, ("deep" if "*" in rest else "shallow") if bracket else None


def not_understood(line: Span, notation: str, hint: str = "") -> InputError:
    hint = hint or "expected a state, an arrow such as 'A --> B : Event [guard] / action', a note or a style"
    return error(Code.E_SYNTAX, f"this is not a statement of a {notation} state diagram", line, hint)


class Drawing:
    def __init__(self, span: Span, inner_mention_wins: bool) -> None:
        self.span, self.inner_mention_wins = span, inner_mention_wins
        self.dots_nest = False  # whether `A.B` is the state B inside A
        self.labels: dict[str, str] = {}  # of the boxes whose name is not what formulas call them
        self.title: str | None = None
        self.notes: set[str] = set()  # those with a name, which an arrow can tie to a state
        self.top = Block(None, span)
        self.boxes: dict[str, Box] = {}
        self.statements: list[Statement] = []
        self._open = [self.top]

    def _name(self, place: Span, written: str) -> str:
        """The states on a dotted path are declared by it."""
        name, *inner = written.split(".") if self.dots_nest else (written,)
        if inner and name not in self.boxes:
            self.mention(place, name)
        for label in inner:
            outer = self.boxes[name]
            outer.regions = outer.regions or [Block(name, place)]
            namesake = self.boxes.get(label)
            homes = [namesake.declared_in, *(block for block, _ in namesake.mentions)] if namesake else outer.regions
            name = label if any(each in outer.regions for each in homes) else f"{name}.{label}"
            self.labels[name] = label
            self.boxes.setdefault(name, Box(name, place, declared_in=outer.regions[0]))
        return name

    def mention(self, place: Span, written: str | None = None) -> Box:
        name = self._name(place, written or place.text)
        box = self.boxes.setdefault(name, Box(name, place))
        if box.declared_in is None and all(block.state != name for block in self._open):
            box.mentions.append((self._open[-1], place))
        return box

    def declare(self, name: Span, stereotype: Span | None = None) -> Box:
        key, block = self._name(name, name.text), self._open[-1]
        box = self.boxes.setdefault(key, Box(key, name))
        if self.dots_nest and "." in name.text:
            box.span = name
        elif box.declared_in is None and all(each.state != box.name for each in self._open):
            box.declared_in, box.span = block, name
        elif block not in (box.declared_in, self.top) and block.state != box.name:
            hint = "a name stands for one state in the whole diagram; rename one"
            raise error(Code.E_AMBIGUOUS_NAME, f"{box.name} is declared on line {box.span.line} too", name, hint)
        for word in re.findall(r"[\w*]+", stereotype.text.lower()) if stereotype else ():
            box.kind = _KINDS.get(word, box.kind)
        self.statements.append(Declaration(block, box.name))
        return box

    def add_state(self, found: dict[str, Span], declares: bool) -> None:
        """From the groups `name`, `title`, `kind`, `opens`, `closes` and `text` of a line about one state."""
        if declares:
            box = self.declare(found["name"], found.get("kind"))
            if title := found.get("title") or found.get("later_title"):
                self.statements.append(Inscription(self._open[-1], box.name, title, is_title=True))
            if "opens" in found and "closes" not in found:
                self.open(box, found["opens"])
        if "text" in found:
            self.inscribe(found["name"], trimmed(found["text"]))

    def just_declared(self) -> Box | None:
        last = self.statements[-1] if self.statements else None
        if isinstance(last, Inscription) and last.is_title:
            return self.boxes[last.state]
        return self.boxes[last.name] if isinstance(last, Declaration) else None

    def open(self, box: Box, place: Span) -> None:
        if len(self._open) > MAX_NESTING:
            raise error(Code.E_LIMIT, f"states are nested more than {MAX_NESTING} deep", place)
        if len(box.regions) > 1:
            raise error(Code.E_UNSUPPORTED, f"a second body for {box.name}, which has regions, is not supported", place)
        box.regions = box.regions or [Block(box.name, place)]
        self._open.append(box.regions[0])

    def divide(self, place: Span) -> None:
        state = self._open[-1].state
        if state is None:
            raise error(Code.E_SYNTAX, "regions need a state around them", place, "put them in 'state Name { ... }'")
        regions = self.boxes[state].regions
        regions.append(Block(state, place, len(regions)))
        self._open[-1] = regions[-1]

    def close(self, place: Span) -> None:
        if len(self._open) == 1:
            raise error(Code.E_SYNTAX, f"this '{place.text}' closes no state", place)
        self._open.pop()

    def finish(self) -> None:
        if state := self._open[-1].state:
            raise error(Code.E_SYNTAX, f"the body of {state} is never closed", self.boxes[state].regions[0].span)

    def connect(self, line: Span, source: Span, target: Span, label: Span | None) -> None:
        ends = self.mention_ends(source, target)
        self.statements.append(Arrow(self._open[-1], line, source, target, label, ends))

    def mention_ends(self, source: Span, target: Span) -> tuple[str, str]:
        names = {}
        for end in sorted((source, target), key=lambda each: each.start):
            written = split_history(end)[0]
            names[end] = written if written in ("", END_POINT) else self.mention(end, written).name
        return names[source], names[target]

    def inscribe(self, state: Span, text: Span) -> None:
        name, block, directive = self.mention(state).name, self._open[-1], directive_in(text)
        self.statements.append(Remark(block, directive, name) if directive else Inscription(block, name, text))

    def comment(self, text: Span) -> None:
        is_commented_out = re.match(r"(%%|')\s*\1", text.text)
        words = Span(text.source, text.end - len(text.text.lstrip("%'")), text.end)
        if not is_commented_out and (directive := directive_in(text) or directives.directive_in(words)):
            if re.search(r"\w", text.text[: directive.start - text.start]):  # "no longer: @fsm:assume ..."
                raise error(Code.E_DIRECTIVE, "a directive must start its comment", directive, "move or drop the words")
            self.statements.append(Remark(self._open[-1], directive))
