"""The errors that the SysML parser gives."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from statecert.base.diagnostics import MAX_NESTING, Code, InputError
from statecert.base.source import Source
from statecert.syntax import tables
from statecert.syntax.lexer import tokenize
from statecert.syntax.parser import GRAMMAR, MAX_ERRORS
from support.parsing import DIALECT_WORDS, elements

MODEL = """
package Plant {
    private import Parts::*;
    doc /* A pump. */
    enum def Mode { low; enum high; }
    state def Pump parallel {
        attribute level : Integer [1] := 0;
        assert constraint { level >= 0 and (level < 10 or not ready) }
        assert property Safe : G !(Off && On);
        state Motor {
            entry; then Off;
            state Off { entry assign level := level + 1; defer Stop; }
            state 'On' { do action run { if level > 1 { send new Alarm(code = 2) via link; } else { terminate; } } }
            // @fsm:req R1
            transition t first Off accept s : Start via link if [level < 3] do { level += 1; } then On[H];
            transition from On after 500 ms priority = 1 to Off { @Priority { value = "high"; } }
        }
    }
}
"""


def errors(text):
    with pytest.raises(InputError) as raised:
        elements(text)
    return raised.value.diagnostics


@pytest.mark.parametrize(
    ("text", "message", "underlined"),
    [
        ("state A\nstate B;", "missing ';'", "A"),
        ("state M { state A }", "missing ';'", "A"),
        ("state M { A }", "missing ';'", "A"),
        ("entry then A;", "missing ';'", "y"),
        ("then A\naccept E then B;", "missing ';'", "A"),
        ("state M { transition first A } accept E then B; }", "this '}' closes nothing", "}"),
        ("state M { state A;", "this '{' is never closed", "{"),
        ("state A; { state B; }", "this '{' belongs to no declaration", "{"),
        ("accept E if x > then B;", "expected an expression, found 'then'", "then"),
        ("accept E if (x then B;", "expected ')', ',' or an operator, found 'then'", "then"),
        ("transition first A;", "expected 'then' and a target, found ';'", ";"),
        ("if x { a = ; } else { b = 1; }", "expected an expression, found ';'", ";"),
        ("state M { x > 1; }", "expected a declaration, found an expression", "x > 1"),
        ("constraint { x > 1; y > 2; }", "expected a declaration, found an expression", "x > 1"),
        ("entry { beep(1); }", "expected a declaration, found an expression", "beep(1)"),
        ("accept E priority = 1 if g priority = 2 then B;", "a second priority is not allowed here", "priority = 2"),
        ("then A[X];", "expected '[H]' or '[H*]', found '[X]'", "[X]"),
        ("parallel part p;", "'parallel' does not apply to this part", "parallel"),
        ('x = "abc;\nstate B;', "this string is never closed", '"abc;'),
        ('x = "abc;\ny = "d";', "this string is never closed", '"abc;'),
        ("state 'abc {\nstate B; }", "this name is never closed", "'abc "),
        ("/* abc\nstate B;", "this comment is never closed", "/*"),
        ("x = \u201cabc\u201d;", "curly quotes are not SysML", "\u201cabc\u201d"),
        ("state A \x00;", "unexpected character U+0000", "\x00"),
    ],
)
def test_error(text, message, underlined):
    assert [(found.code, found.message, found.span.text) for found in errors(text)] == [
        (Code.E_SYNTAX, message, underlined)
    ]


@pytest.mark.parametrize(
    ("text", "typo", "keyword"),
    [
        ("transiton t first A then B;", "transiton", "transition"),
        ("stat Idle { entry; }", "stat", "state"),
        ("State Idle;", "State", "state"),
        ("transition first A acept E then B;", "acept", "accept"),
        ("transition first A accept E\n  tehn B;", "tehn", "then"),
        ("state s paralel { }", "paralel", "parallel"),
    ],
)
def test_misspelt_keyword(text, typo, keyword):
    assert [(found.span.text, found.help) for found in errors(text)] == [(typo, f"did you mean '{keyword}'?")]


def test_keyword_as_a_name():
    assert "single quotes" in errors("attribute state : Mode;")[0].help


def test_several_errors():
    assert [found.span.line for found in errors("state M {\nstat A;\nstate B\nstate C;\nx = ;\n}")] == [2, 3, 5]
    assert len(errors("stat A;\n" * 100)) == MAX_ERRORS


def test_every_semicolon_is_needed():
    for token in tokenize(Source("", MODEL), ())[0]:
        if token.kind == ";":
            assert errors(f"{MODEL[: token.start]} {MODEL[token.end :]}")


@pytest.mark.parametrize(
    "value", ["(" * (MAX_NESTING + 1), "{" * 50_000, "1e999999999", "9" * 5000, "1e" + "9" * 5000], ids=len
)
def test_limits(value):
    assert [found.code for found in errors(f"x = {value};")] == [Code.E_LIMIT]


PIECES = [token.text for token in tokenize(Source("", MODEL), ())[0]]
VOCABULARY = [
    *tables.load_tables(GRAMMAR).terminals,
    *DIALECT_WORDS.split(),
    *PIECES,
    "'",
    '"',
    "/*",
    "//*",
    "\n",
    "\\",
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, len(PIECES)), st.integers(0, 2), st.sampled_from(VOCABULARY)), max_size=4))
def test_mutated_input_gives_a_tree_or_errors(edits):
    pieces = list(PIECES)
    for position, removed, inserted in edits:
        pieces[position : position + removed] = [inserted]
    text = " ".join(pieces)
    try:
        elements(text)
    except InputError as refusal:
        assert 0 < len(refusal.diagnostics) <= MAX_ERRORS
        assert all(0 <= found.span.start < found.span.end <= len(text) for found in refusal.diagnostics)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.text())
def test_any_text_gives_a_tree_or_errors(text):
    with contextlib.suppress(InputError):
        elements(text)
