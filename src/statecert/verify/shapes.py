"""What the form of a formula says about how it can be checked."""

from collections.abc import Iterator

from statecert.model.expr import BOOL, Expr, Op, node, speaks_of_step, walk
from statecert.model.operators import PAST, Kind

_ANSWERS = (Op.FINALLY, Op.NEXT, Op.UNTIL, Op.WITHIN)


def invariant_of(formula: Expr) -> Expr | None:
    """The condition, if the formula says just that it always holds."""
    op, args = formula.op, formula.args
    if op is Op.GLOBALLY:
        return invariant_of(args[0]) if args[0].is_temporal else args[0]
    if op is Op.ALL_RUNS:
        found = invariant_of(args[0])
        return None if found is None or speaks_of_step(found) else found
    if op is Op.NOT and args[0].op is Op.FINALLY and not args[0].args[0].is_temporal:
        return node(Op.NOT, args[0].args[0])
    if op is Op.NOT and args[0].op is Op.SOME_RUN:
        return None if speaks_of_step(formula) else invariant_of(node(Op.NOT, args[0].args[0]))
    parts = [invariant_of(arg) for arg in args] if op is Op.AND else [None]
    return None if None in parts else node(Op.AND, *filter(None, parts))


def temporal_conjuncts(formula: Expr) -> list[Expr]:
    """A monitor for all of them at once can be exponentially larger. An invariant needs none."""
    if formula.op is Op.AND and formula.is_temporal and invariant_of(formula) is None:
        return [each for operand in formula.args for each in temporal_conjuncts(operand)]
    if formula.op is Op.GLOBALLY and formula.args[0].is_temporal:
        return [node(Op.GLOBALLY, each) for each in temporal_conjuncts(formula.args[0])]
    return [formula]


def is_shown_by_finite_runs(formula: Expr, holds: bool) -> bool:
    """Whether a CTL formula having that truth value needs nothing but some finite runs."""
    op, args = formula.op, formula.args
    if not formula.is_temporal:
        return True
    if op in (Op.SOME_RUN, Op.ALL_RUNS):
        endless = Op.GLOBALLY if holds else Op.FINALLY
        if (op is Op.SOME_RUN) != holds or args[0].op is endless or (args[0].op is Op.UNTIL and not holds):
            return False
        return all(is_shown_by_finite_runs(arg, holds) for arg in args[0].args)
    if op not in (Op.NOT, Op.AND, Op.OR, Op.IMPLIES):
        return False
    return all(is_shown_by_finite_runs(arg, holds != op.negates(position)) for position, arg in enumerate(args))


def asks_for_a_finite_run(formula: Expr, holds: bool) -> bool:
    """Whether a CTL formula having that truth value can hinge on something like `EF p`."""
    op, args = formula.op, formula.args
    if not formula.is_temporal:
        return False
    if op is (Op.SOME_RUN if holds else Op.ALL_RUNS) and args[0].op is not (Op.GLOBALLY if holds else Op.FINALLY):
        return True
    return any(asks_for_a_finite_run(arg, each) for n, arg in enumerate(args) for each in op.polarities(n, holds))


def demands(formula: Expr, is_ctl: bool) -> Iterator[tuple[Expr, Expr]]:
    """The condition of each implication, and a formula for "it holds somewhere that it is asked"."""

    def later(op: Op, *args: Expr) -> Expr:
        return node(Op.SOME_RUN, node(op, *args)) if is_ctl else node(op, *args)

    op, args = formula.op, formula.args
    if op is Op.IMPLIES:
        yield args[0], args[0]
    for position, arg in enumerate(args):
        has_some = arg.sort is BOOL and any(part.op is Op.IMPLIES for part in walk([arg]))
        for condition, asked in demands(arg, is_ctl) if has_some else ():
            if op is Op.IMPLIES and position == 1:
                asked = node(Op.AND, args[0], asked)
            elif op is Op.NEXT:
                asked = later(op, asked)
            elif (op in (Op.UNTIL, Op.WEAK_UNTIL) and position == 0) or (op is Op.RELEASE and position == 1):
                asked = later(Op.UNTIL, node(Op.NOT, args[1 - position]), asked)
            elif op in PAST:
                asked = node(Op.YESTERDAY if op in (Op.YESTERDAY, Op.WEAK_YESTERDAY) else Op.ONCE, asked)
            elif op.kind is Kind.TEMPORAL:
                asked = later(Op.FINALLY, asked)
            yield condition, asked


def response_of(formula: Expr) -> tuple[Expr, Expr] | None:
    """The condition and the answer of `G (p -> F q)` and its like, both in LTL."""
    is_ctl = formula.op is Op.ALL_RUNS
    always = formula.args[0] if is_ctl else formula
    if always.op is not Op.GLOBALLY or always.args[0].op is not Op.IMPLIES or (is_ctl and speaks_of_step(formula)):
        return None
    condition, answer = always.args[0].args
    answer = answer.args[0] if answer.op is Op.ALL_RUNS else answer
    is_flat = not any(each.is_temporal for each in (condition, *answer.args))
    return (condition, answer) if answer.op in _ANSWERS and is_flat else None
