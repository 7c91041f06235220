"""What one participant does in a protocol, by the subset construction over what it cannot see."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import lru_cache, partial

from statecert.base.sequences import Combined, Operator, Protocol
from statecert.model.conversations import Action, Position, Projection
from statecert.transform.protocols.runs import Kind, Place, Runs, State, Within, are_side_by_side, too_large

MOST_POSITIONS = 1_000


class View:
    """Each belief is the states in which the protocol may be, for all that the participant has done."""

    def __init__(self, runs: Runs, name: str) -> None:
        self.runs, self.name = runs, name
        self.entries: list[list[State]] = [[runs.start]]  # of each belief, the states right after its last action
        self.beliefs: list[list[State]] = []
        self.histories: list[tuple[Action, ...]] = [()]  # a shortest that leads to each
        self.moves: list[dict[Action, int]] = []
        self._before_rounds: dict[Combined, list[set[State]]] = {}
        numbers = {frozenset([runs.start]): 0}
        for number, entries in enumerate(self.entries):  # which grows
            self.beliefs.append(runs.closure(entries, self.is_silent))
            targets: dict[Action, dict[State, Place]] = defaultdict(dict)
            for action, place, after in sorted(self.steps(number), key=lambda each: _line_of(each[1])):
                targets[action][after] = place
            for action, states in targets.items():
                if numbers.setdefault(frozenset(states), len(numbers)) == len(self.entries):
                    self.entries.append(self._earliest(states))
                    self.histories.append((*self.histories[number], action))
            self.moves.append({action: numbers[frozenset(states)] for action, states in targets.items()})
            if len(numbers) > MOST_POSITIONS:
                raise too_large(runs.protocol, f"{name} has more than {MOST_POSITIONS:,} states in it")
        self.projection, self.position_of = _minimal([self._position(each) for each in range(len(self.moves))])

    def _earliest(self, targets: dict[State, Place]) -> list[State]:
        """Without those in which only other branches of a `par` have moved on: what it chooses there can wait."""
        found, later = [], set[State]()
        for state, taken in targets.items():
            if state not in later:
                found.append(state)
                later.update(self.runs.closure([state], partial(self._is_silent_beside, taken)))
        return found

    def _is_silent_beside(self, taken: Place, place: Place) -> bool:
        return self.is_silent(place) and are_side_by_side(taken.within, place.within)

    def action_at(self, place: Place) -> Action | None:
        if place.arrow is None or self.name not in place.arrow.message[:2]:
            return None
        sender, receiver, label = place.arrow.message
        return Action(sender == self.name, receiver if sender == self.name else sender, label)

    def is_silent(self, place: Place) -> bool:
        return place.arrow is None or self.name not in place.arrow.message[:2]

    def steps(self, belief: int) -> Iterator[tuple[Action, Place, State]]:
        for state in self.beliefs[belief]:
            for place, after in self.runs.moves[state]:
                if action := self.action_at(place):
                    yield action, place, after

    def _position(self, belief: int) -> Position:
        states, moves = self.beliefs[belief], self.moves[belief]
        is_final = any(all(place.kind is Kind.REST for place in each) for each in states)
        steps = ((action, _outermost_loop(place), after) for action, place, after in self.steps(belief))
        ends_round = frozenset((action, each) for action, loop, after in steps for each in self._served(loop, after))
        heads = ((place.fragment, each) for each in states for place in each if place.kind is not Kind.ROUND)
        sits_out = frozenset(each for loop, state in heads for each in self._served(loop, state))
        return Position(moves, is_final, ends_round, sits_out)

    def _served(self, loop: Combined | None, state: State) -> Iterator[int]:
        """The branches for which it counts that a round can end, with no further action."""
        if loop and loop not in self._before_rounds:
            ends = [(p, e) for e in self.runs.moves for p in e if p.kind is Kind.ROUND and p.fragment is loop]
            goals = ((state for end, state in ends if _serves(end, state, each)) for each in self.runs.branches)
            self._before_rounds[loop] = [self.runs.leading_to(e, lambda place, _: self.is_silent(place)) for e in goals]
        return (number for number, each in enumerate(self._before_rounds[loop] if loop else ()) if state in each)


def _serves(end: Place, state: State, branch: Within) -> bool:
    """A round beside a branch does not excuse what is still to be done there."""
    own = (each for each in state if each.within[: len(branch)] == branch)
    return not are_side_by_side(end.within, branch) or all(each.kind in (Kind.JOIN, Kind.REST) for each in own)


def _outermost_loop(place: Place) -> Combined | None:
    return next((each for each, _ in place.within if each.operator is Operator.LOOP), None)


def _line_of(place: Place) -> int:
    return place.arrow.span.start if place.arrow else 0


def _minimal(positions: list[Position]) -> tuple[Projection, list[int]]:
    """And the new number of each position."""
    classes = [0] * len(positions)
    while True:
        numbers: dict[Hashable, int] = {}
        signatures = (
            (each.is_final, each.ends_round, each.sits_out, frozenset((a, classes[n]) for a, n in each.moves.items()))
            for each in positions
        )
        finer = [numbers.setdefault(each, len(numbers)) for each in signatures]
        if finer == classes:
            break
        classes = finer
    kept = (positions[classes.index(number)] for number in range(len(numbers)))
    return tuple(
        Position({a: classes[n] for a, n in each.moves.items()}, each.is_final, each.ends_round, each.sits_out)
        for each in kept
    ), classes


@lru_cache(maxsize=16)
def views_of(protocol: Protocol) -> dict[str, View]:
    runs = Runs(protocol)
    return {name: View(runs, name) for name in protocol.participants}


def branch_count(protocol: Protocol) -> int:
    return len(next(iter(views_of(protocol).values())).runs.branches)


def projections_of(protocol: Protocol) -> dict[str, Projection]:
    return {name: view.projection for name, view in views_of(protocol).items()}
