"""An exact finite partition of the numbers that are only copied, compared with constants, and put through min or max.

Two values on the same side of each constant take the same branches for ever, so one can stand for the other. The side
of a minimum or a maximum follows from those of its operands.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise
from math import ceil, floor

from statecert.analysis.groups import Groups
from statecert.lower.transition_system import TransitionSystem, Variable
from statecert.model.build import rebuild
from statecert.model.expr import COMPARISONS, INT, REAL, Expr, Number, Op, const, fold, node, variables_of

# A number as `factor * variable + offset`; a constant has no variable.
Affine = tuple[Expr | None, Number, Number]
Alternatives = frozenset[Affine] | None  # one for each branch; none for any other arithmetic
Bound = tuple[Number, bool]  # the values below a number, or with `True` those up to it

_MOST_ALTERNATIVES = 256
_FEW_VALUES = 64  # an Integer input with no more is left as it is
_MOST_CUTS_FROM_A_VARIABLE = 512


def representatives(system: TransitionSystem, observed: Iterable[Expr]) -> dict[Expr, list[Number]]:
    """For each variable that can and need be reduced, one value from each of its classes, in ascending order."""
    open_numbers = [each for each in (*system.inputs, *system.choices) if each.term.sort.is_numeric and _is_wide(each)]
    if not open_numbers:
        return {}
    uses = _Uses(system)
    for condition in (*system.conditions(), *observed):
        uses.scan(condition)
    for command in (system.start, *system.commands):
        uses.exact.update(variables_of(command.ticks))
        for term, value in command.updates.items():
            uses.assign(term, value)
    state = {each.term for each in system.state}
    found: dict[Expr, list[Number]] = {}
    for source in open_numbers:
        group = uses.groups.of(source.term)
        if source.term in found or uses.exact.intersection(group):
            continue
        if not _is_infinite(source) and state.intersection(group):
            continue  # finite as it is, and so its configurations can be counted
        members = [system.variable[term] for term in group]
        bounds = sorted({bound for term in group for bound in uses.bounds[term]})
        stored = {value for term in group for value in uses.constants[term]}
        ends = {end for each in members if each.term not in state for end in (each.low, each.high) if end is not None}
        values = _one_from_each_class(sorted({*(cut for cut, _ in bounds), *stored, *ends}))
        for each in members:
            fitting = [value for value in values if each.term.sort is REAL or value.denominator == 1]
            allowed = [value for value in fitting if _allows(each, value)]
            found[each.term] = fitting if each.term in state else _told_apart(allowed, bounds, stored)
    return found


def is_extremum(part: Expr) -> bool:
    """Whether it is the lesser or the greater of two numbers."""
    return part.op is Op.ITE and part.args[0].op in (Op.LT, Op.LE) and {*part.args[0].args} == {*part.args[1:]}


def _told_apart(values: list[Number], bounds: list[Bound], stored: set[Number]) -> list[Number]:
    """One for each way to lie among the bounds: one that is stored anyway, or else the least."""
    best_last = sorted(values, key=lambda value: (value in stored, -value))
    return sorted({bisect_right(bounds, (value, False)): value for value in best_last}.values())


def _is_infinite(variable: Variable) -> bool:
    return variable.term.sort is REAL or not variable.is_finite


def _is_wide(variable: Variable) -> bool:
    return _is_infinite(variable) or (variable.high or 0) - (variable.low or 0) >= _FEW_VALUES


def _allows(variable: Variable, value: Number) -> bool:
    return (variable.low is None or variable.low <= value) and (variable.high is None or value <= variable.high)


def _one_from_each_class(cuts: list[Number]) -> list[Number]:
    """A whole number wherever the class has one, since Integers and Reals may share a group."""
    if not cuts:
        return [0]
    values: list[Number] = [ceil(cuts[0]) - 1, *cuts, floor(cuts[-1]) + 1]
    for low, high in pairwise(cuts):
        values.append(floor(low) + 1 if floor(low) + 1 < high else Fraction(low + high, 2))
    return sorted(values)


class _Uses:
    def __init__(self, system: TransitionSystem) -> None:
        self.groups = Groups()
        self.bounds: dict[Expr, set[Bound]] = defaultdict(set)
        self.constants: dict[Expr, set[Number]] = defaultdict(set)  # that it is assigned
        self.exact: set[Expr] = set()  # variables whose every value counts
        self._variable = system.variable
        self._shapes: dict[Expr, Alternatives] = {}
        self._unused: set[Expr] = set()  # comparisons that so far only pick a minimum or a maximum

    def scan(self, expression: Expr) -> Alternatives:
        shape = fold(expression, self._shape, self._shapes)
        self._use([expression])
        return shape

    def _use(self, parts: Iterable[Expr]) -> None:
        for part in self._unused.intersection(parts):
            self._unused.remove(part)
            self._compare(part.op, *(self._shapes[each] for each in part.args))

    def assign(self, term: Expr, value: Expr) -> None:
        shape = self.scan(value)
        if not term.sort.is_numeric:
            return
        if shape is None or any(source and (factor, offset) != (1, 0) for source, factor, offset in shape):
            self.exact.add(term)
            self._keep_exact(shape)
            return
        self.groups.unite([term, *sorted((source for source, _, _ in shape if source), key=lambda each: each.name)])
        self.constants[term].update(offset for source, _, offset in shape if source is None)

    def _keep_exact(self, *shapes: Alternatives) -> None:
        self.exact.update(source for shape in shapes for source, _, _ in shape or () if source)

    def _shape(self, part: Expr, operands: list[Alternatives]) -> Alternatives:
        self._use(() if is_extremum(part) else part.args)
        if part.op in COMPARISONS and part.args[0].sort.is_numeric:
            self._unused.add(part)
        if not part.sort.is_numeric:
            return None
        if not operands:
            return frozenset([(part, 1, 0) if part.op is Op.VAR else (None, 0, part.value)])
        left, right = operands[-2:]
        if left is not None and right is not None and len(left) * len(right) <= _MOST_ALTERNATIVES**2:
            results = left | right if part.op is Op.ITE else {_apply(part.op, a, b) for a in left for b in right}
            if None not in results and len(results) <= _MOST_ALTERNATIVES:
                return frozenset(result for result in results if result)
        self._keep_exact(left, right)
        return None if part.op is Op.ITE else self._listed(part.op, left, right)

    def _listed(self, op: Op, left: Alternatives, right: Alternatives) -> Alternatives:
        """Other arithmetic on a few whole numbers, as the constants that it can yield."""
        firsts, seconds = self._all_values(left), self._all_values(right)
        if firsts is None or seconds is None or len(firsts) * len(seconds) > _MOST_ALTERNATIVES:
            return None
        pairs = ([const(a), const(b)] for a in firsts for b in seconds)
        return frozenset((None, 0, rebuild(node(op, *pair), pair).value) for pair in pairs)

    def _all_values(self, shape: Alternatives) -> set[Number] | None:
        found: set[Number] = set()
        for affine in shape or ():
            values = self._values(affine)
            if values is None or len(found) > _MOST_ALTERNATIVES:
                return None
            found.update(values)
        return found or None

    def _compare(self, op: Op, left: Alternatives, right: Alternatives) -> None:
        if left is None or right is None:
            self._keep_exact(left, right)
            return
        for pair in ((a, b) for a in left for b in right):
            # The side that is cut up is the infinite one; the other must have few enough values to list.
            (source, factor, offset), other = sorted(pair, key=self._is_listable)
            values = self._values(other)
            self._keep_exact(frozenset(pair if values is None else [other]))
            if source and other[0] and self._is_listable((source, factor, offset)):
                self.exact.add(source)
            elif source:
                is_below = (other is pair[1]) == (factor > 0)  # the comparison holds for small values
                sides = (False, True) if op is Op.EQ else ((op is Op.LE) == is_below,)
                self.bounds[source].update(
                    (Fraction(e - offset) / factor, side) for e in values or () for side in sides
                )

    def _is_listable(self, affine: Affine) -> int:
        return 2 if affine[0] is None else int(self._values(affine) is not None)

    def _values(self, affine: Affine) -> list[Number] | None:
        source, factor, offset = affine
        if source is None:
            return [offset]
        low, high = self._variable[source].low, self._variable[source].high
        if source.sort is not INT or low is None or high is None or high - low > _MOST_CUTS_FROM_A_VARIABLE:
            return None
        return [factor * value + offset for value in range(ceil(low), floor(high) + 1)]


def _apply(op: Op, left: Affine, right: Affine) -> Affine | None:
    if (left[0] and right[0]) or op in (Op.DIV, Op.MOD):
        return None
    source = left[0] or right[0]
    if op is Op.MUL:
        factor = left[1] * right[2] + right[1] * left[2]
        return source if factor else None, factor, left[2] * right[2]
    sign = 1 if op is Op.ADD else -1
    return source, left[1] + sign * right[1], left[2] + sign * right[2]
