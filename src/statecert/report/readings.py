"""A formula in plain English. It is made from the formula as it was checked, so constants appear as their values."""

import re

from statecert.model.expr import BOOL, Expr, Fact, Op
from statecert.model.operators import PAST, Measure, Window
from statecert.model.system import Logic, Property, System
from statecert.model.text import amount_text, formula_text
from statecert.simulate.traces import Narrator

_MOST_PARTS = 80
_PREFIXES = {
    Op.NEXT: "after the next step",
    Op.FINALLY: "now or later",
    Op.YESTERDAY: "one step ago",
    Op.WEAK_YESTERDAY: "unless this is the start, one step ago",
    Op.ONCE: "now or earlier",
    Op.HISTORICALLY: "at every moment so far",
    Op.PREVIOUS: "one step ago",
}
_PATHS = (Op.ALL_RUNS, Op.SOME_RUN)


class _TooLong(Exception):
    pass


class Reader:
    def __init__(self, system: System) -> None:
        self._system, self._narrator = system, Narrator(system)
        self._name = self._narrator.distinct_name
        self._is_ctl, self._parts = False, 0

    def reading(self, claim: Property) -> str | None:
        """None if the formula is too long for a sentence to help, or if the text is a sentence already."""
        if claim.observer:
            return None
        self._is_ctl, self._parts, formula = claim.logic is Logic.CTL, 0, claim.formula
        try:
            text = self._said(formula)
        except _TooLong:
            return None
        if self._is_ctl or formula.op is Op.GLOBALLY:
            opening = "" if formula.op in (*_PATHS, Op.GLOBALLY) else "at the start, "
        else:
            opening = "from the start of every run, "
        is_always = (formula.args[0] if formula.op in _PATHS else formula).op is Op.GLOBALLY
        text = re.sub(r"^(on \w+ run from) there", r"\1 the start", text) if formula.op in _PATHS else text
        text = opening + (text.replace(" from then on", "", 1) if is_always else text)
        return f"{text[0].upper()}{text[1:]}."

    def formula(self, claim: Property) -> str:
        return formula_text(claim.formula, self._name)

    def _atom(self, term: Expr, is_negated: bool) -> str:
        fact, no = term.value[0], "not " * is_negated
        if fact is Fact.ACTIVE:
            return f"{self._name(term)} is {no}active"
        if fact in (Fact.DELIVERED, Fact.DELIVERED_TO):
            return f"{self._name(term)} {f'has {no}just been' if self._is_ctl else f'is {no}being'} delivered"
        if fact is Fact.FIRED:
            return f"{self._name(term)} {f'has {no}just fired' if self._is_ctl else f'is {no}firing'}"
        if fact is Fact.DISCARDED:
            return f"{self._system.machine[term.name].name} is {no}discarding an event"
        if fact is Fact.EXITED:
            return f"{self._narrator.state(self._system.state[term.name])} is {no}being left"
        raise _TooLong

    def _operand(self, part: Expr) -> str:
        """In brackets, unless it cannot be read as running on into its neighbour."""
        inner = part.args[0] if part.op is Op.NOT else part
        return self._said(part) if not inner.args or inner.args[0].sort is not BOOL else f"({self._said(part)})"

    def _last(self, part: Expr) -> str:
        """An operand that ends its clause. A mere run of prefixes needs no brackets there."""
        is_prefix = part.is_temporal and len(part.args) == 1 and part.op is not Op.NOT
        return self._said(part) if is_prefix else self._operand(part)

    def _said(self, part: Expr) -> str:
        self._parts += 1
        if self._parts > _MOST_PARTS:
            raise _TooLong
        op, args = part.op, part.args
        if op is Op.ATOM or (op is Op.NOT and args[0].op is Op.ATOM):
            return self._atom(args[0] if args else part, bool(args))
        if op is Op.VAR or (op is Op.NOT and args[0].op is Op.VAR):
            return f"{self._name(args[0] if args else part)} is {'false' if args else 'true'}"
        inner = args[0] if op is Op.NOT else part
        if not inner.args or inner.args[0].sort is not BOOL:
            return formula_text(part, self._name)
        if op in _PATHS:
            return self._quantified(op is Op.ALL_RUNS, args[0])
        if op in (Op.AND, Op.OR):
            return f" {op.name.lower()} ".join(map(self._operand, _flattened(part)))
        if op is Op.GLOBALLY:
            return f"at every moment from then on, {self._said(args[0])}"
        return self._compound(part)

    def _quantified(self, is_all: bool, path: Expr) -> str:
        if path.op is Op.GLOBALLY:
            return f"on {'every' if is_all else 'some'} run, at every moment from then on, {self._said(path.args[0])}"
        if path.op is Op.FINALLY and not is_all:
            return f"it is possible to reach a moment at which {self._last(path.args[0])}"
        return f"on {'every' if is_all else 'some'} run from there, {self._compound(path)}"

    def _compound(self, part: Expr) -> str:
        op, args = part.op, part.args
        if op is Op.IMPLIES:
            condition = self._said(args[0]) if args[0].op in (Op.AND, Op.OR) else self._operand(args[0])
            return f"if {condition}, then {self._said(args[1]) if args[1].op is Op.AND else self._last(args[1])}"
        if op is Op.ITE:
            return f"if {self._operand(args[0])} then {self._operand(args[1])}, and otherwise {self._operand(args[2])}"
        if len(args) == 2:
            first, second = map(self._operand, args)
            return {
                Op.EQ: f"{first} exactly when {second}",
                Op.UNTIL: f"{first} until {second}, which must come",
                Op.WEAK_UNTIL: f"{first} until {second}, or for ever",
                Op.SINCE: f"{first} ever since a moment at which {second}",
                Op.RELEASE: f"{second} up to and including the first moment at which {first}, or for ever",
            }[op]
        if op is Op.NOT:
            return f"it is false that ({self._said(args[0])})"
        return f"{_PREFIXES[op] if part.value is None else _window(op, part.value)} {self._last(args[0])}"


def _window(op: Op, window: Window) -> str:
    low, high = (amount_text(each, window.measure) for each in (window.ends[0], window.ends[-1]))
    if op is Op.WITHIN and window.is_deadline and window.measure is Measure.EVENTS:
        return f"before more than {'1 event is' if window.high == 1 else f'{high} are'} delivered,"
    if op is Op.WITHIN and window.high is not None and not window.low:
        return f"{'in less than' if window.is_strict else 'within'} {high}"
    reach = f"{'less than' if window.is_strict else 'at most'} {high}"
    reach = f"at least {low}" if window.high is None else f"between {low} and {high}" if window.low else reach
    moments = "some moment" if op in (Op.WITHIN, Op.ONCE_WITHIN) else "every moment"
    return f"at {moments} {reach} {'ago' if op in PAST else 'from now'},"


def _flattened(part: Expr) -> list[Expr]:
    return [each for arg in part.args for each in (_flattened(arg) if arg.op is part.op else [arg])]
