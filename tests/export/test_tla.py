"""What TLC makes of the TLA+ export. Each run starts Java, so the properties that hold share one."""

from collections.abc import Callable
from pathlib import Path

import pytest

from statecert.base.diagnostics import Code, InputError
from support import listing_checkers as models
from support.listing_checkers import CheckerError, Tlc, exported, machine, project_of, require

Start = Callable[[str], Tlc]


@pytest.fixture
def tlc(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Start:
    require(monkeypatch, "tlc")

    def start(text: str) -> Tlc:
        project = project_of(text, tmp_path)
        return Tlc(project.systems[0], project, tmp_path, 120)

    return start


def test_what_stuttering_would_hide_or_feign(tlc: Start) -> None:
    holding = ["G (Shut && Open && clear -> X Wide)", "G (Wide -> F Shut)", "Shut W opens", "G F Tap"]
    holding += ["G (Wide -> F[<=3 s] Shut)", "AG (opens -> Wide)"]
    failing = ["G !(Shut && Close)", "G F Wide"]  # by a step, and by a run, in which nothing changes
    checker = tlc(machine(models.GATE + "\n//@fsm:fair Tap", [*failing, *holding]))
    assert [checker.holds("p0"), checker.holds("p1")] == [False, False]
    assert checker.all_hold([f"p{number}" for number in range(2, 8)])


def test_arithmetic_and_related_inputs(tlc: Start) -> None:
    checker = tlc(machine(models.ARITHMETIC, models.ARITHMETIC_HOLDS))
    assert checker.all_hold(list(checker.names.values()))
    assert checker.count() == 3 * 3 * 3  # (a, b, rest), half and gap


def test_every_order_is_carried(tlc: Start) -> None:
    checker = tlc(machine(models.RACE, models.RACE_VERDICTS))
    assert [checker.holds("p0"), checker.holds("p1")] == list(models.RACE_VERDICTS.values())


def test_awkward_names(tlc: Start) -> None:
    checker = tlc(machine(models.AWKWARD))
    assert checker.all_hold([checker.names[id] for id, holds in models.AWKWARD_VERDICTS.items() if holds])
    assert not checker.holds(checker.names["Spec"])


def test_an_invariant_that_is_plainly_false_gets_a_verdict(tlc: Start) -> None:
    assert not tlc(machine(models.GATE, ["G (1 > 2)"])).holds("p0")


def test_the_module_is_named_after_its_file(tmp_path: Path) -> None:
    text = machine(models.GATE)
    assert exported("tla", text, tmp_path, "Door_2").text.startswith("---- MODULE Door_2 ----\n")
    assert exported("tla", text, tmp_path).text.startswith("---- MODULE Gate ----\n")


@pytest.mark.parametrize("stem", ["my-gate", "Integers", "MODULE", "12", "WF_gate"])
def test_a_file_name_that_no_module_can_have(tmp_path: Path, stem: str) -> None:
    with pytest.raises(InputError) as refusal:
        exported("tla", machine(models.GATE), tmp_path, stem)
    assert refusal.value.diagnostics[0].code is Code.E_IO


def test_on_standard_output_the_configuration_is_a_comment(tmp_path: Path) -> None:
    made = exported("tla", machine(models.GATE, ["G Shut"]), tmp_path)
    commented = [line.removeprefix("\\* cfg: ") for line in made.text.splitlines() if line.startswith("\\* cfg: ")]
    assert commented == dict(made.companions)[".cfg"].splitlines()
    assert '  Checked = {"p0"}' in commented


def test_a_number_with_no_bound_is_not_wrapped(tlc: Start) -> None:
    checker = tlc(machine(models.UNBOUNDED.replace("taps + 1", "taps * 1000 + 1"), ["G (taps >= 0)"]))
    with pytest.raises(CheckerError, match="Overflow"):
        checker.holds("p0")
