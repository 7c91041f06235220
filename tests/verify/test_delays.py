"""Connections that hold each message for some time."""

import pytest

import statecert
from statecert.base.diagnostics import InputError
from support.charts import findings, verdicts, verified

ONCE = "transition first Ready accept Go do send new Frame(1) via p then Sent;"
TWICE = """state Half; transition first Ready accept Go do send new Frame(1) via p then Half;
    transition first Half accept Go do send new Frame(2) via p then Sent;"""
ARRIVES = "G (Sent -> F[<={} ms] last > 0)"
NOT_BEFORE = "G (Ready && Go -> !F[<={} ms] last > 0)"


def bus(delay, *formulas, sending=ONCE, directive=""):
    properties = "".join(f"//@fsm:ltl {each}\n" for each in formulas)
    return f"""package P {{ private import SI::*; private import ISQ::*;
        item def Go; item def Frame {{ attribute n : Integer; }} port def Line {{ out item data : Frame; }}
        part bus {{
            attribute last : Integer := 0; attribute latency : DurationValue = 5 [ms];
            part a {{ port p : Line; exhibit state m {{ entry; then Ready; state Ready;
                //@fsm:final
                state Sent; {sending} }} }}
            part b {{ port p : ~Line; exhibit state m {{ entry; then Hears; state Hears;
                transition first Hears accept f : Frame via p do assign last := f.n then Hears; }} }}
            {directive}
            {properties}
            //@fsm:delay {delay}
            connect a.p to b.p;
        }} }}"""


@pytest.mark.parametrize("engine", ["bdd", "explicit"])
@pytest.mark.parametrize(
    ("delay", "least", "most"),
    [("2 ms .. 5 ms", 2, 5), ("3 ms", 3, 3), ("2 .. 40 ms", 2, 40), ("1 [ms] .. latency", 1, 5)],
)
def test_both_ends_are_exact(delay, least, most, engine):
    formulas = ARRIVES.format(most), ARRIVES.format(most - 1), NOT_BEFORE.format(least - 1), NOT_BEFORE.format(least)
    results = verified(bus(delay, *formulas), engine=engine, explain=False)
    assert verdicts(results) == ["proved", "violated", "proved", "violated"]
    assert findings(results) == set()


def test_messages_keep_their_order_and_each_has_its_own_time():
    formulas = (
        "G (last == 2 -> G last == 2)",
        "G (Sent -> F[<=5 ms] last == 2)",
        "G (Half && Go -> !F[<=1 ms] last == 2)",
    )
    assert verdicts(verified(bus("2 ms .. 5 ms", *formulas, sending=TWICE))) == ["proved"] * 3


@pytest.mark.parametrize(("directive", "verdict"), [("", "bounded"), ("//@fsm:queue 6", "proved")])
def test_a_link_that_fills_is_no_proof(directive, verdict):
    periodic = "transition first Ready accept after 1 [ms] do send new Frame(1) via p then Ready;"
    results = verified(bus("5 ms", "G last < 2", sending=periodic, directive=directive), explain=False)
    assert verdicts(results) == [verdict]
    assert ("W_QUEUE_BOUND" in findings(results)) == (verdict == "bounded")


def test_without_time_a_message_arrives_in_the_end():
    results = verified(bus("2 ms .. 5 ms", "G (Sent -> F last == 1)", ARRIVES.format(5)), untimed=True)
    assert verdicts(results) == ["proved", "unknown"]


def test_results_and_pictures_show_only_what_is_written():
    text = bus("2 ms .. 5 ms", ARRIVES.format(4))
    (system,) = verified(text).systems
    assert [name.rpartition(".")[2] for name in system.ranges] == ["last"]
    trace = system.properties[0].trace
    assert trace.start.states == {"a": ("Ready",), "b": ("Hears",)}
    assert trace.steps[-1].states["a.p -> b.p"] == ("place1.Arriving",)
    for format in ("svg", "dot"):
        assert "Arriving" not in statecert.load_text(text).export(format)


@pytest.mark.parametrize("format", ["python", "mermaid", "plantuml", "sysml2"])
def test_an_export_that_cannot_carry_it_says_so(format):
    with pytest.raises(InputError, match="cannot carry the delay"):
        statecert.load_text(bus("2 ms")).export(format)


@pytest.mark.parametrize(
    ("delay", "message"),
    [
        ("5 ms .. 2 ms", "least time to the most"),
        ("2 .. 5", "expected a time"),
        ("2 kg", "expected a time"),
        ("last", "constant time"),
    ],
)
def test_a_bad_delay_is_an_error(delay, message):
    results = statecert.load_text(bus(delay)).verify()
    assert results.exit_code == 2
    assert message in results.diagnostics[0].message
