"""The search for cut sets, and what it says when it cannot finish."""

import json
from itertools import product
from math import prod
from random import Random

import pytest

from statecert.results.fault_trees import Gate, tree_of
from statecert.verify import cut_sets as search
from statecert.verify.probability import quantified
from statecert.verify.results import CutSet, CutSets
from support.charts import findings, verified
from support.faults import LINK, cut_sets, rig

NAMES = "abcde"
UNITS = " ".join(f"attribute {each} : Boolean = true;" for each in NAMES)
UNITS += " exhibit state m { entry; then S; state S; transition first S accept Go then S; }"
FAULTS = [f"fault {each.upper()}1 on={each} mode=inverted p=0.1" for each in NAMES]
CLAIM = "ltl G (a && (b || c) && (c || d || e))"


def as_json(results):
    return json.loads(results.to_json())["systems"][0]["properties"][0]


@pytest.mark.parametrize("engine", ["auto", "explicit", "induction"])
def test_every_engine_finds_the_same_sets(engine):
    text = rig(UNITS, *FAULTS, CLAIM, "ctl AG (b || d)", "ltl F G (d || e)", "faults at most 0")
    assert cut_sets(text, engine=engine) == [["A1", "B1 C1", "C1 D1 E1"], ["B1 D1"], ["D1 E1"]]


def test_each_set_has_a_run_with_just_its_faults():
    for each in verified(rig(UNITS, *FAULTS, CLAIM), cut_sets=True).properties[0].cut_sets.sets:
        assert sorted(mark.name for step in each.trace.steps for mark in step.faults) == list(each.faults)


def test_a_fault_counts_in_the_very_step_that_breaks_the_property():
    assert cut_sets(rig(UNITS, "fault Go", FAULTS[0], "ltl G (Go -> a)", "ltl G !Go")) == [["Go A1"], ["Go"]]


def test_a_fault_counts_if_the_run_needs_it_to_go_on_fairly():
    assert cut_sets(rig(UNITS, *FAULTS[:2], "assume G (A1 -> F B1)", "ltl G a")) == [["A1 B1"]]


def test_real_data():
    body = """in attribute level : Real { assert constraint { level >= 0 and level <= 1 } }
        attribute seen : Real = level;
        attribute total : Real := 0.0; attribute ok : Boolean = true;
        exhibit state m { entry; then S; state S; transition first S accept Go if not ok or seen <= 1
            do assign total := (total + seen) / 2 then S; }"""
    faults = "fault Wild on=seen mode=any", "fault Held on=seen mode=stuck", "fault Open on=ok mode=inverted"
    assert cut_sets(rig(body, *faults, "ltl G total <= 1")) == [["Wild Open"]]


def test_a_limit_on_the_order_shows():
    results = verified(rig(UNITS, *FAULTS, CLAIM), cut_sets=True, max_order=2)
    found = as_json(results)
    assert (found["cut_sets"], found["cut_sets_complete"], found["cut_sets_complete_to"]) == (
        [["A1"], ["B1", "C1"]],
        False,
        2,
    )
    assert (found["probability"], found["probability_is_lower_bound"]) == (pytest.approx(0.109), True)
    assert "W_UNDECIDED" not in findings(results)


def test_a_search_that_ends_early_never_looks_complete(monkeypatch):
    monkeypatch.setattr(search, "MOST_CUT_SETS", 2)
    results = verified(rig(UNITS, *FAULTS, CLAIM, "faults at most 0"), cut_sets=True, jobs=1)
    found = as_json(results)
    assert (found["verdict"], results.exit_code, found["cut_sets_complete"]) == ("proved", 3, False)
    assert found["probability_is_lower_bound"] or found["probability"] is None


def test_faults_that_fill_a_queue_leave_the_larger_sets_open():
    chatty = LINK.replace(
        "state Done;",
        "state Done; transition first Done accept after 1 [s] do send new Msg(false) to receiver then Done;",
    )
    found = as_json(
        verified(rig(chatty, "fault Slow on=Msg mode=late", "ltl G !got", "faults at most 0"), cut_sets=True)
    )
    assert (found["verdict"], found["cut_sets"], found["cut_sets_complete_to"], found["probability"]) == (
        "proved",
        None,
        0,
        None,
    )
    assert "queue" in found["cut_sets_reason"]


def test_without_faults_the_verdict_tells():
    results = verified(rig(UNITS, "ltl G a", "ltl G !Go", "ctl EF S"), cut_sets=True)
    assert [each.get("cut_sets", "none") for each in json.loads(results.to_json())["systems"][0]["properties"]] == [
        [],
        [[]],
        "none",
    ]


def random_sets(seed):
    random = Random(seed)
    drawn = {frozenset(random.sample("abcdefg", random.randint(1, 4))) for _ in range(random.randint(1, 12))}
    return sorted(tuple(sorted(each)) for each in drawn if not any(other < each for other in drawn))


def holds(part, chosen):
    if isinstance(part, Gate):
        return (all if part.kind == "and" else any)(holds(each, chosen) for each in part.inputs)
    return part in chosen


@pytest.mark.parametrize("seed", range(20))
def test_trees_and_probabilities_agree_with_the_truth_table(seed):
    sets, figures = random_sets(seed), {name: Random(f"{seed}{name}").random() for name in "abcdefg"}
    tree = tree_of(CutSets(tuple(CutSet(each, None) for each in sets)))
    rows = [{name for name, bit in zip(figures, bits, strict=True) if bit} for bits in product((0, 1), repeat=7)]
    failing = [row for row in rows if any(row.issuperset(each) for each in sets)]
    assert [row for row in rows if holds(tree, row)] == failing

    def chance(given):
        return sum(prod(p if name in row else 1 - p for name, p in given.items()) for row in failing)

    total, importance = quantified(sets, figures)
    assert total == pytest.approx(chance(figures))
    for each in importance:
        surely, never = (chance(figures | {each.fault: p}) for p in (1, 0))
        assert (each.birnbaum, each.criticality) == pytest.approx((surely - never, 1 - never / total), abs=1e-9)
