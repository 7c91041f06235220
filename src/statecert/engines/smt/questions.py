"""The questions about one transition system, each as a task that ends in an answer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from statecert.base.diagnostics import InputError
from statecert.engines.base import Answer, Goal, Induction, Moment
from statecert.engines.smt.lassos import Lassos
from statecert.engines.smt.liveness import no_fair_run
from statecert.engines.smt.method import Method
from statecert.engines.smt.prover import Prover
from statecert.engines.smt.recheck import FailedCheckError
from statecert.engines.smt.relation import Merged, after
from statecert.engines.smt.search import Case
from statecert.engines.smt.survey import Survey
from statecert.engines.smt.tasks import Fading, GaveUpError, OutOfTimeError, Task, as_long_as, race, together
from statecert.engines.smt.traps import Exit, find_trap
from statecert.engines.smt.unrolling import BEFORE_START, Trace, Unrolling, path_of
from statecert.lower.monitor import Monitor, with_monitors
from statecert.lower.transition_system import Path, TransitionSystem
from statecert.model.build import and_, any_of, eq
from statecert.model.expr import FALSE, TRUE, Expr, conjuncts, variables_of

_EARLY = 500_000
_PATIENCE_FOR_A_LASSO = 500_000


class Questions:
    def __init__(self, merged: Merged, prover: Prover, own: TransitionSystem) -> None:
        """Paths give values only for the inputs and choices of `own`."""
        self.merged, self.prover, self._own = merged, prover, own
        self._session = prover.session
        self._may_prove = self._session.method is not Method.BMC

    def watched(self, monitors: Sequence[Monitor]) -> Questions:
        if not monitors:
            return self
        merged = Merged(with_monitors(self.merged.system, monitors))
        return Questions(merged, self.prover.variant(merged.relation), self._own)

    @cached_property
    def configurations(self) -> Prover:
        """Its states include the inputs."""
        latched, inputs = self.merged.latched, {each.term for each in self.merged.system.inputs}
        ranges = [each for each in conjuncts(self.prover.relation.assumed) if inputs.issuperset(variables_of(each))]
        return self.prover.variant(latched, ranges) if inputs else self.prover

    def survey(self, goals: Sequence[Goal]) -> Task[list[Answer]]:
        cases = [Case(self.merged.target(goal)) for goal in goals]

        def explore() -> Task[Answer]:
            yield from self._mark_met_at_start(goals, cases)
            survey = Survey(self.prover, cases, [each.term for each in self._own.state if each.carries is each.term])
            yield from survey.look_near()
            if any(case.is_open() for case in cases):
                yield from race(
                    Fading(survey.look_far(), 4 * _EARLY), *([self.prover.prove(cases)] if self._may_prove else [])
                )
            return Answer(True, "bmc")

        outcome = yield from self.answered(explore())
        return [
            Answer(True, "bmc")
            if case.is_reached
            else Answer(False, case.prover)
            if case.proof
            else replace(outcome, depth=_depth(case))
            for case in cases
        ]

    def _mark_met_at_start(self, goals: Sequence[Goal], cases: Sequence[Case]) -> Task[None]:
        unrolling = Unrolling(self._session, self.prover.relation)
        for goal, case in zip(goals, cases, strict=True):
            target = self.merged.target_at_start(goal)
            if target is not FALSE:
                case.is_reached = (yield from unrolling.solver.solve(unrolling.at(target, BEFORE_START))) is not None

    def reach(self, goal: Goal) -> Task[Answer]:
        case = Case(self.merged.target(goal))

        def decide() -> Task[Answer]:
            if (target := self.merged.target_at_start(goal)) is not FALSE:
                unrolling = Unrolling(self._session, self.prover.relation)
                if model := (yield from unrolling.solver.solve(unrolling.at(target, BEFORE_START))):
                    start = unrolling.values(model, BEFORE_START)
                    return Answer(True, "bmc", self._path(Trace(start, (start,))))
            answer = yield from self._decided(self.prover, case, ends_with_step=goal.moment is not Moment.CONFIGURATION)
            if case.proof is None:
                return answer
            return replace(
                answer, induction=Induction(self.merged.system, goal, case.proof.invariant, case.proof.depth)
            )

        return self.answered(decide(), case)

    def reach_in(self, prover: Prover, condition: Expr) -> Task[Answer]:
        case = Case(condition)
        return self.answered(self._decided(prover, case, ends_with_step=False), case)

    def _decided(self, prover: Prover, case: Case, ends_with_step: bool) -> Task[Answer]:
        trace = yield from (prover.decide(case) if self._may_prove else prover.search(case))
        if trace is None:
            return Answer(False, case.prover)
        # The inputs of the last step are in range, so they also serve for the configuration after it.
        frames = (*trace.frames, trace.frames[-1]) if ends_with_step else trace.frames
        return Answer(True, "bmc", self._path(Trace(trace.start, frames)))

    def fair_run(self) -> Task[Answer]:
        return self._endless(self.prover, self.merged.fairness, TRUE)

    def livelock(self, command: int) -> Task[Answer]:
        steady = (eq(after(each.term), each.term) for each in self.merged.system.inputs)
        return self._endless(self.configurations, (), and_(self.merged.step.selected[command], *steady))

    def _endless(self, prover: Prover, fairness: Sequence[Expr], finally_: Expr) -> Task[Answer]:
        lassos = Lassos(prover, fairness, finally_)

        def closed() -> Task[Answer]:
            trace, loop_start = yield from lassos.closed()
            path = self._path(Trace(trace.start, (*trace.frames[:-1], trace.frames[loop_start])))
            return Answer(True, "bmc", replace(path, loop_start=loop_start))

        def drifting() -> Task[Answer]:
            yield from lassos.drifting()
            yield _PATIENCE_FOR_A_LASSO  # which could be shown and replayed
            return Answer(True, "recurrence")

        def absent() -> Task[Answer]:
            return Answer(False, (yield from no_fair_run(prover, fairness, finally_)))

        return self.answered(
            race(Fading(closed(), _EARLY), *((absent(), Fading(drifting(), _EARLY // 4)) if self._may_prove else ())),
            lassos.case,
        )

    def trap(self, condition: Expr, escape: Expr) -> Task[Answer]:
        return self.trapped(self.prover, condition, self.prover, Exit(self._some_step(escape)))

    def trapped(self, sources: Prover, condition: Expr, onward: Prover, way_out: Exit) -> Task[Answer]:
        def decide() -> Task[Answer]:
            trace = yield from find_trap(sources, condition, onward, way_out)
            return Answer(trace is not None, "induction", self._path(trace) if trace else None)

        return self.answered(decide())

    def dead_end(self) -> Task[Answer]:
        """There is none exactly if each configuration has a step, and each fairness condition stays within reach."""
        system, configurations = self.merged.system, self.configurations
        has_step = Exit(self._some_step(TRUE), via=FALSE)
        parts = [self.trap(TRUE, each) for each in (*system.progress, *system.fairness)]
        return self.any_exists([self.trapped(configurations, TRUE, configurations, has_step), *parts])

    def _some_step(self, condition: Expr) -> Expr:
        return any_of(command.meets(condition) for command in self.merged.system.commands)

    def any_exists(self, parts: Sequence[Task[Answer]]) -> Task[Answer]:
        answers: list[Answer] = []

        def ask(part: Task[Answer]) -> Task[None]:
            answers.append((yield from self.answered(part)))

        yield from as_long_as(lambda: not any(each.exists for each in answers), together(*map(ask, parts)))
        if found := [each for each in answers if each.exists]:
            return found[0]
        if unknown := [each for each in answers if each.exists is None]:
            return min(unknown, key=lambda each: -1 if each.depth is None else each.depth)
        return next((each for each in answers if each.engine != "induction"), answers[0])

    def answered(self, task: Task[Answer], case: Case | None = None) -> Task[Answer]:
        """Turns each limit into "not known"."""
        try:
            return (yield from task)
        except OutOfTimeError:
            reason = self._session.deadline.reason
        except (GaveUpError, FailedCheckError, InputError) as limit:
            reason = str(limit)
        return Answer(None, "bmc", depth=_depth(case) if case else None, reason=reason)

    def _path(self, trace: Trace) -> Path:
        return path_of(trace, self.merged, self._own)


def _depth(case: Case) -> int | None:
    return case.cleared if case.cleared >= 0 else None
