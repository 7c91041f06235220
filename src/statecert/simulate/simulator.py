"""One step of a system: which stimuli are allowed, and what each leads to."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import cast

from statecert.model.chart import Machine, Signal, State, Transition, Trigger
from statecert.model.conflicts import Conflicts
from statecert.model.expr import FALSE, Expr, Fact, Value, delivery
from statecert.model.system import Reading, Role, System
from statecert.model.witness import Act, Cause, Stimulus, Turn, stimulus_for
from statecert.simulate.choices import Chooser, NotARunError, every_outcome
from statecert.simulate.configuration import Configuration, Message, Step
from statecert.simulate.firing import DroppedError, Firing, append, read
from statecert.simulate.ordering import in_some_order
from statecert.simulate.selection import is_complete

Values = Mapping[Expr, Value]


def _turn(act: Act, machine: Machine) -> Turn:
    return Turn(act, machine.path)


class Simulator:
    def __init__(self, system: System, conflicts: Conflicts | None = None) -> None:
        self._conflicts = conflicts or Conflicts(system)
        self.system, self._timers_wait = system, system.reading is Reading.TIMERS_WAIT
        self._forgotten = [each.term for each in system.attributes if each.role is not Role.VARIABLE]
        self._urgent = {each: [t for t in each.transitions if t.is_urgent] for each in system.machines}
        self._firing_alone = {each: [t for t in each.transitions if t.fires_alone] for each in system.machines}
        silent = (each for each in system.machines if each.silenced is not FALSE)
        self._silenced = {each: machine.silenced for machine in silent for each in machine.transitions}
        self._changes = [
            (machine, transition)
            for machine in system.machines
            for transition in machine.transitions
            if transition.trigger is Trigger.CHANGE
        ]

    def _firing(self, machine: Machine, step: Step, chooser: Chooser) -> Firing:
        return Firing(self.system, self._conflicts, machine, step, chooser)

    def start(self, inputs: Values, chooser: Chooser) -> Step:
        system, step = self.system, Step(Stimulus(Cause.START), Configuration(), inputs, Configuration())
        with self._completing(step, chooser):
            self._give_first_values(step, chooser)
            races = self._conflicts.at_the_start
            for machine in in_some_order(system.starters, races, partial(_turn, Act.START), step, chooser):
                self._firing(machine, step, chooser).enter([machine.top])
        return step

    def _give_first_values(self, step: Step, chooser: Chooser) -> None:
        system, now, given = self.system, step.after, dict[Expr, Value]()
        for each in system.initialised:
            now.values[each.term] = (
                read(system, each.initial, each.span, now, step.inputs)
                if each.initial
                else chooser.value(each.term.sort, None, None)
            )
            if each.role is Role.INPUT:
                given[each.term] = now.values[each.term]
        for each in system.attributes if given else system.initialised:
            if not all(read(system, limit, each.span, now, step.inputs) for limit in each.ranges):
                raise NotARunError(f"{each.term.name} cannot start at that value")
        if given:
            step.inputs = ChainMap(given, cast(dict[Expr, Value], step.inputs))

    def in_range(self, inputs: Values) -> bool:
        return all(
            read(self.system, each, attribute.span, Configuration(), inputs)
            for attribute in self.system.with_role(Role.INPUT)
            for each in attribute.ranges
        )

    def is_enabled(self, transition: Transition, at: Configuration, inputs: Values, payload: Values) -> bool:
        """Whether the transition can fire, given that its trigger is offered."""
        if transition.source not in at.active or transition in at.tried or self._is_silenced(transition, at):
            return False
        if transition.awaits_completion and not is_complete(transition.source, at.active):
            return False
        span = transition.guard_span or transition.span
        return all(
            read(self.system, part, span, at, inputs, payload) for part in (transition.condition, transition.guard)
        )

    def _is_silenced(self, transition: Transition, at: Configuration) -> bool:
        return transition in self._silenced and bool(read(self.system, self._silenced[transition], transition.span, at))

    def _is_let_through(self, stimulus: Stimulus, at: Configuration) -> bool:
        return (gate := self.system.gate(stimulus)) is None or bool(read(self.system, gate.guard, gate.span, at))

    def may_be_enabled(
        self, transition: Transition, at: Configuration, inputs: Values, payload: Values | None = None
    ) -> bool:
        """A guard that divides by zero counts as enabling, so that its step is tried and the fault is found."""
        try:
            return self.is_enabled(transition, at, inputs, payload or {})
        except DroppedError:
            return True

    def internal_stimulus(self, machine: Machine, at: Configuration, inputs: Values) -> Stimulus | None:
        """What a busy machine must do next."""
        if any(self.may_be_enabled(each, at, inputs) for each in self._urgent[machine]):
            return Stimulus(Cause.URGENT, (machine,))
        if machine in at.recalling:
            return Stimulus(Cause.RECALL, (machine,), at.deferred[machine][at.recalling[machine]].signal)
        if at.queues.get(machine):
            return Stimulus(Cause.QUEUE, (machine,), at.queues[machine][0].signal)
        return None

    def can_take(self, stimulus: Stimulus | None, at: Configuration, inputs: Values) -> bool:
        if stimulus is None:
            return False
        return any(not step.fault for step in every_outcome(partial(self.attempt, stimulus, at, inputs)))

    def can_step(self, step: Transition, machine: Machine, at: Configuration, inputs: Values) -> bool:
        """Of an activity."""
        return self.may_be_enabled(step, at, inputs) and self.can_take(stimulus_for(step, machine), at, inputs)

    def stimuli(self, at: Configuration, inputs: Values) -> Iterator[Stimulus]:
        """Each stimulus that may be offered now. Its step can still turn out not to be possible."""
        return (each for each in self._before_gates(at, inputs) if self._is_let_through(each, at))

    def offers(self, stimulus: Stimulus, at: Configuration, inputs: Values) -> bool:
        return self._is_let_through(stimulus, at) and stimulus in self._before_gates(at, inputs)

    def _before_gates(self, at: Configuration, inputs: Values) -> Iterator[Stimulus]:
        pressing, idle = [], []
        for machine in self.system.machines:
            internal = self.internal_stimulus(machine, at, inputs)
            if internal:
                pressing.append(internal)
            if is_idle := not internal or (self.system.untimed and internal.cause is Cause.QUEUE):
                idle.append(machine)
            if not internal or internal.cause is Cause.QUEUE:
                offers = (Stimulus(Cause.ENVIRONMENT, (machine,), signal) for signal in machine.external)
                yield from offers if is_idle else filter(self.system.is_spurious, offers)
            for transition in self._firing_alone[machine]:
                if not (is_idle or transition.in_activity) or not self._is_due(transition, at, inputs):
                    continue
                if transition.trigger is Trigger.UNSCHEDULED:
                    yield stimulus_for(transition, machine)
                else:
                    pressing.append(stimulus_for(transition, machine))
        for meeting in self.system.rendezvous:
            if all(machine in idle for machine in meeting.machines):
                yield Stimulus(Cause.ENVIRONMENT, meeting.machines, Signal(meeting.event))
        yield from pressing
        if not any(self.can_take(stimulus, at, inputs) for stimulus in pressing):
            yield Stimulus(Cause.WAIT)

    def _is_due(self, transition: Transition, at: Configuration, inputs: Values) -> bool:
        if transition.trigger is not Trigger.TIMER:
            return self.may_be_enabled(transition, at, inputs)
        is_over = at.timers.get(transition) == 0 and not self._is_silenced(transition, at)
        return is_over and (not self._timers_wait or self.may_be_enabled(transition, at, inputs))

    def attempt(
        self,
        stimulus: Stimulus,
        at: Configuration,
        inputs: Values,
        chooser: Chooser,
        payload: Values | None = None,
        ticks: int = 0,
    ) -> Step:
        """The step for one of `stimuli(at, inputs)`."""
        step = Step(stimulus, at, inputs, at.copy(), payload or {}, ticks)
        with self._completing(step, chooser):
            self._remember_changes(step)
            if stimulus.cause is Cause.WAIT:
                self._wait(step)
            elif stimulus.transition:
                self._fire_alone(step, stimulus.transition, chooser)
            else:
                self._offer(step, chooser)
            if (gate := self.system.gate(stimulus)) and stimulus.machines[0].takes_events:
                self._firing(stimulus.machines[0], step, chooser).run(gate.effect, gate.path)
        return step

    @contextmanager
    def _completing(self, step: Step, chooser: Chooser) -> Iterator[None]:
        try:
            yield
        except DroppedError as dropped:
            step.fault = (dropped.args[0], dropped.args[1])
            return
        queues = (*step.after.queues.items(), *step.after.deferred.items())
        held = {each: step.after.values[each.in_transit] for each, _ in queues if each.in_transit}
        if overfull := [each for each, queue in queues if len(queue) + held.get(each, 0) > each.capacity]:
            # Where a declared size stops the step anyway, the default size of another queue is not to blame.
            first = min(overfull, key=lambda each: (not each.declared_capacity, self.system.machines.index(each)))
            step.fault = (Fact.QUEUE_FULL, first.path)
            return
        if self.system.outputs:
            self._set_outputs(step, chooser)
        for term in self._forgotten:
            step.after.values.pop(term, None)
        step.facts.update((Fact.FIRED, transition.path) for transition in step.fired)

    def _set_outputs(self, step: Step, chooser: Chooser) -> None:
        def turn_of(output: tuple[Machine, State, int]) -> Turn:
            return Turn(Act.OUTPUT, output[1].path, output[2])

        live = [each if each[1] in step.after.active else None for each in self.system.outputs]
        for machine, state, number in in_some_order(live, self._conflicts.among_outputs, turn_of, step, chooser):
            self._firing(machine, step, chooser).run([state.ongoing[number]], state.path)

    def _remember_changes(self, step: Step) -> None:
        for machine, transition in self._changes:
            span = transition.guard_span or transition.span
            if transition.source not in step.before.active:
                continue
            if not read(self.system, transition.condition, span, step.before, step.inputs):
                step.after.tried.discard(transition)
            elif machine in step.stimulus.machines or not self.may_be_enabled(transition, step.before, step.inputs):
                step.after.tried.add(transition)

    def _wait(self, step: Step) -> None:
        timers, at = step.before.timers.items(), step.before
        running = {e: left for e, left in timers if left or not (self._timers_wait or self._is_silenced(e, at))}
        if step.ticks < 0 or any(left < step.ticks for left in running.values()):
            raise NotARunError("time cannot pass beyond a running timer")
        step.after.timers |= {timer: left - step.ticks for timer, left in running.items()}
        if step.ticks:
            step.facts.add((Fact.TIME_PASSES, ""))

    def _fire_alone(self, step: Step, transition: Transition, chooser: Chooser) -> None:
        step.after.timers.pop(transition, None)
        if transition.repeats:
            self._firing(step.stimulus.machines[0], step, chooser).start_timer(transition)
        if self.is_enabled(transition, step.before, step.inputs, {}):
            self._fire(step, step.stimulus.machines[0], [transition], chooser)
        else:
            step.facts.add((Fact.TIMER_SPENT, transition.path))

    def _offer(self, step: Step, chooser: Chooser) -> None:
        cause, machines, signal = step.stimulus.cause, step.stimulus.machines, step.stimulus.signal
        if cause.is_internal:
            step.facts.add((Fact.INTERNAL, machines[0].path))
        if signal:
            self._deliver(step, signal)
        receipts = [
            each for event, each in machines[0].receipts if signal and cause.is_internal and event == signal.event
        ]
        for each in receipts:
            self._firing(machines[0], step, chooser).run(each.accepted, machines[0].top.path)
        self._react(step, chooser)
        if receipts and not step.fired:
            step.after.values = dict(step.before.values)
            for each in () if step.was_deferred else receipts:
                self._firing(machines[0], step, chooser).run(each.discarded, machines[0].top.path)

    def _react(self, step: Step, chooser: Chooser) -> None:
        cause, machines, signal = step.stimulus.cause, step.stimulus.machines, step.stimulus.signal
        at = step.before

        def is_enabled(transition: Transition) -> bool:
            matches = self.system.accepts(transition, signal) if signal else transition.is_urgent
            return matches and self.is_enabled(transition, at, step.inputs, step.payload)

        is_in_turn = self.system.reading is Reading.GUARDS_IN_TURN and not machines[0].in_transit
        if is_in_turn and len(machines) == 1 and cause is not Cause.RECALL:
            at, fired = replace(at, values=step.after.values), list[Transition]()
            selection = self._firing(machines[0], step, chooser).selection
            for transition in selection.in_turn(machines[0].top, is_enabled, fired):
                self._fire(step, machines[0], [transition], chooser)
                fired.append(transition)
            if signal and not fired:
                self._defer_or_discard(step, machines[0], signal)
            return
        if signal and len(machines) > 1 and self.system.is_frame(machines, signal):
            at = step.after
            for machine in machines:
                if firing := self._firing(machine, step, chooser).selection.firing(is_enabled):
                    self._fire(step, machine, firing, chooser)
                else:
                    self._defer_or_discard(step, machine, signal)
            return
        if signal and len(machines) > 1:
            waiting = ([t for t in each.transitions if self.system.accepts(t, signal)] for each in machines)
            if not all(any(self.may_be_enabled(t, at, step.inputs, step.payload) for t in each) for each in waiting):
                raise NotARunError("not every machine is ready for the rendezvous")
        picks = {machine: self._firing(machine, step, chooser).selection.firing(is_enabled) for machine in machines}
        races = self._conflicts.in_meeting(machines, list(picks.values()))
        for machine in in_some_order(machines, races, partial(_turn, Act.MEET), step, chooser):
            if picks[machine]:
                self._fire(step, machine, picks[machine], chooser)
            elif signal:
                self._defer_or_discard(step, machine, signal)

    def _deliver(self, step: Step, signal: Signal) -> None:
        event, machine, now = self.system.event[signal.event], step.stimulus.machines[0], step.after
        if step.stimulus.cause is Cause.QUEUE:
            step.payload = dict(now.queues[machine][0].payload)
            now.queues[machine] = now.queues[machine][1:]
        elif step.stimulus.cause is Cause.RECALL:
            kept, position = now.deferred[machine], now.recalling[machine]
            step.payload = dict(kept[position].payload)
            now.deferred[machine] = kept[:position] + kept[position + 1 :]
        elif not all(read(self.system, each, self.system.span, now, step.payload) for each in event.ranges):
            raise NotARunError(f"the payload of {event.name} is out of its range")
        if not machine.takes_events:
            return
        for path in (event.path, *event.generals):
            step.facts.add((Fact.DELIVERED, path))
            step.facts.update(delivery(each.path, path).value for each in step.stimulus.machines)
        step.facts.add((Fact.ANY_EVENT, ""))

    def _fire(self, step: Step, machine: Machine, transitions: list[Transition], chooser: Chooser) -> None:
        self._firing(machine, step, chooser).fire_all(transitions)
        step.facts.add((Fact.MOVED, machine.path))
        self._recall_from(step.after, machine, 0)

    def _defer_or_discard(self, step: Step, machine: Machine, signal: Signal) -> None:
        event, now = self.system.event[signal.event], step.after
        deferring = (state for state in now.active if state.defers and state in machine.lineage)
        step.was_deferred = any(event.is_a(path) for state in deferring for path in state.defers)
        if not step.was_deferred:
            step.facts.add((Fact.DISCARDED, machine.path))
        if step.stimulus.cause is Cause.RECALL:
            if step.was_deferred:
                now.deferred[machine] = step.before.deferred[machine]
            self._recall_from(now, machine, now.recalling[machine] + step.was_deferred)
        elif step.was_deferred:
            append(now.deferred, machine, Message(signal, tuple(step.payload.items())))

    @staticmethod
    def _recall_from(now: Configuration, machine: Machine, position: int) -> None:
        now.recalling.pop(machine, None)
        if position < len(now.deferred.get(machine, ())):
            now.recalling[machine] = position
