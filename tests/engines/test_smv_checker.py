"""`--engine nuxmv`: with NuSMV itself, and with stand-ins that misbehave."""

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

import pytest

from statecert.base.diagnostics import Code, InputError
from statecert.engines.nuxmv.engine import Outcome, run_nuxmv
from statecert.export.smv.model import export_smv
from statecert.frontend.project import load_project
from statecert.lower.commands import lower
from statecert.lower.witnesses import witness_of
from statecert.simulate.replay import replay
from statecert.simulate.runs import NO
from support.nusmv import require_nusmv, system_of

LIFT = """package Tower {
    private import ScalarValues::*;
    item def Call { attribute weight : Real; }
    state def Lift {
        //@fsm:ltl G (Moving -> F Parked)
        //@fsm:ltl G F Moving
        //@fsm:ctl AG !Moving
        //@fsm:ctl AG AF Moving
        attribute trips : Integer := 0;
        entry; then Parked;
        state Parked; state Moving;
        transition leaves first Parked accept call : Call if call.weight > 0.25 and call.weight < 0.5
            do assign trips := trips + 1 then Moving;
        transition first Moving then Parked;
    }
}"""
ENDLESS = LIFT.replace("G F Moving", "G trips >= 0")

# Follows the script as the real programs do. `answer(name)` prints what a check gives.
STAND_IN = """#!{python}
import sys, time
def honest(name):
    print("-- specification x  is", "false" if name.startswith("no_run") else "true")
def answer(name):
    if "LTL_01" not in name:
        return honest(name)
    {misbehaviour}
for line in open(sys.argv[sys.argv.index("-source") + 1]):
    words = line.split()
    print(line, end="", file=open({log!r}, "a"))
    if words[0] == "echo":
        print(*words[1:], flush=True)
    elif words[0].startswith("check_"):
        answer(words[-1])
"""

Install = Callable[..., None]


