"""Calls of calculations and constraints. Each is expanded where it stands."""

from typing import Protocol

from statecert.base.diagnostics import Code, did_you_mean, error
from statecert.base.source import Span
from statecert.elaborate.context import Context
from statecert.elaborate.data import ACTION_KINDS, Data, Reader
from statecert.elaborate.datatypes import DataType
from statecert.elaborate.nodes import Layer, Node, last_name
from statecert.elaborate.problems import unsupported
from statecert.elaborate.quantities import Typed, operation
from statecert.elaborate.units import NONE
from statecert.model.expr import BOOL, REAL, TRUE, ZERO, Expr, Fact, Op, Sort, atom, node, var
from statecert.syntax import tree

MAX_CALL_DEPTH = 64
_CONDITIONS = ("constraint", "requirement", "concern")
_QUANTIFIED = {"eventually": (Op.SOME_RUN, Op.FINALLY), "mustAlways": (Op.ALL_RUNS, Op.GLOBALLY)}
_QUANTIFIED |= {"EF": _QUANTIFIED["eventually"], "AG": _QUANTIFIED["mustAlways"]}
_LIBRARY = frozenset(
    """DurationOf TimeOf sqrt floor round sum product size isEmpty notEmpty includes excludes sin cos tan arcsin
    arccos arctan ToString ToInteger ToReal ToNatural ToBoolean Length Substring""".split()
)


class CallReader(Reader, Protocol):
    def condition(self, expression: tree.Expression, scope: Layer) -> Expr: ...

    def number(self, expression: tree.Expression, scope: Layer) -> Typed: ...

    def free_name(self, reference: tree.Expression, scope: Layer, wanted: Sort | None) -> Typed: ...


def result_of(calculation: Node) -> tuple[tree.Expression, Layer] | None:
    for layer in calculation.layers:
        if layer.element.result:
            return layer.element.result, layer
        if layer.element.value and layer.outer and layer.element.kind == "constraint":
            return layer.element.value, layer.outer
    return None


def asserted_in(owner: Node) -> list[Node]:
    return [each for each in owner.with_role("assert") if each.kind == "constraint"]


def conjuncts_of(constraint: Node) -> list[Node]:
    """The constraints that are asserted or required in its body, and its nested requirements."""
    usages = (each for each in constraint.features if not each.element.is_definition)
    stated = (each for each in usages if each.kind == "requirement" or each.modifiers & {"assert", "require", "frame"})
    return [each for each in stated if each.kind in _CONDITIONS and not each.is_recursive]


def is_formal(constraint: Node) -> bool:
    """One that is only described in words states nothing that could be checked."""
    is_returned = any(each.valued for each in constraint.with_role("return"))
    return bool(
        result_of(constraint) or constraint.missing or is_returned or any(map(is_formal, conjuncts_of(constraint)))
    )


def parameters_of(calculation: Node) -> list[Node]:
    return [each for each in calculation.features if each.direction in ("in", "inout") or "subject" in each.modifiers]


