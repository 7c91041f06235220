"""Assumptions and waivers, wherever a pass is shown."""

import csv
import json
from zipfile import ZipFile

import pytest
from openpyxl import load_workbook

from support.audit.pages import words
from support.audit.running import DOOR, in_empty_folder, read, run, write  # noqa: F401

PUMP = """package P { private import ScalarValues::*; attribute def Start; attribute def Done; attribute def Stop;
    part pump { in attribute level : Integer { assert constraint { level >= 0 and level <= 9 } }
        attribute rate : Integer := 2;
        exhibit state m { entry; then Idle; state Idle; state Busy;
            transition first Idle accept Start if level > rate then Busy;
            transition first Busy accept Done then Idle;
            transition first Idle accept Stop then Idle; }
        //@fsm:%s
        //@fsm:req R-1: It comes to rest
        //@fsm:property Rests = "G (Busy -> F Idle)";
        //@fsm:req R-2: It starts only when full
        //@fsm:property Full = "G (Idle && X Busy -> level > 2)";
    }
    requirement <'R-3'> quiet { doc /* It is quiet. */ } }"""
WAIVERS = """[[waiver]]
requirement = "R-3"
reason = "Heard on the bench"
[[waiver]]
finding = "W_SINK_STATE"
reason = "Parked by hand"
"""


def attention(directive, *flags):
    assert run("--report", "a.html", *flags, model=PUMP % directive).code == 0
    return words(read("a.html"), "//table[@class='attention']")


@pytest.mark.parametrize("directive", ["fair Idle", "assume G (Busy -> F Idle)"])
def test_a_pass_that_assumes_the_systems_own_states_needs_attention(directive):
    expected = f"assumed Rests The proof needs @fsm:{directive}, about the system's own states"
    assert expected in (text := attention(directive)) and "Linked to R-1" in text and "Full" not in text


def test_so_does_one_that_was_not_looked_into():
    assert "The proof may need @fsm:fair Idle" in attention("fair Idle", "--no-explain")


def test_an_assumption_about_the_environment_does_not():
    assert "assumed" not in attention("fair Done")


@pytest.mark.parametrize("ending", ["md", "json", "csv", "xlsx", "html", "reqif", "reqifz"])
def test_every_form_of_the_matrix_shows_assumptions_and_waivers(ending):
    name = f"m.{ending}"
    run("--rtm", name, "--waivers", write("w.toml", WAIVERS), model=PUMP % "fair Idle")
    if ending == "xlsx":
        text = str(list(load_workbook(name)["Requirements"].values))
    else:
        text = ZipFile(name).read("matrix.reqif").decode() if ending == "reqifz" else read(name)
    for expected in (
        "eeds @fsm:fair Idle, about the system",
        "range pump.level",
        "Heard on the bench",
        "Parked by hand",
    ):
        assert expected in text


def test_each_stands_in_its_own_row():
    for name in ("m.csv", "m.json"):
        run("--rtm", name, "--waivers", write("w.toml", WAIVERS), model=PUMP % "fair Idle")
    rows = {row["Requirement ID"]: row for row in csv.DictReader(read("m.csv").lstrip("\ufeff").splitlines())}
    assert [name for name, row in rows.items() if "needs" in row["Assumptions"]] == ["R-1"]
    assert {name: row["Waivers"] for name, row in rows.items() if row["Waivers"]} == {
        "R-3": "requirement R-3 (applied): Heard on the bench"
    }
    assert [each["id"] for each in json.loads(read("m.json"))["requirements"] if each["waivers"]] == ["R-3"]


@pytest.mark.parametrize(
    ("directive", "expected"),
    [
        ("fair Done", "Done event to m again and again"),
        ("fair Done", "Start, Stop events to m at any time, or never"),
        ("assume G F Done", "Done event to m whenever the assumptions below allow"),
        ("fair Idle", "Start, Done, Stop events to m whenever the assumptions below allow"),
    ],
)
def test_scope_does_not_say_that_an_event_which_must_come_may_not(directive, expected):
    run("--report", "a.html", model=PUMP % directive)
    assert expected in (scope := words(read("a.html"), "//section[@id='scope']"))
    assert "owes nothing" not in scope and "or none" not in scope


def test_the_report_lists_what_each_verdict_assumes():
    outcome = run("--report", "a.html", "--ctl", "AG EF Idle", model=PUMP % "assume G F Done")
    for number, found in enumerate(outcome.results["systems"][0]["properties"], 1):
        card = words(read("a.html"), f"//article[@id='p{number}']").lower()
        assert len(found["assumes"]) > 1 and all(each.lower() in card for each in found["assumes"])
        assert ("runs where: g f done" in card) == (found["logic"] == "LTL")


def test_gaps_states_the_rule_by_which_a_requirement_is_derived():
    rule = "marked as derived; or, only if a list of requirements is given, missing from it and with no parent"
    run("--report", "a.html", model=DOOR)
    assert f"{rule} 0 none" in words(read("a.html"), "//table[@class='gaps']")
    run("--report", "a.html", "--requirements", write("a.csv", "ID,Text\nREQ-1,a\nREQ-2,b\nREQ-4,c\n"))
    assert f"{rule} 1 REQ-3" in words(read("a.html"), "//table[@class='gaps']")
