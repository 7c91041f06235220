"""The generated table of the library's facts. It is searched where it lies, since a model needs only a few of its rows.

After a header and an empty line, each row has the fields of `Row`, with tabs between them and `;` within a list. The
rows are sorted as UTF-8 bytes.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path


class Row:
    """An element, or another name for one.

    `owner` is a path, empty for a top-level package. `declaration` is a keyword, with `private` before it and `def`
    after it where they apply. It is `alias` for an alias, a short name or a publicly imported member, whose element is
    the one general. `redefined_in` are the types that redefine this feature and do not offer its name themselves.
    `imports` are the namespaces whose members are publicly imported. `measure` is empty, or one of:

        base                             a unit that nothing defines
        unit;FACTOR;PATH POWER;...       a multiple of a product of units
        scale;PATH[;ORIGIN]              a scale with its unit, and its zero in kelvin
        prefix;FACTOR;SYMBOL
        dimension;BASE POWER;...         of a type of units
    """

    def __init__(self, line: bytes) -> None:
        fields = (line.decode() + "\t" * 6).split("\t")
        self.name, self.owner, self.declaration, self.short_name = fields[:4]
        self.generals, self.redefines, self.redefined_in, self.imports, self.measure = (
            field.split(";") if field else [] for field in fields[4:9]
        )


@cache
def _text() -> tuple[bytes, int]:
    """The file, and where its rows start."""
    text = Path(__file__).with_suffix(".tsv").read_bytes()
    return text, text.index(b"\n\n") + 2


def _lines(*fields: str) -> Iterator[bytes]:
    text, first = _text()
    key = "\t".join((*fields, "")).encode(errors="surrogatepass")

    def opening(offset: int) -> bytes:
        start = text.rfind(b"\n", 0, offset) + 1
        return text[start : start + len(key)]

    start = bisect_left(range(len(text)), key, first, key=opening)
    while text.startswith(key, start):
        end = text.index(b"\n", start)
        yield text[start:end]
        start = end + 1


def row(owner: str, name: str) -> Row:
    for line in _lines(name, owner):
        return Row(line)
    raise KeyError(f"the library has no {owner}::{name}")


@lru_cache(maxsize=4096)
def owners_of(name: str) -> frozenset[str]:
    """The paths of the namespaces that declare this name."""
    return frozenset() if "\t" in name else frozenset(line.split(b"\t", 2)[1].decode() for line in _lines(name))


@cache
def names_by_owner() -> dict[str, list[str]]:
    """The names that are not private. This reads every row."""
    text, first = _text()
    names: dict[str, list[str]] = {}
    for line in text[first:-1].decode().split("\n"):
        name, owner, rest = line.split("\t", 2)
        if not rest.startswith("private "):
            names.setdefault(owner, []).append(name)
    return names
