"""What each kind of fault lets happen."""

import pytest

import statecert
from support.charts import finding, findings, verdicts, verified
from support.faults import LINK, cut_sets, rig

SENSOR = """in attribute hot : Boolean; attribute reading : Boolean = hot;
    exhibit state m { entry; then Cool; state Cool; state Alarm;
        transition first Cool accept Go if reading then Alarm; transition first Alarm accept End then Cool; }"""
MISSES, CRIES_WOLF, INVENTS = (
    "ltl G (hot && Go && Cool -> X Alarm)",
    "ltl G (!hot && Cool -> X Cool)",
    "ltl G (Alarm -> O hot)",
)
ON_THE_LINK = (
    "ltl G (Closed -> count >= 1)",
    "ltl G count < 2",
    "ltl G !got",
    "ltl G (Idle -> count == 0)",
    "ltl G (Done -> F Closed)",
)


@pytest.mark.parametrize(
    ("mode", "broken"),
    [
        ("stuck value=false", [True, False, False]),
        ("stuck value=true", [False, True, True]),
        ("stuck", [True, True, False]),
        ("any", [True, True, True]),
        ("inverted", [True, True, True]),
    ],
)
def test_a_fault_on_an_attribute(mode, broken):
    text = rig(SENSOR, f"fault F1 on=reading mode={mode}", MISSES, CRIES_WOLF, INVENTS)
    assert cut_sets(text) == [["F1"] * each for each in broken]


@pytest.mark.parametrize(
    ("fault", "broken"),
    [
        ("on=Msg mode=lost", [0]),
        ("on=Msg mode=late", [0]),
        ("on=Msg mode=repeated", [1]),
        ("on=Msg mode=corrupt", [2]),
        ("on=Msg mode=spurious", [1, 2, 3]),
        ("on=End mode=late", []),
        ("on=End mode=lost", [4]),
        ("on=End mode=spurious", [0]),
        ("on=receiver mode=silent", [4]),
        ("on=sender mode=silent", []),
    ],
)
def test_a_fault_on_a_message_or_a_part(fault, broken):
    assert cut_sets(rig(LINK, f"fault F1 {fault}", *ON_THE_LINK)) == [["F1"] * (each in broken) for each in range(5)]


def test_late_messages_overtake_each_other():
    text = rig(LINK.replace("new End()", "new Msg(true)"), "fault F1 on=Msg mode=late", "ltl G (count == 1 -> !got)")
    assert cut_sets(text.replace("accept End", "accept Break")) == [["F1"]]
    assert cut_sets(text.replace("G (count == 1 -> !got)", "G (Done -> F count == 2) || F Closed")) == [[]]


def test_a_spurious_message_can_come_between_two_that_one_step_sent():
    claim = "ltl G !(receiver.Msg && count == 1 && !got && Y (Y Go && receiver.Msg))"
    assert cut_sets(rig(LINK, "fault F1 on=Msg mode=spurious", claim)) == [["F1"]]


def test_a_fault_reaches_what_gets_the_value_through_it():
    body = """in attribute hot : Boolean; part a : Sensor; part b : Sensor; bind a.truth = hot; bind b.truth = hot;
        attribute seen : Boolean; bind seen = a.reading; exhibit state m { entry; then S; state S; }"""
    sensor = """part def Sensor { in attribute truth : Boolean; out attribute reading : Boolean = not not truth;
        //@fsm:fault In on=truth mode=inverted
        //@fsm:fault Out on=reading mode=any
    }"""
    text = rig(body, "ltl G seen == hot", "ltl G b.reading == hot", definitions=sensor)
    assert cut_sets(text) == [["a.In", "a.Out"], ["b.In", "b.Out"]]


