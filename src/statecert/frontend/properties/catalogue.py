"""Collects the properties of one system, and gives each its ID."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from statecert.base.diagnostics import Code, error
from statecert.base.source import Span
from statecert.model.contracts import Share, conjunction
from statecert.model.expr import TRUE, Op, node
from statecert.model.system import Logic, Property

UNNUMBERED = "-?"  # ends the ID of a property that is numbered with those of the whole project


class Catalogue:
    def __init__(self) -> None:
        self._found: dict[tuple[str, Span], Property] = {}
        self._qualified: dict[tuple[str, Span], str | None] = {}
        self._owner: str | None = None

    @contextmanager
    def stated_by(self, owner: str) -> Iterator[None]:
        """The path of the instance that what is added belongs to, should a contract hide that."""
        around, self._owner = self._owner, owner
        try:
            yield
        finally:
            self._owner = around

    def add(self, found: Property, qualified: str | None = None, is_required: bool = False) -> None:
        """What a reused definition states of each of its uses is one property. `qualified` is its ID if needed."""
        key = found.id, found.span
        if self._owner is not None:
            found = replace(found, shares=(Share(self._owner, found.formula, is_required),))
        self._found[key] = both(self._found[key], found) if key in self._found else found
        self._qualified.setdefault(key, qualified)

    def all(self) -> list[Property]:
        return list(self._found.values())

    def properties(self) -> tuple[Property, ...]:
        claims, taken, result = Counter(name for name, _ in self._found), Counter[str](), []
        for key, found in self._found.items():
            name = found.id
            if not name.endswith(UNNUMBERED):
                if claims[name] > 1 and self._qualified[key] is None and taken[name]:
                    raise error(Code.E_DIRECTIVE, f"another property is named {name} too", found.span)
                name = (self._qualified[key] or name) if claims[name] > 1 else name
                taken[name] += 1
                name = name if taken[name] == 1 else f"{name}-{taken[name]}"
            result.append(replace(found, id=name))
        return tuple(result)


def both(one: Property, other: Property) -> Property:
    if one.logic is other.logic:  # else one of them is undecidable
        shares = one.shares + other.shares if one.shares and other.shares else ()
        one = replace(one, formula=conjunction(one.formula, other.formula), shares=shares)
    requirements = tuple(dict.fromkeys(one.requirements + other.requirements))
    return replace(one, requirements=requirements, undecidable=one.undecidable or other.undecidable)


def undecidable(name: str | None, text: str, span: Span, reason: str, links: tuple[str, ...] = ()) -> Property:
    return Property(
        name or f"INV{UNNUMBERED}", Logic.LTL, node(Op.GLOBALLY, TRUE), text, span, links, undecidable=reason
    )
