"""Python as machine code, and the zones and tables that are written in it."""

from __future__ import annotations

from itertools import product
from random import Random

import pytest

from statecert.engines.explicit.kernels import dbm
from statecert.engines.explicit.kernels.table import Table
from statecert.engines.explicit.native import jit
from statecert.engines.explicit.native.kernel import Kernel, OutOfMemoryError
from statecert.engines.explicit.native.memory import HEAP, IntPointer, Ints, Longs
from statecert.engines.explicit.native.translation import translated

SIZE, LONGEST = 4, 3
POINTS = [(0, *each) for each in product(range(LONGEST + 1), repeat=SIZE - 1)]


def arithmetic(a: int, b: int) -> int:
    total = 0
    for each in range(a, b):
        if each % 3 == 0 and not 10 < each <= 20:
            continue
        if each > 40 or each == b - 2:
            break
        total += max(each, 7) * (each & 5) - (each >> 1 if each else -1)
    a, b = b, a
    while a > b:
        a, total = a - 4, total ^ ~a
    return total


def read(vector: Longs, index: int) -> int:
    return vector[index]


def add_all(table: Table, words: Longs) -> int:
    for index in range(words.size):
        words[index] = table.add(words.at(index), table.hash_of(words.at(index)))
    return table.count


def narrowed(zone: IntPointer, i: int, j: int, bound: int) -> bool:
    return dbm.constrain(zone, SIZE, SIZE, i, j, bound)


def merges(first: IntPointer, second: IntPointer) -> bool:
    return dbm.is_union_convex(first, second, SIZE)


def take_away(stack: dbm.Stack) -> None:
    """All the others from the last."""
    last = stack.top - 1
    for position in range(last):
        stack.subtract(last, position)


def is_covered(stack: dbm.Stack) -> bool:
    return stack.pop_is_covered(0, stack.top - 1)


def unsupported(a: int) -> int:
    return sum([a])


@pytest.fixture(scope="module")
def native():
    kernels = {
        each.__name__: Kernel(each) for each in (arithmetic, read, add_all, narrowed, merges, take_away, is_covered)
    }
    library = jit.Library(jit.object_code(translated(kernels.values(), checks_indices=True), 1))
    for each in kernels.values():
        each.address = library.address(each.symbol)
    yield kernels
    del library


def test_a_kernel_computes_what_python_does(native):
    for a, b in product(range(0, 50, 7), range(0, 60, 5)):
        assert native["arithmetic"](a, b) == arithmetic(a, b)


def test_what_is_outside_the_subset_is_refused():
    with pytest.raises(SyntaxError, match=r"cannot hold `\[a\]`"):
        translated([Kernel(unsupported)], checks_indices=False)


def test_an_index_can_be_checked(native):
    assert native["read"](Longs([5, 6]), 1) == 6
    with pytest.raises(IndexError):
        native["read"](Longs([5, 6]), 9)


def test_a_vector_keeps_to_the_budget_and_gives_its_memory_back(monkeypatch):
    used = HEAP.used
    monkeypatch.setattr(HEAP, "budget", used + 10_000)
    vector = Longs(range(500))
    with pytest.raises(OutOfMemoryError):
        vector.pad(5000, 0)
    assert (vector.size, vector[499]) == (500, 499)
    del vector
    assert HEAP.used <= used


def test_a_table_numbers_each_state_once(native):
    values = [Random(n % 3000).getrandbits(62) for n in range(10_000)]
    words = Longs(values)
    assert native["add_all"](Table(width=1), words) == 3000
    assert list(words.at(0).first(len(values))) == [n % 3000 for n in range(10_000)]


def test_a_damaged_cache_is_compiled_again(monkeypatch, tmp_path):
    compiled = []
    monkeypatch.setattr(jit, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr(jit, "object_code", lambda *_: compiled.append(1) or b"code")
    monkeypatch.setattr(jit, "Library", bytes)
    assert [jit.library.__wrapped__() for _ in range(2)] == [b"code"] * 2
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:-1])
    assert (len(compiled), jit.library.__wrapped__(), len(compiled)) == (1, b"code", 2)


def random_zone(native, random):
    zone = Ints(0 if i in (0, j) else LONGEST for i in range(SIZE) for j in range(SIZE))
    for _ in range(random.randrange(4)):
        native["narrowed"](zone.at(0), *random.sample(range(SIZE), 2), random.randint(-2, 2))
    return zone.at(0).first(SIZE * SIZE)


def points_of(*zones):
    pairs = list(product(range(SIZE), repeat=2))
    return {p for p in POINTS for zone in zones if all(p[i] - p[j] <= zone[i * SIZE + j] for i, j in pairs)}


def test_two_zones_merge_just_if_that_adds_no_point(native):
    random, merged = Random(1), 0
    for _ in range(600):
        zones = [random_zone(native, random) for _ in range(2)]
        first, second = map(Ints, zones)
        expected = points_of(*zones) == points_of(list(map(max, *zones)))
        assert native["merges"](first.at(0), second.at(0)) == expected
        merged += expected
    assert 100 < merged < 500


def test_a_difference_has_just_the_points_that_are_left(native):
    random, covered = Random(2), 0
    for _ in range(300):
        *others, last = zones = [random_zone(native, random) for _ in range(random.randint(2, 5))]
        stacks = [dbm.Stack(size=SIZE, top=len(zones), data=Ints(n for zone in zones for n in zone)) for _ in range(2)]
        native["take_away"](stacks[0])
        left = [stacks[0].data.at(n * SIZE * SIZE).first(SIZE * SIZE) for n in range(len(others), stacks[0].top)]
        assert points_of(*left) == points_of(last) - points_of(*others)
        assert native["is_covered"](stacks[1]) == (not left)
        covered += not left
    assert 30 < covered < 270
