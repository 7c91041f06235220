"""Reads a counterexample that NuSMV or nuXmv printed back into a path of the lowered system."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from statecert.export.smv.legend import Legend
from statecert.lower.transition_system import Decision, Path
from statecert.model.expr import BOOL, INT, Expr, Value

_HEADING = re.compile(r"-> (State|Input): [\d.]+ <-")
_VALUE = re.compile(r"(\w+) = (\S+)")
_WORD = re.compile(r"(-?)0sd\d+_(\d+)")
_LOOP = "-- Loop starts here"


class UnreadableTraceError(Exception):
    """The text is not a run of the module."""


def is_trace_line(line: str) -> bool:
    return bool(_HEADING.fullmatch(line) or _VALUE.fullmatch(line)) or line.startswith(
        (_LOOP, "-- as demonstrated by", "Trace Description:", "Trace Type:")
    )


def read_paths(lines: Iterable[str], legend: Legend) -> list[Path]:
    """One path for each place where the loop may start, as the checker marks every state that looks like the last.

    A trace with no loop gives one finite path.
    """
    states, loop_starts = _states(lines)
    system = legend.exported.system
    inputs = {each.term: each.term for each in system.inputs}
    choices = {each.term: each.term for each in system.choices if each.term in legend.names}

    def values(state: Mapping[str, str], holders: Mapping[Expr, Expr]) -> dict[Expr, Value]:
        return {term: _value(state.get(legend.names[held]), held, legend) for term, held in holders.items()}

    def steps() -> Iterator[Decision]:
        for before, after in pairwise(states):  # the input of a step is printed with the state that it leads to
            command = _value(after.get(legend.names[legend.selector]), legend.selector, legend)
            yield Decision(int(command), values(before, inputs) | values(after, choices))

    start = values(states[0], inputs) | values(states[0], legend.at_start)
    path = legend.exported.lift(Path(Decision(None, start), tuple(steps()), values(states[-1], inputs)))
    return [replace(path, loop_start=at) for at in loop_starts if at < len(path.steps)] or [path]


def _states(lines: Iterable[str]) -> tuple[list[dict[str, str]], list[int]]:
    """Only changes are printed, so each state starts as a copy of the one before."""
    states: list[dict[str, str]] = []
    loop_starts: list[int] = []
    current: dict[str, str] = {}
    is_listed = True
    for line in lines:
        if heading := _HEADING.fullmatch(line):
            current = dict(current) if is_listed else current
            is_listed = heading[1] == "State"
            if is_listed:
                states.append(current)
        elif value := _VALUE.fullmatch(line):
            current[value[1]] = value[2]
        elif line == _LOOP:
            loop_starts.append(len(states))
    if not states:
        raise UnreadableTraceError("it has no states")
    return states, loop_starts


def _value(text: str | None, term: Expr, legend: Legend) -> Value:
    sort = term.sort
    if text is None:
        raise UnreadableTraceError(f"it gives no value for {legend.names[term]}")
    try:
        if sort is BOOL:
            return bool(("FALSE", "TRUE").index(text))
        if sort.literals:
            return legend.literals[sort].index(text)
        digits = _WORD.sub(r"\1\2", text).replace("f'", "")
        return int(digits) if sort is INT else Fraction(digits)
    except (ValueError, ZeroDivisionError) as problem:
        raise UnreadableTraceError(f"{text} is no value for {legend.names[term]}") from problem
