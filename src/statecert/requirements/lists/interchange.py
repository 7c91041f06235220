"""Requirement lists in ReqIF, plain or zipped."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any
from zipfile import BadZipFile

from statecert.base.diagnostics import Code, error
from statecert.requirements.files import decoded
from statecert.requirements.lists.archives import opened_archive
from statecert.requirements.lists.columns import Listed, Listing, Place, check_mapping, described, read_row, roles_of
from statecert.requirements.lists.markup import plain_text

_TO_PARENT = re.compile(r"deriv\w* ?from|^derives?$|parent|satisfies|refines|implements|child ?of", re.IGNORECASE)
_FROM_PARENT = re.compile(r"parent ?of|\bby$", re.IGNORECASE)
_IDENTIFIER, _TYPE = "IDENTIFIER", "Object Type"  # offered as columns, beside the attributes
_NUMBER, _PREFIX = "ReqIF.ForeignID", "ReqIF.Prefix"


def read_reqif(name: str, content: bytes, mapping: Mapping[str, str], is_zipped: bool) -> Listing:
    listing = Listing()
    by_object: dict[str, Listed] = {}
    links: list[tuple[str, str]] = []  # from a child to its parent, which may be in another document of the archive
    for place, document in _documents(name, content) if is_zipped else [(name, content)]:
        body = _parsed(place, decoded(document, place))
        by_object |= _objects(place, body, mapping, listing)
        links += _links(body)
    parents: dict[str, list[str]] = defaultdict(list)
    for child, parent in links:
        if child in by_object and parent in by_object:
            parents[by_object[child].id].append(by_object[parent].id)
    listing.requirements = [
        replace(each, parents=tuple(dict.fromkeys((*each.parents, *parents[each.id])))) for each in listing.requirements
    ]
    return listing


def _documents(name: str, content: bytes) -> list[tuple[str, bytes]]:
    archive = opened_archive(name, content)
    members = [each for each in archive.namelist() if each.lower().endswith(".reqif") and "__MACOSX" not in each]
    if not members:
        raise error(Code.E_IO, f"{name} holds no .reqif file")
    try:
        return [(f"{name}, {each}", archive.read(each)) for each in members]
    except (BadZipFile, RuntimeError, EOFError, zlib.error) as failure:
        raise error(Code.E_IO, f"cannot unpack {name}: {failure}") from None


def _parsed(name: str, text: str) -> Any:
    from reqif.models.error_handling import ReqIFXMLParsingError
    from reqif.parser import ReqIFParser

    if "<!ENTITY" in text:
        raise error(Code.E_UNSUPPORTED, f"{name} declares XML entities, which ReqIF does not use")
    try:
        bundle = ReqIFParser.parse_from_string(text)
    except Exception as failure:  # the library reports a missing element by an assertion, or by whatever comes of it
        is_syntax = isinstance(failure, ReqIFXMLParsingError)
        detail = str(failure).partition(" (<string>")[0] if is_syntax else "an element is missing or out of place"
        raise error(Code.E_SYNTAX, f"{name} is not valid ReqIF: {detail}") from None
    if bundle.core_content is None or bundle.core_content.req_if_content is None:
        raise error(Code.E_SYNTAX, f"{name} is not valid ReqIF: it has no REQ-IF-CONTENT")
    return bundle.core_content.req_if_content


def _objects(name: str, body: Any, mapping: Mapping[str, str], listing: Listing) -> dict[str, Listed]:
    names = _long_names(body)
    prefixes = _prefixes(body, names)
    rows = [(each.identifier, _cells(each, names, prefixes)) for each in body.spec_objects or ()]
    columns = list(dict.fromkeys(column for _, cells in rows for column in cells))
    check_mapping(roles_of(columns, mapping), columns, mapping, Place(name))
    has_ids = "id" in roles_of([each for each in columns if each != _IDENTIFIER], mapping)
    if rows and not {"text", "title"} & set(roles_of(columns, mapping)):
        hint = f"its attributes are {', '.join(columns)}; name one, as in --requirements-columns text=Wording"
        raise error(Code.E_UNKNOWN_NAME, f"{name}: no attribute has a usual name for the text", help=hint)
    found: dict[str, Listed] = {}
    known: dict[tuple[str, ...], dict[str, str]] = {}  # each type of object has its own attributes
    for identifier, cells in rows:
        if (key := tuple(cells)) not in known:
            known[key] = roles_of([each for each in key if not (has_ids and each == _IDENTIFIER)], mapping)
        if known[key].get("id") != _IDENTIFIER:  # some tools make it up anew for each export
            del cells[_IDENTIFIER]
        if listed := read_row(cells, known[key], Place(f"{name}, object {identifier}"), listing):
            found[identifier] = listed
            listing.remarks[described(known[key])] = None
    return found


def _long_names(body: Any) -> dict[str, str]:
    types = body.spec_types or ()
    kinds = ("attribute_definitions", "spec_attributes")  # of objects, and of specifications
    attributes = [each for owner in types for kind in kinds for each in getattr(owner, kind, None) or ()]
    literals = [each for owner in body.data_types or () for each in getattr(owner, "values", None) or ()]
    return {each.identifier: each.long_name for each in (*types, *attributes, *literals) if each.long_name}


def _values(attributes: Any, names: Mapping[str, str]) -> dict[str, str]:
    found = {}
    for attribute in attributes or ():
        value, reference = attribute.value or "", attribute.definition_ref
        if isinstance(value, list):
            value = ", ".join(names.get(each, each) for each in value)
        elif attribute.attribute_type.name == "XHTML":
            value = plain_text(value)
        found[names.get(reference) or reference.rpartition("_")[2]] = str(value)  # DOORS ends a reference in its name
    return found


def _cells(item: Any, names: Mapping[str, str], prefixes: Mapping[str, str]) -> dict[str, str]:
    """DOORS shows SRS-12, and exports the number apart from the prefix of its module."""
    cells = {_IDENTIFIER: item.identifier, _TYPE: names.get(item.spec_object_type, "")}
    cells |= _values(item.attributes, names)
    if (number := cells.get(_NUMBER, "").strip()).isdecimal():
        cells[_NUMBER] = (cells.get(_PREFIX, "").strip() or prefixes.get(item.identifier, "")) + number
    return cells


def _prefixes(body: Any, names: Mapping[str, str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for specification in body.specifications or ():
        if prefix := _values(specification.values, names).get(_PREFIX, "").strip():
            found |= {each.spec_object: prefix for each in _entries(specification)}
    return found


def _entries(specification: Any) -> Iterator[Any]:
    pending = list(specification.children or ())
    while pending:
        entry = pending.pop()
        pending += entry.children or ()
        yield entry


def _links(body: Any) -> Iterator[tuple[str, str]]:
    for above in (each for specification in body.specifications or () for each in _entries(specification)):
        yield from ((each.spec_object, above.spec_object) for each in above.children or ())
    names = _long_names(body)
    for relation in body.spec_relations or ():
        kind = names.get(relation.relation_type_ref, "")
        if _TO_PARENT.search(kind) and not _FROM_PARENT.search(kind):
            yield relation.source, relation.target