@pytest.mark.parametrize(
    "assumed",
    [
        "in attribute level : Integer { assert constraint { level >= 0 and level <= 5 } }",
        "in attribute level : Integer;\n//@fsm:assume G (level <= 5)\n",
        """part source { out attribute x : Integer; } attribute level : Integer = source.x;
        requirement def Low { subject s; require constraint { source.x <= 5 } }
        //@fsm:contract
        satisfy requirement low : Low by source;""",
    ],
)
def test_no_assumption_rules_out_a_fault_on_an_input(assumed):
    machine = (
        "exhibit state m { entry; then S; state S; state High; transition first S accept Go if level > 5 then High; }"
    )
    target = "source.x" if "source" in assumed else "level"
    assert cut_sets(rig(assumed + machine, f"fault F1 on={target} mode=any", "ltl G !High")) == [["F1"]]


def test_a_fault_may_be_there_when_the_start_reads_it():
    body = """attribute ok : Boolean = true; attribute seen : Boolean := false;
        part talker { exhibit state m { entry; then S; state S { entry send new Msg(true) to hearer; } } }
        part hearer { exhibit state m { entry; then Deaf; state Deaf { entry assign seen := ok; } state Heard;
            transition first Deaf accept Msg then Heard; } }"""
    faults = "fault Bad on=ok mode=inverted", "fault Dead on=talker mode=silent", "fault Lost on=Msg mode=lost"
    assert cut_sets(rig(body, *faults, "ltl G seen", "ltl F Heard")) == [["Bad"], ["Dead", "Lost"]]
    assert verdicts(verified(rig(body, *faults, "faults at most 0", "ltl G seen", "ltl F Heard"))) == ["proved"] * 2


def test_only_a_transient_fault_ends_and_it_counts_once():
    claims = "ltl G (F1 -> G F1)", "ltl G (F1 && X !F1 -> X G !F1)", "ltl G !(F1 && F2)", "faults at most 1"
    for word, expected in (("", ["proved", "vacuous"]), (" transient", ["violated", "violated"])):
        text = rig(SENSOR, f"fault F1 on=reading mode=any{word}", "fault F2 on=hot mode=stuck", *claims)
        assert verdicts(verified(text)) == [*expected, "proved"]


def test_a_timer_that_ran_out_in_silence_expires_afterwards():
    body = (
        "part p { exhibit state m { entry; then S; state S; state T; transition first S accept after 1 [s] then T; } }"
    )
    claims = "ltl F[<=2 s] T", "ltl F G !F1 -> F T", "ltl G (F1 && S -> X S)"
    text = rig(body, "fault F1 on=p mode=silent transient", *claims)
    assert cut_sets(text) == [["F1"], [], []]
    assert "W_TIMER_SPENT" not in findings(verified(text))


def test_either_of_two_faults_on_one_attribute_may_prevail():
    faults = "fault Low on=reading mode=stuck value=false", "fault High on=reading mode=stuck value=true"
    claims = "ltl G (Low && High -> reading)", "ltl G (Low && High -> !reading)", "ltl G (Low && !High -> !reading)"
    assert cut_sets(rig(SENSOR, *faults, *claims)) == [["Low High"], ["Low High"], []]


@pytest.mark.parametrize("cause", ["Fire", "Break"])
def test_a_common_cause_is_one_fault(cause):
    body = SENSOR.replace("state Alarm;", "state Alarm; transition first Cool accept Break then Cool;")
    faults = "fault A1 on=reading mode=any", "fault End", f"fault {cause} causes=A1, End"
    text = rig(body, *faults, "ltl G !(A1 && O End)", "faults at most 1")
    assert (cut_sets(text), verdicts(verified(text))) == ([[cause, "A1 End"]], ["violated"])


def test_a_hypothesis_is_listed_and_limits_its_own_part():
    unit = """part def Unit { out attribute x : Boolean = true; out attribute y : Boolean = true;
        //@fsm:fault X1 on=x mode=inverted
        //@fsm:fault Y1 on=y mode=inverted
        //@fsm:faults at most 1
    }"""
    results = verified(
        rig(f"part u : Unit[2]; {SENSOR}", "ltl G (u[1].x || u[1].y)", "ltl G (u[1].x || u[2].x)", definitions=unit)
    )
    assert verdicts(results) == ["proved", "violated"]
    assert "at most 1 of the 2 declared faults of u[2] occurs" in results.properties[0].assumes


