"""The values of all variables along a path."""

from collections.abc import Iterator, Mapping

from statecert.lower.compiled import Evaluation, compiled
from statecert.lower.transition_system import Command, Path, TransitionSystem
from statecert.model.expr import Expr, Value

Values = Mapping[Expr, Value]


class Stepper:
    def __init__(self, system: TransitionSystem) -> None:
        self.system = system
        self.defaults = {each.term: each.any_value for each in (*system.inputs, *system.choices)}
        self._updates: dict[Command, Evaluation] = {}

    def command(self, position: int | None) -> Command:
        return self.system.start if position is None else self.system.commands[position]

    def written(self, command: Command, values: Values) -> dict[Expr, Value]:
        if command not in self._updates:
            self._updates[command] = compiled(list(command.updates.values()))
        return dict(zip(command.updates, self._updates[command](values), strict=True))

    def along(self, path: Path) -> Iterator[Values]:
        """As the start reads them, as each step does, and at the end."""
        state: dict[Expr, Value] = {}
        for decision in (path.start, *path.steps):
            yield (values := {**self.defaults, **decision.values, **state})
            state |= self.written(self.command(decision.command), values)
        yield {**self.defaults, **path.last_inputs, **state}
