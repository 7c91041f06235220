"""Expressions and formulas as text that reads back to the same structure, so that even vacuity is kept."""

from fractions import Fraction

from statecert.base.diagnostics import Code, error
from statecert.export.charts.naming import Naming
from statecert.model.expr import BOOL, REAL, Expr, Fact, Op, Sort, fold
from statecert.model.system import System
from statecert.model.text import duration_text, number_text

LONGEST = 1_000_000
_ANY, _JUNCTION, _COMPARISON, _SUM, _PRODUCT, _PREFIX, _ATOM = range(7)  # how tightly each binds
_INFIXES = {
    Op.AND: ("and", _JUNCTION),
    Op.OR: ("or", _JUNCTION),
    Op.IMPLIES: ("implies", _ANY),
    Op.EQ: ("==", _COMPARISON),
    Op.LT: ("<", _COMPARISON),
    Op.LE: ("<=", _COMPARISON),
    Op.ADD: ("+", _SUM),
    Op.SUB: ("-", _SUM),
    Op.MUL: ("*", _PRODUCT),
    Op.DIV: ("/", _PRODUCT),
    Op.MOD: ("%", _PRODUCT),
    Op.UNTIL: ("U", _ANY),
    Op.WEAK_UNTIL: ("W", _ANY),
    Op.RELEASE: ("R", _ANY),
}
_IN_FORMULAS = {"and": "&&", "or": "||", "implies": "->"}
_TEMPORAL_PREFIXES = {Op.NEXT: "X", Op.FINALLY: "F", Op.GLOBALLY: "G"}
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
            return self._operation(part, operands, is_formula) if operands else self._leaf(part, payload)

        return fold(root, combine, {})[0]

    def _leaf(self, part: Expr, payload: str) -> Text:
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
            call = {Fact.EXITED: "left({})", Fact.DISCARDED: "discarded({})"}.get(fact, "{}")
            return call.format(names[system.state[path]]), _ATOM
        if part.sort.literals:  # a colon would end a label in Mermaid
            return f"{names[part.sort]}{'.' if names.plain else '::'}{names.literal(part.sort, part.value)}", _ATOM
        return (str(part.value).lower(), _ATOM) if part.sort is BOOL else number(part.value, part.sort)

    @staticmethod
    def _operation(part: Expr, operands: list[Text], is_formula: bool) -> Text:
        op, first = part.op, operands[0]
        if op is Op.NOT:
            return ("!" if is_formula else "not ") + _within(first, _ATOM), _PREFIX
        if op is Op.ITE:
            pieces = [_within(each, _JUNCTION) for each in operands]
            return ("({} ? {} : {})" if is_formula else "(if {} ? {} else {})").format(*pieces), _ATOM
        if op in (Op.ALL_RUNS, Op.SOME_RUN):
            is_until = part.args[0].op is Op.UNTIL
            return "AE"[op is Op.SOME_RUN] + (f"[{first[0]}]" if is_until else first[0]), _PREFIX
        if op in (Op.WITHIN_TIME, Op.WITHIN_EVENTS):
            bound = duration_text(part.value) if op is Op.WITHIN_TIME else f"{part.value} events"
            return f"F[<={bound}] {_within(first, _PREFIX)}", _PREFIX
        if op in _TEMPORAL_PREFIXES:
            return f"{_TEMPORAL_PREFIXES[op]} {_within(first, _PREFIX)}", _PREFIX
        sign, level = _INFIXES[op]
        if len(operands) == 1:
            return first
        if is_formula and op is Op.EQ and part.args[0].sort is BOOL:
            sign, level = "<->", _ANY
        if op in (Op.LT, Op.LE) and part.args[0].op is Op.CONST:
            sign, operands = sign.replace("<", ">"), operands[::-1]
        least = _COMPARISON if sign in "UWR" else level + 1
        texts = [_within(each, least) for each in operands]
        if level >= _SUM:
            texts[0] = _within(first, level)
        return f" {_IN_FORMULAS.get(sign, sign) if is_formula else sign} ".join(texts), level
