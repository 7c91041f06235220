"""What the lines of a script mean in one system. A whole script is understood before any of it is played."""

from collections.abc import Iterable, Mapping
from dataclasses import field, replace
from enum import Enum
from fractions import Fraction

from statecert.base.diagnostics import Code, InputError, did_you_mean, error
from statecert.base.records import record
from statecert.base.source import Span
from statecert.model.chart import Event, Machine, State, Transition
from statecert.model.expr import Expr, Value
from statecert.model.system import Role
from statecert.model.witness import Stimulus, Turn, stimulus_for
from statecert.simulate.naming import Directory, Names
from statecert.simulate.script import Line
from statecert.simulate.values import are_met, number_in, some_values, value_in


class Verb(Enum):
    SEND = ""  # a line that begins with the event
    SET = "set"
    WAIT = "wait"
    START = "start"
    MANUAL = "manual"
    AUTO = "auto"
    STEP = "step"
    FIRE = "fire"
    CHOOSE = "choose"
    ARBITRARY = "arbitrary"
    ORDER = "order"
    EXPECT = "expect"
    EXPECT_FIRED = "expect-fired"
    EXPECT_SENT = "expect-sent"


_VERBS = {verb.value: verb for verb in Verb if verb.value} | {"tick": Verb.WAIT, "advance": Verb.WAIT}
_FORMS = {
    Verb.SEND: "Event key=value ...",
    Verb.SET: "set input=value ...",
    Verb.WAIT: "wait delta_ms=N",
    Verb.START: "start variable=value ...",
    Verb.STEP: "step MACHINE",
    Verb.FIRE: "fire TRANSITION",
    Verb.CHOOSE: "choose TRANSITION ...",
    Verb.ARBITRARY: "arbitrary VALUE ...",
    Verb.ORDER: "order TRANSITION, REGION or MACHINE ...",
    Verb.EXPECT: "expect STATE !STATE variable=value ...",
    Verb.EXPECT_FIRED: "expect-fired TRANSITION !TRANSITION ...",
    Verb.EXPECT_SENT: "expect-sent EVENT !EVENT ..., or one event with field=value",
}
EXPECTATIONS = (Verb.EXPECT, Verb.EXPECT_FIRED, Verb.EXPECT_SENT)
BEFORE_THE_START = (Verb.SET, Verb.MANUAL, Verb.AUTO, Verb.CHOOSE, Verb.ARBITRARY, Verb.ORDER)


@record
class Command:
    verb: Verb
    span: Span
    inputs: Mapping[Expr, Value] = field(default_factory=dict)  # all of them, from this line on
    values: Mapping[Expr, Value] = field(default_factory=dict)  # a payload, first values, or those expected
    stimulus: Stimulus | None = None
    machine: Machine | None = None
    seconds: Fraction = Fraction(0)
    picks: tuple[Transition, ...] = ()
    texts: tuple[str, ...] = ()  # arbitrary values, whose types are known only when they are needed
    turns: tuple[frozenset[Turn], ...] = ()
    expected: tuple[tuple[State | Transition | Event, bool], ...] = ()


