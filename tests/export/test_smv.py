"""The SMV export: its text, and what NuSMV makes of it."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pytest

from statecert.analysis.bounds import with_bounds
from statecert.analysis.ranges import Ranges
from statecert.base.diagnostics import InputError
from statecert.engines.nuxmv.engine import run_nuxmv
from statecert.export import exported
from statecert.export.identifiers import Identifiers, one_line, short_names
from statecert.export.smv.model import export_smv
from statecert.export.smv.names import is_reserved
from statecert.lower.transition_system import TransitionSystem
from support.nusmv import batch_verdicts, require_nusmv, system_of

Check = Callable[[str, dict[str, bool]], str]


def machine(body: str, before: str = "") -> str:
    return f"""package Shop {{
    private import ScalarValues::*; private import SI::*;
    item def Open; item def Close; item def Tap; {before}
    state def Gate {{
{body}
    }}
}}"""


def with_properties(model: str, formulas: list[str]) -> str:
    """The directives go where the model says PROPERTIES."""
    lines = (f'//@fsm:property p{number} = "{formula}";' for number, formula in enumerate(formulas))
    return model.replace("PROPERTIES", "\n".join(lines))


@pytest.fixture
def nusmv_on_path(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PATH", f"{require_nusmv().parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def check(tmp_path: Path, nusmv_on_path: None) -> Check:
    """Asserts NuSMV's verdict on each formula, and gives the export."""

    def run(model: str, expected: dict[str, bool]) -> str:
        system = system_of(with_properties(model, list(expected)), tmp_path)
        outcomes = run_nuxmv(system, 60)
        found = {formula: outcomes[f"p{number}"] for number, formula in enumerate(expected)}
        assert {formula: each.reason or each.holds for formula, each in found.items()} == expected
        return export_smv(system).text

    return run


GATE = machine("""
        PROPERTIES
        entry; then Shut;
        state Shut; state Wide;
        transition opens first Shut accept Open then Wide;
        transition closes first Wide accept Close then Shut;""")

TIMED = machine("""
        PROPERTIES
        entry; then Shut;
        state Shut; state Wide;
        transition first Shut accept Open then Wide;
        transition first Wide accept after 3 [s] then Shut;""")

COUNTER = machine("""
        PROPERTIES
        attribute taps : Integer := 0;
        entry; then Idle;
        state Idle;
        transition first Idle accept Tap if taps < 5 do assign taps := taps + 1 then Idle;""")


def test_identifiers_are_distinct_and_never_reserved() -> None:
    identifiers = Identifiers(is_reserved)
    wishes = ["a b", "a_b", "a_b_2", "next", "next_", "Größe", "温度", "速度", "2nd", "_x", "LTL_0_SPECF_1", "", "G"]
    names = [identifiers.claim(wish) for wish in wishes]
    assert len(set(names)) == len(wishes)
    assert all(re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) and not is_reserved(name) for name in names)
    assert names[:2] == ["a_b", "a_b_2"]


def test_a_short_name_is_the_shortest_ending_of_its_own() -> None:
    assert short_names(["M.A.x", "M.B.x", "M.y"]) == {"M.A.x": "A.x", "M.B.x": "B.x", "M.y": "y"}


def test_no_character_can_break_a_line() -> None:
    assert one_line("a\nb\rc\u2028d\x00é") == "a\\nb\\rc\\u2028d\\x00é"


def test_specifications_are_named_after_their_ids(tmp_path: Path) -> None:
    directives = "//@fsm:ltl G (Wide && Close -> X Shut)\n//@fsm:ctl AG EF Shut"
    model = export_smv(system_of(GATE.replace("PROPERTIES", directives), tmp_path))
    assert (model.is_finite, model.omitted) == (True, {})
    assert model.specifications == {"LTL-01": "LTL_01", "CTL-01": "CTL_01"}
    assert "LTLSPEC NAME LTL_01 := G (in_Wide & on_Close -> X in_Shut)\n" in model.text
    assert "CTLSPEC NAME CTL_01 := AG EF in_Shut\n" in model.text
    assert "may fire opens (model.sysml:10)" in model.text


def test_the_file_runs_by_itself(tmp_path: Path) -> None:
    system = system_of(with_properties(COUNTER, ["EF taps == 5", "G taps < 5", "G taps <= 5"]), tmp_path)
    assert batch_verdicts(export_smv(system).text, tmp_path) == [True, False, True, True]  # the last checks the ranges


