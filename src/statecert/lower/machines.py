"""The conditions on one machine that its commands are made of."""

from collections.abc import Iterator, Mapping

from statecert.lower.layout import Layout
from statecert.lower.queues import Queue
from statecert.lower.store import Store
from statecert.lower.transition_system import Variable
from statecert.model.build import and_, any_of, divides_by_zero, ite, lt, not_, or_, substitute
from statecert.model.chart import Signal, Transition
from statecert.model.expr import FALSE, INT, TRUE, ZERO, Expr, Fact, Op, atom, atoms_of, node, var, variables_of
from statecert.model.system import System


class LoweredMachine:
    def __init__(self, system: System, layout: Layout, queue: Queue, states: Mapping[Expr, Expr]) -> None:
        """`states` has the meaning of each state of the system that a guard or an action names."""
        self._system, self._machine, self._states = system, layout.machine, states
        self.layout, machine = layout, layout.machine
        self.queue = queue
        self._framed = [Signal(each.event) for each in system.rendezvous if each.is_frame and machine in each.machines]
        arriving = dict.fromkeys((*machine.external, *queue.signals, *self._framed))
        self.deferred = Queue(
            system, machine, "deferred", [each for each in arriving if self._defers(each) is not FALSE]
        )
        self.variables = [*self.layout.variables, *queue.variables, *self.deferred.variables]
        self.idle = self.layout.idle | queue.idle | self.deferred.idle
        self.cursor = ZERO
        if self.deferred.signals:
            self.cursor = var(f"{machine.path}#recall", INT)
            meaning = f"the deferred event of {machine.path} to offer again next; 0 if none"
            self.variables.append(Variable(self.cursor, meaning, 0, machine.capacity))
            self.idle[self.cursor] = ZERO
        self.is_recalling = lt(ZERO, self.cursor)
        self.urgent = any_of(self.may_be_enabled(each) for each in machine.transitions if each.is_urgent)
        self.can_take_one = and_(not_(self.urgent), not_(self.is_recalling))
        self.is_idle = and_(self.can_take_one, TRUE if system.untimed else queue.is_empty)

    def accepting(self, signal: Signal) -> list[Transition]:
        return [each for each in self._machine.transitions if self._system.accepts(each, signal)]

    def _in_terms(self, expression: Expr, payload: Mapping[Expr, Expr]) -> Expr:
        return substitute(expression, {**payload, **{each: self._states[each] for each in atoms_of(expression)}})

    def is_asked(self, transition: Transition) -> Expr:
        complete = self.layout.complete(transition.source) if transition.awaits_completion else TRUE
        is_ready = and_(not_(self.layout.tried.get(transition, FALSE)), not_(self._machine.silenced))
        return and_(self.layout.active(transition.source), is_ready, complete)

    def guard(self, transition: Transition, payload: Mapping[Expr, Expr]) -> Expr:
        return and_(self._in_terms(transition.condition, payload), self._in_terms(transition.guard, payload))

    def enabled(self, transition: Transition, payload: Mapping[Expr, Expr]) -> Expr:
        return and_(self.is_asked(transition), self.guard(transition, payload))

    def guard_fails(self, transition: Transition, payload: Mapping[Expr, Expr]) -> Expr:
        fault = divides_by_zero(node(Op.AND, transition.condition, transition.guard))
        return FALSE if fault is FALSE else and_(self.is_asked(transition), self._in_terms(fault, payload))

    def read_guard(
        self, store: Store, transition: Transition, payload: Mapping[Expr, Expr], seen: Mapping[Expr, Expr]
    ) -> Expr:
        """When it is enabled. `seen` has what has changed by then."""

        def now(condition: Expr) -> Expr:
            return substitute(condition, seen) if seen else condition

        span, enabled = transition.guard_span or transition.span, now(self.enabled(transition, payload))
        store.fail(Fact.DIVISION_BY_ZERO, span.key, now(self.guard_fails(transition, payload)))
        # Whether a guard on a queued payload, or in a frame, can hold is known only from the steps that read it.
        is_queued = self.queue.signals and any(term in payload for term in variables_of(transition.guard))
        if transition.guard_span and (is_queued or self._is_framed(transition)):
            store.note(Fact.PASSED, transition.path, self.is_asked(transition))
            store.note(Fact.BRANCH_OPEN, transition.path, enabled)
        return enabled

    def _is_framed(self, transition: Transition) -> bool:
        return any(self._system.accepts(transition, each) for each in self._framed)

    def may_be_enabled(self, transition: Transition) -> Expr:
        """A guard that divides by zero counts as enabling, so that its step is tried and the fault is found."""
        return or_(self.enabled(transition, {}), self.guard_fails(transition, {}))

    def remember_changes(self, store: Store, is_stepping: bool) -> None:
        for transition, tried in self.layout.tried.items():
            active, span = self.layout.active(transition.source), transition.guard_span or transition.span
            fault = self._in_terms(divides_by_zero(transition.condition), {})
            store.fail(Fact.DIVISION_BY_ZERO, span.key, and_(active, fault))
            has_had_its_try = TRUE if is_stepping else not_(self.may_be_enabled(transition))
            store[tried] = and_(active, self._in_terms(transition.condition, {}), has_had_its_try)

    def _defers(self, signal: Signal) -> Expr:
        event = self._system.event[signal.event]
        return any_of(self.layout.active(state) for state in self._machine.states if any(map(event.is_a, state.defers)))

    def keeps(self, store: Store, signal: Signal, moves: Expr) -> Expr:
        """Whether a delivered event is deferred. Notes when it is discarded instead."""
        defers = self._defers(signal)
        store.note(Fact.DISCARDED, self._machine.path, and_(not_(moves), not_(defers)))
        return and_(not_(moves), defers)

    def recall_from(self, store: Store, position: Expr, when: Expr) -> None:
        if self.deferred.signals:
            store[self.cursor] = ite(when, ite(self.deferred.has(store, position), position, ZERO), store[self.cursor])

    def definitions(self) -> Iterator[tuple[Expr, Expr]]:
        for state in self._machine.states:
            yield atom(Fact.ACTIVE, state.path), self.layout.active(state)
        for transition in self._machine.transitions:
            if transition.guard_span and not transition.is_decision and not self._is_framed(transition):
                holds = and_(self.layout.active(transition.source), self.guard(transition, {}))
                event = self._system.event[transition.signal.event] if transition.signal else None
                if event is None or not set(event.fields) & set(variables_of(holds)):
                    yield atom(Fact.MAY_FIRE, transition.path), holds
                elif transition.signal in self._machine.external and not any(
                    self._system.accepts(transition, each) for each in self.queue.signals
                ):
                    yield atom(Fact.MAY_FIRE, transition.path), and_(holds, *(substitute(r, {}) for r in event.ranges))
