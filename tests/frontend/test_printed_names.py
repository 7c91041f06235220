"""What is printed can be typed: the names in a run, and those that an error suggests."""

import re

import pytest

import statecert

PLANT = """package P { item def Fail; item def 'Power up';
    part def Channel {
        attribute count : Integer := 0;
        in attribute 'is hot' : Boolean;
        exhibit state modes {
            entry; then Alive;
            state Alive { entry; then Idle; state Idle; state 'Self test'; state X;
                transition first Idle accept 'Power up' if 'is hot' then 'Self test';
                transition pass first 'Self test' accept 'Power up' do assign count := 1 then X; }
            state Dead { entry; then Idle; state Idle; }
            transition dies first Alive accept Fail then Dead;
        }
    }
    part def Pair { part primary : Channel; part secondary : Channel; }
    part plant { part left : Pair; part spare : Channel; }
}"""


def errors(*formulas):
    return [each for each in statecert.load_text(PLANT, ltl=formulas).diagnostics if each.code.severity == "error"]


def spelt(name):
    return ".".join(each if re.fullmatch(r"\w\w+|'.*'", each) else f"'{each}'" for each in name.split("."))


def test_every_name_in_a_run_is_accepted():
    formula = "G !(primary.'X' && secondary.Dead && spare.'Self test')"
    (found,) = statecert.load_text(PLANT, ltl=[formula]).verify(explain=False).properties
    names = set()
    for step in (found.trace.start, *found.trace.steps):
        names |= {f"{machine}.{each}" for machine, states in step.states.items() for each in states}
        names |= {f"{name} == {name}" for name in step.changes} | set(step.inputs)
    assert {"left.primary.X", "spare.Self test", "left.secondary.Dead.Idle"} <= names
    assert errors(*(" == ".join(map(spelt, each.split(" == "))) for each in names)) == []


@pytest.mark.parametrize(
    "wrong", ["primary.Ded", "Ded", "primry.Dead", "spare.Idel", "Selftest", "spare.x", "Powerup", "diez"]
)
def test_a_suggested_name_works(wrong):
    (found,) = errors(wrong)
    assert errors(re.fullmatch(r"did you mean (.*)\?", found.help)[1]) == []


@pytest.mark.parametrize("name", ["Dead", "spare.Idle", "'X'"])
def test_each_meaning_of_an_ambiguous_name_works(name):
    (found,) = errors(name)
    assert errors(*(each.removeprefix("it could be the state ") for each in found.notes)) == []
