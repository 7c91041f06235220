"""A simulation as text, and as JSON."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

from statecert.cli.steps import step_lines
from statecert.cli.style import Style
from statecert.model.chart import Shape, State
from statecert.model.expr import BOOL, Expr, Fact, Value
from statecert.model.text import counted
from statecert.results.json_form import step_json
from statecert.simulate.configuration import Configuration, Step
from statecert.simulate.expectations import leaves_of
from statecert.simulate.naming import field_name
from statecert.simulate.playback import Playback
from statecert.simulate.traces import Narrator, TraceStep
from statecert.simulate.values import is_string, text_of, whole_if_possible


class _Narrator(Narrator):
    def _value(self, term: Expr, value: Value) -> str:
        """A script can hold strings that the model does not."""
        return f'"{text_of(value, term.sort)}"' if is_string(term.sort) else super()._value(term, value)


def _json_value(term: Expr, value: Value) -> object:
    """A number that a float would not hold exactly is text."""
    if not term.sort.is_numeric:
        return value if term.sort is BOOL else text_of(value, term.sort)
    if isinstance(whole := whole_if_possible(value), int):
        return whole
    return (
        float(value) if -(2**53) < value < 2**53 and Fraction(str(float(value))) == value else text_of(value, term.sort)
    )


class Log:
    def __init__(self, playback: Playback) -> None:
        self._playback, self._names, self._system = playback, playback.names, playback.names.system
        self._told: list[TraceStep] = []
        narrator, time = _Narrator(self._system), Fraction(0)
        self._parameters = narrator.parameters(playback.taken[0].step) if playback.taken else {}
        for taken in playback.taken:
            time += taken.step.ticks * self._system.tick
            told = narrator.step(taken.step, time)
            if taken.step.ties and not told.outcome:
                rivals = ", ".join(self._names.transitions.name[each] for each in taken.step.ties[0])
                told = replace(told, outcome=f"one of several that could fire: {rivals}")
            self._told.append(told)

    def lines(self, style: Style) -> Iterator[str]:
        playback, failed = self._playback, defaultdict(list)
        for each in playback.failures:
            failed[each.after].append(f"{each.span.place}: {each.message}" if each.span else each.message)
        for number in range(len(self._told)):
            yield from step_lines(self._told, number, style, False, self._parameters)
            yield from (style("      FAILED ", "red") + style(each) for each in failed[number + 1])
        yield style(f"      {'is stuck' if playback.is_stuck else 'ends'} in {self._state(playback.at) or 'no state'}")
        if playback.expectations and not playback.failures:
            yield style(f"      {counted(playback.expectations, 'expectation')} met", "green")

    def _state(self, at: Configuration) -> str:
        return ", ".join(self._listed(leaves_of(self._names, at)))

    def _listed(self, states: Iterable[State]) -> list[str]:
        return [self._names.states.name[each] for each in states]

    def json(self) -> str:
        """With fsmc's keys beside those of a counterexample's step."""
        playback, variables = self._playback, self._names.variables.name
        start, *steps = (each.step for each in playback.taken)
        document = {
            "model": self._system.name,
            "initial_state": self._state(start.before if start.fault else start.after),
            "final_state": self._state(playback.at),
            "final_registers": {variables[term]: _json_value(term, each) for term, each in playback.at.values.items()},
            "stuck": playback.is_stuck,
            "failures": [
                {"step": each.after - 1, "line": each.span and each.span.line, "message": each.message}
                for each in playback.failures
            ],
            "steps": [{"step": n, **self._entry(step), **step_json(self._told[n])} for n, step in enumerate(steps, 1)],
        }
        return json.dumps(document, indent=1) + "\n"

    def _entry(self, step: Step) -> Mapping[str, object]:
        step = Step(step.stimulus, step.before, step.inputs, step.before) if step.fault else step
        states = [each for machine in self._system.machines for each in machine.states[1:]]
        exited = [each for each in reversed(states) if (Fact.EXITED, each.path) in step.facts]
        now_active = (each for each in states if each in step.after.active and each.shape is not Shape.CHOICE)
        return {
            "from": self._state(step.before),
            "to": self._state(step.after),
            "handled": bool(step.fired),
            "deferred": step.was_deferred,
            "recalled": step.stimulus.cause.value == "recall",
            "exited": self._listed(exited),
            "entered": self._listed(each for each in now_active if each in exited or each not in step.before.active),
            "emitted_events": [
                {
                    "signal": self._system.event[message.signal.event].name,
                    "to": [each.name for each in receivers],
                    "args": {field_name(field): _json_value(field, value) for field, value in message.payload},
                }
                for message, receivers in step.sent
            ],
        }
