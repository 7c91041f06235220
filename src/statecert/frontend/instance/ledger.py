"""What the reading of one system has given a meaning, and what it has not."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.source import Span
from statecert.frontend.problems import Problems, UnreadError

if TYPE_CHECKING:
    from statecert.frontend.instance.tree import Instance

MAX_EXPANSIONS = 200_000


class Use(Enum):
    """What an instance was read as."""

    PART = auto()
    DATA = auto()
    CONNECTOR = auto()
    STATE = auto()
    TRANSITION = auto()
    ACTION = auto()
    CALCULATION = auto()
    CONSTRAINT = auto()
    REQUIREMENT = auto()
    METADATA = auto()
    IDLE = auto()  # an action that is not run, and whose effects are gaps
    SETTLED = auto()  # it and all below it are accounted for in another way

    __hash__ = object.__hash__


class Gap(NamedTuple):
    """Something in reach that has no meaning here. A failure that is no UnreadError is an error once it matters."""

    failure: InputError
    touches: tuple[Instance, ...] | None = (
        None  # the values and parts that it could change; none if it could do anything
    )
    is_doubt: bool = False  # every run that is explored is a real one, but there may be others
    may_hold_claims: bool = False


class Ledger:
    def __init__(self) -> None:
        self.problems = Problems()
        self.taken: dict[Instance, Use] = {}
        self.gaps: dict[tuple[Span | None, str, bool], Gap] = {}
        self._expansions = 0

    def take(self, instance: Instance, use: Use) -> None:
        self.taken.setdefault(instance, use)

    def add(self, gap: Gap) -> None:
        """Those of one clause, in all its instances, are one."""
        first = gap.failure.diagnostics[0]
        key = first.span, first.message, gap.touches is None
        if (known := self.gaps.get(key)) and known.touches and gap.touches:
            gap = gap._replace(touches=(*known.touches, *gap.touches))
        self.gaps[key] = gap

    def unread(self, what: str, span: Span, help: str | None = None) -> None:
        self.add(Gap(UnreadError(what, span, help)))

    def doubt(self, what: str, span: Span, help: str | None = None) -> None:
        self.add(Gap(UnreadError(what, span, help), is_doubt=True))

    def refuse(self, failure: InputError, touches: Iterable[Instance] | None = None) -> None:
        if isinstance(failure, UnreadError):
            self.add(Gap(failure, None if touches is None else tuple(touches)))
        else:
            self.problems.refuse(failure)

    def reading(self) -> Ledger:
        """In its `with` block, bad input is an error, and what is unread could affect anything."""
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, failure: BaseException | None, __: object) -> bool:
        if isinstance(failure, InputError) and failure.diagnostics[0].code is not Code.E_LIMIT:
            self.refuse(failure)
            return True
        return False

    @property
    def is_broken(self) -> bool:
        """The system that was read is not whole."""
        return bool(self.problems.errors) or any(not each.touches and not each.is_doubt for each in self.total)

    @property
    def total(self) -> list[Gap]:
        return [each for each in self.gaps.values() if each.touches is None]

    def spend(self, span: Span, amount: int = 1) -> None:
        """Calls, loops and names for expressions can multiply a short text."""
        self._expansions += amount
        if self._expansions > MAX_EXPANSIONS:
            raise error(Code.E_LIMIT, f"calls and loops expand to more than {MAX_EXPANSIONS} steps", span)
