"""Rich text, as requirement tools store it, made plain."""

import re
from html.parser import HTMLParser

_BREAKS = frozenset("br p div li tr ul ol table h1 h2 h3 h4 h5 h6 pre blockquote dt dd".split())
_EMPTY = frozenset("br hr img col param".split())  # HTML never closes these
_OPENINGS = {"sup": "^", "sub": "_", "img": "[picture]"}  # else ten cubed would read as 103
STRUCK = ("[struck out: ", "]")  # else a deleted "not" would read as part of the sentence
_WHOLLY_MARKUP = re.compile(r"\s*<(p|div)\b[^<>]*>.*</(p|div|ul|ol|table)>\s*", re.DOTALL)


class _PlainText(HTMLParser):
    def __init__(self, markup: str) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._open: list[tuple[str, str]] = []  # each element, and the text that ends it
        self.feed(markup)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        name = tag.rpartition(":")[2]
        gap = "\n" if name in _BREAKS else " " if name in ("td", "th") else ""
        is_struck = name in ("del", "s", "strike") or "line-through" in (dict(attrs).get("style") or "")
        opening, closing = STRUCK if is_struck else (_OPENINGS.get(name, ""), "")
        if name == "object" and all(outer != name for outer, _ in self._open):  # an inner one is its fallback
            opening = "[picture]"
        self.parts.append(gap + opening)
        if name not in _EMPTY:
            self._open.append((name, closing + gap))

    def handle_endtag(self, tag: str) -> None:
        name = tag.rpartition(":")[2]
        is_open = any(each == name for each, _ in reversed(self._open))
        while is_open:
            closed, closing = self._open.pop()
            self.parts.append(closing)
            is_open = closed != name

    def handle_data(self, data: str) -> None:
        self.parts.append(re.sub(r"\s+", " ", data))


def plain_text(markup: str) -> str:
    return "".join(_PlainText(markup).parts)


def cell_text(cell: str) -> str:
    """Some tools export a rich text field to a cell as HTML. Any other cell is text, whatever it holds."""
    return plain_text(cell) if _WHOLLY_MARKUP.fullmatch(cell) else cell
