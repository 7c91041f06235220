"""`--monitor`, and `Model.monitor`."""

import gc
import io
import json
import sys
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from fractions import Fraction
from random import Random

import pytest

import statecert
from differential.generator import generate
from differential.state_graph import StateGraph, TooLargeError
from statecert.model.system import Logic
from statecert.model.witness import Cause
from statecert.monitoring import monitor as monitoring
from statecert.monitoring.logs import monitor_log
from statecert.simulate.expectations import leaves_of
from statecert.simulate.naming import Names, field_name
from statecert.simulate.runs import NO, Run
from statecert.simulate.simulator import Simulator
from statecert.simulate.values import text_of
from support.audit.running import DOOR
from support.running import ROOT, command, machine, random_model, random_run, system_of

FORK = machine(
    """
    //@fsm:property NeverBad = "G !Bad";
    //@fsm:property Ends = "G (Left -> F Idle)";
    //@fsm:property Resets = "AG EF Idle";
    //@fsm:property Small = "AG n < 9";
    in attribute level : Real { assert constraint { level >= 0 and level <= 9 } }
    attribute n : Integer := 0;
    entry; then Idle;
    state Idle; state Left; state Right; state Passing; state Bad;
    transition left first Idle accept Go then Left;
    transition right first Idle accept Go then Right;
    transition first Left accept Next if level > 2.5 do send new Inner() to self then Passing;
    transition first Passing accept Inner then Idle;
    transition first Right accept Next then Bad;
    transition first Right accept after 100 [ms] then Idle;
    transition first Idle accept m : Set do assign n := m.v * 2;
    """,
    "item def Set { attribute v : Natural; }",
)
PUMP = ROOT / "examples/infusion_pump"


def outcome(log, model=FORK, **options):
    result = statecert.load_text(model).monitor(log, **options)
    return result.outcome, result.line


GO, NEXT = {"event": "Go"}, {"event": "Next"}


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ([GO, {"states": ["Right"]}], ("conforms", None)),
        ([GO, NEXT | {"states": ["Passing"]}], ("conforms", None)),
        ([GO | {"from": "Idle", "state": "Left"}, {"event": "", "state": "Left"}], ("conforms", None)),
        ([GO | {"state": "Left"}, NEXT, GO | {"state": "Right"}], ("conforms", None)),  # a step that is not logged
        ([GO | {"state": "Left"}, NEXT, {"event": "Inner", "state": "Idle"}], ("conforms", None)),
        ([GO, {"event": "Inner"}], ("unexplained", 2)),
        ([GO | {"state": "Left"}, {"state": "Right"}], ("unexplained", 2)),
        ([GO | {"inputs": {"level": 2.5}}, NEXT | {"state": "Passing"}], ("unexplained", 2)),
        ([GO | {"inputs": {"level": 2.5}}, NEXT | {"state": "Passing", "inputs": {"level": 2.51}}], ("conforms", None)),
        ([{"inputs": {"level": 9.1}}], ("unexplained", 1)),
        ([GO | {"fired": ["right"]}, {"state": "Left"}], ("unexplained", 2)),
        ([GO | {"fired": []}], ("unexplained", 1)),
        ([GO, NEXT | {"state": "Bad"}, GO], ("violated", 2)),
        ([GO, NEXT], ("undecided", 2)),  # it may be in Bad
        ([GO, NEXT, {"state": "Idle"}], ("conforms", None)),
        ([{"event": "Set", "payload": {"v": 4}, "variables": {"n": 8}}], ("conforms", None)),
        ([{"event": "Set", "payload": {"v": 4}, "variables": {"n": 6}}], ("unexplained", 1)),
        ([{"event": "Set", "payload": {"v": -1}}], ("unexplained", 1)),
        ([{"event": "Set", "payload": {"v": 5}}], ("violated", 1)),
        ([{"event": "Set", "variables": {"n": -200}}], ("undecided", 1)),  # not every payload can be tried
    ],
)
def test_outcomes(log, expected):
    assert outcome(log) == expected


