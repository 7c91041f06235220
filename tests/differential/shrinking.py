"""Cuts a model down: at random, or while it fails in the same way."""

import re
from random import Random

from differential.comparison import BadModelError, compare
from differential.state_graph import TooLargeError

_CLAUSES = re.compile(r" do action \{.*\}(?= then \S+;|;)| if [^{};]*?(?= do | then )| (then )?(assign|send) [^;]*;")


def _smaller(lines, position):
    line = lines[position]
    indent = line[: len(line) - len(line.lstrip())]
    end = lines.index(f"{indent}}}", position) if line.endswith("{") else position
    yield lines[:position] + lines[end + 1 :]
    for clause in _CLAUSES.finditer(line):
        yield [*lines[:position], line[: clause.start()] + line[clause.end() :], *lines[position + 1 :]]


def thinned(text):
    """Without many of its transitions, triggers, guards, effects and states. What is left is often degenerate, as when
    a machine is always busy, and simplifying its constants then takes paths that fuller models never do."""
    random = Random(text)
    share = random.uniform(0.3, 0.9)

    def is_dropped(name, rest):
        return len(re.findall(rf"\b{name}\b", rest)) == 1 and random.random() < share

    def without_transition(found):
        line = re.sub(r" accept \w+(?= if | do | then )", "", found[0]) if random.random() < share / 4 else found[0]
        return "" if is_dropped(found[1], text) else _CLAUSES.sub(without_clause, line)

    def without_clause(found):
        return "" if random.random() < share / 2 else found[0]

    thin = re.sub(r" *transition (\w+) first .*\n", without_transition, text)
    return re.sub(r" *state (\w+);\n", lambda found: "" if is_dropped(found[1], thin) else found[0], thin)


def shrink(text, way, subject):
    def still_fails(lines):
        try:
            return any(each[1] == subject for each in compare("\n".join(lines), [way]).disagreements)
        except (BadModelError, TooLargeError):
            return False

    lines, before = text.split("\n"), None
    while lines != before:
        before = lines
        for position in reversed(range(len(lines) - 1)):
            if lines[position].strip() != "}":
                lines = next(filter(still_fails, _smaller(lines, position)), lines)
    return "\n".join(lines)
