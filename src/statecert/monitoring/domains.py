"""The values that are tried for what a log leaves out, and whether trying those is as good as trying all."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from math import ceil, floor

from statecert.base.diagnostics import InputError
from statecert.model.expr import COMPARISONS, INT, Expr, Number, Op, Sort, Value, variables_of, walk
from statecert.model.statements import Havoc, read_by
from statecert.model.system import Role, System
from statecert.simulate.values import are_met, constants_in, is_string, value_in, values_around

_MOST_VALUES_LISTED = 256


class Domains:
    def __init__(self, system: System) -> None:
        ranges = [limit for each in system.attributes for limit in each.ranges]
        ranges += [limit for each in system.events for limit in each.ranges]
        read = [*ranges, *(each.formula for each in system.properties)]
        read += [each.initial for each in system.attributes if each.initial]
        read += [test for each in system.transition.values() for test in (each.condition, each.guard)]
        read += [value for statement in system.statements() for value in read_by(statement)]
        self.constants = constants_in(read)
        cuts, computed_with = defaultdict[Expr, set[Number]](set), set(read)
        for part in walk(read):
            others = [each for each in part.args if each.op is not Op.CONST]
            if part.op in COMPARISONS and len(others) == 1:
                cuts[others[0]].update(each.value for each in part.args if each.op is Op.CONST)
            else:
                computed_with.update(others)
        self._cuts: dict[Expr, list[Number]] = {}  # of the numbers that are only ever compared with constants
        self._options: dict[Expr, list[Value]] = {}  # of those for which these few values are enough
        self._own_ranges: dict[Expr, list[Expr]] = defaultdict(list)
        for limit in dict.fromkeys(each for each in ranges if len(variables_of(each)) == 1):
            self._own_ranges[variables_of(limit)[0]].append(limit)
        terms = [each.term for each in system.with_role(Role.INPUT)]
        terms += [field for each in system.events for field in each.fields]
        for term in terms:
            if term.sort.is_numeric and term not in computed_with:
                self._cuts[term] = sorted(cuts[term])
                self._options[term] = values_around(self._cuts[term], term.sort)
            elif not term.sort.is_numeric and not (is_string(term.sort) and term in computed_with):
                self._options[term] = values_around((), term.sort)
            elif term.sort is INT and (listed := self._whole_range(term)):
                self._options[term] = listed
        self._standing_for = {
            term: {self._class(term, each): each for each in self._options[term]} for term in self._cuts
        }
        open_ones = [each.target for each in system.statements() if isinstance(each, Havoc)]
        open_ones += [each.term for each in system.with_role(Role.VARIABLE) if each.initial is None]
        open_ones += [each for each in terms if each not in self._options]
        self.uses_hints = any(each.sort.is_numeric or is_string(each.sort) for each in open_ones)

    def _whole_range(self, term: Expr) -> list[Value]:
        limits = self._own_ranges[term]
        tests = [part for part in walk(limits) if part.op in COMPARISONS]
        ends = constants_in(limits)
        if not ends or any(arg.args for each in tests for arg in each.args) or ends[-1] - ends[0] > _MOST_VALUES_LISTED:
            return []
        low, high = floor(ends[0]) - 1, ceil(ends[-1]) + 1
        return [] if are_met(limits, {term: low}) or are_met(limits, {term: high}) else [*range(low, high)]

    def _class(self, term: Expr, value: Value) -> int:
        cuts = self._cuts[term]
        position = bisect_left(cuts, value)
        return 2 * position + (position < len(cuts) and cuts[position] == value)

    def standing_for(self, term: Expr, value: Value) -> Value:
        """One value for all that the model cannot tell apart, so that they share what is cached."""
        return self._standing_for[term][self._class(term, value)] if term in self._cuts else value

    def of_term(self, term: Expr, hints: Sequence[str], is_input: bool) -> tuple[list[Value], bool]:
        """Of an input or a payload field; and whether they are enough. A payload's range depends on its event."""
        options = self._options.get(term) or self.guesses(term.sort, hints)
        limits = self._own_ranges[term] if is_input else ()
        return [each for each in options if are_met(limits, {term: each})], term in self._options

    def guesses(self, sort: Sort, hints: Iterable[str]) -> list[Value]:
        return list(dict.fromkeys((*values_among(hints, sort), *values_around(self.constants, sort))))


def values_among(texts: Iterable[str], sort: Sort) -> list[Value]:
    found = []
    for text in texts:
        with suppress(InputError):  # it is a value of another type
            found.append(value_in(text, sort))
    return found
