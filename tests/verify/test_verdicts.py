"""Above all: no "proved" unless every run was looked at."""

import pytest

from statecert import load_text
from statecert.engines.base import Answer
from statecert.model.expr import Fact
from statecert.verify import refutation
from statecert.verify.results import Verdict
from statecert.verify.survey import Survey
from support.charts import finding, findings, machine, verdicts, verified

DOOR = """entry; then Shut; state Shut; state Open; state Jammed;
    transition open first Shut accept Push then Open;
    transition close first Open accept Pull then Shut;"""
COUNTER = """attribute n : Integer := 0; entry; then A; state A;
    transition first A accept Tick do assign n := n + 1 then A;"""
SENDER = """item def Go; item def Data;
part link {{ {directives}
    part source {{ state s {{ entry; then A; state A; accept Go do send new Data() to sink then A; }} }}
    part sink {{ state r {{ entry; then Empty; state Empty; accept Data then Got; state Got; accept Data then Got; }} }}
}}"""


@pytest.mark.parametrize("engine", ["auto", "bdd", "induction"])
def test_the_engines_agree(engine):
    properties = (
        "ltl G !Jammed",
        "ltl G (Shut && Push -> X Open)",
        "ltl G (Open -> F Shut)",
        "ctl EF Open",
        "ltl G Shut",
    )
    results = verified(machine(DOOR, *properties), engine=engine)
    assert verdicts(results) == ["proved", "proved", "violated", "proved", "violated"]


def test_a_counterexample_to_an_invariant_is_a_shortest_one():
    (found,) = verified(machine(COUNTER, "ltl G n != 7")).properties
    assert [step.changes["n"][1] for step in found.trace.steps] == list("1234567")
    assert found.trace.loop_start is None


def test_silence_is_explained_and_the_advice_works():
    (found,) = verified(machine(DOOR, "ltl G (Open -> F Shut)")).properties
    assert found.trace.loop_start == 1
    assert "Open waits for Pull" in found.notes[0]
    advice = found.notes[0].partition("//@fsm:")[2]
    assert verdicts(verified(machine(DOOR, "ltl G (Open -> F Shut)", advice))) == ["proved"]


def test_a_bounded_search_proves_nothing():
    results = verified(machine(COUNTER, "ltl G n != 50", "ltl G n >= 0"), engine="bmc", bound=5)
    assert [(each.verdict, each.bound) for each in results.properties] == [(Verdict.BOUNDED, 5)] * 2
    assert results.exit_code == 3


def test_the_bdd_engine_says_that_it_needs_finite_data():
    (found,) = verified(machine(COUNTER, "ltl G n >= 0"), engine="bdd").properties
    assert found.verdict is Verdict.UNKNOWN
    assert "no bound" in found.reason


def test_a_bound_that_rests_on_a_relation_is_found_and_checked():
    body = """attribute a : Integer := 0; attribute b : Integer := 0; entry; then S; state S;
        transition first S accept Up if a < 20 do { a += 1; b += 1; } then S;"""
    results = verified(machine(body, "ctl AG EF b == 20"))
    assert verdicts(results) == ["proved"]
    assert results.systems[0].reachable_states == 21


def test_a_dropped_step_leaves_no_proof():
    body = """attribute n : Integer := 0; entry; then A; state A; state B;
        transition first A accept Go do assign n := 1 % n then B;"""
    results = verified(machine(body, "ltl G !B", "ltl G !A"))
    assert verdicts(results) == ["unknown", "violated"]
    assert finding(results, "E_DIVISION_BY_ZERO").trace.steps[-1].outcome.endswith("it divides by zero")


def test_a_property_that_divides_by_zero():
    results = verified(machine(COUNTER, "ltl G 1 / n >= 0"))
    assert verdicts(results) == ["unknown"]
    assert "E_DIVISION_BY_ZERO" in findings(results)


def test_the_default_queue_bound_leaves_only_what_a_finite_run_shows():
    directives = "".join(
        f"\n//@fsm:{each}\n" for each in ("ltl G (Empty || Got)", "ltl G !Got", "ltl F Got", "ctl EF Got")
    )
    results = verified(SENDER.format(directives=directives))
    assert verdicts(results) == ["bounded", "violated", "bounded", "proved"]
    assert "W_QUEUE_BOUND" in findings(results)


def test_a_declared_queue_is_an_assumption():
    results = verified(SENDER.format(directives="\n//@fsm:queue 2\n//@fsm:ltl G (Go -> F Got)\n"))
    assert verdicts(results) == ["proved"]
    assert "holds 2" in results.systems[0].assumptions[0]


def test_what_holds_only_for_lack_of_runs_is_unknown():
    results = verified(machine(DOOR, "fair Jammed", "ltl F Open", "ltl G !Jammed", "ltl G (Open && Pull -> X Shut)"))
    assert verdicts(results) == ["unknown", "proved", "proved"]
    assert "E_NO_FAIR_RUN" in findings(results)


@pytest.mark.parametrize("trigger", ["after 1 [s]", "at noon"])
def test_a_transition_that_never_gets_its_turn_leaves_no_fair_run(trigger):
    body = f"""attribute noon : Time::TimeInstantValue;
        state Spinning {{ entry; then A; state A; transition first A then A; }}
        state Waiting {{ entry; then B; state B; state Never; transition first B accept {trigger} then Never; }}"""
    results = verified(machine(body, "ltl F Never", "ctl AF Never", parallel=True))
    assert (verdicts(results), "E_NO_FAIR_RUN" in findings(results)) == (["unknown", "unknown"], True)


def test_a_deadline_is_not_met_by_stopping_time():
    body = "entry; then A; state A; if true then B; state B; then A; state Late;"
    assert verdicts(verified(machine(body, "ltl F[<=1 s] Late"))) == ["unknown"]


