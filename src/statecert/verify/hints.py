"""Advice that goes with a counterexample."""

from collections.abc import Iterable

from statecert.base.source import Span
from statecert.frontend.workspace.notations import notation_of
from statecert.model.chart import Event, Machine, Signal, Transition
from statecert.model.expr import Expr, Fact, atoms_of
from statecert.model.system import System
from statecert.model.witness import Cause
from statecert.simulate.runs import Run
from statecert.syntax.lexer import quoted
from statecert.verify.findings import listed

_COMMENTS = {"mermaid": "%% {}", "markdown": "{}", "plantuml": "' {}", "scxml": "<!-- {} -->"}


def silence(system: System, formula: Expr, run: Run) -> str | None:
    """If the run fails only because an event never comes, which one."""
    loop = run.steps[run.loop_start :] if run.loop_start is not None else ()
    named = {each.name for each in atoms_of(formula) if each.value[0] in (Fact.ACTIVE, Fact.FIRED)}
    watched = [each for each in system.machines if named & _paths_in(each)]
    # Where the environment keeps a named machine busy, another machine's silence is unlikely to be the cause.
    is_kept_busy = any(
        step.fired and step.stimulus.cause is Cause.ENVIRONMENT and set(step.stimulus.machines) & set(watched)
        for step in loop
    )
    for machines in (watched, watched if is_kept_busy else system.machines) if loop else ():
        waiting = [each for each in machines if not any(each in step.stimulus.machines and step.fired for step in loop)]
        arrived = {
            step.stimulus.signal.event
            for step in loop
            if step.stimulus.signal and step.stimulus.cause is Cause.ENVIRONMENT
        }
        awaited = [
            (transition, _awaited(system, machine, transition.signal))
            for machine in waiting
            for transition in machine.transitions
            if transition.signal
            and not transition.is_implied
            and transition.signal.event not in arrived
            and _is_ready(system, machine, transition, run)
        ]
        if awaited:
            awaited.sort(
                key=lambda each: not (each[0].path in named or (each[0].target and each[0].target.path in named))
            )
            events = list(dict.fromkeys(event.name for _, event in awaited))
            state, first = awaited[0][0].source.name, awaited[0][1]
            return _discarded(system, run) + (
                f"{state} waits for {listed(events, 'or')}, and in this run the environment stays silent. "
                f"If the event is sure to come, say so: {_fairness_line(first, awaited[0][0])}"
            )
    return None


def _awaited(system: System, machine: Machine, signal: Signal) -> Event:
    """No formula can name a list of SCXML's event descriptors, so an event that it matches stands for it."""
    kinds = (system.event[each.event] for each in machine.external if machine.written)
    return next((each for each in kinds if each.is_a(signal.event)), system.event[signal.event])


def _fairness_line(event: Event, waiting: Transition) -> str:
    name = quoted(event.name) if "." in event.name else event.path.rpartition("::")[2].rpartition(".")[2]
    return directive_text(f"fair {name}", waiting.span)


def directive_text(text: str, near: Span) -> str:
    """As a comment of the notation there."""
    return _COMMENTS.get(notation_of(near.source), "//{}").format(f"@fsm:{text}")


def unscheduling(culprits: Iterable[Transition]) -> str | None:
    """If one of them has no trigger and no guard, and so fires as soon as its source is complete."""
    bare = next((each for each in culprits if each.awaits_completion), None)
    if bare is None:
        return None
    line = directive_text("unscheduled", bare.span)
    return f"if transitions with no trigger and no guard only say what may follow what, write {line} in the machine"


def _discarded(system: System, run: Run) -> str:
    """An event that was lost on the way is the likelier cause, and fairness would only hide it."""
    steps = enumerate(run.steps[: run.loop_start], 1)
    lost = [(n, step.stimulus.signal) for n, step in steps if any(fact is Fact.DISCARDED for fact, _ in step.facts)]
    return "".join(f"{system.event[signal.event].name} is discarded in step {n}. " for n, signal in lost[-1:] if signal)


def _paths_in(machine: Machine) -> set[str]:
    return {each.path for each in machine.states} | {each.path for each in machine.transitions}


def _is_ready(system: System, machine: Machine, transition: Transition, run: Run) -> bool:
    meetings = [each.event for each in system.rendezvous if machine in each.machines]
    is_external = any(system.accepts(transition, signal) for signal in machine.external)
    wanted = transition.signal.event if transition.signal else None
    return transition.source in run.last.active and (is_external or wanted in meetings)
