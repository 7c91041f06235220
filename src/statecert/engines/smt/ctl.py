"""The part of CTL that comes down to reachability, to LTL or to traps. Every reachable state is taken to be fair."""

from dataclasses import replace
from fractions import Fraction
from functools import cache

from statecert.engines.base import Answer, Goal, Moment
from statecert.engines.smt.prover import Prover
from statecert.engines.smt.questions import Questions
from statecert.engines.smt.relation import equal_to
from statecert.engines.smt.tasks import GaveUpError, Task
from statecert.engines.smt.traps import Exit
from statecert.engines.smt.unrolling import Unrolling
from statecert.lower.monitor import monitor_of, recorder_of
from statecert.lower.transition_system import Path
from statecert.model.build import all_of, and_, any_of, eq, not_, or_, substitute
from statecert.model.expr import FALSE, TRUE, Expr, Op, atoms_of, node

_MOST_INITIAL = 16
_BEYOND = "this nesting of CTL operators is decided only where the data is finite"
_DUAL = {Op.ALL_RUNS: Op.SOME_RUN, Op.SOME_RUN: Op.ALL_RUNS, Op.NEXT: Op.NEXT}
_DUAL |= {Op.FINALLY: Op.GLOBALLY, Op.GLOBALLY: Op.FINALLY, Op.UNTIL: Op.WEAK_UNTIL, Op.WEAK_UNTIL: Op.UNTIL}


def refute(questions: Questions, formula: Expr) -> Task[Answer]:
    recorder, memory = recorder_of(atoms_of(formula))
    recording = questions.watched([recorder] if memory else [])
    return _Initially(recording).some(TRUE, pushed_in(substitute(formula, memory), holds=False))


def pushed_in(root: Expr, holds: bool) -> Expr:
    """The formula or its negation, with only AND, OR and quantifiers above the parts that are not temporal."""

    @cache
    def push(formula: Expr, holds: bool) -> Expr:
        op, args = formula.op, formula.args
        if not formula.is_temporal:
            return formula if holds else not_(formula)
        if op is Op.NOT:
            return push(args[0], not holds)
        if op in (Op.AND, Op.OR):
            return (all_of if (op is Op.AND) == holds else any_of)(push(arg, holds) for arg in args)
        if op is Op.IMPLIES:
            return push(or_(not_(args[0]), args[1]), holds)
        if op is Op.EQ:
            return push(or_(and_(*args), and_(*map(not_, args))), holds)
        if op is Op.ITE:
            return push(or_(and_(args[0], args[1]), and_(not_(args[0]), args[2])), holds)
        parts = [push(arg, holds) for arg in args]
        if op in (Op.UNTIL, Op.WEAK_UNTIL) and not holds:
            parts = [parts[1], and_(*parts)]
        return node(op if holds else _DUAL[op], *parts)

    return push(root, holds)


def as_one_run(formula: Expr) -> Expr | None:
    """An LTL formula that some run from a configuration satisfies exactly if the configuration satisfies this one."""
    if not formula.is_temporal:
        return formula
    if formula.op is Op.ALL_RUNS:
        return None
    inner = formula.args[0] if formula.op is Op.SOME_RUN else formula
    temporal = [arg for arg in inner.args if arg.is_temporal]
    # Two conjuncts may need a run each, and so may the configurations along one run.
    branches = len(temporal) > 1 if inner.op is Op.AND else inner.args[0].is_temporal
    if branches and inner.op not in (Op.OR, Op.NEXT, Op.FINALLY):
        return None
    parts = list(map(as_one_run, inner.args))
    return None if None in parts else node(inner.op, *filter(None, parts))


def without_the_last_step(answer: Answer) -> Answer:
    """A monitor needs one more step to read the last configuration."""
    if answer.path is None:
        return replace(answer, induction=None, depth=answer.depth - 1 if answer.depth else None)
    *steps, last = answer.path.steps
    inputs = {term: last.values[term] for term in answer.path.last_inputs}
    return replace(answer, path=Path(answer.path.start, tuple(steps), inputs))


def _split(formula: Expr) -> tuple[Expr, list[Expr]]:
    """The conjuncts that are not temporal, and those that are."""
    parts = formula.args if formula.op is Op.AND and formula.is_temporal else (formula,)
    return all_of(each for each in parts if not each.is_temporal), [each for each in parts if each.is_temporal]


