"""The runs of a protocol as a whole. A state has one place for each branch of a `par` that is under way."""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.sequences import Arrow, Body, Combined, Message, Operator, Protocol

MOST_STATES = 5_000
Within = tuple[tuple[Combined, int], ...]  # the fragments around something, outermost first, each with its operand


class Kind(Enum):
    MESSAGE = auto()
    CHOICE = auto()
    ROUND = auto()  # the end of one, of an outermost loop
    REST = auto()  # the protocol may be over. Only a loop that nothing follows goes on from here
    FORK = auto()
    JOIN = auto()


@dataclass(eq=False, repr=False)
class Place:
    kind: Kind
    within: Within
    following: list["Place"] = field(default_factory=list)
    arrow: Arrow | None = None
    fragment: Combined | None = None
    chooser: str | None = None
    partners: list["Place"] = field(default_factory=list)  # of a join, those of all its branches
    number: int = 0


State = tuple[Place, ...]  # by their numbers


def too_large(protocol: Protocol, what: str) -> InputError:
    message = f"this protocol is too large: {what}"
    return error(Code.E_LIMIT, message, protocol.span, "give it fewer or shorter branches of 'par'")


def _starters(body: Body, informed: set[str]) -> Iterator[str]:
    """Those that may send before they have taken anything."""
    for each in body:
        if isinstance(each, Arrow):
            yield from {each.message.sender} - informed
            informed.add(each.message.receiver)
            continue
        views = [set(informed) for _ in each.operands]
        for operand, view in zip(each.operands, views, strict=True):
            yield from _starters(operand, view)
        informed.update(*views)


def _chooser(fragment: Combined) -> str:
    first, *others = (list(_starters(each, set())) for each in fragment.operands if each)
    return next((each for each in first if all(each in other for other in others)), first[0])


class Runs:
    def __init__(self, protocol: Protocol) -> None:
        self.protocol, self.places = protocol, list[Place]()
        self.start = self._settled([self._body(protocol.body, None, ())])
        self.moves: dict[State, list[tuple[Place, State]]] = {}
        pending = [self.start]
        while pending:
            if (state := pending.pop()) not in self.moves:
                self.moves[state] = [
                    (place, self._settled([after, *(each for each in state if each is not place)]))
                    for place in state
                    for after in place.following
                    if place.kind is not Kind.JOIN
                ]
                pending += (after for _, after in self.moves[state])
            if len(self.moves) > MOST_STATES:
                raise too_large(protocol, f"it has more than {MOST_STATES:,} states")

    def _add(self, place: Place) -> Place:
        place.number = -len(self.places)  # they are made from last to first
        self.places.append(place)
        return place

    def _body(self, body: Body, after: Place | None, within: Within) -> Place:
        """With no place after it, it ends the protocol."""
        for each in reversed(body):
            if isinstance(each, Arrow):
                after = self._add(Place(Kind.MESSAGE, within, [self._body((), after, within)], each))
            else:
                after = self._fragment(each, after, within)
        return after or self._add(Place(Kind.REST, within))

    def _fragment(self, fragment: Combined, after: Place | None, within: Within) -> Place:
        operands = [(body, (*within, (fragment, number))) for number, body in enumerate(fragment.operands)]
        if fragment.operator is Operator.PAR:
            joins = [self._add(Place(Kind.JOIN, inner, [after])) if after else None for _, inner in operands]
            for join in filter(None, joins):
                join.partners = list(filter(None, joins))
            starts = [self._body(body, join, inner) for (body, inner), join in zip(operands, joins, strict=True)]
            return self._add(Place(Kind.FORK, within, starts))
        choice = self._add(Place(Kind.CHOICE, within, fragment=fragment, chooser=_chooser(fragment)))
        end = after
        if fragment.operator is Operator.LOOP:
            is_inner = any(each.operator is Operator.LOOP for each, _ in within)
            end = choice if is_inner else self._add(Place(Kind.ROUND, within, [choice], fragment=fragment))
        choice.following += (self._body(body, end, inner) for body, inner in operands)
        if fragment.operator is Operator.LOOP and after is None:  # nobody need know that it is over
            choice.kind, choice.chooser = Kind.REST, None
        elif fragment.operator is not Operator.ALT:
            choice.following.append(self._body((), after, within))
        return choice

    @staticmethod
    def _settled(places: list[Place]) -> State:
        """Past forks, and past the joins that are complete."""
        found = set[Place]()
        for place in places:  # which grows
            found.add(place)
            if place.kind is Kind.FORK or (place.kind is Kind.JOIN and found.issuperset(place.partners)):
                found.difference_update(place.partners or [place])
                places += place.following
        return tuple(sorted(found, key=lambda each: each.number))

    def closure(self, states: Iterable[State], is_silent: Callable[[Place], bool]) -> list[State]:
        found = list(dict.fromkeys(states))
        seen = set(found)
        for state in found:  # which grows
            for place, after in self.moves[state]:
                if after not in seen and is_silent(place):
                    seen.add(after)
                    found.append(after)
        return found

    @cached_property
    def earlier(self) -> dict[State, list[tuple[Place, State]]]:
        found: dict[State, list[tuple[Place, State]]] = {state: [] for state in self.moves}
        for state, moves in self.moves.items():
            for place, after in moves:
                found[after].append((place, state))
        return found

    @cached_property
    def branches(self) -> list[Within]:
        """Those of each `par` that has an outermost loop, as one can be stuck while rounds go on. Or the whole."""
        around = {fragment for each in self.places if each.kind is Kind.ROUND for fragment, _ in each.within}
        starts = (each.within[: depth + 1] for each in self.places for depth in range(len(each.within)))
        found = (each for each in starts if each[-1][0].operator is Operator.PAR and each[-1][0] in around)
        return list(dict.fromkeys(found)) or [()]

    def leading_to(self, goals: Iterable[State], may_move: Callable[[Place, State], bool]) -> set[State]:
        found = set(goals)
        pending = list(found)
        for state in pending:  # which grows
            for place, before in self.earlier[state]:
                if before not in found and may_move(place, before):
                    found.add(before)
                    pending.append(before)
        return found

    def sent_without(self, late: str, first: Place, after: State, expected: Container[Message] = ()) -> Iterator[Place]:
        """The later messages that can be sent while a participant has yet to do its part in the `first`.

        Those of the branches that run beside it are left out, as they may come first anyway. So are those
        that would wait behind an `expected` one of their sender.
        """
        waiting = frozenset({late, first.arrow.message.receiver} if first.arrow else ())
        around = tuple(each for each in first.within if each[0].operator is Operator.PAR)
        pending = [(after, waiting, around, frozenset[str]())]
        seen = set(pending)
        for state, waiting, around, heard in pending:  # which grows
            under_way = {fragment for place in state for fragment, _ in place.within} if around else ()
            around = tuple(each for each in around if each[0] in under_way)
            for place, following in self.moves[state]:
                message, found = place.arrow and place.arrow.message, (following, waiting, around, heard)
                if message and message.sender in waiting:
                    found = following, waiting | {message.receiver}, around, heard
                elif message and message.sender not in heard:
                    yield from [] if are_side_by_side(around, place.within) else [place]
                    found = (following, waiting, around, heard | {message.sender}) if message in expected else found
                if found not in seen:
                    seen.add(found)
                    pending.append(found)
            if len(pending) > 10 * MOST_STATES:
                raise too_large(self.protocol, "its messages can overtake each other in too many ways")


def are_side_by_side(one: Within, other: Within) -> bool:
    theirs = dict(other)
    return any(each.operator is Operator.PAR and theirs.get(each, number) != number for each, number in one)