def test_an_undecidable_property_is_omitted_in_the_open(tmp_path: Path) -> None:
    system = system_of(with_properties(GATE, ["G Shut", "G Wide"]), tmp_path)
    first, second = system.properties
    model = export_smv(replace(system, properties=(replace(first, undecidable="nothing assigns it"), second)))
    assert (model.omitted, model.specifications) == ({"p0": "nothing assigns it"}, {"p1": "p1"})
    assert re.search(r"-- NOT EXPORTED: p0 .*\n-- Reason: nothing assigns it\n", model.text)


def test_two_properties_cannot_share_an_id(tmp_path: Path) -> None:
    system = system_of(with_properties(GATE, ["G Shut", "G Wide"]), tmp_path)
    with pytest.raises(InputError, match="named twin too"):
        export_smv(replace(system, properties=tuple(replace(each, id="twin") for each in system.properties)))


def test_text_from_the_model_stays_in_comments(tmp_path: Path) -> None:
    system = system_of(with_properties(GATE, ["G Shut", "G Shut", "G Shut"]), tmp_path)
    breakout = "x\nINVAR FALSE\r--/ /-- " + "long words " * 30 + "INVAR FALSE"
    ids = ["a-b", "a_b", "next\nINVAR FALSE"]
    properties = tuple(replace(each, id=name, text=breakout) for each, name in zip(system.properties, ids, strict=True))
    model = export_smv(replace(system, name=breakout, properties=properties))
    assert len(set(model.specifications.values())) == 3
    assert all(line.lstrip().startswith("--") for line in model.text.splitlines() if "INVAR FALSE" in line)
    assert batch_verdicts(model.text, tmp_path) == [False, False, False]


def test_awkward_names_survive(check: Check) -> None:
    model = machine(
        """
        PROPERTIES
        attribute word : Mode := Mode::case; attribute step : Boolean := false; attribute in_esac : Boolean := true;
        entry; then esac;
        state esac; state 'x y'; state x_y; state 'Größe -- 温度';
        transition TRANS first esac accept self do assign word := Mode::wait then 'x y';
        transition first 'x y' accept self do assign step := true then x_y;
        transition first x_y accept self do assign in_esac := false then 'Größe -- 温度';""".replace("self", "running"),
        "item def running; enum def Mode { enum 'case'; enum wait; }",
    ).replace("Mode::case", "Mode::'case'")
    expected = {
        "G !('x y' && x_y)": True,
        "G (TRANS -> X word == Mode::wait)": True,
        "G (x_y -> step && in_esac && !esac)": True,
        "AG !'Größe -- 温度'": False,
    }
    assert "Gate.'Größe -- 温度' is active" in check(model, expected)


def test_events_are_the_next_step_in_ltl_and_the_last_in_ctl(check: Check) -> None:
    expected = {
        "G (opens -> Shut)": True,
        "G (opens -> Wide)": False,
        "AG (opens -> Wide)": True,
        "AG (opens -> Shut)": False,
        "!Open && EX Open": True,
        "Shut W opens": True,
        "Shut U opens": False,
        "opens R Shut": True,
        "(G F Wide) <-> !(F G Shut)": True,
        "F Wide -> F Wide": True,
        "E[Shut U Wide]": True,
        "A[Shut U Wide]": False,
    }
    check(GATE, expected)


def test_fairness_binds_both_logics(check: Check) -> None:
    check(GATE, {"G (Wide -> F Shut)": False, "AG (Wide -> AF Shut)": False})
    fair = GATE.replace("PROPERTIES", "//@fsm:fair Close\nPROPERTIES")
    check(fair, {"G (Wide -> F Shut)": True, "AG (Wide -> AF Shut)": True, "F Wide": False})


def test_assumptions_bind_only_ltl(check: Check) -> None:
    check(GATE.replace("PROPERTIES", "//@fsm:assume G !Open\nPROPERTIES"), {"G Shut": True, "AG Shut": False})


