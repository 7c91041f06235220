"""Promela's words, types and expressions."""

from collections.abc import Mapping
from typing import ClassVar

from statecert.analysis.intervals import between
from statecert.export.explicit.terms import ARITHMETIC, Notation
from statecert.lower.transition_system import Variable
from statecert.model.expr import BOOL, Op, Sort

# SPIN's keywords and predefined names, those of the C preprocessor, then the template's own.
_WORDS = frozenset(
    """active assert atomic bit bool break byte c_code c_decl c_expr c_state c_track chan d_proctype D_proctype d_step
    do else empty enabled eval false fi for full get_priority goto hidden if in init inline int len local ltl mtype
    nempty never nfull notrace np_ od of pc_value pid printf printm priority proctype provided return run select
    set_priority short show skip STDIN timeout trace true typedef unless unsigned xr xs always eventually until
    weakuntil stronguntil release implies equivalent next
    defined linux unix i386 sun sparc mips WIN32 WIN64 WINNT
    SAFETY NOTE CHECKS OBSERVED model end accepting waiting
    v_dropped v_in_range v_watched""".split()
)
# Variables end up in C, among the macros of the verifier and of every header. A prefix keeps them clear of those.
VARIABLE_PREFIX = "v_"
_LONGEST_NAME = 80


def is_reserved(name: str) -> bool:
    return name in _WORDS


def shortened(stem: str) -> str:
    """SPIN has fixed buffers for names."""
    return stem[:_LONGEST_NAME]


def declaration(name: str, variable: Variable) -> str:
    sort = variable.term.sort
    low, high = between(sort, variable.low, variable.high)
    if sort is BOOL:
        return f"bool {name}"
    if low >= 0 and (high < 16 or 2**8 <= high < 2**12):
        return f"unsigned {name} : {max(int(high), 1).bit_length()}"
    return f"{'byte' if low >= 0 and high < 2**8 else 'short' if low >= -(2**15) and high < 2**15 else 'int'} {name}"


class Promela(Notation):
    signs: ClassVar[Mapping[Op, str]] = {Op.NOT: "!", Op.AND: "&&", Op.OR: "||", Op.EQ: "==", **ARITHMETIC}
    truths = ("false", "true")
    unequal = "!="

    def conditional(self, condition: str, when_true: str, when_false: str) -> str:
        return f"({condition} -> {when_true} : {when_false})"

    def among(self, operand: str, sort: Sort, first: int, last: int) -> str:
        below = f"{operand} <= {self.value(last, sort)}"
        return f"{self.value(first, sort)} <= {operand} && {below}" if first else below
