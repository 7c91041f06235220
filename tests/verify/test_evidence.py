import os

import pytest

import statecert
from statecert.simulate.traces import Narrator
from statecert.transform.mutants import mutations_of
from statecert.verify import certification
from statecert.verify.options import VerifyOptions
from statecert.verify.verifier import Verifier
from support.charts import EXAMPLES, machine, verified

TANK = """attribute level : Integer := 0; entry; then Idle; state Idle; state Filling; state Burst;
    transition begin first Idle accept Fill if level < 3 then Filling;
    transition pour first Filling accept Drop do assign level := level + 1 then Idle;
    transition drain first Idle accept Drain do assign level := 0 then Idle;
    transition bang first Burst accept Drain then Idle;"""
LEDGER = """attribute asked : Integer := 0; attribute answered : Integer := 0; entry; then A; state A; state B;
    transition first A accept Ask do assign asked := asked + 1 then B;
    transition first B accept Answer do assign answered := answered + 1 then A;"""


def only(body, *directives, **options):
    (found,) = verified(machine(body, *directives), **options).properties
    return found


def test_a_property_of_the_nesting_alone():
    assert "nested" in only(TANK, "ltl G !(Idle && Filling)").hollow
    assert only(TANK, "ltl G !(Filling && level == 3)").hollow is None


def test_a_part_that_does_not_matter():
    assert only(TANK, "ltl G (level <= 3 || Burst)").hollow == "Burst does not affect the verdict"


def test_the_conjunct_that_fails_is_named():
    assert only(TANK, "ltl G (level >= 0 && level < 2 && !Burst)").notes == ("The part that fails is level < 2.",)


def test_no_conjunct_is_named_under_a_condition_that_one_run_cannot_show():
    found = only(TANK, "ctl AG (EF Idle -> level < 2 && !Burst)")
    assert (found.verdict.value, found.notes) == ("violated", ())


def test_a_response_has_a_witness_and_names_the_assumptions_it_needs():
    found = only(TANK, "fair Fill", "fair Drop", "assume G F Drain", "ltl G (Filling -> F Idle)")
    assert found.needs == ("@fsm:fair Drop",)
    assert [step.event for step in found.witness.steps] == ["Fill", "Drop"]
    assert only(TANK, "fair Drop", "ltl G level <= 3").needs == ()


def test_mutants_are_killed_survive_or_are_dead():
    (system,) = verified(machine(TANK, "ltl G level <= 3"), mutate=True).systems
    outcomes = {(each.element, each.change): (each.outcome, each.killer) for each in system.mutants}
    assert outcomes["M.begin", "change level < 3 to level <= 3"] == ("killed", "LTL-01")
    assert outcomes["M.begin", "drop the guard"] == ("killed", "LTL-01")
    assert outcomes["M.drain", "delete the transition"] == ("survived", None)
    assert {outcome for (element, _), (outcome, _) in outcomes.items() if element == "M.bang"} == {"equivalent"}
    counted = [outcome for outcome, _ in outcomes.values() if outcome != "equivalent"]
    assert system.mutation_score == 100 * counted.count("killed") / len(counted)


def test_reusing_bdds_changes_no_mutant():
    text = machine(TANK, "ltl G level <= 3", "ctl AG EF level == 0", "ltl G (Filling && Drop -> X Idle)")
    shared, fresh = (verified(text, mutate=True, reductions=each).systems[0].mutants for each in (True, False))
    assert [(each.outcome, each.killer) for each in shared] == [(each.outcome, each.killer) for each in fresh]


def test_a_mutant_that_starts_beyond_a_guessed_bound_is_killed():
    body = """in seed : Integer { assert constraint { seed >= 0 and seed <= 20 } }
        attribute level : Integer := 0; attribute p : Boolean := false; attribute q : Boolean := false;
        entry; then Idle; state Idle { entry assign level := seed % 8; } accept Go then Busy; state Busy;
        transition first Busy accept Flip do { p = !p; q = !q; } then Busy;
        transition first Busy accept Raise if p != q do assign level := level + 1 then Busy;"""
    (system,) = verified(machine(body, "ltl G level <= 7"), mutate=True).systems
    assert [each.outcome for each in system.mutants if each.change.endswith("to seed % 9")] == ["killed"]


