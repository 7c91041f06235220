"""The questions that every engine answers. Each asks whether something exists, and the answer may be "not known"."""

from collections.abc import Sequence
from dataclasses import field
from enum import Enum, auto
from math import inf
from time import monotonic
from typing import Protocol

from statecert.base.records import record
from statecert.lower.monitor import Monitor
from statecert.lower.transition_system import Path, TransitionSystem
from statecert.model.expr import Expr

WORK_BETWEEN_PAUSES = 100_000  # BDD nodes, or as much time, after which an engine that has the floor lets others in
LONGEST_PATH = 20_000  # steps
LONGEST_COUNT = 5.0  # seconds, where states that no check needs are explored just for the count


class Moment(Enum):
    CONFIGURATION = auto()  # the condition has no atoms, and any value will do for a choice that it reads
    STEP = auto()  # the condition is read by `Command.meets`, so it may also be a fault
    START_OR_STEP = auto()


@record
class Goal:
    condition: Expr
    moment: Moment


@record
class Induction:
    """Why no reachable configuration of the system meets the goal."""

    system: TransitionSystem
    goal: Goal
    invariant: Expr  # over the state variables: holds at the start, and after `depth` steps on which it held
    depth: int = 1


@record
class Answer:
    exists: bool | None
    engine: str
    path: Path | None = None  # shows it, where one run can; it ends with the step that meets a goal on steps
    depth: int | None = None  # when not known: no run of this many steps or fewer shows it
    reason: str | None = None  # when not known: the limit that was reached, as in "the time limit of 60 s"
    induction: Induction | None = None
    # What the engine guarantees. Nobody may infer that from its name.
    is_shortest: bool = True  # the path, where the question asks for a shortest one
    allows_dead_ends: bool = False  # an answer on CTL stands even if some configuration has no fair run


@record
class Deadline:
    seconds: float
    started: float = field(default_factory=monotonic)
    work: float = inf  # that the engine may do, in its own units

    @property
    def left(self) -> float:
        return self.started + self.seconds - monotonic()

    def first(self, seconds: float, work: float = inf) -> "Deadline":
        """One that ends that much from now, and names the same limit."""
        return Deadline(self.seconds, monotonic() + seconds - self.seconds, work)

    @property
    def reason(self) -> str:
        return f"the time limit of {self.seconds:g} s was reached"


class Engine(Protocol):
    """Made for one transition system. Conditions speak of configurations in its variables, and of steps in atoms.

    Paths give values for that system's own inputs and choices.
    """

    def survey(self, goals: Sequence[Goal], deadline: Deadline) -> list[Answer]:
        """Which of the goals are reachable. No paths are needed."""

    def reach(self, goal: Goal, watching: Sequence[Monitor], deadline: Deadline) -> Answer:
        """A shortest path to the goal that the monitors can follow. Fairness plays no part.

        With monitors, the goal must be one on configurations.
        """

    def fair_run(self, watching: Sequence[Monitor], deadline: Deadline) -> Answer:
        """A run that the monitors follow, and that is fair to them and to the system. Its path is a lasso."""

    def refute_ctl(self, formula: Expr, deadline: Deadline) -> Answer:
        """An initial configuration in which the formula fails, over fair runs. Atoms speak of the last step."""

    def trap(self, condition: Expr, escape: Expr, deadline: Deadline) -> Answer:
        """A reachable configuration that meets the condition, and after which no step ever meets `escape`.

        The condition reads no inputs, and no values of the inputs may offer an escape.
        """

    def livelock(self, command: int, deadline: Deadline) -> Answer:
        """A reachable configuration from which that one command can repeat for ever while the inputs stay the same."""

    def dead_end(self, deadline: Deadline) -> Answer:
        """A reachable configuration, inputs included, that no fair run continues."""

    def count(self, deadline: Deadline) -> int | None:
        """The reachable configurations, inputs left out."""
