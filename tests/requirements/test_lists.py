"""Requirement lists in, and the matrix out."""

import csv
import io
import json
import re
from datetime import date
from importlib.resources import files
from itertools import count
from pathlib import Path
from zipfile import ZipFile

import pytest
from lxml import etree
from openpyxl import Workbook, load_workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from openpyxl.xml.constants import ARC_CONTENT_TYPES, ARC_SHARED_STRINGS, SHARED_STRINGS, SHEET_MAIN_NS

import statecert
from statecert.report.exchange import zipped
from statecert.requirements.lists.merging import read_list
from support.audit.running import DATA, DOOR, HOSTILE, in_empty_folder, read, run, write  # noqa: F401

EXPECTED = [("007", "First, and\nforemost", "DAL A", ()), ("REQ-2", "Größe", None, ("007",))]
CLEAN = 'ID,Text,DAL,Parent\n007,"First, and\nforemost",A,\nREQ-2,Größe,,007\n'


def listed(name: str, **columns: str) -> list[tuple[object, ...]]:
    return [(each.id, each.text, each.level, each.parents) for each in read_list(name, columns).requirements]


def workbook(*rows: list[object], formats: dict[str, str] | None = None) -> bytes:
    book, content = Workbook(), io.BytesIO()
    book.worksheets[0]["A1"] = "A cover sheet"
    sheet = book.create_sheet("List")
    for row in rows:
        sheet.append(row)
    for cell, form in (formats or {}).items():
        sheet[cell].number_format = form
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Door requirements, issue 3\n\n,,,\n" + CLEAN + "\n,,,\n",
        'sep=;\nid;TEXT; dal ;parent\n007;"First, and\nforemost";a;\nREQ-2;Größe;;007\n',
        'Parent\tDescription\tRequirement ID\tDAL\n\t"First, and\nforemost"\t007\tDAL_A\n007\tGröße\tREQ-2\t\n',
        CLEAN.replace("REQ-2,", "2 Further matters,,,\n,Locks,,\nID,Text,DAL,Parent\nREQ-2,"),
        'Object Identifier,Object Heading,Object Text,DAL,Parent\n6,Doors,,,\n007,,"First, and\nforemost",A,\n'
        "REQ-2,,Größe,,007\n",
        'ID,Item Type,Name,Description,DAL,Parent\nF-1,Folder,Doors,All of it.,,\n007,Requirement,One,"First, and\n'
        'foremost",A,\nREQ-2,Requirement,Größe,,,007\n',
        'ID,Name,Description,DAL,Parent\n007,,"<p>First, <b>and</b><br>foremost</p>\n",A,\n'
        "REQ-2,,<div>Gr&ouml;&szlig;e</div>,,007\n",
        CLEAN.replace("\n007,", '\n="007",').replace("REQ-2", "\u200bREQ-2"),
        CLEAN.replace("A,\n", "A,-\n").replace(",,007", ",N/A,007"),
    ],
    ids=["clean", "windows", "title", "semicolons", "tabs", "headings", "doors", "jama", "markup", "pasted", "dashes"],
)
def test_a_csv_list_reads_the_same_however_it_is_saved(text: str) -> None:
    assert listed(write("list.CSV", text)) == EXPECTED


def test_columns_and_encoding_can_be_named() -> None:
    write("list.csv", "Tag,ID,Wording\nREQ-9,17,Größe\n".encode("cp1252"))
    flags = ("--requirements-columns", "id=tag,text=Wording", "--requirements-encoding", "cp1252")
    assert run("--requirements", "list.csv", *flags).requirements["REQ-9"]["text"] == "Größe"


def test_a_workbook_is_read_as_excel_shows_it() -> None:
    rows: list[list[object]] = [["Title"], [], [None, "ID", "Text", "DAL", "Parent"]]
    rows += [[None, 7, "First, and\nforemost", "A"], [], [None, 2, "Größe", None, "007"]]
    assert listed(write("list.xlsx", workbook(*rows, formats={"B4": "000", "B6": '"REQ-"0'}))) == EXPECTED


@pytest.mark.parametrize("is_zipped", [False, True])
def test_reqif_with_xhtml_ids_headings_and_a_hierarchy(is_zipped: bool) -> None:
    content = b"\xef\xbb\xbf" + (DATA / "tool_export.reqif").read_bytes()
    name = write("a.reqifz", zipped({"in/a.reqif": content, "b.png": b"x"})) if is_zipped else write("a.reqif", content)
    assert listed(name) == [("007", "Speed < 10^3 m/s:\nopen\nshut", "ASIL D", ()), ("008", "Größe", None, ("007",))]


