"""What a model leaves to be configured: variants, optional elements and numbers of parts. Each way is a system."""

from collections.abc import Iterator, Mapping, Sequence

Key = tuple[str, ...]  # the path of what is configured


class Choices:
    """One configuration. What it is not given takes its first option."""

    def __init__(self, given: Mapping[Key, int]) -> None:
        self._given = given
        self._options: dict[Key, Sequence[str]] = {}
        self._relevant: dict[Key, None] = {}

    def pick(self, key: Key, options: Sequence[str]) -> int:
        self._options[key] = options
        return self._given.get(key, 0)

    def matters(self, key: Key) -> None:
        """Only then are its other options tried."""
        if len(self._options.get(key, ())) > 1:
            self._relevant[key] = None

    @property
    def picks(self) -> dict[Key, str]:
        """Those that matter."""
        return {key: self._options[key][self._given.get(key, 0)] for key in self._relevant}

    @property
    def made(self) -> list[str]:
        return list(self.picks.values())

    def others(self) -> Iterator[dict[Key, int]]:
        """With this one, they and theirs are all the configurations that agree with what was given."""
        fixed = dict(self._given)
        for key in (each for each in self._relevant if each not in self._given):
            yield from ({**fixed, key: option} for option in range(1, len(self._options[key])))
            fixed[key] = 0
