"""Takes the steps of an engine's witness, and refuses it unless it is a run of the model."""

from statecert.model.expr import Expr, Fact
from statecert.model.system import System
from statecert.model.witness import Move, Witness
from statecert.simulate.choices import Guided, NotARunError
from statecert.simulate.configuration import Step
from statecert.simulate.runs import Run
from statecert.simulate.simulator import Simulator


def replay(system: System, witness: Witness, relevant: frozenset[Expr], ends_dropped: bool = False) -> Run:
    """A loop must close on the `relevant` variables. With `ends_dropped`, the last step must have a fault."""
    simulator = Simulator(system)
    moves = (witness.start, *witness.moves)
    if not all(map(simulator.in_range, (*(move.inputs for move in moves), witness.last_inputs))):
        raise NotARunError("an input is out of its range")
    steps = [simulator.start(witness.start.inputs, Guided(witness.start))]
    _round(system, witness.start, steps[0])
    for move in witness.moves:
        at = steps[-1].after
        if not simulator.offers(move.stimulus, at, move.inputs):
            raise NotARunError(f"step {len(steps)} is not allowed there")
        steps.append(simulator.attempt(move.stimulus, at, move.inputs, Guided(move), move.payload, move.ticks))
        _round(system, move, steps[-1])
    for number, (move, step) in enumerate(zip(moves, steps, strict=True)):
        _compare(number, move, step, must_drop=ends_dropped and step is steps[-1])
    run = Run(simulator, steps[0], tuple(steps[1:]), witness.last_inputs, witness.loop_start)
    if run.loop_start is not None and run.steps[run.loop_start].before.key(relevant) != run.last.key(relevant):
        raise NotARunError("the loop does not close")
    return run


def _round(system: System, move: Move, step: Step) -> None:
    """Such a run is only near to those of the model. It may show a finding, but never a violation."""
    for timer, ticks in move.rounded.items():
        if timer in step.after.timers:
            if abs(min(step.after.timers[timer], system.ticks(system.longest(timer))) - ticks) >= 1:
                raise NotARunError(f"the timer of {timer.name} is rounded by a tick or more")
            step.after.timers[timer] = ticks
            step.facts.add((Fact.ROUNDED, timer.path))


def _compare(number: int, move: Move, step: Step, must_drop: bool) -> None:
    if bool(step.fault) != must_drop:
        raise NotARunError(f"step {number} {'cannot' if step.fault else 'can'} be taken")
    if not must_drop and set(step.fired) != move.fired:
        raise NotARunError(f"step {number} fires other transitions than claimed")
