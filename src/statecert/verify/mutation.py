"""Whether the proved properties notice a mutant."""

from dataclasses import replace

from statecert.engines.base import Goal, Moment
from statecert.model.expr import TRUE
from statecert.model.system import Logic, Property
from statecert.transform.mutants import Mutation
from statecert.verify.refutation import Refutation, Refuter
from statecert.verify.results import Outcome, Verdict
from statecert.verify.shapes import invariant_of, is_shown_by_finite_runs
from statecert.verify.side_conditions import SideConditionChecks, SideConditions
from statecert.verify.workbench import Workbench

_SHARE_OF_THE_TIME = 0.1


def judge_mutant(original: Workbench, mutation: Mutation, proved: tuple[int, ...]) -> tuple[Outcome, str | None]:
    """The outcome, and the property that kills it. All the work on one mutant gets a share of one property's time."""
    system, options = mutation.rewriting.of(original.system), original.options
    original.engine().survey([Goal(TRUE, Moment.CONFIGURATION)], original.deadline("preparing the mutants"))
    bench = Workbench(
        system, replace(options, timeout=options.timeout * _SHARE_OF_THE_TIME), original.announce, original
    )
    claims, deadline = [system.properties[each] for each in proved], bench.deadline("a mutant")

    def refutation(claim: Property, known: SideConditions) -> Refutation:
        refuter = Refuter(bench, known, claim.formula, claim.logic, options.engine)
        with refuter.engine.without_paths():
            return refuter.refute(claim.formula, deadline)

    # A finite run that breaks a property kills the mutant whatever else is so, and is often found long before the rest.
    answers = {}
    observed, claims = [e for e in claims if e.observer], [e for e in claims if not e.observer]
    for claim in claims if not system.assumptions else ():
        if invariant_of(claim.formula) is not None:
            answers[claim] = refutation(claim, SideConditions()).answer
            if answers[claim].exists:
                return Outcome.KILLED, claim.id
    with bench.engine().without_paths():
        known = SideConditionChecks(bench, deadline).side_conditions()
    for claim in (each for each in claims if each not in answers):
        found = refutation(claim, known)
        is_finite = is_shown_by_finite_runs(claim.formula, False) if claim.logic is Logic.CTL else found.is_by_prefix
        if found.answer.exists and (is_finite or known.fills_a_queue is known.passes_order_limit is False):
            return Outcome.KILLED, claim.id
        answers[claim] = found.answer
    is_proved = _has_all_runs(known) and all(each.exists is False for each in answers.values())
    for claim in observed:
        from statecert.verify.conversations import judge_conversation

        # Of a piece of a system, the whole would be judged, and that has no mutation.
        verdict = (
            None if system.whole else judge_conversation(system, claim, known, bench.options, bench.announce).verdict
        )
        if verdict is Verdict.VIOLATED:
            return Outcome.KILLED, claim.id
        is_proved &= verdict is Verdict.PROVED
    return Outcome.SURVIVED if is_proved else Outcome.UNDECIDED, None


def _has_all_runs(known: SideConditions) -> bool:
    flaws = (
        known.drops_steps,
        known.fills_a_queue,
        known.passes_order_limit,
        known.passes_timer_limit,
        known.has_dead_ends,
        known.has_timeless_ends,
    )
    return all(flaw is False for flaw in flaws) and bool(known.starts and known.meets_assumptions_in_time)
