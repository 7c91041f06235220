"""`--export python`, and `--check-generated`."""

import ast
import builtins
import io
import json
import os
import subprocess
import sys
from contextlib import suppress
from fractions import Fraction
from inspect import signature
from random import Random
from typing import get_args, get_type_hints

import pytest

import statecert
from differential.domains import Domains
from statecert.export.python.terms import RESERVED, Terms
from statecert.simulate.naming import Names
from support.running import AWKWARD, ROOT, command, imported, machine, random_model, system_of

OVEN = machine(
    """
    in attribute heat : Real { assert constraint { heat >= 20 } }
    attribute reading : Natural := 0;
    attribute ticks : Integer := 0;
    port bell;
    entry; then Off;
    state Off { entry action beep; exit action : Click; }
    state On { do action heating; entry action measure { out v = reading; } }
    transition first Off accept m : Start if m.power > 0 then On;
    transition first On accept every 10 [s] do assign ticks := ticks + 1;
    transition first On accept when heat > 200 do send new Ring(ticks) via bell then Off;
    transition finish first On then Off;
    transition first On accept Split do action { assign ticks := 7; then assign ticks := 7 % reading; } then Off;
    """,
    """action def Click; item def Ring { attribute times : Integer; }
    item def Start { attribute power : Integer; assert constraint { power <= 9 } }""",
)


@pytest.fixture
def oven(monkeypatch):
    module = imported(statecert.load_text(OVEN).export("python"), monkeypatch)

    class Kitchen(module.Hooks):
        time, heat, reading = 100, 20, 0

        def __init__(self):
            self.calls = []

        def now(self):
            return self.time

        def inputs(self):
            return module.Inputs(heat=Fraction(self.heat))

        def measure(self):
            return self.reading

        def sent(self, event):
            self.calls.append(event)

    for name in ("beep", "Click", "start_heating", "stop_heating"):
        assert hasattr(module.Hooks, name)
        setattr(Kitchen, name, lambda self, name=name: self.calls.append(name))
    return module, (hooks := Kitchen()), module.System(hooks)


def test_hooks_are_called_in_order(oven):
    module, hooks, system = oven
    hooks.reading = 42
    assert not system.send_Start(power=0) and not system.fire_finish()
    assert system.send_Start(power=1) and system.variables.reading == 42
    hooks.heat = 201
    system.poll()
    assert hooks.calls == ["beep", "Click", "start_heating", "stop_heating", "beep", module.Ring(times=0)]
    assert system.active == {module.State.M, module.State.Off}


def test_timers_run_for_their_whole_duration_and_do_not_drift(oven):
    _, hooks, system = oven
    hooks.time = 107.5
    system.send_Start(1)
    for hooks.time, ticks, due in ((117.25, 0, 117.5), (119, 1, 127.5), (150, 4, 157.5)):
        system.poll()
        assert (system.variables.ticks, system.next_timeout) == (ticks, due)
    assert system.fire_finish() and system.next_timeout is None


def test_a_step_that_cannot_be_taken_is_undone(oven):
    module, _, system = oven
    system.send_Start(1)
    with pytest.raises(module.StepError, match="divides by zero"):
        system.send_Split()
    assert module.State.On in system.active and system.variables.ticks == 0 and system.fire_finish()


def test_what_the_model_assumes_is_checked(oven):
    module, hooks, system = oven
    with pytest.raises(ValueError, match="power=10"):
        system.send_Start(10)
    hooks.reading = -1
    with pytest.raises(ValueError, match="reading = -1"):
        system.send_Start(1)
    hooks.measure = system.poll
    with pytest.raises(RuntimeError, match="middle of a step"):
        system.send_Start(1)
    for hooks.heat, hooks.time, message in ((19, 100, "heat="), (20, 99, "gone back")):
        with pytest.raises(ValueError, match=message):
            system.poll()
    assert module.State.Off in system.active


def test_awkward_names(monkeypatch):
    model, log = statecert.load_text(AWKWARD), io.StringIO()
    module = imported(model.export("python"), monkeypatch)
    system = module.System(log=log)
    assert set(vars(system.variables).values()) == {0, module.class_("None"), 'say "hi"'}
    assert system.send_import(1, module.class_("it's"), 'a\n"') and system.send_step() and system.send_line_break()
    assert {each.value for each in system.active} == {"System", 'Über | <b> # \' """\n', "value"}
    assert {each.value for each in module.State} >= {"a b", "a_b", "a.b", "True"}
    assert model.monitor(log.getvalue().splitlines()).outcome == "conforms"


def test_names_in_any_script_are_kept(monkeypatch):
    body = "entry; then '待機'; state '待機'; accept '開始' then 'Größe'; state 'Größe'; accept '停止' then '待機';"
    module = imported(statecert.load_text(machine(body)).export("python"), monkeypatch)
    system = module.System()
    assert not system.send_停止() and system.send_開始() and module.State.Größe in system.active


