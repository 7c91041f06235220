"""A transition system rewritten, where that can be done exactly, to have only bounded Integers for numbers."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from math import ceil, floor, lcm

from statecert.analysis.gains import Gains
from statecert.analysis.partition import representatives
from statecert.analysis.scaling import Ratio, Scaling
from statecert.base.records import record
from statecert.lower.transition_system import Command, TransitionSystem, Variable
from statecert.model.build import eq, ite, mul
from statecert.model.expr import INT, ONE, REAL, Expr, Number, Op, Value, const, node, var, walk
from statecert.model.text import number_text

_FINEST_STEP = 10**12
_SMALLEST_GUESS = 255
GUESSES = (7, None)  # bounds that intervals miss are mostly small; the last guess is a generous one


@record
class Finite:
    system: TransitionSystem
    rewrite: Callable[[Expr], Expr]  # for the observed formulas and their parts
    classes: Mapping[Expr, tuple[Expr, list[Number]]]  # for each class index, its variable and their representatives
    merged: tuple[Expr, ...]  # state variables in which a value stands for its class
    guessed: tuple[Expr, ...]  # state variables whose bounds are only a guess

    @property
    def merges_configurations(self) -> bool:
        return bool(self.merged)

    @property
    def stored_classes(self) -> int:
        """An estimate of how many combinations of classes the state holds."""
        return int(max((len(table) for _, table in self.classes.values()), default=1) ** len(self.merged))

    def rewritten(self, formula: Expr) -> Expr:
        """`rewrite`, below the temporal operators."""
        if not formula.is_temporal:
            return self.rewrite(formula)
        return node(formula.op, *map(self.rewritten, formula.args), value=formula.value)

    def lift(self, values: Mapping[Expr, Value]) -> dict[Expr, Value]:
        """Values for the inputs and choices of the original system."""
        lifted = dict(values)
        for index, (term, table) in self.classes.items():
            lifted[term] = table[int(lifted.pop(index, 0))]
        return lifted


@record
class Infinite:
    culprit: Expr


def finite(
    system: TransitionSystem,
    observed: Iterable[Expr],
    may_guess: bool,
    may_partition: bool = True,
    guess: int | None = None,
) -> Finite | Infinite:
    observed = list(observed)
    if may_partition and (gains := Gains(system)).of:
        plain, asked = gains.system(), list(map(gains.rewrite, observed))
        if gains.of.keys() <= (tables := representatives(plain, asked)).keys():
            found = _finite(plain, asked, tables, may_guess, guess)
            if isinstance(found, Finite):
                scaling = found.rewrite
                return replace(found, rewrite=lambda each: scaling(gains.rewrite(each)))
    return _finite(system, observed, representatives(system, observed) if may_partition else {}, may_guess, guess)


def _finite(
    system: TransitionSystem,
    observed: list[Expr],
    tables: Mapping[Expr, list[Number]],
    may_guess: bool,
    guess: int | None,
) -> Finite | Infinite:
    ratios: dict[Expr, Ratio] = {}
    classes: dict[Expr, tuple[Expr, list[Number]]] = {}
    rewritten: dict[Expr, Variable] = {}
    for each in (*system.inputs, *system.choices):
        if each.term in tables:
            rewritten[each.term], ratios[each.term] = _indexed(each, tables[each.term])
            classes[rewritten[each.term].term] = each.term, tables[each.term]
        elif each.term.sort is REAL or not each.is_finite:
            return Infinite(each.term)
    steps = _denominators(system, ratios)
    if isinstance(steps, Infinite):
        return steps
    guessed = []
    for each in system.state:
        if each.term in tables:
            each = replace(each, low=min(tables[each.term], default=0), high=max(tables[each.term], default=0))
        if not each.is_finite:
            if not may_guess:
                return Infinite(each.term)
            guessed.append(each.term)
            each = _with_guessed_bounds(each, guess or _generous_guess(system, observed))
        rewritten[each.term] = _scaled(each, steps.get(each.term, 1))
    scaling = Scaling(ratios | {term: (rewritten[term].term, const(step)) for term, step in steps.items()})

    def command(original: Command) -> Command:
        if not ratios and not steps and not has_reals:
            return original
        updates = {}
        for term, value in original.updates.items():
            numerator, denominator = scaling.ratio(value)
            updates[rewritten[term].term] = (
                mul(numerator, const(steps[term] // denominator.value)) if term in steps else numerator
            )
        return original.rewritten(scaling, updates)

    has_reals = any(part.sort is REAL for part in walk(_expressions(system)))
    result = replace(
        system,
        state=tuple(rewritten[each.term] for each in system.state),
        inputs=tuple(rewritten.get(each.term, each) for each in system.inputs),
        choices=tuple(rewritten.get(each.term, each) for each in system.choices),
        input_ranges=tuple(map(scaling, system.input_ranges)),
        start=command(system.start),
        commands=tuple(map(command, system.commands)),
        definitions={term: scaling(meaning) for term, meaning in system.definitions.items()},
        progress=tuple(map(scaling, system.progress)),
        fairness=tuple(map(scaling, system.fairness)),
    )
    return Finite(
        result, scaling, classes, tuple(each.term for each in system.state if each.term in tables), tuple(guessed)
    )


def _expressions(system: TransitionSystem) -> list[Expr]:
    commands = (system.start, *system.commands)
    return [*system.conditions(), *(value for command in commands for value in command.updates.values())]


def _indexed(variable: Variable, table: list[Number]) -> tuple[Variable, Ratio]:
    index = var(variable.term.name, INT) if variable.term.sort is REAL else variable.term
    denominator = lcm(*(value.denominator for value in table))
    numerator = const(int(table[-1] * denominator))
    for position in reversed(range(len(table) - 1)):
        numerator = ite(eq(index, const(position)), const(int(table[position] * denominator)), numerator)
    listed = ", ".join(map(number_text, table))
    meaning = (
        f"{variable.meaning}, as a position in ({listed}): one value from each class that the model can tell apart"
    )
    return Variable(index, meaning, 0, len(table) - 1), (numerator, const(denominator))


def _denominators(system: TransitionSystem, given: Mapping[Expr, Ratio]) -> dict[Expr, int] | Infinite:
    """For each Real state variable, a number that makes all its values whole."""
    steps = {each.term: 1 for each in system.state if each.term.sort is REAL}
    updates = [
        item for command in (system.start, *system.commands) for item in command.updates.items() if item[0] in steps
    ]
    for _ in range(len(steps) + 2):
        scaling = Scaling({**given, **{term: (var(term.name, INT), const(step)) for term, step in steps.items()}})
        growing = None
        for term, value in updates:
            denominator = scaling.ratio(value)[1]
            if denominator.op is not Op.CONST or denominator.value > _FINEST_STEP:
                return Infinite(term)
            if steps[term] % denominator.value:
                growing, steps[term] = term, lcm(steps[term], denominator.value)
        if growing is None:
            return steps
    return Infinite(growing or ONE)


def _scaled(variable: Variable, step: int) -> Variable:
    if not variable.term.sort.is_numeric:
        return variable
    low, high = ceil(Fraction(variable.low or 0) * step), floor(Fraction(variable.high or 0) * step)
    meaning = variable.meaning if step == 1 else f"{variable.meaning}, times {step}"
    return replace(variable, term=var(variable.term.name, INT), meaning=meaning, low=low, high=max(low, high))


def _generous_guess(system: TransitionSystem, observed: list[Expr]) -> int:
    parts = walk([*_expressions(system), *observed])
    numbers = (abs(part.value) for part in parts if part.op is Op.CONST and part.sort.is_numeric)
    return max(_SMALLEST_GUESS, 4 * ceil(max(numbers, default=0)))


def _with_guessed_bounds(variable: Variable, size: int) -> Variable:
    """Intervals miss bounds that rest on relations. The engine that takes a guess has to confirm it."""
    low = min(-size, (variable.high or 0) - size) if variable.low is None else variable.low
    return replace(variable, low=low, high=max(size, low + size) if variable.high is None else variable.high)
