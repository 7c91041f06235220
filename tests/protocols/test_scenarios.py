"""Interactions as properties."""

import json

import pytest

from support.sessions import loaded, machine, results_of, system

ASKS = "Idle Go / A>b -> Waiting, Waiting B -> Idle"
ANSWERS = "Ready A / B>a -> Ready"
LIFELINES = """ref part c :> a { event occurrence req; then event occurrence ack; }
    ref part s :> b { event occurrence req; then event occurrence ack; }"""
MESSAGES = "message m1 of A from c.req to s.req; message m2 of B from s.ack to c.ack;"


def scenario(body, more="", **parts):
    text = system(f"occurrence talk {{ {body} }} {more}", **parts or {"a": ASKS, "b": ANSWERS})
    return results_of(loaded(sysml=text))["talk"]


def in_order(*messages):
    """Each is `A a b`."""
    return " then ".join("message of {} from {} to {};".format(*each.split()) for each in messages)


def story(trace):
    return [(each.sender, each.receiver, each.message, each.name) for each in trace.messages]


FORMS = {
    "then": "message m1 of A from a to b; then message m2 of {} from b to a;",
    "first": "message m2 of {} from b to a; message m1 of A from a to b; first m1 then m2;",
    "succession": """message m2 of x : {} from b to a; message m1 of A[1] from a to b;
        succession first m1.done then m2.start;""",
    "events": LIFELINES + "message m1 of A from c.req to s.req; message m2 of {} from s.ack to c.ack;",
    "ends named by events": """ref part c = a { event m1.sourceEvent; then event m2.targetEvent; }
        ref part s ::> b { event m1.targetEvent; then event m2.sourceEvent; } message m1 of A; message m2 of {};""",
    "redefined": "ref part :>> a; ref part :>> b; message m1 : A from a to b; then message m2 : {} from b to a;",
    "without ref": "part x :> a; part y :> b; message m1 of A from x to y; then message m2 of {} from y to x;",
    "nested": "occurrence p { message m1 of A from a to b; } then occurrence q { message m2 of {} from b to a; }",
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_proved_by_a_run_and_violated_by_another_answer(form):
    both = (f"occurrence {name} {{ {FORMS[form].replace('{}', kind)} }}" for name, kind in (("yes", "B"), ("no", "C")))
    found = results_of(loaded(sysml=system(" ".join(both), a=ASKS, b=ANSWERS)))
    assert (found["yes"].verdict, found["no"].verdict) == ("proved", "violated")
    assert story(found["yes"].witness) == [("a", "b", "A", "m1"), ("b", "a", "B", "m2")]
    assert (
        found["no"].reason == "the run that gets furthest exchanges 1 of its 2 messages (m1): b never sends C to a (m2)"
    )
    assert story(found["no"].witness)[0] == ("a", "b", "A", "m1")


def verdicts(more, definitions="", **parts):
    found = results_of(loaded(sysml=system(more, definitions, **parts)))
    return {name: str(each.verdict) for name, each in found.items()}


def several(**bodies):
    return " ".join(f"occurrence {name} {{ {body} }}" for name, body in bodies.items())


def test_the_order_is_partial_and_the_sender_and_the_receiver_count():
    stated = several(
        written=in_order("A a b", "B a b"),
        reversed=in_order("B a b", "A a b"),
        unordered="message of B from a to b; message of A from a to b;",
        twice=in_order("A a b", "A a b"),
        sender=in_order("A c b"),
        receiver=in_order("A a c"),
        outside=in_order("C a b"),
        lifeline="""ref part x :> b { event m2.targetEvent; then event m1.targetEvent; }
            message m1 of A from a to x; message m2 of B from a to x;""",
    )
    found = verdicts(stated, a="S Go / A>b B>b -> T", b="S A -> S, S B -> S, S C -> S", c="S A -> S")
    assert [name for name, each in found.items() if each == "proved"] == ["written", "unordered"]
    assert set(found.values()) == {"proved", "violated"}


def test_a_message_is_the_one_that_was_sent_and_must_be_accepted():
    """b accepts only the first A, which is sent before B."""
    parts = {"a": "S Go / A>b -> T, T Go / B>c -> U, U Go / A>b -> V", "b": "S A -> T", "c": "S B -> S"}
    found = scenario(in_order("B a c", "A a b"), **parts)
    assert (found.verdict, found.reason.rpartition(": ")[2]) == ("violated", "b cannot go on to accept A from a")


def test_a_deferred_message_is_taken_when_it_is_accepted():
    late = machine("S B -> T, T A -> U", more='state S { @Deferred { events = "A"; } }')
    lifeline = "ref part x :> b {{ event {}.targetEvent; then event {}.targetEvent; }}"
    messages = "message m1 of A from a to x; message m2 of B from a to x;"
    stated = several(late=lifeline.format("m2", "m1") + messages, early=lifeline.format("m1", "m2") + messages)
    assert verdicts(stated, a="S Go / A>b B>b -> T", b=late) == {"late": "proved", "early": "violated"}


def test_ports_delays_specializations_and_one_send_to_two():
    stated = several(
        general=in_order("A a b"),
        both="message of B from a.p to b.p; message of B from a.p to c.p;",
        other=in_order("B a.p b.q"),
        special=in_order("C a b"),
    )
    wires = "\n//@fsm:queue 1\n//@fsm:delay 1 ms .. 2 ms\nconnect a.p to b.p; connect a.p to c.p; connect a.q to b.q;"
    parts = {"a": "S Go / B>@p -> T", "b": "S A -> T", "c": "S B -> T"}
    parts = {name: "port p; port q; " + machine(each) for name, each in parts.items()}
    found = verdicts(stated + wires, "item def B :> A; item def C :> B;", **parts)
    assert found == {"general": "proved", "both": "proved", "other": "violated", "special": "violated"}


def test_a_scenario_builds_no_connection_and_spoils_none():
    parts = {"a": "S Go / A>@p B>@q -> T", "b": "S A -> T, T B -> U"}
    parts = {name: "port p; port q; " + machine(each) for name, each in parts.items()}
    stated = several(unwired=in_order("B a.q b.q"), wired=LIFELINES + "message of A from c.req to s.req;")
    assert verdicts(stated + "connect a.p to b.p;", **parts) == {"unwired": "violated", "wired": "proved"}


def test_a_message_must_go_through_the_ports_that_are_named():
    stated = several(right=in_order("A a.p b.q"), source=in_order("A a.r b.q"), target=in_order("A a b.r"))
    wires = "connect a.p to b.q; connect a.r to b.q;"
    inner = f"part c {{ port p; {machine('S A -> T')} }} connect q to c.p; connect r to c.p;"
    found = verdicts(stated + wires, a="port p; port r; " + machine("S Go / A>@p -> T"), b="port q; port r; " + inner)
    assert found == {"right": "proved", "source": "unknown", "target": "unknown"}


def test_a_scenario_with_a_multiplicity_is_never_proved():
    once = in_order("A a b")
    stated = f"occurrence one[1] {{ {once} attribute version = 2; }} occurrence two[2] {{ {once} }}"
    assert verdicts(stated, a=ASKS, b=ANSWERS) == {"one": "proved", "two": "unknown"}


def test_only_connections_between_its_own_parts_are_wiring():
    a, b = "port p; " + machine("S Go / A>@p -> T"), "port p; " + machine("S A -> T")
    body = "connect a.p to b.p; " + in_order("A a b")
    assert verdicts(several(talk=body), a=a, b=b) == {"talk": "unknown"}
    owning = f"part a {{ {a} }} part b {{ {b} }} {body}"
    text = system(several(talk=owning, flowing=owning + " flow of C from a to b;"), c="S Go -> T")
    found = results_of(loaded(sysml=text))
    assert (found["talk"].verdict, found["flowing"].verdict) == ("proved", "unknown")


def test_a_message_that_is_never_sent_settles_it_though_a_queue_can_fill():
    found = scenario(in_order("A a b", "B b a"), a=ASKS, b="R A -> R")
    assert (found.verdict, "b never sends B to a" in found.reason) == ("violated", True)


def test_activities_take_part():
    asks = "perform action ask { send new A() to b; then accept B; }"
    answers = "perform action answer { accept A; then send new B() to a; }"
    assert scenario(in_order("A a b", "B b a"), a=asks, b=answers).verdict == "proved"


def test_a_witness_meets_the_assumptions():
    found = scenario(in_order("A a b"), "\n//@fsm:assume G !Go\n")
    assert (found.verdict, found.witness) == ("violated", None)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("message of A from a to b; assert constraint { 1 > 2 }", "a constraint in an interaction"),
        ("message of x : A = 3 from a to b;", "the value or the number of a payload"),
        ("message m[2] of A from a to b;", "the multiplicity of a message"),
        ("message of A from a to b; flow of C from a to b;", "a flow in an interaction"),
        ("message of A from a to b; succession flow of C from a to b;", "a flow in an interaction"),
        ("message of A from a to b; attribute :>> duration = 5 [s];", "says of duration"),
        ("message of A from a to b; :>> duration = 5 [s];", "says of duration"),
        ("message of A from a to x; ref part x :> b { attribute n = 1; }", "says of n"),
        ("message of A from a to b; event occurrence e { :>> duration = 5 [s]; }", "the body of an event"),
        ("message of Aa from a to b;", "Aa"),
        ("message of A from a to b.nowhere;", "nowhere"),
        ("message m of A from a to b; then message n of B from b to a; first n then m;", "cycle"),
        ("message m of A from a to b; message n of B from b to a; first m if false then n;", "succession"),
    ],
)
def test_what_is_not_read_is_never_proved(body, reason):
    found = scenario(body)
    assert (found.verdict, reason in found.reason) == ("unknown", True)


