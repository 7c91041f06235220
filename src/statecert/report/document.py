"""The parts of a document. HTML and Markdown are both written from these, so they say the same."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Styled(NamedTuple):
    style: str  # code, strong, faint or failure
    text: str


class Badge(NamedTuple):
    word: str


class Link(NamedTuple):
    text: str
    anchor: str
    is_target: bool = False  # it is what links lead to


class Anchor(NamedTuple):
    """A place that links lead to, with no text of its own."""

    name: str


Text = str | Styled | Badge | Link | Anchor | list["Text"]  # a str is never markup; a line feed in it breaks the line

_TONES = {
    "good": "proved passed fixed killed no_cut_set",
    "bad": "violated failed error broke input_error single_point no_fault_needed",
    "open": "bounded unknown vacuous inconclusive warning suspect removed survived undecided assumed latent not_known",
}
_TONE_OF = {word.replace("_", " "): tone for tone, words in _TONES.items() for word in words.split()}
SIGNS = {"good": "✓", "bad": "×", "open": "!", "plain": "○"}


def tone_of(word: str) -> str:
    return _TONE_OF.get(word, "plain")


def code(text: str) -> Styled:
    return Styled("code", text)


def strong(text: str) -> Styled:
    return Styled("strong", text)


def faint(text: str) -> Styled:
    return Styled("faint", text)


def joined(parts: Iterable[Text | None], separator: str = ", ") -> list[Text]:
    return [each for part in parts if part for each in (separator, part)][1:]


def lines(*parts: Text | None) -> list[Text]:
    return joined(parts, "\n")


class Heading(NamedTuple):
    level: int
    text: str
    anchor: str = ""


class Paragraph(NamedTuple):
    text: Text


class Prose(NamedTuple):
    markdown: str  # the report's own words, never the user's


class Bullets(NamedTuple):
    items: Sequence[Text]


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[Text]]
    kind: str = ""
    is_searchable: bool = False  # on a screen it can be searched, sorted, and filtered by each row's first badge


class Facts(NamedTuple):
    rows: Sequence[tuple[str, Text | None]]  # those with no value are left out


class Excerpt(NamedTuple):
    text: str


class Banner(NamedTuple):
    word: str
    text: Text


class Tiles(NamedTuple):
    title: str
    counts: Sequence[tuple[str, int]]


class Figure(NamedTuple):
    caption: str
    body: str
    width: float
    height: float
    name: str = ""  # of the machine that it shows
    focus: Sequence[tuple[float, float]] = ()  # the points that paper must show, if not all
    head: str = ""  # a band above the body that stays in view, and is on every sheet
    head_height: float = 0
    breaks: Sequence[float] = ()  # where a sheet may end


class Card(NamedTuple):
    anchor: str
    word: str
    title: Text
    blocks: Sequence[Block]


class Folded(NamedTuple):
    """Closed on a screen until it is clicked, and open on paper."""

    summary: str
    blocks: Sequence[Block]


class Moment(NamedTuple):
    """One row of a run, with the keys of what the pictures show for it."""

    number: int | None  # none for a stretch that is folded
    cells: Sequence[Text]
    active: Sequence[str] = ()
    enclosing: Sequence[str] = ()
    fired: Sequence[str] = ()
    machines: Sequence[str] = ()  # whose picture to show


class Run(NamedTuple):
    columns: Sequence[str]
    moments: Sequence[Moment]
    figures: Sequence[Figure]


Block = Heading | Paragraph | Prose | Bullets | Table | Facts | Excerpt | Banner | Tiles | Figure | Card | Folded | Run


class Section(NamedTuple):
    anchor: str
    title: str
    blocks: Sequence[Block]


class Document(NamedTuple):
    kind: str
    title: str
    subtitle: str
    front: Sequence[Block]
    sections: Sequence[Section]
