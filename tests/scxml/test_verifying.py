"""What users see of a chart: verdicts, findings, runs, pictures and exports."""

import json

import pytest

from statecert import InputError, load_text
from statecert.base.source import Source
from statecert.frontend.project import load_project
from statecert.requirements.fingerprints import fingerprints
from statecert.transform.mutants import mutations_of

OVEN = """<scxml name="Oven">
  <!-- @fsm:signal Set{uint8 level} validator="level < 3" -->
  <datamodel><data id="power" expr="1"/><data id="mode" expr="'cold'"/></datamodel>
  <parallel id="On">
    <state id="engine">
      <history id="h"><transition target="idle"/></history>
      <state id="idle" satisfies="R1">
        <!-- @fsm:req R2 -->
        <transition event="start" cond="In('shut')" target="cooking"/>
        <transition event="Set"><assign location="power" expr="_event.data.level"/></transition>
      </state>
      <state id="cooking">
        <onentry><assign location="mode" expr="'hot'"/><send id="t" event="time.up" delay="3s"/></onentry>
        <onexit><assign location="mode" expr="'cold'"/><cancel sendid="t"/></onexit>
        <transition event="time.up door.open" target="idle"/>
      </state>
    </state>
    <state id="door">
      <state id="shut"><transition event="door.open" target="ajar">
        <assign location="mode" expr="'off'"/></transition></state>
      <state id="ajar"><transition event="door.*" cond="power > 9" target="shut"/></state>
    </state>
    <transition event="pause" target="Paused"/>
  </parallel>
  <state id="Paused"><transition event="resume" target="h shut"/></state>
</scxml>"""


def verified(text, *formulas, untimed=False):
    (result,) = load_text(text, name="chart.scxml", ltl=formulas, untimed=untimed).verify(explain=False).systems
    return result


def verdicts(result):
    return [each.verdict.value for each in result.properties]


def codes(result):
    return [each.diagnostic.code.name for each in result.findings]


@pytest.fixture(scope="module")
def oven():
    formulas = ['G (ajar -> mode != "hot")', "G (cooking -> F[<=3 s] left(cooking))", "G (ajar -> F On.door.shut)"]
    model = load_text(OVEN, name="oven.scxml", ltl=formulas)
    return model, model.verify(explain=False, alternatives=True)


def test_results_speak_of_the_chart(oven):
    (result,) = oven[1].systems
    assert verdicts(result) == ["proved", "proved", "violated"]
    (finding,) = result.findings
    assert finding.diagnostic.span.text == "power > 9" and not result.alternatives
    step = result.properties[2].trace.steps[0]
    assert [(each.source, each.target, each.line) for each in step.transitions] == [("shut", "ajar", 19)]
    assert step.states == {"Oven": ("idle", "ajar")}
    assert "<!-- @fsm:fair " in result.properties[2].notes[-1]
    assert (
        result.premises[0] == "the environment may send pause, start, Set, door.open, door, resume, and no other event"
    )
    assert {each.id: [one.span.line for one in each.linked] for each in oven[1].requirements} == {"R1": [7], "R2": [9]}


def test_pictures_show_the_chart_as_it_is_written(oven):
    model, results = oven
    for drawn in (model.export("svg"), model.export("dot"), model.report(results)):
        assert "send time.up after 3s" in drawn and "(inside)" not in drawn and "time.up queued" not in drawn


def test_each_export_carries_a_chart_or_says_that_it_cannot(oven):
    assert json.loads(oven[0].export("json"))["machines"][0]["name"] == "Oven"
    assert all("cooking" in oven[0].export(each) for each in ("smv", "promela", "tla", "graph"))
    for each in ("python", "mermaid", "plantuml", "sysml2"):
        with pytest.raises(InputError, match="cannot carry the rules of SCXML"):
            oven[0].export(each)


def system_of(text):
    return load_project([Source("chart.scxml", text)]).systems[0]


def test_a_baseline_notices_a_change_that_only_hidden_variables_carry():
    versions = OVEN, OVEN.replace("<onexit>", "<onexit><!-- why -->"), OVEN.replace('delay="3s"', 'delay="4s"')
    first, commented, changed = (fingerprints([system_of(e).state["Oven.On.engine.cooking"]]) for e in versions)
    assert first == commented != changed


