"""Fault trees and the FMEA, in the report and in files; and what other outputs do with faults."""

import csv
import json
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from openpyxl import load_workbook

import statecert
from support.charts import EXAMPLES
from support.faults import LINK, rig
from support.listing_checkers import require
from support.running import command

BODY = " ".join(f"attribute {each} : Boolean = true;" for each in "abcde")
BODY += " exhibit state m { entry; then S; state S; transition t first S accept Go if a then S; }"
FAULTS = (
    'fault A1 on=a mode=inverted p=1e-3 desc="=cmd() <b>"',
    "fault B1 on=b mode=inverted rate=1e-3/h",
    "fault 'c.1' on=c mode=any p=0.2",
    "fault D1 on=d mode=stuck value=false p=0.3",
    "fault E1 on=e mode=stuck p=0.4",
)
CLAIMS = (
    'property name=Up req=R-1 formula="G (a && (b || c))"',
    'property name=Far req=R-2 formula="G (b || c || d)"',
    'property name=Sure formula="G e"',
)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def with_flags(flags, text=None):
        Path("m.sysml").write_text(text or rig(BODY, *FAULTS, *CLAIMS), encoding="utf-8")
        return command(capsys, "-i", "m.sysml", *flags.split())

    return with_flags


def test_the_fmea_says_what_each_fault_breaks(run):
    assert run("--fmea f.csv --mission-time 10h")[0] == run("--fmea f.xlsx --mission-time 600min")[0] == 1
    rows = list(csv.DictReader(Path("f.csv").read_text(encoding="utf-8-sig").splitlines()))
    columns = "Fault", "Class", "Breaks Alone", "Breaks with One Other", "Breaks with More", "Probability"
    assert [tuple(each[name] for name in columns) for each in rows] == [
        ("A1", "single point", "R-1 (Up)", "", "", "1.00e-03"),
        ("B1", "latent", "", "R-1 (Up) with 'c.1'", "R-2 (Far) at order 3", "9.95e-03"),
        ("'c.1'", "latent", "", "R-1 (Up) with B1", "R-2 (Far) at order 3", "2.00e-01"),
        ("D1", "latent", "", "", "R-2 (Far) at order 3", "3.00e-01"),
        ("E1", "no effect", "", "", "", "4.00e-01"),
    ]
    book = load_workbook("f.xlsx")
    assert (rows[0]["Description"], book["FMEA"]["E2"].value, book["FMEA"]["E2"].data_type) == (
        "'=cmd() <b>",
        "=cmd() <b>",
        "s",
    )
    assert [row[3] for row in book["Cut Sets"].values][1:] == ["A1", "B1, 'c.1'", "B1, 'c.1', D1"]


