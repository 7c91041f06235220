"""Values as people read them."""

from collections.abc import Callable
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import assert_never

from statecert.model.chart import Varying
from statecert.model.expr import BOOL, Expr, Number, Op, Sort, Value, fold, is_felt
from statecert.model.operators import WINDOWED, Kind, Measure, Window

_TIME_UNITS = (("h", 3600), ("min", 60), ("s", 1), ("ms", Fraction(1, 10**3)), ("us", Fraction(1, 10**6)))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def number_text(number: Number) -> str:
    """Exact: a decimal where there is one, else a fraction."""
    digits = number.denominator.bit_length()
    if 10**digits % number.denominator:
        return str(number)
    with localcontext(prec=number.numerator.bit_length() + 2 * digits):
        return format(Decimal(number.numerator) / number.denominator, "f")


def value_text(value: Value, sort: Sort) -> str:
    if sort is BOOL:
        return "true" if value else "false"
    return sort.literals[int(value)] if sort.literals else number_text(value)


def duration_text(seconds: Fraction) -> str:
    """In the largest unit that gives a whole number."""
    unit, size = next(((unit, size) for unit, size in _TIME_UNITS if seconds and seconds % size == 0), ("s", 1))
    return f"{number_text(seconds / size)} {unit}"


def delay_text(delay: Fraction | Varying) -> str:
    return delay.text if isinstance(delay, Varying) else duration_text(delay)


def range_text(low: Number | None, high: Number | None) -> str:
    return (
        f"{'(-inf' if low is None else f'[{number_text(low)}'}, {'inf)' if high is None else f'{number_text(high)}]'}"
    )


_LONGEST_FORMULA = 400


def formula_text(formula: Expr, name_of: Callable[[Expr], str]) -> str:
    """In the syntax of properties, cut short if it is long. `name_of` names variables and atoms."""

    def combine(part: Expr, operands: list[str]) -> str:
        if not part.args:
            return value_text(part.value, part.sort) if part.op is Op.CONST else name_of(part)
        if is_felt(part):
            return str(part.value)
        return _operation(part, operands)[: _LONGEST_FORMULA + 1]

    text = fold(formula, combine, {})
    return text if len(text) <= _LONGEST_FORMULA else f"{text[:_LONGEST_FORMULA]}..."


def sign_of(part: Expr) -> str:
    """Of an operation, with its bound if it has one."""
    if part.op not in WINDOWED:
        return part.op.sign
    window: Window = part.value
    ends = ", ".join(amount_text(end, window.measure) for end in window.ends)
    relation = ">=" if window.high is None else "" if window.low else "<" if window.is_strict else "<="
    return part.op.sign.format(relation + ends)


def amount_text(amount: Number, measure: Measure) -> str:
    return duration_text(Fraction(amount)) if measure is Measure.TIME else f"{amount} {measure.value}"


def _operation(part: Expr, operands: list[str]) -> str:
    op, args, sign = part.op, part.args, sign_of(part)
    texts = [f"({text})" if _needs_brackets(arg, part) else text for arg, text in zip(args, operands, strict=True)]
    match op.kind:
        case Kind.CONNECTIVE if op is Op.NOT:
            is_equation = args[0].op is Op.EQ and not args[0].is_temporal and operands[0].count(" == ") == 1
            return operands[0].replace(" == ", " != ") if is_equation else sign + texts[0]
        case Kind.COMPARISON if op is not Op.EQ and args[0].op is Op.CONST:
            return f"{texts[1]} {sign.replace('<', '>')} {texts[0]}"
        case Kind.COMPARISON if part.is_temporal:
            return " <-> ".join(texts)
        case Kind.TEMPORAL if len(args) == 1:
            return f"{sign} {texts[0]}"
        case Kind.CONNECTIVE | Kind.COMPARISON | Kind.ARITHMETIC | Kind.TEMPORAL | Kind.LEAF:
            return f" {sign} ".join(texts)
        case Kind.MEMORY:
            return f"{sign}({operands[0]})"
        case Kind.CONDITIONAL:
            return f"if {texts[0]} ? {texts[1]} else {texts[2]}"
        case Kind.MEMBERSHIP:
            literals = args[0].sort.literals[part.value[0] : part.value[1] + 1]
            text = " || ".join(f"{texts[0]} == {each}" for each in literals)
            return text if len(literals) == 1 else f"({text})"
        case Kind.QUANTIFIER:
            return sign + (f"[{operands[0]}]" if args[0].op is Op.UNTIL else operands[0])
        case _:
            assert_never(op.kind)


def _needs_brackets(operand: Expr, whole: Expr) -> bool:
    if is_felt(operand):
        return False
    is_test = operand.sort is BOOL and bool(operand.args) and operand.args[0].sort is not BOOL
    binds_tighter = (is_test and len(whole.args) > 1) or (whole.sort is BOOL and operand.sort is not BOOL)
    return len(operand.args) > 1 and (operand.op is Op.ITE or not binds_tighter)
