"""Mermaid and PlantUML as input."""

import subprocess
import sys

import pytest

import statecert
from statecert.cli.main import main
from support.diagrams import both, errors, mermaid, plantuml, verdicts

PUMP = """\
%% @fsm:var name=count type=int32 init=0
%% @fsm:req REQ-1: The count is bounded
%% @fsm:ltl G (count <= 2)
%% @fsm:ctl AG !Überlast
[*] --> Idle
Idle --> Run : Start [count < 2] / count += 1, Beep
Run --> Idle : Stop
Run --> Überlast : Surge [count == 2]
"""


def shape(model):
    assert errors(model) == []
    (system,) = model._project.systems
    moves = [(each.source.name, each.target and each.target.name, each.signal) for each in system.transition.values()]
    return [path.partition(".")[2] for path in system.state], moves[2:]


def test_both_notations_give_the_same_verdicts_and_links():
    for model in both(PUMP):
        assert verdicts(model) == {"count.type": "proved", "LTL-01": "proved", "CTL-01": "violated"}
        assert [(each.id, each.status) for each in model.verify().requirements] == [("REQ-1", "passed")]


def test_places_are_in_the_diagram():
    for model in both(PUMP):
        surge = list(model._project.systems[0].transition.values())[-1]
        assert (surge.span.line, surge.guard_span.text, surge.guard_span.column) == (9, "count == 2", 27)


HOLDS = {
    "regions": """[*] --> On
        state On {
        [*] --> A
        A --> B : Go
        --
        [*] --> C
        C --> D : Go
        }
        %% @fsm:ltl G (B <-> D)
        %% @fsm:ctl EF On.region2.D""",
    "choice": """%% @fsm:port name=n type=int32 min=0 max=9
        state pick <<choice>>
        [*] --> A
        A --> pick : Go
        pick --> B : if n < 5
        pick --> C : [else]
        %% @fsm:ltl G (A && Go && n >= 5 -> X C)""",
    "entry, exit and internal": """%% @fsm:var name=n type=int32 init=0
        [*] --> A
        A : waiting for the operator
        A : entry / n = 1
        A : Tick [n < 3] / n++
        A : exit / n *= 10
        A --> B : Go
        %% @fsm:ctl EF n == 30 && AG (B -> n >= 10)""",
    "timers": """[*] --> A
        A --> B : after 2 seconds
        A --> C : after(2500 ms)
        A : stay <= 2s
        %% @fsm:ltl G !C""",
    "completion": """[*] --> Work
        state Work {
        [*] --> A
        A --> [*] : Go
        }
        Work --> Rest
        %% @fsm:ltl G (A && Go -> F Rest)
        %% @fsm:ltl G (A -> X !Rest)""",
    "history": """[*] --> Work
        state Work {
        [*] --> A
        A --> B : Go
        }
        Work --> Paused : Pause
        Paused --> Work[H] : Resume
        %% @fsm:ltl G (B -> G !A)""",
    "priority": """[*] --> A
        A --> B : Go (prio=2)
        %% @fsm:priority 1
        %% @fsm:trans id=chosen
        A --> C : Go
        %% @fsm:ltl G (A && Go -> chosen)""",
    "deferral": """%% @fsm:queue 1
        [*] --> A
        A : defer Job
        A --> B : Ready
        B --> C : Job
        %% @fsm:ctl EF (A && EX (B && AX C))""",
    "sending and payloads": """%% @fsm:signal Set{int32 level} validator="level >= 1 && level <= 3"
        [*] --> A
        A --> B : Set [payload.level > 2] / send Echo to self
        B --> C : Echo
        A --> D : Set [payload.level > 3]
        %% @fsm:ltl G (B -> X C) && G !D""",
    "words, entities and several triggers": """[*] --> A
        A --> B : button<br/>pressed, Key [1 #lt;= 2] / ring the bell
        %% @fsm:ltl G (A && ('button pressed' || Key) -> X B)""",
    "alternatives": """[*] --> A
        A --> B : Go or Skip | Jump
        %% @fsm:ltl G (A && (Go || Skip || Jump) -> X B)""",
    "phrases and markup": """[*] --> A
        A --> B : user's card (or token)?
        B --> C : **Go** [door closed] / log("a, b"), motor.start(5)
        C --> A : <font color=red>Stop</font>
        %% @fsm:ltl G (B && Go -> ('door closed' <-> X C)) && G (C && Stop -> X A)""",
    "comparisons as people type them": """%% @fsm:var name=n type=int32 init=0
        [*] --> A
        A : on Tick [n ≠ 2] / n++
        A --> B : n ≥ 2
        B --> C : Go [n = 2]
        %% @fsm:ltl G (A && n == 2 -> X B) && G (B && Go -> X C)""",
    "a choice with words on its branches": """state Valid <<choice>>
        [*] --> A
        A --> Valid : Go
        Valid --> B : yes
        Valid --> C : no
        %% @fsm:ctl EX B && EX C && AG (A -> AX (Go -> !A))""",
    "actions named like states": """[*] --> Shut
        Shut --> Open : Open / Open, m
        Open : entry / Shut
        %% @fsm:ctl EF !Shut""",
    "states named like the reader's own words": """[*] --> start
        start --> done : Go
        done --> [*] : Stop
        %% @fsm:ltl G (start && Go -> X done) && G (done && Stop -> X !done)""",
}


