"""The built-in findings that a state graph calls for. A finding is a code, with a line where that is fixed."""

from itertools import pairwise

from differential.graphs import reaching, with_fair_run
from differential.ltl import has_run, names_a_time
from differential.state_graph import MOST_STEPS, StateGraph
from statecert.model.chart import Shape, Signal, Trigger
from statecert.model.expr import Fact, variables_of
from statecert.model.witness import Cause
from statecert.simulate.evaluate import evaluate
from statecert.transform.injector import with_injector

NEVER_FIRES = "W_DEAD_TRANSITION or W_EFSM_UNSATISFIABLE_GUARD"
WITH_A_LINE = frozenset(
    "W_UNREACHABLE_STATE W_DEAD_TRANSITION W_EFSM_UNSATISFIABLE_GUARD W_SINK_STATE W_TIMER_SPENT".split()
)
_FAULTS = {
    Fact.NO_BRANCH: "W_INCOMPLETE_CHOICE",
    Fact.DIVISION_BY_ZERO: "E_DIVISION_BY_ZERO",
    Fact.LOOP_LIMIT: "W_LOOP_LIMIT",
    Fact.QUEUE_OVERFLOW: "W_QUEUE_OVERFLOW",
}


def _has_way_out(machine, leaf):
    around = list(machine.lineage[leaf])
    while leaf.shape is Shape.TERMINATED and around and around[-1].shape is not Shape.PARALLEL:
        around.pop()
    return leaf.is_action or any(each.target for state in around for each in machine.leaving[state])


def _is_final(machine, leaf):
    *_, parent, _ = line = machine.lineage[leaf]
    is_an_end = leaf.is_final or parent.shape is Shape.PARALLEL or parent is machine.top
    return any(each.marked_final for each in line) or (is_an_end and not _has_way_out(machine, leaf))


def _is_initial(machine, leaf):
    line = machine.lineage[leaf]
    return all(
        parent.shape is Shape.PARALLEL or any(each.target is child for each in machine.decisions[parent])
        for parent, child in pairwise(line)
    )


