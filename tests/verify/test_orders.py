"""Regions and machines in any order."""

import json
from dataclasses import replace

import pytest

import statecert
from statecert.lower.commands import lower
from statecert.model.conflicts import MOST_RIVALS
from statecert.model.statements import Havoc
from support.building import built
from support.charts import finding, findings, machine, verdicts, verified
from support.running import command, system_of


def regions(actions, *directives, guard="true", data=""):
    lines = (
        f"""state R{n} {{ entry; then A{n}; state A{n}; state B{n};
        transition t{n} first A{n} accept Go if {guard.format(n=n)} do action {{ {each} }} then B{n};
        transition first B{n} accept Stay then B{n}; }}"""
        for n, each in enumerate(actions, 1)
    )
    return machine(f"attribute x : Integer := 0; {data}\n" + "\n".join(lines), *directives, parallel=True)


def digits(count):
    return [f"assign x := x * 10 + {n};" for n in range(1, count + 1)]


def parts(count, body, *directives):
    members = "\n".join(f"part p{n} {{ exhibit state m {{ {body.format(n=n)} }} }}" for n in range(1, count + 1))
    comments = "".join(f"//@fsm:{each}\n" for each in directives)
    return f"part def S {{ attribute x : Integer := 0;\n{comments}{members} }}"


def final_values(model, values):
    """Those of them that `x` can have, by verifying."""
    results = model(*(f"ltl G x != {each}" for each in values)).verify(explain=False)
    assert "W_INTERNAL" not in findings(results)
    low, high = next(iter(results.systems[0].ranges.values()))
    found = [each for each, verdict in zip(values, verdicts(results), strict=True) if verdict == "violated"]
    assert all((low is None or low <= each) and (high is None or each <= high) for each in found)
    return found


ORDERS = [123, 132, 213, 231, 312, 321]
STARTING = "entry assign x := x * 10 + {n}; then A; state A;"
MEETING = "entry; then A; state A; accept Go do assign x := x * 10 + {n} then B; state B;"
SIDES = "".join(f"state R{n} {{{{ {{0}} assign x := x * 10 + {n}; }}}} " for n in (1, 2, 3))
CROSSING = "attribute x : Integer := 0; entry; then P; state P parallel {{ {} }} accept Go then Q; state Q;"
PLACES = {
    "firing": (lambda *more: regions(digits(3), *more), 123),
    "entering": (lambda *more: machine(CROSSING.format(SIDES.format("entry")), *more), 123),
    "exiting": (lambda *more: machine(CROSSING.format(SIDES.format("exit")), *more), 321),
    "starting": (lambda *more: parts(3, STARTING, *more), 123),
    "meeting": (lambda *more: parts(3, MEETING, "sync Go", *more), 123),
}


@pytest.mark.parametrize("place", PLACES)
def test_each_order_is_explored_unless_that_of_the_text_is_assumed(place):
    text, written = PLACES[place]
    values = [*ORDERS, 12, 112]
    assert final_values(lambda *more: built(text(*more)), values) == ORDERS
    assert final_values(lambda *more: built(text(*more), ordered=True), values) == [written]


@pytest.mark.parametrize("place", ["starting", "meeting"])
def test_other_machines_go_anywhere_among_those_whose_order_is_assumed(place):
    def first_before_third(system):
        return replace(system, start_order=((system.machines[0].path, system.machines[2].path),))

    assert final_values(lambda *more: built(PLACES[place][0](*more), first_before_third), ORDERS) == [123, 132, 213]


def test_the_last_output_of_a_do_action_wins_in_any_order():
    text = machine(
        "attribute x : Natural := 1; state R1 { do action a { out v = x; } } state R2 { do action b { out v = x; } }",
        "ltl G x != 1",
        "ltl G x != 2",
        parallel=True,
    )

    def with_bounds(system):
        for value, (_, state, _) in enumerate(system.outputs, 1):
            vars(state)["ongoing"] = (Havoc(state.span, state.ongoing[0].target, value, value),)
        return system

    results = built(text, with_bounds).verify()
    assert (verdicts(results), findings(results)) == (["violated", "violated"], set())
    assert verdicts(built(text, with_bounds, ordered=True).verify()) == ["proved", "violated"]


def test_sends_to_one_queue_arrive_in_any_order():
    text = """package P { item def M; item def N; part def S {
        //@fsm:ltl G !GotN
        //@fsm:ltl G !(GotM && GotN)
        part m { exhibit state s { entry send new M() to sink; then A; state A; } }
        part n { exhibit state s { entry send new N() to sink; then B; state B; } }
        part sink { exhibit state s { entry; then W; state W; state GotM; state GotN;
            transition first W accept M then GotM; transition first W accept N then GotN; } } } }"""
    results = verified(text)
    assert verdicts(results) == ["violated", "proved"]
    assert results.properties[0].trace.start.order == ("n starts before m",)
    assert verdicts(verified(text, ordered=True)) == ["proved", "proved"]


