"""Values as people read them."""

from collections.abc import Callable
from decimal import Decimal, localcontext
from fractions import Fraction

from statecert.model.expr import BOOL, Expr, Number, Op, Sort, Value, fold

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


def range_text(low: Number | None, high: Number | None) -> str:
    return (
        f"{'(-inf' if low is None else f'[{number_text(low)}'}, {'inf)' if high is None else f'{number_text(high)}]'}"
    )


_INFIXES = {Op.AND: "&&", Op.OR: "||", Op.IMPLIES: "->", Op.EQ: "==", Op.LT: "<", Op.LE: "<=", Op.UNTIL: "U"}
_INFIXES |= {Op.ADD: "+", Op.SUB: "-", Op.MUL: "*", Op.DIV: "/", Op.MOD: "%", Op.WEAK_UNTIL: "W", Op.RELEASE: "R"}
_PREFIXES = {Op.NOT: "!", Op.NEXT: "X ", Op.FINALLY: "F ", Op.GLOBALLY: "G "}
_LONGEST_FORMULA = 400


def formula_text(formula: Expr, name_of: Callable[[Expr], str]) -> str:
    """In the syntax of properties, cut short if it is long. `name_of` names variables and atoms."""

    def combine(part: Expr, operands: list[str]) -> str:
        op, args = part.op, part.args
        if not args:
            return value_text(part.value, part.sort) if op is Op.CONST else name_of(part)
        texts = [f"({text})" if _needs_brackets(arg, part) else text for arg, text in zip(args, operands, strict=True)]
        if op in (Op.LT, Op.LE) and args[0].op is Op.CONST:
            return f"{texts[1]} {_INFIXES[op].replace('<', '>')} {texts[0]}"
        if op is Op.NOT and args[0].op is Op.EQ and not args[0].is_temporal and operands[0].count(" == ") == 1:
            return operands[0].replace(" == ", " != ")
        if op in (Op.ALL_RUNS, Op.SOME_RUN):
            return "AE"[op is Op.SOME_RUN] + (f"[{operands[0]}]" if args[0].op is Op.UNTIL else operands[0])
        if op in (Op.WITHIN_TIME, Op.WITHIN_EVENTS):
            return f"F[<={duration_text(part.value) if op is Op.WITHIN_TIME else f'{part.value} events'}] {texts[0]}"
        if op is Op.ITE:
            return f"if {texts[0]} ? {texts[1]} else {texts[2]}"
        sign = "<->" if op is Op.EQ and part.is_temporal else _INFIXES.get(op)
        return (f" {sign} ".join(texts) if sign else _PREFIXES[op] + texts[0])[: _LONGEST_FORMULA + 1]

    text = fold(formula, combine, {})
    return text if len(text) <= _LONGEST_FORMULA else f"{text[:_LONGEST_FORMULA]}..."


def _needs_brackets(operand: Expr, whole: Expr) -> bool:
    is_test = operand.sort is BOOL and bool(operand.args) and operand.args[0].sort is not BOOL
    binds_tighter = (is_test and len(whole.args) > 1) or (whole.sort is BOOL and operand.sort is not BOOL)
    return len(operand.args) > 1 and (operand.op is Op.ITE or not binds_tighter)
