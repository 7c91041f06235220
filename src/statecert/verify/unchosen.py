"""Verdicts that depend on a design value which the model has not chosen yet.

A property is proved if it holds for every value, and violated only if it fails for every value.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import islice, product

from statecert.engines.base import Deadline, Goal, Moment
from statecert.model.build import all_of, and_, any_of, eq, not_, substitute
from statecert.model.expr import BOOL, FALSE, TRUE, Expr, Op, Value, const, node, variables_of, walk
from statecert.model.influence import Influence
from statecert.model.system import Attribute, Logic, Property, Role, System
from statecert.simulate.runs import OPEN, YES, Run
from statecert.simulate.values import are_met, constants_in, values_around
from statecert.verify.findings import listed
from statecert.verify.results import PropertyResult, Verdict
from statecert.verify.shapes import invariant_of
from statecert.verify.side_conditions import SideConditions
from statecert.verify.verdicts import Judge, left_open
from statecert.verify.workbench import Workbench

_MOST_VALUES_TRIED = 32
_MOST_CANDIDATES = 1000
Values = Mapping[Expr, Value]


class Unchosen:
    def __init__(self, bench: Workbench) -> None:
        self._bench, self._system = bench, bench.system
        self._attributes = {each.term: each for each in bench.system.attributes if each.is_unchosen}
        self._with_parameters = lru_cache(maxsize=4)(self._with)

    @cached_property
    def _influence(self) -> Influence:
        return Influence(self._system)

    def _read_by(self, claim: Property) -> tuple[Expr, ...]:
        """With those that a range ties to one that it reads."""
        if not self._attributes or claim.undecidable:
            return ()
        cone = self._influence.cone([claim.formula])
        found = [each for each in self._attributes if each in cone]
        tied = [variables_of(limit) for each in self._attributes.values() for limit in each.ranges]
        for term in found:  # which grows
            neighbours = dict.fromkeys(each for terms in tied if term in terms for each in terms)
            found += [each for each in neighbours if each in self._attributes and each not in found]
        return tuple(found)

    def _can_be_fixed(self, terms: Sequence[Expr]) -> bool:
        """Not if they steer the behaviour, or share a range with an input that the environment changes."""
        ranges = (set(variables_of(limit)) for each in self._system.attributes for limit in each.ranges)
        is_apart = all(each.isdisjoint(terms) or each.issubset(terms) for each in ranges)
        return is_apart and self._influence.cone().isdisjoint(terms)

    def _with(self, terms: tuple[Expr, ...], values: Values | None = None) -> Workbench:
        """The system in which they keep one value for a whole run: the one given, or any."""

        def fixed(attribute: Attribute) -> Attribute:
            initial = const(values[attribute.term], attribute.term.sort) if values else None
            return replace(attribute, role=Role.VARIABLE, initial=initial, is_unchosen=False)

        others = (each for each in self._system.attributes if each.term not in terms)
        system = replace(self._system, attributes=(*(fixed(self._attributes[each]) for each in terms), *others))
        return Workbench(system, self._bench.options, self._bench.announce)

    def bench_for(self, claim: Property) -> Workbench:
        terms = self._read_by(claim)
        return self._with_parameters(terms) if terms and self._can_be_fixed(terms) else self._bench

    def qualified(self, result: PropertyResult, claim: Property, known: SideConditions) -> PropertyResult:
        """Of what `bench_for` gave."""
        terms = self._read_by(claim)
        if not terms or result.verdict not in (Verdict.PROVED, Verdict.VIOLATED):
            return result
        names = listed([self._bench.narrator.name_of(each) for each in terms])
        subject, can_be_fixed = f"{names}, which the model has not chosen yet", self._can_be_fixed(terms)
        if result.verdict is Verdict.PROVED and (can_be_fixed or claim.logic is Logic.LTL):
            return result
        if not can_be_fixed:
            return left_open(result, claim, f"it depends on {subject}")
        if doubt := self._doubt(terms, claim, known):
            return left_open(result, claim, f"it fails for some values of {subject}, {doubt}")
        return replace(result, notes=(*result.notes, f"It fails whatever is chosen for {names}."))

    def _doubt(self, terms: tuple[Expr, ...], claim: Property, known: SideConditions) -> str | None:
        """None if it fails for every value. Each counterexample rules out all the values for which it is one."""
        remaining = all_of(substitute(limit, {}) for term in terms for limit in self._attributes[term].ranges)
        deadline = self._bench.deadline(f"the values for which {claim.id} fails")
        for number in range(_MOST_VALUES_TRIED):
            exists, values = self._some(terms, remaining, bool(number % 2), deadline)
            if exists is False:
                return None
            if not values or deadline.left <= 0:
                break
            judge = Judge(self._with(terms, values), known, replace(claim, unprovable=None))
            verdict = judge.verdict().verdict
            if verdict is Verdict.PROVED:
                shown = (f"{name} = {value}" for name, value in self._bench.narrator.values(values).items())
                return f"and holds for {', '.join(shown)}"
            if verdict is not Verdict.VIOLATED:
                break
            remaining = and_(remaining, not_(all_of(eq(each, const(values[each], each.sort)) for each in terms)))
            remaining = and_(remaining, not_(self._also_broken(claim, judge.run, values) if judge.run else FALSE))
        return "and it is not decided whether it fails for all"

    def _some(
        self, terms: Sequence[Expr], condition: Expr, is_least: bool, deadline: Deadline
    ) -> tuple[bool | None, Values | None]:
        """Values that meet the condition. A limit is kindest at one of its ends, so those are tried first."""
        options = [sorted(values_around(constants_in([condition]), each.sort), reverse=not is_least) for each in terms]
        candidates = (dict(zip(terms, each, strict=True)) for each in islice(product(*options), _MOST_CANDIDATES))
        if found := next((each for each in candidates if are_met([condition], each)), None):
            return True, found
        span, inputs = self._system.span, tuple(replace(self._attributes[each], ranges=()) for each in terms)
        asked = Property("", Logic.LTL, node(Op.GLOBALLY, not_(condition)), "", span)
        bench = Workbench(System("", span, (), inputs, (), (asked,)), self._bench.options, self._bench.announce)
        answer = bench.engine([asked.formula]).reach(Goal(condition, Moment.CONFIGURATION), (), deadline)
        return answer.exists, bench.replayed(answer.path).last_inputs if answer.path else None

    def _also_broken(self, claim: Property, run: Run, values: Values) -> Expr:
        """A condition on the values under which the same run breaks the property."""
        formula, invariant = claim.formula, invariant_of(claim.formula)
        if not self._influence.cone(set(variables_of(formula)) - set(values)).isdisjoint(values):
            return FALSE  # the run has variables that were computed from them
        if invariant:
            return any_of(not_(each) for each in _along(run, invariant, values) if each)
        if claim.logic is Logic.CTL:
            return FALSE
        tests = (
            part for part in walk([formula]) if part.sort is BOOL and not (part.args and part.args[0].sort is BOOL)
        )
        cases = [each for test in tests if values.keys() & variables_of(test) for each in _along(run, test, values)]
        given = {term: const(value, term.sort) for term, value in values.items()}
        return all_of(eq(each, substitute(each, given)) if each else FALSE for each in cases)


def _along(run: Run, condition: Expr, values: Values) -> Iterator[Expr | None]:
    """What is left of the condition at each position, with only those variables open. None if a step is missing."""
    leaves = [each for each in walk([condition]) if each.op in (Op.VAR, Op.ATOM) and each not in values]
    for position in range(len(run.steps) + (run.loop_start is None)):
        truths = {each: run.holds_at(each, position) for each in leaves if each.op is Op.ATOM}
        given = {each: const(run.value_at(each, position), each.sort) for each in leaves if each.op is Op.VAR}
        given |= {each: TRUE if truth == YES else FALSE for each, truth in truths.items() if truth != OPEN}
        left = substitute(condition, given)
        yield None if any(each.op is Op.ATOM for each in walk([left])) else left
