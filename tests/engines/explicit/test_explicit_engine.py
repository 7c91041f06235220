"""The explicit engine's limits, and its place in the race."""

import subprocess
import sys

import pytest

from statecert import load_text
from statecert.engines.base import Deadline, Goal, Moment
from statecert.engines.explicit.native.memory import HEAP
from statecert.model.expr import FALSE
from support.protocols import at_leisure, decided, election, mutex, search_of, verdicts, verifier_of
from support.running import ROOT, machine

COUNTERS = machine(
    """attribute a : Integer := 0; attribute b : Integer := 0;
    entry; then On; state On;
    transition first On accept A do assign a := (a + 1) % 3000 then On;
    transition first On accept B do assign b := (b + 1) % 3000 then On;
    //@fsm:ltl G a + b < 6000
    //@fsm:ltl G a + b < 5""",
    "item def A; item def B;",
)


def slice_of(text):
    bench = verifier_of(text, "states").bench
    return bench.engine(bench.system.formulas).system


def test_running_out_of_memory_proves_nothing_and_leaves_short_runs_to_be_found(monkeypatch):
    monkeypatch.setattr(HEAP, "budget", HEAP.used + (8 << 20))
    holds, fails = decided(COUNTERS, "states").properties
    assert holds.verdict.value == "unknown"
    assert "MB for states was reached" in holds.reason
    assert (fails.verdict.value, len(fails.trace.steps)) == ("violated", 5)


def test_it_stops_at_its_deadline_and_goes_on_after_a_turn():
    engine, never = search_of("states", slice_of(COUNTERS.replace("3000", "300"))), Goal(FALSE, Moment.CONFIGURATION)
    assert engine.reach(never, (), Deadline(0)).reason == "the time limit of 0 s was reached"
    turns = 1
    while engine.reach(never, (), Deadline(600, work=1)).exists is None:
        turns += 1
    assert turns > 3
    assert engine.count(at_leisure()) == 300 * 300


def test_a_number_without_a_bound_gives_no_proof():
    holds, fails = decided(
        COUNTERS.replace("(a + 1) % 3000", "a + 1").replace("3000", "3").replace("a + b < 6000", "a >= 0"), "states"
    ).properties
    assert (holds.verdict.value, holds.reason) == ("unknown", "the data has no bound that could be found")
    assert fails.verdict.value == "violated"


def test_a_number_that_could_wrap_round_is_refused():
    (found, _) = decided(COUNTERS.replace("a + b < 6000", "a * a * a * b * b * b >= b - 1"), "states").properties
    assert (found.verdict.value, found.reason) == ("unknown", "a number can grow too large for the explicit engine")


def test_real_data_is_refused_by_name():
    text = COUNTERS.replace("a : Integer", "a : Real").replace("(a + 1) % 3000", "a / 3 + 1")
    (found, _) = load_text(text).verify(engine="explicit", explain=False).properties
    assert found.reason == "the explicit engine needs finite data, and P::M.a cannot be made finite".replace("P::", "")


def test_wide_inputs_are_split_and_not_listed():
    flags = [f"f{n}" for n in range(40)]
    text = machine(
        "".join(f"in {each} : Boolean;" for each in flags)
        + f"""in level : Integer {{ assert constraint {{ level >= 0 and level <= 1000000000 }} }}
        attribute limit : Integer := 1;
        entry; then Low; state Low; state High;
        transition first Low accept Go if {" and ".join(flags)} and 3 * level > 1000 * limit + 2999000000 then High;
        transition first High accept Go do assign limit := (limit + 7) % 2000 then Low;
        //@fsm:ltl G limit < 1002
        //@fsm:ltl G limit < 22
        //@fsm:ctl AG (Low && limit == 1 && level < 999666000 -> AX Low)""",
        "item def Go;",
    )
    result = decided(text, "states", reductions=False)
    assert verdicts(result) == ["violated", "violated", "proved"]
    assert [len(each.trace.steps) for each in result.properties[:2]] == [286, 6]


def test_a_step_with_too_many_outcomes_is_given_up(monkeypatch):
    monkeypatch.setattr(HEAP, "budget", HEAP.used + (64 << 20))
    text = machine(
        """in x : Integer { assert constraint { x >= 0 and x <= 100000 } }
        in y : Integer { assert constraint { y >= 0 and y <= 100000 } }
        entry; then A; state A; state B; transition first A accept Go if x * y == 9999999967 then B;
        //@fsm:ltl G !B""",
        "item def Go;",
    )
    engine = search_of("states", slice_of(text))
    answer = engine.reach(Goal(FALSE, Moment.CONFIGURATION), (), at_leisure())
    assert (answer.exists, answer.reason) == (None, "one configuration has too many steps for the explicit engine")


def test_it_overtakes_the_bdds_with_the_same_trace_every_time():
    model = load_text(mutex(3, 1000, margin=-1))
    first, second = (model.verify(explain=False).systems[0] for _ in range(2))
    assert [(each.verdict.value, each.engine) for each in first.properties[:2]] == [
        ("violated", "explicit"),
        ("proved", "explicit"),
    ]
    assert [each.trace for each in first.properties] == [each.trace for each in second.properties]


def test_a_small_model_loads_no_compiler():
    script = f"""import sys
sys.path.insert(0, {str(ROOT / "tests")!r})
from support.protocols import decided, election, mutex
for text in (mutex(2, 3), election(3, 3, "ltl F s0.m.Leader")):
    assert decided(text, "auto").checks_decided
print([name for name in sys.modules if "llvm" in name or ".kernels" in name])"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_it_runs_beside_the_bdds_in_a_small_address_space(tmp_path):
    (tmp_path / "m.sysml").write_text(election(14, 14, "ltl F s0.m.Leader"))
    call = f"ulimit -v 1500000; exec {sys.executable} -m statecert -i m.sysml --verify --engine explicit --json -"
    done = subprocess.run(["sh", "-c", call], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, '"engine": "explicit"' in done.stdout) == (0, True)
