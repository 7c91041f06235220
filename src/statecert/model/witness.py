"""A run as an engine claims it: just enough for the simulator to take the same steps."""

from collections.abc import Mapping
from dataclasses import field
from enum import Enum

from statecert.base.records import record
from statecert.model.chart import Machine, Signal, Transition
from statecert.model.expr import Expr, Value


class Cause(Enum):
    START = "start"
    ENVIRONMENT = "environment"
    URGENT = "urgent"
    QUEUE = "queue"
    RECALL = "recall"  # a deferred event is offered again
    TIMEOUT = "timeout"
    UNSCHEDULED = "unscheduled"
    WAIT = "wait"

    @property
    def is_internal(self) -> bool:
        return self in (Cause.URGENT, Cause.QUEUE, Cause.RECALL)


@record
class Stimulus:
    cause: Cause
    machines: tuple[Machine, ...] = ()  # several only in a rendezvous
    signal: Signal | None = None
    transition: Transition | None = None  # of a timeout or an unscheduled step


@record
class Move:
    stimulus: Stimulus
    inputs: Mapping[Expr, Value] = field(default_factory=dict)  # as the step reads them
    payload: Mapping[Expr, Value] = field(default_factory=dict)
    ticks: int = 0
    fired: frozenset[Transition] = frozenset()
    arbitrary: tuple[Value, ...] = ()  # the values that the model leaves open, in the order they are needed


@record
class Witness:
    start: Move
    moves: tuple[Move, ...]
    last_inputs: Mapping[Expr, Value]
    loop_start: int | None = None  # after the last move, the run goes on with the move at this position
