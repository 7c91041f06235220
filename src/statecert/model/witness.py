"""A run as an engine claims it: just enough for the simulator to take the same steps."""

from collections.abc import Mapping
from dataclasses import field
from enum import Enum, auto
from typing import NamedTuple

from statecert.base.records import record
from statecert.model.chart import Machine, Signal, Transition, Trigger
from statecert.model.expr import Expr, Value


class Cause(Enum):
    START = "start"
    ENVIRONMENT = "environment"
    URGENT = "urgent"
    QUEUE = "queue"
    RECALL = "recall"  # a deferred event is offered again
    TIMEOUT = "timeout"
    UNSCHEDULED = "unscheduled"
    ACTIVITY = "activity"
    WAIT = "wait"

    @property
    def is_internal(self) -> bool:
        return self in (Cause.URGENT, Cause.QUEUE, Cause.RECALL)


@record
class Stimulus:
    cause: Cause
    machines: tuple[Machine, ...] = ()  # several only in a rendezvous or a frame
    signal: Signal | None = None
    transition: Transition | None = None  # one that fires alone


def stimulus_for(transition: Transition, machine: Machine) -> Stimulus:
    """Of a transition that fires alone."""
    causes = {Trigger.TIMER: Cause.TIMEOUT, Trigger.UNSCHEDULED: Cause.UNSCHEDULED, Trigger.STEP: Cause.ACTIVITY}
    return Stimulus(causes[transition.trigger], (machine,), transition=transition)


class Act(Enum):
    """What can be done in more than one order within a step."""

    FIRE = auto()  # a transition
    EXIT = auto()  # a region
    ENTER = auto()
    START = auto()  # a machine
    MEET = auto()  # a machine takes its part in a rendezvous
    OUTPUT = auto()  # one output of a state's opaque `do` action is set
    STEPS = auto()  # an action of a state or a transition runs its steps in one of their orders


class Turn(NamedTuple):
    """One of the things that can come next."""

    act: Act
    path: str
    number: int = 0  # of the output, or of the order


@record
class Move:
    stimulus: Stimulus
    inputs: Mapping[Expr, Value] = field(default_factory=dict)  # as the step reads them
    payload: Mapping[Expr, Value] = field(default_factory=dict)
    ticks: int = 0
    fired: frozenset[Transition] = frozenset()
    # The values that the model leaves open, each with the path of the state or transition whose action needs it.
    arbitrary: tuple[tuple[str, Value], ...] = ()
    turns: tuple[Turn, ...] = ()  # things that conflict, in the order in which they go
    rounded: Mapping[Transition, int] = field(
        default_factory=dict
    )  # the timers that start with other ticks than theirs


@record
class Witness:
    start: Move
    moves: tuple[Move, ...]
    last_inputs: Mapping[Expr, Value]
    loop_start: int | None = None  # after the last move, the run goes on with the move at this position
