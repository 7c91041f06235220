"""The work that needs the engines. It runs in a worker process, and names targets by their position."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial

from statecert.engines.base import Answer, Goal, Moment
from statecert.lower.monitor import monitor_of
from statecert.lower.witnesses import witness_of
from statecert.model.expr import Fact, Op, node
from statecert.simulate.naming import Names
from statecert.simulate.transcript import script_of, steps_of
from statecert.testgen.probes import probe, with_probes
from statecert.testgen.sightings import is_met
from statecert.testgen.targets import targets_of
from statecert.verify.restrictions import RewrittenBench, in_text_order, without
from statecert.verify.side_conditions import ORDER_LIMIT, SideConditionChecks, assumption_monitors
from statecert.verify.verifier import Verifier
from statecert.verify.workbench import Workbench

_NO_REASON = "no engine could tell"


@dataclass(frozen=True)
class Feasibility:
    exists: bool | None
    reason: str | None = None  # when it is not known


@dataclass(frozen=True)
class Found:
    script: str | None
    reason: str | None = None  # when there is none


class _ProbedBench(RewrittenBench):
    def __init__(self, plain: Workbench) -> None:
        self.names, self.targets = Names(plain.system), targets_of(plain.system)
        super().__init__(plain, lambda whole: with_probes(without(Fact.ROUNDED, whole), plain.system, self.targets))

    def feasibility(self) -> list[Feasibility]:
        goals = [_goal(number) for number in range(len(self.targets))]
        answers = self.engine().survey(goals, self.deadline("finding what tests can cover"))
        doubt = self._own_limit() if any(each.exists is False for each in answers) else None
        return [
            Feasibility(None, doubt)
            if each.exists is False and doubt
            else Feasibility(each.exists, (each.reason or _NO_REASON) if each.exists is None else None)
            for each in answers
        ]

    def _own_limit(self) -> str | None:
        """A run that statecert's own bounds cut short might have gone on to meet a target."""
        side_checks = SideConditionChecks(self)
        if side_checks.fills_a_queue is not False:
            return "no run within the default queue bound meets it"
        if side_checks.passes_order_limit is not False:
            return f"no run within {ORDER_LIMIT} meets it"
        if self.lowered.facts(Fact.ROUNDED):
            return "no run in which each timer is whole ticks long meets it"
        loops = [goal for each, goal in side_checks.goals.items() if _is_loop_limit(each.value)]
        answers = self.engine().survey(loops, self.deadline("finding what tests can cover"))
        return None if all(each.exists is False for each in answers) else "no run within the loop limit meets it"

    def _path(self, bench: Workbench, number: int, keeps_assumptions: bool) -> Answer:
        engine, deadline = bench.engine(), bench.deadline(f"a test of {self.targets[number].transition.name}")
        answer = engine.reach(_goal(number), (), deadline)
        if keeps_assumptions and answer.path and answer.path.steps:
            # As a monitor, so that the assumptions also watch the step that meets the target.
            seen = monitor_of(node(Op.FINALLY, probe(number)), self.lowered, self.system.tick, "target")
            return engine.reach(Goal(seen.settled, Moment.CONFIGURATION), [seen, *assumption_monitors(self)], deadline)
        return answer

    def found(self, number: int, keeps_assumptions: bool) -> Found:
        target, answer = self.targets[number], self._path(self, number, keeps_assumptions)
        if answer.path is None:
            return Found(None, f"a run meets it, but none could be written: {answer.reason or _NO_REASON}")
        path = answer.path
        if not self.replayed(path).keeps_text_order:  # which most code takes, so its tests should too
            path = self._path(in_text_order(self), number, keeps_assumptions).path or path
        witness = witness_of(path, self.system, self._bounded)
        run = steps_of(self.names, witness, partial(is_met, self.system, target))
        if keeps_assumptions:  # an input that was left as it was, as no guard minds, may break one
            moves = (witness.start, *witness.moves)
            run = [replace(t, step=replace(t.step, inputs=m.inputs)) for t, m in zip(run, moves, strict=True)]
        return Found(script_of(self.names, run, () if target.fires else [target.transition]))


def _is_loop_limit(value: object) -> bool:
    return isinstance(value, tuple) and value[0] is Fact.LOOP_LIMIT


def _goal(number: int) -> Goal:
    return Goal(probe(number), Moment.START_OR_STEP)


@lru_cache(maxsize=1)
def _bench_for(verifier: Verifier) -> _ProbedBench:
    return _ProbedBench(verifier.bench)


def survey(verifier: Verifier) -> list[Feasibility]:
    return _bench_for(verifier).feasibility()


def find(verifier: Verifier, number: int, keeps_assumptions: bool) -> Found:
    return _bench_for(verifier).found(number, keeps_assumptions)
