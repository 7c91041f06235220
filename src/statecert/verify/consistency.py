"""Checks requirements against each other, with no design: which cannot be met together, and which others imply."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import combinations, islice, product

from statecert.base.diagnostics import Code, Diagnostic
from statecert.lower.monitor import Monitor, monitor_of
from statecert.model.build import divides_by_zero
from statecert.model.expr import FALSE, Expr, Op, names_a_time, node, variables_of
from statecert.model.system import Attribute, Property, System
from statecert.model.text import formula_text
from statecert.runtime.tasks import Announce, Failure, Subject, Task
from statecert.runtime.workers import OnProgress, Workers
from statecert.transform.specification import without_design
from statecert.verify.findings import listed
from statecert.verify.options import VerifyOptions
from statecert.verify.shapes import demands
from statecert.verify.workbench import Workbench

_MOST_OCCASIONS = 8  # of one requirement


@dataclass(frozen=True)
class RequirementCheck:
    checked: tuple[str, ...]  # the IDs of the properties
    diagnostics: tuple[Diagnostic, ...]

    @property
    def exit_code(self) -> int:
        codes = {each.code for each in self.diagnostics}
        return 1 if Code.E_REQUIREMENT_CONFLICT in codes else 3 if any(each.is_inconclusive for each in codes) else 0


def check_requirements(systems: Sequence[System], options: VerifyOptions, on_progress: OnProgress) -> RequirementCheck:
    checked: list[str] = []
    found: list[Diagnostic] = []
    tasks: list[tuple[Task[list[Diagnostic]], System]] = []
    for system in systems:
        free, left_out = without_design(system)
        found += (Diagnostic(Code.W_UNDECIDED, f"{name} is left out: {why}.") for name, why in left_out.items())
        checked += (each.id for each in free.properties)
        for group in _groups(free):
            part = System(free.name, group[0].span, (), _attributes_of(group, free), (), tuple(group))
            tasks.append((Task(Subject.of(free.name, partial(_Group, part, options)), _Group.check), part))
    with closing(Workers(options.jobs, on_progress)) as workers:
        outcomes = workers.run([task for task, _ in tasks])
        for (_, part), outcome in zip(tasks, outcomes, strict=True):
            if isinstance(outcome, Failure):
                message = f"{listed([each.id for each in part.properties])} could not be checked: {outcome.reason}."
                outcome = [Diagnostic(Code.W_INTERNAL if outcome.is_bug else Code.W_UNDECIDED, message, part.span)]
            found += outcome
    return RequirementCheck(tuple(dict.fromkeys(checked)), tuple(dict.fromkeys(found)))


def _tied(terms: set[Expr], system: System, formulas: Sequence[Expr] = ()) -> set[Expr]:
    """With the variables that a range, or one of the formulas, ties to them."""
    ranges = (limit for each in system.attributes for limit in each.ranges)
    ties = [set(variables_of(each)) for each in (*ranges, *formulas)]
    while more := {term for each in ties if not terms.isdisjoint(each) for term in each} - terms:
        terms = terms | more
    return terms


def _groups(system: System) -> Iterator[list[Property]]:
    """Requirements that share no variable cannot get in each other's way."""
    rest = list(system.properties)
    while rest:
        terms = _tied(set(variables_of(rest[0].formula)), system, system.formulas)
        group = [each for each in rest if each is rest[0] or not terms.isdisjoint(variables_of(each.formula))]
        rest = [each for each in rest if each not in group]
        yield group


def _attributes_of(group: Sequence[Property], system: System) -> tuple[Attribute, ...]:
    terms = _tied(set(variables_of(*(each.formula for each in group))), system)
    return tuple(each for each in system.attributes if each.term in terms)