@pytest.mark.parametrize(
    ("after", "state", "tolerance", "fits"),
    [
        (99.9, "Right", 0, True),
        (99.9, "Idle", 0, False),
        (100, "Right", 0, True),
        (100, "Idle", 0, True),
        (100.1, "Right", 0, False),
        (105, "Right", 5, True),
        (95, "Idle", 5, True),
        (106, "Right", 5, False),
        (94, "Idle", 5, False),
    ],
)
def test_timers(after, state, tolerance, fits):
    start = 1_700_000_000_033
    log = [{"time_ms": start - 7}, GO | {"time_ms": start, "state": "Right", "inputs": {"level": 0}}]
    log.append({"time_ms": str(start + Fraction(str(after))), "state": state})
    assert outcome(log, tolerance_ms=tolerance) == (("conforms", None) if fits else ("unexplained", 3))


@pytest.mark.parametrize(
    ("key", "later", "fits"),
    [
        ("timestamp", "2024-03-01T00:00:00.05Z", True),
        ("timestamp", "2024-03-01T00:00:00.050000001Z", False),
        ("@timestamp", "2024-03-01T01:30:00.050+01:30", True),
        ("ts", "2024-02-29T19:00:00.051-0500", False),
        ("Time", "2024-03-01 00:00:00,050", True),
        ("time", datetime(2024, 3, 1, microsecond=50_001, tzinfo=UTC), False),
    ],
)
def test_timestamps(key, later, fits):
    log = [GO | {key: "2024-02-29T23:59:59.950Z", "state": "Right", "inputs": {"level": 0}}]
    assert outcome([*log, {key: later, "state": "Right"}]) == (("conforms", None) if fits else ("unexplained", 2))


def test_a_timestamp_yields_to_time_ms_and_a_number_of_no_known_unit_is_ignored():
    for entry in ({"time_ms": 0, "timestamp": "2024-03-01T00:00:00Z"}, {"timestamp": 1709251200}):
        assert "these keys were ignored: timestamp" in statecert.load_text(FORK).monitor([GO | entry]).notes


def test_what_is_cached_for_one_delay_does_not_serve_another():
    lap = [(0, GO | {"state": "Right", "inputs": {"level": 0}}), (50, {"state": "Right"}), (200, {"state": "Idle"})]
    log = [entry | {"time_ms": 1000 * number + time} for number in range(4) for time, entry in lap]
    assert outcome(log) == ("conforms", None)
    log[-2]["time_ms"] += 51
    assert outcome(log) == ("unexplained", 11)


def test_without_times_a_timer_may_expire_at_any_moment():
    result = statecert.load_text(FORK).monitor([GO | {"state": "Right"}, {"state": "Idle"}])
    assert result.outcome == "conforms" and any("any moment" in each for each in result.notes)


def test_what_is_not_monitored_is_named():
    result = statecert.load_text(FORK).monitor([GO])
    assert result.monitored == ("NeverBad", "Small") and list(result.not_monitored) == ["Ends", "Resets"]
    assert (
        "no time_ms" in statecert.load(PUMP / "fixed.sysml").monitor([{"event": "Start"}]).not_monitored["StopsInTime"]
    )


def test_a_deadline():
    log = [{"time_ms": 0, "event": "Start", "inputs": {"linePressure": 0}}]
    log += [{"time_ms": 30, "inputs": {"linePressure": 2e5}}, {"time_ms": 530}, {"time_ms": 531}, {"time_ms": 900}]
    assert statecert.load(PUMP / "fixed.sysml").monitor(log).outcome == "conforms"
    result = statecert.load(PUMP / "faulty.sysml").monitor(log)
    assert (result.outcome, result.line, result.broken) == ("violated", 4, ("StopsInTime",))


@pytest.fixture
def monitor(tmp_path, capsys):
    def run(text, *flags):
        (tmp_path / "m.sysml").write_text(FORK)
        (tmp_path / "log.jsonl").write_bytes(text if isinstance(text, bytes) else text.encode())
        return command(capsys, tmp_path / "m.sysml", "--monitor", tmp_path / "log.jsonl", *flags)

    return run


def test_the_command(monitor):
    code, printed = monitor('\ufeff{"Event": "go", "STATES": "left", "level": "info"}\r\n\r\n{"state": "Right"}\r\n')
    assert code == 1 and "log.jsonl:3: the model cannot have these states" in printed
    assert "the model allows: Left" in printed and "ignored: level" in printed and "not monitored: Ends" in printed
    assert monitor('{"event": "Go"}')[0] == 0
    assert monitor('{"event": "Go"}\n{"event": "Next"}')[0] == 3


