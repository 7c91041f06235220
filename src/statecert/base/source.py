"""Source files and places in them."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple


@dataclass(frozen=True, eq=False)
class Source:
    """The text of one input, with every line ending in a line feed."""

    name: str
    text: str
    origin: "Span | None" = None  # of text that was taken out of a file, such as a cell; its name says from where

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines[:-1]), initial=0))

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both counted from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def __repr__(self) -> str:
        return f"Source({self.name!r})"


class Span(NamedTuple):
    """The characters from `start` up to, but without, `end`."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    @property
    def column(self) -> int:
        return self.source.position(self.start)[1]

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def one_line(self) -> str:
        return " ".join(self.text.split())

    @property
    def place(self) -> str:
        return f"{self.source.name}:{self.line}"

    @property
    def in_its_file(self) -> "Span":
        return self.source.origin or self

    @property
    def key(self) -> str:
        """Tells this span from every other."""
        return f"{self.source.name}:{self.start}:{self.end}"
