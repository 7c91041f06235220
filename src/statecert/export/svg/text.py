"""Text in pictures and other XML. Widths are estimated, so that no picture depends on the fonts installed."""

import re
from html import escape
from unicodedata import east_asian_width

SIZE, LINE = 12, 13  # of all text in pictures; a report scales no picture so far that it would be hard to read
BOLD = 1.1 * SIZE  # bold text is as wide as plain text of this size
_ILLEGIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# Shares of the font size, as in Helvetica and the fonts that have its widths.
_WIDTHS = {0.29: "iljtf .,:;'|![]/I", 0.35: "r()-", 0.5: "cksvxyz", 0.59: "<>=+", 0.85: "mM", 1.0: "W@%…", 0.75: "w&"}
_WIDTH_OF = {letter: share for share, letters in _WIDTHS.items() for letter in letters}
_JOINTS = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[_.(])(?=\w)|(?<=::)")


def legible(text: str) -> str:
    """With escapes for the characters that XML forbids, and for those that reorder what a reader sees."""
    return _ILLEGIBLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def xml_text(text: str) -> str:
    return escape(legible(text))


def text_width(text: str, size: float) -> float:
    def share(letter: str) -> float:
        if letter > "~":
            return 1.0 if east_asian_width(letter) in "WFA" else 0.78
        return _WIDTH_OF.get(letter) or (0.72 if letter.isupper() else 0.56)

    return size * sum(map(share, text))


def wrapped(text: str, width: float, size: float) -> list[str]:
    """Lines of about that width, with nothing left out. A word that is too long breaks where its parts meet."""

    def pieces(word: str) -> list[str]:
        if text_width(word, size) <= width:
            return [word]
        parts = _JOINTS.split(word)
        return [each for part in parts for each in ([part] if text_width(part, size) <= width else part)]

    lines = [""]
    for word in legible(text).split():
        for number, piece in enumerate(pieces(word)):
            longer = lines[-1] + " " * (not number and bool(lines[-1])) + piece
            lines[-1:] = [longer] if text_width(longer, size) <= width or not lines[-1] else [lines[-1], piece]
    return lines


def clipped(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def text_element(x: float, y: float, text: str, kind: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" class="{kind}">{xml_text(text)}</text>'
