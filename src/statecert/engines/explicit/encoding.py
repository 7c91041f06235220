"""Where each variable of a finite system is held: in the bits of a packed state, in a zone, or open in a step."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from typing import NamedTuple

from statecert.engines.explicit.kernels.dbm import LARGEST_BOUND
from statecert.engines.explicit.kernels.stepper import PLUS
from statecert.engines.explicit.timers import starting_values, timers_of
from statecert.lower.monitor import Monitor
from statecert.lower.transition_system import TransitionSystem, Variable
from statecert.model.expr import BOOL, Expr, Op, fold

_WORD = 63  # bits that are used, so that a word is never negative
_LARGEST_NUMBER = 1 << 46  # what the constant of a difference can hold


class UnfitError(Exception):
    """The engine cannot take this question. The message says why."""


class Field(NamedTuple):
    word: int
    shift: int
    mask: int
    low: int


class Shape(NamedTuple):
    """What is known of an expression without a state. A Boolean is 0 or 1."""

    low: int
    high: int
    is_open: bool = False  # it reads an input, a choice or a clock
    is_symbolic: bool = False  # it is made from variables of the zone by adding and choosing
    is_wide: bool = False  # likewise from an open number that is split by ranges


def domain(variable: Variable) -> tuple[int, int]:
    sort = variable.term.sort
    if sort.is_numeric:
        return int(variable.low or 0), int(variable.high or 0)
    return 0, 1 if sort is BOOL else len(sort.literals) - 1


class Encoding:
    def __init__(self, system: TransitionSystem, has_zones: bool) -> None:
        self.has_zones = has_zones
        self.fields: dict[Expr, Field] = {}  # that of a timer in a zone says whether it runs
        self.clocks: dict[Expr, int] = {}  # from 1
        self.opens: dict[Expr, int] = {}  # the inputs first
        self.symbols: set[Expr] = set()  # the open variables that join the zone when they are read
        self.upcoming: set[Expr] = set()  # those of them that stand for a clock after the step
        self.domains: dict[Expr, tuple[int, int]] = {}
        self.inputs, self.width = len(system.inputs), 0
        timers, open_ones = timers_of(system) if has_zones else [], (*system.inputs, *system.choices)
        if has_zones:
            sources = {system.commands[0].ticks, *starting_values(system)}
            self.symbols = {each.term for each in open_ones if each.term in sources}
        self._add(system.state, timers, open_ones)

    def extended(self, monitors: Sequence[Monitor]) -> Encoding:
        """All that it has stays in place, so that its tapes serve the other too."""
        other = copy(self)
        other.fields, other.clocks, other.opens = dict(self.fields), dict(self.clocks), dict(self.opens)
        other.domains = dict(self.domains)
        clocks = {term: each.following[term] for each in monitors for term in each.clocks if self.has_zones}
        other.upcoming = set(clocks.values())
        other.symbols = self.symbols | other.upcoming
        state = [variable for each in monitors for variable in each.state]
        other._add(state, list(clocks), [choice for each in monitors for choice in each.choices()])
        return other

    def _add(self, state: Sequence[Variable], clocks: list[Expr], open_ones: Iterable[Variable]) -> None:
        self._shapes: dict[Expr, Shape] = {}
        for each in open_ones:
            self.opens[each.term], self.domains[each.term] = len(self.opens), domain(each)
        used, self.width = 0, self.width + 1
        for each in state:
            low, high = self.domains[each.term] = domain(each)
            if each.term in clocks:
                self.clocks[each.term] = len(self.clocks) + 1
                if low not in (0, -1):
                    raise UnfitError(f"{each.term.name} does not count down to zero")
                low, high = 0, -low
            if high - low >= _LARGEST_NUMBER:
                raise UnfitError(f"{each.term.name} has too many values for the explicit engine")
            bits = max(high - low, 0).bit_length()
            if used + bits > _WORD:
                used, self.width = 0, self.width + 1
            self.fields[each.term] = Field(self.width - 1, used, (1 << bits) - 1, low)
            used += bits
        in_zones = (*self.clocks, *self.symbols)
        if len(in_zones) >= PLUS or any(abs(end) > LARGEST_BOUND for term in in_zones for end in self.domains[term]):
            raise UnfitError("the timers are too many, or too long, for zones")

    def values(self, words: Sequence[int], clocks: Sequence[int]) -> dict[Expr, int]:
        """Of the state variables. `clocks` starts with a zero."""
        found = {term: (words[word] >> shift & mask) + low for term, (word, shift, mask, low) in self.fields.items()}
        for term, number in self.clocks.items():
            found[term] = clocks[number] if found[term] or not self.fields[term].mask else -1
        return found

    def shape(self, expression: Expr) -> Shape:
        return self._shapes.get(expression) or fold(expression, self._shape, self._shapes)

    def _shape(self, part: Expr, operands: list[Shape]) -> Shape:
        if part.op is Op.CONST:
            shape = Shape(int(part.value), int(part.value))
        elif part.op is Op.VAR:
            is_symbolic = part in self.clocks or part in self.symbols
            is_split = part in self.opens and not is_symbolic
            shape = Shape(*self.domains[part], is_symbolic or is_split, is_symbolic, is_split and part.sort is not BOOL)
        else:
            shape = _combined(part, operands)
        if not -_LARGEST_NUMBER < shape.low <= shape.high < _LARGEST_NUMBER:
            raise UnfitError("a number can grow too large for the explicit engine")
        return shape if shape.low < shape.high else Shape(shape.low, shape.high)


def _combined(part: Expr, operands: list[Shape]) -> Shape:
    op, a, b = part.op, operands[0], operands[-1]
    if op is Op.ITE:
        if a.low == a.high:
            return operands[2 - a.low]
        is_open, a = a.is_open or operands[1].is_open or b.is_open, operands[1]
        return Shape(
            min(a.low, b.low), max(a.high, b.high), is_open, a.is_symbolic or b.is_symbolic, a.is_wide or b.is_wide
        )
    if op is Op.AND or op is Op.OR:
        lows, highs, opens, _, _ = zip(*operands, strict=True)
        return Shape(min(lows), min(highs), any(opens)) if op is Op.AND else Shape(max(lows), max(highs), any(opens))
    low, high = _bounds(part, a, b)
    is_sum = op is Op.ADD or op is Op.SUB
    is_wide = (a.is_wide or b.is_wide) and (is_sum or (op is Op.MUL and (a.low == a.high or b.low == b.high)))
    return Shape(low, high, a.is_open or b.is_open, is_sum and (a.is_symbolic or b.is_symbolic), is_wide)


def _bounds(part: Expr, a: Shape, b: Shape) -> tuple[int, int]:
    match part.op:
        case Op.NOT:
            return 1 - a.high, 1 - a.low
        case Op.IMPLIES:
            return max(1 - a.high, b.low), max(1 - a.low, b.high)
        case Op.AMONG:
            first, last = part.value
            return int(first <= a.low and a.high <= last), int(first <= a.high and a.low <= last)
        case Op.EQ:
            return int(a.low == a.high == b.low == b.high), int(a.low <= b.high and b.low <= a.high)
        case Op.LT:
            return int(a.high < b.low), int(a.low < b.high)
        case Op.LE:
            return int(a.high <= b.low), int(a.low <= b.high)
        case Op.ADD:
            return a.low + b.low, a.high + b.high
        case Op.SUB:
            return a.low - b.high, a.high - b.low
        case Op.MUL:
            products = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
            return min(products), max(products)
        case Op.MOD:
            most = max(abs(b.low), abs(b.high), 1) - 1
            return max(min(a.low, 0), -most), min(max(a.high, 0), most)
    raise AssertionError(f"{part.op.name} has no place in a step of a finite system")
