"""The states that no run reaches, and the transitions that none fires."""

from collections.abc import Iterable

from statecert.analysis.intervals import Box
from statecert.base.diagnostics import Code, Diagnostic
from statecert.engines.base import Answer
from statecert.model.chart import Machine, Shape, Signal, State, Transition, Trigger
from statecert.model.expr import Fact, Op, atom, node, variables_of
from statecert.model.system import Role
from statecert.model.text import range_text
from statecert.verify.findings import listed
from statecert.verify.hints import directive_text, unscheduling
from statecert.verify.survey import Survey


class DeadParts:
    def __init__(self, survey: Survey) -> None:
        self._survey, self._findings = survey, survey.findings
        self._bench, self._system = survey.bench, survey.bench.system
        self.unreachable: list[State] = []
        self.dead: list[Transition] = []
        self.is_decided = True

    def check(self) -> None:
        for machine in self._system.written_machines:
            self._check_dead_parts(machine)

    def _check_dead_parts(self, machine: Machine) -> None:
        reached = {
            s: self._survey.answer(atom(Fact.PASSED if s.shape is Shape.CHOICE else Fact.ACTIVE, s.path))
            for s in machine.states
        }
        for choice in (state for state in machine.states if state.shape is Shape.CHOICE):
            passing = (reached[choice], self._survey.answer(atom(Fact.NO_BRANCH, choice.path)))
            if found := next((answer for answer in passing if answer.exists), None):
                reached |= dict.fromkeys(machine.lineage[choice], found)  # a step may only pass through them
            elif doubt := next((answer for answer in passing if answer.exists is None), None):
                reached |= {each: doubt for each in machine.lineage[choice] if reached[each].exists is False}
        fired = {each: self._survey.answer(atom(Fact.FIRED, each.path)) for each in machine.transitions}
        limit = self._findings.side_checks.own_limit
        bounded = (f"this holds within {limit}",) if limit else ()
        for state in machine.states:
            if reached[state].exists is False and not state.is_implicit:
                self.unreachable.append(state)
                if reached[machine.lineage[state][-2]].exists is not False:
                    message = f"{'Action' if state.is_action else 'State'} {state.name} is unreachable."
                    self._findings.add(Diagnostic(Code.W_UNREACHABLE_STATE, message, state.span, bounded), about=state)
        for transition in machine.transitions:
            if fired[transition].exists is False and transition.joins and transition.in_activity:
                self.dead.append(transition)
                if reached[machine.lineage[transition.source][-2]].exists:
                    self._report_join(transition, bounded)
            elif fired[transition].exists is False and not transition.is_implied:
                self.dead += [] if transition.trigger is Trigger.INITIAL else [transition]
                if reached[transition.source].exists:
                    self._report_dead(machine, transition, bounded)
        open_ones: list[tuple[str, Answer]] = [
            (s.name, a) for s, a in reached.items() if a.exists is None and not s.is_implicit
        ]
        asked = (each for each in fired if each.trigger is not Trigger.INITIAL)
        written = (each for each in asked if not (each.is_implied and each.source.is_hidden))
        open_ones += [(each.name, fired[each]) for each in written if fired[each].exists is None]
        if open_ones:
            self.is_decided = False
            question = f"any run reaches {listed([name for name, _ in open_ones], 'or')}"
            self._findings.undecided(question, open_ones[0][1].reason, machine.top.span)

    def _report_join(self, join: Transition, bounded: tuple[str, ...]) -> None:
        notes = ("the branches that it waits for are never all done", *bounded)
        hint = "branches of which only one is taken end in a merge"
        message = f"The join {join.joins} never completes." if join.joins != "join" else "This join never completes."
        self._findings.add(Diagnostic(Code.W_DEAD_TRANSITION, message, join.span, notes, hint), about=join)

    def _report_dead(self, machine: Machine, transition: Transition, bounded: tuple[str, ...]) -> None:
        may_fire, is_asked = atom(Fact.MAY_FIRE, transition.path), True
        if may_fire not in self._survey.answers:
            may_fire = atom(Fact.BRANCH_OPEN, transition.path)
            is_asked = transition.is_decision or bool(self._survey.answer(atom(Fact.PASSED, transition.path)).exists)
        if transition.guard_span and is_asked and self._survey.answer(may_fire).exists is False:
            if (
                transition.trigger is not Trigger.INITIAL
                or not transition.source.children
                or not self._is_bypassed(transition)
            ):
                message = f"Unsatisfiable guard [{transition.guard_span.one_line}] on transition {transition.name}."
                notes = (*self._ranges_for(transition), *bounded)
                diagnostic = Diagnostic(Code.W_EFSM_UNSATISFIABLE_GUARD, message, transition.guard_span, notes)
                self._findings.add(diagnostic, about=transition)
        elif transition.trigger is not Trigger.INITIAL:
            is_step = transition.in_activity and not transition.is_decision
            message = f"Transition {transition.name} never fires."
            message = f"Action {transition.source.name} never completes." if is_step else message
            rivals = (each for each in machine.transitions if machine.contains(transition.source, each.source))
            why, hint = self._never_arrives(machine, transition) or (self._why_dead(transition), unscheduling(rivals))
            diagnostic = Diagnostic(Code.W_DEAD_TRANSITION, message, transition.span, (why, *bounded), hint)
            self._findings.add(diagnostic, about=transition)

    def _never_arrives(self, machine: Machine, transition: Transition) -> tuple[str, str] | None:
        """The reason and the advice, if nothing can give the machine the transition's event."""
        system, wanted = self._system, transition.signal
        met = (Signal(each.event) for each in system.rendezvous if machine in each.machines)
        arriving = (*machine.external, *system.queued[machine], *met)
        if wanted is None or any(system.accepts(transition, each) for each in arriving):
            return None
        name = system.event[wanted.event].name
        place = machine.name + (f" through {self._bench.narrator.short(wanted.port)}" if wanted.port else "")
        hint = f"if the environment can send it, say so with {directive_text(f'external {name}', transition.span)}"
        return f"{name} is not external, and nothing sends it to {place}", hint

    def _is_bypassed(self, initial: Transition) -> bool:
        """Its state is only ever entered through a named substate."""
        siblings = (
            each for each in self._system.transition.values() if each.is_decision and each.source is initial.source
        )
        asked = [atom(Fact.NO_BRANCH, initial.source.path), *(atom(Fact.FIRED, each.path) for each in siblings)]
        return not any(self._survey.answer(each).exists for each in asked)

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
        is_of_a_configuration = atom(Fact.MAY_FIRE, transition.path) in self._survey.answers
        if Box(dict(known)).assuming(guard) and not is_of_a_configuration:
            yield "no step that reads it finds it true"
        elif Box(dict(known)).assuming(guard):
            yield f"no reachable configuration with {transition.source.name} active satisfies it"

    def _why_dead(self, transition: Transition) -> str:
        if transition.trigger is Trigger.TIMER:
            return f"{transition.source.name} is always left before the timer expires, or the guard is false by then"
        if transition.trigger is Trigger.EVENT:
            return (
                "its event never arrives while it is enabled, or an inner or higher-priority transition always takes it"
            )
        if not transition.awaits_completion and any(each.written for each in self._system.machines):
            return "whenever its cond holds, another transition comes first"
        return f"{transition.source.name} never completes, or another transition always comes first"
