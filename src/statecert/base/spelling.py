"""Which names are so alike that one may be a slip for the other, and which article a word takes."""

import re
from collections.abc import Iterator

_SHORTEST_MISS = 4  # shorter names are all like one another
_LONGEST_MISS = 80


def folded(name: str | None) -> str:
    """Its letters and digits, in one case."""
    return re.sub(r"[\W_]+", "", (name or "").casefold())


def shortenings(name: str) -> Iterator[str]:
    """Two names share one of these if they differ in case, or by a letter that is added, changed or moved."""
    plain = name.casefold().replace("_", "")
    yield plain
    if _SHORTEST_MISS <= len(plain) <= _LONGEST_MISS:
        yield from (plain[:n] + plain[n + 1 :] for n in range(len(plain)) if not plain[n].isdigit())


def is_near_miss(name: str, other: str) -> bool:
    return name != other and not set(shortenings(name)).isdisjoint(shortenings(other))


def with_article(word: str) -> str:
    """Of a keyword or a type. Those that begin with a u, such as `use case`, take `a`."""
    return f"{'an' if word.lower().startswith(tuple('aeio')) else 'a'} {word}"
