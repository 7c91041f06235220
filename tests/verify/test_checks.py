import pytest

from support.charts import finding, findings, machine, verified


def test_a_dead_guard_comes_with_the_range_that_kills_it():
    body = """attribute charge : Integer := 10; entry; then On; state On; state Burst;
        transition use1 first On accept Use if charge > 0 do assign charge := charge - 1 then On;
        transition overfull first On accept Check if charge > 12 then Burst;
        transition fill first On accept Fill do assign charge := 10 then On;"""
    results = verified(machine(body))
    diagnostic = finding(results, "W_EFSM_UNSATISFIABLE_GUARD").diagnostic
    assert diagnostic.message == "Unsatisfiable guard [charge > 12] on transition overfull."
    assert diagnostic.notes == ("charge is within [0, 10] in On",)
    (system,) = results.systems
    assert (system.unreachable_states, system.dead_transitions) == (("M.Burst",), ("M.overfull",))
    assert system.ranges == {"M.charge": (0, 10)}


def test_a_guard_that_only_exact_data_kills():
    body = """attribute n : Integer := 0; entry; then A; state A;
        transition up first A accept Up if n < 6 do assign n := n + 2 then A;
        transition odd first A accept Check if n == 3 then A;
        transition down first A accept Down do assign n := 0 then A;"""
    assert verified(machine(body)).systems[0].dead_transitions == ("M.odd",)


def test_only_the_cause_is_named_and_the_lists_are_complete():
    body = """entry; then A; state A; accept Go then A;
        state Island { entry; then Inner; state Inner; transition stay first Inner accept Go then Inner; }"""
    results = verified(machine(body))
    assert [each.message for each in results.diagnostics] == ["State Island is unreachable."]
    assert results.systems[0].unreachable_states == ("M.Island", "M.Island.Inner")
    assert results.systems[0].dead_transitions == ("M.Island.stay",)


def test_priority_kills_a_transition_and_a_tie_is_nondeterminism():
    body = """entry; then A; state A; state B; accept Back then A;
        transition wins first A accept Go {} then B; transition loses first A accept Go then A;"""
    assert findings(verified(machine(body.format("priority = 1")))) == {"W_DEAD_TRANSITION"}
    tie = finding(verified(machine(body.format(""))), "W_NONDETERMINISM")
    assert "wins" in tie.diagnostic.message and "loses" in tie.diagnostic.message


def test_a_sink_unless_it_is_final():
    body = "entry; then A; state A; accept Go then End;\n{}\nstate End;"
    assert len(finding(verified(machine(body.format(""))), "W_SINK_STATE").trace.steps) == 1
    assert findings(verified(machine(body.format("//@fsm:final")))) == set()


def test_a_deadlock_in_the_data():
    body = """attribute left : Integer := 2; entry; then A; state A;
        accept Go if left > 0 do assign left := left - 1 then A;"""
    results = verified(machine(body))
    assert len(finding(results, "E_DEADLOCK").trace.steps) == 2
    assert results.exit_code == 1


def test_an_input_that_can_still_open_a_guard_is_no_deadlock():
    body = "in ready : Boolean; entry; then A; state A; accept Go if ready then A;"
    assert findings(verified(machine(body))) == set()


def test_a_livelock_needs_the_inputs_to_stay_the_same():
    body = "in x : Integer; entry; then A; state A; if x > 0 then B; state B; if x < {} then A;"
    assert findings(verified(machine(body.format(1)))) == set()
    trace = finding(verified(machine(body.format(2))), "E_LIVELOCK").trace
    assert [step.inputs for step in trace.steps[trace.loop_start :]] == [{"x": "1"}] * 2


def test_a_livelock_beyond_every_guessed_bound():
    body = """attribute x : Integer := 0; attribute y : Integer := 31; entry; then Idle; state Idle; state A; state B;
        transition first Idle accept Add do assign x := x + 63 then Idle;
        transition first Idle accept Go do assign y := 30 then A; transition first A accept Go then Idle;
        transition first A if x > 20 * y then B; transition first B if x > 20 * y then A;"""
    assert "E_LIVELOCK" in findings(verified(machine(body)))


