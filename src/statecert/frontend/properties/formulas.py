"""Gives an LTL or CTL formula its meaning in a system."""

from fractions import Fraction
from functools import cache, reduce

from statecert.base.diagnostics import Code, error
from statecert.base.source import Span
from statecert.frontend.expressions.quantities import Typed, in_base_units
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.survey import Survey
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.library import TIME
from statecert.frontend.problems import UnreadError
from statecert.frontend.properties.vocabulary import Vocabulary
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration
from statecert.frontend.semantic.kinds import DATA, Kind
from statecert.frontend.semantic.terms import Term
from statecert.model.build import add, all_of, any_of, ite, le, lt, rebuild, sub, substitute
from statecert.model.expr import (
    BOOL,
    FALSE,
    ONE,
    REAL,
    TEMPORAL,
    TRUE,
    ZERO,
    Expr,
    Fact,
    Number,
    Op,
    Sort,
    atom,
    const,
    fold,
    is_felt,
    node,
    walk,
)
from statecert.model.operators import Measure, Window
from statecert.model.system import Logic

_OPERATORS = {each.sign: each for each in TEMPORAL} | {"implies": Op.IMPLIES, "iff": Op.EQ}
_QUANTIFIERS = {"A": Op.ALL_RUNS, "E": Op.SOME_RUN}
_JUNCTIONS = {"and": Op.AND, "or": Op.OR, "forall": Op.AND, "exists": Op.OR}
_COUNTED = {"event": Measure.EVENTS, "events": Measure.EVENTS}
_COUNTED |= dict.fromkeys(("step", "steps", "tick", "ticks", "timepoint", "timepoints"), Measure.STEPS)
_MOST_TEMPORAL_IN_A_NUMBER = 10
_MOST_COPIES = 20_000  # of the body of a quantifier, in one formula


def logic_of(formula: Expr, span: Span) -> Logic | None:
    """None for a formula with no temporal operator."""
    parts = [part for part in walk([formula]) if part.op in TEMPORAL]
    quantifiers = [part for part in parts if part.op in _QUANTIFIERS.values()]
    bare = [formula, *(arg for part in walk([formula]) if part not in quantifiers for arg in part.args)]
    if quantifiers and any(part in parts and part not in quantifiers for part in bare):
        hint = "in CTL every G, F, X and U has A or E before it; in LTL none has"
        raise error(Code.E_DIRECTIVE, "this formula mixes LTL and CTL", span, hint)
    if quantifiers and looks_back(formula):
        raise error(Code.E_DIRECTIVE, "CTL has no prev", span, "write the property in LTL")
    return Logic.CTL if quantifiers else Logic.LTL if parts else None


def looks_back(formula: Expr) -> bool:
    return any(part.op is Op.PREVIOUS for part in walk([formula]))


def always(condition: Expr, logic: Logic) -> Expr:
    globally = node(Op.GLOBALLY, condition)
    return globally if logic is Logic.LTL else node(Op.ALL_RUNS, globally)


def previous(value: Expr) -> Expr:
    """As it was one step before."""

    def shifted(part: Expr, operands: list[Expr]) -> Expr:
        if part.op is Op.CONST:
            return part
        label = None if is_felt(part) else part.value  # it is no longer what that name stands for
        return node(part.op, *operands, value=label) if operands else node(Op.PREVIOUS, part)

    if value.is_temporal:
        at_the_start = node(Op.AND, node(Op.WEAK_YESTERDAY, FALSE), value)
        return node(Op.OR, node(Op.YESTERDAY, value), at_the_start)
    return fold(value, shifted, {})


def _lifted(condition: Expr, span: Span) -> Expr:
    """With the temporal formulas that its numbers depend on, as in a count, taken out of those by cases."""

    def hidden(part: Expr) -> list[Expr]:
        values = (each for each in walk([part]) if each.op is Op.ITE and each.sort is not BOOL)
        return [each.args[0] for each in values if each.args[0].is_temporal]

    @cache
    def by_cases(part: Expr) -> Expr:
        if not (tests := hidden(part)):
            return part
        cases = (by_cases(substitute(part, {tests[0]: truth})) for truth in (TRUE, FALSE))
        return ite(tests[0], *cases)

    if len(hidden(condition)) > _MOST_TEMPORAL_IN_A_NUMBER:
        raise UnreadError(f"a number that depends on more than {_MOST_TEMPORAL_IN_A_NUMBER} temporal formulas", span)
    return by_cases(condition)


