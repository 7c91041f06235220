"""Where a system stands between two steps, and what a step did."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from statecert.model.chart import Machine, Signal, State, Transition
from statecert.model.expr import Expr, Fact, Value
from statecert.model.statements import Send
from statecert.model.witness import Stimulus, Turn


class Message(NamedTuple):
    signal: Signal
    payload: tuple[tuple[Expr, Value], ...] = ()


@dataclass
class Configuration:
    """Everything but the inputs. A step changes a copy."""

    active: set[State] = field(default_factory=set)
    values: dict[Expr, Value] = field(default_factory=dict)
    queues: dict[Machine, tuple[Message, ...]] = field(default_factory=dict)
    deferred: dict[Machine, tuple[Message, ...]] = field(default_factory=dict)
    recalling: dict[Machine, int] = field(default_factory=dict)  # the deferred event to offer next
    timers: dict[Transition, int] = field(default_factory=dict)  # the ticks left on those that run
    history: dict[State, State] = field(default_factory=dict)
    tried: set[Transition] = field(default_factory=set)  # `when` triggers whose condition has held since their try

    def copy(self) -> Configuration:
        return Configuration(**{name: part.copy() for name, part in vars(self).items()})

    def key(self, only: frozenset[Expr] | None = None) -> tuple[object, ...]:
        """Equal for equal configurations. With `only`, the other variables and payload fields are left out."""

        def messages(queues: Mapping[Machine, tuple[Message, ...]]) -> object:
            return frozenset(
                (machine, tuple((signal, kept(dict(payload))) for signal, payload in queue))
                for machine, queue in queues.items()
                if queue
            )

        def kept(values: Mapping[Expr, Value]) -> object:
            return frozenset(item for item in values.items() if only is None or item[0] in only)

        return (
            frozenset(self.active),
            kept(self.values),
            messages(self.queues),
            messages(self.deferred),
            *(frozenset(part.items()) for part in (self.recalling, self.timers, self.history)),
            frozenset(self.tried),
        )


@dataclass
class Step:
    stimulus: Stimulus
    before: Configuration
    inputs: Mapping[Expr, Value]
    after: Configuration
    payload: Mapping[Expr, Value] = field(default_factory=dict)
    ticks: int = 0
    fired: list[Transition] = field(default_factory=list)  # in order, initial transitions and branches too
    sent: list[tuple[Message, tuple[Machine, ...]]] = field(default_factory=list)
    mishaps: list[tuple[str, str]] = field(default_factory=list)  # what each fault, by name, does to a message
    posted: list[tuple[Send, Message]] = field(default_factory=list)  # also what a fault keeps from arriving
    facts: set[tuple[Fact, str]] = field(default_factory=set)
    ties: list[list[Transition]] = field(default_factory=list)
    overtakings: list[tuple[Turn, Turn]] = field(default_factory=list)  # what went, and what the text has first
    was_deferred: bool = False
    fault: tuple[Fact, str] | None = None  # why the step cannot be taken; `after` is then half done
