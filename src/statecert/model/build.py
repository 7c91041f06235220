"""Constructors that simplify. Here division and remainder are total: by zero, both give zero."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import assert_never

from statecert.base.diagnostics import Code, error
from statecert.model.expr import BOOL, FALSE, TRUE, ZERO, Expr, Op, Value, const, fold, node, walk
from statecert.model.operators import Kind

# Flattening wide operands would copy a long chain of conditions once for each of its links.
_WIDEST_FLATTENED = 8
_MOST_BITS = 10_000


def not_(operand: Expr) -> Expr:
    if operand.op is Op.CONST:
        return FALSE if operand is TRUE else TRUE
    return operand.args[0] if operand.op is Op.NOT else node(Op.NOT, operand)


def _junction(op: Op, operands: Iterable[Expr], neutral: Expr, decisive: Expr) -> Expr:
    kept: dict[Expr, None] = {}
    for operand in operands:
        if operand is decisive:
            return decisive
        if operand.op is op and len(operand.args) <= _WIDEST_FLATTENED:
            kept.update(dict.fromkeys(operand.args))
        elif operand is not neutral:
            kept[operand] = None
    if len(kept) < 2:
        return next(iter(kept), neutral)
    for operand in kept:
        if operand.op is Op.NOT and operand.args[0] in kept:
            return decisive
    return node(op, *kept)


def all_of(operands: Iterable[Expr]) -> Expr:
    return _junction(Op.AND, operands, TRUE, FALSE)


def any_of(operands: Iterable[Expr]) -> Expr:
    return _junction(Op.OR, operands, FALSE, TRUE)


def and_(*operands: Expr) -> Expr:
    return all_of(operands)


def or_(*operands: Expr) -> Expr:
    return any_of(operands)


def implies(condition: Expr, consequence: Expr) -> Expr:
    return or_(not_(condition), consequence)


def ite(condition: Expr, when_true: Expr, when_false: Expr) -> Expr:
    if condition is TRUE or when_true is when_false:
        return when_true
    if condition is FALSE:
        return when_false
    if when_true.sort is BOOL:
        if when_true.op is Op.CONST:
            return or_(condition, when_false) if when_true is TRUE else and_(not_(condition), when_false)
        if when_false.op is Op.CONST:
            return implies(condition, when_true) if when_false is TRUE else and_(condition, when_true)
    return node(Op.ITE, condition, when_true, when_false)


def among(operand: Expr, first: int, last: int) -> Expr:
    if operand.op is Op.CONST:
        return const(first <= operand.value <= last)
    if first == 0 and last == len(operand.sort.literals) - 1:
        return TRUE
    return node(Op.AMONG, operand, value=(first, last)) if first <= last else FALSE


def eq(left: Expr, right: Expr) -> Expr:
    if left is right:
        return TRUE
    if left.op is Op.CONST:
        if right.op is Op.CONST:
            return const(left.value == right.value)
        left, right = right, left
    if right.op is Op.CONST and left.sort is BOOL:
        return left if right is TRUE else not_(left)
    if right.op is Op.CONST and left.sort.literals:
        return among(left, right.value, right.value)
    return node(Op.EQ, left, right)


def lt(left: Expr, right: Expr) -> Expr:
    return const(left.value < right.value) if left.op is Op.CONST and right.op is Op.CONST else node(Op.LT, left, right)


def le(left: Expr, right: Expr) -> Expr:
    if left.op is Op.CONST and right.op is Op.CONST:
        return const(left.value <= right.value)
    return node(Op.LE, left, right)


def _is(operand: Expr, number: int) -> bool:
    return operand.op is Op.CONST and operand.value == number


def add(left: Expr, right: Expr) -> Expr:
    if left.op is Op.CONST and right.op is Op.CONST:
        return const(left.value + right.value)
    return left if _is(right, 0) else right if _is(left, 0) else node(Op.ADD, left, right)


def sub(left: Expr, right: Expr) -> Expr:
    if left.op is Op.CONST and right.op is Op.CONST:
        return const(left.value - right.value)
    return left if _is(right, 0) else node(Op.SUB, left, right)


def mul(left: Expr, right: Expr) -> Expr:
    if left.op is Op.CONST and right.op is Op.CONST:
        product = left.value * right.value
        if max(product.numerator.bit_length(), product.denominator.bit_length()) > _MOST_BITS:
            raise error(Code.E_LIMIT, f"a number in the model grows beyond {_MOST_BITS} bits")
        return const(product)
    if _is(left, 0) or _is(right, 0):
        return ZERO
    return left if _is(right, 1) else right if _is(left, 1) else node(Op.MUL, left, right)


def div(left: Expr, right: Expr) -> Expr:
    if right.op is Op.CONST:
        return mul(left, const(1 / Fraction(right.value))) if right.value else ZERO
    return node(Op.DIV, left, right)


def mod(left: Expr, right: Expr) -> Expr:
    if _is(right, 0):
        return ZERO
    if left.op is Op.CONST and right.op is Op.CONST:
        size = abs(left.value) % abs(right.value)
        return const(-size if left.value < 0 else size)
    return node(Op.MOD, left, right)


_CONSTRUCTORS: dict[Op, Callable[..., Expr]] = {
    Op.NOT: not_,
    Op.AND: and_,
    Op.OR: or_,
    Op.IMPLIES: implies,
    Op.ITE: ite,
}
_CONSTRUCTORS |= {Op.EQ: eq, Op.LT: lt, Op.LE: le, Op.ADD: add, Op.SUB: sub, Op.MUL: mul, Op.DIV: div, Op.MOD: mod}


def rebuild(original: Expr, args: list[Expr]) -> Expr:
    """The operation of `original` on other operands, simplified."""
    if not args:
        return original
    match kind := original.op.kind:
        case Kind.CONNECTIVE | Kind.CONDITIONAL | Kind.COMPARISON | Kind.ARITHMETIC:
            return _CONSTRUCTORS[original.op](*args)
        case Kind.MEMBERSHIP:
            return among(args[0], *original.value)
        case Kind.LEAF | Kind.MEMORY | Kind.TEMPORAL | Kind.QUANTIFIER:
            return node(original.op, *args, value=original.value)
        case _:
            assert_never(kind)


class Substitution:
    """Replaces nodes all at once, and simplifies. Work is shared between calls."""

    def __init__(self, replacements: Mapping[Expr, Expr]) -> None:
        self._done = dict(replacements)

    def __call__(self, expression: Expr) -> Expr:
        return fold(expression, rebuild, self._done)


def substitute(expression: Expr, replacements: Mapping[Expr, Expr]) -> Expr:
    """For one small expression and many replacements: they are looked up, not copied."""
    used = {part: replacements[part] for part in walk([expression]) if part in replacements}
    return fold(expression, rebuild, used)


def evaluator(values: Mapping[Expr, Value]) -> Substitution:
    return Substitution({term: const(value, term.sort) for term, value in values.items()})


def divides_by_zero(expression: Expr) -> Expr:
    """The condition under which evaluating the expression from left to right meets a zero divisor."""

    def combine(part: Expr, faults: list[Expr]) -> Expr:
        if part.op in (Op.DIV, Op.MOD):
            return or_(*faults, eq(part.args[1], ZERO))
        if part.op is Op.ITE:
            return or_(faults[0], ite(part.args[0], faults[1], faults[2]))
        if part.op in (Op.AND, Op.OR, Op.IMPLIES) and not part.is_temporal:
            fault = FALSE
            for operand, own in zip(reversed(part.args), reversed(faults), strict=True):
                fault = or_(own, and_(not_(operand) if part.op is Op.OR else operand, fault))
            return fault
        return any_of(faults)

    if not any(part.op is Op.DIV or part.op is Op.MOD for part in walk([expression])):
        return FALSE
    return fold(expression, combine, {})
