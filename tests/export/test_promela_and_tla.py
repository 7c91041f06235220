"""What the two exports leave out or refuse, and the commands of their page."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from statecert.base.diagnostics import Code, InputError
from support import listing_checkers as models
from support.listing_checkers import ROOT, exported, machine, require

both = pytest.mark.parametrize("format", ["promela", "tla"])


@both
def test_what_cannot_be_expressed_is_named_twice(format: str, tmp_path: Path) -> None:
    kept = [
        "AG (Wide -> AF Shut)",
        "!EF (Wide && EG Wide)",
        "A[Shut U Wide]",
        "AG Shut && AX AX Wide",
        "!E[Shut U EX Wide]",
    ]
    branching = ["AG EF Shut", "EF Wide", "AF AG Shut", "AG Shut || AG Wide", "AG Shut -> AF Wide", "A[AX Shut U Wide]"]
    too_large = [f"G (Tap -> {'X ' * 12}Shut) -> G Shut", "G F[<=3000000000 events] Shut"]
    made = exported(format, machine(models.GATE, [*kept, *branching, *too_large]), tmp_path)
    left_out = [f"p{number}" for number in range(len(kept), len(kept) + len(branching) + len(too_large))]
    assert [(each.code, each.message.split()[0]) for each in made.warnings] == [
        (Code.W_NOT_EXPORTED, id) for id in left_out
    ]
    assert re.findall(r"NOT EXPORTED: (\w+)", made.text) == left_out


@both
def test_an_assumption_that_cannot_be_expressed_takes_the_ltl_properties_with_it(format: str, tmp_path: Path) -> None:
    assumed = f"\n//@fsm:assume G (Tap -> {'X ' * 12}Shut)"
    (warning,) = exported(format, machine(models.GATE + assumed, ["G Shut", "AG Shut"]), tmp_path).warnings
    assert warning.message.startswith("p0 is left out")
    assert "assumption" in warning.message


@both
def test_a_guessed_bound_is_named_twice(format: str, tmp_path: Path) -> None:
    made = exported(format, machine(models.UNBOUNDED, ["G (taps >= 0)"]), tmp_path)
    assert [each.message.partition(". ")[0] for each in made.warnings] == ["No bound was found for Gate.taps"]
    assert "No bound was found for Gate.taps" in made.text


@both
@pytest.mark.parametrize(
    ("data", "code"),
    [
        ("attribute n : Integer := 3000000000;", Code.E_LIMIT),
        ("attribute n : Integer := 50000;", Code.E_LIMIT),  # only its square is too large
        ("attribute n : Integer := 1; in attribute m : Real;", Code.E_UNSUPPORTED),
    ],
)
def test_numbers_that_do_not_fit_are_refused(format: str, data: str, code: Code, tmp_path: Path) -> None:
    other = "m" if "m :" in data else "9"
    body = f"""{data} entry; then Idle; state Idle; state Off;
        transition first Idle accept Tap do assign n := 2 then Idle;
        transition first Idle accept Open if n * n > {other} + n then Off;"""
    with pytest.raises(InputError) as refusal:
        exported(format, machine(body), tmp_path)
    assert refusal.value.diagnostics[0].code is code


@both
def test_the_text_is_the_same_in_every_process(format: str) -> None:
    call = [Path(sys.executable).with_name("statecert"), ROOT / "examples" / "lease" / "fixed.sysml", "-e", format]
    first, second = (
        subprocess.run(call, capture_output=True, check=True, env=os.environ | {"PYTHONHASHSEED": seed}).stdout
        for seed in "12"
    )
    assert first == second
    assert str(ROOT).encode() not in first


@pytest.mark.parametrize(("heading", "programs"), [("SPIN", ["spin", "cc"]), ("TLC", ["tlc"])])
def test_the_commands_of_the_page(
    heading: str, programs: list[str], tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    require(monkeypatch, *programs)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    page = (ROOT / "docs" / "checkers.md").read_text(encoding="utf-8")
    (tmp_path / "gate.sysml").write_text(page.partition("```sysml\n")[2].partition("```")[0], encoding="utf-8")
    script = page.partition(f"\n## {heading}\n")[2].partition("```sh\n")[2].partition("```")[0]
    run = subprocess.run(["sh", "-ec", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    promised = re.findall(r'# prints "(.*)"', script)
    assert promised
    assert re.search(".*".join(map(re.escape, promised)), run.stdout, re.DOTALL), run.stdout
