"""`F[<=bound] p` in plain LTL, for checkers that have no deadlines.

Each deadline gets a free variable that guesses the time, or the events, still to go until `p`. Premises admit only
the right guess, and every run has exactly one. So the deadline is a comparison that is exact at any polarity and any
nesting, and the formulas without these premises see the same runs as before.
"""

from dataclasses import dataclass
from fractions import Fraction

from statecert.lower.transition_system import TransitionSystem, Variable
from statecert.model.build import add, eq, ite, le, or_, rebuild
from statecert.model.expr import INT, ONE, ZERO, Expr, Fact, Op, atom, const, fold, node, var, walk
from statecert.model.operators import WINDOWED, Measure
from statecert.model.text import sign_of


@dataclass(frozen=True)
class Distance:
    now: Variable  # a state variable with any first value
    after: Variable  # the choice that is its next value
    before: Expr  # the distance before the step, going by `after`
    premises: tuple[Expr, ...]


def infinitely_often(condition: Expr) -> Expr:
    return node(Op.GLOBALLY, node(Op.FINALLY, condition))


def has_other_windows(formula: Expr) -> bool:
    windowed = (part for part in walk([formula]) if part.op in WINDOWED)
    return not all(part.op is Op.WITHIN and part.value.is_deadline for part in windowed)


class Deadlines:
    def __init__(self, system: TransitionSystem, tick: Fraction) -> None:
        self.distances: dict[Expr, Distance] = {}
        self._tick = tick
        self._ticks = next((command.ticks for command in system.commands if command.ticks is not ZERO), ZERO)
        self._done: dict[Expr, Expr] = {}

    def plain(self, formula: Expr) -> Expr:
        """The formula without deadlines. It means the same on the runs that meet its `premises`."""
        return fold(formula, self._replace, self._done)

    def premises(self, formula: Expr) -> list[Expr]:
        self.plain(formula)
        return [each for part in walk([formula]) if part in self.distances for each in self.distances[part].premises]

    def _replace(self, part: Expr, operands: list[Expr]) -> Expr:
        if part.op is not Op.WITHIN:
            return rebuild(part, operands)
        goal, is_timed = operands[0], part.value.measure is Measure.TIME
        bound = part.value.high // self._tick if is_timed else part.value.high
        name = f"#{'ticks' if is_timed else 'events'} to goal {len(self.distances) + 1}"
        now, after, too_far = var(name, INT), var(f"{name}#after", INT), const(bound + 1)
        spent = ite(atom(Fact.TIME_PASSES), self._ticks, ZERO) if is_timed else ite(atom(Fact.ANY_EVENT), ONE, ZERO)
        total = add(spent, after)
        counts_down = ite(goal, eq(now, ZERO), eq(now, ite(le(total, too_far), total, too_far)))
        # Where the goal never comes and nothing more is spent, any guess would count down. Only one is right.
        settled = or_(goal, eq(now, too_far)) if is_timed else or_(atom(Fact.ANY_EVENT), eq(now, ZERO))
        meaning = f"a guess of how far off the goal of an {sign_of(part)} is; {bound + 1} if too far"
        self.distances[part] = Distance(
            Variable(now, meaning, 0, bound + 1),
            Variable(after, "the same guess after the step", 0, bound + 1),
            total,
            (node(Op.GLOBALLY, counts_down), infinitely_often(settled)),
        )
        return le(now, const(bound))
