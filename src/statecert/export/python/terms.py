"""The names, types and expressions of a system, in Python."""

import keyword
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple, assert_never

from statecert.base.diagnostics import Code, error
from statecert.export.identifiers import UnicodeIdentifiers
from statecert.model.chart import Event, Transition
from statecert.model.expr import BOOL, INT, REAL, Expr, Op, Sort, Value, fold
from statecert.model.operators import Kind
from statecert.model.system import Role
from statecert.model.text import number_text
from statecert.simulate.naming import Names, field_name
from statecert.simulate.values import is_string, text_of

# Spelt out, and not taken from `builtins`, so that every version of Python writes the same module.
_TAKEN = """Any Callable Enum Exception Fraction Hooks Inputs Iterator RuntimeError Sequence State StepError System
    TextIO ValueError Variables ZeroDivisionError abs all annotations any bool callable dataclass dict event field
    float frozenset getattr int isinstance json len list max min monotonic next object property range replace reversed
    self set staticmethod step str tuple type vars"""
RESERVED = frozenset((*_TAKEN.split(), *keyword.kwlist, "match", "case"))
_LONGEST_EXPRESSION = 100_000  # characters

_CHOICE, _OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _ATOM = range(8)
_COMPARISONS = {Op.EQ: ("==", "=="), Op.LT: ("<", ">"), Op.LE: ("<=", ">=")}
_ARITHMETIC = {Op.ADD: ("+", _SUM), Op.SUB: ("-", _SUM), Op.MUL: ("*", _PRODUCT), Op.DIV: ("/", _PRODUCT)}


def literal(text: str) -> str:
    """A string literal of ASCII, as what is printable differs between versions of Python."""
    return '"' + text.encode("unicode_escape").decode().replace('"', '\\"') + '"'


def tuple_of(items: Iterable[str]) -> str:
    listed = list(items)
    return f"({', '.join(listed)}{',' * (len(listed) == 1)})"


class _Text(NamedTuple):
    code: str
    binding: int = _ATOM

    def at_least(self, binding: int) -> str:
        return self.code if self.binding >= binding else f"({self.code})"


