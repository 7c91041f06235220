"""Exports of the statechart: read back, they give the same results."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import statecert
from differential.generator import generate
from statecert.base.diagnostics import Code, InputError
from statecert.export.formats import Request, export

EXAMPLES = Path(__file__).parents[2] / "examples"
ENDINGS = {"mermaid": "mmd", "plantuml": "puml", "sysml2": "sysml"}

AWKWARD = r"""
item def note; item def 'say "hi"\n// now';
enum def Mode { 'end'; 'a b'; a_b; }
requirement <'R "1\''> odd { doc /* Ends with %%{ and /' */ }
state def 'state' {
    //@fsm:req odd
    //@fsm:ltl G !('x y' && 'G'.x_y)
    //@fsm:ltl G ('G' && note -> X 'done')
    //@fsm:ctl AG ('direction' != Mode::'a b')
    //@fsm:ctl EF 'Größe: <b>"1"\n; --> %% [*] @fsm:ltl \\'
    attribute 'direction' : Mode := Mode::a_b;
    entry; then 'x y';
    state 'x y'; accept note then x_y;
    state x_y; accept 'say "hi"\n// now' do assign 'direction' := Mode::'a b' then 'G';
    state 'G' { entry; then x_y; state x_y; } accept note then 'done';
    state 'done'; accept note then 'Größe: <b>"1"\n; --> %% [*] @fsm:ltl \\';
    state 'Größe: <b>"1"\n; --> %% [*] @fsm:ltl \\';
}
"""

DIALECT = """
item def Set { attribute level : Integer; assert constraint { level >= 0 and level <= 2 } }
state def Press {
    //@fsm:ltl G (Off && Resume && n == 2 -> X !A)
    //@fsm:complete
    attribute n : Integer { assert constraint small { n >= 0 and n <= 3 } }
    out attribute unset : Boolean { assert constraint open { unset } }
    assert constraint nearest { max(n, 1) < 4 }
    entry; then Work;
    state Work {
        entry Warm; do Spin; exit Cool;
        entry; then A;
        state A { assert constraint { DurationOf(that) <= 3 [s] } }
        state B;
        transition from A accept s : Set do { n = s.level; Beep; while n < 2 { n++; } } to B;
        transition from B accept every 1 [s] if n > 2 do { n -= 1; };
        transition from B accept Halt then terminate;
    }
    state Off;
    state Pick :> Choice;
    transition from Work accept Pause to Off;
    transition from Off accept Resume to Pick;
    transition from Pick if n == 2 to Work[H];
    transition from Pick if else to Work;
}
"""

ACTIONS = """
abstract item def Order; item def Rush :> Order; item def Later; item def Echo { attribute ok : Boolean; }
action def Measure { out reading : Boolean; }
part def Shop {
    port till; port hatch; connect hatch to till;
    attribute seen : Boolean := false; attribute sum : Integer := 0; attribute word : String := "no";
    attribute mass : ISQ::MassValue := 500 [g];
    attribute noon : Time::TimeInstantValue;
    exhibit state shop parallel {
        //@fsm:ctl EF (seen && Served) && AG (sum <= 6)
        //@fsm:ltl G (word == "no" || mass > 1 [kg])
        state desk {
            entry; then Idle;
            state Idle { defer Later; do action : Measure { out reading = seen; } }
            state Served;
            transition first Idle accept Order do action {
                attribute total : Integer := 0;
                for i in 1..3 { assign total := total + i; }
                assign sum := total; send new Echo() via hatch;
            } then Served;
            transition first Served accept Later then Idle;
        }
        state store {
            entry; then Quiet;
            state Quiet; state Heard;
            transition first Quiet accept e : Echo via till if e.ok do { word = "yes"; mass = 2 [kg]; } then Heard;
            transition first Heard accept at noon then done;
        }
    }
}
"""


def results_of(model):
    assert [each.message for each in model.diagnostics if each.code.is_input_error] == []
    results = model.verify(explain=False)
    (system,) = results.systems
    return (
        [(each.id, each.verdict, each.vacuous, each.requirements) for each in system.properties],
        system.reachable_states,
        {each.id: (each.status, each.text.replace("% {", "%{")) for each in results.requirements},
    )


def read_back(model, format):
    return statecert.load_text(model.export(format), name=f"back.{ENDINGS[format]}")


def exported(text, format):
    project = statecert.load_text(text)._project
    return export(format, Request(project.systems[0], project))


def assert_round_trips(model, formats=ENDINGS):
    expected = results_of(model)
    assert expected[0]
    for format in formats:
        assert results_of(read_back(model, format)) == expected, format


@pytest.mark.parametrize("name", ["flight_controller.sysml", "flight_controller_faulty.sysml"])
def test_examples_keep_their_verdicts(name):
    assert_round_trips(statecert.load(EXAMPLES / name))


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*/fixed.sysml")), ids=lambda path: path.parent.name)
def test_systems_keep_their_machines_and_properties(path):
    def outline(model):
        (system,) = model._project.systems
        sizes = [len(each.transitions) for each in system.written_machines]
        return sizes, [(each.id, each.requirements) for each in system.properties]

    model = statecert.load(path)
    assert [outline(read_back(model, format)) for format in ENDINGS] == [outline(model)] * 3


@pytest.mark.parametrize("seed", range(18))
def test_random_models_keep_their_verdicts(seed):
    assert_round_trips(statecert.load_text(generate(seed)), [list(ENDINGS)[seed % 3]])


@pytest.mark.parametrize("feature", ["frame", "fork", "collection"])
def test_what_the_reader_rewrites_keeps_its_verdicts(feature):
    assert_round_trips(statecert.load_text(generate(1, [feature])), ["sysml2"])


def test_a_state_in_a_guard_stays_one():
    model = statecert.load_text("""part s {
        part door { exhibit state m { entry; then ajar; state ajar; accept Shut then closed; state closed; } }
        part car { state m { entry; then still; state still; accept Go if door.m.closed then moving; state moving; } }
        //@fsm:ltl G (moving -> closed)
    }""")
    assert_round_trips(model)


@pytest.mark.parametrize("text", [AWKWARD, DIALECT, ACTIONS], ids=["awkward names", "dialect", "actions"])
def test_hard_cases_keep_their_verdicts(text):
    assert_round_trips(statecert.load_text(text))


@pytest.mark.parametrize("format", ENDINGS)
def test_an_id_that_only_a_link_names_stays_unknown(format):
    model = statecert.load_text("state def M { entry; then A;\n//@fsm:req TYPO-1\nstate A; accept Go then A; }")
    assert [(row.id, row.is_unknown) for row in read_back(model, format).verify().requirements] == [("TYPO-1", True)]


@pytest.mark.parametrize("format", ["mermaid", "plantuml"])
def test_names_in_any_script_are_kept(format):
    text = """state def M { attribute 'größe' : Integer := 0; entry; then '待機'; state '待機'; state B;
        //@fsm:ltl G ('待機' && '開始 ①' -> X 'größe' == 1)
        transition first '待機' accept '開始 ①' do assign 'größe' := 1 then B;
        transition first B accept '停止' then '待機'; }"""
    model = statecert.load_text(text)
    assert "待機 --> B : 開始_1 / größe = 1" in model.export(format)
    assert [each.verdict for each in read_back(model, format).verify().properties] == ["proved"]


def test_a_further_property_gets_a_free_number():
    back = statecert.load_text(exported(DIALECT, "mermaid").text, name="back.mmd", ltl=["G Work"])
    assert [each.id for each in back._project.systems[0].properties if "LTL" in each.id] == ["LTL-01", "LTL-02"]


def test_what_standard_sysml_cannot_say_is_warned_of():
    made = exported(DIALECT, "sysml2")
    assert {each.code for each in made.warnings} == {Code.W_NOT_EXPORTED}
    for word in ("history", "internal transition", "repeating timer", "choice", "terminating", "else"):
        assert any(word in each.message for each in made.warnings)
        assert word in made.text.partition("package ")[0]


@pytest.mark.parametrize("format", [*ENDINGS, "dot", "json"])
def test_opaque_actions_are_shown(format):
    text = exported(DIALECT, format).text
    assert "if true" not in text
    assert [name for name in ("Warm", "Spin", "Cool", "Beep") if name not in text] == []


def test_graphviz_reads_the_drawing():
    import pygraphviz

    graph = pygraphviz.AGraph(string=exported(AWKWARD, "dot").text)
    assert len(graph.edges()) == 6
    assert {"x y", "done"} <= {node.attr["label"] for node in graph.nodes()}


def test_json_holds_the_model():
    model = json.loads(exported(DIALECT, "json").text)
    (machine,) = model["machines"]
    (timer,) = (each for each in machine["transitions"] if each["repeats"])
    two, n = {"type": "Integer", "value": 2}, {"variable": "Press.n"}
    assert (timer["source"], timer["target"], timer["seconds"]) == ("Press.Work.B", None, "1")
    assert timer["guard"] == {"op": "lt", "args": [two, n]}
    assert {each["id"] for each in model["properties"] if each["undecided"]} == {"open"}


def test_the_text_is_the_same_on_every_run(tmp_path):
    (path := tmp_path / "m.sysml").write_text(DIALECT)
    formats = [*ENDINGS, "dot", "json", "graph"]
    script = f"import statecert, sys; print(*map(statecert.load(sys.argv[1]).export, {formats}))"
    texts = {
        subprocess.check_output([sys.executable, "-c", script, path], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(texts) == 1
    assert str(tmp_path).encode() not in texts.pop()


def test_the_graph_marks_deadlocks():
    text = """state def M { attribute n : Integer := 0; entry; then A; state A; state B;
        transition first A accept Go if n < 1 do assign n := n + 1 then B;
        transition first B accept Back then A; }"""
    assert exported(text, "graph").text.split("\n\n") == [
        "M: 3 reachable, 1 deadlocked",
        "#0 A; n=0  [initial]\n    Go -> #1",
        "#1 B; n=1\n    Back -> #2",
        "#2 A; n=1  [DEADLOCK]\n",
    ]


def test_the_graph_agrees_with_the_verifier():
    compared = 0
    for seed in range(20):
        model = statecert.load_text(generate(seed))
        try:
            heading, note, *_ = model.export("graph").split("\n")
        except InputError:
            continue
        (system,) = model.verify(explain=False).systems
        if system.reachable_states is not None and not note:
            is_deadlocked = any(each.diagnostic.code is Code.E_DEADLOCK for each in system.findings)
            assert f": {system.reachable_states} reachable" in heading, seed
            assert heading.endswith(" 0 deadlocked") != is_deadlocked, seed
            compared += 1
    assert compared >= 8


@pytest.mark.parametrize("step", ["assign n := n + 1", "assign n := any", "action { out x = n; }"])
def test_the_graph_refuses_what_is_too_large(step):
    text = f"""state def M {{ attribute n : Integer := 0; in attribute any : Integer; entry; then A; state A;
        transition first A accept Go do {step} then A; }}"""
    with pytest.raises(InputError) as failure:
        exported(text, "graph")
    assert failure.value.diagnostics[0].code is Code.E_LIMIT


@pytest.mark.parametrize(
    ("start", "shown"),
    [
        ("entry action begin; transition begin then B;", None),
        ("entry action init : Calibrate; then B;", "init"),
        ("entry action : Calibrate; then B;", "Calibrate"),
        ("entry action start; then B;", "start_"),
    ],
)
def test_only_an_entry_action_that_just_marks_the_start_is_left_out(start, shown):
    model = statecert.load_text(
        f"action def Calibrate; state def M {{ entry; then A; state A {{ {start} state B; }} }}"
    )
    for each in (model, statecert.load_text(model.export("sysml2"))):
        assert re.findall(r"entry / (\w+)", each.export("plantuml")) == ([shown] if shown else [])


def test_a_picture_shows_each_condition_and_each_statement():
    model = statecert.load_text("""item def Ping;
        state def M {
            in attribute hot : Boolean; in attribute armed : Boolean; attribute n : Integer := 0;
            entry action initial; transition initial then A;
            state A; state B;
            transition first A accept when hot if armed do action { send new Ping(); then send new Ping(); } then B;
            transition first B accept Ping do action { while n < 2 { assign n := n + 1; } } then A;
        }""")
    words = re.findall(r">([^<]+)</text>", model.export("svg"))
    assert words == ["M", "A", "B", "when hot", "[armed]", "/ send Ping;", "send Ping", "Ping", "/ while n &lt; 2 …"]
