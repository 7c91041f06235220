"""`--check-requirements`."""

import pytest

import statecert
from statecert.cli.main import main
from statecert.engines.base import Answer
from statecert.engines.portfolio import Portfolio


def checked(tmp_path, *sentences, model=None):
    path = tmp_path / "list.csv"
    path.write_text("ID;FRETish\n" + "".join(f"R{n};{each}\n" for n, each in enumerate(sentences, 1)))
    if model:
        (tmp_path / "m.sysml").write_text(model)
    found = statecert.load(*[tmp_path / "m.sysml"] * bool(model), requirements=path).check_requirements()
    return found.exit_code, [each.message for each in found.diagnostics]


def test_a_minimal_conflict_is_named(tmp_path):
    assert checked(
        tmp_path,
        "Pump shall eventually satisfy on",
        "Pump shall always satisfy level >= 0 | on",
        "whenever on Pump shall within 2 seconds satisfy tank.flow > 3.5",
        "Pump shall always satisfy tank.flow <= 3",
        "Lamp shall eventually satisfy lit",
    ) == (1, ["R1, R3 and R4 cannot be met together."])


def test_one_that_the_others_imply(tmp_path):
    assert checked(
        tmp_path,
        "whenever a Box shall within 1 second satisfy b",
        "whenever b Box shall within 2 seconds satisfy c",
        "upon a Box shall within 3 seconds satisfy c",
        "whenever a Box shall within 2 seconds satisfy c | d",
    ) == (0, ["R3 follows from R1 and R2."])


def test_of_two_that_say_the_same_one_is_kept(tmp_path):
    sentences = "Box shall never satisfy a", "Box shall always satisfy !a"
    assert checked(tmp_path, *sentences) == (0, ["R2 follows from R1."])


def test_a_conflict_under_a_condition(tmp_path):
    sentences = "whenever a Box shall for 5 seconds satisfy !b", "whenever c Box shall within 3 seconds satisfy b"
    assert checked(tmp_path, *sentences) == (0, ["R1 and R2 cannot be met together once this holds: a && c."])


def test_a_model_gives_the_names_and_not_the_behaviour(tmp_path):
    model = "state def Door { entry; then Shut; state Shut; state Open; }"
    assert checked(tmp_path, "Door shall eventually satisfy Open", model=model) == (0, [])
    sentences = "Door shall eventually satisfy Open", "Door shall always satisfy Shut"
    assert checked(tmp_path, *sentences, model=model) == (1, ["R1 and R2 cannot be met together."])


@pytest.mark.parametrize("sentence", ["Box shall within 2 events satisfy a", "Box shall always satisfy 1 / x > 0"])
def test_what_is_left_out_is_no_pass(sentence, tmp_path):
    code, (message,) = checked(tmp_path, sentence)
    assert (code, message.startswith("R1 is left out")) == (3, True)


def test_a_file_of_requirements_alone(tmp_path, capsys):
    path = tmp_path / "m.sysml"
    path.write_text("""requirement <'R1'> lit { doc /* the lamp shall always satisfy on */
            //@fsm:shall
        }
        requirement <'R2'> dark {
            //@fsm:shall the lamp shall eventually satisfy !on
        }""")
    assert main(["-i", str(path), "--check-requirements"]) == 1
    assert "R1 and R2 cannot be met together" in capsys.readouterr().err
    assert main(["-i", str(path), "--check-requirements", "--verify"]) == 2
    assert statecert.load(path).check_requirements().exit_code == 1


def test_a_list_alone_is_not_verified(tmp_path):
    (tmp_path / "list.csv").write_text("ID,FRETish\nA,Box shall always satisfy a | !a\n")
    results = statecert.load(requirements=tmp_path / "list.csv").verify()
    assert (results.exit_code, results.properties) == (2, ())


def test_the_command_needs_no_model(tmp_path, capsys):
    path = tmp_path / "list.csv"
    path.write_text(
        "ID,Text\nA,Box shall always satisfy x > 100 [kPa]\nB,Box shall eventually satisfy x < 50000 [Pa]\n"
    )
    words = ["--requirements", str(path), "--check-requirements"]
    assert main(words) == 2
    assert "no requirement has a sentence" in capsys.readouterr().err
    assert main([*words, "--requirements-columns", "sentence=Text"]) == 1
    assert capsys.readouterr().out.startswith("INCONSISTENT: 2 requirements")
    with pytest.raises(SystemExit):
        main([*words, "--verify"])


TWO = """requirement <'R1'> a {{
    //@fsm:shall {}
}}
requirement <'R2'> b {{ {}
    //@fsm:shall {}
}}"""


def test_a_requirement_that_is_left_out_is_no_pass():
    assumed = "attribute k : Boolean; assume constraint { k }"
    text = TWO.format("the pump shall always satisfy x", assumed, "the pump shall never satisfy x")
    found = statecert.load_text(text).check_requirements()
    assert (found.exit_code, found.checked) == (3, ("R1",))


def test_a_conflict_under_a_condition_is_not_lost_to_a_time_limit(monkeypatch):
    fair_run, conflicts = Portfolio.fair_run, []

    def undecided_after_a_conflict(engine, monitors, deadline):
        if conflicts:
            return Answer(None, "test", reason="no time")
        answer = fair_run(engine, monitors, deadline)
        conflicts.extend([answer] if answer.exists is False else [])
        return answer

    monkeypatch.setattr(Portfolio, "fair_run", undecided_after_a_conflict)
    sentence = "whenever {} the pump shall immediately satisfy {}".format
    found = statecert.load_text(TWO.format(sentence("p", "x"), "", sentence("q", "!x"))).check_requirements()
    assert found.exit_code == 3
    assert "It is not decided whether R1 and R2 can be triggered together: no time." in [
        each.message for each in found.diagnostics
    ]
