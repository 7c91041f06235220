"""Which steps commute with those of all other machines, for partial-order reduction."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from statecert.engines.explicit.timers import timers_of
from statecert.lower.transition_system import Command, TransitionSystem
from statecert.model.build import and_, any_of, eq, not_
from statecert.model.expr import FALSE, Expr, conjuncts, const, variables_of


class Candidate(NamedTuple):
    """Steps of one machine that stand for all steps where `ready` holds, and `veto` for no inputs and choices."""

    commands: tuple[int, ...]
    ready: Expr
    veto: Expr


def _machines(command: Command) -> frozenset[str]:
    return frozenset(each.path for each in command.stimulus.machines)


class Independence:
    """The wait is left out of all this. It is never offered while a machine has an internal step to take."""

    def __init__(self, system: TransitionSystem) -> None:
        self._system, self._commands = system, dict(enumerate(system.commands[1:], 1))
        state = {each.term.name: each.term for each in system.state}
        self._places = {
            path: [state[each] for each in names if each in state] for path, names in system.mailboxes.items()
        }
        self._mailbox = {term: path for path, terms in self._places.items() for term in terms}
        self._head = {path: state.get(names[0]) for path, names in system.mailboxes.items()}
        self._state, self._timers = set(state.values()), set(timers_of(system))
        self._inputs = {each.term for each in system.inputs}
        self._own: dict[str, list[int]] = defaultdict(list)
        self._reads: dict[int, set[Expr]] = {}
        self._writers: dict[Expr, list[int]] = defaultdict(list)
        self._users: dict[Expr | str, list[int]] = defaultdict(list)  # of each variable, or of a mailbox as a whole
        for position, command in self._commands.items():
            self._reads[position] = self._state.intersection(
                variables_of(*command.conditions(), *command.updates.values())
            )
            for path in sorted(_machines(command)):
                self._own[path].append(position)
            for term in command.updates:
                self._writers[term].append(position)
            for used in {self._mailbox.get(term, term) for term in (*self._reads[position], *command.updates)}:
                self._users[used].append(position)
        self.independent = frozenset(filter(self._is_independent, self._commands))
        self._candidates: dict[tuple[int, ...], Candidate] = {}

    def _only_removes(self, position: int, mailbox: str) -> bool:
        """Whether it moves each event up by one place. A step may also send to its own queue."""
        command, head = self._commands[position], self._head.get(mailbox)
        if head is None or _machines(command) != {mailbox}:
            return False
        places = [term for term in self._places[mailbox] if term.sort is head.sort]
        return [command.updates.get(term) for term in places] == [*places[1:], const(0, head.sort)]

    def _only_appends(self, position: int, mailbox: str) -> bool:
        return mailbox not in _machines(self._commands[position])

    def _is_independent(self, position: int) -> bool:
        command, reads = self._commands[position], self._reads[position]
        if not command.stimulus.cause.is_internal or not self._state.issuperset(variables_of(command.offered)):
            return False
        machine = _machines(command)
        for used in {self._mailbox.get(term, term) for term in (*reads, *command.updates)}:
            rivals = self._users[used] if isinstance(used, str) or used in command.updates else self._writers[used]
            for other in (each for each in rivals if _machines(self._commands[each]) != machine):
                # Taking from the front of a queue that is not empty commutes with adding to its end.
                pairs = (position, other), (other, position)
                if not isinstance(used, str) or not any(
                    self._only_removes(a, used) and self._only_appends(b, used) for a, b in pairs
                ):
                    return False
        return True

    def allowed(self, visible: frozenset[int], is_static: bool) -> frozenset[int]:
        """The commands that may be in ample sets. Static ones depend on the state alone, and cannot make a cycle.

        They each take an event from a queue, and send only to queues from which none of them leads back.
        """
        commands, allowed, kept = self._commands, self.independent - visible, []
        if not is_static:
            return allowed
        receivers: dict[str, set[str]] = defaultdict(set)
        for position in sorted(allowed):
            command, (own,) = commands[position], _machines(commands[position])
            is_plain = all(
                term not in self._timers and term not in self._inputs
                for term in variables_of(command.guard, command.offered)
            )
            sent = {self._mailbox[term] for term in command.updates if term in self._mailbox} - {own}
            downstream = list(sent)
            for each in downstream:
                downstream += receivers[each].difference(downstream)
            if self._only_removes(position, own) and is_plain and own not in downstream:
                receivers[own] |= sent
                kept.append(position)
        return frozenset(kept)

    def writers_of(self, terms: Iterable[Expr]) -> frozenset[int]:
        return frozenset(position for term in terms for position in self._writers.get(term, ()))

    def are_of_one_machine(self, positions: Iterable[int]) -> bool:
        return len({path for each in positions for path in _machines(self._commands[each])}) <= 1

    def of_machine(self, path: str) -> frozenset[int]:
        return frozenset(self._own[path])

    def candidates(self, allowed: frozenset[int]) -> Iterator[Candidate]:
        """Of only those independent commands."""
        for path, own in self._own.items():
            if free := tuple(each for each in own if each in allowed):
                if free not in self._candidates:
                    ready = any_of(self._commands[each].offered for each in free)
                    doubts = (
                        and_(
                            not_(self._stays_off(each, path)),
                            not_(self._commands[each].guard if each in free else FALSE),
                        )
                        for each in own
                    )
                    self._candidates[free] = Candidate(free, ready, any_of(doubts))
                yield self._candidates[free]

    def _stays_off(self, position: int, path: str) -> Expr:
        """That the command is not offered, and that no other machine can change that."""
        head, reasons = self._head.get(path), []
        for part in conjuncts(self._commands[position].offered):
            shared = [term for term in variables_of(part) if not self._is_private(term, path)]
            if not shared:
                reasons.append(not_(part))
            elif head and shared == [head]:
                reasons.append(and_(not_(part), not_(eq(head, const(0, head.sort)))))
        return any_of(reasons)

    def _is_private(self, term: Expr, path: str) -> bool:
        return (
            term in self._state
            and term not in self._timers
            and all(_machines(self._commands[each]) == {path} for each in self._writers.get(term, ()))
        )
