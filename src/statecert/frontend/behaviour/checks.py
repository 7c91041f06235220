"""Constraints on what exists only within a step, such as a parameter or a sent payload. A flag records a breach."""

from typing import NamedTuple

from statecert.base.source import Span
from statecert.frontend.expressions.quantities import operation
from statecert.frontend.instance.tree import Instance
from statecert.model.expr import BOOL, TRUE, Expr, Op, var
from statecert.model.statements import Assign, Block
from statecert.syntax.lexer import quoted


class Check(NamedTuple):
    name: str | None
    text: str
    span: Span
    flag: Expr
    undecidable: str | None = None


class Checks:
    def __init__(self, root: Instance) -> None:
        self._root = root
        self.found: dict[tuple[Span, str | None], Check] = {}

    def _check(self, name: str | None, text: str, span: Span) -> Check:
        if (span, name) not in self.found:
            label = f"{name or 'constraint'} is broken"
            is_taken = any(each.name == name for each in self.found.values())
            flag = var(f"{self._root.path}.{quoted(f'{label} ({len(self.found) + 1})' if is_taken else label)}", BOOL)
            self.found[span, name] = Check(name, text, span, flag)
        return self.found[span, name]

    def record(self, name: str | None, text: str, span: Span, holds: Expr) -> Block:
        if holds is TRUE:
            return ()
        flag = self._check(name, text, span).flag
        return (Assign(span, flag, operation(Op.OR, flag, operation(Op.NOT, holds)), is_implied=True),)

    def give_up(self, flag: Expr, reason: str) -> None:
        self.found |= {key: each._replace(undecidable=reason) for key, each in self.found.items() if each.flag is flag}

    def leave_open(self, name: str | None, text: str, span: Span, reason: str) -> None:
        self.found[span, name] = self._check(name, text, span)._replace(undecidable=reason)
