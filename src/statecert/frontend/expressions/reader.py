"""Gives a term its type and its meaning."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import assert_never

from statecert.base.diagnostics import Code, Diagnostic, InputError, error
from statecert.base.source import Span
from statecert.frontend.expressions.calls import Calls
from statecert.frontend.expressions.collections import Collections
from statecert.frontend.expressions.data import Data, Items
from statecert.frontend.expressions.events import Events
from statecert.frontend.expressions.quantities import Typed, check_size, in_base_units, operation
from statecert.frontend.expressions.strings import Strings
from statecert.frontend.expressions.units import Units
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.library import NONE, PERCENT, Entry, product
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.datatypes import UNTYPED
from statecert.frontend.semantic.declarations import Declaration, declared
from statecert.frontend.semantic.kinds import CONDITIONS, DATA, Kind, Modifier
from statecert.frontend.semantic.terms import Term
from statecert.model.expr import BOOL, INT, ONE, REAL, ZERO, Expr, Op, Sort, const, var, variables_of
from statecert.syntax.lexer import quoted

LookUp = Callable[[Term, Scope, Sort | None], Typed | None]

_JUNCTIONS = {"and": Op.AND, "or": Op.OR}
_ORDERINGS = {"<": (Op.LT, False), "<=": (Op.LE, False), ">": (Op.LT, True), ">=": (Op.LE, True)}
_SUMS = {"+": Op.ADD, "-": Op.SUB, "%": Op.MOD}
_HIGHEST_POWER = 64


def _may_be_a_guard(declaration: Declaration) -> bool:
    is_value = declaration.kind in DATA - {Kind.ITEM} and not declaration.is_definition
    return is_value or declaration.kind in (Kind.CALC, Kind.CONSTRAINT)


def _described(sort: Sort) -> str:
    return f"{'an' if sort.name[0] in 'AEIOU' else 'a'} {sort.name}"


def _comparable(value: Typed) -> Sort:
    """What is compared with an Integer need not be one."""
    return REAL if value.expr.sort is INT else value.expr.sort


class Expressions:
    def __init__(self, reach: Reach) -> None:
        self.world, self.strings = reach.world, Strings()
        self.events = Events(reach.world, self.strings)
        self.units = Units(reach.world, self.constant)
        self.data = Data(reach, self.events, self.strings, self)
        self.calls = Calls(reach.world, self.data, self)
        self.collections = Collections(reach.world, reach.roles, self.data, self.calls, self)
        self._allows_free_names = False
        self._look_up: LookUp | None = None

    @contextmanager
    def naming(self, look_up: LookUp | None) -> Iterator[None]:
        """A formula has its own rules for names, and functions of its own. It gives None for any other term."""
        before, self._look_up = self._look_up, look_up
        try:
            yield
        finally:
            self._look_up = before

    def condition(self, term: Term, scope: Scope) -> Expr:
        found = self.value(term, scope, BOOL).expr
        if found.sort is not BOOL:
            raise error(Code.E_TYPE, f"expected a Boolean, found {_described(found.sort)}", term.span)
        return found

    def guard(self, term: Term, scope: Scope) -> Expr:
        before, self._allows_free_names = self._allows_free_names, True
        try:
            return self.condition(term, scope)
        finally:
            self._allows_free_names = before

    def number(self, term: Term, scope: Scope) -> Typed:
        return self._numeric(self.value(term, scope, REAL), term.span)

    @staticmethod
    def _numeric(value: Typed, span: Span) -> Typed:
        if not value.expr.sort.is_numeric:
            raise error(Code.E_TYPE, f"expected a number, found {_described(value.expr.sort)}", span)
        return value

    def constant(self, term: Term, scope: Scope, what: str) -> int | Fraction:
        found = self.number(term, scope).expr
        if found.op is not Op.CONST:
            raise UnreadError(f"{what} that is not a constant", term.span)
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

    def value(self, term: Term, scope: Scope, wanted: Sort | None = None) -> Typed:
        """`wanted` settles only what the text leaves open."""
        if self._look_up and (found := self._look_up(term, scope, wanted)):
            return found
        match term:
            case terms.Reference() | terms.Member() | terms.Index() | terms.Context():
                return self.named(term, scope, wanted)
            case terms.Literal(value=value):
                return Typed(self.strings.literal(value) if isinstance(value, str) else const(value))
            case terms.Junction():
                return Typed(operation(_JUNCTIONS[term.operator], *(self.condition(e, scope) for e in term.operands)))
            case terms.Unary():
                return self._unary(term, scope)
            case terms.Binary():
                return self._binary(term, scope)
            case terms.Conditional():
                return self._conditional(term, scope, wanted)
            case terms.Call():
                return self.collections.value(term, scope, wanted) or self.calls.value(term, scope, wanted)
            case terms.Element():
                return self.collections.element(term, scope, wanted)
            case terms.Quantity():
                return self.data.dimensions.with_unit(
                    self.number(term.value, scope), self.units.of(term.unit, scope), term.span
                )
            case terms.Uninterpreted():
                raise UnreadError(term.description, term.span)
            case terms.Sequence() | terms.Unbounded() | terms.Body():
                raise UnreadError("a sequence where one value is expected", term.span)
        assert_never(term)

    def named(self, term: Term, scope: Scope, wanted: Sort | None) -> Typed:
        target = declared(term)
        if target and (literal := self.world.types.literal(target)):
            self.world.types.check(literal.sort)
            return Typed(literal)
        if found := self.world.find(term, scope):
            values = [self.of_instance(each, term.span, wanted) for each in found]
            if len({each.expr for each in values}) > 1:
                raise UnreadError("one value taken from several parts", term.span, "name one, as in wheels#(1)")
            return values[0]
        if isinstance(term, terms.Index):
            whole = self.collections.values(term.base, scope, wanted)
            return self.collections.at(whole, self.value(term.position, scope, INT).expr, term.span)
        if wanted and isinstance(term, terms.Reference) and len(term.names) == 1 and term.name in wanted.literals:
            return Typed(const(wanted.literals.index(term.name), wanted))
        return self.free_name(term, scope, wanted)

    def of_instance(self, instance: Instance, span: Span, wanted: Sort | None) -> Typed:
        if literal := self.world.types.literal(instance.feature.own):
            return Typed(literal)
        if instance in self.calls.states:
            return Typed(self.calls.states[instance])
        if instance.kind is Kind.CALC or instance.kind in CONDITIONS:
            return self.calls.result(self.world.reached(instance), span, wanted)
        if Modifier.RETURN in instance.modifiers and instance.parent and instance.feature.valued is None:
            return self.calls.result(instance.parent, span, wanted)
        return self.data.read(instance, span, wanted)

    def places(self, value: Instance, span: Span) -> list[Instance]:
        return self.collections.places(value, span)

    def items(self, term: Term, scope: Scope, wanted: Sort | None) -> Items:
        return self.collections.items(term, scope, wanted)

    def free_name(self, term: Term, scope: Scope, wanted: Sort | None) -> Typed:
        """As in fsmc, an undeclared guard is a Boolean input."""
        world, literals = self.world, wanted.literals if wanted else ()
        if not isinstance(term, terms.Reference) or len(term.names) > 1 or term.rivals or term.lost_import:
            raise world.unknown(term, scope, "an attribute", literals)
        is_imported = isinstance(term.target, Entry) and (term.scope is None or term.scope.links)
        term = term if is_imported and wanted is not BOOL else term._replace(path=())
        if wanted is not BOOL or not self._allows_free_names:
            raise world.unknown(term, scope, "an attribute", literals)
        for lost in (
            each for above in scope.instance.lineage() if above.kind is Kind.PART for each in above.feature.missing
        ):
            raise UnreadError(f"'{term.name}', which {lost.name} may declare,", term.span, "give its folder with -I")
        path = f"{world.root.path}.{quoted(term.name)}"
        if var(path, BOOL) not in self.data.attributes:
            if slip := world.model.mistakes.near_miss(term, _may_be_a_guard):
                raise slip
            message = f"{term.name} is not declared, so it is taken as a Boolean input"
            world.ledger.problems.add(Diagnostic(Code.W_FREE_NAME, message, term.span))
        return Typed(self.data.input(path, BOOL, term.span, UNTYPED))

    def _unary(self, term: terms.Unary, scope: Scope) -> Typed:
        if term.operator == "not":
            return Typed(operation(Op.NOT, self.condition(term.operand, scope)))
        if term.operator not in ("+", "-"):
            raise UnreadError(f"the operator '{term.operator}' here", term.span)
        operand = term.operand
        if term.operator == "-" and isinstance(operand, terms.Quantity):  # the sign belongs before any offset
            return self.value(operand._replace(value=term._replace(operand=operand.value)), scope)
        found = self.number(operand, scope)
        return found._replace(expr=operation(Op.SUB, ZERO, found.expr)) if term.operator == "-" else found

    def _binary(self, term: terms.Binary, scope: Scope) -> Typed:
        span, operator, left, right = term
        if operator in ("implies", "iff", "xor"):
            op = Op.IMPLIES if operator == "implies" else Op.EQ
            both = operation(op, self.condition(left, scope), self.condition(right, scope))
            return Typed(operation(Op.NOT, both) if operator == "xor" else both)
        if operator in ("==", "!=") and any(self.collections.is_several(each, scope) for each in (left, right)):
            same = self.collections.are_equal(left, right, scope, span)
            return Typed(operation(Op.NOT, same) if operator == "!=" else same)
        if operator in ("==", "!=", "===", "!=="):
            first, second = self.alike(left, right, scope, span, None)
            if first.expr.sort is self.strings.sort and variables_of(first.expr) and variables_of(second):
                self.strings.are_compared = True
            same = operation(Op.EQ, first.expr, second)
            return Typed(operation(Op.NOT, same) if operator[0] == "!" else same)
        if operator not in (*_ORDERINGS, *_SUMS, "*", "/", "**"):
            raise UnreadError(f"the operator '{operator}' here", span)
        one = self.value(left, scope, REAL)
        if one.expr.sort.literals:
            raise UnreadError(f"the operator '{operator}' on {_described(one.expr.sort)}", span)
        result = self.arithmetic(operator, self._numeric(one, left.span), self.number(right, scope), span)
        check_size(result.expr, span)
        return result

    def arithmetic(self, operator: str, left: Typed, right: Typed, span: Span) -> Typed:
        if operator in ("*", "/"):
            return self._product(Op.MUL if operator == "*" else Op.DIV, left, right)
        if operator == "**":
            power = right.expr
            if power.op is not Op.CONST or power.value not in range(_HIGHEST_POWER + 1):
                raise UnreadError(f"a power that is not a constant from 0 to {_HIGHEST_POWER}", span)
            result = left if power.value else Typed(ONE)
            for _ in range(int(power.value) - 1):
                result = self._product(Op.MUL, result, left)
            return result
        first, second = self.data.dimensions.aligned(left, right, span)
        if operator in _ORDERINGS:
            op, is_reversed = _ORDERINGS[operator]
            return Typed(operation(op, second, first.expr) if is_reversed else operation(op, first.expr, second))
        if operator == "%" and REAL in (first.expr.sort, second.sort):
            raise UnreadError("the remainder of a Real", span)
        return first._replace(expr=operation(_SUMS[operator], first.expr, second))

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

    def alike(self, left: Term, right: Term, scope: Scope, span: Span, wanted: Sort | None) -> tuple[Typed, Expr]:
        """Two values of one type. Either may tell what the other is, as with a bare enumeration literal."""
        if isinstance(right, terms.Literal):
            wanted = _comparable(self.value(right, scope))
        try:
            first = self.value(left, scope, wanted)
        except InputError:
            if not isinstance(left, terms.Reference):  # retrying more than a name takes exponential time
                raise
            first = self.value(left, scope, _comparable(self.value(right, scope, wanted)))
        second = self.value(right, scope, wanted if wanted is INT is first.expr.sort else _comparable(first))
        if first.expr.op is Op.ATOM and second.expr.sort.literals:  # a state with the name of a literal
            first = self.value(left, scope, second.expr.sort)
        if first.expr.sort.is_numeric and second.expr.sort.is_numeric:
            return self.data.dimensions.aligned(first, second, span)
        return first._replace(dimension=NONE), self.converted(second, first, right.span)

    def _conditional(self, term: terms.Conditional, scope: Scope, wanted: Sort | None) -> Typed:
        condition = self.condition(term.condition, scope)
        if condition.op is Op.CONST and self.calls.depth:  # so that a recursive calculation can end
            return self.value(term.when_true if condition.value else term.when_false, scope, wanted)
        first, second = self.alike(term.when_true, term.when_false, scope, term.span, wanted)
        return first._replace(expr=operation(Op.ITE, condition, first.expr, second))
