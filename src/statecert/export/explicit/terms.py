"""Expressions as text, in a size that is linear in the number of their distinct parts."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import ClassVar, assert_never

from statecert.export.identifiers import short_names
from statecert.model.expr import BOOL, Expr, Op, Sort, fold, walk
from statecert.model.operators import Kind

ARITHMETIC = {Op.LT: "<", Op.LE: "<=", Op.ADD: "+", Op.SUB: "-", Op.MUL: "*", Op.MOD: "%"}
_LONGEST_REPEATED = 48
_LONGEST_UNNAMED = 400


def literal_wishes(sorts: Iterable[Sort]) -> dict[Sort, list[str]]:
    enumerations = [sort for sort in dict.fromkeys(sorts) if sort.literals]
    short = short_names(text for sort in enumerations for text in sort.literals)
    return {sort: [short[text] for text in sort.literals] for sort in enumerations}


class Notation(ABC):
    """One language's way to write an expression. Every operand that is not a single word is bracketed."""

    signs: ClassVar[Mapping[Op, str]]
    truths: ClassVar[tuple[str, str]]
    unequal: ClassVar[str]

    def __init__(self, names: Mapping[Expr, str], literals: Mapping[Sort, list[str]]) -> None:
        self.names, self.literals = names, literals

    @abstractmethod
    def conditional(self, condition: str, when_true: str, when_false: str) -> str: ...

    @abstractmethod
    def among(self, operand: str, sort: Sort, first: int, last: int) -> str: ...

    def value(self, value: int, sort: Sort) -> str:
        return self.truths[value] if sort is BOOL else self.literals[sort][value] if sort.literals else str(value)

    def text(self, expression: Expr) -> str:
        """With nothing named, for an expression that is known to be small."""
        return fold(expression, self.written, {})

    def operand(self, text: str) -> str:
        return text if text.strip('"').replace("_", "").isalnum() else f"({text})"

    def written(self, part: Expr, texts: list[str]) -> str:
        op, args, signs = part.op, part.args, self.signs
        operands = list(map(self.operand, texts))
        match op.kind:
            case Kind.LEAF:
                return self.value(part.value, part.sort) if op is Op.CONST else self.names[part]
            case Kind.CONNECTIVE if op is Op.NOT:
                sides = texts[0].split(" ")
                is_equation = len(sides) == 3 and sides[1] == signs[Op.EQ] and "(" not in texts[0]
                return f"{sides[0]} {self.unequal} {sides[2]}" if is_equation else f"{signs[op]}{operands[0]}"
            case Kind.CONNECTIVE if op is Op.IMPLIES:
                return f"{signs[Op.NOT]}{operands[0]} {signs[Op.OR]} {operands[1]}"
            case Kind.CONNECTIVE | Kind.COMPARISON | Kind.ARITHMETIC:
                return f" {signs[op]} ".join(operands)
            case Kind.CONDITIONAL:
                return self.conditional(*operands)
            case Kind.MEMBERSHIP:
                first, last = part.value
                if first == last:
                    return f"{operands[0]} {signs[Op.EQ]} {self.value(first, args[0].sort)}"
                return self.among(operands[0], args[0].sort, first, last)
            case Kind.MEMORY | Kind.TEMPORAL | Kind.QUANTIFIER:
                raise AssertionError("an automaton stands for this")
            case _:
                assert_never(op.kind)


class Block:
    """Expressions that are read at one moment. Their long and shared parts get names."""

    def __init__(self, notation: Notation, roots: Iterable[Expr], name_of: Callable[[int], str]) -> None:
        self._notation, self._name_of, roots = notation, name_of, list(roots)
        self._uses = Counter(roots) + Counter(arg for part in walk(roots) for arg in part.args)
        self._texts: dict[Expr, str] = {}
        self._terms: list[tuple[str, str]] = []
        self._given = 0

    def text(self, root: Expr) -> str:
        return fold(root, self._named_if_long, self._texts)

    def new_terms(self, pattern: str) -> list[str]:
        """The definitions that the texts since the last call need. Each reads only those before it."""
        new, self._given = self._terms[self._given :], len(self._terms)
        return [pattern.format(*each) for each in new]

    def _named_if_long(self, part: Expr, operands: list[str]) -> str:
        text = self._notation.written(part, operands)
        if not part.args or len(text) <= (_LONGEST_REPEATED if self._uses[part] > 1 else _LONGEST_UNNAMED):
            return text
        self._terms.append((self._name_of(len(self._terms) + 1), text))
        return self._terms[-1][0]
