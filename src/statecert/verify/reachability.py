"""The built-in checks that ask what can happen: faults, full queues, stops, ties and races."""

from collections import defaultdict

from statecert.base.diagnostics import Code, Diagnostic
from statecert.base.source import Span
from statecert.model.chart import Shape, State, Transition
from statecert.model.conflicts import MOST_RIVALS
from statecert.model.expr import Expr, Fact, atom
from statecert.model.statements import statements_in
from statecert.model.system import Role
from statecert.model.text import duration_text
from statecert.verify.findings import listed
from statecert.verify.hints import directive_text
from statecert.verify.survey import Survey

_DROPPED = "the step is dropped, so no property can be proved"


class Reachability:
    def __init__(self, survey: Survey) -> None:
        self._survey, self._findings = survey, survey.findings
        self._bench, self._system = survey.bench, survey.bench.system

    def check_what_is_left_out(self) -> None:
        self._check_faults()
        self._check_default_queues()
        self._check_declared_queues()
        self._check_order_limit()
        self._check_timer_limit()

    def check_what_happens(self) -> None:
        self._check_sinks()
        self._check_ties()
        if not any(each.written for each in self._system.machines):  # SCXML settles the order of regions
            self._check_races()
        for spent in self._survey.happenings(Fact.TIMER_SPENT, "a timer can expire with its guard false"):
            timer = self._system.transition[spent.name]
            message = f"The timer of transition {timer.name} can expire while its guard is false."
            hint = "it does not start again until the state is entered again"
            self._findings.add(
                Diagnostic(Code.W_TIMER_SPENT, message, timer.span, help=None if timer.repeats else hint),
                self._survey.run_to(spent),
                timer,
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
        for fault in self._survey.happenings(Fact.NO_BRANCH, "every choice has a branch to take"):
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
                (_DROPPED,),
                "add an else branch",
            )
            self._findings.add(diagnostic, self._survey.run_to(fault, True), state)
        for fact, code, message, question in (
            (Fact.DIVISION_BY_ZERO, Code.E_DIVISION_BY_ZERO, "This can divide by zero.", "a divisor can be zero"),
            (
                Fact.LOOP_LIMIT,
                Code.W_LOOP_LIMIT,
                "This loop can run for more rounds than are unrolled.",
                "every loop ends",
            ),
        ):
            for fault in self._survey.happenings(fact, question):
                self._findings.add(
                    Diagnostic(code, message, self._spans()[fault.name], (_DROPPED,)), self._survey.run_to(fault, True)
                )

    def _check_default_queues(self) -> None:
        for full in self._findings.side_checks.default_queues:
            machine, answer = self._system.machine[full.name], self._survey.answer(full)
            if answer.exists is None:
                self._findings.undecided(f"the queue of {machine.name} can fill", answer.reason, machine.top.span)
            elif answer.exists:
                message = f"The queue of {machine.name} can fill its default {machine.capacity} places."
                line = directive_text("queue N", machine.top.span)
                hint = f"results are bounded; if the design has a limit, state it with {line}"
                self._findings.add(
                    Diagnostic(Code.W_QUEUE_BOUND, message, machine.top.span, help=hint),
                    self._survey.run_to(full, True),
                    machine.name,
                )

    def _check_declared_queues(self) -> None:
        overflowing = set()
        for fault in self._survey.happenings(Fact.QUEUE_OVERFLOW, "a step can send more than a queue holds"):
            machine = self._system.machine[fault.name]
            message = f"One step can send {machine.name} more events than the {machine.capacity} that its queue holds."
            hint = f"declare a larger size with {directive_text('queue N', machine.top.span)}, or send less in one step"
            diagnostic = Diagnostic(Code.W_QUEUE_OVERFLOW, message, machine.top.span, (_DROPPED,), hint)
            self._findings.add(diagnostic, self._survey.run_to(fault, True), machine.name)
            overflowing.add(machine)
        for machine in self._system.machines:
            full = atom(Fact.QUEUE_FULL, machine.path)
            if machine.declared_capacity and machine not in overflowing and self._survey.answer(full).exists:
                message = f"The declared size of the queue of {machine.name}, {machine.capacity}, can block a step."
                note = "every verdict assumes that such a step is not taken, and that no event is lost"
                diagnostic = Diagnostic(Code.W_QUEUE_BLOCKS, message, machine.top.span, (note,))
                self._findings.add(diagnostic, self._survey.run_to(full, True), machine.name)

    def _check_order_limit(self) -> None:
        system = self._system
        for fact in self._survey.happenings(Fact.ORDER_LIMIT, "every order of the things in a step is explored"):
            machine = system.machine.get(fact.name)
            first = machine.top if machine else system.transition.get(fact.name) or system.state[fact.name]
            name = machine.name if machine else first.name
            message = f"In one step, more than {MOST_RIVALS} things conflict, of which the first is {name}."
            note = "only the order of the text is explored there, so no property can be proved"
            hint = "if the implementation keeps that order, say so with //@fsm:ordered or --ordered"
            diagnostic = Diagnostic(Code.W_ORDER_LIMIT, message, first.span, (note,), hint)
            self._findings.add(diagnostic, self._survey.run_to(fact), name if machine else first)

    def _check_timer_limit(self) -> None:
        for fact in self._survey.happenings(Fact.TIMER_LIMIT, "every length of a timer is explored"):
            timer = self._system.transition[fact.name]
            message = f"The timer of {timer.name} can be longer than {duration_text(self._system.longest(timer))}."
            note = "it has no bound that could be found, and longer ones are not explored, so no property can be proved"
            hint = "give a range to what it reads, or let it expire at any time with --untimed"
            diagnostic = Diagnostic(Code.W_TIMER_LIMIT, message, timer.span, (note,), hint)
            self._findings.add(diagnostic, self._survey.run_to(fact), timer)

    def _check_sinks(self) -> None:
        for state, condition in self._survey.sinks.items():
            if (answer := self._survey.answers[condition]).exists is None:
                self._findings.undecided(f"the machine can stop for good in {state.name}", answer.reason, state.span)
            elif answer.exists:
                message = f"The machine can stop for good in {state.name}, which has no way out."
                hint = f"if that is meant, put {directive_text('final', state.span)} before the state"
                self._findings.add(
                    Diagnostic(Code.W_SINK_STATE, message, state.span, help=hint), self._survey.run_to(condition), state
                )

    def _check_ties(self) -> None:
        by_source: dict[State, list[Expr]] = defaultdict(list)
        for tie in self._survey.happenings(Fact.TIE, "transitions can tie"):
            by_source[self._system.transition[tie.name].source].append(tie)
        said: set[Transition] = set()
        for tie in (each for ties in by_source.values() for each in ties):
            if (transition := self._system.transition[tie.name]) in said or transition.is_guess:
                continue
            run = self._survey.run_to(tie)
            ties = (run.steps[-1] if run.steps else run.start).ties if run else []
            rivals = next((each for each in ties if transition in each), [transition])
            said.update(rivals)
            others = [f"{each.name} (line {each.span.line})" for each in rivals if each is not transition]
            message = f"Transition {transition.name} can be enabled together with {listed(others) or 'another'}."
            hint = "each is explored; to pick one, make the guards exclude each other or give a Priority"
            self._findings.add(Diagnostic(Code.W_NONDETERMINISM, message, transition.span, help=hint), run, transition)

    def _check_races(self) -> None:
        shared = {each.term.name: each for each in self._system.written_attributes if each.role is not Role.TEMPORARY}
        for race in self._survey.happenings(Fact.RACE, "the order of regions matters"):
            receiver = self._system.machine.get(race.name.removesuffix("#queue"))
            if race.name in shared:
                name, span = self._bench.narrator.short(race.name), shared[race.name].span
                what = f"one writes {name} and another reads or writes it"
            elif receiver:
                name, span, what = receiver.name, receiver.top.span, f"several send to {receiver.name}"
            else:
                continue
            message = f"The order of the regions can change the result: in one step {what}."
            run = self._survey.run_to(race)
            stepping = run.steps[-1].stimulus.machines if run and run.steps else self._system.machines
            is_assumed = all(each.is_ordered for each in stepping if each.has_regions)
            order = "the order of the text is assumed" if is_assumed else "every order of the actions is explored"
            note = f"{order}; guards read the values from before the step"
            self._findings.add(Diagnostic(Code.W_REGION_RACE, message, span, (note,)), run, name)
