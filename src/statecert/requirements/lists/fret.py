"""A project that FRET has saved as JSON."""

import json
from typing import Any

from statecert.base.diagnostics import Code, error
from statecert.requirements.files import decoded
from statecert.requirements.lists.columns import Listed, Listing, Place

_TYPES = {"boolean": "Boolean", "integer": "Integer", "unsigned integer": "Natural", "single": "Real", "double": "Real"}
_SHOWN = ("project", "rationale", "comments", "status")


def _text(entry: dict[str, Any], key: str) -> str:
    value = entry.get(key)
    return " ".join(str(value).split()) if isinstance(value, str | int) else ""


def read_fret(name: str, content: bytes) -> Listing:
    """It is a list of requirements, or has one beside a list of variables."""
    try:
        saved = json.loads(decoded(content, name))
    except (ValueError, RecursionError) as failure:
        raise error(Code.E_SYNTAX, f"{name} is not JSON: {failure}") from None
    entries, variables = (saved.get("requirements"), saved.get("variables")) if isinstance(saved, dict) else (saved, [])
    if not isinstance(entries, list) or not all(isinstance(each, dict) and "fulltext" in each for each in entries):
        hint = "export the requirements from FRET; each has a reqid and a fulltext"
        raise error(Code.E_SYNTAX, f"{name} is not a project of FRET", help=hint)
    listing = Listing(remarks={"saved by FRET": None})
    for number, entry in enumerate(entries, 1):
        identifier, text, place = _text(entry, "reqid"), _text(entry, "fulltext"), Place(f"{name}, entry {number}")
        if not identifier:
            listing.leave_out(place, "has no ID, so it is left out", text)
            continue
        is_prose = text.startswith('"') and text.removesuffix(".").endswith('"') and text.count('"') == 2
        parents = tuple(filter(None, [_text(entry, "parent_reqid")]))
        columns = tuple((key, _text(entry, key)) for key in _SHOWN)
        sentence = "" if is_prose else text
        listing.requirements.append(Listed(identifier, text, place, None, parents, False, columns, sentence))
    for entry in (each for each in (variables if isinstance(variables, list) else ()) if isinstance(each, dict)):
        if kind := _TYPES.get(_text(entry, "dataType")):
            listing.variables[_text(entry, "variable_name")] = kind, _text(entry, "assignment")
    return listing
