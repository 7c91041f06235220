"""What firing a transition does: rule 5 of a step."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar, assert_never, cast

from statecert.base.source import Span
from statecert.model.chart import History, Machine, Shape, Signal, State, Transition, Trigger, Varying
from statecert.model.conflicts import Conflicts, Race
from statecert.model.expr import Expr, Fact, Op, Value
from statecert.model.statements import AnyOrder, Assign, Havoc, If, LoopLimit, Send, Statement
from statecert.model.system import Reading, System
from statecert.model.witness import Act, Turn
from statecert.simulate.choices import Chooser
from statecert.simulate.configuration import Configuration, Message, Step
from statecert.simulate.evaluate import evaluate
from statecert.simulate.ordering import in_some_order, next_turn
from statecert.simulate.selection import Selection, scope_of

Element = TypeVar("Element", State, Transition)


class DroppedError(Exception):
    """The step cannot be taken. The arguments are the Fact that says why, and what it is about."""


def read(system: System, expression: Expr, span: Span, at: Configuration, *others: Mapping[Expr, Value]) -> Value:
    def look_up(term: Expr) -> Value:
        if term.op is Op.ATOM:
            return system.state[term.name] in at.active
        return next(values[term] for values in (at.values, *others) if term in values)

    try:
        return evaluate(expression, look_up)
    except ZeroDivisionError:
        raise DroppedError(Fact.DIVISION_BY_ZERO, span.key) from None


class Firing:
    """Changes `step.after` on behalf of one machine."""

    def __init__(self, system: System, conflicts: Conflicts, machine: Machine, step: Step, chooser: Chooser) -> None:
        self._system, self._machine, self._step, self._chooser = system, machine, step, chooser
        self._conflicts, self._now = conflicts, step.after
        self._seen = Configuration(step.before.active, step.after.values)  # a state is read as the step found it
        self.selection = Selection(machine, step, chooser, system.reading is Reading.OUTER_FIRST)

    def fire_all(self, picks: Sequence[Transition]) -> None:
        for transition in self._in_some_order(picks, self._conflicts.among_picks(self._machine, picks), Act.FIRE):
            self.fire(transition)

    def _in_some_order(self, elements: Sequence[Element], races: Sequence[Race], act: Act) -> Iterable[Element]:
        if not races:
            return elements
        return in_some_order(elements, races, lambda each: Turn(act, each.path), self._step, self._chooser)

    def fire(self, transition: Transition) -> None:
        self._step.fired.append(transition)
        if transition.target is None:
            self.run(transition.effect, transition.path)
            return
        scope = transition.source if transition.trigger is Trigger.INITIAL else scope_of(self._machine, transition)
        for child in scope.children:
            self._exit(child)
        self.run(transition.effect, transition.path)
        line = self._machine.lineage[transition.target]
        self.enter(line[line.index(scope) + 1 :], transition.history)

    def _exit(self, state: State) -> None:
        now = self._now
        if state not in now.active:
            return
        races = self._conflicts.among_exits(self._machine, state) if state.shape is Shape.PARALLEL else ()
        for child in self._in_some_order(state.children[::-1], races, Act.EXIT):
            if child in now.active and state in self._machine.remembered and not child.is_implicit:
                now.history[state] = child
            self._exit(child)
        self.run(state.exit, state.path)
        now.active.remove(state)
        self._step.facts.add((Fact.EXITED, state.path))
        for transition in self._machine.leaving[state]:
            now.timers.pop(transition, None)
            now.tried.discard(transition)

    def enter(self, way: Sequence[State], history: History | None = None) -> None:
        """Enters the first state of the way, and goes on down it; `history` applies where it ends."""
        state, rest = way[0], way[1:]
        if state.shape is Shape.CHOICE:
            self._step.facts.add((Fact.PASSED, state.path))
            self._decide(state)
            return
        self._now.active.add(state)
        last = self._now.history.pop(state, None)
        self.run(state.entry, state.path)
        for transition in self._machine.leaving[state]:
            self.start_timer(transition)
        if state.shape is Shape.PARALLEL:
            races = self._conflicts.among_entries(self._machine, way, history)
            for region in self._in_some_order(state.children, races, Act.ENTER):
                if rest and region is rest[0]:
                    self.enter(rest, history)
                else:
                    self.enter([region], None if rest else history)
        elif rest:
            self.enter(rest, history)
        elif history and last:
            self.enter([last], history if history is History.DEEP else None)
        elif state.children:
            self._decide(state)

    def start_timer(self, transition: Transition) -> None:
        """If it has one. It runs for its true length, which need not be whole ticks."""
        if isinstance(delay := transition.delay, Varying):
            ticks = max(self._read(delay.seconds, transition.span), 0) / self._system.tick
            self._now.timers[transition] = cast(int, ticks if ticks.denominator > 1 else ticks.numerator)
        elif delay is not None:
            self._now.timers[transition] = self._system.ticks(delay)

    def _decide(self, state: State) -> None:
        branches = self._machine.decisions[state]
        open_branches = [each for each in branches if self._read(each.guard, each.guard_span or each.span)]
        if not open_branches:
            raise DroppedError(Fact.NO_BRANCH, state.path)
        self.fire(self.selection.one_of(open_branches))

    def _read(self, expression: Expr, span: Span) -> Value:
        return read(self._system, expression, span, self._seen, self._step.inputs, self._step.payload)

    def run(self, block: Sequence[Statement], owner: str) -> None:
        for statement in block:
            match statement:
                case Assign():
                    self._now.values[statement.target] = self._read(statement.value, statement.span)
                case Havoc():
                    arbitrary = self._chooser.value(statement.target.sort, statement.low, statement.high, owner)
                    self._now.values[statement.target] = arbitrary
                case If():
                    holds = self._read(statement.condition, statement.span)
                    self.run(statement.when_true if holds else statement.when_false, owner)
                case AnyOrder():
                    options = [Turn(Act.STEPS, owner, number) for number in range(len(statement.orders))]
                    self.run(statement.orders[next_turn(options, self._step, self._chooser).number], owner)
                case Send():
                    self._send(statement)
                case LoopLimit():
                    raise DroppedError(Fact.LOOP_LIMIT, statement.span.key)
                case _:
                    assert_never(statement)

    def _send(self, send: Send) -> None:
        payload = tuple((field, self._read(value, send.span)) for field, value in send.payload)
        self._step.posted.append((send, Message(Signal(send.event), payload)))
        if send.mishap:
            self._step.mishaps.append(send.mishap)
            return
        ways = [(self._system.machine[path], port) for path, port in send.receivers]
        for silent in [each for each in ways if self._read(each[0].silenced, send.span)]:
            ways.remove(silent)
            faults = (each for each in self._system.faults if silent[0].path in each.machines)
            name = next(each.name for each in faults if self._now.values[each.present])
            self._step.mishaps.append((name, f"{self._system.event[send.event].name} to {silent[0].name} is dropped"))
        if ways or not send.receivers:
            self._step.sent.append((Message(Signal(send.event), payload), tuple(each for each, _ in ways)))
        for receiver, port in ways:
            append(self._now.queues, receiver, Message(Signal(send.event, port), payload))
            if receiver.declared_capacity and sum(to.count(receiver) for _, to in self._step.sent) > receiver.capacity:
                raise DroppedError(Fact.QUEUE_OVERFLOW, receiver.path)


def append(queues: dict[Machine, tuple[Message, ...]], machine: Machine, message: Message) -> None:
    """Whether it fits is seen at the end of the step."""
    queues[machine] = (*queues.get(machine, ()), message)
