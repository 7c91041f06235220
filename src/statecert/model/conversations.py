"""What scenarios and protocols say of the messages between the parts of a system."""

from collections.abc import Mapping
from typing import NamedTuple

from statecert.base.records import entity, record
from statecert.base.sequences import Protocol

# Why the formula of such a property says nothing. What does not add its observer must leave the property out.
NEEDS_AN_OBSERVER = "it speaks of the messages between parts"


class Action(NamedTuple):
    """What one participant does."""

    is_send: bool
    peer: str
    label: str

    @property
    def text(self) -> str:
        return f"send {self.label} to {self.peer}" if self.is_send else f"take {self.label} from {self.peer}"


@record
class Position:
    """A state of a projection."""

    moves: Mapping[Action, int]
    is_final: bool  # the protocol may be over
    # Each number is that of a branch of the protocol, for which the round counts as progress.
    ends_round: frozenset[tuple[Action, int]]  # the moves that may be its last in a round of an outermost loop
    sits_out: frozenset[int]  # the others may go through such a round without it


Projection = tuple[Position, ...]  # it starts at the first


def allowed_text(position: Position) -> str:
    return " or ".join(each.text for each in position.moves) or "do nothing more"


class Participant(NamedTuple):
    name: str  # of its part, from the system
    machines: frozenset[str]


@entity
class Session:
    """A protocol among the parts of a system."""

    protocol: Protocol
    projections: Mapping[str, Projection]
    casts: tuple[Mapping[str, Participant], ...]  # one for each place where the system has such parts
    labels: Mapping[str, tuple[str, ...]]  # for each event, the messages that it counts as, the most special first
    asks_progress: bool = False  # else conformance

    @property
    def gist(self) -> str:
        """It changes with what the protocol allows."""
        own = sorted(self.projections.items())
        return repr([(name, [(sorted(e.moves.items()), e.is_final) for e in projection]) for name, projection in own])


@record
class Transfer:
    """A message of a scenario."""

    name: str
    label: str
    sender: Participant
    receiver: Participant
    events: frozenset[str]
    ports: frozenset[str] | None = None  # that it may arrive through, if the scenario says


class Point(NamedTuple):
    """One end of a transfer."""

    transfer: int
    is_take: bool


@entity
class Scenario:
    transfers: tuple[Transfer, ...]
    earlier: Mapping[Point, frozenset[Point]]  # all that come before each; the keys are in an order that this allows
    doubt: str | None = None  # why a run with those messages may still not be one that it allows

    @property
    def gist(self) -> str:
        """It changes with what the scenario asks for."""
        messages = [(e.sender.name, e.receiver.name, e.label, sorted(e.ports or ())) for e in self.transfers]
        return repr((messages, sorted((each, sorted(before)) for each, before in self.earlier.items())))


Observer = Session | Scenario
