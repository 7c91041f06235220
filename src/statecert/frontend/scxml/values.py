"""ECMAScript's values and operators, as far as the model has them exactly.

A value is a list of cases, of which one holds. So a string is always a known one, and each operator is applied to
operands of known types.
"""

import math
import operator
from collections.abc import Callable, Iterable
from enum import Enum
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from statecert.model.build import add, and_, any_of, eq, ite, le, lt, mod, mul, not_, or_, sub
from statecert.model.expr import BOOL, FALSE, ONE, REAL, TRUE, ZERO, Expr, Op, const

SAFE = 2**53  # below this, a double holds every whole number
MOST_CASES = 256


class Absent(Enum):
    UNDEFINED = "undefined"
    NULL = "null"
    NAN = "NaN"


Scalar = Expr | str | Absent


class Case(NamedTuple):
    when: Expr
    scalar: Scalar


Value = list[Case]


class InexactError(Exception):
    """The argument says what has no exact meaning here, as a noun phrase."""


def always(scalar: Scalar) -> Value:
    return [Case(TRUE, scalar)]


def number(double: float) -> Scalar:
    """A fraction is held as its shortest decimal, which keeps both equality and order."""
    if math.isnan(double):
        return Absent.NAN
    if abs(double) >= SAFE:
        raise InexactError("a number of 2^53 or more")
    return const(int(double)) if double == int(double) else const(Fraction(repr(double)))


def type_of(scalar: Scalar) -> str:
    """As `typeof` has it, but that null and NaN are types of their own."""
    if isinstance(scalar, Expr):
        return "boolean" if scalar.sort is BOOL else "number"
    return scalar.value if isinstance(scalar, Absent) else "string"


def merged(cases: Iterable[Case]) -> Value:
    """With one case for all numbers, one for all Booleans, and one for each other value."""
    found: dict[object, Case] = {}
    for when, scalar in (each for each in cases if each.when is not FALSE):
        key = (type_of(scalar),) if isinstance(scalar, Expr) else scalar
        if earlier := found.get(key):
            if isinstance(scalar, Expr) and isinstance(earlier.scalar, Expr):
                scalar = ite(earlier.when, earlier.scalar, scalar)
            when = or_(earlier.when, when)
        found[key] = Case(when, scalar)
    if len(found) > MOST_CASES:
        raise InexactError(f"an expression with more than {MOST_CASES} possible strings")
    return [Case(TRUE if len(found) == 1 else when, scalar) for when, scalar in found.values()]


def either(condition: Expr, when_true: Value, when_false: Value) -> Value:
    sides = (condition, when_true), (not_(condition), when_false)
    return merged(Case(and_(side, when), scalar) for side, value in sides for when, scalar in value)


def _is_true(scalar: Scalar) -> Expr:
    if isinstance(scalar, Expr):
        return scalar if scalar.sort is BOOL else not_(eq(scalar, ZERO))
    return const(isinstance(scalar, str) and scalar != "")


def truth(value: Value) -> Expr:
    return any_of(and_(when, _is_true(scalar)) for when, scalar in value)


def typeof(value: Value) -> Value:
    names = {"null": "object", "NaN": "number"}
    return merged(Case(when, names.get(type_of(scalar), type_of(scalar))) for when, scalar in value)


def _as_number(scalar: Scalar) -> Expr | None:
    """None for NaN."""
    if isinstance(scalar, str):
        raise InexactError("a string that is used as a number")
    if isinstance(scalar, Absent):
        return ZERO if scalar is Absent.NULL else None
    return ite(scalar, ONE, ZERO) if scalar.sort is BOOL else scalar


def _as_string(scalar: Scalar) -> str:
    if not isinstance(scalar, Expr):
        return scalar.value if isinstance(scalar, Absent) else scalar
    if scalar.op is not Op.CONST or (scalar.sort is REAL and abs(scalar.value) < Fraction(1, 1000)):
        raise InexactError("a string that is made from a variable number or Boolean")
    return repr(float(scalar.value)) if scalar.sort is REAL else str(scalar.value).lower()


