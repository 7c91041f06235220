"""A requirement list in rows and columns, from CSV or from Excel."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.spelling import folded
from statecert.requirements.lists.columns import (
    DEMAND,
    Listing,
    Place,
    check_mapping,
    described,
    read_row,
    roles_of,
)
from statecert.requirements.lists.markup import cell_text

Row = tuple[int, list[str]]  # with its number
LAST_HEADER_ROW = 50
# These go before the text of a cell that cannot be an ID.
DATE, NO_VALUE, FORMULA = "\0d", "\0e", "\0f"
MERGED = "\0merged"  # stands for a cell that is one with the cell above


def header_length(rows: Sequence[Row], mapping: Mapping[str, str]) -> int | None:
    """How many rows there are up to and with the header."""
    for count, (_, cells) in enumerate(rows[:LAST_HEADER_ROW], 1):
        roles = roles_of([each.strip() for each in cells], mapping)
        if "id" in roles and ("text" in roles or ("title" in roles and "text" not in mapping)):
            return count
    return None


def no_header(name: str, rows: Sequence[Row], mapping: Mapping[str, str]) -> InputError:
    if not rows:
        return error(Code.E_SYNTAX, f"{name} is empty")
    likeliest = max(rows, key=lambda row: (len(roles_of(row[1], mapping)), sum(map(bool, row[1]))))[1]
    wanted = " and ".join(f"'{mapping[r]}'" if r in mapping else f"the {r.replace('id', 'ID')}" for r in ("id", "text"))
    hint = f"the likeliest header is {shown(likeliest)[:200]}; name the columns, as in "
    message = f"{name}: no row names the columns for {wanted}"
    return error(Code.E_UNKNOWN_NAME, message, help=f"{hint}--requirements-columns id=Tag,text=Wording")


def read_table(
    place_of: Callable[[int], Place], rows: list[Row], mapping: Mapping[str, str], listing: Listing, is_delimited: bool
) -> None:
    count = header_length(rows, mapping)
    assert count is not None
    names, place = [each.strip() for each in rows[count - 1][1]], place_of(rows[count - 1][0])
    roles = roles_of(names, mapping)
    check_mapping(roles, names, mapping, place)
    for name in roles.values():
        if [folded(each) for each in names].count(folded(name)) > 1:
            raise error(Code.E_AMBIGUOUS_NAME, f"{place}: two columns are named '{name}'", place.span, "rename one")
    listing.remarks[described(roles)] = None
    for number, cells in rows[: count - 1]:
        if sum(bool(each.strip()) for each in cells) > 1 and any(map(DEMAND.search, cells)):
            listing.leave_out(place_of(number), "reads like a requirement and is above the header", shown(cells))
    titles = _distinct([*names, *[""] * (max(len(cells) for _, cells in rows) - len(names))])
    for number, cells in _unmerged(rows[count:], names.index(roles["id"])):
        place, row = place_of(number), dict(zip_longest(titles, cells[: len(titles)], fillvalue=""))
        if is_delimited and any(each.strip() for each in cells[len(names) :]):
            message = f"{place} has {len(cells)} cells, and the header has {len(names)}"
            raise error(Code.E_SYNTAX, message, place.span, "put a cell that holds the separator in double quotes")
        for role in ("id", "text", "parent"):
            if (value := row.get(roles.get(role, "\0"), "")[:2]) in (DATE, NO_VALUE):
                message = f"{place}: '{roles[role]}' holds {'a date' if value == DATE else 'an error value'}"
                raise error(Code.E_TYPE, message, help="format the column as text, and type the value again")
        if row[roles["id"]].startswith(FORMULA):
            why = "has a formula for its ID that was never computed, so it is left out; save the file in Excel"
            listing.leave_out(place, why, shown(cells))
        elif row[roles["id"]].strip() != roles["id"]:  # the header is repeated on each page of some exports
            read_row({name: cell_text(_unmarked(text)) for name, text in row.items()}, roles, place, listing)


def shown(cells: list[str]) -> str:
    return " | ".join(_unmarked(each) for each in cells if each.strip() and each != MERGED)


def _unmarked(text: str) -> str:
    return re.sub(r"\0[def]", "", text)


def _distinct(names: list[str]) -> list[str]:
    """A column with no header, or with that of an earlier one, goes by its position."""
    keys = [folded(each) for each in names]
    return [name if name and keys.index(keys[n]) == n else f"column {n + 1}" for n, name in enumerate(names)]


def _unmerged(rows: list[Row], id_column: int) -> list[Row]:
    """A merged cell counts in each of its rows, and rows that share the cell of their ID are one."""
    found: list[Row] = []
    for number, cells in rows:
        pairs = list(zip_longest(found[-1][1] if found else (), cells, fillvalue=""))
        if found and cells[id_column : id_column + 1] == [MERGED]:
            found[-1] = found[-1][0], [a if b in ("", MERGED, a) else f"{a}\n{b}" for a, b in pairs]
        else:
            found.append((number, [a if b == MERGED else b for a, b in pairs[: len(cells)]]))
    return found
