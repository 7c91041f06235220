"""An LTL formula as a Büchi automaton over steps, with counters for its windows and for what it remembers.

A checker that lists states would have to try every guess that the tableau of `lower.monitor` leaves open. Here the
guesses are worked out beforehand, and the counters need none.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import NamedTuple, assert_never

from statecert.model.build import Substitution, and_, eq, ite, le, lt, not_, or_, sub
from statecert.model.expr import FALSE, INT, ONE, TRUE, ZERO, Expr, Fact, Number, atom, const, var
from statecert.model.normal_form import Clock, Form, Junction, Next, NormalForm, Now, Timed, Until, normal_form
from statecert.model.operators import Measure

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
    counters: dict[Expr, int]  # with the largest value of each; its next value reads no later one


def automaton_of(formula: Expr, tick: Fraction, prefix: str) -> Automaton:
    """Automata that run together need different prefixes for their counters. Raises TooLargeError."""
    normal = normal_form(formula, Clock(ELAPSED, lambda seconds: seconds // tick), "#")
    return _Translation(normal, prefix).automaton()


class _Obligation(NamedTuple):
    form: Form
    slot: int = 0  # of a window: which counters follow it
    is_running: bool = False  # it has begun, with what is left in those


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
    def __init__(self, normal: NormalForm, prefix: str) -> None:
        self._normal, self._prefix = normal, prefix
        self._numbers: dict[_Obligation, int] = {}
        self._obligations: list[_Obligation] = []
        self._ways: dict[_Obligation, _Ways] = {}
        self._counters: dict[object, Expr] = {}
        self._largest: dict[Expr, int] = {}
        self._histories = {each: self._counter(each, each.high or 1) for each in normal.histories}

    def automaton(self) -> Automaton:
        first = frozenset({self._number(_Obligation(self._normal.root))})
        leaving, pending, count = dict[frozenset[int], list[tuple[_Rest, Expr, Substitution]]](), [first], 0
        while pending:
            if (obligations := pending.pop()) not in leaving:
                leaving[obligations] = list(self._leaving(obligations))
                pending += [rest.later for rest, _, _ in leaving[obligations]]
                if (count := count + len(leaving[obligations])) > MOST_EDGES:
                    raise TooLargeError
        # A node also counts, in turn, the obligations that it has seen not put off. It accepts once it has seen all.
        awaited = sorted({number for ways in leaving.values() for rest, _, _ in ways for number in rest.put_off})
        nodes, numbers, edges = [(first, 0)], {(first, 0): 0}, list[Edge]()
        for source, (obligations, seen) in enumerate(nodes):
            for rest, condition, settled in leaving[obligations]:
                unseen = range(0 if seen == len(awaited) else seen, len(awaited))
                target = rest.later, next((at for at in unseen if awaited[at] in rest.put_off), len(awaited))
                if numbers.setdefault(target, len(nodes)) == len(nodes):
                    nodes.append(target)
                counted = {counter: settled(value) for counter, value in self._counted(rest)}
                edges.append(Edge(source, condition, numbers[target], counted))
            if len(edges) > MOST_EDGES:
                raise TooLargeError
        accepting = [number for number, (_, seen) in enumerate(nodes) if seen == len(awaited)]
        return Automaton(len(nodes), edges, accepting, self._largest)

    def _leaving(self, obligations: frozenset[int]) -> Iterator[tuple[_Rest, Expr, Substitution]]:
        """Each way with what it makes of the guesses, and with the counters in place of the histories."""
        guesses = self._normal.guesses
        if 2 ** len(guesses) > MOST_EDGES:
            raise TooLargeError
        known = {e.term: eq(held, ONE) if e.high is None else held for e, held in self._histories.items()}
        owed = [self._now(self._obligations[number]) for number in sorted(obligations)]
        for values in product((FALSE, TRUE), repeat=len(guesses)):
            guessed = dict(zip(guesses, values, strict=True))
            more = (self._now(_Obligation(form)) for term, form in guesses.items() if guessed[term] is TRUE)
            settled = Substitution(known | guessed)
            ways = _collected((self._trimmed(rest), settled(when)) for rest, when in _both(*owed, *more).items())
            yield from ((rest, when, settled) for rest, when in ways.items())

    def _number(self, obligation: _Obligation) -> int:
        if self._numbers.setdefault(obligation, len(self._obligations)) == len(self._obligations):
            self._obligations.append(obligation)
        return self._numbers[obligation]

    def _trimmed(self, rest: _Rest) -> _Rest:
        """Without the obligations that an "always" among them brings up again anyway."""
        forms = [self._obligations[number].form for number in sorted(rest.later)]
        lasting = (each for each in forms if isinstance(each, Until) and each.is_endless)
        return rest._replace(later=rest.later - {self._number(_Obligation(each.meanwhile)) for each in lasting})

    def _now(self, obligation: _Obligation) -> _Ways:
        if obligation not in self._ways:
            self._ways[obligation] = self._unfolded(obligation)
        return self._ways[obligation]

    def _unfolded(self, obligation: _Obligation) -> _Ways:
        def now(part: Form) -> _Ways:
            return self._now(_Obligation(part))

        match form := obligation.form:
            case Now():
                return _if(form.condition)
            case Junction():
                return (_both if form.needs_all else _either)(*map(now, form.operands))
            case Next():
                return {_Rest(frozenset({self._number(_Obligation(form.operand))})): TRUE}
            case Until():
                itself = frozenset({self._number(obligation)})
                later = {_Rest(itself, itself if form.must_end else frozenset()): TRUE}
                return _either(now(form.goal), _both(now(form.meanwhile), later))
            case Timed():
                slots = [obligation.slot] if obligation.is_running else range(self._normal.slots(form))
                return _either(*(self._window(form, obligation._replace(slot=each)) for each in slots))
        assert_never(form)

    def _counter(self, key: object, largest: Number) -> Expr:
        term = self._counters.setdefault(key, var(f"#{self._prefix} left {len(self._counters) + 1}", INT))
        self._largest[term] = int(largest)
        return term

    def _away(self, form: Timed, obligation: _Obligation, is_upper: bool) -> Expr:
        """How far off an end of the window is."""
        whole = (form.high if is_upper else form.low) or 0
        is_counted = obligation.is_running and whole
        return self._counter((form, obligation.slot, is_upper), whole) if is_counted else const(whole)

    def _window(self, form: Timed, obligation: _Obligation) -> _Ways:
        goal, is_open = self._now(_Obligation(form.operand)), form.is_open(self._away(form, obligation, False))
        is_over = FALSE if form.high is None else lt(self._away(form, obligation, True), form.spent)
        running = frozenset({self._number(obligation._replace(is_running=True))})
        goes_on = _Rest(running, spent_by=frozenset({self._number(obligation)}))
        stalls = goes_on._replace(put_off=running) if obligation.is_running and form.must_end else goes_on
        if not form.is_universal:
            return _either(_both(_if(is_open), goal), _collected([(stalls, not_(is_over))]))
        moves = _EVENT if form.measure is Measure.EVENTS else TRUE
        later = _collected([(goes_on, and_(moves, not_(is_over))), (stalls, not_(moves))])
        return _both(_either(_if(not_(is_open)), goal), _either(_if(is_over), later))

    def _counted(self, rest: _Rest) -> Iterator[tuple[Expr, Expr]]:
        """Of a new and a running window in one slot, each end is taken from the one that asks more."""
        for history, counter in self._histories.items():
            yield counter, ite(history.following, ONE, ZERO) if history.high is None else history.following
        obligations = [self._obligations[number] for number in sorted(rest.spent_by)]
        for each, is_upper in product(obligations, (True, False)):
            form = each.form
            assert isinstance(form, Timed)
            is_shared = each._replace(is_running=not each.is_running) in obligations
            counter = self._away(form, each._replace(is_running=True), is_upper)
            if counter is not ZERO and (not is_shared or each.is_running == (is_upper != form.is_universal)):
                away = self._away(form, each, is_upper)
                left = sub(away, form.spent)
                yield counter, left if is_upper else ite(le(form.spent, away), left, ZERO)