def _is_same(left: Scalar, right: Scalar) -> Expr:
    if type_of(left) != type_of(right) or left is Absent.NAN:
        return FALSE
    return eq(left, right) if isinstance(left, Expr) and isinstance(right, Expr) else const(left == right)


def _is_alike(left: Scalar, right: Scalar) -> Expr:
    """`==`"""
    if type_of(left) == type_of(right):
        return _is_same(left, right)
    if isinstance(left, Absent) or isinstance(right, Absent):
        return const({left, right} == {Absent.NULL, Absent.UNDEFINED})
    return _compared(eq, left, right)


def _compared(relation: Callable[[Expr, Expr], Expr], left: Scalar, right: Scalar) -> Expr:
    if isinstance(left, str) and isinstance(right, str):
        one, other = (each.encode("utf-16-be") for each in (left, right))
        return relation(const((one > other) - (one < other)), ZERO)
    first, second = _as_number(left), _as_number(right)
    return relation(first, second) if first and second else FALSE


_TESTS: dict[str, Callable[[Scalar, Scalar], Expr]] = {
    "===": _is_same,
    "!==": lambda left, right: not_(_is_same(left, right)),
    "==": _is_alike,
    "!=": lambda left, right: not_(_is_alike(left, right)),
    "<": lambda left, right: _compared(lt, left, right),
    "<=": lambda left, right: _compared(le, left, right),
    ">": lambda left, right: _compared(lt, right, left),
    ">=": lambda left, right: _compared(le, right, left),
}
_ARITHMETIC: dict[str, tuple[Callable[[float, float], float], Callable[[Expr, Expr], Expr] | None]] = {
    "+": (operator.add, add),
    "-": (operator.sub, sub),
    "*": (operator.mul, mul),
    "%": (lambda left, right: math.fmod(left, right) if right else math.nan, mod),
    "/": (operator.truediv, None),
}
_PICKS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "Math.min()": lambda left, right: ite(le(left, right), left, right),
    "Math.max()": lambda left, right: ite(le(left, right), right, left),
}
FUNCTIONS = frozenset({*_PICKS, "Math.abs()"})


def _calculated(sign: str, left: Expr, right: Expr) -> Value:
    on_doubles, on_integers = _ARITHMETIC[sign]
    if left.op is Op.CONST and right.op is Op.CONST and (right.value or sign != "/"):
        return always(number(on_doubles(float(left.value), float(right.value))))
    if on_integers is None:
        raise InexactError("a division, which ECMAScript rounds,")
    if REAL in (left.sort, right.sort):
        raise InexactError("arithmetic on fractions, which ECMAScript rounds,")
    if sign == "%":
        is_zero = eq(right, ZERO)
        return either(is_zero, always(Absent.NAN), always(mod(left, ite(is_zero, ONE, right))))
    return always(on_integers(left, right))


def _on_scalars(sign: str, left: Scalar, right: Scalar) -> Value:
    if sign in _TESTS:
        return always(_TESTS[sign](left, right))
    if sign == "+" and (isinstance(left, str) or isinstance(right, str)):
        return always(_as_string(left) + _as_string(right))
    first, second = _as_number(left), _as_number(right)
    if first is None or second is None:
        return always(Absent.NAN)
    return always(_PICKS[sign](first, second)) if sign in _PICKS else _calculated(sign, first, second)


def binary(sign: str, left: Value, right: Value) -> Value:
    pairs = ((and_(one.when, other.when), one.scalar, other.scalar) for one in left for other in right)
    cases = [
        Case(and_(when, inner), scalar)
        for when, *operands in pairs
        if when is not FALSE
        for inner, scalar in _on_scalars(sign, *operands)
    ]
    return always(truth(cases)) if sign in _TESTS else merged(cases)


def called(function: str, arguments: list[Value]) -> Value:
    if len(arguments) < 2 if function in _PICKS else len(arguments) != 1:
        raise InexactError(f"{function} with that number of arguments")
    if function in _PICKS:
        return reduce(lambda left, right: binary(function, left, right), arguments)
    return binary("Math.max()", arguments[0], binary("-", always(ZERO), arguments[0]))
