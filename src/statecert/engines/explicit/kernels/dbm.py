"""Zones as difference-bound matrices over the Integers.

Entry (i, j) bounds x[i] - x[j] from above, and x[0] is zero. Every entry is finite, since every timer is bounded, and
none is strict, since x < c is x <= c - 1. A zone that is kept is never empty, and its bounds are all tight.
"""

from __future__ import annotations

from statecert.engines.explicit.native.kernel import TooWideError
from statecert.engines.explicit.native.memory import IntPointer, Ints, Record

Zone = IntPointer
LARGEST_BOUND = 1 << 28  # so that a sum of a few entries fits in 32 bits
_MOST_ZONES = 1 << 12  # in all the unions that one evaluation holds


def copy(target: Zone, source: Zone, entries: int) -> None:
    for index in range(entries):
        target[index] = source[index]


def copy_corner(target: Zone, target_stride: int, source: Zone, source_stride: int, size: int) -> None:
    """Of the first variables. As the bounds are tight, that is the projection on them."""
    for i in range(size):
        for j in range(size):
            target[i * target_stride + j] = source[i * source_stride + j]


def constrain(zone: Zone, stride: int, size: int, i: int, j: int, bound: int) -> bool:
    """Adds x[i] - x[j] <= bound. False, and no change, if nothing would be left."""
    if bound >= zone[i * stride + j]:
        return True
    if bound + zone[j * stride + i] < 0:
        return False
    for a in range(size):
        via = zone[a * stride + i] + bound
        if via < zone[a * stride + j]:
            for b in range(size):
                zone[a * stride + b] = min(zone[a * stride + b], via + zone[j * stride + b])
    return True


def tighten(zone: Zone, size: int) -> None:
    for k in range(size):
        for i in range(size):
            via = zone[i * size + k]
            for j in range(size):
                zone[i * size + j] = min(zone[i * size + j], via + zone[k * size + j])


def intersect(zone: Zone, other: Zone, size: int) -> bool:
    for i in range(size):
        for j in range(size):
            if not constrain(zone, size, size, i, j, other[i * size + j]):
                return False
    return True


def includes(outer: Zone, inner: Zone, entries: int) -> bool:
    for index in range(entries):  # noqa: SIM110
        if inner[index] > outer[index]:
            return False
    return True


def enclose(zone: Zone, other: Zone, entries: int) -> None:
    """Makes it the smallest zone that includes both."""
    for index in range(entries):
        zone[index] = max(zone[index], other[index])


def _are_apart(first: Zone, second: Zone, size: int, gap: int) -> bool:
    for i in range(size):
        for j in range(size):
            if first[i * size + j] + second[j * size + i] + gap < 0:
                return True
    return False


def is_union_convex(first: Zone, second: Zone, size: int) -> bool:
    """Whether no point of the zone that encloses both breaks a bound (i, j) of one and a bound (k, m) of the other."""
    if _are_apart(first, second, size, 1):
        return False
    for i in range(size):
        for j in range(size):
            if first[i * size + j] >= second[i * size + j]:
                continue
            for k in range(size):
                slack = first[i * size + j] + 2 - max(first[k * size + j], second[k * size + j])
                for m in range(size):
                    broken = second[k * size + m]
                    if broken < first[k * size + m] and slack + broken <= max(
                        first[i * size + m], second[i * size + m]
                    ):
                        return False
    return True


class Stack(Record):
    """Unions of zones. Each is a stretch of the stack, and is known by where it starts."""

    size: int
    top: int
    data: Ints
    work: int

    def zone(self, position: int) -> Zone:
        return self.data.at(position * self.size * self.size)

    def push(self) -> Zone:
        """Room for one more. Pointers to the others are no longer good."""
        if self.top >= _MOST_ZONES:
            raise TooWideError
        self.top += 1
        self.data.reserve(self.top * self.size * self.size)
        self.work += self.size * self.size
        return self.zone(self.top - 1)

    def push_again(self, position: int) -> Zone:
        zone = self.push()
        copy(zone, self.zone(position), self.size * self.size)
        return zone

    def lower(self, start: int, to: int) -> None:
        """Moves the last union down, over what lay between."""
        for position in range(start, self.top):
            copy(self.zone(to + position - start), self.zone(position), self.size * self.size)
        self.top -= start - to

    def unite(self, start: int) -> None:
        """Makes the top zone part of the union below it, with as few zones as comes cheaply."""
        entries, position = self.size * self.size, start
        while position < self.top - 1:
            new, old = self.zone(self.top - 1), self.zone(position)
            self.work += entries
            if includes(old, new, entries):
                self.top -= 1
                return
            if includes(new, old, entries) or is_union_convex(new, old, self.size):
                enclose(new, old, entries)
                copy(old, self.zone(self.top - 2), entries)
                self.lower(self.top - 1, self.top - 2)
                position = start
            else:
                position += 1

    def subtract(self, start: int, position: int) -> None:
        """Takes the zone at that position, which lies below, out of the last union."""
        size, end = self.size, self.top
        for each in range(start, end):
            if _are_apart(self.zone(each), self.zone(position), size, 0):
                self.push_again(each)
            else:
                self._push_difference(each, position, end)
        self.lower(end, start)

    def _push_difference(self, each: int, position: int, start: int) -> None:
        for index in range(self.size * self.size + self.size):
            cut = self._split(each, position, index)
            if cut:
                self.unite(start)
            if cut < 0:
                return

    def _split(self, each: int, position: int, index: int) -> int:
        """Moves to the top what breaks one bound of the zone at `position`. 0 if nothing does, and -1 if all does.

        The bounds on single clocks come first. They often make those on differences redundant.
        """
        size = self.size
        i, j = (index if index < size else index // size - 1), (0 if index < size else index % size)
        bound = self.zone(position)[i * size + j]
        if bound >= self.zone(each)[i * size + j]:
            return 0
        constrain(self.push_again(each), size, size, j, i, -bound - 1)
        return 1 if constrain(self.zone(each), size, size, i, j, bound) else -1

    def pop_is_covered(self, start: int, end: int) -> bool:
        """Whether the top zone lies within a union below it."""
        each, size = self.top - 1, self.size
        self.work += size * size * (end - start) // 2
        for position in range(start, end):
            if includes(self.zone(position), self.zone(each), size * size):
                self.top = each
                return True
        while start < end and _are_apart(self.zone(each), self.zone(start), size, 0):
            start += 1
        is_covered, index = start < end, 0
        while is_covered and index < size * size + size:
            cut = self._split(each, start, index)
            is_covered = not cut or self.pop_is_covered(start + 1, end)
            index = index + 1 if cut >= 0 else size * size + size
        self.top = each
        return is_covered