def test_inputs_are_part_of_the_configuration(check: Check) -> None:
    model = machine("""
        PROPERTIES
        in attribute wind : Real { assert constraint { wind >= 0 and wind <= 40 } }
        entry; then Calm;
        state Calm; state Storm;
        transition first Calm if wind > 17.5 then Storm;
        transition first Storm if wind < 12 then Calm;""")
    expected = {
        "G (Calm && wind > 20 -> X Storm)": True,
        "AG (Calm && wind <= 17.5 -> AX Calm)": True,
        "EX Storm": False,
        "G wind <= 40": True,
        "G wind < 40": False,
    }
    check(model, expected)


def test_what_the_start_reads_is_set_afresh(check: Check) -> None:
    model = machine("""
        PROPERTIES
        in attribute dial : Integer { assert constraint { dial >= 1 and dial <= 3 } }
        attribute seen : Integer := 0;
        attribute spare : Integer { assert constraint { spare >= 4 and spare <= 6 } }
        entry assign seen := dial; then Idle;
        state Idle;
        transition first Idle accept Tap do assign spare := 4 then Idle;""")
    check(
        model,
        {"G (seen >= 1 && seen <= 3)": True, "G seen != 2": False, "F seen == dial": False, "G spare != 6": False},
    )


def test_deadlines_in_time_at_either_polarity(check: Check) -> None:
    expected = {
        "G (Wide -> F[<=3 s] Shut)": True,
        "G (Wide -> F[<=2 s] Shut)": False,
        "G (Shut && Open -> X !(F[<=2 s] Shut))": True,
        "G (Shut && Open -> X !(F[<=3 s] Shut))": False,
        "G (Shut && Open -> X F[<=1 s] F[<=2 s] Shut)": False,  # one wait can take all three seconds
        "G (Wide -> F[<=3 s] (Wide && X Shut))": True,
        "G ((F[<=3 s] Shut) <-> (F Shut))": True,
        "AG EF Wide": True,
    }
    check(TIMED, expected)


def test_time_must_pass_only_under_a_property_that_names_one(check: Check) -> None:
    pauses = "F (!Open && !Close)"
    check(GATE, {pauses: False, f"({pauses}) || F[<=1 s] false": True})


def test_deadlines_in_events_at_either_polarity(check: Check) -> None:
    expected = {
        "F[<=5 events] taps == 5": True,
        "F[<=4 events] taps == 5": False,
        "(G F Tap) -> !(F[<=4 events] taps == 5)": True,
        "!(F[<=4 events] taps == 5)": False,  # it holds if the fifth event never comes
        "(G !Tap) -> F[<=0 events] false": True,
    }
    check(COUNTER, expected)


def test_timers_far_apart_are_words(check: Check) -> None:
    model = machine("""
        PROPERTIES
        entry; then Shut;
        state Shut; state Wide; state Due;
        transition first Shut accept Open then Wide;
        transition first Wide accept after 0.01 [s] then Shut;
        transition first Shut accept after 48 [h] then Due;""")
    text = check(model, {"G (Wide -> F[<=10 ms] Shut)": True, "EF Due": True, "AG !Due": False, "G F !Shut": True})
    check(model, {"G (Shut -> F[<=48 h] !Shut)": True})
    check(model, {"G (Shut -> F[<=47 h] !Shut)": False})
    assert "signed word[26]" in text


@pytest.mark.parametrize("limit", [7, 5000], ids=["ranges", "words"])
def test_a_remainder_has_the_sign_of_its_left_operand(check: Check, limit: int) -> None:
    model = machine(f"""
        PROPERTIES
        in attribute a : Integer {{ assert constraint {{ a >= -{limit} and a <= {limit} }} }}
        in attribute b : Integer {{ assert constraint {{ b >= -3 and b <= 3 }} }}
        entry; then Idle;
        state Idle;""")
    expected = {
        "G (a == -7 -> a % 3 == -1)": True,
        "G (a == 7 && b == -3 -> a % b == 1)": True,
        "G (a == -7 && b == -2 -> a % b == -1)": True,
        "G a % 3 >= 0": False,
        "G (a == 7 && b == 2 -> a / b == 3.5)": True,
        "G (a > 0 -> a * 1000000000 > a)": True,
    }
    check(model, expected)


