"""Each property as a `check` or a `run`, in temporal operators that Alloy has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from statecert.export.explicit.linear import always, linear
from statecert.export.exported import Exported
from statecert.export.smv.deadlines import Deadlines, has_other_windows, infinitely_often
from statecert.export.smv.windows import unrolled
from statecert.lower.monitor import monitor_of
from statecert.lower.transition_system import Variable
from statecert.model.build import all_of, among, and_, eq, implies, le, not_, substitute
from statecert.model.expr import BOOL, TRUE, Expr, Fact, Op, atom, atoms_of, const, node, variables_of
from statecert.model.system import Logic, Property

_BRANCHING = "it speaks of branching, and no formula on single runs was found that means the same"


@dataclass(frozen=True)
class Command:
    is_run: bool  # it asks for a run that meets the formula; a check asks that all do
    formula: Expr
    premises: Sequence[Expr] = ()  # they only tie the helpers of windows to the run, or keep time passing
    is_fair: bool = True  # else a finite run settles it
    is_assuming: bool = False


def in_range(variable: Variable) -> Expr:
    term, low, high = variable.term, variable.low, variable.high
    if term.sort.literals:
        return among(term, int(low or 0), len(term.sort.literals) - 1 if high is None else int(high))
    if low is None or high is None or term.sort is BOOL:
        return TRUE
    return and_(le(const(low), term), le(term, const(high)))


class Commands:
    def __init__(self, reduced: Exported, halts: Expr) -> None:
        self._reduced, self._halts = reduced, halts
        self._deadlines = Deadlines(reduced.system, reduced.source.tick)
        self.helpers: dict[Expr, tuple[Variable, Expr]] = {}  # each with the term for its next value
        self.assumptions = {each: self._met(formula) for each, formula in reduced.assumptions.items()}
        self.omitted = dict(reduced.omitted)
        self.of: dict[Property, Command] = {}
        for claim, formula in reduced.formulas.items():
            found = self._of_ltl(claim, formula) if claim.logic is Logic.LTL else self._of_ctl(formula)
            self.of |= {claim: found} if found else {}
            self.omitted |= {} if found else {claim: _BRANCHING}

    def _step_atoms(self, formula: Expr) -> list[Expr]:
        return [each for each in atoms_of(formula) if each not in self._reduced.system.definitions]

    def _of_ltl(self, claim: Property, formula: Expr) -> Command:
        if not self.assumptions and (invariant := always(formula)):
            condition = node(Op.IMPLIES, not_(self._halts), invariant) if self._step_atoms(invariant) else invariant
            return Command(False, node(Op.GLOBALLY, condition), is_fair=False)
        ticking = [infinitely_often(atom(Fact.TIME_PASSES))] * claim.names_a_time
        if has_other_windows(formula := unrolled(formula)):
            plain, premises = not_(self._accepted(node(Op.NOT, formula))), list[Expr]()
        else:
            plain, premises = self._without_deadlines(formula)
        return Command(False, plain, (*ticking, *premises), is_assuming=bool(self.assumptions))

    def _of_ctl(self, formula: Expr) -> Command | None:
        """In CTL an event or a transition speaks of the step just taken."""
        on_all = linear(formula)
        if (along := on_all or linear(formula, holds=False)) is None:
            return None
        earlier = {each: node(Op.YESTERDAY, each) for each in self._step_atoms(along)}
        if (invariant := always(along if on_all else not_(along))) is None:
            return Command(not on_all, substitute(along, earlier))
        is_reached = not_(node(Op.YESTERDAY, self._halts)) if earlier else TRUE
        invariant = substitute(invariant, earlier)
        if on_all:
            return Command(False, node(Op.GLOBALLY, implies(is_reached, invariant)), is_fair=False)
        return Command(True, node(Op.FINALLY, and_(is_reached, not_(invariant))), is_fair=False)

    def _met(self, formula: Expr) -> list[Expr]:
        if has_other_windows(formula := unrolled(formula)):
            return [self._accepted(formula)]
        plain, premises = self._without_deadlines(formula)
        return [*premises, plain]

    def _without_deadlines(self, formula: Expr) -> tuple[Expr, list[Expr]]:
        """With the premises under which it means the same."""
        plain, premises = self._deadlines.plain(formula), self._deadlines.premises(formula)
        self.helpers |= {e.now.term: (e.now, e.after.term) for e in self._deadlines.distances.values()}
        return plain, [*self._kept_in_range(premises), *premises]

    def _accepted(self, formula: Expr) -> Expr:
        """That the tableau of the formula accepts the run."""
        system, tick = self._reduced.system, self._reduced.source.tick
        monitor = monitor_of(formula, system, tick, f"tableau {len(self.helpers) + 1}")
        self.helpers |= {each.term: (each, monitor.following[each.term]) for each in monitor.state}
        first = [eq(term, value) for term, value in monitor.initial.items()]
        lasting = (node(Op.GLOBALLY, monitor.constraint), *map(infinitely_often, monitor.fairness))
        return all_of([*first, *self._kept_in_range(first), *lasting])

    def _kept_in_range(self, formulas: Sequence[Expr]) -> Iterator[Expr]:
        ranges = (in_range(self.helpers[each][0]) for each in variables_of(*formulas) if each in self.helpers)
        return (node(Op.GLOBALLY, each) for each in ranges if each is not TRUE)
