"""Requirement lists in CSV."""

import csv
import io
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator, Mapping
from itertools import accumulate, islice

from statecert.base.diagnostics import Code, error
from statecert.base.source import Source, Span
from statecert.requirements.files import decoded
from statecert.requirements.lists.columns import Listing, Place
from statecert.requirements.lists.sheets import LAST_HEADER_ROW, Row, header_length, no_header, read_table

_SEPARATORS = ",;\t|"
_KEPT_AS_TEXT = re.compile(r'^="([^"]*)"$')  # how an export stops Excel from making 7 of 007


def read_csv(name: str, content: bytes, mapping: Mapping[str, str], encoding: str | None) -> Listing:
    hint = "save it as CSV UTF-8, or name its encoding, as in --requirements-encoding cp1252"
    is_unicode_text = content.startswith((BOM_UTF16_LE, BOM_UTF16_BE))  # as Excel calls that format
    text = decoded(content, name, "utf-16" if is_unicode_text else encoding or "utf-8-sig", hint).removeprefix("\ufeff")
    if "\0" in text:
        raise error(Code.E_IO, f"cannot read {name}: it is not text in this encoding", help=hint)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    source = Source(name, text.replace("\r\n", "\n").replace("\r", "\n"))
    starts = list(accumulate((len(each) + 1 for each in source.lines), initial=0))

    def place(line: int) -> Place:
        return Place(f"{name}, line {line}", Span(source, starts[line - 1], starts[line] - 1))

    def rows(separator: str, is_strict: bool) -> Iterator[Row]:
        reader = csv.reader(io.StringIO(source.text), delimiter=separator, skipinitialspace=True, strict=is_strict)
        line = 1
        try:
            for cells in reader:
                if any(each.strip() for each in cells):
                    yield line, [_KEPT_AS_TEXT.sub(r"\1", each) for each in cells]
                line = reader.line_num + 1
        except csv.Error as failure:
            rule = 'a quoted cell must end with a quote, and a quote inside it is written ""'
            raise error(Code.E_SYNTAX, f"{place(line)}: {failure}", place(line).span, rule) from None

    beginnings = {each: list(islice(rows(each, is_strict=False), LAST_HEADER_ROW)) for each in _SEPARATORS}
    separator = next((each for each, first in beginnings.items() if header_length(first, mapping)), None)
    if separator is None:
        raise no_header(name, [row for first in beginnings.values() for row in first], mapping)
    listing = Listing()
    read_table(place, list(rows(separator, is_strict=True)), mapping, listing, is_delimited=True)
    return listing
