"""What a step leaves open, decided only when it is read.

A step is run again and again. Each input and choice starts with its whole range, and each timer with its zone. A
comparison that could go either way is a *decision*: the run takes one way and narrows the range or the zone to fit,
and a later run takes the other. So the runs split all possibilities into classes that the step cannot tell apart.

While inputs are *pinned*, decisions on them are kept from one step to the next, and go round in an outer loop.
"""

from __future__ import annotations

from statecert.engines.explicit.kernels.dbm import Zone, constrain, copy_corner
from statecert.engines.explicit.native.kernel import TooWideError, kernel
from statecert.engines.explicit.native.memory import IntPointer, Ints, LongPointer, Longs, Record

# A *difference* x[p] - x[n] + c of two variables of the zone is held as the number c * UNIT + p * PLUS + n.
PLUS, UNIT = 1 << 8, 1 << 16
_MOST_WORK_ON_A_STATE = 500_000_000


class Decisions(Record):
    taken: Longs
    counts: Longs  # of the alternatives
    length: int
    position: int

    def decide(self, count: int) -> int:
        if self.position == self.length:
            self.taken[self.length], self.counts[self.length] = 0, count
            self.length += 1
        self.position += 1
        return self.taken[self.position - 1]

    def advance(self) -> bool:
        """To the next sequence of decisions, if there is one."""
        self.position = 0
        while self.length:
            self.taken[self.length - 1] += 1
            if self.taken[self.length - 1] < self.counts[self.length - 1]:
                return True
            self.length -= 1
        return False

    def make_room(self, more: int) -> None:
        if self.length + more > self.counts.capacity:
            self.taken.reserve(self.length + more)
            self.counts.reserve(self.length + more)


class Stepper(Record):
    before: LongPointer
    after: LongPointer
    seen: LongPointer  # for each fact, whether a step has had it

    width: int  # words in a state
    work: int  # about a nanosecond each
    limit: int  # of the work, at which a kernel returns to be called again
    began: int  # the work when it came to this state
    hot: Longs  # the tapes that have become worth compiling
    ample_set: int  # the number of the one that applies to this state; 0 if none does, and -1 until that is known
    has_run: bool
    has_written: bool
    has_overflowed: bool

    # The inputs come first among the open variables.
    inputs: int
    lowest: Longs
    highest: Longs
    low: Longs
    high: Longs
    touched: Longs  # those to reset before the next run
    is_touched: Longs
    inner: Decisions
    outer: Decisions
    are_pinned: bool

    size: int  # of a zone: one more than there are clocks
    longest: Longs  # for each clock, its highest value
    source: IntPointer
    zone: IntPointer  # the source as this run has narrowed it, with the open variables that have met a clock
    stride: int
    used: int  # variables in `zone`
    is_narrowed: bool
    symbols: Longs  # for each open variable, its difference; 0 if it has none
    # After the step, clock i is x[origins[i]] - x[now] + offsets[i].
    now: int
    origins: Longs
    offsets: Longs
    has_set_clocks: bool
    scratch: Ints


@kernel
def stand(s: Stepper, words: LongPointer, zone: Zone) -> None:
    s.before, s.source, s.began, s.ample_set = words, zone, s.work, -1
    s.has_written, s.is_narrowed = True, True


def confine(s: Stepper, zone: Zone) -> None:
    s.source, s.is_narrowed = zone, True


def undo(s: Stepper) -> None:
    """Takes back what the last run has narrowed and written."""
    for index in range(s.touched.size):
        each = s.touched[index]
        s.low[each], s.high[each], s.symbols[each], s.is_touched[each] = s.lowest[each], s.highest[each], 0, 0
    s.touched.size = 0
    if s.has_written:
        before, after = s.before, s.after
        for index in range(s.width):
            after[index] = before[index]
        s.has_written = False
        s.work += s.width // 4
    if s.size > 1:
        if s.is_narrowed:
            copy_corner(s.zone, s.stride, s.source, s.size, s.size)
            s.work += s.size * s.size // 2
        if s.has_set_clocks:
            for clock in range(s.size):
                s.origins[clock], s.offsets[clock] = clock, 0
    s.used, s.now, s.is_narrowed, s.has_set_clocks = s.size, 0, False, False


