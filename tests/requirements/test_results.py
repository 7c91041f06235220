"""The outputs of one run agree; waivers; baselines; the pipeline formats."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import jsonschema
import pytest

import statecert
from support.audit.running import DATA, DOOR, FAULTY_DOOR, Outcome, in_empty_folder, read, run, write  # noqa: F401

SCHEMA = json.loads((files("statecert_reports") / "results.schema.json").read_text(encoding="utf-8"))
SINK = '[[waiver]]\nfinding = "W_SINK_STATE"\nabout = "Locked"\nreason = "Unlocked by hand."\n'


def waiver(kind: str, target: str) -> str:
    return f'[[waiver]]\n{kind} = "{target}"\nreason = "Accepted."\n'


def closed(schema: Any) -> Any:
    """The published schema allows new keys; what this version writes must all be in it."""
    if not isinstance(schema, dict):
        return schema
    return {key: closed(each) for key, each in schema.items()} | (
        {"additionalProperties": False} if "required" in schema else {}
    )


@pytest.mark.parametrize(
    ("model", "flags", "code", "word"),
    [
        (DOOR, ("--mutate", "--alternatives"), 0, "PASSED"),
        (FAULTY_DOOR, (), 1, "FAILED"),
        (DOOR, ("-Werror",), 1, "FAILED"),
        (DOOR, ("--req-audit",), 1, "FAILED"),
        (DOOR, ("--ltl", "G (speed > 90 -> X Locked)"), 3, "INCONCLUSIVE"),
        (DOOR, ("--baseline", "missing.json"), 2, "INPUT ERROR"),
        (DOOR.replace("then Locked", "then Nowhere"), (), 2, "INPUT ERROR"),
    ],
    ids=["passed", "violated", "warning", "audit", "vacuous", "baseline", "unread"],
)
def test_every_output_tells_the_same_outcome(model: str, flags: tuple[str, ...], code: int, word: str) -> None:
    outcome = run("--report", "a.md", "--junit", "a.xml", "--sarif", "a.sarif", *flags, model=model)
    jsonschema.validate(outcome.results, closed(SCHEMA))
    assert (outcome.code, outcome.results["exit_code"], outcome.results["result"]) == (code, code, word.lower())
    assert not outcome.results["systems"] or outcome.out.splitlines()[-1].startswith(word)
    assert f"**{word}.**" in read("a.md")
    suites = ElementTree.parse("a.xml").getroot()
    assert bool(int(suites.attrib["failures"]) + int(suites.attrib["errors"])) == bool(code)
    (log,) = json.loads(read("a.sarif"))["runs"]
    assert log["invocations"][0]["exitCode"] == code
    assert ("error" in {each["level"] for each in log["results"]}) == (code in (1, 2))


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_document_that_cannot_be_written_changes_what_the_others_tell() -> None:
    outcome = run("--sarif", "a.sarif", "--rtm", "m.md", "--junit", "/dev/full", "--report", "a.md")
    assert (outcome.code, outcome.results["exit_code"], outcome.findings.count("E_IO")) == (2, 2, 1)
    assert json.loads(read("a.sarif"))["runs"][0]["invocations"][0]["exitCode"] == 2
    assert "**INPUT ERROR.**" in read("a.md")


@pytest.mark.parametrize(
    ("name", "message"), [("x" * 300 + ".md", "too long"), ("no/a.md", "does not exist"), ("b.md", "two outputs")]
)
def test_a_bad_destination_is_refused_before_the_work(name: str, message: str) -> None:
    outcome = run("--rtm", "b.md", "--report", name)
    assert (outcome.code, message in outcome.err, outcome.out) == (2, True, "")


def test_no_output_takes_the_place_of_a_folder_a_read_only_file_or_another_output() -> None:
    Path(write("signed.xml", "signed")).chmod(0o444)
    Path("suite").mkdir()
    for words, message in (
        (("--junit", "new/"), "new/: it is a folder"),
        (("--junit", "signed.xml"), "signed.xml: it is read-only"),
        (("--export", "tla", "-o", "door.tla", "--junit", "door.cfg"), "door.cfg: it is named for two outputs"),
        (("--export", "tla", "-o", "a.tla", "--waivers", write("a.cfg", "")), "a.cfg: it is an input"),
        (("--generate-tests", "suite", "--rtm", "suite/index.json"), "index.json: it is named for two outputs"),
    ):
        outcome = run(*words)
        assert (outcome.code, message in outcome.err) == (2, True), words
    assert (read("signed.xml"), read("a.cfg"), Path("new").exists()) == ("signed", "", False)


@pytest.mark.parametrize("flag", ["--report", "--rtm", "--sarif", "--junit", "--waivers", "--baseline", "-o", "--json"])
def test_an_empty_file_name_is_not_taken_for_a_flag_left_out(flag: str) -> None:
    with pytest.raises(SystemExit, match="2"):
        run("--export", "json", flag, "")


def test_a_bad_date_is_refused_before_the_work(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "yesterday")
    with pytest.raises(SystemExit, match="2"):
        run("--report", "a.md")


def test_a_stored_results_file_still_opens() -> None:
    stored = DATA / "results-schema-1.json"
    jsonschema.validate(json.loads(stored.read_text(encoding="utf-8")), SCHEMA)
    assert run("--baseline", str(stored), model=FAULTY_DOOR).results["changes"] == []


def test_a_waived_warning_is_shown_and_passes_the_gate() -> None:
    outcome = run("-Werror", "--waivers", write("w.toml", SINK), "--report", "a.html", "--sarif", "a.sarif")
    jsonschema.validate(outcome.results, closed(SCHEMA))
    assert (outcome.code, [each["waived"] for each in outcome.results["diagnostics"]]) == (0, [True])
    assert "Unlocked by hand." in outcome.out and "Unlocked by hand." in read("a.html")
    (scanned,) = json.loads(read("a.sarif"))["runs"]
    assert (scanned["results"], scanned["properties"]["waived"][0]["justification"]) == ([], "Unlocked by hand.")


def test_a_waiver_for_another_element_is_unused() -> None:
    outcome = run("-Werror", "--waivers", write("w.toml", SINK.replace("Locked", "Lock")))
    assert (outcome.code, outcome.findings) == (1, ["W_UNUSED_WAIVER", "W_SINK_STATE"])


def test_a_requirement_with_no_property_can_be_waived_and_keeps_its_status() -> None:
    outcome = run(
        "--req-audit", "--waivers", write("w.toml", waiver("requirement", "REQ-3") + waiver("requirement", "REQ-4"))
    )
    assert (outcome.code, outcome.requirements["REQ-3"]["status"]) == (0, "untraced")


@pytest.mark.parametrize(
    ("model", "flags", "text", "code"),
    [
        (FAULTY_DOOR, (), waiver("property", "OpensSlowly") + waiver("requirement", "REQ-1"), 1),
        (DOOR, ("--ltl", "G (speed > 90 -> X Locked)"), waiver("property", "LTL-01"), 3),
        (DOOR.replace("accept Close then", "accept Close if speed > 90 then"), (), waiver("finding", "E_DEADLOCK"), 1),
    ],
    ids=["violated", "vacuous", "error"],
)
def test_no_waiver_makes_a_pass(model: str, flags: tuple[str, ...], text: str, code: int) -> None:
    outcome = run("--waivers", write("w.toml", text), *flags, model=model)
    assert (outcome.code, {each["effect"] for each in outcome.results["waivers"]}) == (code, {"no effect"})


@pytest.mark.parametrize(
    ("flag", "text", "message"),
    [
        ("--waivers", '[[waiver]]\nfinding = "W0202"\n', "needs a reason"),
        ("--waivers", SINK + SINK.replace("about", "abuot"), "did you mean 'about'"),
        ("--waivers", waiver("finding", "W_SINK"), "there is no finding"),
        ("--waivers", "[waiver]\n", "[[waiver]]"),
        ("--waivers", "a = \n", "line 1"),
        ("--baseline", "{", "is not JSON"),
        ("--baseline", "[]", "does not hold the results"),
        ("--baseline", '{"schema": 2}', "has schema 2"),
        ("--baseline", '{"schema": 1, "systems": [3]}', "systems[0]"),
    ],
)
def test_a_bad_file_is_an_input_error(flag: str, text: str, message: str) -> None:
    outcome = run(flag, write("given", text))
    assert (outcome.code, message in outcome.err) == (2, True), outcome.err


def changed(before: str, after: str, *flags: str) -> Outcome:
    run(model=before)
    return run("--baseline", write("old.json", read("results.json")), *flags, model=after)


def changes(outcome: Outcome) -> Iterator[tuple[str, str]]:
    return ((each["kind"], each["id"]) for each in outcome.results["changes"])


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Integer = 3", "Integer = 30", {("broke", "OpensSlowly"), ("broke", "REQ-1"), ("suspect", "REQ-1")}),
        ("Integer = 3", "Integer = 2", {("suspect", "REQ-1")}),
        ("is never open", "is always shut", {("suspect", "REQ-2")}),
        ("speed <= 3)", "speed <= 50)", {("suspect", "REQ-1"), ("changed", "OpensSlowly")}),
        ("state Locked;", "state Locked { entry assign is_open := false; }", {("suspect", "REQ-4")}),
        ("speed <= limit then", "\n\n  speed<=limit // a remark\n then", set()),
        ("//@fsm:req REQ-4: The door can be locked", "", {("removed", "REQ-4")}),
        ("transition closing", "//@fsm:req REQ-1\ntransition closing", {("changed", "REQ-1")}),
    ],
)
def test_a_baseline_shows_what_changed(old: str, new: str, expected: set[tuple[str, str]]) -> None:
    assert set(changes(changed(DOOR, DOOR.replace(old, new)))) == expected


def test_another_parent_makes_a_requirement_suspect() -> None:
    run("--requirements", write("list.csv", "ID,Text,Parent\nREQ-1,It opens,SYS-1\n"))
    write("list.csv", "ID,Text,Parent\nREQ-1,It opens,SYS-2\n")
    (found,) = run("--requirements", "list.csv", "--baseline", write("old.json", read("results.json"))).results[
        "changes"
    ]
    assert (found["kind"], found["detail"]) == ("suspect", "its parents were SYS-1")


@pytest.mark.parametrize("kind", ["entry", "do"])
def test_another_opaque_action_makes_a_link_suspect(kind: str) -> None:
    before, after = (DOOR.replace("state Locked;", f"state Locked {{ {kind} action {name}; }}") for name in "ab")
    assert set(changes(changed(before, after))) == {("suspect", "REQ-4")}
    assert set(changes(changed(before, f"// A remark.\n{before}"))) == set()


UNNAMED = """state def M { attribute n : Integer := 0; entry; then A; state A; state B;
    //@fsm:req R-1: It goes
    transition first A accept Go then B;
    //@fsm:req R-1
    transition first A accept Run do action { attribute k : Integer; assign k := 1; assign n := k; } then B;
    transition first A accept Go then A;
    transition first B accept Back then A;
}"""


@pytest.mark.parametrize("lines", [1, 2])
def test_lines_above_an_unnamed_transition_change_nothing(lines: int) -> None:
    moved = "\n" * lines + UNNAMED
    assert changed(UNNAMED, moved).results["changes"] == []
    for old, new, detail in (("k := 1", "k := 2", "has changed"), ("//@fsm:req R-1\n", "\n", "is no longer linked")):
        (found,) = changed(UNNAMED, moved.replace(old, new)).results["changes"]
        assert (found["kind"], found["detail"]) == ("suspect", f"transition M.(A->B@5) {detail}")


def test_a_fix_by_a_new_assumption_is_suspect() -> None:
    assuming = FAULTY_DOOR.replace("//@fsm:req REQ-2", "//@fsm:assume G speed <= 3\n//@fsm:req REQ-2")
    outcome = changed(FAULTY_DOOR, assuming, "--report", "a.md")
    jsonschema.validate(outcome.results, closed(SCHEMA))
    first = outcome.results["changes"][0]
    assert (first["kind"], first["subject"], "G speed <= 3" in first["id"]) == ("suspect", "assumption", True)
    assert ("changed", first["id"]) in changes(changed(assuming, FAULTY_DOOR))


def test_a_fix_by_a_narrower_input_is_suspect() -> None:
    first = changed(FAULTY_DOOR, FAULTY_DOOR.replace("speed <= 80", "speed <= 2")).results["changes"][0]
    assert (first["kind"], first["subject"], "speed <= 2" in first["id"]) == ("suspect", "assumption", True)


@pytest.mark.parametrize("given", ["models", "models/old.sysml"])
def test_a_model_that_cannot_be_read_is_never_overwritten(given: str) -> None:
    Path("models").mkdir()
    outcome = run(given, "--junit", write("models/old.sysml", b"// caf\xe9"))
    assert (outcome.code, Path("models/old.sysml").read_bytes()) == (2, b"// caf\xe9")


def test_a_fix_is_shown_but_a_weakened_formula_is_none() -> None:
    outcome = changed(FAULTY_DOOR, DOOR, "--report", "a.html")
    jsonschema.validate(outcome.results, closed(SCHEMA))
    assert "FIXED    property OpensSlowly" in outcome.out and '"badge good">✓ fixed' in read("a.html")
    weakened = set(changes(changed(FAULTY_DOOR, FAULTY_DOOR.replace("speed <= 3)", "speed <= 50)"))))
    assert weakened == {("changed", "OpensSlowly"), ("changed", "REQ-1"), ("suspect", "REQ-1")}


def test_leaving_out_the_list_fixes_no_finding_about_it() -> None:
    run("--requirements", write("list.csv", "ID,Text\nREQ-3,The door is silent.\n"))
    baseline = ("--baseline", write("old.json", read("results.json")))
    assert ("removed", "W_REQUIREMENT_TEXT") in changes(run(*baseline))
    write("list.csv", "ID,Text\nREQ-3,The door is quiet.\n")
    assert ("fixed", "W_REQUIREMENT_TEXT") in changes(run(*baseline, "--requirements", "list.csv"))


def test_an_inserted_property_does_not_disturb_the_numbered_ones() -> None:
    before = DOOR.replace('property LockedIsShut = "G (Locked -> !is_open)";', "ltl G (Locked -> !is_open)")
    after = before.replace("//@fsm:req REQ-2", "//@fsm:ltl G !Opened\n//@fsm:req REQ-2")
    assert list(changes(changed(before, after))) == [("new", "LTL-01")]


def test_a_violation_is_annotated_at_its_property() -> None:
    assert "::error file=model.sysml,line=34," in run("--diagnostics", "github", model=FAULTY_DOOR).err
    result = json.loads(run("--diagnostics", "sarif", model=FAULTY_DOOR).err)["runs"][0]["results"][0]
    place = result["locations"][0]["physicalLocation"]
    assert (result["ruleId"], place["artifactLocation"]["uri"], place["region"]["startLine"]) == (
        "violated",
        "model.sysml",
        34,
    )
    assert "Closed -> Opened" in result["codeFlows"][0]["threadFlows"][0]["locations"][0]["location"]["message"]["text"]


def test_a_formula_from_the_command_line_is_placed_in_no_file_of_its_own() -> None:
    outcome = run("--ltl", "F Opened", "--diagnostics", "github", "--sarif", "a.sarif", "--junit", "a.xml")
    assert "::error title=violated::LTL-01 is violated" in outcome.err
    assert "the last step repeats for ever" in outcome.err and "@fsm:fair" in outcome.err
    assert "--ltl" not in read("a.sarif") + read("a.xml")


def test_a_plain_run_imports_nothing_for_reports() -> None:
    script = "import sys; from statecert.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script, write("a.sysml", DOOR)], capture_output=True, text=True)
    loaded = set(done.stdout.splitlines()[-1].split())
    reporting = {each for each in loaded if each.startswith(("statecert.requirements.", "statecert.report."))}
    assert reporting == {"statecert.requirements.matrix"}
    assert not loaded & {"pandas", "jinja2", "openpyxl", "reqif", "pygraphviz", "markdown_it", "xml", "tomllib"}


GROUP = """package P {
    requirement <'G'> group { subject c : Counter;
        requirement <'G1'> { assume constraint { c.n > 0 } require constraint { c.n == 1 } }
        requirement <'G2'> { doc /* It is quiet. */ }
    }
    part def Counter {
        attribute n : Integer = 0;
        exhibit state s { entry; then A; state A; accept Go do assign n := 1 then A; }
    }
    part counter : Counter;
    satisfy group by counter;
}"""


def test_a_group_that_passes_names_its_members_with_no_property() -> None:
    outcome = run("--req-audit", model=GROUP)
    assert outcome.code == 1
    assert "PASSED (G1, no property for G2)" in outcome.out


def test_a_pass_says_how_the_requirements_stand() -> None:
    assert run("--rtm", "m.md").out.endswith("; 2 of 4 requirements not passed\n")
    outcome = run("--req-audit", model="state def M { entry; then A; state A; accept Go then A; }")
    assert outcome.code == 1 and "nothing was audited" in outcome.out
    assert outcome.out.endswith("; there is no requirement to audit\n")


def test_the_audit_marks_an_id_that_nothing_states() -> None:
    outcome = run("--req-audit", model=DOOR.replace("//@fsm:req REQ-1\n", "//@fsm:req REQ-11\n"))
    assert "PASSED (OpensSlowly)\n          only links name this ID" in outcome.out


def test_an_untimed_report_claims_nothing_of_time() -> None:
    model = "state def M { entry; then A; state A; accept after 2 [SI::s] then A;\n//@fsm:ltl F[<=6 s] A\n}"
    for flags, is_timed in (((), True), (("--untimed",), False)):
        run("--report", "a.md", *flags, model=model)
        assert [each in read("a.md") for each in ("whole ticks", "Steps take no time")] == [is_timed] * 2


def test_a_property_shows_what_it_assumes() -> None:
    assert "(c.n > 0) implies (c.n == 1)" in run(model=GROUP).out


def test_a_second_file_of_an_export_does_not_replace_an_input() -> None:
    outcome = run(write("door.cfg", "package Empty;"), "--export", "tla", "-o", "door.tla")
    assert (outcome.code, read("door.cfg")) == (2, "package Empty;")
    assert "cannot write door.cfg: it is an input" in outcome.err


def test_an_export_to_a_device_has_no_second_file() -> None:
    Path("stream").symlink_to(os.devnull)
    assert (run("--export", "tla", "-o", "stream").code, Path("stream.cfg").exists()) == (0, False)


@pytest.mark.parametrize("words", ["--rtm matrix.tsv", "--export tla -o . --check-generated"])
def test_a_name_that_does_not_suit_the_output_is_refused(words: str) -> None:
    with pytest.raises(SystemExit, match="2"):
        run(*words.split())


def test_the_api_takes_one_folder_of_imports_and_refuses_a_misspelt_column_role() -> None:
    Path("lib").mkdir()
    write("lib/base.sysml", "package L { state def Base { entry; then A; state A; accept Go then A; } }")
    name = write("a.sysml", "package U { private import L::*; part def P { exhibit state s : Base; } }")
    assert [statecert.load(name, import_dirs=each).verify().exit_code for each in ("lib", Path("lib"))] == [0, 0]
    with pytest.raises(ValueError, match="each key of columns"):
        statecert.load(name, requirements=write("list.csv", "ID,Tag,Text\n1,R-1,Quiet.\n"), columns={"ID": "Tag"})
