"""Joins requirement lists to the requirements that the model names."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, product
from pathlib import PurePath

from statecert.base.diagnostics import Code, Diagnostic, InputError, error
from statecert.base.sentences import ListedSentence
from statecert.base.source import Source, Span
from statecert.base.spelling import folded
from statecert.frontend.project import LoadOptions, load_project
from statecert.frontend.properties.requirements import scale_of
from statecert.frontend.workspace.reading import Place
from statecert.model.system import Project, Requirement
from statecert.requirements.files import read_bytes
from statecert.requirements.lists.columns import MAPPABLE, Listed, Listing
from statecert.requirements.lists.delimited import read_csv
from statecert.requirements.lists.fret import read_fret
from statecert.requirements.lists.interchange import read_reqif
from statecert.requirements.lists.workbooks import read_workbook
from statecert.requirements.matrix import is_unknown
from statecert.requirements.vocabulary import with_specification

MAX_REQUIREMENTS = 100_000
_MOST_DUPLICATES_SHOWN = 20
_MOST_SUGGESTIONS = 20  # each compares with every listed ID
_PLAIN_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def read_list(name: str, columns: Mapping[str, str], encoding: str | None = None) -> Listing:
    ending = PurePath(name).suffix.lower()
    if ending in (".csv", ".tsv", ".txt"):
        listing = read_csv(name, read_bytes(name), columns, encoding)
    elif ending in (".xlsx", ".xlsm"):
        listing = read_workbook(name, read_bytes(name), columns)
    elif ending in (".reqif", ".xml", ".reqifz"):
        listing = read_reqif(name, read_bytes(name), columns, ending == ".reqifz")
    elif ending == ".json":
        listing = read_fret(name, read_bytes(name))
    else:
        hint = "save it as .reqif, .reqifz, .csv or .xlsx"
        raise error(Code.E_UNSUPPORTED, f"{name}: a requirement list with this ending cannot be read", help=hint)
    if not listing.requirements:
        raise error(Code.E_SYNTAX, f"{name} holds no requirement with an ID")
    if len(listing.requirements) > MAX_REQUIREMENTS:
        raise error(Code.E_LIMIT, f"{name} holds more than {MAX_REQUIREMENTS:,} requirements")
    return listing


def load_with_lists(
    places: Sequence[Place],
    options: LoadOptions,
    names: Sequence[str],
    columns: Mapping[str, str],
    encoding: str | None,
) -> Project:
    """A list that cannot be read is among the project's errors."""
    if not set(columns) <= set(MAPPABLE):
        raise ValueError(f"each key of columns must be one of {', '.join(MAPPABLE)}")
    listings: dict[str, Listing] = {}
    errors: list[Diagnostic] = []
    for name in names:
        try:
            listings[name] = read_list(name, columns, encoding)
        except InputError as failure:
            errors += failure.diagnostics
    listed, duplicates = _by_id(listings)
    if errors or duplicates:
        project = load_project(places, options)
        return replace(project, diagnostics=(*project.diagnostics, *errors, *duplicates))
    sentences = [
        ListedSentence(name, _sentence_of(each, file)) for name, (each, file) in listed.items() if each.sentence
    ]
    variables = {name: kind for each in listings.values() for name, kind in each.variables.items()}
    project = with_specification(load_project(places, replace(options, sentences=sentences)), sentences, variables)
    modelled = {each.id: each for each in project.requirements}
    merged = [_merged(each, modelled.get(name), file) for name, (each, file) in listed.items()]
    merged += [each for each in project.requirements if each.id not in listed]
    notes = tuple((name, _summary(each)) for name, each in listings.items())
    project = replace(project, requirements=tuple(merged), requirement_lists=notes)
    warnings = [each for listing in listings.values() for each in listing.warnings]
    warnings += [
        found for name, (each, _) in listed.items() if name in modelled for found in _differences(each, modelled[name])
    ]
    return replace(
        project,
        diagnostics=(*project.diagnostics, *warnings, *_unknown_ids(project, [n for n in listed if n not in modelled])),
    )


def _sentence_of(listed: Listed, file: str) -> Span:
    """In its line of CSV if it stands there as it is, so that an error can point at the word."""
    line, text = listed.place.span, listed.sentence
    if line and (offset := line.text.find(text)) >= 0:
        return Span(line.source, line.start + offset, line.start + offset + len(text))
    text = " ".join(text.split())
    return Span(Source(listed.place.words, text, line or Span(Source(file, ""), 0, 0)), 0, len(text))


