"""Sentences: what they mean, where they may stand, and what is said of one that cannot be read."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

import statecert
from statecert.model.expr import Op
from support.nusmv import require_nusmv

FRET = Path(os.environ.get("SYSML_CORPUS", "/nowhere")).parent / "fret"
SCOPES = {"null": "", "in": "in m mode", "notin": "when not in m mode", "before": "before m", "after": "after m mode"}
SCOPES |= {"onlyIn": "only in m mode", "onlyBefore": "only before mode m", "onlyAfter": "only after m"}
CONDITIONS = {"null": "", "regular": "upon c", "holding": "whenever c"}
TIMINGS = {"null": "", "next": "at the next timepoint", "until": "until s", "before": "before s"}
TIMINGS |= {word: f"{word} {{}} ticks" for word in ("within", "for", "after")}
FREE = """private import ScalarValues::*; state def Box { entry; then Idle; state Idle;
    in attribute m : Boolean; in attribute c : Boolean; in attribute p : Boolean; in attribute s : Boolean;
    in attribute n : Integer; in attribute mode : Integer;
%s
}"""
PUMP = """package P { private import ScalarValues::*; private import SI::*; item def Start; item def Stop;
    attribute brakeTime = 200 [ms];
    part def Pump { attribute rate : Integer := 0;
        exhibit state modes { entry; then Off; state Off { entry action { assign rate := 0; } }
            state On { entry action { assign rate := 5; } } state Braking;
            transition first Off accept Start then On; transition first On accept Stop then Braking;
            transition first Braking accept after 200 [ms] then Off; } }
    %s
    part plant { part left : Pump; part right : Pump;
        %s
    } }"""


def fret_file(name):
    if not (FRET / name).exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("FRET's files are not beside SYSML_CORPUS")
    return FRET / name


def boxed(*sentences):
    return statecert.load_text(FREE % "\n".join(f"//@fsm:shall {each}" for each in sentences))


def formulas(*sentences):
    model = boxed(*sentences)
    assert [each.message for each in model.diagnostics] == []
    return [each.formula for each in model._project.systems[0].properties]


def verdicts(model):
    assert [each.message for each in model.diagnostics if each.code.is_input_error] == []
    found = model.verify(explain=False).properties
    return {each.id: "vacuous" if each.vacuous else each.verdict.value for each in found}


def steps_ahead(operand, count, sign):
    return "(" + sign.join(["FALSE" if sign == "|" else "TRUE", *("X " * n + operand for n in range(count))]) + ")"


def in_smv(part):
    operands = [in_smv(each) for each in part.args]
    if part.op in (Op.WITHIN, Op.THROUGHOUT):
        return steps_ahead(operands[0], part.value.high + 1 - part.value.is_strict, "|&"[part.op is Op.THROUGHOUT])
    if part.op is Op.WEAK_UNTIL:
        return f"(({operands[0]} U {operands[1]}) | G {operands[0]})"
    if not operands:
        return str(part.value).upper() if part.op is Op.CONST else part.name.removeprefix("Box.")
    sign = {"&&": "&", "||": "|", "R": "V"}.get(part.op.sign, part.op.sign)
    return f"({sign} {operands[0]})" if len(operands) == 1 else f"({f' {sign} '.join(operands)})"


def fret_in_smv(text, duration):
    names = {"scope_mode": "m", "regular_condition": "c", "post_condition": "p", "stop_condition": "s"}
    text = re.sub(r"\$(\w+)\$", lambda found: names.get(found[1], str(duration)), text).replace("LAST", "FALSE")
    while found := re.search(r"\(([FG])\[(<=?)(\d+)(\+1)?\] ", text):
        depth, end = 1, found.end()
        while depth := depth + (text[end] == "(") - (text[end] == ")"):
            end += 1
        count = int(found[3]) + bool(found[4]) + (found[2] == "<=")
        written = steps_ahead(text[found.end() : end], count, "|&"[found[1] == "G"])
        text = text[: found.start()] + written + text[end + 1 :]
    return text


def test_each_form_is_equivalent_to_that_of_fret(tmp_path):
    """NuSMV decides it, over free variables. The last case differs, to show that it would notice."""
    forms = json.loads(fret_file("forms.json").read_text(encoding="utf-8"))
    cases = []
    for key, theirs in forms.items():
        scope, condition, timing = key.split(",")
        for duration in (0, 1, 2) if "$duration$" in theirs else [1]:
            when = TIMINGS.get(timing, timing).format(duration)
            sentence = f"{SCOPES[scope]} {CONDITIONS[condition]} the Box shall {when} satisfy p"
            cases.append((sentence, fret_in_smv(theirs, duration)))
    cases.append(("upon c the Box shall eventually satisfy p", fret_in_smv(forms["null,holding,eventually"], 0)))
    ours = formulas(*(sentence for sentence, _ in cases))
    specifications = (f"LTLSPEC {in_smv(one)} <-> {other}" for one, (_, other) in zip(ours, cases, strict=True))
    path = tmp_path / "forms.smv"
    path.write_text("\n".join(["MODULE main VAR m: boolean; c: boolean; p: boolean; s: boolean;", *specifications, ""]))
    output = subprocess.run([require_nusmv(), "-dcx", path], capture_output=True, text=True, check=True).stdout
    answers = re.findall(r"is (true|false)$", output, re.MULTILINE)
    assert len(forms) == 288
    assert [case[0] for case, answer in zip(cases, answers, strict=True) if answer == "false"] == [cases[-1][0]]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("During m, WHEN c, THE Box SHALL, Initially, satisfy p.", "in m upon c Box shall immediately satisfy p"),
        ("if in mode m shall Box satisfy p", "while m Box shall eventually satisfy p"),
        ("except while m Box shall satisfy p", "unless in m Box shall satisfy p"),
        ("while mode = 4 Box shall satisfy p", "while (mode == 4) the Box shall satisfy p"),
        ("unless c Box shall satisfy p", "if c is false Box shall satisfy p"),
        ("when c and if m or where s Box shall satisfy p", "upon (c and m) or s Box shall satisfy p"),
        ("whenever c, upon m Box shall satisfy p", "upon c & m Box shall satisfy p"),
        ("Box shall always satisfy if c then if m then ~p", "Box shall always satisfy c => m -> not p"),
        ("Box shall always satisfy n mod 2 \u2264\u00a0absInt(n)", "Box shall always satisfy n % 2 <= abs(n)"),
        ("Box shall satisfy at the next occurrence of c, p", "Box shall satisfy nextOcc(c, p)"),
        ("Box shall within 2 seconds satisfy p", "Box shall within 2000 [ms] satisfy p"),
    ],
)
def test_two_ways_to_say_one_thing(one, other):
    first, second = formulas(one, other)
    assert first is second


@pytest.mark.parametrize(
    ("scope", "response", "formula"),
    [
        ("", "c xor p", "c != p"),
        ("", "n ^ 2 = 4", "n == 2 || n == -2"),
        ("", "persisted(2, p)", "p && Y p && Y Y p"),
        ("in m", "persisted(1, p)", "p && Y (m && p)"),
        ("in m", "occurred(1, p)", "p || Y (m && p)"),
        ("in m", "persists(1, p)", "p && X (m && p)"),
        ("before m", "occurs(1, p)", "p || X (!m && p)"),
        ("after m", "persisted(1, p)", "p && Y (p && O (Y m && !m))"),
        ("", "preBool(c, p)", "Y p || (c && Z false)"),
        ("", "preInt(7, n) = 7", "Z (n == 7)"),
        ("", "FTP", "!Y true"),
        ("", "prevOcc(c, p)", "Z (H !c || (!c S (c && p)))"),
    ],
)
def test_a_function(scope, response, formula):
    (ours,) = boxed(f"{scope} Box shall always satisfy s <-> ({response})")._project.systems[0].properties
    inside = {"": "true", "in m": "m", "before m": "H !m", "after m": "O (Y m && !m)"}[scope]
    text = FREE % f"//@fsm:assume G ({inside} -> (s <-> ({formula})))\n//@fsm:shall {ours.text}"
    assert verdicts(statecert.load_text(text)) == {"SHALL-01": "proved"}


@pytest.mark.parametrize(
    ("sentence", "word", "message"),
    [
        ("the Box shal satisfy p", "shal", "did you mean 'shall'?"),
        ("whn c the Box shall satisfy p", "whn", "did you mean 'when'?"),
        ("the Box never shall satisfy p", "never", "expected 'shall'"),
        ("the Box shall alway satisfy p", "alway", "did you mean 'always'?"),
        ("the Box shall always p", "p", "expected 'satisfy'"),
        ("the Box shall satisfy p c", "c", "an operator is missing"),
        ("the Box shall satisfy p &", "&", "ends too early"),
        ("the Box shall satisfy (p", "p", "expected ')'"),
        ("when the Box shall satisfy p", "the", "expected a name"),
        ("the Box shall within 3 satisfy p", "3", "whole number of events or steps, or a time"),
        ("the Box shall satisfy p -> c <-> m", "<->", "two ways"),
        ("the Box shall satisfy G p", "p", "an operator is missing"),
        ("the Box shall satisfy persistd(2, p)", "persistd(2, p)", "did you mean 'persisted'?"),
        ("the Box shall with probability > 0.9 satisfy p", "with", "probability"),
        ("the Box shall satisfy missing", "missing", "unknown name"),
        ("", "", "the sentence is missing"),
    ],
)
def test_an_error_is_at_the_word(sentence, word, message):
    model = boxed(sentence)
    (found,) = model.diagnostics
    assert (found.span.text, message in f"{found.message} {found.help}") == (word, True)
    assert model.verify().exit_code == 2


def test_finally_asks_nothing_of_an_endless_run():
    (found,) = boxed("the Box shall finally satisfy p").verify().properties
    assert found.vacuous and "has no meaning" in found.notes[0]


def test_real_time_components_and_vacuity():
    sentences = {
        "upon Braking the pump shall within brakeTime satisfy Off": "proved",
        "upon Braking the pump shall within 199 milliseconds satisfy Off": "violated",
        "upon Braking left shall after 199 ms satisfy Off": "proved",
        "upon Braking left shall after 200 ms satisfy Off": "violated",
        "in left.On the system shall always satisfy right.rate = 5": "violated",
        "in On the Pump shall always satisfy rate = 5": "proved",
        "upon rate > 5 the Pump shall immediately satisfy Off": "vacuous",
    }
    model = statecert.load_text(PUMP % ("", "\n".join(f"//@fsm:shall {each}" for each in sentences)))
    assert list(verdicts(model).values()) == list(sentences.values())


def test_where_a_sentence_may_stand():
    requirements = """requirement def Limited { subject p : Pump; attribute rate = 4;
        //@fsm:shall p shall always satisfy p.rate <= rate
    }
    requirement <'R-2'> stops { doc /* upon Braking the pump shall
                                     * within 1 second satisfy Off */
        //@fsm:shall
    }
    requirement <'R-3'> forgotten {
        //@fsm:shall the pump shall never satisfy On
    }"""
    claims = """satisfy requirement <'R-1'> limited : Limited by left; satisfy stops by right;
        @Quiet : TemporalProperty { sentence = "in Off the Pump shall always satisfy rate = 0"; }
        //@fsm:property name=Moves sentence="the Pump shall never satisfy On" req=R-4"""
    model = statecert.load_text(PUMP % (requirements, claims))
    assert verdicts(model) == {"SHALL-01": "violated", "SHALL-02": "proved", "Quiet": "proved", "Moves": "violated"}
    statuses = {each.id: each.status.value for each in model.verify(explain=False).requirements}
    assert statuses == {"R-1": "failed", "R-2": "passed", "R-3": "untraced", "R-4": "failed"}
    assert [each.code.name for each in model.diagnostics] == ["W_UNCLAIMED_REQUIREMENT"]