def check_effort(s: Stepper) -> None:
    if s.work - s.began > _MOST_WORK_ON_A_STATE:
        raise TooWideError


def pin(s: Stepper) -> None:
    undo(s)
    s.are_pinned, s.outer.length, s.outer.position = True, 0, 0


def _release(s: Stepper) -> None:
    for each in range(s.inputs):
        s.low[each], s.high[each] = s.lowest[each], s.highest[each]


def pin_next(s: Stepper) -> bool:
    """Goes on to the next class of inputs. After the last, they are no longer pinned."""
    check_effort(s)
    _release(s)
    s.are_pinned = s.outer.advance()
    return s.are_pinned


@kernel
def unpin(s: Stepper) -> None:
    _release(s)
    s.are_pinned = False


def _is_pinned(s: Stepper, variable: int) -> bool:
    return s.are_pinned and variable < s.inputs


def _touch(s: Stepper, variable: int) -> None:
    if not s.is_touched[variable]:
        s.is_touched[variable], s.touched[s.touched.size] = 1, variable
        s.touched.size += 1


def _decide(s: Stepper, variable: int, count: int) -> int:
    if _is_pinned(s, variable):
        return s.outer.decide(count)
    _touch(s, variable)
    return s.inner.decide(count)


# What tapes call. Those that assume something return whether it is impossible.


@kernel
def value_of(s: Stepper, variable: int, _: int) -> int:
    if s.low[variable] < s.high[variable]:
        value = s.low[variable] + _decide(s, variable, s.high[variable] - s.low[variable] + 1)
        s.low[variable], s.high[variable] = value, value
    return s.low[variable]


@kernel
def is_at_most(s: Stepper, variable: int, bound: int) -> bool:
    if s.low[variable] <= bound < s.high[variable]:
        if _decide(s, variable, 2):
            s.low[variable] = bound + 1
        else:
            s.high[variable] = bound
    return s.high[variable] <= bound


@kernel
def assume_at_most(s: Stepper, variable: int, bound: int) -> bool:
    if _is_pinned(s, variable) or not s.low[variable] <= bound < s.high[variable]:
        return not is_at_most(s, variable, bound)
    _touch(s, variable)
    s.high[variable] = bound
    return False


@kernel
def assume_above(s: Stepper, variable: int, bound: int) -> bool:
    if _is_pinned(s, variable) or not s.low[variable] <= bound < s.high[variable]:
        return is_at_most(s, variable, bound)
    _touch(s, variable)
    s.low[variable] = bound + 1
    return False


@kernel
def overflow(s: Stepper, _: int, __: int) -> bool:
    s.has_overflowed = True
    return True


def _plus(difference: int) -> int:
    return difference >> 8 & 255


def _minus(difference: int) -> int:
    return difference & 255


def _constant(difference: int) -> int:
    return difference >> 16


def _narrow(s: Stepper, i: int, j: int, bound: int) -> bool:
    if bound < s.zone[i * s.stride + j]:
        s.is_narrowed = True
        s.work += s.used * s.used // 2
    return constrain(s.zone, s.stride, s.used, i, j, bound)


@kernel
def symbol_of(s: Stepper, variable: int, since: int) -> int:
    """An open variable as a difference. It is counted from the variable of `since`, so a wait can cancel out."""
    if _is_pinned(s, variable):
        return value_of(s, variable, 0) * UNIT
    if not s.symbols[variable]:
        zone, stride, new, base = s.zone, s.stride, s.used, _plus(since)
        for other in range(new):
            zone[new * stride + other] = s.high[variable] + zone[base * stride + other]
            zone[other * stride + new] = zone[other * stride + base] - s.low[variable]
        zone[new * stride + new] = 0
        s.used += 1
        _touch(s, variable)
        s.symbols[variable] = new * PLUS + base
    return s.symbols[variable]


@kernel
def solve(s: Stepper, difference: int, _: int) -> int:
    """Its value. This is the last resort, as it takes a run for each."""
    i, j = _plus(difference), _minus(difference)
    value, high = -s.zone[j * s.stride + i] if i != j else 0, s.zone[i * s.stride + j] if i != j else 0
    if value < high:
        value += s.inner.decide(high - value + 1)
        _narrow(s, i, j, value)
        _narrow(s, j, i, -value)
    return value + _constant(difference)


