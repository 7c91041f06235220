"""`--simulate`: scripts, expectations, and writing any run down."""

import io
import json
import subprocess
import sys

import pytest

import statecert
from statecert.base.source import Source
from statecert.simulate.naming import Names
from statecert.simulate.playback import played
from statecert.simulate.transcript import script_of
from support.running import AWKWARD, ROOT, command, machine, random_model, random_run, system_of

DOOR = machine(
    """
    in attribute level : Integer { assert constraint { level >= 1 and level <= 9 } }
    attribute n : Integer := 0;
    attribute mode : Mode := Mode::slow;
    entry; then Shut;
    state Shut { defer Ping; }
    state Open { entry; then Wide; state Wide; }
    state Left; state Right;
    transition open first Shut accept m : Push if level > 2
        do action { assign n := m.force; then assign mode := m.mode; then send new Bell(n) via out1; } then Open;
    transition close first Open accept after 10 [s] then Shut;
    transition pong first Open accept Ping do assign n := n + 1;
    transition left first Shut accept Turn then Left;
    transition right first Shut accept Turn then Right;
    port out1;
    """,
    """enum def Mode { slow; fast; } item def Ping; item def Turn; item def Bell { attribute tone : Integer; }
    item def Push { attribute force : Integer; attribute mode : Mode; assert constraint { force >= 2 } }""",
)
PUMP = (ROOT / "examples/infusion_pump/fixed.sysml").read_text()


@pytest.fixture
def simulate(tmp_path, capsys):
    def run(script, model=DOOR, *flags):
        (tmp_path / "m.sysml").write_text(model, encoding="utf-8")
        (tmp_path / "s.trace").write_bytes(script if isinstance(script, bytes) else script.encode())
        return command(capsys, tmp_path / "m.sysml", "--trace", tmp_path / "s.trace", *flags)

    return run


@pytest.mark.parametrize(
    "script",
    [
        "set level=5\nPush force=7 mode=fast",
        "\ufeff# a comment\r\n\r\nlevel = 5\r\n  Push force=7, mode=Mode::fast;  # go\r\n",
        "push Force=7 mode=FAST level=5",
        "Push(force=7.0, mode='fast') level=5",
        '[{"event": "Push", "payload": {"force": 7, "mode": "fast", "level": 5}}]',
        '\ufeff [{"name": "set", "level": 5},\r\n {"name": "P::Push", "payload": {"force": 7e0, "mode": "fast"}}]',
    ],
)
def test_the_ways_to_write_one_event(simulate, tmp_path, script):
    code, _ = simulate(script, DOOR, "--trace-out", tmp_path / "out.json")
    found = json.loads((tmp_path / "out.json").read_text())
    assert (code, found["model"], found["initial_state"], found["final_state"]) == (0, "M", "Shut", "Wide")
    assert found["final_registers"] == {"n": 7, "mode": "fast"}
    (step,) = found["steps"]
    assert [step[key] for key in ("step", "from", "event", "to", "handled")] == [1, "Shut", "Push", "Wide", True]
    assert (step["exited"], step["entered"]) == (["Shut"], ["Open", "Wide"])
    assert step["emitted_events"] == [{"signal": "Bell", "to": [], "args": {"tone": 7}}]


@pytest.mark.parametrize(
    "script",
    [
        "",
        "Push\nexpect Shut\nexpect-fired !open",  # an input starts within its range, and a discarded event is no error
        "Push level=3\nexpect Open Wide !Shut n=2 mode=slow\nexpect-sent Bell tone=2",
        "Ping\nPing\nPush level=3\nexpect n=4\nexpect-fired open pong",
        "wait delta_ms=6000\nPush level=3\ntick delta_ms=9999.5\nexpect Open\nadvance delta_ms=0.5\nexpect Shut",
        "Turn\nexpect Left",
        "choose right\nTurn\nexpect Right",
        "manual\nPush level=3\nwait delta_ms=10000\nexpect Open\nPing\nfire close\nexpect Shut n=3",
    ],
)
def test_scripts_that_pass(simulate, script):
    code, printed = simulate(script)
    assert code == 0, printed


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("expect Open", "s.trace:1: Open is not active; the system is in Shut"),
        ("expect !Shut", "Shut is active"),
        ("Push level=3\nexpect n=3", "s.trace:2: n is 2, not 3"),
        ("Push level=3\nPing\nexpect-fired open", "open did not fire"),
        ("Turn\nexpect-fired !left", "left fired"),
        ("Turn\nexpect-sent Bell", "Bell was not sent"),
        ("Push level=3\nexpect-sent Bell tone=3", "Bell was sent with tone=2"),
        ("choose open\nTurn", "open was chosen, but could not fire"),
        ("arbitrary 3\nTurn", "no step needed the arbitrary value 3"),
        ("Ping\n" * 5, "a queue is full"),
        ("step", "has no step to take"),
        ("Push level=3\nfire close", "the timer of close is not due"),
        ("manual\nPush level=3\nwait delta_ms=10001", "time cannot pass beyond a running timer"),
        ("manual\nPing\nPush level=3\nTurn", "s.trace:4: M is busy"),
    ],
)
def test_scripts_that_fail(simulate, script, message):
    code, printed = simulate(script)
    assert code == 1 and message in printed, printed


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("Turn\nPsuh", "did you mean 'Push'"),
        ("Bell", "sent by the system itself"),
        ("Push forse=3", "did you mean 'force'"),
        ("Push force=1", "out of its range"),
        ("Push force=2.5", "not a value of the type Integer"),
        ("Push force=1e999999999", "not a value"),
        ("Push force=2 force=3", "two values"),
        ("Push mode=fsat", "did you mean 'fast'"),
        ("set level=10", "out of its range"),
        ("set n=1", "n is not an input"),
        ("wait", "wait delta_ms=N"),
        ("wait delta_ms=-1", "wait delta_ms=N"),
        ("Turn Turn", "expected: Event"),
        ("'Turn", "not closed"),
        ("expect", "expected: expect"),
        ("expect Opne", "did you mean 'Open'"),
        ("fire open", "neither a timer nor unscheduled"),
        ("Turn\nstart", "started already"),
        ("start n=1", "gives n its first value"),
        ('["Turn",', "not JSON"),
        ('["Turn", null]', "expected a name"),
        ('[{"event": "Push", "payload": {"force": [1]}}]', "force must be"),
        ('{"steps": []}', "not a JSON object"),
        ("[" * 100_000, "nested too deep"),
        ("Turn".encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda each: str(each)[:30],
)
def test_bad_scripts_are_refused_before_any_step(simulate, script, message):
    code, printed = simulate(script)
    assert code == 2 and message in printed and "s.trace" in printed and "start in" not in printed, printed


