"""A proof holds in continuous time, whatever the tick of the model is."""

from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest

import statecert
from statecert.base.source import Source
from statecert.frontend.project import load_project
from statecert.verify.options import VerifyOptions
from statecert.verify.running import verify_system

PRESSES = """state m {{ entry; then Idle; state Idle; state Overrun;
    state Window {{ entry; then One; state One; accept Press then Two; state Two; }}
    transition first Idle accept Press then Window;
    transition first Window.Two accept Press then Overrun;
    transition first Window accept after {window} [ms] then Idle;
    //@fsm:assume G (Press -> X G[{apart} ms] !Press)
    //@fsm:ltl G !Overrun
}}"""
SWING = """state m {{ in attribute d : DurationValue {{ assert constraint {{ d >= 10 [ms] and d <= 20 [ms] }} }}
    entry; then A; state A; accept after d then B; state B; accept Go then A;
    {}
}}"""


def verdict(text):
    (found,) = statecert.load_text(text).verify().properties
    return found.verdict.value


@pytest.mark.parametrize(
    ("window", "apart", "expected"),
    [
        (30, "<=10", "violated"),  # at 0, 15 and 30 ms
        (10, "<=10", "proved"),
        (20, "<=10", "unknown"),  # true, but only by an instant
        (20, "<10", "violated"),
        (30, "<20", "proved"),
    ],
)
def test_an_open_bound_that_recurs(window, apart, expected):
    assert verdict(PRESSES.format(window=window, apart=apart)) == expected


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("F[<=10 ms] B || G[<20 ms] A", "violated"),
        ("F[<20 ms] B -> F[<=10 ms] B", "violated"),
        ("G (B && Y A -> O[<10 ms] A || !O[<=10 ms] A)", "proved"),
        ("G (H[<=10 ms] B && O[<20 ms] A -> false)", "violated"),
        ("F[<=20 ms] B || F[<=10 ms] B", "proved"),
    ],
)
def test_several_open_bounds(formula, expected):
    assert verdict(SWING.format(f"//@fsm:ltl {formula}")) == expected


def test_a_stay_that_ends_between_ticks_breaks_no_strict_bound():
    text = """state m { entry; then A; state A; accept Go then B; accept Other then A;
        state B { assert constraint { DurationOf(that) < 10 [ms] } } accept Back then A;
        //@fsm:assume G (B -> F[<10 ms] Back)
    }"""
    assert verdict(text) == "unknown"


def test_one_deadline_leaves_the_tick_alone():
    text = SWING.format("//@fsm:ltl G (A -> F[<=20 ms] B || F[<=10 ms] Go)")
    assert load_project([Source("model.sysml", text)]).systems[0].tick == Fraction(1, 100)


def random_formula(random, depth):
    if depth == 0:
        return random.choice(["A", "B", "!A"])
    one, other = random_formula(random, depth - 1), random_formula(random, random.randrange(depth))
    window = random.choice(["<=10 ms", "<=20 ms", "<10 ms", "<20 ms"])
    forms = [f"{sign}[{window}] {one}" for sign in "FGOH"] + [f"{one} {sign} {other}" for sign in ("&&", "||", "->")]
    return f"({random.choice([*forms, f'!{one}', f'F[10 ms, 20 ms] {one}', f'G {one}'])})"


@pytest.mark.parametrize("seed", range(3))
def test_no_finer_tick_refutes_a_proof(seed):
    random = Random(seed)
    pairs = [(random_formula(random, 2), random_formula(random, 2)) for _ in range(12)]
    proved = 0
    for one, other in pairs:
        system = load_project([Source("model.sysml", SWING.format(f"//@fsm:ltl G ({one} -> {other})"))]).systems[0]
        options = VerifyOptions(explains=False)
        if verify_system(system, options).properties[0].verdict.value == "proved":
            finer = verify_system(replace(system, more_durations=(system.resolution / 5,)), options)
            assert finer.properties[0].verdict.value == "proved", (one, other)
            proved += 1
    assert proved
