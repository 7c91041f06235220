"""One guarded command for each stimulus, and the fairness that goes with them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain

from statecert.base.diagnostics import Code, error
from statecert.lower.choices import for_some_choice
from statecert.lower.execution import Execution, Setting
from statecert.lower.in_turn import fire_in_turn
from statecert.lower.layout import Layout
from statecert.lower.machines import LoweredMachine
from statecert.lower.queues import Queue
from statecert.lower.races import Run, in_any_order
from statecert.lower.selection import select
from statecert.lower.store import Store
from statecert.lower.timers import Timers
from statecert.lower.transition_system import Command, TransitionSystem, Variable
from statecert.model.build import (
    add,
    all_of,
    and_,
    any_of,
    divides_by_zero,
    eq,
    ite,
    le,
    lt,
    not_,
    or_,
    sub,
    substitute,
)
from statecert.model.chart import Signal, Transition, Trigger
from statecert.model.conflicts import Conflicts, Race
from statecert.model.expr import FALSE, INT, ONE, TRUE, ZERO, Expr, Fact, atom, atoms_of, const, delivery
from statecert.model.statements import Assign, Block, Havoc, read_by, statements_in
from statecert.model.system import Reading, Role, System
from statecert.model.witness import Act, Cause, Stimulus, Turn, stimulus_for

Payload = Mapping[Expr, Expr]


def lower(system: System) -> TransitionSystem:
    ranges = [(limit, each.span) for each in system.with_role(Role.INPUT) for limit in each.ranges]
    for limit, span in (*ranges, *((limit, system.span) for event in system.events for limit in event.ranges)):
        if divides_by_zero(limit) is not FALSE:
            raise error(
                Code.E_UNSUPPORTED, "a range of an input or a payload with a divisor that varies is not supported", span
            )
    return _Lowering(system).transition_system()


class _Lowering:
    def __init__(self, system: System) -> None:
        self._system, self._timers_wait = system, system.reading is Reading.TIMERS_WAIT
        self._choices: dict[Expr, Variable] = {}
        queues = {machine.path: Queue(system, machine, "queue", system.queued[machine]) for machine in system.machines}
        layouts = [Layout(system, machine) for machine in system.machines]
        states = {atom(Fact.ACTIVE, each.path): one.active(each) for one in layouts for each in one.machine.states}
        self._machines = {e.machine: LoweredMachine(system, e, queues[e.machine.path], states) for e in layouts}
        read = [part for each in system.statements() for part in read_by(each)]
        read += (each.guard for each in system.transition.values() if each.is_decision)
        read += (each.initial for each in system.attributes if each.initial)
        self._states_read = {each: states[each] for each in atoms_of(*read)}  # within a step, as it found them
        self._named = frozenset(atoms_of(*system.formulas))
        watched = {system.state[each.name] for each in self._named if each.value[0] is Fact.EXITED}
        watched |= {each.source for each in system.transition.values() if each.trigger is Trigger.UNSCHEDULED}
        watched |= {region for machine in system.machines for region in machine.threads}
        needs_exit = {
            above
            for machine in system.machines
            for state in machine.states
            if state.exit or state in watched or state in machine.remembered
            for above in machine.lineage[state]
        }
        timers = Timers(system)
        self._setting = Setting(system, Conflicts(system), queues, timers, frozenset(watched), frozenset(needs_exit))
        self._affinities: dict[tuple[str, ...], None] = {}
        self._state = [variable for machine in self._machines.values() for variable in machine.variables]
        self._state += [
            Variable(each.term, each.term.name, carries=each.term) for each in system.with_role(Role.VARIABLE)
        ]
        self._state += timers.variables
        self._state_terms = {variable.term for variable in self._state}
        self._with_changes = [machine for machine in self._machines.values() if machine.layout.tried]
        self._queues = [queue for machine in self._machines.values() for queue in (machine.queue, machine.deferred)]
        self._scratch = {term: value for queue in self._queues for term, value in queue.scratch.items()}
        self._blame = {each.path: (not each.declared_capacity, n) for n, each in enumerate(system.machines)}
        self._possible: dict[Command, Expr] = {}

    def transition_system(self) -> TransitionSystem:
        system = self._system
        commands = [command for machine in self._machines.values() for command in self._commands_of(machine)]
        for meeting in system.rendezvous:
            commands.append(self._external([self._machines[each] for each in meeting.machines], Signal(meeting.event)))
        commands = [self._wait(), *(command for command in commands if command.offered is not FALSE)]
        start = self._start()
        definitions = {term: meaning for machine in self._machines.values() for term, meaning in machine.definitions()}
        tolerances = self._setting.timers.inputs
        inputs = [each for each in system.with_role(Role.INPUT) if each.term not in tolerances]
        return TransitionSystem(
            state=tuple(self._state),
            inputs=(*(Variable(e.term, e.term.name, carries=e.term) for e in inputs), *tolerances.values()),
            choices=tuple(self._choices.values()),
            input_ranges=tuple(substitute(limit, {}) for each in inputs for limit in each.ranges),
            start=start,
            commands=tuple(commands),
            definitions=definitions,
            progress=tuple(condition for condition in self._progress() if condition is not TRUE),
            fairness=tuple(substitute(fair.formula, definitions) for fair in system.fairness),
            affinities=tuple(self._affinities),
            runs=(
                *(tuple(e.term.name for e in queue.variables) for queue in self._queues if queue.variables),
                *self._of_faults(),
            ),
            mailboxes={
                path: tuple(each.term.name for each in queue.variables)
                for path, queue in self._setting.queues.items()
                if queue.variables
            },
        )

    def _of_faults(self) -> Iterator[tuple[str, ...]]:
        """Each fault's variables, with the choices of their first values."""
        for terms in (each.terms for each in self._system.faults):
            yield tuple(name for term in terms for name in (f"{term.name}#any1", term.name))

    def _commands_of(self, machine: LoweredMachine) -> Iterator[Command]:
        chart = machine.layout.machine
        urgent = Stimulus(Cause.URGENT, (chart,))
        store = self._begin(urgent)
        store.note(Fact.INTERNAL, chart.path)
        self._react(store, machine, [each for each in chart.transitions if each.is_urgent], {})
        yield self._finish(store, urgent, machine.urgent, is_pressing=True)
        for signal in machine.deferred.signals:
            yield self._recall(machine, signal)
        for signal in machine.queue.signals:
            yield self._dequeue(machine, signal)
        for transition in chart.transitions:
            if transition.fires_alone:
                yield self._alone(machine, transition)
        for signal in chart.external:
            yield self._external([machine], signal)

    def _begin(self, stimulus: Stimulus, payload: Payload | None = None) -> Store:
        store = Store(self._choices, {**self._states_read, **(payload or {})}, self._scratch)
        for machine in self._with_changes:
            machine.remember_changes(store, is_stepping=machine.layout.machine in stimulus.machines)
        if stimulus.signal and stimulus.machines[0].takes_events:
            event = self._system.event[stimulus.signal.event]
            store.note(Fact.ANY_EVENT)
            for path in (event.path, *event.generals):
                store.note(Fact.DELIVERED, path)
                for each in (delivery(machine.path, path) for machine in stimulus.machines):
                    store.note(Fact.DELIVERED_TO, each.name, const(each in self._named))
        return store

    def _finish(
        self,
        store: Store,
        stimulus: Stimulus,
        offered: Expr,
        is_pressing: bool = False,
        payload: Payload | None = None,
        ticks: Expr = ZERO,
    ) -> Command:
        if self._system.outputs:
            self._set_outputs(store)
        self._affinities |= dict.fromkeys(tuple(term.name for term in terms) for terms in store.affinities)
        clear = [not_(blocker) for blocker in store.blockers]
        command = Command(
            stimulus,
            offered,
            and_(offered, *clear),
            {term: value for term, value in store.values.items() if term in self._state_terms and value is not term},
            {fact: any_of(conditions) for fact, conditions in store.facts.items()},
            self._faults(store),
            ticks,
            payload or {},
            tuple(store.arbitrary),
            tuple(store.owners),
            tuple(store.turns),
            tuple(store.rounded),
        )
        if is_pressing:
            where, overfull = stimulus.machines[0].path, chain.from_iterable(store.overfull.values())
            self._possible[command] = and_(offered, for_some_choice(clear, self._choices, overfull, where))
        return command

    def _faults(self, store: Store) -> dict[Expr, Expr]:
        """Where a declared size stops the step anyway, the default size of another queue is not to blame."""
        faults, is_stopped = {fault: any_of(conditions) for fault, conditions in store.faults.items()}, store.dropped
        for path in sorted(store.overfull, key=self._blame.__getitem__):
            is_full = any_of(store.overfull[path])
            faults[atom(Fact.QUEUE_FULL, path)], is_stopped = and_(is_full, not_(is_stopped)), or_(is_stopped, is_full)
        return faults

    def _run_all(self, store: Store, races: Sequence[Race], parts: Sequence[tuple[Turn, Expr, Run]]) -> None:
        with in_any_order(store, self._setting.queues, races, parts) as runs:
            for (_, condition, _), run in zip(parts, runs, strict=True):
                if condition is TRUE:
                    run()
                else:
                    store.branch([(condition, run)])

    def _set_outputs(self, store: Store) -> None:
        parts = []
        for chart, state, number in self._system.outputs:
            layout = self._machines[chart].layout
            run = partial(Execution(self._setting, layout, store).run, [state.ongoing[number]], state.path)
            parts.append((Turn(Act.OUTPUT, state.path, number), substitute(layout.active(state), store.values), run))
        self._run_all(store, self._setting.conflicts.among_outputs, parts)

    def _start(self) -> Command:
        system = self._system
        idle = {term: value for machine in self._machines.values() for term, value in machine.idle.items()}
        store = Store(self._choices, idle | dict.fromkeys(self._states_read, FALSE), self._scratch)
        for each in system.initialised:
            store[each.term] = (
                store.read(each.initial, each.span) if each.initial else store.any_value(each.term, None, None)
            )
        sets_an_input = any(each.role is Role.INPUT for each in system.initialised)
        ranged = system.attributes if sets_an_input else system.initialised
        ranged = [each for each in ranged if each.term not in self._setting.timers.inputs]
        self._setting.timers.round_afresh(store)
        allowed = all_of(store.read(limit, each.span) for each in ranged for limit in each.ranges)
        parts = []
        for chart in system.starters:
            run = partial(Execution(self._setting, self._machines[chart].layout, store).enter, [chart.top])
            parts.append((Turn(Act.START, chart.path), TRUE, run))
        self._run_all(store, self._setting.conflicts.at_the_start, parts)
        return self._finish(store, Stimulus(Cause.START), allowed)

    def _select(
        self,
        store: Store,
        machine: LoweredMachine,
        candidates: Sequence[Transition],
        payload: Payload,
        seen: Mapping[Expr, Expr] | None = None,
    ) -> tuple[dict[Transition, Expr], Expr]:
        enabled = {transition: machine.read_guard(store, transition, payload, seen or {}) for transition in candidates}
        outer_first = self._system.reading is Reading.OUTER_FIRST
        return select(store, machine.layout, enabled, outer_first), any_of(enabled.values())

    def _fire(self, store: Store, machine: LoweredMachine, fires: Mapping[Transition, Expr], moves: Expr) -> None:
        Execution(self._setting, machine.layout, store).fire_all(fires, machine.is_asked)
        self._note_moves(store, machine, moves)

    def _note_moves(self, store: Store, machine: LoweredMachine, moves: Expr) -> None:
        store.note(Fact.MOVED, machine.layout.machine.path, moves)
        machine.recall_from(store, ONE, moves)

    def _react(self, store: Store, machine: LoweredMachine, candidates: Sequence[Transition], payload: Payload) -> Expr:
        if self._system.reading is Reading.GUARDS_IN_TURN and not machine.layout.machine.in_transit:
            moves = fire_in_turn(store, machine, Execution(self._setting, machine.layout, store), candidates, payload)
            self._note_moves(store, machine, moves)
        else:
            fires, moves = self._select(store, machine, candidates, payload)
            self._fire(store, machine, fires, moves)
        return moves

    def _deliver(self, store: Store, machine: LoweredMachine, signal: Signal, payload: Payload) -> tuple[Expr, Expr]:
        """When a transition fires, and when the event is deferred."""
        moves = self._react(store, machine, machine.accepting(signal), payload)
        return moves, self._keep(store, machine, signal, payload, moves)

    def _keep(self, store: Store, machine: LoweredMachine, signal: Signal, payload: Payload, moves: Expr) -> Expr:
        keeps = machine.keeps(store, signal, moves)
        store.branch([(keeps, partial(machine.deferred.append, store, signal, payload))])
        return keeps

    def _observe(self, store: Store, machine: LoweredMachine, signal: Signal) -> Callable[[Expr, Expr], None]:
        """Runs the receipts as if a transition fired. What it returns sets that right, given what `_deliver` does."""
        chart, execution = machine.layout.machine, Execution(self._setting, machine.layout, store)
        receipts = [each for event, each in chart.receipts if event == signal.event]
        accepted: Block = sum((each.accepted for each in receipts), ())
        execution.run(accepted, chart.top.path)

        def settle(moves: Expr, keeps: Expr) -> None:
            for term in dict.fromkeys(e.target for e in statements_in(accepted) if isinstance(e, Assign | Havoc)):
                store[term] = ite(moves, store[term], term)
            for each in receipts:
                store.branch([(not_(or_(moves, keeps)), partial(execution.run, each.discarded, chart.top.path))])

        return settle

    def _external(self, machines: Sequence[LoweredMachine], signal: Signal) -> Command:
        event = self._system.event[signal.event]
        stimulus = Stimulus(Cause.ENVIRONMENT, tuple(machine.layout.machine for machine in machines), signal)
        store = self._begin(stimulus)
        payload = {field: store.choice(field.name, field.sort, f"the payload {field.name}") for field in event.fields}
        is_spurious, gate = self._system.is_spurious(stimulus), self._system.gate(stimulus)
        offered = [machine.can_take_one if is_spurious else machine.is_idle for machine in machines]
        offered += (substitute(limit, {}) for limit in (*event.ranges, gate.guard if gate else TRUE))
        if len(machines) == 1:
            self._deliver(store, machines[0], signal, payload)
        elif self._system.is_frame(stimulus.machines, signal):
            for machine in machines:
                fires, moves = self._select(store, machine, machine.accepting(signal), payload, store.values)
                self._fire(store, machine, fires, moves)
                self._keep(store, machine, signal, payload, moves)
        else:
            selected = [self._select(store, machine, machine.accepting(signal), payload) for machine in machines]
            parts = []
            for chart, machine, (fires, moves) in zip(stimulus.machines, machines, selected, strict=True):
                parts.append((Turn(Act.MEET, chart.path), TRUE, partial(self._fire, store, machine, fires, moves)))
                offered.append(or_(moves, *(machine.guard_fails(each, payload) for each in fires)))
            races = self._setting.conflicts.in_meeting(stimulus.machines, [list(fires) for fires, _ in selected])
            self._run_all(store, races, parts)
        if gate and stimulus.machines[0].takes_events:
            store.note_read(gate.guard)
            Execution(self._setting, machines[0].layout, store).run(gate.effect, gate.path)
        return self._finish(store, stimulus, all_of(offered), payload=payload)

    def _dequeue(self, machine: LoweredMachine, signal: Signal) -> Command:
        stimulus = Stimulus(Cause.QUEUE, (machine.layout.machine,), signal)
        is_head, payload = machine.queue.peek(ONE, signal)
        store = self._begin(stimulus, payload)
        store.note(Fact.INTERNAL, machine.layout.machine.path)
        machine.queue.remove(store, ONE)
        settle = self._observe(store, machine, signal)
        settle(*self._deliver(store, machine, signal, payload))
        offered = and_(machine.can_take_one, is_head)
        return self._finish(store, stimulus, offered, is_pressing=True)

    def _recall(self, machine: LoweredMachine, signal: Signal) -> Command:
        stimulus = Stimulus(Cause.RECALL, (machine.layout.machine,), signal)
        is_next, payload = machine.deferred.peek(machine.cursor, signal)
        store = self._begin(stimulus, payload)
        store.note(Fact.INTERNAL, machine.layout.machine.path)
        settle = self._observe(store, machine, signal)
        fires, moves = self._select(store, machine, machine.accepting(signal), payload)
        keeps = machine.keeps(store, signal, moves)
        store.branch([(not_(keeps), partial(machine.deferred.remove, store, machine.cursor))])
        machine.recall_from(store, ite(keeps, add(machine.cursor, ONE), machine.cursor), TRUE)
        self._fire(store, machine, fires, moves)
        settle(moves, keeps)
        return self._finish(
            store, stimulus, and_(not_(machine.urgent), machine.is_recalling, is_next), is_pressing=True
        )

    def _alone(self, machine: LoweredMachine, transition: Transition) -> Command:
        layout, delay = machine.layout, transition.delay
        stimulus = stimulus_for(transition, layout.machine)
        store = self._begin(stimulus)
        if delay is None:
            is_due = machine.may_be_enabled(transition)
        else:
            timer = layout.timer[transition]
            is_due = and_(layout.active(transition.source), eq(timer, ZERO), not_(layout.machine.silenced))
            is_due = and_(is_due, machine.may_be_enabled(transition)) if self._timers_wait else is_due
            again = self._setting.timers.first_ticks(store, transition) if transition.repeats else None
            store[timer] = again or layout.idle[timer]
            store.note(Fact.TIMER_SPENT, transition.path, not_(machine.guard(transition, {})))
        self._react(store, machine, [transition], {})
        offered = is_due if transition.in_activity else and_(machine.is_idle, is_due)
        return self._finish(store, stimulus, offered, is_pressing=transition.trigger is not Trigger.UNSCHEDULED)

    def _timers(self) -> dict[Expr, Expr]:
        """Each with when it waits at zero, and lets time pass."""
        timers = ((chart, term) for chart, machine in self._machines.items() for term in machine.layout.timer.values())
        return {term: TRUE if self._timers_wait else chart.silenced for chart, term in timers}

    def _wait(self) -> Command:
        stimulus = Stimulus(Cause.WAIT)
        store = self._begin(stimulus)
        offered = [not_(possible) for possible in self._possible.values()]
        ticks = ZERO
        if self._system.durations:
            # One tick more than the longest duration stands for every longer wait.
            longest = self._system.ticks(max(self._system.durations)) + 1
            ticks = store.choice("#ticks", INT, "the ticks that pass in a wait", 0, longest)
            store.note(Fact.TIME_PASSES, condition=lt(ZERO, ticks))
        self._setting.timers.round_afresh(store)
        for timer, waits in self._timers().items():
            stands_still = ite(waits, le(timer, ZERO), lt(timer, ZERO))
            offered.append(or_(stands_still, le(ticks, timer)))
            store[timer] = ite(stands_still, timer, sub(timer, ticks))
        return self._finish(store, stimulus, all_of(offered), ticks=ticks)

    def _progress(self) -> Iterator[Expr]:
        can_step: dict[str, list[Expr]] = {machine.path: [] for machine in self._machines}
        for command, possible in self._possible.items():
            if command.stimulus.cause.is_internal:
                can_step[command.stimulus.machines[0].path].append(possible)
        for path, conditions in can_step.items():
            yield or_(not_(any_of(conditions)), atom(Fact.INTERNAL, path))
        yield or_(all_of(lt(timer, ZERO) for timer in self._timers()), atom(Fact.TIME_PASSES))
        is_possible = {command.stimulus.transition: possible for command, possible in self._possible.items()}
        for chart, machine in self._machines.items():
            for region, steps in chart.threads.items():
                fired = (atom(Fact.FIRED, each.path) for each in steps)
                yield or_(not_(any_of(map(is_possible.__getitem__, steps))), atom(Fact.EXITED, region.path), *fired)
            for transition in chart.transitions:
                if transition.trigger is Trigger.UNSCHEDULED:
                    served = atom(Fact.EXITED, transition.source.path), atom(Fact.FIRED, transition.path)
                    yield or_(not_(machine.may_be_enabled(transition)), *served)
