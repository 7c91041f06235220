"""What SPIN makes of the Promela export. The automata are shared with TLA+, and are tried hardest here."""

import random
from collections.abc import Callable
from pathlib import Path

import pytest

from support import listing_checkers as models
from support.listing_checkers import OutOfRangeError, Spin, exported, machine, own_verdicts, project_of, require

Start = Callable[[str], Spin]


@pytest.fixture
def spin(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Start:
    require(monkeypatch, "spin", "gcc")

    def start(text: str) -> Spin:
        project = project_of(text, tmp_path)
        return Spin(project.systems[0], project, tmp_path, 120)

    return start


def verdicts(checker: Spin) -> dict[str, bool]:
    return {id: checker.holds(name) for id, name in checker.names.items()}


def by_formula(checker: Spin, formulas: list[str] | dict[str, bool]) -> dict[str, bool]:
    return {each: checker.holds(f"p{number}") for number, each in enumerate(formulas)}


def test_every_order_is_carried(spin: Start) -> None:
    assert by_formula(spin(machine(models.RACE, models.RACE_VERDICTS)), models.RACE_VERDICTS) == models.RACE_VERDICTS


def test_what_is_remembered_is_read_before_the_step(spin: Start) -> None:
    expected = {"G (Wide -> O Y Shut)": True, "G (Wide -> Y Wide)": False, "G (Wide -> O[<=3 s] opens)": True}
    assert by_formula(spin(machine(models.GATE, expected)), expected) == expected


def test_steps_time_and_fairness(spin: Start) -> None:
    expected = {
        "G (Shut && Open && clear -> X Wide)": True,
        "G (Shut && Open -> X Wide)": False,
        "G (opens -> clear)": True,
        "G !(Shut && Close)": False,  # only in a step that changes nothing
        "G (Wide -> F Shut)": True,
        "G F Wide": False,
        "Shut W opens": True,
        "Shut U opens": False,
        "opens R Shut": True,
        "G (Wide -> F[<=3 s] Shut)": True,
        "G (Wide -> F[<=2 s] Shut)": False,
        "G (opens -> X !F[<=2 s] swings)": True,
        "G (Wide -> F[<=2 events] Shut)": False,
        "AG (opens -> Wide)": True,
        "G (opens -> Wide)": False,
        "AG (Close -> AF Shut)": True,
        "!EF (Shut && EX swings)": True,
        "AG (Shut -> AX Shut)": False,
    }
    checker = spin(machine(models.GATE, expected))
    assert by_formula(checker, expected) == expected
    assert checker.has_a_run()
    assert not checker.invariants_hold()


def random_formula(chance: random.Random, depth: int) -> str:
    if depth == 0:
        return chance.choice(["Shut", "Wide", "Open", "Tap", "clear", "swings", "!Wide", "!Tap"])
    prefixes = ["!", "X", "G", "G", "F", "F[<=2 s]", "F[<=3 s]", "F[<=0 events]", "F[<=2 events]"]
    operator = chance.choice([*prefixes, "U", "W", "R", "&&", "||", "->", "->", "<->"])
    left, right = random_formula(chance, depth - 1), random_formula(chance, chance.randrange(depth))
    return f"({operator} {left})" if operator in prefixes else f"({left} {operator} {right})"


def test_random_formulas_get_our_own_verdicts(spin: Start) -> None:
    chance = random.Random(1)
    text = machine(models.GATE + "\n//@fsm:fair Tap", [f"G F {random_formula(chance, 2)}" for _ in range(30)])
    expected = own_verdicts(text)
    assert 5 < sum(expected.values()) < 25
    assert verdicts(spin(text)) == expected


def test_assumptions_restrict_only_ltl(spin: Start) -> None:
    expected = {"G F Wide": True, "AG AF Wide": False, "G !closes": True, "AG !closes": False, "G Shut": False}
    assumed = "\n//@fsm:assume G F (Open && clear && Shut)\n//@fsm:assume G !Close"
    assert by_formula(spin(machine(models.GATE + assumed, expected)), expected) == expected


def test_the_probe_shows_that_no_run_is_left(spin: Start) -> None:
    checker = spin(machine(models.GATE + "\n//@fsm:assume F G Wide", ["G Shut"]))
    assert checker.holds("p0")
    assert not checker.has_a_run()


def test_arithmetic_and_related_inputs(spin: Start) -> None:
    expected = dict.fromkeys(models.ARITHMETIC_HOLDS, True) | dict.fromkeys(models.ARITHMETIC_FAILS, False)
    checker = spin(machine(models.ARITHMETIC, expected))
    assert by_formula(checker, expected) == expected
    assert checker.count() == 3 * 3 * 3  # (a, b, rest), half and gap


def test_awkward_names(spin: Start) -> None:
    assert verdicts(spin(machine(models.AWKWARD))) == models.AWKWARD_VERDICTS


def test_the_safety_build_stores_each_configuration_once(spin: Start) -> None:
    checker = spin(machine(models.GATE, ["G !(Shut && Wide)", "G (Wide -> F Shut)"]))
    assert checker.invariants_hold()
    assert checker.count() == 3  # Shut, and Wide with one tick of 3 s left, or none


def test_a_number_that_outgrows_its_guessed_range_is_not_wrapped(spin: Start) -> None:
    with pytest.raises(OutOfRangeError):
        spin(machine(models.UNBOUNDED, ["G (taps >= 0)"])).invariants_hold()


def test_properties_beyond_spins_room_are_named(tmp_path: Path) -> None:
    made = exported("promela", machine(models.GATE, ["G Shut"] * 252), tmp_path)
    assert [each.message.split()[0] for each in made.warnings] == ["p250", "p251"]
    assert made.text.count("\nnever ") == 250 + 1
