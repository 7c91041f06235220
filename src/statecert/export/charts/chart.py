"""What every notation has to say of a system's states and transitions, apart from how it spells it."""

from collections import defaultdict
from dataclasses import dataclass

from statecert.base.diagnostics import Code, Diagnostic
from statecert.base.source import Span
from statecert.export.charts.actions import ActionWriter
from statecert.export.charts.naming import Naming, is_drawn
from statecert.export.charts.terms import Terms
from statecert.export.entries import shown_entry
from statecert.export.formats import Request
from statecert.model.chart import Machine, Shape, State, Transition, Trigger, Varying
from statecert.model.expr import TRUE, Expr, Number, atoms_of
from statecert.model.statements import Block, Opaque
from statecert.model.system import System
from statecert.model.text import duration_text, number_text
from statecert.transform.order_choices import with_orders_as_choices


@dataclass(frozen=True)
class Clauses:
    """The trigger and the guard that give a transition its kind again when they are read."""

    word: str | None  # `accept`, `when`, `after`, `every` or `at`
    guard: Expr | None


def _written_guard(system: System, transition: Transition) -> Expr:
    """Without the tests that a `terminate` adds before it."""
    is_stopped = any(system.state[each.name].shape is Shape.TERMINATED for each in atoms_of(transition.guard))
    return transition.guard.args[-1] if is_stopped else transition.guard