def test_other_interactions_are_listed_and_hold_their_requirements_back():
    more = several(untyped="message from a to b;", passive=in_order("A a c")) + " message of A from a to b;"
    more += "\n//@fsm:req R-1\n//@fsm:ltl G true\n"
    beside = "\n//@fsm:req R-1\noccurrence def Beside { part x; part y; message of A from x to y; }"
    results = loaded(sysml=system(more, beside, a=ASKS, b=ANSWERS, c="")).verify()
    assert [each.id for each in results.properties] == ["LTL-01"]
    assert [each.message for each in results.diagnostics if "interaction" in each.message] == [
        "the interaction Beside is not checked, as its participants are not all parts with behaviour of one system",
        "the interaction untyped is not checked, as the message at line 14 has no type",
        "the interaction passive is not checked, as c has no behaviour",
    ]
    assert results.requirements[0].status == "inconclusive"


def test_interactions_beside_the_system():
    talk = in_order("A x y", "B y x")
    text = f"""package P {{ item def Go; item def A; item def B;
        part def Client {{ ref part b : Server; {machine(ASKS)} }}
        part def Server {{ ref part a : Client; {machine(ANSWERS)} }}
        part sys {{ part c : Client {{ ref part :>> b = s; }} part s : Server {{ ref part :>> a = c; }}
            occurrence used : Pattern {{ ref part :>> x = c; ref part :>> y = s; }}
            occurrence def Inner {{ {in_order("A c s")} }} }}
        occurrence def Pattern {{ ref part x; ref part y; {talk} }}
        //@fsm:req R-1
        occurrence def ByType {{ ref part x : Client; ref part y : Server; {talk} }}
        occurrence named {{ ref part x = sys.c; ref part y :> sys.s; {talk} }}
        occurrence direct {{ {in_order("B sys.c sys.s")} }}
        occurrence borrowing {{ part x :> sys.c; part y :> sys.s; {talk} }}
        requirement <'R-2'> answered; satisfy answered by named; }}"""
    results = loaded(sysml=text).verify()
    proved = dict.fromkeys(("used", "Inner", "ByType", "named", "borrowing"), "proved")
    assert {each.id: each.verdict for each in results.properties} == proved | {"direct": "violated"}
    assert {each.id: each.status for each in results.requirements} == {"R-1": "passed", "R-2": "passed"}


