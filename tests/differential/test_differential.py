"""A short run of the differential test, and checks that it would notice a wrong checker."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from differential import comparison
from differential.campaign import check_model
from differential.comparison import WAYS, compare, system_of
from differential.features import FEATURES, LENGTHS
from differential.generator import generate
from differential.reference import Reference
from differential.shrinking import shrink
from differential.variants import renamed, reordered
from statecert.verify.results import Verdict
from support.nusmv import require_nusmv

REGRESSIONS = sorted((Path(__file__).parent / "regressions").glob("*.sysml"))
BUILT_IN_WAYS = [way for way in WAYS if way not in ("nusmv", "abstraction")]

LAMP = """state def Lamp {
    attribute uses : Integer := 0;
    entry; then Off;
    state Off;
    state On;
    state Broken;
    transition press first Off accept Press do assign uses := min(uses + 1, 2) then On;
    transition fade first On accept after 2 [s] then Off;
    transition burn first On accept Surge if uses > 2 then Broken;
    //@fsm:ltl G uses < 2
    //@fsm:ltl G (Broken -> X Off)
    //@fsm:ltl G (On -> F Off)
}
"""


def tally_of_a_clean_run(seed, models, periods, also=()):
    outcomes = [check_model(seed, number, periods, also) for number in range(models)]
    for text, report in outcomes:
        assert not report.disagreements, text
    return sum((report.tally for _, report in outcomes), Counter())


def test_the_bdd_engine_agrees_with_the_reference():
    tally = tally_of_a_clean_run("short", 50, {"bdd": 1, "unreduced": 4, "eager": 2, "variant": 4})
    assert min(tally["bdd: proved"], tally["bdd: violated"]) > 50
    assert min(tally["unreduced: models"], tally["eager: models"], tally["variant: models"]) > 5


def test_the_explicit_engine_agrees_with_the_reference():
    tally = tally_of_a_clean_run("explicit", 24, {"states": 1, "zones": 1, "reduction": 1, "reduced_zones": 1})
    assert min(tally["states: proved"], tally["states: violated"]) > 24
    assert min(tally["zones: models"], tally["reduction: models"]) > 3


@pytest.mark.parametrize("feature", LENGTHS)
def test_lengths_of_time_agree_with_the_reference(feature):
    tally = tally_of_a_clean_run("lengths", 4, {"bdd": 1, "zones": 2}, [feature])
    assert min(tally["bdd: proved"], tally["bdd: violated"], tally["zones: models"]) > 0


def test_the_abstraction_never_contradicts_the_reference():
    tally = tally_of_a_clean_run("a", 3, {"abstraction": 1})
    assert min(tally["abstraction: proved"], tally["abstraction: violated"]) > 0


def test_the_solver_never_contradicts_the_reference():
    tally = tally_of_a_clean_run("solver", 4, {"bmc": 1, "induction": 1})
    assert min(tally["bmc: violated"], tally["induction: violated"], tally["induction: proved"]) > 0


def test_nusmv_agrees_with_the_reference(monkeypatch):
    monkeypatch.setenv("PATH", str(require_nusmv().parent), prepend=os.pathsep)
    tally = tally_of_a_clean_run("nusmv", 12, {"nusmv": 1})
    assert min(tally["nusmv: holds"], tally["nusmv: fails"]) > 10


@pytest.mark.parametrize("path", REGRESSIONS, ids=lambda path: path.stem)
def test_a_model_that_once_failed(path):
    assert compare(path.read_text(encoding="utf-8"), BUILT_IN_WAYS).disagreements == []


@pytest.mark.parametrize("feature", FEATURES)
def test_each_feature_gives_a_model_that_can_be_read(feature):
    text = generate(1, {feature})
    assert text == generate(1, [feature])
    assert len(system_of(text).properties) >= 5


def test_an_unknown_feature_is_refused():
    with pytest.raises(ValueError, match="telepathy"):
        generate(1, {"telepathy"})


def test_the_variants_change_names_and_order_only():
    text = generate(1, {"parallel"})
    assert reordered(text, 1) != text
    assert sorted(reordered(text, 1).split("\n")) == sorted(text.split("\n"))
    before, after = system_of(text), system_of(renamed(text, 1))
    assert len(before.state) == len(after.state)
    assert not before.state.keys() & after.state.keys()


@pytest.mark.parametrize(
    ("directives", "holds"),
    [
        (["ltl G F On"], False),
        (["ltl G F On", "fair Press"], True),
        (["ltl F On", "assume F Press"], True),
        (["ltl G (Off && Press -> X On)"], True),
        (["ltl Off U On"], False),
        (["ltl Off W On"], True),
        (["ltl G (On -> F[<=2 s] Off)"], True),
        (["ltl G (On -> F[<=1 s] Off)"], False),
        (["ltl G (press -> X !(F[<=1 s] Off))"], True),
        (["ltl G (press -> X !(F[<=2 s] Off))"], False),
        (["ltl F[<=1 events] On", "assume G !Surge"], True),
        (["ltl F[<=0 events] On", "assume G !Surge"], False),
        (["ctl AG (press -> On)"], True),
        (["ctl AG EF uses == 1"], False),
        (["ctl EG Off"], True),
        (["ctl EF EG On"], False),
        (["ctl A[Off U On]"], False),
    ],
)
def test_the_reference_on_formulas_with_known_answers(directives, holds):
    lines = "".join(f"//@fsm:{each}\n" for each in directives)
    reference = Reference(system_of(LAMP.replace("    attribute", f"{lines}    attribute")))
    assert next(iter(reference.properties.values())).holds is holds


def _with_property(result, position, **changes):
    changed = [replace(each, **changes) if n == position else each for n, each in enumerate(result.properties)]
    return replace(result, properties=tuple(changed))


def _with_longer_trace(result):
    trace = result.properties[0].trace
    return _with_property(result, 0, trace=replace(trace, steps=trace.steps * 2))


@pytest.mark.parametrize(
    ("subject", "spoil"),
    [
        ("verdict", lambda result: _with_property(result, 0, verdict=Verdict.PROVED)),
        ("verdict", lambda result: _with_property(result, 2, verdict=Verdict.UNKNOWN)),
        ("vacuity", lambda result: _with_property(result, 1, vacuous=False)),
        ("trace", _with_longer_trace),
        ("count", lambda result: replace(result, reachable_states=result.reachable_states + 1)),
        ("unreachable states", lambda result: replace(result, unreachable_states=())),
        ("dead transitions", lambda result: replace(result, dead_transitions=())),
        ("findings", lambda result: replace(result, findings=result.findings[1:])),
        ("range", lambda result: replace(result, ranges={"Lamp.uses": (0, 1)})),
        ("exception", lambda result: result.no_such_field),
    ],
)
def test_a_wrong_result_is_noticed(monkeypatch, subject, spoil):
    verify = comparison.verify_system
    monkeypatch.setattr(comparison, "verify_system", lambda *arguments: spoil(verify(*arguments)))
    assert {each[1] for each in compare(LAMP, ["bdd"]).disagreements} == {subject}


def test_shrinking_keeps_only_what_the_failure_needs(monkeypatch):
    verify = comparison.verify_system
    monkeypatch.setattr(comparison, "verify_system", lambda *given: replace(verify(*given), dead_transitions=()))
    small = shrink(LAMP, "bdd", "dead transitions")
    assert small.count("transition") == 1
    assert "@fsm" not in small
