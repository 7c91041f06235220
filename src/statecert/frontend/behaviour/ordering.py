"""The order of the steps in an action. Steps that no succession orders run in any order, down to single statements."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, combinations, islice
from typing import NamedTuple

from statecert.base.records import entity
from statecert.base.source import Span
from statecert.frontend.expressions.quantities import operation
from statecert.frontend.instance.ledger import Ledger
from statecert.model.expr import FALSE, TRUE, Expr, Op, variables_of
from statecert.model.statements import (
    AnyOrder,
    Assign,
    Block,
    Faulty,
    Havoc,
    If,
    Send,
    Statement,
    each_replaced,
    read_by,
    statements_in,
)

MAX_ORDERS = 120
_MOST_TRIES = 100_000


@entity
class Steps(If):
    """Steps in a partial order, until `Ordering` has resolved it. `when_true` has them in the order of the text."""

    blocks: tuple[Block, ...] = ()
    earlier: tuple[frozenset[int], ...] = ()  # for each, all that must come before it


def grouped(span: Span, blocks: list[Block], earlier: list[frozenset[int]]) -> Block:
    if all(len(before) == position for position, before in enumerate(earlier)):
        return tuple(chain(*blocks))
    return (Steps(span, TRUE, tuple(chain(*blocks)), blocks=tuple(blocks), earlier=tuple(earlier)),)


class _Access(NamedTuple):
    reads: frozenset[object]
    writes: frozenset[object]  # variables, the queues of machines, and `Send` for the order of all messages

    def conflicts(self, other: "_Access") -> bool:
        return not (self.writes.isdisjoint(other.writes | other.reads) and self.reads.isdisjoint(other.writes))


def _access(block: Block, is_watched: bool) -> _Access:
    reads, writes = set[object](), set[object]()
    for each in statements_in(block):
        reads.update(variables_of(*read_by(each)))
        if isinstance(each, Send):
            writes.update(machine for machine, _ in each.receivers)
            writes.update([Send] if is_watched and (each.receivers or each.meant) else ())
        elif isinstance(each, Assign | Havoc) and not (each.is_implied and each.target in reads):  # a flag only rises
            writes.add(each.target)
    return _Access(frozenset(reads), frozenset(writes))


class Ordering:
    def __init__(self, ledger: Ledger, flag: Callable[[Span], Expr], is_watched: bool) -> None:
        """`flag` gives a new Boolean temporary. A scenario or a protocol watches the order of any two sends."""
        self._ledger, self._flag, self._is_watched = ledger, flag, is_watched
        self.unexplored: list[Span] = []  # where sends have too many orders that only those could tell apart

    def resolved(self, block: Block) -> Block:
        found: list[Statement] = []
        for each in block:
            if isinstance(each, Steps):
                found += self._interleaved(each, self._is_watched)
            elif isinstance(each, If) and any(isinstance(inner, Steps) for inner in statements_in([each])):
                found.append(
                    replace(each, when_true=self.resolved(each.when_true), when_false=self.resolved(each.when_false))
                )
            else:
                found.append(each)
        return tuple(found)

    def _interleaved(self, steps: Steps, is_watched: bool) -> Block:
        if not _has_a_race(steps, is_watched):
            return self.resolved(steps.when_true)
        atoms: list[Statement] = []
        earlier: list[frozenset[int]] = []
        self._flatten((steps,), TRUE, frozenset(), atoms, earlier)
        accesses = [_access((each,), is_watched) for each in atoms]
        orders = list(islice(_distinct_orders(accesses, earlier), MAX_ORDERS + 1))
        if len(orders) > MAX_ORDERS or orders[-1] is None:
            if is_watched:  # the other verdicts must not suffer
                self.unexplored.append(steps.span)
                return self._interleaved(steps, is_watched=False)
            what = f"an action whose steps can run in more than {MAX_ORDERS} orders that differ"
            self._ledger.doubt(
                what, steps.span, "order them with 'then', or assume the text's order with //@fsm:ordered"
            )
        others = (tuple(atoms[each] for each in order) for order in orders[1:MAX_ORDERS] if order)
        return (AnyOrder(steps.span, (in_text_order(steps.when_true), *others)),)

    def _flatten(
        self, block: Block, guard: Expr, after: frozenset[int], atoms: list[Statement], earlier: list[frozenset[int]]
    ) -> frozenset[int]:
        """Adds its single statements, and returns those that must come before whatever follows it."""

        def add(statement: Statement, before: frozenset[int]) -> frozenset[int]:
            self._ledger.spend(statement.span)
            atoms.append(statement)
            earlier.append(before)
            return frozenset([len(atoms) - 1])

        for each in block:
            if isinstance(each, Steps):
                ends: list[frozenset[int]] = []
                for inner, before in zip(each.blocks, each.earlier, strict=True):
                    ends.append(self._flatten(inner, guard, after.union(*(ends[n] for n in before)), atoms, earlier))
                after = after.union(*ends)
            elif isinstance(each, Faulty):  # it is one send
                after = add(each if guard is TRUE else If(each.span, guard, (each,)), after)
            elif isinstance(each, If) and each.condition is FALSE:
                after = self._flatten(each.when_false, guard, after, atoms, earlier)
            elif isinstance(each, If) and each.condition is not TRUE:
                taken = self._flag(each.span)
                after = add(Assign(each.span, taken, _both(guard, each.condition), is_implied=True), after)
                after = self._flatten(each.when_true, taken, after, atoms, earlier)
                after = self._flatten(each.when_false, _both(guard, operation(Op.NOT, taken)), after, atoms, earlier)
            elif isinstance(each, If) and len(each.when_true) > 1:
                after = self._flatten(each.when_true, guard, after, atoms, earlier)
            else:
                plain = in_text_order((each,))
                after = add(plain[0] if guard is TRUE else If(each.span, guard, plain), after)
        return after


def _both(guard: Expr, condition: Expr) -> Expr:
    return condition if guard is TRUE else operation(Op.AND, guard, condition)


def in_text_order(block: Block) -> Block:
    def ordered(step: Statement) -> Block:
        if isinstance(step, Steps):
            return in_text_order(step.when_true)
        if isinstance(step, If):
            return (replace(step, when_true=in_text_order(step.when_true), when_false=in_text_order(step.when_false)),)
        return (step,)

    return each_replaced(block, ordered)


def _has_a_race(steps: Steps, is_watched: bool) -> bool:
    accesses = [(position, _access(block, is_watched)) for position, block in enumerate(steps.blocks) if block]
    users: dict[object, list[tuple[int, _Access]]] = {}
    for position, access in accesses:
        for each in access.reads | access.writes:
            users.setdefault(each, []).append((position, access))
    written = {each for _, access in accesses for each in access.writes}
    pairs = (pair for each in written for pair in combinations(users[each], 2))
    return any(first not in steps.earlier[second] and a.conflicts(b) for (first, a), (second, b) in pairs)


def _distinct_orders(accesses: list[_Access], earlier: list[frozenset[int]]) -> Iterator[list[int] | None]:
    """One of each class of orders that differ only in swaps with no effect, by sleep sets. None if it gives up."""
    pending: list[tuple[list[int], frozenset[int]]] = [([], frozenset())]
    for _ in range(_MOST_TRIES):
        if not pending:
            return
        done, asleep = pending.pop()
        if len(done) == len(accesses):
            yield done
            continue
        finished = set(done)
        left = [each for each in range(len(accesses)) if each not in finished]
        ready = [each for each in left if earlier[each] <= finished and each not in asleep]
        free = next(
            (e for e in ready[:1] if not any(o != e and accesses[e].conflicts(accesses[o]) for o in left)), None
        )
        branches = []
        for position, each in enumerate(ready if free is None else [free]):
            still = (other for other in (*asleep, *ready[:position]) if not accesses[each].conflicts(accesses[other]))
            branches.append(([*done, each], frozenset(still)))
        pending += branches[::-1]
    yield None