def test_no_name_of_a_model_can_hide_one_that_the_module_uses(monkeypatch):
    text = statecert.load_text(machine("entry; then A; state A;")).export("python")
    names = (each for each in ast.walk(ast.parse(text)) if isinstance(each, ast.Name))
    used = {each.id for each in names if isinstance(each.ctx, ast.Load)}
    outer = {*vars(builtins), *vars(imported(text, monkeypatch))}
    assert {each for each in used & outer if not each.startswith("_")} <= RESERVED


def driven(model, seed, monkeypatch, calls=25):
    """The log of the module under random events, inputs, outputs and delays."""
    random, system, log = Random(seed), system_of(model), io.StringIO()
    module, names, domains = imported(model.export("python"), monkeypatch), Names(system), Domains(system)
    terms, clock = Terms(names), [Fraction(0)]

    def native(values):
        return {
            terms.attribute[term]: eval(terms.value(each, term.sort), vars(module)) for term, each in values.items()
        }

    def any_of(kind):
        return tuple(map(any_of, get_args(kind))) if get_args(kind) else kind(random.randint(0, 1))

    hooks = module.Hooks()
    for name, hook in vars(module.Hooks).items():
        if callable(hook) and not name.startswith("first_") and get_type_hints(hook)["return"] in (bool, int):
            setattr(hooks, name, lambda hook=hook: any_of(get_type_hints(hook)["return"]))
    hooks.now, hooks.inputs = lambda: clock[0], lambda: module.Inputs(**native(random.choice(domains.inputs)))
    module._MOST_STEPS_AT_ONCE = 20
    with suppress(module.StepError):
        running = module.System(hooks, log)
        payloads = [domains.payloads[each.signal.event] for each in names.arrivals.name]
        methods = [getattr(running, name) for name in vars(module.System) if name.startswith(("send_", "fire_"))]
        for _ in range(calls):
            clock[0] += system.tick * random.choice((0, 0, 1, 2, Fraction(1, 3) if seed % 2 else 3))
            number = random.randrange(len(methods) + 1)
            method = [*methods, running.poll][number]
            with suppress(module.StepError):
                method(**(native(random.choice(payloads[number])) if signature(method).parameters else {}))
    return [json.loads(each) for each in log.getvalue().splitlines()]


@pytest.mark.parametrize("seed", range(60))
def test_each_run_of_the_module_is_a_run_of_the_model(seed, monkeypatch):
    model = random_model(seed)
    log = driven(model, seed, monkeypatch)
    system = system_of(model)
    vars(system)["properties"] = ()  # a random property may well be broken, and the check would stop there
    result = model.monitor(log or pytest.skip("it cannot start"))
    assert (result.outcome, result.entries) == ("conforms", len(log)), result


def test_the_modules_pass_strict_mypy(tmp_path):
    pytest.importorskip("mypy")
    models = [*map(statecert.load_text, (AWKWARD, OVEN)), *map(random_model, range(8))]
    models += [statecert.load(ROOT / "examples" / each) for each in ("flight_controller.sysml", "lease/fixed.sysml")]
    for number, model in enumerate(models):
        (tmp_path / f"module{number}.py").write_text(model.export("python"))
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "."], cwd=tmp_path, capture_output=True, text=True
    )
    assert checked.returncode == 0, checked.stdout


def test_the_text_depends_on_nothing_but_the_model(tmp_path):
    texts = set()
    for seed, name, ending in (("1", "a.sysml", "\n"), ("2", "b.sysml", "\r\n\r\n")):
        (tmp_path / name).write_bytes(AWKWARD.replace("\n", ending).encode())
        call = [sys.executable, "-m", "statecert", str(tmp_path / name), "--export", "python"]
        texts.add(subprocess.run(call, env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True).stdout)
    assert texts == {statecert.load_text(AWKWARD).export("python").encode("ascii")}


def test_the_module_needs_only_the_standard_library(tmp_path):
    (tmp_path / "oven.py").write_text(statecert.load_text(OVEN).export("python"))
    call = [sys.executable, "-S", "-E", "-c", "import oven; print(oven.System().send_Start(1))"]
    assert subprocess.run(call, cwd=tmp_path, capture_output=True, text=True).stdout == "True\n"


def test_check_generated(tmp_path, capsys):
    model, module = tmp_path / "oven.sysml", tmp_path / "oven.py"
    model.write_text(OVEN)

    def check():
        code, printed = command(capsys, model, "-e", "python", "-o", module, "--check-generated")
        return code, printed.partition("oven.py is ")[2].partition(";")[0].strip()

    assert check() == (1, "missing") and not module.exists()
    assert command(capsys, model, "-e", "python", "-o", module)[0] == 0
    module.write_bytes(checked_out := module.read_bytes().replace(b"\n", b"\r\n"))
    assert check() == (0, "up to date")
    model.write_text(OVEN.replace("200", "201"))
    assert check() == (1, "out of date") and module.read_bytes() == checked_out


def test_what_python_cannot_nest_is_refused():
    effect = "if n > 0 { " * 110 + "assign n := 0;" + " }" * 110
    body = f"attribute n : Integer := 1; entry; then A; state A; transition first A accept Go do action {{ {effect} }};"
    with pytest.raises(statecert.InputError, match="nested"):
        statecert.load_text(machine(body)).export("python")
