"""The BDD variables of a finite transition system, and its expressions as BDDs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import reduce
from itertools import starmap
from operator import and_, or_

from oxidd.util import BooleanOperator

from statecert.analysis.groups import Groups
from statecert.engines.bdd.bits import Arithmetic, Bdd, Word
from statecert.engines.bdd.clock import Clock
from statecert.engines.bdd.order import variable_order
from statecert.lower.monitor import Monitor
from statecert.lower.transition_system import TransitionSystem, Variable
from statecert.model.expr import BOOL, Expr, Op, Value, fold

Bits = frozenset[int]
NOW, NEXT, SPARE = 0, 1, 2  # each bit of a state variable has three neighbouring BDD variables

_NARROW = 6  # bits
_MONITOR_BITS = 48  # kept free at the top, since oxidd adds variables only at the bottom
_MONITOR_CLOCKS = 2  # and beside the ticks of a wait


def _domain(variable: Variable) -> tuple[int, int]:
    sort = variable.term.sort
    if sort.is_numeric:
        return int(variable.low or 0), int(variable.high or 0)
    return 0, 1 if sort is BOOL else len(sort.literals) - 1


def _width(variable: Variable) -> int:
    low, high = _domain(variable)
    return max(high - low, 0).bit_length()


class Space:
    def __init__(self, system: TransitionSystem, observed: Iterable[Expr], clock: Clock, by_part: bool = False) -> None:
        self._variable, self._inputs = dict(system.variable), (system.inputs, system.input_ranges)
        widths = {each.term: _width(each) for each in (*system.inputs, *system.state, *system.choices)}
        self.manager, self._allocated = clock.manager.table, 0
        self.clock, self.arithmetic = clock, Arithmetic(self.manager, clock.check)
        self.true, self.false = self.manager.true(), self.manager.false()
        self.state, self.by_part = [each.term for each in system.state], by_part
        self._bits: dict[Expr, list[int]] = {term: [] for term in widths}  # the least significant first
        self._free = [self._allocate(3) for _ in range(_MONITOR_BITS)]
        self._clocks: list[list[int]] = [[] for _ in range(_MONITOR_CLOCKS)]
        is_state, ticks = set(self.state), system.commands[0].ticks
        for block in variable_order(system, widths, observed, by_part):
            for significance in reversed(range(max(map(widths.__getitem__, block)))):
                for term in (each for each in block if significance < widths[each]):
                    self._bits[term].insert(0, self._allocate(3 if term in is_state else 1))
                    for counter in self._clocks if term is ticks else ():
                        counter.insert(0, self._allocate(3))
        self.inputs, self.choices = (
            self.bits(each.term for each in group) for group in (system.inputs, system.choices)
        )
        self._encoded: dict[Expr, Bdd | Word] = {}
        self._read: dict[Expr, frozenset[Expr]] = {}
        self._cubes: dict[Bits, Bdd] = {}
        self._shifts: dict[tuple[Bits, int, int], tuple[Bdd, Bdd]] = {}
        self._equalities: dict[tuple[Bits, int], Bdd] = {}
        self._ranges = self._ranges_by_variable(system)
        constant = (self.encode(limit) for limit in system.input_ranges if not self.terms_in(limit))
        self.valid_inputs = self.all_of([self.ranges_of(each.term for each in system.inputs)[0], *constant])
        self.monitor_choices: list[Expr] = []
        self.winners: list[int] = []  # the search that last won a race in this order, shared with every copy

    def _ranges_by_variable(self, system: TransitionSystem) -> dict[Expr, tuple[Bdd, Bits]]:
        tied, limits = Groups(), defaultdict[Expr | None, list[Expr]](list)
        for limit in system.input_ranges:
            tied.unite(self.terms_in(limit))
        for limit in system.input_ranges:
            limits[next((tied.of(term)[0] for term in self.terms_in(limit)), None)].append(limit)
        found: dict[Expr, tuple[Bdd, Bits]] = {}
        for group in (tied.of(each.term) for each in (*system.inputs, *system.choices)):
            if group[0] not in found:
                allowed = self.all_of([*map(self.encode, limits[group[0]]), *map(self.in_bounds, group)])
                found |= dict.fromkeys(group, (allowed, self.bits(group)))
        return found

    def ranges_of(self, terms: Iterable[Expr]) -> tuple[Bdd, Bits]:
        """Those of the inputs and choices among the terms, and of the inputs that a range ties to them."""
        found = sorted(
            {self._ranges[term] for term in terms if term in self._ranges}, key=lambda each: -max(each[1], default=0)
        )
        return self.all_of(allowed for allowed, _ in found), frozenset[int]().union(*(bits for _, bits in found))

    def can_hold(self, system: TransitionSystem) -> bool:
        """Whether another system has the same variables, or fewer choices, and state within the same bounds."""
        known = self._variable

        def is_within(each: Variable) -> bool:
            (low, high), (least, most) = _domain(each), _domain(known[each.term])
            return least <= low and high <= most

        same_state = [each.term for each in system.state] == self.state and all(map(is_within, system.state))
        same_inputs = (system.inputs, system.input_ranges) == self._inputs
        return same_state and same_inputs and all(known.get(each.term) == each for each in system.choices)

    def _allocate(self, count: int) -> int:
        self._allocated += count
        self.clock.manager.reserve(self._allocated)
        return self._allocated - count

    def with_monitors(self, monitors: Sequence[Monitor]) -> "Space":
        """A space that has their variables too. What a monitor chooses for a variable is that variable's next value."""
        space, free, clocks = copy(self), self._free[::-1], list(self._clocks)
        space._variable, space._bits, space.state = dict(self._variable), dict(self._bits), list(self.state)
        space._encoded = dict(self._encoded)
        space.monitor_choices = [choice for each in monitors for choice in each.following.values()]
        for monitor in monitors:
            for variable, choice in zip(monitor.state, monitor.choices(), strict=True):
                width = _width(variable)
                if variable.term in monitor.clocks and clocks and len(clocks[-1]) >= width:
                    bits = clocks.pop()[:width]
                else:
                    bits = [free.pop() if free else self._allocate(3) for _ in range(width)][::-1]
                space._variable |= {variable.term: variable, choice.term: choice}
                space._bits |= {variable.term: bits, choice.term: [bit + NEXT for bit in bits]}
                space.state.append(variable.term)
        return space

    def bits(self, terms: Iterable[Expr]) -> Bits:
        return frozenset(bit for term in terms for bit in self._bits[term])

    def bits_of(self, term: Expr) -> Sequence[int]:
        """The least significant first."""
        return self._bits[term]

    def wide_numbers(self) -> list[Expr]:
        """The state variables that take long to count through."""
        return [term for term in self.state if term.sort.is_numeric and len(self._bits[term]) > _NARROW]

    def is_large(self, term: Expr) -> Bdd:
        return self.any_of(self.offset(term).bits[_NARROW:])

    def terms_in(self, expression: Expr) -> frozenset[Expr]:
        return fold(expression, _terms, self._read)

    def support(self, function: Bdd) -> Bits:
        """The bits that it depends on."""
        seen, pending = {function}, [function]
        while pending:
            fresh = set(pending.pop().cofactors() or ()) - seen
            seen |= fresh
            pending += fresh
        return frozenset(bit for each in seen if (bit := each.node_var()) is not None)

    def cube(self, bits: Bits) -> Bdd:
        if bits not in self._cubes:
            self._cubes[bits] = self.all_of(map(self.manager.var, sorted(bits, reverse=True)))
        return self._cubes[bits]

    def shifted(self, function: Bdd, bits: Bits, source: int, target: int) -> Bdd:
        """With one copy of some state bits renamed to another that it does not read. oxidd's `substitute` is slower."""
        if (bits, source, target) not in self._shifts:
            old = self.cube(frozenset(bit + source for bit in bits))
            self._shifts[bits, source, target] = self._equal(bits, source, target), old
        return function.apply_exists(BooleanOperator.AND, *self._shifts[bits, source, target])

    def unchanged(self, bits: Bits) -> Bdd:
        return self._equal(bits, NOW, NEXT)

    def _equal(self, bits: Bits, one: int, other: int) -> Bdd:
        key, variable = (bits, one + other), self.manager.var
        if key not in self._equalities:
            pairs = ((variable(bit + one), variable(bit + other)) for bit in sorted(bits, reverse=True))
            self._equalities[key] = self.all_of(starmap(Bdd.equiv, pairs))
        return self._equalities[key]

    def all_of(self, functions: Iterable[Bdd]) -> Bdd:
        return reduce(and_, functions, self.true)

    def any_of(self, functions: Iterable[Bdd]) -> Bdd:
        return reduce(or_, functions, self.false)

    def offset(self, term: Expr, copy: int = NOW) -> Word:
        """How far the variable is above its lower bound."""
        return self.arithmetic.unsigned([self.manager.var(bit + copy) for bit in self._bits[term]])

    def in_bounds(self, term: Expr) -> Bdd:
        low, high = _domain(self._variable[term])
        return self.arithmetic.between(self.offset(term), 0, high - low)

    def becomes(self, term: Expr, value: Expr) -> tuple[Bdd, Bdd]:
        """That the variable's next value is this one; and when this one is within the variable's bounds."""
        if term.sort is BOOL:
            return self.manager.var(self._bits[term][0] + NEXT).equiv(self.encode(value)), self.true
        (low, high), word, arithmetic = _domain(self._variable[term]), self._word(value), self.arithmetic
        offset = arithmetic.sub(word, arithmetic.constant(low)) if low else word
        following = [self.manager.var(bit + NEXT) for bit in self._bits[term]]
        fits = arithmetic.between(word, low, high) if term.sort.is_numeric else self.true
        return arithmetic.same_bits(following, arithmetic.low_bits(offset, len(following))), fits

    def encode(self, condition: Expr) -> Bdd:
        found = fold(condition, self._combine, self._encoded)
        assert not isinstance(found, Word)
        return found

    def _word(self, number: Expr) -> Word:
        found = fold(number, self._combine, self._encoded)
        assert isinstance(found, Word)
        return found

    def _combine(self, part: Expr, operands: list[Bdd | Word]) -> Bdd | Word:
        op, arithmetic = part.op, self.arithmetic
        if op is Op.CONST:
            return (self.true if part.value else self.false) if part.sort is BOOL else arithmetic.constant(part.value)
        if op is Op.VAR:
            if part.sort is BOOL:
                return self.manager.var(self._bits[part][0])
            low = _domain(self._variable[part])[0]
            return arithmetic.add(self.offset(part), arithmetic.constant(low)) if low else self.offset(part)
        words = [each for each in operands if isinstance(each, Word)]
        truths = [each for each in operands if not isinstance(each, Word)]
        match op:
            case Op.NOT:
                return ~truths[0]
            case Op.AND:
                return self.all_of(reversed(truths))
            case Op.OR:
                return self.any_of(reversed(truths))
            case Op.IMPLIES:
                return truths[0].imp(truths[1])
            case Op.ITE:
                return arithmetic.ite(truths[0], *words) if words else truths[0].ite(truths[1], truths[2])
            case Op.EQ:
                return arithmetic.equal(*words) if words else truths[0].equiv(truths[1])
            case Op.LE:
                return ~arithmetic.less(words[1], words[0])
            case Op.AMONG:
                return arithmetic.between(words[0], *part.value)
            case Op.LT:
                return arithmetic.less(*words)
        return {Op.ADD: arithmetic.add, Op.SUB: arithmetic.sub, Op.MUL: arithmetic.mul, Op.MOD: arithmetic.mod}[op](
            *words
        )

    def pick(self, function: Bdd) -> list[bool | None]:
        """One assignment that satisfies it. A bit that does not matter is None, and is read as false."""
        picked = function.pick_cube()
        assert picked is not None
        return picked

    def point(self, picked: Sequence[bool | None], bits: Bits, copy: int = NOW) -> Bdd:
        manager = self.manager
        return self.all_of(
            manager.var(bit) if picked[bit + copy] else manager.not_var(bit) for bit in sorted(bits, reverse=True)
        )

    def values(self, picked: Sequence[bool | None], terms: Iterable[Expr]) -> Mapping[Expr, Value]:
        found: dict[Expr, Value] = {}
        for term in terms:
            number = sum(1 << position for position, bit in enumerate(self._bits[term]) if picked[bit])
            found[term] = bool(number) if term.sort is BOOL else _domain(self._variable[term])[0] + number
        return found


def _terms(part: Expr, operands: list[frozenset[Expr]]) -> frozenset[Expr]:
    if part.op is Op.VAR:
        return frozenset([part])
    largest = max(operands, key=len, default=frozenset[Expr]())
    return largest if all(each <= largest for each in operands) else largest.union(*operands)
