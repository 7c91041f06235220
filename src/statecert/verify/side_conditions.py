"""What bears on every verdict of a system: whether steps are dropped, and whether there are runs to speak of."""

from functools import cached_property
from itertools import chain

from statecert.base.records import record
from statecert.engines.base import Answer, Deadline, Goal, Moment
from statecert.lower.monitor import Monitor, monitor_of
from statecert.model.chart import Trigger
from statecert.model.conflicts import MOST_RIVALS
from statecert.model.expr import TRUE, Expr, Fact, atom
from statecert.verify.workbench import Workbench

_NONE = Answer(False, "lowering")
ORDER_LIMIT = f"the limit of {MOST_RIVALS} things in one race"


@record
class SideConditions:
    """None stands for "not decided"."""

    drops_steps: bool | None = None
    fills_a_queue: bool | None = None  # one whose capacity the model does not give
    starts: bool | None = None
    has_dead_ends: bool | None = None
    has_timeless_ends: bool | None = None  # dead ends, once time has to keep passing
    meets_assumptions: bool | None = None
    meets_assumptions_in_time: bool | None = None
    passes_order_limit: bool | None = None
    passes_timer_limit: bool | None = None
    rounds_a_timer: bool | None = None

    @property
    def is_decided(self) -> bool:
        return None not in vars(self).values()

    def joined(self, other: "SideConditions") -> "SideConditions":
        """With what only the other has decided."""
        return SideConditions(**vars(other) | {name: each for name, each in vars(self).items() if each is not None})


def assumption_monitors(bench: Workbench, without: frozenset[int] = frozenset()) -> list[Monitor]:
    lowered, system = bench.lowered, bench.system
    return [
        monitor_of(lowered.define(each.formula), lowered, system.tick, f"assume{number}")
        for number, each in enumerate(system.assumptions)
        if number not in without
    ]


def _any_exists(answers: list[Answer]) -> bool | None:
    outcomes = {answer.exists for answer in answers}
    return True if True in outcomes else None if None in outcomes else False


class SideConditionChecks:
    def __init__(self, bench: Workbench, deadline: Deadline | None = None) -> None:
        """With a deadline, all the questions share it."""
        self._bench, self._shared_deadline = bench, deadline
        self._has_timed_property = any(each.names_a_time for each in bench.system.properties)
        self.default_queues = [
            atom(Fact.QUEUE_FULL, m.path) for m in bench.system.machines if m.declared_capacity is None
        ]
        commands = (bench.lowered.start, *bench.lowered.commands)
        faults = dict.fromkeys(each for command in commands for each in command.faults)
        self._drops = [each for each in faults if each.value[0] is not Fact.QUEUE_FULL]
        self._facts = {kind: bench.lowered.facts(kind) for kind in (Fact.ORDER_LIMIT, Fact.TIMER_LIMIT, Fact.ROUNDED)}
        self.goals = {TRUE: Goal(TRUE, Moment.CONFIGURATION)} | {
            each: Goal(each, Moment.START_OR_STEP) for each in chain(faults, *self._facts.values())
        }

    def _deadline(self, activity: str) -> Deadline:
        return self._shared_deadline or self._bench.deadline(activity)

    @cached_property
    def _surveyed(self) -> dict[Expr, Answer]:
        answers = self._bench.engine().survey(list(self.goals.values()), self._deadline("the built-in checks"))
        return dict(zip(self.goals, answers, strict=True))

    @property
    def starts(self) -> Answer:
        return self._surveyed[TRUE]

    @property
    def fills_a_queue(self) -> bool | None:
        return _any_exists([self._surveyed.get(each, _NONE) for each in self.default_queues])

    def happens(self, kind: Fact) -> bool | None:
        return _any_exists([self._surveyed[each] for each in self._facts[kind]])

    @property
    def passes_order_limit(self) -> bool | None:
        return self.happens(Fact.ORDER_LIMIT)

    @property
    def own_limit(self) -> str | None:
        """The limit of ours that is known to leave runs out, if there is one."""
        if self.happens(Fact.TIMER_LIMIT):
            return "the limit on the length of a timer"
        return "the default queue bound" if self.fills_a_queue else ORDER_LIMIT if self.passes_order_limit else None

    def _can_always_go_on(self, time_must_pass: bool) -> bool:
        """By the form of the system alone: taking what is due in turn, and else waiting, makes a fair run."""
        system, commands = self._bench.system, self._bench.lowered.commands
        if system.fairness or commands[0].faults or not self._bench.options.reductions:
            return False
        # The commands do not show these: one that can never be taken has none, and fairness may still wait for it.
        triggers = {each.trigger for each in system.transition.values()}
        if not (time_must_pass or triggers & {Trigger.TIMER, Trigger.UNSCHEDULED, Trigger.STEP}):
            return True
        may_stop_time = any(command.stimulus.cause.is_internal or command.faults for command in commands)
        may_stop_time |= Trigger.STEP in triggers
        may_stop_time |= not all(each.is_positive for each in system.lengths.of.values())
        return not may_stop_time and all(each.delay != 0 for each in system.transition.values())

    @cached_property
    def dead_end(self) -> Answer:
        if self._can_always_go_on(time_must_pass=False):
            return _NONE
        return self._bench.engine().dead_end(self._deadline("the check for fair runs"))

    @cached_property
    def timeless_end(self) -> Answer:
        bench = self._bench
        if self.dead_end.exists or bench.system.untimed or not self._has_timed_property:
            return self.dead_end
        if self._can_always_go_on(time_must_pass=True):
            return _NONE
        return bench.engine(time_must_pass=True).dead_end(self._deadline("the check for fair runs"))

    @cached_property
    def assumed_run(self) -> Answer:
        return self._assumed_run(time_must_pass=False)

    @cached_property
    def assumed_run_in_time(self) -> Answer:
        if not self.assumed_run.exists or self._bench.system.untimed or not self._has_timed_property:
            return self.assumed_run
        return self._assumed_run(time_must_pass=True)

    def _assumed_run(self, time_must_pass: bool) -> Answer:
        bench = self._bench
        if not bench.system.assumptions:
            return Answer(True, "lowering")
        engine = bench.engine(time_must_pass=time_must_pass)
        with engine.without_paths():
            return engine.fair_run(assumption_monitors(bench), self._deadline("the check of the assumptions"))

    def side_conditions(self) -> SideConditions:
        return SideConditions(
            _any_exists([self._surveyed[each] for each in self._drops]),
            self.fills_a_queue,
            self.starts.exists,
            self.dead_end.exists,
            self.timeless_end.exists,
            self.assumed_run.exists,
            self.assumed_run_in_time.exists,
            self.passes_order_limit,
            self.happens(Fact.TIMER_LIMIT),
            self.happens(Fact.ROUNDED),
        )
