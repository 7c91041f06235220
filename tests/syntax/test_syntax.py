"""What the SysML parser accepts, and the tree that it builds."""

import os
from fractions import Fraction
from pathlib import Path

import pytest

from statecert.base.diagnostics import MAX_NESTING, InputError
from statecert.base.source import Source
from statecert.syntax import tree
from statecert.syntax.lexer import unquote
from statecert.syntax.parser import parse
from support.parsing import DIALECT_WORDS, elements, only

CORPUS = Path(__file__).resolve().parents[3] / "shared" / "corpus"
INVALID_IN_CORPUS = {"EIT_System_Use_Cases.sysml", "VehicleModel.sysml"}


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


def test_long_input_needs_no_recursion():
    assert only(f"x = {'(' * MAX_NESTING}1{')' * MAX_NESTING};").value.value == 1
    assert only(f"x = {'not ' * 5000}a{' ** a' * 5000};")
    assert only(f"entry {{ {'if a { } else ' * 3000}{{ }} }}")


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