def listed(tmp_path, rows, name="list.csv", **more):
    (tmp_path / "m.sysml").write_text(PUMP % ("state def Lamp { entry; then Off; state Off; }", ""))
    (tmp_path / name).write_text(rows, encoding="utf-8")
    return statecert.load(tmp_path / "m.sysml", requirements=tmp_path / name, **more)


def test_a_list_gives_each_sentence_to_the_system_that_it_is_about(tmp_path):
    rows = "ID;Text\nA;the lamp shall always satisfy Off\nB;the pump shall always satisfy Off\n"
    rows += "C;the system shall always satisfy left.rate <= 5\n"
    assert verdicts(listed(tmp_path, rows)) == {}
    model = listed(tmp_path, rows, columns={"sentence": "Text"})
    assert verdicts(model) == {"A": "proved", "B": "violated", "C": "proved"}
    results = listed(tmp_path, rows, columns={"sentence": "Text"}, top="Lamp").verify()
    assert (results.exit_code, [each.status.value for each in results.requirements]) == (
        0,
        ["passed", *["untraced"] * 2],
    )


@pytest.mark.parametrize("sentence", ["the lamp shall satisfy On", "it shall satisfy Of", "the lamp shall be Off"])
def test_a_listed_sentence_is_never_skipped(sentence, tmp_path):
    model = listed(tmp_path, f"ID,FRETish\nA,{sentence}\n")
    (found,) = model.diagnostics
    assert (found.span.line, found.span.text in ("On", "Of", "be"), model.verify().exit_code) == (2, True, 2)


