"""How much a verdict says: the parts that play no role in a proof, the assumptions that do, and a run that shows it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from statecert.engines.base import Goal, Moment
from statecert.lower.monitor import monitor_of
from statecert.model.expr import FALSE, TRUE, Expr, Op, node
from statecert.model.operators import PAST, Kind
from statecert.model.system import Logic, Property
from statecert.model.text import formula_text
from statecert.simulate.choices import NotARunError
from statecert.simulate.runs import NO, YES, Run
from statecert.simulate.traces import Trace
from statecert.verify.hierarchy import holds_by_nesting
from statecert.verify.refutation import Refuter
from statecert.verify.results import PropertyResult
from statecert.verify.shapes import invariant_of, response_of
from statecert.verify.side_conditions import SideConditions
from statecert.verify.workbench import Workbench

_MOST_PARTS_TRIED = 16
_LEAST_SHARE, _SHARE_OF_THE_TIME, _SHARE_OF_ALL = 1 / 30, 0.1, 0.5
_HAVE_POLARITY = (Kind.CONNECTIVE, Kind.TEMPORAL, Kind.QUANTIFIER)

Part = tuple[Expr, bool, Callable[[Expr], Expr]]  # whether it is positive, and the whole with another in its place


def failed_conjunct(formula: Expr, run: Run, is_ctl: bool) -> Expr | None:
    """Of a conjunction, also under `G` or after an implication, the first operand that the run breaks."""

    def conjuncts(part: Expr) -> list[tuple[Expr, Expr]]:
        """Each with the formula that has only that one."""
        if part.op is Op.AND:
            return [(each, each) for each in part.args]
        if is_ctl and part.op is Op.IMPLIES and part.args[0].is_temporal:  # one run does not show its condition
            return []
        if part.op in (Op.GLOBALLY, Op.NEXT, Op.IMPLIES):
            return [(each, node(part.op, *part.args[:-1], alone)) for each, alone in conjuncts(part.args[-1])]
        return conjuncts(part.args[0]) if part.op is Op.ALL_RUNS else []

    linear = (each for each in conjuncts(formula) if not (is_ctl and each[0].is_temporal))
    return next((each for each, alone in linear if run.truth(alone, looks_back=is_ctl) == NO), None)


def _operands(part: Part) -> Iterator[Part]:
    whole, is_positive, put = part
    for position, arg in enumerate(whole.args if whole.op.kind in _HAVE_POLARITY else ()):

        def put_here(other: Expr, position: int = position) -> Expr:
            return put(node(whole.op, *whole.args[:position], other, *whole.args[position + 1 :], value=whole.value))

        flips = whole.op.negates(position)
        if len(whole.args) > 1 and whole.op is not (Op.AND if is_positive else Op.OR):
            yield arg, is_positive != flips, put_here
        else:  # it matters if the whole does
            yield from _operands((arg, is_positive != flips, put_here))


class Explainer:
    """For a property that is proved and not vacuous. Nothing here can change its verdict."""

    def __init__(self, bench: Workbench, known: SideConditions, claim: Property) -> None:
        self._bench, self._known, self._claim = bench, known, claim
        self._refuter = Refuter(bench, known, claim.formula, claim.logic, "auto")
        share = min(max(_SHARE_OF_ALL / len(bench.system.properties), _LEAST_SHARE), _SHARE_OF_THE_TIME)
        self._deadline = bench.deadline(f"the evidence for {claim.id}", share)

    def explained(self, result: PropertyResult, needs_no_fairness: bool) -> PropertyResult:
        invariant, name_of = invariant_of(self._claim.formula), self._bench.narrator.name_of
        if invariant and holds_by_nesting(invariant, self._bench.system):
            result = replace(result, hollow="it follows from how the states are nested, whatever the transitions do")
        elif vacuous := self._vacuous_part():
            result = replace(result, hollow=f"{formula_text(vacuous, name_of)} does not affect the verdict")
        needed = () if needs_no_fairness else self._needed_assumptions()
        return replace(result, needs=needed, witness=self._witness())

    def _holds(self, formula: Expr, refuter: Refuter) -> bool:
        refuter = refuter.about(formula)
        with refuter.engine.without_paths():
            return refuter.refute(formula, self._deadline).answer.exists is False

    def _vacuous_part(self) -> Expr | None:
        """The outermost with which the property would hold even at its worst."""
        parts = list(_operands((self._claim.formula, True, lambda whole: whole)))
        for part in islice(parts, _MOST_PARTS_TRIED):  # the list grows on the way
            written, is_positive, put = part
            if self._claim.sentence and written.is_temporal:  # nobody wrote that, but some of its operands
                parts += () if any(each.op in PAST for each in (written, *written.args[:1])) else _operands(part)
                continue
            worst = put(FALSE if is_positive else TRUE)
            always = invariant_of(worst)
            is_vacuity = always and always.op is Op.IMPLIES and always.args[1] is FALSE  # which is ruled out
            if written.op is not Op.CONST and not is_vacuity and self._holds(worst, self._refuter):
                return written
            parts += _operands(part)
        return None

    def _needed_assumptions(self) -> tuple[str, ...]:
        """A set that is enough, from which none can be taken."""
        system, claim = self._bench.system, self._claim
        stated = [*system.fairness, *(system.assumptions if claim.logic is Logic.LTL else ())]
        dropped: frozenset[int] = frozenset()
        own = [number for number, each in enumerate(stated) if not each.contract]
        for number in own:
            refuter = Refuter(self._bench, self._known, claim.formula, claim.logic, "auto", dropped | {number})
            dropped |= {number} if self._holds(claim.formula, refuter) else set()
        words = ["fair"] * len(system.fairness) + ["assume"] * len(system.assumptions)
        return tuple(f"@fsm:{words[number]} {stated[number].text}" for number in own if number not in dropped)

    def _witness(self) -> Trace | None:
        """A run in which the condition of a response comes about and is answered, if possible not at once."""
        bench, refuter = self._bench, self._refuter
        response = response_of(self._claim.formula)
        if response is None:
            return None
        condition, answer = response
        still_open = (
            [node(Op.NOT, answer.args[-1])] if answer.op is not Op.NEXT and not answer.args[-1].is_temporal else []
        )
        for extra in (still_open, []) if still_open else ([],):
            story = node(Op.FINALLY, node(Op.AND, condition, *extra, answer))
            monitor = monitor_of(bench.lowered.define(story), bench.lowered, bench.system.tick, "witness")
            goal = Goal(monitor.settled, Moment.CONFIGURATION)
            found = refuter.engine.reach(goal, [monitor, *refuter.assumed], self._deadline)
            if found.path:
                run = bench.replayed(found.path, [self._claim.formula])
                if run.truth(story) != YES:
                    raise NotARunError("a witness does not show the response")
                return bench.narrator.trace(run.cut_where(story, YES), self._claim.formula)
        return None
