"""What the generators share."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Promela:
    """Written for SPIN. Its assertions and its `ltl` claim, if any, are all the properties."""

    text: str


@dataclass(frozen=True)
class Automata:
    """Written for TChecker. The first property holds if no state has all the labels."""

    text: str
    labels: str


def package(directives, body, definitions=""):
    """Each event that is accepted and not among the definitions is declared."""
    accepted = dict.fromkeys(re.findall(r"accept ([A-Z]\w*)", definitions + body))
    events = "".join(f"item def {each};\n" for each in accepted if f"item def {each} " not in definitions)
    comments = "".join(f"//@fsm:{each}\n" for each in directives)
    imports = "".join(f"private import {each}::*;\n" for each in ("ScalarValues", "SI", "RealFunctions"))
    return f"package Benchmark {{\n{imports}{events}{definitions}\npart bench {{\n{comments}{body}}}\n}}\n"


def part(name, states, transitions, attributes="", start=""):
    """It starts in the first state. One whose name ends with `.` is final."""
    declared = (
        f"//@fsm:final\nstate {each[:-1]};" if each.endswith(".") else f"state {each}{'' if '{' in each else ';'}"
        for each in states
    )
    lines = [f"entry{start and ' '}{start}; then {states[0].split()[0]};", *declared]
    lines += [f"transition first {each};" for each in transitions]
    machine = "".join(f"    {line}\n" for line in lines)
    return f"part {name} {{ {attributes}\n  exhibit state m {{\n{machine}  }}\n}}\n"


def do(*actions):
    return f"do action {{ {' then '.join(f'{each};' for each in actions)} }}"


def integers(*names, first=0):
    return "".join(f"attribute {name} : Integer := {first}; " for name in names)