def test_a_fault_on_one_of_several_parts_spares_the_others():
    unit = "part def Unit { out attribute x : Boolean = true; }"
    text = rig(
        f"part u : Unit[2]; {SENSOR}",
        "fault F1 on=u[2].x mode=inverted",
        "ltl G u[1].x",
        "ltl G u[2].x",
        definitions=unit,
    )
    assert cut_sets(text) == [[], ["F1"]]


def test_an_event_that_is_a_fault_changes_nothing_without_a_hypothesis():
    plain, marked, none = (
        verified(rig(SENSOR, *each, "ltl G !End")) for each in ([], ["fault End"], ["fault End", "faults at most 0"])
    )
    assert plain.systems[0].reachable_states == marked.systems[0].reachable_states
    assert [(each.name, each.kind) for each in marked.properties[0].trace.steps[-1].faults] == [("End", "occurs")]
    assert verdicts(none) == ["proved"]


def test_a_fault_is_no_way_out_of_a_deadlock():
    body = """attribute ok : Boolean = false;
        exhibit state m { entry; then S; state S; transition first S accept Go if ok then S; }"""
    assert finding(verified(rig(body, "fault F1 on=ok mode=inverted")), "E_DEADLOCK").trace.steps == ()


def test_metadata_in_another_file_says_the_same(tmp_path):
    (tmp_path / "design.sysml").write_text(rig(SENSOR, MISSES))
    (tmp_path / "faults.sysml").write_text("""package Faults { private import Statecert::*;
        metadata Low : FaultInjection about P::rig { on = "reading"; mode = "stuck"; value = false;
            p = 1e-3; transient = true; }
        metadata : FaultInjection about P::rig { trigger = "End"; rate = "100 FIT"; causes = ("Low"); }
        metadata : FaultHypothesis about P::rig { atMost = 0; } }""")
    results = statecert.load(tmp_path).verify(cut_sets=True, mission_hours=10)
    assert (verdicts(results), [each.faults for each in results.properties[0].cut_sets.sets]) == (
        ["proved"],
        [("Low",), ("End",)],
    )
    assert [each.probability for each in results.systems[0].faults] == pytest.approx([1e-3, 1e-6], rel=1e-5)


@pytest.mark.parametrize(
    "written",
    [
        "F1 on=reading mode=stuck value=false p=0.01",
        "F1  ON = reading, Mode = Stuck, value = false, p = 1%;",
        'F1 mode="stuck" p=1E-2 on="reading" value=false // low',
    ],
)
def test_a_directive_as_people_type_it(written):
    (fault,) = verified(rig(SENSOR, f"fault {written}")).systems[0].faults
    assert (fault.name, fault.effect, fault.probability) == ("F1", "reading is stuck at false", 0.01)


