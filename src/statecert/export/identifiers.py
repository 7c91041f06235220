"""Identifiers and comments that are safe in another language, whatever the model's names hold."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable


class Identifiers:
    """Hands out distinct identifiers of ASCII letters, digits and `_`. Whoever asks first gets the plainest."""

    def __init__(self, is_reserved: Callable[[str], bool], adjust: Callable[[str], str] = lambda stem: stem) -> None:
        """`adjust` is for a language that reserves how some names begin."""
        self._is_reserved, self._adjust = is_reserved, adjust
        self._taken: set[str] = set()
        self._attempts: Counter[str] = Counter()

    def claim(self, wish: str) -> str:
        stem = "_".join(self._words(wish)) or "unnamed"
        if not stem[0].isalpha():
            stem = f"n{stem}"
        stem = self._adjust(stem)
        name = self._allowed(f"{stem}_" if self._is_reserved(stem) else stem)
        while name in self._taken or self._is_reserved(name):
            self._attempts[stem] += 1
            name = self._allowed(f"{stem}_{self._attempts[stem] + 1}")
        self._taken.add(name)
        return name

    def _allowed(self, name: str) -> str:
        """No ending helps a name that is reserved for how it begins."""
        return f"the_{name}" if self._is_reserved(name) else name

    def _words(self, wish: str) -> list[str]:
        return re.findall(r"\w+", _unaccented(wish), re.ASCII)


class UnicodeIdentifiers(Identifiers):
    """For a language that takes any script. A name keeps its letters where ASCII would lose some."""

    def _words(self, wish: str) -> list[str]:
        if all(each.isascii() for each in _unaccented(wish) if each.isalpha()):
            return super()._words(wish)
        letters = (each if f"a{each}".isidentifier() else " " for each in unicodedata.normalize("NFKC", wish))
        return re.findall(r"\w+", "".join(letters))


def _unaccented(text: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))


def short_names(paths: Iterable[str]) -> dict[str, str]:
    """For each path, its shortest ending that no other path has; failing that, all of it."""
    endings = {}
    for path in paths:
        parts = re.split(r"\.|::", path)
        endings[path] = [".".join(parts[start:]) for start in reversed(range(len(parts)))]
    owners = Counter(ending for own in endings.values() for ending in own)
    return {path: next((ending for ending in own if owners[ending] == 1), path) for path, own in endings.items()}


def one_line(text: str) -> str:
    """The text with line breaks and other unprintable characters escaped, so that it cannot end a line comment."""
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in text)
