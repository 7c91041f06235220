"""The SysML reader: what it accepts, the tree it builds and the errors it gives."""

import contextlib
import logging
import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import lark
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from statecert.base.diagnostics import MAX_NESTING, Code, InputError
from statecert.base.source import Source
from statecert.syntax import tables, tree
from statecert.syntax.lexer import tokenize, unquote
from statecert.syntax.parser import GRAMMAR, MAX_ERRORS, parse

CORPUS = Path(__file__).resolve().parents[3] / "shared" / "corpus"
INVALID_IN_CORPUS = {"EIT_System_Use_Cases.sysml", "VehicleModel.sysml"}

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


def elements(text):
    return parse(Source("model.sysml", text)).elements


def only(text):
    (element,) = elements(text)
    return element


def errors(text):
    with pytest.raises(InputError) as raised:
        elements(text)
    return raised.value.diagnostics


def show(node):
    """A node as compact text, with every grouping explicit and every empty field left out."""
    match node:
        case tree.Name():
            return "::".join(node.parts)
        case tree.Literal():
            return str(node.value)
        case tree.Member():
            return f"{show(node.base)}.{show(node.name)}"
        case tree.Binary():
            return f"({show(node.left)} {node.operator} {show(node.right)})"
        case tree.Unary():
            return f"({node.operator} {show(node.operand)})"
        case tree.Quantity():
            return f"{show(node.value)}[{show(node.unit)}]"
        case tree.Element():
            fields = [name for name in node.__slots__ if name not in ("kind", "modifiers")]
            return " ".join([*sorted(node.modifiers), node.kind]) + show_fields(node, fields)
        case tuple() if hasattr(node, "_fields"):
            return type(node).__name__ + show_fields(node, node._fields)
        case tuple():
            return f"[{', '.join(map(show, node))}]"
    return str(node)


def show_fields(node, names):
    shown = [f"{name}={show(getattr(node, name))}" for name in names if "span" not in name and getattr(node, name)]
    return f"({' '.join(shown)})" if shown else ""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a ?? b implies c or d xor e and f == g", "(a ?? (b implies (c or (d xor (e and (f == g))))))"),
        ("a == b < c .. d + e * f ** g", "(a == (b < (c .. (d + (e * (f ** g))))))"),
        ("a * b + c < d == e and f or g", "((((((a * b) + c) < d) == e) and f) or g)"),
        ("a - b - c", "((a - b) - c)"),
        ("a implies b implies c", "((a implies b) implies c)"),
        ("a ^ b ** c", "(a ** (b ** c))"),
        ("-a ** 2", "((- a) ** 2)"),
        ("a--1", "(a - (- 1))"),
        ("not a == b", "((not a) == b)"),
        ("!a && b || c & d | e", "((((not a) and b) or (c and d)) or e)"),
        ("(a + b) * c", "((a + b) * c)"),
        ("1..2", "(1 .. 2)"),
        ("2 * 3 [SI::s]", "(2 * 3[SI::s])"),
        ("in.x + out.y", "(in.x + out.y)"),
        ("if a ? b else c + 1", "Conditional(condition=a when_true=b when_false=(c + 1))"),
        ("new A(x = 1)", "Call(callee=A arguments=[Argument(name=x value=1)] is_new=True)"),
        ("new + every + on", "((new + every) + on)"),
        ("s#(1)", "Index(base=s position=1)"),
        ("(a, b)", "Sequence(items=[a, b])"),
        ("(a,)", "Sequence(items=[a])"),
        ("null", "Sequence"),
        ("a as T == b", "(Unread(description=a cast with 'as' operands=[a, T]) == b)"),
        ("s->size()", "Call(callee=size arguments=[Argument(value=s)])"),
        ("größe + 'a b'::'c\\'d'", "(größe + a b::c'd)"),
    ],
)
def test_expression(text, expected):
    assert show(only(f"attribute v = {text};").value) == expected


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("12", 12),
        ("1.0", Fraction(1)),
        (".1", Fraction(1, 10)),
        ("1E3", Fraction(1000)),
        ("false", False),
        ('"a\\n"', "a\n"),
    ],
)
def test_literal(text, value):
    literal = only(f"attribute v = {text};").value.value
    assert (type(literal), literal) == (type(value), value)


