"""Which formulas a checker of single runs can take, and in what form."""

from statecert.model.build import all_of, not_
from statecert.model.expr import Expr, Op, node


def linear(formula: Expr, holds: bool = True) -> Expr | None:
    """A CTL formula without its path quantifiers, where that keeps its meaning. Its atoms still look back."""
    op, args = formula.op, formula.args
    if not formula.is_temporal:
        return formula
    if op in (Op.ALL_RUNS, Op.SOME_RUN):
        return _along(args[0], holds) if (op is Op.ALL_RUNS) == holds else None
    if op not in (Op.NOT, Op.AND, Op.OR, Op.IMPLIES):
        return None
    # "Every run has a, or every run has b" says more than "every run has a or b".
    if (op is Op.AND) != holds and sum(arg.is_temporal for arg in args) > 1:
        return None
    parts = [linear(arg, holds != op.negates(position)) for position, arg in enumerate(args)]
    return None if None in parts else node(op, *filter(None, parts))


def _along(path: Expr, holds: bool) -> Expr | None:
    """A quantifier may be nested only where one position of the run is enough to break the formula."""
    *first, last = path.args
    may_nest = path.op is Op.NEXT or (path.op is Op.GLOBALLY) == holds
    if any(arg.is_temporal for arg in first) or (last.is_temporal and not may_nest):
        return None
    inner = linear(last, holds)
    return inner and node(path.op, *first, inner)


def always(formula: Expr) -> Expr | None:
    """The condition, if the LTL formula says just that it always holds."""
    op, args = formula.op, formula.args
    if op is Op.GLOBALLY:
        return always(args[0]) if args[0].is_temporal else args[0]
    if op is Op.NOT and args[0].op is Op.FINALLY and not args[0].args[0].is_temporal:
        return not_(args[0].args[0])
    parts = [always(arg) for arg in args] if op is Op.AND else [None]
    return None if None in parts else all_of(filter(None, parts))
