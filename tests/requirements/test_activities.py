"""Requirements that are linked to a state with an activity, or to one of its actions."""

import json

import pytest

import statecert

MODEL = """package P {
    requirement <R1> r1; requirement <R2> r2; requirement <R3> r3;
    part p {
        attribute a : ScalarValues::Integer := 0; attribute b : ScalarValues::Integer := 0;
        exhibit state m {
            entry; then Idle; state Idle; accept Go then Work;
            //@fsm:req R1
            state Work { entry assign b := 5; do action { assign a := 1; then assign b := 2; } } accept Stop then Big;
            //@fsm:req R2
            state Big {
                do action { assign a := 3; assign b := 4; } entry; then X; state X; accept Go then Y; state Y;
            }
            accept Stop then Idle;
        }
        perform action {
            //@fsm:req R3
            action settle { accept after 2 [SI::s]; then assign a := 7; }
            then assign a := 8;
        }
    }
}"""


def fingerprints(text):
    rows = json.loads(statecert.load_text(text).verify().to_json())["requirements"]
    return {each["id"]: list(each["fingerprints"].values()) for each in rows}


def test_a_do_action_has_the_digest_that_the_first_release_stored():
    found = fingerprints(MODEL)
    assert (found["R1"], found["R2"]) == (["56d02d0b0efd666b"], ["52f894b36267486c"])


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [("b := 2", "b := 9", ["R1"]), ("a := 3", "a := 9", ["R2"]), ("after 2", "after 3", ["R3"]), (":= 8", ":= 9", [])],
)
def test_a_change_of_a_step_reaches_its_requirement(old, new, changed):
    before, after = fingerprints(MODEL), fingerprints(MODEL.replace(old, new))
    assert [each for each in before if before[each] != after[each]] == changed
