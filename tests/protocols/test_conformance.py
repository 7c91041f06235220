"""Designs against protocols."""

import json

import pytest

from statecert.api import only_system
from statecert.requirements.fingerprints import fingerprints
from support.sessions import loaded, machine, mermaid, plantuml, results_of, system

PING = "loop;a->>b: A;b->>a: B;end"
ASKS, ANSWERS = "Idle Go / A>b -> Waiting, Waiting B -> Idle", "Ready A / B>a -> Ready"
P, V = "proved", "violated"


def judged(protocol, more="", definitions="", **parts):
    found = results_of(loaded(mmd=mermaid(protocol), sysml=system(more, definitions, **parts)))
    return found["PROTO-01"], found["PROTO-01.progress"]


def deferring(moves, state, event):
    return machine(moves, more=f'state {state} {{ @Deferred {{ events = "{event}"; }} }}')


CHOICE = "loop;a->>b: A;alt;b->>a: B;else;b->>a: C;end;end"
EITHER = "R A -> S, S Go / B>a -> R, S Stop / C>a -> R"
BOTH = "par;a->>b: A;and;a->>b: B;end"
LOG_IN = "a->>b: C;loop;a->>b: A;b->>a: B;end;a->>b: D;b->>c: D"
SERVES = {"b": "N C -> R, R A / B>a -> R, R D / D>c -> E", "c": "S D -> T"}
PINGS = {"a": ASKS, "b": ANSWERS}
RINGS = f"par;{PING};and;loop;a->>b: C;b->>a: D;end;end"
TWO_RINGS = "S Go / A>b C>b -> W, W B / A>b -> W, W D / C>b -> W"
BESIDE = f"par;{PING};and;c->>d: C;d->>c: D;end"
CASES = {
    "a branch beside a loop": (BESIDE, {**PINGS, "c": "S Go / C>d -> T, T D -> U", "d": "S C / D>c -> T"}, P, P),
    "a stuck branch beside a loop": (BESIDE, {**PINGS, "c": "S Go / C>d -> T", "d": "S C -> T"}, P, V),
    "two rings of the same parts": (RINGS, {"a": TWO_RINGS, "b": f"{ANSWERS}, Ready C / D>a -> Ready"}, P, P),
    "one of them stuck": (
        RINGS,
        {"a": "S Go / A>b C>b -> W, W B / A>b -> W", "b": f"{ANSWERS}, Ready C -> Ready"},
        P,
        V,
    ),
    "a ring that never rests": (PING, {"a": "S Go / A>b -> W, W B / A>b -> W", "b": ANSWERS}, P, P),
    "one round": (PING, {"a": "S Go / A>b -> W, W B -> E", "b": ANSWERS}, P, P),
    "no round": (PING, {"a": "S Go -> S, Never Go / A>b -> S", "b": ANSWERS}, P, V),
    "no answer in one case": (CHOICE, {"a": ASKS, "b": "R A -> S, S Go / B>a -> R, S Stop -> R"}, P, V),
    "hangs on an answer that it discards": (CHOICE, {"a": ASKS, "b": EITHER}, P, V),
    "ignores the last answer": ("a->>b: A;b->>a: B", {"a": "S Go / A>b -> T", "b": ANSWERS}, P, P),
    "the environment is no participant": (PING, {"a": ASKS, "b": "R A -> R"}, V, V),
    "an unlisted message": (PING, {"a": ASKS, "b": "R A / B>a C>a -> R"}, V, V),
    "a message for a bystander": (PING, {"a": ASKS, "b": "R A / C>c B>a -> S, S A / B>a -> S", "c": "S C -> S"}, P, P),
    "a wrong receiver": ("a->>b: A;b->>c: B", {"a": "S Go / A>c -> T", "b": "S Go -> S", "c": "S A -> T"}, V, V),
    "two sends in a step": ("a->>b: A;a->>b: B", {"a": "S Go / A>b B>b -> T", "b": "S A -> T, T B -> U"}, P, P),
    "the same, swapped": ("a->>b: A;a->>b: B", {"a": "S Go / B>b A>b -> T", "b": "S A -> T, T B -> U"}, V, V),
    "par, in either order": (
        BOTH,
        {"a": "S Go / B>b A>b -> T, S Stop / A>b B>b -> T", "b": "S A -> S, S B -> S"},
        P,
        P,
    ),
    "par, with a branch missing": (BOTH, {"a": "S Go / B>b -> T", "b": "S B -> S"}, P, V),
    "opt": ("opt;a->>b: A;end;a->>b: B", {"a": "S Go / B>b -> T, S Stop / A>b B>b -> T", "b": "S B -> T"}, P, P),
    "opt, twice": ("opt;a->>b: A;end;a->>b: B", {"a": "S Go / A>b A>b B>b -> T", "b": "S B -> T"}, V, V),
    "a loop that is never left": (LOG_IN, {"a": f"N Go / C>b -> Idle, {ASKS}, Never Go / D>b -> N", **SERVES}, P, P),
    "stuck after a round": (LOG_IN, {"a": "N Go / C>b A>b -> W, W B -> E, Never Go / D>b -> N", **SERVES}, P, V),
    "one round too many": (PING.replace("loop", "loop up to 2 times"), {"a": ASKS, "b": ANSWERS}, V, V),
    "an inner loop that is never left": (
        "loop;a->>b: C;loop;a->>b: A;b->>a: B;end;a->>b: D;end",
        {"a": f"N Go / C>b -> Idle, {ASKS}", "b": "N C -> R, R A / B>a -> R"},
        P,
        V,
    ),
    "takes what comes first": (
        "a->>c: A;b->>c: B",
        {"a": "S Go / A>c -> T", "b": "S Go / B>c -> T", "c": "S A -> T, T B -> U"},
        V,
        V,
    ),
    "defers what comes early": (
        "a->>c: A;b->>c: B",
        {"a": "S Go / A>c -> T", "b": "S Go / B>c -> T", "c": deferring("S A -> T, T B -> U", "S", "B")},
        P,
        P,
    ),
    "defers for ever": ("opt;a->>b: A;end", {"a": "S Go / A>b -> T", "b": deferring("S Go -> S", "S", "A")}, P, V),
    "one event from two senders": (
        "a->>c: A;c->>b: B;b->>c: A",
        {"a": "S Go / A>c -> T", "b": "S B / A>c -> T", "c": "S A / B>b -> T, T A -> U"},
        P,
        P,
    ),
    "two machines take one message": (
        "a->>b: A;b->>a: B",
        {"a": "S Go / A>b -> T, T B -> U", "b": machine("S A -> S", "log") + machine(ANSWERS)},
        P,
        P,
    ),
    "activities": (
        "a->>b: A;b->>a: B",
        {
            "a": "perform action ask { send new A() to b; then accept B; }",
            "b": "perform action answer { accept A; then send new B() to a; }",
        },
        P,
        P,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_verdicts(name):
    protocol, parts, *expected = CASES[name]
    assert [each.verdict for each in judged(protocol, **parts)] == expected


def test_the_first_wrong_message_is_marked_with_what_was_allowed():
    strays, _ = judged(CHOICE, a=ASKS, b="R A / D>a -> R")
    assert [(each.message, each.wrong) for each in strays.trace.messages] == [("A", None), ("D", "send")]
    allowed = "where the protocol lets it send B to a or send C to a"
    assert strays.trace.failure.text == f"b sends D to a in step 2, {allowed}"
    protocol, parts, *_ = CASES["takes what comes first"]
    assert judged(protocol, **parts)[0].trace.failure.text.startswith("c discards B from b in step 2")


def test_a_message_that_only_the_environment_sends_is_pointed_out():
    strays, _ = judged(PING, a=ASKS, b="R A -> R")
    assert strays.notes[-1] == "B is an external event here, and one from the environment is no message of b."


def test_a_stuck_run_goes_on_to_its_last_message():
    _, stuck = judged(PING, a="S Go / A>b -> T", b="R A -> R")
    assert [(each.message, each.taken) for each in stuck.trace.messages] == [("A", 2)]
    assert stuck.trace.failure.text.endswith("a is to take B from b; b is to send B to a")


def test_a_take_comes_before_the_sends_of_an_exit_action():
    b = machine("R A -> S", more="state R { exit send new B() to a; }")
    assert [each.verdict for each in judged("a->>b: A;b->>a: B", a="S Go / A>b -> T, T B -> U", b=b)] == [P, P]


def test_regions_send_in_either_order():
    regions = " ".join(
        machine(f"S Go / {send} -> T", name).removeprefix("exhibit ") for name, send in (("x", "A>b"), ("y", "B>c"))
    )
    parts = {"a": f"exhibit state m parallel {{ {regions} }}", "b": "S A -> T", "c": "S B -> T"}
    assert judged("a->>b: A;a->>c: B", **parts)[0].verdict == V
    assert judged("a->>b: A;a->>c: B", "\n//@fsm:ordered\n", **parts)[0].verdict == P
    assert judged("par;a->>b: A;and;a->>c: B;end", **parts)[0].verdict == P


def test_delays_ports_and_specializations():
    parts = {"a": "S Go / B>@p C>@q -> T", "b": "S A -> T, T C -> U"}
    parts = {name: "port p; port q; " + machine(each) for name, each in parts.items()}
    wires = "\n//@fsm:queue 2\n//@fsm:delay {}\nconnect a.p to b.p;\n//@fsm:delay 2 ms\nconnect a.q to b.q;"
    for delay, verdict in (("1 ms", P), ("1 ms .. 3 ms", V)):
        assert judged("a->>b: A;a->>b: C", wires.format(delay), "item def B :> A;", **parts)[0].verdict == verdict


def test_one_send_to_two_participants_is_in_either_order():
    parts = {"a": "S Go / A>@p -> T", "b": "S A -> T", "c": "S A -> T"}
    parts = {name: "port p; " + machine(each) for name, each in parts.items()}
    wires = "connect a.p to b.p; connect a.p to c.p;"
    assert [each.verdict for each in judged("a->>c: A;a->>b: A", wires, **parts)] == [P, P]


@pytest.mark.parametrize(
    ("fault", "verdicts", "words"),
    [
        ("on=A mode=lost", [P, V], "b has not taken A"),
        ("on=B mode=repeated", [V, V], "a discards B from b"),
        ("on=b mode=silent", [P, V], "b has not taken A"),
        ("on=A mode=late", [P, P], None),
    ],
)
def test_faults_on_messages(fault, verdicts, words):
    parts = {"a": "S Go / A>b -> T, T B -> U", "b": "R A / B>a -> S"}
    found = judged("a->>b: A;b->>a: B", f"\n//@fsm:queue 2\n//@fsm:fault Trouble {fault}\n", **parts)
    assert [each.verdict for each in found] == verdicts
    assert words is None or words in found[1].trace.failure.text


@pytest.mark.parametrize("kind", ["", "transient"])
def test_a_fault_is_no_way_to_the_end_and_shows_no_scenario(kind):
    more = f"\n//@fsm:fault Trouble on=b.ready mode=inverted {kind}\n"
    more += "occurrence asks { message of A from a to b; } occurrence answers { message of B from b to a; }"
    b = "attribute ready : Boolean = false; " + machine("R A -> S, S when ready / B>a -> T")
    found = results_of(loaded(mmd=mermaid("a->>b: A;b->>a: B"), sysml=system(more, a="S Go / A>b -> T, T B -> U", b=b)))
    assert [found[each].verdict for each in ("PROTO-01", "PROTO-01.progress", "asks", "answers")] == [P, V, P, V]


def test_the_design_is_the_same_with_and_without():
    stated = "\n//@fsm:ltl G (Go && Idle -> X A)\n//@fsm:ltl G (A -> X X Waiting)\n//@fsm:ctl AG EF Idle\n"
    lifelines = "occurrence talk { ref part :>> a; ref part :>> b; message of A from a to b; }"

    def facts(**files):
        found = json.loads(loaded(**files).verify().to_json())
        own = [(e["verdict"], e["trace"]) for e in found["systems"][0].pop("properties") if "TL-" in e["id"]]
        return own, found["systems"], found["diagnostics"]

    plain = facts(sysml=system(stated, a=ASKS, b=ANSWERS))
    assert plain == facts(sysml=system(stated + lifelines, a=ASKS, b=ANSWERS), puml=plantuml(PING))


@pytest.mark.parametrize("engine", ["bdd", "explicit"])
def test_each_engine(engine):
    talk = "occurrence talk { message of A from a to b; then message of C from b to a; }"
    model = loaded(mmd=mermaid(PING), sysml=system(talk, a=ASKS + ", Waiting C -> Idle", b=EITHER))
    found = results_of(model, engine=engine)
    assert (found["PROTO-01"].verdict, found["talk"].verdict) == (V, P)


def errors_of(model):
    return [(each.code.name, each.message) for each in model.diagnostics if each.code.is_input_error]


@pytest.mark.parametrize(
    ("protocol", "message"),
    [
        ("a->>bb: A", "unknown participant 'bb': sys has no such part"),
        ("participant z;a->>b: A", "unknown participant 'z': sys has no such part"),
        ("a->>b: Order", "unknown message 'Order': sys has no such event"),
        ("participant x as a;a->>x: A", "the participants 'x' and 'a' are both sys.a"),
    ],
)
def test_a_protocol_that_does_not_fit_is_an_error_and_the_rest_is_verified(protocol, message):
    model = loaded(mmd=mermaid(protocol), sysml=system("\n//@fsm:ctl AG EF Idle\n", a=ASKS, b=ANSWERS))
    results = model.verify()
    assert ([text for _, text in errors_of(model)], results.exit_code) == ([message], 2)
    assert [each.id for each in results.properties if each.verdict == P] == ["CTL-01"]


def test_a_participant_with_no_behaviour_and_a_model_with_no_machine():
    assert judged(PING, a=ASKS, b="")[0].reason == "its participant b has no behaviour"
    assert errors_of(loaded(mmd=mermaid(PING), sysml=system(a="", b="")))[0][0] == "E_NO_MACHINE"


def test_each_use_of_a_definition_and_each_variant():
    pair = f"part def Pair {{ part a {{ {machine(ASKS)} }} part b {{ {machine(ANSWERS)} }} }}"
    rude = f"part :>> b {{ {machine('S Stop / C>a -> T', 'other')} }}"
    assert [each.verdict for each in judged(PING, "part one : Pair; part two : Pair;", pair)] == [P, P]
    strays, _ = judged(PING, f"part one : Pair; part two : Pair {{ {rude} }}", pair)
    assert strays.trace.failure.text.startswith("two.b sends C to two.a")
    kinds = {"good": ANSWERS, "bad": "R A / C>a -> R"}
    variants = " ".join(f"variant part {name} {{ {machine(moves)} }}" for name, moves in kinds.items())
    results = loaded(mmd=mermaid(PING), sysml=system(f"variation part b {{ {variants} }}", a=ASKS)).verify()
    assert [each.verdict for each in results.properties if each.id == "PROTO-01"] == [P, V]


def test_a_protocol_is_for_the_systems_that_it_fits():
    other = f"part other {{ part a {{ {machine('S Go -> S')} }} }}"
    files = {"mmd": mermaid(PING), "sysml": system("", other, a=ASKS, b=ANSWERS)}
    assert [len(each.properties) for each in loaded(**files).verify().systems] == [0, 2]
    assert loaded(top="other", **files).verify().exit_code == 0


def test_a_contract_takes_a_bystander_out_and_the_protocol_is_still_decided():
    sensor = f"out attribute level : Integer := 0; {machine('S Stop -> S')}"
    required = "requirement def Low { subject s : Sensor; require constraint { s.level < 1 } }"
    more = "part c : Sensor; requirement low : Low;\n//@fsm:contract\nsatisfy low by c;"
    model = loaded(
        mmd=mermaid(PING), sysml=system(more, f"part def Sensor {{ {sensor} }} {required}", a=ASKS, b=ANSWERS)
    )
    results = model.verify()
    assert (len(results.systems), {each.verdict for each in results.properties}) == (2, {P})


def test_links_names_and_mutants():
    text = mermaid("%% @fsm:req R-1: Every request is answered;" + PING).replace(":protocol", ":protocol name=Ping")
    results = loaded(md=f"# Ping\n\n```mermaid\n{text}```\n", sysml=system(a=ASKS, b=ANSWERS)).verify(mutate=True)
    assert results.requirements[0].verification == "PASSED (Ping, Ping.progress)"
    assert {each.killer for each in results.systems[0].mutants} >= {"Ping", "Ping.progress"}


def test_a_requirement_is_suspect_once_its_protocol_allows_more():
    def prints(protocol):
        project = loaded(mmd=mermaid(protocol), sysml=system(a=ASKS, b=ANSWERS))._project
        return fingerprints(project.systems[0].properties)

    assert prints(PING) == prints(f"Note over a: remark;{PING}") != prints(CHOICE)


def test_the_checkers_get_the_observers_and_the_other_exports_say_that_they_lack_them():
    talk = "occurrence talk { message of A from a to b; }"
    model = loaded(mmd=mermaid(PING), sysml=system(talk, a=ASKS, b=ANSWERS))
    smv = model.export("smv")
    assert (smv.count("\nLTLSPEC") + smv.count("\nINVARSPEC"), smv.count("\nCTLSPEC")) == (1, 2)
    assert model.export("sysml2").count('undecided="it speaks of the messages between parts"') == 3
    assert not any(each.receipts for each in only_system(model._project, "tested").machines)


def unordered(moves):
    return machine(moves).replace("; then send", "; send")


@pytest.mark.parametrize(
    ("protocol", "more", "verdict"),
    [
        ("a->>b: A;a->>c: B", "", V),
        ("a->>b: A;a->>c: B", "\n//@fsm:ordered\n", P),
        ("par;a->>b: A;and;a->>c: B;end", "", P),
        ("par;a->>b: A;and;a->>c: B;end", "\n//@fsm:fault Trouble on=A mode=lost\n", P),
    ],
)
def test_sends_that_nothing_orders_come_in_any_order(protocol, more, verdict):
    assert judged(protocol, more, a=unordered("S Go / A>b B>c -> T"), b="S A -> S", c="S B -> S")[0].verdict == verdict


def test_too_many_orders_of_sends_cost_no_other_verdict():
    sender = unordered(f"S Go / {' '.join(f'A>{each}' for each in 'bcdefg')} -> T")
    text = system("\n//@fsm:ltl G (a.T -> G a.T)\n", a=sender, **dict.fromkeys("bcdefg", "S A -> S"))
    found = results_of(loaded(mmd=mermaid("a->>b: A;a->>c: A"), sysml=text))
    assert [found[each].verdict for each in ("LTL-01", "PROTO-01", "PROTO-01.progress")] == [P, "unknown", "unknown"]
    assert "too many orders" in found["PROTO-01"].reason


@pytest.mark.parametrize(("event", "verdict"), [("B", "unknown"), ("C", P)])
def test_a_spurious_message_that_can_pass_for_a_participants(event, verdict):
    parts = {"a": "S Go / A>b B>b -> T", "b": "S A -> S, S B -> S, S C -> S", "c": "S Go / C>b -> T"}
    found = judged("a->>b: A;a->>b: B", f"\n//@fsm:fault Trouble on={event} mode=spurious\n", **parts)
    assert [each.verdict for each in found] == [verdict, verdict]


def test_what_is_passed_on_may_be_of_a_special_kind():
    passes = "exhibit state m { entry; then S; state S; transition first S accept x : A do send x to c then S; }"
    parts = {"a": "S Go / B>b -> T, Never Go / A>b -> T", "b": passes, "c": "S A -> T"}
    found = [judged(f"a->>b: B;b->>c: {each}", "", "item def B :> A;", **parts)[0].verdict for each in "AB"]
    assert found == [P, "unknown"]
    faulty = system("\n//@fsm:fault Trouble on=B mode=lost\n//@fsm:ltl G true\n", "item def B :> A;", **parts)
    assert "specializations are told apart" in loaded(sysml=faulty).verify().properties[0].reason


@pytest.mark.parametrize(("more", "verdict"), [("", V), ("\n//@fsm:ordered\n", P)])
def test_forked_sends_keep_the_order_of_the_text_only_if_that_is_assumed(more, verdict):
    fork = "first start; then fork f; then p; then q; action p send new A() to b; action q send new B() to c;"
    sender = machine("S Go / A>b -> T").replace("send new A() to b;", fork)
    assert judged("a->>b: A;a->>c: B", more, a=sender, b="S A -> S", c="S B -> S")[0].verdict == verdict
