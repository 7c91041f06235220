"""The engine for transition systems of any data."""

from collections.abc import Sequence

from statecert.analysis.monitors import without_constants
from statecert.engines.base import Answer, Deadline, Goal
from statecert.engines.smt.candidates import candidates_for
from statecert.engines.smt.ctl import refute
from statecert.engines.smt.method import Method
from statecert.engines.smt.prover import Prover
from statecert.engines.smt.questions import Questions
from statecert.engines.smt.relation import Merged
from statecert.engines.smt.solver import Session
from statecert.engines.smt.tasks import Task, finish
from statecert.lower.monitor import Monitor
from statecert.lower.transition_system import TransitionSystem
from statecert.model.expr import Expr

DEFAULT_BOUND = 20


class SmtEngine:
    def __init__(self, system: TransitionSystem, method: Method, bound: int | None, hints: Sequence[Expr] = ()) -> None:
        """The hints, like the bounds of state variables, are used only as far as they prove to be invariants."""
        self._session = Session(method, DEFAULT_BOUND if bound is None and method is not Method.AUTO else bound)
        merged = Merged(system)
        prover = Prover(self._session, merged.relation, candidates_for(system, hints))
        self._questions = Questions(merged, prover, system)

    def survey(self, goals: Sequence[Goal], deadline: Deadline) -> list[Answer]:
        self._session.start(deadline)
        return finish(self._questions.survey(goals))

    def reach(self, goal: Goal, watching: Sequence[Monitor], deadline: Deadline) -> Answer:
        return self._answer(self._questions.watched(without_constants(watching, goal.condition)).reach(goal), deadline)

    def fair_run(self, watching: Sequence[Monitor], deadline: Deadline) -> Answer:
        return self._answer(self._questions.watched(without_constants(watching)).fair_run(), deadline)

    def refute_ctl(self, formula: Expr, deadline: Deadline) -> Answer:
        return self._answer(refute(self._questions, formula), deadline)

    def trap(self, condition: Expr, escape: Expr, deadline: Deadline) -> Answer:
        return self._answer(self._questions.trap(condition, escape), deadline)

    def livelock(self, command: int, deadline: Deadline) -> Answer:
        return self._answer(self._questions.livelock(command), deadline)

    def dead_end(self, deadline: Deadline) -> Answer:
        return self._answer(self._questions.dead_end(), deadline)

    def count(self, deadline: Deadline) -> int | None:
        return None

    def _answer(self, task: Task[Answer], deadline: Deadline) -> Answer:
        session = self._session
        session.start(deadline)
        answer = finish(self._questions.answered(task))
        if answer.exists is False and session.method is Method.BMC:
            # The search for a trap needs proofs to be sure of one, and may so come upon a proof that there is none.
            return Answer(None, "bmc", depth=session.bound, reason=f"the bound of {session.bound} steps was reached")
        return answer
