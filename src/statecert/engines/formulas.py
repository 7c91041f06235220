"""Rewritings of temporal formulas that the engines for finite systems share."""

from collections.abc import Callable

from statecert.model.expr import Expr, Op, node


def existential(formula: Expr) -> Expr:
    """`A` followed by a path formula, written with `E`."""
    along = formula.args[0]
    negated = [node(Op.NOT, arg) for arg in along.args]
    if along.op is Op.UNTIL:
        stops_short = node(Op.SOME_RUN, node(Op.UNTIL, negated[1], node(Op.AND, *negated)))
        return node(Op.NOT, node(Op.OR, stops_short, node(Op.SOME_RUN, node(Op.GLOBALLY, negated[1]))))
    dual = {Op.NEXT: Op.NEXT, Op.FINALLY: Op.GLOBALLY, Op.GLOBALLY: Op.FINALLY}[along.op]
    return node(Op.NOT, node(Op.SOME_RUN, node(dual, negated[0])))


def with_conditions(formula: Expr, rewrite: Callable[[Expr], Expr]) -> Expr:
    """With each largest part that has no temporal operator rewritten."""
    if not formula.is_temporal:
        return rewrite(formula)
    return node(formula.op, *(with_conditions(each, rewrite) for each in formula.args), value=formula.value)