def test_a_timed_assumption_does_not_make_time_pass_for_other_properties():
    results = verified(machine(DOOR, "assume G (Open -> F[<=1 s] Shut)", "ltl G F !(Push || Pull)", "ltl G F Shut"))
    assert verdicts(results) == ["violated", "proved"]


def test_untimed_decides_nothing_that_names_a_time():
    body = "entry; then A; state A; accept after 1 [s] then B; state B; accept after 1 [s] then A;"
    text = machine(body, "ltl F[<=1 s] B", "ltl G F B")
    assert verdicts(verified(text)) == ["proved", "proved"]
    assert verdicts(verified(text, untimed=True)) == ["unknown", "proved"]


def test_a_long_timer_beside_a_short_one_is_not_counted_out():
    body = """state Fast { entry; then On; state On; accept after 10 [ms] then Off;
            state Off; accept after 10 [ms] then On; }
        state Slow { entry; then Young; state Young; accept after 48 [h] then Old; state Old; }"""
    results = verified(machine(body, "ltl F Old", "ctl AG EF Off", "ltl G F On", parallel=True))
    assert verdicts(results) == ["proved"] * 3
    assert results.systems[0].reachable_states > 48 * 3600 * 100


@pytest.mark.parametrize(
    ("formula", "is_vacuous"),
    [
        ("ltl G (Jammed -> F Shut)", True),
        ("ltl G (Shut && Push -> X (Shut -> F Jammed))", True),
        ("ltl G (Open -> !Shut)", False),
        ("ltl Open -> G Jammed", True),
        ("ctl AG (Jammed -> AF Shut)", True),
        ("ctl AG (open -> Open)", False),
    ],
)
def test_vacuity(formula, is_vacuous):
    results = verified(machine(DOOR, formula))
    assert verdicts(results) == ["vacuous" if is_vacuous else "proved"]
    assert results.exit_code == (3 if is_vacuous else 0)


@pytest.mark.parametrize("guard", ["", "if u > 0"])
@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        ("(G F u <= 1) -> (G F u <= 1)", "proved"),
        ("G (u > 5 && u < 6 -> u > 5 && u < 6)", "proved"),
        ("G 1 / (u - 7) == 1 / (u - 7)", "unknown"),
    ],
)
def test_what_simplifying_takes_out_of_a_formula_is_still_seen(guard, formula, verdict):
    body = f"in attribute u : Real; entry; then A; state A; accept Go {guard} then A;"
    assert verdicts(verified(machine(body, f"ltl {formula}"))) == [verdict]


def test_a_counterexample_that_does_not_replay_is_no_verdict(monkeypatch):
    monkeypatch.setattr(refutation, "NO", -1)
    results = load_text(machine(DOOR, "ltl G Shut", "ltl G !Jammed")).verify()
    assert verdicts(results) == ["unknown", "proved"]
    assert "W_INTERNAL" in findings(results)
    assert results.exit_code == 3


def test_an_assumption_that_divides_by_zero_hides_no_run():
    body = "attribute n : Integer := 1; entry; then A; state A; accept Go do assign n := 0 then B; state B;"
    results = verified(machine(body, "assume G 10 / n > 1", "ltl G !B"))
    assert (verdicts(results), results.exit_code) == (["unknown"], 1)


def test_a_full_queue_that_stops_time_hides_no_finite_run():
    text = """item def Go; item def More; part p {
        //@fsm:ltl G !B
        //@fsm:ctl EF B
        //@fsm:ltl G (B -> X B)
        state m { entry; then A; state A; accept Go do send new More() to self then B; state B;
            accept More do action { send new More() to self; send new More() to self; } then B;
            accept after 1 [s] then B; } }"""
    assert verdicts(verified(text)) == ["violated", "proved", "bounded"]


def test_assumptions_do_not_lengthen_a_counterexample():
    body = """entry; then A; state A; accept Slip then Bad; accept Go then B; state B; accept Go then C; state C;
        accept Go then A; state Bad; accept Go then A;"""
    (found,) = verified(machine(body, "assume G F C", "ltl G !Bad")).properties
    assert [step.event for step in found.trace.steps] == ["Slip"]


def test_no_fairness_is_suggested_for_a_machine_that_has_no_part_in_the_failure():
    model = load_text(
        """part def Lift {
            part door { exhibit state leaf { entry; then Open; state Open; state Closed;
                transition first Open accept Obstructed then Open;
                transition first Open accept after 1 [s] then Closed; } }
            part car { exhibit state drive { entry; then Up; state Up; accept Fire then Down; state Down; } }
        }""",
        ltl=["G (Open -> F Closed)"],
    )
    (found,) = model.verify().properties
    assert found.verdict == "violated"
    assert not any("fair Fire" in note for note in found.notes)


def test_a_formula_that_only_looks_back_says_so():
    text = "state m { entry; then A; state A; accept Go then B; state B; }"
    first, always = load_text(text, ltl=["H !B", "G H !B"]).verify().properties
    assert (first.verdict.value, always.verdict.value) == ("proved", "violated")
    assert "the start alone" in first.notes[0]


def test_a_choice_is_not_unreachable_while_its_dead_end_is_undecided(monkeypatch):
    answer = Survey.answer

    def undecided(survey, condition):
        return (
            Answer(None, "test", reason="no time")
            if condition.value[0] is Fact.NO_BRANCH
            else answer(survey, condition)
        )

    monkeypatch.setattr(Survey, "answer", undecided)
    text = """state m { attribute n : Integer := 0; entry; then A; state A; accept Go then C;
        state C :> Choice; transition first C if n > 0 then A; }"""
    (result,) = load_text(text).verify().systems
    assert (result.unreachable_states, result.checks_decided) == ((), False)
