"""Targets as facts of the transition system, so that the engines can be asked for them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from statecert.lower.commands import lower
from statecert.lower.layout import Layout
from statecert.lower.machines import LoweredMachine
from statecert.lower.queues import Queue
from statecert.lower.transition_system import Command, TransitionSystem
from statecert.model.build import and_, any_of, not_
from statecert.model.chart import Machine, Transition, Trigger
from statecert.model.expr import FALSE, ONE, TRUE, Expr, Fact, atom
from statecert.model.system import System
from statecert.model.witness import Cause
from statecert.testgen.sightings import is_occasion
from statecert.testgen.targets import Target


def probe(number: int) -> Expr:
    """The atom that holds of a step that meets the target at that position."""
    return atom(Fact.BRANCH_OPEN, f"#target{number}")


def with_probes(lowered: TransitionSystem, system: System, targets: Sequence[Target]) -> TransitionSystem:
    queues = {each: Queue(system, each, "queue", system.queued[each]) for each in system.machines}
    machines = {e: LoweredMachine(system, Layout(system, e), queues[e], lowered.definitions) for e in system.machines}
    has_branches = any(each.transition.is_decision and each.condition for each in targets)
    branching = lower(_with_idle_branches(system, targets)) if has_branches else lowered
    overrulers = [[] if each.fires else each.overrulers() for each in targets]

    def probed(command: Command, twin: Command) -> Command:
        def fires(transition: Transition) -> Expr:
            return command.facts.get(atom(Fact.FIRED, transition.path), FALSE)

        facts = dict(command.facts)
        for number, target in enumerate(targets):
            if target.condition is None:
                is_read = TRUE
            elif target.transition.is_decision:
                is_read = twin.facts.get(probe(number), FALSE)
            elif is_occasion(system, target, command.stimulus):
                machine = machines[target.machine]
                is_read = _is_read(machine, target, _payload(machine, command))
            else:
                continue
            shows = fires(target.transition) if target.fires else not_(any_of(map(fires, overrulers[number])))
            if (when := and_(is_read, shows)) is not FALSE:
                facts[probe(number)] = when
        return replace(command, facts=facts)

    commands = (probed(*pair) for pair in zip(lowered.commands, branching.commands, strict=True))
    return replace(lowered, start=probed(lowered.start, branching.start), commands=tuple(commands))


def _is_read(machine: LoweredMachine, target: Target, payload: Mapping[Expr, Expr]) -> Expr:
    transition, layout = target.transition, machine.layout
    holds = machine.guard(replace(transition, condition=TRUE, guard=target.case), payload)
    is_untried = not_(layout.tried.get(transition, FALSE)) if transition.trigger is Trigger.CHANGE else TRUE
    return and_(layout.active(transition.source), is_untried, holds)


def _payload(machine: LoweredMachine, command: Command) -> Mapping[Expr, Expr]:
    cause, signal = command.stimulus.cause, command.stimulus.signal
    if signal and cause is Cause.QUEUE:
        return machine.queue.peek(ONE, signal)[1]
    return machine.deferred.peek(machine.cursor, signal)[1] if signal and cause is Cause.RECALL else command.payload


def _with_idle_branches(system: System, targets: Sequence[Target]) -> System:
    """A branch's guard is read part way through a step, where the lowering notes whether it holds.

    So each case becomes the guard of one more branch, which ranks below all the real ones.
    """
    added: dict[Machine, list[Transition]] = defaultdict(list)
    for number, target in enumerate(targets):
        if target.transition.is_decision and target.condition:
            idle = replace(target.transition, path=probe(number).name, target=None, effect=(), history=None)
            added[target.machine].append(replace(idle, guard=target.case, is_else=True, priority=number))

    def extended(machine: Machine) -> Machine:
        ranks = {each: number for number, each in enumerate(sorted({t.rank for t in machine.transitions}))}
        kept = (
            replace(each, is_else=False, priority=ranks[each.rank]) if each.is_decision else each
            for each in machine.transitions
        )
        return replace(machine, transitions=(*kept, *added[machine]))

    machines = {each: extended(each) for each in system.machines}
    meetings = (replace(each, machines=tuple(machines[own] for own in each.machines)) for each in system.rendezvous)
    return replace(system, machines=tuple(machines.values()), rendezvous=tuple(meetings))