# One case a paragraph: the text, then the elements it gives.
TREES = """
state def <m> M :> A, B parallel { }
parallel state(is_definition=True name=M short_name=m specializes=[A, B])

in port p : ~P [0..*] :>> q default := 1;
conjugated in port(name=p typed_by=[P] redefines=[q] multiplicity=[0, Unbounded] value=1 value_operator=default)

exhibit a.s; perform action p; assert not c; require #goal g;
exhibit state(references=a.s)
perform action(name=p)
assert not constraint(references=c)
require constraint(name=g tags=[goal])

import A::B::*::**; alias a for b;
import(detail=Import(target=A::B members=True recursive=True))
alias(name=a references=b)

end owner [1] part p; readonly attribute a;
end part(name=p)
readonly attribute(name=a)

flow of T from a.b to c; connect a to b; interface x ::> a to y ::> b;
flow(detail=Connector(ends=[a.b, c] payload=T))
connection(detail=Connector(ends=[a, b]))
interface(detail=Connector(ends=[a, b]))

@P : T about M { T::x = 1; }
metadata(name=P typed_by=[T] body=[reference(redefines=[T::x] value=1 value_operator==)] detail=About(targets=[M]))

/* a */ doc /* b */ /* c */ language "js" /* d */ state /* e */ s;
doc(detail=Text(text=b))
rep(value=js detail=Text(text=d))
state(name=s)

entry; then state e2; then done;
entry action
then state(name=e2)
succession(detail=Transition(target=done))

entry action a { } then b;
entry action(name=a)
succession(detail=Transition(target=b))

entry assign x := 1; then assign x := 2; exit send S() to p; do accept E;
entry assign(detail=Assignment(target=x value=1))
then assign(detail=Assignment(target=x value=2))
exit send(detail=Send(payload=Call(callee=S) to=p))
do accept(detail=Accept(kind=event event=E))

entry action : X; entry action X(); exit X;
entry action(typed_by=[X])
entry action(name=X)
exit action(references=X)

if g then b; else c; first a;
succession(detail=Transition(guard=g target=b))
succession(detail=Transition(is_else=True target=c))
succession(detail=Transition(source=a))

if g { } else if h { } else c;
if(detail=If(condition=g when_true=action when_false=if(detail=If(condition=h when_true=action))))
succession(detail=Transition(is_else=True target=c))

loop { } until g; for i in s { }
while(detail=While(body=action until=g))
for(detail=For(variable=reference(name=i) values=s body=action))

accept e : E via p then b; accept when g then b;
transition(detail=Transition(trigger=Accept(kind=event event=E payload_name=e via=p) target=b))
transition(detail=Transition(trigger=Accept(kind=when argument=g) target=b))

transition b accept E then a; transition t first start then c { @P; }
transition(detail=Transition(source=b trigger=Accept(kind=event event=E) target=a))
transition(name=t body=[metadata(typed_by=[P] detail=About)] detail=Transition(source=start target=c))

transition t from A if else do X priority = 1 to B[H*];
transition(name=t detail=Transition(source=A is_else=True effect=action(references=X) target=B history=deep priority=1))

transition on E to B; on E if [g] then B[H]; transition from A accept E;
transition(detail=Transition(trigger=Accept(kind=event event=E) target=B))
transition(detail=Transition(trigger=Accept(kind=event event=E) guard=g target=B history=shallow))
transition(detail=Transition(source=A trigger=Accept(kind=event event=E)))

after 500 ms then B; accept after(5s) then B; every 2 [s] do X;
transition(detail=Transition(trigger=Accept(kind=after argument=500[ms]) target=B))
transition(detail=Transition(trigger=Accept(kind=after argument=5[s]) target=B))
transition(detail=Transition(trigger=Accept(kind=every argument=2[s]) effect=action(references=X)))

transition after 5 priority = 1 then B;
transition(detail=Transition(trigger=Accept(kind=after argument=5) target=B priority=1))

state on; then on; transition on accept E then off; transition on after 5 then off;
state(name=on)
succession(detail=Transition(target=on))
transition(detail=Transition(source=on trigger=Accept(kind=event event=E) target=off))
transition(detail=Transition(source=on trigger=Accept(kind=after argument=5) target=off))

deep history state X; parallel state P { } choice C; defer A, B;
deep history state(name=X)
parallel state(name=P)
choice state(name=C)
defer(detail=Names(items=[A, B]))

event def E; signal def S; var n : T := 0;
event item(is_definition=True name=E)
signal item(is_definition=True name=S)
var attribute(name=n typed_by=[T] value=0 value_operator=:=)

satisfy requirement : R; assert not satisfy r by p;
satisfy(typed_by=[R] detail=Satisfy)
assert not satisfy(references=r detail=Satisfy(by=p))

constraint { a } constraint { a; } constraint { a > 1; } calc { in x; if x ? 1 else 2 }
constraint(result=a)
constraint(result=a)
constraint(result=(a > 1))
calc(body=[in reference(name=x)] result=Conditional(condition=x when_true=1 when_false=2))

constraint { doc /* d */ a [s] > 1 }
constraint(body=[doc(detail=Text(text=d))] result=(a[s] > 1))

do action { n = 1; out.x = 2; }
do sequence action(body=[assign(detail=Assignment(target=n value=1)), assign(detail=Assignment(target=out.x value=2))])

entry { if g { A; } }
entry sequence action(body=[if(detail=If(condition=g when_true=sequence action(body=[perform action(references=A)])))])

exit { Beep; beep(); }
exit sequence action(body=[perform action(references=Beep), perform action(references=beep)])
"""


