"""One step of a system: which stimuli are allowed, and what each leads to."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from statecert.model.chart import Machine, Signal, Transition, Trigger
from statecert.model.expr import Expr, Fact, Value, delivery
from statecert.model.system import Reading, Role, System
from statecert.model.witness import Cause, Stimulus
from statecert.simulate.choices import Chooser, NotARunError, every_outcome
from statecert.simulate.configuration import Configuration, Message, Step
from statecert.simulate.firing import DroppedError, Firing, append, read
from statecert.simulate.selection import is_complete

Values = Mapping[Expr, Value]


class Simulator:
    def __init__(self, system: System) -> None:
        self.system, self._timers_wait = system, system.reading is Reading.TIMERS_WAIT
        self._temporaries = [attribute.term for attribute in system.with_role(Role.TEMPORARY)]
        self._urgent = {each: [t for t in each.transitions if t.is_urgent] for each in system.machines}
        alone = (Trigger.TIMER, Trigger.UNSCHEDULED)
        self._firing_alone = {each: [t for t in each.transitions if t.trigger in alone] for each in system.machines}
        self._changes = [
            (machine, transition)
            for machine in system.machines
            for transition in machine.transitions
            if transition.trigger is Trigger.CHANGE
        ]
        self._ongoing = [(machine, state) for machine in system.machines for state in machine.states if state.ongoing]

    def start(self, inputs: Values, chooser: Chooser) -> Step:
        step = Step(Stimulus(Cause.START), Configuration(), inputs, Configuration())
        with self._completing(step, chooser):
            variables = self.system.with_role(Role.VARIABLE)
            for attribute in variables:
                step.after.values[attribute.term] = (
                    read(self.system, attribute.initial, attribute.span, step.after, inputs)
                    if attribute.initial
                    else chooser.value(attribute.term.sort, None, None)
                )
            for attribute in variables:
                if not all(read(self.system, each, attribute.span, step.after, inputs) for each in attribute.ranges):
                    raise NotARunError(f"{attribute.term.name} cannot start at that value")
            for machine in self.system.machines:
                Firing(self.system, machine, step, chooser).enter([machine.top])
        return step

    def in_range(self, inputs: Values) -> bool:
        return all(
            read(self.system, each, attribute.span, Configuration(), inputs)
            for attribute in self.system.with_role(Role.INPUT)
            for each in attribute.ranges
        )

    def is_enabled(self, transition: Transition, at: Configuration, inputs: Values, payload: Values) -> bool:
        """Whether the transition can fire, given that its trigger is offered."""
        if transition.source not in at.active or transition in at.tried:
            return False
        if transition.awaits_completion and not is_complete(transition.source, at.active):
            return False
        span = transition.guard_span or transition.span
        return all(
            read(self.system, part, span, at, inputs, payload) for part in (transition.condition, transition.guard)
        )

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

    def stimuli(self, at: Configuration, inputs: Values) -> Iterator[Stimulus]:
        """Each stimulus that may be offered now. Its step can still turn out not to be possible."""
        pressing, idle = [], []
        for machine in self.system.machines:
            internal = self.internal_stimulus(machine, at, inputs)
            if internal:
                pressing.append(internal)
            if internal and not (self.system.untimed and internal.cause is Cause.QUEUE):
                continue
            idle.append(machine)
            for signal in machine.external:
                yield Stimulus(Cause.ENVIRONMENT, (machine,), signal)
            for transition in self._firing_alone[machine]:
                if at.timers.get(transition) == 0 and (
                    not self._timers_wait or self.may_be_enabled(transition, at, inputs)
                ):
                    pressing.append(Stimulus(Cause.TIMEOUT, (machine,), transition=transition))
                elif transition.trigger is Trigger.UNSCHEDULED and self.may_be_enabled(transition, at, inputs):
                    yield Stimulus(Cause.UNSCHEDULED, (machine,), transition=transition)
        for meeting in self.system.rendezvous:
            if all(machine in idle for machine in meeting.machines):
                yield Stimulus(Cause.ENVIRONMENT, meeting.machines, Signal(meeting.event))
        yield from pressing
        if not any(self.can_take(stimulus, at, inputs) for stimulus in pressing):
            yield Stimulus(Cause.WAIT)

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
        return step

    @contextmanager
    def _completing(self, step: Step, chooser: Chooser) -> Iterator[None]:
        try:
            yield
        except DroppedError as dropped:
            step.fault = (dropped.args[0], dropped.args[1])
            return
        for machine, state in self._ongoing:
            if state in step.after.active:
                Firing(self.system, machine, step, chooser).run(state.ongoing, state.path)
        for temporary in self._temporaries:
            step.after.values.pop(temporary, None)
        step.facts.update((Fact.FIRED, transition.path) for transition in step.fired)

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
        running = {timer: left for timer, left in step.before.timers.items() if left or not self._timers_wait}
        if step.ticks < 0 or any(left < step.ticks for left in running.values()):
            raise NotARunError("time cannot pass beyond a running timer")
        step.after.timers |= {timer: left - step.ticks for timer, left in running.items()}
        if step.ticks:
            step.facts.add((Fact.TIME_PASSES, ""))

    def _fire_alone(self, step: Step, transition: Transition, chooser: Chooser) -> None:
        step.after.timers.pop(transition, None)
        if transition.repeats and transition.delay is not None:
            step.after.timers[transition] = self.system.ticks(transition.delay)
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

        at = step.before

        def is_enabled(transition: Transition) -> bool:
            matches = self.system.accepts(transition, signal) if signal else transition.is_urgent
            return matches and self.is_enabled(transition, at, step.inputs, step.payload)

        if self.system.reading is Reading.GUARDS_IN_TURN and len(machines) == 1 and cause is not Cause.RECALL:
            at, fired = replace(at, values=step.after.values), list[Transition]()
            selection = Firing(self.system, machines[0], step, chooser).selection
            for transition in selection.in_turn(machines[0].top, is_enabled, fired):
                self._fire(step, machines[0], [transition], chooser)
                fired.append(transition)
            if signal and not fired:
                self._defer_or_discard(step, machines[0], signal)
            return
        if signal and len(machines) > 1:
            waiting = ([t for t in each.transitions if self.system.accepts(t, signal)] for each in machines)
            if not all(any(self.may_be_enabled(t, at, step.inputs, step.payload) for t in each) for each in waiting):
                raise NotARunError("not every machine is ready for the rendezvous")
        firing = [Firing(self.system, machine, step, chooser).selection.firing(is_enabled) for machine in machines]
        for machine, transitions in zip(machines, firing, strict=True):
            if transitions:
                self._fire(step, machine, transitions, chooser)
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
        for path in (event.path, *event.generals):
            step.facts.add((Fact.DELIVERED, path))
            step.facts.update(delivery(each.path, path).value for each in step.stimulus.machines)
        step.facts.add((Fact.ANY_EVENT, ""))

    def _fire(self, step: Step, machine: Machine, transitions: list[Transition], chooser: Chooser) -> None:
        for transition in transitions:
            Firing(self.system, machine, step, chooser).fire(transition)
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
