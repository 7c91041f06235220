"""Steps of an action that go in any order."""

import json

import pytest

import statecert
from support.building import built, unordered_effect
from support.charts import findings, machine, verdicts

LOGGER = machine(
    """attribute level : Integer := 0; attribute logged : Integer := 9;
    entry; then Idle; state Idle; state Done;
    transition go first Idle accept Go do action { assign level := 5; then assign logged := level; } then Done;
    transition first Done accept Go then Done;""",
    "ltl G (Done -> logged == 5)",
    "ltl G (Done -> logged == 5 || logged == 0)",
)


@pytest.mark.parametrize("engine", ["bdd", "induction"])
def test_each_order_is_explored(engine):
    results = built(LOGGER, unordered_effect("go")).verify(engine=engine)
    assert verdicts(results) == ["violated", "proved"]
    assert findings(results) == set()
    assert results.properties[0].trace.steps[0].changes["logged"] == ("9", "0")
    assert results.systems[0].reachable_states == 3
    assert results.systems[0].ranges["M.logged"] == (0, 9)


@pytest.mark.parametrize("format", ["sysml2", "mermaid", "plantuml"])
def test_the_notations_carry_the_orders_as_a_choice(format):
    text = built(LOGGER, unordered_effect("go")).export(format)
    results = statecert.load_text(text, name={"sysml2": "m.sysml", "mermaid": "m.mmd"}.get(format, "m.puml")).verify()
    assert verdicts(results) == ["violated", "proved"]
    assert results.systems[0].reachable_states == 3


def test_the_json_export_lists_the_orders():
    exported = json.loads(built(LOGGER, unordered_effect("go")).export("json"))
    (effect,) = next(each["effect"] for each in exported["machines"][0]["transitions"] if each["name"] == "go")
    assert [order[0]["target"] for order in effect["orders"]] == ["M.level", "M.logged"]


@pytest.mark.parametrize("format", ["python", "dot", "svg"])
def test_code_and_pictures_take_the_order_of_the_text(format):
    assert built(LOGGER, unordered_effect("go")).export(format) == built(LOGGER).export(format)
