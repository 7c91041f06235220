"""Errors and findings as values, each with a stable name and code."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from statecert.base.source import Span

MAX_NESTING = 200
RECURSION_LIMIT = 10_000  # enough for that nesting, at a dozen calls a level


class Code(Enum):
    """The name of a member is the `name` in JSON, and its value the `code`."""

    E_SYNTAX = "E0001"
    E_DIRECTIVE = "E0002"
    E_UNKNOWN_NAME = "E0003"
    E_AMBIGUOUS_NAME = "E0004"
    E_TYPE = "E0005"
    E_UNSUPPORTED = "E0006"
    E_NO_MACHINE = "E0008"
    E_LIMIT = "E0009"
    E_IO = "E0010"
    E_DUPLICATE_ID = "E0011"

    E_LIVELOCK = "E0401"
    E_DEADLOCK = "E0402"
    E_DIVISION_BY_ZERO = "E0403"
    E_NO_FAIR_RUN = "E0404"
    E_PROTOCOL = "E0405"
    E_REQUIREMENT_CONFLICT = "E0701"

    W_FREE_NAME = "W0101"
    W_ACTION_NEVER_RUNS = "W0102"  # nothing gives it, but stored waivers may name it
    W_INCOMPLETE_CHOICE = "W0103"
    W_NO_EFFECT = "W0104"
    W_NO_INITIAL_STATE = "W0105"
    W_UNREACHABLE_STATE = "W0201"
    W_SINK_STATE = "W0202"
    W_DEAD_TRANSITION = "W0203"
    W_STUCK_MACHINE = "W0204"
    W_TIMER_SPENT = "W0205"
    W_QUEUE_OVERFLOW = "W0206"
    W_QUEUE_BLOCKS = "W0207"
    W_NONDETERMINISM = "W0301"
    W_REGION_RACE = "W0302"
    W_EFSM_UNSATISFIABLE_GUARD = "W0402"
    W_UNDECIDED = "W0501"
    W_QUEUE_BOUND = "W0502"
    W_LOOP_LIMIT = "W0503"
    W_UNREAD = "W0504"
    W_ORDER_LIMIT = "W0505"
    W_TIMER_LIMIT = "W0510"
    W_IMPOSSIBLE_CONTRACT = "W0515"
    W_NOT_EXPORTED = "W0601"
    W_REQUIREMENT_TEXT = "W0701"
    W_UNKNOWN_REQUIREMENT = "W0702"
    W_REQUIREMENT_LEVEL = "W0703"
    W_ROW_WITHOUT_ID = "W0704"
    W_UNUSED_WAIVER = "W0705"
    W_SHARED_ID = "W0706"
    W_UNCLAIMED_REQUIREMENT = "W0707"
    W_CONDITIONAL_CONFLICT = "W0708"
    W_REQUIREMENT_IMPLIED = "W0709"
    W_INTERNAL = "W0901"

    @property
    def severity(self) -> str:
        return "error" if self.value.startswith("E") else "warning"

    @property
    def is_input_error(self) -> bool:
        return self.value.startswith("E00")

    @property
    def is_inconclusive(self) -> bool:
        return self.value.startswith(("W05", "W09"))


@dataclass(frozen=True)
class Diagnostic:
    code: Code
    message: str
    span: Span | None = None
    notes: tuple[str, ...] = ()
    help: str | None = None


class InputError(Exception):
    """Input that could not be understood. It carries every error found so far."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__("; ".join(diagnostic.message for diagnostic in diagnostics))
        self.diagnostics = diagnostics


def error(code: Code, message: str, span: Span | None = None, help: str | None = None) -> InputError:
    return InputError(Diagnostic(code, message, span, help=help))


def did_you_mean(name: str, known: Iterable[str], likeness: float = 0.65) -> str | None:
    """A suggestion for a misspelt name, if a known one is close."""
    from difflib import get_close_matches

    by_folded = {candidate.casefold(): candidate for candidate in sorted(known) if candidate != name}
    close = get_close_matches(name.casefold(), by_folded, n=1, cutoff=likeness)
    return f"did you mean '{by_folded[close[0]]}'?" if close else None
