"""Gives an expression its type and its meaning."""

from collections.abc import Callable
from fractions import Fraction

from statecert.base.diagnostics import Code, Diagnostic, InputError, error
from statecert.base.source import Span
from statecert.elaborate.calls import Calls
from statecert.elaborate.context import Context
from statecert.elaborate.data import Data
from statecert.elaborate.events import Events
from statecert.elaborate.nodes import Layer, Node, last_name, quoted
from statecert.elaborate.own_units import OwnUnits
from statecert.elaborate.problems import unsupported
from statecert.elaborate.quantities import Typed, check_size, in_base_units, operation
from statecert.elaborate.units import NONE, PERCENT, product
from statecert.model.expr import BOOL, INT, ONE, REAL, ZERO, Expr, Op, Sort, const, var, variables_of
from statecert.syntax import tree

LookUp = Callable[[tree.Reference | tree.Index, Layer, Sort | None], Typed]

_JUNCTIONS = {"and": Op.AND, "or": Op.OR}
_ORDERINGS = {"<": (Op.LT, False), "<=": (Op.LE, False), ">": (Op.LT, True), ">=": (Op.LE, True)}
_HIGHEST_POWER = 64


def operands_of(chain: tree.Binary) -> list[tree.Expression]:
    """Of `a and b and c`, without recursion: generated models have long chains."""
    found, rest = [chain.right], chain.left
    while isinstance(rest, tree.Binary) and rest.operator == chain.operator:
        found.append(rest.right)
        rest = rest.left
    return [rest, *reversed(found)]


def _described(sort: Sort) -> str:
    return f"{'an' if sort.name[0] in 'AEIOU' else 'a'} {sort.name}"


def _comparable(value: Typed) -> Sort:
    """What is compared with an Integer need not be one."""
    return REAL if value.expr.sort is INT else value.expr.sort


