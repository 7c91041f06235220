"""Findings about a definition with several instances."""

from dataclasses import replace

import pytest

from support.building import built
from support.charts import finding, verified

CHANNEL = """package P {{
    attribute def Go; attribute def TakeOver;
    part def Channel {{
        attribute isPrimary : Boolean;
        exhibit state m {{
            entry; then Init;
            state Init; state Active; state Standby;
            transition first Init accept Go if isPrimary then Active;
            transition first Init accept Go if not isPrimary then Standby;
            //@fsm:req R1: It takes over
            transition takeOver first Standby accept TakeOver then Active;
            //@fsm:req R1
            //@fsm:ltl G !(Init && Active)
        }}
    }}
    {}
    part a : Channel {{ :>> isPrimary = true; }}
    part b : Channel {{ :>> isPrimary = {}; }}
    {}
}}"""
together = pytest.mark.parametrize("is_one_system", [True, False])


def channels(other, is_one_system):
    return CHANNEL.format("part sys {" * is_one_system, other, "}" * is_one_system)


def messages(results, *codes):
    return [each.message for each in results.diagnostics if each.code.name in codes]


@together
def test_what_one_instance_reaches_is_not_dead(is_one_system):
    results = verified(channels("false", is_one_system))
    assert messages(results, "W_UNREACHABLE_STATE", "W_DEAD_TRANSITION", "W_EFSM_UNSATISFIABLE_GUARD") == []
    assert results.requirements[0].status == "passed"
    assert [each.rpartition("a.m.")[2] for each in results.systems[0].unreachable_states] == ["Standby"]


@together
def test_what_is_dead_in_all_is_said_once(is_one_system):
    results = verified(channels("true", is_one_system))
    assert messages(results, "W_UNREACHABLE_STATE") == ["State Standby is unreachable (in a.m and b.m)."]
    assert results.requirements[0].status == "inconclusive"
    assert sum(len(each.unreachable_states) for each in results.systems) == 2


@together
def test_other_findings_are_said_once_too(is_one_system):
    assert messages(verified(channels("true", is_one_system)), "W_SINK_STATE") == [
        "The machine can stop for good in Active, which has no way out (in a.m and b.m)."
    ]


def test_a_waiver_for_one_system_still_fits(tmp_path):
    (tmp_path / "w.toml").write_text('[[waiver]]\nfinding = "W0201"\nsystem = "b"\nreason = "Spare."', encoding="utf-8")
    (waiver,) = verified(channels("true", False)).with_waivers(tmp_path / "w.toml").waivers
    assert waiver.effect == "applied"


def test_an_event_that_nothing_brings_is_named_as_the_cause():
    def closed(system):
        (machine,) = system.machines
        return replace(system, machines=(replace(machine, external=()),))

    results = built("state def M { entry; then A; state A; accept Close then B; state B; }", closed).verify()
    dead = finding(results, "W_DEAD_TRANSITION").diagnostic
    assert dead.notes == ("Close is not external, and nothing sends it to M",)
    assert dead.help.endswith("//@fsm:external Close")
