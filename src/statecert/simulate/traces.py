"""A run in the words of the model, as plain data."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import assert_never

from statecert.model.chart import Machine, Shape, State, Transition, Trigger
from statecert.model.expr import TRUE, Expr, Fact, Op, Value, default_value, is_felt, named_in
from statecert.model.statements import Assign, is_implied
from statecert.model.system import Role, System, path_prefix
from statecert.model.text import delay_text, duration_text, value_text
from statecert.model.witness import Act, Cause, Turn
from statecert.simulate.configuration import Configuration, Message, Step
from statecert.simulate.evaluate import evaluate
from statecert.simulate.failure import Failure, failure_on
from statecert.simulate.runs import Run

_FAULTS = {
    Fact.NO_BRANCH: "no branch can be taken",
    Fact.DIVISION_BY_ZERO: "it divides by zero",
    Fact.LOOP_LIMIT: "a loop runs past its limit",
    Fact.QUEUE_OVERFLOW: "it sends more than a queue can ever hold",
    Fact.QUEUE_FULL: "a queue is full",
}


@dataclass(frozen=True)
class Firing:
    path: str
    name: str | None  # none if the model gives it no name
    source: str
    target: str | None
    file: str
    line: int
    text: str


@dataclass(frozen=True)
class FaultMark:
    name: str
    kind: str  # "occurs", "ends", or "strikes" a message
    text: str


@dataclass(frozen=True)
class TraceStep:
    cause: str  # the value of a Cause
    summary: str
    machines: tuple[str, ...]  # those that take the step
    event: str | None
    payload: Mapping[str, str]
    inputs: Mapping[str, str]  # as the step reads them
    transitions: tuple[Firing, ...]
    sent: tuple[str, ...]
    changes: Mapping[str, tuple[str | None, str]]  # the old and the new value of each variable that changes
    states: Mapping[str, tuple[str, ...]]  # afterwards, the innermost active states of each machine
    queues: Mapping[str, tuple[str, ...]]  # afterwards, those that are not empty
    time: Fraction | None  # seconds since the start, afterwards; none if the system has no durations
    outcome: str | None = None  # where nothing fires, or the step cannot be taken
    order: tuple[str, ...] = ()  # where things that conflict go in another order than that of the text
    enclosing: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # around `states`, outermost first
    # What the property reads: states and variables afterwards; inputs, events and transitions in this step.
    reads: Mapping[str, str] = field(default_factory=dict)
    faults: tuple[FaultMark, ...] = ()


@dataclass(frozen=True)
class Exchange:
    """A message from one participant of a scenario or a protocol to another."""

    sender: str
    receiver: str
    message: str
    sent: int  # the number of the step
    taken: int | None = None
    discarded: bool = False
    name: str | None = None  # of the message of the scenario that it is
    wrong: str | None = None  # "send" or "take", if that is where the run strays from the protocol

    @property
    def remark(self) -> str:
        end = (
            "not taken" if self.taken is None else f"{'discarded' if self.discarded else 'taken'} in step {self.taken}"
        )
        mark = f"WRONG {self.wrong.upper()}" if self.wrong else self.name
        return f"{f'{mark}: ' if mark else ''}sent in step {self.sent}, {end}"


@dataclass(frozen=True)
class Trace:
    start: TraceStep
    steps: tuple[TraceStep, ...]
    loop_start: int | None  # after the last step, the run goes on with the step at this position
    last_inputs: Mapping[str, str]
    parameters: Mapping[str, str] = field(default_factory=dict)  # their values on this run; the start has them too
    failure: Failure | None = None  # of a counterexample to a property
    messages: tuple[Exchange, ...] = ()  # only for a scenario or a protocol

    def is_same_run(self, other: "Trace | None") -> bool:
        """Whatever formulas the two were told for."""
        return other is not None and len(self.steps) == len(other.steps) and self._bare == other._bare

    @property
    def _bare(self) -> "Trace":
        start, *steps = (replace(each, reads={}) for each in (self.start, *self.steps))
        return replace(self, start=start, steps=tuple(steps), failure=None, messages=())


def _unique_endings(paths: Mapping[str, tuple[str, ...]]) -> dict[str, str]:
    """For each path, the shortest ending of its names that no other has."""
    found: dict[str, str] = {}
    pending, length = dict(paths), 1
    while pending:
        groups: dict[tuple[str, ...], list[str]] = {}
        for path, names in pending.items():
            groups.setdefault(names[-length:], []).append(path)
        for ending, members in groups.items():
            if len(members) == 1 or len(ending) < length:
                found |= dict.fromkeys(members, ".".join(ending))
        pending, length = {path: names for path, names in pending.items() if path not in found}, length + 1
    return found


class Narrator:
    def __init__(self, system: System) -> None:
        self._system, self._prefix = system, path_prefix(system.name)
        self._units = {each.term: each.unit for each in system.attributes}
        self._variables = [each.term for each in system.written_attributes if each.role is Role.VARIABLE]
        self._unshown = {each.term for each in system.with_role(Role.INPUT) if each.is_internal}
        self._faults = {each.present: each for each in system.faults if each.is_injected}
        self._needs = {term: each.present for each in system.faults for term in each.variables}
        self._stand_ins = {each for machine in system.machines if machine.is_stand_in for each in machine.transitions}
        self._state_names: dict[str, str] = {}
        for machine in system.machines:
            written = (each for each in machine.states[1:] if not (each.is_action or each.is_scaffold))
            self._state_names |= _unique_endings({each.path: machine.names_of(each) for each in written})
        states = ((machine, state) for machine in system.machines for state in machine.told_states)
        self._places = {state: (n, machine.name, self.state(state)) for n, (machine, state) in enumerate(states)}

    def short(self, path: str) -> str:
        return path.removeprefix(self._prefix)

    def state(self, state: State) -> str:
        return self._state_names.get(state.path, state.name)

    def name_of(self, term: Expr) -> str:
        """Of a variable or an atom, as a formula could write it."""
        system, name = self._system, term.name
        if is_felt(term):
            return name
        if term.op is Op.VAR:
            return self.short(name).rpartition("#payload")[2].lstrip(".") or "value"
        if term.value[0] is Fact.DELIVERED:
            return system.event[name].name
        if term.value[0] is Fact.DELIVERED_TO:
            machine, event = system.delivered(term)
            return f"{self.short(machine.path)}.{event.name}"
        if term.value[0] is Fact.FIRED:
            return system.transition[name].name
        if term.value[0] is Fact.DISCARDED:
            return f"discarded({system.machine[name].name})"
        return (
            f"left({self.state(system.state[name])})"
            if term.value[0] is Fact.EXITED
            else self.state(system.state[name])
        )

    def distinct_name(self, term: Expr) -> str:
        """With its machine, where another machine has a state or a transition of that name."""
        name, owner = self.name_of(term), self._owners.get(term.name) if term.op is Op.ATOM else None
        return f"{owner.name}.{name}" if owner and self._uses[name] > 1 and len(self._system.machines) > 1 else name

    @cached_property
    def _owners(self) -> dict[str, Machine]:
        owners = {each.path: machine for machine in self._system.machines for each in machine.states}
        return owners | {each.path: machine for machine in self._system.machines for each in machine.transitions}

    @cached_property
    def _uses(self) -> Counter[str]:
        system = self._system
        return Counter((*map(self.state, system.state.values()), *(each.name for each in system.transition.values())))

    def values(self, values: Mapping[Expr, Value]) -> dict[str, str]:
        return {self.name_of(t): self._value(t, value) for t, value in values.items() if t not in self._unshown}

    def _value(self, term: Expr, value: Value) -> str:
        unit = self._units.get(term)
        return value_text(value, term.sort) + (f" {unit}" if unit else "")

    def counterexample(self, run: Run, formula: Expr, looks_back: bool) -> Trace:
        failure = failure_on(run, formula, looks_back, self.distinct_name, self._value)
        return replace(self.trace(run, formula), failure=failure)

    def trace(self, run: Run, formula: Expr = TRUE) -> Trace:
        """Each step has the values that the formula reads."""
        read = [(self.distinct_name(each), each) for each in named_in(formula)]
        elapsed, steps = 0, []
        for step in (run.start, *run.steps):
            elapsed += step.ticks
            steps.append(replace(self.step(step, elapsed * self._system.tick), reads=self._reads(step, read)))
        return Trace(
            steps[0],
            tuple(steps[1:]),
            run.loop_start,
            {} if run.loop_start is not None else self._inputs(run.last_inputs, run.last),
            self.parameters(run.start),
        )

    def _reads(self, step: Step, read: Sequence[tuple[str, Expr]]) -> dict[str, str]:
        def value(term: Expr) -> Value | None:
            if is_felt(term):
                with suppress(ZeroDivisionError):
                    return evaluate(term, lambda each: value(each) or default_value(each.sort))
                return None
            if term.op is Op.VAR:
                return step.after.values.get(term, step.inputs.get(term))
            if term.value[0] is Fact.ACTIVE:
                return self._system.state[term.name] in step.after.active
            return None if step.stimulus.cause is Cause.START else term.value in step.facts

        return {name: self._value(term, found) for name, term in read if (found := value(term)) is not None}

    def parameters(self, start: Step) -> dict[str, str]:
        terms = (each.term for each in self._system.parameters)
        return self.values({term: start.after.values[term] for term in terms if term in start.after.values})

    def step(self, step: Step, time: Fraction) -> TraceStep:
        signal, after = step.stimulus.signal, step.before if step.fault else step.after
        changes = {
            self.short(term.name): (
                self._value(term, old) if old is not None else None,
                self._value(term, after.values[term]),
            )
            for term in self._variables
            if term in after.values and (old := step.before.values.get(term)) != after.values[term]
        }
        return TraceStep(
            step.stimulus.cause.value,
            self._summary(step),
            tuple(machine.name for machine in step.stimulus.machines),
            self._system.event[signal.event].name if signal else None,
            self.values(step.payload),
            self._inputs(step.inputs, after if step.stimulus.cause is Cause.START else step.before),
            tuple(self._firing(e) for e in step.fired if self._is_worth_showing(e) and e not in self._stand_ins),
            tuple(
                f"{self._message(sent)} to {', '.join(each.name for each in to) or 'the outside'}"
                for sent, to in step.sent
            ),
            changes,
            self._leaves(after),
            self._queues(after),
            time if self._system.durations else None,
            self._outcome(step),
            tuple(self._overtaking(*each) for each in step.overtakings),
            self._named(after.active & self._composites),
            faults=tuple(self._marks(step, after)) if self._system.faults else (),
        )

    def _inputs(self, inputs: Mapping[Expr, Value], at: Configuration) -> dict[str, str]:
        """Those of a fault count only while it is present."""
        needs = self._needs
        return self.values(
            {e: v for e, v in inputs.items() if e not in needs or at.values.get(needs[e])} if needs else inputs
        )

    def _marks(self, step: Step, after: Configuration) -> Iterator[FaultMark]:
        before, system = step.before.values, self._system
        for fault in system.faults_of(step.stimulus):
            if not fault.is_injected:
                yield FaultMark(fault.name, "occurs", fault.description or fault.effect)
            elif before[fault.present]:
                yield FaultMark(fault.name, "strikes", f"nothing sent this {fault.target}")
        for term, fault in self._faults.items():
            if before.get(term) and not after.values[term]:
                yield FaultMark(fault.name, "ends", f"{fault.target or 'it'} is in order again")
            elif after.values.get(term) and not before.get(term):
                held = (
                    f", {self._value(e.target, after.values[e.target])}" for e in fault.onset if isinstance(e, Assign)
                )
                yield FaultMark(fault.name, "occurs", fault.effect.replace("last value", f"last value{''.join(held)}"))
        yield from (FaultMark(name, "strikes", text) for name, text in step.mishaps)

    def _overtaking(self, taken: Turn, passed: Turn) -> str:
        system = self._system

        def name(turn: Turn) -> str:
            if turn.act in (Act.START, Act.MEET):
                return system.machine[turn.path].name
            found = system.transition.get(turn.path)
            return found.name if found else self.state(system.state[turn.path])

        match taken.act:
            case Act.FIRE:
                verb = "fires"
            case Act.EXIT:
                verb = "is exited"
            case Act.ENTER:
                verb = "is entered"
            case Act.START:
                verb = "starts"
            case Act.MEET:
                verb = "takes the event"
            case Act.OUTPUT:
                verb = "gives its output"
            case Act.STEPS:
                return f"the steps of an action of {name(taken)} take their order {taken.number + 1}"
            case _:
                assert_never(taken.act)
        return f"{name(taken)} {verb} before {name(passed)}"

    @staticmethod
    def _is_worth_showing(transition: Transition) -> bool:
        if transition.is_implied and transition.source.is_hidden and transition.target is None:
            return False
        if transition.is_implied and transition.target and transition.target.shape is Shape.CHOICE:
            return False
        if transition.is_implied and (transition.joins or transition.awaits_completion):
            return False  # the summary of the step says it
        has_effect = not all(map(is_implied, transition.effect)) if transition.is_implied else transition.effect
        return transition.trigger is not Trigger.INITIAL or bool(transition.guard_span or has_effect)

    def _firing(self, transition: Transition) -> Firing:
        source = "start" if transition.trigger is Trigger.INITIAL else self.state(transition.source)
        target, span = self.state(transition.target) if transition.target else None, transition.span
        name = transition.name if transition.is_named else None
        return Firing(transition.path, name, source, target, span.source.name, span.line, span.one_line)

    def _leaves(self, at: Configuration) -> dict[str, tuple[str, ...]]:
        none: dict[str, tuple[str, ...]] = {machine.name: () for machine in self._system.written_machines}
        return none | self._named({each for each in at.active if each.is_shown})

    def _named(self, states: set[State]) -> dict[str, tuple[str, ...]]:
        found: dict[str, tuple[str, ...]] = {}
        for _, machine, name in sorted(self._places[each] for each in states if each in self._places):
            found[machine] = (*found.get(machine, ()), name)
        return found

    @cached_property
    def _composites(self) -> set[State]:
        """Without those that go without saying: a region, and the state that is the whole machine."""
        return {
            state
            for machine in self._system.machines
            for state, line in machine.lineage.items()
            if not (state.is_leaf or state.is_scaffold) and len(line) > 1 and line[-2].shape is not Shape.PARALLEL
            if len(line) > 2 or len(machine.top.children) > 1
        }

    def _queues(self, at: Configuration) -> dict[str, tuple[str, ...]]:
        named = [(machine.name, queue) for machine, queue in at.queues.items()]
        named += [(f"{machine.name} (deferred)", queue) for machine, queue in at.deferred.items()]
        return {name: tuple(map(self._message, queue)) for name, queue in named if queue}

    def _message(self, message: Message) -> str:
        fields = ", ".join(f"{name}={value}" for name, value in self.values(dict(message.payload)).items())
        return self._system.event[message.signal.event].name + (f"({fields})" if fields else "")

    def _summary(self, step: Step) -> str:
        cause, signal, transition = step.stimulus.cause, step.stimulus.signal, step.stimulus.transition
        if signal:
            event = self._message(Message(signal, tuple(step.payload.items())))
            event += (
                f" via {self.short(signal.port)}" if signal.port and signal.port not in self._system.machine else ""
            )
            return event + {Cause.QUEUE: " from the queue", Cause.RECALL: ", deferred earlier"}.get(cause, "")
        if transition and transition in self._stand_ins:
            return transition.name
        if transition and transition.delay is not None:
            return f"timeout after {delay_text(transition.delay)}"
        if transition and transition.in_activity:
            is_start = transition.source.shape is Shape.DONE and transition.target
            started = f"{transition.target.name} starts" if transition.target and is_start else None
            return transition.joins or started or "end of " * bool(transition.source.children) + transition.source.name
        if cause is Cause.WAIT:
            return f"wait {duration_text(step.ticks * self._system.tick)}" if step.ticks else "nothing happens"
        return {Cause.START: "start", Cause.URGENT: "without an event", Cause.UNSCHEDULED: "at some moment"}[cause]

    @staticmethod
    def _outcome(step: Step) -> str | None:
        facts = {fact for fact, _ in step.facts}
        if step.fault:
            return f"the step cannot be taken: {_FAULTS[step.fault[0]]}"
        if Fact.ROUNDED in facts:
            return "a timer is rounded to a length that is explored"
        if Fact.TIMER_SPENT in facts:
            return "the guard is false, so the timer is spent"
        return "deferred" if step.was_deferred else "discarded" if Fact.DISCARDED in facts and not step.fired else None
