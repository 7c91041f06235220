"""Random charts, beside an interpreter of the W3C's algorithm: step by step in the simulator, and whole in the engines.

`SCXML_SEEDS=3000 pytest tests/scxml/test_against_the_algorithm.py` runs a longer campaign.
"""

import os
from fractions import Fraction
from random import Random

from scxml.generator import EVENTS, random_chart
from scxml.interpreter import Interpreter
from statecert import load_text
from statecert.base.source import Source
from statecert.frontend.project import load_project
from statecert.model.chart import Signal
from statecert.model.expr import Fact
from statecert.model.witness import Cause, Stimulus
from statecert.simulate.choices import Scripted
from statecert.simulate.simulator import Simulator

SEEDS = int(os.environ.get("SCXML_SEEDS", "60"))


def system_of(text):
    """None if it has one of the three things on which interpreters differ."""
    project = load_project([Source("chart.scxml", text)])
    assert not project.has_errors, project.diagnostics
    (system,) = project.systems
    assert all(each.what.startswith(("a transition to h", "done.state.p")) for each in system.unread)
    return None if system.unread else system


class Pair:
    """The two, kept in step."""

    def __init__(self, system, text):
        self.system, self.simulator, self.machine = system, Simulator(system), system.machines[0]
        self.reference = Interpreter(text)
        starts = [number for number in range(len(text)) if text.startswith("<transition", number)]
        self.start_of = dict(zip(self.reference.root.iter("transition"), starts, strict=True))
        listed = (each.get("event", "").split() for each in self.start_of)
        self.descriptors = {each.removesuffix(".*") for some in listed for each in some}
        self.step = self.simulator.start({}, Scripted())

    def is_heard(self, event):
        return any(each == "*" or f"{event}.".startswith(f"{each}.") for each in self.descriptors)

    def take(self, stimulus, ticks=0):
        assert stimulus in self.simulator.stimuli(self.step.after, {})
        self.step = self.simulator.attempt(stimulus, self.step.after, {}, Scripted(), ticks=ticks)
        assert not self.step.ties

    def compare(self):
        reference, at = self.reference, self.step.after
        reference.internal = [e for e in reference.internal if not e.startswith("done") or self.is_heard(e)]
        reference.external = list(filter(self.is_heard, reference.external))
        reference.delayed = [each for each in reference.delayed if self.is_heard(each[1])]
        assert {e.name for e in at.active if e.name in reference.by_id and not e.is_hidden} == {
            e.get("id") for e in reference.active
        }
        assert {e.term.name[-1]: at.values[e.term] for e in self.system.written_attributes} == reference.data
        queued = [self.system.event[each.signal.event].name for each in at.queues.get(self.machine, ())]
        assert queued == reference.internal

    def react(self, stimulus, event=None):
        self.take(stimulus)
        fired = sorted(each.span.start for each in self.step.fired if not (each.is_implied or each.is_decision))
        if not self.step.fault and (fired or stimulus.signal):
            taken, transitions = self.reference.step(event)
            assert taken == (stimulus.signal and self.system.event[stimulus.signal.event].name)
            assert fired == sorted(map(self.start_of.get, transitions))

    def let_time_pass(self, random):
        """Up to the next event that the chart has sent itself. Tells whether there is one."""
        reference, timers = self.reference, self.step.after.timers
        left = [each[0] for each in reference.delayed] + [0] * bool(reference.external)
        assert sorted(left) == sorted(each * self.system.tick * 1000 for each in timers.values())
        if not left:
            return False
        self.take(Stimulus(Cause.WAIT), Fraction(min(left), 1000) // self.system.tick) if min(left) else None
        reference.delayed = [(time - min(left), *rest) for time, *rest in reference.delayed]
        due = [each for each in self.simulator.stimuli(self.step.after, {}) if each.cause is Cause.TIMEOUT]
        self.take(first := random.choice(due))
        while not self.step.sent:  # one that can be cancelled is queued first
            region = self.machine.lineage[first.transition.source][-2]
            (timer,) = (each for each in self.step.after.timers if each.source in region.children)
            self.take(Stimulus(Cause.TIMEOUT, (self.machine,), transition=timer))
        event = self.system.event[self.step.sent[0][0].signal.event].name
        if event.startswith("t"):
            reference.delayed.remove((0, event, event))
        else:
            assert reference.external.pop(0) == event
        reference.internal.append(event)
        return True

    def run(self, random, steps):
        """Returns how many it took before a queue was full."""
        for number in range(steps):
            if self.step.fault:
                assert self.step.fault[0] is Fact.QUEUE_FULL
                return number
            self.compare()
            if stimulus := self.simulator.internal_stimulus(self.machine, self.step.after, {}):
                self.react(stimulus)
                continue
            assert not self.reference.is_busy
            if random.random() < 0.5 or not self.let_time_pass(random):
                event = random.choice(EVENTS)
                path = next(each.path for each in self.system.events if each.name == event)
                self.react(Stimulus(Cause.ENVIRONMENT, (self.machine,), Signal(path)), event)
        return steps


def test_every_step_is_a_microstep():
    taken = 0
    for seed in range(SEEDS):
        text = random_chart(seed)
        if system := system_of(text):
            try:
                taken += sum(Pair(system, text).run(Random(seed * 3 + run), 40) for run in range(3))
            except AssertionError as failure:
                raise AssertionError(f"seed {seed}:\n{text}") from failure
    assert taken > 30 * SEEDS


def reached(text):
    """Each configuration, as its states and its data. None if the internal queue can grow long."""
    found, pending, seen = set(), [Interpreter(text)], set()
    for at in pending:
        if len(at.internal) > 4 or len(pending) > 3000:
            return None
        if at.key() not in seen:
            seen.add(at.key())
            found.add((frozenset(each.get("id") for each in at.active), *at.data.values()))
            for event in [None] if at.is_busy else EVENTS:
                pending.append(at.copy())
                pending[-1].step(event)
    return found


def test_the_engines_reach_the_same_configurations():
    checked = 0
    for seed in range(SEEDS // 6):
        text = random_chart(seed, sends=False, modulus=3)
        if not system_of(text) or not (found := reached(text)):
            continue
        ids = [name for name, each in Interpreter(text).by_id.items() if each.tag != "history"]
        cases = [
            " && ".join([*("!" * (name not in states) + name for name in ids), f"h == {h}", f"n == {n}"])
            for states, h, n in sorted(found, key=lambda each: (sorted(each[0]), each[1:]))
        ]
        formulas = [f"AG ({' || '.join(cases)})", " && ".join(f"EF ({each})" for each in cases[:20])]
        engine = ("explicit", "bdd")[seed % 2]
        results = load_text(text, name="chart.scxml", ctl=formulas).verify(engine=engine, explain=False)
        assert [each.verdict.value for each in results.systems[0].properties] == ["proved"] * 2, f"seed {seed}"
        checked += 1
    assert checked > SEEDS // 30
