"""A state from which something can never happen again.

The states that are known to have a way out grow, cube by cube, from paths that the solver finds. There is no trap
once no other reachable state is left; there is one when a reachable state is proved to have no way out.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from statecert.base.records import record
from statecert.engines.smt.candidates import candidates_from
from statecert.engines.smt.laps import lap_of
from statecert.engines.smt.preimage import along, for_some
from statecert.engines.smt.prover import Prover
from statecert.engines.smt.relation import Values, equal_to
from statecert.engines.smt.search import Case
from statecert.engines.smt.tasks import Fading, GaveUpError, Task, delayed, race
from statecert.engines.smt.terms import Term
from statecert.engines.smt.unrolling import Trace, Unrolling
from statecert.model.build import and_, evaluator, not_, or_
from statecert.model.expr import FALSE, INT, TRUE, Expr, conjuncts, var

_NEAR = 8
_LONGEST_LAP = 5
_MOST_DOUBTS = 12
_MOST_SWEEPING = 3
_HEAD_START = 300_000
_LAPS = var("#laps", INT)


@record
class Exit:
    target: Expr  # on the state and the free variables
    via: Expr = TRUE  # on each state before it


def find_trap(sources: Prover, condition: Expr, onward: Prover, way_out: Exit) -> Task[Trace | None]:
    """A shortest path in `sources` to a state that meets the condition and has no path in `onward` to the way out."""
    escapes = _Escapes(onward, (yield from onward.invariants.strengthen()), way_out)
    thorough = Fading(delayed(_HEAD_START, escapes.from_reachable(sources, condition)), _HEAD_START)
    return (yield from race(thorough, escapes.from_allowed(sources, condition)))


class _Paths:
    """The paths of one length. A solver for each keeps the short ones, which are most in demand, cheap."""

    def __init__(self, unrolling: Unrolling, depth: int) -> None:
        self.unrolling, self._depth = unrolling, depth
        self._ends_safe, self._safe_seen = unrolling.at(FALSE, depth), 0
        unrolling.solver.add(*unrolling.moves(depth))

    def ends_safe(self, safe: Iterable[Expr]) -> Term:
        """The conditions may only grow from call to call."""
        unrolling = self.unrolling
        if fresh := [unrolling.at(each, self._depth) for each in islice(safe, self._safe_seen, None)]:
            self._ends_safe = unrolling.solver.switch(unrolling.encoding.any_of([self._ends_safe, *fresh]))
            self._safe_seen += len(fresh)
        return self._ends_safe

    def leaving(self, state: Values, *wanted: Term) -> Task[list[Values] | None]:
        unrolling = self.unrolling
        here = (unrolling.at(each, 0) for each in conjuncts(equal_to(state, unrolling.relation.state)))
        model = yield from unrolling.solver.solve(*here, *wanted)
        return [unrolling.values(model, frame) for frame in range(self._depth + 1)] if model else None


class _Escapes:
    def __init__(self, onward: Prover, invariant: Expr, way_out: Exit) -> None:
        self._onward, self._invariant, self._way_out = onward, invariant, way_out
        self._paths: dict[int, _Paths] = {}
        self._relation = onward.relation.only_when(way_out.via)
        self._safe: dict[Expr, None] = {}  # conditions on states that have a way out
        self._any_safe = FALSE
        self._sweeping = 0
        self._visits: Counter[Expr] = Counter()

    def from_allowed(self, sources: Prover, condition: Expr) -> Task[Trace | None]:
        """Works through the states that the invariants allow. It cannot find a trap, but is the quick way to none."""
        allowed = yield from sources.unrolling()
        allowed.solver.add(allowed.at(condition, 0))
        excluded: set[Expr] = set()
        doubts = 0
        while doubts < _MOST_DOUBTS:
            allowed.solver.add(*(allowed.at(not_(each), 0) for each in self._safe if each not in excluded))
            excluded.update(self._safe)
            model = yield from allowed.solver.solve()
            if model is None:
                if doubts:
                    break
                return None
            state = allowed.state(model, 0)
            if not (yield from self._escapes_soon(state)):
                doubts += 1
                allowed.solver.add(allowed.at(not_(equal_to(state, self._relation.control)), 0))
        raise GaveUpError("some states that the invariants allow have no way out nearby")

    def from_reachable(self, sources: Prover, condition: Expr) -> Task[Trace | None]:
        while trace := (yield from sources.decide(Case(and_(condition, not_(self._any_safe))))):
            state = trace.frames[-1]
            if not (yield from self._escapes_soon(state)):
                terms = self._relation.state
                stranded = self._relation.starting_in(equal_to(state, terms))
                target = or_(self._way_out.target, self._any_safe)
                way = yield from self._onward.variant(stranded, candidates_from(state, terms)).decide(Case(target))
                if way is None:
                    return trace
                self._learn(along(self._relation, way.frames, target))
        return None

    def _learn(self, conditions: list[Expr]) -> None:
        fresh = [each for each in conditions if each not in self._safe]
        self._safe |= dict.fromkeys(fresh)
        self._any_safe = or_(self._any_safe, *fresh)

    def _of_length(self, depth: int) -> _Paths:
        if depth not in self._paths:
            self._paths[depth] = _Paths(Unrolling(self._onward.session, self._relation, self._invariant), depth)
        return self._paths[depth]

    def _escapes_soon(self, state: Values) -> Task[bool]:
        relation, exit_ = self._relation, self._way_out.target
        control = equal_to(state, relation.control)
        self._visits[control] += 1
        if self._visits[control] > 2 and self._visits[control].bit_count() == 1:
            yield from self._count_to_safety(state)
        for depth in range(_NEAR + 1):
            paths = self._of_length(depth)
            ends = [paths.unrolling.at(exit_, depth), paths.ends_safe(self._safe)]
            if frames := (yield from paths.leaving(state, paths.unrolling.encoding.any_of(ends))):
                self._learn(along(relation, frames, or_(self._any_safe, exit_)))
                if depth == 0 and self._sweeping < _MOST_SWEEPING:
                    # The same inputs and choices usually serve most states, which saves a cube for each.
                    self._sweeping += 1
                    self._learn([evaluator({term: frames[0][term] for term in relation.free})(exit_)])
                return True
        return False

    def _count_to_safety(self, state: Values) -> Task[None]:
        """Where one lap of a loop leads to safety, learns the states from which some number of laps does."""
        relation = self._relation
        for depth in range(1, _LONGEST_LAP + 1):
            paths = self._of_length(depth)
            returns = paths.unrolling.agree(relation.control, 0, depth)
            if frames := (yield from paths.leaving(state, returns, paths.ends_safe(self._safe))):
                if lap := lap_of(relation, frames, relation.state):
                    arrives = and_(lap.can_repeat(_LAPS), lap.moved(for_some((), self._any_safe, frames[-1]), _LAPS))
                    self._learn([for_some([_LAPS], arrives, {**state, _LAPS: 1})])
                return
