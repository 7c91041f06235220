import operator
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oxidd.bcdd import BCDDManager

from statecert.engines.bdd.bits import Arithmetic, Word

MANAGER = BCDDManager(1 << 16, 1 << 12, 1)
MANAGER.add_vars(6)
ARITHMETIC = Arithmetic(MANAGER)
OPERATIONS = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "mod": lambda a, b: a - b * int(Fraction(a, b)) if b else 0,
    "less": operator.lt,
    "equal": operator.eq,
}


def word(first_bit, offset):
    return ARITHMETIC.add(
        ARITHMETIC.unsigned([MANAGER.var(first_bit + n) for n in range(3)]), ARITHMETIC.constant(offset)
    )


def value(result, assignment):
    if not isinstance(result, Word):
        return result.eval(assignment)
    *bits, sign = (bit.eval(assignment) for bit in result.bits)
    number = sum(bit << position for position, bit in enumerate(bits)) - (sign << len(bits))
    assert result.low <= number <= result.high
    return number


@pytest.mark.parametrize("name", OPERATIONS)
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.integers(-70, 70), st.integers(-20, 20))
def test_agrees_with_python(name, left, right):
    result = getattr(ARITHMETIC, name)(word(0, left), word(3, right))
    for code in range(64):
        assignment = [(bit, bool(code >> bit & 1)) for bit in range(6)]
        assert value(result, assignment) == OPERATIONS[name](left + code % 8, right + code // 8)
