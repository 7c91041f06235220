"""Whether a step of the simulator meets a target. Only this, and no engine's word, counts as coverage."""

from collections.abc import Sequence
from functools import lru_cache

from statecert.model.chart import Machine, State, Transition, Trigger
from statecert.model.system import System
from statecert.model.witness import Cause, Stimulus
from statecert.simulate.choices import Chooser
from statecert.simulate.configuration import Configuration, Step
from statecert.simulate.decisions import Taken
from statecert.simulate.firing import DroppedError, Firing, read
from statecert.simulate.runs import NO, Run
from statecert.simulate.simulator import Simulator
from statecert.testgen.targets import Target

Reading = tuple[Transition, Configuration]  # the branch that was taken, and where the system stood just before


def is_occasion(system: System, target: Target, stimulus: Stimulus) -> bool:
    """Whether the transition's guard decides anything about a step for this stimulus."""
    transition, is_own = target.transition, target.machine in stimulus.machines
    if transition.trigger is Trigger.EVENT:
        return is_own and stimulus.signal is not None and system.accepts(transition, stimulus.signal)
    if transition.trigger is Trigger.TIMER or (transition.fires_alone and target.fires):
        return stimulus.transition is transition
    return stimulus.cause is Cause.WAIT or (is_own and transition.is_urgent)


def is_met(system: System, target: Target, taken: Taken) -> bool:
    step, transition = taken.step, target.transition
    if step.fault or (target.fires and transition not in step.fired):
        return False
    if target.condition is None:
        return True
    if transition.is_decision:
        places = _decided_at(system, target.machine, transition.source, taken)
    else:
        is_asked = transition.source in step.before.active and transition not in step.before.tried
        places = [step.before] if is_asked and is_occasion(system, target, step.stimulus) else []
    try:
        holds = any(read(system, target.case, transition.span, at, step.inputs, step.payload) for at in places)
    except DroppedError:
        return False
    return holds and (target.fires or not any(each in step.fired for each in target.overrulers()))


def broken_assumptions(system: System, run: Sequence[Taken]) -> tuple[str, ...]:
    """Those that fail on these steps, whatever follows."""
    if not system.assumptions:
        return ()
    start, *steps = (each.step for each in run)
    played = Run(Simulator(system), start, tuple(steps), run[-1].step.inputs)
    return tuple(each.text for each in system.assumptions if played.truth(each.formula) == NO)


class _Watched(Firing):
    seen: list[Reading]

    def fire(self, transition: Transition) -> None:
        if transition.is_decision:
            self.seen.append((transition, self._step.after.copy()))
        super().fire(transition)


class _Watching(Simulator):
    def __init__(self, system: System) -> None:
        super().__init__(system)
        self.seen: list[Reading] = []

    def _firing(self, machine: Machine, step: Step, chooser: Chooser) -> Firing:
        watched = _Watched(self.system, self._conflicts, machine, step, chooser)
        watched.seen = self.seen
        return watched


@lru_cache(maxsize=64)
def _readings(system: System, taken: Taken) -> list[Reading]:
    """Where the system stood each time a branch was taken. The step is taken again to see."""
    step, simulator = taken.step, _Watching(system)
    if step.stimulus.cause is Cause.START:
        simulator.start(step.inputs, taken.chooser())
    else:
        simulator.attempt(step.stimulus, step.before, step.inputs, taken.chooser(), step.payload, step.ticks)
    return simulator.seen


def _decided_at(system: System, machine: Machine, source: State, taken: Taken) -> list[Configuration]:
    if not any(each in taken.step.fired for each in machine.decisions[source]):
        return []
    return [at for branch, at in _readings(system, taken) if branch.source is source]
