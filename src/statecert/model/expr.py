"""Typed, immutable expressions and formulas. Equal expressions are the same object, so `is` compares them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, MutableMapping
from enum import Enum, auto
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from statecert.base.records import entity
from statecert.model.operators import PAST, WINDOWED, Kind, Measure, of_kind
from statecert.model.operators import Op as Op

Number = int | Fraction
Value = bool | int | Fraction  # an enumeration literal is its position
T = TypeVar("T")


@entity
class Sort:
    name: str
    literals: tuple[str, ...] = ()

    @property
    def is_numeric(self) -> bool:
        return self is INT or self is REAL

    def __reduce__(self) -> str | tuple[Any, ...]:
        """The three built-in sorts keep their identity in another process."""
        return {BOOL: "BOOL", INT: "INT", REAL: "REAL"}.get(self) or (Sort, (self.name, self.literals))


BOOL, INT, REAL = Sort("Boolean"), Sort("Integer"), Sort("Real")


@lru_cache(maxsize=1 << 14)
def enumeration(name: str, literals: tuple[str, ...]) -> Sort:
    """The same sort each time, so that two lowerings of nearly the same system share their expressions."""
    return Sort(name, literals)


ARITHMETIC, COMPARISONS = of_kind(Kind.ARITHMETIC), of_kind(Kind.COMPARISON)
TEMPORAL = of_kind(Kind.TEMPORAL, Kind.QUANTIFIER)


class Fact(Enum):
    """What an atom says. ACTIVE and MAY_FIRE speak of a configuration, and the others of a step."""

    ACTIVE = auto()
    MAY_FIRE = auto()  # the source of the transition is active, and its guard holds
    DELIVERED = auto()
    DELIVERED_TO = auto()  # one machine: see `delivery`
    FIRED = auto()
    EXITED = auto()
    PASSED = auto()  # a choice; or a transition, whose guard on a payload is read
    MOVED = auto()  # some transition of the machine fires
    INTERNAL = auto()  # the machine takes an internal step
    ANY_EVENT = auto()
    DISCARDED = auto()  # by the machine
    TIME_PASSES = auto()
    TIE = auto()  # the transition is one of several that could fire in its place
    RACE = auto()  # on the variable
    REORDERED = auto()  # things that conflict go in another order than that of the text
    ORDER_LIMIT = auto()  # so many conflict that their other orders are left out
    BRANCH_OPEN = auto()  # the guard of a branch holds when it is read
    TIMER_SPENT = auto()
    ROUNDED = auto()  # the timer does not start with its true length
    TIMER_LIMIT = auto()  # the timer is longer than any that is explored
    # Reasons why a step cannot be taken.
    NO_BRANCH = auto()
    DIVISION_BY_ZERO = auto()
    LOOP_LIMIT = auto()
    QUEUE_OVERFLOW = auto()  # it sends more than a queue of a declared size could ever hold
    QUEUE_FULL = auto()  # only of a step that has no other fault

    __hash__ = object.__hash__


class Expr:
    __slots__ = ("__weakref__", "args", "is_temporal", "op", "sort", "value")
    op: Op
    sort: Sort
    args: tuple[Expr, ...]
    value: Any
    is_temporal: bool

    @property
    def name(self) -> str:
        return str(self.value[1] if self.op is Op.ATOM else self.value)

    def __reduce__(self) -> tuple[Any, ...]:
        return _intern, (self.op, self.sort, self.args, self.value)

    def __repr__(self) -> str:
        if not self.args:
            return f"{self.value[0].name}({self.name})" if self.op is Op.ATOM else str(self.value)
        return f"{self.op.name}{'' if self.value is None else [self.value]}({', '.join(map(repr, self.args))})"


_interned: WeakValueDictionary[tuple[object, ...], Expr] = WeakValueDictionary()


def _intern(op: Op, sort: Sort, args: tuple[Expr, ...], value: object) -> Expr:
    key = (op, sort, args, value)
    found = _interned.get(key)
    if found is None:
        found = _interned[key] = Expr()
        found.op, found.sort, found.args, found.value = op, sort, args, value
        found.is_temporal = op in TEMPORAL or (sort is BOOL and True in [arg.is_temporal for arg in args])
    return found


def const(value: Value, sort: Sort | None = None) -> Expr:
    sort = sort or (BOOL if isinstance(value, bool) else INT if isinstance(value, int) else REAL)
    exact = bool(value) if sort is BOOL else Fraction(value) if sort is REAL else int(value)
    return _intern(Op.CONST, sort, (), exact)


TRUE, FALSE = const(True), const(False)
ZERO, ONE = const(0), const(1)


def var(name: str, sort: Sort) -> Expr:
    return _intern(Op.VAR, sort, (), name)


def atom(fact: Fact, name: str = "") -> Expr:
    return _intern(Op.ATOM, BOOL, (), (fact, name))


def delivery(machine_path: str, event_path: str) -> Expr:
    """True of a step that delivers the event, or a specialization of it, to that machine."""
    return atom(Fact.DELIVERED_TO, f"{machine_path}#{event_path}")


def node(op: Op, *args: Expr, value: object = None) -> Expr:
    """The operation exactly as given. `statecert.model.build` has the constructors that simplify."""
    if op is Op.ITE:
        sort = args[1].sort if args[1].sort is args[2].sort else REAL
    elif op is Op.PREVIOUS:
        sort = args[0].sort
    elif op in ARITHMETIC:
        sort = INT if op is not Op.DIV and args[0].sort is INT and args[1].sort is INT else REAL
    else:
        sort = BOOL
    return _intern(op, sort, args, value)


def felt_as(name: str, is_present: Expr, faulty: Expr, healthy: Expr) -> Expr:
    """What is read of the attribute with that name. It is a conditional that can be told from the model's own."""
    return node(Op.ITE, is_present, faulty, healthy, value=name)


