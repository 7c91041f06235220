"""Requirement lists in Excel."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.requirements.lists.archives import opened_archive
from statecert.requirements.lists.columns import DEMAND, Listing, Place, folded
from statecert.requirements.lists.markup import STRUCK
from statecert.requirements.lists.sheets import (
    DATE,
    LAST_HEADER_ROW,
    MERGED,
    NO_VALUE,
    Row,
    header_length,
    no_header,
    read_table,
)

_MOST_COLUMNS = 500
_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]+(\d+)"')
_RAISED = {"superscript": "^", "subscript": "_"}


def read_workbook(name: str, content: bytes, mapping: Mapping[str, str]) -> Listing:
    listing = Listing()
    sheets = _sheets(name, content, mapping.get("sheet"), listing)
    if not any(header_length(rows, mapping) for rows in sheets.values()):
        raise no_header(name, [row for rows in sheets.values() for row in rows[:LAST_HEADER_ROW]], mapping)

    def place(title: str, number: int) -> Place:
        return Place(f"{name}, sheet {title}, row {number}")

    for title, rows in sheets.items():
        if header_length(rows, mapping):
            read_table(partial(place, title), rows, mapping, listing, is_delimited=False)
        elif rows:
            listing.remarks[f"sheet '{title}' has no ID and text columns, and is left out"] = None
            if number := next((number for number, cells in rows if any(map(DEMAND.search, cells))), None):
                message = f"{place(title, number)} reads like a requirement, and its sheet is left out."
                hint = "no row of that sheet names the columns for the ID and the text"
                listing.warnings.append(Diagnostic(Code.W_ROW_WITHOUT_ID, message, notes=(hint,)))
    return listing


def _sheets(name: str, content: bytes, wanted: str | None, listing: Listing) -> dict[str, list[Row]]:
    from openpyxl import load_workbook

    archive = opened_archive(name, content)
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True, rich_text=True)
            sheets: list[Any] = book.worksheets
            picked = [
                s for s in sheets if (folded(s.title) == folded(wanted) if wanted else s.sheet_state == "visible")
            ]
            found = {each.title: list(_sheet_rows(each, archive.read(each._worksheet_path))) for each in picked}
    except Exception as failure:  # openpyxl has no error type of its own for a damaged file
        raise error(Code.E_IO, f"cannot read {name} as an Excel workbook: {failure}") from None
    if wanted and not found:
        hint = f"its sheets are {', '.join(each.title for each in sheets)}"
        raise error(Code.E_UNKNOWN_NAME, f"{name} has no sheet '{wanted}'", help=hint)
    for each in (each for each in sheets if each.title not in found and not wanted):
        listing.remarks[f"sheet '{each.title}' is hidden, and is left out"] = None
    return found


def _sheet_rows(sheet: Any, xml: bytes) -> Iterator[Row]:
    from openpyxl.utils import column_index_from_string

    starting = defaultdict(list)  # by row; openpyxl tells of merged cells only if it holds the whole sheet
    for letters, first, last in _MERGE.findall(xml):
        starting[int(first) + 1].append((column_index_from_string(letters.decode()) - 1, int(last)))
    merged: dict[int, int] = {}  # the last row, by column
    sheet.reset_dimensions()  # some tools write a wrong size, which would hide rows
    for number, cells in enumerate(sheet.iter_rows(), 1):
        texts = [_shown(each) for each in cells[:_MOST_COLUMNS]]
        merged = {column: last for column, last in (*merged.items(), *starting.get(number, ())) if number <= last}
        if any(each.strip() for each in texts):
            texts += [""] * (max(merged, default=0) + 1 - len(texts))
            yield number, [MERGED if column in merged else text for column, text in enumerate(texts)]


def _shown(cell: Any) -> str:
    """As Excel shows it, so that 7 in the format 000 is 007."""
    value = cell.value
    if cell.data_type == "e":
        return NO_VALUE
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value)
    if isinstance(value, str | list):  # rich text is a list of runs
        runs = [value] if isinstance(value, str) else value
        return "".join(_run(str(each), getattr(each, "font", None) or cell.font) for each in runs)
    if not isinstance(value, int | float):
        return DATE
    if form := re.fullmatch(r'((?:"[^"]*"|\\.|-)*)(0+)(?:\.(0+))?', cell.number_format):
        places = len(form[3] or "")
        digits = f"{value:0{len(form[2]) + places + bool(places)}.{places}f}"
        return re.sub(r'["\\]', "", form[1]) + digits
    return str(int(value) if value == int(value) else value)


def _run(text: str, font: Any) -> str:
    text = text.replace("_x000D_", "")
    if not text.strip():
        return text
    return text.join(STRUCK) if font.strike else _RAISED.get(font.vertAlign, "") + text