class _Group:
    def __init__(self, system: System, options: VerifyOptions, announce: Announce) -> None:
        self._bench, self._all = Workbench(system, options, announce), list(system.properties)
        self._monitors: dict[Expr, Monitor] = {}
        self._answers: dict[frozenset[Expr], bool | None] = {}
        self._found: list[Diagnostic] = []

    def check(self) -> list[Diagnostic]:
        rest = [each for each in self._all if self._is_defined(each)]
        while self._can_hold(rest, subject=f"whether {_names(rest)} can be met together") is False:
            conflict = self._minimal(rest)
            together = " together" * (len(conflict) > 1)
            self._note(Code.E_REQUIREMENT_CONFLICT, f"{_names(conflict)} cannot be met{together}.", conflict)
            rest = [each for each in rest if each not in conflict]
        if self._can_hold(rest):
            self._check_occasions(rest)
            self._check_implied(rest)
        return self._found

    def _is_defined(self, claim: Property) -> bool:
        fault = divides_by_zero(claim.formula)
        if fault is FALSE or self._can_hold([], node(Op.FINALLY, fault)) is False:
            return True
        self._note(Code.W_UNDECIDED, f"{claim.id} is left out: it may divide by zero.", [claim])
        return False

    def _check_implied(self, claims: list[Property]) -> None:
        """Each that is found is left out from then on, so that all of them can be dropped together."""
        kept = list(claims)
        for claim in reversed(claims):
            others, opposite = [each for each in kept if each is not claim], node(Op.NOT, claim.formula)
            if self._can_hold(others, opposite, f"whether the others imply {claim.id}") is False:
                kept, support = others, self._minimal(others, opposite)
                how = f"follows from {_names(support)}" if support else "holds of every design"
                self._note(Code.W_REQUIREMENT_IMPLIED, f"{claim.id} {how}.", [claim, *support])

    def _check_occasions(self, claims: list[Property]) -> None:
        """Requirements may be met only by keeping the condition of one, or those of two, from ever holding."""
        asked = {each: [one for _, one in islice(demands(each.formula, False), _MOST_OCCASIONS)] for each in claims}
        told: set[frozenset[Property]] = set()

        def tell(conflict: list[Property], occasion: Expr) -> None:
            if not any(each <= set(conflict) for each in told):
                told.add(frozenset(conflict))
                when = formula_text(occasion.args[0] if occasion.op is Op.FINALLY else occasion, self._name_of)
                together = " together" * (len(conflict) > 1)
                message = f"{_names(conflict)} cannot be met{together} once this holds: {when}."
                self._note(Code.W_CONDITIONAL_CONFLICT, message, conflict)

        for claim, occasion in ((one, each) for one in claims for each in asked[one]):
            others, subject = [each for each in claims if each is not claim], f"whether {claim.id} can be triggered"
            if self._can_hold(claims, occasion, subject) is False and self._can_hold(others, occasion, subject):
                tell(self._minimal(claims, occasion), occasion)
        for pair in combinations(claims, 2):
            for one, other in product(*([e.args[0] for e in asked[each] if e.op is Op.FINALLY] for each in pair)):
                first, second = (set(variables_of(each.formula)) for each in pair)
                if (first - set(variables_of(one))).isdisjoint(second - set(variables_of(other))):
                    continue
                occasion = node(Op.FINALLY, one if one is other else node(Op.AND, one, other))
                subject = f"whether {_names(pair)} can be triggered together"
                if self._can_hold(pair, occasion, subject) is False and all(
                    self._can_hold([e], occasion, subject) for e in pair
                ):
                    tell(list(pair), occasion)

    def _minimal(self, claims: Sequence[Property], more: Expr | None = None) -> list[Property]:
        kept = list(claims)
        for claim in reversed(claims):
            others = [each for each in kept if each is not claim]
            if self._can_hold(others, more, f"whether {claim.id} is needed in a set that is named") is False:
                kept = others
        return kept

    def _can_hold(self, claims: Sequence[Property], more: Expr | None = None, subject: str = "") -> bool | None:
        """Whether some run satisfies them all. Where that is not decided, the subject is reported."""
        formulas, bench = [*(each.formula for each in claims), *filter(None, [more])], self._bench
        if not formulas:
            return True
        if (key := frozenset(formulas)) not in self._answers:
            engine = bench.engine(bench.system.formulas, time_must_pass=names_a_time(*formulas))
            with engine.without_paths():
                watching = list(map(self._monitor, dict.fromkeys(formulas)))
                answer = engine.fair_run(watching, bench.deadline(subject or "the requirements"))
            self._answers[key] = answer.exists
            if answer.exists is None and subject:
                self._note(
                    Code.W_UNDECIDED, f"It is not decided {subject}: {answer.reason or 'no engine could tell'}.", []
                )
        return self._answers[key]

    def _monitor(self, formula: Expr) -> Monitor:
        if formula not in self._monitors:
            lowered, name = self._bench.lowered, f"requirement{len(self._monitors)}"
            self._monitors[formula] = monitor_of(lowered.define(formula), lowered, self._bench.system.tick, name)
        return self._monitors[formula]

    def _name_of(self, term: Expr) -> str:
        return self._bench.narrator.name_of(term)

    def _note(self, code: Code, message: str, claims: Sequence[Property]) -> None:
        notes = tuple(f"{each.id}: {each.text}" for each in claims)
        self._found.append(Diagnostic(code, message, claims[0].span if claims else None, notes))


def _names(claims: Sequence[Property]) -> str:
    return listed([each.id for each in claims])
