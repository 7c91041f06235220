"""What has changed since an earlier run. Both runs are read in their JSON form."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from statecert.base.diagnostics import Code, error
from statecert.base.spelling import folded
from statecert.frontend.properties.requirements import LEVEL_NAMES
from statecert.requirements.files import read_text
from statecert.requirements.fingerprints import without_lines

Json = dict[str, Any]
_Finding = tuple[str, str | None, str]  # its name, its system and its message
KINDS = ("broke", "suspect", "removed", "changed", "new", "fixed")
_GOOD, _BAD = ("proved", "passed"), ("violated", "failed")
_ABOUT_LISTS = ("W_REQUIREMENT_TEXT", "W_REQUIREMENT_LEVEL", "W_UNKNOWN_REQUIREMENT", "W_ROW_WITHOUT_ID")
_SHAPES: dict[str, dict[str, type | tuple[type, ...]]] = {
    "systems": {"name": str, "properties": list, "assumptions": (list, type(None))},
    "properties": {"id": str, "verdict": str, "formula": (str, type(None))},
    "requirements": {
        "id": str,
        "status": str,
        "text": (str, type(None)),
        "fingerprints": (dict, type(None)),
        "columns": (dict, type(None)),
    },
    "diagnostics": {"name": str, "message": str, "system": (str, type(None))},
    "instances": {"message": str, "system": str},
}


class Change(NamedTuple):
    kind: str
    subject: str  # property, requirement, assumption, finding or single point
    id: str
    system: str | None
    detail: str
    needs_review: bool = False  # a suspect requirement or a proof that has gone, which fails an audit


def read_baseline(name: str, schema: int) -> Json:
    hint = "give a file that --json wrote"
    try:
        document = json.loads(read_text(name))
    except (ValueError, RecursionError) as failure:
        raise error(Code.E_SYNTAX, f"{name} is not JSON: {failure}", help=hint) from None
    if not isinstance(document, dict) or "schema" not in document:
        raise error(Code.E_SYNTAX, f"{name} does not hold the results of a run", help=hint)
    if document["schema"] != schema:
        raise error(
            Code.E_UNSUPPORTED, f"{name} has schema {json.dumps(document['schema'])}, and this version reads {schema}"
        )

    def check(owner: Json, key: str) -> None:
        if not isinstance(owner.get(key), list):
            raise error(Code.E_SYNTAX, f"{name}: the list '{key}' is missing", help=hint)
        for position, entry in enumerate(owner[key]):
            for field, kind in _SHAPES[key].items():
                if not isinstance(entry, dict) or not isinstance(entry.get(field), kind):
                    raise error(Code.E_SYNTAX, f"{name}: {key}[{position}] has no valid '{field}'", help=hint)

    for key in ("systems", "requirements", "diagnostics"):
        check(document, key)
    for system in document["systems"]:
        check(system, "properties")
    for diagnostic in document["diagnostics"]:
        check({"instances": []} | diagnostic, "instances")
    return document


def changes_between(old: Json, new: Json) -> tuple[Change, ...]:
    assumed = [each for key in ("premises", "assumptions", "environment") for each in _assumptions(old, new, key)]
    found = [*_requirements(old, new), *_properties(old, new), *assumed, *_findings(old, new)]
    return tuple(sorted(found, key=lambda each: KINDS.index(each.kind)))


def _kind(before: str, now: str) -> str:
    return "fixed" if now in _GOOD else "broke" if before in _GOOD or now in _BAD else "changed"


def _word(found: Json) -> str:
    return "vacuous" if found.get("vacuous") else str(found["verdict"])


def _properties(old: Json, new: Json) -> Iterator[Change]:
    before, now = ([(s["name"], each) for s in run["systems"] for each in s["properties"]] for run in (old, new))
    # The formula comes before the ID, as numbered IDs shift when a property is inserted.
    keys: tuple[Callable[[Json], object], ...] = (
        lambda each: (each["id"], each.get("formula")),
        lambda each: each.get("formula") or each["id"],
        lambda each: each["id"],
    )
    for key in keys:
        waiting: dict[object, list[tuple[str, Json]]] = {}
        for system, earlier in before:
            waiting.setdefault((system, key(earlier)), []).append((system, earlier))
        unmatched = []
        for system, found in now:
            if rivals := waiting.get((system, key(found))):
                yield from _property(system, rivals.pop(0)[1], found)
            else:
                unmatched.append((system, found))
        before, now = [each for rivals in waiting.values() for each in rivals], unmatched
    yield from (Change("new", "property", each["id"], system, f"is {_word(each)}") for system, each in now)
    yield from (change for system, each in now for change in _singles(system, {}, each))
    for system, each in before:
        yield Change("removed", "property", each["id"], system, f"was {_word(each)}", _word(each) in _GOOD)


def _single_points(found: Json) -> list[str] | None:
    """None unless those that it lacks are known to be none."""
    sets, extent = found.get("cut_sets"), found.get("cut_sets_complete_to")
    is_known = isinstance(sets, list) and [] not in sets and extent not in (-1, 0)
    return _listed_singles(found) if is_known else None


def _listed_singles(found: Json) -> list[str]:
    sets = found["cut_sets"] if isinstance(found.get("cut_sets"), list) else []
    return [str(each[0]) for each in sets if isinstance(each, list) and len(each) == 1]


def _singles(system: str, earlier: Json, found: Json) -> Iterator[Change]:
    before, now, claim = _listed_singles(earlier), _listed_singles(found), found["id"]
    is_compared = _single_points(earlier) is not None
    for name in (each for each in now if each not in before):
        detail = f"now breaks {claim} alone" if is_compared else f"breaks {claim} alone; the baseline does not tell"
        yield Change("broke" if is_compared else "new", "single point", name, system, detail)
    for name in (each for each in before if each not in now):
        is_fixed = _single_points(found) is not None and earlier.get("formula") == found["formula"]
        detail = f"no longer breaks {claim} alone" if is_fixed else f"broke {claim} alone; this run does not tell"
        yield Change("fixed" if is_fixed else "changed", "single point", name, system, detail)


def _property(system: str, earlier: Json, found: Json) -> Iterator[Change]:
    yield from _singles(system, earlier, found)
    before, now = _word(earlier), _word(found)
    detail = f"was {before}, is {now}" if before != now else f"is still {now}"
    if earlier.get("formula") not in (None, found["formula"]):  # another claim, so nothing can be said to be fixed
        kind = "broke" if before != now and _kind(before, now) == "broke" else "changed"
        is_lost = before in _GOOD and not earlier.get("requirements")  # else those are suspect
        yield Change(kind, "property", found["id"], system, f"{detail}; its formula was {earlier['formula']}", is_lost)
    elif before != now:
        yield Change(_kind(before, now), "property", found["id"], system, detail)


def _requirements(old: Json, new: Json) -> Iterator[Change]:
    before, rows = ({each["id"]: each for each in run["requirements"]} for run in (old, new))
    restated = {name: list(_restatements(before[name], row)) for name, row in rows.items() if name in before}
    causes = {name: "has changed" for name, doubts in restated.items() if doubts}
    inherited = _inherited(causes | {name: "is removed" for name in before if name not in rows}, rows)
    for name, row in rows.items():
        now, earlier = row["status"], before.pop(name, None)
        if earlier is None:
            yield Change("new", "requirement", name, None, f"is {now}")
            continue
        doubts = [*restated[name], *inherited[name], *_changed_links(earlier, row)]
        if earlier["status"] != now:
            kind = _kind(earlier["status"], now)
            is_other_claim = kind == "fixed" and any(each.startswith("property ") for each in doubts)
            detail = f"was {earlier['status']}, is {now}{', with other properties' * is_other_claim}"
            yield Change("changed" if is_other_claim else kind, "requirement", name, None, detail)
        if doubts:
            yield Change("suspect", "requirement", name, None, "; ".join(doubts), needs_review=True)
        elif earlier["status"] == now and (added := _new_links(earlier, row)):
            yield Change("changed", "requirement", name, None, f"is now linked to {', '.join(added)}")
    for name, each in before.items():
        yield Change("removed", "requirement", name, None, f"was {each['status']}", each["status"] in _GOOD)


def _inherited(causes: dict[str, str], rows: dict[str, Json]) -> dict[str, list[str]]:
    """For each requirement, the nearest one above it that says something else now."""
    children, found = defaultdict(list), defaultdict[str, list[str]](list)
    for name, row in rows.items():
        for parent in row["parents"]:
            children[parent].append(name)
    pending = [(name, name) for name in causes]
    for name, cause in pending:
        for child in (each for each in children[name] if each not in found and each != cause):
            found[child].append(f"{cause}, {'its parent' if cause == name else 'above it'}, {causes[cause]}")
            pending.append((child, cause))
    return found


def _restatements(earlier: Json, row: Json) -> Iterator[str]:
    if earlier.get("text") is not None and earlier["text"].split() != row["text"].split():
        yield f'its text was "{" ".join(earlier["text"].split())}"'
    if has_other_level := _has_other_level(earlier, row):
        yield f"its level was {earlier['level'] or 'not given'}"
    if isinstance(parents := earlier.get("parents"), list) and set(map(str, parents)) != set(row["parents"]):
        yield f"its parents were {', '.join(map(str, parents)) or 'not given'}"
    if earlier.get("columns") is not None:
        titles = {folded(name): name for each in (earlier, row) for name in each["columns"]}
        before, now = ({folded(name): str(cell) for name, cell in each["columns"].items()} for each in (earlier, row))
        for key, title in titles.items():
            if before.get(key, "") != now.get(key, "") and not (has_other_level and key in LEVEL_NAMES):
                was, is_now = (f'"{each[key]}"' if each.get(key) else "not given" for each in (before, now))
                yield f"its {title} was {was}, and is {is_now}"


def _has_other_level(earlier: Json, row: Json) -> bool:
    level = earlier.get("level", row["level"])
    if level == row["level"] or "columns" in earlier:
        return bool(level != row["level"])
    # Results with no columns hold only the first of several levels, even if that one is empty.
    has_several_columns = sum(folded(name) in LEVEL_NAMES for name in row["columns"]) > 1
    return not has_several_columns if level is None else level not in (row["level"] or "").split(", ")


def _changed_links(earlier: Json, row: Json) -> Iterator[str]:
    now = row["fingerprints"]
    before = {name: str(digest) for name, digest in (earlier.get("fingerprints") or {}).items()}
    kept, known = ({_content(*each) for each in run.items()} for run in (now, before))
    altered = {without_lines(name) for name, digest in now.items() if _content(name, digest) not in known}
    for name, digest in before.items():
        if _content(name, digest) not in kept:
            is_there = without_lines(name) in altered or (name in now and name == without_lines(name))
            yield f"{name} {'has changed' if is_there else 'is no longer linked'}"


def _new_links(earlier: Json, row: Json) -> list[str]:
    if earlier.get("fingerprints") is None:
        return []
    known = {_content(name, str(digest)) for name, digest in earlier["fingerprints"].items()}
    return [name for name, digest in row["fingerprints"].items() if _content(name, digest) not in known]


def _content(name: str, digest: str) -> tuple[str, str]:
    """Without what an insertion above it shifts: a property's number, or the line that names a transition."""
    return "property" if name.startswith("property ") else without_lines(name), digest


