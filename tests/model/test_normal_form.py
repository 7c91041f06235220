"""All who read the normal form agree with the simulator, which does not, on freely nested formulas."""

from fractions import Fraction
from random import Random
from types import SimpleNamespace as Stub

import pytest

import statecert
from differential.graphs import with_fair_run
from statecert.export.explicit.automata import ELAPSED, TooLargeError, automaton_of
from statecert.model.expr import BOOL, Fact, Op, atom, const, node, var
from statecert.model.operators import WINDOWED, Measure, Window
from statecert.monitoring.progression import Progression, is_safety
from statecert.simulate.evaluate import evaluate
from statecert.simulate.runs import NO, YES, Run

P, Q, EVENT = var("p", BOOL), var("q", BOOL), atom(Fact.ANY_EVENT)
UNARY = (Op.NOT, Op.NEXT, Op.FINALLY, Op.GLOBALLY, Op.YESTERDAY, Op.WEAK_YESTERDAY, Op.ONCE, Op.HISTORICALLY)
BINARY = (Op.AND, Op.OR, Op.IMPLIES, Op.EQ, Op.UNTIL, Op.WEAK_UNTIL, Op.RELEASE, Op.SINCE)
TIMED = sorted(WINDOWED, key=lambda each: each.name)


def formula(random, depth):
    if depth == 0:
        return random.choice((P, Q))
    op = random.choice((*UNARY, *BINARY, *TIMED * 3))
    if op not in WINDOWED:
        return node(op, *(formula(random, random.randrange(depth)) for _ in range(1 + (op in BINARY))))
    low = random.choice((0, 1, 2, 4)) * (op in (Op.WITHIN, Op.THROUGHOUT))
    high = None if low and random.random() < 0.3 else low + random.randint(0, 2)
    window = Window(random.choice((Measure.TIME, *Measure)), high, low, not low and random.random() < 0.3)
    return node(op, formula(random, depth - 1), value=window)


def lasso(random):
    """Time passes in its loop. Events may stop."""

    def step(ticks):
        values = {P: random.random() < 0.5, Q: random.random() < 0.7}
        signal = "E" if not ticks and random.random() < 0.5 else None
        return Stub(before=Stub(values=values), inputs={}, ticks=ticks, stimulus=Stub(signal=signal))

    steps = [step(random.choice((0, 0, 1, 1, 3))) for _ in range(random.randint(0, 7))] + [step(random.choice((1, 2)))]
    return Run(Stub(system=Stub(tick=Fraction(1))), None, tuple(steps), {}, random.randrange(len(steps)))


def cases(seed):
    random = Random(seed)
    for _ in range(150):
        written = formula(random, random.choice((1, 2, 3)))
        yield random.choice((written, node(Op.GLOBALLY, node(Op.IMPLIES, P, written)))), lasso(random)


def is_accepted(automaton, run):
    nodes, arcs = [(0, 0, frozenset())], set()
    for number, (position, at, counters) in enumerate(nodes):
        step = run.steps[position]
        values = {**step.before.values, ELAPSED: step.ticks, EVENT: bool(step.stimulus.signal)}
        values |= dict.fromkeys(automaton.counters, 0) | dict(counters)
        for edge in automaton.edges:
            if edge.source == at and evaluate(edge.condition, values.get):
                after = frozenset((term, evaluate(value, values.get)) for term, value in edge.counters.items())
                target = position + 1 if position + 1 < len(run.steps) else run.loop_start, edge.target, after
                nodes += [] if target in nodes else [target]
                arcs.add((number, nodes.index(target), int(at not in automaton.accepting)))
    return bool(with_fair_run(arcs))


@pytest.mark.parametrize("seed", [0])
def test_automata(seed):
    tried = 0
    for written, run in cases(seed):
        for claim in (written, node(Op.NOT, written)):
            try:
                automaton = automaton_of(claim, Fraction(1), "")
            except TooLargeError:
                continue
            tried += 1
            assert is_accepted(automaton, run) == (run.truth(claim) == YES), claim
    assert tried > 250


@pytest.mark.parametrize("seed", [1])
def test_progression(seed):
    for written, run in cases(seed):
        if is_safety(written):
            progression = Progression(written)
            rest = progression.first
            for step in run.unrolled(16).steps:
                values = {term: const(value) for term, value in step.before.values.items()}
                rest = progression.rest_of(
                    rest, values | {EVENT: const(bool(step.stimulus.signal))}, step.ticks * 1000
                )[0]
            assert (not rest) == (run.truth(written) == NO), written


def test_prev_keeps_its_bounds_in_the_search_for_a_run_in_the_order_of_the_text():
    text = """private import ScalarValues::*; state def M parallel { attribute x : Integer := 1;
        state a { entry; then A; state A; transition first A accept Go do assign x := 2 then A; }
        state b { entry; then B; state B; transition first B accept Go do assign x := 3 then B; } }"""
    (found,) = statecert.load_text(text, ltl="G prev(x) != 2").verify(engine="bdd").properties
    assert (found.verdict.value, "an order other than the text's" in found.notes[0]) == ("violated", True)
