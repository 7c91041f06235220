"""Whether numbers fit the 32-bit integers of SPIN and TLC."""

from collections.abc import Iterable, Set
from fractions import Fraction

from statecert.analysis.intervals import between
from statecert.export.extents import Extents
from statecert.lower.transition_system import Variable
from statecert.model.expr import Expr, variables_of, walk
from statecert.model.operators import WINDOWED, Measure

LARGEST = 2**31 - 1  # the smallest is its negation: neither checker reads -2^31
TOO_WIDE = "a number may need more than 32 bits"


class MachineIntegers(Extents):
    def __init__(self, variables: Iterable[Variable], unchecked: Set[Expr]) -> None:
        """What is computed from the `unchecked` variables is left to a checker that notices overflow itself."""
        super().__init__()
        self._unchecked = unchecked
        for each in variables:
            self.declare(each.term, between(each.term.sort, each.low, each.high))

    def too_wide(self, roots: Iterable[Expr]) -> Expr | None:
        """The first number in them, intermediate results included, that may not fit."""
        numbers = (part for part in walk(roots) if part.sort.is_numeric)
        wide = (part for part in numbers if self[part].low < -LARGEST or self[part].high > LARGEST)
        return next((part for part in wide if self._unchecked.isdisjoint(variables_of(part))), None)

    def fits_formula(self, formula: Expr, tick: Fraction) -> bool:
        windows = (part.value for part in walk([formula]) if part.op in WINDOWED)
        bounds = (each.ends[-1] // (tick if each.measure is Measure.TIME else 1) for each in windows)
        return self.too_wide([formula]) is None and max(bounds, default=0) < LARGEST

    def may_leave(self, term: Expr, value: Expr) -> bool:
        """Whether the value's form does not show that it is in the range of the variable."""
        return term.sort.is_numeric and self[term].join(self[value]) != self[term]