@pytest.mark.parametrize("body", HOLDS.values(), ids=HOLDS)
def test_meaning(body):
    found = [verdicts(model) for model in both(body)]
    assert found[0] == found[1]
    assert set(found[0].values()) == {"proved"}


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("A -> -> B", "E_SYNTAX"),
        ("%% no longer needed: @fsm:assume G A", "E_DIRECTIVE"),
        ("A --> B : Go / terminate", "E_SYNTAX"),
        ("A --> B : Go / defer", "E_SYNTAX"),
        ("state B {", "E_SYNTAX"),
        ("}", "E_SYNTAX"),
        ("--", "E_SYNTAX"),
        ("note left of A", "E_SYNTAX"),
        ("note left of A : @fsm:ltl G A", "E_DIRECTIVE"),
        ("A --> B : Go %% @fsm:ltl G A", "E_DIRECTIVE"),
        ("%% @fsm:lt G A", "E_DIRECTIVE"),
        ("%% @fsm:ltl G Z", "E_UNKNOWN_NAME"),
        ("%% @fsm:priority 1", "E_DIRECTIVE"),
        ("%% @fsm:local", "E_UNSUPPORTED"),
        ("%% @fsm:state name=Z satisfies=[R]", "E_UNKNOWN_NAME"),
        ("%% @fsm:declare attribute : :", "E_SYNTAX"),
    ],
)
def test_what_is_not_understood_is_an_error_on_its_line(line, code):
    for model in both(f"[*] --> A\n{line}"):
        assert errors(model) == [(code, 3)]


@pytest.mark.parametrize(
    "label", ["Go / increment n", "Go / reset(n)", "Go / n.clear()", "Go / Add(2)", "not on", "on"]
)
def test_words_do_not_pass_for_what_they_do_not_do(label):
    declared = "%% @fsm:var name=n type=int32 init=0\n%% @fsm:declare in attribute on : Boolean\n"
    declared += "%% @fsm:declare action def Add { in k : Integer; }\n[*] --> A\n"
    for model in both(f"{declared}A --> A : {label}"):
        assert errors(model) == [("E_SYNTAX", 6)]
    for model in both(f"{declared}A --> A : Go / 'show n', switch on\n%% @fsm:ltl G n == 0"):
        assert verdicts(model) == {"LTL-01": "proved"}


def test_one_name_in_two_bodies_is_refused():
    for model in both("[*] --> P\nstate P {\n[*] --> Idle\n}\nstate Q {\n[*] --> Idle\n}"):
        assert errors(model) == [("E_AMBIGUOUS_NAME", 7)]


def test_a_missing_initial_state_is_explained_in_the_diagram_s_terms():
    for model in both("state A\nA --> B : Go"):
        assert "[*] --> A" in model.diagnostics[0].help


def test_what_is_only_visual_changes_nothing():
    plain = shape(both("[*] --> A\nA --> B : Go")[0])
    styled_mermaid = """---\ntitle: Demo\n---\n%%{init: {"theme": "dark"}}%%\nstateDiagram-v2\ndirection LR
        accTitle: x\naccDescr {\n y\n}\nclassDef hot fill:#f00\n[*] --> A:::hot\nstate "The first" as A
        A --> B : Go %% a remark\nnote right of A\n B --> A\nend note\nnote left of B : words\nclass B hot"""
    styled_plantuml = """@startuml\n!theme plain\nskinparam state {\n ArrowColor Red\n}\nhide empty description
        title Demo\n/' B --> A\n'/\nstate "The first" as A #pink\n[*] -> A\nB <-left- A : Go\nB -[hidden]-> A
        skinparam note\n{\n FontSize 9\n}\nnote "x" as M\nM .. A\nA --> M
        note as N\n B --> A\nend note\nlegend right\n B --> A\nendlegend\n<style>\nx {\n}\n</style>\n@enduml"""
    for text in (styled_mermaid, styled_plantuml):
        model = statecert.load_text(text, name="<stdin>")
        assert (model.systems, shape(model)) == (("Demo",), plain)


