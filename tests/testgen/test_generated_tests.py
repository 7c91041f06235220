"""`--generate-tests`."""

import json
from itertools import product

import pytest

import statecert
from statecert.base.source import Source
from statecert.simulate.evaluate import evaluate
from statecert.simulate.playback import played
from statecert.testgen.sightings import is_met
from statecert.testgen.suite import suite_for
from statecert.testgen.targets import targets_of
from statecert.verify.options import VerifyOptions
from support.running import AWKWARD, ROOT, command, machine, random_model, random_run, system_of

FLAGS = "in attribute a : Boolean; in attribute b : Boolean; in attribute c : Boolean; entry; then A; state A; state B;"


@pytest.fixture
def generate(tmp_path, capsys):
    def run(text, *flags):
        (tmp_path / "m.sysml").write_text(text, encoding="utf-8")
        code, printed = command(capsys, tmp_path / "m.sysml", "--generate-tests", tmp_path / "out", *flags)
        assert code != 2, printed
        index = json.loads((tmp_path / "out/index.json").read_text())
        for test in index["tests"]:
            assert command(capsys, tmp_path / "m.sysml", "--trace", tmp_path / "out" / test["file"])[0] == 0
        return code, index

    return run


def with_status(index, status):
    return [goal["text"] for goal in index["goals"] if goal["status"] == status]


def test_the_flight_controller(generate, tmp_path):
    code, index = generate((ROOT / "examples/flight_controller.sysml").read_text())
    assert code == 0 and with_status(index, "undecided") == []
    assert with_status(index, "infeasible") == ["retry does not fire because condition 1, retries < 3, is false"]
    (goal,) = (each for each in index["goals"] if each["text"] == "go_around fires")
    assert "REQ-FLIGHT-052" in goal["requirements"]
    assert "REQ-FLIGHT-052" in (tmp_path / "out" / goal["tests"][0]).read_text().splitlines()[2]
    assert "Infeasible" in (tmp_path / "out/index.txt").read_text()


def test_the_tests_notice_a_dropped_condition(generate, tmp_path, capsys):
    _, index = generate((ROOT / "examples/flight_controller.sysml").read_text())
    faulty, scripts = ROOT / "examples/flight_controller_faulty.sysml", (each["file"] for each in index["tests"])
    assert {command(capsys, faulty, "--trace", tmp_path / "out" / each)[0] for each in scripts} == {0, 1}


@pytest.mark.parametrize(
    "guard",
    ["a and b and c", "a or b and not c", "(a implies b) and c", "a xor b xor c", "if a ? b else c", "(a == b) or c"],
)
def test_a_case_holds_just_where_its_condition_decides(guard):
    system = system_of(statecert.load_text(machine(f"{FLAGS} transition t first A accept Go if ({guard}) then B;")))
    cases, terms = [each for each in targets_of(system) if each.condition], [each.term for each in system.attributes]
    assert {each.condition for each in cases} == set(terms)
    for target, row in product(cases, product((False, True), repeat=3)):
        values = dict(zip(terms, row, strict=True))
        flipped = values | {target.condition: not target.value}
        outcomes = [evaluate(target.transition.guard, each.get) for each in (values, flipped)]
        decides = values[target.condition] == target.value and outcomes == [target.fires, not target.fires]
        assert evaluate(target.case, values.get) == decides


@pytest.mark.parametrize(
    ("body", "infeasible"),
    [
        (  # coupled conditions
            "in attribute x : Integer; transition t first A accept Go if x > 5 and x > 3 then B;",
            ["t does not fire because condition 2, x > 3, is false"],
        ),
        ("in attribute x : Integer; transition t first A accept Go if x != 0 and 10 / x > 2 then B;", []),
        ("in attribute x : Real; transition t first A accept when x > 0.5 if a then B;", []),
        (  # a branch reads what the effect before it has assigned
            """attribute n : Integer := 0; state C :> Choice; transition s first A accept Go do assign n := 1 then C;
            transition t first C if n == 1 and a then B; transition u first C if else then A;""",
            ["t does not fire because condition 1, n == 1, is false"],
        ),
        (  # a step that a higher priority takes shows nothing of the guard
            "transition s first A accept Go if not a priority = 1 then A; transition t first A accept Go if a then B;",
            ["t does not fire because condition 1, a, is false"],
        ),
        ("state D; transition t first D accept Go then B;", ["t fires"]),
        (  # a payload that comes through the queue
            """transition s first A accept Go do send new Set(if a ? 1 else 2) to self then B;
            transition t first B accept m : Set if m.v > 0 and m.v < 2 then A;""",
            ["t does not fire because condition 1, v > 0, is false"],
        ),
    ],
)
def test_what_is_infeasible(generate, body, infeasible):
    code, index = generate(machine(FLAGS + body, "item def Set { attribute v : Integer; }"))
    assert (code, with_status(index, "infeasible"), with_status(index, "undecided")) == (0, infeasible, [])


