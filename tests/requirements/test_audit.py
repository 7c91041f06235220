"""An audit does not pass on what it has not looked at."""

import json
import re
from datetime import date

import pytest
from openpyxl import Workbook

import statecert
from statecert.report.exchange import zipped
from statecert.requirements.lists.merging import read_list
from support.audit.running import DATA, in_empty_folder, read, write  # noqa: F401
from support.audit.running import run as run_on
from support.charts import machine

BODY = "entry; then A; state A; accept Go then B; state B; accept Go then A;"
MODEL = machine(BODY, "req R-1", 'property One = "AG EF B";', "req R-2", 'property Two = "G (A || B)";')
ROWS = (("ID", "Text"), ("R-1", "One"), ("R-2", "Two"))
TREE = "ID,Text,Parent,FTTI\nG-1,Goal,,150 ms\nR-1,One,G-1,150 ms\nR-2,Two,R-1,\n"


def run(*words, model=MODEL):
    return run_on(*words, model=model)


def waivers(*entries):
    return "--waivers", write("w.toml", "".join(f'[[waiver]]\n{each}\nreason = "Reviewed."\n' for each in entries))


def book(rows=ROWS, others=(), state="visible"):
    made = Workbook()
    second = made.create_sheet("HW")
    second.sheet_state = state
    for sheet, content in ((made.worksheets[0], rows), (second, others)):
        for row in content:
            sheet.append(row)
    made.save("list.xlsx")
    return "list.xlsx"


@pytest.mark.parametrize(
    ("make", "about"),
    [
        (lambda: book(others=[("Nr", "Wording"), ("R-9", "It locks")]), "HW"),
        (lambda: book(others=[("ID", "Text"), ("R-9", "It locks")], state="hidden"), "HW"),
        (lambda: book((*ROWS, ('="R-"&ROW()', "It locks"))), "row 4"),
        (lambda: book((*ROWS, ("=HW!A1", "=HW!B1"))), "row 4"),
        (lambda: write("a.csv", "ID,Type,Text\nR-1,,One\nR-2,,Two\nR-3,Text,It locks\n"), "R-3"),
        (lambda: write("a.csv", "R-3,It shall lock\nID,Text\nR-1,One\nR-2,Two\n"), "line 1"),
        (lambda: write("a.csv", "ID,Text\nR-1,One\nR-2,Two\n,It shall lock\n"), "line 4"),
    ],
)
def test_a_row_that_is_left_out_fails_the_audit_until_it_is_waived(make, about):
    flags = ("--req-audit", "--requirements", make())
    assert run(*flags).results["failures"] == ["part of a requirement list is left out"]
    assert run(*flags, *waivers(f'finding = "W_ROW_WITHOUT_ID"\nabout = "{about}"')).code == 0


def test_a_row_that_is_left_out_can_be_waived_by_its_id():
    flags = ("--req-audit", "--requirements", write("a.csv", "ID,Type,Text\nR-1,,One\nR-2,,Two\nR-33,Note,Red\n"))
    assert [run(*flags, *waivers(f'requirement = "{name}"')).code for name in ("R-3", "R-33")] == [1, 0]


def test_headings_a_cover_and_a_sheet_that_is_not_picked_fail_nothing():
    assert not read_list(write("a.csv", "ID,Type,Text\nH-1,Heading,Doors\nR-1,,One\n"), {}).warnings
    assert not read_list(book(others=[("Door requirements",), ("Issue 3",)]), {}).warnings
    assert not read_list(book(others=ROWS), {"sheet": "HW"}).warnings


def test_the_unicode_text_of_excel_is_read():
    listing = read_list(write("a.txt", "ID\tText\r\nR-1\tGröße “x”\r\n".encode("utf-16")), {})
    assert [each.text for each in listing.requirements] == ["Größe “x”"]


def test_no_message_about_a_list_shows_python():
    reqif = (DATA / "tool_export.reqif").read_text(encoding="utf-8")
    lists = [("a.reqif", reqif.replace(tag, "X")) for tag in ("SPEC-OBJECT-TYPE", "IDENTIFIER", "THE-VALUE")]
    for name, content in (*lists, ("a.reqif", "<a"), ("a.xlsx", zipped({"[Content_Types].xml": b"<Types/>"}))):
        with pytest.raises(statecert.InputError) as raised:
            read_list(write(name, content), {})
        assert not re.search(r"<\w+[ >]|0x|None|Error", str(raised.value))


@pytest.mark.parametrize(("claim", "count"), [("", 1), ("satisfy r by motor;", 0), ("not satisfy r by motor;", 0)])
def test_a_constraint_that_nothing_claims_is_pointed_out(claim, count):
    text = f"""package P {{ part def Motor {{ attribute hot : Boolean := false; exhibit state s {{ {BODY} }} }}
        requirement def Cool {{ subject m : Motor; require constraint {{ not m.hot }} }}
        requirement r : Cool; requirement words {{ require constraint {{ doc /* Quiet. */ }} }}
        part motor : Motor; {claim} }}"""
    assert [each.code.name for each in statecert.load_text(text).diagnostics] == ["W_UNCLAIMED_REQUIREMENT"] * count


