"""Questions about conditions on one configuration, with no system."""

from collections.abc import Mapping, Sequence

import z3

from statecert.engines.base import Deadline
from statecert.engines.smt.solver import Model, milliseconds
from statecert.engines.smt.tasks import GaveUpError
from statecert.engines.smt.terms import Encoding, Term
from statecert.model.build import all_of, not_
from statecert.model.expr import Expr, Value, variables_of


class Implications:
    def __init__(self, given: Sequence[Expr]) -> None:
        self._given, self._encoding = all_of(given), Encoding()

    def _solver(self, conditions: Sequence[Expr], others: Sequence[Expr], deadline: Deadline) -> Term:
        encoding = self._encoding
        solver = z3.Solver(ctx=encoding.context)
        solver.set("timeout", int(milliseconds(deadline.left)))
        solver.add(encoding.well_sorted(variables_of(self._given, *conditions, *others)))
        solver.add(*map(encoding.term, (self._given, *conditions)))
        return solver

    def supports(self, goals: Sequence[Expr], facts: Sequence[Expr], deadline: Deadline) -> list[list[int] | None]:
        """For each goal, the positions of some facts that imply it. None if all do not, or if that is not decided."""
        encoding = self._encoding
        switches = [z3.Bool(f"fact{number}", encoding.context) for number in range(len(facts))]
        try:
            solver = self._solver([], [*goals, *facts], deadline)
            solver.add(*(z3.Implies(one, encoding.term(each)) for one, each in zip(switches, facts, strict=True)))
            opposites = [encoding.term(not_(each)) for each in goals]
        except GaveUpError:
            return [None] * len(goals)
        positions = {each.get_id(): number for number, each in enumerate(switches)}
        found: list[list[int] | None] = []
        for opposite in opposites:
            solver.push()
            solver.add(opposite)
            is_implied = deadline.left > 0 and solver.check(*switches) == z3.unsat
            found.append(sorted(positions[each.get_id()] for each in solver.unsat_core()) if is_implied else None)
            solver.pop()
        return found

    def dead_end(
        self, wanted: Expr, outputs: Sequence[Expr], facts: Sequence[Expr], deadline: Deadline
    ) -> Mapping[Expr, Value] | None:
        """Values that the facts allow, and with which no values of the outputs are as wanted. Empty if not decided."""
        encoding, others = self._encoding, [each for each in variables_of(wanted) if each not in outputs]
        try:
            solver = self._solver(facts, others, deadline)
            chosen = z3.And(encoding.well_sorted(outputs), encoding.term(wanted))
            solver.add(z3.ForAll([symbol for each in outputs for symbol in encoding.symbols(each)], z3.Not(chosen)))
            if (found := solver.check()) != z3.sat:
                return None if found == z3.unsat else {}
            return {each: Model(solver.model()).value(encoding.symbols(each), each.sort) for each in others}
        except GaveUpError:
            return {}