@pytest.fixture
def real(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PATH", f"{require_nusmv().parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def stand_in(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Install:
    def install(misbehaviour: str, name: str = "NuSMV") -> None:
        program = tmp_path / "a folder" / name
        program.parent.mkdir()
        program.write_text(STAND_IN.format(python=sys.executable, misbehaviour=misbehaviour, log=str(tmp_path / "log")))
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(program.parent))

    return install


def test_verdicts_and_counterexamples_come_back(tmp_path: Path, real: None) -> None:
    system = system_of(LIFT, tmp_path)
    outcomes = run_nuxmv(system, 60)
    verdicts = {name: each.holds for name, each in outcomes.items()}
    assert verdicts == {"LTL-01": True, "LTL-02": False, "CTL-01": False, "CTL-02": False}
    lasso, prefix = outcomes["LTL-02"].path, outcomes["CTL-01"].path
    assert lasso and prefix and outcomes["CTL-02"].path is None
    run = replay(system, witness_of(lasso, system, lower(system)), frozenset())
    assert run.truth(next(each.formula for each in system.properties if each.id == "LTL-02")) == NO
    (move,) = witness_of(prefix, system, lower(system)).moves
    assert [each.name for each in move.fired] == ["leaves"]
    assert all(0.25 < weight < 0.5 for weight in move.payload.values())


def test_nothing_holds_for_lack_of_assumed_runs(tmp_path: Path, real: None) -> None:
    outcomes = run_nuxmv(system_of(LIFT.replace("entry;", "//@fsm:assume G Moving\nentry;"), tmp_path), 60)
    assert [outcomes[name].reason for name in ("LTL-01", "LTL-02")] == ["no fair run meets the assumptions"] * 2
    assert [each.holds for each in outcomes.values()].count(None) == 2


def test_nothing_holds_for_lack_of_fair_runs(tmp_path: Path, real: None) -> None:
    outcomes = run_nuxmv(system_of(LIFT.replace("entry;", "//@fsm:fair Moving && Parked\nentry;"), tmp_path), 60)
    assert [each.holds for each in outcomes.values()] == [None] * 4


def test_nusmv_is_stopped_at_the_time_limit(tmp_path: Path, real: None) -> None:
    model = """package Mill { private import ScalarValues::*; item def Turn;
    state def Wheel {
        //@fsm:ltl G turns < 900000000
        attribute turns : Integer := 0;
        entry; then Turning; state Turning;
        transition first Turning accept Turn if turns < 1000000000 do assign turns := turns + 1 then Turning;
    } }"""
    (outcome,) = run_nuxmv(system_of(model, tmp_path), 0.5).values()
    assert (outcome.holds, outcome.reason) == (None, "the time limit of 0.5 s was reached")


def test_without_a_checker_the_error_says_so(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="needs nuXmv or NuSMV") as raised:
        run_nuxmv(system_of(LIFT, tmp_path), 60)
    assert raised.value.diagnostics[0].code is Code.E_IO


def test_nusmv_is_not_given_an_infinite_model(tmp_path: Path, stand_in: Install) -> None:
    stand_in("honest(name)")
    outcomes = run_nuxmv(system_of(ENDLESS, tmp_path), 60)
    assert all(each.holds is None and "only finite" in str(each.reason) for each in outcomes.values())
    assert "trips" in str(outcomes["LTL-01"].reason)


def test_nuxmv_gets_ltl_of_an_infinite_model(tmp_path: Path, stand_in: Install) -> None:
    stand_in('print("-- no proof or counterexample found with bound 7")', name="nuXmv")
    outcomes = run_nuxmv(system_of(ENDLESS, tmp_path), 60, bound=7)
    assert {name: each.holds for name, each in outcomes.items() if each.holds is not None} == {
        "LTL-02": True,
        "CTL-01": True,
    }
    assert "CTL only on finite" in str(outcomes["CTL-02"].reason)
    assert "reached its bound" in str(outcomes["LTL-01"].reason)
    commands = {"go_msat", "check_ltlspec_ic3 -k 7 -P _LTL_01_checked", "check_invar_ic3 -k 7 -P _LTL_02_checked"}
    assert commands <= set((tmp_path / "log").read_text().splitlines())


def test_an_honest_stand_in_is_believed(tmp_path: Path, stand_in: Install) -> None:
    stand_in("honest(name)")
    assert run_nuxmv(system_of(LIFT, tmp_path), 60)["LTL-01"] == Outcome(True, "NuSMV")


@pytest.mark.parametrize(
    ("misbehaviour", "reason"),
    [
        ("pass", "unexpected output"),
        ("honest(name); honest(name)", "unexpected output"),
        ("honest(name); print('something new')", "something new"),
        ("honest(name); print('Fair states set is empty.', file=sys.stderr)", "Fair states set is empty"),
        ("honest(name); sys.exit(0)", "unexpected output"),
        ("honest(name); sys.exit(3)", "status 3"),
        ("honest(name); import atexit, os; atexit.register(os._exit, 4)", "status 4"),
        ("print('-- specification x  is false')", "could not be replayed"),
    ],
)
def test_doubtful_output_is_never_a_verdict(tmp_path: Path, stand_in: Install, misbehaviour: str, reason: str) -> None:
    stand_in(misbehaviour)
    outcome = run_nuxmv(system_of(LIFT, tmp_path), 60)["LTL-01"]
    assert outcome.holds is None
    assert reason in str(outcome.reason)


@pytest.mark.parametrize("misbehaviour", ["time.sleep(60)", "sys.exit(3)"])
def test_one_lost_property_leaves_the_others(tmp_path: Path, stand_in: Install, misbehaviour: str) -> None:
    stand_in(misbehaviour)
    outcomes = run_nuxmv(system_of(LIFT, tmp_path), 1.5)
    assert [name for name, each in outcomes.items() if not each.holds] == ["LTL-01"]


def test_queues_with_payloads_get_the_order_of_declaration(real: None) -> None:
    (system,) = load_project([Path(__file__).parents[2] / "examples/lease/fixed.sysml"]).systems
    model = export_smv(system)
    assert list(model.order) == re.findall(r"(?m)^  (?!TRUE)(\w+) : ", model.text)
    assert {each.holds for each in run_nuxmv(system, 120).values()} == {True}


def test_an_invariant_is_judged_on_fair_runs_and_fails_on_a_finite_one(tmp_path: Path, real: None) -> None:
    fair = LIFT.replace("G F Moving", "G !Moving")
    outcome = run_nuxmv(system_of(fair, tmp_path), 60)["LTL-02"]
    assert outcome.holds is False and outcome.path and outcome.path.loop_start is None
    trapped = fair.replace("transition first Moving then Parked;", "//@fsm:fair Parked")
    assert run_nuxmv(system_of(trapped, tmp_path), 60)["LTL-02"].holds is True


CLOCK = """state def Clock {
    //@fsm:ltl G (n >= 0)
    //@fsm:ltl G (n < 1)
    //@fsm:ctl AG (n >= 0)
    attribute n : Integer := 0; entry; then A; state A;
    transition first A accept Tick do assign n := n + 1 then A;
}"""


def test_nuxmv_gets_invariants_as_such_and_a_finite_counterexample_counts(tmp_path: Path, stand_in: Install) -> None:
    trace = ("-> State: 1.1 <-", "n = 0", "-> Input: 1.2 <-", "step = gets_Tick", "-> State: 1.2 <-", "n = 1")
    stand_in(f"print('-- invariant n < 1  is false', *{trace!r}, sep='\\n')", name="nuXmv")
    system = system_of(
        CLOCK.replace("G (n >= 0)\n    //@fsm:ltl G (n < 1)", "G (n < 1)\n//@fsm:ltl G n >= 0"), tmp_path
    )
    outcomes = run_nuxmv(system, 60)
    assert {name: each.holds for name, each in outcomes.items()} == {"LTL-01": False, "LTL-02": True, "CTL-01": True}
    assert (len(outcomes["LTL-01"].path.steps), outcomes["LTL-01"].path.loop_start) == (1, None)
    assert set(re.findall(r"check_\w+", (tmp_path / "log").read_text())) == {"check_invar_ic3"}
    assert run_nuxmv(system, 60, may_have_dead_ends=True)["LTL-01"].holds is None


@pytest.mark.parametrize("number", ["4294967296", "-100000000000000000001", "5000000000.5", "1.0 / 30000000000.0"])
def test_no_literal_is_too_large_for_nuxmv(tmp_path: Path, number: str) -> None:
    text = CLOCK if "." not in number else CLOCK.replace("Integer := 0", "Real := 0.0")
    model = export_smv(system_of(text.replace("n + 1", f"n + {number}"), tmp_path))
    code = re.sub(r"--.*", "", model.text)
    assert max(map(int, re.findall(r"\d+", code))) < 2**31
    assert eval(re.search(r"gets_Tick : (n [^;]*);", code)[1], {"n": 0}) == eval(number)
    assert eval(re.search(r"ranges_suffice := (.*)", code)[1]) is True


def test_a_checker_that_wraps_large_numbers_is_not_believed(tmp_path: Path, stand_in: Install) -> None:
    stand_in("honest(name)", name="nuXmv")
    program = tmp_path / "a folder" / "nuXmv"
    program.write_text(program.read_text().replace('"no_run"', '"ranges_suffice"'))
    outcome = run_nuxmv(system_of(CLOCK.replace("n + 1", "n + 4294967296"), tmp_path), 60)["LTL-01"]
    assert (outcome.holds, outcome.reason) == (None, "nuXmv does not compute with numbers of more than 32 bits")
