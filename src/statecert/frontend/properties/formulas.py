"""Gives an LTL or CTL formula its meaning in a system."""

from fractions import Fraction

from statecert.base.diagnostics import Code, error
from statecert.base.source import Span
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.survey import Survey
from statecert.frontend.instance.tree import Scope
from statecert.frontend.library import TIME
from statecert.frontend.properties.vocabulary import Vocabulary
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.terms import Term
from statecert.model.expr import BOOL, FALSE, TEMPORAL, TRUE, Expr, Fact, Op, atom, node, walk
from statecert.model.system import Logic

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
    def __init__(self, survey: Survey, expressions: Expressions, vocabulary: Vocabulary) -> None:
        self._survey, self._expressions, self._vocabulary = survey, expressions, vocabulary

    def as_written(self, span: Span, scope: Scope) -> Expr:
        with self._expressions.naming(self._vocabulary.look_up):
            return self._formula(scope.declaration.formula(span), scope)

    def property(self, span: Span, scope: Scope, expected: Logic | None) -> tuple[Logic, Expr]:
        formula = self.as_written(span, scope)
        logic = logic_of(formula, span)
        if logic and expected and logic is not expected:
            raise error(Code.E_DIRECTIVE, f"expected {expected.value}, but this formula is {logic.value}", span)
        return (logic, formula) if logic else (expected or Logic.LTL, always(formula, expected or Logic.LTL))

    def _formula(self, written: Term, scope: Scope) -> Expr:
        match written:
            case terms.Unary(_, "not", operand):
                return node(Op.NOT, self._formula(operand, scope))
            case terms.Unary(_, "left", state):
                return atom(Fact.EXITED, self._state(state, scope).name)
            case terms.Unary(_, "discarded", machine):
                path = self._state(machine, scope).name
                if all(each.path != path for each in self._survey.machines):
                    raise error(Code.E_TYPE, "expected the name of a machine", machine.span)
                return atom(Fact.DISCARDED, path)
            case terms.Unary(_, operator, operand) if operator[-1] in _PREFIXES:
                along = node(_PREFIXES[operator[-1]], self._formula(operand, scope))
                return node(_QUANTIFIERS[operator[0]], along) if len(operator) == 2 else along
            case terms.Binary(_, "AU" | "EU" as operator, left, right):
                until = node(Op.UNTIL, self._formula(left, scope), self._formula(right, scope))
                return node(_QUANTIFIERS[operator[0]], until)
            case terms.Binary(_, "within", terms.Quantity(span, terms.Literal(_, amount), unit), goal):
                return self._within(Fraction(amount), unit, self._formula(goal, scope), span, scope)
            case terms.Binary(_, operator, left, right) if operator in _INFIXES:
                return node(_INFIXES[operator], self._formula(left, scope), self._formula(right, scope))
            case terms.Junction(_, operator, operands):
                return node(_JUNCTIONS[operator], *(self._formula(each, scope) for each in operands))
            case terms.Binary(_, "==" | "!=" as operator, terms.Reference(names=("state",), path=()), state):
                is_active = self._state(state, scope)
                return is_active if operator == "==" else node(Op.NOT, is_active)
            case terms.Literal(value=0 | 1 as truth):
                return TRUE if truth else FALSE
        return self._expressions.condition(written, scope)

    def _state(self, written: Term, scope: Scope) -> Expr:
        found = self._expressions.value(written, scope, BOOL).expr
        if found.op is not Op.ATOM or found.value[0] not in (Fact.ACTIVE, Fact.PASSED):
            raise error(Code.E_TYPE, "expected the name of a state", written.span)
        return found

    def _within(self, amount: Fraction, written: Term, goal: Expr, span: Span, scope: Scope) -> Expr:
        if written.span.text in ("event", "events") and amount.denominator == 1:
            return node(Op.WITHIN_EVENTS, goal, value=int(amount))
        if (unit := self._expressions.units.of(written, scope)).dimension != TIME:
            hint = "write F[<=3 events] or F[<=100 ms]"
            raise error(Code.E_DIRECTIVE, "expected a whole number of events, or a time", span, hint)
        return node(Op.WITHIN_TIME, goal, value=amount * unit.factor)
