"""Reals that are copied, scaled and put through min and max, against Integers of which every value is listed."""

from random import Random

import pytest

import statecert
from statecert.analysis.finite import Finite, finite
from statecert.lower.commands import lower
from support.charts import machine, verdicts, verified
from support.running import system_of

_RELATIONS = ("<", "<=", ">", ">=", "==", "!=")


def selector(seed, sort):
    """The constants are even, so the odd Integers stand for all the Reals between them."""
    random = Random(seed)

    def term(depth=2):
        if depth and random.random() < 0.5:
            return f"{random.choice(('min', 'max'))}({term(depth - 1)}, {term(depth - 1)})"
        return random.choice(("u", "u", "a", "b", "b", "2", "4"))

    def test(depth=2):
        operand = term(depth)
        left, mark = random.choice([(operand, 2), (operand, 4), (f"6 - {operand}", 4), ("scaled", 6), ("scaled", 0)])
        sides = random.sample([left, str(mark)], 2)
        return f"({sides[0]} {random.choice(_RELATIONS)} {sides[1]})"

    scaled = random.choice(("3 * {}", "max(3 * {}, scaled)")).format(term())
    body = f"""in attribute u : {sort} {{ assert constraint {{ u >= 0 and u <= 5 }} }}
        attribute a : {sort} := 0; attribute b : {sort} := 2; attribute scaled : {sort} := 0;
        entry; then A; state A; state B; state C;
        transition first A accept Go if {test()} do assign a := {term()} then B;
        transition first A accept Skip do assign b := {term()} then B;
        transition first B accept Go do assign scaled := {scaled} then C;
        transition first C accept Go if {test()} do assign b := {term()} then A;"""
    claims = [f"ltl G ({state} && {test(0)} -> {test(0)})" for state in "ABC"] + [f"ctl AG EF {test(0)}"]
    return machine(body, *claims)


@pytest.mark.parametrize("seed", range(30))
def test_one_value_stands_for_its_class(seed):
    reals, integers = (verified(selector(seed, each), engine="bdd", explain=False) for each in ("Real", "Integer"))
    assert verdicts(reals) == verdicts(integers)
    assert "unknown" not in verdicts(reals)


def lowered(effect, guard="a > 0.5"):
    body = f"""in attribute u : Real {{ assert constraint {{ u >= 0 and u <= 1 }} }}
        attribute a : Real := 0; entry; then A; state A;
        transition first A accept Go do assign a := {effect} then A;
        transition first A accept Test if {guard} then A;"""
    return lower(system_of(statecert.load_text(machine(body))))


@pytest.mark.parametrize("effect", ["u", "max(a, u)", "30000 * u", "min(u / 3, 0.25)"])
def test_a_bound_makes_two_classes_within_the_range(effect):
    ((_, values),) = finite(lowered(effect, "a > 0.125"), (), may_guess=False).classes.values()
    assert len([each for each in values if 0 <= each <= 1]) == 2


@pytest.mark.parametrize(
    ("effect", "guard"), [("a + u", "a > 0.5"), ("max(a, u)", "a <= u"), ("if a > 0 ? 2 * a else u", "a > 0.5")]
)
def test_other_arithmetic_is_not_finite(effect, guard):
    assert not isinstance(finite(lowered(effect, guard), (), may_guess=True), Finite)
