"""How numbers are held in SMV: as ranges, which NuSMV enumerates, or as words wide enough never to overflow."""

from collections.abc import Iterable, Sequence, Set

from statecert.analysis.groups import Groups
from statecert.export.extents import Extents
from statecert.model.build import add, eq, ite, lt
from statecert.model.expr import ONE, ZERO, Expr, Op, const, fold, node, walk

WIDEST_WORD = 64  # in NuSMV 2.5.4
_WIDEST_INTEGER = 31
_MOST_VALUES = 1024
# Arithmetic on two ranges lists every pair of values.
_MOST_VALUES_IN_COMPANY = 40


class SmvExtents(Extents):
    def _remainder(self, left: Expr, right: Expr) -> Expr:
        """NuSMV divides by each constant in the branches of a divisor, taken or not, so none may come to zero."""
        size = max(-self[right].low, self[right].high)
        if isinstance(size, float) or all(part.op is not Op.ITE for part in walk([right])):
            return super()._remainder(left, right)
        one_less = node(Op.MOD, add(self._magnitude(right, right), const(size)), const(size + 1))
        divisor = ite(lt(one_less, ZERO), ONE, add(one_less, ONE))  # a word is also evaluated outside its range
        return ite(eq(right, ZERO), ZERO, self._remainder_by_positive(left, divisor))


class Widths:
    """The bits of each number that is a word. Numbers that meet are all words or all ranges: SMV cannot mix them."""

    def __init__(
        self, extents: Extents, roots: Iterable[Expr], meetings: Iterable[Sequence[Expr]], stored: Set[Expr]
    ) -> None:
        self._extents, self._stored = extents, stored
        self._widths: dict[Expr, int] = {}
        self._words: set[Expr] = set()
        groups, large = Groups(), set[Expr]()
        everything = [*([part, *part.args] for part in walk(roots)), *meetings]
        for meeting in everything:
            numbers = [each for each in meeting if each.sort.is_numeric]
            varying = [each for each in numbers if each.op is not Op.CONST]
            groups.unite(varying)
            if any(self._bits(each) > _WIDEST_INTEGER for each in numbers):
                large.update(varying)
        every_number = {each for meeting in everything for each in meeting if each.sort.is_numeric}
        for leader in {groups.of(each)[0] for each in every_number if each.op is not Op.CONST}:
            group = groups.of(leader)
            if not large.isdisjoint(group) or self._has_many_values(group):
                self._words.update(group)
        self.widest = max(map(self._bits, every_number), default=0)

    def _bits(self, expression: Expr) -> int:
        if not expression.sort.is_numeric:
            return 0
        low, high = self._extents[expression]
        size = max(-low, high)
        return WIDEST_WORD + 1 if isinstance(size, float) else max(int(size), 1).bit_length() + 1

    def _has_many_values(self, group: list[Expr]) -> bool:
        stored = (self._extents[each] for each in group if each in self._stored)
        *_, second, largest = sorted([0, 0, *(high - low + 1 for low, high in stored)])
        return largest > _MOST_VALUES or second > _MOST_VALUES_IN_COMPANY

    def of(self, *operands: Expr) -> int:
        """The width that holds all of them, or 0 if they are not words."""
        if self._words.isdisjoint(operands):
            return 0
        return max(fold(each, self._combine, self._widths) for each in operands)

    def _combine(self, part: Expr, operands: list[int]) -> int:
        return max([self._bits(part), *operands]) if part.sort.is_numeric else 0