def test_the_prefix_of_a_doors_module_is_part_of_the_id() -> None:
    kind = (
        '<SPECIFICATION-TYPE IDENTIFIER="kind" LAST-CHANGE="2020-01-01T00:00:00Z" LONG-NAME="Module"><SPEC-ATTRIBUTES>'
        '<ATTRIBUTE-DEFINITION-XHTML IDENTIFIER="start" LONG-NAME="ReqIF.Prefix"><TYPE>'
        "<DATATYPE-DEFINITION-XHTML-REF>rich</DATATYPE-DEFINITION-XHTML-REF></TYPE></ATTRIBUTE-DEFINITION-XHTML>"
        "</SPEC-ATTRIBUTES></SPECIFICATION-TYPE>"
    )
    values = (
        "<VALUES><ATTRIBUTE-VALUE-XHTML><DEFINITION><ATTRIBUTE-DEFINITION-XHTML-REF>start"
        "</ATTRIBUTE-DEFINITION-XHTML-REF></DEFINITION><THE-VALUE><h:div>SRS-</h:div></THE-VALUE>"
        "</ATTRIBUTE-VALUE-XHTML></VALUES>"
    )
    plain = (DATA / "tool_export.reqif").read_text(encoding="utf-8")
    module = plain.replace("<SPEC-TYPES>", f"<SPEC-TYPES>{kind}").replace('"module">', f'"module">{values}')
    found = [(each[0], each[3]) for each in listed(write("a.reqif", module))]
    assert found == [("SRS-007", ()), ("SRS-008", ("SRS-007",))]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>It shall <del>not</del> open</p>", "It shall [struck out: not] open"),
        ('<div><span style="text-decoration: line-through"><b>5</b></span>7 s</div>', "[struck out: 5]7 s"),
        ('<p>As in <object data="a.ole"><object data="a.png"/></object>.</p>', "As in [picture]."),
        ("<p> is pressure, and <v> is volume", "<p> is pressure, and <v> is volume"),
    ],
)
def test_rich_text_keeps_its_meaning(markup: str, text: str) -> None:
    assert listed(write("a.tsv", f"ID\tText\nR1\t{markup}\n"))[0][1] == text


def test_a_sheet_of_requirements_is_not_left_out_in_silence() -> None:
    book = load_workbook(io.BytesIO(workbook(["ID", "Text"], ["REQ-4", "The door can be locked"])))
    book.create_sheet("More").append(["REQ-9", "The door shall be red."])
    book.save("a.xlsx")
    assert "a.xlsx, sheet More, row 1 reads like a requirement" in run("--requirements", "a.xlsx").err


@pytest.mark.parametrize(
    "row", ["R-2,,The door shall lock.,Information", "R-2,The door shall lock.,,", "R-2;It shall lock", ",,within 5 s,"]
)
def test_a_row_that_reads_like_a_requirement_is_not_left_out_in_silence(row: str) -> None:
    listing = read_list(write("list.csv", f"ID,Heading,Text,Type\nR-1,,It shall close,\n{row}\n"), {})
    assert [each.id for each in listing.requirements] == ["R-1"]
    assert ["line 3 reads like a requirement" in each.message for each in listing.warnings] == [True]


def test_merged_cells_count_in_each_of_their_rows() -> None:
    book = Workbook()
    sheet = book.worksheets[0]
    for row in (["ID", "Text", "ASIL", "Parent"], ["R-1", "One", "D", "S-1"], [None, "More"], ["R-2", "Two"], ["R-3"]):
        sheet.append(row)
    for cells in ("A2:A3", "C2:C4", "D2:D4"):
        sheet.merge_cells(cells)
    book.save("list.xlsx")
    inherited = ("ASIL D", ("S-1",))
    assert listed("list.xlsx") == [("R-1", "One\nMore", *inherited), ("R-2", "Two", *inherited), ("R-3", "", None, ())]


def with_shared_strings(name: str) -> bytes:
    """As Excel saves text. openpyxl writes it into the cells."""
    with ZipFile(name) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    sheet, numbers = "xl/worksheets/sheet1.xml", count()
    inline = re.compile(rb't="inlineStr"><is>(.*?)</is>')
    items = b"".join(b"<si>%s</si>" % each for each in inline.findall(members[sheet]))
    members[sheet] = inline.sub(lambda _: b't="s"><v>%d</v>' % next(numbers), members[sheet])
    members[ARC_SHARED_STRINGS] = b'<sst xmlns="%s">%s</sst>' % (SHEET_MAIN_NS.encode(), items)
    kind = f'<Override PartName="/{ARC_SHARED_STRINGS}" ContentType="{SHARED_STRINGS}"/></Types>'
    members[ARC_CONTENT_TYPES] = members[ARC_CONTENT_TYPES].replace(b"</Types>", kind.encode())
    return zipped(members)


