"""The steps from one state and zone, gathered before any is looked up."""

from __future__ import annotations

from statecert.engines.explicit.kernels.dbm import Zone, copy
from statecert.engines.explicit.kernels.stepper import (
    Stepper,
    confine,
    is_same_state,
    is_whole_zone,
    pin,
    pin_next,
    zone_after,
    zone_before,
)
from statecert.engines.explicit.kernels.tapes import Option, begin, next_step
from statecert.engines.explicit.kernels.terms import Scope, Term, evaluate
from statecert.engines.explicit.native.kernel import kernel
from statecert.engines.explicit.native.memory import IntPointer, Ints, LongPointer, Longs, Record

# What is known of a step between zones.
WHOLE = 1  # every point of its source can take it
DUE = 2  # it is a timeout, or a wait that changes the state


class Batch(Record):
    count: int
    words: Longs
    zones: Ints
    marks: Ints
    has_idle_step: bool  # one that changes nothing, and is left out
    keeps_zones: bool
    # With an aim, nothing is gathered. The stepper stops at the first step that can lead there.
    aim: LongPointer | None
    aimed_zone: IntPointer

    def clear(self) -> None:
        self.count, self.has_idle_step = 0, False

    def state(self, s: Stepper, number: int) -> LongPointer:
        return self.words.at(number * s.width)

    def zone(self, s: Stepper, number: int) -> Zone:
        return self.zones.at(number * s.size * s.size)

    def append_source(self, s: Stepper) -> None:
        """As the end of an idle step."""
        self.words.reserve((self.count + 1) * s.width)
        self.zones.reserve((self.count + 1) * s.size * s.size)
        for index in range(s.width):
            self.words[self.count * s.width + index] = s.before[index]
        copy(self.zone(s, self.count), s.source, s.size * s.size)
        self.count += 1


def _meets_aim(s: Stepper, aim: LongPointer, zone: Zone) -> bool:
    for index in range(s.width):
        if s.after[index] != aim[index]:
            return False
    return zone_before(s, zone)


def _append(s: Stepper, batch: Batch, option: Option) -> None:
    is_same = is_same_state(s)
    if is_same and not s.has_set_clocks and not option.is_timeout:
        batch.has_idle_step = True
        return
    if batch.keeps_zones:
        batch.zones.reserve((batch.count + 1) * s.size * s.size)
        batch.marks.reserve(batch.count + 1)
        if not zone_after(s, batch.zone(s, batch.count)):
            return
        batch.marks[batch.count] = WHOLE * is_whole_zone(s) + DUE * (option.is_timeout or (s.now != 0 and not is_same))
    batch.words.reserve((batch.count + 1) * s.width)
    words, after = batch.state(s, batch.count), s.after
    for index in range(s.width):
        words[index] = after[index]
    batch.count += 1
    s.work += 30 + s.width


def gather(s: Stepper, batch: Batch, option: Option | None) -> int:
    """Returns one more than the command that meets the aim, or 0."""
    while option:
        begin(s)
        while next_step(s, option):
            if not batch.aim:
                _append(s, batch, option)
            elif _meets_aim(s, batch.aim, batch.aimed_zone):
                return option.command + 1
        option = option.following
    return 0


@kernel
def gather_where(c: Scope, batch: Batch, option: Option | None, term: Term | None) -> int:
    """The same, from only the configurations of a term. If the aim is met, `unpin` must follow."""
    s, source = c.stepper, c.stepper.source
    if not term:
        return gather(s, batch, option)
    if term.reads_inputs:
        pin(s)
    while True:
        c.stack.top = 0
        command = gather(s, batch, option) if evaluate(c, term) else 0
        for position in range(c.stack.top):
            if not command:
                copy(c.point.at(0), c.stack.zone(position), s.size * s.size)
                confine(s, c.point.at(0))
                command = gather(s, batch, option)
        if command:
            return command
        confine(s, source)
        if not (term.reads_inputs and pin_next(s)):
            return 0