class Terms:
    def __init__(self, names: Names) -> None:
        system, self._names = names.system, names
        fields = dict.fromkeys(field for event in system.events for field in event.fields)
        terms = [*(each.term for each in system.attributes), *fields]
        types = UnicodeIdentifiers(RESERVED.__contains__)
        self.event = {each: types.claim(names.events.name[each]) for each in system.events}
        sorts = dict.fromkeys(term.sort for term in terms if term.sort.literals and not is_string(term.sort))
        self.enumeration = {each: types.claim(each.name) for each in sorts}
        self._reserved = RESERVED | {*self.event.values(), *self.enumeration.values()}
        self.members = {each: self._members(each.literals) for each in sorts}
        self.state = dict(zip(names.states.name, self._members(names.states.name.values()), strict=True))
        self.attribute: dict[Expr, str] = {}
        self._place: dict[Expr, str] = {}
        for directory, holder in ((names.variables, "step.variables"), (names.inputs, "step.inputs")):
            own = self.identifiers()
            self.attribute |= {term: own.claim(name) for term, name in directory.name.items()}
            self._place |= {term: f"{holder}.{self.attribute[term]}" for term in directory.name}
        own = self.identifiers()
        by_name = {name: own.claim(name) for name in dict.fromkeys(map(field_name, fields))}
        self.attribute |= {each: by_name[field_name(each)] for each in fields}
        self._place |= {each: f"event.{self.attribute[each]}" for each in fields}
        own = self.identifiers()
        for each in system.with_role(Role.TEMPORARY):
            self._place[each.term] = own.claim(each.term.name.rpartition(".")[2].partition("@")[0])

    def identifiers(self, *more: str) -> UnicodeIdentifiers:
        return UnicodeIdentifiers((self._reserved | set(more)).__contains__)

    @staticmethod
    def _members(names: Iterable[str]) -> list[str]:
        own = UnicodeIdentifiers({*keyword.kwlist, "name", "value", "mro"}.__contains__)
        return [own.claim(each) for each in names]

    def place(self, term: Expr) -> str:
        return self._place[term]

    def target(self, term: Expr) -> str:
        """Where an assignment to it goes."""
        is_input = term in self._names.inputs.name
        return f"step.own_inputs()[{literal(self.attribute[term])}]" if is_input else self._place[term]

    def accepted(self, transition: Transition) -> list[Event]:
        signal = transition.signal
        return [each for each in self._names.system.events if signal and each.is_a(signal.event)]

    def type_of(self, sort: Sort) -> str:
        return {BOOL: "bool", INT: "int", REAL: "Fraction"}.get(sort) or self.enumeration.get(sort, "str")

    def value(self, value: Value, sort: Sort) -> str:
        if sort is REAL:
            return f"Fraction({value if value.denominator == 1 else literal(number_text(value))})"
        if sort in self.members:
            return f"{self.enumeration[sort]}.{self.members[sort][int(value)]}"
        return literal(text_of(value, sort)) if sort.literals else str(bool(value) if sort is BOOL else value)

    def code(self, expression: Expr, wanted: Sort | None = None, holder: str | None = None) -> str:
        """With a holder, every variable is an attribute of that object."""

        def combine(part: Expr, operands: list[_Text]) -> _Text:
            if part.op is Op.VAR:
                return _Text(f"{holder}.{self.attribute[part]}" if holder else self._place[part])
            found = self._combined(part, operands)
            if len(found.code) > _LONGEST_EXPRESSION:
                raise error(Code.E_LIMIT, f"an expression needs more than {_LONGEST_EXPRESSION:,} characters in Python")
            return found

        return _converted(fold(expression, combine, {}), expression.sort, wanted).code

    def _combined(self, part: Expr, operands: list[_Text]) -> _Text:
        op, args = part.op, part.args
        match op.kind:
            case Kind.LEAF if op is Op.CONST:
                return _Text(self.value(part.value, part.sort))
            case Kind.LEAF:
                return _Text(f"State.{self.state[self._names.system.state[part.name]]} in step.active", _COMPARISON)
            case Kind.CONNECTIVE:
                return _connected(part, operands)
            case Kind.CONDITIONAL:
                yes, no = (_converted(operands[n], args[n].sort, part.sort).at_least(_OR) for n in (1, 2))
                return _Text(f"{yes} if {operands[0].at_least(_OR)} else {no}", _CHOICE)
            case Kind.MEMBERSHIP:
                run = (self.value(each, args[0].sort) for each in range(part.value[0], part.value[1] + 1))
                return _Text(f"{operands[0].at_least(_SUM)} in {tuple_of(run)}", _COMPARISON)
            case Kind.COMPARISON:
                is_turned = args[0].op is Op.CONST
                left, right = (each.at_least(_SUM) for each in (operands[::-1] if is_turned else operands))
                return _Text(f"{left} {_COMPARISONS[op][is_turned]} {right}", _COMPARISON)
            case Kind.ARITHMETIC if op is Op.MOD:
                return _Text(f"_remainder({operands[0].code}, {operands[1].code})")
            case Kind.ARITHMETIC:
                sign, binding = _ARITHMETIC[op]
                first = _converted(operands[0], args[0].sort, REAL) if op is Op.DIV else operands[0]
                return _Text(f"{first.at_least(binding)} {sign} {operands[1].at_least(binding + 1)}", binding)
            case Kind.MEMORY | Kind.TEMPORAL | Kind.QUANTIFIER:
                raise AssertionError("no guard or action has this")
            case _:
                assert_never(op.kind)

    def seconds(self, duration: Fraction) -> str:
        return self.value(duration, REAL)


def _connected(part: Expr, operands: list[_Text]) -> _Text:
    first = operands[0]
    if part.op is Op.NOT:
        is_equation = part.args[0].op is Op.EQ and first.code.count(" == ") == 1 and '"' not in first.code
        return _Text(first.code.replace(" == ", " != "), _COMPARISON) if is_equation else _negated(first)
    if part.op is Op.IMPLIES:
        return _Text(f"{_negated(first).code} or {operands[1].at_least(_NOT)}", _OR)
    word, binding = {Op.AND: (" and ", _AND), Op.OR: (" or ", _OR)}[part.op]
    return _Text(word.join(each.at_least(_NOT) for each in operands), binding)


def _negated(operand: _Text) -> _Text:
    return _Text(f"not {operand.at_least(_ATOM)}", _NOT)


def _converted(text: _Text, sort: Sort, wanted: Sort | None) -> _Text:
    return _Text(f"Fraction({text.code})") if sort is INT and wanted is REAL else text
