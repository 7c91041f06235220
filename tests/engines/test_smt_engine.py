"""The SMT engine's answers on models with unbounded data. Every path is replayed in the simulator."""

import threading
from dataclasses import replace

import pytest

from statecert.analysis.bounds import with_bounds
from statecert.analysis.ranges import analyse_ranges
from statecert.base.source import Source
from statecert.engines.base import Answer, Deadline, Goal, Moment
from statecert.engines.smt import prover
from statecert.engines.smt.engine import SmtEngine
from statecert.engines.smt.method import Method
from statecert.frontend.project import load_project
from statecert.lower.commands import lower
from statecert.lower.monitor import monitor_of
from statecert.lower.witnesses import witness_of
from statecert.model.build import any_of, le, lt, not_
from statecert.model.expr import INT, TRUE, ZERO, Expr, Fact, Op, atom, const, var
from statecert.model.influence import Influence
from statecert.model.witness import Cause
from statecert.simulate.replay import replay
from statecert.simulate.runs import NO, Run

AMPLE = 600  # seconds: no test is meant to depend on the clock

PARKING = """
    attribute cars : Integer := 0;
    entry; then Open;
    state Open; state Full; state Broken;
    transition first Open accept A do assign cars := cars + 1 then Open;
    transition fills first Open accept B if cars > 100000 then Full;
    transition first Full accept B then Open;
    transition breaks first Open accept C if cars < 0 then Broken;
"""
SHEARS = """
    attribute left : Integer := 0;
    attribute right : Integer := 0;
    entry; then Even;
    state Even; state Odd;
    transition first Even accept A do assign left := left + 3 then Odd;
    transition first Odd accept A do assign right := right + 1 then Even;
"""
LOOSE_SHEARS = SHEARS + "transition first Even accept B do assign left := left + 1 then Even;"
BATCH = """
    attribute jobs : Integer := 0;
    entry; then Idle;
    state Idle; state Testing; state Working;
    transition first Idle accept A do assign jobs := jobs + 1 then Idle;
    transition first Idle accept B then Testing;
    transition first Testing if jobs > 0 then Working;
    transition first Testing if jobs <= 0 then Idle;
    transition first Working do assign jobs := jobs - 1 then Testing;
"""
METER = """
    in attribute rate : Real { assert constraint { rate >= 0.0 and rate <= 8.0 } }
    attribute level : Real := 0.0;
    attribute samples : Integer := 0;
    entry; then Sampling;
    state Sampling; state Alarm;
    transition first Sampling accept after 250 [ms]
        do action { assign level := (level * 3 + rate) / 4; then assign samples := samples + 1; } then Sampling;
    transition first Sampling accept A if level > 4.0 and samples > 2 then Alarm;
    transition first Alarm accept after 3600 [s] then Sampling;
"""


class Subject:
    """A machine with the events A, B and C, and at most one property."""

    def __init__(self, body: str, formula: str = "", method: Method = Method.AUTO, bound: int | None = None) -> None:
        directive = f"//@fsm:{formula}\n" if formula else ""
        events = "private import ScalarValues::*; private import SI::*; item def A; item def B; item def C;"
        project = load_project([Source("test.sysml", f"package P {{ {events} state def M {{\n{directive}{body} }} }}")])
        assert not project.has_errors, project.diagnostics
        (self.system,) = project.systems
        self.lowered = with_bounds(lower(self.system), analyse_ranges(self.system))
        self.engine = SmtEngine(self.lowered, method, bound)

    @property
    def formula(self) -> Expr:
        return self.lowered.define(self.system.properties[0].formula)

    @property
    def violation(self) -> Goal:
        assert self.formula.op is Op.GLOBALLY
        return Goal(not_(self.formula.args[0]), Moment.CONFIGURATION)

    def active(self, name: str) -> Expr:
        return self.lowered.define(atom(Fact.ACTIVE, f"M.{name}"))

    def run(self, answer: Answer, ends_dropped: bool = False) -> Run:
        assert answer.exists
        assert answer.path
        witness = witness_of(answer.path, self.system, self.lowered)
        return replay(self.system, witness, Influence(self.system).cone(self.system.formulas), ends_dropped)

    def invariant(self) -> Answer:
        return self.engine.reach(self.violation, (), Deadline(AMPLE))

    def liveness(self) -> Answer:
        monitor = monitor_of(not_(self.formula), self.lowered, self.system.tick, "negated")
        return self.engine.fair_run([monitor], Deadline(AMPLE))

    def deadlock(self) -> Answer:
        return self.engine.trap(TRUE, atom(Fact.MOVED, "M"), Deadline(AMPLE))

    def livelock(self) -> Answer:
        causes = [command.stimulus.cause for command in self.lowered.commands]
        return self.engine.livelock(causes.index(Cause.URGENT), Deadline(AMPLE))