def test_rich_text_in_a_workbook_keeps_its_meaning_and_a_hidden_sheet_is_named() -> None:
    book = Workbook()
    struck, raised = TextBlock(InlineFont(strike=True), "not"), TextBlock(InlineFont(vertAlign="superscript"), "-9")
    for row in (["ID", "Text"], ["R-1", CellRichText("It is ", struck, " under 10", raised)], ["R-2", "Old"]):
        book.worksheets[0].append(row)
    book.worksheets[0]["B3"].font = Font(strike=True)
    book.create_sheet("Draft").sheet_state = "hidden"
    book.save("list.xlsx")
    listing = read_list(write("list.xlsx", with_shared_strings("list.xlsx")), {})
    assert [each.text for each in listing.requirements] == ["It is [struck out: not] under 10^-9", "[struck out: Old]"]
    assert "sheet 'Draft' is hidden, and is left out" in listing.remarks


def test_the_errors_of_several_lists_come_together_each_at_its_line() -> None:
    write("a.csv", 'ID,Text\r\nA1,"two\r\nlines"\r\nA1,again\r\n')
    outcome = run("--requirements", "a.csv", "--requirements", write("b.csv", "ID,Text\nB1,one, two\n"))
    errors = [(d["name"], d["file"], d["line"]) for d in outcome.results["diagnostics"] if d["severity"] == "error"]
    assert errors == [("E_SYNTAX", "b.csv", 2), ("E_DUPLICATE_ID", "a.csv", 4)]
    assert "4 | A1,again" in outcome.err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "ID,Text\nA1,x\n\nA1,y\n", "a.csv, line 4: the ID A1 is used twice"),
        ("a.csv", "ID,Text\nA1,one, two\n", "a.csv, line 2 has 3 cells"),
        ("a.csv", 'ID,Text\nA1,"open\nA2,x\n', "a.csv, line 2: unexpected end"),
        ("a.csv", "Tag,Wording\nA1,x\n", "the likeliest header is Tag | Wording"),
        ("a.csv", "ID,Text,text\nA1,x,y\n", "two columns are named"),
        ("a.csv", "ID,Text\nA1,ö\n".encode("cp1252"), "--requirements-encoding"),
        ("a.csv", "ID,Text\n", "holds no requirement"),
        ("a.csv", "", "is empty"),
        ("a.xlsx", "ID,Text\n", "not a ZIP archive"),
        ("a.xlsx", zipped({"x": b""}), "as an Excel workbook"),
        ("a.xlsx", workbook(["ID", "Text"], [date(2020, 1, 2), "x"]), "sheet List, row 2: 'ID' holds a date"),
        ("a.reqif", "<REQ-IF><CORE", "not valid ReqIF"),
        ("a.reqif", "<html/>", "not valid ReqIF"),
        ("a.reqif", '<!DOCTYPE a [<!ENTITY b "c">]><REQ-IF/>', "XML entities"),
        ("a.reqifz", zipped({"x": b""}), "holds no .reqif file"),
        ("a.xls", "", "save it as"),
    ],
    ids=lambda each: each if isinstance(each, str) and "\n" not in each else "",
)
def test_a_list_that_cannot_be_read_is_an_input_error(name: str, content: str | bytes, message: str) -> None:
    outcome = run("--requirements", write(name, content))
    assert (outcome.code, message in outcome.err) == (2, True), outcome.err
    assert "passed" not in {each["status"] for each in outcome.results["requirements"]}


def test_a_list_is_compared_with_the_model() -> None:
    rows = "ID,Text,DAL\nREQ-1,The door opens only at  walking speed.,B\nREQ-2,A locked door is rarely open,\n"
    outcome = run(
        "--requirements", write("a.csv", rows + "REQ-44,Lock it,\n,The door shall be red,\n"), "--report", "a.md"
    )
    assert "rarely open · **The model words REQ-2 differently" in read("a.md")
    assert {name: row["status"] for name, row in outcome.requirements.items()} == {
        "REQ-1": "passed",
        "REQ-2": "passed",
        "REQ-44": "untraced",
        "REQ-3": "untraced",
        "REQ-4": "unverified",
    }
    assert outcome.findings == ["W_ROW_WITHOUT_ID", "W_REQUIREMENT_TEXT", "W_UNKNOWN_REQUIREMENT", "W_SINK_STATE"]
    assert "did you mean 'REQ-44'" in outcome.err
    assert [name for name, row in outcome.requirements.items() if row["unknown"]] == ["REQ-4"]
    assert [name for name, row in outcome.requirements.items() if row["derived"]] == ["REQ-3"]
    assert "W_REQUIREMENT_LEVEL" in run("--requirements", write("a.csv", "ID,Text,DAL\nREQ-3,,A\n")).findings


