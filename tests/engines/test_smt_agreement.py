"""The SMT engine against the BDD engine, on random transition systems whose bounds only the BDD engine is told."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest

from statecert.analysis.finite import Finite, finite
from statecert.engines.base import Answer, Deadline, Engine, Goal, Moment
from statecert.engines.bdd.engine import BddEngine
from statecert.engines.smt.engine import SmtEngine
from statecert.engines.smt.method import Method
from statecert.lower.monitor import monitor_of
from statecert.lower.transition_system import Command, Path, TransitionSystem, Variable
from statecert.model.build import add, among, and_, eq, evaluator, ite, le, lt, mod, not_, or_, sub
from statecert.model.expr import BOOL, INT, TRUE, Expr, Fact, Op, Sort, atom, const, node, var
from statecert.model.witness import Cause, Stimulus

# For a long run: STATECERT_SMT_SEEDS=100:1000
SEEDS = range(*map(int, os.environ.get("STATECERT_SMT_SEEDS", "3:5").split(":")))
PLACE = var("place", Sort("Place", ("a", "b", "c")))
X, Y, GO, SIZE = var("x", INT), var("y", INT), var("go", BOOL), var("size", INT)
LOW, HIGH, COMMANDS = -3, 9, 5

Question = Callable[[Engine, Deadline], Answer]


class Generator:
    def __init__(self, seed: int) -> None:
        self._random = Random(seed)

    def _number(self) -> Expr:
        return const(self._random.randint(LOW, HIGH))

    def _fired(self) -> Expr:
        return atom(Fact.FIRED, str(self._random.randrange(1, COMMANDS)))

    def condition(self, inputs: bool = True) -> Expr:
        pick, place = self._random.choice, self._random.randrange(3)
        tests = [among(PLACE, place, place), among(PLACE, place, place), le(pick((X, Y)), self._number()), lt(X, Y)]
        tests += [eq(pick((X, Y)), self._number()), eq(mod(X, const(2)), const(pick((0, 1, -1))))]
        test = pick(tests + [GO] * inputs)
        return pick((test, not_(test)))

    def _value(self, term: Expr) -> Expr:
        one, two = const(1), const(2)
        values = [add(term, one), add(term, one), sub(term, one), add(term, two), sub(term, SIZE), const(0), X]
        value = self._random.choice(values)
        return ite(self.condition(), value, term) if self._random.random() < 0.2 else value

    def _command(self, number: int) -> Command:
        random = self._random
        numbers = {term: self._value(term) for term in (X, Y) if random.random() < 0.5}
        stays_in_range = (and_(le(const(LOW), value), le(value, const(HIGH))) for value in numbers.values())
        guard = and_(*(self.condition() for _ in range(random.randint(0, 2))), *stays_in_range)
        updates = numbers | ({PLACE: const(random.randrange(3), PLACE.sort)} if random.random() < 0.7 else {})
        return Command(Stimulus(Cause.ENVIRONMENT), guard, guard, updates, {atom(Fact.FIRED, str(number)): TRUE}, {})

    def system(self) -> TransitionSystem:
        first = {PLACE: const(0, PLACE.sort), X: const(0), Y: self._random.choice((const(0), SIZE))}
        may_wait = self._random.choice((TRUE, TRUE, TRUE, self.condition()))
        wait = Command(Stimulus(Cause.WAIT), may_wait, may_wait, {}, {}, {})
        commands = [self._command(number) for number in range(1, COMMANDS)]
        served = [or_(not_(among(PLACE, 1, 1)), *(fact for each in commands for fact in each.facts))]
        return TransitionSystem(
            state=(Variable(PLACE, ""), Variable(X, "", LOW, HIGH, X), Variable(Y, "", LOW, HIGH, Y)),
            inputs=(Variable(GO, ""),),
            choices=(Variable(SIZE, "", 0, 2),),
            input_ranges=(),
            start=Command(Stimulus(Cause.START), TRUE, TRUE, first, {}, {}),
            commands=(wait, *commands),
            definitions={},
            progress=tuple(served),
            fairness=tuple(or_(self._fired(), self.condition()) for _ in range(self._random.randint(0, 2))),
        )

    def ltl(self, depth: int) -> Expr:
        if depth == 0:
            return self._random.choice((self.condition(), self.condition(), self._fired()))
        unary, binary = (Op.GLOBALLY, Op.GLOBALLY, Op.FINALLY, Op.FINALLY, Op.NEXT), (Op.AND, Op.UNTIL, Op.RELEASE)
        op = self._random.choice(unary + binary)
        return node(op, *(self.ltl(depth - 1) for _ in range(1 if op in unary else 2)))

    def ctl(self, depth: int) -> Expr:
        random = self._random
        if depth == 0 or random.random() < 0.15:
            return self.ltl(0)
        if random.random() < 0.3:
            return node(random.choice((Op.AND, Op.OR, Op.IMPLIES)), self.ctl(random.randrange(depth)), self.ctl(depth))
        op = random.choice((Op.GLOBALLY, Op.FINALLY, Op.NEXT, Op.UNTIL))
        before = [self.ltl(0)] if op is Op.UNTIL else []
        return node(random.choice((Op.ALL_RUNS, Op.SOME_RUN)), node(op, *before, self.ctl(depth - 1)))

    def goals(self) -> list[Goal]:
        goals = [Goal(and_(self.condition(), self.condition()), Moment.CONFIGURATION) for _ in range(4)]
        return goals + [Goal(and_(self._fired(), self.condition()), Moment.STEP) for _ in range(3)]

    def questions(self, system: TransitionSystem, has_dead_ends: bool) -> Iterator[tuple[str, Question]]:
        yield "dead end", lambda engine, deadline: engine.dead_end(deadline)
        for goal in self.goals()[3:5]:
            yield f"reach {goal}", lambda engine, deadline, goal=goal: engine.reach(goal, (), deadline)
        for number in (1, 2):
            yield f"livelock {number}", lambda engine, deadline, number=number: engine.livelock(number, deadline)
            asked = self.condition(inputs=False), and_(self._fired(), self.condition())
            yield f"trap {asked}", lambda engine, deadline, asked=asked: engine.trap(*asked, deadline)
            formula = self.ltl(2)
            monitor = monitor_of(formula, system, Fraction(1), "test")
            yield f"run {formula}", lambda engine, deadline, monitor=monitor: engine.fair_run([monitor], deadline)
        for formula in () if has_dead_ends else [self.ctl(2) for _ in range(4)]:
            yield f"ctl {formula}", lambda engine, deadline, formula=formula: engine.refute_ctl(formula, deadline)


def check_path(system: TransitionSystem, path: Path) -> None:
    """Each step is allowed, and a loop closes."""
    states = [{}]
    for step in (path.start, *path.steps):
        command = system.start if step.command is None else system.commands[step.command]
        value = evaluator({**states[-1], **step.values})
        assert value(command.guard) is TRUE
        assert 0 <= step.values[SIZE] <= 2
        states.append(states[-1] | {term: value(update).value for term, update in command.updates.items()})
    if path.loop_start is not None:
        assert states[path.loop_start + 1] == states[-1]


@pytest.mark.parametrize("method", list(Method), ids=lambda method: method.value)
@pytest.mark.parametrize("seed", SEEDS)
def test_answers_agree(seed: int, method: Method) -> None:
    generator = Generator(seed * len(Method) + list(Method).index(method))
    system = generator.system()
    reduced = finite(system, [X, Y], may_guess=False, may_partition=False)
    assert isinstance(reduced, Finite)
    reference = BddEngine(reduced, [], takes_shortcuts=True, like=None)
    unbounded = tuple(replace(each, low=None, high=None) for each in system.state)
    engine = SmtEngine(replace(system, state=unbounded), method, None if method is Method.AUTO else 6)

    def compare(name: str, found: Answer, expected: Answer) -> None:
        assert expected.exists is not None
        if found.exists is None:
            assert found.reason
            assert method is not Method.AUTO or name.startswith("ctl"), name
            if name.startswith("reach") and expected.path:
                assert len(expected.path.steps) > found.depth
        else:
            assert found.exists == expected.exists, name
            assert found.exists or method is not Method.BMC
        if found.path:
            check_path(system, found.path)
            if name.startswith(("reach", "trap")):
                assert len(found.path.steps) == len(expected.path.steps), name

    goals = generator.goals()
    for goal, *answers in zip(goals, *(each.survey(goals, Deadline(600)) for each in (engine, reference)), strict=True):
        compare(f"survey {goal}", *answers)
    for name, question in generator.questions(system, bool(reference.dead_end(Deadline(600)).exists)):
        compare(name, question(engine, Deadline(600)), question(reference, Deadline(600)))