@pytest.mark.parametrize("case", TREES.strip().split("\n\n"), ids=lambda case: case.partition("\n")[0])
def test_tree(case):
    text, *expected = case.split("\n")
    assert [show(element) for element in elements(text)] == expected


def test_assignments_in_a_block_without_keyword():
    effect = only(
        "accept E do { n = 1; n := 2; n += 3; n -= 4 - 5; n++; n--; assign in.x := 6; } then B;"
    ).detail.effect
    assert {member.kind for member in effect.body} == {"assign"}
    values = ["1", "2", "(n + 3)", "(n - (4 - 5))", "(n + 1)", "(n - 1)", "6"]
    assert [show(member.detail.value) for member in effect.body] == values


def test_a_payload_the_tree_cannot_hold_is_flagged():
    assert isinstance(only("accept e : E = other then B;").detail.trigger.argument, tree.Unread)


DIALECT_WORDS = "on every priority defer history deep shallow property signal var choice new typed readonly struct ms"


@pytest.mark.parametrize("word", DIALECT_WORDS.split())
def test_dialect_words_are_not_reserved(word):
    text = "state W; attribute W : W = W; W = 1; in W; transition W first W accept W via W if W do W then W;"
    text += "transition W accept W : W then W; then W; assign W := W; constraint { W } constraint { W > W } assert W;"
    ordinary = [show(element).replace("W", word) for element in elements(text)]
    assert [show(element) for element in elements(text.replace("W", word))] == ordinary