@pytest.mark.parametrize(
    ("linked", "hint"),
    [("srs_12", "SRS-012"), ("12", "SRS-012"), ("SR-012", "SRS-012"), ("SRS-099", None), ("SRS-013", None)],
)
def test_only_a_slip_of_an_id_gets_a_suggestion(linked: str, hint: str | None) -> None:
    outcome = run("--requirements", write("a.csv", "ID,Text\nSRS-012,x\n"), model=DOOR.replace("REQ-4", linked))
    (found,) = (each for each in outcome.results["diagnostics"] if each["message"].startswith(f"{linked} is linked"))
    assert found["help"] == (hint and f"did you mean '{hint}'?")


def test_a_list_is_never_overwritten() -> None:
    assert run("--requirements", write("a.csv", CLEAN), "--rtm", "a.csv").code == 2
    assert read("a.csv") == CLEAN


@pytest.mark.parametrize(
    ("declaration", "level"),
    [
        ('requirement R { attribute asil = "d"; }', "ASIL D"),
        ("requirement R { @Safety { level = Levels::ASIL_B; } }", "ASIL B"),
        ("requirement R { @DAL { level = Levels::A; } }", "DAL A"),
        ("#DAL_B requirement R;", "DAL B"),
        ('requirement R; @Safety about R { safetyClass = "C"; }', "Class C"),
        ('requirement def D { attribute dal default "A"; } requirement R : D { attribute :>> dal = "C"; }', "DAL C"),
        ("requirement R { attribute level : Real = 2.5; }", None),
    ],
)
def test_a_level_comes_from_an_attribute_or_metadata(declaration: str, level: str | None) -> None:
    results = statecert.load_text(DOOR.replace("action def Chime;", f"action def Chime; {declaration}")).verify()
    assert [(each.level, each.is_unknown) for each in results.requirements if each.id == "R"] == [(level, False)]


def hostile_matrix(ending: str) -> None:
    with Path("a.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("ID", "Text", "Parent"), ("007", HOSTILE + "\nbell\a", ""), ("REQ-1", "", "007")])
    assert run("--requirements", "a.csv", "--rtm", f"m.{ending}").code == 0


def test_the_matrix_in_csv_holds_no_formula() -> None:
    hostile_matrix("csv")
    rows = list(csv.DictReader(io.StringIO(Path("m.csv").read_text(encoding="utf-8-sig"))))
    assert rows[0]["Description"].startswith(f"'{HOSTILE}")
    assert rows[1]["Formal Verification"] == "PASSED (OpensSlowly)"


def test_the_matrix_in_excel_is_text_in_both_directions() -> None:
    hostile_matrix("xlsx")
    book = load_workbook("m.xlsx")
    sheet = book["Requirements"]
    assert (sheet["A2"].value, sheet["B2"].value, sheet["B2"].data_type) == ("007", HOSTILE + "\nbell\\x07", "s")
    assert sheet.auto_filter.ref == sheet.dimensions
    assert ("modes.opening", "transition", "REQ-1") in [row[1:4] for row in book["Elements"].values]


@pytest.mark.parametrize("ending", ["reqif", "reqifz", "xlsx"])
def test_the_matrix_can_be_read_back(ending: str) -> None:
    hostile_matrix(ending)
    first, second = listed(f"m.{ending}")[:2]
    assert (first[:2], second[0], second[3]) == (("007", HOSTILE + "\nbell\\x07"), "REQ-1", ("007",))


def test_the_matrix_is_valid_reqif() -> None:
    import xmlschema

    hostile_matrix("reqif")
    schema = xmlschema.XMLSchema(str(files("reqif") / "reqif_schema" / "reqif.xsd"), allow="local", validation="lax")
    assert [str(each) for each in schema.iter_errors("m.reqif")] == []


def test_the_matrix_as_a_page_and_as_json() -> None:
    hostile_matrix("html")
    assert HOSTILE in "".join(etree.HTML(read("m.html")).xpath("//td//text()"))
    hostile_matrix("json")
    assert json.loads(read("m.json"))["requirements"][1]["status"] == "VERIFIED"


def test_a_matrix_tells_the_result_of_the_whole_run() -> None:
    for ending in ("md", "html", "json", "xlsx"):
        assert run("--ltl", "G !Opened", "--rtm", f"m.{ending}").code == 1
    assert "failed (exit code 1)" in read("m.md") and "failed (exit code 1)" in read("m.html")
    assert json.loads(read("m.json"))["result"] == "failed"
    assert ("Result", "failed (exit code 1)") in load_workbook("m.xlsx")["Run"].values
