"""Writes the instructions of one tape, each once."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from statecert.engines.explicit.encoding import Field
from statecert.engines.explicit.kernels.stepper import Stepper
from statecert.engines.explicit.kernels.tapes import Do
from statecert.engines.explicit.native.kernel import Kernel

Instruction = tuple[int, int, int, int, int, int]
Callee = Callable[[Stepper, int, int], object]


class Context:
    """When a value is needed: under a chain of conditions, each a register and the truth that it must have."""

    __slots__ = ("children", "depth", "literal", "parent", "register")

    def __init__(self, parent: Context | None = None, literal: tuple[int, bool] = (0, True)) -> None:
        self.parent, self.literal = parent or self, literal
        self.depth: int = parent.depth + 1 if parent else 0
        self.children: dict[tuple[int, bool], Context] = {}
        self.register: int | None = None

    def given(self, register: int, truth: bool) -> Context:
        literal = register, truth
        return self.children.get(literal) or self.children.setdefault(literal, Context(self, literal))

    def shared_with(self, other: Context) -> Context:
        """The narrowest that both imply."""
        own = self
        while own is not other and own.depth and other.depth:
            own, other = (own.parent, other) if own.depth >= other.depth else (own, other.parent)
        return other if own.depth else own


class Assembler:
    def __init__(self) -> None:
        self.code: list[Instruction] = []
        self.registers: list[int] = []  # their first values
        self.constants: dict[int, int] = {}  # the registers that keep those
        self._written: dict[tuple[int, ...], int] = {}
        self.false, self.true = self.constant(0), self.constant(1)
        self.always = Context()
        self.always.register = self.true

    def constant(self, value: int) -> int:
        if (value,) not in self._written:
            self._written[value,] = len(self.registers)
            self.constants[len(self.registers)] = value
            self.registers.append(value)
        return self._written[value,]

    def do(self, op: Do, a: int, b: int = 0, c: int = 0, d: int = 0) -> int:
        key = op, a, b, c, d
        register = self._written.get(key)
        if register is None:
            register = self._written[key] = len(self.registers)
            self.registers.append(0)
            self.code.append((op, register, a, b, c, d))
        return register

    def load(self, field: Field) -> int:
        return self.plus(self.do(Do.LOAD, field.word, field.shift, field.mask), field.low)

    def store(self, field: Field, value: int) -> None:
        if field.mask:
            self.do(Do.STORE, field.word, field.shift, field.mask, self.plus(value, -field.low))

    def plus(self, a: int, number: int) -> int:
        if a in self.constants:
            return self.constant(self.constants[a] + number)
        return self.do(Do.ADD, a, self.constant(number)) if number else a

    def times(self, a: int, number: int) -> int:
        if a in self.constants:
            return self.constant(self.constants[a] * number)
        return self.do(Do.MUL, a, self.constant(number)) if number != 1 else a

    def negated(self, a: int) -> int:
        return self.constant(1 - self.constants[a]) if a in self.constants else self.do(Do.XOR, a, self.true)

    def both(self, a: int, b: int) -> int:
        return (
            b
            if a == self.true or b == self.false
            else a
            if a == self.false or b == self.true
            else self.do(Do.AND, a, b)
        )

    def either(self, a: int, b: int) -> int:
        return (
            b if a == self.false or b == self.true else a if a == self.true or b == self.false else self.do(Do.OR, a, b)
        )

    def select(self, a: int, b: int, c: int) -> int:
        return b if a == self.true or b == c else c if a == self.false else self.do(Do.SELECT, a, b, c)

    def forbid(self, a: int) -> None:
        if a != self.false:
            self.do(Do.FORBID, a)

    def holds(self, context: Context) -> int:
        if context.register is None:
            register, truth = context.literal
            context.register = self.both(self.holds(context.parent), register if truth else self.negated(register))
        return context.register

    def call(self, context: Context, callee: Callee, b: int, c: int | None = None) -> int:
        """Calling again with the same operands would give the same, as what is decided stays so for the run."""
        needed, address = self.holds(context), cast(Kernel, callee).address
        return self.false if needed == self.false else self.do(Do.CALL, needed, b, c or self.false, address)
