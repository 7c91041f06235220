"""Tracing from each state and transition back to requirements, and the three figures of coverage."""

from collections import defaultdict
from typing import NamedTuple

from statecert.base.source import Span
from statecert.model.chart import State, Transition, Trigger
from statecert.model.system import System, path_prefix
from statecert.verify.results import Outcome, SystemResult


class Element(NamedTuple):
    system: str
    path: str
    kind: str
    span: Span
    requirements: tuple[str, ...]
    reach: str  # reachable, dead or undecided
    is_pinned: bool | None  # none if no mutant of it was tried

    @property
    def name(self) -> str:
        return self.path.removeprefix(path_prefix(self.system))


class Coverage(NamedTuple):
    result: SystemResult
    elements: tuple[Element, ...]

    def counted(self, reach: str) -> int:
        return sum(each.reach == reach for each in self.elements)

    @property
    def untraced(self) -> list[Element]:
        return [each for each in self.elements if not each.requirements]

    @property
    def mutated(self) -> list[Element]:
        return [each for each in self.elements if each.is_pinned is not None]


def coverage_of(system: System, result: SystemResult) -> Coverage:
    linked: dict[State | Transition | None, dict[str, None]] = defaultdict(dict)
    for link in system.links:
        ends = (link.element.source, link.element.target) if isinstance(link.element, Transition) else ()
        for each in (link.element, *ends):
            linked[each][link.requirement] = None
    outcomes: dict[str, set[Outcome]] = defaultdict(set)
    for mutant in result.mutants or ():
        if mutant.outcome is not Outcome.EQUIVALENT:
            outcomes[mutant.element].add(mutant.outcome)
    dead = {*result.unreachable_states, *result.dead_transitions}
    unreached = "undecided" if result.is_cut_short else "dead"

    def element(found: State | Transition) -> Element:
        reach = unreached if found.path in dead else "reachable" if result.checks_decided else "undecided"
        is_pinned = outcomes[found.path] == {Outcome.KILLED} if found.path in outcomes else None
        kind = "state" if isinstance(found, State) else "transition"
        return Element(system.name, found.path, kind, found.span, tuple(linked[found]), reach, is_pinned)

    elements = []
    for machine in system.written_machines:  # the state that is the whole machine counts only if it is linked
        whole = machine.top.children[0] if len(machine.top.children) == 1 and machine.top.children[0].children else None
        elements += [element(s) for s in machine.states if linked[s] or not (s.is_implicit or s is whole)]
        written = (each for each in machine.transitions if not each.in_activity)  # else its action stands for it
        written = (each for each in written if not (each.is_implied and each.source.is_hidden))
        elements += [element(t) for t in written if linked[t] or t.trigger is not Trigger.INITIAL]
    return Coverage(result, tuple(elements))
