"""Numbers the properties that have no name, across the whole project."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import count

from statecert.base.source import Source, Span
from statecert.frontend.properties.catalogue import UNNUMBERED
from statecert.frontend.properties.stated import PREFIXES
from statecert.model.system import Property, System
from statecert.syntax.directives import Directive


def numbered(systems: list[System], directives: Iterable[Directive], sources: list[Source]) -> list[System]:
    """Every directive of the inputs takes a number, so that IDs stay the same when one system is picked."""
    order = {source.name: position for position, source in reversed(list(enumerate(sources)))}
    extra = {source: position for position, source in enumerate(sources)}

    def place(span: Span) -> tuple[int, int, int]:
        return extra.get(span.source, order[span.source.name]), span.line, span.start

    spans: dict[str, set[Span]] = defaultdict(set)
    for directive in directives:
        if directive.word in PREFIXES:
            spans[PREFIXES[directive.word] + UNNUMBERED].add(directive.span)
    for each in (found for system in systems for found in system.properties if found.id.endswith(UNNUMBERED)):
        spans[each.id].add(each.span)
    given = {each.id for system in systems for each in system.properties}  # an export spells out IDs such as LTL-01
    ids: dict[tuple[str, Span], str] = {}
    for kind, found in spans.items():
        names = (f"{kind.removesuffix(UNNUMBERED)}-{number:02}" for number in count(1))
        free = (name for name in names if name not in given)
        ids |= {(kind, span): next(free) for span in sorted(found, key=place)}

    def named(properties: Iterable[Property]) -> tuple[Property, ...]:
        ordered = sorted(properties, key=lambda each: place(each.span))
        return tuple(replace(each, id=ids.get((each.id, each.span), each.id)) for each in ordered)

    return [replace(system, properties=named(system.properties)) for system in systems]
