"""Plays a script on a system."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import cast

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.records import record
from statecert.base.source import Source, Span
from statecert.model.chart import Transition
from statecert.model.expr import Expr, Fact, Op, Value
from statecert.model.system import Role, System
from statecert.model.witness import Cause, Stimulus, Turn
from statecert.simulate.choices import Chooser, NotARunError, every_outcome
from statecert.simulate.commands import BEFORE_THE_START, EXPECTATIONS, Command, CommandReader, Verb
from statecert.simulate.configuration import Configuration, Step
from statecert.simulate.decisions import Taken, Told
from statecert.simulate.expectations import unmet
from statecert.simulate.naming import Names
from statecert.simulate.script import read_script
from statecert.simulate.simulator import Simulator
from statecert.simulate.values import some_values, whole_if_possible

MOST_STEPS_FOR_A_LINE = 10_000
_STEPS_SHOWN_OF_A_LIVELOCK = 20
_MOST_TRIES = 1_000


@record
class Failure:
    message: str
    span: Span | None  # the line of the script
    after: int  # the number of steps taken by then, the start included


class _StuckError(Exception):
    pass


def played(names: Names, source: Source) -> "Playback":
    reader = CommandReader(names)
    playback = Playback(names, reader.inputs)
    playback.play(reader.read(read_script(source)))
    return playback


def first_values(system: System, given: Mapping[Expr, Value]) -> dict[Expr, Value]:
    """Of the variables to which the model gives none, in their order."""
    variables, preset = system.with_role(Role.VARIABLE), system.initialised
    known = {each.term: each.initial.value for each in preset if each.initial and each.initial.op is Op.CONST}
    terms = [each.term for each in variables if each.initial is None]
    found = some_values(terms, [limit for each in variables for limit in each.ranges], {**given, **known})
    return {term: found[term] for term in terms}


class Playback:
    """Where the script leaves a choice, it takes the first with which the step can be taken."""

    def __init__(self, names: Names, inputs: Mapping[Expr, Value], most_steps: int = MOST_STEPS_FOR_A_LINE) -> None:
        self.names, self._system, self._simulator = names, names.system, Simulator(names.system)
        self._inputs, self._most_steps, self._is_manual = inputs, most_steps, False
        self._picks: list[Transition] = []
        self._values: list[Value | str] = []
        self._turns: list[frozenset[Turn]] = []
        self._line_start = 0
        self.taken: list[Taken] = []
        self.failures: list[Failure] = []
        self.expectations = 0  # the lines that were checked
        self.is_stuck = False

    @property
    def at(self) -> Configuration:
        last = self.taken[-1].step
        return last.before if last.fault else last.after

    @property
    def recent(self) -> list[Step]:
        return [each.step for each in self.taken[self._line_start :]]

    def play(self, commands: Iterable[Command]) -> None:
        for command in commands:
            self.obey(command)
        if not self.taken:
            self._guarded(None, partial(self._start, {}))
        self._guarded(None, self._check_nothing_is_left)

    def obey(self, command: Command) -> None:
        if not self.taken and command.verb not in (*BEFORE_THE_START, Verb.START):
            self._guarded(command.span, partial(self._start, {}, is_implied=command.verb not in EXPECTATIONS))
        self._guarded(command.span, partial(self._obey, command))

    def _guarded(self, span: Span | None, action: Callable[[], None]) -> None:
        try:
            if not self.is_stuck:
                action()
        except (_StuckError, NotARunError) as reason:
            self.is_stuck = True
            self.failures.append(Failure(str(reason), span, len(self.taken)))
        except InputError as failure:
            raise InputError(*(replace(each, span=each.span or span) for each in failure.diagnostics)) from None

    def _obey(self, command: Command) -> None:
        verb, has_new_inputs, self._inputs = command.verb, command.inputs != self._inputs, command.inputs
        if verb in EXPECTATIONS:
            self.expectations += 1
            found = unmet(command, self.names, self.at, self.recent)
            self.failures += [Failure(each, command.span, len(self.taken)) for each in found]
        elif verb in (Verb.CHOOSE, Verb.ARBITRARY, Verb.ORDER):
            self._picks += command.picks
            self._values += command.texts
            self._turns += command.turns
        elif verb is Verb.START:
            self._start(command.values)
        elif verb is Verb.MANUAL:
            self._is_manual = True
        else:
            self._is_manual &= verb is not Verb.AUTO
            if self.taken and not (verb is Verb.SET and self._is_manual):
                self._line_start = len(self.taken)
                self._settle(has_new_inputs)
                self._act(command)
                self._settle()
                self._check_nothing_is_left()

    def _check_nothing_is_left(self) -> None:
        fired = {each for step in self.recent for each in step.fired}
        if unused := next((each for each in self._picks if each not in fired), None):
            raise _StuckError(f"{self.names.transitions.name[unused]} was chosen, but could not fire")
        if self._values:
            raise _StuckError(f"no step needed the arbitrary value {self._values[0]}")
        self._picks, self._turns = [], []

    def _start(self, given: Mapping[Expr, Value], is_implied: bool = False) -> None:
        """What is chosen before an implied start is meant for the line that implies it."""
        if not self._simulator.in_range(self._inputs):
            hint = "begin with: set name=value"
            raise error(Code.E_TYPE, "the inputs need first values within their ranges", self._system.span, hint)
        later = (self._picks, self._values, self._turns) if is_implied else ([], [], [])
        if is_implied:
            self._picks, self._values, self._turns = [], [], []
        self._values[:0] = first_values(self._system, {**self._inputs, **given}).values()
        try:
            self._record(*self._attempt(partial(self._simulator.start, self._inputs)))
        except NotARunError as refusal:
            raise error(Code.E_TYPE, str(refusal), help="give first values with: start name=value") from None
        self._settle()
        self._check_nothing_is_left()
        self._picks, self._values, self._turns = later

    def _attempt(self, take: Callable[[Chooser], Step]) -> tuple[Step, Told]:
        def attempt(otherwise: Chooser) -> tuple[Step, Told]:
            chooser = Told(self._picks, self._values, self._turns, otherwise)
            return take(chooser), chooser

        outcomes = islice(every_outcome(attempt), _MOST_TRIES)
        first = next(outcomes)
        return next((each for each in outcomes if not each[0].fault), first) if first[0].fault else first

    def _offer(
        self, stimulus: Stimulus, payload: Mapping[Expr, Value] | None = None, ticks: Fraction | int = 0
    ) -> tuple[Step, Told]:
        # Part of a tick may pass, so that a timer started between two ticks runs for its whole duration.
        exact = cast(int, whole_if_possible(ticks))
        attempt = partial(self._simulator.attempt, stimulus, self.at, self._inputs, payload=payload, ticks=exact)
        return self._attempt(attempt)

    def _record(self, step: Step, chooser: Told) -> None:
        self.taken.append(chooser.taken(step))
        self._picks, self._values, self._turns = chooser.picks, chooser.values, chooser.turns
        if step.fault:
            raise _StuckError("the step cannot be taken")

    def _allowed(self) -> list[Stimulus]:
        return list(self._simulator.stimuli(self.at, self._inputs))

    def _settle(self, has_new_inputs: bool = False) -> None:
        while not self._is_manual and (outcome := self._pressing()):
            if len(self.taken) - self._line_start > self._most_steps:
                if any(step.ticks for step in self.recent):
                    raise error(Code.E_LIMIT, f"this wait takes more than {self._most_steps:,} steps")
                del self.taken[self._line_start + _STEPS_SHOWN_OF_A_LIVELOCK :]
                raise _StuckError(f"the system is still busy after {self._most_steps:,} steps")
            self._record(*outcome)
        if has_new_inputs and not self._is_manual:  # a `when` must see its condition, even if nothing fires
            idle = self._offer(Stimulus(Cause.WAIT))
            if idle[0].after.tried != self.at.tried:
                self._record(*idle)
                self._settle()

    def _pressing(self) -> tuple[Step, Told] | None:
        """A timeout that only a full queue holds up is left for later."""
        allowed, failed = self._allowed(), None
        internal = [each for each in allowed if each.cause.is_internal]
        due = (each for cause in (Cause.ACTIVITY, Cause.TIMEOUT) for each in allowed if each.cause is cause)
        for stimulus in (*internal, *due):
            step, chooser = self._offer(stimulus)
            if not step.fault:
                return step, chooser
            if step.fault[0] is not Fact.QUEUE_FULL or stimulus.cause.is_internal:
                failed = failed or (step, chooser)
        return failed

    def _act(self, command: Command) -> None:
        if command.verb is Verb.WAIT:
            self._wait(command.seconds / self._system.tick)
        elif command.verb is Verb.STEP:
            busy = [each for each in self._allowed() if each.cause.is_internal]
            stimulus = next((each for each in busy if command.machine in (None, *each.machines)), None)
            if stimulus is None:
                raise _StuckError(f"{command.machine.name if command.machine else 'the system'} has no step to take")
            self._record(*self._offer(stimulus))
        elif command.stimulus:
            if command.stimulus not in self._allowed():
                raise _StuckError(self._obstacle(command.stimulus))
            self._record(*self._offer(command.stimulus, command.values))

    def _obstacle(self, stimulus: Stimulus) -> str:
        for machine in stimulus.machines:
            if self._simulator.internal_stimulus(machine, self.at, self._inputs):
                return f"{machine.name} is busy, and must take a step first"
        name = self.names.transitions.name[stimulus.transition] if stimulus.transition else ""
        return f"the timer of {name} is not due" if stimulus.cause is Cause.TIMEOUT else f"{name} is not enabled"

    def _wait(self, ticks: Fraction) -> None:
        while True:
            if Stimulus(Cause.WAIT) not in self._allowed():
                raise _StuckError("time cannot pass while a machine is busy, or a timer or an action is due")
            passing = ticks if self._is_manual else min([ticks, *map(Fraction, self.at.timers.values())])
            if ticks and not passing:
                raise _StuckError("time cannot pass: a timer is due, and its step would overfill a queue")
            self._record(*self._offer(Stimulus(Cause.WAIT), ticks=passing))
            ticks -= passing
            self._settle()
            if not ticks:
                return
