"""Strings are only compared, so those of a system are an enumeration. It grows while the system is read."""

from statecert.frontend.semantic.datatypes import STRING
from statecert.model.expr import Expr, Sort, const


class Strings:
    def __init__(self) -> None:
        self.sort = Sort("String", ("(other 1)",))
        self.are_compared = False  # two that are both unknown
        self._spelt: dict[str, int] = {}

    def resolved(self, sort: Sort) -> Sort:
        return self.sort if sort is STRING else sort

    def literal(self, text: str) -> Expr:
        if (spelt := f'"{text}"') not in self._spelt:
            self._spelt[spelt] = len(self._spelt)
            self._set(1)
        return const(self._spelt[spelt], self.sort)

    def close(self, places: int) -> None:
        """Strings that the model never spells out must be able to differ wherever they are held."""
        self._set(1 + places * self.are_compared)

    def _set(self, others: int) -> None:
        object.__setattr__(self.sort, "literals", (*self._spelt, *(f"(other {n + 1})" for n in range(others))))
