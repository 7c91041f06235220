"""Where there is no model, one that only declares the names that the sentences use."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from statecert.base.sentences import ListedSentence
from statecert.base.source import Source
from statecert.syntax.inference import Names, inferred_types

_CONSTANT = re.compile(r"-?\d+(\.\d+)?|true|false")


def _in_quotes(name: str) -> str:
    """Even a plain name may be a keyword of SysML."""
    return "'" + re.sub(r"(['\\])", r"\\\1", name) + "'"


def model_for(sentences: Sequence[ListedSentence], variables: Mapping[str, tuple[str, str]]) -> Source:
    """`variables` are those that a list declares, each with its type and any value."""
    declared = {tuple(name.split(".")): each for name, each in variables.items()}
    types = inferred_types((each.text for each in sentences), {names: kind for names, (kind, _) in declared.items()})

    def members(paths: Sequence[Names], depth: int) -> Iterator[str]:
        for name, group in groupby(paths, key=lambda each: each[depth]):
            own = list(group)
            if inner := [each for each in own if len(each) > depth + 1]:
                yield f"part {_in_quotes(name)} {{ {' '.join(members(inner, depth + 1))} }}"
            elif _CONSTANT.fullmatch(value := declared.get(own[0], ("", ""))[1].removesuffix(";")):
                yield f"attribute {_in_quotes(name)} : {types[own[0]]} = {value};"
            else:
                yield f"in attribute {_in_quotes(name)} : {types[own[0]]};"

    machine = "exhibit state '#design' { entry; then '#any'; state '#any'; }"
    lines = ("private import ScalarValues::*;", "part requirements {", machine, *members(sorted(types), 0), "}", "")
    return Source("<the names in the sentences>", "\n".join(lines))
