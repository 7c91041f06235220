"""Follows a log entry by entry, keeping every position of the model that explains it so far."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from statecert.base.diagnostics import Code, error
from statecert.model.expr import Number
from statecert.model.system import System
from statecert.monitoring.domains import Domains
from statecert.monitoring.entries import Entry, EntryReader, fields_of
from statecert.monitoring.explaining import DELIVERED, EARLIER, Explained, Explainer, Position
from statecert.monitoring.moves import Held, Mover, Place
from statecert.monitoring.result import MonitorResult, Outcome
from statecert.monitoring.safety import Safety
from statecert.monitoring.times import pop_time
from statecert.simulate.expectations import leaves_of
from statecert.simulate.naming import Names
from statecert.simulate.values import text_of

_MOST_CACHED = 20_000  # things of one kind; then all that is cached is dropped, which keeps the memory constant
_MOST_ALTERNATIVES_SHOWN = 5


class Monitor:
    def __init__(self, system: System, has_time: bool, tolerance: Number) -> None:
        self._system, self._names, self._has_time, domains = system, Names(system), has_time, Domains(system)
        self._reader, self._safety = EntryReader(self._names, domains), Safety(system, has_time)
        self._mover = Mover(system, domains, self._safety.conditions)
        self._has_timers = any(each.delay is not None for each in system.transition.values())
        self._explainer = Explainer(self._mover, self._safety, has_time, self._has_timers, tolerance)
        self._time_matters = self._has_timers or self._safety.names_a_time
        self._positions: tuple[Position, ...] = ()
        self._held = self._mover.held({})
        self._time: Number | None = None
        self._known: dict[tuple[object, ...], tuple[Explained, Held, bool]] = {}
        self._cached = self._entries = 0
        self._gap: str | None = None  # why some explanations may have been missed
        self._suspected_since: int | None = None  # the line from which some explanation has broken a property

    def follow(self, line: str | Mapping[str, object], number: int) -> MonitorResult | None:
        """The result, if this entry ends the check."""
        fields = fields_of(line)
        elapsed = self._elapsed(pop_time(fields))
        entry = self._reader.entry(fields, self._has_time)
        self._entries += 1
        key = self._positions, self._held, entry, elapsed > 0
        known = self._known.get(key) or self._known.get((*key, elapsed))
        if known is None:
            known = self._explained(entry, elapsed)
            self._known[(*key, elapsed) if known[0].heeds_time else key] = known
        explained, held, is_suspect = known
        if explained.gap and not self._gap:
            self._gap = f"at line {number}, {explained.gap}"
        if not explained.positions:
            return self._unexplained(entry, elapsed, held, explained, number)
        self._positions, self._held = explained.positions, held
        self._suspected_since = (self._suspected_since or number) if is_suspect else None
        if is_suspect and all(each[2].broken for each in self._positions):
            return self._violated(number)
        if max(self._cached, self._reader.size, self._mover.size, self._safety.size) > _MOST_CACHED:
            self._forget()
        return None

    def _elapsed(self, time: Number | None) -> Number:
        if (time is not None) != self._has_time:
            raise error(Code.E_SYNTAX, "the time must be in every entry, or in none")
        before, self._time = self._time, time
        if time is None or before is None:
            return 0
        if time < before:
            raise error(Code.E_TYPE, "the time is earlier than in the entry before", help="sort the log by time")
        return time - before if self._time_matters else 0

    def _explained(self, entry: Entry, elapsed: Number) -> tuple[Explained, Held, bool]:
        held = self._mover.held({**self._held.values, **dict(entry.inputs)}) if entry.inputs else self._held
        if not held.are_in_range:
            found = Explained((), None, EARLIER, ())
        elif self._positions:
            found = self._explainer.next(self._positions, self._held, held, entry, elapsed)
        else:
            found = self._explainer.first(held, entry)
        self._cached += 1 + len(found.positions)
        return found, held, any(each[2].broken for each in found.positions)

    def _forget(self) -> None:
        self._known, self._cached = {}, 0
        if max(self._reader.size, self._mover.size, self._safety.size) > _MOST_CACHED:
            for part in (self._reader, self._mover, self._safety):
                part.forget()
            self._held = self._mover.held(self._held.values)
            self._positions = tuple(
                (self._mover.place(place.at), timers, self._safety.state(owed.residuals), lag)
                for place, timers, owed, lag in self._positions
            )

    def at_the_end(self) -> MonitorResult:
        if not self._reader.has_said_something and self._reader.ignored:
            message = f"the log has no event, state or value to check, only the keys {', '.join(self._reader.ignored)}"
            raise error(Code.E_SYNTAX, message, help='write entries like {"event": "Start", "states": ["Running"]}')
        if self._suspected_since:
            broken = self._broken(certain=False)
            message = f"{', '.join(broken)} may be violated: some of the runs that fit the log do so, and some do not"
            return self._result("undecided", self._suspected_since, message, broken=broken)
        return self._result("conforms", None, "the model explains every entry")

    def _broken(self, certain: bool) -> tuple[str, ...]:
        each = [position[2].broken for position in self._positions]
        numbers = frozenset.intersection(*each) if certain else frozenset().union(*each)
        return tuple(self._safety.monitored[number].id for number in sorted(numbers))

    def _violated(self, number: int) -> MonitorResult:
        certain = self._broken(certain=True)
        broken = certain or self._broken(certain=False)
        message = f"this entry breaks {(' and ' if certain else ' or ').join(broken)}"
        texts = [f"{each.id} is: {each.text}" for each in self._safety.monitored if each.id in broken]
        if self._gap:
            return self._result("undecided", number, f"{message} on every run that was tried", texts, broken)
        return self._result("violated", number, message, texts, broken)

    def _unexplained(self, entry: Entry, elapsed: Number, held: Held, found: Explained, number: int) -> MonitorResult:
        if not held.are_in_range:
            return self._result("unexplained", number, "an input is out of the range that the model assumes")
        loose = self._explained(replace(entry, fired=None), elapsed)[0] if entry.fired is not None else found
        notes = [f"the model allows: {self._described(each, entry)}" for each in loose.others]
        notes = list(dict.fromkeys(notes))
        if loose.positions:
            message = "the model cannot fire just these transitions here"
        elif loose.stage == DELIVERED:
            message = "the model cannot have these states and values here"
        elif not self._positions and loose.stage == EARLIER:
            message = "the model cannot start"
        elif loose.stage == EARLIER:
            message = "time cannot pass up to this entry, as the model has a step to take and cannot finish"
        else:
            message = "the model cannot take this event here"
            notes = ["its payload is out of range, its machine is not ready for it, or its step cannot be taken"]
        if len(notes) > _MOST_ALTERNATIVES_SHOWN:
            notes[_MOST_ALTERNATIVES_SHOWN:] = [f"and {len(notes) - _MOST_ALTERNATIVES_SHOWN} more"]
        if self._gap:
            return self._result("undecided", number, f"on the runs that were tried, {message}", notes)
        return self._result("unexplained", number, message, notes)

    def _described(self, place: Place, entry: Entry) -> str:
        names = self._names
        values = (
            f"{names.variables.name[term]} = {text_of(place.at.values[term], term.sort)}" for term, _ in entry.variables
        )
        return ", ".join((*(names.states.name[each] for each in leaves_of(names, place.at)), *values))

    def _remarks(self, outcome: Outcome) -> Iterator[str]:
        if outcome == "undecided" and self._gap:
            yield f"not every run was tried: {self._gap}"
        if self._has_timers and not self._has_time:
            yield "the log has no time_ms or ISO 8601 timestamp, so a timer may expire at any moment"
        if unknown := [name for term, name in self._names.inputs.name.items() if term not in self._held.values]:
            yield f"these inputs were not given, so they may have had any value: {', '.join(unknown)}"
        if self._reader.ignored:
            yield f"these keys were ignored: {', '.join(self._reader.ignored)}"

    def _result(
        self,
        outcome: Outcome,
        line: int | None,
        message: str,
        notes: list[str] | None = None,
        broken: tuple[str, ...] = (),
    ) -> MonitorResult:
        monitored, remarks = (
            tuple(each.id for each in self._safety.monitored),
            (*(notes or ()), *self._remarks(outcome)),
        )
        return MonitorResult(
            self._system.name,
            outcome,
            self._entries,
            line,
            message,
            remarks,
            broken,
            monitored,
            self._safety.not_monitored,
        )
