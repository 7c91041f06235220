"""The values to try for inputs and payloads so that a search misses no configuration."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise, product
from math import ceil, floor, prod

from statecert.base.diagnostics import Code, InputError, error
from statecert.model.expr import BOOL, COMPARISONS, INT, Expr, Op, Value, conjuncts, variables_of, walk
from statecert.model.statements import Assign, Send, read_by
from statecert.model.system import Role, System
from statecert.simulate.evaluate import evaluate

MOST_VALUATIONS = 256


def too_large(reason: str) -> InputError:
    hint = "the state graph is for small models; --verify has no such limit"
    return error(Code.E_LIMIT, f"the state graph is not listed: {reason}", help=hint)


class Domains:
    def __init__(self, system: System) -> None:
        statements = list(system.statements())
        read = [part for each in system.transition.values() for part in (each.guard, each.condition)]
        lengths = [part for each in system.transition.values() for part in each.read_at_entry]
        read += lengths
        read += [part for each in statements for part in read_by(each)]
        read += [part for each in system.attributes for part in (*each.ranges, *filter(None, [each.initial]))]
        read += [part for each in system.events for part in each.ranges]
        self._parts = list(walk(read))
        self._stored = {part for each in statements if isinstance(each, Assign | Send) for part in read_by(each)}
        self._stored |= {each.initial for each in system.attributes if each.initial}
        self._stored.update(lengths)
        deferred = [path for state in system.state.values() for path in state.defers]
        self._stored |= {field for each in system.events if any(map(each.is_a, deferred)) for field in each.fields}
        inputs = system.with_role(Role.INPUT)
        self.inputs = self._valuations([each.term for each in inputs], [r for each in inputs for r in each.ranges])
        offered = {signal.event for each in system.machines for signal in each.external}
        offered |= {each.event for each in system.rendezvous}
        self.payloads = {e.path: self._valuations(e.fields, e.ranges) for e in system.events if e.path in offered}

    def _valuations(self, terms: Sequence[Expr], ranges: Sequence[Expr]) -> list[dict[Expr, Value]]:
        columns = [self._values(term, ranges) for term in terms]
        if prod(map(len, columns)) > MOST_VALUATIONS:
            raise too_large(f"the inputs, or a payload, can be set in more than {MOST_VALUATIONS} ways")
        found = (dict(zip(terms, values, strict=True)) for values in product(*columns))
        return [each for each in found if all(evaluate(bound, each.__getitem__) for bound in ranges)]

    def _values(self, term: Expr, ranges: Sequence[Expr]) -> Sequence[Value]:
        if not term.sort.is_numeric:
            return [False, True] if term.sort is BOOL else range(len(term.sort.literals))
        uses = [part for part in self._parts if term in part.args]
        if term in self._stored or not all(_is_test(each) for each in uses):
            return whole_range(term, ranges)
        # It is only compared with constants, so one value stands for all that lie between two of them.
        cuts = sorted({Fraction(arg.value) for each in uses for arg in each.args if arg is not term}) or [Fraction()]
        points = [cuts[0] - 1, *cuts, *((a + b) / 2 for a, b in pairwise(cuts)), cuts[-1] + 1]
        whole = [Fraction(rounded(each)) for each in points for rounded in (floor, ceil)]
        values: list[Value] = [
            int(each) if term.sort is INT else each for each in sorted(whole if term.sort is INT else points)
        ]
        tests = [each for each in uses if each.op in COMPARISONS]
        classes = {tuple(evaluate(each, {term: value}.__getitem__) for each in tests): value for value in values[::-1]}
        return sorted(classes.values())


def _is_test(part: Expr) -> bool:
    return part.op in COMPARISONS and any(arg.op is Op.CONST for arg in part.args)


def whole_range(term: Expr, ranges: Sequence[Expr]) -> range:
    tests = [part for each in ranges for part in conjuncts(each) if _is_test(part) and variables_of(part) == [term]]
    lows = [each.args[0].value for each in tests if each.args[1] is term]
    highs = [each.args[1].value for each in tests if each.args[0] is term]
    fixed = [
        arg.value for each in tests if each.op is Op.EQ and term in each.args for arg in each.args if arg is not term
    ]
    lows, highs = fixed or lows, fixed or highs
    if term.sort is not INT or not lows or not highs or min(highs) - max(lows) >= MOST_VALUATIONS:
        raise too_large(f"{term.name.replace('#payload', '')} can take more than {MOST_VALUATIONS} values")
    return range(ceil(max(lows)), floor(min(highs)) + 1)
