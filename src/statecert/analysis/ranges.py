"""Interval analysis of a system: for each state, the range of each variable while that state is active."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property, partial, reduce
from math import inf

from statecert.analysis.intervals import Box, Interval, between, either
from statecert.analysis.thresholds import widening_thresholds
from statecert.analysis.transfer import Outcome, Transfer, in_any_order
from statecert.base.records import record
from statecert.model.chart import Machine, Shape, State, Transition, Trigger
from statecert.model.conflicts import Conflicts
from statecert.model.expr import TRUE, Expr, Number, Op, node
from statecert.model.footprints import commute
from statecert.model.system import Role, System

Values = dict[Expr, Interval]
Key = State | Transition | None  # the values in a state, those that a transition writes, or those that are sent

_EXACT_ROUNDS = 3  # how often a bound moves before it is widened
_MOST_WIDENINGS = 40
_NARROWING_PASSES = 4


@record
class Ranges:
    by_state: Mapping[State, Values]  # without the states that the analysis shows to be unreachable
    overall: Values  # of the variables
    given: Values  # of the inputs and payload fields


def analyse_ranges(system: System) -> Ranges:
    return _Analysis(system).ranges()


def _joined(into: Values, more: Mapping[Expr, Interval]) -> Values:
    return into | {term: into[term].join(known) if term in into else known for term, known in more.items()}


class _Analysis:
    def __init__(self, system: System) -> None:
        self._system, self._conflicts = system, Conflicts(system)
        self._variables = [attribute.term for attribute in system.with_role(Role.VARIABLE)]
        self._machine_of = {state: machine for machine in system.machines for state in machine.states}
        self._cells: dict[Key, Values] = {}
        self._moves: Counter[tuple[Key, Expr]] = Counter()
        self._foreign: dict[State, Values] = {}
        self._region_of = {
            state: next(
                b for a, b in zip(line[-2::-1], line[::-1], strict=False) if a.shape is Shape.PARALLEL or a is line[0]
            )
            for machine in system.machines
            for state, line in machine.lineage.items()
            if state is not machine.top
        }
        self._given = self._environment()

    def ranges(self) -> Ranges:
        system = self._system
        numbers = [*self._variables, *(field for event in system.events for field in event.fields)]
        if not any(term.sort.is_numeric for term in numbers):
            return Ranges({}, {}, self._given)
        if not system.machines:
            return Ranges({}, {term: self._first[term] for term in self._variables} if self._first else {}, self._given)
        self._ascend()
        for _ in range(_NARROWING_PASSES):
            if not self._descend():
                break
        by_state = {state: self._view(state) for state in self._region_of if state in self._cells}
        overall = reduce(
            _joined, (by_state.get(root, {}) for each in system.machines for root in each.top.children), Values()
        )
        return Ranges(by_state, overall, _joined(self._given, self._cells.get(None, {})))

    def _environment(self) -> Values:
        system = self._system
        inputs = system.with_role(Role.INPUT)
        box = Box({}).assuming(node(Op.AND, TRUE, *(limit for each in inputs for limit in each.ranges))) or Box({})
        given = {each.term: box[each.term] for each in inputs}
        external = {signal.event for machine in system.machines for signal in machine.external}
        for event in system.events:
            if event.path in external or any(meeting.event == event.path for meeting in system.rendezvous):
                box = Box({}).assuming(node(Op.AND, TRUE, *event.ranges)) or Box({})
                given = _joined(given, {field: box[field] for field in event.fields})
        return given

    def _ascend(self) -> None:
        self._absorb(self._cells, self._start(), widen=True)
        pending = dict.fromkeys(self._region_of)
        while pending:
            shared_changed = False
            while pending:
                state = next(iter(pending))
                del pending[state]
                for key in self._absorb(self._cells, self._from(state), widen=True):
                    if isinstance(key, State):
                        pending[key] = None
                    else:
                        shared_changed = True
            if shared_changed:
                self._foreign.clear()
                pending = dict.fromkeys(self._region_of)

    def _descend(self) -> bool:
        fresh: dict[Key, Values] = {}
        self._absorb(fresh, self._start(), widen=False)
        for state in self._region_of:
            self._absorb(fresh, self._from(state), widen=False)
        changed, self._cells = fresh != self._cells, fresh
        self._foreign.clear()
        return changed

    def _absorb(self, cells: dict[Key, Values], results: Iterator[tuple[Key, Values]], widen: bool) -> list[Key]:
        changed: list[Key] = []
        for key, values in list(results):
            old = cells.get(key)
            new = values if old is None else _joined(old, values)
            if new == old:
                continue
            if widen and old:
                new |= {t: self._widened(key, t, old[t], new[t]) for t in old if new[t] is not old[t]}
            above = self._machine_of[key].lineage[key][1:-1] if isinstance(key, State) else ()
            for each in (key, *reversed(above)):
                grown = _joined(cells.get(each, {}), new)
                if grown == cells.get(each):
                    break
                cells[each] = grown
                changed.append(each)
        return changed

    def _widened(self, key: Key, term: Expr, old: Interval, new: Interval) -> Interval:
        self._moves[key, term] += 1
        if self._moves[key, term] <= _EXACT_ROUNDS or not term.sort.is_numeric:
            return new
        stops = self._thresholds.get(term, []) if self._moves[key, term] <= _MOST_WIDENINGS else []
        below, above = bisect_right(stops, new.low), bisect_left(stops, new.high)
        low = old.low if new.low == old.low else stops[below - 1] if below else -inf
        high = old.high if new.high == old.high else stops[above] if above < len(stops) else inf
        return Interval(low, high)

    @cached_property
    def _thresholds(self) -> dict[Expr, list[Number]]:
        return widening_thresholds(self._system, self._given)

    def _view(self, state: State) -> Values:
        """The state's own values, and what concurrent regions and machines may have written since it was entered."""
        region = self._region_of[state]
        if region not in self._foreign:
            machine, foreign = self._machine_of[state], dict(self._ongoing)
            for writer, written in self._cells.items():
                if isinstance(writer, Transition) and (
                    self._machine_of[writer.source] is not machine or machine.orthogonal(region, writer.source)
                ):
                    for term, known in written.items():
                        if term not in self._given:  # an input that is assigned is picked anew after the step
                            foreign[term] = known.join(foreign.get(term, known))
            self._foreign[region] = foreign
        return _joined(self._cells[state], self._foreign[region])

    @cached_property
    def _ongoing(self) -> Values:
        havocs = (havoc for state in self._machine_of for havoc in state.ongoing if havoc.target not in self._given)
        return reduce(_joined, ({each.target: between(each.target.sort, each.low, each.high)} for each in havocs), {})

    @cached_property
    def _first(self) -> Box | None:
        """Before any machine starts."""
        first, attributes = Box(dict(self._given)), self._system.initialised
        for each in attributes:
            if each.initial:
                first = first.assigned(each.term, first.value(each.initial))
        return first.assuming(node(Op.AND, TRUE, *(limit for each in attributes for limit in each.ranges)))

    def _start(self) -> Iterator[tuple[Key, Values]]:
        if self._first is None:
            return
        transfers = {each: Transfer(each, self._conflicts) for each in self._system.starters}
        starts = [partial(transfer.enter, [machine.top]) for machine, transfer in transfers.items()]
        is_alone, races = len(starts) == 1, self._conflicts.at_the_start
        outcomes = starts[0](self._first) if is_alone else in_any_order(starts, races, self._first)
        yield from ((None, each.sent) for each in transfers.values())
        yield from self._entered(outcomes)

    def _entered(self, outcomes: list[Outcome]) -> Iterator[tuple[Key, Values]]:
        for leaves, box in outcomes:
            values = {term: box[term] for term in self._variables}
            yield from ((leaf, values) for leaf in leaves)

    def _from(self, state: State) -> Iterator[tuple[Key, Values]]:
        machine = self._machine_of[state]
        if state not in self._cells or not machine.leaving[state]:
            return
        before = Box(_joined(self._given, self._cells.get(None, {})) | self._view(state))
        for transition in machine.leaving[state]:
            box = before.assuming(node(Op.AND, transition.condition, transition.guard))
            if box is None:
                continue
            for term, known in self._same_step_writes(machine, transition):
                box = box.assigned(term, box[term].join(known))
            transfer = Transfer(machine, self._conflicts)
            outcomes = transfer.fire(transition, box)
            written = [term for term in transfer.written if term in self._cells[state] or term in self._given]
            after = reduce(either, (box for _, box in outcomes), None)
            if after and written:
                yield transition, {term: after[term] for term in written}
            if transfer.sent:
                yield None, transfer.sent
            if transition.target or written:
                yield from self._entered(outcomes)

    def _same_step_writes(self, machine: Machine, transition: Transition) -> Iterator[tuple[Expr, Interval]]:
        """Of those that can fire earlier in the same step, after the guard was read."""
        for other in filter(self._cells.__contains__, self._rivals.get(self._stimulus_class(transition), ())):
            neighbour = self._machine_of[other.source]
            if machine.orthogonal(other.source, transition.source) if neighbour is machine else self._meet_on(other):
                writes = self._cells[other].items()
                if self._position[other.source] < self._position[transition.source]:
                    yield from writes
                elif not (machine.is_ordered if neighbour is machine else self._system.keeps_order(machine, neighbour)):
                    own = self._conflicts.footprints(machine).firing(transition)
                    theirs = self._conflicts.footprints(neighbour).firing(other)
                    yield from ((t, known) for t, known in writes if t in own and not commute(own[t], theirs.get(t)))

    def _meet_on(self, transition: Transition) -> bool:
        system = self._system
        wanted = transition.signal
        return wanted is not None and any(system.event[each.event].is_a(wanted.event) for each in system.rendezvous)

    @cached_property
    def _position(self) -> dict[State, int]:
        return {state: position for position, state in enumerate(self._machine_of)}

    @cached_property
    def _rivals(self) -> dict[object, list[Transition]]:
        found: dict[object, list[Transition]] = defaultdict(list)
        for state, machine in self._machine_of.items():
            has_company = self._system.rendezvous or any(
                each.shape is Shape.PARALLEL for each in machine.lineage[state]
            )
            for transition in machine.leaving[state] if has_company else ():
                found[self._stimulus_class(transition)].append(transition)
        return found

    def _stimulus_class(self, transition: Transition) -> object:
        """Equal for transitions that one stimulus might fire together."""
        if transition.signal:
            return Trigger.EVENT if transition.signal.event in self._related_events else transition.signal.event
        return Trigger.URGENT if transition.is_urgent else transition

    @cached_property
    def _related_events(self) -> set[str]:
        return {path for event in self._system.events if event.generals for path in (event.path, *event.generals)}
