"""Moves comparisons into the branches of conditionals, where they can be worked out.

An input that is a position in a table of values then needs no integer as wide as those values, and Alloy finds no
literal to warn of as redundant.
"""

from functools import cache
from math import prod

from statecert.model.build import ite, rebuild
from statecert.model.expr import Expr, Op, fold, node
from statecert.model.operators import Kind

_MOST_CASES = 256


class Cases:
    def __init__(self) -> None:
        self._done: dict[Expr, Expr] = {}
        self._size, self._applied = cache(self._table_size), cache(self._distributed)

    def __call__(self, expression: Expr) -> Expr:
        return fold(expression, lambda part, operands: self._applied(part, *operands), self._done)

    def _table_size(self, part: Expr) -> int:
        """How many branches it has, if each is a constant; else too many."""
        if part.op is Op.ITE:
            return self._size(part.args[1]) + self._size(part.args[2])
        return 1 if part.op is Op.CONST else _MOST_CASES + 1

    def _distributed(self, part: Expr, *operands: Expr) -> Expr:
        if part.op is Op.IMPLIES:  # as the user wrote it
            return node(Op.IMPLIES, *operands)
        branching = [number for number, each in enumerate(operands) if each.op is Op.ITE]
        if branching and part.op.kind in (Kind.COMPARISON, Kind.MEMBERSHIP, Kind.ARITHMETIC):
            is_of_literals = operands[0].sort.literals and all(each.op is not Op.VAR for each in operands)
            if is_of_literals or prod(map(self._size, operands)) <= _MOST_CASES:
                at = branching[0]
                condition, *branches = operands[at].args
                return ite(condition, *(self._applied(part, *operands[:at], e, *operands[at + 1 :]) for e in branches))
        return rebuild(part, list(operands))
