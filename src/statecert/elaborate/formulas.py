"""Gives an LTL or CTL formula its meaning in a system."""

from fractions import Fraction

from statecert.base.diagnostics import Code, error
from statecert.base.source import Span
from statecert.elaborate.expressions import Expressions, operands_of
from statecert.elaborate.nodes import Layer
from statecert.elaborate.units import TIME, unit_named
from statecert.elaborate.vocabulary import Vocabulary
from statecert.model.expr import BOOL, FALSE, TEMPORAL, TRUE, Expr, Fact, Op, atom, node, walk
from statecert.model.system import Logic
from statecert.syntax import tree
from statecert.syntax.formula import parse_formula

_PREFIXES = {"G": Op.GLOBALLY, "F": Op.FINALLY, "X": Op.NEXT}
_QUANTIFIERS = {"A": Op.ALL_RUNS, "E": Op.SOME_RUN}
_INFIXES = {"U": Op.UNTIL, "W": Op.WEAK_UNTIL, "R": Op.RELEASE, "implies": Op.IMPLIES, "iff": Op.EQ}
_JUNCTIONS = {"and": Op.AND, "or": Op.OR}


def logic_of(formula: Expr, span: Span) -> Logic | None:
    """None for a formula with no temporal operator."""
    parts = [part for part in walk([formula]) if part.op in TEMPORAL]
    quantifiers = [part for part in parts if part.op in _QUANTIFIERS.values()]
    bare = [formula, *(arg for part in walk([formula]) if part not in quantifiers for arg in part.args)]
    if quantifiers and any(part in parts and part not in quantifiers for part in bare):
        hint = "in CTL every G, F, X and U has A or E before it; in LTL none has"
        raise error(Code.E_DIRECTIVE, "this formula mixes LTL and CTL", span, hint)
    return Logic.CTL if quantifiers else Logic.LTL if parts else None


def always(condition: Expr, logic: Logic) -> Expr:
    globally = node(Op.GLOBALLY, condition)
    return globally if logic is Logic.LTL else node(Op.ALL_RUNS, globally)


class Formulas:
    def __init__(self, expressions: Expressions, vocabulary: Vocabulary) -> None:
        self._expressions, self._vocabulary = expressions, vocabulary

    def as_written(self, span: Span, scope: Layer) -> Expr:
        expressions = self._expressions
        before, expressions.look_up = expressions.look_up, self._vocabulary.look_up
        try:
            return self._formula(parse_formula(span), scope)
        finally:
            expressions.look_up = before

    def property(self, span: Span, scope: Layer, expected: Logic | None) -> tuple[Logic, Expr]:
        formula = self.as_written(span, scope)
        logic = logic_of(formula, span)
        if logic and expected and logic is not expected:
            raise error(Code.E_DIRECTIVE, f"expected {expected.value}, but this formula is {logic.value}", span)
        return (logic, formula) if logic else (expected or Logic.LTL, always(formula, expected or Logic.LTL))

    def _formula(self, written: tree.Expression, scope: Layer) -> Expr:
        match written:
            case tree.Unary(_, "not", operand):
                return node(Op.NOT, self._formula(operand, scope))
            case tree.Unary(_, "left", state):
                return atom(Fact.EXITED, self._state(state, scope).name)
            case tree.Unary(_, "discarded", machine):
                path = self._state(machine, scope).name
                if all(each.path != path for each in self._expressions.context.structure.machines):
                    raise error(Code.E_TYPE, "expected the name of a machine", machine.span)
                return atom(Fact.DISCARDED, path)
            case tree.Unary(_, operator, operand) if operator[-1] in _PREFIXES:
                along = node(_PREFIXES[operator[-1]], self._formula(operand, scope))
                return node(_QUANTIFIERS[operator[0]], along) if len(operator) == 2 else along
            case tree.Binary(_, "AU" | "EU" as operator, left, right):
                return node(
                    _QUANTIFIERS[operator[0]], node(Op.UNTIL, self._formula(left, scope), self._formula(right, scope))
                )
            case tree.Binary(_, "within", tree.Quantity(span, tree.Literal(_, amount), tree.Name(_, unit)), goal):
                return _within(Fraction(amount), unit[-1], self._formula(goal, scope), span)
            case tree.Binary(_, operator, left, right) if operator in _INFIXES:
                return node(_INFIXES[operator], self._formula(left, scope), self._formula(right, scope))
            case tree.Binary(_, operator) if operator in _JUNCTIONS:
                return node(_JUNCTIONS[operator], *(self._formula(each, scope) for each in operands_of(written)))
            case tree.Binary(_, "==" | "!=" as operator, tree.Name(_, ("state",)), state):
                is_active = self._state(state, scope)
                return is_active if operator == "==" else node(Op.NOT, is_active)
            case tree.Literal(value=0 | 1 as truth):
                return TRUE if truth else FALSE
        return self._expressions.condition(written, scope)

    def _state(self, written: tree.Expression, scope: Layer) -> Expr:
        found = self._expressions.value(written, scope, BOOL).expr
        if found.op is not Op.ATOM or found.value[0] not in (Fact.ACTIVE, Fact.PASSED):
            raise error(Code.E_TYPE, "expected the name of a state", written.span)
        return found


def _within(amount: Fraction, unit_name: str, goal: Expr, span: Span) -> Expr:
    if unit_name in ("event", "events") and amount.denominator == 1:
        return node(Op.WITHIN_EVENTS, goal, value=int(amount))
    unit = unit_named(unit_name)
    if unit is None or unit.dimension != TIME:
        raise error(
            Code.E_DIRECTIVE, "expected a whole number of events, or a time", span, "write F[<=3 events] or F[<=100 ms]"
        )
    return node(Op.WITHIN_TIME, goal, value=amount * unit.factor)
