"""Predicate abstraction, on models whose Reals are computed with, stored and sent."""

from dataclasses import replace

import pytest

from engines.test_smt_certificates import answers_of
from statecert import load_text
from statecert.engines.abstraction import abstraction
from statecert.model.expr import FALSE
from statecert.verify.options import VerifyOptions
from statecert.verify.running import verify_system
from support.running import machine, system_of

FORCED = VerifyOptions("abstraction", checking_engine="abstraction", explains=False, timeout=600)
UNIT = "in attribute {0} : Real {{ assert constraint {{ {0} >= 0.0 and {0} <= 1.0 }} }}"

FILTER = f"""{UNIT.format("raw")}
    attribute level : Real := 0.0;
    entry; then Calm; state Calm; state Alarm; state Broken;
    transition first Calm accept Sample do assign level := (level + raw) / 2.0 then Calm;
    transition first Calm accept Check if level > 0.9 then Alarm;
    transition breaks first Calm accept Probe if level > 1.0 then Broken;
    transition first Alarm accept Reset do assign level := 0.0 then Calm;
    transition first Broken accept Reset then Calm;
"""
RELAY = f"""private import ScalarValues::*;
item def Sample; item def Reading {{ attribute amount : Real; }}
part plant {{
    {UNIT.format("a")} {UNIT.format("b")}
    part sensor {{ exhibit state m {{ entry; then Runs; state Runs;
        transition first Runs accept Sample do send new Reading(3.0 * a + b) to drive then Runs; }} }}
    part drive {{ attribute torque : Real := 0.0; exhibit state m {{ entry; then Runs; state Runs;
        transition first Runs accept r : Reading do assign torque := r.amount / 2.0 then Runs; }} }}
    //@fsm:queue 3
    //@fsm:ltl G drive.torque <= 2.0
    //@fsm:ltl G drive.torque < 2.0
    //@fsm:ltl G (a == 0 && b == 0) -> G drive.torque == 0
}}"""


def verified(text, options=FORCED):
    return verify_system(system_of(load_text(text)), options)


def verdicts(result):
    return [each.verdict.value for each in result.properties]


def codes(result):
    return {each.diagnostic.code.name for each in result.findings}


def filter_with(*directives):
    return machine(FILTER + "".join(f"//@fsm:{each}\n" for each in directives))


def test_a_filter_keeps_its_range_and_takes_four_samples_to_pass_the_threshold():
    result = verified(filter_with("ltl G level < 1.0", "ltl G !Alarm"))
    assert verdicts(result) == ["proved", "violated"]
    assert len(result.properties[1].trace.steps) == 5
    assert [each.rpartition(".")[2] for each in result.unreachable_states] == ["Broken"]
    assert not codes(result) & {"W_UNDECIDED", "W_INTERNAL", "E_DEADLOCK"}


@pytest.mark.parametrize(
    ("directive", "verdict"),
    [
        ("ctl AG EF Alarm", "proved"),
        ("ctl EF Broken", "violated"),
        ("ctl AG (Alarm -> EX level == 0)", "proved"),
        ("ltl G (Alarm -> level > 0.9)", "proved"),
        ("ltl G F level < 0.5", "violated"),
    ],
)
def test_what_can_and_what_must_happen(directive, verdict):
    assert verdicts(verified(filter_with(directive))) == [verdict]


def test_a_way_out_that_only_the_abstraction_has_does_not_hide_a_deadlock():
    body = f"""{UNIT.format("a")}
        attribute x : Real := 0.0; attribute y : Real := 0.0;
        entry; then Ready; state Ready; state Held;
        transition first Ready accept Go do action {{ assign x := a; then assign y := 2.0 * a; }} then Held;
        transition first Held accept Go if y > x then Ready;"""
    assert "E_DEADLOCK" in codes(verified(machine(body)))
    assert not codes(verified(machine(body.replace("y > x", "y >= x"))))


def test_payloads_in_a_queue_are_abstracted_by_default():
    result = verified(RELAY, VerifyOptions(explains=False, timeout=600))
    assert verdicts(result) == ["proved", "violated", "proved"]
    assert "abstraction" in {each.engine for each in result.properties}


def test_the_certificate_of_an_abstraction_speaks_of_the_numbers_themselves():
    (result,) = verified(filter_with("ltl G level < 1.0"), replace(FORCED, certifies=True)).properties
    assert (result.engine, set(answers_of(result.certificate))) == ("abstraction", {"unsat"})


def test_a_wrong_lemma_gives_no_proof(monkeypatch):
    def wrong(form, cuts, predicates):
        return [predicates.atom(abstraction.Predicate(form, cut)) for cut in cuts[form]] or [FALSE]

    monkeypatch.setattr(abstraction, "interval_lemmas", wrong)
    (result,) = verified(filter_with("ltl G !Alarm")).properties
    assert result.verdict.value == "unknown"
    assert "independent check" in result.reason
