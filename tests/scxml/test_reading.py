"""What is read exactly, what is unread, and what is refused."""

import pytest

from statecert import load, load_text
from statecert.base.diagnostics import Code
from statecert.base.source import Source
from statecert.frontend.project import load_project
from statecert.simulate.choices import Scripted
from statecert.simulate.simulator import Simulator

OPEN = '<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0" datamodel="ecmascript">'
DATA = """<datamodel><data id="n" expr="-7"/><data id="s" expr="'a'"/>
  <data id="u"/><data id="f" expr="0.5"/></datamodel>"""
# Since something assigns them, they are not folded to constants.
VARYING = "".join(f'<assign location="{name}" expr="{name}"/>' for name in "nsf") + '<assign location="u" expr="1"/>'


def project_of(body, head=OPEN):
    return load_project([Source("chart.scxml", f"{head}\n{body}</scxml>")])


def with_condition(condition):
    escaped = condition.replace("&", "&amp;").replace("<", "&lt;")
    inside = f'<onexit>{VARYING}</onexit><transition cond="{escaped}" target="B"/>'
    return project_of(f'{DATA}<state id="A">{inside}</state><final id="B"/>')


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("n % 3 === -1 && -n % -3 === 1", True),
        ("n % (n + 7) == n % (n + 7)", False),
        ("7 / 2 === 3.5 && 0.1 + 0.2 !== 0.3 && f > 0.1", True),
        ("true == 1 && true !== 1 && (n < 0) + 1 === 2", True),
        ("u == null && u !== null && typeof u === 'undefined' && typeof null == 'object'", True),
        ("u < 1 || u >= 1 || u == 0 || u + 1 || '' || n + 7", False),
        ("(u || s) === 'a' && s + 'b' === 'ab' && (s && n) === -7 && s < 'b' && 1 + 'x' == '1x'", True),
        ("Math.abs(n) === Math.max(1, 7, n) ? In('A') && !In(s) : false", True),
    ],
)
def test_expressions_mean_what_they_do_in_ecmascript(condition, holds):
    (system,) = with_condition(condition).systems
    simulator = Simulator(system)
    at = simulator.start({}, Scripted()).after
    assert not system.unread
    assert bool(simulator.internal_stimulus(system.machines[0], at, {})) == holds


@pytest.mark.parametrize(
    "condition",
    [
        "n / 2 > 1",
        "f + 1 > 1",
        "n == '1'",
        "s + n",
        "--n",
        "n = 1",
        "010",
        "n.x",
        "ready",
        "go()",
        "_event.name",
        "2e53",
    ],
)
def test_an_expression_that_is_not_exact_is_unread(condition):
    (unread,) = with_condition(condition).systems[0].unread
    assert unread.affects_behaviour and unread.span.text == condition.replace("<", "&lt;")


@pytest.mark.parametrize(
    ("inside", "place"),
    [
        ("<onentry><script>n = 1</script></onentry>", "<script>"),
        ('<invoke src="a.scxml"><content><scxml/></content></invoke>', "<invoke"),
        ('<onentry><foreach array="s" item="n"/></onentry>', "<foreach"),
        ('<onentry><assign location="m" expr="1"/></onentry>', "m"),
        ("<onentry><log expr=\"'m is ' + m\"/></onentry>", "'m is"),
        ('<onentry><send event="e" target="#_parent"/></onentry>', "<send"),
        ('<onentry><send event="e" type="http"/></onentry>', "<send"),
        ('<onentry><send event="e" delay="5"/></onentry>', "<send"),
        (
            '<onentry><send id="t" event="e" delay="0s"/><cancel sendid="t"/></onentry><transition event="e"/>',
            "<cancel",
        ),
        (
            '<onentry><cancel sendid="t"/></onentry><onexit><send id="t" event="e" delay="0ms"/></onexit>'
            '<transition event="e"/>',
            "<cancel",
        ),
        ('<onentry><send event="e"><param name="p" location="1+1"/></send></onentry>', "1+1"),
        ('<onentry><send event="e" namelist="n 5"/></onentry>', "n 5"),
        ('<onentry><send event="e" namelist="undefined"/></onentry>', "undefined"),
        ('<onentry><x:beep xmlns:x="urn:x"/></onentry>', "<x:beep"),
        ('<onentry><assign location="s">n + 1</assign></onentry>', "<assign"),
        ('<transition event="e" cond="_event.data.x"/>', "_event.data.x"),
        ('<onentry><raise event="e"/></onentry><transition event="e" cond="_event.data.x"/>', "_event.data.x"),
        ('<transition event="*" cond="_event.name == \'e\'"/>', "_event.name"),
        ('<transition event="e" cond="_event.name == \'e.f\'"/>', "_event.name"),
        ('<transition event="e" priority="2"/><transition event="e" priority="1"/>', "<transition"),
        (
            '<parallel id="P"><transition event="done"/><parallel><state><final/></state></parallel></parallel>',
            '<parallel id="P"',
        ),
    ],
)
def test_what_cannot_be_run_leaves_every_verdict_unknown(inside, place):
    project = project_of(f'{DATA}<!-- @fsm:ltl G A --><state id="A">{inside}</state>')
    (system,), (warning,) = project.systems, project.diagnostics
    assert warning.code is Code.W_UNREAD and warning.span.text.startswith(place)
    assert system.unread_behaviour and system.properties[0].undecidable.endswith("is not read (chart.scxml:3)")