def test_a_survey_reaches_past_a_large_count_and_proves_the_rest() -> None:
    subject = Subject(PARKING)
    goals = [Goal(subject.active(name), Moment.CONFIGURATION) for name in ("Open", "Full", "Broken")]
    goals += [Goal(atom(Fact.FIRED, f"M.{name}"), Moment.STEP) for name in ("fills", "breaks")]
    answers = subject.engine.survey(goals, Deadline(AMPLE))
    assert [answer.exists for answer in answers] == [True, True, False, True, False]


def test_a_jump_stops_where_the_guard_of_its_loop_does() -> None:
    subject = Subject(PARKING.replace("A do assign cars := cars + 1", "A if cars != 3000 do assign cars := cars + 3"))
    cars = var("M.cars", INT)
    goals = [Goal(lt(const(limit), cars), Moment.CONFIGURATION) for limit in (2999, 3000)]
    assert [answer.exists for answer in subject.engine.survey(goals, Deadline(AMPLE))] == [True, False]


def test_the_path_to_a_deep_goal_is_a_shortest_one() -> None:
    body = PARKING + "transition first Open accept C do assign cars := cars + 2 then Open;"
    subject = Subject(body, "ltl G cars != 81")
    assert len(subject.run(subject.invariant()).steps) == 41


def test_a_real_filter_is_followed_exactly() -> None:
    assert Subject(METER, "ltl G level < 8.0").invariant().exists is False
    subject = Subject(METER, "ltl G level < 4.0")
    assert len(subject.run(subject.invariant()).steps) == 6  # 2, 3.5 and 4.625, with a wait before each


def test_an_equation_between_counters_is_found_without_spacer() -> None:
    answer = Subject(SHEARS, "ltl G (right == 50 -> left >= 150)", Method.INDUCTION).invariant()
    assert (answer.exists, answer.induction.depth) == (False, 1)


def test_an_inequality_between_counters_needs_spacer() -> None:
    formula = "ltl G left + 1 != 2 * right"
    answer = Subject(LOOSE_SHEARS, formula).invariant()
    assert (answer.exists, answer.engine, answer.induction.depth) == (False, "spacer", 1)
    answer = Subject(LOOSE_SHEARS, formula, Method.INDUCTION, bound=5).invariant()
    assert (answer.exists, answer.depth, answer.reason) == (None, 5, "the bound of 5 steps was reached")


def test_bounded_search_proves_nothing() -> None:
    subject = Subject(PARKING, "ltl G cars >= 0", Method.BMC)
    for answer in (subject.invariant(), subject.deadlock(), subject.engine.dead_end(Deadline(AMPLE))):
        assert (answer.exists, answer.depth) == (None, 20)
    answer = Subject(BATCH, "ltl G F Idle", Method.BMC, bound=4).liveness()
    assert (answer.exists, answer.depth) == (None, 4)


def test_false_bounds_and_hints_are_not_believed() -> None:
    subject, cars = Subject(PARKING, "ltl G cars < 7"), var("M.cars", INT)
    state = tuple(replace(each, high=3) if each.term is cars else each for each in subject.lowered.state)
    subject.engine = SmtEngine(replace(subject.lowered, state=state), Method.AUTO, None, [le(cars, const(5))])
    assert len(subject.run(subject.invariant()).steps) == 7


