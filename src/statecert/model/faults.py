"""The faults that a user declares, and the hypotheses on how many of them occur."""

import re
from enum import StrEnum
from math import expm1, isfinite

from statecert.base.records import entity, record
from statecert.base.source import Span
from statecert.model.chart import Signal
from statecert.model.expr import BOOL, Expr, var
from statecert.model.statements import Block

Delivery = tuple[str, Signal]  # by the environment, to the machine with that path

_HOURS_IN = {
    name: hours
    for names, hours in (
        ("s sec second", 1 / 3600),
        ("min minute", 1 / 60),
        ("h hr hour fh", 1),
        ("d day", 24),
        ("y yr a year", 8760),
    )
    for name in names.split()
}
_NUMBER = r"(\d+(?:\.\d*)?(?:e[-+]?\d+)?|\.\d+(?:e[-+]?\d+)?)"


class Mode(StrEnum):
    EVENT = "event"
    COMMON_CAUSE = "common cause"
    STUCK = "stuck"
    ANY = "any"
    INVERTED = "inverted"
    LOST = "lost"
    REPEATED = "repeated"
    LATE = "late"
    SPURIOUS = "spurious"
    CORRUPT = "corrupt"
    SILENT = "silent"


ON_ATTRIBUTES = (Mode.STUCK, Mode.ANY, Mode.INVERTED)
ON_MESSAGES = (Mode.LOST, Mode.REPEATED, Mode.LATE, Mode.SPURIOUS, Mode.CORRUPT)


@entity
class Fault:
    name: str  # its path below the system
    path: str
    span: Span
    mode: Mode
    target: str = ""  # what it is on, in words
    value: str | None = None  # that the target is stuck at, as written
    is_transient: bool = False
    probability: float | None = None
    rate: float | None = None  # per hour
    description: str | None = None
    causes: tuple[str, ...] = ()  # names of other faults
    deliveries: tuple[Delivery, ...] = ()  # that are this fault, or that are spurious
    machines: tuple[str, ...] = ()  # that it silences
    onset: Block = ()
    recovery: Block = ()
    variables: tuple[Expr, ...] = ()  # that exist only for it

    @property
    def is_injected(self) -> bool:
        return self.mode is not Mode.EVENT

    @property
    def present(self) -> Expr:
        """Of an injected fault."""
        return var(self.path, BOOL)

    @property
    def occurred(self) -> Expr:
        """That lets what it causes occur: of an injected fault, only while it is present."""
        return self.present if self.is_injected else var(f"{self.path}#occurred", BOOL)

    @property
    def counted(self) -> Expr:
        """Whether it has occurred by itself, where its presence does not tell."""
        return var(f"{self.path}#counted", BOOL)

    @property
    def terms(self) -> tuple[Expr, ...]:
        return self.counted, self.occurred, *self.variables

    @property
    def effect(self) -> str:
        """What it does, in words."""
        stuck = f"is stuck at {self.value or 'its last value'}"
        words = {Mode.STUCK: stuck, Mode.ANY: "has any value", Mode.LATE: "may be late", Mode.SPURIOUS: "may appear"}
        words |= {Mode.LOST: "may be lost", Mode.REPEATED: "may be repeated", Mode.CORRUPT: "may have any payload"}
        own = f"{self.target} {words.get(self.mode, f'is {self.mode}')}" if self.target and self.is_injected else ""
        said = (own + ", for a time" * self.is_transient, f"causes {', '.join(self.causes)}" * bool(self.causes))
        return "; ".join(filter(None, said)) or f"the event {self.target}"

    def probability_in(self, hours: float | None) -> float | None:
        if self.rate is None:
            return self.probability
        return None if hours is None else -expm1(-self.rate * hours)


@record
class Hypothesis:
    most: int
    among: tuple[str, ...]  # names of faults
    span: Span
    part: str = ""  # below the system, if it speaks only of that


def _amount(pattern: str, text: str) -> tuple[float, str]:
    found = re.fullmatch(rf"\s*{_NUMBER}\s*{pattern}\s*", text, re.IGNORECASE)
    if found is None or not isfinite(number := float(found[1])):
        raise ValueError(text)
    return number, (found[2] or "").lower()


def _hours_in(unit: str) -> float:
    if (hours := _HOURS_IN.get(unit) or _HOURS_IN.get(unit.removesuffix("s") if unit != "ms" else "")) is None:
        raise ValueError(unit)
    return hours


def parse_probability(text: str) -> float:
    """This and the next two raise ValueError."""
    number, sign = _amount("(%)?", text)
    if (share := number / 100 if sign else number) > 1:
        raise ValueError(text)
    return share


def parse_rate(text: str) -> float:
    """Per hour."""
    number, unit = _amount(r"\[?\s*(?:(?:/|per)\s*|(?=fit))([a-z]+)\s*\]?", text)
    return number * 1e-9 if unit == "fit" else number / _hours_in(unit)


def parse_hours(text: str) -> float:
    number, unit = _amount(r"\[?([a-z]+)?\]?", text)
    return number * _hours_in(unit or "h")