def test_a_project_of_fret(tmp_path):
    saved = [
        {"reqid": "TOP", "parent_reqid": "", "fulltext": '"The lamp is dark."'},
        {"reqid": "A", "parent_reqid": "TOP", "fulltext": " Lamp shall always  satisfy Off"},
    ]
    rows = listed(tmp_path, json.dumps(saved), "fret.json").verify().requirements
    assert [(each.id, each.status.value, each.parents) for each in rows] == [
        ("TOP", "untraced", ()),
        ("A", "passed", ("TOP",)),
    ]
    (found,) = listed(tmp_path, json.dumps(saved), "fret.json").verify().properties
    assert (found.span.source.name.endswith("entry 2"), found.span.in_its_file.source.name) == (
        True,
        str(tmp_path / "fret.json"),
    )
    for text in ("{", '{"requirements": 3}', "[1]"):
        assert listed(tmp_path, text, "fret.json").verify().exit_code == 2


@pytest.mark.parametrize(
    ("name", "count", "pair"), [("liquid_mixer", 12, "LM-001 and LM-009"), ("autopilot", 13, "FSM-008 and FSM-009")]
)
def test_the_published_projects(name, count, pair):
    found = statecert.load(requirements=fret_file(f"{name}.json")).check_requirements()
    assert (len(found.checked), found.exit_code) == (count, 0)
    assert any(each.message.startswith(f"{pair} cannot be met together once") for each in found.diagnostics)


