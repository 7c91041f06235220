"""Tables for other tools: CSV and Excel, and the traceability matrix in those and in ReqIF."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from hashlib import sha256
from typing import TYPE_CHECKING, Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from statecert.export.svg.text import legible, xml_text
from statecert.export.templates import render
from statecert.report.document import tone_of
from statecert.report.subject import Subject
from statecert.report.tables import STATUS_MEANINGS, matrix_frame, qualified_frame
from statecert.verify.results import verdict_word
from statecert.version import __version__

if TYPE_CHECKING:
    from pandas import DataFrame

Rows = Sequence[Sequence[str]]
_LONGEST_CELL = 32_767  # Excel's limit
_CUT = " [cut at Excel's limit]"
_FILLS = {"good": "DCF1E2", "bad": "FBDDDD", "open": "FDF0CC"}


def _frame(subject: Subject) -> "DataFrame":
    """Assumptions and waivers come last, so that the other columns keep their places."""
    rows, frame = subject.results.requirements, qualified_frame(subject, stands_alone=True)
    frame.insert(len(matrix_frame(rows).columns), "Status", [row.status.value for row in rows])
    return frame


def as_csv(columns: Sequence[str], rows: Rows) -> str:
    """The byte order mark tells Excel the encoding, and an apostrophe keeps a cell from being a formula."""
    text = io.StringIO()
    cells = ([legible("'" * each.lstrip().startswith(tuple("=+-@")) + each) for each in row] for row in rows)
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows((columns, *cells))
    return f"\ufeff{text.getvalue()}"


def matrix_csv(subject: Subject) -> str:
    frame = _frame(subject)
    return as_csv(list(frame.columns), frame.to_numpy().tolist())


def matrix_xlsx(subject: Subject, moment: datetime) -> bytes:
    frame, coverage = _frame(subject), subject.coverage
    elements = [
        (e.system, e.name, e.kind, ", ".join(e.requirements), e.reach, e.span.place)
        for each in coverage
        for e in each.elements
    ]
    properties = [
        (each.result.name, p.id, p.text, ", ".join(p.requirements), p.reason or "", p.span.place, verdict_word(p))
        for each in coverage
        for p in each.result.properties
    ]
    meanings = ((status.value, meaning) for status, meaning in STATUS_MEANINGS.items())
    sheets = {
        "Requirements": (list(frame.columns), frame.to_numpy().tolist()),
        "Elements": (("System", "Element", "Kind", "Requirements", "Reach", "Source"), elements),
        "Properties": (("System", "Property", "Formula", "Requirements", "Reason", "Source", "Status"), properties),
        "Run": (("About", "This run"), [*about_the_run(subject, moment), *meanings]),
    }
    return as_xlsx(sheets, moment)


def about_the_run(subject: Subject, moment: datetime) -> list[tuple[str, str]]:
    return [
        ("Model", subject.full_name),
        ("Result", subject.outcome),
        ("Tool", f"statecert {__version__}"),
        ("Date", f"{moment:%Y-%m-%d %H:%M} UTC"),
        ("Scope", "This is evidence about the model, not about code or hardware."),
    ]


def as_xlsx(sheets: Mapping[str, tuple[Sequence[str], Rows]], moment: datetime) -> bytes:
    from openpyxl import Workbook
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook()
    book.remove(book.worksheets[0])
    for title, (columns, rows) in sheets.items():
        _add_sheet(book, title, columns, rows)
    book.properties.creator = f"statecert {__version__}"
    book.properties.created = book.properties.modified = moment.replace(tzinfo=None)
    content = io.BytesIO()
    ExcelWriter(book, ZipFile(content, "w")).save()  # `book.save` would stamp it with the present time
    with ZipFile(content) as archive:
        return zipped({name: archive.read(name) for name in archive.namelist()})


def _add_sheet(book: Any, title: str, columns: Sequence[str], rows: Rows) -> None:
    from openpyxl.styles import Alignment, Font, NamedStyle, PatternFill
    from openpyxl.utils import get_column_letter

    for name, fill in {"plain": None, "heading": "D9E0E8", **_FILLS}.items():
        if f"matrix {name}" not in book.named_styles:
            style = NamedStyle(f"matrix {name}", number_format="@", alignment=Alignment(wrap_text=True, vertical="top"))
            style.font = Font(name="Calibri", size=11, bold=name == "heading")
            style.fill = PatternFill("solid", fgColor=fill) if fill else PatternFill()
            book.add_named_style(style)
    sheet = book.create_sheet(title)
    for number, texts in enumerate((columns, *rows), 1):
        for position, (column, text) in enumerate(zip(columns, texts, strict=True), 1):
            shown = legible(text)
            shown = shown if len(shown) <= _LONGEST_CELL else shown[: _LONGEST_CELL - len(_CUT)] + _CUT
            cell = sheet.cell(number, position, shown or None)
            cell.style = (
                f"matrix {'heading' if number == 1 else tone_of(text) if column in ('Status', 'Class') else 'plain'}"
            )
            cell.data_type = "s" if shown else "n"  # else one that starts with = is written as a formula
    for position, column in enumerate(columns):
        longest = max(len(each) for each in (column, *(texts[position] for texts in rows)))
        sheet.column_dimensions[get_column_letter(position + 1)].width = min(longest + 4, 60)
    sheet.freeze_panes, sheet.print_title_rows, sheet.auto_filter.ref = "B2", "1:1", sheet.dimensions
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True


def zipped(members: Mapping[str, bytes]) -> bytes:
    """With no times in it, so that the same members give the same bytes."""
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, member in members.items():
            entry = ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, member, ZIP_DEFLATED)
    return content.getvalue()


def matrix_reqif(subject: Subject, moment: datetime) -> str:
    """An object's identifier comes from the requirement's ID, so that a second import updates the first."""

    def identifier(*parts: str) -> str:
        return f"_{sha256(repr(parts).encode(errors='backslashreplace')).hexdigest()[:32]}"

    rows = subject.results.requirements
    frame, known = _frame(subject).drop(columns=["Requirement ID", "Description"]), {row.id for row in rows}
    frame = frame.rename(columns={"Status": "Verification Status"})  # requirement tools have a Status of their own
    return render(
        "matrix.reqif.j2",
        "statecert_reports",
        name=subject.name,
        version=__version__,
        moment=moment.isoformat(),
        columns=["ReqIF.ForeignID", *frame.columns],
        objects=[(row, [row.id, *cells]) for row, cells in zip(rows, frame.to_numpy().tolist(), strict=True)],
        relations=[(row.id, parent) for row in rows for parent in row.parents if parent in known],
        identifier=identifier,
        text=xml_text,
        value=lambda text: re.sub("[\n\t]", lambda found: f"&#{ord(found[0])};", xml_text(text)),
    )