@pytest.mark.parametrize(
    ("directive", "message"),
    [
        ("fault F1 on=nothing mode=any", "unknown name 'nothing'"),
        ("fault F1 on=receiver.cuont mode=any", "cuont"),
        ("fault F1 on=Nothing mode=lost", "Nothing"),
        ("fault Nothing", "Nothing"),
        ("fault F1 on=receiver.count mode=inverted", "not a Boolean"),
        ("fault F1 on=receiver.count mode=lost", "mode=lost does not fit count"),
        ("fault F1 on=receiver.count mode=silent", "mode=silent does not fit count"),
        ("fault F1 on=receiver mode=any", "mode=any does not fit receiver"),
        ("fault F1 on=Msg mode=stuck", "which is an event"),
        ("fault F1 on=End mode=corrupt", "has no payload"),
        ("fault F1 on=Go mode=lost", "no machine sends Go"),
        ("fault F1 on=Go mode=spurious", "the environment can send it"),
        ("fault Msg", "not an external event"),
        ("fault Go transient", "cannot be transient"),
        ("fault F1 on=Msg", "needs a mode"),
        ("fault F1 on=Msg mode=lots", "unknown mode"),
        ("fault F1 mode=lost", "say with on="),
        ("fault F1 on=receiver.count mode=stuck value=true", "expected an Integer"),
        ("fault F1 on=receiver.count mode=stuck value=receiver.count", "expected a constant"),
        ("fault F1 on=receiver.count mode=any value=1", "only mode=stuck"),
        ("fault Go p=2", "from 0 to 1"),
        ("fault Go p=0,001", "from 0 to 1"),
        ("fault Go rate=1e-6", "with its unit"),
        ("fault Go p=0.1 rate=1/h", "not both"),
        ("fault Go prob=0.1", "is not a setting"),
        ("fault Go causes=Other", "no fault named Other"),
        ("fault Go causes=Go", "causes itself"),
        ("fault sender on=Msg mode=lost", "is taken"),
        ("faults at most one", "malformed"),
    ],
)
def test_a_fault_that_does_not_fit_is_an_error_with_its_place(directive, message):
    results = statecert.load_text(rig(LINK, directive)).verify()
    assert results.exit_code == 2
    assert [(each.span.line, message in each.message) for each in results.diagnostics] == [(4, True)], (
        results.diagnostics
    )


IDLE = "exhibit state m { entry; then S; state S; transition first S accept Go then S; }"


@pytest.mark.parametrize("passing", ["part c { in attribute x : Boolean = t; }", "part c : C; bind c.x = t;"])
@pytest.mark.parametrize("assumed", ["G !c.x", "G !prev(c.x)"])
def test_an_assumption_on_an_input_under_another_name_rules_no_fault_out(passing, assumed):
    stated = f"assume {assumed}", "fault F1 on=c.x mode=stuck value=true", "ltl G !c.x", "ltl G !t"
    text = rig(f"in attribute t : Boolean; {passing} {IDLE}", *stated, definitions="part def C { in x : Boolean; }")
    assert cut_sets(text) == [["F1"], []]


def test_the_environment_answers_what_an_output_shows():
    body = f"in attribute t : Boolean; in attribute moved : Boolean; out attribute command : Boolean = t; {IDLE}"
    stated = "assume G (command -> moved)", "fault F1 on=command mode=stuck value=false", "ltl G (t -> moved)"
    assert cut_sets(rig(body, *stated)) == [["F1"]]


def test_what_a_requirement_assumes_of_an_input_rules_no_fault_out():
    claim = "satisfy requirement r { assume constraint { t <= 5 } require constraint { y <= 5 } }"
    body = f"in attribute t : Integer; out attribute y : Integer = t; {IDLE} {claim}"
    assert cut_sets(rig(body, "fault Wrong on=t mode=any")) == [["Wrong"]]


@pytest.mark.parametrize(("value", "found"), [(1, ["F1"]), (7, [])])
def test_a_range_reads_the_true_value_of_its_limit(value, found):
    body = "attribute most : Integer = 3; in attribute a : Integer { assert constraint { a >= 0 and a <= most } }"
    assert cut_sets(rig(body + IDLE, f"fault F1 on=most mode=stuck value={value}", "ltl G (a <= most)")) == [found]


def test_the_range_of_a_first_value_rules_no_fault_out():
    body = """attribute x : Integer { #OnlyAtStart assert constraint { x >= 0 and x <= 3 } } attribute y : Integer := x;
        exhibit state m { entry; then S; state S; transition first S accept Go do assign x := 1 then S; }"""
    text = rig(body, "fault F1 on=x mode=stuck value=9", "ltl G (y <= 3)", definitions="metadata def OnlyAtStart;")
    assert cut_sets(text) == [["F1"]]


def test_a_value_sticks_as_another_fault_makes_it_read():
    stated = "fault Flip on=x mode=inverted transient", "fault Hold on=x mode=stuck", "ltl G (x -> Flip)"
    assert cut_sets(rig("attribute x : Boolean = false;" + IDLE, *stated)) == [["Flip Hold"]]


