"""The short run, and a check that it would notice a misreading."""

import pytest

from metamorphic.campaign import Trial, check_model, compare
from metamorphic.respelling import WAYS

PLAIN = """package Random1 { part system1 {
    //@fsm:ltl G !S2
    attribute x1 : Integer := 0;
    exhibit state machine1 { entry; then S1; state S1; state S2; transition t1 first S1 accept E1 if x1 > 0 then S2; }
} }"""


@pytest.mark.parametrize("way", WAYS)
def test_one_way(way):
    trials = [check_model(way, number, [way]) for number in range(1, 5)]
    assert [each.differences for each in trials] == [[]] * 4
    assert any(each.tally[way] for each in trials)


@pytest.mark.parametrize("number", range(24))
def test_several_ways(number):
    assert check_model("short", number).differences == []


def _compared(old, new):
    compare(trial := Trial(PLAIN, {"other.sysml": PLAIN.replace(old, new)}))
    return trial


@pytest.mark.parametrize(("old", "new"), [(":= 0", ":= 1"), ("x1 > 0", "x1 >= 0"), ("then S1", "then S2")])
def test_a_change_of_meaning_is_noticed(old, new):
    assert any("is ('violated', False), not ('proved'" in each for each in _compared(old, new).differences)


def test_only_a_system_that_reads_differently_is_verified():
    assert _compared("x1", "y1").tally["read as the same system"]
    trial = _compared("then S2", "then S1")
    assert (trial.tally["verified in both spellings"], trial.differences) == (1, [])
