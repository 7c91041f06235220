"""Calls of calculations and constraints. Each is expanded where it stands."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import pairwise
from typing import Protocol

from statecert.base.diagnostics import Code, did_you_mean, error
from statecert.base.source import Span
from statecert.base.spelling import with_article
from statecert.frontend import library
from statecert.frontend.expressions.bounds import is_within
from statecert.frontend.expressions.data import Data, Items, Reader
from statecert.frontend.expressions.quantities import Typed, operation
from statecert.frontend.instance.anatomy import REFERRING
from statecert.frontend.instance.ledger import Use
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.values import Written
from statecert.frontend.instance.world import World
from statecert.frontend.library import NONE, Entry
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.datatypes import UNTYPED, DataType
from statecert.frontend.semantic.declarations import Declaration, declared
from statecert.frontend.semantic.features import Feature
from statecert.frontend.semantic.kinds import CONDITIONS, DATA, STEPS, Kind, Modifier
from statecert.frontend.semantic.terms import Term
from statecert.frontend.workspace.imports import OWN_LIBRARY
from statecert.model.build import any_of, divides_by_zero
from statecert.model.expr import BOOL, FALSE, ONE, REAL, TRUE, ZERO, Expr, Op, Sort, node, var, variables_of
from statecert.model.statements import Havoc, Statement
from statecert.syntax.lexer import quoted

MAX_CALL_DEPTH = 64
_QUANTIFIED = {"eventually": (Op.SOME_RUN, Op.FINALLY), "mustAlways": (Op.ALL_RUNS, Op.GLOBALLY)}
_QUANTIFIED |= {"EF": _QUANTIFIED["eventually"], "AG": _QUANTIFIED["mustAlways"]}
ABOUT_BEHAVIOUR = frozenset({*_QUANTIFIED, "isStateActive"})
_CALLED = (Kind.CALC, Kind.CONSTRAINT)
_OF_ANY_KIND = REFERRING | {Modifier.PAYLOAD}
_STATING = frozenset({Modifier.ASSERT, Modifier.REQUIRE, Modifier.FRAME})


class CallReader(Reader, Protocol):
    def condition(self, term: Term, scope: Scope) -> Expr: ...
    def number(self, term: Term, scope: Scope) -> Typed: ...
    def free_name(self, term: Term, scope: Scope, wanted: Sort | None) -> Typed: ...
    def items(self, term: Term, scope: Scope, wanted: Sort | None) -> Items: ...


def results_of(calculation: Feature) -> list[Declaration]:
    """The declarations whose closing expressions are in force. Only unrelated generals give several."""
    stating = [e for e in calculation.classifiers if e.result or (e.binding and e.kind is Kind.CONSTRAINT)]
    inherited = (
        {each for one in stating for each in one.binder.inheritance.classifiers(one)[1:]} if len(stating) > 1 else ()
    )
    is_condition = calculation.kind in CONDITIONS  # a constraint must meet those that it is typed by, beside its own
    overridden = (
        {each for one in stating for each in one.binder.inheritance.redefined(one)[1:]} if is_condition else inherited
    )
    return [each for each in stating if each not in overridden]


def result_of(calculation: Instance) -> Written | None:
    for stating in results_of(calculation.feature):
        if term := stating.result or stating.value:
            return term, Scope(calculation, stating)
    return None


def text_of(constraint: Instance) -> str:
    written = result_of(constraint)
    text = written[0].span.one_line if written else constraint.feature.own.extent.one_line
    return f"not ({text})" if Modifier.NOT in constraint.modifiers else text


def asserted_in(owner: Instance) -> list[Instance]:
    return [each for each in owner.having(Modifier.ASSERT) if each.kind is Kind.CONSTRAINT]


def _conjuncts(constraint: Feature) -> list[Feature]:
    stated = (each for each in constraint.usages if each.kind is Kind.REQUIREMENT or each.modifiers & _STATING)
    return [each for each in stated if each.kind in CONDITIONS and Modifier.ASSUME not in each.modifiers]


def conjuncts_of(constraint: Instance) -> list[Instance]:
    """The constraints that are asserted or required in its body, and its nested requirements."""
    return [each for each in map(constraint.of, _conjuncts(constraint.feature)) if not each.is_recursive]


def is_formal(constraint: Instance) -> bool:
    """One that is only described in words states nothing that could be checked."""
    feature = constraint.feature
    is_returned = any(each.valued for each in feature.having(Modifier.RETURN))
    return bool(results_of(feature) or feature.missing or is_returned or any(map(is_formal, conjuncts_of(constraint))))


def parameters_of(calculation: Instance) -> list[Instance]:
    usages = calculation.feature.usages
    found = [e for e in usages if e.direction in (Modifier.IN, Modifier.INOUT) or Modifier.SUBJECT in e.modifiers]
    return list(map(calculation.of, found))


def _own_first(parameters: list[Instance]) -> list[Feature]:
    """KerML puts a parameter where it is declared, and `parameters_of` where the one that it redefines is."""
    bodies = parameters[0].parent.feature.classifiers if parameters[0].parent else ()
    rank = {each: number for number, each in enumerate(member for body in bodies for member in body.members)}
    return sorted((each.feature for each in parameters), key=lambda each: rank.get(each.own, 0))


def built_in_name(call: terms.Call) -> str | None:
    """Of the function, if the model does not say what it is. Ours may be declared, without a body, for other tools."""
    callee, found = call.callee, declared(call.callee)
    if not isinstance(callee, terms.Reference) or callee.rivals:
        return None
    if found is None:
        return callee.target.name if callee.target and callee.target.kind == Kind.CALC else callee.name
    is_stub = not any(each.result or each.value for each in found.descendants()) and not found.ancestry.generals
    is_ours = found.label in ABOUT_BEHAVIOUR or (found.owner is not None and found.owner.name == OWN_LIBRARY)
    return found.label if is_stub and is_ours else None


def failing_if(fault: Expr, value: Typed) -> Typed:
    """The same value, but reading it divides by zero where `fault` holds."""
    fails = operation(Op.AND, fault, operation(Op.EQ, operation(Op.DIV, ONE, ZERO), ZERO))
    return value if fault is FALSE else value._replace(expr=operation(Op.ITE, fails, value.expr, value.expr))


def _unread_statements(calculation: Instance) -> AbstractContextManager[Expr]:
    raise UnreadError("a calculation with statements here", calculation.span, "write it as one expression")


class Calls:
    def __init__(self, world: World, data: Data, reader: CallReader) -> None:
        self._world, self._data, self._reader = world, data, reader
        self.depth = 0
        self.states: dict[Instance, Expr] = {}  # that each of the system's states is active
        self.allows_runs = False  # as properties do, which may speak of whole runs
        self.after_statements: Callable[[Instance], AbstractContextManager[Expr]] = _unread_statements
        self.unchecked: dict[Declaration, str] = {}  # parameters and results whose bounds are not evidently kept
        self._open: set[Instance] = set()
        self._unknowns: dict[str, dict[tuple[object, ...], Expr]] = {}
        self._hoisted: list[Statement] | None = None
        self._site: object = None

    @contextmanager
    def within_a_step(self, site: object, hoisted: list[Statement] | None = None) -> Iterator[None]:
        """Variables may have changed there, and with them what a calculation with no body gives."""
        before, self._site, self._hoisted = (self._site, self._hoisted), site, hoisted
        try:
            yield
        finally:
            self._site, self._hoisted = before

    def value(self, call: terms.Call, scope: Scope, wanted: Sort | None) -> Typed:
        if not isinstance(call.callee, terms.Named) or call.is_new:
            raise UnreadError("a new object as a value", call.span)
        if (name := built_in_name(call)) and (found := self._built_in(name, call, scope)):
            return found
        if (callee := self._world.one(call.callee, scope)) is None:
            for argument in call.arguments:
                self._reader.value(argument, scope)
            if call.arguments:
                raise self._world.unknown(call.callee, scope, "a calculation")
            return self._reader.free_name(call.callee, scope, wanted)
        if callee.kind not in (Kind.CALC, Kind.CONSTRAINT, Kind.REQUIREMENT, Kind.ACTION):
            raise UnreadError(f"calling {callee.label}, which is not a calculation,", call.span)
        return self.result(self.called(callee, call, scope), call.span, wanted)

    def called(self, callee: Instance, call: terms.Call, scope: Scope) -> Instance:
        """A copy of it with the arguments."""
        instance = self._world.reached(callee).copy()
        self._bind(instance, call, scope)
        return instance

    def _built_in(self, name: str, call: terms.Call, scope: Scope) -> Typed | None:
        arguments = call.arguments
        if name == "abs" and len(arguments) == 1:
            value = self._reader.number(arguments[0], scope)
            is_negative, negated = operation(Op.LT, value.expr, ZERO), operation(Op.SUB, ZERO, value.expr)
            return value._replace(expr=operation(Op.ITE, is_negative, negated, value.expr))
        if name in ("min", "max") and len(arguments) == 2:
            numbers = (self._reader.number(each, scope) for each in arguments)
            first, second = self._data.dimensions.aligned(next(numbers), next(numbers), call.span)
            smaller, larger = (first.expr, second) if name == "min" else (second, first.expr)
            return first._replace(expr=operation(Op.ITE, operation(Op.LE, first.expr, second), smaller, larger))
        if name in _QUANTIFIED and len(arguments) == 1 and self.allows_runs:
            runs, along = _QUANTIFIED[name]
            return Typed(node(runs, node(along, self._reader.condition(arguments[0], scope))))
        if name == "isStateActive" and len(arguments) == 1:
            return Typed(self.states[self._state(arguments[0], scope)])
        entry = library.entry("NumericalFunctions").member(name) or library.anywhere(name) if arguments else None
        if name in ABOUT_BEHAVIOUR or (isinstance(entry, Entry) and entry.kind in (Kind.CALC, Kind.CONSTRAINT)):
            raise UnreadError(f"{name}() here", call.span)
        return None

    def _state(self, name: Term, scope: Scope) -> Instance:
        """As in a formula, the nearest state of that name needs no path."""
        world = self._world
        if isinstance(name, terms.Reference) and not name.rivals and world.one(name, scope) not in self.states:
            namesakes = [each for each in self.states if each.names[-len(name.names) :] == name.names]
            inside = ([each for each in namesakes if each.is_in(above)] for above in scope.instance.lineage())
            if len(found := next(filter(None, inside), [])) == 1:
                return found[0]
        if (state := world.require(name, scope, "a state")) not in self.states:
            raise error(Code.E_TYPE, f"{state.label} is not a state of this system", name.span)
        return state

    def _bind(self, instance: Instance, call: terms.Call, scope: Scope) -> None:
        world, parameters = self._world, parameters_of(instance)
        for position, (name, argument) in enumerate(zip(call.names, call.arguments, strict=True)):
            parameter = instance.named(name) if name else next(iter(parameters[position:]), None)
            if name and parameter not in parameters:
                hint = did_you_mean(name, (each.label for each in parameters))
                raise error(Code.E_UNKNOWN_NAME, f"{instance.label} has no parameter {name}", argument.span, hint)
            if parameter is None:
                raise error(Code.E_TYPE, f"{instance.label} takes {len(parameters)} arguments", argument.span)
            if not name and parameter.feature is not _own_first(parameters)[position]:
                hint = f"name each, as in ({parameter.label} = ...)"
                raise UnreadError("giving redefined parameters by position, in another order,", argument.span, hint)
            named, kind = world.find(argument, scope), world.types.scalar(parameter.feature) or UNTYPED
            is_thing = named and named[0].kind not in _CALLED and world.types.scalar(named[0].feature) is None
            if (is_thing and not (named[0] in self.states and kind.sort is BOOL)) or parameter.kind in _CALLED:
                world.bind(parameter, named or [world.require(argument, scope, with_article(parameter.kind))])
            elif world.is_collection(parameter):
                self._data.sequences[parameter] = self.as_elements(parameter, argument, scope)
                world.bind(parameter, [parameter])
            else:
                sort = self._type_of(parameter, argument.span).sort
                self.give(parameter, self._reader.value(argument, scope, sort), argument.span)
        for parameter in parameters:
            if parameter not in world.bound and not parameter.feature.valued and world.is_itself(parameter):
                raise error(Code.E_TYPE, f"this call gives no value for {parameter.label}", call.span)

    def _type_of(self, value: Instance, span: Span) -> DataType:
        return self._data.type_of(value, span) if self._world.types.scalar(value.feature) else UNTYPED

    def give(self, parameter: Instance, value: Typed, span: Span) -> None:
        self._data.arguments[parameter] = self._as(self._type_of(parameter, span), value, parameter, span)
        self._world.bind(parameter, [parameter])  # whatever default it has

    def as_elements(self, collection: Instance, written: Term, scope: Scope) -> Items:
        kind = self._data.type_of(collection.element(1), written.span)
        items = self._reader.items(written, scope, kind.sort)
        return [(p, self._as(kind, v, collection, written.span) if isinstance(v, Typed) else v) for p, v in items]

    def _as(self, kind: DataType, value: Typed, feature: Instance, span: Span) -> Typed:
        if kind.sort is None or (value.dimension and not kind.dimension and not kind.unit):
            return value
        target = self._data.typed(var(f"#{span.key}", kind.sort), kind, feature)
        converted = self._reader.converted(value, target, span)
        if (kind.low, kind.high) != (None, None) and not is_within(converted, kind, self._data.interval):
            self.unchecked.setdefault(feature.feature.own, feature.label if feature.name else "result")
        dimension = value.dimension if target.dimension is None else target.dimension
        return Typed(converted, dimension, target.unit or value.unit)

    def result(self, calculation: Instance, span: Span, wanted: Sort | None) -> Typed:
        if calculation in self._open:  # a call makes a copy, so this one is only named, and could never end
            raise error(Code.E_TYPE, f"the value of {calculation.label} depends on itself", calculation.span)
        self._world.ledger.spend(span)
        self._world.ledger.take(calculation, Use.CONSTRAINT if calculation.kind in CONDITIONS else Use.CALCULATION)
        self._open.add(calculation)
        try:
            has_statements = any(each.kind in STEPS and not each.direction for each in calculation.feature.usages)
            statements = self.after_statements(calculation) if has_statements else nullcontext(FALSE)
            with self.nested(span), statements as fault:
                faults = any_of([fault, self.fault_in_arguments(calculation)])
                return failing_if(faults, self._result(calculation, span, wanted))
        finally:
            self._open.remove(calculation)

    def fault_in_arguments(self, calculation: Instance) -> Expr:
        """They are worked out whether or not it needs them."""
        given = (self._data.arguments.get(each) for each in parameters_of(calculation) if not self.allows_runs)
        return any_of(divides_by_zero(each.expr) for each in given if each)

    @contextmanager
    def nested(self, span: Span) -> Iterator[None]:
        if self.depth == MAX_CALL_DEPTH:
            raise error(Code.E_LIMIT, f"calls are nested more than {MAX_CALL_DEPTH} deep", span)
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1

    def check_is_not_redefined(self, calculation: Instance, span: Span) -> None:
        for inner, owner in pairwise(calculation.lineage()):
            is_open = owner.kind is Kind.PART and bool(owner.facing or owner.modifiers & _OF_ANY_KIND)
            is_open |= owner.kind in DATA - {Kind.PORT} and not owner.feature.is_definition
            if (
                is_open
                and self._world.is_itself(owner)
                and self._world.model.is_overridden(inner.feature, owner.feature)
            ):
                raise UnreadError(f"{inner.label}, which a more special kind of {owner.label} redefines,", span)

    def _result(self, calculation: Instance, span: Span, wanted: Sort | None) -> Typed:
        feature = calculation.feature
        self.check_is_not_redefined(calculation, span)
        if feature.foreign_text and not results_of(feature):
            raise UnreadError(f"{with_article(feature.kind)} in another language", feature.foreign_text)
        for lost in feature.missing:
            raise self._world.model.mistakes.missing(lost, [calculation.kind])
        if known := next(
            (e for e in feature.library if e.kind in (Kind.CALC, Kind.CONSTRAINT) and _is_a_function(e)), None
        ):
            raise UnreadError(f"specializing {known.path}", calculation.span)
        returned = next(iter(calculation.having(Modifier.RETURN)), None)
        if calculation.kind in CONDITIONS:
            return Typed(self._condition(calculation, returned, span))
        kind = self._type_of(returned, span) if returned else UNTYPED
        if len(results_of(feature)) > 1:
            raise UnreadError("a calculation that inherits two results", calculation.span)
        if written := result_of(calculation):
            return self._as(kind, self._reader.value(*written, kind.sort or wanted), returned or calculation, span)
        if returned and (
            returned.feature.valued or returned in self._data.arguments or not self._world.is_itself(returned)
        ):
            return self._data.read(self._world.denoted(returned)[0], span, wanted)
        return self._unknown(calculation, kind, wanted)

    def _condition(self, constraint: Instance, returned: Instance | None, span: Span) -> Expr:
        stated = ((each.result or each.value, Scope(constraint, each)) for each in results_of(constraint.feature))
        own = [self._reader.condition(term, scope) for term, scope in stated if term]
        if not own and returned and (returned.feature.valued or returned in self._data.arguments):
            own = [self._data.read(returned, span, BOOL).expr]
        if (
            constraint.kind is Kind.CONSTRAINT
            and not _conjuncts(constraint.feature)
            and not constraint.having(Modifier.ASSUME)
        ):
            if own:
                return own[0] if len(own) == 1 else operation(Op.AND, *own)
            return self._unknown(constraint, DataType(BOOL, NONE), BOOL).expr
        assumed = operation(Op.AND, TRUE, *map(self.holds, constraint.having(Modifier.ASSUME)))
        demanded = operation(Op.AND, *(own or [TRUE]), *map(self.holds, conjuncts_of(constraint)))
        return operation(Op.OR, operation(Op.NOT, assumed), demanded)

    def holds(self, constraint: Instance) -> Expr:
        found = self.result(self._world.reached(constraint), constraint.span, BOOL).expr
        return operation(Op.NOT, found) if Modifier.NOT in constraint.modifiers else found

    def arbitrary(self, name: str, sort: Sort, span: Span, kind: DataType = UNTYPED) -> Expr:
        """Any value, and another each time that this is evaluated."""
        if self._hoisted is None:
            path = f"{self._world.root.path}.{quoted(name)}"
            known = self._unknowns.setdefault(path, {})
            known[len(known),] = term = self._data.input(
                f"{path}#{len(known) + 1}" if known else path, sort, span, kind
            )
            return term
        self._hoisted.append(Havoc(span, term := self._data.auxiliary("any", sort, span), kind.low, kind.high))
        return term

    def _unknown(self, calculation: Instance, kind: DataType, wanted: Sort | None) -> Typed:
        """One input for each list of arguments, and a new value wherever those may have changed within a step."""
        data, world = self._data, self._world
        is_value = [each for each in parameters_of(calculation) if each in data.arguments or each.feature.valued]
        values = [
            data.read(e, e.span, None).expr
            for one in is_value
            for e in world.denoted(one)
            if world.types.scalar(e.feature)
        ]
        listed = (item for each in parameters_of(calculation) for item in data.sequences.get(each, ()))
        values += (each for p, v in listed for each in (p, v.expr if isinstance(v, Typed) else TRUE))
        things = [
            e for one in parameters_of(calculation) for e in world.denoted(one) if not world.types.scalar(e.feature)
        ]
        site = None if not things and all(map(data.is_steady, variables_of(*values))) else self._site
        known = self._unknowns.setdefault(calculation.path, {})
        sort = next(iter(known.values())).sort if known else kind.sort or wanted or REAL
        if (key := (*values, *things, site)) not in known:
            if site and self._hoisted is not None:
                known[key] = data.auxiliary(calculation.label, sort, calculation.span)
                self._hoisted.append(Havoc(calculation.span, known[key], kind.low, kind.high))
            else:
                name = f"{calculation.path}#{len(known) + 1}" if known else calculation.path
                known[key] = data.input(name, sort, calculation.span, kind)
            if kind.sort is None:
                data.note_guess(known[key], calculation.span)
        return Typed(known[key], kind.dimension if sort is REAL else NONE)


def _is_a_function(entry: Entry) -> bool:
    return entry.path.partition("::")[0].endswith(("Functions", "Calculations")) and entry.owner is not library.package(
        "Calculations"
    )