@pytest.mark.parametrize("lemma", [TRUE, lt(var("M.right", INT), const(50)), lt(ZERO, ZERO)])
def test_a_wrong_invariant_from_spacer_is_no_proof(lemma: Expr, monkeypatch: pytest.MonkeyPatch) -> None:
    def mistaken(*_: object):
        yield 0
        return lemma

    monkeypatch.setattr(prover, "spacer", mistaken)
    answer = Subject(SHEARS, "ltl G right != 50").invariant()
    assert answer.exists is None
    assert "failed its independent check" in answer.reason


def test_a_passed_deadline_gives_no_answer() -> None:
    subject, deadline = Subject(BATCH, "ltl G jobs >= 0"), Deadline(0)
    engine = subject.engine
    answers = [engine.reach(subject.violation, (), deadline), engine.fair_run((), deadline), engine.dead_end(deadline)]
    answers += [*engine.survey([subject.violation], deadline), engine.trap(TRUE, TRUE, deadline)]
    assert {(answer.exists, answer.reason) for answer in answers} == {(None, deadline.reason)}
    assert subject.invariant().exists is False


def test_an_irrational_run_is_not_known() -> None:
    subject = Subject("in attribute x : Real; entry; then S; state S;", "ltl G x * x != 2.0", Method.BMC)
    answer = subject.invariant()
    assert (answer.exists, answer.reason) == (None, "the run that Z3 found needs irrational numbers")


def test_a_condition_on_a_missing_variable_is_refused() -> None:
    with pytest.raises(ValueError, match="elsewhere is not a variable"):
        Subject(PARKING).engine.trap(lt(var("elsewhere", INT), ZERO), TRUE, Deadline(AMPLE))


def test_a_remainder_has_the_sign_of_its_left_operand() -> None:
    body = PARKING.replace("cars + 1", "cars - 1")
    assert Subject(body, "ltl G (cars % 3 <= 0 && cars % -3 > -3)").invariant().exists is False
    subject = Subject(body, "ltl G cars % 3 != -2")
    assert len(subject.run(subject.invariant()).steps) == 2


@pytest.mark.parametrize(("first", "steps"), [(2, 3), (0, 1)])
def test_a_path_to_a_fault_ends_with_the_step_that_fails(first: int, steps: int) -> None:
    subject = Subject(f"""
        attribute n : Integer := {first}; attribute share : Real := 0.0;
        entry; then S; state S;
        transition first S accept A do action {{ assign share := 1 / n; then assign n := n - 1; }} then S;
    """)
    (fault,) = {fault for command in subject.lowered.commands for fault in command.faults}
    answer = subject.engine.reach(Goal(fault, Moment.START_OR_STEP), (), Deadline(AMPLE))
    assert len(subject.run(answer, ends_dropped=True).steps) == steps


def test_a_goal_can_be_met_by_the_start() -> None:
    subject = Subject("in attribute x : Integer; entry; if x > 9 then S; if x <= 9 then T; state S; state T;")
    fired = any_of(atom(Fact.FIRED, each.path) for each in subject.system.transition.values() if each.guard_span)
    goal = Goal(fired, Moment.START_OR_STEP)
    assert subject.run(subject.engine.reach(goal, (), Deadline(AMPLE))).steps == ()
    goals = [goal, replace(goal, moment=Moment.STEP)]
    assert [answer.exists for answer in subject.engine.survey(goals, Deadline(AMPLE))] == [True, False]


@pytest.mark.parametrize(("body", "formula"), [(BATCH, "G F Idle"), (METER, "G (Alarm -> F Sampling)")])
def test_liveness_that_rests_on_counting_down(body: str, formula: str) -> None:
    assert Subject(body, f"ltl {formula}").liveness().exists is False


def test_a_lasso_is_fair_and_breaks_the_property() -> None:
    subject = Subject("//@fsm:fair A\n" + BATCH, "ltl F G Idle")
    run = subject.run(subject.liveness())
    assert run.unfairness(time_must_pass=False) is None
    assert run.truth(subject.system.properties[0].formula) == NO