@kernel
def subtract(s: Stepper, left: int, right: int) -> int:
    if _minus(left) == _minus(right):
        i, j = _plus(left), _plus(right)
    elif _plus(left) == _plus(right):
        i, j = _minus(right), _minus(left)
    elif _plus(left) == _minus(left):
        i, j = _minus(right), _plus(right)
    else:
        return left - solve(s, right, 0) * UNIT
    return (_constant(left) - _constant(right)) * UNIT + (i * PLUS + j if i != j else 0)


@kernel
def is_not_positive(s: Stepper, difference: int, _: int) -> bool:
    i, j, bound = _plus(difference), _minus(difference), -_constant(difference)
    if i == j:
        return bound >= 0
    if -s.zone[j * s.stride + i] <= bound < s.zone[i * s.stride + j]:
        if s.inner.decide(2):
            _narrow(s, j, i, -bound - 1)
        else:
            _narrow(s, i, j, bound)
    return s.zone[i * s.stride + j] <= bound


@kernel
def assume_not_positive(s: Stepper, difference: int, _: int) -> bool:
    i, j, bound = _plus(difference), _minus(difference), -_constant(difference)
    return bound < 0 if i == j else not _narrow(s, i, j, bound)


@kernel
def set_now(s: Stepper, ticks: int, _: int) -> None:
    """A wait moves the point from which the clocks are counted, and leaves the moments at which they run out."""
    s.now, s.has_set_clocks = _plus(ticks), True
    s.origins[0] = s.now


@kernel
def set_clock(s: Stepper, clock: int, difference: int) -> None:
    if difference == clock * PLUS and not s.now:
        return
    s.has_set_clocks = True
    if _minus(difference) == s.now and _plus(difference) != _minus(difference):
        s.origins[clock], s.offsets[clock] = _plus(difference), _constant(difference)
    else:
        s.origins[clock], s.offsets[clock] = s.now, solve(s, difference, 0)


# What a finished run says.


def is_same_state(s: Stepper) -> bool:
    before, after = s.before, s.after
    for index in range(s.width):  # noqa: SIM110
        if before[index] != after[index]:
            return False
    return True


def is_whole_zone(s: Stepper) -> bool:
    """Whether every point of the source can take this step."""
    if s.is_narrowed:
        for i in range(s.size):
            for j in range(s.size):
                if s.zone[i * s.stride + j] < s.source[i * s.size + j]:
                    return False
    return True


def zone_after(s: Stepper, target: Zone) -> bool:
    """False if a clock would leave its range."""
    size, zone, origins, offsets = s.size, s.zone, s.origins.at(0), s.offsets.at(0)
    for clock in range(1, size):
        highest = zone[origins[clock] * s.stride + s.now] + offsets[clock]
        if highest > s.longest[clock] or zone[s.now * s.stride + origins[clock]] > offsets[clock]:
            s.has_overflowed = True
            return False
    for i in range(size):
        row, offset = origins[i] * s.stride, offsets[i]
        for j in range(size):
            target[i * size + j] = zone[row + origins[j]] + offset - offsets[j]
    s.work += size * size
    return True


def zone_before(s: Stepper, target: Zone) -> bool:
    """Puts in `scratch` the part of this run's zone from which the step leads into the target. False if none does."""
    scratch, origins, offsets = s.scratch.at(0), s.origins.at(0), s.offsets.at(0)
    copy_corner(scratch, s.stride, s.zone, s.stride, s.used)
    s.work += 4 * s.used * s.used
    for i in range(s.size):
        for j in range(s.size):
            bound = target[i * s.size + j] - offsets[i] + offsets[j]
            if not constrain(scratch, s.stride, s.used, origins[i], origins[j], bound):
                return False
    return True


@kernel
def settle(zone: Zone, stride: int, used: int) -> None:
    """Narrows a zone to one point: the last variables first, each as low as it can be."""
    for offset in range(1, used):
        variable = used - offset
        constrain(zone, stride, used, variable, 0, -zone[variable])