class _Initially:
    def __init__(self, questions: Questions) -> None:
        self._questions, self._prover = questions, questions.configurations

    def some(self, where: Expr, formula: Expr) -> Task[Answer]:
        """Whether an initial configuration meets `where` and satisfies the formula."""
        questions = self._questions
        now, temporal = _split(formula)
        where = and_(where, now)
        if not temporal:
            return questions.reach_in(self._unmoving(), where)
        if len(temporal) > 1:
            return questions.answered(self._one_by_one(where, temporal))
        formula = temporal[0]
        if formula.op is Op.OR:
            return questions.any_exists([self.some(where, part) for part in formula.args])
        if formula.op is Op.ALL_RUNS:
            if way_out := self._way_out(formula):
                return questions.trapped(self._unmoving(), where, self._prover, way_out)
            return questions.answered(self._one_by_one(where, temporal))
        if formula.op is Op.AND:
            return self.some(where, formula)
        if formula.args[0].op is Op.FINALLY:
            return self._eventually(where, TRUE, formula.args[0].args[0])
        return self._on_one_run(where, formula)

    def _eventually(self, where: Expr, then: Expr, formula: Expr) -> Task[Answer]:
        """Whether some run from `where` comes to meet `then` and satisfy the formula."""
        questions = self._questions
        now, temporal = _split(formula)
        then = and_(then, now)
        prover = self._prover
        if where is not TRUE:
            prover = prover.variant(prover.relation.starting_only_in(where))
        if not temporal:
            return questions.reach_in(prover, then)
        if len(temporal) == 1 and temporal[0].op is Op.OR:
            return questions.any_exists([self._eventually(where, then, part) for part in temporal[0].args])
        if len(temporal) == 1 and (way_out := self._way_out(temporal[0])):
            return questions.trapped(prover, then, self._prover, way_out)
        return self._on_one_run(where, node(Op.SOME_RUN, node(Op.FINALLY, and_(then, *temporal))))

    def _way_out(self, formula: Expr) -> Exit | None:
        """What makes a formula about all runs fail, if a finite path to a plain condition does."""
        inner, relation = formula.args[0], self._prover.relation
        if formula.op is not Op.ALL_RUNS or any(arg.is_temporal for arg in inner.args):
            return None
        fails = not_(inner.args[0])
        if inner.op is Op.GLOBALLY:
            return Exit(fails)
        if inner.op is Op.NEXT:
            return Exit(and_(relation.guard, substitute(fails, relation.updates)), via=FALSE)
        if inner.op is Op.WEAK_UNTIL:
            return Exit(and_(fails, not_(inner.args[1])), via=not_(inner.args[1]))
        return None

    def _on_one_run(self, where: Expr, formula: Expr) -> Task[Answer]:
        linear = as_one_run(formula)
        if linear is None:
            return Answer(None, "bmc", reason=_BEYOND)
        monitor = monitor_of(and_(where, linear), self._questions.merged.system, Fraction(1), "ctl")
        watched = self._questions.watched([monitor])
        if not monitor.always_settles:
            return (yield from watched.fair_run())
        return without_the_last_step((yield from watched.reach(Goal(monitor.settled, Moment.CONFIGURATION))))

    def _unmoving(self) -> Prover:
        """Reaches only the initial configurations."""
        relation = self._prover.relation
        firsts = [eq(term, value) for term, value in relation.start_updates.items() if value.op is Op.CONST]
        return self._prover.variant(relation.only_when(FALSE), firsts)

    def _one_by_one(self, where: Expr, parts: list[Expr]) -> Task[Answer]:
        """A conjunction, or a formula that can only be asked as its negation: tries each initial configuration."""
        relation = self._prover.relation
        unrolling = Unrolling(self._prover.session, relation)
        unrolling.solver.add(unrolling.start, unrolling.at(where, 0))
        for _ in range(_MOST_INITIAL + 1):
            model = yield from unrolling.solver.solve()
            if model is None:
                return Answer(False, "induction")
            only = equal_to(unrolling.state(model, 0), relation.state)
            if (yield from self._holds(only, all_of(parts))):
                return Answer(True, "induction")
            unrolling.solver.add(unrolling.at(not_(only), 0))
        for part in parts if len(parts) > 1 else ():
            answer = yield from self.some(where, part)
            if answer.exists is False:
                return answer
        raise GaveUpError(f"this CTL formula was tried on only {_MOST_INITIAL} of the initial configurations")

    def _holds(self, only: Expr, formula: Expr) -> Task[bool]:
        if formula.is_temporal and formula.op in (Op.AND, Op.OR):
            for part in formula.args:
                if (yield from self._holds(only, part)) == (formula.op is Op.OR):
                    return formula.op is Op.OR
            return formula.op is Op.AND
        is_universal = formula.op is Op.ALL_RUNS
        answer = yield from self.some(only, pushed_in(formula, holds=not is_universal))
        if answer.exists is None:
            raise GaveUpError(answer.reason)
        return answer.exists != is_universal
