"""Text for a terminal."""

import os
import re
from typing import TextIO

_CODES = {"bold": "1", "dim": "2", "red": "1;31", "green": "1;32", "yellow": "1;33", "blue": "1;34"}
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """A model's own text must not move the cursor or start a line."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


class Style:
    def __init__(self, stream: TextIO) -> None:
        self._is_coloured = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def __call__(self, text: str, colour: str | None = None) -> str:
        text = printable(text)
        return f"\x1b[{_CODES[colour]}m{text}\x1b[0m" if colour and self._is_coloured else text
