"""Expressions and formulas as text that reads back to the same structure, so that even vacuity is kept."""

from fractions import Fraction
from typing import assert_never

from statecert.base.diagnostics import Code, error
from statecert.export.charts.naming import Naming
from statecert.model.expr import BOOL, COMPARISONS, REAL, Expr, Fact, Op, Sort, fold
from statecert.model.operators import Kind
from statecert.model.system import System
from statecert.model.text import number_text, sign_of

LONGEST = 1_000_000
_ANY, _JUNCTION, _COMPARISON, _SUM, _PRODUCT, _PREFIX, _ATOM = range(7)  # how tightly each binds
_LEVELS = {Op.AND: _JUNCTION, Op.OR: _JUNCTION, Op.IMPLIES: _ANY, Op.ADD: _SUM, Op.SUB: _SUM}
_LEVELS |= dict.fromkeys(COMPARISONS, _COMPARISON) | dict.fromkeys((Op.MUL, Op.DIV, Op.MOD), _PRODUCT)
Text = tuple[str, int]


def _within(text: Text, least: int) -> str:
    return text[0] if text[1] >= least else f"({text[0]})"


def number(value: int | Fraction, sort: Sort = REAL) -> Text:
    text = number_text(value)
    if "/" in text:
        return f"({text.replace('/', ' / ')})", _ATOM
    return f"{text}.0" if sort is REAL and "." not in text else text, _ATOM if value >= 0 else _SUM


class Terms:
    def __init__(self, system: System, names: Naming) -> None:
        self._system, self._names = system, names
        self.fields = frozenset(field for event in system.events for field in event.fields)
        self.payload = "payload" if names.plain else "msg"

    def expression(self, term: Expr, in_event: bool = False) -> str:
        """`in_event` is for the event's own declaration, where a field needs no prefix."""
        return self._text(term, False, "" if in_event else f"{self.payload}.")

    def formula(self, term: Expr) -> str:
        return self._text(term, True, "")

    def type_name(self, sort: Sort) -> str:
        return self._names[sort] if sort.literals else sort.name

    def _text(self, root: Expr, is_formula: bool, payload: str) -> str:
        def combine(part: Expr, operands: list[Text]) -> Text:
            if sum(len(text) for text, _ in operands) > LONGEST:
                raise error(Code.E_LIMIT, f"an expression would take more than {LONGEST:,} characters to write")
            return _operation(part, operands, is_formula) if operands else self._leaf(part, payload, is_formula)

        return fold(root, combine, {})[0]

    def _leaf(self, part: Expr, payload: str, is_formula: bool) -> Text:
        names, system = self._names, self._system
        if part.op is Op.VAR:
            return (payload if part in self.fields else "") + names.variable(part), _ATOM
        if part.op is Op.ATOM:
            fact, path = part.value
            if fact in (Fact.DELIVERED, Fact.FIRED):
                return names[system.event[path] if fact is Fact.DELIVERED else system.transition[path]], _ATOM
            if fact is Fact.DELIVERED_TO:
                machine, event = system.delivered(part)
                return f"{names[machine.top.children[0]]}.{names[event]}", _ATOM
            call = {Fact.EXITED: "left({})", Fact.DISCARDED: "discarded({})"}.get(
                fact, "{}" if is_formula else "isStateActive({})"
            )
            return call.format(names[system.state[path]]), _ATOM
        if part.sort.literals:  # a colon would end a label in Mermaid
            return f"{names[part.sort]}{'.' if names.plain else '::'}{names.literal(part.sort, part.value)}", _ATOM
        return (str(part.value).lower(), _ATOM) if part.sort is BOOL else number(part.value, part.sort)


def _operation(part: Expr, operands: list[Text], is_formula: bool) -> Text:
    op, first = part.op, operands[0]
    sign = op.name.lower() if op.kind is Kind.CONNECTIVE and not is_formula else sign_of(part)
    match op.kind:
        case Kind.CONNECTIVE if op is Op.NOT:
            return sign + " " * (not is_formula) + _within(first, _ATOM), _PREFIX
        case Kind.COMPARISON if is_formula and op is Op.EQ and part.args[0].sort is BOOL:
            return _infix("<->", operands, _ANY)
        case Kind.COMPARISON if op is not Op.EQ and part.args[0].op is Op.CONST:
            return _infix(sign.replace("<", ">"), operands[::-1], _COMPARISON)
        case Kind.CONNECTIVE | Kind.COMPARISON | Kind.ARITHMETIC:
            return _infix(sign, operands, _LEVELS[op]) if operands[1:] else first
        case Kind.CONDITIONAL:
            pieces = [_within(each, _JUNCTION) for each in operands]
            return ("({} ? {} : {})" if is_formula else "(if {} ? {} else {})").format(*pieces), _ATOM
        case Kind.MEMORY:
            return f"{sign}({first[0]})", _ATOM
        case Kind.TEMPORAL if operands[1:]:
            return f" {sign} ".join(_within(each, _COMPARISON) for each in operands), _ANY
        case Kind.TEMPORAL:
            return f"{sign} {_within(first, _PREFIX)}", _PREFIX
        case Kind.QUANTIFIER:
            return sign + (f"[{first[0]}]" if part.args[0].op is Op.UNTIL else first[0]), _PREFIX
        case Kind.LEAF | Kind.MEMBERSHIP:
            raise AssertionError("a leaf has no operands, and only the lowering tests for a run of literals")
        case _:
            assert_never(op.kind)


def _infix(sign: str, operands: list[Text], level: int) -> Text:
    texts = [_within(each, level + 1) for each in operands]
    if level >= _SUM:
        texts[0] = _within(operands[0], level)
    return f" {sign} ".join(texts), level
