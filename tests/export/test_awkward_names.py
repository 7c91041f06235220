"""Names that a diagram's notation would take for its own words."""

import re

import pytest

import statecert
from support.charts import machine, verdicts


def ring(*names, event="Go"):
    states = "".join(f"state {each}; " for each in names)
    steps = "".join(
        f"transition first {a} accept {event} then {b}; " for a, b in zip(names, (*names[1:], names[0]), strict=True)
    )
    return machine(f"entry; then {names[0]}; {states}{steps}", f"ctl AG EF {names[-1]}", f"ltl G {names[0]}")


@pytest.mark.parametrize("notation", ["mermaid", "plantuml"])
def test_names_that_no_ending_can_free(notation):
    text = ring("Idle", "After_2nd_Stage", "StateDiagramEditor", "'when 3'", "Every", "'Every '", "'Every  '")
    results = statecert.load_text(statecert.load_text(text).export(notation), name="drawn").verify()
    assert (sorted(verdicts(results)), results.systems[0].reachable_states) == (["proved", "violated"], 7)


def test_mermaid_finds_no_direction_where_none_is_meant():
    drawn = statecert.load_text(ring("WindDirection", "BTPairing", "'Direction LR'", event="ChangeDirection")).export(
        "mermaid"
    )
    assert not re.search(r"(?i)direction\s+(TB|BT|RL|LR)", re.sub(r"(?m)^\s*%%[^\n]+\n", "", drawn))
    assert statecert.load_text(drawn, name="drawn").verify().systems[0].reachable_states == 3
