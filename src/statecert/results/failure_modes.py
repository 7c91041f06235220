"""What each fault breaks, alone or with others: the rows of an FMEA."""

from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from statecert.verify.results import CutSets, FaultResult, PropertyResult, SystemResult


class Kind(StrEnum):
    SINGLE_POINT = "single point"
    LATENT = "latent"
    NOT_KNOWN = "not known"
    NO_EFFECT = "no effect"


KIND_MEANINGS = {
    Kind.SINGLE_POINT: "it breaks a property by itself",
    Kind.LATENT: "no property shows it by itself, but it breaks one together with other faults",
    Kind.NOT_KNOWN: "a search that could have placed it is missing or unfinished, or a property fails with no fault",
    Kind.NO_EFFECT: "it is in no minimal cut set of any property",
}


class FailureMode(NamedTuple):
    fault: FaultResult
    kind: Kind
    alone: list[PropertyResult]
    with_another: list[tuple[PropertyResult, list[str]]]  # each with the faults that would do
    with_more: list[tuple[PropertyResult, int]]  # each with the order of its smallest cut set that has the fault


def hazards_of(system: SystemResult) -> list[tuple[PropertyResult, CutSets]]:
    return [(each, each.cut_sets) for each in system.properties if each.cut_sets]


def failure_modes(system: SystemResult) -> list[FailureMode]:
    """The worst first."""
    return sorted(_modes(system), key=lambda each: list(Kind).index(each.kind))


def _modes(system: SystemResult) -> Iterator[FailureMode]:
    hazards = hazards_of(system)
    with_fault: list[dict[str, list[tuple[str, ...]]]] = [defaultdict(list) for _ in hazards]
    for (_, found), index in zip(hazards, with_fault, strict=True):
        for faults in (each.faults for each in found.sets):
            for name in faults:
                index[name].append(faults)
    is_masked = not hazards or bool(system.unsearched) or any(e.sets and not e.sets[0].faults for _, e in hazards)
    knows_singles = not is_masked and all(found.covers(1) for _, found in hazards)
    knows_all = not is_masked and all(found.is_complete for _, found in hazards)
    for fault in system.faults:
        own = [
            (claim, index[fault.name])
            for (claim, _), index in zip(hazards, with_fault, strict=True)
            if index[fault.name]
        ]
        alone = [claim for claim, sets in own if len(sets[0]) == 1]
        pairs = [
            (claim, [e for each in sets if len(each) == 2 for e in each if e != fault.name]) for claim, sets in own
        ]
        kind = Kind.LATENT if own and knows_singles else Kind.NO_EFFECT if knows_all else Kind.NOT_KNOWN
        more = [(claim, len(sets[0])) for claim, sets in own if len(sets[0]) > 2]
        yield FailureMode(fault, Kind.SINGLE_POINT if alone else kind, alone, [each for each in pairs if each[1]], more)


def probability_text(probability: float | None) -> str:
    return "" if probability is None else f"{probability:.3g}" if probability in (0, 1) else f"{probability:.2e}"


def lacking_figures(system: SystemResult, found: CutSets) -> str | None:
    """Why a hazard has no probability."""
    named = {name for each in found.sets for name in each.faults}
    lacking = [each for each in system.faults if each.name in named and each.probability is None]
    if found.probability is not None or not named:
        return None
    if bare := [each.name for each in lacking if each.rate is None]:
        return f"{bare[0]}{f' and {len(bare) - 1} more have' if bare[1:] else ' has'} no p= or rate="
    return "a rate needs --mission-time" if lacking else "its cut sets are too tangled to add up"


def chance_text(system: SystemResult, found: CutSets) -> str | None:
    if found.probability is None:
        return (why := lacking_figures(system, found)) and f"no probability, as {why}"
    within = f" in {system.mission_hours:g} h" if system.mission_hours is not None else ""
    return f"probability {'at least ' * (not found.is_complete)}{probability_text(found.probability)}{within}"
