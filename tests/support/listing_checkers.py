"""SPIN and TLC for the tests that need them, and the models that both are given."""

import os
import shutil
import sys
from pathlib import Path

import pytest

import statecert
from statecert.export.formats import Export, Request, export
from statecert.frontend.project import load_project
from statecert.model.system import Project

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / ".ci"))

from checkers import Alloy, CheckerError, OutOfRangeError, Spin, Tlc  # noqa: E402

__all__ = ["Alloy", "CheckerError", "OutOfRangeError", "Spin", "Tlc"]


def require(monkeypatch: pytest.MonkeyPatch, *programs: str) -> None:
    """From PATH, or from where `.ci/install-checkers` puts them by default."""
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{ROOT / '.ci' / 'tools' / 'bin'}")
    for program in programs:
        if not shutil.which(program):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no {program}; .ci/install-checkers installs it")


def machine(body: str, formulas: list[str] | dict[str, bool] | None = None) -> str:
    """The formulas become the properties p0, p1, …"""
    stated = "\n".join(f'//@fsm:property p{number} = "{each}";' for number, each in enumerate(formulas or ()))
    return f"""package Shop {{
    private import ScalarValues::*; private import SI::*;
    item def Open; item def Close; item def Tap;
    state def Gate {{
{stated}
{body}
    }}
}}"""


def project_of(text: str, folder: Path) -> Project:
    path = folder / "model.sysml"
    path.write_text(text, encoding="utf-8")
    project = load_project([path])
    assert not project.has_errors, project.diagnostics
    return project


def exported(format: str, text: str, folder: Path, stem: str | None = None) -> Export:
    project = project_of(text, folder)
    return export(format, Request(project.systems[0], project, stem))


def own_verdicts(text: str) -> dict[str, bool]:
    found = statecert.load_text(text).verify(explain=False).properties
    return {each.id: {"proved": True, "violated": False}[each.verdict.value] for each in found}


GATE = """
        in attribute clear : Boolean;
        entry; then Shut;
        state Shut; state Wide;
        transition opens first Shut accept Open if clear then Wide;
        transition closes first Wide accept Close then Shut;
        transition swings first Wide accept after 3 [s] then Shut;
        transition first Shut accept Tap then Shut;"""

RACE = """
        attribute x : Integer := 0;
        entry; then Both;
        state Both parallel {
            state One { entry assign x := x * 4 + 1; } state Two { entry assign x := x * 4 + 2; }
            state Three { entry assign x := x * 4 + 3; }
        }"""
RACE_VERDICTS = {"G x != 45": False, "G (x == 27 || x == 30 || x == 39 || x == 45 || x == 54 || x == 57)": True}
# Each of these would be wrong with the next value in place of the last, a byte, or the checker's own remainder.
ARITHMETIC = """
        attribute a : Integer := -7; attribute b : Integer := 300; attribute rest : Integer := 0;
        attribute half : Real := 0.0;
        in attribute low : Integer { assert constraint { low >= 0 and low <= 3 and low != 1 } }
        in attribute high : Integer { assert constraint { high >= 0 and high <= 3 and high > low } }
        attribute gap : Integer := 1;
        entry; then Idle;
        state Idle;
        transition first Idle accept Tap do action { assign rest := a; then assign a := b; then assign b := rest;
            then assign rest := a % -4; } then Idle;
        transition first Idle accept Open if half < 1.0 do assign half := half + 0.5 then Idle;
        transition first Idle accept Close do assign gap := high - low then Idle;"""
ARITHMETIC_HOLDS = ["G (a + b == 293)", "G (rest == 0 || rest == -3)", "G (half * 2 <= 2)", "G (gap > 0 && low != 1)"]
ARITHMETIC_FAILS = ["G (rest != -3)", "G (half != 1.0)", "G (gap < 3)"]

AWKWARD = r"""
        //@fsm:property name=never formula="G (('a b' && Tap) -> X a_b)"
        //@fsm:property name=WF_vars formula="G !('a b' && a_b)"
        //@fsm:property name=no_run formula="G (errno + watched + Init + 'WF_x' + term_1 + next_1 + 'in range' <= 7)"
        //@fsm:property name=Spec formula="G !linux"
        attribute errno : Integer := 0; attribute watched : Integer := 0; attribute Init : Integer := 0;
        attribute WF_x : Integer := 0; attribute term_1 : Integer := 0; attribute next_1 : Integer := 0;
        attribute 'in range' : Integer := 0;
        entry; then 'a b';
        state 'a b'; state a_b; state 'od'; state '*/ (* \\u12 "q" \n ===='; state 'Ü*)'; state model; state v_errno;
        state linux; state 'ends in \\';
        transition first 'a b' accept Tap then a_b;
        transition first a_b accept Tap do action { assign errno := 1; then assign watched := 1; then assign Init := 1;
            then assign WF_x := 1; then assign term_1 := 1; then assign next_1 := 1; then assign 'in range' := 1; }
            then 'od';
        transition first 'od' accept Tap then '*/ (* \\u12 "q" \n ====';
        transition first '*/ (* \\u12 "q" \n ====' accept Tap then 'Ü*)';
        transition first 'Ü*)' accept Tap then model;
        transition first model accept Tap then v_errno;
        transition first v_errno accept Tap then 'ends in \\';
        transition 'goes \\' first 'ends in \\' accept Tap then linux;
        //@fsm:property name=turn formula="G ('goes \\' -> X linux)" """
AWKWARD_VERDICTS = {"never": True, "WF_vars": True, "no_run": True, "Spec": False, "turn": True}

UNBOUNDED = """
        attribute taps : Integer := 0;
        entry; then Idle;
        state Idle;
        transition first Idle accept Tap do assign taps := taps + 1 then Idle;"""