def test_a_file_as_windows_saves_it(tmp_path):
    path = tmp_path / "pump.mmd"
    path.write_bytes(mermaid(PUMP).replace(" --> ", "\t-->\t").replace("\n", " \r\n").encode("utf-8-sig"))
    assert verdicts(statecert.load(path)) == {"count.type": "proved", "LTL-01": "proved", "CTL-01": "violated"}


def test_markdown_gives_each_state_diagram_and_passes_over_the_others():
    quoted = "".join(f"> {line}\n" for line in ["```mermaid", *mermaid(PUMP).splitlines(), "```"])
    text = f"# Design\n\n```mermaid\nflowchart LR\na --> b\n```\n\n{quoted}\n~~~plantuml\n{plantuml(PUMP)}~~~\n"
    model = statecert.load_text(text, name="design.md")
    assert model.systems == ("design_1", "design_2")
    stated = {"LTL-01": "proved", "CTL-01": "violated", "LTL-02": "proved", "CTL-02": "violated"}
    assert verdicts(model) == {"count.type": "proved", **stated}
    assert model._project.systems[0].properties[1].span.line == 12


@pytest.mark.parametrize("stray", ["<!-- @fsm:ltl G A -->", "```mermaid\nflowchart LR\n%% @fsm:ltl G A\n```"])
def test_a_directive_outside_the_state_diagrams_is_not_dropped(stray):
    model = statecert.load_text(f"```mermaid\n{mermaid(PUMP)}```\n\n{stray}\n", name="design.md")
    assert [code for code, _ in errors(model)] == ["E_DIRECTIVE"]


@pytest.mark.parametrize(
    "block",
    [
        "::: mermaid\n{}:::",
        "<details>\n<summary>Chart</summary>\n```mermaid\n{}```\n</details>",
        '=== "Chart"\n\n    ```mermaid\n    {}```',
    ],
)
def test_markdown_as_wikis_and_site_generators_have_it(block):
    diagram = mermaid(PUMP).replace("\n", "\n    ") if block.startswith("=") else mermaid(PUMP)
    model = statecert.load_text(f"# Design\n\n{block.format(diagram)}\n", name="design.md")
    assert verdicts(model) == {"count.type": "proved", "LTL-01": "proved", "CTL-01": "violated"}


def test_a_diagram_outside_a_fence_is_not_dropped(tmp_path):
    text = f'```mermaid\n{mermaid(PUMP)}```\n\n<pre class="mermaid">\n{mermaid(PUMP)}</pre>\n'
    (tmp_path / "design.md").write_text(text, encoding="utf-8")
    assert errors(statecert.load(tmp_path)) == [("E_UNSUPPORTED", 14)]


def test_folders(tmp_path):
    files = {
        "checked.mmd": mermaid(PUMP),
        "sketch.puml": plantuml("[*] --> A"),
        "flow.mmd": "flowchart LR\na --> b",
        "README.md": f"```mermaid\n{mermaid('[*] --> A')}\n```",
        "design.md": f"```mermaid\n{mermaid(PUMP)}```",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert statecert.load(tmp_path).systems == ("checked", "design", "sketch")
    (tmp_path / "m.sysml").write_text("state def M { entry; then A; state A; }")
    (tmp_path / "m.mmd").write_text(statecert.load(tmp_path / "m.sysml").export("mermaid"))
    assert statecert.load(tmp_path).systems == ("M", "checked", "design")


def test_the_format_overrules_the_ending(tmp_path, capsys):
    (path := tmp_path / "chart.sysml").write_text(mermaid("[*] --> A"))
    assert main([str(path), "--list-machines", "--format", "mermaid"]) == 0
    assert capsys.readouterr().out == "chart\n"
    assert main([str(path), "--list-machines"]) == 2


def test_damaged_diagrams_raise_nothing():
    codes = set()
    for body in HOLDS.values():
        for position in range(0, len(body), 23):
            for model in both(body[:position] + body[position + 2 :]):
                codes |= {code for code, _ in errors(model)}
    assert {"E_SYNTAX", "E_DIRECTIVE"} <= codes


def test_sysml_needs_nothing_of_the_diagram_readers():
    script = (
        "import sys, statecert; statecert.load_text('state def M { entry; then A; state A; }').verify();"
        "print([name for name in sys.modules if '.diagrams' in name or '.charts' in name or 'markdown' in name])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


def test_a_commented_out_assumption_is_not_made_and_a_hint_is_in_the_notation():
    body = "%% %% @fsm:fair Go\n%% @fsm:ltl F Run\n[*] --> Idle\nIdle --> Run : Go\nRun --> Idle : Stop"
    for model, line in zip(both(body), ("%% @fsm:fair Go", "' @fsm:fair Go"), strict=True):
        (found,) = model.verify().properties
        assert found.verdict == "violated"
        assert found.notes[-1].endswith(line)
