"""The observer of a scenario. It guesses which messages are the scenario's, and follows just those."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, reduce
from itertools import product

from statecert.model.build import add, all_of, among, and_, any_of, ite, le, not_
from statecert.model.chart import Receipt
from statecert.model.conversations import Participant, Point, Scenario, Transfer
from statecert.model.expr import FALSE, ONE, TRUE, ZERO, Expr, Op, const, node
from statecert.model.statements import Block, Havoc, If
from statecert.model.system import Logic, Property, Role, System
from statecert.transform.protocols.watching import Mark, Route, Watcher, is_at

_UNSENT, _SENT, _TAKEN = range(3)


def takers(transfer: Transfer, route: Route) -> frozenset[str]:
    """The machines in which a message on that route can be taken as this one."""
    if route.sender not in transfer.sender.machines or route.event not in transfer.events:
        return frozenset()
    arrivals = (machine for machine, port in route.arrivals if transfer.ports is None or port in transfer.ports)
    return transfer.receiver.machines.intersection(arrivals)


class ScenarioWatcher(Watcher):
    def __init__(self, system: System, stated: Property, scenario: Scenario) -> None:
        self.scenario = scenario
        parts = {each for one in scenario.transfers for each in (one.sender, one.receiver)}
        self._part_of = {m: part for part in sorted(parts, key=lambda e: (len(e.name), e.name)) for m in part.machines}
        super().__init__(system, stated)
        self._stages = [self.variable(f"message {number + 1}", 3) for number in range(len(scenario.transfers))]

    def parties(self, route: Route) -> list[tuple[str, str, frozenset[str]]]:
        sender, found = self._part_of.get(route.sender), dict[Participant, set[str]]()
        for machine, _ in route.arrivals:
            if machine in self._part_of:
                found.setdefault(self._part_of[machine], set()).add(machine)
        return [(sender.name, each.name, frozenset(own)) for each, own in found.items() if sender]

    def marks_for(self, route: Route) -> Iterator[Mark]:
        """One send can be several of the scenario's messages, if no two have one receiver."""
        fitting = [(n, takers(each, route)) for n, each in enumerate(self.scenario.transfers)]
        options = ([None, *(n for n, own in fitting if own & machines)] for _, _, machines in self.parties(route))
        picks = dict.fromkeys(tuple(sorted({n for n in each if n is not None})) for each in product(*options))
        return (Mark(route, each) for each in picks if self.parties(route))

    @cached_property
    def never_sent(self) -> list[int]:
        """The messages that no `send` of the system could be."""
        return sorted(set(range(len(self._stages))).difference(*(each.transfers for each in self.marks)))

    def has_happened(self, point: Point) -> Expr:
        return among(self._stages[point.transfer], _TAKEN if point.is_take else _SENT, _TAKEN)

    def _is_due(self, *points: Point) -> Expr:
        """Those that happen at once."""
        before = (each for one in points for each in sorted(self.scenario.earlier[one]) if each not in points)
        waiting = (is_at(self._stages[each.transfer], _SENT if each.is_take else _UNSENT) for each in points)
        return all_of((*waiting, *map(self.has_happened, before)))

    def _advance(self, transfer: int, stage: int) -> Block:
        return (self.assign(self._stages[transfer], const(stage, self._stages[transfer].sort)),)

    @cached_property
    def _guess(self) -> Expr:
        return self.variable("guess", self.field.sort, Role.TEMPORARY)

    def at_send(self, route: Route) -> tuple[Block, Expr]:
        plain = const(self.number[Mark(route)], self.field.sort)
        if not (marks := [each for each in self.marks if each.route == route and each.transfers]):
            return (), plain
        guess = self._guess
        guessed = {each: is_at(guess, self.number[each]) for each in marks}
        fits = any_of(and_(guessed[e], self._is_due(*(Point(n, False) for n in e.transfers))) for e in marks)
        sent = (If(self.span, guessed[e], self._advance(n, _SENT)) for e in marks for n in e.transfers)
        return (Havoc(self.span, guess, is_implied=True), self.assign(guess, ite(fits, guess, plain)), *sent), guess

    def at_receipt(self, machine: str, mark: Mark) -> Receipt:
        own = (n for n in mark.transfers if machine in takers(self.scenario.transfers[n], mark.route))
        return Receipt(tuple(If(self.span, self._is_due(Point(n, True)), self._advance(n, _TAKEN)) for n in own), ())

    @cached_property
    def _is_faulty(self) -> Expr:
        """What only an injected fault brings about is not shown of the design."""
        return self.starting_at(any_of(each.present for each in self.injected), "faulty") if self.injected else FALSE

    def at_fault(self) -> Block:
        return (self.assign(self._is_faulty, TRUE),)

    def gets_as_far_as(self, points: int) -> Expr:
        done = list(map(self.has_happened, self.scenario.earlier))
        count = reduce(add, (ite(each, ONE, ZERO) for each in done))
        return and_(all_of(done) if points == len(done) else le(const(points), count), not_(self._is_faulty))

    def claim(self) -> Property:
        formula = node(Op.SOME_RUN, node(Op.FINALLY, self.gets_as_far_as(len(self.scenario.earlier))))
        stated = replace(self.stated, logic=Logic.CTL, formula=formula, unprovable=self.scenario.doubt)
        return replace(stated, undecidable=None, observer=None)
