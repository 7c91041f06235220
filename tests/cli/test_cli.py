import io
import json
import re
import sys
from pathlib import Path

import pytest

from statecert.cli import arguments
from statecert.cli.groups import Task
from statecert.cli.main import main
from support.charts import machine

BODY = """attribute n : Integer := 0; entry; then A; state A; state B; state Lost;
//@fsm:req R-1: Count | <b>to</b> two
transition up first A accept Go if n < 2 do assign n := n + 1 then B;
transition back first B accept Go then A;
transition reset first A accept Reset do assign n := 0 then A;"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("m.sysml").write_text(machine(BODY, "req R-1", "ltl G n <= 2"))

    def call(*words):
        try:
            status = main(words)
        except SystemExit as end:
            status = end.code
        return (status, *capsys.readouterr())

    return call


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["m.sysml"], 0),
        (["verify", "m.sysml", "-O2", "--engine=internal"], 0),
        (["-i", "m.sysml", "--check", "-Werror"], 1),
        (["m.sysml", "--strict", "--races"], 0),
        (["m.sysml", "--ltl", "G n < 2"], 1),
        (["m.sysml", "--ltl", "G (Lost -> F A)"], 3),
        (["m.sysml", "--ltl", "G Nowhere"], 2),
        (["m.sysml", "--ltl", "G n < 2", "--ctl", "AG ("], 2),
        (["m.sysml", "--req-audit"], 0),
        (["m.sysml", "--min-mutation-score", "99"], 1),
        (["m.sysml", "--min-mutation-score", "0.05"], 0),
        (["m.sysml", "--top", "Other"], 2),
        (["absent.sysml"], 2),
        (["m.sysml", "--timeout", "nan"], 2),
        (["m.sysml", "-o", "x.smv"], 2),
        ([], 2),
    ],
)
def test_exit_codes(run, words, status):
    assert run(*words)[0] == status


@pytest.mark.parametrize("flag", ["--timeout", "--min-mutation-score", "--tolerance-ms", "--bound", "--jobs"])
def test_a_flag_says_which_number_it_expects(run, flag):
    status, _, err = run("m.sysml", flag, "1min")
    assert status == 2 and f"{flag}: expected a" in err


def test_the_report_reads_as_steps(run):
    _, out, _ = run("m.sysml", "--ltl", "G n < 1")
    assert "  proved    LTL-01  G n <= 2\n  VIOLATED  LTL-02  G n < 1\n" in out
    assert "   1. Go\n        A -> B  (up, m.sysml:6)\n        n = 1  (was 0)\n" in out
    assert "warning[W0201]: State Lost is unreachable.\n" in out
    assert "\x1b" not in out


def test_json_is_all_that_standard_output_holds(run):
    status, out, _ = run("m.sysml", "--json", "-", "--req-audit", "--ltl", "G n < 1")
    document = json.loads(out)
    assert (status, document["schema"], document["systems"][0]["reachable_states"]) == (1, 1, 5)
    assert [len(each["trace"]["steps"]) for each in document["systems"][0]["properties"] if each["trace"]] == [1]
    assert [(each["id"], each["status"]) for each in document["requirements"]] == [("R-1", "passed")]


def test_errors_come_together_each_with_its_place(run):
    Path("bad.sysml").write_text(
        machine("entry; then Idle;\n\tstate Idle; accept Go then Idel;\naccept Go if 1 then Idle;")
    )
    status, _, err = run("bad.sysml", "--json", "out.json")
    assert status == 2
    assert " --> bad.sysml:3:29\n3 |     state Idle; accept Go then Idel;\n  | " + " " * 31 + "^^^^\n" in err
    assert "did you mean 'Idle'?" in err
    assert [each["line"] for each in json.loads(Path("out.json").read_text())["diagnostics"]] == [3, 4]


def test_every_file_is_written_though_a_property_fails(run):
    words = ["--ltl", "G n < 1", "-V", "-e", "smv", "-o", "m.smv", "--rtm", "m.md", "--json", "m.json"]
    assert run("m.sysml", *words, "--certificates", "proofs")[0] == 1
    assert "LTLSPEC NAME LTL_02" in Path("m.smv").read_text()
    assert "| R-1 | Count \\| \\<b>to\\</b> two | A, B | up (A -> B) | PASSED (LTL-01) |" in Path("m.md").read_text()
    assert sorted(each.name for each in Path("proofs").iterdir()) == ["M.LTL-01.smt2", "certificates.txt"]


def test_an_outdated_certificate_is_removed(run):
    run("m.sysml", "--certificates", "proofs")
    Path("m.sysml").write_text(machine(BODY, "ltl G n <= 1"))
    assert "no certificate: it is violated" in run("m.sysml", "--certificates", "proofs")[1]
    assert not Path("proofs/M.LTL-01.smt2").exists()


@pytest.mark.parametrize("name", ["m.sysml", "no/such/folder.json", "."])
def test_a_bad_destination_is_refused_and_nothing_is_lost(run, name):
    before = Path("m.sysml").read_text()
    status, _, err = run("m.sysml", "--json", name)
    assert (status, Path("m.sysml").read_text()) == (2, before)
    assert f"cannot write {name}" in err


def test_a_name_cannot_move_the_cursor(run):
    Path("odd.sysml").write_text(machine("entry; then A; state A; accept Go then A; state 'x\x1b[2Jy';"))
    assert "\x1b" not in run("odd.sysml")[1]


def test_standard_input_and_the_list_of_machines(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(machine(BODY).encode())))
    assert run("-", "--list-machines=json")[:2] == (0, '["M"]\n')


def test_code_generation_flags_get_one_line(run):
    status, _, err = run("m.sysml", "--target", "cpp")
    assert (status, err.count("\n")) == (2, 1)
    assert "does not offer" in err


def test_nuxmv_must_be_on_the_path(run, monkeypatch):
    monkeypatch.setenv("PATH", "")
    status, out, err = run("m.sysml", "--engine", "nuxmv")
    assert status == 2
    assert "neither is on PATH" in out + err


def test_a_gate_is_applied_beside_an_export(run):
    assert run("m.sysml", "-e", "smv", "-o", "m.smv")[0] == 0
    assert run("m.sysml", "-e", "smv", "-o", "m.smv", "-Werror")[0] == 1


def test_top_does_not_pass_a_requirement_that_another_system_has_a_property_for(run):
    other = machine(BODY, "req R-1", "ltl G n < 1").replace("def M", "def Other")
    Path("other.sysml").write_text(other)
    status, out, _ = run("m.sysml", "other.sysml", "--top", "M", "--req-audit")
    assert status == 1
    assert "Other has properties for it too" in out


def test_a_mistyped_output_leaves_no_earlier_pass_behind(run):
    assert run("m.sysml", "--json", "out.json")[0] == 0
    assert run("m.sysml", "--json", "out.json", "--report", "no/such/audit.html")[0] == 2
    assert json.loads(Path("out.json").read_text())["exit_code"] == 2


def test_the_help_is_grouped_by_task_and_explains_every_flag(run):
    status, out, _ = run("--help")
    _, listed = out.split("\noptions:\n")
    assert (status, re.findall(r"^(\S.*):$", listed, re.MULTILINE)) == (0, [*(e.value for e in Task), "exit codes"])
    assert [each.option_strings for each in arguments._parser()._actions if not each.help] == []


def test_the_examples_in_the_help_work(run):
    Path("model").mkdir()
    for name in ("model.sysml", "model/model.sysml"):
        Path(name).write_text(Path("m.sysml").read_text())
    Path("reqs.csv").write_text("ID,Text\nR-1,Count | <b>to</b> two\n")
    calls = re.findall(r"^  statecert (.*)", run("--help")[1], re.MULTILINE)
    assert [run(*each.split())[0] for each in calls] == [0, 0, 0]
