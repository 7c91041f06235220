"""Partial-order reduction, against the search without it."""

from random import Random

import pytest

from statecert.engines.base import Goal, Moment
from statecert.lower.monitor import monitor_of
from statecert.model.build import and_, any_of
from statecert.model.expr import Fact, Op, atom, node
from statecert.model.operators import Measure, Window
from statecert.model.witness import Cause
from support.protocols import at_leisure, decided, election, package, search_of, verdicts, verifier_of


def test_a_ring_is_decided_in_few_states():
    text = election(12, 12, "ltl G !s1.m.Leader", "ltl F G s0.m.Leader")
    verifier = verifier_of(text, "reduction")
    checked = verifier.built_in_checks()
    assert checked.result.checks_decided
    assert [verifier.property(n, checked.side_conditions)[0].verdict.value for n in range(2)] == ["proved"] * 2
    explorations = verifier.bench.engine()._entrants["reduction"]._engine.explored.explorations
    assert max(each.listing.count for each in explorations.values()) < 200


@pytest.mark.parametrize(("stations", "fills"), [(4, False), (6, True)])
def test_a_queue_that_fills_only_in_some_orders_is_noticed(stations, fills):
    codes = {each.diagnostic.code.name for each in decided(election(stations, None), "reduction").findings}
    assert ("W_QUEUE_BOUND" in codes) is fills


def test_a_trace_is_shortest_where_the_full_search_is_quick():
    text = election(4, 4, "ltl G !s0.m.Leader")
    assert len({len(decided(text, each).properties[0].trace.steps) for each in ("reduction", "states")}) == 1


def test_what_it_cannot_keep_is_left_open():
    assert verdicts(decided(election(3, 3, "ctl AF s0.m.Leader", "ltl X !s0.m.Leader"), "reduction")) == ["unknown"] * 2


def network(seed):
    """Machines that mostly pass messages on, so that much can be reduced. Some share data, or have timers or events."""
    random = Random(seed)
    count, is_timed, parts = random.randint(3, 4), seed % 2, []

    def effect(own):
        others = [(own + 1) % count] * 24 + list(range(count))
        sends = [
            f"send new M{random.randrange(2)}() to p{random.choice(others)};"
            for _ in range(random.choice((0, 1, 1, 1, 2)))
        ]
        return f"action {{ {' '.join(sends)} {'assign shared := not shared;' * (random.random() < 0.1)} }}"

    for own in range(count):
        triggers = ["accept M0", "accept M1"] * 3 + random.sample(["accept Poke", "if shared", "if true", *[""] * 4], 1)
        triggers += [f"accept after {random.randint(1, 3)} [s]"] * is_timed * (random.random() < 0.5)
        moves = (
            f"transition first S{random.randrange(3)} {trigger} do {effect(own)} then S{random.randrange(3)};"
            for trigger in triggers
            if trigger
        )
        start = f"entry send new M0() to p{(own + 1) % count}; then S0; state S0; state S1; state S2;"
        parts.append(f"part p{own} {{ exhibit state m {{ {start}\n{chr(10).join(moves)} }} }}")
    body = "\n".join(("attribute shared : Boolean := false;", *parts, f"//@fsm:queue {random.randint(1, 2)}"))
    return package("item def M0; item def M1; item def Poke;", body)


def questions_about(bench, system, random):
    states = [when for each, when in system.definitions.items() if each.value[0] is Fact.ACTIVE]
    facts = dict.fromkeys(each for command in system.commands for each in (*command.facts, *command.faults))
    goals = [Goal(each, Moment.START_OR_STEP) for each in facts]
    goals += [
        Goal(each, Moment.CONFIGURATION) for each in (*states, *(and_(*random.sample(states, 2)) for _ in range(8)))
    ]
    goals += [Goal(and_(random.choice(states), each), Moment.STEP) for each in random.sample(list(facts), 4)]
    for goal in goals:
        yield lambda engine, goal=goal: engine.survey([goal], at_leisure())[0]
    moves = [atom(Fact.MOVED, each.path) for each in bench.system.machines]
    for escape in (*moves, any_of(moves)):
        for condition in random.sample(states, 3):
            yield lambda engine, pair=(condition, escape): engine.trap(*pair, at_leisure())
    for position in (n for n, each in enumerate(system.commands) if each.stimulus.cause is Cause.URGENT):
        yield lambda engine, position=position: engine.livelock(position, at_leisure())
    yield lambda engine: engine.dead_end(at_leisure())
    for _ in range(4):
        a, b = random.sample(states, 2)
        late = node(Op.NOT, node(Op.WITHIN, b, value=Window(Measure.TIME, bench.system.tick)))
        for formula in (node(Op.GLOBALLY, b), node(Op.FINALLY, b), *[late] * bool(bench.system.durations)):
            story = monitor_of(node(Op.FINALLY, node(Op.AND, a, formula)), system, bench.system.tick, "m")
            yield lambda engine, story=story: engine.fair_run([story], at_leisure())
            yield lambda engine, story=story: engine.reach(
                Goal(story.settled, Moment.CONFIGURATION), [story], at_leisure()
            )


def answers_compared(seed):
    bench = verifier_of(network(seed), "states").bench
    system, compared = bench.engine().system, 0
    full, reduced = search_of("states", system), [search_of(each, system) for each in ("reduction", "reduced zones")]
    for engine in filter(None, (full, *reduced)):
        engine.questions.wants_paths = False
    for question in questions_about(bench, system, Random(seed)) if any(reduced) else ():
        expected = question(full).exists
        for found in (question(each).exists for each in filter(None, reduced)):
            assert found in (expected, None), seed
            compared += found is not None
    return compared


def test_the_answers_are_those_of_the_full_search():
    assert sum(map(answers_compared, range(20))) > 500