class CommandReader:
    def __init__(self, names: Names) -> None:
        self._names, self._system = names, names.system
        inputs = self._system.with_role(Role.INPUT)
        self._ranges = [limit for each in inputs for limit in each.ranges]
        self.inputs = some_values([each.term for each in inputs], self._ranges, {})
        self._has_started = False

    def read(self, lines: Iterable[Line]) -> list[Command]:
        return [self.command(line) for line in lines]

    def command(self, line: Line) -> Command:
        try:
            verb = self._verb(line)
            if verb is Verb.START and self._has_started:
                raise error(Code.E_SYNTAX, "the system has started already", help="put this before the first step")
            self._has_started |= verb not in BEFORE_THE_START
            return replace(self._command(verb, line), inputs=self.inputs)
        except InputError as failure:
            raise InputError(*(replace(each, span=line.span) for each in failure.diagnostics)) from None

    def _verb(self, line: Line) -> Verb:
        verb = _VERBS.get(line.name.removeprefix("@").lower())
        events = [self._event_of(each) for each in self._names.arrivals.matching(line.name)]
        if verb is None or not events:
            return verb or Verb.SEND
        if verb is Verb.WAIT and "delta_ms" in line.values:
            return Verb.SEND if self._names.fields(events[0]).is_spelt("delta_ms") else verb
        is_bare = verb in (Verb.WAIT, Verb.ORDER) and not line.words
        return Verb.SEND if is_bare or self._names.arrivals.is_spelt(line.name) else verb

    def _event_of(self, stimulus: Stimulus) -> Event:
        assert stimulus.signal is not None
        return self._system.event[stimulus.signal.event]

    def _command(self, verb: Verb, line: Line) -> Command:
        names, made, words, values = self._names, Command(verb, line.span), line.words, line.values
        if verb is Verb.SEND and not names.arrivals.matching(line.name):
            return self._not_external(line)
        if verb in EXPECTATIONS and (words or values or line.denied):
            return self._expectation(made, line)
        match verb, len(words) if not line.denied else -1, bool(values):
            case Verb.SEND, 0, _:
                stimulus = names.arrivals.find(line.name)
                event = self._event_of(stimulus)
                payload = some_values(event.fields, event.ranges, self._set(values, names.fields(event)))
                if not are_met(event.ranges, payload):
                    raise error(Code.E_TYPE, f"the payload of {event.name} is out of its range")
                return replace(made, stimulus=stimulus, values={each: payload[each] for each in event.fields})
            case Verb.SET, 0, True:
                self._set(values)
                return made
            case Verb.WAIT, 0, True if (amount := number_in(values.get("delta_ms", ""))) is not None and amount >= 0:
                self._set({key: text for key, text in values.items() if key != "delta_ms"})
                return replace(made, seconds=Fraction(amount, 1000))
            case Verb.START, 0, _:
                return replace(made, values=self._first_values(values))
            case Verb.MANUAL | Verb.AUTO, 0, False:
                return made
            case Verb.STEP, 0 | 1, False:
                return replace(made, machine=names.machines.find(words[0]) if words else None)
            case Verb.FIRE, 1, False:
                return self._alone(names.transitions.find(words[0]), line)
            case Verb.CHOOSE, count, False if count > 0:
                return replace(made, picks=tuple(map(names.transitions.find, words)))
            case Verb.ARBITRARY, count, False if count > 0:
                return replace(made, texts=words)
            case Verb.ORDER, count, False if count > 0:
                return replace(made, turns=tuple(map(names.turns, words)))
        raise error(Code.E_SYNTAX, f"expected: {_FORMS.get(verb, verb.value)}")

    def _not_external(self, line: Line) -> Command:
        names = self._names
        if names.events.matching(line.name) or names.deliveries.matching(line.name):
            raise error(Code.E_UNKNOWN_NAME, f"{line.name} is sent by the system itself, or accepted nowhere")
        hint = did_you_mean(line.name, [*names.arrivals.name.values(), *_VERBS])
        raise error(Code.E_UNKNOWN_NAME, f"{line.name} is neither an event of the system nor a command", help=hint)

    def _alone(self, transition: Transition, line: Line) -> Command:
        if not transition.fires_alone:
            hint = "send its event, or let its machine take a step"
            raise error(Code.E_TYPE, f"{transition.name} is neither a timer nor unscheduled", help=hint)
        return Command(Verb.FIRE, line.span, stimulus=stimulus_for(transition, self._names.machine_of[transition]))

    def _set(self, values: Mapping[str, str], own: Directory[Expr] | None = None) -> dict[Expr, Value]:
        """Sets the inputs that are named, and returns the values of the others."""
        inputs, changed, others = self._names.inputs, dict[Expr, Value](), dict[Expr, Value]()
        for key, text in values.items():
            if own and (own.is_spelt(key) or (own.matching(key) and not inputs.is_spelt(key))):
                others[own.find(key)] = value_in(text, own.find(key).sort)
            elif own and own.name and not inputs.matching(key):
                own.find(key)
            else:
                changed[inputs.find(key)] = value_in(text, inputs.find(key).sort)
        if changed:
            self.inputs = self.inputs | changed
            if not are_met(self._ranges, self.inputs):
                raise error(Code.E_TYPE, "this leaves an input out of its range")
        return others

    def _first_values(self, values: Mapping[str, str]) -> dict[Expr, Value]:
        given = self._set(values, self._names.variables)
        if fixed := next((each for each in self._system.attributes if each.initial and each.term in given), None):
            raise error(Code.E_TYPE, f"the model gives {self._names.variables.name[fixed.term]} its first value")
        return given

    def _expectation(self, made: Command, line: Line) -> Command:
        names = self._names
        named: Directory[State] | Directory[Transition] | Directory[Event] = names.states
        if made.verb is not Verb.EXPECT:
            named = names.transitions if made.verb is Verb.EXPECT_FIRED else names.events
        expected: list[tuple[State | Transition | Event, bool]] = [(named.find(each), True) for each in line.words]
        expected += [(named.find(each), False) for each in line.denied]
        terms = names.variables
        if line.values and made.verb is Verb.EXPECT_SENT and len(line.words) == len(expected) == 1:
            terms = names.fields(names.events.find(line.words[0]))
        elif line.values and made.verb is not Verb.EXPECT:
            raise error(Code.E_SYNTAX, f"expected: {_FORMS[made.verb]}")
        values = {terms.find(key): value_in(text, terms.find(key).sort) for key, text in line.values.items()}
        return replace(made, expected=tuple(expected), values=values)
