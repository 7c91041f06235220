"""A set of packed states, numbered in the order in which they came; and the edges between them."""

from __future__ import annotations

from statecert.engines.explicit.native.kernel import kernel, prefetch
from statecert.engines.explicit.native.memory import Ints, LongPointer, Longs, Record

_MIXER = -0x61C8864680B583EB  # 2^64 over the golden ratio
_LOW = (1 << 32) - 1


class Table(Record):
    """Open addressing. A slot holds 32 bits of a state's hash, and one more than its number.

    A longer state can be looked up too, by the words that it starts with.
    """

    width: int
    count: int
    words: Longs
    slots: Longs
    spare: Longs

    @kernel
    def state(self, node: int) -> LongPointer:
        return self.words.at(node * self.width)

    def hash_of(self, words: LongPointer) -> int:
        mixed = 0
        for index in range(self.width):
            mixed = (mixed ^ words[index]) * _MIXER
            mixed ^= mixed >> 32 & _LOW
        return (mixed * _MIXER) >> 32 & _LOW >> 1

    def expect(self, code: int) -> None:
        prefetch(self.slots.at(code & (self.slots.size - 1)))

    def _slot_of(self, words: LongPointer, code: int) -> int:
        mask = self.slots.size - 1
        slot = code & mask
        while self.slots[slot]:
            if self.slots[slot] >> 32 == code:
                known, index = self.state((self.slots[slot] & _LOW) - 1), 0
                while index < self.width and known[index] == words[index]:
                    index += 1
                if index == self.width:
                    break
            slot = (slot + 1) & mask
        return slot

    def find(self, words: LongPointer) -> int:
        """Its number, or -1."""
        return (self.slots[self._slot_of(words, self.hash_of(words))] & _LOW) - 1 if self.count else -1

    def add(self, words: LongPointer, code: int) -> int:
        if 3 * self.count >= 2 * self.slots.size:
            self._grow()
        slot = self._slot_of(words, code)
        if not self.slots[slot]:
            self.words.reserve((self.count + 1) * self.width)
            new = self.state(self.count)
            for index in range(self.width):
                new[index] = words[index]
            self.count += 1
            self.slots[slot] = code << 32 | self.count
        return (self.slots[slot] & _LOW) - 1

    def _grow(self) -> None:
        old, spare = self.slots.size, self.spare
        spare.reserve_exactly(old)
        self.slots.reserve_exactly(max(2 * old, 16))
        for slot in range(old):
            spare[slot] = self.slots[slot]
        self.slots.size = 0
        self.slots.pad(self.slots.capacity, 0)
        mask = self.slots.size - 1
        for slot in range(old):
            if spare[slot]:
                place = spare[slot] >> 32 & mask
                while self.slots[place]:
                    place = (place + 1) & mask
                self.slots[place] = spare[slot]
        spare.reserve_exactly(1)


class Edges(Record):
    """Those of node n are `targets[starts[n]:ends[n]]`."""

    starts: Ints
    ends: Ints
    targets: Ints

    def open(self, node: int) -> None:
        """What is pushed on `targets` until `close` are its edges from now on."""
        self.starts.pad(node + 1, 0)
        self.ends.pad(node + 1, 0)
        self.starts[node], self.ends[node] = self.targets.size, self.targets.size

    def close(self, node: int) -> None:
        self.ends[node] = self.targets.size


class Queue(Record):
    """Of nodes, first in and first out. One that is in it already is not put in again."""

    size: int
    head: int
    tail: int
    following: Ints  # for each node, the one after it; -1 for the last, and -2 for one that is not in it

    def put(self, node: int) -> None:
        self.following.pad(node + 1, -2)
        if self.following[node] == -2:
            if self.size:
                self.following[self.tail] = node
            else:
                self.head = node
            self.following[node], self.tail = -1, node
            self.size += 1

    def take(self) -> int:
        node = self.head
        self.head, self.following[node] = self.following[node], -2
        self.size -= 1
        return node
