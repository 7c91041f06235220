"""Zones: their cost, their traces, and timers of a length that varies."""

from dataclasses import replace

import pytest

from statecert.engines.base import Goal, Moment
from statecert.lower.monitor import monitor_of
from statecert.lower.transition_system import Variable
from statecert.model.build import add, evaluator, not_, substitute
from statecert.model.expr import INT, TRUE, Fact, Op, atom, const, node, var
from statecert.model.operators import Measure, Window
from support.protocols import at_leisure, decided, mutex, package, search_of, verdicts, verifier_of


def work_of(text):
    verifier = verifier_of(text, "zones")
    known = verifier.built_in_checks().side_conditions
    found = [verifier.property(n, known)[0].verdict.value for n in range(len(verifier.bench.system.properties))]
    return found, verifier.bench.engine()._entrants["zones"]._engine.explored.space.meter.work


def test_the_work_does_not_depend_on_the_constants():
    (small, little), (large, much) = work_of(mutex(3, 10)), work_of(mutex(3, 10_000_000))
    assert small == large == ["proved"] * 4
    assert much < 1.1 * little


@pytest.mark.parametrize(("margin", "verdict"), [(1, "proved"), (0, "violated"), (-1, "violated")])
def test_one_tick_decides(margin, verdict):
    assert verdicts(decided(mutex(2, 1001, margin), "zones"))[0] == verdict


def test_a_trace_is_as_short_as_with_whole_ticks():
    lengths = [len(decided(mutex(3, 5, -1), each).properties[0].trace.steps) for each in ("zones", "states", "bdd")]
    assert lengths == [10, 10, 10]


BEATS = package(
    "item def Stop;",
    """part fast { exhibit state m { entry; then A; state A; state B;
        transition first A accept after 7 [ms] then B; transition first B accept after 4 [ms] then A; } }
    part slow { exhibit state m { entry; then Counting; state Counting; state Due;
        transition first Counting accept after 300 [ms] then Due; transition first Due accept Stop then Counting; } }
    //@fsm:ltl G (Counting -> F Due)
    //@fsm:ltl G F Counting
    //@fsm:ltl G (Counting -> F[<=300 ms] Due)
    //@fsm:ltl G (Counting -> F[<=299 ms] Due)
    //@fsm:ctl EG Counting
    //@fsm:ctl AG (Counting -> AF Due)
    //@fsm:ltl F G !(Due && B)""",
)


def test_a_cycle_of_states_is_no_run_while_a_longer_timer_runs_down():
    result = decided(BEATS, "zones")
    assert verdicts(result) == ["proved", "violated", "proved", "violated", "violated", "proved", "violated"]
    assert all(result.properties[n].trace.loop_start is not None for n in (1, 6))


def test_the_count_is_never_that_of_the_zones():
    assert verifier_of(mutex(2, 3), "zones").count() is None


def with_length(system, ticks, kind, low, high):
    """Every timer that is started with so many ticks gets any number in a range instead, as a choice or an input."""
    length = Variable(var("length", INT), "a tolerance", 0, high - low)
    timers = {each.term for each in system.state if each.low == -1}

    def varied(command):
        swap = {const(ticks): add(length.term, const(low))}
        return replace(
            command, updates={k: substitute(v, swap) if k in timers else v for k, v in command.updates.items()}
        )

    longest = max(high, *(each.high for each in system.state if each.term in timers))
    return replace(
        system,
        state=tuple(replace(each, high=longest) if each.term in timers else each for each in system.state),
        commands=(system.commands[0], *map(varied, system.commands[1:])),
        **{kind: (*getattr(system, kind), length)},
    )


def lowered(text):
    bench = verifier_of(text, "zones").bench
    claim = bench.system.properties[0].formula
    return bench, bench.engine([claim]).system, Goal(not_(bench.lowered.define(claim.args[0])), Moment.CONFIGURATION)


def ends_in(system, path, condition):
    state = {}
    for step in (path.start, *path.steps):
        command = system.start if step.command is None else system.commands[step.command]
        at = evaluator(state | dict(step.values))
        assert at(command.guard) is TRUE
        state |= {term: at(value).value for term, value in command.updates.items()}
    return evaluator(state)(condition) is TRUE


@pytest.mark.parametrize("kind", ["choices", "inputs"])
def test_a_range_of_lengths_is_not_listed(kind):
    _, system, both_inside = lowered(mutex(3, 1_000_000, margin=1_000_001))
    works = []
    for low, high, is_unsafe in (
        (1_000_001, 1_000_002, False),
        (1_000_001, 9_000_000, False),
        (1_000_000, 9_000_000, True),
    ):
        varied = with_length(system, 2_000_001, kind, low, high)
        engine = search_of("zones", varied)
        answer = engine.reach(both_inside, (), at_leisure())
        assert answer.exists is is_unsafe
        assert not is_unsafe or ends_in(varied, answer.path, both_inside.condition)
        assert engine.dead_end(at_leisure()).exists is False
        works.append(engine.work)
    assert works[1] < 2 * works[0]


@pytest.mark.parametrize("kind", ["choices", "inputs"])
@pytest.mark.parametrize(("low", "high"), [(0, 2), (2, 4), (3, 5), (4, 6)])
def test_a_range_of_lengths_gives_the_answers_of_whole_ticks(kind, low, high):
    bench, system, both_inside = lowered(mutex(2, 3, margin=4))
    varied, answers = with_length(system, 7, kind, low, high), []
    pausing, ready = (bench.lowered.define(atom(Fact.ACTIVE, f"system.p1.m.{each}")) for each in ("Pausing", "Ready"))
    for name in ("states", "zones"):
        engine, found = search_of(name, varied), []
        for bound in range(1, 7):
            late = node(Op.NOT, node(Op.WITHIN, ready, value=Window(Measure.TIME, bound * bench.system.tick)))
            monitor = monitor_of(node(Op.FINALLY, node(Op.AND, pausing, late)), varied, bench.system.tick, "late")
            found.append(engine.reach(Goal(monitor.settled, Moment.CONFIGURATION), [monitor], at_leisure()))
        found.append(engine.reach(both_inside, (), at_leisure()))
        answers.append([(each.exists, each.path and len(each.path.steps)) for each in found])
    assert answers[0] == answers[1]
    assert [exists for exists, _ in answers[0]] == [*(bound < high for bound in range(1, 7)), low <= 3]