def since(before, after, *flags, model=MODEL, edited=None):
    run("--requirements", write("a.csv", before), model=model)
    write("old.json", read("results.json"))
    return run("--requirements", write("a.csv", after), "--baseline", "old.json", *flags, model=edited or model)


def suspects(outcome):
    return {each["id"]: each["detail"] for each in outcome.results["changes"] if each["kind"] == "suspect"}


def test_suspicion_covers_every_column_and_reaches_children():
    assert suspects(since(TREE, TREE.replace("G-1,150", "G-1,90"))) == {
        "R-1": 'its FTTI was "150 ms", and is "90 ms"',
        "R-2": "R-1, its parent, has changed",
    }
    assert suspects(since(TREE, TREE.replace("Goal", "Aim")))["R-2"] == "G-1, above it, has changed"
    assert suspects(since(TREE, TREE.replace("FTTI", "ftti,Owner").replace(" ms", "  ms"))) == {}


def test_dates_and_columns_with_no_header_count():
    (row,) = read_list(book([("ID", "Text", "Due"), ("R-1", "One", date(2030, 1, 2), 5)]), {}).requirements
    assert row.columns == (("Due", "2030-01-02"), ("column 4", "5"))


def test_a_suspect_requirement_fails_the_audit_until_it_is_waived():
    after, goal = TREE.replace("Two", "Three"), 'requirement = "G-1"'
    outcome = since(TREE, after, "--req-audit", *waivers(goal))
    assert outcome.results["failures"] == ["1 requirement is suspect since the baseline"]
    outcome = since(TREE, after, "--req-audit", "-Werror", *waivers(goal, 'requirement = "R-2"'))
    assert (outcome.code, [each["waived"] for each in outcome.results["changes"]]) == (0, [True])
    assert since(TREE, after).code == 0


def test_the_waiver_of_a_change_does_not_pass_a_requirement():
    edited = MODEL.replace("G (A || B)", "G (A && B -> X A)")
    outcome = since(TREE, TREE, "--req-audit", *waivers('requirement = "G-1"', 'requirement = "R-2"'), edited=edited)
    assert outcome.results["failures"] == ["not every requirement is passed"]


@pytest.mark.parametrize("instead", ["", '//@fsm:property Extra = "EF A";\n'])
def test_a_removed_proof_fails_the_audit_until_it_is_waived(instead):
    rows, extra = "ID,Text\nR-1,One\nR-2,Two\n", '//@fsm:property Extra = "AG EF A";\n'
    models = {"model": MODEL.replace("//", f"{extra}//", 1), "edited": MODEL.replace("//", f"{instead}//", 1)}
    assert since(rows, rows, "--req-audit", **models).results["failures"] == ["1 proof of the baseline is gone"]
    assert since(rows, rows, "--req-audit", *waivers('property = "Extra"'), **models).code == 0


def test_dal_and_asil_are_read_together():
    rows = "ID,Text,ASIL,DAL\nR-1,One,D,B\nR-2,Two,C,\n"
    outcome = since(rows, rows.replace("D,B", "A,B"))
    assert [each["level"] for each in outcome.requirements.values()] == ["DAL B, ASIL A", "ASIL C"]
    assert suspects(outcome) == {"R-1": "its level was DAL B, ASIL D"}
    declared = 'requirement <\'R-1\'> r { attribute asil = "D"; attribute dal = "%s"; }\n'
    outcomes = [run("--requirements", write("a.csv", rows), model=declared % level + MODEL) for level in "BC"]
    assert [each.findings for each in outcomes] == [[], ["W_REQUIREMENT_LEVEL"]]


def test_a_baseline_with_only_the_first_level_and_no_columns_makes_nothing_suspect():
    old = run("--requirements", write("a.csv", "ID,Text,ASIL,DAL,FTTI\nR-1,One,D,B,1 s\nR-2,Two,C,,\n")).results
    for row, level in zip(old["requirements"], ("DAL B", None), strict=True):
        del row["columns"]
        row["level"] = level
    assert run("--requirements", "a.csv", "--baseline", write("old.json", json.dumps(old))).results["changes"] == []


@pytest.mark.parametrize(
    ("names", "taken"),
    [(["Two"], ["Two"]), (["R-2"], ["Two"]), (["G-1"], ["One", "Two"]), (["One, Two"], ["One", "Two"])],
)
def test_only_takes_properties_and_requirements(names, taken):
    model = statecert.load(write("m.sysml", MODEL), requirements=write("a.csv", TREE), only=names)
    assert [each.id for each in model.verify().properties] == taken


def test_what_only_leaves_out_passes_nothing():
    model = MODEL + machine(BODY, "req R-1", 'property Wrong = "G A";').replace("def M", "def N")
    outcome = run("--only", "One", model=model)
    assert (outcome.code, outcome.out.splitlines()[-1]) == (0, "PASSED: 1 proved; 2 properties left out by --only")
    assert {each["status"] for each in outcome.requirements.values()} == {"inconclusive"}
    assert run("--only", "One", "--req-audit", model=model).code == 1


@pytest.mark.parametrize(("name", "message"), [("Twoo", "did you mean 'Two'"), ("R-7", "that has no property")])
def test_only_must_name_something(name, message):
    outcome = run("--only", name, "--only", "One", model=f"requirement 'R-7';\n{MODEL}")
    assert outcome.code == 2 and message in outcome.err
