"""The built-in checks that ask what can and cannot happen: dead parts, faults, ties and races."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from statecert.analysis.intervals import Box
from statecert.base.diagnostics import Code, Diagnostic
from statecert.base.source import Span
from statecert.engines.base import Answer, Goal, Moment
from statecert.model.chart import Machine, Shape, State, Transition, Trigger, statements_in
from statecert.model.expr import Expr, Fact, Op, atom, node, variables_of
from statecert.model.system import Role
from statecert.model.text import range_text
from statecert.simulate.runs import Run
from statecert.verify.findings import Findings, listed
from statecert.verify.stopping import Standing
from statecert.verify.workbench import Workbench

_FAULTS = (Fact.NO_BRANCH, Fact.DIVISION_BY_ZERO, Fact.LOOP_LIMIT)
_STEP_FACTS = (Fact.FIRED, Fact.PASSED, Fact.BRANCH_OPEN, Fact.TIE, Fact.RACE, Fact.TIMER_SPENT)


class Reachability:
    def __init__(self, bench: Workbench, findings: Findings) -> None:
        self._bench, self._findings, self._system = bench, findings, bench.system
        lowered = bench.lowered
        commands = (lowered.start, *lowered.commands)
        happenings = [each for command in commands for each in command.facts if each.value[0] in _STEP_FACTS]
        self._goals = findings.assessment.goals | {each: Goal(each, Moment.START_OR_STEP) for each in happenings}
        self._sinks = {
            leaf: when for machine in self._system.machines for leaf, when in Standing(machine).sinks().items()
        }
        for condition in (*lowered.definitions, *self._sinks.values()):
            self._goals[condition] = Goal(lowered.define(condition), Moment.CONFIGURATION)
        self._deadline = bench.deadline("the built-in checks")
        self._answers = dict(
            zip(self._goals, bench.engine().survey(list(self._goals.values()), self._deadline), strict=True)
        )
        self._deadline = bench.deadline("the traces of the findings")
        self.unreachable: list[State] = []
        self.dead: list[Transition] = []
        self.is_decided = True

    def _answer(self, condition: Expr) -> Answer:
        return self._answers.get(condition, Answer(False, "lowering"))

    def _happenings(self, fact: Fact, question: str) -> Iterator[Expr]:
        asked = [each for each in self._answers if each.op is Op.ATOM and each.value[0] is fact]
        if undecided := next((self._answers[each] for each in asked if self._answers[each].exists is None), None):
            self._findings.undecided(question, undecided.reason)
        return (each for each in asked if self._answers[each].exists)

    def _run_to(self, condition: Expr, ends_dropped: bool = False) -> Run | None:
        return self._findings.run_to(self._goals[condition], self._deadline, ends_dropped)

    def check(self) -> None:
        self._check_faults()
        self._check_queues()
        for machine in self._system.machines:
            self._check_dead_parts(machine)
        self._check_sinks()
        self._check_ties()
        self._check_races()
        for spent in self._happenings(Fact.TIMER_SPENT, "a timer can expire with its guard false"):
            timer = self._system.transition[spent.name]
            message = f"The timer of transition {timer.name} can expire while its guard is false."
            hint = "it does not start again until the state is entered again"
            self._findings.add(
                Diagnostic(Code.W_TIMER_SPENT, message, timer.span, help=None if timer.repeats else hint),
                self._run_to(spent),
            )

    def _spans(self) -> dict[str, Span]:
        system = self._system
        spans = [each.span for each in system.attributes]
        spans += [
            each.span for machine in system.machines for block in machine.blocks() for each in statements_in(block)
        ]
        return {
            span.key: span for span in (*spans, *(each.guard_span or each.span for each in system.transition.values()))
        }

    def _check_faults(self) -> None:
        dropped = "the step is dropped, so no property can be proved"
        for fault in self._happenings(Fact.NO_BRANCH, "every choice has a branch to take"):
            state = self._system.state[fault.name]
            what = (
                f"The choice {state.name} can be reached"
                if state.shape is Shape.CHOICE
                else f"{state.name} can be entered"
            )
            diagnostic = Diagnostic(
                Code.W_INCOMPLETE_CHOICE,
                f"{what} with no branch to take.",
                state.span,
                (dropped,),
                "add an else branch",
            )
            self._findings.add(diagnostic, self._run_to(fault, True))
        for fact, code, message, question in (
            (Fact.DIVISION_BY_ZERO, Code.E_DIVISION_BY_ZERO, "This can divide by zero.", "a divisor can be zero"),
            (
                Fact.LOOP_LIMIT,
                Code.W_LOOP_LIMIT,
                "This loop can run for more rounds than are unrolled.",
                "every loop ends",
            ),
        ):
            for fault in self._happenings(fact, question):
                self._findings.add(
                    Diagnostic(code, message, self._spans()[fault.name], (dropped,)), self._run_to(fault, True)
                )

    def _check_queues(self) -> None:
        for full in self._findings.assessment.default_queues:
            machine, answer = self._system.machine[full.name], self._answer(full)
            if answer.exists is None:
                self._findings.undecided(f"the queue of {machine.name} can fill", answer.reason, machine.top.span)
            elif answer.exists:
                message = f"The queue of {machine.name} can fill its default {machine.capacity} places."
                hint = "results are bounded; if the design has a limit, state it with //@fsm:queue N"
                self._findings.add(
                    Diagnostic(Code.W_QUEUE_BOUND, message, machine.top.span, help=hint), self._run_to(full, True)
                )

    def _check_dead_parts(self, machine: Machine) -> None:
        reached = {
            s: self._answer(atom(Fact.PASSED if s.shape is Shape.CHOICE else Fact.ACTIVE, s.path))
            for s in machine.states
        }
        for choice in (state for state in machine.states if state.shape is Shape.CHOICE):
            passing = (reached[choice], self._answer(atom(Fact.NO_BRANCH, choice.path)))
            if found := next((answer for answer in passing if answer.exists), None):
                reached |= dict.fromkeys(machine.lineage[choice], found)  # a step may only pass through them
        fired = {each: self._answer(atom(Fact.FIRED, each.path)) for each in machine.transitions}
        bounded = ("this holds within the default queue bound",) if self._findings.assessment.fills_a_queue else ()
        for state in machine.states:
            if reached[state].exists is False and not state.is_implicit:
                self.unreachable.append(state)
                if reached[machine.lineage[state][-2]].exists is not False:
                    self._findings.add(
                        Diagnostic(Code.W_UNREACHABLE_STATE, f"State {state.name} is unreachable.", state.span, bounded)
                    )
        for transition in machine.transitions:
            if fired[transition].exists is False:
                self.dead += [] if transition.trigger is Trigger.INITIAL else [transition]
                if reached[transition.source].exists:
                    self._report_dead(transition, bounded)
        open_ones: list[tuple[str, Answer]] = [
            (s.name, a) for s, a in reached.items() if a.exists is None and not s.is_implicit
        ]
        open_ones += [(t.name, a) for t, a in fired.items() if a.exists is None and t.trigger is not Trigger.INITIAL]
        if open_ones:
            self.is_decided = False
            question = f"any run reaches {listed([name for name, _ in open_ones], 'or')}"
            self._findings.undecided(question, open_ones[0][1].reason, machine.top.span)

    def _report_dead(self, transition: Transition, bounded: tuple[str, ...]) -> None:
        may_fire, is_asked = atom(Fact.MAY_FIRE, transition.path), True
        if may_fire not in self._answers:
            may_fire = atom(Fact.BRANCH_OPEN, transition.path)
            is_asked = transition.is_decision or bool(self._answer(atom(Fact.PASSED, transition.path)).exists)
        if transition.guard_span and is_asked and self._answer(may_fire).exists is False:
            if (
                transition.trigger is not Trigger.INITIAL
                or not transition.source.children
                or not self._is_bypassed(transition)
            ):
                message = f"Unsatisfiable guard [{transition.guard_span.one_line}] on transition {transition.name}."
                notes = (*self._ranges_for(transition), *bounded)
                self._findings.add(Diagnostic(Code.W_EFSM_UNSATISFIABLE_GUARD, message, transition.guard_span, notes))
        elif transition.trigger is not Trigger.INITIAL:
            message = f"Transition {transition.name} never fires."
            self._findings.add(
                Diagnostic(Code.W_DEAD_TRANSITION, message, transition.span, (self._why_dead(transition), *bounded))
            )

    def _is_bypassed(self, initial: Transition) -> bool:
        """Its state is only ever entered through a named substate."""
        siblings = (
            each for each in self._system.transition.values() if each.is_decision and each.source is initial.source
        )
        asked = [atom(Fact.NO_BRANCH, initial.source.path), *(atom(Fact.FIRED, each.path) for each in siblings)]
        return not any(self._answer(each).exists for each in asked)

    def _ranges_for(self, transition: Transition) -> Iterable[str]:
        ranges, narrator, guard = (
            self._bench.ranges,
            self._bench.narrator,
            node(Op.AND, transition.condition, transition.guard),
        )
        known = ranges.given | (
            ranges.overall if transition.is_decision else ranges.by_state.get(transition.source, {})
        )
        inputs = {each.term for each in self._system.with_role(Role.INPUT)}
        for term in variables_of(guard):
            if term.sort.is_numeric and term in known:
                where = (
                    "by its declared range"
                    if term in inputs
                    else ""
                    if transition.is_decision
                    else f"in {transition.source.name}"
                )
                yield f"{narrator.name_of(term)} is within {range_text(*known[term].bounds)} {where}".rstrip()
        if Box(dict(known)).assuming(guard):
            yield f"no reachable configuration with {transition.source.name} active satisfies it"

    def _why_dead(self, transition: Transition) -> str:
        if transition.trigger is Trigger.TIMER:
            return f"{transition.source.name} is always left before the timer expires, or the guard is false by then"
        if transition.trigger is Trigger.EVENT:
            return (
                "its event never arrives while it is enabled, or an inner or higher-priority transition always takes it"
            )
        return f"{transition.source.name} never completes, or another transition always comes first"

    def _check_sinks(self) -> None:
        for state, condition in self._sinks.items():
            if (answer := self._answers[condition]).exists is None:
                self._findings.undecided(f"the machine can stop for good in {state.name}", answer.reason, state.span)
            elif answer.exists:
                message = f"The machine can stop for good in {state.name}, which has no way out."
                hint = "if that is meant, put //@fsm:final before the state"
                self._findings.add(
                    Diagnostic(Code.W_SINK_STATE, message, state.span, help=hint), self._run_to(condition)
                )

    def _check_ties(self) -> None:
        by_source: dict[State, list[Expr]] = defaultdict(list)
        for tie in self._happenings(Fact.TIE, "transitions can tie"):
            by_source[self._system.transition[tie.name].source].append(tie)
        said: set[Transition] = set()
        for tie in (each for ties in by_source.values() for each in ties):
            if (transition := self._system.transition[tie.name]) in said:
                continue
            run = self._run_to(tie)
            ties = (run.steps[-1] if run.steps else run.start).ties if run else []
            rivals = next((each for each in ties if transition in each), [transition])
            said.update(rivals)
            others = [f"{each.name} (line {each.span.line})" for each in rivals if each is not transition]
            message = f"Transition {transition.name} can be enabled together with {listed(others) or 'another'}."
            hint = "each is explored; to pick one, make the guards exclude each other or give a Priority"
            self._findings.add(Diagnostic(Code.W_NONDETERMINISM, message, transition.span, help=hint), run)

    def _check_races(self) -> None:
        shared = {each.term.name: each for each in self._system.with_role(Role.VARIABLE)}
        for race in self._happenings(Fact.RACE, "the order of regions matters"):
            receiver = self._system.machine.get(race.name.removesuffix("#queue"))
            if race.name in shared:
                what, span = (
                    f"one writes {self._bench.narrator.short(race.name)} and another reads or writes it",
                    shared[race.name].span,
                )
            elif receiver:
                what, span = f"several send to {receiver.name}", receiver.top.span
            else:
                continue
            message = f"The order of the regions can change the result: in one step {what}."
            self._findings.add(
                Diagnostic(Code.W_REGION_RACE, message, span, ("regions fire in the order they are declared",)),
                self._run_to(race),
            )
