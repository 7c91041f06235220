"""The BDD engine on machines that each depend on a few others."""

from itertools import groupby

import pytest

from statecert import load_text
from statecert.engines.base import Deadline, Goal, Moment
from statecert.engines.bdd import traps
from statecert.engines.bdd.order import splits_a_machine, variable_order
from statecert.engines.bdd.strategies import Strategy
from statecert.model.build import not_
from statecert.verify.findings import Findings
from statecert.verify.options import VerifyOptions
from statecert.verify.progress import Progress
from statecert.verify.workbench import Workbench
from support.running import system_of


def pumps(count, boots=False):
    """Each runs only while the first and the one before it do."""
    text = "item def Start; item def Stop; part plant {"
    for number in range(count):
        needs = f"on0 and on{number - 1}" if number else "true"
        text += f"""attribute on{number} : Boolean := false;
        part p{number} {{ exhibit state m {{ entry; then {"Boots" if boots else "Off"};
            {"state Boots; transition first Boots accept Start then Off;" * boots} state Off; state Runs;
            transition first Off accept Start if {needs} do assign on{number} := true then Runs;
            transition first Runs accept Stop do assign on{number} := false then Off; }} }}"""
    last = count - 1
    return f"""{text}
        //@fsm:ltl G (p{last}.m.Runs -> on0)
        //@fsm:ltl G (p{last}.m.Runs -> on{last})
        //@fsm:ctl AG EF p{last}.m.Runs
    }}"""


def bench_of(text):
    return Workbench(system_of(load_text(text)), VerifyOptions("bdd"), lambda *_: None)


def test_the_order_by_part_leaves_a_flag_with_its_writer():
    system = bench_of(pumps(14)).engine().system
    widths = {each.term: 1 for each in system.state}
    by_use, by_part = ([term for (term,) in variable_order(system, widths, (), each)] for each in (False, True))
    assert by_use[0].name == "plant.on0"
    numbers = ("".join(filter(str.isdigit, term.name)) for term in by_part)
    assert [int(number) for number, _ in groupby(numbers)] == list(range(14))
    assert not splits_a_machine(system, by_part)
    assert splits_a_machine(system, [*by_part[1:], by_part[0]])


@pytest.mark.parametrize("strategy", Strategy)
def test_each_strategy_gives_the_same_results(strategy, monkeypatch):
    monkeypatch.setattr("statecert.engines.bdd.strategies._STRATEGIES", (strategy,))
    (system,) = load_text(pumps(12)).verify(engine="bdd").systems
    assert [each.verdict.value for each in system.properties] == ["violated", "proved", "proved"]
    assert len(system.properties[0].trace.steps) == 13
    assert (system.reachable_states, system.findings) == (2**12, ())


@pytest.mark.parametrize("boots", [False, True])
def test_the_checks_for_stuck_machines_share_their_searches(boots, monkeypatch):
    searches, backward = [], traps.backward
    monkeypatch.setattr(traps, "_WORK_BEFORE_SHARING", 0)
    monkeypatch.setattr(traps, "backward", lambda *args: searches.append(args) or backward(*args))
    bench = bench_of(pumps(30, boots))
    findings = Findings(bench)
    Progress(bench, findings).check()
    assert not findings.found
    assert 0 < len(searches) < 12


@pytest.mark.parametrize(("work", "is_shortest"), [(10**6, True), (-1, False)])
def test_a_path_is_called_shortest_only_if_that_is_shown(work, is_shortest, monkeypatch):
    for name, value in {"_FOR_ONE_LAYER": -1, "_FOR_A_SHORTEST_PATH": -1, "_FOR_A_LOWER_BOUND": work}.items():
        monkeypatch.setattr(f"statecert.engines.bdd.layers.{name}", value)
    bench = bench_of(pumps(12).replace("p11.m.Runs -> on0", "p5.m.Runs -> on0"))
    goal = Goal(not_(bench.lowered.define(bench.system.properties[0].formula.args[0])), Moment.CONFIGURATION)
    answer = bench.engine().bdd.reach(goal, (), Deadline(600))
    assert (len(bench.replayed(answer.path).steps), answer.is_shortest) == (7, is_shortest)