def test_a_value_in_words_is_not_passed_over():
    model = statecert.load_text(DOOR)
    with pytest.raises(statecert.InputError, match="is_open is not a key of a log, but it is a variable"):
        model.monitor([{"event": "Lock", "is_open": "true"}])


def test_standard_input(capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b'{"event": "Start", "states": ["Turning"]}\n')))
    code, printed = command(capsys, PUMP / "fixed.sysml", "--monitor", "-")
    assert code == 0 and "1 entry read" in printed


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"event": "Go"', "not JSON"),
        ('["Go"]', "expected a JSON object"),
        ('{"event": "Goo"}', "did you mean 'Go'"),
        ('{"event": ["Go"]}', "for event"),
        ('{"states": ["Idel"]}', "did you mean 'Idle'"),
        ('{"stats": ["Bad"]}', "did you mean 'states'"),
        ('{"message": "hello"}', "none of the keys"),
        ('{"event": "Next", "to": "Bad"}', "to is not a key of a log, but it names a state"),
        ('{"event": "Next", "active": ["Bad"]}', "active is not a key of a log, but it names a state"),
        ('{"event": "Next", "extra": {"state": "Bad"}}', "extra is not a key of a log, but its state names a state"),
        ('{"event": "Next", "vars": {"n": 4}}', "its n is a variable"),
        ('{"trigger": "Next", "state": "Idle"}', "it names an event"),
        ('{"event": "Next", "level": 2.5}', "it is an input"),
        ('{"event": "Next", "n": 4}', "it is a variable"),
        ('{"state": {"M": "Idle"}}', "expected a list"),
        ('{"variables": {"n": 1.5}}', "not a value of the type Integer"),
        ('{"variables": {"n": null}}', "for n"),
        ('{"variables": [1]}', "expected an object"),
        ('{"inputs": {"level": NaN}}', "not a value"),
        ('{"inputs": {"level": 1e999999999}}', "not a value"),
        ('{"payload": {"v": 1}}', "no event"),
        ('{"time_ms": 3}', "in every entry, or in none"),
        ('{"event": ' + "[" * 100_000, "nested too deep"),
        ('{"event": "' + "x" * 1_000_000 + '"}', "longer than"),
    ],
    ids=lambda each: each[:30],
)
def test_a_bad_entry_is_refused_with_its_line(monitor, line, message):
    code, printed = monitor(f'{{"event": "Go"}}\n\n{line}\n')
    assert code == 2 and message in printed and "log.jsonl:3" in printed, printed[:500]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "has no entries"),
        ('{"event": "Go"}'.encode("utf-16"), "not UTF-8"),
        ('{"time_ms": 2}\n{"time_ms": 1}', "earlier than"),
        ('{"time_ms": 2, "msg": "Go -> Bad"}', "no event, state or value to check"),
        ('{"time_ms": "2024-01-01T00:00:00"}', "a number of milliseconds"),
        ('{"timestamp": "2023-02-29T00:00:00Z"}', "not a date and time"),
    ],
)
def test_bad_logs(monitor, text, message):
    code, printed = monitor(text)
    assert code == 2 and message in printed


def test_memory_does_not_grow_with_the_log(monkeypatch):
    monkeypatch.setattr(monitoring, "_MOST_CACHED", 100)
    body = "attribute n : Integer := 0; entry; then A; state A; transition first A accept Go do assign n := n + 1;"
    blocks = []

    def entries():
        for number in range(1, 1001):
            if number % 250 == 0:
                gc.collect()
                blocks.append(sys.getallocatedblocks())
            yield json.dumps(GO | {"variables": {"n": number}})

    assert outcome(entries(), machine(body)) == ("conforms", None)
    assert blocks[-1] - blocks[0] < 5000  # with nothing forgotten, each entry would leave some 80


