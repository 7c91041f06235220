"""What a picture shows of a state's entry action."""

import re

from statecert.model.chart import Machine, State, Transition
from statecert.model.statements import Block, Opaque, Statement


def shown_entry(state: State, machine: Machine) -> Block:
    return tuple(each for each in state.entry if not _only_marks_the_start(each, machine.decisions[state]))


def _only_marks_the_start(statement: Statement, starts: list[Transition]) -> bool:
    """A bare name for an initial transition to hang on, as in `entry action initial; transition initial then A;`."""
    bare = re.fullmatch(r"entry\s+action\s+(\w+|'.*')\s*;", statement.span.text)
    if not (bare and isinstance(statement, Opaque)):
        return False
    return any(re.search(rf"\b(?:transition|first)\s+{re.escape(bare[1])}\s", each.span.text) for each in starts)