class Calls:
    def __init__(self, context: Context, data: Data, reader: CallReader) -> None:
        self._context, self._data, self._reader = context, data, reader
        self.depth = 0
        self._open: set[Node] = set()
        self.expanded: dict[tree.Element, None] = {}
        self.states: dict[Node, str] | None = None  # the paths of the system's states, while a property is read
        self._unknowns: dict[str, dict[tuple[Expr | Node, ...], str]] = {}
        self._sorts: dict[str, Sort] = {}  # of the calculations with no body, as their first call has it

    def value(self, call: tree.Call, scope: Layer, wanted: Sort | None) -> Typed:
        if not isinstance(call.callee, tree.Reference) or call.is_new:
            raise unsupported("a new object as a value", call.span)
        name, callee = last_name(call.callee), self._context.find(call.callee, scope)
        is_defined = callee is not None and self._has_body(callee) and not self._context.names.is_library(callee)
        if not is_defined and (found := self._built_in(name, call, scope)):
            return found
        if callee is None:
            for _, argument in call.arguments:
                self._reader.value(argument, scope)
            if call.arguments:
                raise self._context.names.unknown(call.callee, scope, "a calculation")
            return self._reader.free_name(call.callee, scope, wanted)
        if callee.kind not in ("calc", "constraint", "requirement", "action"):
            raise unsupported(f"calling {callee.label}, which is not a calculation,", call.span)
        instance = callee.copy()
        self._bind(instance, call, scope)
        return self.result(instance, call.span, wanted)

    @staticmethod
    def _has_body(callee: Node) -> bool:
        return result_of(callee) is not None or any(each.valued for each in callee.with_role("return"))

    def _built_in(self, name: str, call: tree.Call, scope: Layer) -> Typed | None:
        arguments = [argument.value for argument in call.arguments]
        if name == "abs" and len(arguments) == 1:
            value = self._reader.number(arguments[0], scope)
            is_negative, negated = operation(Op.LT, value.expr, ZERO), operation(Op.SUB, ZERO, value.expr)
            return value._replace(expr=operation(Op.ITE, is_negative, negated, value.expr))
        if name in ("min", "max") and len(arguments) == 2:
            numbers = (self._reader.number(each, scope) for each in arguments)
            first, second = self._data.dimensions.aligned(next(numbers), next(numbers), call.span)
            smaller, larger = (first.expr, second) if name == "min" else (second, first.expr)
            return first._replace(expr=operation(Op.ITE, operation(Op.LE, first.expr, second), smaller, larger))
        if name in _LIBRARY or ((name in _QUANTIFIED or name == "isStateActive") and self.states is None):
            raise unsupported(f"{name}() here", call.span)
        if name in _QUANTIFIED and len(arguments) == 1:
            runs, along = _QUANTIFIED[name]
            return Typed(node(runs, node(along, self._reader.condition(arguments[0], scope))))
        if name == "isStateActive" and len(arguments) == 1 and self.states is not None:
            state = self._context.require(arguments[0], scope, "a state")
            if state not in self.states:
                raise error(Code.E_TYPE, f"{state.label} is not a state of this system", arguments[0].span)
            return Typed(atom(Fact.ACTIVE, self.states[state]))
        return None

    def _bind(self, instance: Node, call: tree.Call, scope: Layer) -> None:
        parameters = parameters_of(instance)
        for position, (name, argument) in enumerate(call.arguments):
            if name:
                parameter = next((each for each in parameters if each.name == name.parts[-1]), None)
                if parameter is None:
                    hint = did_you_mean(name.parts[-1], (each.label for each in parameters))
                    raise error(
                        Code.E_UNKNOWN_NAME, f"{instance.label} has no parameter {name.parts[-1]}", name.span, hint
                    )
            elif position < len(parameters):
                parameter = parameters[position]
            else:
                raise error(Code.E_TYPE, f"{instance.label} takes {len(parameters)} arguments", argument.span)
            named = self._context.find(argument, scope)
            if named and named.kind not in ("calc", "constraint") and self._context.types.scalar(named) is None:
                parameter.bound = named
                continue
            declared = self._context.types.scalar(parameter) or DataType(None)
            self._data.arguments[parameter] = self._as(
                declared, self._reader.value(argument, scope, declared.sort), argument.span
            )
        for parameter in parameters:
            if parameter not in self._data.arguments and not parameter.bound and not parameter.valued:
                raise error(Code.E_TYPE, f"this call gives no value for {parameter.label}", call.span)

    def _as(self, declared: DataType, value: Typed, span: Span) -> Typed:
        if declared.sort is None or (value.dimension and not declared.dimension and not declared.unit):
            return value
        target = Typed(var(f"#{span.key}", declared.sort), NONE if declared.unit else declared.dimension, declared.unit)
        dimension = value.dimension if target.dimension is None else target.dimension
        return Typed(self._reader.converted(value, target, span), dimension, declared.unit or value.unit)

    def result(self, calculation: Node, span: Span, wanted: Sort | None) -> Typed:
        if self.depth == MAX_CALL_DEPTH:
            raise error(Code.E_LIMIT, f"calls are nested more than {MAX_CALL_DEPTH} deep", span)
        if calculation in self._open:  # a call makes a copy, so this one is only named, and could never end
            raise error(Code.E_TYPE, f"the value of {calculation.label} depends on itself", calculation.span)
        self._context.spend(span)
        self.depth += 1
        self._open.add(calculation)
        try:
            return self._result(calculation, span, wanted)
        finally:
            self._open.remove(calculation)
            self.depth -= 1

    def _result(self, calculation: Node, span: Span, wanted: Sort | None) -> Typed:
        if step := next((each for each in calculation.features if each.kind in ACTION_KINDS), None):
            raise unsupported("a calculation with statements", step.element.span, "write it as one expression")
        for reference, layer in calculation.missing:
            raise self._context.names.unknown(reference, layer.around, f"a {calculation.kind}")
        self.expanded |= dict.fromkeys(each.element for each in calculation.layers if each.element.kind == "calc")
        returned = next(iter(calculation.with_role("return")), None)
        declared = (self._context.types.scalar(returned) if returned else None) or DataType(None)
        is_condition = calculation.kind in _CONDITIONS
        declared = DataType(BOOL, NONE) if is_condition else declared
        value = None
        if written := result_of(calculation):
            value = self._as(declared, self._reader.value(*written, declared.sort or wanted), span)
        elif returned and returned.valued:
            value = self._data.read(returned, span, wanted)
        if is_condition and (calculation.kind != "constraint" or conjuncts_of(calculation)):
            return Typed(self._with_conjuncts(calculation, value.expr if value else TRUE))
        return value or self._unknown(calculation, declared, wanted)

    def holds(self, constraint: Node) -> Expr:
        found = self.result(constraint, constraint.span, BOOL).expr
        return operation(Op.NOT, found) if "not" in constraint.modifiers else found

    def _with_conjuncts(self, constraint: Node, own: Expr) -> Expr:
        assumed = operation(Op.AND, TRUE, *map(self.holds, constraint.with_role("assume")))
        demanded = operation(Op.AND, own, *map(self.holds, conjuncts_of(constraint)))
        return operation(Op.OR, operation(Op.NOT, assumed), demanded)

    def _unknown(self, calculation: Node, declared: DataType, wanted: Sort | None) -> Typed:
        """One input for each list of arguments."""
        arguments = tuple(
            self._data.arguments[each].expr if each in self._data.arguments else self._context.names.follow(each)
            for each in parameters_of(calculation)
        )
        known = self._unknowns.setdefault(calculation.path, {})
        name = known.setdefault(arguments, f"{calculation.path}#{len(known) + 1}" if known else calculation.path)
        sort = self._sorts.setdefault(calculation.path, declared.sort or wanted or REAL)
        term = self._data.input(name, sort, calculation.span, declared.least)
        if declared.sort is None:
            self._data.note_guess(term, calculation.span)
        return Typed(term, declared.dimension if sort is REAL else NONE)
