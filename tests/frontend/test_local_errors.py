"""Bad text costs the systems that it could touch, and no others."""

import random

import pytest

import statecert
from statecert.base.source import Source
from statecert.syntax.lexer import tokenize

MODEL = """package Kitchen {
    private import ScalarValues::*;
    private import Signals::*;
    part def Kettle {
        attribute limit : Integer default 1;
        exhibit state s { entry; then cold; state cold; accept Press if limit > 0 then cold; }
    }
    part kettle : Kettle;
    alias boiler for kettle;
    KITCHEN
}
package Signals {
    attribute def Press;
    SIGNALS
}
package Office {
    state def Lamp { entry; then dark; state dark; accept Click then dark; }
    OFFICE
}
"""


def loaded(**texts):
    text = MODEL
    for place in ("KITCHEN", "SIGNALS", "OFFICE"):
        text = text.replace(place, texts.get(place.lower(), ""))
    return statecert.load_text(text)._project


@pytest.mark.parametrize(
    ("place", "text", "verified"),
    [
        ("kitchen", "analysis case boil;", "kettle Lamp"),
        ("kitchen", "analysis case boil { subject k : Kettle; }", "kettle Lamp"),
        ("kitchen", "analysis boil { subject k = kettle; return k.limit * ; }", "kettle Lamp"),
        ("kitchen", "calc def Cost { in kwh : Real; return kwh * 0.3; }", "kettle Lamp"),
        ("kitchen", "part def Toaster { attribute limit : Integer = = 2; }", "kettle Lamp"),
        ("kitchen", "attribute def Unused\npart def Other;", "kettle Lamp"),
        ("kitchen", "bind kettle.limit == 0;", "Lamp"),
        ("kitchen", "bind boiler.limit == 0;", "Lamp"),
        ("kitchen", "bind kettel.limit == 0;", "Lamp"),
        ("kitchen", "prt spare : Kettle;", "Lamp"),
        ("kitchen", "analysis case boil\nbind kettle.limit = 0;", "Lamp"),
        ("kitchen", "part cook { ref k = kettle; action { assign k.limit := ; } }", "Lamp"),
        ("kitchen", "attribute def def Press;", "Lamp"),
        ("kitchen", "import Other.*;", "Lamp"),
        ("signals", "attribute def Press2 :> ;", "kettle Lamp"),
        ("signals", "part def def Integer;", "Lamp"),
        ("signals", "{ attribute hard : Boolean; }", "Lamp"),
        ("office", "part def def Press;", "kettle Lamp"),
        ("office", "part def def Click;", "kettle"),
        ("office", "bind Kitchen::boiler.limit == 0;", "Lamp"),
        ("office", "part desk { import Kitchen::kettle::*; bind limit == 0; }", "Lamp"),
        ("office", "part desk {", "kettle"),
        ("office", "/* never closed\nbind Kitchen::kettle.limit = 0;", ""),
        ("office", "}", ""),
    ],
)
def test_what_a_bad_member_costs(place, text, verified):
    project = loaded(**{place: text})
    assert [each.name for each in project.systems] == verified.split()
    assert {each.code.name for each in project.diagnostics} == {"E_SYNTAX"}


def test_the_error_says_what_is_not_verified():
    (found,) = loaded(kitchen="bind kettle.limit == 0;").diagnostics
    assert found.notes == ("this could bear on kettle, which is not verified",)


def test_a_machine_with_a_slip_in_it_is_never_verified():
    text = MODEL.replace("KITCHEN", "").replace("SIGNALS", "").replace("OFFICE", "")
    start, end = text.index("part def Kettle"), text.index("alias")
    tokens = [each for each in tokenize(Source("m", text), ())[0] if start <= each.start < end]
    chance, broken = random.Random(0), 0
    for token in tokens:
        for slip in ("", f"{chance.choice([';', '{', '}', '(', 'x y', chr(34)])} {token.text}"):
            project = statecert.load_text(text[: token.start] + slip + text[token.end :])._project
            if any(each.code.name == "E_SYNTAX" for each in project.diagnostics):
                broken += 1
                assert {each.name for each in project.systems} <= {"Lamp"}, (token.start, slip)
    assert broken > 50


def test_other_files_count_also_in_another_encoding(tmp_path):
    (tmp_path / "m.sysml").write_text(MODEL.replace("KITCHEN", "").replace("SIGNALS", "").replace("OFFICE", ""))
    (tmp_path / "b.sysml").write_text("package Wiring { /* é */ bind Kitchen::kettle.limit = 0; }", encoding="utf-16")
    assert [each.name for each in statecert.load(tmp_path)._project.systems] == ["Lamp"]


def test_a_bad_markdown_block_costs_only_itself():
    good, bad = (f"```mermaid\nstateDiagram-v2\n[*] --> A\n{line}\n```\n" for line in ("A --> A : Go", "A -> -> B"))
    results = statecert.load_text(bad + good, name="design.md").verify()
    assert ([each.name for each in results.systems], results.exit_code) == (["design_2"], 2)
