"""Bounded search along a given sequence of commands. Each is taken if it can be, until the search has what it needs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from statecert.engines.base import Goal, Moment
from statecert.engines.smt.relation import Merged, after, equal_to
from statecert.engines.smt.solver import Session
from statecert.engines.smt.tasks import Task
from statecert.engines.smt.unrolling import Trace, Unrolling, path_of
from statecert.lower.monitor import Monitor, with_monitors
from statecert.lower.transition_system import Decision, Path, TransitionSystem
from statecert.model.build import and_, eq, implies, ite
from statecert.model.expr import BOOL, TRUE, Expr, var

_TAKEN, _GOES_ON = var("#taken", BOOL), var("#goes on", BOOL)


class Schedules:
    def __init__(self, session: Session, system: TransitionSystem, monitors: Sequence[Monitor]) -> None:
        self._session, self._own, self._merged = session, system, Merged(with_monitors(system, monitors))
        self._relation = self._merged.relation.extended({}, {}, [_TAKEN, _GOES_ON])
        self._steps: dict[int, Expr] = {}

    def _step(self, position: int) -> Expr:
        if position not in self._steps:
            command, is_enabled = self._merged.system.commands[position], self._own.commands[position].guard
            rules = eq(_TAKEN, and_(_GOES_ON, is_enabled)), implies(_TAKEN, command.guard)
            same = (eq(after(t), ite(_TAKEN, command.updates.get(t, t), t)) for t in self._relation.state)
            self._steps[position] = and_(self._merged.step.selected[position], *rules, *same)
        return self._steps[position]

    def path(self, stem: Sequence[Decision], loop: Sequence[Decision], goal: Goal | None) -> Task[Path | None]:
        """To the goal; or with a loop, a fair lasso. The decisions give values for some of the inputs and choices."""
        unrolling, schedule = Unrolling(self._session, self._relation), (*stem, *loop)
        solver, encoding, end, system = unrolling.solver, unrolling.encoding, len(schedule), self._merged.system
        solver.add(unrolling.start, *([unrolling.at(self._merged.target(goal), end)] if goal else ()))
        for number, step in enumerate(schedule):
            solver.add(unrolling.at(self._step(step.command or 0), number))
            solver.add(unrolling.at(equal_to(step.values, step.values), number))
        going = [unrolling.at(_GOES_ON, number) for number in range(end)]
        solver.add(
            *(encoding.any_of([a, encoding.not_(b)]) for a, b in pairwise(going[: len(stem)])), *going[len(stem) :]
        )
        if loop:
            solver.add(unrolling.agree(self._relation.state, len(stem), end))
            places = [(number, system.commands[step.command or 0]) for number, step in enumerate(loop, len(stem))]
            for condition in (TRUE, *system.progress, *system.fairness):
                solver.add(
                    encoding.any_of([unrolling.at(and_(_TAKEN, c.instantiate(condition)), n) for n, c in places])
                )
        if (model := (yield from solver.solve())) is None:
            return None
        trace = unrolling.trace(model, end)
        taken = [number for number in range(end) if trace.frames[number][_TAKEN]]
        loop_start = sum(number < len(stem) for number in taken) if loop else None
        frames = [trace.frames[number] for number in (*taken, end if loop_start is None else taken[loop_start])]
        frames += frames[-1:] if goal and goal.moment is not Moment.CONFIGURATION else []
        return replace(path_of(Trace(trace.start, tuple(frames)), self._merged, self._own), loop_start=loop_start)