@pytest.mark.parametrize(
    ("body", "message", "place"),
    [
        ('<state id="é"><transition cond="a && b"/></state>', "not well-formed", "&"),
        ('<state id="é"><transition taget="B"/></state>', "has no attribute taget", "B"),
        ('<state id="A"><transition target="B"/></state>', "no state has the id B", "B"),
        ('<state id="A"><onEntry/></state>', "cannot hold <onEntry>", "<onEntry/>"),
        ('<state id="A"/><final id="A"/>', "already used", '<final id="A"/>'),
        ('<state id="A" initial="B"/><state id="B"/>', "not inside it", "B"),
        ('<state id="A"><transition target="A B"/></state><state id="B"/>', "cannot both be active", "A B"),
        ('<state id="A"/><!-- @fsm:ltl G A\n && G C -->', "unknown name 'C'", "C"),
        ('<state id="A"/><!-- @fsm:ordered -->', "no meaning in SCXML", "@fsm:ordered"),
        ('<state id="A"/><!-- @fms:ltl G A -->', "a directive is written", "@fms:ltl G A"),
        ('<state id="A"/><!-- @fsm:external go -->', "no transition matches go", "@fsm:external go"),
        ("", "has no state", OPEN),
    ],
)
def test_a_mistake_is_an_error_at_its_place(body, message, place):
    project = project_of(body)
    (found,) = project.diagnostics
    assert not project.systems and found.code.is_input_error
    assert message in found.message and found.span.text == place


@pytest.mark.parametrize("doctype", ['[<!ENTITY a "b">]', '[<!ENTITY a SYSTEM "secret.txt">]', 'SYSTEM "scxml.dtd"'])
def test_no_entity_can_be_declared(doctype):
    (found,) = project_of('<state id="&a;"/>', f"<!DOCTYPE scxml {doctype}>{OPEN}").diagnostics
    assert found.code is Code.E_UNSUPPORTED and found.span.text == "<!DOCTYPE"


def test_a_formula_can_name_whatever_a_chart_may_call_things():
    body = """<datamodel><data id="idle" expr="0"/><data id="$n" expr="0"/></datamodel>
        <state id="chart"><state id="idle"><transition event="idle door.open" target="a.b-c"/></state></state>
        <state id="a.b-c"><transition event="state" target="events"/></state><state id="events"/><state id="$n"/>
        <!-- @fsm:ltl G (chart && (events_.idle || door.open || 'door.open') -> X 'a.b-c')
             @fsm:ltl G (chart_chart.'$n' == 0 && !states.'$n')
             @fsm:ltl G (chart.idle -> chart) -->"""
    (result,) = load_text(f"{OPEN}{body}</scxml>", name="chart.scxml").verify(explain=False).systems
    assert [each.verdict.value for each in result.properties] == ["proved"] * 3


def test_charts_are_found_in_a_folder_and_by_their_content(tmp_path):
    text = f'<?xml version="1.0"?>\r\n<!-- é -->\r\n{OPEN}<state id="A"/></scxml>'
    for name in ("one.scxml", "two.SCXML", "three.xml"):
        (tmp_path / name).write_text(text, encoding="utf-8-sig")
    assert load(tmp_path).systems == ("one", "two")
    assert load(tmp_path / "three.xml", format="scxml").systems == ("three",)
    assert load_text(text, name="four").systems == ("four",)
