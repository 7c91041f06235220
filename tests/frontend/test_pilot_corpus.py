"""On the OMG's own example models, names resolve and features redefine as they do in the pilot."""

import os
from collections import Counter
from pathlib import Path

import pytest

from support.pilot import ask, by_folder, read
from support.resolution import NOT_FOUND, OTHER, Comparison

CORPUS = Path(os.environ.get("SYSML_CORPUS") or Path(__file__).resolve().parents[3] / "shared" / "corpus" / "omg")

# What is known to differ, by file. None of it gives a name the value of another feature.
UNFOUND = {
    "AssignmentTest": 1,  # a member of a result, of a new object or of a cast
    "CalculationTest": 2,
    "FeaturePathTest": 3,
    "VehicleGeometryAndCoordinateFrames": 3,
    "JohnIndividualExample": 2,  # a feature that subsets itself
    "PartTest": 1,
    "ProductSelection_UnownedEnds": 1,  # `crosses` and `expose` are inert
    "ViewTest": 2,
    "ServerSequenceOutsideRealization-2": 1,  # the library's `sentMessage`, of an effect
    "ServerSequenceRealization-2": 1,
}
OTHER_NAMES = {
    "AHFNorwayTopics": 1,  # in `new E(x)` the pilot takes x for the field of E, and not for the x around it
    "ServerSequenceOutsideRealization-2": 3,  # the library's `accepter` and `effect` stand for those of a transition
    "ServerSequenceRealization-2": 6,
    "ServerSequenceOutsideRealization-3": 7,  # a definition's ends stand for the unnamed ends of its usage; `new E(x)`
    "ServerSequenceRealization-3": 7,
}
OTHER_REDEFINITIONS = {
    "SysML v2 Spec Annex A SimpleVehicleModel": 6,  # the ends of a connection with no body are no declarations here
    "7a1-Variant Configuration - General Concept-a": 2,  # a member also redefines that of the variant that is picked
}


def _by_file(spans):
    return Counter(Path(each.source.name).stem for each in spans)


def test_the_corpus_reads_as_in_the_pilot():
    if not CORPUS.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"the OMG's models are not in {CORPUS}; set SYSML_CORPUS"
        )
    groups, found = by_folder(map(read, CORPUS.rglob("*.sysml"))), Comparison()
    for group, answers in zip(groups, ask(groups, resolve=True), strict=True):
        found.add(group, answers)
    print(f"{found.files} files")
    for subject, outcomes in {"names": found.names, "usages": found.features}.items():
        print(subject, {outcome: len(places) for outcome, places in outcomes.items()})

    assert _by_file(found.names[NOT_FOUND]) - Counter(UNFOUND) == Counter()
    assert _by_file(found.names[OTHER]) - Counter(OTHER_NAMES) == Counter()
    assert _by_file(found.features[OTHER]) - Counter(OTHER_REDEFINITIONS) == Counter()
    assert len(found.names["the same"]) >= 9_431
    assert len(found.features["the same"]) >= 1_003