@pytest.mark.parametrize(
    ("assumption", "outside"),
    [
        ("!Go W Stop", []),  # the shortest way to B is closed, and a longer one is open
        ("G b", []),  # no guard reads it, and it is false unless it is set
        ("G a", ["t does not fire because condition 1, a, is false"]),
        ("G (Go -> F[<=1 s] Stop)", []),
    ],
)
def test_a_test_breaks_an_assumption_only_where_it_must(generate, tmp_path, assumption, outside):
    body = "transition t first A accept Go if a then B; transition u first A accept Stop then A;"
    code, index = generate(machine(f"{FLAGS} {body}\n//@fsm:assume {assumption}\n"))
    kept = {goal for test in index["tests"] if not test["broken_assumptions"] for goal in test["goals"]}
    assert (code, len(with_status(index, "covered"))) == (0, len(index["goals"]))
    assert [goal["text"] for goal in index["goals"] if goal["id"] not in kept] == outside
    scripts = [(tmp_path / "out" / test["file"]).read_text() for test in index["tests"]]
    assert sum(f"# Breaks the assumption: {assumption}\n" in each for each in scripts) == len(outside)
    if "W" in assumption:
        assert all(each.index("\nStop") < each.index("\nGo") for each in scripts if "\nGo" in each)


def test_what_lies_beyond_our_own_queue_bound_is_not_called_infeasible(generate):
    sends = "; then ".join(["send new Ping() to self"] * 5)
    code, index = generate(machine(f"{FLAGS} transition t first A accept Go do action {{ {sends}; }} then B;"))
    assert (code, with_status(index, "undecided"), with_status(index, "infeasible")) == (3, ["t fires"], [])


def test_what_no_engine_settles_is_undecided(generate):
    body = """attribute n : Integer := 1; attribute m : Integer := 0;
        transition s first A accept Go do action { assign n := n * n + m; then assign m := m + 1; } then A;
        transition t first A accept Stop if n % 1000003 == 12345 then B;"""
    code, index = generate(machine(FLAGS + body), "--bound", "2", "--timeout", "1")
    assert code == 3 and "t fires" in with_status(index, "undecided") and with_status(index, "infeasible") == []


def test_awkward_names(generate):
    code, index = generate(AWKWARD)
    assert code == 0 and len(with_status(index, "covered")) == len(index["goals"]) == 11


def test_a_second_run_replaces_only_its_own_files(generate, tmp_path, capsys):
    generate(machine(f"{FLAGS} transition t first A accept Go if a and b and c then B;"))
    (tmp_path / "out/mine.trace").write_text("Go")
    generate(machine(f"{FLAGS} transition t first A accept Go then B;"))
    found = sorted(each.name for each in (tmp_path / "out").iterdir())
    assert found == ["index.json", "index.txt", "mine.trace", "test_001.trace"]
    (tmp_path / "out/test_002.trace").write_text("Go")
    code, printed = command(capsys, tmp_path / "m.sysml", "--generate-tests", tmp_path / "out")
    assert code == 2 and "not written by statecert" in printed
    assert (tmp_path / "out/test_002.trace").read_text() == "Go"
    assert command(capsys, tmp_path / "m.sysml", "--generate-tests", tmp_path / "m.sysml")[0] == 2


@pytest.mark.parametrize("seed", range(12))
def test_random_models(seed):
    system = system_of(random_model(seed))
    suite = suite_for(system, VerifyOptions())
    covered = {target for script in suite.scripts for target in script.covers}
    assert {*covered, *suite.infeasible, *suite.undecided} == set(suite.targets)
    assert [each for each in suite.undecided.values() if "no run within" not in each] == []
    assert not any(played(suite.names, Source("test", each.text)).failures for each in suite.scripts)
    steps = [taken for walk in range(5) for taken in random_run(system, walk, 30)]
    assert {each for each in suite.targets if any(is_met(system, each, taken) for taken in steps)} <= covered
