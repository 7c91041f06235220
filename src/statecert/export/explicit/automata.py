"""An LTL formula as a Büchi automaton over steps, with a counter for each deadline.

A checker that lists states would have to try every guess that the tableau of `lower.monitor` leaves open. Here the
guesses are worked out beforehand, and the counters need none.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, assert_never

from statecert.model.build import and_, ite, le, lt, not_, or_, sub
from statecert.model.expr import FALSE, INT, ONE, TRUE, ZERO, Expr, Fact, Op, atom, const, var

MOST_EDGES = 2000
ELAPSED = var("#elapsed", INT)  # the ticks that pass in the step
_EVENT = atom(Fact.ANY_EVENT)


class TooLargeError(Exception):
    pass


@dataclass(frozen=True)
class Edge:
    source: int
    condition: Expr
    target: int
    counters: dict[Expr, Expr]  # their next values; the others become zero


@dataclass(frozen=True)
class Automaton:
    """It starts at node 0. A run satisfies the formula if it can be followed through accepting nodes for ever."""

    size: int
    edges: Sequence[Edge]
    accepting: Sequence[int]
    counters: dict[Expr, int]  # with the largest value of each


def automaton_of(formula: Expr, tick: Fraction, prefix: str) -> Automaton:
    """Automata that run together need different prefixes for their counters. Raises TooLargeError."""
    return _Translation(tick, prefix).automaton(formula)


class _Obligation(NamedTuple):
    formula: Expr
    holds: bool
    is_running: bool = False  # a deadline that has begun, with what is left in its counter


class _Rest(NamedTuple):
    """What a step hands on. Duties are given by their numbers."""

    later: frozenset[int] = frozenset()
    put_off: frozenset[int] = frozenset()  # what may not be put off for ever
    spent_by: frozenset[int] = frozenset()  # the deadlines, new or running, that go on


_Ways = dict[_Rest, Expr]  # with the condition on this step for each


def _collected(ways: Iterable[tuple[_Rest, Expr]]) -> _Ways:
    found: _Ways = {}
    for rest, condition in ways:
        if condition is not FALSE:
            found[rest] = or_(found.get(rest, FALSE), condition)
            if len(found) > MOST_EDGES:
                raise TooLargeError
    return found


def _if(condition: Expr) -> _Ways:
    return _collected([(_Rest(), condition)])


def _both(*parts: _Ways) -> _Ways:
    ways = _if(TRUE)
    for part in parts:
        ways = _collected(
            (_Rest(*map(frozenset.union, rest, more)), and_(condition, also))
            for rest, condition in ways.items()
            for more, also in part.items()
        )
    return ways


def _either(*parts: _Ways) -> _Ways:
    """Where a step can settle the matter, no other way is tried."""
    ways = _collected(way for part in parts for way in part.items())
    unsettled = not_(ways.get(_Rest(), FALSE))
    return _collected((rest, and_(unsettled, when) if any(rest) else when) for rest, when in ways.items())


class _Translation:
    def __init__(self, tick: Fraction, prefix: str) -> None:
        self._tick, self._prefix = tick, prefix
        self._numbers: dict[_Obligation, int] = {}
        self._obligations: list[_Obligation] = []
        self._ways: dict[_Obligation, _Ways] = {}
        self._counters: dict[tuple[Expr, bool], Expr] = {}

    def automaton(self, formula: Expr) -> Automaton:
        first = frozenset({self._number(formula, True)})
        leaving, pending, count = dict[frozenset[int], _Ways](), [first], 0
        while pending:
            if (obligations := pending.pop()) not in leaving:
                ways = _both(*(self._now(*self._obligations[number]) for number in sorted(obligations)))
                leaving[obligations] = _collected((self._trimmed(rest), when) for rest, when in ways.items())
                pending += [rest.later for rest in leaving[obligations]]
                if (count := count + len(ways)) > MOST_EDGES:
                    raise TooLargeError
        # A node also counts, in turn, the obligations that it has seen not put off. It accepts once it has seen all.
        awaited = sorted({number for ways in leaving.values() for rest in ways for number in rest.put_off})
        nodes, numbers, edges = [(first, 0)], {(first, 0): 0}, list[Edge]()
        for source, (obligations, seen) in enumerate(nodes):
            for rest, condition in leaving[obligations].items():
                unseen = range(0 if seen == len(awaited) else seen, len(awaited))
                target = rest.later, next((at for at in unseen if awaited[at] in rest.put_off), len(awaited))
                if numbers.setdefault(target, len(nodes)) == len(nodes):
                    nodes.append(target)
                edges.append(Edge(source, condition, numbers[target], dict(self._counted(rest))))
            if len(edges) > MOST_EDGES:
                raise TooLargeError
        accepting = [number for number, (_, seen) in enumerate(nodes) if seen == len(awaited)]
        counters = {counter: self._bound(deadline) for (deadline, _), counter in self._counters.items()}
        return Automaton(len(nodes), edges, accepting, counters)

    def _number(self, formula: Expr, holds: bool, is_running: bool = False) -> int:
        while formula.op is Op.NOT:
            formula, holds = formula.args[0], not holds
        obligation = _Obligation(formula, holds, is_running)
        if self._numbers.setdefault(obligation, len(self._obligations)) == len(self._obligations):
            self._obligations.append(obligation)
        return self._numbers[obligation]

    def _trimmed(self, rest: _Rest) -> _Rest:
        """Without the obligations that an "always" among them brings up again anyway."""
        obligations = [self._obligations[number] for number in sorted(rest.later)]
        lasting = (each for each in obligations if each.formula.op is (Op.GLOBALLY if each.holds else Op.FINALLY))
        return rest._replace(later=rest.later - {self._number(each.formula.args[0], each.holds) for each in lasting})

    def _now(self, formula: Expr, holds: bool, is_running: bool = False) -> _Ways:
        obligation = _Obligation(formula, holds, is_running)
        if obligation not in self._ways:
            self._ways[obligation] = self._unfolded(*obligation)
        return self._ways[obligation]

    def _unfolded(self, formula: Expr, holds: bool, is_running: bool) -> _Ways:
        op, args = formula.op, formula.args
        both, either = (_both, _either) if holds else (_either, _both)

        def now(part: Expr, as_is: bool = True) -> _Ways:
            return self._now(part, holds == as_is)

        if not formula.is_temporal:
            return _if(formula if holds else not_(formula))
        match op:
            case Op.NOT:
                return now(args[0], as_is=False)
            case Op.AND | Op.OR:
                return (both if op is Op.AND else either)(*map(now, args))
            case Op.IMPLIES:
                return either(now(args[0], as_is=False), now(args[1]))
            case Op.EQ | Op.ITE:
                otherwise = now(args[1], as_is=False) if op is Op.EQ else now(args[2])
                when_true = _both(self._now(args[0], True), now(args[1]))
                return _either(when_true, _both(self._now(args[0], False), otherwise))
            case Op.NEXT:
                return {_Rest(frozenset({self._number(args[0], holds)})): TRUE}
            case Op.WITHIN_TIME | Op.WITHIN_EVENTS:
                return self._deadline(formula, holds, is_running)
            case Op.GLOBALLY | Op.RELEASE:
                outer, inner = both, either
            case Op.FINALLY | Op.UNTIL | Op.WEAK_UNTIL:
                outer, inner = either, both
            case Op.CONST | Op.VAR | Op.ATOM | Op.LT | Op.LE | Op.AMONG | Op.ADD | Op.SUB | Op.MUL | Op.DIV | Op.MOD:
                raise AssertionError("this has no temporal operand")
            case Op.ALL_RUNS | Op.SOME_RUN:
                raise AssertionError("this is not LTL")
            case _:
                assert_never(op)
        itself = frozenset({self._number(formula, holds)})
        must_end = (op in (Op.FINALLY, Op.UNTIL)) == holds
        later = {_Rest(itself, itself if must_end else frozenset()): TRUE}
        return outer(now(args[-1]), inner(*map(now, args[:-1]), later))

    def _bound(self, deadline: Expr) -> int:
        return int(deadline.value // self._tick if deadline.op is Op.WITHIN_TIME else deadline.value)

    def _counter(self, deadline: Expr, holds: bool) -> Expr:
        return self._counters.setdefault((deadline, holds), var(f"#{self._prefix} left {len(self._counters) + 1}", INT))

    def _budget(self, deadline: Expr, holds: bool, is_running: bool) -> Expr:
        return self._counter(deadline, holds) if is_running else const(self._bound(deadline))

    def _deadline(self, deadline: Expr, holds: bool, is_running: bool) -> _Ways:
        """The goal of a timed one must come. That of the other kind need not, if the events stop coming."""
        goal, budget = self._now(deadline.args[0], holds), self._budget(deadline, holds, is_running)
        running = frozenset({self._number(deadline, holds, True)})
        goes_on = _Rest(running, spent_by=frozenset({self._number(deadline, holds, is_running)}))
        stalls = goes_on._replace(put_off=running)
        if deadline.op is Op.WITHIN_TIME:
            is_over = lt(budget, ELAPSED)
            later = _collected([(stalls if holds else goes_on, le(ELAPSED, budget))])
        else:
            is_over = and_(_EVENT, lt(budget, ONE))
            later = _collected([(goes_on, and_(_EVENT, le(ONE, budget))), (goes_on if holds else stalls, not_(_EVENT))])
        return _either(goal, later) if holds else _both(goal, _either(_if(is_over), later))

    def _counted(self, rest: _Rest) -> Iterator[tuple[Expr, Expr]]:
        """Of a new and a running deadline, the one that asks more comes last: the nearer, unless it must be missed."""
        obligations = [self._obligations[number] for number in sorted(rest.spent_by)]
        for obligation in sorted(obligations, key=lambda each: each.is_running == each.holds):
            spent = ELAPSED if obligation.formula.op is Op.WITHIN_TIME else ite(_EVENT, ONE, ZERO)
            yield self._counter(obligation.formula, obligation.holds), sub(self._budget(*obligation), spent)
