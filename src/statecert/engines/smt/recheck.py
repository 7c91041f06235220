"""No proof counts until its certificate, printed from the expressions, has passed in fresh solvers."""

import z3

from statecert.engines.base import Deadline
from statecert.engines.smt.certificates import Claim
from statecert.engines.smt.solver import milliseconds
from statecert.engines.smt.tasks import GaveUpError, OutOfTimeError


class FailedCheckError(Exception):
    """A proof that one of the methods believed in does not stand."""


def recheck(claim: Claim, deadline: Deadline) -> None:
    context = z3.Context()
    parser = z3.ParserContext(context)
    parser.from_string(claim.declarations())
    for meaning, facts in claim.obligations():
        assertions = parser.from_string("".join(f"(assert {fact})" for fact in facts))
        expect_contradiction(assertions, meaning.split(":")[0].lower(), deadline)


def expect_contradiction(assertions: z3.AstVector, subject: str, deadline: Deadline) -> None:
    solver = z3.SimpleSolver(ctx=assertions.ctx)
    solver.add(assertions)
    z3.Z3_update_param_value(assertions.ctx.ref(), "timeout", milliseconds(deadline.left))
    answer = solver.check()
    if answer == z3.sat:
        raise FailedCheckError(f"a proof failed its independent check of {subject}")
    if answer != z3.unsat:
        if deadline.left <= 0:
            raise OutOfTimeError
        raise GaveUpError(f"Z3 could not check a proof again: {solver.reason_unknown()}")