def test_standard_input(capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a.NeedLock\nexpect a.Holding b.Idle owner=1")))
    code, printed = command(capsys, ROOT / "examples/lease/fixed.sysml", "--simulate")
    assert code == 0 and "1 expectation met" in printed


def test_an_event_for_several_machines_needs_a_place(simulate):
    code, printed = simulate("NeedLock", (ROOT / "examples/lease/fixed.sysml").read_text())
    assert code == 2 and "write a.NeedLock or b.NeedLock" in printed


def test_the_order_of_internal_steps(simulate):
    script = "manual\nStart\nset linePressure=2e5\nstep {}\nexpect {}"
    assert simulate(script.format("motor", "Flowing Turning"), PUMP)[0] == 0
    assert simulate(script.format("supervisor", "Suspect Still"), PUMP)[0] == 0


def test_arbitrary_and_first_values(simulate):
    body = """attribute x : Natural { assert constraint { x >= 40 } } entry; then A; state A;
        transition first A accept Go do action read { out v = x; } then A;"""
    assert simulate("expect x=40\narbitrary 77\nGo\nexpect x=77", machine(body))[0] == 0
    assert simulate("start x=41\nexpect x=41", machine(body))[0] == 0
    assert simulate("start x=3", machine(body))[0] == 2
    assert "out of its bounds" in simulate("arbitrary -1\nGo", machine(body))[1]


def test_a_when_trigger_sees_each_change_of_an_input(simulate):
    body = """in attribute hot : Boolean; attribute n : Integer := 0; entry; then A; state A;
        transition first A accept when hot do assign n := n + 1;"""
    assert simulate("start\nhot=true\nhot=false\nhot=true\nexpect n=2", machine(body))[0] == 0


def test_events_that_have_the_names_of_commands(simulate):
    body = """entry; then A; state A; state B; state C; transition first A accept tick then B;
        transition first B accept expect then C; transition first C accept after 1 [s] then A;"""
    assert simulate("tick\n@expect B\nexpect\n@expect C\ntick delta_ms=1000\n@expect A", machine(body))[0] == 0


def test_runs_that_never_end_are_cut_short(simulate):
    code, printed = simulate("", machine("entry; then A; state A; transition first A if true then A;"))
    assert code == 1 and "still busy after 10,000 steps" in printed and len(printed.splitlines()) < 60
    code, printed = simulate("wait delta_ms=1e9", machine("entry; then A; state A; accept after 1 [s] then A;"))
    assert code == 2 and "more than 10,000 steps" in printed


def test_awkward_names(simulate):
    script = r"""import self=1 'a b'="it's" a_b='new # one'
        expect 'a b' !a_b 'x y'='it\'s' x_y="new # one"
        step
        'line\nbreak \"\"\" \\'
        expect-fired '!='
        expect value"""
    code, printed = simulate(script, AWKWARD)
    assert code == 0, printed


@pytest.mark.parametrize("seed", range(60))
def test_any_run_can_be_written_down_and_replayed(seed):
    system = system_of(random_model(seed))
    names, run = Names(system), random_run(system, seed, 4 + seed % 20)
    if not run:
        assert played(names, Source("script", "")).is_stuck
        return
    playback = played(names, Source("script", script_of(names, run)))
    assert playback.failures == [] and playback.expectations
    assert [each.step for each in playback.taken[: len(run)]] == [each.step for each in run]


def test_the_simulation_is_not_imported_to_verify():
    heavy = ("simulate.playback", "simulate.naming", "testgen", "monitoring", "export.python.file")
    code = f"import sys, statecert.cli.main; print([m for m in {heavy} if 'statecert.' + m in sys.modules])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_each_name_means_its_own_element():
    names = Names(system_of(statecert.load_text(AWKWARD)))
    for directory in (names.states, names.transitions, names.variables, names.events, names.arrivals):
        assert [directory.find(name) for name in directory.name.values()] == list(directory.name)