def test_a_fault_on_one_of_two_writers_reaches_the_other():
    writer = "part def W { inout attribute v : Boolean := false; exhibit state m { entry; then S; state S;"
    writer += "transition first S accept Go do assign v := false then S; } }"
    stated = "fault F1 on=a.v mode=stuck value=true", "ltl G !b.v"
    assert cut_sets(rig("part a : W; part b : W; bind a.v = b.v;", *stated, definitions=writer)) == [["F1"]]


def test_a_fault_that_is_declared_outside_the_system_is_not_dropped():
    inner = "part a { attribute x : Boolean = false; attribute y : Boolean = false;" + IDLE
    text = rig(inner + "\n//@fsm:ltl G !x\n//@fsm:ltl G !y\n}", "fault F1 on=a.x mode=inverted")
    assert verdicts(statecert.load_text(text, top="a").verify()) == ["unknown", "proved"]
    beside = "part other { attribute x : Boolean = false;\n//@fsm:fault F1 on=x mode=inverted\n" + IDLE + "}"
    reading = IDLE.replace("accept Go", "accept Go if not other.x")
    (claim,) = verified(rig(reading, "ltl G S", definitions=beside)).properties
    assert claim.reason.startswith("a fault that other declares")


TWO_WIRES = """
    part a { port p : Out; port q : Out; exhibit state m { entry; then Idle; state Idle; state Sent;
        transition first Idle accept Go do action { send new End() via p; then send new End() via q; } then Sent; } }
    part b { port p : ~Out; port q : ~Out; exhibit state m { entry; then Open; state Open; state Got;
        transition first Open accept End via p then Got; transition first Open accept End via q then Got; } }
    part bus { port i : ~Out; port o : Out; connect i to o; }
    connect a.p to b.p; connect a.q to bus.i; connect bus.o to b.q;
"""


@pytest.mark.parametrize("second", ["on=a.q.end_ mode=lost", "on=bus mode=silent"])
def test_a_fault_on_one_way_spares_the_other(second):
    stated = "fault F1 on=a.p.end_ mode=lost", f"fault F2 {second}", "ltl G (Sent -> F Got)"
    assert cut_sets(rig(TWO_WIRES, *stated, definitions="port def Out { out item end_ : End; }")) == [["F1 F2"]]


def test_causes_in_metadata_by_the_name_of_an_operator_and_in_an_optional_part():
    channel = "part def Channel { attribute x : Boolean = false;\n//@fsm:fault F on=x mode=inverted\n}"
    body = 'part a : Channel[0..1]; attribute y : Boolean = false; metadata Flood : FaultInjection { causes = "G"; }'
    stated = "fault G on=y mode=inverted", "fault Fire causes=a.F,G", "ltl G !y"
    found = cut_sets(rig(body + IDLE, *stated, definitions=channel))
    assert {tuple(each) for each in found} == {("G", "Fire", "Flood")}


def test_a_common_cause_that_is_nearly_an_event_is_remarked():
    body = "attribute x : Boolean = false;" + IDLE
    results = verified(rig(body, "fault F1 on=x mode=inverted", "fault go causes=F1"))
    assert [each.help for each in results.diagnostics if each.code.name == "W_FREE_NAME"] == ["did you mean 'Go'?"]


def test_the_widest_hypothesis_of_a_part_holds():
    stated = "fault F1 on=x mode=inverted", "faults at most 0", "faults at most 1", "ltl G !x"
    assert verdicts(verified(rig("attribute x : Boolean = false;" + IDLE, *stated))) == ["violated"]


def test_a_description_of_several_words_needs_quotes():
    text = rig("attribute x : Boolean = false;" + IDLE, "fault F1 on=x mode=inverted desc=glitch transeint")
    assert "E_DIRECTIVE" in findings(statecert.load_text(text).verify())