def test_spans():
    state, transition, formula = elements(
        " private state 'a b' { } /* c */ accept E if [(x + 1) * (y)] do f then B ;  assert property P : G (a -> b) ;"
    )
    assert (state.span.text, state.name_span.text) == ("private state 'a b' { }", "'a b'")
    assert transition.span.text == "accept E if [(x + 1) * (y)] do f then B ;"
    detail = transition.detail
    nodes = (detail.trigger, detail.guard, detail.guard.left, detail.effect, detail.target)
    assert [node.span.text for node in nodes] == ["accept E", "(x + 1) * (y)", "x + 1", "f", "B"]
    assert (formula.kind, formula.name, formula.detail.span.text) == ("property", "P", "G (a -> b)")


def test_directives():
    text = (
        '// @fsm:a\nx = "// @fsm:b"; ///@ FSM c\n/* // @fsm:d */ //*\n// @fsm:e */\n// see @fsm:f\n// @fsmx\n//! @fsm:g'
    )
    assert [span.text for span in parse(Source("", text)).directives] == ["@fsm:a", "@ FSM c", "@fsm:g"]


def test_documentation_loses_its_stars():
    assert only("doc /* One.\n * Two.\n */").detail.text == "One.\nTwo."


def test_unquote():
    assert [unquote(text) for text in ("a", r"'a\'b'", r'"\t\\"', "'")] == ["a", "a'b", "\t\\", "'"]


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


def test_long_input_needs_no_recursion():
    assert only(f"x = {'(' * MAX_NESTING}1{')' * MAX_NESTING};").value.value == 1
    assert only(f"x = {'not ' * 5000}a{' ** a' * 5000};")
    assert only(f"entry {{ {'if a { } else ' * 3000}{{ }} }}")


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


def test_grammar_has_only_reviewed_conflicts(caplog):
    """Both are settled by shifting: a `to` after `send` is its receiver, and `then [1]` is one prefix."""
    with caplog.at_level(logging.DEBUG, lark.logger.name):
        parser = lark.Lark(tables.grammar_text(GRAMMAR), parser="lalr", lexer="basic")
    logged = [record.args[0] for record in caplog.records if record.msg.startswith(("Shift/Reduce", " * "))]
    conflicts = {(terminal, rule.origin.name) for terminal, rule in zip(logged[::2], logged[1::2], strict=True)}
    assert conflicts == {("TO", "send"), ("LSQB", "_prefix")}
    assert not any(rule.options.priority for rule in parser.rules)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(tables, "grammar_text", lambda _: 'start: WORD+\nWORD: "a" | "||"')
    return tmp_path / "cache"


def load_tiny():
    assert tables.load_tables.__wrapped__("tiny.lark").terminals == {"a": "WORD", "||": "WORD"}


def test_cache_is_reused_and_mended(cache):
    load_tiny()
    written = {path: path.stat().st_mtime_ns for path in cache.iterdir()}
    load_tiny()
    assert len(written) == 1
    assert written == {path: path.stat().st_mtime_ns for path in cache.iterdir()}
    for path in written:
        path.write_bytes(path.read_bytes()[:100])
    load_tiny()


def test_cache_that_cannot_be_written(cache):
    cache.write_text("a file in the way")
    load_tiny()


def test_processes_share_a_new_cache_and_then_need_no_lark(tmp_path):
    script = "import sys, statecert.syntax.parser as p; p.parse(p.Source('', 'state A;')); print('lark' in sys.modules)"
    command = [sys.executable, "-c", script]
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path)}
    racers = [subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [racer.wait() for racer in racers] == [0, 0]
    assert subprocess.check_output(command, env=environment, text=True).strip() == "False"


def test_corpus():
    if not CORPUS.is_dir() and "CI" not in os.environ:
        pytest.skip("the corpus is absent")
    assert len(list((CORPUS / "omg").rglob("*.sysml"))) == 251
    refused = set()
    for path in CORPUS.rglob("*.sysml"):
        try:
            elements(path.read_text(encoding="utf-8-sig"))
        except InputError:
            refused.add((path.relative_to(CORPUS).parts[0], path.name))
    assert refused == {("gfse", name) for name in INVALID_IN_CORPUS}
