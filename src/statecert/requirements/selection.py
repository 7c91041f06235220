"""`--only`: a project with just the properties that some IDs name."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from statecert.base.diagnostics import Code, Diagnostic, did_you_mean
from statecert.model.system import Project, Property


def narrowed(project: Project, wanted: Sequence[str]) -> Project:
    """A requirement stands for its properties, and for those of the requirements below it."""
    claims = [each for system in project.systems for each in system.properties]
    known = {*(each.id for each in claims), *(each.id for each in project.requirements)}
    names = [name for each in wanted for name in ([each] if each in known else map(str.strip, each.split(",")))]
    picked = {name: _named(name, claims, project) for name in names}
    if lost := [name for name, found in picked.items() if not found]:
        errors = [] if project.has_errors else [_nothing_named(name, known) for name in lost]
        return _with_only(set(), replace(project, diagnostics=(*project.diagnostics, *errors)))
    return _with_only(_with_contracts({each for found in picked.values() for each in found}, project), project)


def _with_contracts(kept: set[Property], project: Project) -> set[Property]:
    """With the properties that prove what they may rest on."""
    wholes = {each.whole for each in project.systems if each.whole and not kept.isdisjoint(each.properties)}
    pieces = [each for each in project.systems if each.whole in wholes]
    spans = {each.span for piece in pieces for each in piece.assumptions if each.contract}
    return kept | {each for piece in pieces for each in piece.properties if each.span in spans}


def _named(name: str, claims: list[Property], project: Project) -> list[Property]:
    children = defaultdict(list)
    for each in project.requirements:
        for parent in each.parents:
            children[parent].append(each.id)
    family = [name]
    for member in family:
        family += children.pop(member, ())
    ids = set(family)
    return [each for each in claims if each.id == name or not ids.isdisjoint(each.requirements)]


def _nothing_named(name: str, known: set[str]) -> Diagnostic:
    what = "a requirement that has no property" if name in known else "no property and no requirement"
    hint = None if name in known else did_you_mean(name, known)
    return Diagnostic(Code.E_UNKNOWN_NAME, f"--only {name} names {what}", help=hint)


def _with_only(kept: set[Property], project: Project) -> Project:
    """Each requirement remembers what it has lost, so that it cannot pass on the rest."""
    systems, left_out, lost = [], [], defaultdict[str, list[str]](list)
    for system in project.systems:
        others = [each for each in system.properties if each not in kept]
        if own := tuple(each for each in system.properties if each in kept):
            systems.append(replace(system, properties=own, left_out=tuple(each.id for each in others)))
        for each in others:
            left_out.append((system.name, each.id))
            for name in each.requirements:
                lost[name].append(each.id)
        for link in () if own else system.links:
            lost[link.requirement].append(system.name)
    requirements = tuple(replace(each, left_out=tuple(dict.fromkeys(lost[each.id]))) for each in project.requirements)
    return replace(project, systems=tuple(systems), requirements=requirements, left_out=tuple(left_out))
