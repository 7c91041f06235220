"""What to call the variables, steps and atoms of an exported system, and how to describe them to a reader."""

from dataclasses import dataclass
from pathlib import PurePath

from statecert.base.source import Span
from statecert.export.identifiers import short_names
from statecert.lower.transition_system import Command, TransitionSystem
from statecert.model.expr import Expr, Fact
from statecert.model.system import System
from statecert.model.witness import Cause

_PHRASES = {
    Fact.ACTIVE: ("in", "{} is active"),
    Fact.DELIVERED: ("on", "the step delivers {}"),
    Fact.FIRED: ("fires", "the step fires {}"),
    Fact.EXITED: ("exits", "the step exits {}"),
    Fact.INTERNAL: ("internal step of", "{} takes an internal step"),
    Fact.DISCARDED: ("discarded by", "{} discards an event"),
    Fact.ANY_EVENT: ("any event", "the step delivers an event"),
    Fact.TIME_PASSES: ("time passes", "at least one tick passes"),
}


@dataclass(frozen=True)
class Label:
    wish: str  # for `Identifiers.claim`
    description: str


def place(span: Span) -> str:
    """Without the folder, so that an export does not depend on where it was made."""
    return f"{PurePath(span.source.name).name}:{span.line}"


class Labels:
    def __init__(self, source: System, system: TransitionSystem) -> None:
        self._source = source
        self._variables = short_names(part for term in system.variable for part in term.name.split("#"))
        self._machines = {machine.path: machine.name for machine in source.machines}
        self._events = short_names(source.event)
        self._transitions = short_names(source.transition)
        self._states = short_names(source.state)

    def variable(self, term: Expr) -> str:
        return " ".join(self._variables.get(part, part) for part in term.name.split("#"))

    def atom(self, atom: Expr) -> Label:
        fact, path = atom.value
        if fact is Fact.DELIVERED_TO:
            machine, event = self._source.delivered(atom)
            wish = f"on {self._events[event.path]} at {machine.name}"
            return Label(wish, f"the step delivers {event.path} to {machine.path}")
        word, sentence = _PHRASES.get(fact, (fact.name.lower(), f"{fact.name.lower().replace('_', ' ')}: {{}}"))
        described = sentence.format(path)
        if fact in (Fact.ACTIVE, Fact.EXITED) and path in self._states:
            return Label(f"{word} {self._states[path]}", f"{described} ({place(self._source.state[path].span)})")
        if fact is Fact.FIRED and path in self._transitions:
            span = self._source.transition[path].span
            return Label(f"{word} {self._transitions[path]}", f"{described} ({place(span)}): {span.one_line}")
        return Label(
            f"{word} {(self._events if fact is Fact.DELIVERED else self._machines).get(path, path)}", described
        )

    def step(self, command: Command) -> Label:
        label = self._stimulus(command)
        fired = (self._source.transition[fact.name] for fact in command.facts if fact.value[0] is Fact.FIRED)
        listed = ", ".join(f"{each.name} ({place(each.span)})" for each in fired if not each.is_decision)
        return Label(label.wish, f"{label.description}; may fire {listed}") if listed else label

    def _stimulus(self, command: Command) -> Label:
        stimulus = command.stimulus
        cause, signal, transition = stimulus.cause, stimulus.signal, stimulus.transition
        who = " and ".join(machine.path for machine in stimulus.machines)
        prefix = stimulus.machines[0].name if len(stimulus.machines) == 1 < len(self._machines) else ""
        if transition:
            happens = "the timer of {} expires" if cause is Cause.TIMEOUT else "{} takes its turn"
            return Label(f"{cause.value} {self._transitions[transition.path]}", happens.format(transition.path))
        if signal is None:
            described = f"{who} fires its urgent transitions" if cause is Cause.URGENT else "nothing but time passes"
            return Label(f"{prefix} {cause.value}", described)
        event = f"{signal.event} via {signal.port}" if signal.port else signal.event
        verb, described = {
            Cause.ENVIRONMENT: ("gets", f"the environment delivers {event} to {who}"),
            Cause.QUEUE: ("takes", f"{who} takes {event} from its queue"),
            Cause.RECALL: ("recalls", f"the deferred {event} is offered to {who} again"),
        }[cause]
        port = (signal.port or "").rpartition(".")[2]
        return Label(f"{prefix} {verb} {self._events[signal.event]} {port}", described)