@pytest.mark.parametrize("limit", [7, 5000], ids=["ranges", "words"])
def test_a_divisor_may_be_zero_in_a_branch_that_is_not_taken(check: Check, limit: int) -> None:
    model = machine(f"""
        PROPERTIES
        in attribute a : Integer {{ assert constraint {{ a >= -{limit} and a <= {limit} }} }}
        in attribute b : Integer {{ assert constraint {{ b >= -3 and b <= 3 }} }}
        attribute share = if b == 1 ? 0 else b;
        attribute rest : Integer := 0;
        entry; then Idle;
        state Idle;
        transition first Idle accept Tap if b > 1 do assign rest := 7 % share then Idle;""")
    expected = {
        "G (b != 0 && b != 1 -> a % share == a % b)": True,
        "G (a == -7 && b == -3 -> a % share == -1)": True,
        "G (b > 1 && Tap -> X rest == 1)": True,
        "G (b < 0 -> 7 % share == 1)": False,
    }
    check(model, expected)


def test_queues_carry_payloads_between_parts(check: Check) -> None:
    model = """package Shop {
    private import ScalarValues::*;
    item def Order { attribute size : Integer { assert constraint { size >= 1 and size <= 3 } } }
    item def Job { attribute size : Integer; }
    part shop {
        PROPERTIES
        //@fsm:queue 1
        part till { exhibit state selling {
            entry; then Ready; state Ready;
            transition first Ready accept order : Order do send new Job(order.size * 2) to oven then Ready;
        } }
        part oven {
            attribute load : Integer := 0;
            exhibit state baking {
                entry; then Hot; state Hot;
                transition first Hot accept job : Job do assign load := job.size then Hot;
            }
        }
    }
}"""
    check(model, {"G load != 3": True, "G load != 6": False, "G (Order -> F Job)": True})


def test_a_value_outside_its_claimed_range_is_noticed(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, nusmv_on_path: None
) -> None:
    def too_narrow(system: TransitionSystem, ranges: Ranges) -> TransitionSystem:
        system = with_bounds(system, ranges)
        return replace(system, state=tuple(replace(each, high=3) if each.carries else each for each in system.state))

    monkeypatch.setattr(exported, "with_bounds", too_narrow)
    system = system_of(with_properties(COUNTER, ["G taps < 5"]), tmp_path)
    assert batch_verdicts(export_smv(system).text, tmp_path)[-1] is False
    outcome = run_nuxmv(system, 60)["p0"]
    assert outcome.holds is None
    assert "left the range" in str(outcome.reason)


def test_an_unbounded_counter_matters_only_if_it_is_read(tmp_path: Path) -> None:
    endless = COUNTER.replace("if taps < 5", "")
    assert export_smv(system_of(with_properties(endless, ["G Idle"]), tmp_path)).is_finite
    model = export_smv(system_of(with_properties(endless, ["G taps >= 0"]), tmp_path))
    assert not model.is_finite
    assert "  taps : integer;\n" in model.text


def test_reals_are_exact_for_nuxmv(tmp_path: Path) -> None:
    text = COUNTER.replace("Integer := 0", "Real := 0.5").replace("taps + 1", "taps / 3 + 1 / taps")
    model = export_smv(system_of(with_properties(text, ["G taps > 0"]), tmp_path))
    assert not model.is_finite
    assert all(part in model.text for part in ("taps : real;", "init(taps) := 0.5;", "f'1/3"))


def test_the_text_grows_with_the_statements_and_does_not_double(tmp_path: Path) -> None:
    def size(statements: int) -> int:
        effect = " then ".join(["assign taps := (taps + taps * taps) % 7;"] * statements)
        model = COUNTER.replace("do assign taps := taps + 1", f"do action {{ {effect} }}")
        return len(export_smv(system_of(with_properties(model, ["G taps < 7"]), tmp_path)).text)

    assert size(40) < 2 * size(20)


def test_a_bound_that_intervals_miss_is_found_and_checked(check: Check) -> None:
    model = machine("""
        PROPERTIES
        attribute busy : Integer := 0;
        attribute left : Integer := 9;
        entry; then Shut;
        state Shut;
        transition first Shut accept Open if left > 0
            do action { assign left := left - 1; assign busy := busy + 1; } then Shut;
        transition first Shut accept Close if busy > 0
            do action { assign left := left + 1; assign busy := busy - 1; } then Shut;""")
    text = check(model, {"G busy + left == 9": True, "AG busy < 9": False})
    assert "A finite model" in text
    assert "ranges_suffice" in text