def test_ctl_with_and_and_or_has_cut_sets():
    stated = "fault F1 on=x mode=inverted", "ctl AG (x -> AF !x) && AG S", "ctl AG (!S || AX !x)", "assume G true"
    assert cut_sets(rig("attribute x : Boolean = false;" + IDLE, *stated)) == [["F1"], ["F1"]]


@pytest.mark.parametrize(
    ("value", "fault", "assumed"),
    [
        ("attribute seen : Integer = t;", "on=seen mode=stuck value=9", "G seen <= 6"),
        ("part c { in attribute i : Integer = t + 0; } attribute seen = c.i;", "on=c.i mode=any", "G c.i <= 6"),
        ("attribute most : Integer = 6; attribute seen = t + 6 - most;", "on=most mode=stuck value=2", "G t <= most"),
    ],
)
def test_no_assumption_rules_a_fault_out_unless_it_names_it(value, fault, assumed):
    body = "in attribute t : Integer { assert constraint { t >= 0 and t <= 9 } }" + value + IDLE
    stated = f"fault F1 {fault}", f"assume {assumed}", "ltl G seen <= 6"
    assert cut_sets(rig(body, *stated)) == [["F1"]]
    assert verdicts(verified(rig(body, *stated, "assume G !F1"))) == ["proved"]


PORT = "port def Out { out item end_ : End; }"


@pytest.mark.parametrize("place", ["a.q.end_", "b.q.end_", "bus.i.end_"])
def test_a_spurious_message_comes_only_its_own_way(place):
    body = TWO_WIRES.replace("via q then Got;", "via q then Other; state Other;")
    stated = f"fault F1 on={place} mode=spurious", "ltl G (Other -> Sent)", "ltl G (Got -> Sent)"
    assert cut_sets(rig(body, *stated, definitions=PORT)) == [["F1"], []]


def test_a_spurious_message_of_a_bus_reaches_what_is_beyond_it():
    body = TWO_WIRES.replace("connect i to o;", "connect i to o;\n//@fsm:fault F1 on=End mode=spurious\n")
    assert cut_sets(rig(body, "ltl G (Got -> Sent)", definitions=PORT)) == [["bus.F1"]]


def test_nothing_is_proved_of_a_silent_part_after_a_delay():
    body = TWO_WIRES.replace("connect a.q", "\n//@fsm:delay 5 ms\nconnect a.q")
    text = rig(body, "fault F1 on=bus mode=silent", "ltl G (Got -> Sent)", definitions=PORT)
    assert verdicts(verified(text)) == ["unknown"]


def test_nothing_is_proved_where_a_spurious_event_is_external_to_a_machine_with_a_queue():
    body = LINK + "part third { exhibit state m { entry; then S; state S; transition first S accept Break then S; } }"
    body = body.replace(
        "then Done;", "then Done; transition first Idle accept Go do send new Break() to third then Done;"
    )
    body = body.replace("then Closed;", "then Closed; transition first Closed accept Break then Closed;")
    results = verified(rig(body, "fault F1 on=Break mode=spurious", "ltl G count < 2"))
    assert results.properties[0].reason.startswith("a spurious Break between the queued events")


def test_the_design_alone_keeps_nothing_of_a_fault_under_prev():
    text = rig(SENSOR, "fault F1 on=reading mode=any", "assume G (prev(reading) -> hot)", "ltl G Cool")
    assert "//@fsm:assume G (!prev(hot) || hot)" in statecert.load_text(text).export("sysml2")


@pytest.mark.parametrize("present", ["F1", "prev(F1)"])
def test_a_conditional_on_a_fault_in_an_assumption_is_the_users_own(present):
    body = "in attribute t : Boolean; in attribute u : Integer;" + IDLE.replace("accept Go", "accept Go if t")
    stated = "fault F1 on=t mode=inverted", f"assume G (u <= ({present} ? 9 : 5))", "ltl G u <= 5"
    assert cut_sets(rig(body, *stated)) == [["F1"]]
