"""Sequences of bounded size. Each is a list of the values that it may have, with when it has them."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Protocol, TypeVar

from statecert.base.diagnostics import Code, error
from statecert.base.source import Span
from statecert.frontend.expressions.calls import CallReader, Calls, built_in_name, failing_if, parameters_of, result_of
from statecert.frontend.expressions.data import Data, Items
from statecert.frontend.expressions.quantities import Typed, operation
from statecert.frontend.instance.counts import bounds_of
from statecert.frontend.instance.ledger import Use
from statecert.frontend.instance.roles import Roles, Supply
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.values import given_to
from statecert.frontend.instance.world import World
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.datatypes import STRING, UNTYPED
from statecert.frontend.semantic.kinds import DATA, STEPS, Kind, Modifier
from statecert.frontend.semantic.terms import Term
from statecert.model.build import add, all_of, and_, any_of, divides_by_zero, eq, implies, ite, le, not_
from statecert.model.expr import (
    BOOL,
    FALSE,
    INT,
    ONE,
    REAL,
    TRUE,
    ZERO,
    Expr,
    Op,
    Sort,
    const,
    default_value,
    variables_of,
)

T = TypeVar("T")
Values = list[tuple[Expr, Typed]]
MOST_ITEMS = 1024
_FOLDS = {"sum": "+", "product": "*", "minimize": "min", "maximize": "max", "min": "min", "max": "max"}


class Reader(CallReader, Protocol):
    def of_instance(self, instance: Instance, span: Span, wanted: Sort | None) -> Typed: ...
    def arithmetic(self, operator: str, left: Typed, right: Typed, span: Span) -> Typed: ...


def size_of(items: Sequence[tuple[Expr, object]]) -> Expr:
    if items and (size := _filled_up_to(items)):
        return size
    return reduce(add, (ite(is_there, ONE, ZERO) for is_there, _ in items), ZERO)


def _filled_up_to(items: Sequence[tuple[Expr, object]]) -> Expr | None:
    """The size of a collection, if they are its elements."""
    sizes = variables_of(items[0][0])
    is_whole = len(sizes) == 1 and all(p is le(const(n), sizes[0]) for n, (p, _) in enumerate(items, 1))
    return ite(le(sizes[0], const(len(items))), sizes[0], const(len(items))) if is_whole else None


def _numbered(items: Sequence[tuple[Expr, T]]) -> list[tuple[Expr, Expr, T]]:
    """With the position of each, from 1, if it is there."""
    if items and _filled_up_to(items):
        return [(is_there, const(position), value) for position, (is_there, value) in enumerate(items, 1)]
    found, count = [], ZERO
    for is_there, value in items:
        found.append((is_there, add(count, ONE), value))
        count = add(count, ite(is_there, ONE, ZERO))
    return found


def item_at(values: Values, position: Expr, otherwise: Typed) -> Typed:
    found = otherwise.expr
    for is_there, own, value in reversed(_numbered(values)):
        found = ite(and_(is_there, eq(position, own)), value.expr, found)
    return (values[0][1] if values else otherwise)._replace(expr=found)


def padded(values: Values, position: int, sort: Sort) -> Typed:
    """A place that the values leave empty holds something that nothing reads, and that any type allows."""
    filler = Typed(ONE if sort is INT else const(default_value(sort), sort), None)
    return item_at(values, const(position), filler)


class Collections:
    def __init__(self, world: World, roles: Roles, data: Data, calls: Calls, reader: Reader) -> None:
        self._world, self._roles, self._data, self._calls, self._reader = world, roles, data, calls, reader

    def is_several(self, term: Term, scope: Scope) -> bool:
        return isinstance(term, terms.Sequence) or any(map(self._world.is_collection, self._world.find(term, scope)))

    def places(self, value: Instance, span: Span) -> list[Instance]:
        """The single values that hold it: of a collection its size, if that varies, and its elements."""
        if not self._world.is_collection(value):
            return [value]
        least, most = self._bounds(value, span)
        return [value.element(each) for each in range(int(least == most), most + 1)]

    def _bounds(self, collection: Instance, span: Span) -> tuple[int, int]:
        """With no upper bound, it must be a name for a sequence, and has the size of that."""
        shared, label = self._roles.of(collection), collection.label
        if collection.feature.variants:
            raise UnreadError(f"{label}, a variation with several values,", span)
        sizes = {bounds_of(each) if each.feature.counted else (0, None) for each in shared.members}
        if not all(map(self._world.is_collection, shared.members)) or len(sizes) > 1:
            raise UnreadError(f"sharing {label} with an attribute of another multiplicity", span)
        (least, most), given = sizes.pop(), shared.given
        if most is None and not (given and shared.supply is Supply.NAME):
            raise UnreadError(f"{label}, a collection with no upper bound,", span, "give one, as in [0..8]")
        if given and (most is None or most == least):
            items = self.items(given.term, given.scope, self._data.type_of(collection.element(1), span).sort)
            most = len(items) if most is None else most
            if self.fits(items, (least, most), given.term.span) is not TRUE and least:
                raise UnreadError(f"giving {label} a sequence whose size varies", given.term.span)
        if most is None or most > MOST_ITEMS:
            raise UnreadError(f"{label}, a collection of more than {MOST_ITEMS} values,", span)
        return least, most

    def values(self, term: Term, scope: Scope, wanted: Sort | None) -> Values:
        """All in the terms of the first."""
        found: Values = []
        for is_there, each in self.items(term, scope, wanted):
            value = each if isinstance(each, Typed) else self._reader.of_instance(each, term.span, wanted)
            found.append((is_there, self._like(found[0][1], value, term.span) if found else value))
        return found

    def _like(self, first: Typed, value: Typed, span: Span) -> Typed:
        if first.expr.sort.is_numeric and value.expr.sort.is_numeric:
            like, expr = self._data.dimensions.aligned(first, value, span)
            return like._replace(expr=expr)
        return first._replace(expr=self._reader.converted(value, first, span))

    def items(self, term: Term, scope: Scope, wanted: Sort | None) -> Items:
        self._world.ledger.spend(term.span)
        match term:
            case terms.Sequence():
                return [each for one in term.items for each in self.items(one, scope, wanted)]
            case terms.Binary(operator=".."):
                first, last = (self._reader.value(each, scope, INT).expr for each in (term.left, term.right))
                if not all(each.op is Op.CONST and each.sort is INT for each in (first, last)):
                    raise UnreadError("a range whose ends are not constant Integers", term.span)
                if last.value - first.value >= MOST_ITEMS:
                    raise error(Code.E_LIMIT, f"a sequence can have at most {MOST_ITEMS} values", term.span)
                return [(TRUE, Typed(const(each))) for each in range(first.value, last.value + 1)]
            case terms.Conditional():
                holds = self._reader.condition(term.condition, scope)
                cases = ((holds, term.when_true), (not_(holds), term.when_false))
                return [
                    (and_(c, p), v) for c, one in cases if c is not FALSE for p, v in self.items(one, scope, wanted)
                ]
            case terms.Call() if (found := self._called(term, scope, wanted)) is not None:
                return found
            case terms.Reference() | terms.Member() if named := self._world.find(term, scope):
                self._check_is_counted(self._world.locate(term, scope), named, term.span)
                return [each for one in named for each in self.held_by(one, term.span, wanted)]
            case terms.Reference() | terms.Member() if self._world.is_absent(term, scope):
                return []
        return [(TRUE, self._reader.value(term, scope, wanted))]

    def _check_is_counted(self, located: list[Instance], named: list[Instance], span: Span) -> None:
        """Elsewhere one instance may stand for any number."""
        world = self._world
        for each in (above for one in (*named, *located) for above in one.lineage()):
            if each.feature.counted and each.parent and each.parent.of(each.feature) is each and world.is_itself(each):
                is_listed = each in self._data.arguments or world.is_collection(each)
                if not is_listed and not world.root.is_in(each) and bounds_of(each) != (1, 1):
                    raise UnreadError(f"counting the values of {each.label}", span)

    def held_by(self, instance: Instance, span: Span, wanted: Sort | None) -> Items:
        if instance in self._data.sequences:
            return self._data.sequences[instance]
        if not self._world.is_collection(instance):
            is_thing = instance.kind in DATA | {Kind.PART} and self._world.types.scalar(instance.feature) is None
            return [(TRUE, instance if is_thing else self._reader.of_instance(instance, span, wanted))]
        places = self.places(instance, span)
        elements = [each for each in places if each.position]
        size = const(len(places)) if elements == places else self._data.read(places[0], span, INT).expr
        return [(le(const(each.position), size), self._data.read(each, span, wanted)) for each in elements]

    def element(self, term: terms.Element, scope: Scope, wanted: Sort | None) -> Typed:
        if not term.position:
            kind = self._world.types.scalar(scope.instance.feature) or UNTYPED  # it tells what a bare literal is
            return Typed(size_of(self.items(term.whole, scope, kind.sort if kind.sort is not STRING else None)))
        return padded(self.values(term.whole, scope, wanted), term.position, wanted or REAL)

    def fits(self, values: Sequence[tuple[Expr, object]], bounds: tuple[int, int], span: Span) -> Expr:
        fits = and_(le(const(bounds[0]), size := size_of(values)), le(size, const(bounds[1])))
        if fits is FALSE:
            expected = bounds[0] if bounds[0] == bounds[1] else f"from {bounds[0]} to {bounds[1]}"
            raise error(Code.E_TYPE, f"expected {expected} values, found {size.value}", span)
        return fits

    def at(self, whole: Values, position: Expr, span: Span) -> Typed:
        """Where there is none, any value stands in."""
        if position.sort is not INT:
            raise error(Code.E_TYPE, f"expected an Integer as the position, found a {position.sort.name}", span)
        is_inside = and_(le(ONE, position), le(position, size_of(whole)))
        if is_inside is FALSE or not whole:
            raise UnreadError("taking a value that the sequence does not have", span)
        last = whole[-1][1]
        found = item_at(whole, position, last if is_inside is TRUE else self._any_like(last, span))
        return failing_if(_divides_by_zero(whole), found)

    def _any_like(self, value: Typed, span: Span) -> Typed:
        return value._replace(expr=self._calls.arbitrary(f"no value for {span.one_line}", value.expr.sort, span))

    def _applied(self, function: Term, scope: Scope, wanted: Sort | None, *given: Typed | Instance) -> Typed:
        """A body such as `{ in v; v > 0 }`, or the name of a calculation."""
        world = self._world
        if isinstance(function, terms.Body):
            called = Instance(world, world.model.features.of(function.calculation), scope.instance)
        else:
            called = world.require(function, scope, "a calculation").copy()
        if len(parameters := parameters_of(called)) != len(given):
            raise error(Code.E_TYPE, f"expected a function of {len(given)} parameters", function.span)
        for parameter, value in zip(parameters, given, strict=True):
            if isinstance(value, Typed):
                self._calls.give(parameter, value, function.span)
            else:
                world.bind(parameter, [value])
        return self._calls.result(called, function.span, wanted)

    def _is_among(self, value: Typed, whole: Values, span: Span) -> Expr:
        return any_of(and_(is_there, eq(each.expr, self._like(each, value, span).expr)) for is_there, each in whole)

    def _called(self, call: terms.Call, scope: Scope, wanted: Sort | None) -> Items | None:
        """Of a function that gives a sequence."""
        span, name = call.span, None if any(call.names) else built_in_name(call)
        match name, call.arguments:
            case "union" | "including", (first, second):
                return self.items(first, scope, wanted) + self.items(second, scope, wanted)
            case "excluding" | "intersection", (first, second):
                whole, others, is_kept = self.values(first, scope, wanted), self.values(second, scope, wanted), TRUE
                is_kept = FALSE if name == "excluding" else is_kept
                _refuse_if_lost(_divides_by_zero(whole + others), span)
                return [(and_(p, eq(self._is_among(v, others, span), is_kept)), v) for p, v in whole]
            case "tail", (first,):
                return [
                    (and_(p, not_(eq(n, ONE))), v) for p, n, v in _numbered(self._to_pick_from(first, scope, wanted))
                ]
            case "subsequence", (first, *ends) if len(ends) in (1, 2):
                low, *high = (self._reader.value(each, scope, INT).expr for each in ends)
                numbered = _numbered(self._to_pick_from(first, scope, wanted))
                return [(and_(p, le(low, n), *(le(n, each) for each in high)), v) for p, n, v in numbered]
            case "select" | "reject", (first, test):
                tested = ((p, v, self._test(test, scope, v)) for p, v in self._to_pick_from(first, scope, wanted))
                return [(and_(p, holds if name == "select" else not_(holds)), v) for p, v, holds in tested]
            case "collect", (first, function):
                return [(p, self._applied(function, scope, wanted, v)) for p, v in self.items(first, scope, None)]
            case None, _ if not call.is_new and (callee := self._world.one(call.callee, scope)):
                if any(map(self._world.is_collection, callee.having(Modifier.RETURN))):
                    return self._returned(self._calls.called(callee, call, scope), wanted)
                if any(e.feature.counted and bounds_of(e) != (1, 1) for e in callee.having(Modifier.RETURN)):
                    raise UnreadError(f"counting the results of {callee.label}", call.span)
        return None

    def _to_pick_from(self, term: Term, scope: Scope, wanted: Sort | None) -> Items:
        _refuse_if_lost(_divides_by_zero(items := self.items(term, scope, wanted)), term.span)
        return items

    def _returned(self, calculation: Instance, wanted: Sort | None) -> Items:
        returned, feature = calculation.having(Modifier.RETURN)[0], calculation.feature
        written = result_of(calculation) or ((given := given_to(returned)) and (given.term, given.scope))
        if not written or feature.missing or any(each.kind in STEPS for each in feature.usages):
            raise UnreadError(
                "a calculation that gives several values, other than by one expression,", calculation.span
            )
        self._calls.check_is_not_redefined(calculation, calculation.span)
        _refuse_if_lost(self._calls.fault_in_arguments(calculation), calculation.span)
        self._world.ledger.take(calculation, Use.CALCULATION)
        with self._calls.nested(calculation.span):
            return self._calls.as_elements(returned, *written)

    def _test(self, test: Term, scope: Scope, item: Typed | Instance) -> Expr:
        return self._reader.converted(self._applied(test, scope, BOOL, item), Typed(TRUE), test.span)

    def value(self, call: terms.Call, scope: Scope, wanted: Sort | None) -> Typed | None:
        """Of a library function that takes a sequence and gives one value."""
        span, name = call.span, built_in_name(call) or ""
        match name, () if any(call.names) else call.arguments:
            case "size" | "isEmpty" | "notEmpty", (first,):
                size = size_of(items := self.items(first, scope, None))
                found = Typed(size if name == "size" else eq(eq(size, ZERO), const(name == "isEmpty")))
                return failing_if(_divides_by_zero(items), found)
            case "forAll" | "exists", (first, test):
                tested = [(p, self._test(test, scope, v)) for p, v in self.items(first, scope, None)]
                return Typed(_quantified(tested, name == "forAll"))
            case "allTrue" | "anyTrue", (first,):
                whole = self.values(first, scope, BOOL)
                truths = [(p, self._like(Typed(TRUE), v, span).expr) for p, v in whole]
                return failing_if(_divides_by_zero(whole), Typed(_quantified(truths, name == "allTrue")))
            case "includes" | "excludes" | "contains", (first, second):
                whole = self.values(first, scope, None)
                sought = self.values(second, scope, whole[0][1].expr.sort if whole else None)
                among = [(p, self._is_among(v, whole, span)) for p, v in sought]
                found = Typed(not_(_quantified(among, False)) if name == "excludes" else _quantified(among, True))
                return failing_if(_divides_by_zero(whole + sought), found)
            case "equals" | "same", (first, second):
                return Typed(self.are_equal(first, second, scope, span))
            case "head" | "last", (first,):
                whole = self.values(first, scope, wanted)
                return self.at(whole, ONE if name == "head" else size_of(whole), span)
            case "sum" | "product" | "min" | "max", (first,):
                return self._folded(name, self.values(first, scope, wanted), self._operator(_FOLDS[name], span), span)
            case "minimize" | "maximize", (first, function):
                whole = [(p, self._applied(function, scope, wanted, v)) for p, v in self.items(first, scope, None)]
                return self._folded(name, whole, self._operator(_FOLDS[name], span), span)
            case "reduce", (first, function):
                word = function.name if isinstance(function, terms.Reference) else ""
                combine = self._operator(word, span) if word in _FOLDS.values() else None
                combine = combine or (lambda one, other: self._applied(function, scope, wanted, one, other))
                return self._folded(name, self.values(first, scope, wanted), combine, span)
        return None

    def are_equal(self, first: Term, second: Term, scope: Scope, span: Span) -> Expr:
        one = self.values(first, scope, None)
        other = self.values(second, scope, one[0][1].expr.sort if one else None)
        if not (one and other) and not (self.is_several(first, scope) and self.is_several(second, scope)):
            raise UnreadError("asking whether a single value is missing", span, "give it a multiplicity, as in [0..2]")
        same = (
            implies(is_there, eq(value.expr, self._like(value, item_at(other, n, other[-1][1]), span).expr))
            for is_there, n, value in (_numbered(one) if other else ())
        )
        return failing_if(_divides_by_zero(one + other), Typed(and_(eq(size_of(one), size_of(other)), *same))).expr

    def _operator(self, operator: str, span: Span) -> Callable[[Typed, Typed], Typed]:
        def combine(one: Typed, other: Typed) -> Typed:
            if operator in "+*":
                return self._reader.arithmetic(operator, one, other, span)
            is_less = self._reader.arithmetic("<=" if operator == "min" else ">=", one, other, span).expr
            return one._replace(expr=operation(Op.ITE, is_less, one.expr, self._like(one, other, span).expr))

        return combine

    def _folded(self, name: str, whole: Values, combine: Callable[[Typed, Typed], Typed], span: Span) -> Typed:
        if name != "reduce" and whole and not whole[0][1].expr.sort.is_numeric:
            raise error(Code.E_TYPE, f"expected numbers, found a {whole[0][1].expr.sort.name}", span)
        if whole and whole[0][0] is TRUE:
            found, has_one, whole = whole[0][1], TRUE, whole[1:]
        elif name in ("sum", "product"):
            found, has_one = Typed(ZERO if name == "sum" else ONE), TRUE
        else:
            found, has_one = self.at(whole, ONE, span), FALSE
        for is_there, value in whole:
            both = combine(found, value)
            found = both._replace(expr=ite(and_(is_there, has_one), both.expr, found.expr))
            has_one = any_of((has_one, is_there))
        return found


def _divides_by_zero(items: Items | Values) -> Expr:
    """All of a sequence is worked out, however little of it is used."""
    return any_of(and_(is_there, divides_by_zero(each.expr)) for is_there, each in items if isinstance(each, Typed))


def _refuse_if_lost(fault: Expr, span: Span) -> None:
    """A sequence has no place for the fault of a value that it leaves out."""
    if fault is not FALSE:
        raise UnreadError("a division that may fail, in a value that may be left out,", span, "assign it first")


def _quantified(truths: Sequence[tuple[Expr, Expr]], is_universal: bool) -> Expr:
    if is_universal:
        return all_of(implies(is_there, holds) for is_there, holds in truths)
    return any_of(and_(is_there, holds) for is_there, holds in truths)
