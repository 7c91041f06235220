"""The work of reading, counted in calls, is in proportion to the model. What is beyond the limits is refused early."""

import cProfile
from collections.abc import Callable

import pytest

import statecert


def flat(size: int) -> str:
    lines = (
        f"attribute n{i} : Integer := 0; state S{i};\n//@fsm:req R{i}\n"
        f"accept E{i} if n{i} < 3 and ok{i} do assign n{i} := n{i} + 1 then S{(i + 1) % size};\n"
        f"//@fsm:ltl G (S{i} -> n{i} <= 3)\n"
        for i in range(size)
    )
    events = "".join(f"item def E{i};" for i in range(size))
    return f"{events} state def M {{ entry; then S0; {''.join(lines)} }}"


def hierarchy(size: int) -> str:
    def group(g: int) -> str:
        inner = "".join(f"state T{g}_{i}; accept Go do Act{g}_{i} then T{g}_{(i + 1) % 9};" for i in range(9))
        return f"state S{g} {{ entry; then T{g}_0; {inner} }} accept Next then T{(g + 1) % (size // 10)}_3;\n"

    return f"state def M {{ entry; then S0; {''.join(map(group, range(size // 10)))} }}"


def ring(size: int) -> str:
    parts = "".join(f"part p{i} : Node; connect p{i}.o to p{(i + 1) % size}.i;\n" for i in range(size))
    return f"""item def Token; port def Link {{ out item token : Token; }}
        part def Node {{
            port i : ~Link; port o : Link;
            attribute n : Integer := 0 {{ assert constraint {{ n < 2 }} }}
            //@fsm:queue 1
            //@fsm:ltl G (Idle -> n < 2)
            exhibit state m {{
                entry; then Idle; state Idle;
                accept Token via i do action {{ assign n := 1; send new Token() via o; }} then Idle;
            }}
        }}
        part ring {{ {parts} }}"""


def requirements(size: int) -> str:
    stated = (f"requirement r{i} {{ require constraint {{ p.n < {i} }} }} satisfy r{i} by p;\n" for i in range(size))
    return "part p { attribute n : Integer := 0; exhibit state m { entry; then A; state A; } }" + "".join(stated)


def systems(size: int) -> str:
    return "".join(f"state def M{i} {{\n//@fsm:ltl G A\nentry; then A; state A; }}\n" for i in range(size))


def read_and_count(text: str) -> tuple[set[str], int]:
    """The input errors, and the number of calls that it took to find them."""
    with cProfile.Profile() as profile:
        model = statecert.load_text(text)
    errors = {each.code.name for each in model.diagnostics if each.code.is_input_error}
    return errors, sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize("model_of", [flat, hierarchy, ring, requirements, systems])
def test_work_is_linear(model_of: Callable[[int], str]) -> None:
    statecert.load_text(model_of(10))  # the tables are loaded only once
    (_, small), (errors, large) = read_and_count(model_of(50)), read_and_count(model_of(500))
    assert errors == set()
    assert large < 12 * small


MACHINE = "exhibit state m { entry; then A; state A; }"
DOUBLING = "".join(f"part def P{i} {{ part a : P{i + 1}; part b : P{i + 1}; }}" for i in range(40))
GUARD = "state def M {{ in attribute x : Integer; {} entry; then A; state A; accept Go if {} then A; }}"
BEYOND = {
    "instances": f"part def P {{ {MACHINE} }} part all_ {{ part many : P[1000000000]; }}",
    "doubling parts": f"{DOUBLING} part def P40 {{ {MACHINE} }}",
    "nesting": "state s {" * 300 + "}" * 300,
    "parentheses": GUARD.format("", "(" * 300 + "true" + ")" * 300),
    "recursion": GUARD.format("calc def F { in a : Integer; F(a) + F(a) }", "F(x) > 0"),
    "loop": "state def M { attribute n : Integer; entry action { for i in 1..999999999 { assign n := i; } } "
    "then A; state A; }",
    "queue": "state def M {\n//@fsm:queue 100000\nentry; then A; state A; }",
    "powers": GUARD.format("", "((((((9 ** 64) ** 64) ** 64) ** 64) ** 64) ** 64) > x"),
}


@pytest.mark.parametrize("name", BEYOND)
def test_limits_refuse_early(name: str) -> None:
    statecert.load_text(systems(1))
    errors, calls = read_and_count(BEYOND[name])
    assert errors == {"E_LIMIT"}
    assert calls < 5_000_000


def test_an_error_deep_in_comparisons_is_found_once() -> None:
    model = statecert.load_text(GUARD.format("", "(" * 60 + "y + 1 == 2" + ") == true" * 60))
    assert [each.code.name for each in model.diagnostics] == ["E_UNKNOWN_NAME"]