@pytest.mark.parametrize(
    ("example", "element", "change", "killer"),
    [
        ("flight_controller.sysml", "go_around", "drop !failsafe from the guard", "FailsafeLandingIsFinal"),
        ("lease/fixed.sysml", "late_reply", "retarget to Holding", "OneHolder"),
        ("render_queue/fixed.sysml", "retry", "queued <= 1", "RunsOnce"),
        ("checkout_saga/fixed.sysml", "time_out", "drop the send of Release", "OrderEnds"),
        ("offline_outbox/fixed.sysml", "roll_back", "drop the guard", "NoLostEdit"),
        ("planner_executor/fixed.sysml", "late_report", "delete the transition", "CanAlwaysReplan"),
        ("infusion_pump/fixed.sysml", "confirm", "from 250 ms to 500 ms", "StopsInTime"),
    ],
)
def test_the_mutant_that_restores_a_fault_is_killed(example, element, change, killer):
    (system,) = statecert.load(EXAMPLES / example)._project.systems
    mutations = mutations_of(system, Narrator(system).name_of)
    (number,) = (
        n for n, each in enumerate(mutations) if each.element.endswith(f".{element}") and each.change.endswith(change)
    )
    verifier = Verifier(system, VerifyOptions(timeout=600), lambda *_: None)
    assert verifier.mutant(number, tuple(range(len(system.properties)))) == ("killed", killer)


REGIONS = """attribute free : Boolean := true; attribute last : Integer := 0;
    state R1 { entry; then A1; state A1; accept Go if free do { free = false; last = 1; } then B1; state B1; }
    state R2 { entry; then A2; state A2; accept Go if free do { free = false; last = 2; } then B2; state B2; }"""


def changes(text, ordered=False):
    (system,) = verified(text, ordered=ordered, alternatives=True).systems
    return {each.rule: dict(each.verdicts) for each in system.alternatives}


def test_other_readings_of_regions():
    text = machine(REGIONS, "ltl G last != 1", "ltl G !(B1 && B2)", "ltl G (A1 -> free)", parallel=True)
    assert changes(text) == {"order of regions": {"LTL-01": "proved"}, "guards read first": {"LTL-02": "proved"}}
    assert changes(text, ordered=True) == {
        "assumed order": {"LTL-01": "violated"},
        "guards read first": {"LTL-01": "violated", "LTL-02": "proved"},
    }


def test_other_readings_of_priority_and_timers():
    body = """in ok : Boolean; entry; then On; state Off;
        state On { entry; then A; state A; accept Go then B; state B; accept after 1 [s] if ok then C; state C; }
        transition first On accept Go then Off;"""
    properties = ("ltl G (A && Go -> X B)", "ltl (G !Off && F G ok) -> G (B -> F C)")
    assert changes(machine(body, *properties)) == {
        "inner first": {"LTL-01": "violated", "LTL-02": "proved"},
        "spent timers": {"LTL-02": "proved"},
    }


def answers(script):
    cvc5 = __import__("cvc5") if os.environ.get("CI") else pytest.importorskip("cvc5")
    solver = cvc5.Solver()
    solver.setOption("incremental", "true")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "certificate")
    said = []
    while not (command := parser.nextCommand()).isNull():
        said += command.invoke(solver, parser.getSymbolManager()).split()
    return said


@pytest.mark.parametrize(("body", "formula"), [(TANK, "ltl G level <= 3"), (LEDGER, "ctl AG answered <= asked")])
def test_cvc5_accepts_a_certificate_and_refuses_a_damaged_one(body, formula):
    script = only(body, formula, certificates=True).certificate
    assert set(answers(script)) == {"unsat"}
    head, _, rest = script.partition("(define-fun invariant ")
    damaged = f"{head}(define-fun invariant {rest.partition(chr(10))[0]} true)\n(define-fun unused {rest}"
    assert "sat" in answers(damaged)


def test_the_reachable_states_serve_as_a_certificate(monkeypatch):
    monkeypatch.setattr(certification, "_LONGEST_SEARCH_FOR_A_SMALL_PROOF", 0)
    body = """attribute n : Integer := -5; in x : Real; entry; then A; state A; state B;
        accept Go if x > 0.5 and n < 90 do assign n := n + 3 then A; transition first A accept Go then B;"""
    (system,) = statecert.load_text(machine(body, "ltl G n != 50"))._project.systems
    verifier = Verifier(system, VerifyOptions(certifies=True), lambda *_: None)
    known = verifier.side_conditions()
    script = verifier.evidence(0, known, verifier.property(0, known)[0]).certificate
    assert "as a position in" in script
    assert set(answers(script)) == {"unsat"}


def test_the_certificates_of_the_example_pass_cvc5():
    results = statecert.load(EXAMPLES / "flight_controller.sysml").verify(certificates=True, explain=False)
    scripts = [each.certificate for each in results.properties if each.certificate]
    assert len(scripts) == 3
    assert {answer for script in scripts for answer in answers(script)} == {"unsat"}
    assert all(each.certificate or each.no_certificate for each in results.properties)
