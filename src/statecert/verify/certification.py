"""The certificate of a proved invariant."""

from dataclasses import replace

from statecert.engines.base import Deadline, Goal, Induction, Moment
from statecert.model.build import not_
from statecert.model.expr import atoms_of
from statecert.model.system import Property
from statecert.verify.refutation import Refutation
from statecert.verify.results import PropertyResult
from statecert.verify.shapes import invariant_of
from statecert.verify.workbench import Workbench

_LONGEST_SEARCH_FOR_A_SMALL_PROOF = 2.0  # seconds


def certified(
    result: PropertyResult, claim: Property, refutation: Refutation | None, bench: Workbench
) -> PropertyResult:
    from statecert.engines.smt.certificates import certificate_text

    invariant = invariant_of(claim.formula)
    if invariant is None or refutation is None:
        return replace(result, no_certificate="only invariants have certificates")
    if bench.options.engine != "nuxmv" and not refutation.needs_no_fairness:
        return replace(result, no_certificate="it is an invariant only of the runs that meet the assumptions")
    condition = bench.lowered.define(invariant)
    goal = Goal(not_(condition), Moment.STEP if atoms_of(condition) else Moment.CONFIGURATION)
    induction = refutation.answer.induction or _induction(goal, claim, bench)
    if induction is None:
        return replace(result, no_certificate="no inductive invariant was found in time")
    return replace(result, certificate=certificate_text(induction, f"{claim.id} of {bench.system.name}: {claim.text}"))


def _induction(goal: Goal, claim: Property, bench: Workbench) -> Induction | None:
    """The solver's own invariant is short, and speaks of the data as it is. The reachable states always serve."""
    engine, deadline = bench.engine([claim.formula]), bench.deadline(f"the certificate of {claim.id}")
    by_states = engine.bdd if engine.bdd and engine.bdd.reach(goal, (), deadline).exists is False else None
    brief = Deadline(min(deadline.left, _LONGEST_SEARCH_FOR_A_SMALL_PROOF))
    answer = engine.solver.reach(goal, (), brief if by_states else deadline)
    if answer.exists:
        raise AssertionError("the solver breaks an invariant that was proved")
    return answer.induction or (by_states.induction_for(goal) if by_states else None)
