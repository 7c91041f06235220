"""Data that Python and the kernels share: records of 64-bit fields, pointers, and vectors that grow within a budget."""

from __future__ import annotations

import ctypes
import sys
from array import array
from collections.abc import Iterable
from typing import Any, ClassVar

from statecert.engines.explicit.native.kernel import OutOfMemoryError, call, kernel

MOST_BYTES = 2 << 30  # for all the vectors of a process
_SHARE_OF_A_LIMIT = 0.25  # of the address space, where that is limited: a BDD library that finds none left aborts


class _Field:
    def __init__(self, position: int) -> None:
        self._position = position

    def __get__(self, record: Record, _: type) -> Any:
        held = record.held.get(self._position)
        return record.cells[self._position] if held is None else held

    def __set__(self, record: Record, value: Any) -> None:
        is_number = isinstance(value, int)
        record.held[self._position] = None if is_number else value
        record.cells[self._position] = value if is_number else value.address if value is not None else 0


class Record:
    """Its annotations are its fields. Numbers start at zero, and vectors empty.

    It keeps alive what Python puts into it. Python does not see a pointer or a record that a kernel puts there.
    """

    fields: ClassVar[dict[str, int]] = {}
    _vectors: ClassVar[dict[str, str]] = {}

    def __init_subclass__(cls) -> None:
        cls.fields, cls._vectors = dict(cls.fields), dict(cls._vectors)
        for name, annotation in vars(cls).get("__annotations__", {}).items():
            setattr(cls, name, _Field(len(cls.fields)))
            cls.fields[name] = len(cls.fields)
            cls._vectors |= {name: annotation} if annotation in ("Longs", "Ints") else {}

    def __init__(self, **values: object) -> None:
        self.cells = (ctypes.c_int64 * len(self.fields))()
        self.address = ctypes.addressof(self.cells)
        self.held: dict[int, object] = {}
        for name, kind in self._vectors.items():
            if name not in values:
                setattr(self, name, Longs() if kind == "Longs" else Ints())
        for name, value in values.items():
            setattr(self, name, value)


class Pointer:
    """Into a vector. It is good until that vector grows."""

    item: ClassVar[type[ctypes.c_int64] | type[ctypes.c_int32]]

    def __init__(self, address: int) -> None:
        self.address = address

    def __getitem__(self, index: int) -> int:
        return self.item.from_address(self.address + index * ctypes.sizeof(self.item)).value

    def __setitem__(self, index: int, value: int) -> None:
        self.item.from_address(self.address + index * ctypes.sizeof(self.item)).value = value

    def first(self, count: int) -> tuple[int, ...]:
        return tuple((self.item * count).from_address(self.address))


class LongPointer(Pointer):
    item = ctypes.c_int64


class IntPointer(Pointer):
    item = ctypes.c_int32


class Heap(Record):
    used: int
    budget: int
    reallocate: int  # the address of a function like C's `realloc`


def _budget() -> int:
    if sys.platform == "win32":
        return MOST_BYTES
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return MOST_BYTES if limit == resource.RLIM_INFINITY else min(MOST_BYTES, int(limit * _SHARE_OF_A_LIMIT))


HEAP = Heap(budget=_budget(), reallocate=ctypes.cast(ctypes.pythonapi.PyMem_RawRealloc, ctypes.c_void_p).value)
_free = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyMem_RawFree", ctypes.pythonapi))


class Vector(Record):
    data: int
    size: int
    capacity: int
    item_size: int
    heap: Heap

    def __init__(self, values: Iterable[int] = ()) -> None:
        super().__init__(heap=HEAP, item_size=ctypes.sizeof(self.pointer().item))
        if items := array("q" if self.item_size == 8 else "i", values):
            self.reserve(len(items))
            ctypes.memmove(self.data, items.buffer_info()[0], len(items) * self.item_size)
            self.size = len(items)

    @classmethod
    def pointer(cls) -> type[Pointer]:
        raise NotImplementedError

    def __del__(self, free: Any = _free) -> None:
        self.heap.used -= self.capacity * self.item_size
        free(self.data)

    def __getitem__(self, index: int) -> int:
        if not 0 <= index < self.capacity:
            raise IndexError(index)
        return self.pointer()(self.data)[index]

    def __setitem__(self, index: int, value: int) -> None:
        if not 0 <= index < self.capacity:
            raise IndexError(index)
        self.pointer()(self.data)[index] = value

    @kernel
    def reserve(self, count: int) -> None:
        if count > self.capacity:
            self.reserve_exactly(count + count // 2)

    def reserve_exactly(self, count: int) -> None:
        heap, more = self.heap, (count - self.capacity) * self.item_size
        if more > 0 and heap.used + more > heap.budget:
            raise OutOfMemoryError
        data = call(heap.reallocate, self.data, count * self.item_size)
        if not data:
            raise OutOfMemoryError
        heap.used += more
        self.data, self.capacity = data, count


class Longs(Vector):
    @classmethod
    def pointer(cls) -> type[Pointer]:
        return LongPointer

    @kernel
    def at(self, index: int) -> LongPointer:
        return LongPointer(self.data + 8 * index)

    def push(self, value: int) -> None:
        self.reserve(self.size + 1)
        self[self.size] = value
        self.size += 1

    @kernel
    def pad(self, size: int, value: int) -> None:
        """Lengthens it to that size, with that value."""
        self.reserve(size)
        for index in range(self.size, size):
            self[index] = value
        self.size = max(size, self.size)


class Ints(Vector):
    @classmethod
    def pointer(cls) -> type[Pointer]:
        return IntPointer

    @kernel
    def at(self, index: int) -> IntPointer:
        return IntPointer(self.data + 4 * index)

    def push(self, value: int) -> None:
        self.reserve(self.size + 1)
        self[self.size] = value
        self.size += 1

    @kernel
    def pad(self, size: int, value: int) -> None:
        """Lengthens it to that size, with that value."""
        self.reserve(size)
        for index in range(self.size, size):
            self[index] = value
        self.size = max(size, self.size)
