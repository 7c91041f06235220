"""Requirement lists in Excel."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any
from xml.etree.ElementTree import iterparse

from statecert.base.diagnostics import Code, error
from statecert.base.spelling import folded
from statecert.requirements.lists.archives import opened_archive
from statecert.requirements.lists.columns import DEMAND, Listing, Place
from statecert.requirements.lists.markup import STRUCK
from statecert.requirements.lists.sheets import (
    DATE,
    FORMULA,
    LAST_HEADER_ROW,
    MERGED,
    NO_VALUE,
    Row,
    header_length,
    no_header,
    read_table,
    shown,
)

_MOST_COLUMNS = 500
_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]+(\d+)"')
_HAS_FORMULA = re.compile(rb"<(?:\w+:)?f[ />]")
_LONGEST_TITLE = 3  # rows
_RAISED = {"superscript": "^", "subscript": "_"}


def read_workbook(name: str, content: bytes, mapping: Mapping[str, str]) -> Listing:
    listing = Listing()
    sheets, hidden = _sheets(name, content, mapping.get("sheet"))
    visible = [rows for title, rows in sheets.items() if title not in hidden]
    if not any(header_length(rows, mapping) for rows in visible):
        raise no_header(name, [row for rows in visible for row in rows[:LAST_HEADER_ROW]], mapping)

    def place(title: str, number: int) -> Place:
        return Place(f"{name}, sheet {title}, row {number}")

    for title, rows in sheets.items():
        if title not in hidden and header_length(rows, mapping):
            read_table(partial(place, title), rows, mapping, listing, is_delimited=False)
        elif rows or title in hidden:
            why = "is hidden" if title in hidden else "has no ID and text columns"
            listing.remarks[f"sheet '{title}' {why}, and is left out"] = None
            for number, cells in _likely_requirements(rows)[:1]:
                what = f"reads like a requirement, and its sheet is left out, as it {why}"
                listing.leave_out(place(title, number), what, shown(cells))
    return listing


def _likely_requirements(rows: list[Row]) -> list[Row]:
    """The likeliest first. Any table could list requirements, in any language; a title alone does not."""
    table = [row for row in rows if sum(bool(each.strip()) for each in row[1]) > 1]
    return [*(row for row in rows if any(map(DEMAND.search, row[1]))), *table[1:], *table[:1], *rows[_LONGEST_TITLE:]]


def _sheets(name: str, content: bytes, wanted: str | None) -> tuple[dict[str, list[Row]], set[str]]:
    """Their rows, and which of them are hidden."""
    from openpyxl import load_workbook

    archive = opened_archive(name, content)
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True, rich_text=True)
            sheets: list[Any] = book.worksheets
            picked = [each for each in sheets if not wanted or folded(each.title) == folded(wanted)]
            found = {each.title: list(_sheet_rows(each, archive.read(each._worksheet_path))) for each in picked}
    except Exception:  # openpyxl has no error type of its own for a damaged file, and its words are for programmers
        hint = "it may be damaged; open it in Excel, and save it again"
        raise error(Code.E_IO, f"cannot read {name} as an Excel workbook", help=hint) from None
    if wanted and not found:
        hint = f"its sheets are {', '.join(each.title for each in sheets)}"
        raise error(Code.E_UNKNOWN_NAME, f"{name} has no sheet '{wanted}'", help=hint)
    return found, {each.title for each in sheets if each.sheet_state != "visible" and not wanted}


def _uncomputed(xml: bytes) -> dict[tuple[int, int], str]:
    """The formulas that a program wrote, and that have no value yet, by row and column. openpyxl shows them empty."""
    from openpyxl.utils import coordinate_to_tuple

    found = {}
    if _HAS_FORMULA.search(xml):
        for _, row in iterparse(io.BytesIO(xml)):
            for cell in row.iterfind("{*}c[{*}f]") if row.tag.endswith("}row") else ():
                if not cell.findtext("{*}v") and (cell.get("t") != "str" or cell.find("{*}v") is None):
                    found[coordinate_to_tuple(cell.attrib["r"])] = f"{FORMULA}={cell.findtext('{*}f')}"
            if row.tag.endswith("}row"):
                row.clear()
    return found


def _sheet_rows(sheet: Any, xml: bytes) -> Iterator[Row]:
    from openpyxl.utils import column_index_from_string

    starting = defaultdict(list)  # by row; openpyxl tells of merged cells only if it holds the whole sheet
    for letters, first, last in _MERGE.findall(xml):
        starting[int(first) + 1].append((column_index_from_string(letters.decode()) - 1, int(last)))
    merged: dict[int, int] = {}  # the last row, by column
    formulas = _uncomputed(xml)
    sheet.reset_dimensions()  # some tools write a wrong size, which would hide rows
    for number, cells in enumerate(sheet.iter_rows(), 1):
        texts = [formulas.get((number, n)) or _shown(each) for n, each in enumerate(cells[:_MOST_COLUMNS], 1)]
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
        return DATE + str(value).removesuffix(" 00:00:00")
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
