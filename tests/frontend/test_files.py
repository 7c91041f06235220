"""Files as people save them, and the search for imports."""

from pathlib import Path

import pytest

import statecert
from statecert.base.source import Source
from statecert.frontend.project import load_project
from statecert.frontend.workspace import files

MODEL = """package 'Café' {
    state def Machine {
        //@fsm:req R-1: Précis
        //@fsm:ltl G (Prêt -> !'À moudre')
        //@fsm:ltl G Prêt
        entry; then Prêt;
        state Prêt;
        accept Démarrer then 'À moudre';
        state 'À moudre';
    }
}
"""
USER = "package Main { import Signals::*; state def M { entry; then A; state A; accept Go then A; } }"
SIGNALS = "package Signals { item def Go; state def Other { entry; then B; state B; } }"


def codes(model: statecert.Model) -> list[str]:
    return [each.code.name for each in model.diagnostics]


def written(folder: Path, texts: dict[str, str]) -> Path:
    for name, text in texts.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder / next(iter(texts))


@pytest.mark.parametrize(
    "text",
    [
        MODEL,
        "\ufeff" + MODEL,
        MODEL.replace("\n", "\r\n"),
        MODEL.replace("\n", "\r"),
        MODEL.replace("    ", "\t").replace("ltl ", "ltl\t"),
        MODEL.replace("\n", "  \n").rstrip(),
        MODEL.replace("then ", "then\u00a0"),
    ],
    ids=["plain", "bom", "crlf", "cr", "tabs", "trailing spaces", "no-break spaces"],
)
def test_variations_give_the_same_result(tmp_path: Path, text: str) -> None:
    results = statecert.load(written(tmp_path, {"mes modèles/a b.sysml": text})).verify()
    assert [(each.span.line, each.verdict.value) for each in results.properties] == [(4, "proved"), (5, "violated")]
    assert [(each.id, each.text) for each in results.requirements] == [("R-1", "Précis")]


def test_unreadable_files_are_each_reported(tmp_path: Path) -> None:
    (tmp_path / "latin.sysml").write_bytes(MODEL.encode("latin-1"))
    assert codes(statecert.load(tmp_path / "latin.sysml", tmp_path / "absent.sysml")) == ["E_IO", "E_IO"]


def test_a_file_that_is_too_long(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 100)
    assert codes(statecert.load(written(tmp_path, {"a.sysml": MODEL}))) == ["E_LIMIT"]


def test_a_folder_verifies_every_file_once(tmp_path: Path) -> None:
    main = written(tmp_path, {"main.sysml": USER, "sub/signals.sysml": SIGNALS, ".hidden/x.sysml": "}"})
    model = statecert.load(tmp_path, main)
    assert (model.systems, codes(model)) == (("M", "Other"), [])


def test_an_imported_package_is_found_beside_the_input(tmp_path: Path) -> None:
    model = statecert.load(written(tmp_path, {"main.sysml": USER, "s.sysml": SIGNALS, "broken.sysml": "package X {"}))
    assert (model.systems, codes(model)) == (("M",), [])


def test_two_neighbours_with_the_package_are_not_guessed_between(tmp_path: Path) -> None:
    model = statecert.load(written(tmp_path, {"main.sysml": USER, "new.sysml": SIGNALS, "old.sysml": SIGNALS}))
    assert codes(model) == ["W_UNREAD"]


def test_a_neighbour_that_is_not_imported_changes_nothing(tmp_path: Path) -> None:
    text = "state def M { entry; then A; state A; accept Go if limit > 1 then A; }"
    model = statecert.load(written(tmp_path, {"main.sysml": text, "other.sysml": "attribute limit = 3;"}))
    assert codes(model) == ["E_UNKNOWN_NAME"]


def test_other_folders_are_searched_only_when_given(tmp_path: Path) -> None:
    main = written(tmp_path, {"main.sysml": USER, "lib/signals.sysml": SIGNALS})
    (lost,) = statecert.load(main).diagnostics
    assert "-I" in (lost.help or "")
    assert codes(statecert.load(main, import_dirs=[tmp_path / "lib"])) == []
    assert codes(statecert.load(main, import_dirs=[tmp_path / "absent"])) == ["E_IO", "W_UNREAD"]


@pytest.mark.parametrize(("value", "unit"), [("1 [bar]", "Pa"), ("3 [km/h]", "m/s"), ("2 [kW]", "W"), ("1 [h]", "s")])
def test_quantities_carry_a_familiar_unit(value: str, unit: str) -> None:
    text = f"state def M {{ attribute x := {value}; entry assign x := {value}; then A; state A; }}"
    (system,) = load_project([Source("m.sysml", text)]).systems
    assert [each.unit for each in system.attributes] == [unit]


def test_namesakes_in_two_folders_are_two_variables(tmp_path: Path) -> None:
    texts = {
        "x/a.sysml": "package Cfg { attribute g : Integer := 0; } package X { alias g for Cfg::g; }",
        "y/b.sysml": "package Cfg { attribute g : Integer := 9; } package Y { alias g for Cfg::g; }",
        "c.sysml": """part p {
            state m { entry; then A; state A; accept Go do action { assign X::g := 0; then assign Y::g := 0; } then A; }
            assert constraint { X::g == Y::g }
        }""",
    }
    written(tmp_path, texts)
    assert [each.verdict.value for each in statecert.load(tmp_path).verify().properties] == ["violated"]
