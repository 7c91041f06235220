"""Short windows of steps or events in plain LTL, which costs NuSMV far less than counters do."""

from statecert.model.build import and_, not_, or_
from statecert.model.expr import FALSE, TRUE, Expr, Fact, Op, atom, fold, node
from statecert.model.operators import PAST, WINDOWED, Measure, Window

_LONGEST = 6


def unrolled(formula: Expr) -> Expr:
    return fold(formula, _unrolled, {})


def _unrolled(part: Expr, operands: list[Expr]) -> Expr:
    window: Window = part.value
    is_counted = part.op in WINDOWED and window.measure is not Measure.TIME and window.ends[-1] <= _LONGEST
    if not is_counted or (part.op is Op.WITHIN and window.is_deadline):
        return node(part.op, *operands, value=part.value) if operands else part
    low, high = int(window.low), None if window.high is None else int(window.high) - window.is_strict
    counts = atom(Fact.ANY_EVENT) if window.measure is Measure.EVENTS else TRUE
    is_dual = part.op in (Op.THROUGHOUT, Op.HISTORICALLY_WITHIN)
    goal = not_(operands[0]) if is_dual else operands[0]
    if part.op in PAST:
        found = _earlier(goal, counts, high or 0)
    else:  # events may stop, which meets a window that has an end
        found = _later(goal, counts, low, high, Op.UNTIL if is_dual or high is None else Op.WEAK_UNTIL)
    return not_(found) if is_dual else found


def _later(goal: Expr, counts: Expr, low: int, high: int | None, waiting: Op) -> Expr:
    if high is None and low <= 0:
        return node(Op.FINALLY, goal)
    if high is not None and high < 0:
        return FALSE
    rest = _later(goal, counts, low - 1, None if high is None else high - 1, waiting)
    now = or_(goal if low <= 0 else FALSE, FALSE if rest is FALSE else and_(counts, node(Op.NEXT, rest)))
    return now if counts is TRUE else node(waiting, not_(counts), now)


def _earlier(goal: Expr, counts: Expr, high: int) -> Expr:
    if high < 0:
        return FALSE
    before = or_(and_(not_(counts), goal), and_(counts, _earlier(goal, counts, high - 1)))
    return or_(goal, node(Op.YESTERDAY, before if counts is TRUE else node(Op.SINCE, not_(counts), before)))
