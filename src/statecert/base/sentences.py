"""The fields of a sentence in FRETish: scope, condition, component, timing and response."""

from collections.abc import Callable
from enum import StrEnum
from typing import Generic, NamedTuple, TypeVar

from statecert.base.source import Span

T = TypeVar("T")
U = TypeVar("U")


class Scope(StrEnum):
    GLOBAL = ""
    IN = "in"
    NOT_IN = "when not in"
    BEFORE = "before"
    AFTER = "after"
    ONLY_IN = "only in"
    ONLY_BEFORE = "only before"
    ONLY_AFTER = "only after"

    @property
    def is_only(self) -> bool:
        """Then it speaks of the rest of the run, and asks the opposite there."""
        return self.startswith("only")


class Timing(StrEnum):
    IMMEDIATELY = "immediately"
    NEXT = "next"
    FINALLY = "finally"
    EVENTUALLY = "eventually"
    ALWAYS = "always"
    NEVER = "never"
    WITHIN = "within"
    FOR = "for"
    AFTER = "after"
    UNTIL = "until"
    BEFORE = "before"


class Sentence(NamedTuple, Generic[T]):
    """Its conditions are syntax, expressions or text, as the stage has them."""

    scope: Scope
    mode: T | None
    condition: T | None
    is_holding: bool  # `whenever`: each point at which the condition holds is a trigger, and not only the first
    timing: Timing
    stop: T | None
    response: T
    duration: T | None = None
    component: Span | None = None

    def mapped(self, convert: Callable[[T], U]) -> "Sentence[U]":
        """Without the duration, which is no condition."""
        mode, condition, stop = (None if e is None else convert(e) for e in (self.mode, self.condition, self.stop))
        response = convert(self.response)
        return Sentence(self.scope, mode, condition, self.is_holding, self.timing, stop, response, None, self.component)


class ListedSentence(NamedTuple):
    """One from a requirement list. It belongs to the systems that have its component."""

    requirement: str
    text: Span
