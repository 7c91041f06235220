"""Searches that leave out the states from which their goal is out of reach."""

import pytest

import statecert
from statecert.analysis.prospects import Prospects
from statecert.lower.commands import lower
from statecert.model.build import substitute
from statecert.model.expr import FALSE, TRUE, const, variables_of
from statecert.verify.options import VerifyOptions
from statecert.verify.verifier import Verifier
from support.charts import machine
from support.running import system_of

SENSOR = """entry; then Boots; state Boots; state Ok; state Busy; state Dead;
    transition first Boots accept after 2 [s] then Ok; transition first Ok accept Work then Busy;
    attribute jobs : Integer := 0;
    transition first Busy accept after 1 [s] do assign jobs := (jobs + 1) % 2000 then Ok;
    transition first Ok accept Fail then Dead;"""
CLAIMS = {
    "G (Busy -> jobs < 3)": "violated",
    "G (Boots -> jobs == 0)": "proved",
    "G (Busy -> G !Dead)": "violated",  # the run goes on where the condition is out of reach
    "G (Busy -> F[<=1 s] Ok)": "proved",
    "G (Boots -> F[<=1 s] Ok)": "violated",
    "G (Boots -> F Dead)": "violated",
    "G (Boots -> G F Ok)": "violated",
    "G F !Ok": "violated",
    "F G !Boots": "proved",
    "!Ok U Busy": "violated",
}


@pytest.mark.parametrize("engine", ["states", "zones"])
@pytest.mark.parametrize(("formula", "verdict"), CLAIMS.items())
def test_a_pruned_search_gives_the_right_verdict(formula, verdict, engine):
    system = system_of(statecert.load_text(machine(SENSOR, f"ltl {formula}")))
    verifier = Verifier(system, VerifyOptions(engine, checking_engine=engine), lambda *_: None)
    assert verifier.property(0, verifier.side_conditions()).result.verdict.value == verdict


@pytest.mark.parametrize(("goal", "hopeful"), [("Boots", "Boots"), ("Busy", "!Dead"), ("Dead", "true")])
def test_only_states_with_no_way_there_are_left_out(goal, hopeful):
    system = system_of(statecert.load_text(machine(SENSOR, f"ltl G {goal}", f"ltl G {hopeful}")))
    lowered = lower(system)
    aim, expected = (lowered.define(each.formula.args[0]) for each in system.properties)
    (state,) = variables_of(aim)
    truths = [
        [substitute(each, {state: const(n, state.sort)}) for n in range(4)]
        for each in (Prospects(lowered).of(aim), expected)
    ]
    assert truths[0] == truths[1]
    assert set(truths[0]) <= {TRUE, FALSE}
