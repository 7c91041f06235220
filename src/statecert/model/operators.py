"""The operators of expressions and formulas, in one table."""

from enum import Enum, auto


class Kind(Enum):
    LEAF = auto()
    CONNECTIVE = auto()  # reads an operand only when it can matter
    CONDITIONAL = auto()  # likewise
    COMPARISON = auto()
    MEMBERSHIP = auto()
    ARITHMETIC = auto()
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
    WITHIN_TIME = Kind.TEMPORAL, "F[<={}]"  # `value` is the bound in seconds
    WITHIN_EVENTS = Kind.TEMPORAL, "F[<={} events]"  # `value` is the bound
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
