"""Timers whose length varies."""

from fractions import Fraction

import pytest

import statecert
from support.charts import findings, machine, verdicts, verified
from support.running import imported

BY_MODE = "attribute d : DurationValue := 100 [ms];"


def ranged(low, high, prefix="in"):
    return f"{prefix} attribute d : DurationValue {{ assert constraint {{ d >= {low} [ms] and d <= {high} [ms] }} }}"


def watchdog(data, *formulas, length="d", arming="", more=""):
    body = f"""{data} entry; then Idle; state Idle; state Armed; state Rung;
        transition first Idle accept Arm {arming} then Armed;
        transition first Armed accept after {length} then Rung;
        transition first Rung accept Reset then Idle; {more}"""
    directives = (f"{'ctl' if each[0] in 'AE' else 'ltl'} {each}" for each in formulas)
    return f"package P {{ private import ISQ::*; private import SI::*; {machine(body, *directives)} }}"


def within(most):
    return f"G (Armed -> F[<={most} ms] Rung)"


def not_within(least):
    return f"G (Idle && Arm -> !F[<={least} ms] Rung)"


@pytest.mark.parametrize("engine", ["bdd", "explicit"])
@pytest.mark.parametrize(
    ("data", "length", "least", "most"),
    [
        (ranged(90, 110), "d", 90, 110),
        (ranged(90, 110), "d + 5 [ms]", 95, 115),
        (ranged(9, 11), "2 * d", 18, 22),
        ("in attribute n : Integer { assert constraint { n >= 2 and n <= 4 } }", "n * 10 [ms]", 20, 40),
    ],
)
def test_both_ends_of_a_range_are_exact(data, length, least, most, engine):
    formulas = within(most), within(most - 1), not_within(least - 1), not_within(least)
    results = verified(watchdog(data, *formulas, length=length), engine=engine, explain=False)
    assert verdicts(results) == ["proved", "violated", "proved", "violated"]


def test_the_length_is_read_at_entry():
    stretch = "transition first Armed accept Stretch do assign d := 100 [ms];"
    text = watchdog(BY_MODE, within(20), not_within(19), arming="do assign d := 20 [ms]", more=stretch)
    assert verdicts(verified(text)) == ["proved", "proved"]


def test_the_length_is_read_after_the_entry_action():
    text = watchdog(BY_MODE, within(20)).replace("state Armed;", "state Armed { entry assign d := 20 [ms]; }")
    assert verdicts(verified(text)) == ["proved"]


def test_a_negative_length_is_zero():
    assert verdicts(
        verified(watchdog("attribute d : DurationValue := 1 [s];", within(0), arming="do assign d := -1 [s]"))
    ) == ["proved"]


def test_a_shorter_timer_always_wins():
    rival = "transition first Armed accept after 50 [ms] then Idle;"
    results = verified(watchdog(ranged(90, 110), "EF Rung", more=rival))
    assert verdicts(results) == ["violated"]
    assert "W_DEAD_TRANSITION" in findings(results)


def test_a_parameter_is_the_same_for_a_whole_run():
    rival = """state Early; transition first Armed accept after 100 [ms] then Early;
        transition first Early accept Reset then Idle;"""
    formulas = "G (Rung && d <= 90 [ms] -> G !Early)", "G (Rung -> G !Early)"  # at 100 ms either timer may win
    assert verdicts(verified(watchdog(ranged(90, 110, "constant"), *formulas, more=rival))) == ["proved", "violated"]


def test_a_rounded_timer_gives_no_false_verdict():
    """Every length is below 100 ms, but one that is rounded up is not."""
    data = "in attribute d : DurationValue { assert constraint { d > 90 [ms] and d < 100 [ms] } }"
    rival = "state Early; transition first Armed accept after 100 [ms] then Early;"
    results = verified(
        watchdog(data, within(100).replace("Rung", "(Rung || Early)"), "G !Early", "EF Early", more=rival)
    )
    assert verdicts(results) == ["proved", "unknown", "unknown"]


def test_a_length_with_no_bound_proves_nothing():
    results = verified(watchdog("in attribute d : DurationValue;", "G !(Idle && Rung)", within(10)))
    assert verdicts(results) == ["unknown", "violated"]
    assert "W_TIMER_LIMIT" in findings(results)


@pytest.mark.parametrize(("format", "name"), [("sysml2", "m.sysml"), ("mermaid", "m.mmd"), ("plantuml", "m.puml")])
def test_an_export_reads_back(format, name):
    text = watchdog(BY_MODE, within(20), within(19), arming="do assign d := 20 [ms]")
    exported = statecert.load_text(text).export(format)
    assert verdicts(statecert.load_text(exported, name=name).verify()) == ["proved", "violated"]


def test_generated_code_reads_the_length(monkeypatch):
    model = statecert.load_text(watchdog(BY_MODE, arming="do assign d := 20 [ms]"))
    module = imported(model.export("python"), monkeypatch)
    monkeypatch.setattr(module.Hooks, "now", lambda _: Fraction(0))
    system = module.System()
    system.send_Arm()
    assert system.next_timeout == Fraction("0.02")