def test_a_part_with_ordered_messages_and_each_use_of_a_definition():
    asks = machine(ASKS.replace("Go", "Go if on"))
    pair = f"""part def Pair {{ part a {{ attribute on : Boolean default true; {asks} }}
        part b {{ {machine(ANSWERS)} }} occurrence talk {{ {in_order("A a b")} }} }}"""
    more = "part one : Pair; part two : Pair { part :>> a { :>> on = false; } }" + in_order(
        "A one.a one.b", "B one.b one.a"
    )
    assert verdicts(more, pair) == {"one.talk": "proved", "two.talk": "violated", "sys": "proved"}


def test_the_witness_is_in_the_json_and_in_the_report():
    model = loaded(sysml=system(f"occurrence talk {{ {LIFELINES + MESSAGES} }}", a=ASKS, b=ANSWERS))
    results = model.verify()
    witness = json.loads(results.to_json())["systems"][0]["properties"][0]["witness"]
    assert [(each["name"], each["sent"], each["taken"]) for each in witness["messages"]] == [("m1", 1, 2), ("m2", 2, 3)]
    assert [each["sent"] for each in witness["steps"]] == [["A to b"], ["B to a"], []]
    assert "m2: B" in model.report(results)


ONE, TWO = "message m1 of A from a to b;", "message m2 of B from a to b;"
AT_EVENTS = "message m1 of A from a to x.e1; message m2 of B from a to x.e2;"
CHAINS = {  # <1> and <2> are the numbers of the messages, and [1] and [2] the messages
    "empty": "[1] then occurrence pause; then [2]",
    "empties": "occurrence p { [1] } then occurrence q { occurrence r; } then occurrence s; then occurrence t { [2] }",
    "holder": "[1] then occurrence pause { event occurrence e; } then [2]",
    "event": "[1] then event occurrence e; then event occurrence f; then [2]",
    "named": "[2] [1] occurrence pause; first pause then m<2>; first m<1>.done then pause;",
    "into": "[1] [2] occurrence p { event occurrence e; } first m<1> then p; first p.e then m<2>;",
    "out": "[1] [2] occurrence p { occurrence q; } first m<1> then p.q; first p then m<2>;",
    "ends": """ref part x :> b { occurrence p { event m<1>.targetEvent; }
        then occurrence q { event m<2>.targetEvent; } }
        message m1 of A from a to x; message m2 of B from a to x;""",
}


