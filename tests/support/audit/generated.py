"""Large models for the report's tests."""

from itertools import pairwise
from random import Random


def _package(body: list[str], formula: str) -> str:
    events = [f"attribute def {each};" for each in ("Next", "Back", "Skip", "Abort")]
    return "\n".join(["package Large {", *events, "state def Plant {", *body, f"//@fsm:ltl {formula}", "}", "}", ""])


def nested(phases: int = 20, steps: int = 9) -> str:
    """A ring of phases, each a chain of steps: 200 states by default."""
    body = ["entry; then Phase0;"]
    for phase in range(phases):
        names = [f"Step{phase}_{each}" for each in range(steps)]
        body += [f"state Phase{phase} {{ entry; then {names[0]};", *(f"state {each};" for each in names)]
        body += [f"transition first {a} accept Next then {b};" for a, b in pairwise(names)]
        body += [f"transition first {names[4]} accept Back then {names[1]};", "}"]
        body.append(f"transition first Phase{phase}.{names[-1]} accept Skip then Phase{(phase + 1) % phases};")
    return _package(body, "G !Step2_3")


def flat(states: int = 200, shortcuts: int = 0) -> str:
    choice = Random(1).randrange
    body = ["entry; then S0;", *(f"state S{each};" for each in range(states))]
    body += [f"transition first S{each} accept Next then S{(each + 1) % states};" for each in range(states)]
    body += [
        f"transition first S{each % states} accept {('Skip', 'Back', 'Abort')[each // states]} then S{choice(states)};"
        for each in range(shortcuts)
    ]
    return _package(body, "G !S25")
