"""Findings about a definition that has several instances, in one system or in several.

An element is dead only if it is dead in every instance, and what is found in several is said once.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from statecert.base.diagnostics import Code
from statecert.base.source import Span
from statecert.model.chart import Machine, State, Transition, Trigger
from statecert.model.system import System, path_prefix
from statecert.verify.findings import listed
from statecert.verify.results import Finding, SystemResult

_OF_DEAD_PARTS = (Code.W_UNREACHABLE_STATE, Code.W_DEAD_TRANSITION, Code.W_EFSM_UNSATISFIABLE_GUARD)


class _Instance(NamedTuple):
    system: int
    machine: Machine
    element: State | Transition
    is_dead: bool

    @property
    def definition(self) -> tuple[bool, bool, Span, str]:
        return isinstance(self.element, State), self.element is self.machine.top, self.element.span, self.element.name


def _instances(number: int, system: System, result: SystemResult) -> Iterator[_Instance]:
    dead = {*result.unreachable_states, *result.dead_transitions}
    unsatisfiable = {each.element for each in result.findings if each.diagnostic.code in _OF_DEAD_PARTS}
    for machine in system.machines:
        written = (each for each in machine.states if not (each.is_action and each.is_implicit))
        yield from (_Instance(number, machine, each, each.path in dead) for each in written)
        for each in (each for each in machine.transitions if each.joins or not each.is_implied):
            # The list leaves out the initial ones.
            is_idle = each.trigger is Trigger.INITIAL and (each.path in unsatisfiable or each.source.path in dead)
            yield _Instance(number, machine, each, each.path in dead or is_idle)


def across_instances(systems: Sequence[System], results: Sequence[SystemResult]) -> tuple[SystemResult, ...]:
    if not any(each.element or each.named for result in results for each in result.findings):
        return tuple(results)
    return _Merger(systems, results).merged()


class _Merger:
    def __init__(self, systems: Sequence[System], results: Sequence[SystemResult]) -> None:
        self._results, self._at = results, dict[tuple[int, str], _Instance]()
        self._of: dict[Hashable, list[_Instance]] = defaultdict(list)
        for number, (system, result) in enumerate(zip(systems, results, strict=True)):
            for each in _instances(number, system, result):
                self._at[number, each.element.path] = each
                self._of[each.definition].append(each)
        self._live = {each.definition for each in self._at.values() if not each.is_dead}

    def merged(self) -> tuple[SystemResult, ...]:
        groups: dict[Hashable, list[tuple[int, Finding]]] = defaultdict(list)
        for number, result in enumerate(self._results):
            for position, finding in enumerate(result.findings):
                instance = self._at.get((number, finding.element)) if finding.element else None
                code, span = finding.diagnostic.code, finding.diagnostic.span
                if instance and code in _OF_DEAD_PARTS:
                    if instance.definition not in self._live:
                        groups[instance.definition].append((number, finding))
                elif instance:
                    groups[code, instance.definition].append((number, finding))
                else:
                    groups[number, code, span if finding.named else position].append((number, finding))
        kept: list[list[Finding]] = [[] for _ in self._results]
        for group in groups.values():
            kept[group[0][0]].append(self._said_once(group))
        live: list[set[str]] = [set() for _ in self._results]
        for each in self._at.values():
            if each.is_dead and each.definition in self._live:
                live[each.system].add(each.element.path)
        parts = zip(self._results, kept, live, strict=True)
        return tuple(replace(each, findings=tuple(own), live_elsewhere=frozenset(paths)) for each, own, paths in parts)

    def _said_once(self, group: list[tuple[int, Finding]]) -> Finding:
        number, first = group[0]
        if first.element and (number, first.element) in self._at:
            peers = self._of[self._at[number, first.element].definition]
            is_dead = first.diagnostic.code in _OF_DEAD_PARTS
            named = peers if is_dead else [self._at[own, each.element or ""] for own, each in group]
            systems = {each.system for each in named}
            peers = [each for each in peers if each.system in systems]
            if len(peers) == 1:
                return first
            # A guard that can hold in one instance is not unsatisfiable.
            first = next((each for _, each in group if each.diagnostic.code is Code.W_DEAD_TRANSITION), first)
            message = f"{first.diagnostic.message.removesuffix('.')} (in {listed(self._names(named, peers))})."
        elif len(group) > 1:
            message = f"{first.diagnostic.message} The same holds for {listed([f.named or '' for _, f in group[1:]])}."
        else:
            return first
        instances = tuple((self._results[own].name, each.diagnostic.message) for own, each in group)
        return replace(first, diagnostic=replace(first.diagnostic, message=message), instances=instances)

    def _names(self, named: Sequence[_Instance], peers: Sequence[_Instance]) -> list[str]:
        """The machine of each; or, where that has several, the state around it."""
        in_machine, is_one_system = Counter(each.machine for each in peers), len({each.system for each in peers}) == 1

        def name(instance: _Instance) -> str:
            machine, element = instance.machine, instance.element
            around = machine.lineage[element if isinstance(element, State) else element.source][-2:][0]
            path = machine.path if in_machine[machine] == 1 else around.path
            return path.removeprefix(path_prefix(self._results[instance.system].name)) if is_one_system else path

        return list(dict.fromkeys(map(name, named)))
