"""Tapes: the straight-line programs that steps are made of. They are interpreted until they prove worth compiling."""

from __future__ import annotations

from enum import IntEnum, auto

from statecert.engines.explicit.kernels.stepper import Stepper, check_effort, undo
from statecert.engines.explicit.native.kernel import call, kernel
from statecert.engines.explicit.native.memory import Longs, Record

INSTRUCTION = 6  # numbers: the operation, the register for its result, and four operands


class Do(IntEnum):
    """Operands a, b and c are registers, unless said otherwise."""

    LOAD = auto()  # from word a, shifted right by b, under the mask c; all three as they stand
    STORE = auto()  # register d, likewise
    FORBID = auto()  # the step is impossible if a
    MARK = auto()  # the step has fact number b, as it stands, if a
    CALL = auto()  # if a, the function at address d with b and c
    SELECT = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    EQ = auto()
    LE = auto()
    ADD = auto()
    SUB = auto()
    MUL = auto()
    MOD = auto()  # with the sign of a; 0 if b is
    DIV = auto()  # rounded down; b is positive


class Tape(Record):
    code: Longs
    registers: Longs
    calls: int
    number: int
    credit: int  # instructions still to interpret before it is worth compiling
    native: int  # the address of its machine code, once it has some. That returns what `_interpret` does


class Stage(Record):
    tape: Tape
    following: Stage | None


class Option(Record):
    """One way to take a step. Its stages run in turn, on the same decisions."""

    command: int
    is_timeout: bool
    first: Stage | None
    following: Option | None
    gate: AmpleSet | None  # if one of these applies to the state, the option has steps only if it belongs to the first
    ample_set: int  # the number of the one to which it belongs, or 0


class AmpleSet(Record):
    """Steps of one machine. They stand for all steps where `ready` has a step and `veto` has none."""

    number: int
    ready: Option | None
    veto: Option | None
    steps: Option | None
    following: AmpleSet | None


def _interpret(s: Stepper, tape: Tape) -> int:
    """The number of instructions that were run; or its complement, if the step is impossible."""
    code, r = tape.code.at(0), tape.registers.at(0)
    for index in range(tape.code.size // INSTRUCTION):
        at = index * INSTRUCTION
        op, a, b, c = code[at], code[at + 2], code[at + 3], code[at + 4]
        result = 0
        if op == Do.LOAD:
            result = s.before[a] >> b & c
        elif op == Do.STORE:
            s.after[a] = s.after[a] & ~(c << b) | r[code[at + 5]] << b
        elif op == Do.FORBID:
            if r[a]:
                return ~index
        elif op == Do.MARK:
            s.seen[b] |= r[a]
        elif op == Do.CALL:
            result = call(code[at + 5], s, r[b], r[c]) if r[a] else 0
        elif op == Do.SELECT:
            result = r[b] if r[a] else r[c]
        elif op == Do.AND:
            result = r[a] & r[b]
        elif op == Do.OR:
            result = r[a] | r[b]
        elif op == Do.XOR:
            result = r[a] ^ r[b]
        elif op == Do.EQ:
            result = r[a] == r[b]
        elif op == Do.LE:
            result = r[a] <= r[b]
        elif op == Do.ADD:
            result = r[a] + r[b]
        elif op == Do.SUB:
            result = r[a] - r[b]
        elif op == Do.MUL:
            result = r[a] * r[b]
        elif op == Do.MOD:
            result = r[a] % r[b] if r[b] != 0 and r[b] != -1 else 0
        elif op == Do.DIV:
            result = r[a] // r[b] - (r[a] % r[b] < 0)
        r[code[at + 1]] = result
    return tape.code.size // INSTRUCTION


def _run(s: Stepper, tape: Tape) -> bool:
    if tape.calls:
        s.inner.make_room(2 * tape.calls)
        if s.are_pinned:
            s.outer.make_room(tape.calls)
    if tape.native:
        result = call(tape.native, s)
        s.work += 6 + max(result, ~result) // 2
    else:
        result = _interpret(s, tape)
        s.work += 8 + 3 * max(result, ~result)
        if tape.credit >= 0:
            tape.credit -= 1 + max(result, ~result)
            if tape.credit < 0:
                s.hot.push(tape.number)
    return result >= 0


def begin(s: Stepper) -> None:
    s.has_run, s.inner.length, s.inner.position = False, 0, 0


def applies(s: Stepper, ample_set: AmpleSet) -> bool:
    return _has_step(s, ample_set.ready) and not _has_step(s, ample_set.veto)


def _has_step(s: Stepper, option: Option | None) -> bool:
    if not option:
        return False
    begin(s)
    return _next_run(s, option)


def _is_let_through(s: Stepper, option: Option) -> bool:
    if s.ample_set < 0:
        each = option.gate
        while each and not applies(s, each):
            each = each.following
        s.ample_set = each.number if each else 0
        begin(s)
    return not s.ample_set or s.ample_set == option.ample_set


def next_step(s: Stepper, option: Option) -> bool:
    """After `begin`, leaves the stepper at each class of the option's steps in turn."""
    return (not option.gate or _is_let_through(s, option)) and _next_run(s, option)


def _next_run(s: Stepper, option: Option) -> bool:
    while not s.has_run or s.inner.advance():
        if s.has_run:
            check_effort(s)
        undo(s)
        s.has_run = True
        stage = option.first
        while stage and _run(s, stage.tape):
            s.has_written = True
            stage = stage.following
        if not stage:
            return True
    return False


@kernel
def first_step(s: Stepper, option: Option | None) -> int:
    """Leaves the stepper at a step, and returns one more than its command; 0 if there is none."""
    while option:
        begin(s)
        if next_step(s, option):
            return option.command + 1
        option = option.following
    return 0
