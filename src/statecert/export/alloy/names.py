"""The words and expressions of Alloy."""

import re
from collections.abc import Mapping
from typing import ClassVar

from statecert.export.explicit.terms import Notation
from statecert.model.expr import BOOL, Expr, Op, Sort
from statecert.model.operators import Kind

# The keywords, what `util/integer` brings into every module, and the template's names.
_WORDS = frozenset(
    """abstract after all always and as assert before but check disj disjoint else enum eventually exactly expect
    extends fact for fun historically iden iff implies in Int int let lone module no none not once one open or pred
    private releases run seq set sig since some steps String sum this triggered univ until var
    add div elem2int eq gt gte int2elem integer larger lt lte max min minus mul neg negate next nexts nonneg nonpos plus
    pos prev prevs rem signum smaller sub zero totalOrder
    Bool True False true false Step step Halt start choices in_range frame runs fair assumed some_run
    ranges_suffice Bit Sign val num""".split()
)
_ONE_TERM = re.compile(r"\w+'?|\w+\[(?:[^][]|\[[^][]*\])*\]")
_FUNCTIONS = {Op.ADD: "plus", Op.SUB: "minus", Op.MUL: "mul", Op.MOD: "rem"}
_PATTERNS = {
    Op.IMPLIES: "{} implies {}",
    Op.NEXT: "after {}",
    Op.FINALLY: "eventually {}",
    Op.GLOBALLY: "always {}",
    Op.UNTIL: "{} until {}",
    Op.WEAK_UNTIL: "{1} releases ({0} or {1})",
    Op.RELEASE: "{} releases {}",
    Op.YESTERDAY: "before {}",
    Op.WEAK_YESTERDAY: "not (before (not {}))",
    Op.ONCE: "once {}",
    Op.HISTORICALLY: "historically {}",
    Op.SINCE: "{} since {}",
}


def is_reserved(name: str) -> bool:
    return name in _WORDS or (name.startswith("Bit") and name[3:].isdecimal())


class Alloy(Notation):
    """A formula is no value in Alloy, so a Boolean variable holds an atom of `Bool`. A number is held as its bits:
    as one of the atoms of `Int`, which is the usual way, it makes the smallest model take minutes."""

    signs: ClassVar[Mapping[Op, str]] = {
        Op.NOT: "not ",
        Op.AND: "and",
        Op.OR: "or",
        Op.EQ: "=",
        Op.LT: "<",
        Op.LE: "<=",
    }
    truths = ("false", "true")
    unequal = "!="

    def conditional(self, condition: str, when_true: str, when_false: str) -> str:
        return f"{condition} implies {when_true} else {when_false}"

    def among(self, operand: str, sort: Sort, first: int, last: int) -> str:
        return f"{operand} in {' + '.join(self.literals[sort][first : last + 1])}"

    def written(self, part: Expr, texts: list[str]) -> str:
        op, operands = part.op, list(map(self.operand, texts))
        if op is Op.VAR and part.sort is BOOL:
            return f"{self.names[part]} = True"
        if op is Op.VAR and part.sort.is_numeric:
            return f"val[{self.names[part]}]"
        if op is Op.ITE and part.sort.is_numeric and part.args[1].op is Op.CONST:  # or Alloy chooses between sets
            return self.conditional(operands[0], f"num[{texts[1]}]", operands[2])
        if op is Op.NOT and part.args[0].op is Op.VAR:
            return f"{self.names[part.args[0]]} = False"
        if op is Op.EQ and part.args[0].sort is BOOL:
            return " iff ".join(operands)
        if op.kind is Kind.ARITHMETIC:  # `+` and `-` are union and difference
            return f"{_FUNCTIONS[op]}[{', '.join(texts)}]"
        return _PATTERNS[op].format(*operands) if op in _PATTERNS else super().written(part, texts)

    def operand(self, text: str) -> str:
        return text if _ONE_TERM.fullmatch(text) else f"({text})"