def test_only_what_is_written_is_mutated():
    tags = {each.span.text.split()[0] for each in mutations_of(system_of(OVEN), str)}
    assert tags == {"<assign", "<send"}
    assert "delete the transition" in [each.change for each in mutations_of(system_of(timed()), str)]


def timed(leaving=""):
    return f"""<scxml><state id="Idle"><transition event="go" target="Busy"/></state>
      <state id="Busy"><onentry><send id="t" event="late" delay="2s"/></onentry>{leaving}
        <transition event="stop" target="Idle"/><transition event="late" target="Failed"/></state>
      <final id="Failed"/></scxml>"""


def test_a_delayed_event_outlives_its_state_and_can_pile_up():
    result = verified(timed(), "G (Idle -> G[<=1 s] !Failed)", "G (Failed -> G Failed)")
    assert verdicts(result) == ["violated", "bounded"] and codes(result) == ["W_QUEUE_BOUND"]
    result = verified(timed() + "<!-- @fsm:queue 1 -->", "G (Failed -> G Failed)")
    assert verdicts(result) == ["proved"] and codes(result) == ["W_QUEUE_BLOCKS"]


def test_cancel_stops_an_event_unless_it_is_already_queued():
    text = timed('<onexit><cancel sendid="t"/></onexit>')
    formulas = "G (Idle && late -> O[<=0 s] Busy)", "G !(Idle && late)"
    assert verdicts(verified(text, *formulas)) == ["proved", "violated"]
    assert verdicts(verified(text, formulas[0], "G (Busy -> F !Busy)", untimed=True)) == ["unknown", "proved"]


@pytest.mark.parametrize(
    ("sending", "verdict"), [('<raise event="next"/>', "proved"), ('<send event="next"/>', "violated")]
)
def test_the_environment_can_overtake_only_the_external_queue(sending, verdict):
    text = f"""<scxml><state id="A"><onentry>{sending}</onentry><transition event="next" target="B"/>
      <transition event="abort" target="C"/></state><final id="B"/><final id="C"/></scxml>"""
    assert verdicts(verified(text, "F B", "F (B || C)")) == [verdict, "proved"]


def test_a_payload_is_the_one_at_the_time_of_the_send():
    text = """<scxml><datamodel><data id="n" expr="1"/><data id="got"/></datamodel>
      <state id="A"><onentry><send id="t" event="e" delay="1s" namelist="n"/><assign location="n" expr="2"/>
          <send event="e"><param name="n" expr="n"/></send></onentry><onexit><cancel sendid="t"/></onexit>
        <transition event="e" cond="got === 2 &amp;&amp; _event.data.n === 1" target="B"/>
        <transition event="e"><assign location="got" expr="_event.data.n"/></transition></state>
      <final id="B"/></scxml>"""
    result = verified(text, "F B", "G got == 0")
    assert verdicts(result) == ["proved", "unknown"] and "number or undefined" in result.properties[1].reason


def test_the_forms_of_fsmc():
    text = """<scxml name="Pump"><!-- @fsm:signal Start -->
      <datamodel><data id="level" type="float" port="true" dir="in" min="0" max="10"/>
        <data id="starts" expr="254" type="uint8_t"/></datamodel>
      <state id="Off"><defer event="Stop"/>
        <transition event="Start" cond="IsPrimed &amp;&amp; in.level > 2" target="On">
          <send event="OpenValve"/><assign location="starts" expr="Math.min(starts + 1, 256)"/></transition></state>
      <state id="On"><transition event="Stop" target="Off"/></state><!-- @fsm:queue 1 --></scxml>"""
    model = load_text(text, name="pump.scxml", ltl=["G level <= 10", "G (Off && Start && level > 2 -> X On)"])
    assert [each.code.name for each in model.diagnostics] == ["W_FREE_NAME"]
    found = {each.id: each for each in model.verify(explain=False).systems[0].properties}
    assert {name: each.verdict.value for name, each in found.items()} == {
        "starts.type": "violated",
        "LTL-01": "proved",
        "LTL-02": "violated",
    }
    assert found["starts.type"].trace.steps[0].sent == ("OpenValve to the outside",)