def test_a_failure_is_told_of_a_loop_that_the_past_needs_twice():
    text = """state def M { entry; then A; state A; accept Go then B; state B; accept Go then A;
        //@fsm:assume G Go
        //@fsm:ltl G (Y Y O B -> F (A && B))
    }"""
    (found,) = statecert.load_text(text).verify().properties
    assert found.verdict.value == "violated" and found.trace


FAN = "part def V { attribute p : Integer := 0; exhibit state m { entry; then A; state A; accept Go then A; } }"


@pytest.mark.parametrize(
    ("parts", "component", "code"),
    [
        ("part fan : V; part pump { attribute p : Integer = 5; }", "pump", 1),
        ("part a { part pump : V; } part b { part pump { attribute p : Integer = 5; } }", "pump", 1),
        ("part s { part a : V; item b : V { :>> p := 5; } }", "V", 1),
        ("part pump : V;", "pmup", 2),
        ("part pump : V;", "system", 0),
    ],
)
def test_a_listed_sentence_is_checked_of_its_component(tmp_path, parts, component, code):
    (tmp_path / "m.sysml").write_text(f"package P {{ {FAN} {parts} }}")
    (tmp_path / "r.csv").write_text(f"ID,Text,FRETish\nR1,x,the {component} shall always satisfy p <= 1\n")
    assert statecert.load(tmp_path / "m.sysml", requirements=[tmp_path / "r.csv"]).verify().exit_code == code
