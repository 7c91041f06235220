"""Writes a run down as a script that replays it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial

from statecert.base.diagnostics import InputError
from statecert.base.source import Source
from statecert.model.chart import Transition, Trigger
from statecert.model.expr import Expr, Value
from statecert.model.system import Role
from statecert.model.text import number_text
from statecert.model.witness import Cause, Move, Witness
from statecert.simulate.choices import Guided, NotARunError
from statecert.simulate.commands import CommandReader, Verb
from statecert.simulate.configuration import Step
from statecert.simulate.decisions import Taken, Told
from statecert.simulate.expectations import leaves_of
from statecert.simulate.naming import Directory, Names
from statecert.simulate.playback import MOST_STEPS_FOR_A_LINE, Playback
from statecert.simulate.script import read_script, spelt
from statecert.simulate.simulator import Simulator
from statecert.simulate.values import text_of

_MOST_STEPS_ADDED = 30  # that the machines may take by themselves after the run


def steps_of(names: Names, witness: Witness, is_kept: Callable[[Taken], bool]) -> list[Taken]:
    """An input changes only where the run needs it. Raises NotARunError unless the last step `is_kept`."""
    simulator, taken = Simulator(names.system), list[Taken]()

    def take(move: Move, inputs: Mapping[Expr, Value]) -> Taken:
        chooser = Told(otherwise=Guided(move))
        if not simulator.in_range(inputs):
            raise NotARunError("an input is out of its range")
        if not taken:
            return chooser.taken(simulator.start(inputs, chooser))
        at = taken[-1].step.after
        if not simulator.offers(move.stimulus, at, inputs):
            raise NotARunError(f"step {len(taken)} is not allowed there")
        return chooser.taken(simulator.attempt(move.stimulus, at, inputs, chooser, move.payload, move.ticks))

    held = CommandReader(names).inputs
    for number, move in enumerate((witness.start, *witness.moves)):
        is_last, found = number == len(witness.moves), take(move, move.inputs)
        if found.step.fault or set(found.step.fired) != move.fired or (is_last and not is_kept(found)):
            raise NotARunError(f"step {number} is not as it was claimed")
        for term in [term for term, value in move.inputs.items() if value != held[term]]:
            try:
                other = take(move, {**found.step.inputs, term: held[term]})
            except NotARunError:
                continue
            if _does_the_same(found.step, other.step) and (not is_last or is_kept(other)):
                found = other
        taken.append(found)
        held = dict(found.step.inputs)
    return taken


def _does_the_same(one: Step, other: Step) -> bool:
    parts = [(step.stimulus, step.ticks, step.fired, step.sent, step.after.key(), step.fault) for step in (one, other)]
    return parts[0] == parts[1]


def script_of(names: Names, run: Sequence[Taken], unfired: Iterable[Transition] = ()) -> str:
    """With what to expect after each line; the last step also expects that the `unfired` do not fire.

    If the run is one that the machines take by themselves, their steps are left out, and they may go on after it.
    """
    write = partial(_Transcript, names, run, tuple(unfired))
    for transcript in (write(is_manual=False), write(is_manual=True)):
        if transcript.replays_the_run():
            return "".join(f"{line}\n" for line in transcript.lines)
    raise NotARunError("the script does not replay the run")


class _Transcript:
    def __init__(self, names: Names, run: Sequence[Taken], unfired: Sequence[Transition], is_manual: bool) -> None:
        self._names, self._run, self._unfired, self._is_manual = names, run, unfired, is_manual
        self._reader = CommandReader(names)
        self._playback = Playback(names, self._reader.inputs, min(len(run) + _MOST_STEPS_ADDED, MOST_STEPS_FOR_A_LINE))
        self._values: Mapping[Expr, Value] = {}
        self.lines: list[str] = []

    def replays_the_run(self) -> bool:
        done = self._playback.taken
        if self._is_manual:
            self._say(Verb.MANUAL)
        while len(done) < len(self._run):
            first = len(done)
            try:
                self._ask_for(self._run[first])
            except InputError:  # the machines went on for too long by themselves
                return False
            pairs = zip(done[first:], self._run[first:], strict=False)
            if self._playback.failures or len(done) == first or any(a.step != b.step for a, b in pairs):
                return False
        return True

    def _play(self, line: str) -> None:
        self.lines.append(line)
        steps = len(self._playback.taken)
        self._playback.obey(self._reader.command(read_script(Source("script", line))[0]))
        if len(self._playback.taken) > steps and not self._playback.failures:
            self._expect()

    def _say(self, verb: Verb, *words: str) -> None:
        self._play(" ".join(("@" * self._names.arrivals.is_spelt(verb.value) + verb.value, *words)))

    def _ask_for(self, taken: Taken) -> None:
        names, step, stimulus, before = self._names, taken.step, taken.step.stimulus, len(self._playback.taken)
        is_start, held = stimulus.cause is Cause.START, self._reader.inputs
        if changed := {term: value for term, value in step.inputs.items() if is_start or value != held[term]}:
            self._say(Verb.SET, *_pairs(names.inputs, changed))
        if len(self._playback.taken) > before or (stimulus.cause.is_internal and not self._is_manual):
            return
        open_ones = [each.term for each in names.system.with_role(Role.VARIABLE) if is_start and not each.initial]
        if taken.picks:
            self._say(Verb.CHOOSE, *map(self._transition, taken.picks))
        if step.overtakings:
            self._say(Verb.ORDER, *(spelt(names.turn_name(each)) for each in taken.turns))
        if later := taken.values[len(open_ones) :]:
            self._say(Verb.ARBITRARY, *(spelt(text_of(*each)) for each in later))
        if is_start:
            firsts = {term: value for term, (value, _) in zip(open_ones, taken.values, strict=False)}
            self._say(Verb.START, *_pairs(names.variables, firsts))
        elif stimulus.cause is Cause.WAIT:
            self._say(Verb.WAIT, f"delta_ms={number_text(step.ticks * names.system.tick * 1000)}")
        elif stimulus.transition:
            self._say(Verb.FIRE, self._transition(stimulus.transition))
        elif stimulus.cause is Cause.ENVIRONMENT and stimulus.signal:
            fields = names.fields(names.system.event[stimulus.signal.event])
            self._play(" ".join((spelt(names.arrivals.name[stimulus]), *_pairs(fields, step.payload))))
        else:
            self._say(Verb.STEP, spelt(names.machines.name[stimulus.machines[0]]))

    def _transition(self, transition: Transition) -> str:
        return spelt(self._names.transitions.name[transition])

    def _expect(self) -> None:
        names, at, recent = self._names, self._playback.at, self._playback.recent
        fired = dict.fromkeys(each for step in recent for each in step.fired)
        words = [self._transition(each) for each in fired if each.trigger is not Trigger.INITIAL or each.guard_span]
        if len(self._playback.taken) >= len(self._run):
            words += [f"!{self._transition(each)}" for each in self._unfired if each not in fired]
        if words:
            self._say(Verb.EXPECT_FIRED, *words)
        for message, _ in (each for step in recent for each in step.sent):
            event = names.system.event[message.signal.event]
            fields = _pairs(names.fields(event), dict(message.payload))
            self._say(Verb.EXPECT_SENT, spelt(names.events.name[event]), *fields)
        written = {each.term for each in names.system.written_attributes}
        changed = {each: now for each, now in at.values.items() if each in written and self._values.get(each) != now}
        states = [spelt(names.states.name[each]) for each in leaves_of(names, at)]
        self._say(Verb.EXPECT, *states, *_pairs(names.variables, changed))
        self._values = at.values


def _pairs(terms: Directory[Expr], values: Mapping[Expr, Value]) -> Iterator[str]:
    return (f"{spelt(terms.name[term])}={spelt(text_of(value, term.sort))}" for term, value in values.items())
