"""The operators of expressions and formulas, in one table."""

from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple


class Kind(Enum):
    LEAF = auto()
    CONNECTIVE = auto()  # reads an operand only when it can matter
    CONDITIONAL = auto()  # likewise
    COMPARISON = auto()
    MEMBERSHIP = auto()
    ARITHMETIC = auto()
    MEMORY = auto()  # an earlier value, which is part of the configuration
    TEMPORAL = auto()
    QUANTIFIER = auto()  # of CTL, over runs; the operand is a NEXT, FINALLY, GLOBALLY or UNTIL


class Op(Enum):
    """Each with its kind, and its sign in a formula. No two rows may be equal, or they would be one."""

    CONST = Kind.LEAF, "constant"
    VAR = Kind.LEAF, "variable"  # the node's `value` is the name
    ATOM = Kind.LEAF, "atom"  # `value` is a Fact and the name of what it is about
    NOT = Kind.CONNECTIVE, "!"
    AND = Kind.CONNECTIVE, "&&"
    OR = Kind.CONNECTIVE, "||"
    IMPLIES = Kind.CONNECTIVE, "->"
    ITE = Kind.CONDITIONAL, "?"
    EQ = Kind.COMPARISON, "=="
    LT = Kind.COMPARISON, "<"
    LE = Kind.COMPARISON, "<="
    AMONG = Kind.MEMBERSHIP, "in"  # `value` is the first and last position of a run of enumeration literals
    ADD = Kind.ARITHMETIC, "+"
    SUB = Kind.ARITHMETIC, "-"
    MUL = Kind.ARITHMETIC, "*"
    DIV = Kind.ARITHMETIC, "/"
    MOD = Kind.ARITHMETIC, "%"
    NEXT = Kind.TEMPORAL, "X"
    FINALLY = Kind.TEMPORAL, "F"
    GLOBALLY = Kind.TEMPORAL, "G"
    UNTIL = Kind.TEMPORAL, "U"
    WEAK_UNTIL = Kind.TEMPORAL, "W"
    RELEASE = Kind.TEMPORAL, "R"
    WITHIN = Kind.TEMPORAL, "F[{}]"  # where the sign has brackets, `value` is a Window
    THROUGHOUT = Kind.TEMPORAL, "G[{}]"
    YESTERDAY = Kind.TEMPORAL, "Y"
    WEAK_YESTERDAY = Kind.TEMPORAL, "Z"
    ONCE = Kind.TEMPORAL, "O"
    HISTORICALLY = Kind.TEMPORAL, "H"
    SINCE = Kind.TEMPORAL, "S"
    ONCE_WITHIN = Kind.TEMPORAL, "O[{}]"
    HISTORICALLY_WITHIN = Kind.TEMPORAL, "H[{}]"
    PREVIOUS = Kind.MEMORY, "prev"  # of a variable, an atom or another PREVIOUS
    ALL_RUNS = Kind.QUANTIFIER, "A"
    SOME_RUN = Kind.QUANTIFIER, "E"

    def __init__(self, kind: Kind, sign: str) -> None:
        self.kind, self.sign = kind, sign

    def negates(self, position: int) -> bool:
        """Whether making that operand truer can only make the whole less true."""
        return self is Op.NOT or (self is Op.IMPLIES and position == 0)

    def polarities(self, position: int, holds: bool) -> tuple[bool, ...]:
        """The truth values that a Boolean operand may need, for the whole to have that one."""
        is_mixed = self is Op.EQ or (self is Op.ITE and position == 0)
        return (True, False) if is_mixed else (holds != self.negates(position),)

    __hash__ = object.__hash__  # Enum's own is written in Python, and this is hashed for every node


def of_kind(*kinds: Kind) -> frozenset[Op]:
    return frozenset(each for each in Op if each.kind in kinds)


WINDOWED = frozenset(each for each in Op if "[" in each.sign)
PAST = frozenset(each for each in of_kind(Kind.TEMPORAL) if each.sign[0] in "YZOHS")


class Measure(Enum):
    TIME = "time"  # in seconds
    EVENTS = "events"
    STEPS = "steps"


class Window(NamedTuple):
    """The points of a run that are from `low` to `high` away. One that looks back starts at zero."""

    measure: Measure
    high: int | Fraction | None
    low: int | Fraction = 0
    is_strict: bool = False  # `high` itself is left out

    @property
    def ends(self) -> list[int | Fraction]:
        """Those that are written."""
        return [self.low] if self.high is None else [self.low, self.high] if self.low else [self.high]

    @property
    def is_deadline(self) -> bool:
        """Whether it is written `<=d`, in time or events."""
        return self.high is not None and not (self.low or self.is_strict or self.measure is Measure.STEPS)
