"""Damaged models and formulas give diagnostics, never a traceback or a hang. FUZZ_ROUNDS makes the run longer."""

import cProfile
import os
import random
import re
from pathlib import Path

import pytest

import statecert

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "150"))
MOST_CALLS = 5_000_000
TEXTS = [
    re.sub(r"// (expect|option):.*", "", path.read_text(encoding="utf-8"))
    for path in sorted((Path(__file__).parent / "models").glob("*/*.sysml"))
]
TOKEN = re.compile(r"//@fsm:\w+|\w+|:>>|:>|:=|::|[<>=!]=|->|&&|\|\||\S|\n")
WORDS = sorted({word for text in TEXTS for word in TOKEN.findall(text)} | {"'", '"', "é", "\0", "1e999", "self"})
FORMULA_WORDS = """G F X U W R AG EF A[ E[ ] ( ) ! && || -> <-> == < + / % 0 1 2.5 n Idle Go go state true F[<=3
    events ms [s] "a" 'F' . ::""".split()


def damaged(text: str, chance: random.Random) -> str:
    """Most changes keep the syntax valid, so that they reach the later stages."""
    for _ in range(chance.randint(1, 3)):
        lines, tokens = text.split("\n"), list(TOKEN.finditer(text))
        names = [each for each in tokens if each[0][0].isalnum()]
        statements = re.findall(r"[^;{}\n]+;", chance.choice([text, *TEXTS[:: chance.randint(1, 9)]])) or [";"]
        match chance.randrange(6):
            case 0:
                place, new = chance.choice(tokens), chance.choice(["", *WORDS])
            case 1 | 2:
                place, new = chance.choice(names), chance.choice(names)[0]
            case 3 | 4:
                place = chance.choice([each for each in tokens if each[0] in ";{}"])
                new = place[0] + chance.choice(statements)
            case _:
                lines.insert(chance.randrange(len(lines)), lines.pop(chance.randrange(len(lines))))
                text = "\n".join(lines)
                continue
        text = text[: place.start()] + new + text[place.end() :]
    return text


def check(text: str, ltl: tuple[str, ...] = ()) -> None:
    try:
        with cProfile.Profile() as profile:
            model = statecert.load_text(text, ltl=ltl)
    except Exception as failure:
        failure.add_note("\n".join((text, *ltl)))
        raise
    assert sum(entry.callcount for entry in profile.getstats()) < MOST_CALLS, text
    assert model.systems or any(each.code.is_input_error for each in model.diagnostics), text
    for each in model.diagnostics:
        assert each.span is None or 0 <= each.span.start <= each.span.end <= len(each.span.source.text), text


@pytest.fixture(autouse=True)
def tables_loaded() -> None:
    """Building them the first time takes more calls than any model may."""
    statecert.load_text("state def M { entry; then A; state A; }", ltl=["G A"])


@pytest.mark.parametrize("seed", range(6))
def test_damaged_models(seed: int) -> None:
    chance = random.Random(seed)
    for _ in range(ROUNDS):
        check(damaged(chance.choice(TEXTS), chance))


def test_random_formulas() -> None:
    chance = random.Random(0)
    text = "state def M { attribute n : Integer := 0; entry; then Idle; state Idle; "
    text += "transition go first Idle accept Go do assign n := 1 then Idle; }"
    for _ in range(ROUNDS):
        check(text, tuple(" ".join(chance.choices(FORMULA_WORDS, k=chance.randint(0, 6))) for _ in range(20)))
