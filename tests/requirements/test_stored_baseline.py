"""A baseline as the first release wrote it: `statecert -i model.sysml --json baseline.json` in `release/`."""

from dataclasses import replace
from pathlib import Path

import pytest

from statecert.model.expr import ZERO, const
from statecert.model.statements import Assign, If
from statecert.model.system import Premise
from statecert.simulate.traces import Narrator
from statecert.transform.mutants import mutations_of
from statecert.transform.rewriting import Rewriting
from support.building import built, unordered_effect

RELEASE = Path(__file__).parent / "release"
TEXT = (RELEASE / "model.sysml").read_text(encoding="utf-8")


def with_implied(system):
    def transition(each, _):
        if each.name != "go":
            return each
        first = each.effect[0]
        reset = Assign(first.span, first.target, ZERO, is_implied=True)
        return replace(each, effect=(reset, If(first.span, const(True), (reset,)), *each.effect))

    return Rewriting(transition=transition).of(system)


def with_a_premise(system):
    return replace(system, premises=(Premise("the level is held"),))


def changes(*edits, text=TEXT, **options):
    found = built(text, *edits, **options).verify().compared_with(RELEASE / "baseline.json").changes
    return [(each.kind, each.id) for each in found]


@pytest.mark.parametrize("edits", [(), (unordered_effect("go"),), (with_implied,), (with_a_premise,)])
def test_a_model_that_has_not_changed_has_no_changes(edits):
    assert changes(*edits) == []


def test_nor_has_it_in_the_order_of_the_text():
    assert changes(ordered=True) == []


def test_a_change_in_an_open_order_is_suspect():
    assert changes(unordered_effect("go"), text=TEXT.replace("level := 1", "level := 2")) == [("suspect", "R1")]


def test_a_new_premise_is_suspect_against_a_baseline_that_lists_them(tmp_path):
    (tmp_path / "new.json").write_text(built(TEXT).verify().to_json(), encoding="utf-8")
    (change,) = built(TEXT, with_a_premise).verify().compared_with(tmp_path / "new.json").changes
    assert (change.kind, change.id) == ("suspect", "the level is held")


def test_no_mutant_changes_what_is_implied():
    plain, implied = (built(TEXT, *edits)._project.systems[0] for edits in ((), (with_implied,)))
    mutations = mutations_of(implied, Narrator(implied).name_of)
    assert [each.change for each in mutations] == [each.change for each in mutations_of(plain, Narrator(plain).name_of)]
    for mutant in (each.rewriting.of(implied) for each in mutations if "level" in each.change or "1" in each.change):
        assert {each.value for each in mutant.statements() if isinstance(each, Assign) and each.is_implied} == {ZERO}
