"""What is read from a sequence diagram, and what is refused."""

import pytest

from statecert.base.sequences import Arrow
from support.sessions import loaded, mermaid, plantuml


def shape(body):
    def one(each):
        if isinstance(each, Arrow):
            return "{}>{}:{}".format(*each.message)
        return f"{each.operator}({' | '.join(map(shape, each.operands))})"

    return " ".join(map(one, body))


def read(**file):
    model = loaded(**file)
    errors = [(each.code.name, each.span.line) for each in model.diagnostics if each.code.is_input_error]
    return errors or shape(model._project.protocols[0].body)


SHAPE = "loop(a>b:X alt(b>a:Y | b>a:place order opt(b>a:Z))) par(a>b:V | a>b:W)"
MERMAID = """---
title: Orders
---
%%{init: {"theme": "dark"}}%%
sequenceDiagram
    %% @fsm:protocol
    autonumber 10 5
    box Aqua Both
    actor a as The client
    participant b@{ "type": "database" }
    end
    loop for each order
        a->>+b: X(id, amount : Real); Note over a,b: end # remark
        alt in stock
            b--)a: Y()
        else
            rect rgb(0, 0, 255)
            b-->>-a: 2. place order
            end
            opt
                activate a
                b->a:Z
                deactivate a
            end
        end
    end
    par one
        a-)b: V
    and two
        a --> b : W
    end
"""
PLANTUML = """@startuml
' @fsm:protocol
title Orders
skinparam sequence {
  ArrowColor red
}
autonumber "<b>[000]"
box "Both" #LightBlue
actor "The client" as a #red
database b order 10
end box
== Orders ==
loop for each order
  a -> b ++ : X(id, amount : Real)
  hnote over a
    b -> a : end
  endhnote
  alt#Gold #LightBlue in stock
    a <-- b -- : Y()
  else
    group Later [at once]
    b -[#red]>> a : 2. place order
    end group
    ...a while...
    opt
      b ->o a:Z
      activate a #red
      note left : a -> b : no message
    end
  end
end loop
|||
/' a -> b : switched off '/
par
  a -\\ b : V
else
  "a" -> b : W
end
@enduml
"""


def test_both_notations_with_all_that_is_only_drawn():
    assert read(mmd=MERMAID) == read(puml=PLANTUML) == read(txt=MERMAID) == SHAPE
    assert (
        read(md=f"Text\n\n```plantuml\n{PLANTUML}```\n\n```mermaid\nsequenceDiagram\na-xb: no protocol\n```\n") == SHAPE
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 times", "a>b:X a>b:X"),
        ("up to 2 times", "opt(a>b:X opt(a>b:X))"),
        ("(1, *)", "a>b:X loop(a>b:X)"),
        ("every 5 seconds", "loop(a>b:X)"),
        ("until 3 attempts have failed", [("E_UNSUPPORTED", 3)]),
        *((each, "loop(a>b:X)") for each in ("every 100ms", "every 0.5 s", "while n > 0", "until CRC32 fits")),
        *(
            (each, [("E_UNSUPPORTED", 3)])
            for each in ("1-3", "3 orders", "x3", "for i in 1..3", "(1,3) [more]", "three packets", "until n == 3")
        ),
        ("every 5 s, max 3 resends", [("E_UNSUPPORTED", 3)]),
        ("1000 times", [("E_LIMIT", 3)]),
    ],
)
def test_a_loop_that_counts(text, expected):
    assert read(mmd=mermaid(f"loop {text};a->>b: X;end")) == expected


UNSUPPORTED = {
    "mmd": "a-xb: X|a<<->>b: X|a->>a: X|a->>b: X(3)|a->>b: [ok] X|break x|critical x|create participant c|destroy b",
    "puml": "a ->x b : X|a <-> b : X|[-> a : X|a ->] : X|a -> b ** : X|return X|ref over a : x|break|critical|group neg"
    "|create c|destroy b|!include other.puml|' remark \\",
}
MALFORMED = {"mmd": "a->>b|a=>b: X|else|and|end|opt x", "puml": "a -> b|& a -> b : X|else|end|alt|header -> a : X"}


@pytest.mark.parametrize("ending", ["mmd", "puml"])
def test_what_else_has_a_meaning_is_an_error_at_its_line(ending):
    for code, lines in (("E_UNSUPPORTED", UNSUPPORTED), ("E_SYNTAX", MALFORMED)):
        for line in lines[ending].split("|"):
            text = (mermaid if ending == "mmd" else plantuml)(f"a->b: X;{line};a->b: Y")
            assert (line, read(**{ending: text})) == (line, [(code, 4)])


@pytest.mark.parametrize(
    "text",
    [
        "sequenceDiagram\n%% @fsm:protocl\na->>b: X",
        "sequenceDiagram\na->>b: X %% @fsm:protocol",
        "sequenceDiagram\nNote over a: @fsm:protocol\na->>b: X",
        "stateDiagram-v2\n%% @fsm:protocol\n[*] --> A",
        mermaid("%% @fsm:ltl G true;a->>b: X"),
        mermaid("participant a"),
    ],
)
def test_a_directive_is_never_lost(text):
    assert [len(read(**file)) for file in ({"mmd": text}, {"md": f"```mermaid\n{text}\n```"})] == [1, 1]


def test_comments_are_those_of_mermaid():
    assert read(mmd=mermaid("a->>b: X;% b->>a: Y")) == "a>b:X"
    assert read(mmd=mermaid("a->>b: X") + "Note over a: 5 %% more; b->>a: Y") == [("E_SYNTAX", 4)]


def test_limits_are_refused_quickly():
    wide = ";and;".join(f"a{n}->>b: X;b->>a{n}: Y" for n in range(30))
    assert read(mmd=mermaid(f"par;{wide};end")) == [("E_LIMIT", 2)]
    assert read(mmd=mermaid("loop 20 times;" * 8 + "a->>b: X" + ";end" * 8))[0][0] == "E_LIMIT"
