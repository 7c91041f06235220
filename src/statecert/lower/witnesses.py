"""A path through the transition system, in the statechart's terms."""

from collections.abc import Iterable, Mapping
from itertools import compress
from weakref import WeakKeyDictionary

from statecert.lower.compiled import compiled
from statecert.lower.timers import in_ticks
from statecert.lower.transition_system import Command, Decision, Path, TransitionSystem, Variable
from statecert.model.chart import Transition
from statecert.model.expr import Expr, Fact, Value
from statecert.model.system import System
from statecert.model.witness import Move, Witness


def _filled(variables: Iterable[Variable], values: Mapping[Expr, Value]) -> dict[Expr, Value]:
    """A path leaves out the variables that did not matter to its engine."""
    return {each.term: values.get(each.term, each.any_value) for each in variables}


class _Reader:
    """Evaluates all that one command says of a step."""

    def __init__(self, command: Command, system: System) -> None:
        fired = {fact.name: when for fact, when in command.facts.items() if fact.value[0] is Fact.FIRED}
        arbitrary = (part for pair in command.arbitrary for part in pair)
        self._parts = [command.ticks, *command.payload.values(), *arbitrary, *command.updates.values()]
        self._parts += [when for when, _ in command.turns]
        self._parts += [part for when, _, ticks in command.rounded for part in (when, ticks)]
        self._transitions = [system.transition[name] for name in fired]
        self._evaluate = compiled([*self._parts, *fired.values()])

    def at(self, values: Mapping[Expr, Value]) -> tuple[dict[Expr, Value], frozenset[Transition]]:
        """The value of each part, and the transitions that fire."""
        found = self._evaluate(values)
        fired = frozenset(compress(self._transitions, found[len(self._parts) :]))
        return dict(zip(self._parts, found, strict=False)), fired


_readers: WeakKeyDictionary[Command, _Reader] = WeakKeyDictionary()


def _reader_of(command: Command, system: System) -> _Reader:
    if command not in _readers:
        _readers[command] = _Reader(command, system)
    return _readers[command]


def witness_of(path: Path, system: System, lowered: TransitionSystem) -> Witness:
    state: dict[Expr, Value] = {}

    def as_declared(inputs: dict[Expr, Value]) -> dict[Expr, Value]:
        for each in system.lengths.tolerances.values():
            inputs[each.term] = inputs.pop(in_ticks(each.term)) * system.tick / each.factor
        return inputs

    def move(decision: Decision) -> Move:
        command = lowered.start if decision.command is None else lowered.commands[decision.command]
        inputs = _filled(lowered.inputs, decision.values)
        value, fired = _reader_of(command, system).at(state | inputs | _filled(lowered.choices, decision.values))
        state.update({term: value[update] for term, update in command.updates.items()})
        arbitrary = zip(command.arbitrary, command.owners, strict=True)
        return Move(
            command.stimulus,
            as_declared(inputs),
            {field: value[choice] for field, choice in command.payload.items()},
            int(value[command.ticks]),
            fired,
            tuple((owner, value[choice]) for (when, choice), owner in arbitrary if value[when]),
            tuple(turn for when, turn in command.turns if value[when]),
            {system.transition[timer]: int(value[ticks]) for when, timer, ticks in command.rounded if value[when]},
        )

    start = move(path.start)
    last_inputs = as_declared(_filled(lowered.inputs, path.last_inputs))
    return Witness(start, tuple(map(move, path.steps)), last_inputs, path.loop_start)
