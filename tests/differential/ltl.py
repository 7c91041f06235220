"""LTL on a state graph: a tableau of obligations, unfolded one step at a time."""

from functools import cache, lru_cache
from math import inf

from differential.graphs import with_fair_run
from statecert.model.expr import BOOL, TEMPORAL, Fact, Op, const, durations_in, node, speaks_of_step, walk
from statecert.model.operators import PAST, Measure
from statecert.simulate.evaluate import evaluate

_NOTHING = frozenset()
_MET, _LOST = frozenset({(_NOTHING, _NOTHING)}), _NOTHING
_FAIRNESS_BITS = 64  # those above are for eventualities

# An obligation is a formula, the truth value that it must have, and how long ago its window began, if it has one.
# A way to meet obligations is a pair: those handed on to the next step, and the eventualities among them put off.


def _both(first, second):
    return frozenset((a | c, b | d) for a, b in first for c, d in second)


def _either(first, second):
    return _MET if _MET in (first, second) else first | second


def _later(obligation, is_eventuality=False):
    return frozenset({(frozenset({obligation}), frozenset({obligation}) if is_eventuality else _NOTHING)})


def _ways(formula, wanted, age, letter, system):
    true_now, ticks, events = letter
    if not _looks_ahead(formula):
        return _MET if (formula in true_now) == wanted else _LOST
    op, args = formula.op, formula.args
    conjoin, disjoin = (_both, _either) if wanted else (_either, _both)

    def now(part, truth=wanted):
        return _ways(part, truth, None, letter, system)

    def again(is_least_fixpoint):
        return _later((formula, wanted, None), is_least_fixpoint == wanted)

    match op:
        case Op.NOT:
            return now(args[0], not wanted)
        case Op.AND | Op.OR:
            ways = now(args[0])
            for arg in args[1:]:
                ways = (conjoin if op is Op.AND else disjoin)(ways, now(arg))
            return ways
        case Op.IMPLIES:
            return disjoin(now(args[0], not wanted), now(args[1]))
        case Op.EQ:
            return _either(*(_both(now(args[0], truth), now(args[1], truth == wanted)) for truth in (True, False)))
        case Op.NEXT:
            return _later((args[0], wanted, None))
        case Op.FINALLY:
            return disjoin(now(args[0]), again(True))
        case Op.GLOBALLY:
            return conjoin(now(args[0]), again(False))
        case Op.UNTIL | Op.WEAK_UNTIL:
            return disjoin(now(args[1]), conjoin(now(args[0]), again(op is Op.UNTIL)))
        case Op.RELEASE:
            return conjoin(now(args[1]), disjoin(now(args[0]), again(False)))
        case Op.WITHIN | Op.THROUGHOUT:
            (low, high, spent), age = _counted(formula.value, ticks, events, system), age or 0
            needs_one = (op is Op.WITHIN) == wanted
            combine, neutral = (_either, _LOST) if needs_one else (_both, _MET)
            here = now(args[0]) if age <= high and (age >= low or age + spent > low) else neutral
            if age + spent > high:
                return here
            if high == inf:
                is_waiting = needs_one and (age >= low or not spent)  # one that has just opened is no older one
                return combine(here, _later((formula, wanted, min(age + spent, low)), is_waiting))
            # Where the window never ends, one in time misses its goal, and one in events is met.
            is_events = formula.value.measure is Measure.EVENTS
            must_move = not wanted if is_events else needs_one
            return combine(here, _later((formula, wanted, age + spent), must_move and not spent))
    raise AssertionError(f"{op} is not LTL")


def _counted(window, ticks, events, system):
    """Its ends, and what the step adds."""
    unit, spent = {Measure.TIME: (system.tick, ticks), Measure.EVENTS: (1, events), Measure.STEPS: (1, 1)}[
        window.measure
    ]
    return window.low // unit, inf if window.high is None else window.high // unit - window.is_strict, spent


@lru_cache(1000)
def _looks_ahead(formula):
    return any(part.op in TEMPORAL - PAST for part in walk([formula]))


