"""A run that is cancelled, cut short or unable to write never passes, and never ends in a traceback."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import statecert
from statecert.cli import progress, writing
from statecert.cli.main import main
from statecert.syntax import tables
from statecert.syntax.parser import GRAMMAR
from statecert.verify.verdicts import Judge
from support.audit.running import DOOR, in_empty_folder, read, run, write  # noqa: F401
from support.charts import machine, verdicts

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full, and workers that are forked")
TEXT = machine(
    "entry; then A; state A; accept Go then B; state B; accept Go then A;", "ltl A || B", "ltl G A", "ctl EF B"
)


def shell(line):
    write("model.sysml", DOOR)
    return subprocess.run(["sh", "-c", f'"$0" -m statecert {line}', sys.executable], capture_output=True, check=False)


def when_judging(monkeypatch, name, mishap):
    original = Judge.result
    monkeypatch.setattr(Judge, "result", lambda judge: (judge._claim.id == name and mishap(), original(judge))[1])


def test_sigterm_keeps_what_is_done_even_if_it_comes_twice(monkeypatch):
    def cancel():
        for _ in range(2):
            os.kill(os.getppid(), signal.SIGTERM)
        time.sleep(600)

    when_judging(monkeypatch, "LTL-02", cancel)
    outcome = run("-V", model=TEXT)
    assert [each["verdict"] for each in outcome.results["systems"][0]["properties"]] == ["proved", "unknown", "unknown"]
    assert (outcome.code, signal.getsignal(signal.SIGTERM)) == (3, signal.SIG_DFL)


def test_an_interruption_between_two_tasks_keeps_what_is_done(monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("statecert.verify.running._Plan._checks", interrupt)
    results = statecert.load_text(DOOR).verify()
    assert (set(verdicts(results)), results.exit_code) == ({"proved"}, 3)


@pytest.mark.parametrize("failing", ["results.json", "a.xml", "a.md"])
def test_after_a_failed_write_no_output_says_passed(monkeypatch, failing):
    original = writing._replace

    def replace(path, content):
        if path.name == failing:
            raise OSError(28, "No space left on device")
        original(path, content)

    monkeypatch.setattr(writing, "_replace", replace)
    outcome = run("--junit", "a.xml", "--report", "a.md", "--sarif", "-")
    assert outcome.code == 2 and '"executionSuccessful": false' in outcome.out and "INPUT ERROR" in outcome.err
    for name in {"results.json", "a.xml", "a.md"} - {failing}:
        assert "No space left" in read(name)


def test_a_pass_that_cannot_be_corrected_is_removed(monkeypatch):
    original, calls = writing._replace, []

    def replace(path, content):
        calls.append(path)
        if len(calls) > 1:
            raise OSError(28, "No space left on device")
        original(path, content)

    monkeypatch.setattr(writing, "_replace", replace)
    assert run("--junit", "a.xml").code == 2 and not Path("a.xml").exists()


def test_a_mistyped_output_leaves_no_earlier_pass_in_any_other():
    assert run("--junit", "a.xml").code == 0
    assert run("--junit", "a.xml", "--report", "no/such/a.html").code == 2
    assert "does not exist" in read("a.xml")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("model.sysml -V --json a.json >/dev/full", "standard output: No space left"),
        ("model.sysml -V --json a.json >&-", "standard output: it is closed"),
        ("model.sysml -V --json a.json 2>&-", None),
        ("model.sysml -V --json a.json --diagnostics json 2>/dev/full", None),
        ("- --json a.json <&-", "standard input: it is closed"),
        ("--version >/dev/full", "standard output: No space left"),
    ],
)
def test_a_full_or_closed_stream(line, message):
    ended = shell(line)
    assert ended.returncode == 2 and b"PASSED" not in ended.stdout and b"Traceback" not in ended.stderr
    assert (message or "").encode() in ended.stderr
    assert "a.json" not in line or json.loads(read("a.json"))["exit_code"] == 2


def test_an_export_is_utf8_in_any_locale(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "latin-1")
    write("names.sysml", machine("entry; then '待機'; state '待機'; accept 'Öffnen' then '待機';"))
    assert {"'待機'", "'Öffnen'"} <= set(re.findall("'.*?'", shell("names.sysml -e sysml2").stdout.decode()))


def test_no_home_costs_only_the_cache(monkeypatch):
    monkeypatch.delenv("HOME")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    monkeypatch.setattr(tables, "_build_tables", lambda _: tables.Tables([], [], {}, 1, 2))
    assert tables.load_tables.__wrapped__(GRAMMAR).end == 2
    assert not list(Path().iterdir())


@pytest.mark.parametrize("formula", ["X " * 4000 + "A", "A U " * 4000 + "B", "(" * 900 + "A" + ")" * 900], ids=len)
@pytest.mark.parametrize("flags", [("-V",), ("-e", "smv")])
def test_a_formula_nested_too_deep(formula, flags):
    outcome = run("--ltl", formula, *flags, model=TEXT)
    assert outcome.code == 2 and "E_LIMIT" in outcome.findings


def test_verdicts_come_before_the_checks_and_are_printed_at_once(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_QUIET_AT_FIRST", 0)
    monkeypatch.setattr("statecert.verify.verifier.Findings", lambda _: (os.kill(os.getppid(), 15), time.sleep(600)))
    assert main([write("model.sysml", TEXT)]) == 1
    told = re.findall(r"statecert, \d+ s: (\w+) +(\S+) in M", capsys.readouterr().err)
    assert told == [("proved", "LTL-01"), ("violated", "LTL-02"), ("proved", "CTL-01")]


def test_progress_stays_out_of_diagnostics_in_json(monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_AT_FIRST", 0)
    assert json.loads(run("--diagnostics", "json", model=TEXT).err) == []


def test_a_budget_ends_the_run_and_a_hard_property_leaves_time_for_the_others(monkeypatch):
    monkeypatch.setattr("statecert.runtime.workers._LEAST_GRACE", 0)
    when_judging(monkeypatch, "LTL-01", lambda: time.sleep(600))
    outcome = run("--budget", "5", "--timeout", "600", model=TEXT + TEXT.replace("def M", "def N"))
    first, second = ([each["verdict"] for each in system["properties"]] for system in outcome.results["systems"])
    assert (first[0], "unknown" in (*first[1:], *second)) == ("unknown", False)
    assert "the time budget was used up" in read("results.json")


def test_no_budget_left_is_no_pass():
    results = statecert.load_text(machine("entry; then A; state A; accept Go then A;")).verify(budget=0)
    assert (results.exit_code, results.systems[0].checks_decided) == (3, False)
