"""Every reachable configuration and step of a system, found by running the simulator."""

from collections import defaultdict
from contextlib import suppress
from functools import cached_property, partial
from itertools import count
from typing import NamedTuple

from differential.domains import SMALL_INTEGERS, Domains
from differential.orders import EveryOrder
from statecert.model.chart import Trigger
from statecert.model.expr import Fact, Op, durations_in, variables_of, walk
from statecert.model.witness import Cause
from statecert.simulate.choices import NotARunError, Scripted
from statecert.simulate.configuration import Step
from statecert.simulate.evaluate import evaluate
from statecert.simulate.simulator import Simulator

MOST_STEPS = 1500
_MOST_WAYS = 2000  # to take one step


class TooLargeError(Exception):
    pass


class Edge(NamedTuple):
    source: int
    valuation: int  # the position of the inputs in `Domains.inputs`
    target: int
    step: Step
    owed: int  # a bit for each fairness condition that does not hold here


class _Chooser(Scripted):
    def value(self, sort, low, high, owner=""):
        if low is not None and high is not None:
            return self._take(range(low, high + 1))
        return self._take(SMALL_INTEGERS) if sort.is_numeric else super().value(sort, low, high)

    def turn(self, options):
        return self._take(options)


def _outcomes(attempt):
    scripts = [[]]
    for tries in count():
        if not scripts:
            return
        if tries > _MOST_WAYS:
            raise TooLargeError
        script = scripts.pop()
        chooser = _Chooser(script)
        with suppress(NotARunError):  # a first value outside its range, or a rendezvous that a machine is not ready for
            yield attempt(chooser)
        for turn in range(len(script), len(chooser.widths)):
            scripts += ([*script, *[0] * (turn - len(script)), other] for other in range(1, chooser.widths[turn]))


class StateGraph:
    def __init__(self, system, most_steps=MOST_STEPS):
        self.system, self.simulator, self.domains = system, Simulator(system, EveryOrder(system)), Domains(system)
        self.configurations, self.depths, self.edges = [], [], []
        self.starts, self.dropped = [], []  # steps
        self._numbers, self._truths, self._terms = {}, {}, {}
        fields = {field for event in system.events for field in event.fields}
        self._told_apart = frozenset({each.term for each in system.attributes} - self.domains.counters | fields)
        self._unscheduled = [each for each in system.transition.values() if each.trigger is Trigger.UNSCHEDULED]
        bounds = [system.ticks(each) for each in durations_in(*system.formulas)]
        self._longest_wait = max(bounds, default=0) + 1  # no formula can tell a longer one from it
        for inputs in self.domains.inputs:
            for step in _outcomes(partial(self.simulator.start, inputs)):
                (self.dropped if step.fault else self.starts).append(step)
        self.initial = sorted({self._number(step.after, 0) for step in self.starts})
        for number, _ in enumerate(self.configurations):
            for valuation in range(len(self.domains.inputs)):
                self._expand(number, valuation)
            if len(self.edges) > most_steps:
                raise TooLargeError

    @cached_property
    def depths_in_text_order(self):
        """Of the configurations that runs in the order of the text reach."""
        following = defaultdict(list)
        for edge in self.edges:
            following[edge.source] += [] if edge.step.overtakings else [edge.target]
        depths = {self._number(each.after, 0): 0 for each in self.starts if not each.overtakings}
        reached = list(depths)
        for number in reached:
            fresh = [each for each in dict.fromkeys(following[number]) if each not in depths]
            depths |= dict.fromkeys(fresh, depths[number] + 1)
            reached += fresh
        return depths

    def _number(self, configuration, depth):
        number = self._numbers.setdefault(configuration.key(self._told_apart), len(self._numbers))
        if number == len(self.configurations):
            self.configurations.append(configuration)
            self.depths.append(depth)
        return number

    def _is_silenced(self, transition, at):
        return any(
            evaluate(each.silenced, at.values.get) for each in self.system.machines if transition in each.transitions
        )

    def _expand(self, number, valuation):
        at, inputs, outcomes = self.configurations[number], self.domains.inputs[valuation], {}
        for stimulus in self.simulator.stimuli(at, inputs):
            payloads = self.domains.payloads[stimulus.signal.event] if stimulus.cause is Cause.ENVIRONMENT else [{}]
            running = (left for timer, left in at.timers.items() if left or not self._is_silenced(timer, at))
            longest = min(running, default=self._longest_wait) if stimulus.cause is Cause.WAIT else 0
            for payload in payloads:
                for ticks in range(longest + 1):
                    attempt = partial(self.simulator.attempt, stimulus, at, inputs, payload=payload, ticks=ticks)
                    for step in _outcomes(attempt):
                        if step.fault:
                            self.dropped.append(step)
                        else:  # most orders end alike, and the first is that of the text
                            facts = frozenset(step.facts - {(Fact.REORDERED, "")})
                            outcomes.setdefault((stimulus, ticks, step.after.key(), facts, bool(step.ties)), step)
        possible = list(outcomes.values())
        can_move = {step.stimulus.machines[0] for step in possible if step.stimulus.cause.is_internal}
        enabled = [each for each in self._unscheduled if self.simulator.may_be_enabled(each, at, inputs)]
        can_fire = {step.stimulus.transition for step in possible}
        for step in possible:
            facts = step.facts
            owing = [
                bool(at.timers) and not step.ticks,
                *(each in can_move and (Fact.INTERNAL, each.path) not in facts for each in self.system.machines),
                *(
                    each in enabled and each not in step.fired and (Fact.EXITED, each.source.path) not in facts
                    for each in self._unscheduled
                ),
                *(
                    not can_fire.isdisjoint(steps)
                    and step.stimulus.transition not in steps
                    and (Fact.EXITED, region.path) not in facts
                    for machine in self.system.machines
                    for region, steps in machine.threads.items()
                ),
                *(not self.holds(each.formula, number, valuation, facts) for each in self.system.fairness),
            ]
            owed = sum(bit << position for position, bit in enumerate(owing))
            self.edges.append(Edge(number, valuation, self._number(step.after, self.depths[number] + 1), step, owed))

    def holds(self, condition, number, valuation, facts):
        """Of a condition without temporal operators. `facts` are those of the step that its atoms speak of."""
        if condition not in self._terms:
            atoms = [part.value for part in walk([condition]) if part.op is Op.ATOM]
            self._terms[condition] = frozenset(atoms), bool(variables_of(condition))
        atoms, reads_data = self._terms[condition]
        key = condition, number, valuation if reads_data else 0, atoms & facts
        if key not in self._truths:
            at, inputs = self.configurations[number], self.domains.inputs[valuation]

            def look_up(term):
                if term.op is Op.VAR:
                    return at.values[term] if term in at.values else inputs[term]
                is_state = term.value[0] is Fact.ACTIVE
                return self.system.state[term.name] in at.active if is_state else term.value in facts

            self._truths[key] = bool(evaluate(condition, look_up))
        return self._truths[key]
