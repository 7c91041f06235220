"""The Alloy export. The tests that run Alloy take it from PATH, and are skipped without it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from statecert.base.diagnostics import Code, InputError
from support import listing_checkers as models
from support.listing_checkers import Alloy, exported, machine, project_of

needs_alloy = pytest.mark.skipif(not shutil.which("alloy"), reason="no alloy on PATH")


def commands(text):
    return re.findall(r"^(check|run) (\w+)", text, re.MULTILINE)


def runs_found(text, folder, *more, steps=5):
    alloy = Alloy(project_of(text, folder).systems[0], folder, 300, steps)
    found = alloy.runs_found([*alloy.names.values(), *more])
    return [found[each] for each in (*alloy.names.values(), *more)]


def test_each_property_gets_its_kind_of_command(tmp_path):
    made = exported("alloy", machine(models.GATE, ["G F Shut", "EF Wide", "AG EF Shut", "AG Shut"]), tmp_path)
    assert commands(made.text) == [
        ("check", "p0"),
        ("run", "p1"),
        ("check", "p3"),
        ("run", "some_run"),
        ("check", "ranges_suffice"),
    ]
    assert re.search(r"check p0 \{\s+\(fair\) implies\s+\(always \(eventually in_Shut\)\)", made.text)
    assert re.findall(r"NOT EXPORTED: (\w+)", made.text) == ["p2"]
    assert [(each.code, each.message.split()[0]) for each in made.warnings] == [
        (Code.W_NOT_EXPORTED, "p2"),
        (Code.W_NOT_EXPORTED, "p1"),  # the input gives two initial configurations
    ]


def test_the_integers_hold_each_result_on_the_way(tmp_path):
    body = f"{models.GATE} attribute n : Integer := 10; transition first Wide accept Tap do assign n := 3 then Wide;"
    text = exported("alloy", machine(body, ["G (n * n * n - 999 <= 1)"]), tmp_path).text
    assert set(re.findall(r"but (\d+) Int, 1\.\.(\d+) steps", text)) == {("11", "10")}
    assert "11 bits, from -1024 to 1023" in text


def test_an_input_that_is_only_compared_needs_no_wide_integers(tmp_path):
    body = "in attribute m : Real; entry; then A; state A; state B; transition first A if m > 70000.5 then B;"
    text = exported("alloy", machine(body, ["G (m < 90000 -> A)"]), tmp_path).text
    assert max(map(int, re.findall(r"but (\d+) Int", text))) <= 3


def test_a_property_that_is_too_wide_is_left_out(tmp_path):
    made = exported("alloy", machine(models.GATE, ["G F[<=90000 events] Shut", "G Shut"]), tmp_path)
    assert [each.message.split()[0] for each in made.warnings] == ["p0"]
    assert "90000" not in re.sub(r"//.*", "", made.text)


def test_an_assumption_that_is_too_wide_takes_the_ltl_properties_with_it(tmp_path):
    assumed = f"{models.GATE}\n//@fsm:assume G F[<=90000 events] Shut"
    made = exported("alloy", machine(assumed, ["G Shut", "AG Shut"]), tmp_path)
    assert [each.message.split()[0] for each in made.warnings] == ["p0"]
    assert "pred assumed" not in made.text


@pytest.mark.parametrize(
    ("data", "code"),
    [
        ("attribute n : Integer := 200;", Code.E_LIMIT),  # only its square is too large
        ("attribute n : Integer := 1; in attribute m : Real;", Code.E_UNSUPPORTED),
    ],
)
def test_what_it_cannot_hold_is_refused(data, code, tmp_path):
    guard = "m * m > n" if "Real" in data else "n * n > 5"
    body = f"{data} entry; then A; state A; transition first A accept Tap if {guard} do assign n := 1 then A;"
    with pytest.raises(InputError) as refusal:
        exported("alloy", machine(body, ["G (n > 1)"]), tmp_path)
    assert refusal.value.diagnostics[0].code is code


def test_a_guessed_bound_is_named_twice(tmp_path):
    made = exported("alloy", machine(models.UNBOUNDED, ["G (taps >= 0)"]), tmp_path)
    assert [each.message.partition(". ")[0] for each in made.warnings] == ["No bound was found for Gate.taps"]
    assert "No bound was found for Gate.taps" in made.text


@needs_alloy
def test_events_fairness_windows_and_the_past(tmp_path):
    holding = ["G (Shut && Open && clear -> X Wide)", "G (Wide -> F[<=3 s] Shut)", "Shut W opens", "G F Tap"]
    holding += ["AG (opens -> Wide)", "G (Wide -> O opens)", "G (Z Shut || Y Wide)"]
    failing = ["G !(Shut && Close)", "G F Wide", "G (Wide -> F[<=2 s] Shut)", "G (Shut -> G[<=2 s] Shut)"]
    asked = {"EF (Wide && opens)": True, "EF (Shut && opens)": False, "EG Shut": True}
    text = machine(f"{models.GATE}\n//@fsm:fair Tap", [*holding, *failing, *asked])
    expected = [False] * len(holding) + [True] * len(failing) + [*asked.values(), True, False]
    assert runs_found(text, tmp_path, "some_run", "ranges_suffice") == expected


@needs_alloy
def test_arithmetic_and_related_inputs(tmp_path):
    text = machine(models.ARITHMETIC, [*models.ARITHMETIC_HOLDS, *models.ARITHMETIC_FAILS])
    assert runs_found(text, tmp_path, steps=4) == [False] * 4 + [True] * 3


@needs_alloy
def test_a_number_that_leaves_its_guessed_range_does_not_wrap(tmp_path):
    doubling = models.UNBOUNDED.replace("taps + 1", "taps * 2 + 1").replace(":= 0", ":= 60")
    text = machine(doubling, ["G (taps >= 0)", "G (taps <= 60)"])
    assert runs_found(text, tmp_path, "ranges_suffice", steps=6) == [False, True, True]


@needs_alloy
def test_awkward_names(tmp_path):
    words = "state sig; state 'Int'; state Halt; state Bit1; state next; state val; state linux;"
    text = machine(models.AWKWARD.replace("state linux;", words))
    assert runs_found(text, tmp_path, steps=11) == [not each for each in models.AWKWARD_VERDICTS.values()]


@needs_alloy
def test_the_commands_of_the_page(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    page = (models.ROOT / "docs" / "checkers.md").read_text(encoding="utf-8")
    (tmp_path / "gate.sysml").write_text(page.partition("```sysml\n")[2].partition("```")[0], encoding="utf-8")
    script = page.partition("\n## Alloy\n")[2].partition("```sh\n")[2].partition("```")[0]
    run = subprocess.run(["sh", "-ec", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert re.search(".*".join(re.findall(r'# prints "(.*)"', script)), run.stderr, re.DOTALL), run.stderr
