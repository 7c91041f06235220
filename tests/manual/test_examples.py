"""Each example gives the results that its story promises."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

import statecert
from statecert.results.outcome import Results
from statecert.simulate.traces import Trace

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
LIBRARY, CROSSING = EXAMPLES / "library", EXAMPLES / "level_crossing"
UPDATE = EXAMPLES / "firmware_update" / "model.sysml"  # docs/protocols.md runs it


@dataclass(frozen=True)
class Pair:
    properties: dict[str, str]  # every property, and the requirement that it verifies
    broken: str  # the one that the fault violates
    steps: int  # in its counterexample
    story: str  # transitions that the counterexample fires, in this order
    site: str  # the transition that holds the fault
    findings: tuple[str, ...] = ()  # of the faulty model


PAIRS = {
    "flight_controller": Pair(
        {
            "MotorsRunInFlight": "REQ-FLIGHT-001",
            "CleanStart": "REQ-FLIGHT-002",
            "ArmsOnlyWhenReady": "REQ-FLIGHT-010",
            "DisarmsWhenIdle": "REQ-FLIGHT-011",
            "LevelsOff": "REQ-FLIGHT-042",
            "RegainsAltitude": "REQ-FLIGHT-042",
            "FailsafeEndsMission": "REQ-FLIGHT-050",
            "CriticalBatteryEndsReturn": "REQ-FLIGHT-051",
            "FailsafeLandingIsFinal": "REQ-FLIGHT-052",
            "LinkLossIsNoticed": "REQ-FLIGHT-060",
            "BoundedRetries": "REQ-FLIGHT-061",
            "CanAlwaysDisarm": "REQ-FLIGHT-070",
        },
        broken="FailsafeLandingIsFinal",
        steps=6,
        story="take_off reach_reserve go_around",
        site="go_around",
    ),
    "lease": Pair(
        {"OneHolder": "REQ-LEASE-1", "NobodyLockedOut": "REQ-LEASE-2"},
        broken="OneHolder",
        steps=18,
        story="renew lapse expire late_reply",
        site="late_reply",
    ),
    "render_queue": Pair(
        {"RunsOnce": "REQ-RENDER-1", "AtMostThree": "REQ-RENDER-2", "FarmCanFill": "REQ-RENDER-3"},
        broken="RunsOnce",
        steps=10,
        story="crash retry retry launch launch",
        site="retry",
    ),
    "checkout_saga": Pair(
        {"ShipsOnlyWhenPaid": "REQ-SHOP-1", "CancelledHoldsNothing": "REQ-SHOP-2", "OrderEnds": "REQ-SHOP-3"},
        broken="OrderEnds",
        steps=6,
        story="place hold charge time_out",
        site="time_out",
        findings=("E_DEADLOCK",),
    ),
    "offline_outbox": Pair(
        {"NoLostEdit": "REQ-NOTES-1", "Converges": "REQ-NOTES-2"},
        broken="NoLostEdit",
        steps=6,
        story="edit upload edit roll_back",
        site="roll_back",
        findings=("W_DEAD_TRANSITION",),
    ),
    "planner_executor": Pair(
        {"StillWhilePlanning": "REQ-ROBOT-1", "CanAlwaysReplan": "REQ-ROBOT-2"},
        broken="CanAlwaysReplan",
        steps=3,
        story="hand_over change_goal",
        site="late_report",
        findings=("E_DEADLOCK",),
    ),
    "infusion_pump": Pair(
        {"StopsInTime": "REQ-PUMP-1", "OcclusionAlarms": "REQ-PUMP-2", "StillDuringAlarm": "REQ-PUMP-3"},
        broken="StopsInTime",
        steps=7,
        story="begin rise brake",
        site="confirm",
    ),
}
each_pair = pytest.mark.parametrize("name", PAIRS)

USES_THE_WHOLE_LIBRARY = """
package Doors {
    private import Statecert::*;
    attribute def Knock;
    attribute def Wake;

    part def Door {
        //@fsm:queue 1
        exhibit state behavior {
            entry; then Asleep;
            state Asleep { @Deferred { events = "Knock"; } }
            state Awake;
            state Open;
            transition wake first Asleep accept Wake then Awake;
            transition answer first Awake accept Knock then Open { @Priority { value = 1; } }
            transition doze first Awake accept Knock then Asleep { @Priority { value = 2; } }
            transition close first Open accept Wake then Asleep;
        }
        @CanOpen : TemporalProperty { formula = "F Open"; kind = "Reachability"; req = "R1"; description = "It can."; }
        @KnockIsKept : TemporalProperty { formula = "G (Asleep && Knock && X Wake -> F Open)"; }
    }
    verification def Opens {
        subject door : Door;
        objective { require constraint { eventually(isStateActive(door.behavior.Open)) } }
    }
    verification def Sleeps {
        subject door : Door;
        objective { require constraint { mustAlways(isStateActive(door.behavior.Asleep)) } }
    }
}
"""


def fixed(name: str) -> Path:
    return EXAMPLES / (f"{name}.sysml" if name == "flight_controller" else f"{name}/fixed.sysml")


def faulty(name: str) -> Path:
    return EXAMPLES / (f"{name}_faulty.sysml" if name == "flight_controller" else f"{name}/faulty.sysml")


@cache
def verified(path: Path) -> Results:
    return statecert.load(path).verify()


def verdicts(results: Results) -> dict[str, str]:
    return {each.id: "vacuous" if each.vacuous else each.verdict.value for each in results.properties}


def statuses(results: Results) -> dict[str, str]:
    return {each.id: each.status.value for each in results.requirements}


def findings(results: Results) -> tuple[str, ...]:
    return tuple(each.code.name for each in results.diagnostics)


def counterexample(name: str) -> Trace:
    (trace,) = (each.trace for each in verified(faulty(name)).properties if each.id == PAIRS[name].broken)
    assert trace is not None
    return trace


def test_every_model_is_covered() -> None:
    covered = {path(name) for name in (*PAIRS, "wheel_brake") for path in (fixed, faulty)}
    assert set(EXAMPLES.rglob("*.sysml")) == covered | {
        LIBRARY / "Statecert.sysml",
        CROSSING / "crossing.sysml",
        UPDATE,
    }


def test_the_crossing_meets_its_sentences(tmp_path: Path) -> None:
    listed = CROSSING / "requirements.csv"
    assert statecert.load(requirements=listed).check_requirements().diagnostics == ()
    model = statecert.load(CROSSING, requirements=listed)
    results = model.verify()
    assert (results.exit_code, findings(results), list(statuses(results).values())) == (0, (), ["passed"] * 7)
    assert [each.hollow for each in results.properties] == [None] * 7
    assert model.report(results).count("The trigger is") >= 7
    hasty = tmp_path / "crossing.sysml"
    hasty.write_text(
        (CROSSING / hasty.name).read_text().replace("Approach then Warning;\n        }", "Approach then Lowering; }")
    )
    failed = [
        name
        for name, status in statuses(statecert.load(hasty, requirements=listed).verify()).items()
        if status == "failed"
    ]
    assert failed == ["LC-7"]


def test_the_brake_hides_a_single_point_of_failure() -> None:
    brakes, *others = statecert.load(faulty("wheel_brake")).verify(max_order=1, cut_sets=True).properties
    assert {each.faults for each in brakes.cut_sets.sets} == {("busA.Lost",), ("LeftEngineBurst",)}
    assert [each.cut_sets.sets for each in others] == [(), ()]
    results = verified(fixed("wheel_brake"))
    assert (results.exit_code, findings(results), set(verdicts(results).values())) == (0, (), {"proved"})


@each_pair
def test_the_fixed_model_passes(name: str) -> None:
    pair, results = PAIRS[name], verified(fixed(name))
    assert findings(results) == ()
    assert verdicts(results) == dict.fromkeys(pair.properties, "proved")
    assert {each.id: each.requirements for each in results.properties} == {
        found: (requirement,) for found, requirement in pair.properties.items()
    }
    assert statuses(results) == dict.fromkeys(pair.properties.values(), "passed")
    assert all(each.text for each in results.requirements)
    assert results.exit_code == 0


@each_pair
def test_the_fault_breaks_one_property(name: str) -> None:
    pair, results = PAIRS[name], verified(faulty(name))
    assert findings(results) == pair.findings
    assert verdicts(results) == dict.fromkeys(pair.properties, "proved") | {pair.broken: "violated"}
    passed = dict.fromkeys(pair.properties.values(), "passed")
    assert statuses(results) == passed | {pair.properties[pair.broken]: "failed"}
    assert results.exit_code == 1


@each_pair
def test_the_counterexample_tells_the_story(name: str) -> None:
    trace, story = counterexample(name), PAIRS[name].story.split()
    fired = iter(each.name for step in trace.steps for each in step.transitions)
    assert [each for each in story if each in fired] == story  # `in` consumes the iterator, so order counts
    assert len(trace.steps) == PAIRS[name].steps
    assert (trace.loop_start is not None) == (name == "checkout_saga")


@each_pair
def test_the_fault_is_one_line_of_one_transition(name: str) -> None:
    good, bad = (path(name).read_text(encoding="utf-8").splitlines() for path in (fixed, faulty))
    (changed,) = (n for n, (a, b) in enumerate(zip(good, bad, strict=True)) if a != b and not a.startswith("//"))
    heads = [line.split()[1] for line in good[: changed + 1] if line.lstrip().startswith("transition ")]
    assert heads[-1] == PAIRS[name].site


def test_altitude_hold_is_traced_to_its_transition() -> None:
    (row,) = (each for each in verified(fixed("flight_controller")).requirements if each.id == "REQ-FLIGHT-042")
    assert row.text == "Autonomous altitude hold loop"
    assert row.transitions == ("hold_alt (Ascending -> Cruising)", "regain_alt (Cruising -> Ascending)")
    assert {each.rpartition(".")[2] for each in row.states} == {"Ascending", "Cruising"}
    assert row.verification == "PASSED (LevelsOff, RegainsAltitude)"


@pytest.mark.parametrize(("deadline", "verdict"), [(450, "proved"), (400, "violated")])
def test_the_fixed_pump_stops_after_450_ms(deadline: int, verdict: str) -> None:
    formula = f"G (linePressure > limit -> F[<={deadline} ms] (Still || linePressure <= limit))"
    assert verdicts(statecert.load(fixed("infusion_pump"), ltl=[formula]).verify())["LTL-01"] == verdict


@pytest.mark.parametrize("path", [faulty("checkout_saga"), fixed("offline_outbox")], ids=lambda path: path.parent.name)
def test_the_library_changes_no_result(path: Path) -> None:
    assert statecert.load(path, import_dirs=[LIBRARY]).verify().to_json() == verified(path).to_json()


@pytest.mark.parametrize("library", ["absent", "imported", "among the inputs"])
def test_every_definition_of_the_library_is_read(library: str, tmp_path: Path) -> None:
    model = tmp_path / "doors.sysml"
    model.write_text(USES_THE_WHOLE_LIBRARY, encoding="utf-8")
    inputs = [model, LIBRARY] if library == "among the inputs" else [model]
    results = statecert.load(*inputs, import_dirs=[LIBRARY] if library == "imported" else []).verify()
    assert verdicts(results) == {"CanOpen": "proved", "KnockIsKept": "proved", "Opens": "proved", "Sleeps": "violated"}
    assert [each.dead_transitions for each in results.systems] == [("Door.behavior.doze",)]
    assert statuses(results) == {"R1": "passed"}