def test_a_run_that_counts_for_ever_exists_without_a_lasso() -> None:
    answer = Subject(METER, "ltl F Alarm").liveness()
    assert (answer.exists, answer.engine, answer.path) == (True, "recurrence", None)


def test_a_long_count_is_not_taken_for_an_endless_one() -> None:
    body = """
        attribute n : Integer; entry; then S; state S; state T;
        transition first S if n < 1000000 do assign n := n + 1 then S;
        transition first S if n >= 1000000 then T;
    """
    assert Subject(body, "ltl F T").liveness().exists is False
    assert Subject(body).livelock().exists is False
    assert Subject(body.replace("n + 1", "n - 1")).livelock().exists is True


@pytest.mark.parametrize("body", [PARKING, SHEARS, BATCH, METER, "//@fsm:fair B\n" + BATCH])
def test_ordinary_models_have_no_deadlock_or_dead_end(body: str) -> None:
    subject = Subject(body, method=Method.INDUCTION)
    assert subject.deadlock().exists is False
    assert subject.engine.dead_end(Deadline(AMPLE)).exists is False


def test_a_deadlock_in_the_data_is_found_by_a_shortest_path() -> None:
    subject = Subject(SHEARS.replace("Odd accept A", "Odd accept A if left != 3 * right + 3 or right != 6"))
    assert len(subject.run(subject.deadlock()).steps) == 13


def test_fairness_that_can_no_longer_be_met_is_a_dead_end() -> None:
    subject = Subject("//@fsm:fair cars < 4\n" + PARKING)
    assert len(subject.run(subject.engine.dead_end(Deadline(AMPLE))).steps) == 4


@pytest.mark.parametrize(("below", "livelocks"), [("x < 2.0", False), ("x < 9.0", True)])
def test_a_livelock_needs_steady_inputs(below: str, livelocks: bool) -> None:
    subject = Subject(f"""
        in attribute x : Real; entry; then Low; state Low; state High;
        transition first Low if x > 5.0 then High;
        transition first High if {below} then Low;
    """)
    answer = subject.livelock()
    assert answer.exists is livelocks
    if livelocks:
        run = subject.run(answer)
        assert len({tuple(step.inputs.values()) for step in run.steps[run.loop_start :]}) == 1


@pytest.mark.parametrize(
    ("body", "formula", "fails"),
    [
        (BATCH, "AG EF jobs == 0", False),
        (PARKING, "AG EF cars == 0", True),
        (BATCH, "EF jobs == 12 && AG jobs >= 0", False),
        (BATCH, "EF jobs < 0 || AG Idle", True),
        (BATCH, "AG (B -> AF Idle)", False),
        (BATCH, "AG AF Testing", True),
        (BATCH, "AG (Working -> AX Testing)", False),
        (BATCH, "AG (Testing -> AX Idle)", True),
        (BATCH, "AG (Testing -> EX Idle)", True),
        (BATCH, "E[Idle U jobs == 3]", False),
        (BATCH, "EG Idle", False),
        (METER, "EF rate > 7.0", False),
        (METER, "E[rate > 1.0 U Alarm]", True),  # it must hold whatever the first input is
    ],
)
def test_ctl(body: str, formula: str, fails: bool) -> None:
    subject = Subject(body, f"ctl {formula}")
    answer = subject.engine.refute_ctl(subject.formula, Deadline(AMPLE))
    assert answer.exists is fails
    if answer.path:
        subject.run(answer)


def test_other_ctl_is_not_known() -> None:
    subject = Subject(BATCH, "ctl AF AG Idle")
    answer = subject.engine.refute_ctl(subject.formula, Deadline(AMPLE))
    assert (answer.exists, answer.depth) == (None, None)
    assert "CTL" in answer.reason


def test_answers_repeat_and_leave_no_thread() -> None:
    threads = threading.active_count()
    first, second = (Subject(METER, "ltl G !Alarm").invariant() for _ in range(2))
    assert first.exists
    assert first == second
    assert threading.active_count() == threads
