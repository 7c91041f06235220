"""Expressions as a tape.

A tape computes everything, without branches. Only a decision waits until it is needed, as each doubles the runs.
Where it is not needed it gives anything, and whatever is computed from that is then not used.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from statecert.engines.explicit.assembler import Assembler, Context
from statecert.engines.explicit.encoding import Encoding
from statecert.engines.explicit.kernels import stepper
from statecert.engines.explicit.kernels.stepper import PLUS, UNIT
from statecert.engines.explicit.kernels.tapes import Do
from statecert.model.build import add, and_, ite, le, lt, mul, not_, or_, sub
from statecert.model.expr import COMPARISONS, ZERO, Expr, Op, const, node, variables_of

_ARITHMETIC = {Op.ADD: Do.ADD, Op.SUB: Do.SUB, Op.MUL: Do.MUL, Op.MOD: Do.MOD, Op.EQ: Do.EQ, Op.LE: Do.LE}
_MOST_COPIES = 4  # of one expression, each for a context of its own
_DEEPEST_ASSUMPTION = 8

Comparison = tuple[Expr, int, bool]  # a variable is at most the register; or, if false, above it


class Emitter:
    def __init__(self, encoding: Encoding, ticks: Expr = ZERO) -> None:
        """`ticks` are those of the step."""
        self.out, self.read = Assembler(), dict[Expr, None]()  # the open variables
        self._encoding, self._shape, self._ticks = encoding, encoding.shape, ticks
        self._plain: dict[Expr, int] = {}
        self._copies: dict[tuple[Expr, bool], list[tuple[Context, int]]] = defaultdict(list)

    def write(
        self,
        conditions: Sequence[Expr],
        updates: Mapping[Expr, Expr],
        marks: Mapping[int, Expr],
        ranges: Sequence[Expr],
    ) -> None:
        """Of the `ranges`, each about some inputs, only those are imposed whose inputs the rest reads."""
        out, encoding, always = self.out, self._encoding, self.out.always
        for condition in conditions:
            self._assume(condition, True, always)
        facts = {number: self._value(condition, always) for number, condition in marks.items()}
        values = {term: self._stored(term, value) for term, value in updates.items()}
        for limit in ranges:
            if any(term in self.read for term in variables_of(limit)):
                self._assume(limit, True, always)
        escapes = out.false
        for _, _, outside in values.values():
            escapes = out.either(escapes, outside)
        out.forbid(out.call(always.given(escapes, True), stepper.overflow, out.false))
        for number, register in facts.items():
            out.do(Do.MARK, register, number)
        if self._ticks in encoding.symbols and updates:
            out.call(always, stepper.set_now, self._difference(self._ticks, always))
        for term, (bits, clock, _) in values.items():
            out.store(encoding.fields[term], bits)
            if term in encoding.clocks:
                out.call(always, stepper.set_clock, out.constant(encoding.clocks[term]), clock)

    def _stored(self, term: Expr, value: Expr) -> tuple[int, int, int]:
        """What its field gets, what its clock gets, and whether it leaves its range."""
        out, always, (low, high) = self.out, self.out.always, self._encoding.domains[term]
        shape, field = self._shape(value), self._encoding.fields[term]
        if term not in self._encoding.clocks:
            bits = self._value(value, always)
            below = out.do(Do.LE, bits, out.constant(low - 1)) if shape.low < low else out.false
            above = out.do(Do.LE, out.constant(high + 1), bits) if shape.high > high else out.false
            return bits, out.false, out.either(below, above)
        clock = self._difference(value, always)
        if not field.mask:
            return out.false, clock, out.false
        runs = self._value(le(ZERO, value), always)
        below = self._value(lt(value, const(low)), always.given(runs, False))
        # A timer that does not run is held at zero, so one that stays so need not be set.
        idle = out.select(out.load(field), out.false, out.constant(self._encoding.clocks[term] * PLUS))
        return runs, out.select(runs, clock, idle), out.both(out.negated(runs), below)

    def _computed(self, part: Expr, operands: list[int]) -> int:
        out, op, shape = self.out, part.op, self._shape(part)
        if shape.low == shape.high:
            return out.constant(shape.low)
        if op is Op.ITE:
            return out.select(*operands)
        if op is Op.VAR:
            return out.load(self._encoding.fields[part])
        a, b = operands[0], operands[-1]
        if op is Op.AMONG:
            first, last = map(out.constant, part.value)
            return (
                out.do(Do.EQ, a, last) if first == last else out.both(out.do(Do.LE, first, a), out.do(Do.LE, a, last))
            )
        if op is Op.NOT or op is Op.LT:
            return out.negated(a if op is Op.NOT else out.do(Do.LE, b, a))
        if op is Op.AND or op is Op.OR:
            for each in operands[1:]:
                a = out.both(a, each) if op is Op.AND else out.either(a, each)
            return a
        return out.either(out.negated(a), b) if op is Op.IMPLIES else out.do(_ARITHMETIC[op], a, b)

    def _value(self, part: Expr, context: Context) -> int:
        if part not in self._plain:
            shape = self._shape(part)
            if shape.is_open:
                return self._in_context(part, context, is_difference=False)
            if shape.low == shape.high:
                self._plain[part] = self.out.constant(shape.low)
            elif part.op is Op.ITE and (condition := self._shape(part.args[0])).low == condition.high:
                self._plain[part] = self._value(part.args[2 - condition.low], context)
            else:
                self._plain[part] = self._computed(part, [self._value(each, context) for each in part.args])
        return self._plain[part]

    def _difference(self, part: Expr, context: Context) -> int:
        if self._shape(part).is_symbolic:
            return self._in_context(part, context, is_difference=True)
        return self.out.times(self._value(part, context), UNIT)

    def _in_context(self, part: Expr, context: Context, is_difference: bool) -> int:
        """One that is needed in many contexts is decided in a wider one, which costs runs but keeps the tape short."""
        copies = self._copies[part, is_difference]
        for known, register in copies:
            if known.shared_with(context) is known:
                return register
        if len(copies) >= _MOST_COPIES and part.args:
            for known, _ in copies if len(copies) == _MOST_COPIES else [(self.out.always, 0)]:
                context = context.shared_with(known)
        register = self._symbolic(part, context) if is_difference else self._open(part, context)
        copies += [(context, register)] if part.args or context is self.out.always else []
        return register

    def _branches(self, part: Expr, context: Context, is_difference: bool) -> int:
        out, emit = self.out, self._difference if is_difference else self._value
        condition = self._value(part.args[0], context)
        if condition in out.constants:
            return emit(part.args[2 - out.constants[condition]], context)
        when_true = emit(part.args[1], context.given(condition, True))
        return out.select(condition, when_true, emit(part.args[2], context.given(condition, False)))

    def _number(self, term: Expr) -> int:
        self.read[term] = None
        return self.out.constant(self._encoding.opens[term])

    def _symbolic(self, part: Expr, context: Context) -> int:
        out, encoding = self.out, self._encoding
        if part in encoding.clocks:
            field, clock = encoding.fields[part], out.constant(encoding.clocks[part] * PLUS)
            return out.select(out.load(field), clock, out.constant(-UNIT)) if field.mask else clock
        if part.op is Op.VAR:
            since = self._difference(self._ticks, context) if part in encoding.upcoming else out.false
            return out.call(context, stepper.symbol_of, self._number(part), since)
        if part.op is Op.ITE:
            return self._branches(part, context, is_difference=True)
        a, b = (self._difference(each, context) for each in part.args)
        first_is_plain, second_is_plain = (not self._shape(each).is_symbolic for each in part.args)
        if second_is_plain or (first_is_plain and part.op is Op.ADD):
            return out.do(_ARITHMETIC[part.op], a, b)
        b = out.call(context, stepper.subtract, out.false, b) if part.op is Op.ADD else b
        return out.call(context, stepper.subtract, a, b)

    def _plain_first(self, operands: Sequence[Expr]) -> list[Expr]:
        return sorted(operands, key=lambda each: self._shape(each).is_open)

    def _open(self, part: Expr, context: Context) -> int:
        out, op = self.out, part.op
        if op is Op.ITE:
            return self._branches(part, context, is_difference=False)
        if self._shape(part).is_symbolic:
            return out.call(context, stepper.solve, self._difference(part, context))
        if op is Op.VAR:
            return out.call(context, stepper.value_of, self._number(part))
        if op is Op.AND or op is Op.OR:
            result = out.true if op is Op.AND else out.false
            for each in self._plain_first(part.args):
                value = self._value(each, context)
                result = out.both(result, value) if op is Op.AND else out.either(result, value)
                context = context.given(value, op is Op.AND)
            return result
        if (simpler := self._simpler(part)) is not None:
            return self._value(simpler, context)
        if op is Op.LE and (excess := self._excess(part)):
            return out.call(context, stepper.is_not_positive, self._difference(excess, context))
        if op is Op.LE and (comparison := self._comparison(part, context)):
            result = out.call(context, stepper.is_at_most, self._number(comparison[0]), comparison[1])
            return result if comparison[2] else out.negated(result)
        return self._computed(part, [self._value(each, context) for each in part.args])

    def _simpler(self, part: Expr) -> Expr | None:
        """The same without `->`, and with only `<=` between numbers that need not be fixed."""
        op, args = part.op, part.args
        if op is Op.IMPLIES:
            return or_(not_(args[0]), args[1])
        shapes = [self._shape(each) for each in args] if op in COMPARISONS or op is Op.AMONG else []
        if not any(each.is_symbolic or each.is_wide for each in shapes):
            return None
        if op is Op.AMONG:
            first, last = (const(each, args[0].sort) for each in part.value)
            return and_(le(args[0], last), le(first, args[0]))
        if op is not Op.LE:
            return not_(le(args[1], args[0])) if op is Op.LT else and_(le(*args), le(*args[::-1]))
        for side, shape in enumerate(shapes):
            if args[side].op is Op.ITE and shape.is_wide:
                condition, *branches = args[side].args
                return ite(condition, *(le(args[0], each) if side else le(each, args[1]) for each in branches))
        return None

    def _excess(self, comparison: Expr) -> Expr | None:
        """Of the left side over the right, if that is a difference."""
        return (
            node(Op.SUB, *comparison.args) if any(self._shape(each).is_symbolic for each in comparison.args) else None
        )

    def _affine(self, part: Expr) -> tuple[Expr, int, Expr] | None:
        """As `factor * variable + rest`, for the widest open variable. The rest may read it too."""
        if not self._shape(part).is_wide or part.op is Op.ITE:
            return None
        if part.op is Op.VAR:
            return part, 1, ZERO
        spans = [shape.high - shape.low if shape.is_wide else -1 for shape in map(self._shape, part.args)]
        found = [self._affine(each) for each in part.args]
        # The timers have mostly narrowed the ticks to a few already.
        ranks = [
            -1 if not each else 0 if each[0] is self._ticks else span for each, span in zip(found, spans, strict=True)
        ]
        side = int(ranks[1] > ranks[0])
        if (chosen := found[side]) is None:
            return None
        (term, factor, rest), other = chosen, part.args[1 - side]
        if part.op is Op.MUL:
            return term, factor * self._shape(other).low, mul(rest, other)
        if part.op is Op.ADD:
            return term, factor, add(rest, other)
        return (term, -factor, sub(other, rest)) if side else (term, factor, sub(rest, other))

    def _comparison(self, part: Expr, context: Context) -> Comparison | None:
        out, found = self.out, self._affine(node(Op.SUB, *part.args))
        if found is None:
            return None
        term, factor, rest = found
        value = self._value(rest, context)
        bound = out.times(value, -1) if factor > 0 else out.plus(value, -1)
        return term, out.do(Do.DIV, bound, out.constant(abs(factor))) if abs(factor) > 1 else bound, factor > 0

    def _assume(self, part: Expr, truth: bool, context: Context, depth: int = 0) -> None:
        """Leaves only the runs in which it has that truth. What must hold is imposed, which saves a decision."""
        out, op = self.out, part.op
        if op is Op.NOT:
            self._assume(part.args[0], not truth, context, depth)
        elif op is (Op.AND if truth else Op.OR) and depth < _DEEPEST_ASSUMPTION:
            for each in self._plain_first(part.args):
                self._assume(each, truth, context, depth + 1)
        elif (
            depth >= _DEEPEST_ASSUMPTION
            or not self._shape(part).is_open
            or not self._imposes(part, truth, context, depth)
        ):
            value = self._value(part, context)
            out.forbid(out.both(out.holds(context), out.negated(value) if truth else value))

    def _imposes(self, part: Expr, truth: bool, context: Context, depth: int) -> bool:
        out, op = self.out, part.op
        if op is Op.AND or op is Op.OR:
            *firsts, last = self._plain_first(part.args)
            for each in firsts:
                context = context.given(self._value(each, context), not truth)
            self._assume(last, truth, context, depth + 1)
        elif op is Op.ITE:
            condition = self._value(part.args[0], context)
            self._assume(part.args[1], truth, context.given(condition, True), depth + 1)
            self._assume(part.args[2], truth, context.given(condition, False), depth + 1)
        elif (simpler := self._simpler(part)) is not None:
            self._assume(simpler, truth, context, depth + 1)
        elif op is Op.LE and (excess := self._excess(part)):
            excess = excess if truth else add(node(Op.SUB, *part.args[::-1]), const(1))
            out.forbid(out.call(context, stepper.assume_not_positive, self._difference(excess, context)))
        else:
            comparison = (
                (part, out.false, False) if op is Op.VAR else self._comparison(part, context) if op is Op.LE else None
            )
            if comparison is None:
                return False
            callee = stepper.assume_at_most if comparison[2] == truth else stepper.assume_above
            out.forbid(out.call(context, callee, self._number(comparison[0]), comparison[1]))
        return True
