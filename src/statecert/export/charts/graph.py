"""The reachable configurations of a small system and the steps between them, as text."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

from statecert.base.diagnostics import Code, Diagnostic
from statecert.export.charts.domains import Domains, too_large, whole_range
from statecert.export.formats import Export, Request
from statecert.export.identifiers import one_line, short_names
from statecert.model.chart import Machine, State, Trigger
from statecert.model.expr import Expr, Number, Sort, Value
from statecert.model.system import Role, System
from statecert.model.text import duration_text, value_text
from statecert.model.witness import Cause, Turn
from statecert.simulate.choices import Chooser, NotARunError, Scripted
from statecert.simulate.configuration import Configuration, Step
from statecert.simulate.simulator import Simulator

MOST_CONFIGURATIONS, MOST_STEPS = 1000, 20_000


class _Exhaustive(Scripted):
    """Offers every value, or refuses: a sample would pass for the whole graph."""

    def __init__(self, script: list[int], numbers: Iterator[range]) -> None:
        super().__init__(script)
        self._numbers = numbers

    def value(self, sort: Sort, low: Number | None, high: Number | None, owner: str = "") -> Value:
        if not sort.is_numeric:
            return super().value(sort, low, high)
        if (values := next(self._numbers, None)) is None:
            raise too_large("an action gives a number any value")
        return self._take(values or [0])

    def turn(self, options: Sequence[Turn]) -> Turn:
        return self._take(options)


class _Graph:
    def __init__(self, system: System) -> None:
        self.system, self._simulator, self._domains = system, Simulator(system), Domains(system)
        if not all(system.lengths.spreads.of(each.rest).is_whole for each in system.lengths.of.values()):
            raise too_large("a timer can have a length between two ticks")
        self.configurations: list[Configuration] = []
        self.steps: dict[int, list[tuple[Step, int | None]]] = defaultdict(list)  # no target if it is dropped
        self._numbers: dict[object, int] = {}
        self._tried, self.valuations = 0, len(self._domains.inputs)
        unset = [each for each in system.with_role(Role.VARIABLE) if not each.initial and each.term.sort.is_numeric]
        first_values = [whole_range(each.term, each.ranges) for each in unset]
        starts = [partial(self._simulator.start, inputs) for inputs in self._domains.inputs]
        begun = [step for start in starts for step in self._outcomes(start, first_values)]
        self.initial = {self._number(step.after) for step in begun if not step.fault}
        self.has_dropped = any(step.fault for step in begun)
        for number, at in enumerate(self.configurations):
            for step in self._steps_from(at):
                self.steps[number].append((step, None if step.fault else self._number(step.after)))
                self.has_dropped |= step.fault is not None

    def _outcomes(self, attempt: Callable[[Chooser], Step], numbers: list[range]) -> Iterator[Step]:
        scripts: list[list[int]] = [[]]
        while scripts:
            self._tried += 1
            if self._tried > MOST_STEPS:
                raise too_large(f"there are more than {MOST_STEPS:,} steps to try")
            script = scripts.pop()
            chooser = _Exhaustive(script, iter(numbers))
            with suppress(NotARunError):
                yield attempt(chooser)
            for turn in range(len(script), len(chooser.widths)):
                padded = script + [0] * (turn - len(script))
                scripts += ([*padded, other] for other in reversed(range(1, chooser.widths[turn])))

    def _number(self, configuration: Configuration) -> int:
        number = self._numbers.setdefault(configuration.key(), len(self._numbers))
        if number == MOST_CONFIGURATIONS:
            raise too_large(f"there are more than {MOST_CONFIGURATIONS:,} configurations")
        if number == len(self.configurations):
            self.configurations.append(configuration)
        return number

    def _steps_from(self, at: Configuration) -> Iterator[Step]:
        for inputs in self._domains.inputs:
            for stimulus in self._simulator.stimuli(at, inputs):
                ticks = int(stimulus.cause is Cause.WAIT)
                if ticks and not (at.timers and all(at.timers.values())):
                    continue
                signal = stimulus.signal if stimulus.cause is Cause.ENVIRONMENT else None
                for payload in self._domains.payloads[signal.event] if signal else [{}]:
                    attempt = partial(self._simulator.attempt, stimulus, at, inputs, payload=payload, ticks=ticks)
                    yield from self._outcomes(attempt, [])

    def at_rest(self) -> set[int]:
        """Those from which no transition can ever fire."""
        sources: dict[int | None, list[int]] = defaultdict(list)
        for number, steps in self.steps.items():
            for _, target in steps:
                sources[target].append(number)
        moving = [number for number, steps in self.steps.items() if any(s.fired and not s.fault for s, _ in steps)]
        resting = set(range(len(self.configurations))) - set(moving)
        for number in moving:
            moving += resting.intersection(sources[number])
            resting.difference_update(sources[number])
        return resting


def _leaves(machine: Machine, at: Configuration) -> list[State]:
    return [each for each in machine.states if each in at.active and at.active.isdisjoint(each.children)]


def _is_waiting(machine: Machine, at: Configuration) -> bool:
    lines = (machine.lineage[leaf] for leaf in _leaves(machine, at))
    open_lines = (line for line in lines if not any(each.is_final for each in line))
    return any(each.target for line in open_lines for state in line for each in machine.leaving[state])


def _is_finished(machine: Machine, at: Configuration) -> bool:
    return all(any(each.is_final for each in machine.lineage[leaf]) for leaf in _leaves(machine, at))


def _is_at_its_start(machine: Machine, at: Configuration) -> bool:
    entered = [each.target for each in machine.transitions if each.trigger is Trigger.INITIAL and each.target]
    initial = {state for each in entered for state in machine.lineage[each]}
    active = (each for each in machine.states[1:] if each in at.active)
    return all(each in initial or not machine.decisions[machine.lineage[each][-2]] for each in active)


def _ending(system: System, at: Configuration) -> str:
    waiting = [each for each in system.written_machines if _is_waiting(each, at)]
    finished = [each for each in system.written_machines if _is_finished(each, at)]
    if waiting and not (finished and all(_is_at_its_start(each, at) for each in waiting)):
        return "DEADLOCK"
    return "finished" if len(finished) + len(waiting) == len(system.written_machines) else "sink"


class _Wording:
    def __init__(self, system: System) -> None:
        self._system = system
        terms = [each.term for each in system.attributes] + [f for each in system.events for f in each.fields]
        self._names = short_names(system.state) | short_names(each.name for each in terms)
        self._order = {term: position for position, term in enumerate(terms)}

    def values(self, values: Mapping[Expr, Value]) -> list[str]:
        ordered = sorted(values, key=self._order.__getitem__)
        return [f"{self._names[each.name].split('#')[-1]}={value_text(values[each], each.sort)}" for each in ordered]

    def _message(self, event: str, payload: Mapping[Expr, Value]) -> str:
        return self._system.event[event].name + (f"({', '.join(self.values(payload))})" if payload else "")

    def configuration(self, at: Configuration) -> str:
        system, parts = self._system, []
        for machine in system.machines:
            found = [" & ".join(self._names[each.path] for each in _leaves(machine, at))]
            for word, queue in (("queue", at.queues.get(machine)), ("deferred", at.deferred.get(machine))):
                listed = ", ".join(self._message(each.signal.event, dict(each.payload)) for each in queue or ())
                found += [f"{word} [{listed}]"] if queue else []
            found += [f"recalling {at.recalling[machine] + 1}"] if machine in at.recalling else []
            for each in machine.transitions:
                found += [f"{each.name} in {duration_text(at.timers[each] * system.tick)}"] if each in at.timers else []
                found += [f"{each.name} tried"] if each in at.tried else []
            found += [f"{each.name} was in {at.history[each].name}" for each in machine.states if each in at.history]
            parts.append(f"{machine.name}: " * (len(system.machines) > 1) + ", ".join(found))
        return "; ".join([*parts, *self.values(at.values)])

    def stimulus(self, step: Step) -> str:
        stimulus, system = step.stimulus, self._system
        if stimulus.cause is Cause.WAIT:
            return f"wait {duration_text(system.tick)}"
        who = f"{', '.join(each.name for each in stimulus.machines)}: " * (len(system.machines) > 1)
        if stimulus.signal:
            verb = {Cause.QUEUE: "takes ", Cause.RECALL: "recalls "}.get(stimulus.cause, "")
            return who + verb + self._message(stimulus.signal.event, step.payload)
        return (
            f"{who}{stimulus.cause.value} {', '.join(each.name for each in step.fired if not each.is_decision)}".strip()
        )


def export(request: Request) -> Export:
    system, graph, wording = request.system, _Graph(request.system), _Wording(request.system)
    endings = {number: _ending(system, graph.configurations[number]) for number in graph.at_rest()}
    deadlocks = sum(each == "DEADLOCK" for each in endings.values())
    lines = [f"{system.name}: {len(graph.configurations)} reachable, {deadlocks} deadlocked"]
    warnings = []
    if graph.has_dropped:
        message = "some steps cannot be taken, so what lies beyond them is not in the state graph"
        lines.append(f"Note: {message}.")
        warnings.append(Diagnostic(Code.W_NOT_EXPORTED, message, system.span))
    for number, at in enumerate(graph.configurations):
        marks = ["initial"] * (number in graph.initial) + ([endings[number]] if number in endings else [])
        lines += ["", f"#{number} {wording.configuration(at)}" + "".join(f"  [{each}]" for each in marks)]
        examples: dict[str, list[Step]] = defaultdict(list)
        for step, target in graph.steps[number]:
            if step.fired or target != number:  # else it is a discarded event
                end = f"dropped: {step.fault[0].name.lower().replace('_', ' ')}" if step.fault else f"#{target}"
                examples[f"    {wording.stimulus(step)} -> {end}"].append(step)
        for text, steps in examples.items():
            is_always = len({tuple(step.inputs.values()) for step in steps}) == graph.valuations
            lines.append(text if is_always else f"{text}  (as when {', '.join(wording.values(steps[0].inputs))})")
    return Export("".join(f"{one_line(line)}\n" for line in lines), tuple(warnings))