def test_an_order_goes_through_what_holds_no_message():
    def filled(text, first, second):
        messages = {1: ONE, 2: TWO}
        text = text.replace("[1]", messages[first]).replace("[2]", messages[second])
        return text.replace("<1>", str(first)).replace("<2>", str(second))

    right = {f"{name}Right": filled(text, 1, 2) for name, text in CHAINS.items()}
    wrong = {f"{name}Wrong": filled(text, 2, 1) for name, text in CHAINS.items()}
    found = verdicts(several(**right, **wrong), a="S Go / A>b -> T, T Go / B>b -> U", b="S A -> T, T B -> U")
    assert found == dict.fromkeys(right, "proved") | dict.fromkeys(wrong, "violated")


def test_an_order_that_is_not_read_is_never_proved():
    lifeline = "ref part x :> b { event occurrence e1; event occurrence e2; }" + AT_EVENTS
    bodies = {
        "acting": f"{TWO} then action pause; then {ONE}",
        "forking": f"{TWO} then fork f; then {ONE}",
        "things": f"{TWO} then item i; then {ONE}",
        "names": f"occurrence p {{ {TWO} }} occurrence q {{ {ONE} }} ref occurrence r = p; then ref occurrence s = q;",
        "bodies": f"occurrence p {{ {TWO} }} ref occurrence r ::> p {{ }} then {ONE}",
        "lifelines": """ref part x :> b { event occurrence e2; } then ref part y :> b { event occurrence e1; }
            message of A from a to y.e1; message of B from a to x.e2;""",
        "ending": f"{ONE} {TWO} first m2 then start; first start then m1;",
        "hidden": f"{ONE} {TWO} event occurrence e {{ first m2 then m1; }}",
        "subset": lifeline + "event occurrence f :> x.e2; first f then x.e1;",
        "linked": lifeline + "connection : Occurrences::HappensBefore connect x.e2 to x.e1;",
        "flowing": lifeline + "succession flow from x.e2 to x.e1;",
        "among": f"{ONE} {TWO} occurrence p :> m2; first p then m1;",
        "beside": ONE + TWO,
        "inner": """ref part x :> b { event occurrence p { event occurrence e; } event occurrence e1; first p then e1; }
            message of A from a to x.e1; message of B from a to x.p.e;""",
    }
    stated = several(**bodies, other="first beside.m2 then beside.m1;")
    found = verdicts(stated, a="S Go / A>b -> T, T Go / B>b -> U", b="S A -> T, T B -> U")
    assert found == dict.fromkeys(bodies, "unknown")


def test_sends_that_nothing_orders_come_in_any_order():
    sender = machine("S Go / A>b B>c -> T").replace("; then send", "; send")
    stated = several(written=in_order("A a b", "B a c"), other=in_order("B a c", "A a b"))
    assert verdicts(stated, a=sender, b="S A -> S", c="S B -> S") == {"written": "proved", "other": "proved"}


def test_what_is_passed_on_may_be_of_a_special_kind():
    passes = "exhibit state m { entry; then S; state S; transition first S accept x : A do send x to c then S; }"
    stated = several(special=in_order("B b c"), general=in_order("B a b", "A b c"), other=in_order("B a c"))
    found = verdicts(stated, "item def B :> A;", a="S Go / B>b -> T", b=passes, c="S A -> T")
    assert found == {"special": "unknown", "general": "proved", "other": "violated"}
