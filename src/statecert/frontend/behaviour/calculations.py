"""A calculation with statements, as expressions for the values that its locals have at the end."""

from collections.abc import Iterator
from contextlib import contextmanager

from statecert.frontend.behaviour.actions import Actions
from statecert.frontend.behaviour.checks import Checks
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.effects import effects_of
from statecert.frontend.instance.tree import Instance
from statecert.frontend.instance.values import given_to
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic.datatypes import DataType
from statecert.frontend.semantic.kinds import Binding, Modifier
from statecert.model.build import and_, divides_by_zero, ite, not_, or_, substitute
from statecert.model.expr import BOOL, FALSE, TRUE, Expr, var
from statecert.model.statements import AnyOrder, Assign, Block, Havoc, If, LoopLimit, Send
from statecert.model.system import Role

_FAULT = var("#divides by zero", BOOL)


def _evaluated(expression: Expr, path: Expr, values: dict[Expr, Expr]) -> Expr:
    """A division by zero is noted apart, as the result may not need it, and simplifying would lose it."""
    values[_FAULT] = or_(values[_FAULT], and_(path, substitute(divides_by_zero(expression), values)))
    return substitute(expression, values)


class Calculations:
    def __init__(self, expressions: Expressions, actions: Actions, checks: Checks) -> None:
        self._expressions, self._data, self._actions, self._checks = expressions, expressions.data, actions, checks

    @contextmanager
    def after(self, calculation: Instance) -> Iterator[Expr]:
        """In its `with` block, the locals are what the statements leave. It gives when they divide by zero."""
        data, values = self._data, dict[Expr, Expr]({_FAULT: FALSE})
        written = dict.fromkeys(effects_of(calculation).writes)
        for stray in (each for each in written if each.parent is not calculation or each.facing is Modifier.INOUT):
            raise UnreadError(
                f"a calculation that assigns {stray.label}, which is not one of its own values,", stray.span
            )
        own = [each for each in calculation.fields if self._is_set_first(each, each in written)]
        places = [each for one in own for each in self._expressions.places(one, one.span)]
        before = {each: data.arguments.get(each) for each in places}
        data.calculating.add(calculation)
        try:
            for local in places:
                first = data.read(local, local.span, None)
                held = data.auxiliary(local.label, first.expr.sort, local.span)
                values[held] = _evaluated(first.expr, TRUE, values)
                data.arguments[local], data.types[held] = first._replace(expr=held), data.type_of(local, local.span)
                data.assignable.add(held)
            self._run(self._actions.body(calculation), TRUE, values)
            for local in places:
                data.arguments[local] = data.arguments[local]._replace(expr=values[data.arguments[local].expr])
            yield values[_FAULT]
        finally:
            data.calculating.remove(calculation)
            data.forget(calculation.fields)
            for local, value in before.items():
                data.arguments.pop(local, None)
                data.arguments |= {local: value} if value else {}

    def _is_set_first(self, local: Instance, is_written: bool) -> bool:
        if is_written or local.feature.direction or Modifier.RETURN in local.modifiers:
            return is_written
        given = given_to(local)
        return bool(given and given.binding is Binding.INITIAL and local.world.types.scalar(local.feature))

    def _run(self, block: Block, path: Expr, values: dict[Expr, Expr]) -> None:
        data, calls = self._data, self._expressions.calls
        for each in block if path is not FALSE else ():
            match each:
                case Assign() | Havoc() if each.target not in data.attributes:
                    self._checks.give_up(each.target, "a constraint inside a calculation is not checked")
                case Assign() | Havoc() if data.attributes[each.target].role is not Role.TEMPORARY:
                    raise UnreadError("a calculation that sets a value outside it", each.span)
                case Assign():
                    value = _evaluated(each.value, path, values)
                    values[each.target] = ite(path, value, values.get(each.target, value))
                case Havoc():
                    kind = DataType(each.target.sort, None, each.low, each.high)  # type: ignore[arg-type]
                    value = calls.arbitrary(f"open value in line {each.span.line}", each.target.sort, each.span, kind)
                    values[each.target] = ite(path, value, values.get(each.target, value))
                case If():
                    holds = _evaluated(each.condition, path, values)
                    self._run(each.when_true, and_(path, holds), values)
                    self._run(each.when_false, and_(path, not_(holds)), values)
                case AnyOrder():
                    rest = path
                    for order in each.orders[1:]:
                        is_taken = calls.arbitrary(f"another order in line {each.span.line}", BOOL, each.span)
                        self._run(order, and_(rest, is_taken), values)
                        rest = and_(rest, not_(is_taken))
                    self._run(each.orders[0], rest, values)
                case LoopLimit():
                    raise UnreadError("a loop in a calculation whose number of rounds is not constant", each.span)
                case Send():
                    raise UnreadError("a calculation that sends", each.span)
