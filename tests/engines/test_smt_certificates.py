"""Certificates, checked by a solver that had no part in finding them."""

import os
from dataclasses import replace
from fractions import Fraction
from itertools import product

import pytest

from engines.test_smt_engine import AMPLE, BATCH, LOOSE_SHEARS, METER, PARKING, SHEARS, Subject
from statecert.engines.base import Deadline, Goal, Induction, Moment
from statecert.engines.smt.certificates import certificate_text
from statecert.engines.smt.engine import SmtEngine
from statecert.engines.smt.method import Method
from statecert.engines.smt.smtlib import condition_text
from statecert.lower.monitor import monitor_of
from statecert.lower.transition_system import Command, TransitionSystem, Variable
from statecert.model.build import all_of, eq, evaluator, ite, le, lt, not_
from statecert.model.expr import FALSE, INT, ONE, TRUE, ZERO, Expr, Fact, Op, atom, const, node, var
from statecert.model.witness import Cause, Stimulus


def answers_of(script: str) -> list[str]:
    if os.environ.get("CI"):
        import cvc5
    else:
        cvc5 = pytest.importorskip("cvc5")
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("incremental", "true")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "certificate")
    printed = []
    while not (command := parser.nextCommand()).isNull():
        printed.append(command.invoke(solver, parser.getSymbolManager()).strip())
    return [text for text in printed if text]


def checked(induction: Induction) -> list[str]:
    return answers_of(certificate_text(induction, "a title\n(assert false)"))


def counters(first: dict[Expr, Expr], updates: dict[Expr, Expr]) -> TransitionSystem:
    start = Command(Stimulus(Cause.START), TRUE, TRUE, first, {}, {})
    wait, step = (Command(Stimulus(Cause.WAIT), TRUE, TRUE, each, {}, {}) for each in ({}, updates))
    return TransitionSystem(
        tuple(Variable(term, term.name) for term in first), (), (), (), start, (wait, step), {}, (), ()
    )


@pytest.mark.parametrize(
    ("body", "formula"),
    [
        (PARKING, "G !Broken"),
        (SHEARS, "G (right == 50 -> left >= 150)"),
        (LOOSE_SHEARS, "G left + 1 != 2 * right"),
        (SHEARS, "G left % 3 != 1"),
        (METER, "G level + rate < 16.0"),
    ],
)
def test_the_certificate_of_a_proof_passes(body: str, formula: str) -> None:
    induction = Subject(body, f"ltl {formula}").invariant().induction
    assert checked(induction) == ["unsat"] * (induction.depth + 2)


def test_goals_on_steps_and_under_monitors_have_certificates() -> None:
    subject = Subject(PARKING)
    answer = subject.engine.reach(Goal(atom(Fact.FIRED, "M.breaks"), Moment.START_OR_STEP), (), Deadline(AMPLE))
    assert set(checked(answer.induction)) == {"unsat"}
    subject = Subject(BATCH, "ltl G (Working -> X jobs >= 0)")
    monitor = monitor_of(not_(subject.formula), subject.lowered, subject.system.tick, "negated")
    answer = subject.engine.reach(Goal(monitor.settled, Moment.CONFIGURATION), [monitor], Deadline(AMPLE))
    assert set(checked(answer.induction)) == {"unsat"}


def test_each_kind_of_damage_fails_its_own_check() -> None:
    induction, cars = Subject(PARKING, "ltl G cars >= 0").invariant().induction, var("M.cars", INT)
    assert checked(replace(induction, invariant=le(ZERO, cars))) == ["unsat", "unsat", "unsat"]
    assert checked(replace(induction, invariant=le(ONE, cars))) == ["sat", "unsat", "unsat"]
    assert checked(replace(induction, invariant=eq(cars, ZERO))) == ["unsat", "sat", "unsat"]
    assert checked(replace(induction, invariant=TRUE)) == ["unsat", "unsat", "sat"]
    assert "sat" in answers_of(certificate_text(induction, "").replace("(+ |M.cars@| 1)", "(- |M.cars@| 1)"))


def test_a_goal_met_by_the_start_fails_the_certificate() -> None:
    subject = Subject("in attribute x : Integer; entry; if x > 9 then S; state S;")
    (initial,) = (each for each in subject.system.transition.values() if each.guard_span)
    goal = Goal(atom(Fact.FIRED, initial.path), Moment.START_OR_STEP)
    assert checked(Induction(subject.lowered, goal, TRUE)) == ["unsat", "unsat", "unsat", "sat"]


def test_induction_over_several_steps() -> None:
    terms = [var(name, INT) for name in "abcde"]
    rotation = dict(zip(terms, [*terms[1:], terms[0]], strict=True))
    system = counters({term: const(number) for number, term in enumerate(terms)}, rotation)
    goal = Goal(lt(terms[0], ZERO), Moment.CONFIGURATION)
    induction = SmtEngine(system, Method.INDUCTION, None).reach(goal, (), Deadline(AMPLE)).induction
    assert induction.depth > 1
    assert checked(induction) == ["unsat"] * (induction.depth + 2)
    assert "sat" in checked(replace(induction, depth=induction.depth - 1))


def test_any_name_is_quoted_safely() -> None:
    names = ["a|b", "a%7c%b", "a\\b", "and", "step", "t0_0", "x@0", "x", "µ\n) (assert false)", "", ".x"]
    terms = [var(name, INT) for name in names]
    system = counters({term: const(number) for number, term in enumerate(terms)}, {})
    invariant = all_of(eq(term, const(number)) for number, term in enumerate(terms))
    goal = Goal(eq(terms[0], terms[1]), Moment.CONFIGURATION)
    assert checked(Induction(system, goal, invariant)) == ["unsat", "unsat", "unsat"]
    assert checked(Induction(system, replace(goal, condition=TRUE), invariant)) == ["unsat", "unsat", "sat"]


def test_a_deep_shared_invariant_is_printed_in_linear_size() -> None:
    x, shared, other = var("x", INT), TRUE, FALSE
    for number in range(5_000):
        test = lt(x, const(number))
        shared, other = ite(test, shared, other), ite(test, other, shared)
    assert len(condition_text(shared, {x: "x"})) < 5_000 * 200


@pytest.mark.parametrize("op", [Op.DIV, Op.MOD])
def test_both_encodings_divide_as_the_model_does(op: Op) -> None:
    x, y = var("x", INT), var("y", INT)
    for left, right in product((-7, 0, 7), (-2, 0, 2)):
        expected = evaluator({x: left, y: right})(node(op, x, y))
        assert expected.value == (0 if not right else Fraction(left, right) if op is Op.DIV else left // 7)
        right_answer = all_of(eq(node(op, x, divisor), expected) for divisor in (y, const(right)))
        system = counters({x: const(left), y: const(right)}, {})
        engine, goal = SmtEngine(system, Method.BMC, 0), Goal(right_answer, Moment.CONFIGURATION)
        assert engine.reach(goal, (), Deadline(AMPLE)).exists
        is_start = all_of([eq(x, const(left)), eq(y, const(right))])
        assert set(checked(Induction(system, replace(goal, condition=not_(right_answer)), is_start))) == {"unsat"}
