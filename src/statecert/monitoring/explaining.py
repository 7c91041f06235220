"""From where the system may have stood after one entry, to where it may stand after the next."""

from collections.abc import Sequence
from typing import NamedTuple

from statecert.model.expr import Number
from statecert.model.witness import Cause
from statecert.monitoring.entries import Entry
from statecert.monitoring.moves import Held, Move, Mover, Moves, Place
from statecert.monitoring.safety import MonitorState, Safety

MOST_POSITIONS = 5_000  # that are visited for one entry
_FEW_POSITIONS = 200  # once that was not enough: no failure can be certain then, so a few explanations will do

# A place, the milliseconds left on its timers, the state of the properties, and how far the log's clock is ahead.
Position = tuple[Place, tuple[Number, ...], MonitorState, Number]
# The time of the entry comes, its inputs are set, and its event is delivered. Unlogged steps can come at each stage.
EARLIER, READY, DELIVERED = range(3)
_Visit = tuple[
    Place, tuple[Number, ...], MonitorState, Number, int, int
]  # also the stage, and how many of `fired` have


class Explained(NamedTuple):
    positions: tuple[Position, ...]  # that fit the entry
    gap: str | None  # why there may be others
    stage: int  # the last that was reached
    others: tuple[Place, ...]  # if none fits, those that differ only in what was observed
    heeds_time: bool = True  # else it is the same for any delay above zero


class Explainer:
    def __init__(self, mover: Mover, safety: Safety, has_time: bool, has_timers: bool, tolerance: Number) -> None:
        self._mover, self._safety, self._has_time, self._tolerance = mover, safety, has_time, tolerance
        self._time_matters = has_time and (has_timers or safety.names_a_time)
        self._entry: Entry
        self._gap: str | None = None
        self._has_overflowed = self._heeds_time = False

    def first(self, held: Held, entry: Entry) -> Explained:
        starts = self._mover.starts(held, entry.hints)
        self._entry, self._gap = entry, starts.gap
        visits: list[_Visit] = [
            (each.place, self._timers(each, ()), self._safety.first, 0, READY, count)
            for each in starts.steps
            if (count := self._counted(each, 0)) >= 0
        ]
        return self._search(visits, held, held)

    def next(self, positions: Sequence[Position], before: Held, held: Held, entry: Entry, elapsed: Number) -> Explained:
        self._entry, self._gap, elapsed = entry, None, elapsed if self._time_matters else 0
        self._heeds_time = any(lag for _, _, _, lag in positions)
        visits = [(place, timers, owed, lag + elapsed, EARLIER, 0) for place, timers, owed, lag in positions]
        return self._search(visits, before, held)

    def _search(self, visits: list[_Visit], before: Held, held: Held) -> Explained:
        entry, seen, wanted, furthest = self._entry, set(visits), len(self._entry.fired or ()), EARLIER
        fitting, others = dict[Position, None](), dict[Place, None]()
        for visit in visits:  # which grows
            place, timers, owed, lag, stage, count = visit
            furthest = max(furthest, stage)
            if stage == DELIVERED and count == wanted:
                values = place.at.values
                if entry.states <= place.at.active and all(values[term] == each for term, each in entry.variables):
                    owed = self._safety.on_arrival(owed, self._mover.letter(place, held))
                    fitting[place, timers, owed, lag] = None
                else:
                    others[place] = None
            if len(visits) > (_FEW_POSITIONS if fitting and self._has_overflowed else MOST_POSITIONS):
                self._gap = f"more than {MOST_POSITIONS:,} configurations could lie between two entries"
                self._has_overflowed = True
                continue
            for following in self._following(visit, before, held):
                if following not in seen:
                    seen.add(following)
                    visits.append(following)
        kept = tuple(fitting)[: _FEW_POSITIONS // 10 if self._has_overflowed else None]
        return Explained(kept, self._gap, furthest, () if fitting else tuple(others), self._heeds_time)

    def _following(self, visit: _Visit, before: Held, held: Held) -> list[_Visit]:
        place, timers, owed, lag, stage, count = visit
        entry, found = self._entry, list[_Visit]()
        self._heeds_time |= lag > 0 and bool(timers)
        due = tuple([not left for left in timers]) if self._has_time else None
        moves = self._mover.unlogged(place, due, before if stage == EARLIER else held, entry.hints)
        for move in moves.steps:
            self._take(found, visit, move, stage)
        if moves.waits:
            for move in moves.waits:
                for amount in self._waits(timers, lag):
                    self._take(found, visit, move, stage, amount)
                self._heeds_time |= lag > 0 and self._safety.heeds_time(owed, move.letter)
            if lag > 0 and entry.fired is None and any(each.fired for each in moves.steps):
                self._gap = "a step could have been taken between two entries, at a time that the log does not give"
        arrives = entry.stimuli[0].cause if entry.stimuli else None
        if stage == EARLIER and (lag <= 0 or (lag <= self._tolerance and 0 in timers)):
            found.append((place, timers, owed, lag, READY if arrives else DELIVERED, count))
        elif stage == READY and arrives is Cause.ENVIRONMENT:
            self._deliver(found, visit, self._mover.logged(place, held, entry))
        elif stage == READY and arrives:
            named = (each for each in moves.steps if each.stimulus in entry.stimuli)
            fitting = [each for each in named if all(field in each.payload for field in entry.payload)]
            self._deliver(found, visit, Moves(fitting, [], None))
        elif stage == READY:
            found.append((place, timers, owed, lag, DELIVERED, count))
        self._gap = self._gap or moves.gap
        return found

    def _deliver(self, found: list[_Visit], visit: _Visit, moves: Moves) -> None:
        self._gap = self._gap or moves.gap
        for move in moves.steps:
            self._take(found, visit, move, DELIVERED)

    def _waits(self, timers: tuple[Number, ...], lag: Number) -> list[Number]:
        """None, or up to the entry or the next timer; or, within the tolerance, on to a timer just after the entry."""
        nearest = min(timers) if timers else lag
        amounts: list[Number] = [0, min(lag, nearest)] if lag > 0 else [0]
        return [*amounts, nearest] if lag < nearest <= lag + self._tolerance else amounts

    def _take(self, found: list[_Visit], visit: _Visit, move: Move, stage: int, amount: Number = 0) -> None:
        _, timers, owed, lag, _, count = visit
        if move.fired and (count := self._counted(move, count)) < 0:
            return
        owed = self._safety.after(owed, move.letter, move.stimulus.signal is not None, amount)
        timers = self._timers(move, timers, amount) if move.timers else ()
        found.append((move.place, timers, owed, lag - amount, stage, count))

    def _timers(self, move: Move, earlier: tuple[Number, ...], amount: Number = 0) -> tuple[Number, ...]:
        if not self._has_time:
            return ()
        return tuple([whole if position < 0 else earlier[position] - amount for position, whole in move.timers])

    def _counted(self, move: Move, count: int) -> int:
        """How many of the entry's `fired` have fired after this move; -1 if it fires others."""
        fired = self._entry.fired
        if fired is None:
            return 0
        logged = fired[count : count + len(move.fired)]
        return count + len(logged) if logged == move.fired or self._mover.is_same_step(move.fired, logged) else -1
