"""Machines that are not finished: no initial state, and transitions with nothing on them."""

import statecert

BARE = "entry; then A; state A { entry; then A1; state A1; } state B; first A then B; first B then A;"
LOOP = "entry; then A; state A; state B; state C; first A then B; first B then A; transition first A accept Go then C;"


def verified(body, **options):
    return statecert.load_text(f"state def M {{\n{body}\n}}", **options).verify()


def helps(results):
    return {each.code.name: each.help for each in results.diagnostics}


def test_a_counterexample_that_starts_in_a_guess_says_so():
    body = (
        "//@fsm:ltl !B W A\nstate A; state B; transition first A accept Go then B; transition first B accept Go then A;"
    )
    (found,) = verified(body).properties
    assert found.verdict == "violated"
    assert "This run starts M in B, which is a guess. Mark the initial state, or name it with --initial." in found.notes
    named = verified(body, initial=["A"])
    assert ([each.verdict for each in named.properties], helps(named)) == (["proved"], {})


def test_a_sketch_needs_no_completion_and_has_no_livelock():
    results = verified(f"//@fsm:ltl G F B\n//@fsm:ltl G (A -> X B)\n{BARE}")
    assert ([each.verdict for each in results.properties], helps(results)) == (["proved", "violated"], {})
    assert "as it is a sketch" in results.systems[0].premises[0]


def test_an_assignment_makes_it_no_sketch():
    results = verified(f"attribute n := 0; state C {{ entry assign n := 1; }}\n//@fsm:ctl EF B\n{BARE}")
    assert [each.verdict for each in results.properties] == ["violated"]


def test_the_directive_is_suggested_and_mends_what_it_is_suggested_for():
    found = helps(verified(LOOP))
    assert "//@fsm:unscheduled" in found["E_LIVELOCK"]
    assert "//@fsm:unscheduled" in found["W_DEAD_TRANSITION"]
    assert set(helps(verified(f"//@fsm:unscheduled\n{LOOP}"))) == {"W_SINK_STATE"}
