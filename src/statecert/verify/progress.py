"""The built-in checks on whether a system can go on: deadlock, stuck machines, livelock, and the lack of fair runs."""

from functools import reduce

from statecert.base.diagnostics import Code, Diagnostic
from statecert.base.source import Span
from statecert.engines.base import Answer, Deadline
from statecert.model.build import all_of, and_, any_of, implies, not_
from statecert.model.chart import Machine
from statecert.model.expr import FALSE, Expr, Fact, Op, atom, node
from statecert.model.witness import Cause
from statecert.simulate.runs import Run
from statecert.transform.injector import with_injector
from statecert.verify.findings import Findings, listed
from statecert.verify.hints import unscheduling
from statecert.verify.stopping import StopConditions
from statecert.verify.workbench import Workbench


class Progress:
    def __init__(self, bench: Workbench, findings: Findings) -> None:
        self._bench, self._findings, self._system = bench, findings, bench.system
        self._stops = {machine: StopConditions(machine) for machine in bench.system.written_machines}
        self._moves = any_of(atom(Fact.MOVED, each.path) for each in bench.system.machines if not each.is_stand_in)
        self._one_has_finished = any_of(each.is_finished for each in self._stops.values())

    def check(self) -> None:
        if self._findings.side_checks.starts.exists is not False:
            self._with_an_end_to_faults()._check_stops()
            self._check_livelocks()
        self._check_fair_runs()

    def _with_an_end_to_faults(self) -> "Progress":
        """A fault need never come, so it is no way out of a wait."""
        if not any(each.is_injected for each in self._system.faults):
            return self
        bench = Workbench(with_injector(self._system, may_stop=True), self._bench.options, self._bench.announce)
        findings = Findings(bench)
        findings.found, findings.side_checks = self._findings.found, self._findings.side_checks
        return Progress(bench, findings)

    def _check_stops(self) -> None:
        if not self._check_deadlock() and sum(not each.is_stand_in for each in self._system.machines) > 1:
            self._check_stuck_machines()

    def _waiting_places(self, run: Run | None, machines: list[Machine]) -> tuple[str, Span]:
        leaves = [
            (m, leaf) for m in machines for leaf in self._stops[m].waiting_leaves if run and leaf in run.last.active
        ]
        several = sum(not (each.is_stand_in and each.in_transit) for each in self._system.machines) > 1
        names = [f"{machine.name} in {leaf.name}" if several else leaf.name for machine, leaf in leaves]
        return listed(names), leaves[0][1].span if leaves else machines[0].top.span

    def _trap(self, condition: Expr, escape: Expr, deadline: Deadline) -> Answer:
        return self._bench.engine().trap(self._bench.lowered.define(condition), escape, deadline)

    def _check_deadlock(self) -> bool:
        bench, stops = self._bench, self._stops.values()
        all_idle = all_of(implies(each.is_waiting, each.is_where_it_began) for each in stops)
        condition = and_(any_of(each.is_waiting for each in stops), not_(and_(self._one_has_finished, all_idle)))
        if condition is FALSE:
            return False
        answer = self._trap(condition, self._moves, bench.deadline("the check for deadlock"))
        if self._findings.settled(answer, "the system can deadlock"):
            run = self._findings.run_of(answer)
            places, span = self._waiting_places(run, list(self._stops))
            notes = (f"waiting: {places}",) if places else ()
            self._findings.add(
                Diagnostic(Code.E_DEADLOCK, "The system can deadlock: no transition can ever fire again.", span, notes),
                run,
            )
        return answer.exists is not False

    def _check_stuck_machines(self) -> None:
        deadline = self._bench.deadline("the check for stuck machines")
        for machine in self._stops:
            answer = self._stuck(machine, deadline)
            if self._findings.settled(answer, f"{machine.name} can come to wait for good", machine.top.span):
                run = self._findings.run_of(answer)
                places, span = self._waiting_places(run, [machine])
                message = f"{machine.name} can come to wait for good while others go on."
                self._findings.add(
                    Diagnostic(Code.W_STUCK_MACHINE, message, span, (f"waiting: {places}",) if places else ()),
                    run,
                    machine.name,
                )

    def _stuck(self, machine: Machine, deadline: Deadline) -> Answer:
        stops, moves = self._stops[machine], atom(Fact.MOVED, machine.path)
        waits = self._trap(stops.is_waiting, moves, deadline)
        if not waits.exists or self._findings.side_checks.dead_end.exists:  # then fair runs cannot excuse it
            return waits
        if (is_excused := self._is_only_winding_down(machine, deadline)) is not None:
            return Answer(False, waits.engine) if is_excused else waits
        if self._trap(stops.is_waiting, self._moves, deadline).exists is False:
            return waits  # the others never finish while it waits
        waits = self._trap(and_(stops.is_waiting, not_(stops.is_where_it_began)), moves, deadline)
        doubt = "it can wait for good where it began, but the others may only be finishing"
        return waits if waits.exists else Answer(None, waits.engine, reason=doubt)

    def _is_only_winding_down(self, machine: Machine, deadline: Deadline) -> bool | None:
        """A server that is back where it began, while the others take their last steps, is not stuck."""
        if self._findings.side_checks.dead_end.exists is None:
            return None

        def along(runs: Op, *operators: Op, inside: Expr) -> Expr:
            return reduce(lambda inner, operator: node(runs, node(operator, inner)), reversed(operators), inside)

        never_moves = along(Op.ALL_RUNS, Op.NEXT, Op.GLOBALLY, inside=not_(atom(Fact.MOVED, machine.path)))
        others_go_on = along(Op.SOME_RUN, Op.GLOBALLY, Op.NEXT, Op.FINALLY, inside=self._moves)
        stops, engine = self._stops[machine], self._bench.engine()
        is_stuck = and_(stops.is_waiting, never_moves, implies(stops.is_where_it_began, others_go_on))
        with engine.without_paths():
            never_stuck = self._bench.lowered.define(along(Op.ALL_RUNS, Op.GLOBALLY, inside=not_(is_stuck)))
            is_refuted = engine.refute_ctl(never_stuck, deadline).exists
        return None if is_refuted is None else not is_refuted

    def _check_livelocks(self) -> None:
        deadline = self._bench.deadline("the check for livelock")
        for position, command in enumerate(self._bench.lowered.commands):
            if command.stimulus.cause is not Cause.URGENT or command.stimulus.machines[0].in_transit:
                continue
            machine, answer = command.stimulus.machines[0], self._bench.engine().livelock(position, deadline)
            if answer.exists is None:
                self._findings.undecided(f"{machine.name} can livelock", answer.reason, machine.top.span)
            elif answer.exists:
                run = self._findings.run_of(answer)
                fired = list(
                    dict.fromkeys(
                        t for step in (run.steps[run.loop_start :] if run else ()) for t in step.fired if t.is_urgent
                    )
                )
                fired = [each for each in fired if not (each.is_implied and each.source.is_hidden)]
                message = f"{machine.name} can livelock: it fires transitions for ever while the inputs stay the same."
                notes = (f"the cycle is {listed([each.name for each in fired])}",) if fired else ()
                span = fired[0].span if fired else machine.top.span
                diagnostic = Diagnostic(Code.E_LIVELOCK, message, span, notes, unscheduling(fired))
                self._findings.add(diagnostic, run, machine.name)

    def _check_fair_runs(self) -> None:
        known, system = self._findings.side_checks, self._system
        if known.starts.exists is None:
            self._findings.undecided("the system can start", known.starts.reason)
        elif not known.starts.exists:
            self._lacks_runs("The system has no initial configuration.", system.span)
            return
        notes = tuple(f"it is assumed that this keeps happening: {each.text}" for each in system.fairness)
        self._check_dead_end(known.dead_end, "fair run", system.fairness[0].span if notes else system.span, notes)
        if known.timeless_end is not known.dead_end:
            self._check_dead_end(known.timeless_end, "fair run in which time keeps passing", system.span, ())
        if known.assumed_run_in_time.exists is None:
            self._findings.undecided(
                "any run meets the assumptions", known.assumed_run_in_time.reason, system.assumptions[0].span
            )
        elif not known.assumed_run_in_time.exists and known.own_limit:
            self._findings.undecided("any run meets the assumptions", f"none does within {known.own_limit}")
        elif not known.assumed_run_in_time.exists:
            self._lacks_runs("No fair run meets the assumptions.", system.assumptions[0].span)

    def _check_dead_end(self, answer: Answer, run: str, span: Span, notes: tuple[str, ...]) -> None:
        if self._findings.settled(answer, f"a configuration can be reached that no {run} continues"):
            message = f"A configuration can be reached that no {run} continues."
            self._lacks_runs(message, span, notes, self._findings.run_of(answer))

    def _lacks_runs(self, message: str, span: Span, notes: tuple[str, ...] = (), run: Run | None = None) -> None:
        self._findings.add(
            Diagnostic(Code.E_NO_FAIR_RUN, message, span, (*notes, "what holds only for lack of runs is unknown")), run
        )
