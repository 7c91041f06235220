"""What a counterexample says of the formula, and how a long one is shortened."""

from dataclasses import replace
from random import Random

import pytest

import statecert
from statecert.simulate.folding import Fold, folded
from support.audit.pages import words
from support.audit.running import in_empty_folder, read, run, write  # noqa: F401

LIFT = """package P { private import ScalarValues::*; attribute def Call; attribute def Go;
    part def Lift { in attribute load : Integer { assert constraint { load >= 0 and load <= 1 } }
        attribute trips : Integer := 0;
        exhibit state m { entry; then Idle; state Idle;
            state Serving { entry; then Loading; state Loading; accept Go if load == 0 then Moving; state Moving; }
            transition first Idle accept Call do assign trips := 1 then Serving; } }
    part sys { part a : Lift; %s } }"""
HEATER = """package P { private import SI::*; attribute def Leak;
    part sys {
        part led { exhibit state m { entry; then On; state On; accept after 10 [ms] then Off;
            state Off; accept after 10 [ms] then On; } }
        part tank { exhibit state m { entry; then Filling; state Filling; accept after 1 [s] then Full;
            state Full; accept Leak then Draining; state Draining; accept after 600 [ms] then Dry; state Dry; } }
        //@fsm:ltl G !Dry
    } }"""


def trace_of(flag, formula, more=""):
    return run(flag, formula, model=LIFT % more).results["systems"][0]["properties"][0]["trace"]


@pytest.mark.parametrize(
    ("flag", "formula", "text"),
    [
        ("--ltl", "G (trips <= 1 && !Moving)", "!Moving is false after step 2"),
        (
            "--ltl",
            "G (Moving -> load < trips)",
            "load < trips is false after step 2 (load = 1, trips = 1), though Moving holds after step 2",
        ),
        ("--ltl", "G (Call -> X Idle)", "Idle is false after step 1, though Call holds in step 1"),
        ("--ltl", "G (Loading -> F Moving)", "F Moving is false after step 1, though Loading holds after step 1"),
        ("--ltl", "!F Serving", "Serving holds after step 1"),
        ("--ctl", "AG (Call -> Idle)", "Idle is false after step 1, though Call holds after step 1"),
        ("--ctl", "AG EF Idle", "EF Idle is false on this run"),
    ],
)
def test_the_failing_part_is_named_with_its_step(flag, formula, text):
    assert trace_of(flag, formula)["failure"]["text"].replace("a.", "") == text


def test_each_step_has_what_the_property_reads_and_the_enclosing_states():
    trace = trace_of("--ltl", "G !(a.Moving && b.Idle && a.trips > 0)", "part b : Lift;")
    assert [list(each["reads"].items()) for each in trace["steps"]] == [
        [("a.Moving", moving), ("b.Idle", "true"), ("a.trips", "1")] for moving in ("false", "true")
    ]
    assert [each["enclosing"] for each in (trace["start"], *trace["steps"])] == [{}, *[{"a": ["Serving"]}] * 2]


def test_the_terminal_and_the_report_show_them():
    out = run("--ltl", "G !Moving", "--verify", "--report", "a.html", model=LIFT % "").out
    assert all(
        each in out for each in ("inside Serving", "reads Moving = true", "fails: !Moving is false after step 2")
    )
    last = words(read("a.html"), "//*[@id='properties']//tr[@data-number='2']")
    assert "Moving (in Serving) Moving = true" in last and "Fails: !Moving is false after step 2." in last


def test_a_periodic_run_is_folded_and_keeps_its_cause():
    outcome = run("--verify", "--report", "a.html", model=HEATER)
    assert len(outcome.results["systems"][0]["properties"][0]["trace"]["steps"]) > 300
    told = outcome.out.partition("Counterexample")[2].partition("fails:")[0]
    assert "tank: Leak" in told and "repeat steps 1 to 4, 48 times" in told and told.count("\n") < 60
    for where in ("div[@class='steps']", "figure[@class='sequence']"):
        text = words(read("a.html"), f"//*[@id='properties']//{where}")
        assert "Leak" in text and "repeat steps 1 to 4, 48 times" in text


def test_folding_accounts_for_every_step_and_hides_only_the_like_of_what_is_shown():
    trace = statecert.load(write("a.sysml", LIFT % "//@fsm:ltl G !Moving\n")).verify().properties[0].trace
    random = Random(1)
    for _ in range(60):
        rounds = ["".join(random.choices("abc", k=random.randint(1, 6))) * random.randint(1, 30) for _ in range(8)]
        rounds += ["".join(random.choices("ab", k=random.choice([0, 300]))), "X"]
        events = "-" + "".join(random.sample(rounds, len(rounds)))
        steps = tuple(replace(trace.steps[0], event=each) for each in events[1:])
        loop = random.choice([None, random.randrange(len(steps))])
        found = folded(replace(trace, steps=steps, failure=None, loop_start=loop))
        shown = [each for each in found if not isinstance(each, Fold)]
        assert [n for each in found for n in (each.steps if isinstance(each, Fold) else [each])] == [
            *range(len(events))
        ]
        assert {events[n] for n in shown} == set(events) and {len(steps), (loop or 0) + (loop is not None)} <= set(
            shown
        )
        assert len(found) <= 80
        for fold in (each for each in found if isinstance(each, Fold) and each.period):
            assert all(events[n] == events[n - fold.period] for n in fold.steps)
