"""The engine for systems whose control is finite and whose numbers are not.

"No" comes from the BDD engine on an abstraction, which a fresh solver checks. "Yes" comes from a path of the
abstraction for which the solver finds numbers.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import compress, product

from statecert.analysis.monitors import without_constants
from statecert.engines.abstraction.branching import Branching, Lead
from statecert.engines.abstraction.frames import Candidate
from statecert.engines.abstraction.level import Level
from statecert.engines.abstraction.loop import NAME, Loop, Question
from statecert.engines.base import Answer, Deadline, Goal, Induction, Moment
from statecert.engines.bdd.checker import Checker
from statecert.engines.bdd.conditions import condition_of
from statecert.engines.bdd.layers import Effort
from statecert.engines.smt.ctl import as_one_run, pushed_in, without_the_last_step
from statecert.lower.compiled import Evaluation, compiled
from statecert.lower.monitor import Monitor, monitor_of, recorder_of, rewritten
from statecert.lower.transition_system import Command, Path, TransitionSystem
from statecert.model.build import substitute
from statecert.model.expr import FALSE, TRUE, Expr, Op, atoms_of, walk

_LARGEST_INVARIANT = 5_000  # nodes


class AbstractionEngine:
    def __init__(self, system: TransitionSystem, observed: Sequence[Expr], takes_shortcuts: bool) -> None:
        self._system, self._observed, self._takes_shortcuts = system, observed, takes_shortcuts
        self._loop = Loop(system, observed, takes_shortcuts)
        self._branchings: tuple[Checker, Branching] | None = None
        self._reached: set[Goal] = set()
        self.rival: Callable[[], None] | None = None

    def _start(self, deadline: Deadline) -> None:
        self._loop.rival = self.rival
        self._loop.start(deadline)

    def survey(self, goals: Sequence[Goal], deadline: Deadline) -> list[Answer]:
        """One real path meets many goals, and the last ones are often the furthest."""
        self._start(deadline)
        conditions, answers = [each.condition for each in goals], dict[Goal, Answer]()
        for refines, goal in product((False, True), reversed(goals)):
            if goal not in self._reached and not (goal in answers and answers[goal].exists is False):
                search = partial(_reach, goal, (), effort=Effort.ANY)
                answers[goal] = self._loop.decide(Question((goal, refines), search, conditions, may_refine=refines))
                if path := answers[goal].path:
                    self._reached |= {goal, *self._met_along(path, goals)}
        return [Answer(True, NAME) if goal in self._reached else answers[goal] for goal in goals]

    def _met_along(self, path: Path, goals: Sequence[Goal]) -> set[Goal]:
        stepper, goals = self._loop.stepper, [each for each in goals if each not in self._reached]
        on_states = [each for each in goals if each.moment is Moment.CONFIGURATION]
        tests: dict[int | None, tuple[list[Goal], Evaluation]] = {}
        met: set[Goal] = set()
        for decision, values in zip((path.start, *path.steps), stepper.along(path), strict=False):
            if decision.command not in tests:
                command, is_start = stepper.command(decision.command), decision.command is None
                on_steps = (
                    e for e in goals if e.moment is Moment.START_OR_STEP or (e.moment is Moment.STEP and not is_start)
                )
                cases = {each: when for each in on_steps if (when := command.meets(each.condition)) is not FALSE}
                cases |= {} if is_start else {each: each.condition for each in on_states}
                tests[decision.command] = list(cases), compiled(list(cases.values()))
            asked, evaluate = tests[decision.command]
            met.update(compress(asked, evaluate(values)))
        return met

    def reach(self, goal: Goal, watching: Sequence[Monitor], deadline: Deadline) -> Answer:
        self._start(deadline)
        return self._reach(goal, watching)

    def _reach(self, goal: Goal, watching: Sequence[Monitor]) -> Answer:
        monitors = without_constants(watching, goal.condition)
        conditions = [goal.condition, *_conditions(monitors)]
        search = partial(_reach, goal, monitors, effort=None)
        return self._loop.decide(
            Question((goal, *conditions), search, conditions, monitors, wants_shortest=not monitors)
        )

    def fair_run(self, watching: Sequence[Monitor], deadline: Deadline) -> Answer:
        self._start(deadline)
        return self._fair_run(watching)

    def _fair_run(self, watching: Sequence[Monitor]) -> Answer:
        monitors = without_constants(watching)

        def search(level: Level, checker: Checker) -> Lead | Answer | None:
            return _lead(checker.fair_run(rewritten(monitors, level.encoded)))

        return self._loop.decide(Question(tuple(_conditions(monitors)), search, _conditions(monitors), monitors))

    def livelock(self, command: int, deadline: Deadline) -> Answer:
        self._start(deadline)
        return self._loop.decide(
            Question(command, lambda _, checker: _lead(checker.livelock(command)), holds_inputs=True)
        )

    def _branching(self, level: Level, checker: Checker) -> Branching:
        if not (self._branchings and self._branchings[0] is checker):
            self._branchings = checker, Branching(level, checker)
        return self._branchings[1]

    def trap(self, condition: Expr, escape: Expr, deadline: Deadline) -> Answer:
        self._start(deadline)
        return self._trap(condition, escape)

    def _trap(self, condition: Expr, escape: Expr) -> Answer:
        parts = [condition, escape]
        return self._loop.decide(Question(("trap", *parts), lambda *where: self._branching(*where).trap(*parts), parts))

    def dead_end(self, deadline: Deadline) -> Answer:
        """There is none exactly if each configuration has a step, and each fairness condition stays within reach."""
        self._start(deadline)
        first = partial(self._loop.decide, Question("step", lambda *where: self._branching(*where).without_a_step()))
        others = (partial(self._trap, TRUE, each) for each in (*self._system.progress, *self._system.fairness))
        return _any_exists([first, *others])

    def refute_ctl(self, formula: Expr, deadline: Deadline) -> Answer:
        if atoms := atoms_of(formula):
            system, memory = _recording(self._system, atoms)
            engine = AbstractionEngine(system, self._observed, self._takes_shortcuts)
            engine.rival = self.rival
            return engine.refute_ctl(substitute(formula, memory), deadline)
        self._start(deadline)
        parts = formula.args if formula.op is Op.AND and formula.is_temporal else (formula,)
        return _any_exists([partial(self._refute, each) for each in parts])

    def _refute(self, formula: Expr) -> Answer:
        if (linear := as_one_run(pushed_in(formula, holds=False))) is not None:
            monitor = monitor_of(linear, self._system, Fraction(1), "ctl")
            if not monitor.always_settles:
                return self._fair_run([monitor])
            return without_the_last_step(self._reach(Goal(monitor.settled, Moment.CONFIGURATION), [monitor]))
        plain = [arg for part in walk([formula]) if part.is_temporal for arg in part.args if not arg.is_temporal]
        answer = self._loop.decide(Question(formula, lambda *where: self._branching(*where).refutation(formula), plain))
        return answer if formula.op is Op.ALL_RUNS else replace(answer, path=None)

    def count(self, deadline: Deadline) -> int | None:
        return None


def _conditions(monitors: Sequence[Monitor]) -> list[Expr]:
    return [part for each in monitors for part in (each.constraint, *each.fairness)]


def _lead(answer: Answer) -> Lead | Answer | None:
    if answer.path:
        return Lead(Candidate(answer.path, is_shortest=answer.is_shortest))
    if answer.exists is False:
        return None
    return Answer(None, NAME, reason=f"a run of the abstraction was not found, as {answer.reason}")


def _reach(
    goal: Goal, monitors: Sequence[Monitor], level: Level, checker: Checker, effort: Effort | None
) -> Lead | Answer | None:
    abstraction, abstract, encoded = level.abstraction, level.goal(goal), rewritten(monitors, level.encoded)
    lead = _lead(checker.reach(abstract, encoded, effort=effort))
    if isinstance(lead, Lead):
        path, condition = lead.candidate.path, abstraction.predicates.rewritten(goal.condition)
        choices = level.last_choices(checker, abstract, path, encoded)
        return Lead(replace(lead.candidate, goal=Goal(condition, goal.moment), last_choices=choices))
    exploration = checker.exploration
    if lead or monitors or effort or not exploration.is_complete:
        return lead
    if exploration.found.node_count() > _LARGEST_INVARIANT:
        return None
    invariant = substitute(
        condition_of(exploration.found, checker.graph.space, level.finite.system), abstraction.meanings
    )
    return Answer(False, NAME, induction=Induction(abstraction.skeleton.system, goal, invariant))


def _any_exists(questions: Sequence[Callable[[], Answer]]) -> Answer:
    answers = []
    for question in questions:
        answers.append(question())
        if answers[-1].exists:
            return answers[-1]
    return next((each for each in answers if each.exists is None), answers[0])


def _recording(system: TransitionSystem, atoms: Sequence[Expr]) -> tuple[TransitionSystem, dict[Expr, Expr]]:
    """With a variable for each atom, which holds it of the last step."""
    recorder, memory = recorder_of(atoms)

    def recorded(command: Command, facts: Mapping[Expr, Expr]) -> Command:
        return replace(
            command, updates={**command.updates, **{t: facts.get(each, FALSE) for each, t in memory.items()}}
        )

    commands = tuple(recorded(each, each.facts) for each in system.commands)
    state = (*system.state, *recorder.state)
    return replace(system, state=state, start=recorded(system.start, {}), commands=commands), memory
