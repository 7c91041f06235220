"""Cut sets against one search of the reference for each set of faults, and faults in every engine."""

from collections import Counter

import pytest

from differential.comparison import compare
from differential.random_faults import by_enumeration, differences, random_faults, with_faults
from statecert.verify.options import VerifyOptions

SEEDS = (5, 6, 19)  # of small systems that have every mode between them


@pytest.mark.parametrize("seed", SEEDS)
def test_cut_sets_agree_with_enumeration(seed):
    text, faults = random_faults(seed)
    expected, tally = by_enumeration(text, faults), Counter()
    for claim, difference in differences(text, faults, expected, VerifyOptions("bdd", explains=False)):
        assert difference is None
        tally[claim.cut_sets.is_complete] += any(each.faults for each in claim.cut_sets.sets)
    assert tally[True]
    assert compare(with_faults(text, faults.values(), most=1), ["bdd"]).disagreements == []