def test_a_step_that_only_another_order_drops_leaves_nothing_proved():
    results = verified(
        regions(["assign x := 1;", "assign y := 1 % x;"], "ltl G x < 2", data="attribute y : Integer := 0;")
    )
    assert verdicts(results) == ["unknown"]
    assert finding(results, "E_DIVISION_BY_ZERO").trace.steps[0].order == ("t2 fires before t1",)


@pytest.mark.parametrize(
    "action", ["assign x := x + {n};", "assign x := 7;", "assign b := b or x == {n};", "assign own{n} := x;"]
)
def test_what_commutes_is_not_permuted(action):
    data = "attribute b : Boolean := false; " + " ".join(f"attribute own{n} : Integer := 0;" for n in range(40))
    text = regions([action.format(n=n) for n in range(40)], data=data)
    free, ordered = (lower(system_of(built(text, ordered=each))) for each in (False, True))
    assert free.choices == ordered.choices == ()
    assert [each.updates.get(free.state[-1].term) for each in free.commands] == [
        each.updates.get(free.state[-1].term) for each in ordered.commands
    ]


def test_up_to_the_limit_every_order_is_explored():
    results = verified(regions([f"assign x := {n};" for n in range(1, MOST_RIVALS + 1)], "ltl G x != 1", "ltl G x < 9"))
    assert (verdicts(results), results.systems[0].reachable_states) == (["violated", "proved"], 1 + MOST_RIVALS)


def test_past_the_limit_only_what_a_run_shows_stands():
    last = MOST_RIVALS + 1
    claims = ("ltl G x != 1", "ltl G x < 9", f"ltl G x != {last}", "ctl EF x == 1", f"ctl EF x == {last}")
    model = statecert.load_text(regions([f"assign x := {n};" for n in range(1, last + 1)], *claims))
    results = model.verify()
    assert verdicts(results) == ["unknown", "unknown", "violated", "unknown", "unknown"]
    assert "W_ORDER_LIMIT" in findings(results)
    assert results.systems[0].reachable_states is None
    assert json.loads(results.to_json())["systems"][0]["checks_decided"] is False
    assert all(
        "More than 6 things conflict".lower() in model.export(each).lower() for each in ("smv", "promela", "tla")
    )


def test_the_limit_counts_only_those_that_fire_together():
    actions, data = [f"assign x := {n};" for n in range(1, 13)], "in attribute i : Integer;"
    results = verified(regions(actions, "ltl G x < 13", guard="(i == {n} or i == {n} + 1)", data=data))
    assert (verdicts(results), results.exit_code) == (["proved"], 0)


def test_a_counterexample_that_needs_another_order_says_so(tmp_path, capsys):
    (tmp_path / "m.sysml").write_text(regions(digits(2), "ltl G x != 21"), encoding="utf-8")
    words = ("-i", tmp_path / "m.sysml", "--verify", "--json", tmp_path / "r.json", "--report", tmp_path / "r.md")
    _, printed = command(capsys, *words)
    (found,) = json.loads((tmp_path / "r.json").read_text(encoding="utf-8"))["systems"][0]["properties"]
    assert found["trace"]["steps"][0]["order"] == ["t2 fires before t1"]
    for text in (printed, (tmp_path / "r.md").read_text(encoding="utf-8"), " ".join(found["notes"])):
        assert "This needs an order other than the text's, in step 1." in text
    assert "not in the order of the text: t2 fires before t1" in printed
    assert "t2 fires before t1" in (tmp_path / "r.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("claim", ["ltl G x != 21", "ctl AG x != 21", "ltl G (x == 21 -> F x == 0)"])
def test_a_longer_counterexample_in_the_order_of_the_text_is_preferred(claim):
    late = "state R3 { entry; then C; state C; accept Late if x == 12 do assign x := 21 then D; state D; }"
    (found,) = verified(regions(digits(2), claim, data=late)).properties
    assert [each.event for each in found.trace.steps[:2]] == ["Go", "Late"]
    assert not any(each.order for each in found.trace.steps)
    assert not any("order" in each for each in found.notes)


def test_the_assumed_order_is_listed_with_each_verdict():
    (found,) = verified(regions(digits(2), "ltl G x != 21"), ordered=True).properties
    assert any(each.startswith("the regions of M fire and enter in the order of the text") for each in found.assumes)
    (found,) = verified(parts(2, STARTING, "ltl G x != 21"), ordered=True).properties
    assert "p1 and p2 start in that order" in found.assumes


@pytest.mark.parametrize("format", ["sysml2", "mermaid", "plantuml"])
def test_the_notations_mark_an_assumed_order(format):
    for text in (regions(digits(2)), parts(2, STARTING)):
        assert built(text, ordered=True).export(format).count("@fsm:ordered") == 1
        assert "@fsm:ordered" not in built(text).export(format)
