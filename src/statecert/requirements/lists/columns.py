"""What the columns of a requirement list mean, whatever its format."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.base.source import Span
from statecert.base.spelling import folded
from statecert.frontend.properties.requirements import LEVEL_NAMES, level_text, levels_together

# For each role, the usual names, the most telling first.
_USUAL = {
    "id": "requirement id, req id, requirement identifier, id, reqif foreignid, identifier, object identifier, "
    "object id, ie puid, puid, work item id, item id, document key, uid, key, global id, absolute number, "
    "requirement number, req no, number, no",
    "text": "requirement text, req text, reqif text, object text, text, primary text, requirement description, "
    "description, requirement statement, statement, requirement, reqif description, contents, content",
    "title": "title, name, reqif name, summary, object short text",
    "heading": "object heading, heading, reqif chaptername",
    "type": "object type, item type, work item type, artifact type, type",
    "level": ", ".join((*LEVEL_NAMES, "class", "level")),
    "parent": "parent id, parent ids, parent, parents, parent requirement, parent requirements, derived from, "
    "traces to, satisfies, refines",
    "derived": "derived, is derived, derived requirement",
    "sentence": "fretish, fretish text, fretish sentence",
}
ROLES = tuple(_USUAL)
MAPPABLE = (*ROLES, "sheet")
_STRUCTURE = frozenset("heading header folder section chapter set document".split())
_PROSE = frozenset("information info comment note text".split())
_LONGEST_QUOTE = 300
_YES = frozenset({"yes", "y", "true", "1", "x", "derived"})
_NOTHING = re.compile(r"[-\u2013\u2014]*|n/?a|none", re.IGNORECASE)  # what is typed for no level, or no parent
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")  # these come with an ID that was pasted
DEMAND = re.compile(r"\b(shall|must)\b", re.IGNORECASE)
_SENTENCE = re.compile(r"\b(shall|must|should|will|may)\b|[^\d\s]\.\s*$", re.IGNORECASE)


class Place(NamedTuple):
    words: str
    span: Span | None = None  # of a line of CSV

    def __str__(self) -> str:
        return self.words


@dataclass(frozen=True)
class Listed:
    id: str
    text: str
    place: Place
    level: str | None = None
    parents: tuple[str, ...] = ()
    is_derived: bool = False
    columns: tuple[tuple[str, str], ...] = ()  # its other cells, each with its header
    sentence: str = ""  # in FRETish


@dataclass
class Listing:
    """What one file holds."""

    requirements: list[Listed] = field(default_factory=list)
    warnings: list[Diagnostic] = field(default_factory=list)
    remarks: dict[str, None] = field(default_factory=dict)  # on how it was read
    passed_over: int = 0
    variables: dict[str, tuple[str, str]] = field(default_factory=dict)  # that it declares: the type, and any value

    def leave_out(self, place: Place, why: str, words: str) -> None:
        """Such a warning fails an audit."""
        hint = "correct the list, or waive W_ROW_WITHOUT_ID if this is no requirement"
        notes = (" ".join(words.split())[:_LONGEST_QUOTE],)
        self.warnings.append(Diagnostic(Code.W_ROW_WITHOUT_ID, f"{place} {why}.", place.span, notes, hint))


_NAMES = {role: [folded(each) for each in names.split(",")] for role, names in _USUAL.items()}


def roles_of(names: Sequence[str], mapping: Mapping[str, str]) -> dict[str, str]:
    """For each role that one of these columns plays, that column's name."""
    present = {folded(name): name for name in reversed(names)}
    taken = {folded(name) for role, name in mapping.items() if role in ROLES and role != "sentence"}
    found = {}
    for role, usual in _NAMES.items():
        wanted = [folded(mapping[role])] if role in mapping else [each for each in usual if each not in taken]
        if name := next((present[each] for each in wanted if each in present), None):
            found[role] = name
    if "sentence" in found and not found.keys() & {"text", "title"} and "text" not in mapping:
        found["text"] = found["sentence"]
    return found


def check_mapping(roles: Mapping[str, str], names: Sequence[str], mapping: Mapping[str, str], place: Place) -> None:
    for role in mapping:
        if role in ROLES and role not in roles:
            hint = f"its columns are {', '.join(filter(None, names))}"
            raise error(Code.E_UNKNOWN_NAME, f"{place}: there is no column '{mapping[role]}'", place.span, hint)


def described(roles: Mapping[str, str]) -> str:
    return ", ".join(f"{role} from '{name}'" for role, name in roles.items())


def read_row(cells: Mapping[str, str], roles: Mapping[str, str], place: Place, listing: Listing) -> Listed | None:
    """Adds the row to the listing if it is a requirement."""
    row = {role: cells.get(roles[role], "").strip() if role in roles else "" for role in ROLES}
    row |= {role: "" for role in ("level", "parent", "sentence") if _NOTHING.fullmatch(row[role])}
    name, text = " ".join(_INVISIBLE.sub("", row["id"]).split()), row["text"] or row["title"] or row["sentence"]
    is_lone_title = not text and (not re.search(r"\d", name) or bool(re.search(r"\s[^\W\d]{3}", name)))
    is_heading = row["heading"] and not row["text"] and row["title"] in ("", row["heading"])
    kind, level = folded(row["type"]), _level(cells, roles)
    is_other = kind in _STRUCTURE | _PROSE

    def leave_out(why: str, words: str) -> None:
        listing.leave_out(place, f"reads like a requirement and {why}, so it is left out", words)

    if is_other or (is_heading and not row["sentence"]) or is_lone_title:
        words = f"{name} {row['heading']} {text}"
        words += f" {row['sentence']}" if row["sentence"] not in words else ""
        # Only the type says that such a row is no requirement, and a type is easily left at its default.
        if DEMAND.search(words) or (kind in _PROSE and name and text and not is_heading):
            why = f"has the type {row['type']}{f', with the ID {name}' if name else ''}"
            leave_out(why if is_other else "has nothing in the column for the text", words)
        else:
            listing.passed_over += 1
    elif name:
        parents = tuple(filter(None, (each.strip() for each in re.split(r"[,;\n]", row["parent"]))))
        told = {roles.get(role) for role in ("id", "parent", "text", *(() if row["text"] else ("title",)))}
        others = tuple((title, " ".join(cell.split())) for title, cell in cells.items() if title not in told)
        is_derived, sentence = row["derived"].casefold() in _YES, row["sentence"]
        listed = Listed(name, _tidied(text), place, level, parents, is_derived, others, sentence)
        listing.requirements.append(listed)
        return listed
    elif level or row["parent"] or row["sentence"] or _SENTENCE.search(text) or text[:1].islower():
        leave_out("has no ID", text)
    else:
        listing.passed_over += 1
    return None


def _level(cells: Mapping[str, str], roles: Mapping[str, str]) -> str | None:
    """From its own column, and from those that are named after a scale, as DAL and ASIL are."""
    scales = (each for each in cells if LEVEL_NAMES.get(folded(each)) and each not in roles.values())
    given = ((title, cells.get(title, "").strip()) for title in (*filter(None, [roles.get("level")]), *sorted(scales)))
    return levels_together(level_text(title, cell) for title, cell in given if not _NOTHING.fullmatch(cell))


def _tidied(text: str) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))
