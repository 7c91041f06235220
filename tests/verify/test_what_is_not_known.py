"""Clauses that were not read, properties that cannot be proved, and what a verdict assumes."""

import json
from dataclasses import replace

import pytest

from statecert.base.diagnostics import InputError
from statecert.export.formats import PICTURES, SYSTEM_FORMATS, Request, export
from statecert.model.system import Premise, Unread
from support.building import built, with_property
from support.charts import finding, findings, machine, verdicts, verified
from support.running import command, system_of

DOOR = machine(
    """in attribute force : Integer { assert constraint { force >= 0 } }
    entry; then Shut; state Shut; state Wide;
    //@fsm:req R1: It can jam
    state Jammed;
    transition first Shut accept Open if force < 9 then Wide; transition first Wide accept Close then Shut;""",
    "ltl G !Jammed",
    "ltl G !Wide",
    "ctl EF Jammed",
    "fair Open",
    "assume G F Close",
)


def unread(affects_behaviour):
    return lambda system: replace(system, unread=(Unread("an action in C", system.span, affects_behaviour),))


def test_nothing_is_claimed_of_behaviour_that_was_not_read():
    model = built(DOOR, unread(True))
    results = model.verify(mutate=True, alternatives=True)
    assert (verdicts(results), findings(results), results.exit_code) == (["unknown"] * 3, {"W_UNDECIDED"}, 3)
    (system,) = json.loads(results.to_json())["systems"]
    assert (system["checks_decided"], system["reachable_states"], system["unreachable_states"]) == (False, None, [])
    assert results.requirements[0].status == "inconclusive"
    assert "an action in C" in model.report(results).partition("Not read")[2]


@pytest.mark.parametrize("format", SYSTEM_FORMATS)
def test_only_a_picture_is_made_of_it(format):
    model = built(DOOR, unread(True))
    if format in PICTURES:
        assert "Jammed" in model.export(format)
        warning, *_ = export(format, Request(model._project.systems[0], model._project)).warnings
        assert (warning.code.name, warning.message.startswith("an action in C")) == ("W_NOT_EXPORTED", True)
    else:
        with pytest.raises(InputError, match="M cannot be exported, as an action in C was not read"):
            model.export(format)


@pytest.mark.parametrize("flag", ["--trace", "--monitor", "--generate-tests"])
def test_it_is_not_run(flag, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("statecert.cli.main.read_project", lambda *_: built(DOOR, unread(True))._project)
    code, printed = command(capsys, "-i", tmp_path / "m.sysml", flag, tmp_path / "other")
    assert (code, "error[E0006]" in printed, (tmp_path / "other").exists()) == (2, True, False)


def test_a_clause_that_cannot_affect_behaviour_only_warns():
    model = built(DOOR, unread(False))
    assert verdicts(model.verify()) == ["proved", "violated", "violated"]
    assert [each.code.name for each in export("smv", Request(system_of(model), model._project)).warnings] == [
        "W_NOT_EXPORTED"
    ]


def test_an_unprovable_property_can_only_be_shown_to_fail():
    model = built(DOOR, *(with_property(n, unprovable="part of it is missing") for n in range(3)))
    results = model.verify()
    assert verdicts(results) == ["unknown", "violated", "unknown"]
    assert [each.reason for each in results.properties] == ["part of it is missing", None, "part of it is missing"]
    assert "That LTL-01 holds is no proof: part of it is missing." in model.export("smv")


def test_each_verdict_lists_what_it_assumes(monkeypatch, capsys):
    model = built(DOOR, lambda system: replace(system, premises=(Premise("the hinge holds"),)))
    results = model.verify()
    ltl, _, ctl = json.loads(results.to_json())["systems"][0]["properties"]
    assert ctl["assumes"] == ["the hinge holds", "this keeps happening: Open", "the range M.force >= 0"]
    assert set(ltl["assumes"]) - set(ctl["assumes"]) == {"LTL properties are checked on the runs where: G F Close"}
    assert model.report(results).count("The hinge holds.") == 4
    monkeypatch.setattr("statecert.cli.main.read_project", lambda *_: model._project)
    printed = command(capsys, "-i", "m.sysml", "--verify")[1]
    assert (printed.count("the hinge holds"), printed.count("the ranges force >= 0")) == (1, 1)


def sender(sends):
    effect = " then ".join(["send new Ping() to self;"] * sends)
    body = f"""entry; then A; state A; transition first A accept Go do action {{ {effect} }} then A;
        transition first A accept Ping then A;"""
    return "item def Ping;\n" + machine(body, "queue 2", "ltl G A")


def test_a_step_that_no_queue_could_hold_is_dropped():
    results = verified(sender(3))
    assert (verdicts(results), "W_QUEUE_BLOCKS" in findings(results)) == (["unknown"], False)
    assert "more than a queue can ever hold" in finding(results, "W_QUEUE_OVERFLOW").trace.steps[-1].outcome
    assert (verdicts(verified(sender(2))), findings(verified(sender(2)))) == (["proved"], set())


def test_a_declared_size_that_blocks_a_step_is_reported():
    results = verified(sender(2), untimed=True)  # then Go can overtake the queue
    assert (verdicts(results), findings(results), results.exit_code) == (["proved"], {"W_QUEUE_BLOCKS"}, 0)
    assert len(finding(results, "W_QUEUE_BLOCKS").trace.steps) == 2


def test_reaching_something_does_not_fail_for_lack_of_fair_runs():
    body = "entry; then A; state A; state B; state C; transition first A accept Go then B;"
    claims = ("ctl EF B", "ctl !AG !B", "ctl AG (A -> EF B)", "ctl EF C", "fair A")
    assert verdicts(verified(machine(body, *claims))) == ["unknown", "unknown", "unknown", "violated"]
