"""One abstraction, with all that works on it."""

from collections.abc import Sequence
from functools import cached_property

from statecert.analysis.finite import Finite, finite
from statecert.analysis.valuations import Stepper, Values
from statecert.engines.abstraction.abstraction import Abstraction, Skeleton
from statecert.engines.abstraction.frames import Framer
from statecert.engines.abstraction.precision import Precision
from statecert.engines.abstraction.recheck import Pair, Recheck
from statecert.engines.base import Deadline, Goal, Moment
from statecert.engines.bdd.bits import Bdd
from statecert.engines.bdd.checker import Checker
from statecert.engines.bdd.engine import BddEngine
from statecert.lower.monitor import Monitor, with_monitors
from statecert.lower.transition_system import Path
from statecert.model.build import and_, eq, evaluator
from statecert.model.expr import Expr, const


class Level:
    def __init__(self, skeleton: Skeleton, precision: Precision, takes_shortcuts: bool) -> None:
        self.precision, self.abstraction = precision, Abstraction(skeleton, precision)
        reduced = finite(self.abstraction.system, (), may_guess=False, may_partition=False)
        assert isinstance(reduced, Finite)
        self.finite, self.engine = reduced, BddEngine(reduced, (), takes_shortcuts, None)
        self.framer, self.stepper = Framer(self.abstraction), Stepper(self.abstraction.system)
        self._unchecked: dict[Pair, None] = {}

    @cached_property
    def _recheck(self) -> Recheck:
        return Recheck(self.abstraction)

    def recheck(self, deadline: Deadline) -> None:
        self._recheck.check(self._unchecked, deadline)
        self._unchecked = {}

    def encoded(self, condition: Expr) -> Expr:
        found = self.abstraction.encoded(condition)
        self._unchecked[found, condition] = None
        return found

    def goal(self, goal: Goal) -> Goal:
        """Those on steps get their lemmas from the commands."""
        is_plain = goal.moment is not Moment.CONFIGURATION
        condition = self.encoded(goal.condition)
        return Goal(condition if is_plain else and_(condition, self.abstraction.lemmas_for(None)), goal.moment)

    def function(self, checker: Checker, abstract: Expr) -> Bdd:
        return checker.graph.space.encode(self.finite.rewrite(abstract))

    def last_choices(self, checker: Checker, goal: Goal, path: Path, monitors: Sequence[Monitor]) -> Values:
        """With which the last configuration of the path meets the abstract goal."""
        system, space = self.abstraction.system, checker.graph.space
        read = [each.term for each in system.choices if each.term in space.terms_in(goal.condition)]
        if goal.moment is not Moment.CONFIGURATION or not read:
            return {}
        *_, values = Stepper(with_monitors(system, monitors)).along(path)
        here = evaluator({term: value for term, value in values.items() if term not in read})(goal.condition)
        return space.values(space.pick(checker.graph.factor(self.finite.rewrite(here)).function), read)

    def pin(self, checker: Checker, configurations: Bdd, values: Values) -> list[Expr]:
        """A few predicates which, with the visible values, keep a reachable configuration among those."""
        abstraction, space = self.abstraction, checker.graph.space
        forms = {term: form for form, term in (*abstraction.index.items(), *abstraction.residue.items())}
        terms = [each.term for each in (*abstraction.system.state, *abstraction.system.inputs)]
        same = {term: space.encode(eq(term, const(values[term], term.sort))) for term in terms}
        outside = ~configurations & checker.exploration.enclosure() & space.valid_inputs
        outside &= space.all_of(same[term] for term in reversed(terms) if term not in forms)
        kept = [term for term in terms if term in forms]
        for term in list(kept):
            if not space.all_of((outside, *(same[other] for other in kept if other is not term))).satisfiable():
                kept.remove(term)
        return [part for term in kept for part in abstraction.region_of(forms[term], values)]