@lru_cache(1000)
def looks_back(formula):
    return any(part.op in PAST or part.op is Op.PREVIOUS for part in walk([formula]))


def _conditions(formula):
    return [each for arg in formula.args for each in _conditions(arg)] if _looks_ahead(formula) else [formula]


def names_a_time(formulas):
    return bool(durations_in(*formulas))


class _Past:
    """The values at one step of formulas that do not look ahead, and what the next step must know of them."""

    def __init__(self, graph, edge, before):
        self._graph, self._edge, self._before, self.after = graph, edge, dict(before), {}

    def value(self, part):
        graph, (source, valuation, _, step, _) = self._graph, self._edge
        if part.op is Op.VAR:
            return {**graph.domains.inputs[valuation], **graph.configurations[source].values}[part]
        if part.sort is BOOL and not looks_back(part):
            return graph.holds(part, source, valuation, step.facts)
        op, before, operands = part.op, self._before.get(part), [self.value(each) for each in part.args]
        if op not in PAST and op is not Op.PREVIOUS:
            known = [const(value, arg.sort) for value, arg in zip(operands, part.args, strict=True)]
            return evaluate(node(op, *known, value=part.value) if known else part, None)
        now = operands[-1]
        if op in (Op.YESTERDAY, Op.WEAK_YESTERDAY, Op.PREVIOUS):
            first = now and not speaks_of_step(part) and now if op is Op.PREVIOUS else op is Op.WEAK_YESTERDAY
            self.after[part] = now
            return first if before is None else before
        if op in (Op.ONCE_WITHIN, Op.HISTORICALLY_WITHIN):
            _, high, spent = _counted(part.value, step.ticks, (Fact.ANY_EVENT, "") in step.facts, graph.system)
            age = 0 if now == (op is Op.ONCE_WITHIN) else inf if before is None else before
            self.after[part] = age + spent if age + spent <= high else None
            return (age <= high) == (op is Op.ONCE_WITHIN)
        if op is Op.HISTORICALLY:
            self.after[part] = now and before is not False
        else:
            self.after[part] = now or (bool(before) and (op is Op.ONCE or operands[0]))
        return self.after[part]


def has_run(graph, true=(), false=(), is_fair=True, time_must_pass=False):
    """Whether some run satisfies all the `true` formulas and none of the `false` ones."""
    formulas = [*true, *false]
    conditions = {each for formula in formulas for each in _conditions(formula)}
    is_timed = time_must_pass or names_a_time(formulas)
    edges = [[] for _ in graph.configurations]
    for edge in graph.edges:
        edges[edge.source].append(edge)

    @cache
    def moves(number, before):
        found = set()
        for edge in edges[number]:
            past, step = _Past(graph, edge, before), edge.step
            true_now = frozenset(each for each in conditions if past.value(each))
            letter = true_now, step.ticks if is_timed else 0, (Fact.ANY_EVENT, "") in step.facts
            owed = (edge.owed | (is_timed and not step.ticks)) if is_fair else 0
            found.add((letter, (edge.target, frozenset(past.after.items())), owed))
        return found

    bits = {}

    @cache
    def unfolded(obligations, letter):
        ways = _MET
        for obligation in obligations:
            ways = _both(ways, _ways(*obligation, letter, graph.system))
        best = [way for way in ways if not any(a <= way[0] and b <= way[1] and (a, b) != way for a, b in ways)]
        return [
            (later, sum(bits.setdefault(each, 1 << _FAIRNESS_BITS + len(bits)) for each in put_off))
            for later, put_off in best
        ]

    first = frozenset([(each, True, None) for each in true] + [(each, False, None) for each in false])
    nodes = [((number, _NOTHING), first) for number in graph.initial]
    numbers, arcs = {node: position for position, node in enumerate(nodes)}, set()
    for position, (place, obligations) in enumerate(nodes):
        for letter, target, owed in moves(*place):
            for later, put_off in unfolded(obligations, letter):
                if (target, later) not in numbers:
                    numbers[target, later] = len(nodes)
                    nodes.append((target, later))
                arcs.add((position, numbers[target, later], owed | put_off))
    return bool(with_fair_run(arcs))
