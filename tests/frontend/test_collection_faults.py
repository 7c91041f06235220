"""What goes wrong in one value of a collection is not lost with that value."""

import pytest

import statecert

MODEL = """package P {{ private import SequenceFunctions::*; private import ControlFunctions::*;
    calc def Pair {{ in k : Integer; return r : Integer[2] = (1, 2); }}
    part def Q {{ calc f {{ return r : Integer[2] default (1, 1); }} }}
    part def R :> Q {{ calc :>> f {{ return :>> r = (7, 7); }} }}
    item def E {{ attribute v : Natural[2]; }}
    item def Varying {{ attribute v : Natural[0..3]; }}
    attribute def T {{ attribute k : Integer; attribute v : Natural[*]; }}
    part s {{ in attribute x : Integer; attribute b : Boolean := true; attribute t : T; ref part q : Q; port p;
        exhibit state m {{ entry; then A; state A; accept Go do {} then A; }}
        //@fsm:ltl G (b || !b)
    }} }}"""


def verdicts(action):
    return {each.id: each.verdict.value for each in statecert.load_text(MODEL.format(action)).verify().properties}


@pytest.mark.parametrize(
    "condition",
    [
        "includes((1 % {}, 2), 2)",
        "allTrue((1 % {} == 0, false))",
        "(1 % {}, 2) != (1, 2, 3)",
        "size(Pair(1 % {})) == 2",
        "size(tail((1 % {}, 2))) == 1",
        "size(subsequence((1 % {}, 2), 2)) == 1",
        "size(excluding((1 % {}, 2), 2)) == 1",
    ],
)
def test_a_division_by_zero(condition):
    assert verdicts(f"assign b := {condition.format('x')}") == {"LTL-01": "unknown"}
    assert verdicts(f"assign b := {condition.format(3)}") == {"LTL-01": "proved"}


def test_a_calculation_that_a_special_kind_redefines():
    assert verdicts("assign b := head(q.f()) < 5") == {"LTL-01": "unknown"}


@pytest.mark.parametrize(
    ("action", "verdict"),
    [
        ("send new Varying(v = (-1, 2)) via p", "unknown"),
        ("send new E(v = (-1, 2)) via p", "violated"),
        ("assign t := new T(k = 1, v = (-1, 2))", "unknown"),
    ],
)
def test_the_bounds_of_a_field_that_nothing_reads(action, verdict):
    assert verdict in [found for name, found in verdicts(action).items() if name.endswith(".type")]
