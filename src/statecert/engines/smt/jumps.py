"""Loops that count, run for any number of laps at once. This reaches `n > 1000` without a thousand steps."""

from collections.abc import Iterator, Sequence

from statecert.base.records import record
from statecert.engines.smt.laps import lap_of
from statecert.engines.smt.linear import Linear
from statecert.engines.smt.relation import Values, after
from statecert.engines.smt.tasks import Task
from statecert.engines.smt.terms import Term
from statecert.engines.smt.unrolling import BEFORE_START, Unrolling
from statecert.model.build import all_of, and_, eq, evaluator, substitute
from statecert.model.expr import INT, Expr, Op, const, var, variables_of, walk

LAPS = var("#laps", INT)
_LONGEST_PATH = 24
_LONGEST_PATH_FROM_RECENT = 8
_FAR = 10**12  # laps, where nothing limits them
_TRIES = 3  # for each direction, since a loop may end soon


@record
class Jump:
    """Conditions on `after` variables."""

    states: Expr  # all that the loop reaches, for some value of LAPS
    far_end: Expr


class Jumps:
    def __init__(self, unrolling: Unrolling, counters: Sequence[Expr]) -> None:
        self._unrolling, self._relation = unrolling, unrolling.relation
        updates = self._relation.updates
        directions = (
            (term, sign) for term in counters if term in self._relation.numbers for sign in _signs(term, updates[term])
        )
        self._tries_left = dict.fromkeys(directions, _TRIES)

    def next(self, recent: list[Expr], known: list[Expr]) -> Task[Jump | None]:
        """Going on from the last jump lets several numbers be large together, so that is tried first."""
        unrolling, encoding = self._unrolling, self._unrolling.encoding
        for states, longest in ((recent, _LONGEST_PATH_FROM_RECENT), (known, _LONGEST_PATH)):
            source, depth = encoding.any_of([unrolling.at(each, BEFORE_START) for each in states]), 2
            while states and self._tries_left and depth <= longest:
                loops = {length: self._twice_round(depth, length) for length in range(1, depth // 2 + 1)}
                path = source, *unrolling.moves(depth), encoding.any_of(list(loops.values()))
                if model := (yield from unrolling.solver.solve(*path)):
                    length = next(length for length, loop in loops.items() if model.holds(loop))
                    frames = [unrolling.values(model, frame) for frame in range(depth - length, depth + 1)]
                    if jump := self._jump_along(frames):
                        return jump
                else:
                    depth += 1
        return None

    def _twice_round(self, end: int, length: int) -> Term:
        """Two equal laps in a row make it likely that there can be more."""
        unrolling, frames = self._unrolling, (end - 2 * length, end - length, end)
        returns = [unrolling.agree(self._relation.control, frame, end) for frame in frames[:2]]
        values = {term: [unrolling.number(term, frame) for frame in frames] for term in self._relation.numbers}
        steady = [middle - first == last - middle for first, middle, last in values.values()]
        moves = [(values[term][2] - values[term][1]) * sign > 0 for term, sign in self._tries_left]
        return unrolling.encoding.all_of([*returns, *steady, unrolling.encoding.any_of(moves)])

    def _jump_along(self, frames: list[Values]) -> Jump | None:
        first, last, state = frames[0], frames[-1], self._relation.state
        lap = lap_of(self._relation, frames, state)
        most = lap.most_laps(first) if lap else 0
        for term, sign in list(self._tries_left):
            if (last[term] - first[term]) * sign > 0:
                self._tries_left[term, sign] -= _TRIES if most is None else 1
        self._tries_left = {direction: tries for direction, tries in self._tries_left.items() if tries > 0}
        if lap is None:
            return None
        start = evaluator({term: first[term] for term in state})
        arrives = all_of(eq(after(term), start(lap.moved(term, LAPS))) for term in state)
        return Jump(and_(start(lap.can_repeat(LAPS)), arrives), substitute(arrives, {LAPS: const(most or _FAR)}))


def _signs(term: Expr, update: Expr) -> Iterator[int]:
    """Whether the update can add to the number, and whether it can take from it."""
    for part in walk([update]):
        if part.op in (Op.ADD, Op.SUB) and term in variables_of(part):
            total = Linear.of(part)
            yield from (1, -1) if len(total.terms) != 1 else (1 if total.constant > 0 else -1,)
