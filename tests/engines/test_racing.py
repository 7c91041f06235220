"""`auto` lets the engines take turns where the BDDs grow."""

from statecert import load_text

PRODUCT = """state def Breaker {
    in volts : Integer { assert constraint { volts >= 0 and volts <= 60000 } }
    in amps : Integer { assert constraint { amps >= 0 and amps <= 50000 } }
    attribute power : Integer := 0;
    entry; then Idle; state Idle; state Running; state Tripped;
    transition first Idle accept Start then Running;
    transition first Running accept Sample do assign power := volts * amps then Running;
    transition first Running if power > 1000000 then Tripped;
    transition first Tripped accept Reset do assign power := 0 then Idle;
    //@fsm:ltl G (Idle -> power == 0)
    //@fsm:ltl G !Tripped
}"""


def outcomes(system):
    return [(each.verdict.value, each.engine) for each in system.properties]


def test_the_solver_overtakes_on_a_wide_product(monkeypatch):
    monkeypatch.setattr("statecert.engines.entrants._SOLVER_TURNS", [(200_000, 1_500_000, 60.0)])
    # With this much time, waiting for the BDDs to give up would outlast any test run.
    (system,) = load_text(PRODUCT).verify(timeout=100_000, explain=False).systems
    assert outcomes(system) == [("proved", "induction"), ("violated", "bmc")]
    assert system.checks_decided


def test_the_bdds_go_on_when_the_solver_has_had_its_turns(monkeypatch):
    monkeypatch.setattr("statecert.engines.entrants._SOLVER_TURNS", [(0, -1, 1.0)] * 2)
    small = PRODUCT.replace("60000", "6").replace("50000", "5").replace("1000000", "25")
    (system,) = load_text(small).verify(explain=False).systems
    assert outcomes(system) == [("proved", "bdd"), ("violated", "bdd")]
    assert system.reachable_states
