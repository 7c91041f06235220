"""Loops: unrolled within one step, and as a test and a counter in an activity."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from statecert.base.diagnostics import Code, error
from statecert.frontend.expressions.collections import item_at, size_of
from statecert.frontend.expressions.quantities import Typed, operation
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.tree import Scope
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.model.expr import BOOL, INT, ONE, TRUE, Expr, Op, const, walk
from statecert.model.statements import Assign, Block, If, LoopLimit, Statement, statements_in

FEWEST_ROUNDS, MOST_ROUNDS = 16, 256


def rounds_for(tests: Iterable[Expr]) -> int:
    numbers = [abs(part.value) for part in walk(tests) if part.op is Op.CONST and part.sort is INT]
    return max([FEWEST_ROUNDS, *(number + 1 for number in numbers if number < MOST_ROUNDS)])


class Iteration(NamedTuple):
    opening: Block
    goes_on: Expr
    fetch: Block
    advance: Block


class Loop:
    def __init__(self, expressions: Expressions, scope: Scope) -> None:
        self._expressions, self._data, self._scope = expressions, expressions.data, scope
        self._span, self._ledger = scope.declaration.extent, expressions.world.ledger
        self._opening: list[Statement] = []

    def repeated(self, loop: terms.While, read_body: Callable[[], Block]) -> Block:
        span, expressions = self._span, self._expressions
        with expressions.calls.within_a_step(object(), drawn := list[Statement]()):
            goes_on = expressions.guard(loop.condition, self._scope) if loop.condition else TRUE
        tests, body, opening = [goes_on], read_body(), tuple(drawn)
        if loop.until:
            ended = self._data.temporary("until", BOOL, span)
            with expressions.calls.within_a_step(object(), later := list[Statement]()):
                tests.append(expressions.guard(loop.until, self._scope))
            opening, body = (Assign(span, ended, const(False)), *drawn), (*body, *later, Assign(span, ended, tests[-1]))
            goes_on = operation(Op.AND, operation(Op.NOT, ended), goes_on)
        self._spend(body, rounds := rounds_for(tests))
        return (*opening, *[If(span, goes_on, (*body, *drawn))] * rounds, If(span, goes_on, (LoopLimit(span),)))

    def unrolled(self, loop: terms.For, read_body: Callable[[], Block]) -> Block:
        span, ending = self._span, list[Statement]()
        if ends := self._ends(loop.values):
            count = FEWEST_ROUNDS if self._opening else max(ends[1].value - ends[0].value + 1, 0)
            self._ledger.spend(span, count)
            *numbers, beyond = (operation(Op.ADD, ends[0], const(offset)) for offset in range(count + 1))
            ending.append(If(span, operation(Op.LE, beyond, ends[1]), (LoopLimit(span),)))
            rounds = [(operation(Op.LE, number, ends[1]), Typed(number)) for number in numbers]
        else:
            rounds = self._listed(loop.values)
        counter, body = self._counter(loop, rounds[0][1] if rounds else Typed(ONE)), read_body()
        self._spend(body, len(rounds))
        each_round = (If(span, runs, (Assign(span, counter, value.expr), *body)) for runs, value in rounds)
        return (*self._opening, *each_round, *ending)

    def iteration(self, loop: terms.For) -> Iteration:
        span, position = self._span, self._data.auxiliary("round", INT, self._span)
        if ends := self._ends(loop.values):
            value = Typed(position)
        else:
            rounds = self._listed(loop.values)
            ends, value = (ONE, size_of(rounds)), item_at(rounds, position, rounds[-1][1] if rounds else Typed(ONE))
        return Iteration(
            (*self._opening, Assign(span, position, ends[0])),
            operation(Op.LE, position, ends[1]),
            (Assign(span, self._counter(loop, value), value.expr),),
            (Assign(span, position, operation(Op.ADD, position, ONE)),),
        )

    def _counter(self, loop: terms.For, like: Typed) -> Expr:
        counter, action = self._data.temporary("for", like.expr.sort, self._span), self._scope.instance
        self._data.arguments[action.child(loop.counter) or action] = like._replace(expr=counter)
        return counter

    def _held(self, value: Expr) -> Expr:
        """The body may change what the loop goes over."""
        if value.op is Op.CONST:
            return value
        self._opening.append(Assign(self._span, held := self._data.temporary("end", value.sort, self._span), value))
        return held

    def _ends(self, values: terms.Term) -> tuple[Expr, Expr] | None:
        if not isinstance(values, terms.Binary) or values.operator != "..":
            return None
        return self._end(values.left), self._end(values.right)

    def _end(self, written: terms.Term) -> Expr:
        end = self._expressions.value(written, self._scope, INT).expr
        if end.sort is not INT:
            raise error(Code.E_TYPE, f"expected an Integer, found a {end.sort.name}", written.span)
        return self._held(end)

    def _listed(self, values: terms.Term) -> list[tuple[Expr, Typed]]:
        items = self._expressions.collections.values(values, self._scope, None)
        if len({value.expr.sort for _, value in items}) > 1:
            raise UnreadError("a loop over values of several types", values.span)
        return [(self._held(is_there), value._replace(expr=self._held(value.expr))) for is_there, value in items]

    def _spend(self, body: Block, rounds: int) -> None:
        self._ledger.spend(self._span, rounds * sum(1 for _ in statements_in(body)))
