"""What the tests of simulation, generated tests, running code and monitoring share."""

import sys
from pathlib import Path
from random import Random
from types import ModuleType

import statecert
from differential.domains import Domains
from differential.generator import generate, is_ordered, is_untimed
from statecert.api import only_system
from statecert.cli.main import main
from statecert.model.witness import Cause
from statecert.simulate.choices import NotARunError, sample_values
from statecert.simulate.decisions import Told
from statecert.simulate.simulator import Simulator

ROOT = Path(__file__).resolve().parents[2]

AWKWARD = r"""
package 'odd "one"' {
    private import ScalarValues::*;
    enum def 'class' { enum 'None'; enum name; enum 'a b'; enum a_b; enum 'it\'s'; }
    item def 'import' { attribute self : Integer; attribute 'a b' : 'class'; attribute a_b : String; }
    item def State;
    item def step;
    item def 'line\nbreak \"\"\" \\';
    state def 'System' {
        in attribute 'int' : Boolean;
        attribute 'lambda' : Integer := 0;
        attribute 'x y' : 'class' := 'class'::'None';
        attribute x_y : String := "say \"hi\"";
        entry; then 'True';
        state 'True' { entry action now; }
        state 'a b';
        state a_b { do action 'pass'; }
        state 'a.b';
        state 'Über | <b> # \' \"\"\"\n' { entry; then value; state value; }
        transition 'def' first 'True' accept m : 'import' if m.self > 0 and m.'a b' != 'class'::name
            do action { assign 'lambda' := 1; then assign 'x y' := m.'a b'; then assign x_y := m.a_b; } then 'a b';
        transition first 'a b' accept State if 'int' then a_b;
        transition first 'a b' accept step then 'a.b';
        transition first a_b accept step then 'a.b';
        transition '!=' first 'a.b' accept 'line\nbreak \"\"\" \\' then 'Über | <b> # \' \"\"\"\n';
    }
}
"""


def system_of(model):
    return only_system(model._project, "tested")


def random_model(seed):
    text = generate(seed)
    return statecert.load_text(text, untimed=is_untimed(text), ordered=is_ordered(text))


def machine(body, definitions=""):
    imports = "private import ScalarValues::*; private import SI::*;"
    return f"package P {{ {imports} {definitions}\nstate def M {{\n{body}\n}} }}"


def command(capsys, *words):
    """The exit code, and all that was printed."""
    code = main([str(each) for each in words])
    printed = capsys.readouterr()
    return code, printed.out + printed.err


def imported(text, monkeypatch):
    module = ModuleType("generated")
    monkeypatch.setitem(sys.modules, "generated", module)
    exec(compile(text, "generated", "exec", dont_inherit=True), vars(module))
    return module


class _AtRandom:
    def __init__(self, random):
        self._random = random

    def transition(self, options, clash):
        return self._random.choice(options)

    def turn(self, options):
        return self._random.choice(options)

    def value(self, sort, low, high, owner=""):
        return self._random.choice(sample_values(sort, low, high))


def random_run(system, seed, length):
    """Any step that the model allows may come next, so machines are often left busy. Empty if it does not start."""
    random, simulator, domains, run = Random(seed), Simulator(system), Domains(system), []
    inputs = random.choice(domains.inputs)
    for _ in range(3 * length):
        inputs = random.choice(domains.inputs) if random.random() < 0.4 else inputs
        chooser = Told(otherwise=_AtRandom(random))
        try:
            if run:
                at = run[-1].step.after
                stimulus = random.choice(list(simulator.stimuli(at, inputs)) or [None])
                if stimulus is None:
                    continue
                payloads = domains.payloads[stimulus.signal.event] if stimulus.cause is Cause.ENVIRONMENT else [{}]
                longest = min(at.timers.values(), default=3) if system.durations else 0
                ticks = random.choice((longest, random.randint(0, longest))) if stimulus.cause is Cause.WAIT else 0
                step = simulator.attempt(stimulus, at, inputs, chooser, random.choice(payloads), ticks)
            else:
                step = simulator.start(inputs, chooser)
        except NotARunError:
            continue
        run += [] if step.fault else [chooser.taken(step)]
    return run[:length]