class ExpectedFindings:
    def __init__(self, graph):
        self._graph, self._system = graph, graph.system
        system = graph.system
        self._steps = graph.starts + [edge.step for edge in graph.edges]
        self._facts = set().union(*(step.facts for step in self._steps))
        faults = {step.fault for step in graph.dropped}
        self._fault_codes = {_FAULTS[fact] for fact, _ in faults if fact in _FAULTS}
        self.drops_steps = bool(self._fault_codes)
        self.fills_a_queue = any(
            fact is Fact.QUEUE_FULL and system.machine[name].declared_capacity is None for fact, name in faults
        )
        self._blocks = any(
            fact is Fact.QUEUE_FULL
            and system.machine[name].declared_capacity
            and (Fact.QUEUE_OVERFLOW, name) not in faults
            for fact, name in faults
        )
        self._reached = set().union(*(each.active for each in graph.configurations))
        met = (system.state[name] for fact, name in self._facts | faults if fact in (Fact.PASSED, Fact.NO_BRANCH))
        choices = {each for each in met if each.shape is Shape.CHOICE}
        self._reached |= {s for m in system.machines for each in choices & set(m.states) for s in m.lineage[each]}
        written = system.written_machines
        self.unreachable = {s.path for m in written for s in m.states if s not in self._reached and not s.is_implicit}
        self.dead = {
            each.path
            for machine in written
            for each in machine.transitions
            if (Fact.FIRED, each.path) not in self._facts and each.trigger is not Trigger.INITIAL
            if each.joins or not each.is_implied
        }
        self.has_dead_ends = self._has_dead_ends(time_must_pass=False)
        is_timed = names_a_time(system.formulas) and not system.untimed
        self.has_timeless_ends = self._has_dead_ends(time_must_pass=True) if is_timed else self.has_dead_ends
        assumed = [each.formula for each in system.assumptions]
        self.meets_assumptions = not assumed or has_run(graph, assumed)
        self.meets_assumptions_in_time = not assumed or has_run(graph, assumed, time_must_pass=is_timed)

    def _has_dead_ends(self, time_must_pass):
        graph = self._graph
        arcs = {(e.source, e.target, e.owed | (time_must_pass and not e.step.ticks)) for e in graph.edges}
        fair = with_fair_run(arcs)
        continued = {(edge.source, edge.valuation) for edge in graph.edges if edge.target in fair}
        return len(continued) < len(graph.configurations) * len(graph.domains.inputs)

    def findings(self):
        system, graph = self._system, self._graph
        codes = set(self._fault_codes)
        codes |= {"W_QUEUE_BOUND"} if self.fills_a_queue else set()
        codes |= {"W_QUEUE_BLOCKS"} if self._blocks else set()
        codes |= {"W_NONDETERMINISM"} if any(step.ties for step in self._steps) else set()
        if not graph.initial:
            codes.add("E_NO_FAIR_RUN")
        if any(self._can_livelock(machine) for machine in system.machines):
            codes.add("E_LIVELOCK")
        if not self.fills_a_queue:  # else the bound may be the cause
            codes |= {"E_NO_FAIR_RUN"} if self.has_timeless_ends or not self.meets_assumptions_in_time else set()
            stops = self._once_faults_stop()
            if stops._can_deadlock():
                codes.add("E_DEADLOCK")
            elif len(self._own) > 1 and stops._has_stuck_machine():
                codes.add("W_STUCK_MACHINE")
        spent = [system.transition[name] for fact, name in self._facts if fact is Fact.TIMER_SPENT]
        return {
            *((code, None) for code in codes),
            *(("W_TIMER_SPENT", each.span.line) for each in spent),
            *(each for own in system.written_machines for each in (*self._dead_parts(own), *self._sinks(own))),
        }

    @property
    def _own(self):
        return [each for each in self._system.machines if not each.is_stand_in]

    def _once_faults_stop(self):
        if not any(each.is_injected for each in self._system.faults):
            return self
        return ExpectedFindings(StateGraph(with_injector(self._system, may_stop=True), 4 * MOST_STEPS))

    def _is_silenced(self, machine, at):
        return evaluate(machine.silenced, at.values.get)

    def _dead_parts(self, machine):
        for state in machine.states:
            if state.path in self.unreachable and machine.lineage[state][-2] in self._reached:
                yield "W_UNREACHABLE_STATE", state.span.line
        for transition in machine.transitions:
            if transition.path in self.dead and transition.joins and transition.in_activity:
                if machine.lineage[transition.source][-2] in self._reached:
                    yield "W_DEAD_TRANSITION", transition.span.line
            elif transition.path in self.dead and transition.source in self._reached:
                yield self._why_dead(transition), transition.span.line

    def _why_dead(self, transition):
        graph = self._graph
        if transition.guard_span is None:
            return "W_DEAD_TRANSITION"
        fields = graph.system.event[transition.signal.event].fields if transition.signal else ()
        frames = (Signal(each.event) for each in graph.system.rendezvous if each.is_frame)
        is_framed = any(graph.system.accepts(transition, each) for each in frames)
        if transition.is_decision or is_framed or set(fields) & set(variables_of(transition.guard)):
            return NEVER_FIRES  # the guard is read within a step, so the configurations do not tell
        try:
            can_hold = any(
                all(graph.holds(part, number, valuation, set()) for part in (transition.condition, transition.guard))
                for number, at in enumerate(graph.configurations)
                if transition.source in at.active
                for valuation in range(len(graph.domains.inputs))
            )
        except ZeroDivisionError:
            return NEVER_FIRES
        return "W_DEAD_TRANSITION" if can_hold else "W_EFSM_UNSATISFIABLE_GUARD"

    @staticmethod
    def _leaves(machine, at):
        return [state for state in machine.states if state in at.active and state.is_shown]

    def _sinks(self, machine):
        for leaves in {tuple(self._leaves(machine, at)) for at in self._graph.configurations}:
            if not any(_has_way_out(machine, leaf) for leaf in leaves):
                yield from (("W_SINK_STATE", leaf.span.line) for leaf in leaves if not _is_final(machine, leaf))

    def _moves(self, machines):
        """The configurations and inputs from which one of the machines can still fire a transition."""
        edges, moved = self._graph.edges, {(Fact.MOVED, each.path) for each in machines}
        alive = reaching({(e.source, e.target, 0) for e in edges}, {e.source for e in edges if moved & e.step.facts})
        return {(e.source, e.valuation) for e in edges if moved & e.step.facts or e.target in alive}

    def _waiting_for_good(self, machines):
        """Each configuration where they will never fire and some wait, and whether those are where they began."""
        alive = {number for number, _ in self._moves(machines)}
        for number, at in enumerate(self._graph.configurations):
            leaves = {each: self._leaves(each, at) for each in machines if number not in alive and not each.in_transit}
            waiting = [m for m in leaves if any(_has_way_out(m, s) and not _is_final(m, s) for s in leaves[m])]
            waiting = [each for each in waiting if not self._is_silenced(each, at)]
            if waiting:
                yield number, all(_is_initial(m, s) for m in waiting for s in leaves[m])

    def _can_deadlock(self):
        machines, configurations = self._own, self._graph.configurations
        written = self._system.written_machines

        def one_has_finished(at):
            return any(self._is_silenced(m, at) or all(_is_final(m, s) for s in self._leaves(m, at)) for m in written)

        return any(
            not (are_initial and one_has_finished(configurations[number]))
            for number, are_initial in self._waiting_for_good(machines)
        )

    def _has_stuck_machine(self):
        """One that is where it began is stuck only if the others can go on for ever, or if fair runs cannot tell."""
        machines, moves = self._own, self._moves(self._own)
        going_on = with_fair_run(
            {(e.source, e.target, e.owed) for e in self._graph.edges if (e.source, e.valuation) in moves}
        )
        return any(
            not is_initial or number in going_on or self.has_dead_ends
            for each in machines
            for number, is_initial in self._waiting_for_good([each])
        )

    def _can_livelock(self, machine):
        return with_fair_run(
            {
                ((edge.source, edge.valuation), (edge.target, edge.valuation), 0)
                for edge in self._graph.edges
                if edge.step.stimulus.cause is Cause.URGENT and machine in edge.step.stimulus.machines
            }
        )
