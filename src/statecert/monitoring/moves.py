"""The steps that the model can take from each place, found by the simulator and remembered.

The time left on timers is kept out of a place, so that few places serve a long log.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple, cast

from statecert.base.diagnostics import Code, error
from statecert.model.build import substitute
from statecert.model.chart import Transition, Trigger
from statecert.model.conflicts import Conflicts
from statecert.model.expr import Expr, Fact, Number, Op, Value, const, variables_of, walk
from statecert.model.system import Role, System
from statecert.model.witness import Cause, Stimulus
from statecert.monitoring.domains import Domains
from statecert.monitoring.entries import Entry, Hints, Pairs
from statecert.monitoring.guessing import Guessed, Guesser
from statecert.monitoring.progression import Letter
from statecert.simulate.choices import NotARunError
from statecert.simulate.configuration import Configuration, Step
from statecert.simulate.evaluate import evaluate
from statecert.simulate.simulator import Simulator
from statecert.simulate.values import are_met, whole_if_possible

MOST_TRIES_FOR_A_STEP = 5_000
_RUNNING = cast(int, Fraction(1, 2))  # ticks left: not due, and unlike any timer that a step starts


@dataclass(frozen=True, eq=False)
class Place:
    at: Configuration
    timers: tuple[Transition, ...]  # those that run


@dataclass(frozen=True, eq=False)
class Held:
    """The inputs that the log has given so far."""

    values: Mapping[Expr, Value]
    are_in_range: bool


class Move(NamedTuple):
    stimulus: Stimulus
    payload: Pairs  # of an event from a queue
    place: Place
    timers: tuple[tuple[int, Number], ...]  # for each that runs, its earlier position, or -1 and its milliseconds
    fired: tuple[Transition, ...]
    letter: Letter


class Moves(NamedTuple):
    steps: list[Move]
    waits: list[Move]
    gap: str | None  # why there may be others


class Mover:
    def __init__(self, system: System, domains: Domains, conditions: list[Expr]) -> None:
        self._system, self._domains, self._conditions, self._conflicts = system, domains, conditions, Conflicts(system)
        self._simulator = Simulator(system, self._conflicts)
        inputs = system.with_role(Role.INPUT)
        self._inputs = [each.term for each in inputs]
        self._ranges = {limit: variables_of(limit) for each in inputs for limit in each.ranges}
        self._joint_ranges = [limit for limit, terms in self._ranges.items() if len(terms) > 1]
        self._ongoing = [each.target for state in system.state.values() for each in state.ongoing]
        for timer in system.lengths.of:
            message = "a log cannot be checked against a timer whose length varies"
            raise error(Code.E_UNSUPPORTED, message, timer.span, "--untimed lets it expire at any time")
        timers = (each for each in system.transition.values() if each.delay is not None)
        self._delays = {each: whole_if_possible(system.longest(each) * 1000) for each in timers}
        self._order = {each: number for number, each in enumerate(self._delays)}
        self.forget()

    def forget(self) -> None:
        self._places: dict[object, Place] = {}
        self._held: dict[object, Held] = {}
        self._moves: dict[tuple[object, ...], Moves] = {}
        self._letters: dict[tuple[Place, Held], Letter] = {}
        self.size = 0

    def place(self, at: Configuration) -> Place:
        timers = tuple(sorted(at.timers, key=self._order.__getitem__))
        at = replace(at, timers=dict.fromkeys(timers, _RUNNING))
        return self._places.setdefault(at.key(), Place(at, timers))

    def held(self, values: Mapping[Expr, Value]) -> Held:
        key = frozenset(values.items())
        if key not in self._held:
            given = (limit for limit, terms in self._ranges.items() if all(each in values for each in terms))
            self._held[key] = Held(values, are_met(given, values))
            self.size += 1
        return self._held[key]

    def starts(self, held: Held, hints: Hints) -> Moves:
        return self._found(None, held, hints, lambda guesser, inputs: self._simulator.start(inputs, guesser))

    def unlogged(self, place: Place, due: tuple[bool, ...] | None, held: Held, hints: Hints) -> Moves:
        """All but the environment's events. If it is not known which timers are due, any one may be."""
        key = place, due, held, hints
        if key not in self._moves:
            self._moves[key] = self._unlogged(place, due, held, hints)
        return self._moves[key]

    def _unlogged(self, place: Place, due: tuple[bool, ...] | None, held: Held, hints: Hints) -> Moves:
        def take(guesser: Guesser, inputs: Guessed) -> Step:
            expiring = [each for each, is_due in zip(place.timers, due or (), strict=False) if is_due]
            expiring = guesser.take([[], *([each] for each in place.timers)]) if due is None else expiring
            at = replace(place.at, timers=place.at.timers | dict.fromkeys(expiring, 0))
            allowed = [each for each in self._simulator.stimuli(at, inputs) if each.cause is not Cause.ENVIRONMENT]
            step = self._simulator.attempt(guesser.take(allowed), at, inputs, guesser)
            if due is None and expiring and step.stimulus.cause is not Cause.TIMEOUT:
                raise NotARunError("that step is found with no timer due")
            return step

        return self._found(place, held, hints, take)

    def logged(self, place: Place, held: Held, entry: Entry) -> Moves:
        """For the entry's event from the environment."""
        key, stimulus = (place, held, entry), entry.stimuli[0]

        def take(guesser: Guesser, inputs: Guessed) -> Step:
            assert stimulus.signal is not None
            if not self._simulator.offers(stimulus, place.at, inputs):
                raise NotARunError("the machine is busy")
            payload = Guessed(self._system.event[stimulus.signal.event].fields, dict(entry.payload), guesser, False)
            return self._simulator.attempt(stimulus, place.at, inputs, guesser, payload)

        if key not in self._moves:
            self._moves[key] = self._found(place, held, entry.hints, take)
        return self._moves[key]

    def _found(self, place: Place | None, held: Held, hints: Hints, take: Callable[[Guesser, Guessed], Step]) -> Moves:
        values = place.at.values if place else {}
        guesser = Guesser(self._domains, hints, [(each.sort, values[each]) for each in self._ongoing if each in values])
        found: dict[Move, None] = {}
        for _ in range(MOST_TRIES_FOR_A_STEP):
            inputs = Guessed(self._inputs, held.values, guesser, True)
            with suppress(NotARunError):
                step = take(guesser, inputs)
                if not step.fault and are_met(self._joint_ranges, inputs):
                    found[self._move(step, place)] = None
            if not guesser.advance():
                break
        else:
            guesser.gap = f"one step can be taken in more than {MOST_TRIES_FOR_A_STEP:,} ways"
        self.size += 1 + len(found)
        waits = [each for each in found if each.stimulus.cause is Cause.WAIT]
        return Moves([each for each in found if each.stimulus.cause is not Cause.WAIT], waits, guesser.gap)

    def _move(self, step: Step, before: Place | None) -> Move:
        def timer(each: Transition) -> tuple[int, Number]:
            left = step.after.timers[each]
            if before and each in before.timers and (left == _RUNNING or (left == 0 and self._delays[each])):
                return before.timers.index(each), 0
            return -1, self._delays[each]

        place = self.place(step.after)
        fired = tuple(each for each in step.fired if each.trigger is not Trigger.INITIAL)
        payload = tuple(step.payload.items()) if step.stimulus.cause is Cause.QUEUE else ()
        letter = tuple(self._truth(each, step) for each in self._conditions) if before else ()
        return Move(step.stimulus, payload, place, tuple(map(timer, place.timers)), fired, letter)

    def is_same_step(self, fired: Sequence[Transition], logged: Sequence[Transition]) -> bool:
        """Whether they differ only in an order that is open and cannot matter. The simulator tries only one."""
        rest = list(fired)
        for each in logged:
            if each not in rest or not all(self._conflicts.can_swap(other, each) for other in rest[: rest.index(each)]):
                return False
            rest.remove(each)
        return not rest

    def _truth(self, condition: Expr, step: Step) -> Value | None:
        def look_up(term: Expr) -> Value:
            if term.op is Op.VAR:
                return step.before.values[term] if term in step.before.values else step.inputs[term]
            is_state = term.value[0] is Fact.ACTIVE
            return self._system.state[term.name] in step.before.active if is_state else term.value in step.facts

        try:
            return evaluate(condition, look_up)
        except ZeroDivisionError:
            return None

    def letter(self, place: Place, held: Held) -> Letter:
        """What is known of the conditions before the next step is."""
        if (place, held) not in self._letters:
            known = {term: const(value, term.sort) for term, value in {**held.values, **place.at.values}.items()}
            for part in walk(self._conditions):
                if part.op is Op.ATOM and part.value[0] is Fact.ACTIVE:
                    known[part] = const(self._system.state[part.name] in place.at.active)
            settled = (substitute(each, known) for each in self._conditions)
            self._letters[place, held] = tuple(each.value if each.op is Op.CONST else None for each in settled)
            self.size += 1
        return self._letters[place, held]
