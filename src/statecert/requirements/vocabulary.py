"""Where there is no model, one that only declares the names that the sentences use."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from statecert.base.diagnostics import Code, Diagnostic
from statecert.base.sentences import ListedSentence
from statecert.base.source import Source
from statecert.frontend.project import LoadOptions, load_project
from statecert.model.system import Project
from statecert.syntax.inference import Names, inferred_types

_CONSTANT = re.compile(r"-?\d+(\.\d+)?|true|false")


def _in_quotes(name: str) -> str:
    """Even a plain name may be a keyword of SysML."""
    return "'" + re.sub(r"(['\\])", r"\\\1", name) + "'"


def _model_for(sentences: Sequence[ListedSentence], variables: Mapping[str, tuple[str, str]]) -> Source:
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


def with_specification(
    project: Project, listed: Sequence[ListedSentence] = (), variables: Mapping[str, tuple[str, str]] | None = None
) -> Project:
    """If it lacks nothing but a design, its sentences can still be checked against each other."""
    if {each.code for each in project.diagnostics if each.code.is_input_error} != {Code.E_NO_MACHINE}:
        return project
    stated = [each for each in project.requirements if each.sentences]
    sentences = [*listed, *(ListedSentence(e.id, text) for e in stated if not e.assumes for text in e.sentences)]
    if not sentences:
        return project
    free = load_project([_model_for(sentences, variables or {})], LoadOptions(sentences=sentences))
    why = "is left out: its 'assume constraint' needs a design to speak of."
    notes = (Diagnostic(Code.W_UNDECIDED, f"{each.id} {why}", each.span) for each in stated if each.assumes)
    return replace(project, specification=free.systems, diagnostics=(*project.diagnostics, *free.diagnostics, *notes))