def _assumptions(old: Json, new: Json, key: str) -> Iterator[Change]:
    """A new one can make a property proved with no change to the design."""
    told = (each for each in old["systems"] if isinstance(each.get(key), list))
    earlier = {each["name"]: [str(text) for text in each[key]] for each in told}
    for name, now in ((each["name"], each[key]) for each in new["systems"] if each["name"] in earlier):
        added = (each for each in now if each not in earlier[name])
        dropped = (each for each in earlier[name] if each not in now)
        yield from (Change("suspect", "assumption", each, name, "is new; verdicts may rest on it") for each in added)
        yield from (Change("changed", "assumption", each, name, "is no longer made") for each in dropped)


def _findings(old: Json, new: Json) -> Iterator[Change]:
    before, now = (
        [
            (d["name"], each.get("system"), each["message"])
            for d in run["diagnostics"]
            for each in d.get("instances") or [d]
        ]
        for run in (old, new)
    )
    decided = {each["name"] for each in new["systems"] if each["checks_decided"]}
    decided -= {system for name, system, _ in now if name in Code.__members__ and Code[name].is_inconclusive}
    for name, system, message in _beyond(now, before):
        yield Change("broke" if name.startswith("E_") else "new", "finding", name, system, message)
    for name, system, message in _beyond(before, now):  # a finding also goes when its check is not run to the end
        is_fixed = system in decided if system else _was_looked_for(name, old, new)
        yield Change("fixed" if is_fixed else "removed", "finding", name, system, message)


def _beyond(findings: list[_Finding], others: list[_Finding]) -> Iterator[_Finding]:
    """Those that the others do not match. A line number in a message does not count."""

    def gist(finding: _Finding) -> _Finding:
        return *finding[:2], re.sub(r"\bline \d+", "line", without_lines(finding[2]))

    matches = Counter(map(gist, others))
    for each in findings:
        matches[gist(each)] -= 1
        if matches[gist(each)] < 0:
            yield each


def _was_looked_for(finding: str, old: Json, new: Json) -> bool:
    """For a finding of no one system. The results do not tell whether an export was made."""
    if new["exit_code"] == 2 or finding == "W_NOT_EXPORTED":
        return False
    if finding in _ABOUT_LISTS:
        return any(row["listed_at"] for row in new["requirements"])
    return {each["name"] for each in old["systems"]} <= {each["name"] for each in new["systems"]}