def log_of(system, run, is_complete):
    """With an entry for each step; or only for the events and the changes of the inputs."""
    names, time, log = Names(system), 0, []
    for taken, following in zip(run, [*run[1:], None], strict=True):
        step = taken.step
        entry = {"inputs": {names.inputs.name[term]: text_of(each, term.sort) for term, each in step.inputs.items()}}
        if step.ticks:
            log.append({"time_ms": str(time), **entry, **({"fired": []} if is_complete else {})})
        time += step.ticks * system.tick * 1000
        entry |= {"time_ms": str(time), "states": [names.states.name[each] for each in leaves_of(names, step.after)]}
        if step.stimulus.cause is Cause.ENVIRONMENT:
            payload = {field_name(term): text_of(each, term.sort) for term, each in step.payload.items()}
            entry |= {"event": names.arrivals.name[step.stimulus], "payload": payload}
        if is_complete:
            entry["fired"] = [names.transitions.name[each] for each in step.fired]
            entry["variables"] = {names.variables.name[t]: text_of(v, t.sort) for t, v in step.after.values.items()}
        is_needed = "event" in entry or not log or not following or log[-1]["inputs"] != entry["inputs"]
        log += [entry] if is_complete or is_needed or step.stimulus.cause is Cause.UNSCHEDULED else []
    return log


def seeds(count):
    """23 passes too, but its machines never rest, so each entry takes a search up to the limit."""
    return [each for each in range(count + 1) if each != 23]


@pytest.mark.parametrize("seed", seeds(40))
def test_a_run_of_a_random_model_is_explained(seed):
    system = replace(system_of(random_model(seed)), properties=())
    run = random_run(system, seed, 20) or pytest.skip("it cannot start")
    for is_complete in (True, False):
        log = log_of(system, run, is_complete)
        assert monitor_log(system, log, 0).outcome == "conforms"
    timeless = [{key: value for key, value in each.items() if key != "time_ms"} for each in log_of(system, run, True)]
    assert monitor_log(system, timeless, 0).outcome == "conforms"
    wrong = log_of(system, run, True)
    names = Names(system)
    others = [
        name for each, name in names.states.name.items() if not each.children and each not in run[-1].step.after.active
    ]
    if others and run[-1].step.fired:
        wrong[-1]["states"] = others[:1]
        result = monitor_log(system, wrong, 0)
        assert result.outcome != "conforms" and result.line == len(wrong)


@pytest.mark.parametrize("seed", seeds(40))
def test_a_run_that_breaks_a_property_is_never_passed(seed):
    system = system_of(random_model(seed))
    taken = random_run(system, seed, 15) or pytest.skip("it cannot start")
    log = log_of(system, taken, True)
    run = Run(Simulator(system), taken[0].step, tuple(each.step for each in taken[1:]), taken[-1].step.inputs)
    for claim in (each for each in system.properties if each.logic is Logic.LTL):
        result = monitor_log(replace(system, properties=(claim,)), log, 0)
        if result.monitored and run.truth(claim.formula) == NO:
            assert result.outcome in ("violated", "undecided") and result.broken == (claim.id,)
        else:
            assert result.outcome != "unexplained"


def first_unexplained(graph, log):
    """By the whole state graph. Each entry is a stimulus and a state that is active some unlogged steps later."""
    leaving = defaultdict(list)
    for edge in graph.edges:
        leaving[edge.source].append(edge)

    def closure(numbers):
        found = list(numbers)
        for number in found:
            unlogged = {each.target for each in leaving[number] if each.step.stimulus.cause is not Cause.ENVIRONMENT}
            found += unlogged.difference(found)
        return found

    at = graph.initial
    for line, (stimulus, state) in enumerate(log, 1):
        reached = {each.target for number in closure(at) for each in leaving[number] if each.step.stimulus == stimulus}
        at = [each for each in closure(reached) if state in graph.configurations[each].active]
        if not at:
            return line
    return None


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 6, 7, 8, 9, 10])  # 5 gives a model that takes half a minute
def test_a_made_up_log_fails_where_the_state_graph_says(seed):
    system = replace(system_of(statecert.load_text(generate(seed), untimed=True)), properties=())
    try:
        graph = StateGraph(system)
    except TooLargeError:
        pytest.skip("it has too many steps to list")
    names, random = Names(system), Random(seed)
    steps = [each.step for each in graph.edges if each.step.stimulus.cause is Cause.ENVIRONMENT]
    for _ in range(8 if steps else 0):
        log = [(each.stimulus, random.choice(leaves_of(names, each.after))) for each in random.choices(steps, k=5)]
        written = [{"event": names.arrivals.name[event], "state": names.states.name[state]} for event, state in log]
        result, line = monitor_log(system, written, 0), first_unexplained(graph, log)
        if result.outcome == "undecided":  # it has tried only some values of an input, and so can stop too early
            assert line is None or result.line <= line, written
        else:
            assert result.line == line, written