def _by_id(listings: Mapping[str, Listing]) -> tuple[dict[str, tuple[Listed, str]], list[Diagnostic]]:
    """Each requirement with its file, and the errors for repeated IDs."""
    found: dict[str, tuple[Listed, str]] = {}
    duplicates = []
    for file, listing in listings.items():
        for each in listing.requirements:
            if (first := found.setdefault(each.id, (each, file))[0]) is not each:
                message = f"{each.place}: the ID {each.id} is used twice"
                duplicates.append(
                    Diagnostic(Code.E_DUPLICATE_ID, message, each.place.span, (f"first at {first.place}",))
                )
    if len(duplicates) > _MOST_DUPLICATES_SHOWN:
        more = f"{len(duplicates) - _MOST_DUPLICATES_SHOWN:,} more rows repeat an ID"
        duplicates[_MOST_DUPLICATES_SHOWN:] = [Diagnostic(Code.E_DUPLICATE_ID, more)]
    return found, duplicates


def _summary(listing: Listing) -> str:
    counts = f"requirements: {len(listing.requirements):,}; headings and notes passed over: {listing.passed_over:,}"
    return "; ".join((counts, *listing.remarks))


def _merged(listed: Listed, modelled: Requirement | None, file: str) -> Requirement:
    known = modelled or Requirement(listed.id, "", Span(Source(file, ""), 0, 0))
    return replace(
        known,
        text=listed.text or known.text,
        parents=tuple(dict.fromkeys((*listed.parents, *known.parents))),
        level=listed.level or known.level,
        is_derived=listed.is_derived or known.is_derived,
        listed_at=listed.place.words,
        columns=listed.columns,
    )


def _wording(text: str) -> str:
    """Without what an editor changes by itself. Letter case counts: mW is not MW."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_PLAIN_QUOTES).split()).removesuffix(".")


def _differences(listed: Listed, modelled: Requirement) -> Iterator[Diagnostic]:
    if listed.text and modelled.text and _wording(listed.text) != _wording(modelled.text):
        notes = (f"the model: {modelled.text}", f"{listed.place}: {' '.join(listed.text.split())}")
        message = f"The model words {listed.id} differently from the requirement list."
        yield Diagnostic(Code.W_REQUIREMENT_TEXT, message, modelled.span, notes)
    if listed.level and modelled.level and not _same_level(listed.level, modelled.level):
        message = f"{listed.id} is {modelled.level} in the model, and {listed.level} in the requirement list."
        yield Diagnostic(Code.W_REQUIREMENT_LEVEL, message, modelled.span, (f"listed at {listed.place}",))


def _same_level(one: str, other: str) -> bool:
    """On each scale that both have. A bare `B` agrees with `DAL B`."""
    pairs = list(product(one.split(", "), other.split(", ")))
    comparable = [(a, b) for a, b in pairs if scale_of(a) == scale_of(b)]
    return all(map(_agree, comparable)) if comparable else any(map(_agree, pairs))


def _agree(levels: tuple[str, str]) -> bool:
    return any(folded(a) in (folded(b), folded(b.rpartition(" ")[2])) for a, b in (levels, levels[::-1]))


def _bare(name: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)", "", folded(name))


def _shortened(text: str) -> set[str]:
    return {text[:n] + text[n + 1 :] for n in range(len(text))}


def _suggestion(name: str, unlinked: Mapping[str, str]) -> str | None:
    """All the IDs of a list look alike, so beside case, signs and zeros only a prefix or a character may be missing."""
    bare = _bare(name)
    prefixed = (each for each in unlinked if bare.isdecimal() and re.fullmatch(rf"\D+{bare}", each))
    slips = (each for each in unlinked if bare in _shortened(each) or each in _shortened(bare))
    close = bare if bare in unlinked else next(chain(prefixed, slips), None)
    return f"did you mean '{unlinked[close]}'?" if close else None


def _unknown_ids(project: Project, unlinked: list[str]) -> Iterator[Diagnostic]:
    by_bare = {_bare(each): each for each in unlinked}
    for count, each in enumerate(each for each in project.requirements if is_unknown(each, project)):
        hint = _suggestion(each.id, by_bare) if count < _MOST_SUGGESTIONS else None
        message = f"{each.id} is linked, and is neither in the requirement list nor declared in the model."
        yield Diagnostic(Code.W_UNKNOWN_REQUIREMENT, message, each.span, help=hint)
