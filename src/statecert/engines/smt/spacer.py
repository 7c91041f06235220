"""Z3's Spacer, which finds invariants that relate variables."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

import z3

from statecert.engines.smt.invariants import Invariants
from statecert.engines.smt.relation import Relation, after
from statecert.engines.smt.solver import Session
from statecert.engines.smt.tasks import GaveUpError, Task
from statecert.engines.smt.terms import Encoding, Term
from statecert.model import build
from statecert.model.expr import FALSE, INT, TRUE, ZERO, Expr, const

# With its rewriting of the rules on, Z3 describes the invariant with quantifiers.
_OPTIONS = {"fp.spacer.global": True, "fp.xform.slice": False}
_OPTIONS |= {"fp.xform.inline_eager": False, "fp.xform.inline_linear": False}


def spacer(session: Session, relation: Relation, invariants: Invariants, target: Expr) -> Task[Expr | None]:
    """What Spacer claims, unchecked: a lemma that with the known ones rules out the target, or None if none can."""
    encoding, context = session.encoding, session.encoding.context
    now, following, free = (
        [symbol for term in terms for symbol in encoding.symbols(term)]
        for terms in (relation.state, map(after, relation.state), relation.free)
    )
    reachable = z3.Function("reachable", *(symbol.sort() for symbol in now), z3.BoolSort(context))
    allowed = encoding.all_of(
        [encoding.term(relation.assumed), encoding.well_sorted((*relation.state, *relation.free))]
    )

    def rule(premises: list[Term], conclusion: Term) -> Term:
        return z3.ForAll([*now, *following, *free], z3.Implies(encoding.all_of(premises), conclusion))

    def fresh_solver() -> Any:
        z3.set_param("smt.qsat_use_qel", False)  # that projection can loop for ever, deaf to every limit
        solver = z3.SolverFor("HORN", ctx=context)
        solver.set(**_OPTIONS)
        here = [reachable(*now), allowed, encoding.term(invariants.known)]
        solver.add(rule([allowed, encoding.term(relation.start)], reachable(*following)))
        solver.add(rule([*here, encoding.term(relation.step)], reachable(*following)))
        solver.add(rule([*here, encoding.term(target)], z3.BoolVal(False, context)))
        return solver

    model = yield from session.in_turns(fresh_solver, [])
    if model is None:
        return None
    if model[reachable] is None:
        return TRUE
    return _expression_of(model.eval(reachable(*now)), _meanings(encoding, relation.state))


def _meanings(encoding: Encoding, state: tuple[Expr, ...]) -> dict[int, Expr]:
    return {
        symbol.get_id(): build.among(term, position, position) if term.sort.literals else term
        for term in state
        for position, symbol in enumerate(encoding.symbols(term))
    }


def _expression_of(root: Term, done: dict[int, Expr]) -> Expr:
    stack = [root]
    while stack:
        top = stack[-1]
        if top.get_id() in done:
            stack.pop()
        elif not z3.is_app(top):
            raise GaveUpError("Spacer's invariant has a quantifier")
        elif missing := [child for child in top.children() if child.get_id() not in done]:
            stack += missing
        else:
            done[top.get_id()] = _operation(top, [done[child.get_id()] for child in top.children()])
    return done[root.get_id()]


def _operation(term: Term, args: list[Expr]) -> Expr:
    kind = term.decl().kind()
    if kind == z3.Z3_OP_ANUM:
        return const(term.as_long() if term.is_int() else Fraction(term.as_string()))
    if kind not in _OPERATIONS:
        raise GaveUpError(f"Spacer's invariant uses '{term.decl().name()}'")
    return _OPERATIONS[kind](*args)


def _euclidean_remainder(left: Expr, right: Expr) -> Expr:
    if left.sort is not INT or right.sort is not INT:
        raise GaveUpError("Spacer's invariant has a remainder of a quotient")
    size = build.ite(build.lt(right, ZERO), build.sub(ZERO, right), right)
    return build.mod(build.add(build.mod(left, size), size), size)


_OPERATIONS: dict[int, Callable[..., Expr]] = {
    z3.Z3_OP_TRUE: lambda: TRUE,
    z3.Z3_OP_FALSE: lambda: FALSE,
    z3.Z3_OP_NOT: build.not_,
    z3.Z3_OP_AND: build.and_,
    z3.Z3_OP_OR: build.or_,
    z3.Z3_OP_IMPLIES: build.implies,
    z3.Z3_OP_ITE: build.ite,
    z3.Z3_OP_EQ: build.eq,
    z3.Z3_OP_XOR: lambda left, right: build.not_(build.eq(left, right)),
    z3.Z3_OP_LE: build.le,
    z3.Z3_OP_LT: build.lt,
    z3.Z3_OP_GE: lambda left, right: build.le(right, left),
    z3.Z3_OP_GT: lambda left, right: build.lt(right, left),
    z3.Z3_OP_ADD: lambda *args: reduce(build.add, args),
    z3.Z3_OP_SUB: lambda *args: reduce(build.sub, args),
    z3.Z3_OP_MUL: lambda *args: reduce(build.mul, args),
    z3.Z3_OP_UMINUS: lambda operand: build.sub(ZERO, operand),
    z3.Z3_OP_TO_REAL: lambda operand: operand,
    z3.Z3_OP_DIV: build.div,
    z3.Z3_OP_MOD: _euclidean_remainder,
    z3.Z3_OP_IDIV: lambda left, right: build.div(build.sub(left, _euclidean_remainder(left, right)), right),
}
