"""The values that the reference tries for inputs and payloads, and the variables that it need not tell apart."""

from fractions import Fraction
from itertools import product

from statecert.model.expr import BOOL, COMPARISONS, REAL, Op, variables_of, walk
from statecert.model.statements import Assign, Send, read_by
from statecert.model.system import Role
from statecert.simulate.evaluate import evaluate

SMALL_INTEGERS = range(-4, 5)  # the generator keeps every Integer that is not wide among these
_WIDE_INTEGERS = (-1000, *range(-110, 111), 1000)
_REALS = (-1000, *(Fraction(eighths, 8) for eighths in range(-40, 41)), 1000)


class Domains:
    """Every value of a narrow type. Of a wide one, a value for each way in which its comparisons can come out."""

    def __init__(self, system):
        self._flows, read = [], list(system.formulas)
        for transition in system.transition.values():
            read += (transition.guard, transition.condition, *transition.read_at_entry)
        self._tolerances = {each.term: system.tick / each.factor for each in system.lengths.tolerances.values()}
        for statement in system.statements():
            if isinstance(statement, Assign):
                self._flows.append((statement.target, statement.value))
            else:
                read += read_by(statement)
                self._flows += statement.payload if isinstance(statement, Send) else ()
        everything = read + [value for _, value in self._flows]
        self._comparisons = [
            part for part in walk(everything) if part.op in COMPARISONS and part.args[0].sort.is_numeric
        ]
        needed = set(variables_of(*read))
        needed |= {term for target, value in self._flows for term in variables_of(value) if term is not target}
        variables = {each.term for each in system.with_role(Role.VARIABLE)}
        self.counters = {
            target
            for target, value in self._flows
            if target in variables - needed and value.op is Op.ADD and value.args[0] is target
        }
        self.is_exhaustive = not self.counters  # whether every configuration is visited
        self.is_finite = not self.counters  # whether the system is finite as written
        inputs = system.with_role(Role.INPUT)
        self.inputs = self._valuations([each.term for each in inputs], [r for each in inputs for r in each.ranges])
        self.payloads = {event.path: self._valuations(event.fields, event.ranges) for event in system.events}

    def _valuations(self, terms, ranges):
        columns = [self._values(term, [each for each in ranges if term in variables_of(each)]) for term in terms]
        return [dict(zip(terms, values, strict=True)) for values in product(*columns)]

    def _values(self, term, ranges):
        if not term.sort.is_numeric:
            return [False, True] if term.sort is BOOL else range(len(term.sort.literals))
        candidates = _REALS if term.sort is REAL else _WIDE_INTEGERS
        allowed = [value for value in candidates if all(evaluate(each, {term: value}.get) for each in ranges)]
        if term in self._tolerances:
            return [value for value in allowed if value % self._tolerances[term] == 0]
        if len(allowed) <= len(SMALL_INTEGERS) and term.sort is not REAL:
            return allowed
        if term.sort is REAL or {allowed[0], allowed[-1]} & {candidates[0], candidates[-1]}:
            self.is_finite = False
        copies = [term]
        for each in copies:
            copies += {target for target, value in self._flows if value is each and target not in copies}
        if len(copies) > 1 or "#payload" in term.name:
            self.is_exhaustive = False
        tests = [(each, variables_of(each)) for each in self._comparisons if set(variables_of(each)) & set(copies)]
        classes = {tuple(self._outcomes(tests, copies, value)): value for value in reversed(allowed)}
        # The last class is represented by its far end, which puts the reported ranges to a harder test.
        return [allowed[-1], *list(classes.values())[1:]]

    @staticmethod
    def _outcomes(tests, copies, value):
        for comparison, terms in tests:
            others = [each for each in terms if each not in copies]
            if any(each.op is Op.PREVIOUS for each in walk([comparison])):
                yield value  # it is compared with its own earlier value, so no two are alike
                continue
            for values in product(SMALL_INTEGERS, repeat=len(others)):
                yield evaluate(comparison, (dict.fromkeys(copies, value) | dict(zip(others, values, strict=True))).get)
