"""Inputs that are assigned, parameters, values that are not chosen yet, and systems with no machine."""

import io
from dataclasses import replace

import pytest

from statecert.export.formats import SYSTEM_FORMATS
from statecert.model.build import all_of, le
from statecert.model.expr import INT, const, var
from statecert.model.system import Role
from support.building import built, with_attribute
from support.charts import findings, machine, verdicts
from support.running import imported


def within(name, low, high, sort=INT):
    return (all_of((le(const(low), var(name, sort)), le(var(name, sort), const(high)))),)


CLEARED = machine(
    """attribute level : Integer := 0; attribute start_ : Integer := 0; attribute copy : Integer := 0;
    state R1 { entry assign start_ := level; then A; state A; accept Go do assign level := 50 then A; }
    state R2 { entry; then B; state B; accept Go do assign copy := level then B; }""",
    "ltl G start_ == 2",
    "ltl G level <= 3",
    "ltl level == 2",
    "ltl G copy != 50",
    "ltl G (copy <= 3 || copy == 50)",
    parallel=True,
)
AS_INPUT = with_attribute("level", role=Role.INPUT, initial=const(2), ranges=within("M.level", 0, 3))


@pytest.mark.parametrize("engine", ["bdd", "induction"])
def test_an_assigned_input_keeps_its_value_to_the_end_of_the_step(engine):
    results = built(CLEARED, AS_INPUT).verify(engine=engine)
    assert verdicts(results) == ["proved", "proved", "violated", "violated", "proved"]
    assert findings(results) == {"W_REGION_RACE"}
    assert results.systems[0].ranges == {"M.start_": (2, 2), "M.copy": (0, 50)}
    assert results.properties[3].trace.start.inputs == {"level": "2"}


def test_generated_code_forgets_what_was_assigned_to_an_input(monkeypatch):
    model, log = built(CLEARED, AS_INPUT, lambda system: replace(system, properties=())), io.StringIO()
    system = imported(model.export("python"), monkeypatch).System(log=log)
    system.send_Go()
    assert (system.variables.start_, system.variables.copy) == (2, 50)
    assert "50" not in str(
        [line.partition('"fired"')[0].partition('"inputs"')[2] for line in log.getvalue().split("\n")]
    )
    assert model.monitor(log.getvalue().splitlines()).outcome == "conforms"


def counter(*claims):
    body = """attribute n : Integer := 0; in attribute limit : Integer;
        entry; then A; state A; accept Go if n < 100 do assign n := n + 1 then A;
        transition first A accept Stay then A;"""
    return machine(body, *claims)


def test_a_parameter_keeps_its_value_and_is_called_so():
    text = counter("ltl G (limit == 3 -> X limit == 3)", "ltl G n <= limit")
    model = built(text, with_attribute("limit", role=Role.VARIABLE, ranges=within("M.limit", 3, 5)))
    results = model.verify()
    assert verdicts(results) == ["proved", "violated"]
    assert results.properties[1].trace.parameters == {"limit": "3"}
    assert "parameter: Integer" in model.report(results)
    assert "constant attribute limit" in model.export("sysml2")


@pytest.mark.parametrize(
    ("claim", "high", "verdict", "words"),
    [
        ("ltl G n <= limit + 100", 500, "proved", None),
        (
            "ltl G n <= limit",
            500,
            "unknown",
            "fails for some values of limit, which the model has not chosen yet, and holds",
        ),
        ("ltl G n <= limit", 99, "violated", "whatever is chosen for limit"),
        ("ltl G n != limit", 20, "violated", "whatever is chosen for limit"),
        ("ltl G (limit > 3 -> X limit > 3)", 500, "proved", None),
        ("ltl G (limit >= 0 && F n > 0)", 500, "violated", "whatever is chosen for limit"),
        ("ltl G limit * limit != 49", 500, "unknown", "and holds for limit = "),
        ("ctl EF n == limit", 500, "unknown", "and holds for limit = "),
        ("ctl EF n == limit", 100, "proved", None),
    ],
)
def test_a_value_that_is_not_chosen_yet(claim, high, verdict, words):
    results = built(
        counter(claim), with_attribute("limit", is_unchosen=True, ranges=within("M.limit", 0, high))
    ).verify()
    (found,) = results.properties
    assert (found.verdict, findings(results)) == (verdict, set())
    assert words is None or words in (found.reason or " ".join(found.notes))


def test_the_solver_finds_a_value_that_no_constant_suggests():
    text = counter("ltl G limit * 7 == 91 + 0 * n")
    (found,) = built(text, with_attribute("limit", is_unchosen=True)).verify().properties
    assert (found.verdict, found.reason.endswith("and holds for limit = 13")) == ("unknown", True)


def without_machines(system):
    return replace(system, machines=(), events=(), links=())


STATIC = counter("ltl G n <= 100", "ltl G n > 0", "ltl G limit > 0")


def test_a_system_with_no_machine_is_verified():
    model = built(STATIC.replace("n : Integer := 0", "n : Integer := 70"), without_machines)
    results = model.verify(mutate=True, alternatives=True, certificates=True)
    assert (verdicts(results), findings(results)) == (["proved", "proved", "violated"], set())
    assert (results.systems[0].reachable_states, results.systems[0].ranges) == (1, {"M.n": (70, 70)})
    assert "It has 0 machines" in model.report(results)
    assert model.monitor([{"inputs": {"limit": 0}}]).outcome == "violated"


@pytest.mark.parametrize("format", SYSTEM_FORMATS)
def test_a_system_with_no_machine_is_exported(format):
    assert "M" in built(STATIC, without_machines).export(format)
