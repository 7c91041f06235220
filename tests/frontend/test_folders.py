"""No model in a folder is skipped in silence."""

import json
import os
from pathlib import Path

import pytest

import statecert
from support.charts import machine, verdicts
from support.running import command

GOOD = machine("entry; then A; state A; accept Go then A;", "ltl G A")
DRAWN = "stateDiagram-v2\n[*] --> A\nA --> B : after(2 s)\nB --> A : Go\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("models").mkdir()
    Path("models/good.sysml").write_text(GOOD)
    return Path("models")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize(("claim", "code"), [("%% @fsm:ltl G A", 2), ("A : stay <= 1 s", 2), ("", 0)])
def test_markdown_that_is_not_utf8_fails_if_it_could_claim_something(folder, encoding, claim, code):
    (folder / "notes.md").write_text(f"# Tür\n```mermaid\n{DRAWN}{claim}\n```\n", encoding=encoding)
    assert statecert.load(folder).verify().exit_code == code


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.mmd", f"{DRAWN}A : stay <= 50 ms\n"),
        ("a.mmd", f"{DRAWN}A : Stays ≤ 50 ms\n"),
        ("a.mmd", f"{DRAWN}A : stay #lt;= 50 ms\n"),
        ("a.md", f"```mermaid\n{DRAWN}A : stay duration <= 50 ms\n```\n"),
        ("a.puml", "@startuml\n[*] --> A\nA : stay<=50 ms\nA --> A : Go\n@enduml\n"),
    ],
)
def test_a_stay_makes_a_diagram_a_model(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    assert verdicts(statecert.load(folder).verify()) == ["proved", "violated"]


@pytest.mark.parametrize("line", ["stay =< 5 ms", "Stay < 5 ms", "stays at most 5 ms"])
def test_a_misspelt_stay_is_no_description(folder, line):
    (folder / "a.mmd").write_text(f"{DRAWN}A : {line}\n")
    assert statecert.load(folder).verify().exit_code == 2


def test_linked_folders_are_read_once(folder):
    Path("shared").mkdir()
    Path("shared/other.sysml").write_text(GOOD.replace("def M", "def Other"))
    for link, target in (("models/one", "shared"), ("models/two", "shared"), ("shared/back", "models")):
        Path(link).symlink_to(f"../{target}")
    assert statecert.load(folder).systems == ("M", "Other")


def test_a_link_to_nothing_and_a_folder_that_cannot_be_listed_are_errors(folder, monkeypatch):
    (folder / "library").symlink_to("../absent")
    (folder / "locked.d").mkdir()
    listing = Path.iterdir
    monkeypatch.setattr(Path, "iterdir", lambda path: listing(path.with_name("x") if "locked" in path.name else path))
    messages = [each.message for each in statecert.load(folder).diagnostics]
    assert [each.split(":")[0] for each in messages] == [
        f"cannot read models{os.sep}{each}" for each in ("library", "locked.d")
    ]


def test_the_run_says_what_it_passed_over(folder, capsys):
    (folder / "picture.mmd").write_text(DRAWN)
    (folder / "kernel.kerml").write_text("")
    (folder / "logo.png").write_text("")
    code, printed = command(capsys, folder, "-V", "--json", "a.json")
    assert code == 0 and "Files: 1 read, 2 passed over\n" in printed and "picture.mmd: no diagram in it has" in printed
    assert len(json.loads(Path("a.json").read_text())["files"]["passed_over"]) == 2


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("A : - stay <= 5 ms", 2),
        ("A : do / stay <= 5 ms", 2),
        ('A : "no stay <= 5 ms"', 0),
        ('state "Busy<br/>stay <= 5 ms" as A', 1),
        ('%% @fsm:var n type=int32 init=0\n%% @fsm:ltl G n == 0\nstate "Busy<br/>entry / n = 2" as A', 1),
        ('state "Entry / exit<br/>of the hall" as A', 0),
        ("%% fsm:ltl G !A", 2),
    ],
)
def test_a_claim_in_a_diagram_is_never_dropped(folder, line, code):
    (folder / "a.mmd").write_text(f"{DRAWN}{line}\n")
    assert statecert.load(folder).verify().exit_code == code
