"""The machine that lets faults occur. It has one transition for each way in which the faults can change.

The environment can give a delivery that belongs to a fault only while the guard of that transition holds.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from statecert.base.source import Span
from statecert.model.build import add, all_of, and_, any_of, ite, le, lt, not_, or_
from statecert.model.chart import Event, Machine, Signal, State, Transition, Trigger
from statecert.model.expr import BOOL, FALSE, INT, ONE, TRUE, ZERO, Expr, const, var
from statecert.model.faults import Delivery, Fault, Hypothesis, Mode
from statecert.model.statements import Assign, Block, Havoc
from statecert.model.system import Attribute, Role, System, path_prefix

Names = frozenset[str]


class Search(NamedTuple):
    """For cut sets. It takes the place of the hypotheses."""

    order: int
    excluded: tuple[Names, ...] = ()  # no run has all the faults of one of these


def tallies(system: System) -> dict[str, Expr]:
    """For each fault, what holds in a search once it has occurred by itself."""
    caused = {name for each in system.faults for name in each.causes}
    is_once = {each.name for each in system.faults if each.is_injected and not each.is_transient} - caused
    return {each.name: each.present if each.name in is_once else each.counted for each in system.faults}


def including(sets: Iterable[Names], terms: Mapping[str, Expr]) -> Expr:
    """That the terms of all the faults of one of the sets hold."""
    return any_of(all_of(terms[name] for name in sorted(each)) for each in sets)


def with_injector(system: System, search: Search | None = None, may_stop: bool = False) -> System:
    """In place of any that it has. With `may_stop`, the start and each of its steps may be its last.

    In a search that goes for events too, so that a run which goes on only with further faults shows as a dead end.
    """
    return _Injector(without_injector(system), search, may_stop or search is not None).added()


def without_injector(system: System) -> System:
    path = _path_in(system)
    own = {each.event for each in system.machine[path].external} if path in system.machine else set()
    added = {term for each in system.faults for term in (each.counted, each.occurred) if term is not each.present}
    kept = (each for each in system.attributes if each.term not in added and not each.term.name.startswith(path))
    return replace(
        system,
        machines=tuple(each for each in system.machines if each.path != path),
        attributes=tuple(kept),
        events=tuple(each for each in system.events if each.path not in own),
        gates=(),
    )


def _path_in(system: System) -> str:
    return f"{path_prefix(system.name)}#faults"


class _Injector:
    def __init__(self, system: System, search: Search | None, may_stop: bool) -> None:
        self._system, self._search, self._path, self._tallies = system, search, _path_in(system), tallies(system)
        hypotheses = [Hypothesis(search.order, tuple(self._tallies), system.span)] if search else system.hypotheses
        binding = (each for each in hypotheses if each.most < len(each.among))
        self._limits = [(each, var(f"{self._path}#count{number}", INT)) for number, each in enumerate(binding, 1)]
        self._causes: dict[str, list[Fault]] = defaultdict(list)
        for fault in system.faults:
            for name in fault.causes:
                self._causes[name].append(fault)
        self._unset = {each.term for each in system.attributes if each.initial is None}
        self._first = {each.name: self._starts_by_itself(each) for each in system.faults}
        self._state = State(self._path, "faults", system.span, marked_final=True, is_implicit=True)
        self._attributes: list[Attribute] = []
        self._events: list[Event] = []
        self._transitions: list[Transition] = []
        self._gates: dict[Delivery, Transition] = {}
        allowed = not_(including(search.excluded if search else (), self._first))
        self._stopped = self._declare(var(f"{self._path}#stopped", BOOL), None, allowed) if may_stop else FALSE

    def _starts_by_itself(self, fault: Fault) -> Expr:
        starts = [
            e.present if e.is_injected and e.present in self._unset else FALSE
            for e in (fault, *self._causes[fault.name])
        ]
        return and_(starts[0], not_(any_of(starts[1:])))

    def added(self) -> System:
        system = self._system
        for hypothesis, count in self._limits:
            first = reduce(add, (ite(self._first[name], ONE, ZERO) for name in hypothesis.among))
            self._declare(count, first, le(count, const(hypothesis.most)))
        for fault in system.faults:
            self._add_fault(fault)
        for delivery in dict.fromkeys(e for f in system.faults if f.mode is Mode.SPURIOUS for e in f.deliveries):
            present = any_of(each.present for each in system.faults if delivery in each.deliveries)
            self._gate([delivery], f"spurious {len(self._gates) + 1}", present, (), system.span, self._stopped)
        if not self._transitions:
            return system
        top = State(f"{self._path}#top", "faults", system.span, children=(self._state,), is_implicit=True)
        start = Transition(f"{self._path}#start", "start", system.span, top, self._state, Trigger.INITIAL)
        signals = tuple(Signal(each.path) for each in self._events)
        machine = Machine(self._path, "faults", top, (start, *self._transitions), signals, is_stand_in=True)
        return replace(
            system,
            machines=(*system.machines, machine),
            attributes=(*system.attributes, *self._attributes),
            events=(*system.events, *self._events),
            gates=tuple((delivery, gate.path) for delivery, gate in self._gates.items()),
        )

    def _declare(self, term: Expr, initial: Expr | None, allowed: Expr = TRUE) -> Expr:
        ranges = () if allowed is TRUE else (allowed,)
        self._attributes.append(Attribute(term, self._system.span, Role.VARIABLE, initial, ranges, is_internal=True))
        return term

    def _gate(
        self, ways: Collection[Delivery], name: str, guard: Expr, effect: Block, span: Span, stopped: Expr
    ) -> None:
        effect += (Havoc(span, stopped),) * (stopped is not FALSE)
        signal, guard = Signal(next(iter(ways))[1].event), and_(not_(stopped), guard)
        if effect or guard is not TRUE:
            found = Transition(f"{self._path}#{name}", name, span, self._state, None, Trigger.EVENT, signal)
            self._transitions.append(replace(found, guard=guard, effect=effect, is_implied=True))
            self._gates |= dict.fromkeys(ways, self._transitions[-1])

    def _offer(self, fault: Fault, ending: str, guard: Expr, effect: Block) -> None:
        self._events.append(event := Event(fault.path + ending, fault.name + ending))
        self._gate([(self._path, Signal(event.path))], event.name, guard, effect, fault.span, self._stopped)

    def _add_fault(self, fault: Fault) -> None:
        span, tally, is_free = (
            fault.span,
            self._tallies[fault.name],
            any_of(e.occurred for e in self._causes[fault.name]),
        )
        limits = [(const(each.most), count) for each, count in self._limits if fault.name in each.among]
        values: dict[Expr, Expr] = {}
        if (limits or self._search) and tally is fault.counted:
            values[self._declare(tally, self._first[fault.name])], is_free = (
                or_(tally, not_(is_free)),
                or_(tally, is_free),
            )
        values = {count: ite(or_(is_free, le(most, count)), count, add(count, ONE)) for most, count in limits} | values
        if fault.is_injected or fault.causes:
            values[fault.present if fault.is_injected else self._declare(fault.occurred, FALSE)] = TRUE
        rests = [each - {fault.name} for each in (self._search.excluded if self._search else ()) if fault.name in each]
        allowed = or_(
            is_free, and_(not_(including(rests, self._tallies)), *(lt(count, most) for most, count in limits))
        )
        effect = (*fault.onset, *(Assign(span, *each) for each in values.items()))
        if fault.is_injected:
            self._offer(fault, "", and_(not_(fault.present), allowed), effect)
        else:
            self._gate(fault.deliveries, fault.name, allowed, effect, span, self._stopped if self._search else FALSE)
        if fault.is_transient:
            self._offer(fault, ".ends", fault.present, (*fault.recovery, Assign(span, fault.present, FALSE)))