class Expressions:
    def __init__(self, context: Context, events: Events) -> None:
        self.context = context
        self.data = Data(context, events, self)
        self.calls = Calls(context, self.data, self)
        self._units = OwnUnits(context, self.constant)
        self.strings: dict[str, None] = {}
        self.compares_open_strings = False
        self.allows_free_names = False
        self.look_up: LookUp = self.named

    def condition(self, expression: tree.Expression, scope: Layer) -> Expr:
        found = self.value(expression, scope, BOOL).expr
        if found.sort is not BOOL:
            raise error(Code.E_TYPE, f"expected a Boolean, found {_described(found.sort)}", expression.span)
        return found

    def guard(self, expression: tree.Expression, scope: Layer) -> Expr:
        before, self.allows_free_names = self.allows_free_names, True
        try:
            return self.condition(expression, scope)
        finally:
            self.allows_free_names = before

    def number(self, expression: tree.Expression, scope: Layer) -> Typed:
        return self._numeric(self.value(expression, scope, REAL), expression.span)

    @staticmethod
    def _numeric(value: Typed, span: Span) -> Typed:
        if not value.expr.sort.is_numeric:
            raise error(Code.E_TYPE, f"expected a number, found {_described(value.expr.sort)}", span)
        return value

    def constant(self, expression: tree.Expression, scope: Layer, what: str) -> int | Fraction:
        found = self.number(expression, scope).expr
        if found.op is not Op.CONST:
            raise unsupported(f"{what} that is not a constant", expression.span)
        number: int | Fraction = found.value
        return number

    def converted(self, value: Typed, target: Typed, span: Span) -> Expr:
        """The value as the target holds it."""
        have, want = value.expr.sort, target.expr.sort
        if not (have.is_numeric and want.is_numeric):
            if have is not want:
                raise error(Code.E_TYPE, f"expected {_described(want)}, found {_described(have)}", span)
            return value.expr
        expr = self.data.dimensions.aligned(target, value, span)[1]
        if expr.op is Op.CONST and (want is REAL or expr.value.denominator == 1):
            return const(expr.value, want)
        if want is INT and expr.sort is REAL:
            hint = "'/' is real division; declare the attribute as a Real"
            raise error(Code.E_TYPE, "expected an Integer, found a Real", span, hint)
        return expr

    def value(self, expression: tree.Expression, scope: Layer, wanted: Sort | None = None) -> Typed:
        """`wanted` settles only what the text leaves open."""
        match expression:
            case tree.Literal(value=str(text)):
                self.strings[f'"{text}"'] = None
                sort = self.context.types.strings
                return Typed(const(sort.literals.index(f'"{text}"') if f'"{text}"' in sort.literals else 0, sort))
            case tree.Literal(value=bool() | int() | Fraction() as number):
                return Typed(const(number))
            case tree.Name() | tree.Member() | tree.Index():
                return self.look_up(expression, scope, wanted)
            case tree.Unary():
                return self._unary(expression, scope)
            case tree.Binary():
                return self._binary(expression, scope)
            case tree.Conditional():
                return self._conditional(expression, scope, wanted)
            case tree.Call():
                return self.calls.value(expression, scope, wanted)
            case tree.Quantity(span, amount, unit):
                return self.data.dimensions.with_unit(self.number(amount, scope), self._units.unit(unit, scope), span)
            case tree.Unread(span, description):
                raise unsupported(description, span)
        raise unsupported("a sequence of values", expression.span)

    def named(self, reference: tree.Reference | tree.Index, scope: Layer, wanted: Sort | None) -> Typed:
        found = self.context.find(reference, scope)
        if found:
            return self.of_node(found, reference.span, wanted)
        if isinstance(reference, tree.Index):
            raise unsupported("taking one value of a sequence", reference.span)
        name = last_name(reference)
        if wanted and isinstance(reference, tree.Name) and len(reference.parts) == 1 and name in wanted.literals:
            return Typed(const(wanted.literals.index(name), wanted))
        if isinstance(reference, tree.Member) and name == "result":
            owner = self.context.find(reference.base, scope)
            if owner is None or owner.kind in ("calc", "constraint"):
                return self.value(reference.base, scope, wanted)
        return self.free_name(reference, scope, wanted)

    def of_node(self, node: Node, span: Span, wanted: Sort | None) -> Typed:
        if literal := self.context.types.literal(node):
            return Typed(literal)
        if node.kind in ("calc", "constraint", "requirement"):
            return self.calls.result(node, span, wanted)
        if "return" in node.modifiers and node.parent and node.valued is None:
            return self.calls.result(node.parent, span, wanted)
        return self.data.read(node, span, wanted)

    def free_name(self, reference: tree.Expression, scope: Layer, wanted: Sort | None) -> Typed:
        if wanted is not BOOL or not self.allows_free_names:
            raise self.context.names.unknown(reference, scope, "an attribute", wanted.literals if wanted else ())
        name = self.context.undeclared(reference, scope, "an attribute")
        path = f"{self.context.structure.root.path}.{quoted(name)}"
        if var(path, BOOL) not in self.data.attributes:
            hint = self.context.near_miss(name, scope, "attribute", "reference", "port", "calc", "constraint")
            message = f"{name} is not declared, so it is taken as a Boolean input"
            self.context.problems.add(Diagnostic(Code.W_FREE_NAME, message, reference.span, help=hint))
        return Typed(self.data.input(path, BOOL, reference.span))

    def _unary(self, expression: tree.Unary, scope: Layer) -> Typed:
        if expression.operator == "not":
            return Typed(operation(Op.NOT, self.condition(expression.operand, scope)))
        if expression.operator not in ("+", "-"):
            raise unsupported(f"the operator '{expression.operator}' here", expression.span)
        operand = expression.operand
        if expression.operator == "-" and isinstance(operand, tree.Quantity):  # the sign belongs before any offset
            return self.value(operand._replace(value=expression._replace(operand=operand.value)), scope)
        found = self.number(operand, scope)
        return found._replace(expr=operation(Op.SUB, ZERO, found.expr)) if expression.operator == "-" else found

    def _binary(self, expression: tree.Binary, scope: Layer) -> Typed:
        span, operator, left, right = expression
        if operator in _JUNCTIONS:
            return Typed(
                operation(_JUNCTIONS[operator], *(self.condition(each, scope) for each in operands_of(expression)))
            )
        if operator in ("implies", "iff", "xor"):
            both = operation(
                Op.IMPLIES if operator == "implies" else Op.EQ, *(self.condition(e, scope) for e in (left, right))
            )
            return Typed(operation(Op.NOT, both) if operator == "xor" else both)
        if operator in ("==", "!=", "===", "!=="):
            first, second = self.alike(left, right, scope, span, None)
            if first.expr.sort is self.context.types.strings and variables_of(first.expr) and variables_of(second):
                self.compares_open_strings = True
            same = operation(Op.EQ, first.expr, second)
            return Typed(operation(Op.NOT, same) if operator[0] == "!" else same)
        if operator not in (*_ORDERINGS, "+", "-", "*", "/", "%", "**"):
            raise unsupported(f"the operator '{operator}' here", span)
        one = self.value(left, scope, REAL)
        if operator == "+" and one.expr.sort is self.context.types.strings:
            raise unsupported("joining strings", span)
        result = self._arithmetic(operator, self._numeric(one, left.span), self.number(right, scope), span)
        check_size(result.expr, span)
        return result

    def _arithmetic(self, operator: str, left: Typed, right: Typed, span: Span) -> Typed:
        if operator in ("*", "/"):
            return self._product(Op.MUL if operator == "*" else Op.DIV, left, right)
        if operator == "**":
            power = right.expr
            if power.op is not Op.CONST or power.value not in range(_HIGHEST_POWER + 1):
                raise unsupported(f"a power that is not a constant from 0 to {_HIGHEST_POWER}", span)
            result = left if power.value else Typed(ONE)
            for _ in range(int(power.value) - 1):
                result = self._product(Op.MUL, result, left)
            return result
        first, second = self.data.dimensions.aligned(left, right, span)
        if operator in _ORDERINGS:
            op, is_reversed = _ORDERINGS[operator]
            return Typed(operation(op, second, first.expr) if is_reversed else operation(op, first.expr, second))
        if operator == "%" and REAL in (first.expr.sort, second.sort):
            raise unsupported("the remainder of a Real", span)
        return first._replace(expr=operation({"+": Op.ADD, "-": Op.SUB, "%": Op.MOD}[operator], first.expr, second))

    def _product(self, op: Op, left: Typed, right: Typed) -> Typed:
        known = self.data.dimensions.learnt
        if left.unit and not right.unit and not right.dimension:
            return left._replace(expr=operation(op, left.expr, right.expr))
        if right.unit and not left.unit and not left.dimension and op is Op.MUL:
            return right._replace(expr=operation(op, left.expr, right.expr))
        left, right = in_base_units(left), in_base_units(right)
        one, other = (known.get(each.expr) if each.dimension is None else each.dimension for each in (left, right))
        # A percentage of something is of its kind, but twice a percentage is a percentage.
        if other == PERCENT and (one or left.expr.op is not Op.CONST) and not (one == PERCENT and op is Op.DIV):
            other = NONE
        elif one == PERCENT and op is Op.MUL and (other or right.expr.op is not Op.CONST):
            one = NONE
        dimension = None if one is None or other is None else product(one, other, 1 if op is Op.MUL else -1)
        return Typed(operation(op, left.expr, right.expr), dimension)

    def alike(
        self, left: tree.Expression, right: tree.Expression, scope: Layer, span: Span, wanted: Sort | None
    ) -> tuple[Typed, Expr]:
        """Two values of one type. Either may tell what the other is, as with a bare enumeration literal."""
        if isinstance(right, tree.Literal):
            wanted = _comparable(self.value(right, scope))
        try:
            first = self.value(left, scope, wanted)
        except InputError:
            if not isinstance(left, tree.Name):  # retrying more than a name takes exponential time
                raise
            first = self.value(left, scope, _comparable(self.value(right, scope, wanted)))
        second = self.value(right, scope, wanted if wanted is INT is first.expr.sort else _comparable(first))
        if first.expr.op is Op.ATOM and second.expr.sort.literals:  # a state with the name of a literal
            first = self.value(left, scope, second.expr.sort)
        if first.expr.sort.is_numeric and second.expr.sort.is_numeric:
            return self.data.dimensions.aligned(first, second, span)
        return first._replace(dimension=NONE), self.converted(second, first, right.span)

    def _conditional(self, expression: tree.Conditional, scope: Layer, wanted: Sort | None) -> Typed:
        condition = self.condition(expression.condition, scope)
        if condition.op is Op.CONST and self.calls.depth:  # so that a recursive calculation can end
            return self.value(expression.when_true if condition.value else expression.when_false, scope, wanted)
        first, second = self.alike(expression.when_true, expression.when_false, scope, expression.span, wanted)
        return first._replace(expr=operation(Op.ITE, condition, first.expr, second))
