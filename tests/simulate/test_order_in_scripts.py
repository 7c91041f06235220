"""Orders in scripts, generated tests, logs and generated code."""

import json

import pytest

from statecert.base.diagnostics import InputError
from statecert.base.source import Source
from statecert.simulate.naming import Names
from statecert.simulate.playback import played
from statecert.testgen.suite import suite_for
from statecert.verify.options import VerifyOptions
from support.building import built, unordered_effect
from support.charts import machine
from support.running import command, imported, system_of

RACE = machine(
    """attribute x : Integer := 0; attribute y : Integer := 0;
    state R1 { entry assign x := 1; then A1; state A1; state B1; state C1;
        transition one first A1 accept Go do action { assign x := 3; then assign x := x * 2; } then B1;
        transition seen first B1 accept Look if x == 6 then C1;
        transition other first B1 accept Look if x == 4 then C1; }
    state R2 { entry assign x := 2; then A2; state A2; state B2;
        transition two first A2 accept Go do assign x := 4 then B2; }
    state R3 { entry; then A3; state A3; state B3;
        transition apart first A3 accept Go do assign y := 1 then B3; }""",
    parallel=True,
)


def failures(script, *edits, text=RACE):
    playback = played(Names(system_of(built(text, *edits))), Source("script", script))
    assert playback.expectations
    return [each.message for each in playback.failures]


@pytest.mark.parametrize(
    "script",
    [
        "expect x=2\nGo\nexpect x=4",
        "order R2\nstart\nexpect x=1\nGo\nexpect x=4",
        "order two one\nGo\nexpect x=6",
        "order apart\nGo\nexpect x=4",
        "order two\nLook\nGo\nexpect x=4",
    ],
)
def test_a_script_takes_the_order_of_the_text_unless_it_names_another(script):
    assert failures(script) == []


def test_a_script_numbers_the_order_of_an_action():
    assert failures("order two one one/2\nGo\nexpect x=3", unordered_effect("one")) == []


def test_a_misspelt_name_is_refused():
    with pytest.raises(InputError, match="twoo is not a transition, a state or a machine"):
        failures("order twoo\nGo")


def test_an_event_called_order_is_still_sent():
    text = "item def Order { attribute n : Integer; }\n" + machine(
        "entry; then A; state A; accept Order then B; state B;"
    )
    assert failures("order n=1\nexpect B", text=text) == []


def test_the_replayed_steps_show_the_order(tmp_path, capsys):
    (tmp_path / "m.sysml").write_text(RACE, encoding="utf-8")
    (tmp_path / "s").write_text("order two\nGo", encoding="utf-8")
    command(capsys, "-i", tmp_path / "m.sysml", "--trace", tmp_path / "s", "--trace-out", tmp_path / "o.json")
    assert json.loads((tmp_path / "o.json").read_text(encoding="utf-8"))["steps"][0]["order"] == [
        "two fires before one"
    ]


def test_a_generated_test_names_an_order_only_where_its_goal_needs_one():
    suite = suite_for(system_of(built(RACE)), VerifyOptions())
    assert not suite.undecided
    for name, needs_one in (("seen", True), ("other", False)):
        (script, *_) = (s for s in suite.scripts if any(t.transition.name == name and t.fires for t in s.covers))
        assert ("order two one" in script.text) == needs_one


@pytest.mark.parametrize(
    ("fired", "x", "free", "ordered"),
    [
        (["one", "two", "apart"], 4, "conforms", "conforms"),
        (["two", "one", "apart"], 6, "conforms", "unexplained"),
        (["apart", "one", "two"], 4, "conforms", "unexplained"),
        (["two", "one", "apart"], 4, "unexplained", "unexplained"),
        (["one", "two"], 4, "unexplained", "unexplained"),
    ],
)
def test_a_log_may_have_any_order_that_fits_its_values(fired, x, free, ordered):
    log = [{"event": "Go", "fired": fired, "variables": {"x": x}}]
    assert [built(RACE, ordered=each).monitor(log).outcome for each in (False, True)] == [free, ordered]


def test_generated_code_takes_the_order_of_the_text_and_says_so(monkeypatch):
    module = imported(built(RACE).export("python"), monkeypatch)
    system = module.System()
    system.send_Go()
    assert system.variables.x == 4
    assert "in the order of the text" in module.__doc__