def test_a_limited_search_clears_no_fault(run):
    _, printed = run("--max-order 2 --fmea f.csv --report r.html")
    rows = list(csv.DictReader(Path("f.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [each["Class"] for each in rows] == ["single point", "latent", "latent", "not known", "not known"]
    assert "Far: none found; complete only up to order 2, as asked" in printed
    assert "a rate needs --mission-time" in printed
    assert "cut sets above order 2" in Path("r.html").read_text(encoding="utf-8")


def test_the_report_has_the_trees_and_the_json_fits_its_schema(run):
    run("--report r.html --json r.json --mission-time 10")
    page, results = Path("r.html").read_text(encoding="utf-8"), json.loads(Path("r.json").read_text())
    assert [
        each in page for each in ("The fault tree of Up", "taken to be independent", "Fault A1 occurs", "cmd() <b>")
    ] == [True, True, True, False]
    jsonschema.validate(results, json.loads((EXAMPLES.parent / "reports" / "results.schema.json").read_text()))


def test_scram_finds_the_same_cut_sets_probabilities_and_importance(run, monkeypatch):
    require(monkeypatch, "scram")
    run(
        "--export openpsa -o t.xml --json r.json --mission-time 10h",
        rig(BODY, *FAULTS, *CLAIMS, "ltl G ((b || d) && (c || d || a) && (a || b))", "ltl G !S"),
    )
    subprocess.run("scram --bdd --probability true --importance true t.xml -o s.xml".split(), check=True)
    labels = {
        e.get("name"): e.findtext("label").partition(": ")[0]
        for e in ElementTree.parse("t.xml").iter("define-basic-event")
    }
    theirs, properties = ElementTree.parse("s.xml"), json.loads(Path("r.json").read_text())["systems"][0]["properties"]
    for ours in properties:
        found = theirs.find(f".//sum-of-products[@name='{ours['id']}']")
        assert {frozenset(labels[e.get("name")] for e in each) for each in found.iter("product")} == set(
            map(frozenset, ours["cut_sets"])
        )
        assert float(found.get("probability")) == pytest.approx(ours["probability"], rel=1e-5)
        measures = {
            labels[e.get("name")]: (float(e.get("MIF")), float(e.get("CIF")))
            for e in theirs.iterfind(f".//importance[@name='{ours['id']}']/basic-event")
        }
        assert measures == {
            e["fault"]: pytest.approx((e["birnbaum"], e["criticality"]), rel=1e-4) for e in ours["importance"]
        }
    assert len(properties) == 5


def test_a_baseline_shows_new_single_points_and_no_change_to_the_design(run):
    linked = BODY.replace("transition t", "\n//@fsm:req R-1\ntransition t")
    run("--cut-sets --json old.json", rig(linked, *FAULTS[1:], *CLAIMS))
    _, printed = run("--baseline old.json", rig(linked, *FAULTS, *CLAIMS))
    assert "BROKE    single point A1 in rig: now breaks Up alone" in printed
    assert "requirement R-1" not in printed


def test_exports_of_the_design_leave_the_faults_out_and_say_so(run):
    faults = (
        "fault L1 on=Msg mode=late",
        "fault S1 on=End mode=spurious",
        "fault D1 on=sender mode=silent",
        "fault G1 on=receiver.count mode=stuck",
    )
    plain = statecert.load_text(rig(LINK, *["ltl G count < 2"], *["queue 4"] * len(faults)), name="m.sysml")
    for format in ("sysml2", "mermaid", "python"):
        code, printed = run(
            f"--export {format} -o out", rig(LINK, "ltl G count < 2", *["queue 4"] * len(faults), *faults)
        )
        assert (code, "cannot carry faults" in printed) == (0, True)
        assert ("D1" in Path("out").read_text(encoding="utf-8"), "receiver" in plain.export(format)) == (False, True)
    run("--export sysml2 -o out", rig(LINK, "ltl G count < 2", *["queue 4"] * len(faults), *faults))
    assert Path("out").read_text(encoding="utf-8") == plain.export("sysml2")


def test_a_script_injects_a_fault_and_pictures_mark_it(run):
    text = rig(LINK, "fault Go", "fault Dead on=receiver mode=silent transient")
    Path("s.trace").write_text("Dead\nGo\nDead.ends\n")
    code, printed = run("--trace s.trace --export svg -o m.svg", text)
    told = ("fault Dead occurs: receiver is silent", "fault Go occurs", "End to receiver is dropped", "fault Dead ends")
    assert (code, [each for each in told if each not in printed]) == (0, [])
    assert all(
        each in Path("m.svg").read_text(encoding="utf-8") for each in ("«fault» Go", "«fault» Dead: receiver is silent")
    )


@pytest.mark.parametrize(
    ("other", "flags", "expected"),
    [
        ("ctl AG EF a", (), "not known"),
        ("ltl G a", ("--only", "LTL-01"), "not known"),
        ("ctl EF !b", (), "no effect"),
    ],
)
def test_a_fault_has_no_effect_only_if_all_that_it_could_break_was_searched(tmp_path, capsys, other, flags, expected):
    (tmp_path / "m.sysml").write_text(rig(BODY, "fault A1 on=a mode=inverted", "ltl G b", other))
    command(capsys, "-i", tmp_path / "m.sysml", "--fmea", tmp_path / "fmea.csv", *flags)
    (row,) = csv.DictReader((tmp_path / "fmea.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (row["Class"], bool(row["Limits of the Search"])) == (expected, expected == "not known")


def test_the_json_export_has_a_faulty_value_as_a_conditional():
    exported = json.loads(statecert.load_text(rig(BODY, FAULTS[0])).export("json"))
    assert '{"op": "ite", "args": [{"variable": "rig.A1"}' in json.dumps(exported)