class Chart:
    def __init__(self, request: Request, plain_names: bool, is_picture: bool = False) -> None:
        self.system = request.system if is_picture else with_orders_as_choices(request.system)
        self.project = request.project
        self.names = Naming(self.system, plain_names)
        self.terms = Terms(self.system, self.names)
        self.actions = ActionWriter(self.system, self.names, self.terms)
        self.machine_of = {state: machine for machine in self.system.machines for state in machine.states}
        self.roots = [self.root_of(machine) for machine in self.system.machines]
        self.transitions = [
            each for each in self.system.transition.values() if is_drawn(each.source) or not each.is_decision
        ]
        self._notes: dict[str, Span] = {}
        if self.system.untimed:
            self.note("the durations of timers are lost under --untimed; export without it to keep them")

    @staticmethod
    def root_of(machine: Machine) -> State:
        return machine.top.children[0]

    def note(self, message: str, span: Span | None = None) -> None:
        """Something that the export cannot carry."""
        self._notes.setdefault(message, span or self.system.span)

    @property
    def notes(self) -> list[str]:
        return [f"Note: {each}." for each in self._notes]

    def warnings(self, target: str) -> tuple[Diagnostic, ...]:
        return tuple(
            Diagnostic(Code.W_NOT_EXPORTED, f"in the {target} export, {message}.", span)
            for message, span in self._notes.items()
        )

    def children(self, state: State) -> list[State]:
        inside = (each.children[0] if each.is_implicit and each.children else each for each in state.children)
        return [each for each in inside if is_drawn(each)]

    def lineage(self, state: State) -> list[State]:
        """The written states from the machine's own down to this one."""
        return [each for each in self.machine_of[state].lineage[state] if is_drawn(each)]

    def owner(self, transition: Transition) -> State:
        """The state in whose body the transition is written. For one to an end, that decides which end it is."""
        source, target = transition.source, transition.target or transition.source
        line = self.machine_of[target].lineage[target]
        if target.shape is Shape.TERMINATED:
            peers = [each for each in line[-2].children if is_drawn(each) and each.shape is not Shape.CHOICE]
            return next((each for each in peers if each in self.lineage(source)), peers[0])
        if target.shape is Shape.DONE or transition.trigger is Trigger.INITIAL:
            return source if transition.trigger is Trigger.INITIAL else line[-2]
        above = zip(self.lineage(source)[:-1], self.lineage(target)[:-1], strict=False)
        shared = [a for a, b in above if a is b and a.shape is not Shape.PARALLEL]
        return shared[-1] if shared else self.lineage(source)[0]

    def by_owner(self) -> dict[State, list[Transition]]:
        found: dict[State, list[Transition]] = defaultdict(list)
        for each in self.transitions:
            found[self.owner(each)].append(each)
        return found

    def behaviour(self, state: State) -> dict[str, Block]:
        """Its entry, do and exit actions, where it has them."""
        entry = shown_entry(state, self.machine_of[state])
        activity: Block = (*(Opaque(state.span, TRUE, (), name=each) for each in state.activities), *state.ongoing)
        return {role: block for role, block in (("entry", entry), ("do", activity), ("exit", state.exit)) if block}

    def clauses(self, transition: Transition) -> Clauses:
        written, trigger = _written_guard(self.system, transition), transition.trigger
        guard = None if written is TRUE else written
        if transition.is_decision or transition.awaits_completion or trigger is Trigger.STEP:
            return Clauses(None, guard)
        if trigger is Trigger.EVENT:
            return Clauses("accept", guard)
        if trigger is Trigger.TIMER:
            return Clauses("every" if transition.repeats else "after", guard)
        if trigger is Trigger.CHANGE:
            return Clauses("when", written if transition.target else guard)
        is_active = bool(transition.source.activities)  # then a transition with no trigger is unscheduled
        if trigger is Trigger.UNSCHEDULED:
            return Clauses(None if guard and is_active else "at", guard)
        return Clauses("when", None) if transition.condition is not TRUE or is_active else Clauses(None, written)

    def _rivals(self, transition: Transition) -> list[Transition]:
        machine = self.machine_of[transition.source]
        return (machine.decisions if transition.is_decision else machine.leaving)[transition.source]

    def rank(self, transition: Transition) -> Number | None:
        """A priority that also stands for `else`, and is a whole number."""
        rivals = self._rivals(transition)
        if not any(each.is_else or (each.priority or 0).denominator > 1 for each in rivals):
            return transition.priority
        return sorted({each.rank for each in rivals}).index(transition.rank) + 1

    def label(self, transition: Transition) -> str:
        """`Event [guard] / action`."""
        clauses, terms, signal = self.clauses(transition), self.terms, transition.signal
        parts = []
        if signal:
            machine = self.machine_of[transition.source]
            through = f" via {self.actions.port(machine, signal.port)}" if signal.port else ""
            parts.append(self.names[self.system.event[signal.event]] + through)
        elif isinstance(transition.delay, Varying):
            parts.append(f"{clauses.word}(({terms.expression(transition.delay.seconds)}) [s])")
        elif transition.delay is not None:
            text = duration_text(transition.delay)
            parts.append(f"{clauses.word}({f'({text[:-2]}) [s]' if '/' in text else text})")
        elif clauses.word:
            parts.append("at(anytime)" if clauses.word == "at" else f"when({terms.expression(transition.condition)})")
        is_whole = all((each.priority or 0).denominator == 1 for each in self._rivals(transition))
        rank = transition.priority if is_whole else self.rank(transition)
        parts += [f"(prio={number_text(rank)})"] if rank is not None else []
        if clauses.guard or (transition.is_else and is_whole):
            parts.append(f"[{terms.expression(clauses.guard) if clauses.guard else 'else'}]")
        owner = f"{transition.source.name}_effect"
        effect = self.actions.label(transition.effect, owner)
        return " ".join([*parts, *([f"/ {effect}"] if effect else [])])

    def inscriptions(self, state: State) -> list[str]:
        """The lines in a state's box, other than its internal transitions."""
        actions = self.behaviour(state).items()
        texts = ((role, self.actions.label(block, f"{state.name}_{role}")) for role, block in actions)
        deferred = [f"defer {self.names[self.system.event[path]]}" for path in dict.fromkeys(state.defers)]
        return [f"{role} / {text}" for role, text in texts if text] + deferred