class Formulas:
    def __init__(self, survey: Survey, expressions: Expressions, vocabulary: Vocabulary) -> None:
        self._survey, self._expressions, self._vocabulary = survey, expressions, vocabulary
        self._bound: dict[str, Instance] = {}  # by the quantifiers around
        self._requirement: Scope | None = None
        self._copies = 0

    def as_written(self, span: Span, scope: Scope) -> Expr:
        return self.meaning(scope.declaration.formula(span), scope)

    def meaning(self, written: Term, scope: Scope, requirement: Scope | None = None) -> Expr:
        """`requirement` is where it is written, if that is not in the system."""
        self._bound, self._copies, self._requirement = {}, 0, requirement
        with self._expressions.naming(self._value):
            return self._formula(written, scope)

    def property(self, span: Span, scope: Scope, expected: Logic | None) -> tuple[Logic, Expr]:
        formula = self.as_written(span, scope)
        logic = logic_of(formula, span)
        if logic and expected and logic is not expected:
            raise error(Code.E_DIRECTIVE, f"expected {expected.value}, but this formula is {logic.value}", span)
        whole = formula if logic else always(formula, expected or Logic.LTL)
        return logic_of(whole, span) or Logic.LTL, whole

    def _formula(self, written: Term, scope: Scope) -> Expr:
        return self._operation(written, scope) or _lifted(self._expressions.condition(written, scope), written.span)

    def _operation(self, written: Term, scope: Scope) -> Expr | None:
        """None for what SysML can say too."""
        match written:
            case terms.Unary(_, "not", operand):
                return self._connected(Op.NOT, self._formula(operand, scope))
            case terms.Unary(_, "left", state):
                return atom(Fact.EXITED, self._state(state, scope).name)
            case terms.Unary(_, "discarded", machine):
                path = self._state(machine, scope).name
                if all(each.path != path for each in self._survey.machines):
                    raise error(Code.E_TYPE, "expected the name of a machine", machine.span)
                return atom(Fact.DISCARDED, path)
            case terms.Unary(_, operator, operand) if operator[-1] in _OPERATORS:
                along = node(_OPERATORS[operator[-1]], self._formula(operand, scope))
                return node(_QUANTIFIERS[operator[0]], along) if len(operator) == 2 else along
            case terms.Binary(_, "AU" | "EU" as operator, left, right):
                until = node(Op.UNTIL, self._formula(left, scope), self._formula(right, scope))
                return node(_QUANTIFIERS[operator[0]], until)
            case terms.Binary(_, "window", window, operation):
                return _windowed(self._formula(operation, scope), self.window(window, scope), window.span)
            case terms.Binary(_, "forall" | "exists" as word):
                return self._connected(_JUNCTIONS[word], *self._for_each(written, scope), is_quantified=True)
            case terms.Binary(_, operator, left, right) if operator in _OPERATORS:
                return self._connected(_OPERATORS[operator], self._formula(left, scope), self._formula(right, scope))
            case terms.Junction(_, operator, operands):
                return self._connected(_JUNCTIONS[operator], *(self._formula(each, scope) for each in operands))
            case terms.Binary(
                _, "==" | "!=" as operator, terms.Reference(names=[one]), terms.Reference(names=[other])
            ) if one in self._bound and other in self._bound:
                return const((self._bound[one] is self._bound[other]) == (operator == "=="))
            case terms.Binary(_, "==" | "!=" as operator, terms.Reference(names=("state",), path=()), state) if (
                not self._vocabulary.has("state")
            ):
                is_active = self._state(state, scope)
                return is_active if operator == "==" else node(Op.NOT, is_active)
            case terms.Literal(value=0 | 1 as truth):
                return TRUE if truth else FALSE
        return None

    def _connected(self, op: Op, *operands: Expr, is_quantified: bool = False) -> Expr:
        """Under a quantifier constants are folded, or `a != b -> p` would be vacuous where the two are one."""
        if is_quantified and operands and all(each.op is Op.GLOBALLY for each in operands) and op is Op.AND:
            return node(Op.GLOBALLY, all_of(each.args[0] for each in operands))
        if is_quantified:
            return (all_of if op is Op.AND else any_of)(operands)
        whole = node(op, *operands)
        is_settled = self._bound and any(each.op is Op.CONST for each in operands[: 1 if op is Op.IMPLIES else None])
        return rebuild(whole, list(operands)) if is_settled else whole

    def _value(self, written: Term, scope: Scope, wanted: Sort | None) -> Typed | None:
        """Of a name or a function, inside an expression."""
        expressions = self._expressions
        match written:
            case terms.Reference():
                if self._requirement and (own := self._member(written)) and own.kind in DATA:
                    world = expressions.world
                    found_in_it = world.require(written, self._requirement, "a value")
                    return self._vocabulary.value_of(found_in_it, written.span, wanted)
                return self._vocabulary.look_up(self._in_full(written), scope, wanted)
            case terms.Unary(_, "prev", operand):
                found = expressions.value(operand, scope, wanted)
                if found.expr.sort is not BOOL and any(part.is_temporal for part in walk([found.expr])):
                    raise UnreadError("prev of a number that depends on a temporal formula", written.span)
                return found._replace(expr=previous(_lifted(found.expr, written.span)))
            case terms.Unary(_, "abs", operand):
                found = expressions.number(operand, scope)
                return found._replace(expr=ite(lt(found.expr, ZERO), sub(ZERO, found.expr), found.expr))
            case terms.Binary(span, "min" | "max" as word, left, right):
                expressions.number(left, scope)
                first, second = expressions.alike(left, right, scope, span, REAL)
                pair = (first.expr, second) if word == "min" else (second, first.expr)
                return first._replace(expr=ite(le(first.expr, second), *pair))
            case terms.Binary(_, "count"):
                return Typed(reduce(add, (ite(each, ONE, ZERO) for each in self._for_each(written, scope)), ZERO))
            case terms.Unary() | terms.Binary() | terms.Junction():
                formula = self._operation(written, scope)
                return Typed(formula) if formula else None
        return None

    def _member(self, reference: terms.Reference) -> Instance | None:
        """What its first name stands for, if the requirement declares that."""
        first, world = next(iter(reference.path), None), self._expressions.world
        if not self._requirement or reference.names[0] in self._bound or not isinstance(first, Declaration):
            return None
        if not first.owner or first.owner.kind not in (Kind.REQUIREMENT, Kind.SATISFY):
            return None
        head = reference._replace(names=reference.names[:1], path=(first,))
        found = [one for each in world.find(head, self._requirement) for one in world.denoted(each)]
        if len(found) != 1:
            raise UnreadError(f"{first.label}, which stands for several things or none,", reference.span)
        return found[0]

    def _in_full(self, reference: terms.Reference) -> terms.Reference:
        instance = self._bound.get(reference.names[0]) or self._member(reference)
        if instance is None:
            return reference
        return terms.Reference(reference.span, (*instance.names, *reference.names[1:]), reference.home)

    def _for_each(self, quantified: terms.Binary, scope: Scope) -> list[Expr]:
        head = quantified.left
        assert isinstance(head, terms.Binary)
        assert isinstance(head.left, terms.Reference)
        assert isinstance(head.right, terms.Reference)
        around, found = self._bound, []
        for instance in self._vocabulary.instances(self._in_full(head.right), scope):
            self._bound, self._copies = {**around, head.left.name: instance}, self._copies + 1
            if self._copies > _MOST_COPIES:
                raise error(Code.E_LIMIT, f"the quantifiers have more than {_MOST_COPIES:,} cases", quantified.span)
            found.append(self._formula(quantified.right, scope))
        self._bound = around
        return found

    def _state(self, written: Term, scope: Scope) -> Expr:
        found = self._expressions.value(written, scope, BOOL).expr
        if found.op is not Op.ATOM or found.value[0] not in (Fact.ACTIVE, Fact.PASSED):
            raise error(Code.E_TYPE, "expected the name of a state", written.span)
        return found

    def window(self, written: Term, scope: Scope) -> Window:
        match written:
            case terms.Unary(_, "<=" | "<" | ">=" as relation, end):
                measure, amount = self.amount(end, scope)
                return (
                    Window(measure, None, amount) if relation == ">=" else Window(measure, amount, 0, relation == "<")
                )
            case terms.Binary(span, _, first, last):
                if isinstance(first, terms.Literal) and isinstance(last, terms.Quantity):  # as in [2, 3 s]
                    first = last._replace(span=first.span, value=first)
                (measure, low), (other, high) = self.amount(first, scope), self.amount(last, scope)
                if measure is not other or high < low:
                    problem = (
                        "ends before it begins" if measure is other else f"mixes {measure.value} and {other.value}"
                    )
                    raise error(Code.E_DIRECTIVE, f"this window {problem}", span)
                return Window(measure, high, low)
        raise error(Code.E_DIRECTIVE, "a window is written [<=d], [<d], [>=d] or [a, b]", written.span)

    def amount(self, written: Term, scope: Scope) -> tuple[Measure, Number]:
        unit = written.unit if isinstance(written, terms.Quantity) else None
        counted = _COUNTED.get(unit.name.lower()) if isinstance(unit, terms.Reference) else None
        with self._expressions.naming(self._value):
            value = self._expressions.number(
                written.value if counted and isinstance(written, terms.Quantity) else written, scope
            )
        value = in_base_units(value)
        if value.expr.op is not Op.CONST:
            raise UnreadError("a bound that is not a constant", written.span)
        amount, dimension = Fraction(value.expr.value), self._expressions.data.dimensions.of(value)
        if not (amount.denominator == 1 and not dimension if counted else dimension == TIME):
            hint = "write 3 events, 3 steps or 100 ms, or name a constant that has a unit of time"
            raise error(Code.E_DIRECTIVE, "expected a whole number of events or steps, or a time", written.span, hint)
        if amount < 0:
            raise error(Code.E_DIRECTIVE, "a bound cannot be negative", written.span)
        return (counted, int(amount)) if counted else (Measure.TIME, amount)


def _windowed(plain: Expr, window: Window, span: Span) -> Expr:
    op, args = plain.op, plain.args
    if op not in (Op.FINALLY, Op.GLOBALLY) and (window.low or window.high is None):
        raise error(Code.E_DIRECTIVE, f"the window of {op.sign} begins at once", span, f"write {op.sign}[<=d]")
    if op is Op.UNTIL:
        return node(Op.AND, node(Op.WEAK_UNTIL, *args), node(Op.WITHIN, args[1], value=window))
    if op is Op.SINCE:
        return node(Op.AND, plain, node(Op.ONCE_WITHIN, args[1], value=window))
    return node(_OPERATORS[f"{op.sign}[{{}}]"], *args, value=window)