def is_felt(part: Expr) -> bool:
    return part.op is Op.ITE and part.value is not None


def fold(root: Expr, combine: Callable[[Expr, list[T]], T], done: MutableMapping[Expr, T]) -> T:
    """Computes a result for each node from those of its operands, once, and without recursion."""
    stack = [root]
    while stack:
        top = stack[-1]
        if top in done:
            stack.pop()
            continue
        missing = [arg for arg in top.args if arg not in done]
        if missing:
            stack += reversed(missing)
        else:
            done[top] = combine(top, [done[arg] for arg in top.args])
            stack.pop()
    return done[root]


def walk(roots: Iterable[Expr], seen: set[Expr] | None = None) -> Iterator[Expr]:
    """Each node once, before its operands, in a repeatable order. Nodes in `seen` are skipped, and it is extended."""
    seen = set() if seen is None else seen
    stack = list(roots)[::-1]
    while stack:
        top = stack.pop()
        if top not in seen:
            seen.add(top)
            yield top
            stack += top.args[::-1]


def variables_of(*roots: Expr) -> list[Expr]:
    return [part for part in walk(roots) if part.op is Op.VAR]


def named_in(root: Expr) -> list[Expr]:
    """Its variables and atoms, but an attribute with a fault stands for all that it is made of."""
    seen, stack = dict[Expr, None](), [root]
    while stack:
        if (top := stack.pop()) not in seen:
            seen[top] = None
            stack += () if is_felt(top) else top.args[::-1]
    return [each for each in seen if is_felt(each) or each.op in (Op.VAR, Op.ATOM)]


def atoms_of(*roots: Expr) -> list[Expr]:
    return [part for part in walk(roots) if part.op is Op.ATOM]


def speaks_of_step(formula: Expr) -> bool:
    return any(found.value[0] not in (Fact.ACTIVE, Fact.MAY_FIRE) for found in atoms_of(formula))


def durations_in(*formulas: Expr) -> list[Fraction]:
    """The ends of their windows in time, in seconds."""
    windows = (part.value for part in walk(formulas) if part.op in WINDOWED)
    return [Fraction(end) for each in windows if each.measure is Measure.TIME for end in each.ends]


def looks_ahead(*formulas: Expr) -> bool:
    return any(part.op.kind is Kind.TEMPORAL and part.op not in PAST for part in walk(formulas))


def names_a_time(*formulas: Expr) -> bool:
    return bool(durations_in(*formulas))


def conjuncts(condition: Expr) -> list[Expr]:
    if condition.op is Op.AND:
        return [part for arg in condition.args for part in conjuncts(arg)]
    return [] if condition is TRUE else [condition]


def default_value(sort: Sort) -> Value:
    return False if sort is BOOL else Fraction(0) if sort is REAL else 0
