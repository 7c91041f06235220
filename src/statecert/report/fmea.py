"""The FMEA as a table, and as a file for a spreadsheet."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from statecert.report.clock import moment_of_run
from statecert.report.exchange import Rows, about_the_run, as_csv, as_xlsx
from statecert.report.subject import Subject
from statecert.results.failure_modes import (
    KIND_MEANINGS,
    FailureMode,
    chance_text,
    failure_modes,
    hazards_of,
    probability_text,
)
from statecert.verify.hazards import extent_of
from statecert.verify.results import PropertyResult, SystemResult

T = TypeVar("T")
BASIS = (
    "The faults are the list that the model declares, and no others are considered. They are taken to be independent, "
    "but for the common causes that it states. A probability is that of all the faults of some cut set occurring, "
    "in any order and at any time."
)
_COLUMNS = (
    *("System", "Fault", "Mode", "Local Effect", "Description", "Probability", "Rate per Hour", "Class"),
    *("Breaks Alone", "Breaks with One Other", "Breaks with More", "Limits of the Search", "Source"),
)


def broken(claim: PropertyResult) -> str:
    return f"{', '.join(claim.requirements)} ({claim.id})" if claim.requirements else claim.id


def effects(mode: FailureMode, name: Callable[[PropertyResult], T]) -> list[list[tuple[T, str]]]:
    """Alone, with one other, and with more: each property, and what to say after it."""
    return [
        [(name(each), "") for each in mode.alone],
        [(name(each), f" with {' or '.join(others)}") for each, others in mode.with_another],
        [(name(each), f" at order {order}") for each, order in mode.with_more],
    ]


def limits_of(system: SystemResult) -> Iterator[str]:
    for claim, found in hazards_of(system):
        if not found.is_complete:
            yield f"The cut sets of {claim.id} are {extent_of(found)}."
        elif found.sets and not found.sets[0].faults:
            yield f"{claim.id} fails with no fault, so it says nothing about any."
    if system.unsearched:
        yield f"No cut sets were sought for {', '.join(system.unsearched)}, which faults may break."


def _rows(system: SystemResult) -> Iterator[tuple[str, ...]]:
    limits = " ".join(limits_of(system))
    for mode in failure_modes(system):
        fault, cells = mode.fault, ("; ".join(map("".join, each)) for each in effects(mode, broken))
        figures = map(probability_text, (fault.probability, fault.rate))
        words = fault.name, fault.mode, fault.effect, fault.description or ""
        yield system.name, *words, *figures, mode.kind.value, *cells, limits, fault.span.place


def fmea_in(format: str, subject: Subject) -> str | bytes:
    systems = [each for each in subject.results.systems if each.faults]
    rows = [row for each in systems for row in _rows(each)]
    if format == "csv":
        return as_csv(_COLUMNS, rows)
    sets = [
        (
            system.name,
            broken(claim),
            str(len(each.faults)),
            ", ".join(each.faults) or "no fault",
            probability_text(each.probability),
        )
        for system in systems
        for claim, found in hazards_of(system)
        for each in found.sets
    ]
    hazards = [
        (
            system.name,
            broken(claim),
            claim.text,
            str(len(found.sets)),
            extent_of(found),
            chance_text(system, found) or "",
        )
        for system in systems
        for claim, found in hazards_of(system)
    ]
    moment, meanings = moment_of_run(), [(kind.value, text) for kind, text in KIND_MEANINGS.items()]
    sheets: dict[str, tuple[Sequence[str], Rows]] = {
        "FMEA": (_COLUMNS, rows),
        "Hazards": (("System", "Property", "Formula", "Cut Sets", "Extent", "Probability"), hazards),
        "Cut Sets": (("System", "Property", "Order", "Faults", "Probability"), sets),
        "Run": (("About", "This run"), [*about_the_run(subject, moment), ("Basis", BASIS), *meanings]),
    }
    return as_xlsx(sheets, moment)
