"""Reads the topology of each system, and of each assembly of parts that has no behaviour."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.frontend.instance import anatomy
from statecert.frontend.instance.anatomy import Anatomy
from statecert.frontend.instance.choices import Choices, Key
from statecert.frontend.instance.roots import Root, Roots
from statecert.frontend.instance.survey import Survey, survey_of
from statecert.frontend.instance.world import World
from statecert.frontend.problems import Problems
from statecert.frontend.semantic.declarations import Declaration
from statecert.frontend.semantic.kinds import CONNECTORS, Kind, Modifier
from statecert.frontend.semantic.model import SemanticModel
from statecert.frontend.structure.graph import PartGraph
from statecert.frontend.structure.joints import Joints
from statecert.model.connectivity import analysed
from statecert.model.system import Rendezvous
from statecert.model.topology import Omission, Topology
from statecert.syntax.formula import path_parts

MAX_PARTS, MAX_CONNECTIONS = 1000, 10_000


class Subject(NamedTuple):
    name: str
    root: Root
    picks: Mapping[Key, str] = {}
    rendezvous: Sequence[Rendezvous] = ()


class _SameChoices(Choices):
    """As a system was configured, though here more parts have instances of their own, and so other paths."""

    def __init__(self, picks: Mapping[Key, str]) -> None:
        self._numbers: dict[Key, int] = {}
        super().__init__(self._numbers)
        self._wanted = picks

    def pick(self, key: Key, options: Sequence[str]) -> int:
        wanted = self._wanted.get(key) or self._wanted.get(tuple(re.sub(r"\[\d+]$", "", each) for each in key), "")
        self._numbers[key] = options.index(wanted) if wanted in options else 0
        return super().pick(key, options)


def assemblies(model: SemanticModel, parts: Anatomy, roots: Roots, top: str | None) -> list[Root]:
    """The outermost parts that are made of parts and belong to no system, or the one that `top` names."""
    world, features = World(model, parts, model.files[:1], Choices({})), model.features

    def within(scope: Declaration) -> Iterator[Declaration]:
        for each in scope.members:
            is_part = each.kind is Kind.PART and (each.is_definition or anatomy.is_composite(features.of(each)))
            if is_part and (top or each.is_definition or scope.kind is Kind.PACKAGE):
                yield from [each] * any(e.kind is Kind.PART for e in anatomy.parts_of(features.of(each)))
            yield from within(each) if each.kind in (Kind.PACKAGE, Kind.PART) else ()

    systems = {each.feature.own for each in roots.found}
    found = [e for file in model.inputs for e in within(file) if not parts.holds_machines(features.of(e))]
    if top:
        names = path_parts(top)
        found = [each for each in found if world.place(each).names[-len(names) :] == names]
        if len(found) > 1:
            one, other = (world.place(each).path for each in found[:2])
            raise error(Code.E_AMBIGUOUS_NAME, f"--top {top} could be {one} or {other}")
        return [Root(world.place(each), False) for each in found if each not in systems]
    used = roots.covered | {one for each in found for one in parts.covered(features.of(each)) if one is not each}
    is_template = {each for each in found if each.is_definition or Modifier.ABSTRACT in each.modifiers}
    return [Root(world.place(each), False) for each in found if each not in systems and each not in used & is_template]


def topology_of(model: SemanticModel, parts: Anatomy, subject: Subject, problems: Problems) -> Topology:
    """It is read in a world of its own, so that it cannot change what is verified."""
    name, root, picks, rendezvous = subject
    world = World(model, parts, root.way, choices := _SameChoices(picks))
    world.tells_parts_apart = True
    survey = survey_of(world)
    joints = Joints(survey, rendezvous)
    if len(joints.found) > MAX_CONNECTIONS:
        raise error(Code.E_LIMIT, f"--topology takes up to {MAX_CONNECTIONS:,} connections", world.root.span)
    graph = PartGraph(survey, joints.found)
    if len(graph.parts) > MAX_PARTS:
        message = f"--topology takes up to {MAX_PARTS:,} parts, and {name} has {len(graph.parts):,}"
        raise error(Code.E_LIMIT, message, world.root.span, "pick one of its parts with --top")
    for key in (key for each in survey.parts for key in world.configured.get(each, ())):
        choices.matters(key)
    for each in world.optional:
        choices.matters(each.names)
    assumed = (each for each in choices.made if each not in picks.values())
    notes = (*(f"of several configurations, this is the one with {each}" for each in assumed), *graph.notes)
    left_out = tuple(dict.fromkeys((*joints.left_out, *_unknown_parts(survey))))
    problems.add(*(Diagnostic(Code.W_UNREAD, f"in the topology, {each.reason}", each.span) for each in left_out))
    problems.add(*world.ledger.problems.errors)
    return analysed(Topology(name, graph.parts, graph.connections, left_out=left_out, notes=(*dict.fromkeys(notes),)))


def _unknown_parts(survey: Survey) -> Iterator[Omission]:
    world, known = survey.root.world, set(survey.parts)
    for part in (each for each in survey.parts if each.kind is Kind.PART):
        for lost in part.feature.missing:
            yield Omission(f"what {part.label} holds is left out: {lost.span.one_line} is not found", lost.span)
        for inner in (part.of(each) for each in part.feature.usages if anatomy.is_composite(each)):
            if inner.kind is Kind.PART and inner not in known and inner not in world.copies:
                why = "it contains itself" if inner.is_recursive else "its multiplicity is not a constant"
                yield Omission(f"{inner.label} is left out: {why}", inner.span)
            elif inner.kind in CONNECTORS and inner not in known and inner not in world.copies:
                yield Omission(f"{inner.label} is left out: its multiplicity is not a constant", inner.span)
