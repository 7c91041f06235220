"""A diagram seldom declares its data. What it reads and does not declare is an input, which may have any value."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from statecert.base.diagnostics import Code, Diagnostic
from statecert.base.source import Span
from statecert.base.spelling import shortenings
from statecert.frontend import library
from statecert.frontend.dialect import names as dialect
from statecert.syntax import tree
from statecert.syntax.tree import Element, Expression

_JUNCTIONS = frozenset({"and", "or", "xor", "implies"})
_COMPARISONS = frozenset({"==", "!=", "===", "!==", "<", "<=", ">", ">="})
_LOGIC = _JUNCTIONS | _COMPARISONS | {"not"}
_FUNCTIONS = frozenset({"abs", "min", "max"})
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_IN, _OUT = frozenset({"in"}), frozenset({"out"})
_NODES = frozenset({"state", "fork", "join"})
_NOT_VALUES = _NODES | {"transition", "action"}


class _Input(NamedTuple):
    span: Span
    is_condition: bool


def declare_inputs(chart: Element, outside: Collection[str]) -> list[Diagnostic]:
    """Rewrites the chart in place. `outside` has the names that other files declare."""
    elements = tree.elements_in(chart)
    if any(isinstance(each.detail, tree.Import) for each in elements):  # it could bring any name
        return []
    return _Undeclared(chart, elements, outside).declare()


class _Undeclared:
    def __init__(self, chart: Element, elements: list[Element], outside: Collection[str]) -> None:
        self._chart, self._elements = chart, elements
        self._paths = dict(_states_below(chart, ()))
        values = {each.name for each in elements if each.name and each.kind not in _NOT_VALUES and each is not chart}
        self._spellings = {key for name in values for key in shortenings(name)}
        self._known = {*outside, *values, dialect.OTHERWISE}
        self._known |= dialect.PAYLOADS if any(each.kind == "item" for each in elements) else set()
        self._receivers = {key for name in (*self._paths, *dialect.QUALIFIERS) for key in shortenings(name)}
        self._choices = {each.name for each in elements if "choice" in each.modifiers or each.kind == "fork"}
        self._inputs: dict[str, _Input] = {}
        self._read_late: set[str] = set()  # within a step, after some action of it
        self._is_late = False
        self._targets: dict[tuple[str, ...], set[str]] = defaultdict(set)  # of the arrows from each state
        for detail in (each.detail for each in elements):
            if isinstance(detail, tree.Transition) and detail.source and detail.target:
                self._targets[_dotted(detail.source)].add(tree.last_name(detail.target))
        self._ahead: Collection[str] = ()
        self._warnings: list[Diagnostic] = []

    def declare(self) -> list[Diagnostic]:
        for each in self._elements:  # only to learn which names are numbers
            self._detail(each)
        for each in self._elements:
            each.detail = self._detail(each)
        activities = {inner for each in self._elements if "do" in each.modifiers for inner in tree.elements_in(each)}
        for each in self._elements:
            self._leave_words(each, self._read_late if each not in activities else ())
        for name, (span, is_condition) in self._inputs.items():
            types = (tree.Name(span, ("ScalarValues", "Boolean")),) * is_condition
            self._chart.body += (Element("attribute", span, name=name, name_span=span, modifiers=_IN, typed_by=types),)
            message = f"{name} is not declared, so it is taken as {'a Boolean' if is_condition else 'an'} input"
            hint = None if is_condition else "if it is a variable or a constant, say so with @fsm:declare"
            self._warnings.append(Diagnostic(Code.W_FREE_NAME, message, span, help=hint))
        return self._warnings

    def _detail(self, element: Element) -> tree.Detail | None:
        detail, self._is_late, self._ahead = element.detail, True, ()
        match detail:
            case tree.Transition(source, trigger, guard):
                self._is_late = source is not None and tree.last_name(source) in (tree.START, *self._choices)
                self._ahead = self._targets[_dotted(source)] if source else ()
                if trigger and trigger.kind == "when" and trigger.argument:
                    trigger = trigger._replace(argument=self._condition(trigger.argument))
                return detail._replace(trigger=trigger, guard=guard and self._condition(guard))
            case tree.If(condition):
                return detail._replace(condition=self._condition(condition))
            case tree.While(condition, _, until):
                condition, until = (each and self._condition(each) for each in (condition, until))
                return detail._replace(condition=condition, until=until)
            case tree.Assignment(target, value) if not self._is_free(target):
                is_condition = isinstance(value, tree.Binary | tree.Unary) and value.operator in _LOGIC
                return detail._replace(value=self._condition(value) if is_condition else self._value(value))
        return detail

    def _condition(self, term: Expression) -> Expression:
        match term:
            case tree.Unary(operator="not"):
                return term._replace(operand=self._condition(term.operand))
            case tree.Binary(operator=operator) if operator in _JUNCTIONS:
                return term._replace(left=self._condition(term.left), right=self._condition(term.right))
            case tree.Binary(operator="==" | "!=" | "===" | "!==", right=tree.Literal(value=bool())):
                return term._replace(left=self._condition(term.left))
            case tree.Binary(operator=operator, left=left, right=right) if operator in _COMPARISONS:
                if not self._is_free(term) or (self._is_linear(left) and self._is_linear(right)):
                    return term._replace(left=self._value(left), right=self._value(right))
            case tree.Literal(value=bool()) | tree.Call(callee=tree.Name(parts=("isStateActive",))):
                return term
        if state := self._state(term):
            return state
        if not self._is_free(term):
            return term
        name = self._input(term, is_condition=True)
        if self._inputs[name.parts[0]].is_condition:
            return name
        return tree.Binary(term.span, "!=", name, tree.Literal(term.span, 0))  # as in C

    def _state(self, term: Expression) -> tree.Name | None:
        """On an arrow to `Approved`, `[Approved]` is the reason to go there."""
        parts = _dotted(term)
        if parts and {parts[0], parts[-1]} <= self._paths.keys() - self._known and ".".join(parts) not in self._ahead:
            return tree.Name(term.span, self._paths[parts[-1]])
        return None

    def _is_linear(self, term: Expression) -> bool:
        """Any other comparison of undeclared names is one Boolean input."""
        match term:
            case tree.Binary(operator="+" | "-"):
                return self._is_linear(term.left) and self._is_linear(term.right)
            case tree.Binary(operator="*" | "/", right=tree.Literal()):
                return self._is_linear(term.left)
            case tree.Binary(operator="*", left=tree.Literal()):
                return self._is_linear(term.right)
            case tree.Unary(operator="+" | "-"):
                return self._is_linear(term.operand)
        is_state = isinstance(term, tree.Name) and term.parts[-1] in self._paths
        return isinstance(term, tree.Literal | tree.Quantity | tree.Reference | tree.Call) and not is_state

    def _value(self, term: Expression) -> Expression:
        match term:
            case tree.Binary(operator=operator) if operator not in _LOGIC:
                return term._replace(left=self._value(term.left), right=self._value(term.right))
            case tree.Unary(operator="+" | "-"):
                return term._replace(operand=self._value(term.operand))
            case tree.Call(callee=tree.Name(parts=(name,))) if name in _FUNCTIONS:
                return term._replace(arguments=tuple(e._replace(value=self._value(e.value)) for e in term.arguments))
            case tree.Quantity(value=tree.Literal()):
                return term
            case tree.Name() | tree.Member() | tree.Call() | tree.Quantity() if self._is_free(term):
                return self._state(term) or self._input(term, is_condition=False)
        return term

    def _is_free(self, term: Expression) -> bool:
        """It names nothing that is declared, not even nearly."""
        names = [each.parts for each in tree.everything_in(term) if isinstance(each, tree.Name)]
        return not any(
            first in self._known or (rest and library.package(first)) or self._spellings & {*shortenings(first)}
            for first, *rest in names
        )

    def _input(self, term: Expression, is_condition: bool) -> tree.Name:
        name = _label(term)
        name = f"[{name}]" if name in self._paths else name
        earlier = self._inputs.setdefault(name, _Input(term.span, is_condition))
        self._inputs[name] = _Input(
            min(earlier.span, term.span, key=lambda each: each.start), earlier.is_condition and is_condition
        )
        self._read_late.update([name] * self._is_late)
        return tree.Name(term.span, (name,))

    def _leave_words(self, step: Element, may_change: Collection[str]) -> None:
        """A step on undeclared things is only words. An input that shares one may have any value after it."""
        span, detail = step.span, step.detail
        if isinstance(detail, tree.Send) and (to := detail.to or detail.via) and self._is_unknown_receiver(to):
            message = f"{to.span.one_line} is not declared, so nothing is sent"
            self._warnings.append(Diagnostic(Code.W_FREE_NAME, message, to.span))
        elif not (isinstance(detail, tree.Assignment) and self._is_free(detail.target)):
            if not (step.kind == "action" and "perform" in step.modifiers):
                return
        if detail:
            step.kind, step.detail, step.modifiers = "action", None, frozenset({"perform"})
            step.references = tree.Name(span, (span.one_line.removesuffix(";"),))
        named = [each for each in may_change if _words(each) & _words(span.text)]
        if named:
            outputs = tuple(
                Element("attribute", span, modifiers=_OUT, value=tree.Name(span, (e,)), value_operator="=")
                for e in sorted(named)
            )
            words = Element("action", span, modifiers=step.modifiers, references=step.references)
            step.modifiers, step.references = frozenset({"sequence"}), None
            step.body = (words, Element("action", span, body=outputs))

    def _is_unknown_receiver(self, term: Expression) -> bool:
        parts = _dotted(term)
        return bool(parts) and self._is_free(term) and self._receivers.isdisjoint(shortenings(parts[0]))


def _words(text: str) -> set[str]:
    """Also those within a name, such as `incrementTries`."""
    return {each.casefold() for each in _WORD.findall(text)}


def _states_below(owner: Element, path: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...]]]:
    for each in owner.body:
        if each.kind in _NODES and each.name:
            yield each.name, (*path, each.name)
            yield from _states_below(each, (*path, each.name))


def _dotted(term: Expression) -> tuple[str, ...]:
    if isinstance(term, tree.Member):
        return (*base, *term.name.parts) if (base := _dotted(term.base)) else ()
    return term.parts if isinstance(term, tree.Name) else ()


def _label(term: Expression) -> str:
    """`ready`, `ready()` and `in.ready` are one input."""
    parts = _dotted(term.callee if isinstance(term, tree.Call) and not term.arguments else term)
    return ".".join(parts[1:] if parts[1:] and parts[0] in dialect.QUALIFIERS else parts) or term.span.one_line
