"""The words and expressions of TLA+."""

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

from statecert.export.explicit.terms import ARITHMETIC, Notation
from statecert.model.expr import BOOL, Op, Sort

# The keywords of modules and of TLC's configuration files, the standard modules, then the template's own names.
_WORDS = frozenset(
    """ACTION ASSUME ASSUMPTION AXIOM BOOLEAN BY CASE CHOOSE CONSTANT CONSTANTS COROLLARY DEF DEFINE DEFS DOMAIN ELSE
    ENABLED EXCEPT EXTENDS FALSE HAVE HIDE IF IN INSTANCE LAMBDA LEMMA LET LOCAL MODULE NEW OBVIOUS OMITTED ONLY OTHER
    PICK PROOF PROPOSITION PROVE QED RECURSIVE STATE STRING SUBSET SUFFICES TAKE TEMPORAL THEN THEOREM TRUE UNCHANGED
    UNION USE VARIABLE VARIABLES WITH WITNESS
    ACTION_CONSTRAINT ACTION_CONSTRAINTS ALIAS CHECK_DEADLOCK CONSTRAINT CONSTRAINTS INIT INVARIANT INVARIANTS NEXT
    POSTCONDITION PROPERTIES PROPERTY SPECIFICATION SYMMETRY TYPE TYPE_CONSTRAINT VIEW
    Int Nat Integers Naturals
    Checked Properties Unobserved Start Init Next Spec TypeOK Observe Recurrences Fair NoCounterexample vars happened
    elapsed watched turn broken property met passed index""".split()
)
_FAIRNESS_PREFIX = re.compile(r"([WS]F)(?=_|$)")


def is_reserved(name: str) -> bool:
    return name in _WORDS


def harmless(stem: str) -> str:
    """TLA+ reads `WF_x` as fairness, whatever follows, so no ending can escape such a name."""
    return f"n{stem}" if _FAIRNESS_PREFIX.match(stem) else stem


def is_module_name(name: str) -> bool:
    is_word = re.fullmatch(r"\w*[A-Za-z]\w*", name, re.ASCII) is not None
    return is_word and not is_reserved(name) and not name.startswith(("WF_", "SF_"))


class Tla(Notation):
    signs: ClassVar[Mapping[Op, str]] = {Op.NOT: "~", Op.AND: "/\\", Op.OR: "\\/", Op.EQ: "=", **ARITHMETIC}
    truths = ("FALSE", "TRUE")
    unequal = "#"

    def conditional(self, condition: str, when_true: str, when_false: str) -> str:
        return f"IF {condition} THEN {when_true} ELSE {when_false}"

    def among(self, operand: str, sort: Sort, first: int, last: int) -> str:
        return f"{operand} \\in {self.values(sort, [(first, last)])}"

    def values(self, sort: Sort, runs: Sequence[tuple[int, int]]) -> str:
        """The set of those values."""
        if sort.is_numeric:
            spans = [
                f"{f'({first})' if first < 0 else first}..{f'({last})' if last < 0 else last}" for first, last in runs
            ]
            return " \\cup ".join(spans if len(spans) == 1 else (f"({each})" for each in spans))
        listed = [self.value(each, sort) for first, last in runs for each in range(first, last + 1)]
        return "BOOLEAN" if sort is BOOL and len(listed) == 2 else f"{{{', '.join(listed)}}}"
