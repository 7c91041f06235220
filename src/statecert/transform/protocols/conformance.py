"""The observer of a protocol: it follows each participant along its projection."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

from statecert.model.build import all_of, and_, any_of, not_, or_
from statecert.model.chart import Receipt
from statecert.model.conversations import Action, Projection, Session
from statecert.model.expr import TRUE, Expr, Op, const, node
from statecert.model.faults import Mode
from statecert.model.statements import Block, Havoc, If
from statecert.model.system import Logic, Property, System
from statecert.transform.protocols.projection import branch_count
from statecert.transform.protocols.watching import Mark, Route, Watcher, is_at, mapped

_MORE_FAULTS, _NO_MORE_FAULTS, _MISJUDGED = range(3)


class Party(NamedTuple):
    cast: int
    role: str  # its name in the protocol


def after(projection: Projection, start: int, deeds: Sequence[Sequence[Action]]) -> tuple[int, set[int]] | None:
    """Where things that are done at once lead, and the branches for which they may end a round.

    Each comes with what it counts as.
    """
    position = projection[start]
    for number, readings in enumerate(deeds):
        if action := next((each for each in readings if each in position.moves), None):
            if found := after(projection, position.moves[action], [*deeds[:number], *deeds[number + 1 :]]):
                return found[0], found[1] | {branch for each, branch in position.ends_round if each == action}
    return None if deeds else (start, set())


class SessionWatcher(Watcher):
    def __init__(self, system: System, stated: Property, session: Session, asks_for_silence: bool = False) -> None:
        """With `asks_for_silence`, any message counts as progress, so that a counterexample goes on to the last one."""
        self.session, self._asks_for_silence = session, asks_for_silence
        self.parts = {Party(n, role): part for n, cast in enumerate(session.casts) for role, part in cast.items()}
        outer_first = sorted(self.parts.items(), key=lambda item: len(item[1].name))
        self.party_of = {machine: party for party, part in outer_first for machine in part.machines}
        self.party_named = {part.name: party for party, part in self.parts.items()}
        super().__init__(system, stated)
        self._variable = cache(self.variable)
        self.position = {
            party: self.variable(f"{part.name} at", len(self.projection(party)) + 1)
            for party, part in self.parts.items()
        }

    def projection(self, party: Party) -> Projection:
        return self.session.projections[party.role]

    def _peers(self, route: Route) -> list[Party]:
        """Several machines of one participant get one message."""
        sender, copies = self.party_of.get(route.sender), Counter[Party]()
        for machine, count in Counter(machine for machine, _ in route.arrivals).items():
            if sender and (peer := self.party_of.get(machine)) and peer != sender and peer.cast == sender.cast:
                copies[peer] = max(copies[peer], count)
        return list(copies.elements())

    def _machines(self, route: Route, party: Party) -> frozenset[str]:
        return frozenset(machine for machine, _ in route.arrivals if self.party_of.get(machine) == party)

    def parties(self, route: Route) -> list[tuple[str, str, frozenset[str]]]:
        return [
            (self.parts[self.party_of[route.sender]].name, self.parts[each].name, self._machines(route, each))
            for each in self._peers(route)
        ]

    def readings(self, is_send: bool, peer: Party, event: str) -> list[Action]:
        return [Action(is_send, peer.role, label) for label in self.session.labels.get(event, ())]

    @cached_property
    def _suspect(self) -> Expr:
        """Any one participant, the same for a whole run. Following the progress of all at once would cost far more."""
        return self.starting_at(None, "suspect", len(self.parts))

    @cached_property
    def _branches(self) -> list[Expr]:
        """Likewise any one branch of the protocol is followed. For each, that it is the one."""
        if (count := branch_count(self.session.protocol)) == 1:
            return [TRUE]
        term = self.starting_at(None, "branch", count)
        return [is_at(term, each) for each in range(count)]

    @cached_property
    def _outlook(self) -> Expr:
        """A guess whether further faults come. None need come, so progress is asked of the runs with no more."""
        return self.starting_at(None, "outlook", 3)

    def at_fault(self) -> Block:
        if not self.session.asks_progress:
            return ()
        guess = Havoc(self.span, self._outlook, is_implied=True)
        refuted = self.assign(self._outlook, const(_MISJUDGED, self._outlook.sort))
        return (If(self.span, is_at(self._outlook, _MORE_FAULTS), (guess,), (refuted,)),)

    def _is_suspect(self, party: Party) -> Expr:
        return is_at(self._suspect, list(self.parts).index(party))

    def _begun(self, party: Party) -> Expr:
        return self._variable(f"begun {party.cast + 1}")

    def _unread(self, party: Party) -> Expr | None:
        """How many messages it has yet to take. It can go on without them only if they are deferred or lost."""
        own = [self.system.machine[each] for each in self.parts[party].machines]
        may_miss = self.system.faults or any(state.defers for each in own for state in each.states)
        if not (self.session.asks_progress and may_miss):
            return None
        room = sum(2 * each.capacity for each in self.system.machines if each in own or each.in_transit)
        return self._variable(f"{self.parts[party].name} has yet to take", room + 1)

    def _at_any(self, party: Party, positions: Sequence[bool]) -> Expr:
        return any_of(is_at(self.position[party], number) for number, counts in enumerate(positions) if counts)

    def _serving(self, party: Party, served: Sequence[Container[int]]) -> Expr:
        """That it is at a position which has the branch that is followed."""
        branches = enumerate(self._branches)
        return any_of(and_(is_it, self._at_any(party, [n in each for each in served])) for n, is_it in branches)

    def _step(self, party: Party, deeds: Sequence[Sequence[Action]], is_discarded: bool = False) -> Block:
        term, projection = self.position[party], self.projection(party)
        outcomes = [after(projection, start, deeds) for start in range(len(projection))]
        targets = {start: each[0] for start, each in enumerate(outcomes) if each}
        move = self.assign(term, mapped(term, targets, const(len(projection), term.sort)))
        if not self.session.asks_progress:
            return (move,)
        if self._asks_for_silence:
            counts = self._at_any(party, list(map(bool, outcomes)))
        else:
            counts = self._serving(party, [each[1] if each else () for each in outcomes])
        others = (each for each in self.parts if each.cast == party.cast and each != party)
        sitting_out = (and_(self._is_suspect(each), self._sits_out(each)) for each in others)
        is_progress = and_(counts, or_(self._is_suspect(party), *sitting_out))
        return (
            If(self.span, is_progress, (Havoc(self.span, self._sign, is_implied=True),)),
            move,
            If(self.span, self._is_suspect(party), (self.assign(self._variable("discarded"), const(is_discarded)),)),
            self.assign(self._begun(party), TRUE),
        )

    @property
    def _sign(self) -> Expr:
        """It takes any value at the end of a round. So both values can come about just if such an end can."""
        return self._variable("round")

    def _sits_out(self, party: Party) -> Expr:
        is_any = self._asks_for_silence
        return TRUE if is_any else self._serving(party, [each.sits_out for each in self.projection(party)])

    def at_send(self, route: Route) -> tuple[Block, Expr]:
        peers = self._peers(route)
        step = self._step(self.party_of[route.sender], [self.readings(True, each, route.event) for each in peers])
        counted = (self.count(counter, 1) for counter in map(self._unread, peers) if counter)
        return (*step, *counted), const(self.number[Mark(route)], self.field.sort)

    def at_receipt(self, machine: str, mark: Mark) -> Receipt:
        party, route = self.party_of.get(machine), mark.route
        if party is None or party not in self._peers(route):
            return Receipt((), ())
        deeds, unread = [self.readings(False, self.party_of[route.sender], route.event)], self._unread(party)
        counted = (self.count(unread, -1),) if unread else ()
        blocks = ((*self._step(party, deeds, is_discarded), *counted) for is_discarded in (False, True))
        return Receipt(*(self._by_the_first(machine, mark, party, each) for each in blocks))

    def _by_the_first(self, machine: str, mark: Mark, party: Party, take: Block) -> Block:
        """Of the machines of a participant that get one message. Each counts the copies that it is behind."""
        machines = sorted(self._machines(mark.route, party))
        if len(machines) == 1:
            return take
        room = sum(2 * each.capacity for each in self.system.machines if each.path in machines or each.in_transit)
        behind = {each: self._variable(f"{each} behind {self.number[mark]}", room + 1) for each in machines}
        own = behind.pop(machine)
        ahead = (*take, *(self.count(each, 1) for each in behind.values()))
        return (If(self.span, is_at(own, 0), ahead, (self.count(own, -1),)),)

    def _is_over(self, party: Party) -> Expr:
        """One that has discarded its last message has not shown that it is done, unless nothing can follow."""
        projection, unread = self.projection(party), self._unread(party)
        may_stop = and_(self._at_any(party, [e.is_final for e in projection]), not_(self._variable("discarded")))
        must_stop = self._at_any(party, [not each.moves for each in projection])
        return and_(or_(may_stop, must_stop), self._begun(party), is_at(unread, 0) if unread else TRUE)

    def _spurious(self) -> Iterator[str]:
        """Such a message has no mark, so its take goes unseen. That matters if it can pass for a participant's."""
        sent = {(machine, each.route.event) for each in self.marks for machine, _ in each.route.arrivals}
        for fault in (each for each in self.system.faults if each.mode is Mode.SPURIOUS):
            for machine, signal in (each for each in fault.deliveries if each[0] in self.party_of):
                party, labels = self.party_of[machine], self.session.labels.get(signal.event, ())
                takes = {each.label for one in self.projection(party) for each in one.moves if not each.is_send}
                if (machine, signal.event) in sent or not takes.isdisjoint(labels):
                    yield f"{self.parts[party].name} may take a spurious {fault.target} out of turn ({fault.name})"

    def claim(self) -> Property:
        unprovable = self.stated.unprovable or next(self._spurious(), None)
        stated = replace(self.stated, undecidable=None, unprovable=unprovable, observer=None)
        if not self.session.asks_progress:
            strays = any_of(is_at(term, len(self.projection(party))) for party, term in self.position.items())
            return replace(stated, logic=Logic.LTL, formula=node(Op.GLOBALLY, not_(strays)))
        is_over = any_of(and_(self._is_suspect(each), self._is_over(each)) for each in self.parts)
        goals = (or_(is_over, each) for each in (self._sign, not_(self._sign)))
        is_calm = is_at(self._outlook, _NO_MORE_FAULTS) if self.injected else TRUE
        possible = all_of(node(Op.SOME_RUN, node(Op.FINALLY, and_(is_calm, each))) for each in goals)
        formula = node(Op.ALL_RUNS, node(Op.GLOBALLY, or_(not_(is_calm), possible)))
        return replace(stated, logic=Logic.CTL, formula=formula)