def test_one_machine_stuck_while_another_goes_on():
    text = """item def Go; item def Tick; part p {{ attribute gate : Boolean := false;
        state waiter {{ entry; then A; state A; accept Go then B; state B; accept Go if gate then A; }}
        state runner {{ entry; then C; state C; accept Tick do assign gate := {} then C; }} }}"""
    assert "waiter" in finding(verified(text.format("false")), "W_STUCK_MACHINE").diagnostic.message
    assert findings(verified(text.format("true"))) == set()


def test_a_server_that_waits_after_its_client_has_finished_is_fine():
    text = """item def Ask; item def Reply; part p {
        part client { state c { entry send new Ask() to server; then W; state W; accept Reply then done; } }
        part server { state s { entry; then Idle; state Idle;
            accept Ask do send new Reply() to client then Idle; } } }"""
    assert findings(verified(text)) == set()


def test_a_race_between_regions():
    body = """attribute n : Integer := 0;
        state R1 { entry; then A; state A; accept Go do assign n := 1 then A; }
        state R2 { entry; then B; state B; accept Go do assign n := 2 then B; }"""
    assert "writes n" in finding(verified(machine(body, parallel=True)), "W_REGION_RACE").diagnostic.message


def test_a_spent_timer():
    body = "in ok : Boolean; entry; then A; state A; accept after 1 [s] if ok then A; accept Kick then A;"
    assert "spent" in finding(verified(machine(body)), "W_TIMER_SPENT").trace.steps[-1].outcome


def test_a_loop_beyond_its_limit_is_said():
    body = """attribute n : Integer := 0; entry; then A; state A;
        accept Go do action { while n < 1000 { assign n := n + 1; } } then A; accept Stay then A;"""
    results = verified(machine(body, "ltl G n == 0"))
    assert "W_LOOP_LIMIT" in findings(results)
    assert (results.properties[0].verdict, results.exit_code) == ("unknown", 3)


@pytest.mark.parametrize(
    "second",
    [
        "entry; then B; state B; accept Go if n == 1 then B; accept Stay then B;",
        "entry assign n := 2; then B; state B;",
    ],
)
def test_a_false_guard_and_an_entry_action_can_race(second):
    body = f"""attribute n : Integer := 0;
        state R1 {{ entry assign n := 0; then A; state A; accept Go do assign n := 1 then A; }}
        state R2 {{ {second} }}"""
    assert "W_REGION_RACE" in findings(verified(machine(body, parallel=True)))


def test_a_finished_machine_does_not_excuse_one_that_is_stuck():
    text = """item def Go; part p { attribute gate : Boolean = false;
        state over { entry; then A; state A; then done; }
        state waiter { entry; then B; state B; accept Go if gate then B; }
        state runner { entry; then C; state C; accept Go then C; } }"""
    assert "waiter" in finding(verified(text), "W_STUCK_MACHINE").diagnostic.message


def test_an_unsatisfiable_guard_on_a_queued_payload():
    text = """item def Go; item def Set { attribute v : Integer; } part p { state m { entry; then A; state A;
        accept Go do send new Set(3) to self then A; accept s : Set if s.v > 100 then A; } }"""
    assert "W_EFSM_UNSATISFIABLE_GUARD" in findings(verified(text))


def test_the_solver_finds_a_server_that_waits_while_its_client_goes_on():
    text = """part sys {
        attribute a : Integer := 0; attribute b : Integer := 0;
        part server { exhibit state s { entry; then Idle; state Idle; accept Go if a < b then Idle; } }
        part client { exhibit state c { entry; then A; state A;
            accept Tick do action { assign a := a + 2; then assign b := b + 1; } then A; } }
    }"""
    assert findings(verified(text)) == {"W_EFSM_UNSATISFIABLE_GUARD", "W_STUCK_MACHINE"}
